// Prints a time by a datetime pattern, in American English as Spark does.
import { civilFromDays, daysFromCivil, floorDiv, floorMod, pad } from "../../../base/time";
import { untranslated } from "../values/errors";
import { DAY_NAMES, MONTH_NAMES, type PatternItem, lettersOf } from "./patterns";
import { MICROS_PER_DAY, fixedOffset, offsetAt, offsetText } from "./zones";

const ORDINALS = ["1st", "2nd", "3rd", "4th"];

function nameOf(names: readonly string[], index: number, count: number): string {
  return (names[index] ?? "").slice(0, count === 4 ? undefined : 3);
}

function yearOf(year: number, count: number): string {
  if (count === 2) return pad(Math.abs(year) % 100, 2);
  const digits = pad(Math.abs(year), count);
  return (year < 0 ? "-" : count > 3 && digits.length > count ? "+" : "") + digits;
}

function offsetOf(offset: number, letter: string, count: number): string {
  const whole = offsetText(offset);
  if (letter === "O" || (letter === "Z" && count === 4))
    return `GMT${offset === 0 ? "" : count === 4 ? whole : whole.replace(/^(.)0/, "$1").replace(/:00$/, "")}`;
  if (letter === "Z") return count === 5 ? offsetOf(offset, "X", 5) : offsetOf(offset, "x", 2);
  const shown = count > 3 ? whole : whole.slice(0, 6);
  if (letter === "X" && offset === 0) return "Z";
  if (count === 3 || count === 5) return shown;
  return (count === 1 ? shown.replace(":00", "") : shown).replaceAll(":", "");
}

export function printTime(instant: bigint, pattern: readonly PatternItem[], zone: string): string {
  const offset = offsetAt(instant, zone);
  const local = instant + BigInt(offset * 1e6);
  const [days, micros] = [Number(floorDiv(local, MICROS_PER_DAY)), Number(floorMod(local, MICROS_PER_DAY))];
  const { year, month, day } = civilFromDays(days);
  const [hour, quarter] = [Math.floor(micros / 3600e6), Math.ceil(month / 3)];
  const numbers: Readonly<Record<string, number>> = {
    d: day,
    D: days - daysFromCivil(year, 1, 0),
    H: hour,
    h: hour % 12 || 12,
    K: hour % 12,
    k: hour || 24,
    m: Math.floor(micros / 60e6) % 60,
    s: Math.floor(micros / 1e6) % 60,
  };

  function field(letter: string, count: number): string {
    const number = numbers[letter];
    if (number !== undefined) return pad(number, count);
    switch (letter) {
      case "y":
        return yearOf(year < 1 && lettersOf(pattern).includes("G") ? 1 - year : year, count);
      case "G":
        return (count === 4 ? ["Before Christ", "Anno Domini"] : ["BC", "AD"])[Number(year > 0)] ?? "";
      case "M":
      case "L":
        return count < 3 ? pad(month, count) : nameOf(MONTH_NAMES, month - 1, count);
      case "Q":
      case "q":
        if (count < 3) return pad(quarter, count);
        return count === 3 ? `Q${quarter}` : `${ORDINALS[quarter - 1] ?? ""} quarter`;
      case "E":
        return nameOf(DAY_NAMES, (((days + 3) % 7) + 7) % 7, count);
      case "a":
        return hour < 12 ? "AM" : "PM";
      case "S":
        return `${pad(micros % 1e6, 6)}000`.slice(0, count);
      case "V":
      case "z":
        if (letter === "V" || fixedOffset(zone) !== undefined) return zone;
        throw untranslated(`z, the short name of ${zone}, in a datetime pattern`);
      default:
        return offsetOf(offset, letter, count);
    }
  }
  const printed = (item: PatternItem): string =>
    "text" in item
      ? item.text
      : "letter" in item
        ? field(item.letter, item.count)
        : item.optional.map(printed).join("");
  return pattern.map(printed).join("");
}
