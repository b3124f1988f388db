// What a format gives the engine to read: data files, their deletes, and how their columns map to the schema.
import { TableError } from "../base/errors";
import type { Storage } from "../storage/storage";
import type { Predicate } from "./predicate";
import type { Field, ResolvedField, Value } from "./schema";

/** The columns of a position delete file, under the ids that Iceberg reserves for them. */
export const DELETED_PATH: Field = {
  id: 2147483546,
  name: "file_path",
  type: { kind: "string" },
  required: true,
};
export const DELETED_POSITION: Field = {
  id: 2147483545,
  name: "pos",
  type: { kind: "long" },
  required: true,
};

/** Iceberg's row lineage, and Delta's row tracking. The engine fills in what a file leaves null: see `ScanFile.firstRowId`. */
export const ROW_ID: Field = { id: 2147483540, name: "_row_id", type: { kind: "long" }, required: false };

export const LAST_UPDATED: Field = {
  id: 2147483539,
  name: "_last_updated_sequence_number",
  type: { kind: "long" },
  required: false,
};

/** Iceberg's metadata columns, which say where a row is stored. The type of `_partition` depends on the table. */
export const FILE_PATH: Field = { id: 2147483646, name: "_file", type: { kind: "string" }, required: true };
export const ROW_POSITION: Field = { id: 2147483645, name: "_pos", type: { kind: "long" }, required: true };
export const SPEC_ID: Field = { id: 2147483643, name: "_spec_id", type: { kind: "int" }, required: true };
export const PARTITION_ID = 2147483642;

export interface TableFile {
  /** The file's actual location. For a moved table it differs from the path in the metadata. */
  readonly location: string;
  /** In lower case. The engine reads `parquet` and `avro`, and refuses the rest by name. */
  readonly format: string;
}

/** Deletes each row whose key columns equal one of its rows, null matching null. */
export interface EqualityDelete extends TableFile {
  /** The equality fields. They may have been dropped from the schema since. */
  readonly keys: readonly ResolvedField[];
  /** It applies only to data files with a lower sequence number. */
  readonly sequenceNumber: bigint;
  /** It applies only to data files with this partition key. Undefined for a global delete. */
  readonly partitionKey?: string;
}

export interface ScanFile extends TableFile {
  /** The path as the metadata spells it, which is how position delete files refer to it. */
  readonly recordedPath: string;
  /** Before deletes. Undefined when the metadata does not say. */
  readonly recordCount?: number;
  /** By field id: the value, for every row, of a column that the file itself lacks. */
  readonly constants: ReadonlyMap<number, Value>;
  /**
   * Whether to rebase dates if the footer names Spark's legacy calendar, as Delta's readers do. Iceberg's read every
   * file as proleptic Gregorian, and its bounds, partitions and equality deletes hold the values as read that way.
   */
  readonly followsCalendar?: boolean;
  readonly sequenceNumber: bigint;
  readonly partitionKey: string;
  /** The values of the columns `_spec_id` and `_partition`. */
  readonly specId?: number;
  readonly partition?: Value;
  /** Rows with no stored lineage inherit this plus their position, and `sequenceNumber`. Without it they have none. */
  readonly firstRowId?: bigint;

  /** Loads the positions of deleted rows. Vectors are decoded only when needed. */
  readonly deletionVector?: () => Promise<BigInt64Array>;
  /** How many positions the vector has. */
  readonly vectorCardinality?: number;
  /** Files of `file_path` and `pos`, which may name other data files too. */
  readonly positionDeletes: readonly TableFile[];
  readonly equalityDeletes: readonly EqualityDelete[];
}

export interface Scan {
  readonly storage: Storage;
  readonly fields: readonly Field[];
  /** Columns that a query may name, and that `SELECT *` leaves out. A filter on them prunes nothing. */
  readonly hiddenFields?: readonly Field[];
  /**
   * Maps a file's columns to the table's, by giving each its field id, or `NO_FIELD_ID` to leave it unread.
   * Files that have the same schema, and constants for the same fields, must get the same result.
   */
  readonly identify: (
    stored: readonly Field[],
    file: TableFile & Partial<Pick<ScanFile, "constants">>,
  ) => readonly Field[];
  /** How many data files there are before pruning, if the metadata says. */
  readonly fileCount?: number;
  /**
   * Every file that may hold a matching row, in a stable order, read lazily so that a first page is cheap.
   * The filter only prunes: the rows must still be tested.
   */
  files(filter: Predicate, signal: AbortSignal): AsyncIterable<ScanFile>;
}

export function hasDeletes(file: ScanFile): boolean {
  return file.deletionVector !== undefined || file.positionDeletes.length + file.equalityDeletes.length > 0;
}

/** How many live rows a file has. Undefined when only reading it can tell. */
export function knownRowCount(file: ScanFile): number | undefined {
  const { recordCount, deletionVector, vectorCardinality, positionDeletes, equalityDeletes } = file;
  const deleted = deletionVector === undefined ? 0 : vectorCardinality;
  if (recordCount === undefined || deleted === undefined) return undefined;
  return positionDeletes.length + equalityDeletes.length === 0 ? recordCount - deleted : undefined;
}

/** Thrown for a data file in a format, such as ORC, that Lakescope cannot read. */
export class ForeignFormatError extends TableError {}

export function ensureReadable({ location, format }: TableFile): void {
  if (format === "parquet" || format === "avro") return;
  throw new ForeignFormatError({
    code: "unsupported",
    message: `${location} is in the ${format.toUpperCase()} format, and Lakescope reads rows only from Parquet and Avro.`,
    remedy:
      "The table's metadata can still be browsed. To read its rows, use Spark or Trino, or have them rewrite it as Parquet.",
  });
}

/** The query that gives a statement's new rows, before they are cast to the table's types. */
export interface SourceRows {
  readonly sql: string;
  readonly names: readonly string[];
  /** The columns that the table lacks, which only `mergeSchema` allows. They have no ids. */
  readonly added: readonly Field[];
  readonly readsTable: boolean;
  /** The source file, when the query only selects all of one file. */
  readonly file?: string;
  /** Whether the query reads any file. If so, a value that would be rounded is refused. */
  readonly readsFile: boolean;
  /** Present when the file's rows have already been checked to fit the table's columns of the same names. */
  readonly checked?: SourceSize;
}

/** The size of a CSV or JSON source. */
export interface SourceSize {
  readonly rowCount: number;
  readonly sizeBytes: number;
}
