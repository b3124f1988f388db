// Finds the part of a statement that an error is about.
import type { Span } from "../model/finding";
import { isSameName } from "./duckdb/tree";
import { type Token, isToken, pathAt, splitDottedName, spanOf } from "./tokens";

/** How DuckDB's messages quote a name that is unknown or ambiguous. */
const ENGINE_NAMES = [
  /"([^"]+)" does not have a column named "([^"]+)"/,
  /(?:Referenced (?:column|table)|column name|find key|[Cc]olumn) "([^"]+)"/,
  /with name "?([^\s"]+)"? does not exist/,
];

const MOST_NEIGHBOURS = 200;

/** Where a dotted name is written, bare or inside a string. A name that stands alone is preferred. */
export function spanOfName(tokens: readonly Token[], path: readonly string[]): Span | undefined {
  const starts = [...tokens.keys()].filter((at) => {
    const written = pathAt(tokens, at);
    return path.every((part, index) => isSameName(part, written[index]));
  });
  const isWhole = (at: number): boolean =>
    !isToken(tokens[at - 1], ".") && pathAt(tokens, at).length === path.length;
  const at = starts.find(isWhole) ?? starts[0];
  if (at !== undefined) return spanOf(tokens.slice(at, at + path.length * 2 - 1));
  const quoted = tokens.find(({ value }) => isSameName(splitDottedName(value).join("."), path.join(".")));
  return quoted && spanOf([quoted]);
}

/** Where a table's name is written, even if a column before it has the same name. */
export function spanOfTable(tokens: readonly Token[], path: readonly string[]): Span | undefined {
  const from = tokens.findIndex(
    (token, at) =>
      isToken(token, "FROM", "JOIN", "USING") && isSameName(pathAt(tokens, at + 1).join("."), path.join(".")),
  );
  return spanOfName(tokens.slice(from + 1), path);
}

/** Where the name is that one of DuckDB's messages complains of. */
export function spanOfEngineName(tokens: readonly Token[], message: string): Span | undefined {
  const path = ENGINE_NAMES.map((pattern) => pattern.exec(message)?.slice(1)).find(Boolean);
  return path && (spanOfName(tokens, path) ?? spanOfName(tokens, path.slice(-1)));
}

/** The first of `names` that a message speaks of. */
export function spanOfMention(
  tokens: readonly Token[],
  names: readonly string[],
  message: string,
): Span | undefined {
  const words = message.toLowerCase().split(/[^\p{L}\p{N}_.-]+|\.(?!\S)/u);
  const name = words.find((word) => names.some((each) => isSameName(each, word)));
  return name === undefined ? undefined : spanOfName(tokens, name.split("."));
}

/** DuckDB parses a rewritten statement, so the token at which it stopped is found by matching the tokens before it. */
export function spanOfRewritten(tokens: readonly Token[], readSoFar: readonly Token[]): Span | undefined {
  let best: { token?: Token; length: number } = { length: 0 };
  for (const [at, token] of tokens.entries()) {
    let length = 0;
    while (length <= at && tokens[at - length]?.value === readSoFar.at(-1 - length)?.value) length++;
    if (length > best.length) best = { token, length };
  }
  return best.token && spanOf([best.token]);
}

/** The index of the token that `others[at]` is a copy of. Of several, it is the one whose neighbours match best. */
function originalOf(tokens: readonly Token[], others: readonly Token[], at: number): number | undefined {
  let best: { index?: number; score: number } = { score: 0 };
  for (const [index, { text }] of tokens.entries()) {
    if (text !== others[at]?.text) continue;
    const run = (step: number): number => {
      let length = 1;
      const textAt = (all: readonly Token[], start: number): string | undefined =>
        all[start + length * step]?.text;
      while (length < MOST_NEIGHBOURS && textAt(tokens, index) === (textAt(others, at) ?? "")) length++;
      return length;
    };
    const score = run(-1) + run(1);
    if (score > best.score) best = { index, score };
  }
  return best.index;
}

/** A statement's parts are translated apart, as text. This finds the tokens from `from` up to `to` of one in the whole. */
export function originalTokens(
  tokens: readonly Token[],
  part: { readonly tokens: readonly Token[]; readonly from: number; readonly to: number },
): Token[] {
  const [first, last] = [part.from, part.to - 1].map((at) => originalOf(tokens, part.tokens, at));
  return first === undefined || last === undefined ? [] : tokens.slice(first, last + 1);
}
