// The context of a long-running task: cancellation, progress, and the names that its statements can resolve.
import type { VersionSelector } from "./operation";
import type { Scan } from "./scan";
import type { ChangelogOptions, FormatName, MetadataTable, TableState } from "./version";

export interface Progress {
  readonly message: string;
  /** From 0 to 1, when known. */
  readonly fraction?: number;
}

/** What a query needs of a table. */
export interface QueryTable {
  /** `parquet` is for plain files that a query names by their path. */
  readonly format: FormatName | "parquet";
  /** The folder or file from which it was opened. */
  readonly location: string;
  /** The folder in which each commit creates a file. */
  readonly commitFolder: string;
  stateAt(at: VersionSelector | undefined, signal: AbortSignal): Promise<TableState>;
  /** The rows that changed from one version to another, both included, with columns that say how and when. */
  changes(from: VersionSelector, to: VersionSelector | undefined, signal: AbortSignal): Promise<Scan>;
  /** Throws `not-found`, listing the names that exist, for any other name. */
  inspect(name: string, signal: AbortSignal, request?: InspectionRequest): Promise<MetadataTable>;
}

export interface InspectionRequest {
  readonly at?: VersionSelector;
  readonly changelog?: ChangelogOptions;
  /** As `spark`, a metadata table has exactly Spark's columns. */
  readonly dialect?: Dialect;
}

export const DIALECTS = ["spark", "duckdb"] as const;

/** The language of expressions and queries. Statements are Spark's in both. */
export type Dialect = (typeof DIALECTS)[number];

/** What decides the meaning of a statement's text. */
export interface SqlSettings {
  /** With none, a query is DuckDB's with Spark's additions, and a change must mean the same in both. */
  readonly dialect?: Dialect;
  /** An IANA name, or an offset such as `+09:00`. By default, UTC. */
  readonly timeZone?: string;
}

/** The other tables and files that a statement can refer to, and how its text is read. */
export interface Scope extends SqlSettings {
  /** The base of relative paths. By default, the working folder. */
  readonly folder?: string;
  /** Undefined if there is no such table. */
  readonly tableNamed?: (path: readonly string[]) => Promise<QueryTable | undefined>;
  /** For suggesting a name when one is misspelled. */
  readonly tableNames?: readonly string[];
  /** The version that a table's bare name means, if that is not its current one. */
  readonly defaultVersion?: (table: QueryTable) => VersionSelector | undefined;
  /** The temporary view of this name, which hides any table of that name. */
  readonly viewNamed?: (name: string, signal: AbortSignal) => Promise<ScopedView | undefined>;
  /** Whether the statement's change is applied with no preview shown, so that no row is read only to be shown. */
  readonly isUnseen?: boolean;
}

export interface ScopedView {
  readonly name: string;
  readonly query: string;
  /** New names for all the query's columns. */
  readonly columns?: readonly string[];
  /** How the query is read, and what it can name. */
  readonly scope: Scope;
}

/** The context that a caller passes to a long-running task. */
export interface Work {
  /** Cancelled work throws, so that a partial result never looks complete. */
  readonly signal: AbortSignal;
  readonly report: (progress: Progress) => void;
  readonly scope?: Scope;
}
