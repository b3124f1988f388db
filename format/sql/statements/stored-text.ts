// Text that a definition stores in the table: comments, defaults, properties and constraints.
import { invalid } from "../../base/errors";
import type { Dialect } from "../../model/work";
import { SqlError } from "../cursor";
import { type Token, closingIndex, isToken, sparkString, spanOf } from "../tokens";

const DEFINITIONS = ["CREATE", "REPLACE", "ALTER", "CONVERT"];
const LISTS = ["TBLPROPERTIES", "PROPERTIES", "DBPROPERTIES", "OPTIONS", "CHECK"];
/** A backslash in a path is Windows's separator. */
const PATH_KEY = /(^|[.-])(path|location)$/i;

/** Spelled so that it reads the same with no dialect, in which a backslash is no escape. */
function plain(token: Token): Token {
  return token.kind === "string" ? { ...token, text: `'${token.value.replaceAll("'", "''")}'` } : token;
}

function isCommentOrDefault(tokens: readonly Token[], at: number): boolean {
  return isToken(tokens[at - 1], "COMMENT", "DEFAULT");
}

function ensureOneMeaning(token: Token): void {
  if (!/^['"]/.test(token.text) || !token.text.includes("\\")) return;
  const [inSpark, inDuckDb] = [sparkString(token.text), token.value].map((text) => JSON.stringify(text));
  if (inSpark === inDuckDb) return;
  const error = invalid(
    `${token.text} has two meanings. Spark reads a backslash as an escape, and DuckDB keeps it: written as JSON, Spark stores ${inSpark} and DuckDB ${inDuckDb}.`,
    "Choose one first, with SET dialect = 'spark' or SET dialect = 'duckdb'.",
  );
  throw new SqlError(error, spanOf([token]));
}

/**
 * Refuses stored text that the dialects read differently, unless one is chosen. A type or a default stays SQL text in
 * an Operation, and is parsed again with no dialect, so under Spark its strings are spelled anew.
 */
export function withStoredText(tokens: readonly Token[], dialect?: Dialect): readonly Token[] {
  if (!isToken(tokens[0], ...DEFINITIONS) || dialect === "duckdb") return tokens;
  if (dialect === "spark")
    return tokens.map((token, at) => (isCommentOrDefault(tokens, at) ? plain(token) : token));
  let listEnd = -1;
  for (const [at, token] of tokens.entries()) {
    if (isToken(token, ...LISTS) && isToken(tokens[at + 1], "(")) listEnd = closingIndex(tokens, at + 1);
    const key = tokens[isToken(tokens[at - 1], "=") ? at - 2 : at - 1];
    if (isCommentOrDefault(tokens, at) || (at < listEnd && !PATH_KEY.test(key?.value ?? "")))
      ensureOneMeaning(token);
  }
  return tokens;
}
