// Results as JSON, with nothing rounded: see "Values in JSON" in docs/command-line.md.
import * as duck from "@duckdb/node-api";
import { type Json, JsonDecimal, isArray, isObject, memberOf, parseJson } from "../../base/json";
import { ensureWithin } from "../../base/limits";
import { MICROS_PER_SECOND, NANOS_PER_SECOND, dateText, timeText, timestampText } from "../../base/time";
import type { ResultSet } from "../../model/result";
import { type Cell, asBuffer, decimalText, shortestFloat } from "../../model/value";
import type { StreamedResult } from "./session";
import { instantTextIn } from "../../sql/spark/calendar/session-times";

const { DuckDBTypeId: TypeId } = duck;

const TYPE_NAMES: Partial<Record<duck.DuckDBTypeId, string>> = {
  [TypeId.TINYINT]: "byte",
  [TypeId.SMALLINT]: "short",
  [TypeId.INTEGER]: "int",
  [TypeId.BIGINT]: "long",
  [TypeId.VARCHAR]: "string",
  [TypeId.BLOB]: "binary",
  [TypeId.TIMESTAMP_TZ]: "timestamptz",
};

/** The type's name as a table schema would write it, or DuckDB's name if tables have no such type. */
function typeName(type: duck.DuckDBType): string {
  switch (type.typeId) {
    case TypeId.STRUCT:
      return `struct<${type.entryTypes.map((entry, index) => `${type.entryNames[index] ?? ""}: ${typeName(entry)}`).join(", ")}>`;
    case TypeId.LIST:
      return `list<${typeName(type.valueType)}>`;
    case TypeId.MAP:
      return `map<${typeName(type.keyType)}, ${typeName(type.valueType)}>`;
    case TypeId.DECIMAL:
      return `decimal(${type.width}, ${type.scale})`;
    default:
      return TYPE_NAMES[type.typeId] ?? type.toString().toLowerCase();
  }
}

function temporalText(value: object, zone?: string): string | undefined {
  if ("isFinite" in value && value.isFinite === false) return undefined;
  if (value instanceof duck.DuckDBDateValue) return dateText(value.days);
  if (value instanceof duck.DuckDBTimeValue) return timeText(value.micros, MICROS_PER_SECOND);
  if (value instanceof duck.DuckDBTimestampValue) return timestampText(value.micros, MICROS_PER_SECOND);
  if (value instanceof duck.DuckDBTimestampTZValue)
    return instantTextIn(value.micros, MICROS_PER_SECOND, zone);
  if (value instanceof duck.DuckDBTimestampNanosecondsValue)
    return timestampText(value.nanos, NANOS_PER_SECOND);
  if (value instanceof duck.DuckDBTimestampTZNanosecondsValue)
    return instantTextIn(value.nanos, NANOS_PER_SECOND, zone);
  if (value instanceof duck.DuckDBTimestampMillisecondsValue) return timestampText(value.millis, 1000n);
  return value instanceof duck.DuckDBTimestampSecondsValue ? timestampText(value.seconds, 1n) : undefined;
}

function cellOf(value: duck.DuckDBValue, type?: duck.DuckDBType, zone?: string): Cell {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") {
    if (!Number.isFinite(value)) return String(value);
    return type?.typeId === TypeId.FLOAT ? shortestFloat(value) : value;
  }
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof duck.DuckDBDecimalValue) return decimalText(value.value, value.scale);
  if (value instanceof duck.DuckDBVariantValue) return cellOf(value.value, value.type);
  if (value instanceof duck.DuckDBUnionValue) return cellOf(value.value);
  if ("bytes" in value) return asBuffer(value.bytes).toString("hex");
  if ("items" in value) return value.items.map((item) => cellOf(item));
  if (value instanceof duck.DuckDBStructValue) {
    return Object.fromEntries(Object.entries(value.entries).map(([name, member]) => [name, cellOf(member)]));
  }
  if (value instanceof duck.DuckDBMapValue) {
    return value.entries.map((entry) => ({ key: cellOf(entry.key), value: cellOf(entry.value) }));
  }
  return temporalText(value, zone) ?? value.toString();
}

/** Called with each value's size before the value is read, so that it can refuse one that is too large. */
type Meter = (bytes: number) => void;

/** What a value costs apart from its text. */
const VALUE_BYTES = 8;

function textBytes(vector: duck.DuckDBVector, row: number): number {
  if (!(vector instanceof duck.DuckDBVarCharVector || vector instanceof duck.DuckDBBlobVector)) return 0;
  // DuckDB gives each string 16 bytes, which start with its length.
  const { dataView, validity } = vector as unknown as {
    dataView: DataView;
    validity: { itemValid(row: number): boolean };
  };
  return validity.itemValid(row) ? dataView.getUint32(row * 16, true) : 0;
}

/** Walks the vectors, because the library's own values lose member types and a member named `__proto__`. */
function cellAt(vector: duck.DuckDBVector, row: number, meter?: Meter, zone?: string): Cell {
  meter?.(VALUE_BYTES + textBytes(vector, row));
  if (vector instanceof duck.DuckDBStructVector) {
    if (!vector.isItemValid(row)) return null;
    return Object.fromEntries(
      vector.type.entryNames.map((name, index) => [
        name,
        cellAt(vector.entryVectorAt(index), row, meter, zone),
      ]),
    );
  }
  if (vector instanceof duck.DuckDBMapVector)
    return cellAt(vector["listVector"] as duck.DuckDBListVector, row, meter, zone);
  if (vector instanceof duck.DuckDBListVector) {
    const items = vector.getItemVector(row);
    if (meter !== undefined) ensureWithin("resultBytes", (items?.itemCount ?? 0) * VALUE_BYTES, "The result");
    return items && Array.from({ length: items.itemCount }, (_, index) => cellAt(items, index, meter, zone));
  }
  return cellOf(vector.getItem(row), vector.type, zone);
}

function rowsOf(chunk: duck.DuckDBDataChunk, meter?: Meter, zone?: string): Cell[][] {
  const vectors = Array.from({ length: chunk.columnCount }, (_, column) => chunk.getColumnVector(column));
  return Array.from({ length: chunk.rowCount }, (_, row) =>
    vectors.map((vector) => cellAt(vector, row, meter, zone)),
  );
}

/** Reads a whole result into memory, with instants shown in `zone`. Throws as soon as it exceeds the limit on rows or bytes. */
export async function readResult(
  { names, types, chunks }: StreamedResult,
  zone?: string,
): Promise<ResultSet> {
  const rows: Cell[][] = [];
  let total = 0;
  for await (const chunk of chunks) {
    ensureWithin("resultRows", rows.length + chunk.rowCount, "The result");
    rows.push(...rowsOf(chunk, (bytes) => ensureWithin("resultBytes", (total += bytes), "The result"), zone));
  }
  return { columns: types.map((type, index) => ({ name: names[index] ?? "", type: typeName(type) })), rows };
}

const LONG_NUMBERS = [TypeId.BIGINT, TypeId.UBIGINT, TypeId.HUGEINT, TypeId.UHUGEINT, TypeId.DECIMAL];

function jsonOf(cell: Json, type: duck.DuckDBType | undefined): Json {
  if (type === undefined) return cell;
  if (typeof cell === "string" && LONG_NUMBERS.includes(type.typeId)) return new JsonDecimal(cell);
  if (typeof cell === "string") return type.alias === "JSON" ? parseJson(cell) : cell;
  if (isObject(cell) && type.typeId === TypeId.STRUCT)
    return Object.fromEntries(
      type.entryNames.map((name, index) => [name, jsonOf(memberOf(cell, name), type.entryTypes[index])]),
    );
  if (!isArray(cell) || !("valueType" in type)) return cell;
  if (type.typeId !== TypeId.MAP) return cell.map((item) => jsonOf(item, type.valueType));
  return cell.filter(isObject).map(({ key = null, value = null }) => ({
    key: jsonOf(key, type.keyType),
    value: jsonOf(value, type.valueType),
  }));
}

/** A result in batches, for export. Longs and decimals, which a `Cell` holds as text, are exact JSON numbers here. */
export async function* jsonBatches({ chunks, types }: StreamedResult): AsyncGenerator<Json[][]> {
  for await (const chunk of chunks)
    yield rowsOf(chunk).map((row) => row.map((cell, index) => jsonOf(cell, types[index])));
}
