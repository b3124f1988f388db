// Functions that make dates, timestamps and intervals from numbers, or move a time to another zone.
import { invalid } from "../../../base/errors";

import { instantOf, localTime } from "../calendar/clocks";
import { UNIT_SIZES, intervalSql } from "../calendar/intervals";
import { dayOf } from "../calendar/time-text";
import { MICROS_PER_DAY, toInstants, toLocal, zoneNamed } from "../calendar/zones";
import { cast } from "../casts/cast";
import { heldTime, timeOfFloating, timeOfTicks } from "../casts/times";
import { errorSql, notSpark } from "../values/errors";
import { type Typed, converted, literalOf, typed } from "../values/typed";
import {
  DATE,
  INT,
  STRING,
  type SparkType,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  decimalOf,
  intervalOf,
  isFloating,
  isIntegral,
} from "../values/types";
import { type Call, type Functions, type SparkFunction, sqlFunction } from "./definition";

const SECONDS = decimalOf(18, 6);
const IN_UTC = { zone: "UTC" };

function knownZone(name: string): string {
  const zone = zoneNamed(name);
  if (zone !== undefined) return zone;
  throw invalid(
    `${name} is not a time zone.`,
    "Give a name such as 'Asia/Seoul', or an offset such as '+09:00'.",
  );
}

/** What clocks in one zone show, when those in another show `local`. */
function inOtherZone(call: Call, local: string, from: Typed, to: Typed): string {
  if (typeof from.literal === "string" && typeof to.literal === "string")
    return localTime(instantOf(local, { zone: knownZone(from.literal) }), { zone: knownZone(to.literal) });
  const compute = (time: bigint, source: string, target: string): bigint =>
    toLocal(toInstants(time, knownZone(source))[0], knownZone(target));
  const time = typed(local, TIMESTAMP_NTZ);
  return call.native({ name: "time in other zone", gives: TIMESTAMP_NTZ, compute }, time, from, to).sql;
}

/** These take an instant for what clocks in UTC show at it. */
function utcShift(isFromUtc: boolean): SparkFunction {
  return {
    takes: "timestamp, string",
    translate(call, time, zone) {
      const [from, to] = isFromUtc ? [literalOf("UTC"), zone] : [zone, literalOf("UTC")];
      return typed(instantOf(inOtherZone(call, localTime(time.sql, IN_UTC), from, to), IN_UTC), TIMESTAMP);
    },
  };
}

/** The year, month, day, hour and minute, and then the seconds in microseconds. Second 60 starts the next minute. */
function localOf(fields: readonly (number | bigint)[]): bigint | undefined {
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, micros = 0] = fields.map(Number);
  const days = dayOf(year, month, day);
  const isClock = hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && micros >= 0 && micros <= 60e6;
  if (days === undefined || !isClock) return undefined;
  return BigInt(days) * MICROS_PER_DAY + BigInt(hour * 3600e6 + minute * 60e6 + micros);
}

function timestampMaker(to: SparkType, isTry: boolean): SparkFunction {
  return {
    takes: `any, int?, int?, int?, int?, decimal|double?${to.kind === "timestamp" ? ", string?" : ""}`,
    coerce: (_, ...args) =>
      args.length === 1 ? [] : [INT, INT, INT, INT, INT, decimalOf(16, 6), STRING].slice(0, args.length),
    translate(call, ...args) {
      const [date, , , , , , zone = literalOf(call.zone)] = args;
      if (args.length === 1 && date?.type.kind === "date" && !/_[ln]tz/.test(call.name))
        return cast(date, to, call);
      if (args.length < 6)
        throw notSpark(`Spark's ${call.name} takes a year, month, day, hour, minute and second.`);
      const compute = (name: string, ...fields: (number | bigint)[]): bigint | null => {
        const local = localOf(fields);
        const known = knownZone(name);
        const time =
          local === undefined
            ? null
            : heldTime(to.kind === "timestamp" ? toInstants(local, known)[0] : local);
        if (time !== null || isTry) return time;
        throw invalid(
          `There is no time with the year, month, day, hour and minute ${fields.slice(0, 5).join(", ")}, and the second ${Number(fields[5]) / 1e6}.`,
          `Correct the values, or use try_${call.name} to get null for them.`,
        );
      };
      return call.native({ name: call.name, gives: to, compute }, zone, ...args.slice(0, 6));
    },
  };
}

/** The sum of each argument, times its size. Seconds are counted in microseconds. */
function total(args: readonly (Typed | undefined)[], sizes: readonly bigint[]): string {
  const terms = args.flatMap((arg, at) => {
    const wide = arg?.type.kind === "decimal" ? "DECIMAL(28, 6)" : "HUGEINT";
    return arg === undefined ? [] : `CAST(CAST(${arg.sql} AS ${wide}) * ${sizes[at] ?? 1n} AS HUGEINT)`;
  });
  return terms.join(" + ") || "0";
}

const CLOCK_SIZES = [UNIT_SIZES.hour, UNIT_SIZES.minute, UNIT_SIZES.second];

function intervalMaker(isTry: boolean): SparkFunction {
  return {
    takes: `int${isTry ? "" : "?"}, int?, int?, int?, int?, int?, decimal|double?`,
    coerce: () => [INT, INT, INT, INT, INT, INT, SECONDS],
    translate(_, ...args) {
      const part = (sum: string, type: string): string => `${isTry ? "TRY_" : ""}CAST(${sum} AS ${type})`;
      const months = part(total(args.slice(0, 2), [12n, 1n]), "INTEGER");
      const days = part(total(args.slice(2, 4), [7n, 1n]), "INTEGER");
      const micros = part(total(args.slice(4), CLOCK_SIZES), "BIGINT");
      return typed(`to_months(${months}) + to_days(${days}) + to_microseconds(${micros})`, {
        kind: "interval",
      });
    },
  };
}

function sinceEpoch(micros: bigint): SparkFunction {
  return { takes: "=integral", translate: (_, ticks) => timeOfTicks(ticks, micros) };
}

export const TIME_BUILDERS: Functions = {
  make_date: sqlFunction("int, int, int", DATE, (...fields) => `make_date(${fields.join(", ")})`, "same"),
  "make_timestamp, make_timestamp_ltz": timestampMaker(TIMESTAMP, false),
  "try_make_timestamp, try_make_timestamp_ltz": timestampMaker(TIMESTAMP, true),
  make_timestamp_ntz: timestampMaker(TIMESTAMP_NTZ, false),
  try_make_timestamp_ntz: timestampMaker(TIMESTAMP_NTZ, true),
  make_interval: intervalMaker(false),
  try_make_interval: intervalMaker(true),
  make_ym_interval: {
    takes: "int?, int?",
    translate(_, ...args) {
      const type = intervalOf("year", "month");
      return typed(intervalSql(total(args, [12n, 1n]), type), type);
    },
  },
  make_dt_interval: {
    takes: "int?, int?, int?, decimal|double?",
    coerce: () => [INT, INT, INT, SECONDS],
    translate(_, ...args) {
      const type = intervalOf("day", "second");
      return typed(intervalSql(total(args, [UNIT_SIZES.day, ...CLOCK_SIZES]), type), type);
    },
  },
  timestamp_seconds: {
    takes: "=numeric",
    translate(call, seconds) {
      const { sql, type } = seconds;
      const time = cast(seconds, TIMESTAMP, call).sql;
      if (isIntegral(type)) return typed(time, TIMESTAMP);
      if (isFloating(type)) return timeOfFloating(seconds, call);
      const failure = errorSql("{} seconds is finer than a microsecond.", "Round it to 6 places.", sql);
      return typed(`CASE WHEN trunc(${sql}, 6) <> ${sql} THEN ${failure} ELSE ${time} END`, TIMESTAMP);
    },
  },
  timestamp_millis: sinceEpoch(1000n),
  timestamp_micros: sinceEpoch(1n),
  from_utc_timestamp: utcShift(true),
  to_utc_timestamp: utcShift(false),
  convert_timezone: {
    takes: "string, any, timestamp_ntz?",
    coerce: (_, ...args) => [STRING, args.length === 2 ? TIMESTAMP_NTZ : STRING],
    translate(call, first, second, third?: Typed) {
      const [from, to, time] =
        third === undefined ? [literalOf(call.zone), first, second] : [first, second, third];
      return converted(inOtherZone(call, time.sql, from, to), TIMESTAMP_NTZ);
    },
  },
};
