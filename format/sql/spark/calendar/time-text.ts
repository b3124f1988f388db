// Dates and timestamps as text, by the grammar of Spark's casts.
import { MICROS_PER_SECOND, civilFromDays, daysFromCivil, floorDiv, timestampText } from "../../../base/time";
import { MICROS_PER_DAY, toInstants, toLocal, zoneNamed } from "./zones";

const DATE_FORM = /^([+-]?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)(?:[ T].*)?)?)?$/s;
const TIMESTAMP_FORM = /^([+-]?\d{4,6})(?:-(\d\d?)(?:-(\d\d?)(?:[ T](.+))?)?)?$/s;
const CLOCK_FORM = /^(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?(\D.*)?)?)?$/s;
const DAYS_FROM_TODAY = new Map([
  ["yesterday", -1n],
  ["today", 0n],
  ["tomorrow", 1n],
]);

/** What a text says: the time on a clock, and the clock's zone if it names one. */
export interface WrittenTime {
  readonly local: bigint;
  readonly zone?: string;
}

/** Without the spaces and control characters around it. */
export function trim(text: string): string {
  return text.replace(/^[^!-~\x80-\uffff]+|(?<=[!-~\x80-\uffff])[^!-~\x80-\uffff]+$/g, "");
}

/** Undefined if the calendar has no such day. */
export function dayOf(year: number, month: number, day: number): number | undefined {
  const days = daysFromCivil(year, month, day);
  const actual = civilFromDays(days);
  return actual.month === month && actual.day === day && Math.abs(days) < 2 ** 31 ? days : undefined;
}

export function startOfDay(local: bigint): bigint {
  return floorDiv(local, MICROS_PER_DAY) * MICROS_PER_DAY;
}

export function readDate(text: string): number | undefined {
  const [, year, month = 1, day = 1] = DATE_FORM.exec(trim(text)) ?? [];
  return year === undefined ? undefined : dayOf(Number(year), Number(month), Number(day));
}

function readClock(text: string): WrittenTime | undefined {
  const [, hour, minute = 0, second = 0, fraction = "", name] = CLOCK_FORM.exec(text) ?? [];
  if (hour === undefined || Number(hour) > 23 || Number(minute) > 59 || Number(second) > 59) return undefined;
  const zone = name === undefined ? undefined : zoneNamed(trim(name));
  if (name !== undefined && zone === undefined) return undefined;
  const seconds = Number(hour) * 3600 + Number(minute) * 60 + Number(second);
  return { local: BigInt(seconds * 1e6 + Number(fraction.slice(0, 6).padEnd(6, "0"))), zone };
}

export function readTimestamp(text: string): WrittenTime | undefined {
  const [, year, month = 1, day = 1, rest = "0"] = TIMESTAMP_FORM.exec(trim(text)) ?? [];
  if (year === undefined) return undefined;
  const [days, clock] = [dayOf(Number(year), Number(month), Number(day)), readClock(rest)];
  if (days === undefined || clock === undefined) return undefined;
  return { local: BigInt(days) * MICROS_PER_DAY + clock.local, zone: clock.zone };
}

/** A time with no date is one of today. */
export function readTimeOfDay(text: string, now: bigint, sessionZone: string): WrittenTime | undefined {
  const isMarked = text.startsWith("T");
  const clock = isMarked || text.includes(":") ? readClock(trim(text).slice(isMarked ? 1 : 0)) : undefined;
  return clock && { ...clock, local: startOfDay(toLocal(now, clock.zone ?? sessionZone)) + clock.local };
}

/** The instant that a word such as `today` stands for. `epoch` is the start of 1970 in `epochZone`. */
export function readTimeWord(text: string, now: bigint, zone: string, epochZone: string): bigint | undefined {
  const [, written = "", name = ""] = /^([a-z]+)[ \t]*(.*)$/i.exec(trim(text)) ?? [];
  const word = written.toLowerCase();
  if (word === "now") return name === "" ? now : undefined;
  const days = DAYS_FROM_TODAY.get(word);
  if ((days === undefined && word !== "epoch") || (name !== "" && zoneNamed(name) === undefined))
    return undefined;
  if (days === undefined) return toInstants(0n, epochZone)[0];
  return toInstants(startOfDay(toLocal(now, zone)) + days * MICROS_PER_DAY, zone)[0];
}

export function localText(local: bigint): string {
  return timestampText(local, MICROS_PER_SECOND)
    .replace("T", " ")
    .replace(/\.?0*$/, "");
}
