// Sums and averages.
import { amountSql, intervalSql } from "../calendar/intervals";
import { cast } from "../casts/cast";
import { unscaledSql } from "../casts/digits";
import { errorSql } from "../values/errors";
import { type Typed, converted, typed } from "../values/typed";
import {
  DOUBLE,
  type DecimalType,
  INT,
  type IntervalType,
  LONG,
  type SparkType,
  decimalOf,
  engineType,
  intervalOf,
  isAnsiInterval,
  isIntegral,
  typeName,
} from "../values/types";
import { bind } from "../values/variables";
import { type Decimal, boundedDecimal, decimalQuotient } from "./decimals";
import { type Call, type Functions, aggregateFunction } from "./definition";

const TAKES = "numeric|year-month|day-time";
const COUNT_TYPE = decimalOf(19, 0);
/** Spark's optimizer averages decimals of up to so many digits as doubles, which can change the last digit. */
const MOST_DIGITS_AS_DOUBLE = 11;

/** `attempt` is null where it overflows, which is an error unless the function is one of the try_ family. */
function checked({ name }: Call, total: string, type: SparkType, attempt: (total: string) => string): string {
  if (name.startsWith("try_")) return bind(total, attempt);
  const fail = errorSql(`The ${name} does not fit in ${typeName(type)}.`, "CAST the values to double.");
  return bind(total, (sum) => `CASE WHEN ${sum} IS NOT NULL THEN coalesce(${attempt(sum)}, ${fail}) END`);
}

/** DuckDB adds integers and decimals in 128 bits. */
function exactSum(call: Call, sql: string, type: SparkType): string {
  const total = `(${call.aggregate("sum", [sql])})`;
  return checked(call, total, type, (sum) => `TRY_CAST(${sum} AS ${engineType(type)})`);
}

function intervalSum(call: Call, sql: string, type: IntervalType): string {
  return exactSum(call, amountSql({ sql, type }), type.kind === "day-time" ? LONG : INT);
}

function decimalSum(call: Call, sql: string, { precision, scale }: DecimalType): Decimal {
  const type = boundedDecimal(precision + 10, scale);
  return { sql: converted(exactSum(call, sql, type), type).sql, type };
}

function sumOf(call: Call, { sql, type }: Typed): Typed {
  if (isAnsiInterval(type)) return typed(intervalSql(intervalSum(call, sql, type), type), type);
  if (type.kind === "decimal") return { ...decimalSum(call, sql, type), inDuckDb: "same" };
  return isIntegral(type)
    ? converted(exactSum(call, sql, LONG), LONG, "same")
    : converted(call.aggregate("sum", [sql]), DOUBLE, "same");
}

function meanOfDoubles(call: Call, sql: string, isDistinctLong: boolean): string {
  // Longs that differ can be equal as doubles.
  return call.aggregate("avg", [isDistinctLong ? sql : `CAST(${sql} AS DOUBLE)`]);
}

function quotientOf(call: Call, total: Decimal, counted: string, type: DecimalType): string {
  const count = converted(call.aggregate("count", [counted]), COUNT_TYPE);
  return checked(call, total.sql, type, (sum) =>
    bind(
      count.sql,
      (rows) => decimalQuotient(call, { ...total, sql: sum }, { sql: rows, type: COUNT_TYPE }, type).sql,
    ),
  );
}

function averageOf(call: Call, { sql, type }: Typed): Typed {
  if (isAnsiInterval(type)) {
    const total = { sql: converted(intervalSum(call, sql, type), COUNT_TYPE).sql, type: COUNT_TYPE };
    const gives = type.kind === "day-time" ? intervalOf("day", "second") : intervalOf("year", "month");
    return typed(intervalSql(quotientOf(call, total, sql, COUNT_TYPE), gives), gives);
  }
  if (type.kind !== "decimal")
    return converted(meanOfDoubles(call, sql, call.isDistinct && type.kind === "long"), DOUBLE, "same");
  const gives = boundedDecimal(type.precision + 4, type.scale + 4);
  if (type.precision > MOST_DIGITS_AS_DOUBLE)
    return converted(quotientOf(call, decimalSum(call, sql, type), sql, gives), gives);
  const mean = typed(`(${meanOfDoubles(call, unscaledSql(sql, type), false)} / 1e${type.scale})`, DOUBLE);
  return cast(mean, gives, call);
}

/** The average of one argument, over the rows in which the other is not null. */
function pairedAverage(call: Call, value: Typed, other: Typed): Typed {
  return averageOf(call, typed(`(CASE WHEN ${other.sql} IS NOT NULL THEN ${value.sql} END)`, value.type));
}

export const SUMS: Functions = {
  "sum, try_sum": aggregateFunction(TAKES, sumOf),
  "avg, mean, try_avg": aggregateFunction(TAKES, averageOf),
  regr_avgx: aggregateFunction("numeric, numeric", (call, y, x) => pairedAverage(call, x, y)),
  regr_avgy: aggregateFunction("numeric, numeric", pairedAverage),
};
