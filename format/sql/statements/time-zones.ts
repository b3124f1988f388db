// The time zones that SET accepts, in the one spelling that `SqlSettings` holds, and what a time means in one.
import { invalid } from "../../base/errors";
import { parseTimestamp, timestampText } from "../../base/time";
import type { Cursor } from "../cursor";
import { toInstants } from "../spark/calendar/zones";

const SECONDS_IN = new Map(Object.entries({ HOUR: 3600, MINUTE: 60, SECOND: 1 }));
const MAX_OFFSET_SECONDS = 18 * 3600;
const OFFSET = /^(?:GMT|UTC?)?([+-])(\d\d?)(?::?([0-5]\d)(?::?([0-5]\d))?)?$/;
const REMEDY = "Give a name such as 'Asia/Seoul', or an offset in whole minutes such as '+09:00'.";

function offsetZone(seconds: number, written: string): string {
  if (!(Math.abs(seconds) <= MAX_OFFSET_SECONDS) || seconds % 60 !== 0)
    throw invalid(`${written} is not a time zone's offset.`, REMEDY);
  const minutes = Math.abs(seconds) / 60;
  const clock = [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0"));
  return seconds === 0 ? "UTC" : `${seconds < 0 ? "-" : "+"}${clock.join(":")}`;
}

function offsetSeconds(name: string): number | undefined {
  const [, sign, hours, minutes = 0, seconds = 0] = OFFSET.exec(name === "Z" ? "+0" : name) ?? [];
  return sign === undefined
    ? undefined
    : Number(`${sign}1`) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

export function timeZoneNamed(name: string): string {
  const offset = offsetSeconds(name);
  if (offset !== undefined) return offsetZone(offset, name);
  let known: string;
  try {
    known = new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    throw invalid(`${name} is not a time zone.`, REMEDY);
  }
  // ICU answers Asia/Kolkata with its older name, Asia/Calcutta.
  return name.includes("/") && name.toLowerCase() !== known.toLowerCase() ? name : known;
}

function readUnit(cursor: Cursor): number {
  const name = cursor.peek()?.text.toUpperCase().replace(/S$/, "") ?? "";
  const seconds = SECONDS_IN.get(name);
  if (seconds === undefined) throw cursor.unexpected("HOURS, MINUTES or SECONDS");
  cursor.name();
  return seconds;
}

/** Reads `10 HOURS 30 MINUTES` or `'-08:30' HOUR TO MINUTE`. */
function readIntervalSeconds(cursor: Cursor): number {
  let total = 0;
  do {
    const sign = !cursor.accept("+") && cursor.accept("-") ? -1 : 1;
    const amount = cursor.take("a number", "number", "string").trim();
    const first = readUnit(cursor);
    const last = cursor.accept("TO") ? readUnit(cursor) : first;
    const parts = amount.replace(/^[+-]/, "").split(":");
    const isWellFormed = /^[+-]?\d+(:[0-5]?\d)*$/.test(amount) && last * 60 ** (parts.length - 1) === first;
    const count = isWellFormed ? parts.reduce((sum, part) => sum * 60 + Number(part), 0) : NaN;
    total += sign * (amount.startsWith("-") ? -1 : 1) * count * last;
  } while (cursor.peek() !== undefined);
  return total;
}

/** Reads what follows SET TIME ZONE. */
export function readTimeZone(cursor: Cursor): string {
  if (cursor.accept("LOCAL")) return new Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (!cursor.accept("INTERVAL"))
    return timeZoneNamed(cursor.string("a time zone in quotes, LOCAL or INTERVAL"));
  return offsetZone(readIntervalSeconds(cursor), "The interval");
}

/**
 * A time without a zone, as the instant that it is in `timeZone`. Other text is returned as it is. As in Spark, a time
 * that the clocks skip or repeat takes the offset from before they changed.
 */
export function inTimeZone(text: string, timeZone = "UTC"): string {
  const micros = /^[+-]?[\d-]+([T ][\d:.]+)?$/i.test(text.trim())
    ? parseTimestamp(text, 1_000_000n)
    : undefined;
  if (timeZone === "UTC" || micros === undefined) return text;
  return `${timestampText(toInstants(micros, timeZone)[0], 1_000_000n)}Z`;
}
