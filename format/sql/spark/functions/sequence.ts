// Arrays of evenly spaced numbers, dates or times.
import { invalid } from "../../../base/errors";
import { commonType } from "../values/coercion";
import { errorSql, notSpark, untranslated, untranslatedSql } from "../values/errors";
import { type Typed, converted } from "../values/typed";
import { arrayOf, isAnsiInterval, isDatetime, isIntegral, typeName } from "../values/types";
import { bind } from "../values/variables";
import type { Call, SparkFunction } from "./definition";

/** A longer array would exhaust memory before it failed. */
export const MOST_ELEMENTS = 10_000_000;

const TOO_LONG = "a sequence of more than ten million elements";
const WRONG_WAY = "The step of sequence does not lead from its start to its end.";
const WRONG_WAY_REMEDY = "Change the step's sign, or leave the step out.";
const DAY = 86_400_000_000n;

function numbers(
  start: string,
  end: string,
  given = `(CASE WHEN ${start} <= ${end} THEN 1 ELSE -1 END)`,
): string {
  const span = `(CAST(${end} AS HUGEINT) - ${start})`;
  return bind(
    given,
    (step) => `CASE WHEN ${span} + ${step} IS NULL THEN NULL WHEN ${span} = 0 THEN [${start}]
      WHEN sign(${span}) <> sign(${step}) THEN ${errorSql(WRONG_WAY, WRONG_WAY_REMEDY)}
      WHEN ${span} // ${step} >= ${MOST_ELEMENTS} THEN ${untranslatedSql(TOO_LONG)}
      ELSE generate_series(CAST(${start} AS BIGINT), ${end}, ${step}) END`,
  );
}

/** A day that the month lacks becomes its last. */
function plusMonths(micros: bigint, months: number): bigint {
  const time = ((micros % DAY) + DAY) % DAY;
  const date = new Date(Number((micros - time) / 1000n));
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months + 1, 0);
  date.setUTCDate(Math.min(day, date.getUTCDate()));
  if (Number.isNaN(date.getTime())) throw untranslated("a sequence of such distant dates");
  return BigInt(date.getTime()) * 1000n + time;
}

/** A step is months if it is a number, and else microseconds. */
function instants(start: bigint, end: bigint, step: number | bigint): bigint[] {
  if (start === end) return [start];
  if (start < end ? step <= 0 : step >= 0) throw invalid(WRONG_WAY, WRONG_WAY_REMEDY);
  if (typeof step === "bigint" && (end - start) / step >= MOST_ELEMENTS) throw untranslated(TOO_LONG);
  const found: bigint[] = [];
  for (let next = start; start < end ? next <= end : next >= end;) {
    found.push(next);
    next = typeof step === "bigint" ? next + step : plusMonths(start, step * found.length);
  }
  return found;
}

function times(call: Call, start: Typed, ...rest: Typed[]): Typed {
  const { kind } = start.type;
  const isZoned = kind === "timestamp" && call.zone !== "UTC";
  function compute(from: number | bigint, to: number | bigint, given?: number | bigint): (number | bigint)[] {
    const step = given ?? (from <= to ? DAY : -DAY);
    if (isZoned && (typeof step === "number" || step / DAY !== 0n))
      throw untranslated("a sequence of timestamps a day or more apart, in a time zone other than UTC,");
    if (kind !== "date") return instants(BigInt(from), BigInt(to), step);
    if (typeof step === "bigint" && (step === 0n || step % DAY !== 0n))
      throw untranslated("a sequence of dates whose step is not whole days");
    return instants(BigInt(from) * DAY, BigInt(to) * DAY, step).map((micros) => Number(micros / DAY));
  }
  return call.native({ name: `sequence ${call.zone}`, gives: arrayOf(start.type), compute }, start, ...rest);
}

export const sequence: SparkFunction = {
  takes: "any, any, any?",
  coerce({ name }, ...args) {
    const step = args[2]?.type;
    if (step?.kind === "interval") throw untranslated("sequence with a step of months and days together");
    const isTimed = step !== undefined && isAnsiInterval(step);
    const bounds = args.slice(0, isTimed ? 2 : 3);
    const type = commonType(
      name,
      bounds.map((arg) => arg.type),
    );
    if (isIntegral(type) ? !isTimed : isDatetime(type) && bounds.length === 2) return bounds.map(() => type);
    throw notSpark(
      `sequence cannot step through ${typeName(type)}${step ? ` by ${typeName(step)}` : ""}.`,
      "Give whole numbers, or two dates or timestamps and an interval.",
    );
  },
  translate: (call, start, end, ...step) =>
    isIntegral(start.type)
      ? converted(numbers(start.sql, end.sql, step[0]?.sql), arrayOf(start.type))
      : times(call, start, end, ...step),
};
