// Intervals as text: in the SQL standard's form, as in `1 12:30`, and as amounts with units, as in `1 day 2 hours`.
import { pad } from "../../../base/time";
import { INTERVAL_UNITS, type IntervalType, type IntervalUnit, typeName } from "../values/types";
import { UNIT_SIZES } from "./intervals";
import { trim } from "./time-text";

/** For each field: what stands before it, the most digits that it has when it leads, and its limit when it does not. */
const FIELDS: Readonly<Record<IntervalUnit, readonly [string, number, number]>> = {
  year: ["", 19, 0],
  month: ["-", 19, 12],
  day: ["", 9, 0],
  hour: [" ", 10, 24],
  minute: [":", 12, 60],
  second: [":", 13, 60],
};

/** The field that each unit counts towards, and its size in months or microseconds. */
const UNITS = new Map<string, readonly [IntervalUnit, bigint]>([
  ...INTERVAL_UNITS.map((unit) => [unit, [unit, UNIT_SIZES[unit]]] as const),
  ["week", ["day", 7n * UNIT_SIZES.day]],
  ["millisecond", ["second", 1000n]],
  ["microsecond", ["second", 1n]],
]);

function fieldsOf({ from, to }: IntervalType): IntervalUnit[] {
  return INTERVAL_UNITS.slice(INTERVAL_UNITS.indexOf(from), INTERVAL_UNITS.indexOf(to) + 1);
}

function microsOf(fraction = ""): bigint {
  return BigInt(fraction.slice(0, 6).padEnd(6, "0"));
}

function fractionText(micros: bigint): string {
  return `.${pad(micros % UNIT_SIZES.second, 6)}`.replace(/\.?0*$/, "");
}

/** The text may be a whole literal of the same type. Undefined if it is not of the type's form. */
export function readInterval(text: string, type: IntervalType): bigint | undefined {
  const fields = fieldsOf(type);
  const [, outerSign, quoted, units = ""] = /^interval\s+([+-]?)'(.*)'\s+(.*)$/i.exec(trim(text)) ?? [];
  if (quoted !== undefined && `interval ${units.toLowerCase().replace(/\s+/g, " ")}` !== typeName(type))
    return undefined;
  const groups = fields.map((field, at) => {
    const [before, digits] = FIELDS[field];
    return `${at === 0 ? "" : before}(\\d{1,${at === 0 || field === "month" ? digits : 2}})`;
  });
  const form = `^([+-]?)${groups.join("")}${type.to === "second" ? String.raw`(?:\.(\d{1,9}))?` : ""}$`;
  const [, sign, ...parts] = new RegExp(form).exec(quoted ?? trim(text)) ?? [];
  if (sign === undefined || fields.some((field, at) => at > 0 && Number(parts[at]) >= FIELDS[field][2]))
    return undefined;
  const size = fields.reduce(
    (total, field, at) => total + BigInt(parts[at] ?? 0) * UNIT_SIZES[field],
    microsOf(parts[fields.length]),
  );
  return (sign === "-") === (outerSign === "-") ? size : -size;
}

export interface Term {
  readonly field: IntervalUnit;
  /** In months or microseconds. */
  readonly amount: bigint;
}

/** Reads amounts with units. Undefined if any is wrong. */
export function readTerms(text: string): Term[] | undefined {
  const list = `${trim(text)
    .toLowerCase()
    .replace(/^interval\s/, "")} `
    .replace(/\s+/g, " ")
    .trimStart();
  const matches = [...list.matchAll(/(?:([+-]) ?)?(?=\.?\d)(\d*)(\.\d{0,9})? ([a-z]+?)s? /gy)];
  const terms = matches.flatMap(([, sign, whole = "", fraction, unit = ""]) => {
    const [field, size = 0n] = UNITS.get(unit) ?? [];
    if (field === undefined || (fraction !== undefined && unit !== "second")) return [];
    const amount = BigInt(whole) * size + microsOf(fraction?.slice(1));
    return { field, amount: sign === "-" ? -amount : amount };
  });
  const isWhole = list !== "" && matches.map(([term]) => term).join("") === list;
  return isWhole && terms.length === matches.length ? terms : undefined;
}

export function intervalText(amount: bigint, type: IntervalType): string {
  const size = amount < 0n ? -amount : amount;
  const parts = fieldsOf(type).map((field, at) => {
    const [before, , limit] = FIELDS[field];
    const count = size / UNIT_SIZES[field];
    const width = field === "day" || type.kind === "year-month" ? 1 : 2;
    return at === 0 ? pad(count, width) : before + pad(count % BigInt(limit), width);
  });
  const fraction = type.to === "second" ? fractionText(size) : "";
  return typeName(type)
    .toUpperCase()
    .replace(" ", ` '${amount < 0n ? "-" : ""}${parts.join("")}${fraction}' `);
}

/** For Spark's older interval. */
export function termsText([months, days, micros]: readonly [number, number, bigint]): string {
  const rest = micros % UNIT_SIZES.minute;
  const size = rest < 0n ? -rest : rest;
  const terms = [
    `${Math.trunc(months / 12)} years`,
    `${months % 12} months`,
    `${days} days`,
    `${micros / UNIT_SIZES.hour} hours`,
    `${(micros % UNIT_SIZES.hour) / UNIT_SIZES.minute} minutes`,
    `${rest < 0n ? "-" : ""}${size / UNIT_SIZES.second}${fractionText(size)} seconds`,
  ];
  return terms.filter((term) => !term.startsWith("0 ")).join(" ") || "0 seconds";
}
