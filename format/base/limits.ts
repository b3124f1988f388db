// How much Lakescope reads before it refuses. Each figure is far above real use, and docs/limits.md lists them all.
import { bytesText, numberText } from "./display";
import { LimitError } from "./errors";

const MB = 1024 ** 2;

interface Limit {
  readonly most: number;
  /** Completes "the limit of 100 …". A limit without one is in bytes. */
  readonly unit?: string;
  /** Completes "the limit of 100 MB for …". */
  readonly of: string;
  readonly remedy: string;
}

const REWRITE = "If the file is sound, have the engine that wrote it rewrite it in smaller parts.";
const USE_WRITER = "If the file is sound, read it with the engine that wrote it.";
const NARROW = "Select fewer rows or columns, or write the result to a file with --output or Export.";

export const LIMITS = {
  /** This is just under V8's maximum string length. */
  documentBytes: { most: 500 * MB, of: "a text document, once decompressed", remedy: REWRITE },
  importRowBytes: {
    most: 32 * MB,
    of: "one row of a CSV or JSON file",
    remedy: "Check that each row ends, and that its quotes close. If it is sound, import it from Parquet.",
  },
  wholeFileBytes: { most: 1024 * MB, of: "a file that is read whole", remedy: REWRITE },
  unpackedBytes: { most: 2048 * MB, of: "an Avro file or a checkpoint, once decompressed", remedy: REWRITE },
  avroBlockBytes: { most: 128 * MB, of: "an Avro block, once decompressed", remedy: REWRITE },
  avroBlockRecords: { most: 4_000_000, unit: "records", of: "an Avro block", remedy: REWRITE },
  avroBlockValues: { most: 20_000_000, unit: "values", of: "the records of an Avro block", remedy: REWRITE },
  avroSchemaTypes: { most: 200_000, unit: "types", of: "an Avro schema", remedy: USE_WRITER },
  /** `JSON.stringify` overflows soon after this. It cannot be much lower, as a query's syntax tree is JSON too. */
  jsonDepth: { most: 2000, unit: "levels", of: "nesting in JSON", remedy: USE_WRITER },
  jsonValues: { most: 20_000_000, unit: "values", of: "a JSON document", remedy: REWRITE },
  checkpointRows: { most: 20_000_000, unit: "rows", of: "one file of a checkpoint", remedy: REWRITE },
  footerBytes: { most: 256 * MB, of: "a Parquet or Puffin footer", remedy: REWRITE },
  footerValues: { most: 20_000_000, unit: "values", of: "a Parquet footer", remedy: REWRITE },
  footerDepth: { most: 32, unit: "levels", of: "nesting in a Parquet footer", remedy: USE_WRITER },
  schemaDepth: { most: 100, unit: "levels", of: "nesting in a schema", remedy: USE_WRITER },
  /** A few bytes can stand for 65,536 positions, each of which takes eight bytes once listed. */
  vectorPositions: {
    most: 100_000_000,
    unit: "rows",
    of: "a deletion vector",
    remedy: "Have another engine rewrite the data file without its deleted rows.",
  },
  sqlDepth: {
    most: 100,
    unit: "levels",
    of: "brackets in SQL",
    remedy: "Name the inner parts with WITH, or split the statement.",
  },
  resultRows: { most: 1_000_000, unit: "rows", of: "a result", remedy: NARROW },
  resultBytes: { most: 128 * MB, of: "a result or a page of rows", remedy: NARROW },
} as const satisfies Record<string, Limit>;

export type LimitName = keyof typeof LIMITS;

/** Such as `100 levels`. */
export function limitText(name: LimitName): string {
  const { most, unit }: Limit = LIMITS[name];
  return unit === undefined ? bytesText(most) : `${numberText(most)} ${unit}`;
}

/** `subject` is a file's location, or words such as "The result". Decoders omit it, and `decoding` adds it. */
export function pastLimit(name: LimitName, subject?: string): LimitError {
  const { of, remedy } = LIMITS[name];
  return new LimitError(`is past Lakescope's limit of ${limitText(name)} for ${of}`, remedy, subject);
}

export function ensureWithin(name: LimitName, amount: number | bigint, subject?: string): void {
  if (amount > LIMITS[name].most) throw pastLimit(name, subject);
}

/** Storage calls this before it allocates a buffer for a whole file. */
export function ensureReadableWhole(location: string, size: number): void {
  ensureWithin(/\.(json|crc|text)$/.test(location) ? "documentBytes" : "wholeFileBytes", size, location);
}
