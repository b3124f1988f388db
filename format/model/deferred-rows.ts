// The rows of a metadata table that take reading to find, so that asking only for its columns reads no file.
import type { Predicate } from "./predicate";
import type { Scan, ScanFile, TableFile } from "./scan";
import type { Field, Value } from "./schema";

/** Rows that the format lists from its own files. */
interface ListedRows {
  readonly kind: "listed";
  /** Each row has the values of the `wanted` fields, which are among the table's own. */
  read(wanted: readonly Field[], signal: AbortSignal): Promise<Value[][]>;
}

/** A position delete file or a deletion vector. `constants` has the columns that are alike in all of its rows. */
export type PositionDeleteFile = TableFile & Pick<ScanFile, "constants" | "recordCount" | "deletionVector">;

/** One row for each deleted position. */
export interface PositionDeleteRows extends Pick<Scan, "storage"> {
  readonly kind: "position-deletes";
  files(signal: AbortSignal): Promise<PositionDeleteFile[]>;
}

/** The columns of Iceberg's changelog, under the ids that it reserves for them. */
export const CHANGE_FIELDS = {
  type: { id: 2147483543, name: "_change_type", type: { kind: "string" }, required: true },
  ordinal: { id: 2147483542, name: "_change_ordinal", type: { kind: "int" }, required: true },
  snapshot: { id: 2147483541, name: "_commit_snapshot_id", type: { kind: "long" }, required: true },
} as const satisfies Record<string, Field>;

/** The data files in which a commit differs from its parent. Their constants hold the `CHANGE_FIELDS`. */
export type CommitFiles = Readonly<Record<"before" | "after", readonly ScanFile[]>>;

/** The rows that each of several commits deleted and inserted. */
export interface ChangelogRows extends Pick<Scan, "storage" | "identify"> {
  readonly kind: "changelog";
  /** A carry-over is a row that was deleted and inserted unchanged: in one commit, or with `net`, in any two. */
  readonly carryOvers: "keep" | "remove" | "net";
  /** The columns that pair a commit's deleted and inserted rows as updates. Empty for none. */
  readonly keyIds: readonly number[];
  /** As in a scan, the filter only prunes files. */
  commits(filter: Predicate, signal: AbortSignal): Promise<CommitFiles[]>;
}

export type DeferredRows = ListedRows | PositionDeleteRows | ChangelogRows;
