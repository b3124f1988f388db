// Time zones as Java reads their names and applies their rules. Times are microseconds, and offsets are seconds.
import { getOrCreate } from "../../../base/collections";
import { MICROS_PER_SECOND, SECONDS_PER_DAY, floorDiv, pad } from "../../../base/time";
import { untranslated } from "../values/errors";

export const MICROS_PER_DAY = MICROS_PER_SECOND * SECONDS_PER_DAY;

const OFFSET = /^(?:UTC?|GMT)?([+-])(?:(\d\d?)|(\d\d)(\d\d)(\d\d)?|(\d\d?):(\d\d?)|(\d\d?):(\d\d):(\d\d))$/;
const FIXED_ZONES = new Map([
  ...["Z", "UT", "UTC", "GMT", "Etc/UTC", "Etc/GMT"].map((name) => [name, 0] as const),
  ["EST", -5 * 3600],
  ["MST", -7 * 3600],
  ["HST", -10 * 3600],
]);
/** How the time zone database spells its names. */
const USUAL_SPELLING = /^([A-Z][A-Z\d-]+|([A-Z][a-z]+|US)(\/[A-Z][a-z]+([_-][A-Z][a-z]+)*)*)$/;
const MOST_CACHED = 100_000;
/** No rule is older than this, and after it the rules repeat with the calendar. In seconds from 1970. */
const [FIRST_RULE, LAST_RULE, ERA] = [-1e10, 1e11, 146_097 * 86_400];

/** Undefined for a zone whose offset has changed. */
export function fixedOffset(zone: string): number | undefined {
  const [, sign, ...parts] = OFFSET.exec(zone) ?? [];
  if (sign === undefined) return FIXED_ZONES.get(zone);
  const [hours = 0, minutes = 0, seconds = 0] = parts.filter(Boolean).map(Number);
  const total = hours * 3600 + minutes * 60 + seconds;
  if (minutes > 59 || seconds > 59 || total > 18 * 3600) return undefined;
  return sign === "-" ? 0 - total : total;
}

/** As `+09:00`, with seconds only if there are any. */
export function offsetText(offset: number): string {
  const size = Math.abs(offset);
  const parts = [
    Math.floor(size / 3600),
    Math.floor(size / 60) % 60,
    ...(size % 60 === 0 ? [] : [size % 60]),
  ];
  return (offset < 0 ? "-" : "+") + parts.map((part) => pad(part, 2)).join(":");
}

interface Rules {
  readonly format: Intl.DateTimeFormat;
  /** The offset at the start of each day that was asked for, since `Intl` is slow. */
  readonly offsets: Map<number, number>;
}

const rules = new Map<string, Rules | null>();

function rulesOf(timeZone: string): Rules | null {
  if (rules.size > MOST_CACHED) rules.clear();
  return getOrCreate(rules, timeZone, () => {
    try {
      const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
      return { format, offsets: new Map() };
    } catch {
      return null;
    }
  });
}

const named = new Map<string, string | undefined>();

/** The zone in the form that `Environment.zone` has. Undefined if Spark does not know the name. */
export function zoneNamed(name: string): string | undefined {
  const offset = fixedOffset(name);
  if (offset !== undefined) return offset === 0 ? "UTC" : offsetText(offset);
  const known = /^[A-Z]/.test(name) ? rulesOf(name) : null;
  if (known === null) return undefined;
  return getOrCreate(named, name, () => {
    const { timeZone } = known.format.resolvedOptions();
    // Java minds the case of a name, and `Intl` does not. For an alias, it does not tell the right one either.
    if (timeZone.toLowerCase() === name.toLowerCase()) return timeZone === name ? name : undefined;
    if (!USUAL_SPELLING.test(name) || name === "ROC") throw untranslated(`the time zone ${name}`);
    return timeZone;
  });
}

function offsetAtSecond({ format }: Rules, second: number): number {
  const eras = Math.max(0, Math.ceil((second - LAST_RULE) / ERA));
  const text = format.format(Math.max(FIRST_RULE, second - eras * ERA) * 1000);
  return fixedOffset(text.slice(text.indexOf("GMT")).replace("−", "-")) ?? 0;
}

export function offsetAt(instant: bigint, zone: string): number {
  const fixed = fixedOffset(zone);
  if (fixed !== undefined) return fixed;
  const known = rulesOf(zone);
  if (known === null) throw untranslated(`the time zone ${zone}`);
  if (known.offsets.size > MOST_CACHED) known.offsets.clear();
  const day = Number(floorDiv(instant, MICROS_PER_DAY));
  const [before = 0, after] = [day, day + 1].map((each) =>
    getOrCreate(known.offsets, each, () => offsetAtSecond(known, each * 86_400)),
  );
  return before === after ? before : offsetAtSecond(known, Number(floorDiv(instant, MICROS_PER_SECOND)));
}

export function toLocal(instant: bigint, zone: string): bigint {
  return instant + BigInt(offsetAt(instant, zone)) * MICROS_PER_SECOND;
}

/** The instants at which clocks show the time: one, or two as they go back. A skipped time moves on with the clocks. */
export function toInstants(local: bigint, zone: string): [bigint, ...bigint[]] {
  const near = (probe: bigint): bigint => local - BigInt(offsetAt(probe, zone)) * MICROS_PER_SECOND;
  const [early, late] = [near(local - MICROS_PER_DAY), near(local + MICROS_PER_DAY)];
  if (early === late || toLocal(late, zone) !== local) return [early];
  return toLocal(early, zone) === local ? [early, late] : [late];
}
