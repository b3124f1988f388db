// to_number and to_char, whose formats picture a number, as `S$9,999.99` does.
import { invalid } from "../../../base/errors";
import { decimalText } from "../../../model/value";
import { notSpark, untranslated } from "../values/errors";
import { type Typed, literalOf, typed } from "../values/typed";
import {
  type DecimalType,
  STRING,
  TIMESTAMP,
  type SparkType,
  asDecimal,
  decimalOf,
  fitsDecimal,
  isDatetime,
  typeName,
} from "../values/types";
import type { Call, Functions, SparkFunction } from "./definition";
import { base64Sql, decoded } from "./encodings";
import { printedTime } from "./time-formats";

interface Picture {
  readonly text: string;
  /** `S`, `MI` or nothing. The sign at the end may also be `PR`, which puts a negative number in angle brackets. */
  readonly leadingSign: string;
  readonly trailingSign: string;
  readonly currency: string;
  /** The runs of digits before the point. One that starts with 0 must be filled. */
  readonly groups: readonly string[];
  readonly type: DecimalType;
}

function pictureOf(format: string): Picture {
  const text = format.toUpperCase();
  const [written, leadingSign = "", currency = "", whole, fraction = "", trailingSign = ""] =
    /^(S|MI)?(\$)?([09]+(?:[,G][09]+)*)?(?:[.D]([09]+))?(S|MI|PR)?$/.exec(text) ?? [];
  const groups = whole?.split(/[,G]/) ?? [];
  const precision = groups.join("").length + fraction.length;
  if (
    written === undefined ||
    precision === 0 ||
    !fitsDecimal(precision) ||
    (leadingSign !== "" && trailingSign !== "")
  )
    throw untranslated(`the number format ${format.slice(0, 80)}`);
  return { text, leadingSign, trailingSign, currency, groups, type: decimalOf(precision, fraction.length) };
}

const SIGN_PATTERNS: Readonly<Record<string, string>> = { "": "", S: "[+-]?", MI: "-?", PR: ">?" };

/** The unscaled value, or null if the text does not fit the picture. Blanks among the digits are skipped. */
function numberReader({
  leadingSign,
  trailingSign,
  currency,
  groups,
  type,
}: Picture): (text: string) => bigint | null {
  const digits = "[\\d, \\t-\\r]*";
  const pattern = new RegExp(
    `^${trailingSign === "PR" ? "<?" : ""}${SIGN_PATTERNS[leadingSign] ?? ""}${currency === "" ? "" : "\\$"}` +
      `(${groups.length === 0 ? "" : digits})${type.scale === 0 ? "" : `(?:\\.(${digits}))?`}${SIGN_PATTERNS[trailingSign] ?? ""}$`,
  );
  return (text) => {
    // Java takes the digits and blanks of every script, and a missing point goes unnoticed.
    if (/(?![ \d\t-\r])[\p{Nd}\p{Z}\p{Cc}]/u.test(text) || (groups.length === 0 && /^[^.]*\d/.test(text)))
      throw untranslated(`to_number of ${text.slice(0, 80)}`);
    const [written, whole = "", fraction = ""] = pattern.exec(text.replace(/[ \t-\r]+/g, " ")) ?? [];
    const runs = whole.replaceAll(" ", "").split(",").reverse();
    const after = fraction.replaceAll(" ", "");
    const fits = (group: string, at: number): boolean => {
      const { length } = runs[groups.length - 1 - at] ?? "";
      return group.startsWith("0") ? length === group.length : length <= group.length;
    };
    const isMatch = written !== undefined && /\d/.test(text) && text.startsWith("<") === text.endsWith(">");
    if (
      !isMatch ||
      runs.length > Math.max(groups.length, 1) ||
      !groups.every(fits) ||
      after.includes(",") ||
      after.length > type.scale
    )
      return null;
    const unscaled = BigInt(whole.replace(/\D/g, "") + after.padEnd(type.scale, "0"));
    return /[-<]/.test(text) ? -unscaled : unscaled;
  };
}

function toNumber(isTry: boolean): SparkFunction {
  return {
    takes: "string, string!",
    translate(call, text, { literal }) {
      if (typeof literal !== "string") throw untranslated("a number format that is null");
      const picture = pictureOf(literal);
      const read = numberReader(picture);
      const compute = (value: string): bigint | null => {
        const number = read(value);
        if (number !== null || isTry) return number;
        throw invalid(
          `${value.slice(0, 80)} does not fit the format ${literal}.`,
          "Correct it, or use try_to_number to get null for it.",
        );
      };
      return call.native({ name: `${call.name} ${picture.text}`, gives: picture.type, compute }, text);
    },
  };
}

/** Nothing is rounded: a number with too many digits on either side is printed as `###`. */
function pictured(
  { leadingSign, trailingSign, currency, groups, type }: Picture,
  unscaled: bigint,
  scale: number,
): string {
  const [, digits = "", decimals = ""] = /^-?0?(\d*)\.?(\d*?)0*$/.exec(decimalText(unscaled, scale)) ?? [];
  const room = type.precision - type.scale;
  const fits = digits.length <= room && decimals.length <= type.scale;
  const whole = Array.from(fits ? digits.padStart(room) : "#".repeat(room));
  let text = currency;
  for (const [at, group] of groups.entries()) {
    if (at > 0) text += /\d$/.test(text) ? "," : " ";
    text += whole
      .splice(0, group.length)
      .join("")
      .replaceAll(" ", group.startsWith("0") ? "0" : " ");
  }
  const isNegative = unscaled < 0n;
  const signs: Readonly<Record<string, string>> = isNegative
    ? { S: "-", MI: "-", PR: ">" }
    : { S: "+", MI: " ", PR: "  " };
  // A sign stays beside what follows it.
  const opening = isNegative && trailingSign === "PR" ? "<" : (signs[leadingSign] ?? "");
  text = text.replace(/^ */, (spaces) => spaces + opening);
  if (type.scale > 0)
    text = `${text.replace(/ $/, "0")}.${fits ? decimals.padEnd(type.scale, "0") : "#".repeat(type.scale)}`;
  const closing = signs[trailingSign] ?? "";
  return text.replace(/ *$/, (spaces) => closing + spaces);
}

function bytesAsText(call: Call, bytes: Typed, format: string): Typed {
  if (format === "base64") return typed(base64Sql(bytes.sql), STRING);
  if (format === "hex") return typed(`hex(${bytes.sql})`, STRING);
  if (format === "utf-8") return decoded(call, bytes, literalOf(format));
  throw notSpark(`${call.name} has no format ${format} for bytes.`, "Use hex, base64 or utf-8.");
}

const AS_DECIMAL: Partial<Record<SparkType["kind"], SparkType>> = {
  float: decimalOf(14, 7),
  double: decimalOf(30, 15),
  string: decimalOf(38, 18),
  void: decimalOf(38, 18),
};

export const NUMBER_PICTURES: Functions = {
  to_number: toNumber(false),
  try_to_number: toNumber(true),
  "to_char, to_varchar": {
    takes: "any, string!",
    coerce: (_, { type }) => [isDatetime(type) ? TIMESTAMP : (asDecimal(type) ?? AS_DECIMAL[type.kind])],
    translate(call, value, format) {
      const { type } = value;
      if (type.kind === "timestamp") return printedTime(call, value, format);
      if (typeof format.literal !== "string") throw untranslated(`${call.name} with a format that is null`);
      if (type.kind === "binary") return bytesAsText(call, value, format.literal.toLowerCase().trim());
      if (type.kind !== "decimal") throw untranslated(`${call.name} of ${typeName(type)}`);
      const picture = pictureOf(format.literal);
      const compute = (unscaled: bigint): string => pictured(picture, unscaled, type.scale);
      return call.native({ name: `to_char ${picture.text}`, gives: STRING, compute }, value);
    },
  },
};
