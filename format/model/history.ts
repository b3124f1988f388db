// A table's history, as each format provides it. Diff, blame, revert and the commit graph are built on this.
import type { VersionSelector } from "./operation";
import type { PinnedColumn } from "./pinned";
import type { Predicate } from "./predicate";
import type { Scan, ScanFile } from "./scan";
import type { Field } from "./schema";
import type { Cell } from "./value";
import type { TableVersion, VersionRange } from "./version";
import type { Work } from "./work";

/** The schema with which both versions of a comparison are read. */
export interface ComparedColumns {
  readonly fields: readonly Field[];
  /** The identifier fields, if the table has any. */
  readonly keyIds: readonly number[];
}

/** The data files of one version that the other lacks, or has with other deletes. */
export interface VersionFiles extends Pick<Scan, "storage" | "identify"> {
  readonly files: readonly ScanFile[];
}

export interface FileChange {
  readonly change: "added" | "removed";
  readonly content: "data" | "deletes";
  readonly location: string;
  readonly recordCount?: number;
  readonly sizeBytes: number;
}

export interface FileDiff {
  readonly before: VersionFiles;
  readonly after: VersionFiles;
  readonly changes: readonly FileChange[];
  /** The size of the data files in `before` and `after`. */
  readonly bytes: number;
  /** Columns whose type changed to one that cannot hold their old values. Files with the old type read as null. */
  readonly retyped: readonly string[];
}

/** Finds the files that differ. As in a scan, the filter only prunes files, and rows must still be tested. */
type FileDiffer = (filter: Predicate, signal: AbortSignal) => Promise<FileDiff>;

export interface TableDefinition {
  /** A column has the same id in both versions of a comparison. */
  readonly fields: readonly Field[];
  /** Settings such as `partitioning`, as text. One that the metadata no longer records is left out. */
  readonly settings: ReadonlyMap<string, string>;
  /** Undefined when the metadata no longer records them. */
  readonly properties?: ReadonlyMap<string, string>;
}

export interface VersionComparison extends ComparedColumns {
  /** Absent before the first commit. */
  readonly fromId?: string;
  readonly toId?: string;
  /** True when it starts from an empty table though earlier versions exist, as after Iceberg's REPLACE TABLE. */
  readonly startsAfresh?: boolean;
  readonly differ: FileDiffer;
  /** The definitions before and after. The first is undefined if it is unknown, or the table did not exist yet. */
  definitions(signal: AbortSignal): Promise<readonly [TableDefinition | undefined, TableDefinition]>;
}

export interface HistoryCommit {
  readonly version: TableVersion;
  /** False for a commit that says that it changes no row, such as a compaction. */
  readonly changesRows: boolean;
  readonly differ: FileDiffer;
}

interface Ancestry extends ComparedColumns {
  /** Oldest first. */
  readonly commits: readonly HistoryCommit[];
  /** True when earlier ancestors existed and have been cleaned up. */
  readonly isTruncated: boolean;
}

export interface GraphNode {
  readonly id: string;
  /** The parent may have expired. */
  readonly parentId?: string;
  readonly isAncestor: boolean;
}

export interface CommitDetails extends TableVersion {
  readonly parentId?: string;
  /** Which parts of the definition this commit changed. */
  readonly marks: readonly ("schema" | "partitioning")[];
  readonly engine?: string;
  readonly user?: string;
  /** The rest of the snapshot's summary or the commit info, metrics included, as `[name, value]`. */
  readonly facts: readonly (readonly [string, string])[];
}

/** The table's totals after one commit. A figure is absent if the metadata does not record it. */
export interface CommitTotals {
  readonly id: string;
  readonly timestampMs: number;
  /** Position deletes and deletion vectors are subtracted, but equality deletes are not. */
  readonly rows?: number;
  readonly files?: number;
  readonly deleteFiles?: number;
  readonly bytes?: number;
}

export interface DiffOptions {
  /** The columns that pair removed and added rows as updates. Empty for none. By default, see `Pairing`. */
  readonly key?: readonly (string | PinnedColumn)[];
  /** Keeps the rows that match, and the updates whose old or new row matches. */
  readonly where?: string;
  /** The most rows to return. The counts still cover every row. */
  readonly limit: number;
}

export interface BlameOptions {
  /** Where the search starts, going back. By default, the current version. */
  readonly at?: VersionSelector;
  /** The rows to look for: a condition, or else one row in the schema of `at`. */
  readonly where?: string;
  readonly row?: readonly Cell[];
  /** The columns that pair removed and added rows as updates. Empty for none. By default, see `Pairing`. */
  readonly key?: readonly (string | PinnedColumn)[];
  /** It stops once it has found this many commits. */
  readonly limit: number;
}

export interface History {
  /** `columns` chooses the schema to read with: that of the range's newer version, or the table's current one. */
  compare(range: VersionRange, columns: "newer" | "current", signal: AbortSignal): Promise<VersionComparison>;
  /** The ancestors of `at`, itself included, that are not ancestors of `since`, with the schema of `at`. */
  ancestry(at: VersionSelector | undefined, since: string | undefined, work: Work): Promise<Ancestry>;
  /** The versions that were committed in one transaction with this one, itself included, oldest first. */
  transaction(id: string): Promise<string[]>;
  /** Every commit, newest first. */
  graph(): readonly GraphNode[];
  details(ids: readonly string[], signal: AbortSignal): Promise<CommitDetails[]>;
  /** One entry for each ancestor of the current version, oldest first. */
  totals(work: Work): Promise<CommitTotals[]>;
}
