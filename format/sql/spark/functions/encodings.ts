// Text as bytes and bytes as text: character sets, hexadecimal and Base64.
import { isUtf8 } from "node:buffer";
import { invalid } from "../../../base/errors";
import { asBuffer } from "../../../model/value";
import { notSpark, untranslated } from "../values/errors";
import { type Environment, type Typed, literalOf, typed } from "../values/typed";
import { BINARY, BOOLEAN, STRING, type SparkType } from "../values/types";
import { commonType } from "../values/coercion";
import { cast } from "../casts/cast";
import { ensureOrderable } from "../values/nested";
import { bind } from "../values/variables";
import { type Call, type Functions, type SparkFunction, nativeFunction, sqlFunction } from "./definition";

interface Charset {
  /** Undefined where the character set cannot hold the value. */
  readonly encode: (text: string) => Buffer | undefined;
  readonly decode: (bytes: Buffer) => string | undefined;
}

function singleBytes(outside: RegExp): Charset {
  const checked = (text: string): string | undefined => (outside.test(text) ? undefined : text);
  return {
    encode: (text) => (outside.test(text) ? undefined : Buffer.from(text, "latin1")),
    decode: (bytes) => checked(bytes.toString("latin1")),
  };
}

function utf16(isBigEndian: boolean): Charset {
  const ordered = (bytes: Buffer): Buffer => (isBigEndian ? Buffer.from(bytes).swap16() : bytes);
  return {
    encode: (text) => ordered(Buffer.from(text, "utf16le")),
    decode(bytes) {
      const text = bytes.length % 2 === 0 ? ordered(bytes).toString("utf16le") : undefined;
      return text === undefined || /\p{Surrogate}/u.test(text) ? undefined : text;
    },
  };
}

const CHARSETS = new Map<string, Charset>([
  ["us-ascii", singleBytes(/\P{ASCII}/u)],
  ["iso-8859-1", singleBytes(/[\u0100-\uffff]/)],
  [
    "utf-8",
    {
      encode: (text) => Buffer.from(text),
      decode: (bytes) => (isUtf8(bytes) ? bytes.toString() : undefined),
    },
  ],
  ["utf-16be", utf16(true)],
  ["utf-16le", utf16(false)],
  [
    "utf-16",
    {
      // A byte order mark comes first. Without one, the order is big-endian.
      encode: (text) => utf16(true).encode(text === "" ? "" : `\ufeff${text}`),
      decode: (bytes) =>
        utf16(bytes[0] !== 0xff || bytes[1] !== 0xfe)
          .decode(bytes)
          ?.replace(/^\ufeff/, ""),
    },
  ],
]);

function recoded<Result>(name: string, convert: (charset: Charset) => Result | undefined): Result {
  if (name.toLowerCase() === "utf-32") throw untranslated("the character set UTF-32");
  const charset = CHARSETS.get(name.toLowerCase());
  if (charset === undefined)
    throw invalid(
      `Spark has no character set ${name.slice(0, 80)}.`,
      `Use one of ${[...CHARSETS.keys()].join(", ")}.`,
    );
  const result = convert(charset);
  if (result !== undefined) return result;
  throw invalid(
    `A value is not valid in the character set ${name}.`,
    "Correct the value, or use another character set.",
  );
}

export function decoded(environment: Environment, bytes: Typed, charset: Typed): Typed {
  const compute = (value: Uint8Array, name: string): string =>
    recoded(name, ({ decode }) => decode(asBuffer(value)));
  return environment.native({ name: "decode", gives: STRING, compute }, bytes, charset);
}

/** `decode(value, key, result, …, default)`, in which a null key matches a null value. */
function decodeCases(call: Call, value: Typed, arms: readonly Typed[]): Typed {
  const isResult = (at: number): boolean => at % 2 === 1 || at === arms.length - 1;
  const results = arms.filter((_, at) => isResult(at)).map((arm) => arm.type);
  // With no default, Spark supplies a null that is text, and that affects the type.
  const type = commonType("decode", arms.length % 2 === 0 ? [...results, STRING] : results);
  ensureOrderable(value);
  const sql = bind(value.sql, (subject) => {
    const clauses = arms.map((arm, at) => {
      if (isResult(at)) return `${at % 2 === 1 ? "THEN" : "ELSE"} ${cast(arm, type, call).sql}`;
      const common = commonType("decode", [value.type, arm.type]);
      return `WHEN ${cast({ ...value, sql: subject }, common, call).sql} IS NOT DISTINCT FROM ${cast(arm, common, call).sql}`;
    });
    return `CASE ${clauses.join(" ")} END`;
  });
  return typed(sql, type);
}

/** As in MIME, a line holds 76 characters. */
export function base64Sql(bytes: string): string {
  return `rtrim(regexp_replace(base64(${bytes}), '(.{76})', '\\1' || chr(13) || chr(10), 'g'), chr(13) || chr(10))`;
}

function fromHex(text: string): Buffer | undefined {
  return /^[\da-f]*$/i.test(text) ? Buffer.from(text.length % 2 === 0 ? text : `0${text}`, "hex") : undefined;
}

/** The padding may be left out, but must be whole if it is there. */
function fromBase64(text: string): Buffer | undefined {
  const [, digits, padding = ""] = /^([A-Za-z\d+/]*)(={0,2})$/.exec(text) ?? [];
  if (digits === undefined || digits.length % 4 === 1 || (padding !== "" && text.length % 4 !== 0))
    return undefined;
  return Buffer.from(digits, "base64");
}

/** Java skips what is not in the alphabet, but for a stray character inside the padding. */
function unbase64(text: string): Buffer {
  const [, digits = "", padding = "", rest = ""] = /^([^=]*)(={0,2})(.*)$/s.exec(text) ?? [];
  const kept = digits.replace(/[^A-Za-z\d+/]/g, "");
  const bytes = /[A-Za-z\d+/]/.test(rest)
    ? undefined
    : fromBase64(kept + padding.slice(0, kept.length % 4 === 3 ? 1 : 2));
  if (bytes !== undefined) return bytes;
  throw invalid(
    `${text.slice(0, 80)} is not Base64.`,
    "Correct it, or use try_to_binary to get null for it.",
  );
}

const BINARY_FORMATS = new Map<string, (text: string) => Buffer | undefined>([
  ["hex", fromHex],
  ["utf-8", (text) => Buffer.from(text)],
  ["utf8", (text) => Buffer.from(text)],
  [
    "base64",
    (text) => {
      const packed = text.replace(/[ \t\r\n]/g, "");
      if (/[^\x21-\x7e]/.test(packed) && /^[\w+/=\s\p{Cc}]*$/u.test(packed))
        throw untranslated("Base64 with unusual blanks");
      return /=[ \t\r\n]+=/.test(text) ? undefined : fromBase64(packed);
    },
  ],
]);

function toBinary(isTry: boolean): SparkFunction {
  return {
    takes: "string, string!?",
    translate(call, text, format = literalOf("hex")) {
      const name = format.literal?.toLowerCase();
      const read = BINARY_FORMATS.get(name ?? "");
      if (name === undefined || (read === undefined && isTry)) return literalOf(null, BINARY);
      if (read === undefined) throw notSpark(`to_binary has no format ${name}.`, "Use hex, base64 or utf-8.");
      const compute = (value: string): Buffer | null => {
        const bytes = read(value) ?? null;
        if (bytes !== null || isTry) return bytes;
        throw invalid(
          `${value.slice(0, 80)} is not ${name}.`,
          "Correct it, or use try_to_binary to get null for it.",
        );
      };
      return call.native({ name: `${call.name} ${name}`, gives: BINARY, compute }, text);
    },
  };
}

/** Text is always valid here, so only bytes can fail the test. */
function utf8Check(
  gives: SparkType,
  ofText: (text: string) => string,
  ofBytes: (bytes: Buffer) => boolean | string | null,
): SparkFunction {
  return {
    takes: "string|binary",
    translate: (call, value) =>
      value.type.kind === "string"
        ? typed(ofText(value.sql), gives)
        : call.native(
            { name: call.name, gives, compute: (bytes: Uint8Array) => ofBytes(asBuffer(bytes)) },
            value,
          ),
  };
}

export const ENCODINGS: Functions = {
  hex: {
    takes: "long|binary|string",
    translate: (_, { sql }) => typed(`hex(${sql})`, STRING),
  },
  unhex: nativeFunction("string", BINARY, (text: string) => fromHex(text) ?? null),
  base64: sqlFunction("binary", STRING, base64Sql),
  unbase64: nativeFunction("string", BINARY, unbase64),
  to_binary: toBinary(false),
  try_to_binary: toBinary(true),
  encode: nativeFunction("string, string", BINARY, (text: string, name: string) =>
    recoded(name, ({ encode }) => encode(text)),
  ),
  decode: {
    takes: "any, any, any...",
    isLazy: true,
    coerce(_, { type }, ...rest) {
      if (rest.length > 1) return [];
      if (!["binary", "string", "void"].includes(type.kind))
        throw notSpark("decode takes bytes, and their character set.");
      // DuckDB's second argument says what to do with bytes that are not UTF-8.
      if (/^(strict|replace|ignore)$/i.test(rest[0]?.literal ?? ""))
        throw notSpark("decode takes a character set.");
      return [BINARY, STRING];
    },
    translate: (call, value, first, ...rest) =>
      rest.length === 0 ? decoded(call, value, first) : decodeCases(call, value, [first, ...rest]),
  },
  is_valid_utf8: utf8Check(BOOLEAN, (text) => `${text} = ${text}`, isUtf8),
  try_validate_utf8: utf8Check(STRING, String, (bytes) => (isUtf8(bytes) ? bytes.toString() : null)),
  validate_utf8: utf8Check(STRING, String, (bytes) => recoded("utf-8", ({ decode }) => decode(bytes))),
  make_valid_utf8: utf8Check(STRING, String, (bytes) => bytes.toString()),
};
