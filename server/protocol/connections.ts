// Connections to catalogs and object stores, and the addresses of what is in them.
import type { Refusal } from "../../format/base/errors";
import type { ConnectionSettings, Secrets } from "../../format/storage/connection/connection";
import type { Form } from "../../format/storage/connection/questions";
import { quoteIfNeeded } from "../../format/sql/tokens";
import { type ProgressParams, request, type TableEntry } from "./request";

const ADDRESS_START = "catalog://";

/** The address of a connection, or of a namespace or table in it: `catalog://prod/sales/orders`. */
export function addressOf(path: readonly string[]): string {
  return ADDRESS_START + path.map(encodeURIComponent).join("/");
}

/** An address that was typed may have a bare percent sign. */
function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** Undefined for a path or a URL. */
export function pathOfAddress(location: string): string[] | undefined {
  if (!location.startsWith(ADDRESS_START)) return undefined;
  return location.slice(ADDRESS_START.length).split("/").filter(Boolean).map(decoded);
}

/** Secrets that were entered for another address. The connection is not used until the user has decided on them. */
export interface LeftBehind extends Refusal {
  readonly secrets: readonly string[];
  /** The secrets, and the addresses that differ, in words. */
  readonly nouns: string;
  readonly from: string;
  readonly to: string;
}

/** What the editor's secret storage holds for a connection. It has no secret's value. */
export interface SecretStatus {
  /** By secret, the key that holds it now, which may be that of an earlier address. */
  readonly keys: Readonly<Record<string, string>>;
  /** The editor stores `newRecord` under `recordKey`. By it, the server later notices a change of address. */
  readonly recordKey: string;
  readonly newRecord?: string;
  readonly leftBehind?: LeftBehind;
}

export interface ConnectionEntry {
  readonly name: string;
  readonly address: string;
  /** `found` is a SQLite catalog in the workspace that no settings name. `url` serves a URL under no connection. */
  readonly origin: "user" | "workspace" | "pyiceberg" | "found" | "url";
  /** The file that defines it, unless only variables do, and the lakescope.json that names it, if one does. */
  readonly file?: string;
  readonly settingsFile?: string;
  /** The line of `file` that has the connection, or its fault. */
  readonly line?: number;
  readonly isWritable: boolean;
  /** Why it cannot be used. Unless only its secrets are in the way, it then has none of what follows. */
  readonly problem?: Refusal;
  /** Its display name, such as `REST`, and where it leads. */
  readonly kind?: string;
  readonly target?: string;
  /** False for a prefix in a store. */
  readonly isCatalog?: boolean;
  readonly settings?: ConnectionSettings;
  /** Where the editor keeps each secret. A key changes with the address that its secret is sent to. */
  readonly secretKeys?: Readonly<Record<string, string>>;
  readonly secretStatus?: SecretStatus;
  /** For a SQLite catalog, the addresses of its tables that lie in the workspace, by their folders. */
  readonly folders?: Readonly<Record<string, string>>;
}

/** Reads the settings afresh, and contacts nothing. An untrusted workspace has none. */
export const connectionsRequest = request<object, readonly ConnectionEntry[]>("connections");

export interface Contents {
  readonly namespaces: readonly Pick<TableEntry, "name" | "location">[];
  readonly tables: readonly TableEntry[];
}

/** What lies directly in a connection or a namespace. Names are in full, as a statement writes them. */
export const contentsRequest = request<{ readonly address: string }, Contents>("contents");

export interface TestConnectionParams extends ProgressParams {
  readonly name: string;
  /** Without them, the connection is tested as it is defined. */
  readonly settings?: object;
  /** In place of those that are stored. */
  readonly secrets?: Secrets;
}

export interface ConnectionTestResult {
  /** What was tried, and what was not. */
  readonly summary: string;
  /** Set when the catalog answers, but a table's files cannot be read. */
  readonly problem?: Refusal;
}

export const testConnectionRequest = request<TestConnectionParams, ConnectionTestResult>("testConnection");

/** As the status would be if the connection had these settings and secrets. It contacts nothing. */
export const draftSecretsRequest = request<TestConnectionParams, SecretStatus | null>("draftSecrets");

export interface EditConnectionParams {
  readonly name: string;
  /** Whose lakescope.json takes it, if none names it yet. By default, the user's. */
  readonly scope?: "user" | "workspace";
  /**
   * The settings to set, or with null to remove. Without any, the connection is removed.
   * If they lead it to other tables, `writable` and `conditionalPuts` are removed unless they are among them.
   */
  readonly changes?: Readonly<Record<string, unknown>>;
}

/** Gives the connections as they then are. */
export const editConnectionRequest = request<EditConnectionParams, readonly ConnectionEntry[]>(
  "editConnection",
);

export interface ConnectionForm extends Form {
  /** The `type` in the settings that it makes. */
  readonly type: string;
  /** For a prefix in a store, the schemes of its URLs. */
  readonly schemes?: readonly string[];
}

/** The choices of Add Connection, with their questions for a draft that has these settings. */
export const connectionFormsRequest = request<{ readonly settings?: object }, readonly ConnectionForm[]>(
  "connectionForms",
);

/** Table process to server to extension: what SecretStorage holds under these keys. */
export const secretsRequest = request<{ readonly keys: readonly string[] }, readonly (string | null)[]>(
  "secrets",
);

/** A path in a connection as a statement writes it, with backticks where it needs them. Titles join it plainly. */
export function dottedName(path: readonly string[]): string {
  return path
    .map((part, at) => (at > 0 && /^[A-Za-z_]\w*$/.test(part) ? part : quoteIfNeeded(part)))
    .join(".");
}
