// round, bround, floor and ceil.
import { cast } from "../casts/cast";
import { type Rounding, digitsOf, fitted, rescaled } from "../casts/digits";
import { errorSql, notSpark, untranslated } from "../values/errors";
import { type Typed, converted, literalOf, typed, wholeNumberOf } from "../values/typed";
import {
  DOUBLE,
  type DecimalType,
  LONG,
  type SparkType,
  asDecimal,
  decimalOf,
  engineType,
  isFloating,
  isIntegral,
  typeName,
} from "../values/types";
import { bind, bindAll } from "../values/variables";
import { boundedDecimal } from "./decimals";
import type { Call, Functions, SparkFunction } from "./definition";

/** No double has a digit further from the point. */
const MOST_PLACES = 400;

function roundedType({ precision, scale }: DecimalType, places: number): DecimalType {
  const whole = precision - scale + 1;
  if (places < 0) return boundedDecimal(Math.max(whole, 1 - places), 0);
  return boundedDecimal(whole + Math.min(scale, places), Math.min(scale, places));
}

function fitOrFail(call: Call, value: Typed, rounded: string, type: SparkType): string {
  const fail = errorSql(
    `The ${call.name} of {} does not fit in ${typeName(type)}.`,
    "CAST the value to a wider type first.",
    value.sql,
  );
  return `CASE WHEN ${value.sql} IS NOT NULL THEN coalesce(TRY_CAST(${rounded} AS ${engineType(type)}), ${fail}) END`;
}

/** Rounds an integer or a decimal, which `from` holds. */
function roundExact(call: Call, value: Typed, from: DecimalType, places: number, rounding: Rounding): Typed {
  const type = roundedType(from, places);
  const gives = isIntegral(value.type) ? value.type : type;
  // DuckDB's cast to a shorter fraction rounds half up.
  if (places >= from.scale || (places >= 0 && rounding === "half-up"))
    return converted(value.sql, gives, "same");
  const compute = (unscaled: bigint): bigint | null => {
    const rounded = { unscaled: rescaled({ unscaled, scale: from.scale }, places, rounding), scale: places };
    return fitted(rescaled(rounded, type.scale), type);
  };
  const { sql } = call.native(
    { name: `${rounding} ${places}`, gives: type, compute },
    converted(value.sql, from),
  );
  return typed(fitOrFail(call, value, sql, gives), gives);
}

/** Spark rounds the digits that the value prints as, so 2.675 gives 2.68, though the double is a little less. */
function roundFloating(call: Call, value: Typed, places: number, rounding: Rounding): Typed {
  const compute = (number: number): number => {
    const digits = digitsOf(String(number));
    return digits === undefined ? number : Number(`${rescaled(digits, places, rounding)}e${-places}`);
  };
  const exact = call.native({ name: `${rounding} ${places}`, gives: value.type, compute }, value);
  if (value.type.kind === "float" || places < 0 || places > 15) return exact;
  // Away from a tie, the error of the multiplication cannot change the result.
  const sql = bind(
    `(${value.sql} * 1e${places})`,
    (scaled) =>
      `CASE WHEN abs(${scaled}) < 1e12 AND abs(abs(${scaled} - trunc(${scaled})) - 5e-1) > 1e-3 THEN CAST(${scaled} AS BIGINT) / 1e${places} ELSE ${exact.sql} END`,
  );
  return typed(sql, DOUBLE);
}

function placesOf({ name }: Call, scale: Typed | undefined): number {
  const places = wholeNumberOf(scale) ?? 0;
  if (Math.abs(places) > MOST_PLACES) throw untranslated(`${name} to ${places} places`);
  return places;
}

function toNearest(rounding: Rounding): SparkFunction {
  return {
    takes: "numeric, int!?",
    translate(call, value, ...[scale]) {
      const [from, places] = [asDecimal(value.type), placesOf(call, scale)];
      if (scale?.literal === null)
        return literalOf(null, value.type.kind === "decimal" ? roundedType(value.type, 0) : value.type);
      return from === undefined
        ? roundFloating(call, value, places, rounding)
        : roundExact(call, value, from, places, rounding);
    },
  };
}

/** `inSql` is DuckDB's function. */
function toward(rounding: Rounding, inSql: string): SparkFunction {
  return {
    takes: "numeric, =int!?",
    coerce: (_, { type }, ...[scale]) => {
      if (scale === undefined) return [type.kind === "decimal" || type.kind === "long" ? type : DOUBLE];
      return [type.kind === "string" || type.kind === "void" ? decimalOf(38, 18) : undefined];
    },
    translate(call, value, ...[scale]) {
      const { sql, type } = value;
      if (scale?.literal === null) throw notSpark(`The scale of ${call.name} cannot be null.`);
      if (scale !== undefined) {
        const from = asDecimal(type) ?? (type.kind === "float" ? decimalOf(14, 7) : decimalOf(30, 15));
        return bindAll([cast(value, from, call)], ([decimal = value]) =>
          roundExact(call, decimal, from, placesOf(call, scale), rounding),
        );
      }
      if (type.kind === "decimal")
        return converted(`${inSql}(${sql})`, type.scale === 0 ? type : roundedType(type, 0), "same");
      if (!isFloating(type)) return typed(sql, LONG);
      // As in Java, NaN gives zero, and a value beyond the longs gives the nearest of them.
      const beyond = `CASE WHEN isnan(${sql}) THEN 0 WHEN ${sql} > 0 THEN ${2n ** 63n - 1n} WHEN ${sql} < 0 THEN ${-(2n ** 63n)} END`;
      return converted(`coalesce(TRY_CAST(${inSql}(${sql}) AS BIGINT), ${beyond})`, LONG);
    },
  };
}

export const ROUNDING: Functions = {
  round: toNearest("half-up"),
  bround: toNearest("half-even"),
  floor: toward("floor", "floor"),
  "ceil, ceiling": toward("ceiling", "ceil"),
};
