// The arithmetic operators, on dates, timestamps and intervals.
import { clockOf, later, onClock } from "../calendar/clocks";
import { amountSql, heldAmount, intervalSql, monthsSql } from "../calendar/intervals";
import { MICROS_PER_DAY, fixedOffset } from "../calendar/zones";
import { cast } from "../casts/cast";
import { roundedQuotient } from "../casts/digits";
import { FAR_TIME } from "../casts/times";
import { commonType } from "../values/coercion";
import { errorSql, notSpark, untranslated, untranslatedSql } from "../values/errors";
import { type Environment, type Typed, converted, literalOf, typed } from "../values/typed";
import {
  DATE,
  DOUBLE,
  INT,
  type IntervalType,
  LONG,
  type SparkType,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  intervalOf,
  isAnsiInterval,
  isDatetime,
  isNumeric,
  typeName,
} from "../values/types";
import { bind } from "../values/variables";
import type { Call } from "./definition";

function isInterval(type: SparkType): boolean {
  return isAnsiInterval(type) || type.kind === "interval";
}

/** Spark's dates go further than DuckDB's, and then wrap around. So a step of more than `most` is refused. */
function nearStep({ sql, isConstant }: Typed, most: number): string {
  if (isConstant === true) return sql;
  return bind(
    sql,
    (step) =>
      `(CASE WHEN ${step} NOT BETWEEN -${most} AND ${most} THEN ${untranslatedSql(FAR_TIME)} ELSE ${step} END)`,
  );
}

export function plusDays(date: Typed, sign: string, days: Typed, call: Call): Typed {
  return typed(`${date.sql} ${sign} ${nearStep(cast(days, INT, call), 2e9)}`, DATE, "same");
}

export function plusMonths(date: Typed, sign: string, months: Typed): Typed {
  return converted(`${date.sql} ${sign} to_months(${nearStep(months, 3e6)})`, DATE, "same");
}

/** Whole days move the clock, and the rest is time that passes. The two differ where the offset changes. */
function plusDaysAndMicros(time: Typed, days: string, micros: string, environment: Environment): string {
  const moved = onClock(time, environment, (local) => `(${local} + to_days(CAST(${days} AS INTEGER)))`);
  return later(typed(moved, time.type), micros);
}

/** `time` is a timestamp of either kind. */
export function timestampPlus(time: Typed, sign: string, interval: Typed, environment: Environment): Typed {
  const { sql, type } = interval;
  const isSteady = time.type.kind !== "timestamp" || fixedOffset(environment.zone) !== undefined;
  const agreement = isSteady ? "same" : undefined;
  if (type.kind === "day-time") {
    const moved = bind(`(${sign}epoch_us(${sql}))`, (micros) =>
      isSteady
        ? later(time, micros)
        : plusDaysAndMicros(
            time,
            `${micros} // ${MICROS_PER_DAY}`,
            `${micros} % ${MICROS_PER_DAY}`,
            environment,
          ),
    );
    return typed(moved, time.type, agreement);
  }
  const months = `to_months(CAST(${monthsSql(sql)} AS INTEGER))`;
  const moved = typed(
    onClock(time, environment, (local) => `(${local} ${sign} ${months})`),
    time.type,
    agreement,
  );
  if (type.kind === "year-month") return moved;
  const micros = `${sign}epoch_us(${sql} - ${months} - to_days(CAST(day(${sql}) AS INTEGER)))`;
  return typed(plusDaysAndMicros(moved, `${sign}day(${sql})`, `(${micros})`, environment), time.type);
}

function plusInterval(time: Typed, sign: string, interval: Typed, call: Call): Typed | undefined {
  const { sql, type } = interval;
  if (time.type.kind === "date") {
    if (type.kind === "day-time" && type.to === "day")
      return typed(
        `${time.sql} ${sign} CAST(epoch_us(${sql}) // ${MICROS_PER_DAY} AS INTEGER)`,
        DATE,
        "same",
      );
    if (type.kind === "year-month")
      return plusMonths(time, sign, { ...interval, ...converted(monthsSql(sql), INT) });
    if (type.kind === "interval") {
      const failure = errorSql(
        "An interval with hours, minutes or seconds cannot be added to a date.",
        "CAST the date to a timestamp.",
      );
      const hasClock = `${time.sql} IS NOT NULL AND (hour(${sql}) <> 0 OR minute(${sql}) <> 0 OR microsecond(${sql}) <> 0)`;
      return converted(`CASE WHEN ${hasClock} THEN ${failure} ELSE ${time.sql} ${sign} ${sql} END`, DATE);
    }
    return timestampPlus(cast(time, TIMESTAMP, call), sign, interval, call);
  }
  if (isDatetime(time.type)) return timestampPlus(time, sign, interval, call);
  if (time.type.kind !== "string" || type.kind === "year-month") return undefined;
  return cast(timestampPlus(cast(time, TIMESTAMP, call), sign, interval, call), time.type, call);
}

/** Spark subtracts what the clocks show, so a day on which they change still counts 24 hours. */
function timeBetween(left: Typed, right: Typed, call: Call): Typed | undefined {
  if (![left, right].every(({ type }) => isDatetime(type) || ["string", "void"].includes(type.kind)))
    return undefined;
  const isLocal = [left, right].some(({ type }) => type.kind === "timestamp_ntz");
  const type = isLocal ? TIMESTAMP_NTZ : commonType("-", [left.type, right.type]);
  const [end, start] = [left, right].map((each) => `epoch_us(${clockOf(cast(each, type, call), call)})`);
  return typed(
    `to_microseconds(${end} - ${start})`,
    intervalOf("day", type.kind === "date" ? "day" : "second"),
  );
}

function sumOfIntervals(left: Typed, sign: string, right: Typed, call: Call, isTry: boolean): Typed {
  const type = commonType(sign, [left.type, right.type]);
  const [one, other] = [left, right].map(
    (each) => (isInterval(each.type) ? each : cast(each, type, call)).sql,
  );
  if (!isTry || !isAnsiInterval(type)) return typed(`${one} ${sign} ${other}`, type, "same");
  const [first, second] = [one, other].map((sql = "") => amountSql({ sql, type }));
  return typed(intervalSql(`CAST(${first} AS HUGEINT) ${sign} ${second}`, type, isTry), type);
}

function sum(left: Typed, sign: string, right: Typed, call: Call, isTry: boolean): Typed | undefined {
  if ([left, right].every(({ type }) => isInterval(type) || type.kind === "void"))
    return sumOfIntervals(left, sign, right, call, isTry);
  if (isTry && [left, right].some(({ type }) => type.kind === "string"))
    throw untranslated("try_add or try_subtract of a time that is text");
  if (isInterval(right.type)) return plusInterval(left, sign, right, call);
  if (sign === "+" && isInterval(left.type)) return plusInterval(right, sign, left, call);
  const [date, days] = sign === "+" && left.type.kind !== "date" ? [right, left] : [left, right];
  if (date.type.kind === "date" && ["byte", "short", "int"].includes(days.type.kind))
    return plusDays(date, sign, days, call);
  // Spark takes a null that is added to a time for a day-time interval.
  const time = [left, right].find(({ type }) => isDatetime(type));
  if (sign === "+" && time !== undefined && [left, right].some(({ type }) => type.kind === "void"))
    return literalOf(null, time.type.kind === "date" ? TIMESTAMP : time.type);
  return sign === "-" ? timeBetween(left, right, call) : undefined;
}

/** Null if the result is too large, or is no number. */
function scaledAmount(
  amount: bigint,
  isProduct: boolean,
  factor: number | bigint,
  scale: number,
): bigint | null {
  if (typeof factor === "bigint") {
    const unit = 10n ** BigInt(scale);
    if (isProduct) return roundedQuotient(amount * factor, unit);
    return factor === 0n ? null : roundedQuotient(amount * unit, factor);
  }
  const result = isProduct ? Number(amount) * factor : Number(amount) / factor;
  return Number.isFinite(result) ? BigInt(Math.sign(result) * Math.round(Math.abs(result))) : null;
}

function scaled(
  interval: Typed,
  given: Typed,
  call: Call,
  isProduct: boolean,
  isTry: boolean,
): Typed | undefined {
  if (!isInterval(interval.type) || !(isNumeric(given.type) || ["string", "void"].includes(given.type.kind)))
    return undefined;
  if (interval.type.kind === "interval")
    throw untranslated("multiplying or dividing the result of make_interval");
  const gives: IntervalType =
    interval.type.kind === "year-month" ? intervalOf("year", "month") : intervalOf("day", "second");
  const isWhole = ["byte", "short", "int", "long"].includes(given.type.kind);
  if (isWhole && isProduct && !isTry)
    return typed(intervalSql(`${amountSql(interval)} * ${given.sql}`, gives), gives, "same");
  const factor = isNumeric(given.type) ? given : cast(given, DOUBLE, call);
  const scale = factor.type.kind === "decimal" ? factor.type.scale : 0;
  const compute = (amount: number | bigint, by: number | bigint): number | bigint | null => {
    const result = scaledAmount(BigInt(amount), isProduct, isWhole ? BigInt(by) : by, scale);
    return result === null ? null : heldAmount(result, gives);
  };
  const { sql } = call.native(
    { name: isProduct ? "interval times" : "interval over", gives, compute },
    interval,
    factor,
  );
  if (isTry) return typed(sql, gives);
  const failure = errorSql(
    `An interval cannot be ${isProduct ? "multiplied" : "divided"} by {}.`,
    `Use try_${isProduct ? "multiply" : "divide"} to get null.`,
    factor.sql,
  );
  return typed(
    `CASE WHEN ${interval.sql} IS NOT NULL AND ${factor.sql} IS NOT NULL THEN coalesce(${sql}, ${failure}) END`,
    gives,
  );
}

function quotient(left: Typed, right: Typed): Typed | undefined {
  if (!isAnsiInterval(left.type) || left.type.kind !== right.type.kind) return undefined;
  const [dividend, divisor] = [amountSql(left), amountSql(right)];
  const failure = errorSql("Division by an interval of zero.", "Leave out such rows, or use nullif.");
  return converted(
    `CASE WHEN ${left.sql} IS NOT NULL AND ${divisor} = 0 THEN ${failure} ELSE ${dividend} // ${divisor} END`,
    LONG,
  );
}

/** `call.name` is the operator. Undefined if neither operand is a date, a timestamp or an interval. */
export function timeArithmetic(call: Call, left: Typed, right: Typed, isTry = false): Typed | undefined {
  const { name } = call;
  if (![left, right].some(({ type }) => isDatetime(type) || isInterval(type))) return undefined;
  let result: Typed | undefined;
  if (name === "+" || name === "-") result = sum(left, name, right, call, isTry);
  else if (name === "*")
    result = scaled(left, right, call, true, isTry) ?? scaled(right, left, call, true, isTry);
  else if (name === "/") result = scaled(left, right, call, false, isTry);
  else if (name === "div") result = quotient(left, right);
  if (result !== undefined) return result;
  throw notSpark(
    `Spark has no ${name} for ${typeName(left.type)} and ${typeName(right.type)}.`,
    "Add or subtract an interval, such as INTERVAL 1 DAY, or CAST a number of days to INT.",
  );
}
