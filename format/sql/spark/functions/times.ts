// The clocks, and functions that move, cut or count dates and timestamps.
import { civilFromDays } from "../../../base/time";
import { floorDivSql, instantOf, later, localTime, onClock } from "../calendar/clocks";
import { UNIT_SIZES, intervalSql } from "../calendar/intervals";
import { DAY_NAMES } from "../calendar/patterns";
import { startOfDay } from "../calendar/time-text";
import { MICROS_PER_DAY, fixedOffset, toInstants, toLocal } from "../calendar/zones";
import { errorSql, notSpark } from "../values/errors";
import { type Typed, converted, literalOf, typed } from "../values/typed";
import {
  BOOLEAN,
  DATE,
  DOUBLE,
  INT,
  type IntervalType,
  LONG,
  type SparkType,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  intervalOf,
} from "../values/types";
import { bind, bindAll } from "../values/variables";
import { type Call, type Functions, type SparkFunction, sqlFunction } from "./definition";
import { plusDays, plusMonths, timestampPlus } from "./time-arithmetic";

/** For each unit: the names that Spark takes for it. */
const DATE_UNITS = { year: "year yyyy yy", quarter: "quarter", month: "month mm mon", week: "week" };
const CLOCK_UNITS = {
  day: "day dd",
  hour: "hour",
  minute: "minute",
  second: "second",
  millisecond: "millisecond",
  microsecond: "microsecond",
};

/** The units of timestampadd, in months or microseconds. */
const STEPS = new Map([
  ...Object.entries(UNIT_SIZES),
  ...Object.entries({
    quarter: 3n,
    week: 7n * MICROS_PER_DAY,
    dayofyear: MICROS_PER_DAY,
    millisecond: 1000n,
    microsecond: 1n,
  }),
]);

/** The result for the unit that `name` names, and null for any other. */
function byUnit(
  name: Typed,
  units: Readonly<Record<string, string>>,
  type: SparkType,
  sqlOf: (unit: string) => string,
): Typed {
  const entries = Object.entries(units).map(([unit, names]) => ({ unit, names: names.split(" ") }));
  if (name.literal !== undefined) {
    const found = entries.find(({ names }) => names.includes(name.literal?.toLowerCase() ?? ""));
    return found === undefined ? literalOf(null, type) : converted(sqlOf(found.unit), type);
  }
  const cases = entries.map(
    ({ unit, names }) => `WHEN lower(${name.sql}) IN ('${names.join("', '")}') THEN ${sqlOf(unit)}`,
  );
  return converted(`CASE ${cases.join(" ")} END`, type);
}

function truncatedTime(call: Call, name: Typed, time: Typed): Typed {
  const result = byUnit(name, { ...DATE_UNITS, ...CLOCK_UNITS }, TIMESTAMP, (unit) => {
    const cut = (local: string): string => `date_trunc('${unit}', ${local})`;
    return unit in DATE_UNITS ? instantOf(cut(localTime(time.sql, call)), call) : onClock(time, call, cut);
  });
  const isSame =
    fixedOffset(call.zone) === 0 &&
    Object.hasOwn({ ...DATE_UNITS, ...CLOCK_UNITS }, name.literal?.toLowerCase() ?? "");
  return { ...result, literal: undefined, inDuckDb: isSame ? "same" : undefined };
}

function clock(type: SparkType): SparkFunction {
  return { takes: "", translate: (call) => converted(localTime("now()", call), type, "same") };
}

function addDays(sign: string): SparkFunction {
  return {
    takes: "date, =int|byte|short|string",
    translate: (call, date, days) => plusDays(date, sign, days, call),
  };
}

function sinceEpoch(micros: number): SparkFunction {
  return sqlFunction("=timestamp", LONG, (time) => floorDivSql(`epoch_us(${time})`, micros));
}

function nextDay(_: Call, date: Typed, name: Typed): Typed {
  const failure = errorSql("{} is not a day of the week.", "Write it as Monday, Mon or Mo.", name.sql);
  const cases = DAY_NAMES.map((day, at) => {
    const spellings = [day.slice(0, 2), day.slice(0, 3), day].map((each) => `'${each.toUpperCase()}'`);
    return `WHEN upper(${name.sql}) IN (${spellings.join(", ")}) THEN ${at + 1}`;
  });
  const wanted = `CASE WHEN ${date.sql} IS NULL OR ${name.sql} IS NULL THEN NULL ${cases.join(" ")} ELSE ${failure} END`;
  return typed(`${date.sql} + CAST((${wanted} - isodow(${date.sql}) + 6) % 7 + 1 AS INTEGER)`, DATE);
}

/** Whole if both are on the same day of the month, or on its last. Otherwise a month counts 31 days. */
function monthsBetween(zone: string, end: bigint, start: bigint, isRounded: boolean): number {
  const placeOf = (instant: bigint): { months: number; day: number; isLast: boolean; seconds: number } => {
    const midnight = startOfDay(toLocal(instant, zone));
    const days = Number(midnight / MICROS_PER_DAY);
    const { year, month, day } = civilFromDays(days);
    const seconds = Number((instant - toInstants(midnight, zone)[0]) / 1_000_000n);
    return { months: year * 12 + month, day, isLast: civilFromDays(days + 1).day === 1, seconds };
  };
  const [one, other] = [placeOf(end), placeOf(start)];
  const months = one.months - other.months;
  if (one.day === other.day || (one.isLast && other.isLast)) return months;
  const exact = months + ((one.day - other.day) * 86_400 + one.seconds - other.seconds) / (31 * 86_400);
  return isRounded ? Math.round(exact * 1e8) / 1e8 + 0 : exact;
}

function stepOf({ name }: Call, { literal }: Typed): readonly [IntervalType, bigint] {
  const unit = literal?.toLowerCase() ?? "";
  const size = name === "timestampdiff" && unit === "dayofyear" ? undefined : STEPS.get(unit);
  if (size === undefined)
    throw notSpark(`Spark's ${name} has no such unit.`, "Name one such as DAY or HOUR, with no quotes.");
  return [/^(year|quarter|month)$/.test(unit) ? intervalOf("month") : intervalOf("second"), size];
}

function timestampAdd(call: Call, unit: Typed, count: Typed, time: Typed): Typed {
  const [type, size] = stepOf(call, unit);
  // Unlike an interval of hours, these are all time that passes.
  if (type.kind === "day-time" && size < MICROS_PER_DAY)
    return typed(later(time, `${count.sql} * ${size}`), time.type);
  return bindAll([typed(intervalSql(`${count.sql} * ${size}`, type), type)], ([step = count]) =>
    typed(timestampPlus(time, "+", step, call).sql, time.type),
  );
}

/** The whole units between what the clocks show. */
function timestampDiff(call: Call, unit: Typed, start: Typed, end: Typed): Typed {
  const [type, size] = stepOf(call, unit);
  const sql = bind(localTime(start.sql, call), (from) =>
    bind(localTime(end.sql, call), (to) => {
      if (type.kind === "day-time") return `((epoch_us(${to}) - epoch_us(${from})) // ${size})`;
      // The last day counts only if it is whole. Then each month is given 32 days, so that division drops a part of one.
      const lastDay = `(CAST(${from} AS DATE) + CAST((epoch_us(${to}) - epoch_us(${from})) // ${MICROS_PER_DAY} AS INTEGER))`;
      const place = (day: string): string => `((year(${day}) * 12 + month(${day})) * 32 + day(${day}))`;
      return bind(lastDay, (last) => `((${place(last)} - ${place(from)}) // ${32n * size})`);
    }),
  );
  return converted(sql, LONG);
}

export const TIMES: Functions = {
  "now, current_timestamp": sqlFunction("", TIMESTAMP, () => "now()", "same"),
  "current_date, curdate": clock(DATE),
  localtimestamp: clock(TIMESTAMP_NTZ),
  current_timezone: { takes: "", translate: ({ zone }) => literalOf(zone) },
  "date_add, dateadd": addDays("+"),
  date_sub: addDays("-"),
  "datediff, date_diff": sqlFunction("date, date", INT, (end, start) => `${end} - ${start}`),
  add_months: { takes: "date, int", translate: (_, date, months) => plusMonths(date, "+", months) },
  last_day: sqlFunction("date", DATE, (date) => `last_day(${date})`, "same"),
  trunc: {
    takes: "date, string",
    translate: (_, date, name) =>
      byUnit(name, DATE_UNITS, DATE, (unit) => `date_trunc('${unit}', ${date.sql})`),
  },
  date_trunc: { takes: "string, timestamp", translate: truncatedTime },
  next_day: { takes: "date, string", translate: nextDay },
  months_between: {
    takes: "timestamp, timestamp, boolean?",
    translate: (call, end, start, isRounded = literalOf("true", BOOLEAN)) =>
      call.native(
        {
          name: `months_between in ${call.zone}`,
          gives: DOUBLE,
          compute: monthsBetween.bind(undefined, call.zone),
        },
        end,
        start,
        isRounded,
      ),
  },
  timestampadd: { takes: "=string!, long, any-timestamp", translate: timestampAdd },
  timestampdiff: { takes: "=string!, timestamp, timestamp", translate: timestampDiff },
  unix_date: sqlFunction("=date", INT, (date) => `${date} - DATE '1970-01-01'`),
  date_from_unix_date: {
    takes: "int",
    translate: (call, days) => plusDays(literalOf("1970-01-01", DATE), "+", days, call),
  },
  unix_seconds: sinceEpoch(1e6),
  unix_millis: sinceEpoch(1e3),
  unix_micros: sqlFunction("=timestamp", LONG, (time) => `epoch_us(${time})`),
};
