// The functions that take a regular expression. DuckDB runs a constant one wherever RE2 is known to agree with Java.
import { invalid } from "../../../base/errors";
import { quoteText } from "../../duckdb/sql-text";
import { type Match, matchesOf } from "../regex/matcher";
import { ensureSettled, parseRegex, parseReplacement } from "../regex/parser";
import { toRe2 } from "../regex/re2";
import { type Regex, lengthsOf } from "../regex/tree";
import { notSpark } from "../values/errors";
import { type Agreement, type Datum, type Typed, converted, literalOf, wholeNumberOf } from "../values/typed";
import { BOOLEAN, INT, STRING, type SparkType, arrayOf } from "../values/types";
import { lambda } from "../values/variables";
import type { Functions, SparkFunction } from "./definition";

/** DuckDB refers to a group by one digit. */
const MOST_GROUPS = 9;

interface PatternFunction {
  /** The parameters after the text and the pattern. */
  readonly takes?: string;
  readonly gives: SparkType;
  readonly compute: (regex: Regex, text: string, ...rest: never[]) => Datum;
  /** SQL for the same value, where there is any. `pattern` is SQL for the pattern as RE2 reads it. */
  readonly inRe2?: (regex: Regex, text: string, pattern: string, ...rest: Typed[]) => string | undefined;
  readonly inDuckDb?: (pattern: Typed, ...rest: Typed[]) => Agreement;
}

function patternFunction({ takes, gives, compute, inRe2, inDuckDb }: PatternFunction): SparkFunction {
  return {
    takes: takes === undefined ? "string, string" : `string, string, ${takes}`,
    folds: true,
    translate(call, text, pattern, ...rest) {
      const constant = typeof pattern.literal === "string" ? parseRegex(pattern.literal) : undefined;
      let latest = constant;
      const onRow = (value: string, source: string, ...others: never[]): Datum => {
        if (latest?.source !== source) latest = parseRegex(source);
        return compute(latest, value, ...others);
      };
      // Each constant pattern gets a function of its own, so that it is parsed once.
      const name = `${call.name} ${constant?.source ?? ""}`;
      const slow = (): string => call.native({ name, gives, compute: onRow }, text, pattern, ...rest).sql;
      const re2 = constant && toRe2(constant);
      const quick = constant && re2 && inRe2?.(constant, text.sql, re2.sql, ...rest);
      let sql = quick ?? slow();
      if (quick !== undefined && re2?.exceptionsSql !== undefined)
        sql = `CASE WHEN regexp_matches(${text.sql}, ${re2.exceptionsSql}) THEN ${slow()} ELSE ${sql} END`;
      return converted(sql, gives, inDuckDb?.(pattern, ...rest));
    },
  };
}

/** RE2 and Java move on differently after an empty match. */
function canBeEmpty({ root }: Regex): boolean {
  return lengthsOf(root)[0] === 0;
}

/** Java writes half of a character as a question mark. */
function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "?");
}

function firstMatch(regex: Regex, text: string): Match | undefined {
  return matchesOf(regex, text).next().value;
}

function groupOf(regex: Regex, { groups }: Match, number: number): string {
  if (number < 0 || number > regex.groupCount)
    throw invalid(
      `The regular expression ${regex.source.slice(0, 80)} has no group ${number}.`,
      "Give the number of one of its groups as the third argument, or 0 for the whole match.",
    );
  ensureSettled(regex, number);
  return wellFormed(groups[number] ?? "");
}

/** The group's number, if DuckDB can extract it. */
function constantGroup(regex: Regex, group?: Typed): number | undefined {
  const number = group === undefined ? 1 : (wholeNumberOf(group) ?? -1);
  ensureSettled(regex, number);
  return number >= 0 && number <= Math.min(regex.groupCount, MOST_GROUPS) ? number : undefined;
}

function defaultGroup(_: Typed, group?: Typed): Agreement {
  return group === undefined ? { spark: "extracts the first group", duckdb: "the whole match" } : undefined;
}

/** What comes before `position` is kept, and the pattern does not see it. */
function replaceAll(regex: Regex, whole: string, replacement: string, position = 1): string {
  const kept =
    position === 1
      ? ""
      : Array.from(whole)
          .slice(0, position - 1)
          .join("");
  if (position > 1 && kept === whole) return whole;
  const text = whole.slice(kept.length);
  const parts = parseReplacement(regex, replacement);
  let [result, done] = [kept, 0];
  for (const { start, end, groups } of matchesOf(regex, text)) {
    if (parts === undefined)
      throw invalid(
        `The replacement ${replacement.slice(0, 80)} has a $ that names no group, or ends in a backslash.`,
        "Write a group as $1, and put a backslash before a plain $ or backslash.",
      );
    result +=
      text.slice(done, start) +
      parts.map((part) => (typeof part === "string" ? part : (groups[part] ?? ""))).join("");
    done = end;
  }
  return wellFormed(result + text.slice(done));
}

function replaceInRe2(
  regex: Regex,
  text: string,
  pattern: string,
  replacement: Typed,
  position?: Typed,
): string | undefined {
  const parts =
    typeof replacement.literal === "string" ? parseReplacement(regex, replacement.literal) : undefined;
  if (parts === undefined || position !== undefined || canBeEmpty(regex)) return undefined;
  if (parts.some((part) => typeof part === "number" && part > MOST_GROUPS)) return undefined;
  const rewrite = parts.map((part) =>
    typeof part === "string" ? part.replaceAll("\\", "\\\\") : `\\${part}`,
  );
  return `regexp_replace(${text}, ${pattern}, ${quoteText(rewrite.join(""))}, 'g')`;
}

/** With a limit above 0, the last part holds all the rest. */
function split(regex: Regex, text: string, limit = -1): string[] {
  const most = limit > 0 ? limit : Infinity;
  if (regex.source === "" && text !== "") {
    const characters = Array.from(text);
    return characters.length <= most
      ? characters
      : [...characters.slice(0, most - 1), characters.slice(most - 1).join("")];
  }
  const parts: string[] = [];
  let done = 0;
  for (const { start, end } of matchesOf(regex, text)) {
    if (parts.length === most - 1) break;
    // An empty match at the start makes no part.
    if (end > 0) parts.push(text.slice(done, start));
    done = end;
  }
  return [...parts, text.slice(done)].map(wellFormed);
}

const SPECIAL_CHARACTER = /[\\^$.|?*+()[{]/;

export const PATTERNS: Functions = {
  "rlike, regexp, regexp_like": patternFunction({
    gives: BOOLEAN,
    compute: (regex, text) => firstMatch(regex, text) !== undefined,
    inRe2: (_, text, pattern) => `regexp_matches(${text}, ${pattern})`,
  }),
  regexp_replace: {
    ...patternFunction({
      takes: "string, int!?",
      gives: STRING,
      compute: replaceAll,
      inRe2: replaceInRe2,
      // A pattern that is tied to the start matches once at most, so the rows can decide.
      inDuckDb: ({ literal }) =>
        /^\^[^|]*$/.test(literal ?? "")
          ? undefined
          : { spark: "replaces every match", duckdb: "only the first" },
    }),
    coerce(_, ...args) {
      // DuckDB has flags here, such as 'g'.
      const position = args[3]?.literal;
      if (typeof position !== "string" || Number(position) >= 1) return [];
      throw notSpark(
        "In Spark, argument 4 of regexp_replace is a position, from 1.",
        "Leave it out to replace every match.",
      );
    },
  },
  regexp_extract: patternFunction({
    takes: "int?",
    gives: STRING,
    compute(regex, text, group: number = 1) {
      const match = firstMatch(regex, text);
      return match === undefined ? "" : groupOf(regex, match, group);
    },
    inRe2(regex, text, pattern, group?: Typed) {
      const number = constantGroup(regex, group);
      return number === undefined ? undefined : `regexp_extract(${text}, ${pattern}, ${number})`;
    },
    inDuckDb: defaultGroup,
  }),
  regexp_extract_all: patternFunction({
    takes: "int?",
    gives: arrayOf(STRING),
    compute: (regex, text, group: number = 1) =>
      Array.from(matchesOf(regex, text), (match) => groupOf(regex, match, group)),
    inRe2(regex, text, pattern, group?: Typed) {
      const number = constantGroup(regex, group);
      if (number === undefined || canBeEmpty(regex)) return undefined;
      return `list_transform(regexp_extract_all(${text}, ${pattern}, ${number}), ${lambda((found) => `coalesce(${found}, '')`)})`;
    },
    inDuckDb: defaultGroup,
  }),
  regexp_substr: patternFunction({
    gives: STRING,
    compute(regex, text) {
      const match = firstMatch(regex, text);
      return match === undefined || match.start === match.end ? null : groupOf(regex, match, 0);
    },
    inRe2: (_, text, pattern) => `nullif(regexp_extract(${text}, ${pattern}, 0), '')`,
  }),
  regexp_count: patternFunction({
    gives: INT,
    compute: (regex, text) => [...matchesOf(regex, text)].length,
    inRe2: (regex, text, pattern) =>
      canBeEmpty(regex) ? undefined : `length(regexp_extract_all(${text}, ${pattern}, 0))`,
  }),
  // Spark takes a group's number, and ignores it.
  regexp_instr: patternFunction({
    takes: "int?",
    gives: INT,
    compute(regex, text) {
      const match = firstMatch(regex, text);
      return match === undefined ? 0 : Array.from(text.slice(0, match.start)).length + 1;
    },
  }),
  split: patternFunction({
    takes: "int?",
    gives: arrayOf(STRING),
    compute: split,
    inRe2(regex, text, pattern, limit = literalOf("-1", INT)) {
      if (canBeEmpty(regex) || (wholeNumberOf(limit) ?? 1) > 0) return undefined;
      return SPECIAL_CHARACTER.test(regex.source)
        ? `string_split_regex(${text}, ${pattern})`
        : `string_split(${text}, ${quoteText(regex.source)})`;
    },
    inDuckDb: ({ literal }) =>
      SPECIAL_CHARACTER.test(literal ?? "")
        ? { spark: "splits at a regular expression", duckdb: "at plain text" }
        : undefined,
  }),
};
