// Casts to and from intervals. As a number, an interval counts its last field.
import { intervalText, readInterval, termsText } from "../calendar/interval-text";
import { UNIT_SIZES, amountSql, heldAmount, intervalSql } from "../calendar/intervals";
import { untranslated } from "../values/errors";
import { type Typed, converted, typed } from "../values/typed";
import {
  type IntervalType,
  LONG,
  STRING,
  type SparkType,
  asDecimal,
  decimalOf,
  isAnsiInterval,
  isIntegral,
} from "../values/types";
import type { Caster, Conversion } from "./conversion";
import { roundedQuotient } from "./digits";

function fromInterval(
  value: Typed,
  type: IntervalType,
  to: SparkType,
  conversion: Conversion,
): Typed | undefined {
  const amount = amountSql(value);
  if (to.kind === "string") {
    const compute = (each: number | bigint): string => intervalText(BigInt(each), type);
    return conversion.native({ name: "text of interval", gives: STRING, compute }, value);
  }
  if (isAnsiInterval(to) && to.kind === type.kind) {
    const size = to.to === "second" ? 1n : UNIT_SIZES[to.to];
    return typed(size === 1n ? value.sql : intervalSql(`${amount} // ${size} * ${size}`, to), to);
  }
  if (asDecimal(to) === undefined) return undefined;
  const count =
    type.to === "second" && !isIntegral(to)
      ? converted(`CAST(${amount} AS DECIMAL(19, 0)) * 0.000001`, decimalOf(19, 6))
      : converted(`${amount} // ${UNIT_SIZES[type.to]}`, LONG);
  return typed(conversion.cast(count, to).sql, to);
}

function toInterval(value: Typed, to: IntervalType, conversion: Conversion): Typed | undefined {
  const scale = asDecimal(value.type)?.scale;
  if (scale === undefined && value.type.kind !== "string") return undefined;
  const compute = (given: string | number | bigint): number | bigint | null => {
    const amount =
      typeof given === "string"
        ? readInterval(given, to)
        : roundedQuotient(BigInt(given) * UNIT_SIZES[to.to], 10n ** BigInt(scale ?? 0));
    if (amount === undefined) return null;
    const held = heldAmount(amount, to);
    // Spark lets some of these wrap around.
    if (held === null && typeof given === "string") throw untranslated(`an interval as long as ${given}`);
    return held;
  };
  const { sql } = conversion.native({ name: "interval of value", gives: to, compute }, value);
  return typed(`CASE WHEN ${value.sql} IS NOT NULL THEN coalesce(${sql}, ${conversion.fail}) END`, to);
}

export const intervalCasts: Caster = (value, to, conversion) => {
  const { type } = value;
  if (isAnsiInterval(type)) return fromInterval(value, type, to, conversion);
  if (isAnsiInterval(to)) return toInterval(value, to, conversion);
  if (type.kind === "interval" && to.kind === "string")
    return conversion.native({ name: "text of interval", gives: STRING, compute: termsText }, value);
  if (type.kind === "string" && to.kind === "interval")
    throw untranslated("a cast to INTERVAL that names no fields, such as DAY TO SECOND,");
  return undefined;
};
