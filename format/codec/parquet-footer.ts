// A Parquet file's schema and statistics, without the engine. The numbers are field ids in parquet.thrift.
import { sumOf } from "../collections";
import { corrupt, decoding, notFound, present, unsupported } from "../errors";
import { ensureWithin } from "../limits";
import { type DataType, type Field, type LeafType, NO_FIELD_ID } from "../schema";
import type { ByteRange, RangeReader } from "../storage/storage";
import { type Struct, readThrift } from "./thrift";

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

export interface RowGroup {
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
  /** Of each leaf column, in order. */
  readonly physicalTypes: readonly PhysicalType[];
  /** Of each leaf column, the index of the field that it is part of. */
  readonly leafOwners: readonly number[];
  readonly rowGroups: readonly RowGroup[];
}

const PHYSICAL_TYPES = ["boolean", "int32", "int64", "int96", "float", "double", "bytes", "fixed"] as const;
export type PhysicalType = (typeof PHYSICAL_TYPES)[number];

export const [REQUIRED, REPEATED] = [0, 2];
const CONVERTED = { utf8: 0, map: 1, mapKeyValue: 2, list: 3, enum: 4, decimal: 5, date: 6, json: 19 };
const TAIL_GUESS = 16 * 1024;
/** Early releases of parquet-mr left the dictionary page's header out of a chunk's size. */
const UNCOUNTED_HEADER = 100;

export interface Element {
  readonly thrift: Struct;
  readonly name: string;
  readonly children: readonly Element[];
}

/** The schema is stored flat, depth first. */
export function treeOf(flat: Iterator<Struct, undefined>, depth = 0): Element {
  // A list or a map takes two levels here.
  ensureWithin("schemaDepth", Math.floor(depth / 2));
  const thrift = present(flat.next().value, "part of the schema");
  const children: Element[] = [];
  while (children.length < (thrift.number(5) ?? 0)) children.push(treeOf(flat, depth + 1));
  return { thrift, name: thrift.bytes(4)?.toString("utf8") ?? "", children };
}

export function physicalTypeOf(thrift: Struct): PhysicalType {
  return present(PHYSICAL_TYPES[thrift.number(1) ?? -1], "a column's physical type");
}

export function leafType(thrift: Struct): LeafType {
  const logical = thrift.struct(10);
  const converted = thrift.number(6);
  const decimal = logical?.struct(5);
  if (decimal !== undefined || converted === CONVERTED.decimal) {
    const precision = decimal?.number(2) ?? thrift.number(8) ?? 0;
    return { kind: "decimal", precision, scale: decimal?.number(1) ?? thrift.number(7) ?? 0 };
  }
  const timestamp = logical?.struct(8);
  if (timestamp !== undefined) {
    const zone = timestamp.boolean(1) === true ? "timestamptz" : "timestamp";
    return { kind: timestamp.struct(2)?.struct(3) === undefined ? zone : `${zone}_ns` };
  }
  if (converted === 9 || converted === 10) return { kind: "timestamptz" };
  if (logical?.struct(7) ?? (converted === 7 || converted === 8)) return { kind: "time" };
  if (logical?.struct(6) ?? converted === CONVERTED.date) return { kind: "date" };
  if (logical?.struct(11)) return { kind: "unknown" };
  if (logical?.struct(14)) return { kind: "uuid" };
  if (logical?.struct(17) ?? logical?.struct(18)) return { kind: "geometry" };
  const isText = [CONVERTED.utf8, CONVERTED.enum, CONVERTED.json].includes(converted ?? -1);
  if (logical?.struct(1) ?? isText) return { kind: "string" };

  const physical = physicalTypeOf(thrift);
  if (physical === "fixed") return { kind: "fixed", length: thrift.number(2) ?? 0 };
  const kinds = { int32: "int", int64: "long", int96: "timestamp", bytes: "binary" } as const;
  return {
    kind:
      physical === "boolean" || physical === "float" || physical === "double" ? physical : kinds[physical],
  };
}

/** Follows Parquet's rules for lists and maps, the legacy two-level ones included. */
function groupType({ thrift, name, children }: Element): DataType {
  const logical = thrift.struct(10);
  const converted = thrift.number(6);
  if (logical?.struct(16)) return { kind: "variant" };

  const [only] = children;
  if (only !== undefined && children.length === 1 && only.thrift.number(3) === REPEATED) {
    const [first, second] = only.children;
    const isMap = logical?.struct(2) ?? (converted === CONVERTED.map || converted === CONVERTED.mapKeyValue);
    if (isMap && first !== undefined && second !== undefined) {
      return { kind: "map", key: fieldOf(first, "key"), value: fieldOf(second, "value") };
    }
    if (logical?.struct(3) ?? converted === CONVERTED.list) {
      const isWrapper =
        first !== undefined && second === undefined && !["array", `${name}_tuple`].includes(only.name);
      return { kind: "list", element: isWrapper ? fieldOf(first, "element") : singleField(only, "element") };
    }
  }
  return { kind: "struct", fields: children.map((member) => fieldOf(member)) };
}

function singleField(element: Element, name: string): Field {
  return {
    id: element.thrift.number(9) ?? NO_FIELD_ID,
    name,
    type: element.children.length > 0 ? groupType(element) : leafType(element.thrift),
    required: element.thrift.number(3) === REQUIRED,
  };
}

function fieldOf(element: Element, name = element.name): Field {
  const field = singleField(element, name);
  if (element.thrift.number(3) !== REPEATED) return field;
  return { ...field, type: { kind: "list", element: { ...field, id: NO_FIELD_ID, name: "element" } } };
}

function leafTypesOf({ thrift, children }: Element): PhysicalType[] {
  return children.length > 0 ? children.flatMap(leafTypesOf) : [physicalTypeOf(thrift)];
}

export function firstPageOf(column: Struct | undefined): number {
  const [dictionaryOffset = 0, dataOffset = 0] = [column?.number(11), column?.number(9)];
  return dictionaryOffset > 0 ? Math.min(dictionaryOffset, dataOffset) : dataOffset;
}

function rangesOf(chunk: Struct): ByteRange[] {
  const column = chunk.struct(3);
  const places = [
    [firstPageOf(column), (column?.number(7) ?? 0) + UNCOUNTED_HEADER],
    // Older writers do not say how long a bloom filter is.
    [column?.number(14), column?.number(15) ?? Infinity],
    [chunk.number(4), chunk.number(5)],
    [chunk.number(6), chunk.number(7)],
  ];
  return places.flatMap(([offset, length = 0]) => (offset === undefined ? [] : [{ offset, length }]));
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

type FileSchema = Pick<ParquetFooter, "fields" | "signature" | "physicalTypes" | "leafOwners">;

/** With the footer's bytes up to the schema's end. The files of one scan mostly have the same. */
let lastSchema: { readonly stored: Buffer; readonly schema: FileSchema } | undefined;

function schemaOf(elements: readonly Struct[], footer: Buffer): FileSchema {
  const stored = footer.subarray(0, elements.at(-1)?.end ?? 0);
  if (lastSchema?.stored.equals(stored) === true) return lastSchema.schema;
  const { children } = treeOf(elements.values());
  const schema = {
    physicalTypes: children.flatMap(leafTypesOf),
    fields: children.map((column) => fieldOf(column)),
    signature: signatureOf(elements.slice(1)),
    leafOwners: children.flatMap((column, index) => leafTypesOf(column).map(() => index)),
  };
  lastSchema = { stored: Buffer.from(stored), schema };
  return schema;
}

function parseFooter(stored: Buffer, sizeBytes: number): ParquetFooter {
  const thrift = readThrift(stored);
  const schema = schemaOf(thrift.structs(2), stored);
  const rowCount = present(thrift.number(3), "the row count");
  const rowGroups = thrift.structs(4).map(rowGroupOf);

  // The engine goes by the row groups alone, and sets memory aside by their sizes.
  const groupCounts = rowGroups.map((group) => group.rowCount);
  if (groupCounts.some((count) => count < 0) || sumOf(groupCounts, (count) => count) !== rowCount)
    throw new Error("its row groups do not add up to its row count");
  for (const group of thrift.structs(4)) {
    const sizes = group.structs(1).map(compressedBytesOf);
    if (sizes.length !== schema.physicalTypes.length)
      throw new Error("a row group does not have the schema's columns");
    if (!sizes.every((size) => size >= 0 && size <= sizeBytes))
      throw new Error("a column chunk is larger than the file");
  }
  return { ...schema, sizeBytes, rowCount, rowGroups };
}

/** For a reader that decodes all of a file at once: refuses one whose footer says that it would not fit. */
export function decodableFooter(file: Buffer): Struct {
  const end = file.length - 8;
  const length = end < 4 ? Infinity : file.readUInt32LE(end);
  if (length > end || file.toString("latin1", end + 4) !== "PAR1")
    throw new Error("it does not end as a Parquet file does");
  ensureWithin("footerBytes", length);
  const thrift = readThrift(file.subarray(end - length, end));
  treeOf(thrift.structs(2).values());
  const groups = thrift.structs(4);
  const chunks = groups.flatMap((group) => group.structs(1));
  ensureWithin(
    "checkpointRows",
    sumOf(groups, (group) => Math.abs(group.number(3) ?? 0)),
  );
  ensureWithin(
    "unpackedBytes",
    sumOf(chunks, (chunk) => Math.abs(chunk.struct(3)?.number(6) ?? 0)),
  );
  return thrift;
}

/** Finds the footer by the file's real length, because the length in a manifest can be wrong. */
export async function readParquetFooter(storage: RangeReader, location: string): Promise<ParquetFooter> {
  const size = (await storage.stat(location))?.size;
  if (size === undefined) {
    throw notFound(
      `${location} does not exist, but the table lists it.`,
      "It was deleted or left out of a copy. Restore it, or read a version that does not need it.",
    );
  }
  const tail = await storage.readRange(location, Math.max(0, size - TAIL_GUESS), TAIL_GUESS);
  const magic = tail.subarray(-4).toString("latin1");
  if (magic === "PARE")
    throw unsupported(`${location} is encrypted.`, "Read it with an engine that has its keys.");
  if (magic !== "PAR1" || size < 12) throw corrupt(location, "it does not end as a Parquet file does");

  const length = tail.readUInt32LE(tail.length - 8);
  if (length + 12 > size) throw corrupt(location, "its footer is longer than the file");
  ensureWithin("footerBytes", length, location);
  const stored =
    length + 8 <= tail.length
      ? tail.subarray(-length - 8, -8)
      : await storage.readRange(location, size - length - 8, length);
  return decoding(location, () => parseFooter(stored, size));
}
