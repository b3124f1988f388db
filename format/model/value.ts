import {
  MICROS_PER_SECOND,
  NANOS_PER_SECOND,
  dateText,
  parseDate,
  parseTime,
  parseTimestamp,
  timeText,
  timestampText,
} from "../base/time";
import type { DataType, Scalar, Value } from "./schema";

/** A value in a form that JSON holds without loss: see "Values in JSON" in docs/command-line.md. */
export type Cell = null | boolean | number | string | readonly Cell[] | { readonly [name: string]: Cell };

export function isComposite(value: Value): value is readonly Value[] {
  return Array.isArray(value);
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function ticksPerSecond(type: DataType): bigint {
  return type.kind === "timestamp_ns" || type.kind === "timestamptz_ns"
    ? NANOS_PER_SECOND
    : MICROS_PER_SECOND;
}

/** Orders two values of one type as SQL does: strings by code point, -0 equal to 0, NaN above all. */
export function compareScalars(left: Scalar, right: Scalar): number {
  if (typeof left === "string" && typeof right === "string") return compareStrings(left, right);
  if (left instanceof Uint8Array && right instanceof Uint8Array) return Buffer.compare(left, right);
  if (Number.isNaN(left) || Number.isNaN(right))
    return Number(Number.isNaN(left)) - Number(Number.isNaN(right));
  return left < right ? -1 : Number(left > right);
}

function compareStrings(left: string, right: string): number {
  const shared = Math.min(left.length, right.length);
  for (let index = 0; index < shared; index++) {
    if (left.charCodeAt(index) !== right.charCodeAt(index)) {
      return (left.codePointAt(index) ?? 0) - (right.codePointAt(index) ?? 0);
    }
  }
  return left.length - right.length;
}

export function decimalText(unscaled: bigint, scale: number): string {
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, "0");
  const point = digits.length - scale;
  return `${unscaled < 0n ? "-" : ""}${digits.slice(0, point)}${scale > 0 ? "." : ""}${digits.slice(point)}`;
}

/** The unscaled digits of a decimal text, or undefined if holding it at `scale` would round it. */
function parseDecimal(text: string, scale: number): bigint | undefined {
  const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i.exec(text);
  if (match === null) return undefined;
  const [, sign = "", whole = "", fraction = "", exponent = "0"] = match;
  const digits = BigInt(`${sign}${whole}${fraction}`);
  const shift = scale - fraction.length + Number(exponent);
  if (shift >= 0) return digits * 10n ** BigInt(shift);
  const divisor = 10n ** BigInt(-shift);
  return digits % divisor === 0n ? digits / divisor : undefined;
}

/** The shortest decimal that reads back as the same 32-bit float: 0.1, not 0.10000000149011612. */
export function shortestFloat(value: number): number {
  if (value === 0) return value;
  for (let digits = 1; digits < 9; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Math.fround(candidate) === value) return candidate;
  }
  return Number(value.toPrecision(9));
}

/** The exact text of a value: ISO 8601 for times, hex for bytes. `parseScalar` reverses it. */
export function scalarText(type: DataType, value: Scalar): string {
  if (value instanceof Uint8Array) {
    const hex = asBuffer(value).toString("hex");
    return type.kind === "uuid" ? hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-") : hex;
  }
  if (Object.is(value, -0)) return "-0";
  switch (type.kind) {
    case "float":
      return String(shortestFloat(Number(value)));
    case "decimal":
      return decimalText(BigInt(value), type.scale);
    case "date":
      return dateText(Number(value));
    case "time":
      return timeText(BigInt(value), MICROS_PER_SECOND);
    case "timestamp":
    case "timestamp_ns":
      return timestampText(BigInt(value), ticksPerSecond(type));
    case "timestamptz":
    case "timestamptz_ns":
      return `${timestampText(BigInt(value), ticksPerSecond(type))}Z`;
    default:
      return String(value);
  }
}

/** Undefined when the text is not a value of the type, or is out of its range. */
export function parseScalar(type: DataType, text: string): Scalar | undefined {
  switch (type.kind) {
    case "boolean":
      return /^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : undefined;
    case "byte":
    case "short":
    case "int": {
      const value = parseInteger(text, { byte: 8, short: 16, int: 32 }[type.kind]);
      return value === undefined ? undefined : Number(value);
    }
    case "long":
      return parseInteger(text, 64);
    case "float":
    case "double":
      if (!/^([+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|Infinity)|NaN)$/.test(text)) return undefined;
      return type.kind === "float" ? Math.fround(Number(text)) : Number(text);
    case "decimal": {
      const unscaled = parseDecimal(text, type.scale);
      const limit = 10n ** BigInt(type.precision);
      return unscaled !== undefined && unscaled < limit && unscaled > -limit ? unscaled : undefined;
    }
    case "date":
      return parseDate(text);
    case "time":
      return parseTime(text, MICROS_PER_SECOND);
    case "timestamp":
    case "timestamptz":
    case "timestamp_ns":
    case "timestamptz_ns":
      return parseTimestamp(text, ticksPerSecond(type));
    case "string":
      return text;
    case "uuid":
      return /^\w{8}(-\w{4}){3}-\w{12}$/.test(text) ? parseHex(text.replaceAll("-", "")) : undefined;
    case "fixed":
      return text.length === type.length * 2 ? parseHex(text) : undefined;
    case "binary":
      return parseHex(text);
    default:
      return undefined;
  }
}

export function parseInteger(text: string, bits: number): bigint | undefined {
  if (!/^[+-]?\d{1,40}$/.test(text)) return undefined;
  const value = BigInt(text);
  return BigInt.asIntN(bits, value) === value ? value : undefined;
}

function parseHex(text: string): Uint8Array | undefined {
  return text.length % 2 === 0 && /^[0-9a-f]*$/i.test(text) ? Buffer.from(text, "hex") : undefined;
}

/** Two's complement, big-endian: in `length` bytes, or else in as few as hold the value. */
export function signedToBytes(value: bigint, length?: number): Buffer {
  let size = length ?? 1;
  while (BigInt.asIntN(size * 8, value) !== value) size++;
  const hex = BigInt.asUintN(size * 8, value).toString(16);
  return Buffer.from(hex.padStart(size * 2, "0"), "hex");
}

export function signedFromBytes(bytes: Uint8Array): bigint {
  return BigInt.asIntN(bytes.length * 8, BigInt(`0x0${asBuffer(bytes).toString("hex")}`));
}

/** Truncates an upper bound, and increments its last unit so that it stays one. Undefined if that is impossible. */
export function truncateUpper(value: string | Uint8Array, length: number): Scalar | undefined {
  const isText = typeof value === "string";
  const units = isText
    ? Array.from(value.slice(0, length * 2 + 1), (char) => char.codePointAt(0) ?? 0)
    : [...value.subarray(0, length + 1)];
  if (units.length <= length) return value;
  const last = units.slice(0, length).findLastIndex((unit) => unit < (isText ? 0x10ffff : 0xff));
  if (last < 0) return undefined;
  const next = (units[last] ?? 0) + 1;
  // Surrogates are not characters, and UTF-8 cannot hold them.
  const raised = [...units.slice(0, last), next === 0xd800 ? 0xe000 : next];
  return isText ? String.fromCodePoint(...raised) : Uint8Array.from(raised);
}

/** Pads text with spaces to the length of a `CHAR(n)` column. */
export function paddedText(type: DataType, text: string): string {
  const length = type.kind === "string" ? type.paddedLength : undefined;
  return length === undefined ? text : text + " ".repeat(Math.max(0, length - Array.from(text).length));
}
