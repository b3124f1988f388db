// Functions that print and read times, by a pattern or as a cast does.
import { quoteText } from "../../duckdb/sql-text";
import { instantOf, localTime } from "../calendar/clocks";
import { lettersOf, patternOf, rewritten } from "../calendar/patterns";
import { printTime } from "../calendar/print-pattern";
import { readTime } from "../calendar/read-pattern";
import { toInstants } from "../calendar/zones";
import { cast, tryCast } from "../casts/cast";
import { timeOfFloating } from "../casts/times";
import { errorSql, notSpark, untranslated } from "../values/errors";
import { type Environment, type Typed, converted, literalOf, typed } from "../values/typed";
import {
  DATE,
  LONG,
  STRING,
  type SparkType,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  isDatetime,
  isFloating,
  typeName,
} from "../values/types";
import { bind, bindAll } from "../values/variables";
import type { Call, Functions, SparkFunction } from "./definition";

const USUAL_PATTERN = literalOf("yyyy-MM-dd HH:mm:ss");
const TIMES_OR_TEXT = "string|date|timestamp|timestamp_ntz";

/** The letters that DuckDB both prints and reads as Spark does: its code for each, and the text that each matches. */
const READ_CODES = { yyyy: "%Y", MM: "%m", dd: "%d", HH: "%H", mm: "%M", ss: "%S" };
const READ_FORMS = {
  yyyy: "[1-9]\\d{3}",
  MM: "\\d\\d",
  dd: "\\d\\d",
  HH: "([01]\\d|2[0-3])",
  mm: "[0-5]\\d",
  ss: "[0-5]\\d",
};
const PRINT_CODES = {
  ...READ_CODES,
  ...{ yy: "%y", M: "%-m", MMM: "%b", MMMM: "%B", d: "%-d", E: "%a", EEE: "%a", EEEE: "%A" },
  ...{ H: "%-H", h: "%-I", hh: "%I", a: "%p", SSS: "%g", SSSSSS: "%f" },
};

/** As date_format gives it. `time` is a timestamp with a zone. */
export function printedTime(environment: Environment, time: Typed, pattern: Typed): Typed {
  const { zone } = environment;
  const compute = (instant: bigint, text: string): string =>
    printTime(instant, patternOf(text, "printing"), zone);
  const codes =
    typeof pattern.literal === "string"
      ? rewritten(patternOf(pattern.literal, "printing"), PRINT_CODES)
      : undefined;
  return bindAll([time], ([instant = time]) => {
    const any = environment.native(
      { name: `printed time in ${zone}`, gives: STRING, compute },
      instant,
      pattern,
    );
    if (codes === undefined) return any;
    const sql = bind(
      localTime(instant.sql, environment),
      (local) =>
        `(CASE WHEN year(${local}) BETWEEN 1000 AND 9999 THEN strftime(${local}, ${quoteText(codes)}) ELSE ${any.sql} END)`,
    );
    return typed(sql, STRING);
  });
}

/** SQL that reads what it can of a text in the pattern's plainest form, and gives null for the rest. */
function plainlyRead(text: Typed, { literal }: Typed): string | undefined {
  if (typeof literal !== "string") return undefined;
  const items = patternOf(literal, "reading");
  const codes = rewritten(items, READ_CODES);
  const isPlain = /^(yMd|dMy|Mdy)(Hms?)?$/.test(lettersOf(items)) && /^[-/:. 'TyMdHms]+$/.test(literal);
  const form = rewritten(items, READ_FORMS, (part) => part.replaceAll(".", "\\."));
  if (!isPlain || codes === undefined || form === undefined) return undefined;
  return `(CASE WHEN regexp_full_match(${text.sql}, ${quoteText(form)}) THEN try_strptime(${text.sql}, ${quoteText(codes)}) END)`;
}

/** `to` is a timestamp of either kind. */
function parsedTime(call: Call, text: Typed, pattern: Typed, to: SparkType, isTry: boolean): Typed {
  const { zone } = call;
  const compute = (value: string, letters: string): bigint | null => {
    const time = readTime(value, patternOf(letters, "reading"));
    if (time === undefined) return null;
    return to.kind === "timestamp" ? toInstants(time.local, time.zone ?? zone)[0] : time.local;
  };
  const plain = plainlyRead(text, pattern);
  const failure = errorSql(
    `The text {} does not match the datetime pattern${typeof pattern.literal === "string" ? ` '${pattern.literal}'` : ""}.`,
    "Correct the pattern, or use try_to_timestamp or try_to_date to get null for it.",
    text.sql,
  );
  const ways = [
    ...(plain === undefined ? [] : [to.kind === "timestamp" ? instantOf(plain, call) : plain]),
    call.native({ name: `time by pattern in ${zone}`, gives: to, compute }, text, pattern).sql,
    isTry ? "NULL" : failure,
  ];
  return typed(
    `(CASE WHEN ${text.sql} IS NOT NULL AND ${pattern.sql} IS NOT NULL THEN coalesce(${ways.join(", ")}) END)`,
    to,
  );
}

/** A value that is a time already ignores the pattern. Spark takes a timestamp with no zone to be in UTC here. */
function timeByPattern(call: Call, value: Typed, pattern: Typed, to: SparkType, isTry = false): Typed {
  const { sql, type } = value;
  if (type.kind === "string") return parsedTime(call, value, pattern, to, isTry);
  if (!isDatetime(type))
    throw notSpark(`${call.name} cannot read ${typeName(type)} by a pattern.`, "CAST it to a string.");
  if (to.kind === "timestamp_ntz" && type.kind !== to.kind)
    throw untranslated(`${call.name} of a ${typeName(type)} with a pattern`);
  if (type.kind === "timestamp_ntz" && to.kind === "timestamp")
    return typed(instantOf(sql, { zone: "UTC" }), to);
  return cast(value, to, call);
}

function conversion(to: SparkType, isTry = false): SparkFunction {
  return {
    takes: `${TIMES_OR_TEXT}${to.kind === "timestamp" ? "|numeric" : ""}, string?`,
    translate(call, value, pattern?: Typed) {
      if (pattern === undefined) {
        if (isTry && isFloating(value.type)) return timeOfFloating(value, call);
        const { sql, type } = (isTry ? tryCast : cast)(value, to, call);
        return typed(sql, type);
      }
      const time = timeByPattern(call, value, pattern, to.kind === "date" ? TIMESTAMP : to, isTry);
      return cast(time, to, call);
    },
  };
}

function unixSeconds(takes: string): SparkFunction {
  return {
    takes,
    translate: (call, value = typed("now()", TIMESTAMP), pattern = USUAL_PATTERN) =>
      converted(`epoch_us(${timeByPattern(call, value, pattern, TIMESTAMP).sql}) // 1000000`, LONG),
  };
}

export const TIME_FORMATS: Functions = {
  date_format: { takes: "timestamp, string", translate: printedTime },
  from_unixtime: {
    takes: "long, string?",
    translate: (call, seconds, pattern = USUAL_PATTERN) =>
      printedTime(call, cast(seconds, TIMESTAMP, call), pattern),
  },
  to_date: conversion(DATE),
  try_to_date: conversion(DATE, true),
  "to_timestamp, to_timestamp_ltz": conversion(TIMESTAMP),
  try_to_timestamp: conversion(TIMESTAMP, true),
  to_timestamp_ntz: conversion(TIMESTAMP_NTZ),
  unix_timestamp: unixSeconds(`=${TIMES_OR_TEXT}?, =string?`),
  to_unix_timestamp: unixSeconds(`=${TIMES_OR_TEXT}, =string?`),
};
