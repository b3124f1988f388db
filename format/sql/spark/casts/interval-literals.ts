// The type and value of an INTERVAL literal.
import { readInterval, readTerms } from "../calendar/interval-text";
import { heldAmount, intervalSql } from "../calendar/intervals";
import type { IntervalLiteral } from "../syntax/tree";
import { notSpark } from "../values/errors";
import type { Agreement, Typed } from "../values/typed";
import { INTERVAL_UNITS, type IntervalType, intervalOf } from "../values/types";

function malformed(text: string): Error {
  return notSpark(
    `${text} is not an interval that Spark reads.`,
    "Write it as INTERVAL 2 DAYS 3 HOURS, or as INTERVAL '2 03:00' DAY TO MINUTE. Only seconds take a fraction.",
  );
}

function constant(amount: bigint, type: IntervalType, text: string, inDuckDb?: Agreement): Typed {
  if (heldAmount(amount, type) === null) throw notSpark(`The interval ${text} is too long.`);
  return { sql: intervalSql(String(amount), type), type, isConstant: true, inDuckDb };
}

function rangeValue(text: string, first: string | undefined, last: string): Typed {
  const [from, to] = [first, last].map((name) => INTERVAL_UNITS.find((unit) => unit === name));
  const written = `'${text}' ${first ?? ""} to ${last}`;
  if (from === undefined || to === undefined || INTERVAL_UNITS.indexOf(from) >= INTERVAL_UNITS.indexOf(to))
    throw malformed(written);
  const type = intervalOf(from, to);
  const amount = intervalOf(to).kind === type.kind ? readInterval(text, type) : undefined;
  if (amount === undefined) throw malformed(written);
  return constant(amount, type, written);
}

export function intervalValue({ parts, from, to }: IntervalLiteral): Typed {
  const [first] = parts;
  if (first?.upTo !== undefined) return rangeValue(first.text, first.unit, first.upTo);
  const written = parts.map(({ text, unit = "" }) => `${text} ${unit}`.trim()).join(" ");
  // A text that holds its own units takes no sign before it.
  const terms = first?.unit === undefined && to - from > 2 ? undefined : readTerms(written);
  if (terms === undefined || parts.some(({ text, unit }) => unit !== undefined && /[a-z]/i.test(text)))
    throw malformed(written);
  const used = INTERVAL_UNITS.filter((unit) => terms.some(({ field }) => field === unit));
  const type = intervalOf(used[0] ?? "day", used.at(-1));
  if (intervalOf(type.to).kind !== type.kind)
    throw notSpark(
      "An interval cannot mix years or months with days or less.",
      "Add two intervals, one after the other.",
    );
  const total = terms.reduce((sum, { amount }) => sum + amount, 0n);
  return constant(total, type, written, written.includes(".") ? undefined : "same");
}
