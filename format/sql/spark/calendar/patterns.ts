// Spark's datetime patterns, such as yyyy-MM-dd, which are those of Java's DateTimeFormatter with some letters barred.
import { getOrCreate } from "../../../base/collections";
import { notSpark, untranslated } from "../values/errors";

export type PatternItem =
  | { readonly text: string }
  | { readonly letter: string; readonly count: number }
  | { readonly optional: readonly PatternItem[] };

type PatternUse = "printing" | "reading";

export const MONTH_NAMES =
  "January February March April May June July August September October November December".split(" ");
export const DAY_NAMES = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");

/** The runs of letters that Spark takes. */
const VALID = /^(y{1,6}|([GMLEQqz])\2{0,3}|([dHhKkms])\3?|D{1,3}|S{1,9}|([XxZ])\4{0,4}|[aFO]|OOOO|VV|g+)$/;
/** Of those, the ones that are not evaluated. What F counts depends on Java's version. */
const LEFT_OUT = { printing: /^(F|g|zzzz)/, reading: /^([GOg]|zzzz|ZZZZ$)/ };
const MOST_CACHED = 1000;

function badPattern(pattern: string, fault: string): Error {
  return notSpark(
    `The datetime pattern '${pattern}' ${fault}.`,
    "Write it with Spark's letters, as in yyyy-MM-dd HH:mm:ss.SSS, and put other words in single quotes.",
  );
}

function fieldOf(run: string, pattern: string, use: PatternUse): PatternItem {
  if (!VALID.test(run)) throw badPattern(pattern, `has ${run}, which Spark does not take`);
  if (use === "reading" && /[EFQq]/.test(run))
    throw badPattern(pattern, `has ${run}, which Spark can only print`);
  if (LEFT_OUT[use].test(run)) throw untranslated(`${use} a time with ${run} in its pattern`);
  return { letter: run.charAt(0), count: run.length };
}

function itemsOf(pattern: string, use: PatternUse): PatternItem[] {
  const all: PatternItem[] = [];
  const open: PatternItem[][] = [];
  for (const [part] of pattern.matchAll(/([A-Za-z])\1*|'(?:[^']|'')*'|[^]/g)) {
    const items = open.at(-1) ?? all;
    if (/^[A-Za-z]/.test(part)) items.push(fieldOf(part, pattern, use));
    else if (part.length > 1) items.push({ text: part.slice(1, -1).replaceAll("''", "'") || "'" });
    else if (part === "[") {
      const optional: PatternItem[] = [];
      items.push({ optional });
      open.push(optional);
    } else if ("'{}#".includes(part) || (part === "]" && open.pop() === undefined))
      throw badPattern(pattern, `has a stray ${part}`);
    else if (part !== "]") items.push({ text: part });
  }
  if (use === "reading") {
    const letters = lettersOf(all);
    // Spark has rules of its own for these.
    if ((/[Hk]/.test(letters) && /[hK]/.test(letters)) || (pattern.includes("S") && pattern.includes("''")))
      throw untranslated(`reading a time by the pattern '${pattern}'`);
  }
  return all;
}

export function lettersOf(items: readonly PatternItem[]): string {
  return items
    .map((item) => ("letter" in item ? item.letter : "optional" in item ? lettersOf(item.optional) : ""))
    .join("");
}

const known = { printing: new Map<string, PatternItem[]>(), reading: new Map<string, PatternItem[]>() };

/** It throws for a pattern that Spark rejects, or that is not evaluated. */
export function patternOf(pattern: string, use: PatternUse): readonly PatternItem[] {
  if (known[use].size > MOST_CACHED) known[use].clear();
  return getOrCreate(known[use], pattern, () => itemsOf(pattern, use));
}

/** The pattern for DuckDB's strftime or strptime, if `codes` has each of its runs of letters. */
export function rewritten(
  items: readonly PatternItem[],
  codes: Readonly<Record<string, string>>,
  escaped: (text: string) => string = (text) => text.replaceAll("%", "%%"),
): string | undefined {
  const parts = items.map((item) =>
    "text" in item
      ? escaped(item.text)
      : "letter" in item
        ? codes[item.letter.repeat(item.count)]
        : undefined,
  );
  return parts.length === 0 || parts.includes(undefined) ? undefined : parts.join("");
}
