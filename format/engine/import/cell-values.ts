// A cell of a CSV or JSON file as a value of a column's type. Nothing is rounded to make it fit.
import { type Json, isArray, isObject, memberOf, numberDigits, parseJson, printJson } from "../../base/json";
import {
  type DataType,
  type Field,
  type NestedType,
  type Scalar,
  type Value,
  byName,
  isFloating,
  isIntegral,
  isNested,
  typeText,
} from "../../model/schema";
import { parseScalar } from "../../model/value";
import { isInRange } from "../../sql/literals";
import { isNumeric } from "../../sql/types";
import { type ColumnNotation, DATES, NUMBERS } from "./notations";
import { parseScalarIn } from "../../sql/spark/calendar/session-times";

/** Why a cell does not fit its column. The file's reader adds the row. */
export class Misfit extends Error {
  constructor(
    message: string,
    readonly remedy = "Correct the value, or change the column.",
  ) {
    super(message);
  }
}

/** How exports write null. In a column of text, these are text. */
export const NULL_TEXTS = ["", "NULL", "null", "\\N"];

const BOOLEANS = new Map([
  ...["true", "t", "yes", "y", "1"].map((word) => [word, true] as const),
  ...["false", "f", "no", "n", "0"].map((word) => [word, false] as const),
]);

export function cellText(cell: Json): string {
  return typeof cell === "string" ? cell : (numberDigits(cell) ?? printJson(cell));
}

function isTemporal({ kind }: DataType): boolean {
  return kind === "date" || kind.startsWith("timestamp");
}

function exactScalar(type: DataType, text: string, zone: string): Scalar | undefined {
  if (type.kind === "boolean") return BOOLEANS.get(text.toLowerCase());
  if (isIntegral(type)) return parseScalar(type, text.replace(/\.0*$/, ""));
  if (type.kind === "date") return parseScalar(type, text.replace(/[T ]0?0:00(:00(\.0+)?)?$/, ""));
  if (isFloating(type)) {
    const value = parseScalar(type, text.replace(/inf(inity)?$/i, "Infinity").replace(/^nan$/i, "NaN"));
    return Math.abs(Number(value)) === Infinity && !/inf/i.test(text) ? undefined : value;
  }
  const isTooFine = type.kind.startsWith("time") && !type.kind.endsWith("_ns") && /\.\d{6}0*[1-9]/.test(text);
  return isTooFine ? undefined : parseScalarIn(type, text, zone);
}

function cannotHold(name: string, type: DataType, cell: Json, remedy?: string): Misfit {
  return new Misfit(`${name} is ${typeText(type)}, and cannot hold ${cellText(cell).slice(0, 80)}`, remedy);
}

function leafValue(type: DataType, cell: Json, name: string, conventions: ColumnNotation): Scalar {
  if (type.kind === "string") {
    // JSON can spell half of a surrogate pair, which UTF-8 would replace with U+FFFD.
    if (typeof cell === "string" && /\p{Surrogate}/u.test(cell))
      throw new Misfit(
        `${name} has an unpaired surrogate, in ${printJson(cell.slice(0, 80))}`,
        "Correct the value.",
      );
    return cellText(cell);
  }
  const text = cellText(cell).trim().replace(/^−/, "-");
  const notation = isTemporal(type)
    ? DATES
    : isNumeric(type) && typeof cell === "string"
      ? NUMBERS
      : undefined;
  const reading = notation === undefined ? { text } : conventions.read(notation, text);
  if ("either" in reading)
    throw new Misfit(`${name} has ${text}, which could be ${reading.either.join(" or ")}`, notation?.remedy);
  const value = exactScalar(type, reading.text, conventions.timeZone);
  // A valid date or timestamp may still overflow the integer that stores it.
  if (value !== undefined && isTemporal(type) && !isInRange(type, value)) throw cannotHold(name, type, cell);
  // An offset is ambiguous here: a SQL cast drops it, and file readers convert the time to UTC.
  if (value !== undefined && /^timestamp(_ns)?$/.test(type.kind) && /:.*[+-][0:]*[1-9]/.test(text))
    throw cannotHold(name, type, cell, "The column has no time zone. Remove the offset, or use TIMESTAMP.");
  if (value !== undefined) return value;
  const remedy = "Write dates as 2026-03-01, and times as 2026-03-01 14:30:00.";
  throw cannotHold(name, type, cell, isTemporal(type) ? remedy : undefined);
}

/** A CSV cell holds a nested value as JSON. */
function nestedJson(cell: Json): Json {
  try {
    return typeof cell === "string" ? parseJson(cell) : cell;
  } catch {
    return cell;
  }
}

function pairsOf(json: Json): (readonly [Json, Json])[] | undefined {
  if (isObject(json)) return Object.keys(json).map((key) => [key, memberOf(json, key)]);
  if (!isArray(json)) return undefined;
  const entries = json.filter(isObject).filter((entry) => Object.keys(entry).sort().join() === "key,value");
  return entries.length < json.length
    ? undefined
    : entries.map(({ key = null, value = null }) => [key, value]);
}

function nestedValue(type: NestedType, cell: Json, name: string, conventions: ColumnNotation): Value {
  const json = nestedJson(cell);
  const inner = (field: Field, item: Json): Value =>
    cellValue(field, item, conventions, `${name}.${field.name}`);
  if (type.kind === "list" && isArray(json)) return json.map((item) => inner(type.element, item));
  if (type.kind === "struct" && isObject(json)) {
    const given = new Map<Field, Json>();
    for (const key of Object.keys(json)) {
      const member = byName(type.fields, key);
      if (member === undefined || given.has(member))
        throw new Misfit(`${name} has no ${member === undefined ? "" : "second "}field ${key}`);
      given.set(member, memberOf(json, key));
    }
    return type.fields.map((member) =>
      given.has(member)
        ? inner(member, given.get(member) ?? null)
        : (member.writeDefault ?? inner(member, null)),
    );
  }
  const pairs = pairsOf(json);
  if (type.kind !== "map" || pairs === undefined) throw cannotHold(name, type, cell);
  const entries = pairs.map(([key, value]) => [inner(type.key, key), inner(type.value, value)] as const);
  if (new Set(entries.map(([key]) => String(key))).size < entries.length)
    throw new Misfit(`${name} has one key twice`);
  return entries;
}

export function cellValue(field: Field, cell: Json, conventions: ColumnNotation, name = field.name): Value {
  const { type } = field;
  const isNullText = typeof cell === "string" && type.kind !== "string" && NULL_TEXTS.includes(cell.trim());
  if (cell === null || isNullText) {
    if (cell === "" && type.kind === "binary") return new Uint8Array();
    if (field.required) throw new Misfit(`${name} is required, and cannot be null`);
    return null;
  }
  return isNested(type)
    ? nestedValue(type, cell, name, conventions)
    : leafValue(type, cell, name, conventions);
}
