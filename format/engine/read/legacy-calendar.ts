// SQL that rebases dates and timestamps from Spark's legacy Julian-Gregorian calendar to the proleptic Gregorian one.
import { FIRST_AGREED_INSTANT, FIRST_GREGORIAN_DAY } from "../../codec/parquet/calendar";
import { quoteText } from "../../sql/duckdb/sql-text";

/** 1 March of the Julian year 0, in days since 1970. Counting years from March puts each leap day last. */
const JULIAN_EPOCH = -719_470;
const DAYS_PER_JULIAN_CENTURY = 36_525;
const MICROS_PER_DAY = 86_400_000_000;

/** Spark's rebase tables use the zones' offsets as they were in this year. */
const OFFSET_YEAR = 2020;

/** Spark's copy of these zones' history differs from today's, so its early instants there cannot be worked out. */
const REVISED_ZONES = new Set(
  `Africa/Blantyre Africa/Bujumbura Africa/Casablanca Africa/El_Aaiun Africa/Gaborone Africa/Harare Africa/Juba
  Africa/Kigali Africa/Lubumbashi Africa/Lusaka Africa/Maputo America/Dawson America/Matamoros America/Nipigon
  America/Rainy_River America/Thunder_Bay America/Whitehorse America/Yellowknife Antarctica/Casey Antarctica/Vostok
  Asia/Choibalsan Asia/Manila Canada/Yukon CET EET Europe/Uzhgorod Europe/Volgograd Europe/Zaporozhye MET WET`.split(
    /\s+/,
  ),
);

/** The days to add to a day number, so that its Gregorian date is the date that it had in the Julian calendar. */
function shiftSql(day: string): string {
  const century = `floor((${day} - (${JULIAN_EPOCH})) / ${DAYS_PER_JULIAN_CENTURY})`;
  return `CAST(CASE WHEN ${day} < ${FIRST_GREGORIAN_DAY} THEN 2 - ${century} + floor(${century} / 4) ELSE 0 END AS INTEGER)`;
}

function daySql(date: string): string {
  return `(CAST(${date} AS DATE) - DATE '1970-01-01')`;
}

export function rebasedDate(date: string): string {
  return `(${date} + ${shiftSql(daySql(date))})`;
}

function isKnownZone(timeZone: string): boolean {
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone !== "";
  } catch {
    return false;
  }
}

/** Null where the instant cannot be worked out. The result has no zone, and is in UTC. */
function earlyInstant(micros: string, zone: string): string {
  const moved = (local: string): string =>
    `make_timestamp(${local} + ${shiftSql(daySql(`make_timestamp(${local})`))} * ${MICROS_PER_DAY})`;
  // java.util.TimeZone knows zones only by region, and treats a bare offset as UTC.
  if (/^(UTC|Z|[+-][\d:]+)$/.test(zone)) return moved(micros);
  if (REVISED_ZONES.has(zone) || !isKnownZone(zone)) return "NULL";

  // It gives every early instant the zone's standard offset, where java.time gives it the local mean time.
  const name = quoteText(zone);
  const offsets = ["01", "07"].map((month) => {
    const time = `'${OFFSET_YEAR}-${month}-15 00:00:00Z'`;
    return `epoch_us(timezone(${name}, TIMESTAMPTZ ${time})) - epoch_us(TIMESTAMP ${time})`;
  });
  return `make_timestamp(epoch_us(timezone(${name}, ${moved(`(${micros} + least(${offsets.join(", ")}))`)})))`;
}

/** `refusal` is SQL that fails, for an instant that cannot be worked out. */
export function rebasedInstant(instant: string, zone: string, refusal: string): string {
  const micros = `epoch_us(${instant})`;
  return `CASE WHEN ${micros} < ${FIRST_AGREED_INSTANT} THEN coalesce(${earlyInstant(micros, zone)}, ${refusal}) ELSE make_timestamp(${micros}) END`;
}
