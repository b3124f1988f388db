// Casts to numbers and booleans.
import { untranslatedSql } from "../values/errors";
import { type Agreement, type Typed, converted, literalOf, typed } from "../values/typed";
import {
  BOOLEAN,
  type DecimalType,
  STRING,
  type SparkType,
  asDecimal,
  engineType,
  isFloating,
  isIntegral,
  isNumeric,
} from "../values/types";
import { bind } from "../values/variables";
import { type Caster, type Conversion, trimmed } from "./conversion";
import { digitsOf, fitted, rescaled } from "./digits";

const CUTS_FRACTION: Agreement = { spark: "cuts the fraction off", duckdb: "rounds it" };
const DECIMAL_TEXT = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`;
const SPACES = String.raw`[\x00-\x20]*`;

/** `attempt` is null where the value does not fit. */
function orFail(value: string, attempt: string, to: SparkType, fail: string, agreement?: Agreement): Typed {
  return converted(
    `CASE WHEN ${value} IS NOT NULL THEN coalesce(TRY_CAST(${attempt} AS ${engineType(to)}), ${fail}) END`,
    to,
    agreement,
  );
}

/** Whether every value of the one type is a value of the other. */
function widens(from: SparkType, to: SparkType): boolean {
  const [given, wanted] = [asDecimal(from), asDecimal(to)];
  if (given === undefined || wanted === undefined) return from.kind === "float" && to.kind === "double";
  if (from.kind === "decimal" && isIntegral(to)) return false;
  return wanted.scale >= given.scale && wanted.precision - wanted.scale >= given.precision - given.scale;
}

/** Null if it does not fit. DuckDB misreads some numbers with an exponent, so JavaScript reads those. */
function decimalSql(text: string, to: DecimalType, conversion: Conversion): string {
  const compute = (written: string): bigint | null => {
    const digits = digitsOf(written);
    if (digits === undefined) return null;
    // A huge exponent is settled here, since its power of ten would take long to compute.
    if (digits.unscaled === 0n || digits.scale > written.length + to.scale) return 0n;
    return -digits.scale > to.precision ? null : fitted(rescaled(digits, to.scale), to);
  };
  return bind(text, (sql) => {
    const exact = conversion.native({ name: "read decimal", gives: to, compute }, typed(sql, STRING));
    return `CASE WHEN contains(lower(${sql}), 'e') THEN ${exact.sql} ELSE TRY_CAST(${sql} AS ${engineType(to)}) END`;
  });
}

function fromNumber({ sql, type, literal }: Typed, to: SparkType, conversion: Conversion): Typed {
  const { fail } = conversion;
  if (widens(type, to))
    return typeof literal === "string" && isIntegral(to)
      ? { ...literalOf(literal, to), inDuckDb: "same" }
      : converted(sql, to, "same");
  // Java compares the greatest long with a double as a double, which is one more.
  if (to.kind === "long" && isFloating(type))
    return orFail(
      sql,
      `trunc(${sql})`,
      to,
      `CASE WHEN ${sql} = ${2n ** 63n}e0 THEN ${2n ** 63n - 1n} ELSE ${fail} END`,
      CUTS_FRACTION,
    );
  if (isIntegral(to))
    return isIntegral(type)
      ? orFail(sql, sql, to, fail, "same")
      : orFail(sql, `trunc(${sql})`, to, fail, asDecimal(type)?.scale === 0 ? "same" : CUTS_FRACTION);
  // Spark rounds the digits that a double prints as, and not its binary value.
  if (to.kind === "decimal" && isFloating(type))
    return orFail(
      `(CASE WHEN isfinite(${sql}) THEN 1 END)`,
      decimalSql(`CAST(CAST(${sql} AS DOUBLE) AS VARCHAR)`, to, conversion),
      to,
      fail,
    );
  if (to.kind === "decimal") return orFail(sql, sql, to, fail);
  if (type.kind === "double")
    return converted(`coalesce(TRY_CAST(${sql} AS FLOAT), sign(${sql}) * CAST('inf' AS FLOAT))`, to);
  // DuckDB divides a decimal's digits by a power of ten, which rounds twice once they are many.
  const isExact = isIntegral(type) || (to.kind === "double" && (asDecimal(type)?.precision ?? 0) <= 15);
  return isExact ? converted(sql, to, "same") : converted(`CAST(${sql} AS VARCHAR)`, to);
}

function fromText({ sql, literal }: Typed, to: SparkType, conversion: Conversion): Typed {
  const { fail } = conversion;
  if (/^(0|-?[1-9]\d{0,8})$/.test(literal ?? "") && (to.kind === "long" || to.kind === "int"))
    return { ...literalOf(literal ?? "", to), inDuckDb: "same" };
  const part = (pattern: string, spaces = SPACES): string =>
    `nullif(regexp_extract(${sql}, '^${spaces}${pattern}${spaces}$', 1), '')`;
  if (isIntegral(to))
    return orFail(sql, part(String.raw`([+-]?\d+)`, String.raw`[\x00-\x20\x7F]*`), to, fail);
  // Java also reads these forms, which are too rare to be worth translating.
  const [rare, what] = isFloating(to)
    ? [String.raw`([+-]?0[xX][\da-fA-F.]+[pP][+-]?\d+)[dDfF]?`, "a hexadecimal fraction"]
    : [String.raw`([-+.eE\d]*[^\P{Nd}\d][-+.eE\p{Nd}]*)`, "digits other than 0 to 9"];
  const otherwise = `CASE WHEN ${part(rare)} IS NULL THEN ${fail} ELSE ${untranslatedSql(`a cast of text with ${what}`)} END`;
  if (to.kind === "decimal")
    return orFail(sql, decimalSql(part(`(${DECIMAL_TEXT})`), to, conversion), to, otherwise);
  const [number, word] = [`(${DECIMAL_TEXT})[dDfF]?`, "([+-]?NaN|(?i:[+-]?inf(?:inity)?|nan))"];
  return orFail(sql, `coalesce(${part(number)}, ${part(word)})`, to, otherwise);
}

export const toNumber: Caster = (value, to, conversion) => {
  const { fail } = conversion;
  const { sql, type } = value;
  if (to.kind === "boolean" && isNumeric(type)) return typed(`(${sql} <> 0)`, BOOLEAN);
  if (to.kind === "boolean" && type.kind === "string") {
    const answer = bind(
      `lower(${trimmed(sql)})`,
      (word) =>
        `CASE WHEN ${word} IN ('t', 'true', 'y', 'yes', '1') THEN true WHEN ${word} IN ('f', 'false', 'n', 'no', '0') THEN false END`,
    );
    return orFail(sql, answer, to, fail);
  }
  if (!isNumeric(to)) return undefined;
  if (type.kind === "boolean") return orFail(sql, `CAST(${sql} AS INTEGER)`, to, fail, "same");
  if (type.kind === "string") return fromText(value, to, conversion);
  return isNumeric(type) ? fromNumber(value, to, conversion) : undefined;
};
