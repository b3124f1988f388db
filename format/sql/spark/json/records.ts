// What `from_json` makes of a document, in Spark's permissive mode.
import { parseDate, parseTime } from "../../../base/time";
import { parseInteger } from "../../../model/value";
import { untranslated } from "../values/errors";
import type { Datum } from "../values/typed";
import { type DecimalType, type SparkType, bitsOf, typeName } from "../values/types";
import { type JsonNode, doubleOf, isWholeNumber, readJson } from "./parse";
import { bareText } from "./print";

const NON_FINITE = /^(NaN|[+-]?Infinity|[+-]INF)$/;
const DECIMAL = /^([+-]?)(\d+)(?:\.(\d*))?(?:[eE]([+-]?\d{1,3}))?$/;
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d)(?:\.\d{1,9})?(Z|[+-](?:0\d|1[0-7]):[0-5]\d)?)?$/;

function unclear(text: string, type: SparkType): Error {
  return untranslated(`from_json of ${text.slice(0, 80)} as ${typeName(type)}`);
}

/** Rounded half up. */
function decimalOf(text: string, type: DecimalType): bigint | undefined {
  const [, sign, whole, fraction = "", exponent = "0"] = DECIMAL.exec(text) ?? [];
  if (whole === undefined) {
    if (/\p{Nd}/u.test(text)) throw unclear(text, type);
    return undefined;
  }
  const shift = type.scale - fraction.length + Number(exponent);
  const [digits, unit] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(shift))];
  const unscaled = shift >= 0 ? digits * unit : (digits + unit / 2n) / unit;
  if (unscaled >= 10n ** BigInt(type.precision)) return undefined;
  return sign === "-" ? -unscaled : unscaled;
}

/** Only ISO forms are taken, since Spark tries several parsers on the others. The caller casts the text. */
function timeText({ kind, text }: { kind: string; text: string }, type: SparkType): string | undefined {
  if (kind === "number" && type.kind === "timestamp" && /^\d{1,11}$/.test(text))
    return new Date(Number(text) * 1000).toISOString();
  if (kind === "boolean" || text === "") return undefined;
  const [, day = "", time, zone] = TIMESTAMP.exec(text) ?? [];
  const isValid = parseDate(day) !== undefined && (time === undefined || parseTime(time, 1n) !== undefined);
  const fits = type.kind === "timestamp" || (type.kind === "date" ? time : zone) === undefined;
  if (isValid && fits) return text;
  throw unclear(text, type);
}

/** After such a fault Spark reads on from the middle of the array, with results that follow no rule. */
function element(node: JsonNode, type: SparkType): Datum {
  const value = valueOf(node, type, true);
  if (value === undefined) throw unclear(`the element ${bareText(node)}`, type);
  return value;
}

function scalarOf(node: JsonNode & { text: string }, type: SparkType): Datum | undefined {
  const { kind, text } = node;
  switch (type.kind) {
    case "boolean":
      return kind === "boolean" ? text === "true" : undefined;
    case "byte":
    case "short":
    case "int":
    case "long": {
      if (kind !== "number" || !isWholeNumber(text)) return undefined;
      // A tinyint may also be given unsigned.
      if (type.kind === "byte" && Number(text) >= 128 && Number(text) < 256) return Number(text) - 256;
      const value = parseInteger(text, bitsOf(type));
      return value === undefined || type.kind === "long" ? value : Number(value);
    }
    case "float":
    case "double":
      return kind === "number" || NON_FINITE.test(text) ? doubleOf(text) : undefined;
    case "decimal":
      return decimalOf(text, type);
    case "date":
    case "timestamp":
    case "timestamp_ntz":
      return timeText(node, type);
    default:
      return undefined;
  }
}

/** Undefined if the value is not of the type. A struct's field is then null, unless the struct is in an array or a map. */
function valueOf(node: JsonNode, type: SparkType, isElement: boolean): Datum | undefined {
  if (node.kind === "null") return null;
  if (type.kind === "string") return bareText(node);
  if (node.kind === "array")
    return type.kind === "array" ? node.items.map((item) => element(item, type.element)) : undefined;
  if (node.kind !== "object") return scalarOf(node, type);
  if (type.kind === "map") {
    if (new Map(node.entries).size < node.entries.length)
      throw unclear("an object with a repeated key", type);
    return node.entries.map(([key, value]) => [key, element(value, type.value)]);
  }
  if (type.kind !== "struct") return undefined;
  return type.members.map((member) =>
    node.entries.reduce<Datum>((earlier, [key, value]) => {
      if (key !== member.name) return earlier;
      const found = isElement ? element(value, member.type) : valueOf(value, member.type, false);
      return found === undefined ? earlier : found;
    }, null),
  );
}

/** Dates and timestamps are given as text. */
export function recordOf(text: string, type: SparkType): Datum {
  if (/^[ \t\r\n]*$/.test(text)) return null;
  const node = readJson(text, { singleQuotes: true, nonFiniteNumbers: true });
  const nothing = type.kind === "struct" ? type.members.map(() => null) : null;
  if (node.kind === "malformed") {
    // Spark may recover from a fault inside a field, and keep some of the others.
    if (node.depth > 1 && !node.isTruncated) throw unclear(`the malformed text ${text}`, type);
    return nothing;
  }
  const isLoneRecord = node.kind === "object" && type.kind === "array" && type.element.kind === "struct";
  return valueOf(isLoneRecord ? { kind: "array", items: [node] } : node, type, false) ?? nothing;
}
