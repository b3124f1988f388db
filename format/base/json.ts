// JSON as plain values, over `JSON.parse` and `JSON.stringify`, without rounding any number.
// codec/json parses with positions, for the linter and the editor.
import { randomUUID } from "node:crypto";
import { DecodeError, runDecoder } from "./errors";
import { ensureWithin } from "./limits";

/** A number with a fraction or an exponent, kept as written so that a rewrite changes no digit. */
export class JsonDecimal {
  constructor(readonly text: string) {}
}

/** An integer is a `number` while that is exact and a `bigint` beyond. Read 64-bit fields with `asLong`. */
export type Json = null | boolean | number | bigint | string | JsonDecimal | readonly Json[] | JsonObject;

export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

/** A number that a double might not hold exactly. One before a colon is invalid, and must not become a string key. */
const INEXACT_NUMBER =
  /-?(?:(?:0|[1-9]\d*)(?:\.\d+(?:[eE][+-]?\d+)?|[eE][+-]?\d+)|[1-9]\d{15,})(?![\d.eE]|\s*:)/y;
const NUMBER_CHARACTERS = /[\d.eE+-]+/y;

// Such numbers pass through JSON.parse as strings with this prefix, which no document can guess.
const MARK = `${randomUUID().slice(0, 18)}#`;

/** The offset of the closing quote, or else of the end of the text. */
function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** Quotes and marks inexact numbers. It also enforces the limits, as `JSON.parse` would crash when out of memory. */
function withMarkedNumbers(text: string): string {
  let marked = "";
  let copied = 0;
  let depth = 0;
  let values = 1;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === '"') at = closingQuote(text, at);
    else if (character === ",") ensureWithin("jsonValues", ++values);
    else if (character === "{" || character === "[") {
      ensureWithin("jsonDepth", ++depth);
      values++;
    } else if (character === "}" || character === "]") depth--;
    else if (character === "-" || (character >= "0" && character <= "9")) {
      INEXACT_NUMBER.lastIndex = NUMBER_CHARACTERS.lastIndex = at;
      if (INEXACT_NUMBER.test(text)) {
        marked += `${text.slice(copied, at)}"${MARK}${text.slice(at, INEXACT_NUMBER.lastIndex)}"`;
        copied = INEXACT_NUMBER.lastIndex;
      }
      NUMBER_CHARACTERS.test(text);
      at = NUMBER_CHARACTERS.lastIndex - 1;
    }
  }
  return marked + text.slice(copied);
}

/** `JSON.parse` that rounds nothing. Throws `DecodeError`, or `LimitError`. */
export function parseJson(text: string): Json {
  const marked = withMarkedNumbers(text);
  let parsed: unknown;
  try {
    parsed = JSON.parse(marked);
  } catch (error) {
    // The marks shift positions, so let the original text raise the error.
    runDecoder((): unknown => JSON.parse(text));
    throw error;
  }
  return (marked.length === text.length ? parsed : restoreNumbers(parsed)) as Json;
}

function restoreNumbers(value: unknown): unknown {
  if (typeof value === "string") return value.startsWith(MARK) ? numberFrom(value.slice(MARK.length)) : value;
  if (typeof value !== "object" || value === null) return value;
  const container = value as Record<string, unknown>;
  for (const key of Object.keys(container)) {
    const restored = restoreNumbers(container[key]);
    if (restored !== container[key]) container[key] = restored;
  }
  return value;
}

function numberFrom(text: string): Json {
  if (/[.eE]/.test(text)) return new JsonDecimal(text);
  return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
}

/** Prints 64-bit integers bare, and leaves out keys whose value is undefined. */
export function printJson(value: Json, indent = 0): string {
  const marked = JSON.stringify(
    value,
    (_key, item: unknown) => {
      if (typeof item === "bigint") return `${MARK}${item}`;
      if (item instanceof JsonDecimal) return `${MARK}${item.text}`;
      return Object.is(item, -0) ? `${MARK}-0.0` : item;
    },
    indent,
  );
  return marked.replace(new RegExp(`"${MARK}([^"]*)"`, "g"), "$1");
}

export function isArray(value: Json | undefined): value is readonly Json[] {
  return Array.isArray(value);
}

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !isArray(value) && !(value instanceof JsonDecimal);
}

/** Null for a key that the object lacks, even one such as `constructor`. */
export function memberOf(object: JsonObject, key: string): Json {
  return Object.hasOwn(object, key) ? (object[key] ?? null) : null;
}

/** Undefined for NaN and the infinities, which JSON lacks. */
export function jsonNumber(value: number): Json | undefined {
  if (Number.isSafeInteger(value)) return value;
  return Number.isFinite(value) ? new JsonDecimal(String(value)) : undefined;
}

/** The digits of a JSON number, exactly. */
export function numberDigits(value: Json | undefined): string | undefined {
  if (value instanceof JsonDecimal) return value.text;
  return typeof value === "number" || typeof value === "bigint" ? String(value) : undefined;
}

// The readers below throw a `DecodeError` naming `what`. Callers add the file's name with `decoding`.

function mistyped(what: string, value: Json | undefined, expected: string): Error {
  return new DecodeError(value === undefined ? `${what} is missing` : `${what} is not ${expected}`);
}

export function asObject(value: Json | undefined, what: string): JsonObject {
  if (!isObject(value)) throw mistyped(what, value, "an object");
  return value;
}

export function asArray(value: Json | undefined, what: string): readonly Json[] {
  if (!isArray(value)) throw mistyped(what, value, "a list");
  return value;
}

export function asString(value: Json | undefined, what: string): string {
  if (typeof value !== "string") throw mistyped(what, value, "a string");
  return value;
}

export function asBoolean(value: Json | undefined, what: string): boolean {
  if (typeof value !== "boolean") throw mistyped(what, value, "true or false");
  return value;
}

export function asInt(value: Json | undefined, what: string): number {
  if (typeof value !== "number") throw mistyped(what, value, "an integer");
  return value;
}

export function asLong(value: Json | undefined, what: string): bigint {
  if (typeof value !== "number" && typeof value !== "bigint") throw mistyped(what, value, "an integer");
  return BigInt(value);
}

export function asObjects(value: Json | undefined, what: string): JsonObject[] {
  return asArray(value, what).map((item) => asObject(item, `an entry of ${what}`));
}

/** Other writers leave numbers and nulls in string maps; reading is lenient, and the linter is not. */
export function asStringMap(value: Json | undefined, what: string): Map<string, string> {
  return new Map(
    Object.entries(asObject(value, what)).flatMap(([key, item]) =>
      item === undefined || item === null ? [] : [[key, typeof item === "string" ? item : printJson(item)]],
    ),
  );
}

type Reader<T> = (value: Json | undefined, what: string) => T;

export function required<T>(object: JsonObject, key: string, read: Reader<T>): T {
  return read(object[key], `"${key}"`);
}

/** Null counts as absent. */
export function optional<T>(object: JsonObject, key: string, read: Reader<T>): T | undefined {
  const value = object[key];
  return value === undefined || value === null ? undefined : read(value, `"${key}"`);
}
