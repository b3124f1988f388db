// One version of a table: its commit, its refs, and its rows.
import type { ChangelogRows, DeferredRows } from "./deferred-rows";
import type { VersionSelector } from "./operation";
import type { Scan } from "./scan";
import type { Field, Value } from "./schema";

export type FormatName = "iceberg" | "delta";

/** One commit: an Iceberg snapshot, or a Delta version. */
export interface TableVersion {
  /** In decimal. */
  readonly id: string;
  readonly timestampMs: number;
  readonly operation: string;
  /** What the commit did, in a few words: `+1,200 rows, +3 files`. */
  readonly description: string;
  readonly isCurrent: boolean;
  /** Whether the current version is this one or descends from it. */
  readonly isAncestor: boolean;
}

export interface TableRef {
  readonly name: string;
  readonly type: "branch" | "tag";
  readonly versionId: string;
}

/** The rows of a table at one version, and the schema to read them with. */
export interface TableState extends Scan {
  /** Absent when nothing has been committed yet. */
  readonly versionId?: string;
}

/** A metadata table, such as `t.snapshots`. */
export interface MetadataTable {
  readonly fields: readonly Field[];
  /** Columns that a query may name, and that `SELECT *` leaves out. */
  readonly hiddenFields?: readonly Field[];
  readonly rows: readonly (readonly Value[])[] | DeferredRows;
}

/** The rows of a metadata table that its format lists by itself, without the engine. */
export async function listedRows(
  { fields, rows }: MetadataTable,
  signal: AbortSignal,
): Promise<readonly (readonly Value[])[]> {
  if (!("kind" in rows)) return rows;
  if (rows.kind === "listed") return rows.read(fields, signal);
  throw new Error(`Only the engine reads ${rows.kind}`);
}

/** Which snapshots Iceberg's changelog covers, and what is done to its rows. The start is left out. */
export interface ChangelogOptions {
  readonly startId?: string;
  readonly endId?: string;
  readonly startMs?: number;
  readonly endMs?: number;
  readonly carryOvers?: ChangelogRows["carryOvers"];
  /** The columns that pair rows as updates. Empty for the identifier fields. */
  readonly updateKey?: readonly string[];
}

export interface VersionRange {
  readonly from: VersionSelector;
  /** Starts just before `from`, so that its own change is in the range. */
  readonly includesFrom?: boolean;
  /** By default, the current version. */
  readonly to?: VersionSelector;
}

/**
 * How a JSON file stands to its table.
 * - `loose`: outside any table, so that editing it harms nothing.
 * - `current`: the table's current version depends on it. Every file of a Delta log counts.
 * - `earlier`: superseded, or left by a commit that failed.
 */
export type FileStatus = "loose" | "current" | "earlier";
