// Reads a time by a datetime pattern, as strictly as Spark does: left to right, and without going back.
import { civilFromDays, daysFromCivil } from "../../../base/time";
import { untranslated } from "../values/errors";
import { MONTH_NAMES, type PatternItem } from "./patterns";
import { type WrittenTime, dayOf } from "./time-text";
import { MICROS_PER_DAY, fixedOffset, offsetText, zoneNamed } from "./zones";

/** What has been read, by letter. An offset is under X, and a zone's name under V. */
type Fields = Map<string, number | string>;
/** A value, and how many characters it took. */
type Found = readonly [number | string, number] | undefined;

const MOST_DIGITS = 19;
const LAST_YEAR = 290_000;
const SYNONYMS: Readonly<Record<string, string>> = { L: "M", x: "X", Z: "X", z: "V" };
const RANGES = {
  M: [1, 12],
  d: [1, 31],
  H: [0, 23],
  h: [1, 12],
  K: [0, 11],
  k: [1, 24],
  m: [0, 59],
  s: [0, 59],
};
/** By the number of letters. */
const OFFSETS = [
  /^[+-]\d\d(\d\d)?/,
  /^[+-]\d{4}/,
  /^[+-]\d\d:\d\d/,
  /^[+-]\d{4}(\d\d)?/,
  /^[+-]\d\d:\d\d(:\d\d)?/,
];

/** The digits of an item that always has as many, or 0. */
function fixedWidth(item: PatternItem | undefined): number {
  if (item === undefined || !("letter" in item)) return 0;
  const width =
    item.letter === "S" ? 1 : item.letter === "D" ? 3 : "yMLdHhKkms".includes(item.letter) ? 2 : 0;
  return item.count === width ? width : 0;
}

function digitsIn(text: string, most: number): string {
  return /^\d*/.exec(text.slice(0, most))?.[0] ?? "";
}

/** A number of any width leaves enough digits for the `reserved` ones that follow it, as in yyyyMMdd. */
function readNumber(text: string, letter: string, count: number, reserved: number): Found {
  const isFixed = fixedWidth({ letter, count }) > 0;
  const isSigned = count === 1 || (letter === "y" && !isFixed);
  const sign = isSigned && /^[+-]/.test(text) ? text.charAt(0) : "";
  const all = digitsIn(text.slice(sign.length), (letter === "D" && count > 1 ? 3 : MOST_DIGITS) + reserved);
  const digits = all.slice(0, isFixed ? count : Math.max(count, all.length - reserved));
  // A year that is longer than its letters must have a plus, and no other number may.
  const needsPlus = count > 3 && digits.length > count;
  if (digits.length < count || (sign === "-" ? Number(digits) === 0 : needsPlus !== (sign === "+")))
    return undefined;
  return [Number(sign + digits) + (letter === "y" && isFixed ? 2000 : 0), sign.length + digits.length];
}

function startsWith(text: string, start: string): boolean {
  return text.slice(0, start.length).toLowerCase() === start.toLowerCase();
}

function readName(text: string, names: readonly string[], first: number): Found {
  const index = names.findIndex((name) => startsWith(text, name));
  return index < 0 ? undefined : [first + index, names[index]?.length ?? 0];
}

function readOffset(text: string, letter: string, count: number): Found {
  if (letter === "Z") return count === 5 ? readOffset(text, "X", 5) : readOffset(text, "x", 2);
  const zero = letter === "X" ? "Z" : count === 1 ? "+00" : count % 2 === 0 ? "+0000" : "+00:00";
  if (startsWith(text, zero)) return [0, zero.length];
  const [written = ""] = OFFSETS[count - 1]?.exec(text) ?? [];
  const offset = fixedOffset(written);
  return offset === undefined ? undefined : [offset, written.length];
}

function readZone(text: string): Found {
  const [name] = /^(UTC|GMT|Z|[+-]\d\d:\d\d|[A-Z]\w+(\/\w+)+)(?![\w/:+-])/.exec(text) ?? [];
  const zone = name === undefined ? undefined : zoneNamed(name);
  if (name !== undefined && zone !== undefined) return [zone, name.length];
  if (/^[a-z+-]/i.test(text)) throw untranslated(`reading the time zone ${text.slice(0, 40)} by a pattern`);
  return undefined;
}

function readField(text: string, letter: string, count: number, reserved: number): Found {
  if (letter === "a") return readName(text, ["AM", "PM"], 0);
  if ("XxZ".includes(letter)) return readOffset(text, letter, count);
  if ("Vz".includes(letter)) return readZone(text);
  if ("ML".includes(letter) && count > 2)
    return readName(text, count === 4 ? MONTH_NAMES : MONTH_NAMES.map((name) => name.slice(0, 3)), 1);
  if (letter !== "S") return readNumber(text, letter, count, reserved);
  const digits = digitsIn(text, count);
  return digits === "" ? undefined : [Number(digits.slice(0, 6).padEnd(6, "0")), digits.length];
}

/** The text that is left, or undefined if the items do not match. */
function readItems(whole: string, items: readonly PatternItem[], fields: Fields): string | undefined {
  let text = whole;
  for (const [at, item] of items.entries()) {
    if ("text" in item) {
      if (!startsWith(text, item.text)) return undefined;
      text = text.slice(item.text.length);
    } else if ("optional" in item) {
      const tried = new Map(fields);
      const rest = readItems(text, item.optional, tried);
      if (rest !== undefined) for (const [letter, value] of tried) fields.set(letter, value);
      text = rest ?? text;
    } else {
      let reserved = 0;
      for (let next = at + 1; fixedWidth(items[next]) > 0; next++) reserved += fixedWidth(items[next]);
      const [value, length] = readField(text, item.letter, item.count, reserved) ?? [];
      const letter = SYNONYMS[item.letter] ?? item.letter;
      if (value === undefined || (fields.get(letter) ?? value) !== value) return undefined;
      fields.set(letter, value);
      text = text.slice(length);
    }
  }
  return text;
}

function dayIn(fields: Fields): number | undefined {
  const [year, month, day] = [fields.get("y") ?? 1970, fields.get("M") ?? 1, fields.get("d") ?? 1].map(
    Number,
  );
  if (year === undefined || Math.abs(year) > LAST_YEAR) throw untranslated(`the year ${year ?? ""}`);
  if (!fields.has("D")) return dayOf(year, month ?? 1, day ?? 1);
  const days = daysFromCivil(year, 1, Math.min(367, Math.max(0, Number(fields.get("D")))));
  const found = civilFromDays(days);
  const agrees = (!fields.has("M") || found.month === month) && (!fields.has("d") || found.day === day);
  return found.year === year && agrees ? days : undefined;
}

function hourIn(fields: Fields): number | undefined {
  const isAfternoon = fields.get("a") === 1;
  const [first, second] = ["H", "k", "h", "K"].flatMap((letter) =>
    fields.has(letter) ? Number(fields.get(letter)) % (/[Hk]/.test(letter) ? 24 : 12) : [],
  );
  if (second !== undefined && second !== first) return undefined;
  if (first === undefined || fields.has("h") || fields.has("K")) return (first ?? 0) + (isAfternoon ? 12 : 0);
  // Java compares the hour with AM or PM only if the fields make a time with no hole in it.
  const hasHole = (fields.has("s") && !fields.has("m")) || (fields.has("S") && !fields.has("s"));
  return hasHole || !fields.has("a") || first >= 12 === isAfternoon ? first : undefined;
}

/** Fields that the pattern lacks are those of 1970-01-01 00:00:00. */
export function readTime(text: string, pattern: readonly PatternItem[]): WrittenTime | undefined {
  const fields: Fields = new Map();
  if (readItems(text, pattern, fields) !== "") return undefined;
  for (const [letter, [least = 0, most = 0]] of Object.entries(RANGES)) {
    const value = Number(fields.get(letter) ?? least);
    if (value < least || value > most) return undefined;
  }
  const [days, hour] = [dayIn(fields), hourIn(fields)];
  if (days === undefined || hour === undefined) return undefined;
  const [minute = 0, second = 0, micros = 0] = ["m", "s", "S"].map((letter) =>
    Number(fields.get(letter) ?? 0),
  );
  const [name, offset] = [fields.get("V"), fields.get("X")];
  return {
    local: BigInt(days) * MICROS_PER_DAY + BigInt((hour * 3600 + minute * 60 + second) * 1e6 + micros),
    zone: typeof name === "string" ? name : typeof offset === "number" ? offsetText(offset) : undefined,
  };
}
