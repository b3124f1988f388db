// Spark's arithmetic on decimals. DuckDB's overflows sooner, never gives up digits of the fraction, and divides as doubles.
import { MAX_DECIMAL_PRECISION } from "../../../model/schema";
import { fitted, rescaled, roundedQuotient, scaledSql, tenTo, unscaledSql } from "../casts/digits";
import { type Environment, type Typed, converted, typed } from "../values/typed";
import { type DecimalType, LONG, decimalOf, engineType, fitsDecimal } from "../values/types";
import { bind, lambda } from "../values/variables";

export type Operator = "+" | "-" | "*" | "/" | "%" | "pmod" | "div";

export interface Decimal extends Typed {
  readonly type: DecimalType;
}

/** A result that is too long gives up digits of its fraction, down to this many. */
const LEAST_SCALE = 6;

export function boundedDecimal(precision: number, scale: number): DecimalType {
  return decimalOf(Math.min(precision, MAX_DECIMAL_PRECISION), Math.min(scale, MAX_DECIMAL_PRECISION));
}

function wholeDigits({ precision, scale }: DecimalType): number {
  return precision - scale;
}

/** The type that would hold every result, were there no limit. */
function idealType(operator: Operator, left: DecimalType, right: DecimalType): DecimalType {
  if (operator === "*") return decimalOf(left.precision + right.precision + 1, left.scale + right.scale);
  if (operator === "/") {
    const scale = Math.max(LEAST_SCALE, left.scale + right.precision + 1);
    return decimalOf(wholeDigits(left) + right.scale + scale, scale);
  }
  const [scale, wholes] = [Math.max(left.scale, right.scale), [left, right].map(wholeDigits)];
  const whole = operator === "+" || operator === "-" ? Math.max(...wholes) + 1 : Math.min(...wholes);
  return decimalOf(whole + scale, scale);
}

function adjusted(ideal: DecimalType): DecimalType {
  if (fitsDecimal(ideal.precision)) return ideal;
  const scale = Math.max(MAX_DECIMAL_PRECISION - wholeDigits(ideal), Math.min(ideal.scale, LEAST_SCALE));
  return decimalOf(MAX_DECIMAL_PRECISION, scale);
}

/** Both values at the greater of their scales. */
function aligned(one: bigint, left: DecimalType, other: bigint, right: DecimalType): [bigint, bigint] {
  const scale = Math.max(left.scale, right.scale);
  return [one * tenTo(scale - left.scale), other * tenTo(scale - right.scale)];
}

/** Null if it does not fit the type. The divisor must not be zero. */
export function decimalQuotient(call: Environment, left: Decimal, right: Decimal, type: DecimalType): Typed {
  const shift = type.scale + right.type.scale - left.type.scale;
  if (shift < 0 || !fitsDecimal(Math.max(left.type.precision + shift, right.type.precision) + 1)) {
    const compute = (one: bigint, other: bigint): bigint | null => {
      const [dividend, divisor] = aligned(one, left.type, other, right.type);
      return fitted(roundedQuotient(dividend * tenTo(type.scale), divisor), type);
    };
    return call.native({ name: "decimal /", gives: type, compute }, left, right);
  }
  // Half of the divisor is added, so that cutting the fraction off rounds half up.
  const digits = bind(unscaledSql(right.sql, right.type), (divisor) =>
    bind(
      unscaledSql(left.sql, left.type),
      (dividend) =>
        `(${dividend} * ${2n * tenTo(shift)} + sign(${dividend}) * abs(${divisor})) // (2 * ${divisor})`,
    ),
  );
  return typed(scaledSql(digits, type), type);
}

function inJavaScript(call: Environment, operator: Operator, left: Decimal, right: Decimal): Typed {
  const ideal = idealType(operator, left.type, right.type);
  const type = adjusted(ideal);
  function exact(one: bigint, other: bigint): bigint {
    if (operator === "*") return one * other;
    const [first, second] = aligned(one, left.type, other, right.type);
    if (operator === "+" || operator === "-") return operator === "+" ? first + second : first - second;
    const remainder = first % second;
    return operator === "pmod" && remainder < 0n ? (remainder + second) % second : remainder;
  }
  const compute = (one: bigint, other: bigint): bigint | null =>
    fitted(rescaled({ unscaled: exact(one, other), scale: ideal.scale }, type.scale), type);
  return call.native({ name: `decimal ${operator}`, gives: type, compute }, left, right);
}

/** Null where `mayOverflow` and the result does not fit its type. A divisor must not be zero. */
export function decimalArithmetic(
  call: Environment,
  operator: Operator,
  left: Decimal,
  right: Decimal,
): Typed & { readonly mayOverflow: boolean } {
  if (operator === "div") {
    // Spark keeps the low 64 bits of a longer quotient, even in ANSI mode.
    const compute = (one: bigint, other: bigint): bigint | null => {
      const [dividend, divisor] = aligned(one, left.type, other, right.type);
      const quotient = fitted(dividend / divisor, decimalOf(MAX_DECIMAL_PRECISION, 0));
      return quotient === null ? null : BigInt.asIntN(64, quotient);
    };
    return { ...call.native({ name: "decimal div", gives: LONG, compute }, left, right), mayOverflow: true };
  }
  const ideal = idealType(operator, left.type, right.type);
  const type = adjusted(ideal);
  if (operator === "/") {
    const inDuckDb = { spark: "divides decimals as decimals", duckdb: "as doubles" };
    return { ...decimalQuotient(call, left, right, type), inDuckDb, mayOverflow: type !== ideal };
  }
  if (operator === "pmod" || !fitsDecimal(ideal.scale))
    return { ...inJavaScript(call, operator, left, right), mayOverflow: true };

  // The operands are widened first, since DuckDB would keep a result in 64 bits if they both are.
  const needed =
    operator === "%"
      ? Math.max(wholeDigits(left.type), wholeDigits(right.type)) + ideal.scale
      : ideal.precision;
  const widened = (sql: string, { scale }: DecimalType): string =>
    converted(sql, boundedDecimal(needed, operator === "*" ? scale : ideal.scale)).sql;
  const inSql = (one: string, other: string): string =>
    `CAST(${widened(one, left.type)} ${operator} ${widened(other, right.type)} AS ${engineType(type)})`;
  if (fitsDecimal(needed)) return { ...typed(inSql(left.sql, right.sql), type, "same"), mayOverflow: false };
  // The lambda keeps aggregates and the operands' own errors out of TRY.
  const attempt = `invoke(${lambda((one, other) => `TRY(${inSql(one, other)})`)}, ${left.sql}, ${right.sql})`;
  return {
    ...typed(
      `coalesce(${attempt}, ${inJavaScript(call, operator, left, right).sql})`,
      type,
      operator !== "%" && type.scale === ideal.scale ? "same" : undefined,
    ),
    mayOverflow: true,
  };
}
