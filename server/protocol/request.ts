// What every request shares. Each can be cancelled.
import { NotificationType, RequestType } from "vscode-jsonrpc";
import type { ErrorCode, Refusal } from "../../format/base/errors";
import type { Dialect, Progress } from "../../format/model/work";
import type { FormatName } from "../../format/model/version";

/** The `data` of every failed request. The error's own message gives the cause. */
export interface ErrorData extends Omit<Refusal, "message"> {
  readonly code: ErrorCode;
  /** For a statement, the table that the offer is about. */
  readonly table?: TableEntry;
  readonly settings?: OfferSettings;
  /** For a change with two meanings, the dialects in which it could run. */
  readonly dialects?: readonly Dialect[];
}

export interface TableParams {
  /** A table's folder or one of its metadata files, by absolute path or `s3://` URL; or an address. */
  readonly table: string;
}

export interface ProgressParams {
  /** Any text. The server sends `lakescope/progress` under it while the request runs. */
  readonly progressId?: string;
}

/** Every request that carries SQL or a filter has this. */
export interface DialectParams {
  /** It overrides `"dialect"` in lakescope.json, and a script's own SET overrides it. */
  readonly dialect?: Dialect;
  /** With no `dialect`, this says that the user chose none, which overrides lakescope.json too. */
  readonly isDialectChosen?: boolean;
}

/** What a statement's script had set. The operations that it offers hold its SQL, so they are planned with the same. */
export interface OfferSettings extends DialectParams {
  readonly timeZone?: string;
}

export const DIALECT_TITLES: Readonly<Record<Dialect, string>> = { spark: "Spark", duckdb: "DuckDB" };

export function request<Params, Result>(name: string): RequestType<Params, Result, ErrorData> {
  return new RequestType(`lakescope/${name}`);
}

export interface TableEntry {
  readonly location: string;
  /** The folder's name, with as many parent folders as make it unique: `orders`, or `sales.orders`. */
  readonly name: string;
  readonly format: FormatName;
}

/** Server to client. */
export const progressNotification = new NotificationType<Progress & { readonly progressId: string }>(
  "lakescope/progress",
);
