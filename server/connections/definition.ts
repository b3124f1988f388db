import type { Refusal } from "../../format/base/errors";
import type { Storage } from "../../format/storage/storage";
import type { ConnectionSettings, Secrets } from "./schema";

export const NO_HIVE: Refusal = {
  message: "Lakescope does not speak Thrift to a Hive Metastore.",
  remedy: "Put an Iceberg REST catalog in front of it and connect to that, or read a table by its s3:// URL.",
};

export const SECRET_NAMES = [
  "token",
  "credential",
  "password",
  "accessKeyId",
  "secretAccessKey",
  "sessionToken",
  "sparkToken",
  "sseKey",
  // These two say that the user chose, in the editor, to have their own AWS credentials sign for that side. They are
  // kept as secrets are, so that they lapse when an address changes, and so that no file can hold them.
  "catalogConsent",
  "storageConsent",
] as const;

/** A catalog and its tables' files may be reached as different users. */
export type Side = "catalog" | "storage";

/** Where connections are looked for. */
export interface Surroundings {
  /** This machine's disks. */
  readonly storage: Storage;
  /** An untrusted workspace has no connections, and reaches no network. */
  readonly isTrusted: boolean;
  /** The workspace's folders. On the command line, the working folder. */
  readonly folders: readonly string[];
  readonly home: string;
  readonly variables: Readonly<Record<string, string | undefined>>;
  /** The editor's stored secrets, by the keys that `secretKeys` gives. */
  readonly storedSecrets?: (keys: readonly string[]) => Promise<readonly (string | null | undefined)[]>;
}

interface Origin {
  readonly name: string;
  /** `found` is a SQLite catalog that lies in the workspace, and that no settings name. `url` stands in for a bare S3 URL's. */
  readonly origin: "user" | "workspace" | "pyiceberg" | "found" | "url";
  /** What defines it. Absent when only variables do. */
  readonly file?: string;
  /** The lakescope.json that names it, if one does. */
  readonly settingsFile?: string;
}

export interface Definition extends Origin {
  readonly settings: ConnectionSettings;
  /** Those of PyIceberg's configuration. */
  readonly secrets?: Readonly<Record<Side, Secrets>>;
  /** Whether a file of the workspace, which someone else may have written, says where it leads. */
  readonly isSteered: boolean;
  /** Whether such a file names its Spark, if that differs: it may add one to a catalog of the user's own. */
  readonly isSparkSteered?: boolean;
}

/** It is listed, so that nobody wonders where it went. */
export interface Unusable extends Origin {
  readonly problem: Refusal;
}

/** The file of a SQLite catalog. As in SQLAlchemy, three slashes start a relative path and four an absolute one. */
export function sqliteFile(settings: ConnectionSettings): string | undefined {
  return settings.type === "sql" ? /^sqlite:\/\/\/(.+)$/s.exec(settings.uri)?.[1] : undefined;
}
