// A connection as settings define it, and what the registries say about its type.
import { type Refusal, TableError, refusalOf } from "../../format/base/errors";
import type { ConnectionFacts } from "../../format/catalogs/catalog-entry";
import { catalogOfType } from "../../format/catalogs/registry/catalogs";
import type { ConnectionSettings, Environment, Secrets } from "../../format/storage/connection/connection";
import type { StoreEntry } from "../../format/storage/connection/store-entry";
import { STORES, sectionOf } from "../../format/storage/registry/stores";
import type { ConnectionEntry } from "../protocol";
import type { Claims } from "./claims";

/** Applies until a catalog of the type `hive` is registered. */
export const NO_HIVE: Refusal = {
  message: "Lakescope does not speak Thrift to a Hive Metastore.",
  remedy: "Put an Iceberg REST catalog in front of it and connect to that, or read a table by its s3:// URL.",
};

/** A catalog and its tables' files may be reached as different users. */
export type Side = "catalog" | "storage";

/** Where connections are looked for. */
export interface ConnectionEnvironment extends Environment {
  /** An untrusted workspace has no connections, and reaches no network. */
  readonly isTrusted: boolean;
  /** The workspace's folders. On the command line, the working folder. */
  readonly folders: readonly string[];
  /** The editor's stored secrets, by the keys that `secretKeys` gives. */
  readonly storedSecrets?: (keys: readonly string[]) => Promise<readonly (string | null | undefined)[]>;
}

type Origin = Pick<ConnectionEntry, "name" | "origin" | "file" | "line" | "settingsFile">;

export interface Definition extends Origin {
  readonly settings: ConnectionSettings;
  /** The secrets in PyIceberg's configuration. */
  readonly secrets?: Readonly<Record<Side, Secrets>>;
  /** Whether a file of the workspace, which someone else may have written, says where it leads. */
  readonly isFromWorkspace: boolean;
  /** The same for its Spark, if that differs: a workspace may add Spark to a catalog of the user's own. */
  readonly isSparkFromWorkspace?: boolean;
}

/** A connection that cannot be used is still listed, with the reason. */
export interface Unusable extends Origin {
  readonly problem: Refusal;
  readonly claims?: Claims;
}

/** Its problem, with the command that opens its settings unless another remedies it. */
export function remedied({ name, origin, file, problem }: Unusable): Refusal {
  const open = { command: "openConnectionSettings", args: { connection: name } } as const;
  const hasSettings = origin !== "found" && file !== undefined;
  return { ...refusalOf(problem), action: problem.action ?? (hasSettings ? open : undefined) };
}

/** `subject` is what the connection may hold, when that was not asked for by the connection's name. */
export function unusableError(connection: Unusable, subject?: string): TableError {
  const { name, problem } = connection;
  const lead =
    subject === undefined
      ? `The connection ${name} cannot be used.`
      : `${subject} may belong to the connection ${name}, which cannot be used.`;
  return new TableError({ ...remedied(connection), code: "invalid", message: `${lead} ${problem.message}` });
}

/** A name that no connection has may be one that a file which cannot be read defines. */
export function ensureNotHidden(all: readonly (Definition | Unusable)[], name: string): void {
  const broken = all.find((each): each is Unusable => "problem" in each && each.claims?.isWholeFile === true);
  if (broken === undefined) return;
  const message = `${name} may be a connection in settings that cannot be read. ${broken.problem.message}`;
  throw new TableError({ ...remedied(broken), code: "invalid", message });
}

/** Whether it is a prefix in a store, whose folders act as namespaces, rather than a catalog. */
export function isPrefix({ type }: Pick<ConnectionSettings, "type">): boolean {
  return STORES.some((store) => store.type === type);
}

/** A catalog's tables may be in any store. A prefix has only its own. */
export function storesOf(settings: Pick<ConnectionSettings, "type">): readonly StoreEntry[] {
  return isPrefix(settings) ? STORES.filter(({ type }) => type === settings.type) : STORES;
}

export function storeAddresses(settings: ConnectionSettings): string[] {
  const addresses = storesOf(settings).flatMap((store) => store.addresses(sectionOf(settings, store)));
  return addresses.filter((address) => address !== undefined);
}

export function factsOf({ name, settings }: Pick<Definition, "name" | "settings">): ConnectionFacts {
  const { type, uri } = settings;
  return (
    catalogOfType(type)?.describe(settings, name) ?? {
      kind: STORES.find((store) => store.type === type)?.displayName ?? type,
      target: uri,
      addresses: [uri],
      identity: [uri, storeAddresses(settings)],
    }
  );
}

/** Paths on this machine start from `folder`. */
export function withAbsolutePaths(settings: ConnectionSettings, folder: string): ConnectionSettings {
  return { ...settings, ...catalogOfType(settings.type)?.withAbsolutePaths?.(settings, folder) };
}
