// Calendar arithmetic on integers. `Date` holds neither microseconds nor the full range of a date column.
import { invalid } from "./errors";

export const MICROS_PER_SECOND = 1_000_000n;
export const NANOS_PER_SECOND = 1_000_000_000n;
export const SECONDS_PER_DAY = 86_400n;

const DAYS_PER_ERA = 146_097;
const MILLIS_PER_DAY = 86_400_000;

export function floorDiv(dividend: bigint, divisor: bigint): bigint {
  return (dividend - floorMod(dividend, divisor)) / divisor;
}

export function floorMod(dividend: bigint, divisor: bigint): bigint {
  return ((dividend % divisor) + divisor) % divisor;
}

/** The calendar repeats every 400 years, so any day can be moved into the range that `Date` handles. */
export function civilFromDays(days: number): { year: number; month: number; day: number } {
  const eras = Math.floor(days / DAYS_PER_ERA);
  const date = new Date((days - eras * DAYS_PER_ERA) * MILLIS_PER_DAY);
  return { year: date.getUTCFullYear() + eras * 400, month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}

export function daysFromCivil(year: number, month: number, day: number): number {
  const eras = Math.floor((year - 2000) / 400);
  return Date.UTC(year - eras * 400, month - 1, day) / MILLIS_PER_DAY + eras * DAYS_PER_ERA;
}

export function pad(value: number | bigint, width: number): string {
  return String(value).padStart(width, "0");
}

export function yearText(year: number): string {
  if (year < 0) return `-${pad(-year, 4)}`;
  return year > 9999 ? `+${year}` : pad(year, 4);
}

export function dateText(days: number): string {
  const { year, month, day } = civilFromDays(days);
  return `${yearText(year)}-${pad(month, 2)}-${pad(day, 2)}`;
}

/** Always prints every fractional digit that the unit has. */
export function timeText(ticks: bigint, ticksPerSecond: bigint): string {
  const seconds = ticks / ticksPerSecond;
  const clock = `${pad(seconds / 3600n, 2)}:${pad((seconds / 60n) % 60n, 2)}:${pad(seconds % 60n, 2)}`;
  const digits = String(ticksPerSecond).length - 1;
  return digits === 0 ? clock : `${clock}.${pad(ticks % ticksPerSecond, digits)}`;
}

export function timestampText(ticks: bigint, ticksPerSecond: bigint): string {
  const ticksPerDay = ticksPerSecond * SECONDS_PER_DAY;
  const days = Number(floorDiv(ticks, ticksPerDay));
  return `${dateText(days)}T${timeText(floorMod(ticks, ticksPerDay), ticksPerSecond)}`;
}

export function parseDate(text: string): number | undefined {
  const match = /^([+-]?\d{4,7})-(\d\d?)-(\d\d?)$/.exec(text);
  if (match === null) return undefined;
  const [year, month, day] = [Number(match[1]), Number(match[2]), Number(match[3])];
  const days = daysFromCivil(year, month, day);
  const actual = civilFromDays(days);
  return actual.month === month && actual.day === day ? days : undefined;
}

/** Digits finer than the unit are dropped. */
export function parseTime(text: string, ticksPerSecond: bigint): bigint | undefined {
  const match = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,9}))?)?$/.exec(text);
  if (match === null) return undefined;
  const seconds = Number(match[1]) * 3600 + Number(match[2]) * 60 + Number(match[3] ?? 0);
  const nanos = BigInt((match[4] ?? "").padEnd(9, "0"));
  return BigInt(seconds) * ticksPerSecond + (nanos * ticksPerSecond) / NANOS_PER_SECOND;
}

/** Reads ISO 8601 and its SQL spelling. With no zone the time is in UTC; with no time, it is midnight. */
export function parseTimestamp(text: string, ticksPerSecond: bigint): bigint | undefined {
  const match = /^([+-]?[\d-]+)(?:[T ]([\d:.]+) ?(?:Z|UTC|([+-])([01]\d):?([0-5]\d)?)?)?$/i.exec(text.trim());
  if (match === null) return undefined;
  const days = parseDate(match[1] ?? "");
  const time = parseTime(match[2] ?? "00:00", ticksPerSecond);
  if (days === undefined || time === undefined) return undefined;
  const offset = (Number(match[4] ?? 0) * 3600 + Number(match[5] ?? 0) * 60) * (match[3] === "-" ? -1 : 1);
  return (BigInt(days) * SECONDS_PER_DAY - BigInt(offset)) * ticksPerSecond + time;
}

/** For a time that a person typed. */
export function timestampMsOf(text: string): number {
  const millis = parseTimestamp(text, 1000n);
  if (millis === undefined) {
    throw invalid(
      `"${text}" is not a timestamp.`,
      "Write it as 2026-03-01 14:30:00, with a zone such as +09:00 if not UTC.",
    );
  }
  return Number(millis);
}
