// The clocks, and functions that move, cut or count dates and timestamps.
import { floorDivSql, instantOf, localTime, onClock } from "../calendar/clocks";
import { fixedOffset } from "../calendar/zones";
import { cast } from "../casts/cast";
import { type Typed, converted, literalOf, typed } from "../values/typed";
import { DATE, INT, LONG, type SparkType, TIMESTAMP, TIMESTAMP_NTZ } from "../values/types";
import { type Call, type Functions, type SparkFunction, sqlFunction } from "./definition";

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
    translate: (call, date, days) => typed(`${date.sql} ${sign} ${cast(days, INT, call).sql}`, DATE, "same"),
  };
}

function sinceEpoch(micros: number): SparkFunction {
  return sqlFunction("=timestamp", LONG, (time) => floorDivSql(`epoch_us(${time})`, micros));
}

export const TIMES: Functions = {
  "now, current_timestamp": sqlFunction("", TIMESTAMP, () => "now()", "same"),
  "current_date, curdate": clock(DATE),
  localtimestamp: clock(TIMESTAMP_NTZ),
  current_timezone: { takes: "", translate: ({ zone }) => literalOf(zone) },
  "date_add, dateadd": addDays("+"),
  date_sub: addDays("-"),
  "datediff, date_diff": sqlFunction("date, date", INT, (end, start) => `${end} - ${start}`),
  add_months: sqlFunction("date, int", DATE, (date, months) => `${date} + to_months(${months})`),
  last_day: sqlFunction("date", DATE, (date) => `last_day(${date})`, "same"),
  trunc: {
    takes: "date, string",
    translate: (_, date, name) =>
      byUnit(name, DATE_UNITS, DATE, (unit) => `date_trunc('${unit}', ${date.sql})`),
  },
  date_trunc: { takes: "string, timestamp", translate: truncatedTime },
  to_date: { takes: "any", translate: (call, value) => cast(value, DATE, call) },
  unix_date: sqlFunction("=date", INT, (date) => `${date} - DATE '1970-01-01'`),
  date_from_unix_date: sqlFunction("int", DATE, (days) => `DATE '1970-01-01' + ${days}`),
  unix_seconds: sinceEpoch(1e6),
  unix_millis: sinceEpoch(1e3),
  unix_micros: sqlFunction("=timestamp", LONG, (time) => `epoch_us(${time})`),
};
