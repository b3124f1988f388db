// What long work needs from its caller, and what its statements may name.
import type { VersionSelector } from "./operation";
import type { Scan } from "./scan";
import type { FormatName, Inspection, TableState } from "./version";

export interface Progress {
  readonly message: string;
  /** From 0 to 1, when known. */
  readonly fraction?: number;
}

/** What a query needs of a table. */
export interface QueryTable {
  readonly format: FormatName;
  /** The folder or file that it was opened by. */
  readonly location: string;
  /** The folder in which a commit makes a file appear. */
  readonly commitFolder: string;
  stateAt(at: VersionSelector | undefined, signal: AbortSignal): Promise<TableState>;
  /** The rows that changed from one version to another, both included, with columns that say how and when. */
  changes(from: VersionSelector, to: VersionSelector | undefined, signal: AbortSignal): Promise<Scan>;
  /** Throws `not-found`, listing the names that exist, for any other name. */
  inspect(name: string, signal: AbortSignal): Promise<Inspection>;
}

/** What a statement may name beside its own table. */
export interface Scope {
  /** Where a relative path starts. By default, the working folder. */
  readonly folder?: string;
  /** Undefined for a name that is no table's. */
  readonly tableNamed?: (path: readonly string[]) => Promise<QueryTable | undefined>;
  /** For suggestions. */
  readonly tableNames?: readonly string[];
}

/** What long work needs from whoever started it. */
export interface Work {
  /** Cancelled work throws, so that a partial result never looks complete. */
  readonly signal: AbortSignal;
  readonly report: (progress: Progress) => void;
  readonly scope?: Scope;
}
