// How rows are laid out in the files that are written, and what is known of each column afterwards.
import type { DataType, Field, Scalar } from "./schema";

/** A value that is worked out from one field of each row. */
export interface Derived {
  readonly fieldId: number;
  readonly type: DataType;
  /** Absent for the field's own value. */
  readonly compute?: (value: Scalar) => Scalar | null;
}

export interface Layout {
  readonly partitionBy: readonly Derived[];
  readonly sortBy: readonly (Derived & { readonly descending: boolean; readonly nullsFirst: boolean })[];
  /** Orders the rows by all of `sortBy` at once, along a Z-order curve, and not by one key after another. */
  readonly isZOrder?: boolean;
}

export type RowOrder = Omit<Layout, "partitionBy">;

export interface ColumnStatistics {
  /** Counts nulls and NaNs too. */
  readonly valueCount: number;
  readonly nullCount?: number;
  /** Only for floats and doubles. */
  readonly nanCount?: number;
  /** Over the values that are neither null nor NaN. Those of a long string may be cut, unless asked for whole. */
  readonly lower?: Scalar;
  readonly upper?: Scalar;
}

export const PARQUET_CODECS = ["zstd", "gzip", "snappy", "brotli", "lz4_raw", "uncompressed"] as const;
export type ParquetCodec = (typeof PARQUET_CODECS)[number];

export interface WriteOptions {
  /** What the files hold, under the names that they store. */
  readonly fields: readonly Field[];
  /** What the rows have, if that is more, or has other names. Fields are matched by id. */
  readonly rowFields?: readonly Field[];
  /** Which fields have their ids stored. By default, all. */
  readonly storesId?: (field: Field) => boolean;
  readonly codec: ParquetCodec;
  readonly targetBytes: number;
  /** Whether the bounds of long text and bytes must be actual values, which takes a second pass. */
  readonly wholeBounds?: boolean;
  /** The folder that every file will go into, if one is known. Streamed rows are then written there, and not copied. */
  readonly folder?: string;
}
