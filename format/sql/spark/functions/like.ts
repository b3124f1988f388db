// LIKE and ILIKE. Spark's patterns have an escape character, which is a backslash by default, and DuckDB's have none.
import { invalid } from "../../../base/errors";
import { quoteText } from "../../duckdb/sql-text";
import { notSpark } from "../values/errors";
import { type Typed, literalOf, typed } from "../values/typed";
import { BOOLEAN, STRING } from "../values/types";
import { bind } from "../values/variables";
import type { Call, Functions, SparkFunction } from "./definition";
import { inCase, lowerCase } from "./letter-case";

/** The pattern as a regular expression for RE2. */
function likeRegex(pattern: string, escape: string): string {
  const parts: string[] = [];
  const characters = Array.from(pattern).values();
  for (const character of characters) {
    const plain = character === escape ? characters.next().value : character;
    if (plain === undefined || (character === escape && !["_", "%", escape].includes(plain)))
      throw invalid(
        `In the pattern ${pattern.slice(0, 80)}, the escape character ${escape} is not followed by _, % or itself.`,
        "Double it, or choose another with ESCAPE.",
      );
    if (character !== escape && "_%".includes(character)) parts.push(character === "_" ? "." : ".*");
    else parts.push(/\w/.test(plain) ? plain : `\\x{${plain.codePointAt(0)?.toString(16) ?? ""}}`);
  }
  return `(?s)${parts.join("")}`;
}

function like(call: Call, text: Typed, pattern: Typed, escape: string): Typed {
  const { literal } = pattern;
  if (literal === null) return typed("CAST(NULL AS BOOLEAN)", BOOLEAN, "same");
  if (literal === undefined) {
    const regex = call.native(
      { name: "like", gives: STRING, compute: likeRegex },
      pattern,
      literalOf(escape),
    );
    // Spark does not read the pattern where the text is null.
    return typed(
      `CASE WHEN ${text.sql} IS NOT NULL THEN regexp_full_match(${text.sql}, ${regex.sql}) END`,
      BOOLEAN,
    );
  }
  const isPlain = !literal.includes(escape);
  // DuckDB's LIKE prunes files. But it backtracks over a pattern with _, for a time that grows with each %.
  const isQuick = !literal.includes("_") || literal.split("%").length <= 3;
  if (isPlain && isQuick) return typed(`${text.sql} LIKE ${pattern.sql}`, BOOLEAN, "same");
  const matches = `regexp_full_match(${text.sql}, ${quoteText(likeRegex(literal, escape))})`;
  const prefix = literal.split(escape)[0]?.replace(/[%_].*/s, "") ?? "";
  const sql = prefix === "" ? matches : `starts_with(${text.sql}, ${quoteText(prefix)}) AND ${matches}`;
  // Any escape character but the default was given with ESCAPE, which DuckDB reads too.
  return typed(sql, BOOLEAN, isPlain || !"\\%_".includes(escape) ? "same" : undefined);
}

function matching(call: Call, text: Typed, pattern: Typed, escape = "\\"): Typed {
  if (call.name.startsWith("like")) return like(call, text, pattern, escape);
  const lowered =
    typeof pattern.literal === "string"
      ? literalOf(lowerCase(pattern.literal))
      : inCase(call, "lower", pattern);
  const sql = bind(
    inCase(call, "lower", text).sql,
    (lower) => like(call, typed(lower, STRING), lowered, escape).sql,
  );
  return typed(sql, BOOLEAN);
}

function quantified(connective: string): SparkFunction {
  return {
    takes: "string, string, string...",
    folds: true,
    translate: (call, text, ...patterns) =>
      typed(
        patterns.map((pattern) => `(${matching(call, text, pattern).sql})`).join(` ${connective} `),
        BOOLEAN,
      ),
  };
}

export const LIKE: Functions = {
  "like, ilike": {
    takes: "string, string, string!?",
    folds: true,
    translate(call, text, pattern, escape?: Typed) {
      if (escape !== undefined && escape.literal?.length !== 1) throw notSpark("ESCAPE takes one character.");
      return matching(call, text, pattern, escape?.literal ?? undefined);
    },
  },
  "like any, ilike any": quantified("OR"),
  "like all, ilike all": quantified("AND"),
};
