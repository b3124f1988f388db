// The fields of dates, timestamps and intervals.
import { clockOf } from "../calendar/clocks";
import { UNIT_SIZES, amountSql, monthsSql } from "../calendar/intervals";
import { cast } from "../casts/cast";
import { notSpark } from "../values/errors";
import { type Agreement, type Typed, converted, literalOf } from "../values/typed";
import {
  DATE,
  DOUBLE,
  INT,
  INTERVAL_UNITS,
  type IntervalUnit,
  STRING,
  type SparkType,
  TIMESTAMP,
  decimalOf,
  isAnsiInterval,
  isDatetime,
  typeName,
} from "../values/types";
import { type Call, type Functions, type SparkFunction, sqlFunction } from "./definition";

/** For each field: the names that `extract` takes for it. */
const FIELD_NAMES = {
  year: "year y years yr yrs",
  isoyear: "yearofweek",
  quarter: "quarter qtr",
  month: "month mon mons months",
  week: "week w weeks",
  day: "day d days",
  dayofweek: "dayofweek dow",
  isodow: "dayofweek_iso dow_iso",
  dayofyear: "doy",
  hour: "hour h hours hr hrs",
  minute: "minute m min mins minutes",
  second: "second s sec seconds secs",
};

const SUNDAY: Agreement = { spark: "counts Sunday as 1", duckdb: "as 0" };
const SHORT_NAME: Agreement = { spark: "gives three letters", duckdb: "the whole name" };

function secondsOf(micros: string): Typed {
  return converted(`CAST(${micros} AS DECIMAL(8, 0)) * 0.000001`, decimalOf(8, 6));
}

function timeField(field: string, source: Typed, call: Call): Typed {
  const isOfClock = ["hour", "minute", "second"].includes(field);
  const isKept = isOfClock && source.type.kind === "timestamp_ntz";
  const time = isKept ? source : cast(source, isOfClock ? TIMESTAMP : DATE, call);
  if (field === "second") return secondsOf(`microsecond(${clockOf(time, call)})`);
  if (field === "dayofweek") return converted(`dayofweek(${time.sql}) + 1`, INT, SUNDAY);
  const sql = `${field}(${isOfClock ? clockOf(time, call) : time.sql})`;
  return converted(sql, INT, time.inDuckDb);
}

/** Undefined if the interval's type does not have the field. */
function intervalField(field: IntervalUnit, source: Typed): Typed | undefined {
  const { sql, type } = source;
  const at = INTERVAL_UNITS.indexOf(field);
  if (
    isAnsiInterval(type) &&
    (at < INTERVAL_UNITS.indexOf(type.from) || at > INTERVAL_UNITS.indexOf(type.to))
  )
    return undefined;
  if (field === "second") return secondsOf(`microsecond(${sql})`);
  if (field === "year") return converted(`${monthsSql(sql)} // 12`, INT);
  const small: SparkType = { kind: "byte" };
  if (field === "hour") return converted(`hour(${sql}) % 24`, small);
  if (field !== "day") return converted(`${field}(${sql})`, small);
  return converted(
    type.kind === "interval"
      ? `day(${sql}) + hour(${sql}) // 24`
      : `${amountSql(source)} // ${UNIT_SIZES.day}`,
    INT,
  );
}

const extract: SparkFunction = {
  takes: "=string!, any",
  translate(call, { literal: name }, source) {
    if (typeof name !== "string") return literalOf(null, DOUBLE);
    const { type } = source;
    const [field] =
      Object.entries(FIELD_NAMES).find(([, names]) => names.split(" ").includes(name.toLowerCase())) ?? [];
    const unit = INTERVAL_UNITS.find((each) => each === field);
    let result: Typed | undefined;
    if (isAnsiInterval(type) || type.kind === "interval") result = unit && intervalField(unit, source);
    else if (field !== undefined && (isDatetime(type) || ["string", "void"].includes(type.kind)))
      result = timeField(field, source, call);
    if (result !== undefined) return result;
    throw notSpark(
      `Spark cannot extract ${name} from ${typeName(type)}.`,
      name.toLowerCase() === "epoch"
        ? "Use unix_timestamp."
        : "Name a field that it has, such as YEAR, MONTH, DAY, HOUR, MINUTE or SECOND.",
    );
  },
};

function dateField(name: string): SparkFunction {
  return sqlFunction("date", INT, (date) => `${name}(${date})`, "same");
}

function clockField(name: string): SparkFunction {
  return {
    takes: "any-timestamp",
    translate: (call, time) => converted(`${name}(${clockOf(time, call)})`, INT, "same"),
  };
}

export const TIME_FIELDS: Functions = {
  year: dateField("year"),
  quarter: dateField("quarter"),
  month: dateField("month"),
  weekofyear: dateField("week"),
  dayofyear: dateField("dayofyear"),
  "day, dayofmonth": dateField("day"),
  dayofweek: sqlFunction("date", INT, (date) => `dayofweek(${date}) + 1`, SUNDAY),
  weekday: sqlFunction("date", INT, (date) => `isodow(${date}) - 1`, {
    spark: "counts Monday as 0",
    duckdb: "Sunday",
  }),
  dayname: sqlFunction("date", STRING, (date) => `left(dayname(${date}), 3)`, SHORT_NAME),
  monthname: sqlFunction("date", STRING, (date) => `left(monthname(${date}), 3)`, SHORT_NAME),
  hour: clockField("hour"),
  minute: clockField("minute"),
  second: clockField("second"),
  "extract, date_part, datepart": extract,
};
