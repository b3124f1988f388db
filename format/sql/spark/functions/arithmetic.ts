// Arithmetic operators, and the functions that behave like them.
import { cast, tryCast } from "../casts/cast";
import { commonType } from "../values/coercion";
import { errorSql, notSpark } from "../values/errors";
import { type Typed, converted, typed } from "../values/typed";
import {
  DOUBLE,
  INT,
  LONG,
  type SparkType,
  asDecimal,
  decimalOf,
  engineType,
  isIntegral,
  isNumeric,
  typeName,
} from "../values/types";
import { bind, bindAll, operandSql } from "../values/variables";
import { wrapped } from "./bits";
import { type Decimal, type Operator, decimalArithmetic } from "./decimals";
import type { Call, Functions, SparkFunction } from "./definition";
import { timeArithmetic } from "./time-arithmetic";

const DIVISIONS: readonly Operator[] = ["/", "%", "pmod", "div"];

/** The type that both operands are converted to. Of decimals, only the kind counts. */
function operandType(name: string, operator: Operator, left: SparkType, right: SparkType): SparkType {
  const common = commonType(name, [left, right]);
  if (common.kind === "decimal") return common;
  if (operator === "div" && (common.kind === "void" || isIntegral(common))) return LONG;
  if (operator !== "div" && (common.kind === "void" || isNumeric(common)))
    return operator === "/" || common.kind === "void" ? DOUBLE : common;
  throw notSpark(
    `Spark's ${name} does not take ${typeName(left)} and ${typeName(right)}.`,
    "CAST them to numbers.",
  );
}

/** Beside a decimal, an integer that is written out has only as many digits as it needs. */
function decimalOperand(value: Typed, other: Typed): Decimal {
  const { type, literal, isWritten } = value;
  const own =
    isWritten === true && type.kind !== "byte" && isIntegral(type)
      ? decimalOf(literal?.replace("-", "").length ?? 0, 0)
      : (asDecimal(type) ?? asDecimal(other.type) ?? decimalOf(1, 0));
  return { sql: type.kind === "decimal" ? value.sql : converted(value.sql, own).sql, type: own };
}

/** Both operands have the type `type`, and a divisor is not zero. DuckDB fails on an overflow, as Spark does. */
function plainSql(operator: Operator, one: string, other: string, type: SparkType, isTry: boolean): string {
  // The least integer cannot be divided by -1 in DuckDB, even for the remainder.
  const remainder = (dividend: string): string =>
    isIntegral(type)
      ? `(${dividend} % CASE WHEN ${other} = -1 THEN 1 ELSE ${other} END)`
      : `(${dividend} % ${other})`;
  if (operator === "%") return remainder(one);
  if (operator === "pmod")
    return bind(
      remainder(one),
      (rest) => `CASE WHEN ${rest} < 0 THEN ${remainder(wrappedSum(rest, other, type))} ELSE ${rest} END`,
    );
  if (operator === "div") return `${one} // ${other}`;
  return isTry && isIntegral(type)
    ? `TRY_CAST(CAST(${one} AS HUGEINT) ${operator} ${other} AS ${engineType(type)})`
    : `${one} ${operator} ${other}`;
}

/** A sum as Java gives it: ints and longs wrap around, and smaller types widen. */
function wrappedSum(one: string, other: string, type: SparkType): string {
  if (!isIntegral(type)) return `(${one} + ${other})`;
  return wrapped(`CAST(${one} AS HUGEINT) + ${other}`, type.kind === "long" ? LONG : INT);
}

function unlessZero(result: Typed, one: string, divisor: Typed, isTry: boolean): Typed {
  const fail = isTry
    ? "NULL"
    : errorSql("Division by zero.", "Use try_divide or try_mod to get null instead.");
  const sql = `CASE WHEN ${divisor.sql} <> 0 THEN ${result.sql} WHEN ${divisor.sql} = 0 AND ${one} IS NOT NULL THEN ${fail} END`;
  return converted(sql, result.type, result.inDuckDb);
}

function ofDecimals(call: Call, operator: Operator, left: Typed, right: Typed, isTry: boolean): Typed {
  const result = decimalArithmetic(call, operator, decimalOperand(left, right), decimalOperand(right, left));
  if (isTry || !result.mayOverflow) return result;
  const fail = errorSql(
    `A result of ${call.name} does not fit in ${typeName(result.type)}.`,
    "CAST an operand to double, or to a decimal with a shorter fraction.",
  );
  const sql = `CASE WHEN ${left.sql} IS NOT NULL AND ${right.sql} IS NOT NULL THEN coalesce(${result.sql}, ${fail}) END`;
  return converted(sql, result.type, result.inDuckDb);
}

function ofNumbers(call: Call, operator: Operator, left: Typed, right: Typed, isTry: boolean): Typed {
  const type = operandType(call.name, operator, left.type, right.type);
  const mayDivideByZero = DIVISIONS.includes(operator) && !(Math.abs(Number(right.literal ?? 0)) > 1e-30);
  if (type.kind === "decimal") {
    const result = ofDecimals(call, operator, left, right, isTry);
    return mayDivideByZero ? unlessZero(result, left.sql, right, isTry) : result;
  }
  const convert = isTry ? tryCast : cast;
  // Text beside an integer must be an integer, even in a division.
  const operands = [left, right].map((value) => {
    if (value.type.kind !== "string") return convert(value, type, call);
    const number = convert(value, commonType(call.name, [left.type, right.type]), call);
    return { ...convert(number, type, call), inDuckDb: undefined };
  });
  // Beside a float, DuckDB narrows the other operand. It divides a double by zero without an error.
  const isAlike =
    operands.every(({ inDuckDb }) => inDuckDb === "same") &&
    (type.kind === "float" || [left, right].every((value) => value.type.kind !== "float")) &&
    operator !== "/" &&
    (isIntegral(type) || !mayDivideByZero);
  return bindAll(operands, ([one = left, other = right]) => {
    const result = converted(
      plainSql(operator, one.sql, other.sql, type, isTry),
      type,
      isAlike ? "same" : undefined,
    );
    return mayDivideByZero ? unlessZero(result, one.sql, other, isTry) : result;
  });
}

function binary(operator: Operator, isTry = false): SparkFunction {
  return {
    takes: "any, any",
    translate: (call, left, right) =>
      (operator === "%" || operator === "pmod"
        ? undefined
        : timeArithmetic({ ...call, name: operator }, left, right, isTry)) ??
      ofNumbers(call, operator, left, right, isTry),
  };
}

const SIGNED = "numeric|year-month|day-time";

export const ARITHMETIC: Functions = {
  "+": binary("+"),
  "-": binary("-"),
  "*": binary("*"),
  "/": binary("/"),
  "%, mod": binary("%"),
  div: binary("div"),
  pmod: binary("pmod"),
  try_add: binary("+", true),
  try_subtract: binary("-", true),
  try_multiply: binary("*", true),
  try_divide: binary("/", true),
  try_mod: binary("%", true),
  negative: {
    takes: `${SIGNED}|interval`,
    translate: (_, { sql, type }) => converted(`- ${operandSql(sql)}`, type, "same"),
  },
  positive: { takes: `${SIGNED}|interval`, translate: (_, { sql, type }) => typed(sql, type, "same") },
  abs: {
    takes: SIGNED,
    translate: (_, { sql, type }) =>
      converted(isNumeric(type) ? `abs(${sql})` : `greatest(${sql}, - ${sql})`, type, "same"),
  },
};
