// SQL that goes between instants and what clocks show. None of it depends on DuckDB's own TimeZone setting.
import { quoteText } from "../../duckdb/sql-text";
import type { Environment, Typed } from "../values/typed";
import { bind } from "../values/variables";
import { fixedOffset } from "./zones";

type InZone = Pick<Environment, "zone">;

/** Clocks have never gone back by more than a day. */
const LONGEST_OVERLAP = 25 * 3600e6;

function plus(micros: string, seconds: number): string {
  return seconds === 0 ? micros : `${micros} + ${seconds * 1e6}`;
}

/** Division that rounds down, where DuckDB's rounds towards zero. */
export function floorDivSql(dividend: string, divisor: number): string {
  return bind(dividend, (value) => `(${value} // ${divisor} - CAST(${value} % ${divisor} < 0 AS INTEGER))`);
}

/** What clocks in the zone show at an instant. */
export function localTime(instant: string, { zone }: InZone): string {
  const offset = fixedOffset(zone);
  return offset === undefined
    ? `timezone(${quoteText(zone)}, ${instant})`
    : `make_timestamp(${plus(`epoch_us(${instant})`, offset)})`;
}

/** The instant at which clocks in the zone show this time. Of two, it is the earlier. */
export function instantOf(local: string, environment: InZone): string {
  const offset = fixedOffset(environment.zone);
  if (offset !== undefined) return `make_timestamptz(${plus(`epoch_us(${local})`, -offset)})`;
  // DuckDB gives the later, so the offset of the day before is tried first.
  return bind(local, (wanted) =>
    bind(`timezone(${quoteText(environment.zone)}, ${wanted})`, (late) =>
      bind(`make_timestamptz(epoch_us(${late}) - ${LONGEST_OVERLAP})`, (before) =>
        withOffsetOf(before, localTime(before, environment), wanted, late, environment),
      ),
    ),
  );
}

/** The instant at which clocks show `wanted` with the offset that they had at `instant`, if there is one. */
function withOffsetOf(
  instant: string,
  shown: string,
  wanted: string,
  otherwise: string,
  environment: InZone,
): string {
  return bind(
    `make_timestamptz(epoch_us(${instant}) - epoch_us(${shown}) + epoch_us(${wanted}))`,
    (found) => `(CASE WHEN ${localTime(found, environment)} = ${wanted} THEN ${found} ELSE ${otherwise} END)`,
  );
}

/** A date or a timestamp, as a timestamp with no zone. */
export function clockOf({ sql, type }: Typed, environment: InZone): string {
  if (type.kind === "timestamp") return localTime(sql, environment);
  return type.kind === "date" ? `CAST(${sql} AS TIMESTAMP)` : sql;
}

/** Changes what the clock shows at a timestamp of either kind. As in Java, the offset stays if it can. */
export function onClock(
  { sql, type }: Typed,
  environment: InZone,
  change: (local: string) => string,
): string {
  if (type.kind !== "timestamp") return bind(sql, change);
  if (fixedOffset(environment.zone) !== undefined)
    return instantOf(bind(localTime(sql, environment), change), environment);
  return bind(sql, (instant) =>
    bind(localTime(instant, environment), (shown) =>
      bind(change(shown), (wanted) =>
        withOffsetOf(instant, shown, wanted, instantOf(wanted, environment), environment),
      ),
    ),
  );
}

/** A timestamp of the same kind, so many microseconds later. */
export function later({ sql, type }: Typed, micros: string): string {
  return `${type.kind === "timestamp" ? "make_timestamptz" : "make_timestamp"}(epoch_us(${sql}) + ${micros})`;
}
