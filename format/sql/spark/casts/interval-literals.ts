// The type and value of an INTERVAL literal.
import type { IntervalLiteral } from "../syntax/tree";
import { notSpark, untranslated } from "../values/errors";
import type { Typed } from "../values/typed";
import { INTERVAL_UNITS, type IntervalUnit, intervalOf } from "../values/types";

/** The field that each unit counts towards, and its size in months or microseconds. */
const UNITS = new Map<string, readonly [IntervalUnit, bigint]>([
  ["year", ["year", 12n]],
  ["month", ["month", 1n]],
  ["week", ["day", 604_800_000_000n]],
  ["day", ["day", 86_400_000_000n]],
  ["hour", ["hour", 3_600_000_000n]],
  ["minute", ["minute", 60_000_000n]],
  ["second", ["second", 1_000_000n]],
  ["millisecond", ["second", 1000n]],
  ["microsecond", ["second", 1n]],
]);

export function intervalValue({ parts }: IntervalLiteral): Typed {
  const pairs = parts.flatMap(({ text, unit, upTo }) => {
    if (upTo !== undefined) throw untranslated("an interval with TO");
    return unit === undefined
      ? [...text.toLowerCase().matchAll(/(\S+)\s+(\S+?)s?\b/g)].map(([, amount = "", name = ""]) => [
          amount,
          name,
        ])
      : [[text, unit]];
  });
  let total = 0n;
  const fields = pairs.map(([amount = "", name = ""]) => {
    const [field, size] = UNITS.get(name) ?? [];
    if (field === undefined || size === undefined || !/^[+-]?\d+$/.test(amount))
      throw untranslated(`the interval ${amount} ${name}`);
    total += BigInt(amount) * size;
    return field;
  });
  const used = INTERVAL_UNITS.filter((unit) => fields.includes(unit));
  const type = intervalOf(used[0] ?? "day", used.at(-1));
  if (intervalOf(type.to).kind !== type.kind)
    throw notSpark(
      "An interval cannot mix years or months with days or less.",
      "Add two intervals, one after the other.",
    );
  return {
    sql: `${type.kind === "year-month" ? "to_months" : "to_microseconds"}(${total})`,
    type,
    isConstant: true,
    inDuckDb: "same",
  };
}
