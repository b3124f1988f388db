// Exact arithmetic on decimal digits, for the values that DuckDB's own would round otherwise or not hold.
import { MAX_DECIMAL_PRECISION } from "../../../model/schema";
import { type DecimalType, decimalOf, engineType } from "../values/types";

export type Rounding = "half-up" | "half-even" | "floor" | "ceiling";

/** The number `unscaled / 10^scale`. */
export interface Digits {
  readonly unscaled: bigint;
  readonly scale: number;
}

export function tenTo(power: number): bigint {
  return 10n ** BigInt(power);
}

function magnitude(value: bigint): bigint {
  return value < 0n ? -value : value;
}

export function roundedQuotient(dividend: bigint, divisor: bigint, rounding: Rounding = "half-up"): bigint {
  const [quotient, remainder] = [dividend / divisor, dividend % divisor];
  if (remainder === 0n) return quotient;
  const isNegative = dividend < 0n !== divisor < 0n;
  const pastHalf = 2n * magnitude(remainder) - magnitude(divisor);
  const goesOutward = {
    "half-up": pastHalf >= 0n,
    "half-even": pastHalf > 0n || (pastHalf === 0n && quotient % 2n !== 0n),
    floor: isNegative,
    ceiling: !isNegative,
  }[rounding];
  return goesOutward ? quotient + (isNegative ? -1n : 1n) : quotient;
}

/** The unscaled value at another scale. */
export function rescaled({ unscaled, scale }: Digits, to: number, rounding?: Rounding): bigint {
  return to >= scale ? unscaled * tenTo(to - scale) : roundedQuotient(unscaled, tenTo(scale - to), rounding);
}

/** Null if the type has too few digits for it. */
export function fitted(unscaled: bigint, { precision }: DecimalType): bigint | null {
  return magnitude(unscaled) < tenTo(precision) ? unscaled : null;
}

/** Reads a number such as `-1.5e3`. Undefined for any other text. */
export function digitsOf(text: string): Digits | undefined {
  const [, sign = "", whole = "", fraction = "", exponent = "0"] =
    /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  if (whole + fraction === "") return undefined;
  return { unscaled: BigInt(sign + whole + fraction), scale: fraction.length - Number(exponent) };
}

/** SQL for a decimal's digits, as a HUGEINT. */
export function unscaledSql(sql: string, { precision, scale }: DecimalType): string {
  if (scale === 0) return `CAST(${sql} AS HUGEINT)`;
  // The digits of a short decimal survive a double, which is much faster than text.
  return precision <= 14
    ? `CAST(CAST(CAST(${sql} AS DOUBLE) * 1e${scale} AS BIGINT) AS HUGEINT)`
    : `CAST(replace(CAST(${sql} AS VARCHAR), '.', '') AS HUGEINT)`;
}

/** SQL for the decimal that has these digits, or null if the type has too few. */
export function scaledSql(unscaled: string, type: DecimalType): string {
  const { scale } = type;
  const whole = `TRY_CAST(${unscaled} AS DECIMAL(${MAX_DECIMAL_PRECISION}, 0))`;
  const unit = `CAST('0.${"1".padStart(scale, "0")}' AS ${engineType(decimalOf(scale, scale))})`;
  return `TRY_CAST(${scale === 0 ? whole : `${whole} * ${unit}`} AS ${engineType(type)})`;
}
