// The fast reader of checkpoints: it reads a Parquet file's columns on demand, instead of building every record.
// It gives the same values as records.ts, but supports only the shapes and encodings that checkpoints commonly have.
import { sumOf } from "../../base/collections";
import { DecodeError, mandatory } from "../../base/errors";
import { ensureWithin } from "../../base/limits";
import { MICROS_PER_SECOND, dateText, timestampText } from "../../base/time";
import { decimalText, signedFromBytes } from "../../model/value";
import { type Json, JsonDecimal, jsonNumber } from "../../base/json";
import { calendarOf } from "./calendar";
import { Column } from "./column";
import { decodableFooter } from "./footer";
import { type Leaf, pagesOf } from "./pages";
import { type Element, REPEATED, REQUIRED, leafType, physicalTypeOf, treeOf } from "./schema";

export interface Member {
  /** Empty unless it is a struct. */
  readonly members: ReadonlyMap<string, Member>;
  /** The rows in which it is not null. */
  readonly rows: () => number[];
  /** Undefined for null. */
  readonly read: (row: number) => Json | undefined;
}

export interface ParquetTree extends Omit<Member, "rows"> {
  readonly rowCount: number;
}

const WIDTHS = {
  boolean: "bit",
  int32: 4,
  int64: 8,
  int96: 12,
  float: 4,
  double: 8,
  bytes: "bytes",
} as const;

function longAt(bytes: Buffer, start: number): number | bigint {
  const rounded = bytes.readInt32LE(start + 4) * 2 ** 32 + bytes.readUInt32LE(start);
  return Number.isSafeInteger(rounded) ? rounded : bytes.readBigInt64LE(start);
}

function encodingOf({ thrift, annotation }: Element): Pick<Leaf, "width" | "decode"> {
  const [type, physical] = [leafType(thrift), physicalTypeOf(thrift)];
  const width = physical === "fixed" ? (thrift.number(2) ?? 0) : WIDTHS[physical];
  const isPlain = annotation?.name === "INT" ? annotation.isSigned : !thrift.has(6) && !thrift.has(10);
  const integerAt = (bytes: Buffer, start: number): number | bigint =>
    physical === "int32" ? bytes.readInt32LE(start) : longAt(bytes, start);

  if (type.kind === "string" && physical === "bytes")
    return { width: "text", decode: (bytes, start, end) => bytes.toString("utf8", start, end) };
  if ((type.kind === "int" || type.kind === "long" || type.kind === "boolean") && isPlain)
    return { width, decode: integerAt };
  if (type.kind === "float") return { width, decode: (bytes, start) => jsonNumber(bytes.readFloatLE(start)) };
  if (type.kind === "double")
    return { width, decode: (bytes, start) => jsonNumber(bytes.readDoubleLE(start)) };
  if (type.kind === "date" && physical === "int32")
    return { width, decode: (bytes, start) => dateText(bytes.readInt32LE(start)) };
  if (type.kind === "decimal") {
    const unscaledAt = (bytes: Buffer, start: number, end: number): bigint =>
      physical.startsWith("int")
        ? BigInt(integerAt(bytes, start))
        : signedFromBytes(bytes.subarray(start, end));
    return { width, decode: (...args) => new JsonDecimal(decimalText(unscaledAt(...args), type.scale)) };
  }
  if (physical === "int96" || type.kind === "binary") return { width, decode: () => undefined };
  if (annotation?.name === "TIMESTAMP" && annotation.unit !== "NANOS") {
    const ticks = annotation.unit === "MILLIS" ? 1000n : MICROS_PER_SECOND;
    return { width, decode: (bytes, start) => `${timestampText(bytes.readBigInt64LE(start), ticks)}Z` };
  }
  throw new DecodeError(`a column is of the rare type ${type.kind}`);
}

/** The item of a list, or the key and value of a map, if it has the standard three levels and holds only leaves. */
function repeatedLeaves({
  annotation,
  name,
  children: [only, other],
}: Element): readonly Element[] | undefined {
  const isMap = annotation?.name === "MAP" || annotation?.name === "MAP_KEY_VALUE";
  if (!isMap && annotation?.name !== "LIST") return undefined;
  const isStandard =
    only?.thrift.number(3) === REPEATED &&
    other === undefined &&
    only.children.length === (isMap ? 2 : 1) &&
    !["array", `${name}_tuple`].includes(only.name);
  if (isStandard && only.children.every(({ children }) => children.length === 0)) return only.children;
  throw new DecodeError("a list or a map has a rare shape");
}

function levelOf({ thrift }: Element, parentLevel: number): number {
  if (thrift.number(3) === REPEATED) throw new DecodeError("a list has a rare shape");
  return thrift.number(3) === REQUIRED ? parentLevel : parentLevel + 1;
}

function structReader(members: ReadonlyMap<string, Member>): Member["read"] {
  return (row) =>
    Object.fromEntries(
      Array.from(members, ([name, { read }]) => [name, read(row)] as const).filter(
        ([, value]) => value !== undefined,
      ),
    );
}

function itemsReader(items: Column, values: Column | undefined, level: number): Member["read"] {
  return (row) => {
    const first = items.firstSlot(row);
    const length = items.levelAt(first) > level ? items.firstSlot(row + 1) - first : 0;
    const slots = Array.from({ length }, (_, index) => first + index);
    if (values === undefined) return slots.map((slot) => items.valueAt(slot) ?? null);
    return Object.fromEntries(
      slots.map((slot) => [items.valueAt(slot) as string, values.valueAt(slot) ?? null]),
    );
  };
}

/**
 * Throws a `DecodeError` for a file that is damaged, or has an unsupported shape or encoding. A column for which
 * `isDeferred` is true is decoded, and its damage thrown, only when it is read.
 */
export function openParquetTree(
  file: Buffer,
  isDeferred: (path: readonly string[], rowCount: number) => boolean,
): ParquetTree {
  const footer = decodableFooter(file);
  if (calendarOf(footer)?.dates === true) throw new DecodeError("it is in the legacy calendar");
  const rowCount = footer.number(3) ?? -1;
  const groups = footer.structs(4).map((group) => ({
    rows: group.number(3) ?? -1,
    chunks: group.structs(1).map((chunk) => mandatory(chunk.struct(3), "a column chunk")),
  }));
  if (rowCount !== sumOf(groups, ({ rows }) => rows)) throw new DecodeError("its row groups do not add up");

  const columns: { column: Column; isDecoded: boolean }[] = [];
  function nextColumn(
    element: Element,
    parentLevel: number,
    isRepeated: boolean,
    path: readonly string[],
  ): Column {
    const leaf = { ...encodingOf(element), maxLevel: levelOf(element, parentLevel), isRepeated };
    const pages = groups.flatMap(({ rows, chunks }) => {
      const chunk = mandatory(chunks[columns.length], "a column chunk");
      const own = pagesOf(file, chunk, leaf);
      const slots = sumOf(own, ({ slotCount }) => slotCount);
      if (chunk.number(1) === element.thrift.number(1) && (isRepeated || slots === rows)) return own;
      throw new DecodeError("a column chunk does not fit its row group");
    });
    const column = new Column(pages);
    // A few bytes can stand for any number of empty slots, and each takes memory.
    ensureWithin("checkpointRows", column.slotCount);
    const isDecoded = isRepeated || !isDeferred(path, rowCount);
    if (isDecoded) column.decodeAll(rowCount);
    columns.push({ column, isDecoded });
    return column;
  }

  const membersOf = ({ children }: Element, level: number, path: readonly string[]): Map<string, Member> =>
    new Map(children.map((child) => [child.name, memberOf(child, level, [...path, child.name])]));

  function memberOf(element: Element, parentLevel: number, path: readonly string[]): Member {
    if (!/^[^\ufffd]+$/.test(element.name)) throw new DecodeError("a column's name is damaged");
    const [level, firstLeaf] = [levelOf(element, parentLevel), columns.length];
    let members = new Map<string, Member>();
    let read: Member["read"];
    const leaves = repeatedLeaves(element);
    if (leaves !== undefined) {
      const [items, values] = leaves.map((leaf) => nextColumn(leaf, level + 1, true, path));
      if (values !== undefined && values.slotCount !== items?.slotCount)
        throw new DecodeError("a map lacks values");
      read = itemsReader(mandatory(items, "a list's items"), values, level);
    } else if (element.children.length > 0) {
      members = membersOf(element, level, path);
      read = structReader(members);
    } else {
      const column = nextColumn(element, parentLevel, false, path);
      return { members, rows: () => column.rowsAtLevel(level), read: (row) => column.valueAt(row) };
    }
    // The definition levels of any leaf under a group say whether that group is null.
    const below = columns.slice(firstLeaf);
    const { column } = mandatory(below.find(({ isDecoded }) => isDecoded) ?? below[0], "a leaf");
    const isPresent = (row: number): boolean => column.levelAt(column.firstSlot(row)) >= level;
    return {
      members,
      rows: () => column.rowsAtLevel(level),
      read: (row) => (isPresent(row) ? read(row) : undefined),
    };
  }

  const members = membersOf(treeOf(footer.structs(2).values()), 0, []);
  if (groups.some(({ chunks }) => chunks.length !== columns.length))
    throw new DecodeError("a row group does not have the schema's columns");
  return { rowCount, members, read: structReader(members) };
}
