// Arrow batches as JSON, with nothing rounded: see "Values in JSON" in docs/command-line.md.
import { type Data, DataType as Arrow, Precision, RecordBatchReader, Vector } from "apache-arrow";
import { present, unsupported } from "../../base/errors";
import { ensureWithin } from "../../base/limits";
import { MICROS_PER_SECOND, dateText, timeText, timestampText } from "../../base/time";
import { littleEndian } from "../../codec/variant";
import type { ResultSet } from "../../model/result";
import { type Cell, asBuffer, decimalText } from "../../model/value";
import { floatCell, variantCell } from "./variant";
import { instantTextIn } from "../../sql/spark/calendar/session-times";

interface Column {
  /** The type's name as a table schema would write it, where tables have such a type. */
  readonly type: string;
  readonly at: (row: number) => Cell;
}

const INTEGERS: Readonly<Record<number, string>> = { 8: "byte", 16: "short", 32: "int", 64: "long" };

/** A byte order mark is part of the text. */
const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });

function rangeAt(data: Data, row: number): [number, number] {
  const offsets = data.valueOffsets as ArrayLike<number | bigint>;
  return [Number(offsets[row]), Number(offsets[row + 1])];
}

function bytesAt(data: Data, row: number): Buffer {
  return asBuffer((data.values as Uint8Array).subarray(...rangeAt(data, row)));
}

/** The library's own getters round times to milliseconds. */
function integerAt(data: Data, row: number, width: number): bigint {
  const { buffer, byteOffset } = data.values as Uint8Array;
  return littleEndian(Buffer.from(buffer, byteOffset + row * width, width));
}

function itemsOf(data: Data, items: Column): (row: number) => Cell {
  return (row) => {
    const [start, end] = rangeAt(data, row);
    return Array.from({ length: end - start }, (_, index) => items.at(start + index));
  };
}

function membersOf(data: Data): (Column & { name: string })[] {
  return data.type.children.map(({ name }, index) => ({
    name,
    ...columnOf(present(data.children[index], "a member")),
  }));
}

/** Spark sends a variant or a geometry as a struct, and marks one of its members. */
function structOf(data: Data): Column {
  const fields = data.type.children;
  const isMarked = (key: string): boolean => fields.some(({ metadata }) => metadata.get(key) === "true");
  const part = (name: string, row: number): Buffer =>
    bytesAt(present(data.children[fields.findIndex((field) => field.name === name)], name), row);
  if (isMarked("variant"))
    return { type: "variant", at: (row) => variantCell(part("metadata", row), part("value", row)) };
  const shape = ["geometry", "geography"].find(isMarked);
  if (shape !== undefined) return { type: shape, at: (row) => part("wkb", row).toString("hex") };
  const members = membersOf(data);
  return {
    type: `struct<${members.map(({ name, type }) => `${name}: ${type}`).join(", ")}>`,
    at: (row) => Object.fromEntries(members.map(({ name, at }) => [name, at(row)])),
  };
}

function durationText(micros: bigint): string {
  return `${micros < 0n ? "-" : ""}${timeText(micros < 0n ? -micros : micros, MICROS_PER_SECOND)}`;
}

function valuesOf(data: Data): Column {
  const { type } = data;
  const vector = new Vector([data]);
  const number = (row: number): number => vector.get(row) as number;
  const long = (row: number): bigint => integerAt(data, row, 8);
  if (Arrow.isNull(type)) return { type: "unknown", at: () => null };
  if (Arrow.isBool(type)) return { type: "boolean", at: (row) => vector.get(row) as boolean };
  if (Arrow.isInt(type))
    return { type: INTEGERS[type.bitWidth] ?? "", at: type.bitWidth < 64 ? number : (row) => `${long(row)}` };
  if (Arrow.isFloat(type)) {
    const kind = type.precision === Precision.DOUBLE ? "double" : "float";
    return { type: kind, at: (row) => floatCell(number(row), kind) };
  }
  if (Arrow.isDecimal(type)) {
    const at = (row: number): Cell => decimalText(integerAt(data, row, type.bitWidth / 8), type.scale);
    return { type: `decimal(${type.precision}, ${type.scale})`, at };
  }
  if (Arrow.isUtf8(type) || Arrow.isLargeUtf8(type))
    return { type: "string", at: (row) => UTF8.decode(bytesAt(data, row)) };
  if (Arrow.isBinary(type) || Arrow.isLargeBinary(type))
    return { type: "binary", at: (row) => bytesAt(data, row).toString("hex") };
  if (Arrow.isDate(type)) return { type: "date", at: (row) => dateText(Number(integerAt(data, row, 4))) };
  // Spark sends a time in nanoseconds, though it keeps only microseconds.
  if (Arrow.isTime(type))
    return { type: "time", at: (row) => timeText(long(row) / 1000n, MICROS_PER_SECOND) };
  if (Arrow.isTimestamp(type)) {
    // Spark labels a column of instants with the session's zone.
    const zone = type.timezone;
    return zone
      ? { type: "timestamptz", at: (row) => instantTextIn(long(row), MICROS_PER_SECOND, zone) }
      : { type: "timestamp", at: (row) => timestampText(long(row), MICROS_PER_SECOND) };
  }
  if (Arrow.isDuration(type)) return { type: "interval", at: (row) => durationText(long(row)) };
  if (Arrow.isInterval(type) && data.stride === 1)
    return { type: "interval", at: (row) => `${integerAt(data, row, 4)} months` };
  if (Arrow.isStruct(type)) return structOf(data);
  if (Arrow.isList(type)) {
    const items = columnOf(present(data.children[0], "the elements"));
    return { type: `list<${items.type}>`, at: itemsOf(data, items) };
  }
  if (Arrow.isMap(type)) {
    const entries = present(data.children[0], "the entries");
    const types = membersOf(entries).map((member) => member.type);
    return { type: `map<${types.join(", ")}>`, at: itemsOf(data, columnOf(entries)) };
  }
  throw unsupported("Spark sent a column of a type that Lakescope cannot show.", "Cast it to STRING.");
}

function columnOf(data: Data): Column {
  const { type, at } = valuesOf(data);
  return { type, at: (row) => (data.getValid(row) ? at(row) : null) };
}

/** Each of `streams` is a whole Arrow stream, with the same schema. */
export function readBatches(streams: readonly Uint8Array[]): ResultSet {
  let columns: ResultSet["columns"] = [];
  const rows: Cell[][] = [];
  for (const stream of streams) {
    for (const { data, numRows } of RecordBatchReader.from(stream)) {
      ensureWithin("resultRows", rows.length + numRows, "The result");
      const members = membersOf(data);
      columns = members.map(({ name, type }) => ({ name, type }));
      for (let row = 0; row < numRows; row++) rows.push(members.map(({ at }) => at(row)));
    }
  }
  return { columns, rows };
}
