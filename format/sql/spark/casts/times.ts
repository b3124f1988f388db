// Casts to and from dates, timestamps and intervals.
import { quoteText } from "../../duckdb/sql-text";
import { untranslated, untranslatedSql } from "../values/errors";
import { type Environment, type Typed, converted, literalOf, typed } from "../values/typed";
import {
  STRING,
  type SparkType,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  isAnsiInterval,
  isDatetime,
  typeName,
} from "../values/types";
import type { Caster } from "./conversion";

const PLAIN_TIME = String.raw`\d{4}-\d\d-\d\d([ T]([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?)?`;

/** What clocks in the zone show at an instant. */
export function localTime(instant: string, { zone }: Environment): string {
  return zone === "UTC" ? `make_timestamp(epoch_us(${instant}))` : `timezone(${quoteText(zone)}, ${instant})`;
}

/** The instant at which clocks in the zone show this time. */
export function instantOf(local: string, { zone }: Environment): string {
  return zone === "UTC" ? `make_timestamptz(epoch_us(${local}))` : `timezone(${quoteText(zone)}, ${local})`;
}

function fromLocal(local: string, to: SparkType, environment: Environment): Typed {
  return to.kind === "timestamp" ? typed(instantOf(local, environment), TIMESTAMP) : converted(local, to);
}

export const timeCasts: Caster = (value, to, conversion) => {
  const { sql, type, literal } = value;
  if (isDatetime(type) && isDatetime(to)) {
    const local = type.kind === "timestamp" ? localTime(sql, conversion) : converted(sql, TIMESTAMP_NTZ).sql;
    return { ...fromLocal(local, to, conversion), inDuckDb: "same" };
  }
  if (isDatetime(type) && to.kind === "string")
    return converted(type.kind === "timestamp" ? localTime(sql, conversion) : sql, STRING);
  if (type.kind === "string" && isDatetime(to)) {
    if (typeof literal === "string" && new RegExp(`^${PLAIN_TIME}$`).test(literal))
      return { ...fromLocal(literalOf(literal, TIMESTAMP_NTZ).sql, to, conversion), inDuckDb: "same" };
    const local = `(CASE WHEN regexp_full_match(${sql}, '${PLAIN_TIME}') THEN coalesce(TRY_CAST(${sql} AS TIMESTAMP), ${conversion.fail}) WHEN ${sql} IS NOT NULL THEN ${untranslatedSql("a time in this form")} END)`;
    return fromLocal(local, to, conversion);
  }
  if ([type, to].some((each) => isDatetime(each) || isAnsiInterval(each)))
    throw untranslated(`a cast from ${typeName(type)} to ${typeName(to)}`);
  return undefined;
};
