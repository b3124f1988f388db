// What a version's metadata says of its columns, file by file. Each format reports this, and the profile adds it up.
import type { ResolvedField, Scalar } from "./schema";
import type { TableState } from "./version";

/** One column of one data file, before deletes. Whatever the metadata does not prove is absent. */
export interface ColumnStatistics {
  /** Writers differ on whether a member of a null struct is counted. */
  readonly nulls?: number;
  readonly nans?: number;
  /** No value but null and NaN is outside these. */
  readonly lower?: Scalar;
  readonly upper?: Scalar;
  /** Whether both bounds are values that the file stores. */
  readonly isTight?: boolean;
  /** The start of the greatest text, where that was all that the writer kept, and `upper` was made from it. */
  readonly upperPrefix?: string;
  /** The value of every row, from its partition or from a default. It replaces all the above. */
  readonly constant?: Scalar | null;
}

export interface FileStatistics {
  /** Before deletes. Undefined when the metadata does not say. */
  readonly rows: number | undefined;
  /** The fewest and the most rows that deletes remove from it. */
  readonly deleted: readonly [number, number];
  /** For a leaf that is not under a list or a map. */
  column(leaf: ResolvedField): ColumnStatistics;
}

export interface TableStatistics {
  readonly state: TableState;
  /** By field id, estimates of how many distinct values there are. */
  readonly distinctCounts: ReadonlyMap<number, number>;
  readonly files: AsyncIterable<FileStatistics> | Iterable<FileStatistics>;
}
