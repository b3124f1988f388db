// A Parquet file's schema and statistics, without the engine. The numbers are field ids in parquet.thrift.
import { sumOf } from "../../base/collections";
import { DecodeError, corrupt, decoding, TableError, mandatory, unsupported } from "../../base/errors";
import { ensureWithin } from "../../base/limits";
import type { Field } from "../../model/schema";
import type { ByteRange, RangeReader } from "../../storage/storage";
import { type LegacyCalendar, calendarOf } from "./calendar";
import {
  type Element,
  type ParquetColumn,
  REPEATED,
  columnOf,
  leavesOf,
  physicalTypeOf,
  treeOf,
} from "./schema";
import { type BoundsOrigin, areBoundsSound } from "./statistics";
import { Struct, readThrift } from "./thrift";

export interface ColumnChunk {
  readonly compressedBytes: number;
  /** Its pages, bloom filter and page indexes. */
  readonly ranges: readonly ByteRange[];
  readonly valueCount: number;
  readonly nullCount?: number;
  /** In Parquet's plain encoding of the physical type. */
  readonly min?: Buffer;
  readonly max?: Buffer;
}

interface RowGroup {
  readonly offset: number;
  readonly rowCount: number;
  /** One for each leaf column. */
  readonly chunks: readonly ColumnChunk[];
}

export interface ParquetFooter {
  readonly sizeBytes: number;
  readonly rowCount: number;
  /** Fields that the file gives no id have `NO_FIELD_ID`. */
  readonly fields: readonly Field[];
  /** Equal for files whose schemas differ at most in which fields are required. */
  readonly signature: string;
  /** One for each field. */
  readonly columns: readonly ParquetColumn[];
  readonly leaves: readonly Element[];
  /** For each leaf, the index of its top-level field. */
  readonly leafOwners: readonly number[];
  readonly rowGroups: readonly RowGroup[];
  readonly calendar?: LegacyCalendar;
  /** Whether the minimums and maximums of the leaf at this index are reliable, in every row group. */
  readonly hasSoundBounds: (leaf: number) => boolean;
  /** The footer as a Thrift struct, and as bytes. */
  readonly thrift: Struct;
  readonly stored: Buffer;
}

const TAIL_GUESS = 16 * 1024;
/** Early releases of parquet-mr left the dictionary page's header out of a chunk's size. */
const UNCOUNTED_HEADER = 100;

export function firstPageOf(column: Struct | undefined): number {
  const [dictionaryOffset = 0, dataOffset = 0] = [column?.number(11), column?.number(9)];
  return dictionaryOffset > 0 ? Math.min(dictionaryOffset, dataOffset) : dataOffset;
}

function rangesOf(chunk: Struct): ByteRange[] {
  const column = chunk.struct(3);
  const ranges = [
    [firstPageOf(column), (column?.number(7) ?? 0) + UNCOUNTED_HEADER],
    // Older writers do not say how long a bloom filter is.
    [column?.number(14), column?.number(15) ?? Infinity],
    [chunk.number(4), chunk.number(5)],
    [chunk.number(6), chunk.number(7)],
  ];
  return ranges.flatMap(([offset, length = 0]) => (offset === undefined ? [] : [{ offset, length }]));
}

function compressedBytesOf(chunk: Struct): number {
  return chunk.struct(3)?.number(7) ?? 0;
}

function chunkOf(chunk: Struct): ColumnChunk {
  const column = chunk.struct(3);
  return {
    compressedBytes: compressedBytesOf(chunk),
    ranges: rangesOf(chunk),
    valueCount: column?.number(5) ?? 0,
    nullCount: column?.struct(12)?.number(3),
    max: column?.struct(12)?.bytes(5),
    min: column?.struct(12)?.bytes(6),
  };
}

function rowGroupOf(group: Struct): RowGroup {
  const stored = group.structs(1);
  let chunks: ColumnChunk[] | undefined;
  return {
    offset: firstPageOf(stored[0]?.struct(3)),
    rowCount: group.number(3) ?? -1,
    // A scan of local files needs none of them.
    get chunks() {
      return (chunks ??= stored.map(chunkOf));
    },
  };
}

function signatureOf(elements: readonly Struct[]): string {
  return elements
    .map((element) => `${element.fingerprint(3)}${element.number(3) === REPEATED ? "*" : ""}`)
    .join();
}

type FileSchema = Pick<ParquetFooter, "fields" | "signature" | "columns" | "leaves" | "leafOwners">;

/** The last schema parsed, and the footer's bytes up to its end. Most files of one scan share a schema. */
let lastSchema: { readonly stored: Buffer; readonly schema: FileSchema } | undefined;

function schemaOf(elements: readonly Struct[], footer: Buffer): FileSchema {
  const stored = footer.subarray(0, elements.at(-1)?.end ?? 0);
  if (lastSchema?.stored.equals(stored) === true) return lastSchema.schema;
  const { children } = treeOf(elements.values());
  const columns = children.map((element) => columnOf(element));
  const schema = {
    columns,
    fields: columns.map(({ field }) => field),
    leaves: children.flatMap(leavesOf),
    signature: signatureOf(elements.slice(1)),
    leafOwners: children.flatMap((column, index) => leavesOf(column).map(() => index)),
  };
  // A leaf with no physical type is damage, and is found here and not by each user of the footer.
  for (const { thrift } of schema.leaves) physicalTypeOf(thrift);
  lastSchema = { stored: Buffer.from(stored), schema };
  return schema;
}

export function boundsOriginOf(footer: Struct, leaf: number): BoundsOrigin {
  const order = footer.list(7)[leaf];
  return { writer: footer.bytes(6)?.toString() ?? "", isTypeOrder: order instanceof Struct && order.has(1) };
}

/** The `ColumnMetaData` of one leaf, in each row group. */
export function chunksOf(footer: Struct, leaf: number): Struct[] {
  return footer.structs(4).flatMap((group) => {
    const chunk = group.list(1)[leaf];
    return (chunk instanceof Struct ? chunk.struct(3) : undefined) ?? [];
  });
}

function parseFooter(stored: Buffer, sizeBytes: number): ParquetFooter {
  const thrift = readThrift(stored);
  const schema = schemaOf(thrift.structs(2), stored);
  const rowCount = mandatory(thrift.number(3), "the row count");
  const rowGroups = thrift.structs(4).map(rowGroupOf);

  // DuckDB reads only the row groups' counts, and allocates memory by their sizes, so both are checked here.
  const groupCounts = rowGroups.map((group) => group.rowCount);
  if (groupCounts.some((count) => count < 0) || sumOf(groupCounts, (count) => count) !== rowCount)
    throw new DecodeError("its row groups do not add up to its row count");
  for (const group of thrift.structs(4)) {
    const sizes = group.structs(1).map(compressedBytesOf);
    if (sizes.length !== schema.leaves.length)
      throw new DecodeError("a row group does not have the schema's columns");
    if (!sizes.every((size) => size >= 0 && size <= sizeBytes))
      throw new DecodeError("a column chunk is larger than the file");
  }
  const hasSoundBounds = (index: number): boolean => {
    const [leaf, origin] = [mandatory(schema.leaves[index], "a leaf"), boundsOriginOf(thrift, index)];
    return chunksOf(thrift, index).every((chunk) => areBoundsSound(leaf, chunk.struct(12), origin));
  };
  return {
    ...schema,
    sizeBytes,
    rowCount,
    rowGroups,
    calendar: calendarOf(thrift),
    hasSoundBounds,
    thrift,
    stored,
  };
}

/** The footer of a file that will be decoded whole. Throws if the footer's sizes pass the limits. */
export function decodableFooter(file: Buffer): Struct {
  const end = file.length - 8;
  const length = end < 4 ? Infinity : file.readUInt32LE(end);
  if (length > end || file.toString("latin1", end + 4) !== "PAR1")
    throw new DecodeError("it does not end as a Parquet file does");
  ensureWithin("footerBytes", length);
  const thrift = readThrift(file.subarray(end - length, end));
  treeOf(thrift.structs(2).values());
  const groups = thrift.structs(4);
  const chunks = groups.flatMap((group) => group.structs(1));
  const rows = sumOf(groups, (group) => Math.abs(group.number(3) ?? 0));
  const bytes = sumOf(chunks, (chunk) => Math.abs(chunk.struct(3)?.number(6) ?? 0));
  ensureWithin("checkpointRows", rows);
  ensureWithin("unpackedBytes", bytes);
  return thrift;
}

/** Finds the footer by the file's real length, because the length in a manifest can be wrong. */
export async function readParquetFooter(storage: RangeReader, location: string): Promise<ParquetFooter> {
  const size = (await storage.stat(location))?.size;
  if (size === undefined) {
    throw new TableError({
      code: "not-found",
      message: `${location} does not exist, but the table lists it.`,
      remedy: "It was deleted or left out of a copy. Restore it, or read a version that does not need it.",
      damagedFile: location,
    });
  }
  const stored = await readFooterBytes(storage, location, size);
  return decoding(location, () => parseFooter(stored, size));
}

export async function readFooterBytes(storage: RangeReader, location: string, size: number): Promise<Buffer> {
  const tail = await storage.readRange(location, Math.max(0, size - TAIL_GUESS), TAIL_GUESS);
  const magic = tail.subarray(-4).toString("latin1");
  if (magic === "PARE")
    throw unsupported(`${location} is encrypted.`, "Read it with an engine that has its keys.");
  if (magic !== "PAR1" || size < 12) throw corrupt(location, "it does not end as a Parquet file does");

  const length = tail.readUInt32LE(tail.length - 8);
  if (length + 12 > size) throw corrupt(location, "its footer is longer than the file");
  ensureWithin("footerBytes", length, location);
  if (length + 8 <= tail.length) return tail.subarray(-length - 8, -8);
  return storage.readRange(location, size - length - 8, length);
}
