// Casts to and from dates and timestamps.
import { dateText, floorDiv } from "../../../base/time";
import { clockOf, floorDivSql, instantOf } from "../calendar/clocks";
import { localText, readDate, readTimeOfDay, readTimeWord, readTimestamp } from "../calendar/time-text";
import { MICROS_PER_DAY, fixedOffset, toInstants, toLocal } from "../calendar/zones";
import { untranslated, untranslatedSql } from "../values/errors";
import { type Environment, type Typed, converted, literalOf, typed } from "../values/typed";
import {
  DOUBLE,
  LONG,
  STRING,
  type SparkType,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  isDatetime,
  isFloating,
  isIntegral,
  isNumeric,
} from "../values/types";
import type { Caster, Conversion } from "./conversion";
import { intervalCasts } from "./intervals";

/** The forms that DuckDB reads as Spark does. */
const PLAIN_DATE = String.raw`\d{4}-\d\d-\d\d`;
const PLAIN_CLOCK = String.raw`[ T]([01]\d|2[0-3]):[0-5]\d`;
const PLAIN_SECONDS = String.raw`:[0-5]\d(\.\d{1,9})?`;
const PLAIN_TIME = `${PLAIN_DATE}(${PLAIN_CLOCK}(${PLAIN_SECONDS})?)?`;
const PLAIN_INSTANT = String.raw`${PLAIN_DATE}${PLAIN_CLOCK}${PLAIN_SECONDS}(Z|[+-](0\d|1[0-7])(:?[0-5]\d)?)`;

/** DuckDB's timestamps end a few days short of Spark's, some 290,000 years away. */
const [FIRST_MICROS, LAST_MICROS] = [-9_223_371_900_000_000_000n, 9_223_371_900_000_000_000n];
export const FAR_TIME = "a time so far from today";

/** The time as a result of JavaScript, or null if Spark cannot hold it. */
export function heldTime(micros: bigint): bigint | null {
  if (micros >= FIRST_MICROS && micros <= LAST_MICROS) return micros;
  if (BigInt.asIntN(64, micros) === micros) throw untranslated(FAR_TIME);
  return null;
}

function fromLocal(local: string, to: SparkType, environment: Environment): Typed {
  return to.kind === "timestamp" ? typed(instantOf(local, environment), TIMESTAMP) : converted(local, to);
}

/** Words such as `today` count only in a constant. */
function parsed(
  text: string,
  to: SparkType,
  zone: string,
  now: bigint,
  isConstant: boolean,
): bigint | number | null {
  const isInstant = to.kind === "timestamp";
  const meant = isConstant ? readTimeWord(text, now, zone, isInstant ? "UTC" : zone) : undefined;
  if (meant !== undefined) {
    if (isInstant) return meant;
    return to.kind === "date" ? Number(floorDiv(toLocal(meant, zone), MICROS_PER_DAY)) : toLocal(meant, zone);
  }
  if (to.kind === "date") return readDate(text) ?? null;
  const time = readTimestamp(text) ?? (isInstant ? readTimeOfDay(text, now, zone) : undefined);
  if (time === undefined) return null;
  return heldTime(isInstant ? toInstants(time.local, time.zone ?? zone)[0] : time.local);
}

/** Undefined unless the text is of a day in the years 1 to 9999, which DuckDB prints as Spark does. */
function timeLiteral(text: string, to: SparkType, zone: string): Typed | undefined {
  const time = readTimestamp(text);
  if (time === undefined) return undefined;
  const [micros, another] =
    to.kind === "timestamp" ? toInstants(time.local, time.zone ?? zone) : [time.local];
  const shown = localText(micros);
  if (!/^(?!0000)\d/.test(shown)) return undefined;
  // DuckDB has its own way with a time that the clocks skip or show twice.
  const isSkipped = to.kind === "timestamp" && toLocal(micros, time.zone ?? zone) !== time.local;
  const plain = to.kind === "timestamp" ? `${PLAIN_TIME}|${PLAIN_INSTANT}` : PLAIN_TIME;
  return {
    ...literalOf(
      to.kind === "date" ? shown.slice(0, 10) : to.kind === "timestamp" ? `${shown}+00` : shown,
      to,
    ),
    inDuckDb:
      another === undefined && !isSkipped && new RegExp(`^(${plain})$`).test(text) ? "same" : undefined,
  };
}

/** For a literal such as DATE '2026-03-01', which Spark's parser checks. */
export function isTimeText(text: string, type: SparkType): boolean {
  return parsed(text, type, "UTC", 0n, true) !== null;
}

function fromText(text: Typed, to: SparkType, conversion: Conversion): Typed {
  const { sql, literal, isConstant = false } = text;
  const { zone, fail } = conversion;
  const known = typeof literal === "string" ? timeLiteral(literal, to, zone) : undefined;
  if (known !== undefined) return known;
  const odd = conversion.native(
    {
      name: `time of ${isConstant ? "constant " : ""}text in ${zone}`,
      gives: to,
      compute: (value: string, now: bigint) => parsed(value, to, zone, now, isConstant),
    },
    text,
    typed("now()", TIMESTAMP),
  );
  const plain = fromLocal(`TRY_CAST(${sql} AS TIMESTAMP)`, to, conversion).sql;
  const zoned =
    to.kind === "timestamp"
      ? ` WHEN regexp_full_match(${sql}, '${PLAIN_INSTANT}') THEN TRY_CAST(${sql} AS TIMESTAMPTZ)`
      : "";
  const read = `CASE WHEN regexp_full_match(${sql}, '${PLAIN_TIME}') THEN ${plain}${zoned} ELSE ${odd.sql} END`;
  return typed(`CASE WHEN ${sql} IS NOT NULL THEN coalesce(${read}, ${fail}) END`, to);
}

function toText(value: Typed, conversion: Conversion): Typed {
  const isDate = value.type.kind === "date";
  const shown = isDate ? value : typed(clockOf(value, conversion), TIMESTAMP_NTZ);
  const odd = conversion.native(
    { name: "text of time", gives: STRING, compute: isDate ? dateText : localText },
    shown,
  );
  return typed(
    `CASE WHEN year(${shown.sql}) BETWEEN 1 AND 9999 THEN CAST(${shown.sql} AS VARCHAR) ELSE ${odd.sql} END`,
    STRING,
  );
}

/** The instant so many ticks of `micros` microseconds from 1970. */
export function timeOfTicks({ sql }: Typed, micros: bigint): Typed {
  const isHeld = `${sql} BETWEEN ${FIRST_MICROS / micros} AND ${LAST_MICROS / micros}`;
  return typed(
    `(CASE WHEN NOT ${isHeld} THEN ${untranslatedSql(FAR_TIME)} ELSE make_timestamptz(CAST(${sql} AS BIGINT) * ${micros}) END)`,
    TIMESTAMP,
  );
}

/** A number counts seconds from 1970. What is finer than a microsecond is dropped. */
function fromNumber(value: Typed, conversion: Conversion): Typed {
  const { sql, type } = value;
  if (isIntegral(type)) return timeOfTicks(value, 1_000_000n);
  const compute = (seconds: number | bigint): bigint | null => {
    if (typeof seconds === "number")
      return Math.abs(seconds) < 1e13 ? heldTime(BigInt(Math.trunc(seconds * 1e6))) : null;
    const micros = heldTime((seconds * 1_000_000n) / 10n ** BigInt(type.kind === "decimal" ? type.scale : 0));
    if (micros === null) throw untranslated(FAR_TIME);
    return micros;
  };
  const time = conversion.native({ name: "time of seconds", gives: TIMESTAMP, compute }, value);
  return typed(`CASE WHEN ${sql} IS NOT NULL THEN coalesce(${time.sql}, ${conversion.fail}) END`, TIMESTAMP);
}

/** For the functions that give null for NaN and infinity, and the last time that Spark has for a larger number. */
export function timeOfFloating(seconds: Typed, environment: Environment): Typed {
  const compute = (value: number): bigint | null => {
    if (!Number.isFinite(value)) return null;
    if (Math.abs(value) > Number(LAST_MICROS) / 1e6) throw untranslated(FAR_TIME);
    return BigInt(Math.trunc(value * 1e6));
  };
  return environment.native({ name: "time of floating seconds", gives: TIMESTAMP, compute }, seconds);
}

function toNumber({ sql }: Typed, to: SparkType, conversion: Conversion): Typed {
  const seconds = isIntegral(to)
    ? typed(floorDivSql(`epoch_us(${sql})`, 1e6), LONG)
    : typed(`(CAST(epoch_us(${sql}) AS DOUBLE) / 1e6)`, DOUBLE);
  return isFloating(to) ? converted(seconds.sql, to) : typed(conversion.cast(seconds, to).sql, to);
}

function betweenTimes(value: Typed, to: SparkType, conversion: Conversion): Typed {
  const { type, literal } = value;
  const isLocal = typeof literal === "string" && type.kind !== "timestamp";
  const known = isLocal ? timeLiteral(literal, to, conversion.zone) : undefined;
  // Where clocks show a time twice, DuckDB takes the later instant.
  const isSame = to.kind !== "timestamp" || fixedOffset(conversion.zone) !== undefined;
  return (
    known ?? {
      ...fromLocal(clockOf(value, conversion), to, conversion),
      inDuckDb: isSame ? "same" : undefined,
    }
  );
}

export const timeCasts: Caster = (value, to, conversion) => {
  const { type } = value;
  if (isDatetime(type) && isDatetime(to)) return betweenTimes(value, to, conversion);
  if (isDatetime(type) && to.kind === "string") return toText(value, conversion);
  if (type.kind === "string" && isDatetime(to)) return fromText(value, to, conversion);
  if (isNumeric(type) && to.kind === "timestamp") return fromNumber(value, conversion);
  if (type.kind === "timestamp" && isNumeric(to)) return toNumber(value, to, conversion);
  return intervalCasts(value, to, conversion);
};
