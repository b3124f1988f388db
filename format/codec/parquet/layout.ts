// A Parquet footer in full, in Parquet's own terms, for the file viewer. The numbers are field ids in parquet.thrift.
import { sumOf } from "../../base/collections";
import { DecodeError, decoding, mandatory } from "../../base/errors";
import type { FileSource } from "../../storage/storage";
import { textOrHex } from "../text";
import { type Annotation, annotationOf } from "./annotations";
import { boundsOriginOf, readFooterBytes } from "./footer";
import { type Element, leavesOf, treeOf } from "./schema";
import { areBoundsSound } from "./statistics";
import { Struct, readThrift } from "./thrift";

// Each name's index is its number in parquet.thrift.
const PHYSICAL_TYPES = [
  "BOOLEAN",
  "INT32",
  "INT64",
  "INT96",
  "FLOAT",
  "DOUBLE",
  "BYTE_ARRAY",
  "FIXED_LEN_BYTE_ARRAY",
];
const REPETITIONS = ["REQUIRED", "OPTIONAL", "REPEATED"];
const CODECS = ["UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW"];
const ENCODINGS = [
  ...["PLAIN", "GROUP_VAR_INT", "PLAIN_DICTIONARY", "RLE", "BIT_PACKED", "DELTA_BINARY_PACKED"],
  ...["DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY", "RLE_DICTIONARY", "BYTE_STREAM_SPLIT", "ALP"],
];

/** The footer's length, and the magic. */
const TRAILER_BYTES = 8;

export interface SchemaNode {
  readonly path: readonly string[];
  readonly fieldId?: number;
  /** Absent for a group. */
  readonly physicalType?: string;
  readonly typeLength?: number;
  readonly annotation?: Annotation;
  readonly repetition: string;
}

export interface Chunk {
  readonly column: SchemaNode;
  /** Absent when it is encrypted. */
  readonly details?: ChunkDetails;
}

export interface ChunkDetails {
  readonly codec: string;
  readonly encodings: readonly string[];
  readonly values: bigint;
  readonly compressedBytes: bigint;
  readonly uncompressedBytes: bigint;
  readonly nulls?: bigint;
  /** The bounds are also absent when they are unreliable, since showing them would mislead. */
  readonly min?: Buffer;
  readonly max?: Buffer;
  /** False when the writer says that it shortened either. */
  readonly areBoundsExact?: boolean;
}

export interface ParquetLayout {
  readonly version?: number;
  readonly writer?: string;
  readonly rowCount: number;
  readonly footerBytes: number;
  readonly isEncrypted: boolean;
  /** Parents before their children, without the root. */
  readonly schema: readonly SchemaNode[];
  readonly rowGroups: readonly { readonly rowCount: number; readonly chunks: readonly Chunk[] }[];
  readonly properties: readonly (readonly [string, string | undefined])[];
}

function textOf(bytes: Uint8Array | undefined): string | undefined {
  return bytes && textOrHex(bytes);
}

function named(names: readonly string[], code: number | undefined, what: string): string {
  return names[mandatory(code, what)] ?? `unknown (${code ?? ""})`;
}

function descendants({ children }: Element, above: readonly string[]): SchemaNode[] {
  return children.flatMap((element) => {
    const { thrift } = element;
    const path = [...above, mandatory(textOf(thrift.bytes(4)), "a field's name")];
    const isLeaf = (thrift.number(5) ?? 0) === 0 && thrift.has(1);
    const node = {
      path,
      fieldId: thrift.number(9),
      physicalType: isLeaf ? named(PHYSICAL_TYPES, thrift.number(1), "a type") : undefined,
      typeLength: thrift.number(2),
      annotation: annotationOf(thrift),
      repetition: named(REPETITIONS, thrift.number(3), "a field's repetition").toLowerCase(),
    };
    return [node, ...descendants(element, path)];
  });
}

function detailsOf(column: Struct, hasBounds: boolean): ChunkDetails {
  const statistics = column.struct(12) ?? new Struct();
  const exactness = [statistics.boolean(7), statistics.boolean(8)];
  return {
    codec: named(CODECS, column.number(4), "a codec"),
    encodings: column.list(2).map((code) => named(ENCODINGS, Number(code), "an encoding")),
    values: mandatory(column.long(5), "a count of values"),
    uncompressedBytes: mandatory(column.long(6), "a size"),
    compressedBytes: mandatory(column.long(7), "a size"),
    nulls: statistics.long(3),
    max: hasBounds ? (statistics.bytes(5) ?? statistics.bytes(1)) : undefined,
    min: hasBounds ? (statistics.bytes(6) ?? statistics.bytes(2)) : undefined,
    areBoundsExact: exactness.includes(false) ? false : exactness.includes(undefined) ? undefined : true,
  };
}

/** Detects a file that has lost bytes from its middle, and so still has its footer. */
function ensureInside(chunk: Struct, dataEnd: number): void {
  const column = chunk.struct(3);
  // A summary file, such as `_metadata`, describes chunks that lie in other files.
  if (column === undefined || chunk.has(1)) return;
  const starts = [column.number(9) ?? 0, column.number(11) ?? 0].filter((offset) => offset > 0);
  if (starts.length > 0 && Math.min(...starts) + (column.number(7) ?? 0) > dataEnd)
    throw new DecodeError("its footer lists data past the end of the file");
}

function parseLayout(bytes: Buffer, dataEnd: number): ParquetLayout {
  const footer = readThrift(bytes);
  const root = treeOf(footer.structs(2).values());
  const schema = descendants(root, []);
  const leaves = schema.filter(({ physicalType }) => physicalType !== undefined);
  const stored = leavesOf(root).filter(({ thrift }) => thrift.has(1));
  const hasBounds = (column: Struct, index: number): boolean =>
    areBoundsSound(
      mandatory(stored[index], "a chunk's column"),
      column.struct(12),
      boundsOriginOf(footer, index),
    );

  const rowGroups = footer.structs(4).map((group) => ({
    rowCount: mandatory(group.number(3), "a row group's count of rows"),
    chunks: group.structs(1).map((chunk, index) => {
      ensureInside(chunk, dataEnd);
      const column = chunk.struct(3);
      return {
        column: mandatory(leaves[index], "a chunk's column"),
        details: column && detailsOf(column, hasBounds(column, index)),
      };
    }),
  }));
  if (rowGroups.some(({ chunks }) => chunks.length !== leaves.length))
    throw new DecodeError("a row group lacks some columns");
  const rowCount = mandatory(footer.number(3), "the row count");
  const grouped = sumOf(rowGroups, (group) => group.rowCount);
  if (grouped !== rowCount || rowCount < 0)
    throw new DecodeError(`its footer counts ${rowCount} rows, and its row groups ${grouped}`);

  return {
    version: footer.number(1),
    writer: textOf(footer.bytes(6)),
    rowCount,
    footerBytes: bytes.length,
    isEncrypted: footer.has(8),
    schema,
    rowGroups,
    properties: footer.structs(5).map((pair) => [textOf(pair.bytes(1)) ?? "", textOf(pair.bytes(2))]),
  };
}

export async function readParquetLayout({ storage, location, size }: FileSource): Promise<ParquetLayout> {
  const stored = await readFooterBytes(storage, location, size);
  return decoding(location, () => parseLayout(stored, size - TRAILER_BYTES - stored.length));
}
