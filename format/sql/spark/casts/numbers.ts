// Casts to numbers and booleans.
import { type Agreement, type Typed, converted, literalOf, typed } from "../values/typed";
import {
  BOOLEAN,
  type SparkType,
  asDecimal,
  engineType,
  isFloating,
  isIntegral,
  isNumeric,
} from "../values/types";
import { bind } from "../values/variables";
import { type Caster, trimmed } from "./conversion";

const CUTS_FRACTION: Agreement = { spark: "cuts the fraction off", duckdb: "rounds it" };
const DECIMAL_TEXT = String.raw`[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`;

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

function fromNumber({ sql, type, literal }: Typed, to: SparkType, fail: string): Typed {
  if (widens(type, to))
    return typeof literal === "string" && isIntegral(to)
      ? { ...literalOf(literal, to), inDuckDb: "same" }
      : converted(sql, to, "same");
  if (isIntegral(to))
    return isIntegral(type)
      ? orFail(sql, sql, to, fail, "same")
      : orFail(sql, `trunc(${sql})`, to, fail, asDecimal(type)?.scale === 0 ? "same" : CUTS_FRACTION);
  // Spark rounds the digits that a double prints as, and not its binary value.
  if (to.kind === "decimal" && isFloating(type))
    return orFail(
      `(CASE WHEN isfinite(${sql}) THEN 1 END)`,
      `CAST(CAST(${sql} AS DOUBLE) AS VARCHAR)`,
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

function fromText({ sql, literal }: Typed, to: SparkType, fail: string): Typed {
  if (/^(0|-?[1-9]\d{0,8})$/.test(literal ?? "") && (to.kind === "long" || to.kind === "int"))
    return { ...literalOf(literal ?? "", to), inDuckDb: "same" };
  const pattern = isIntegral(to)
    ? String.raw`[+-]?\d+`
    : isFloating(to)
      ? `${DECIMAL_TEXT}|(?i:[+-]?inf(inity)?|nan)`
      : DECIMAL_TEXT;
  return orFail(
    sql,
    bind(trimmed(sql), (text) => `CASE WHEN regexp_full_match(${text}, '${pattern}') THEN ${text} END`),
    to,
    fail,
  );
}

export const toNumber: Caster = (value, to, { fail }) => {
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
  if (type.kind === "string") return fromText(value, to, fail);
  return isNumeric(type) ? fromNumber(value, to, fail) : undefined;
};
