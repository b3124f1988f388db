// Intervals as amounts: months for a year-month interval, and microseconds for a day-time interval.
import type { Typed } from "../values/typed";
import type { IntervalType, IntervalUnit } from "../values/types";
import { bind } from "../values/variables";

export const UNIT_SIZES: Readonly<Record<IntervalUnit, bigint>> = {
  year: 12n,
  month: 1n,
  day: 86_400_000_000n,
  hour: 3_600_000_000n,
  minute: 60_000_000n,
  second: 1_000_000n,
};

export function monthsSql(interval: string): string {
  return bind(interval, (value) => `(year(${value}) * 12 + month(${value}))`);
}

export function amountSql({ sql, type }: Typed): string {
  return type.kind === "year-month" ? monthsSql(sql) : `epoch_us(${sql})`;
}

/** An amount that is too large fails, or with `isTry` gives null. */
export function intervalSql(amount: string, { kind }: IntervalType, isTry = false): string {
  const [maker, integer] = kind === "year-month" ? ["to_months", "INTEGER"] : ["to_microseconds", "BIGINT"];
  return `${maker}(${isTry ? "TRY_" : ""}CAST(${amount} AS ${integer}))`;
}

/** The amount as a result of JavaScript, or null if it is too large. */
export function heldAmount(amount: bigint, { kind }: IntervalType): bigint | number | null {
  if (BigInt.asIntN(kind === "year-month" ? 32 : 64, amount) !== amount) return null;
  return kind === "year-month" ? Number(amount) : amount;
}
