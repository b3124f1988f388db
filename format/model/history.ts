// What a format knows of its past. Diff, blame, undo and the commit graph are written once, over this.
import type { VersionSelector } from "./operation";
import type { Predicate } from "./predicate";
import type { Scan, ScanFile } from "./scan";
import type { Field } from "./schema";
import type { TableVersion, VersionRange } from "./version";
import type { Work } from "./work";

/** The columns in which both ends of a comparison are read. */
export interface Columns {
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

export interface Difference {
  readonly before: VersionFiles;
  readonly after: VersionFiles;
  readonly changes: readonly FileChange[];
  /** Of the data files on both sides. */
  readonly bytes: number;
  /** Columns whose type was replaced by one that cannot hold their values. They read as null where they had it. */
  readonly retyped: readonly string[];
}

/** The filter only prunes, as that of a scan does. */
export type Differ = (filter: Predicate, signal: AbortSignal) => Promise<Difference>;

export interface Definition {
  /** A column has the same id at both ends of a comparison. */
  readonly fields: readonly Field[];
  /** Such as `partitioning`, as text. One that is no longer on record is left out. */
  readonly settings: ReadonlyMap<string, string>;
  /** Undefined when they are no longer on record. */
  readonly properties?: ReadonlyMap<string, string>;
}

export interface Comparison extends Columns {
  /** Absent before the first commit. */
  readonly fromId?: string;
  readonly toId?: string;
  /** Whether it starts from no rows though the table has an earlier past, as after Iceberg's REPLACE TABLE. */
  readonly startsAfresh?: boolean;
  readonly differ: Differ;
  /** Undefined for an end of which nothing is known, or before the table was made. */
  definitions(signal: AbortSignal): Promise<readonly [Definition | undefined, Definition]>;
}

export interface HistoryCommit {
  readonly version: TableVersion;
  /** False for a commit that says that it changes no row, such as a compaction. */
  readonly changesRows: boolean;
  readonly differ: Differ;
}

export interface Ancestry extends Columns {
  /** Oldest first. */
  readonly commits: readonly HistoryCommit[];
  /** Whether earlier commits belong in it, and are gone. */
  readonly isCut: boolean;
}

export interface GraphNode {
  readonly id: string;
  /** It may have expired. */
  readonly parentId?: string;
  readonly isAncestor: boolean;
}

export interface CommitDetails extends TableVersion {
  readonly parentId?: string;
  /** What differs from the commit before. */
  readonly marks: readonly ("schema" | "partitioning")[];
  readonly engine?: string;
  readonly user?: string;
  /** All else that it says of itself, metrics included, as `[name, value]`. */
  readonly facts: readonly (readonly [string, string])[];
}

/** The table after one commit. What the metadata does not tell is absent. */
export interface Totals {
  readonly id: string;
  readonly timestampMs: number;
  /** Less those deleted by position. Deletes by key are not counted. */
  readonly rows?: number;
  readonly files?: number;
  readonly deleteFiles?: number;
  readonly bytes?: number;
}

export interface History {
  /** It is read in the columns of its newer end, or else of the table as it is now. */
  compare(range: VersionRange, columns: "newer" | "current", signal: AbortSignal): Promise<Comparison>;
  /** The commits that lead to `at` and not to the version `since`, in the columns of `at`. */
  ancestry(at: VersionSelector | undefined, since: string | undefined, work: Work): Promise<Ancestry>;
  /** The versions that were committed as one with this one, itself among them, oldest first. */
  transaction(id: string): Promise<string[]>;
  /** Every commit, newest first. */
  graph(): readonly GraphNode[];
  details(ids: readonly string[], signal: AbortSignal): Promise<CommitDetails[]>;
  /** For the commits that lead to the current version, oldest first. */
  totals(work: Work): Promise<Totals[]>;
}
