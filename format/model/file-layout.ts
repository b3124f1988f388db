// How rows are partitioned and sorted into data files, and the column statistics of the files written.
import type { DataType, Field, Scalar } from "./schema";

/** A partition or sort key: one field of each row, after an optional transform. */
export interface DerivedValue {
  readonly fieldId: number;
  readonly type: DataType;
  /** The transform. Absent for the identity. */
  readonly compute?: (value: Scalar) => Scalar | null;
}

export interface RowLayout {
  readonly partitionBy: readonly DerivedValue[];
  readonly sortBy: readonly (DerivedValue & { readonly descending: boolean; readonly nullsFirst: boolean })[];
  /** Orders the rows by all of `sortBy` at once, along a Z-order curve, and not by one key after another. */
  readonly isZOrder?: boolean;
}

export type RowOrder = Omit<RowLayout, "partitionBy">;

export interface ColumnStatistics {
  /** Counts nulls and NaNs too. */
  readonly valueCount: number;
  readonly nullCount?: number;
  /** Only for floats and doubles. */
  readonly nanCount?: number;
  /** The bounds leave out null and NaN. A long string's may be truncated, unless `wholeBounds` is set. */
  readonly lower?: Scalar;
  readonly upper?: Scalar;
}

export const PARQUET_CODECS = ["zstd", "gzip", "snappy", "brotli", "lz4_raw", "uncompressed"] as const;
export type ParquetCodec = (typeof PARQUET_CODECS)[number];

export interface WriteOptions {
  /** The columns to write, under their physical names. */
  readonly fields: readonly Field[];
  /** The columns of the incoming rows, if they have more columns or other names. They are matched by id. */
  readonly rowFields?: readonly Field[];
  /** Which fields have their ids stored. By default, all. */
  readonly storesId?: (field: Field) => boolean;
  readonly codec: ParquetCodec;
  readonly targetBytes: number;
  /** Keeps the bounds of long strings and binaries untruncated, which takes a second pass. */
  readonly wholeBounds?: boolean;
  /** The folder of all the new files, if known. Streamed rows are then written there directly, not copied in. */
  readonly folder?: string;
}
