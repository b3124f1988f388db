// Text that is read as DuckDB's SQL. These few additions must work beside any of its syntax, so they need no parser.
import { invalid } from "../base/errors";
import type { Dialect } from "../model/work";
import { quoteName } from "./duckdb/sql-text";
import type { TableView } from "./table-names";
import { withTableViews } from "./table-views";
import {
  type Token,
  closingIndex,
  inBackticks,
  isToken,
  joinTokens,
  nesting,
  phraseLength,
  splitTokens,
  tokenize,
} from "./tokens";

interface EngineSql {
  readonly sql: string;
  /**
   * Each past version, and each file with options, is rewritten to a table in a schema of its own. This maps those
   * schemas.
   */
  readonly versions: ReadonlyMap<string, TableView>;
}

type Piece = Pick<Token, "text" | "isSpaced">;

/** What to write in place of `length` tokens. */
interface Rewrite {
  readonly text: string;
  readonly length: number;
}

const HAS_ZONE = /\d:\d\d(\.\d+)? ?(Z|[+-]\d\d(:?\d\d)?|[A-Z][\w/+-]+)\s*$/i;

/** Whether the token at `at` is the type in `CAST(… AS type)`, and not an alias. */
function isCastType(tokens: readonly Token[], at: number): boolean {
  if (!isToken(tokens[at - 1], "AS") || !isToken(tokens[at + 1], ")")) return false;
  let open = at;
  for (let depth = 1; depth > 0 && open > 0;) depth -= nesting(tokens[--open] as Token);
  return isToken(tokens[open - 1], "CAST", "TRY_CAST");
}

/** DuckDB's TIMESTAMP silently drops the zone in a text, so such values are cast to TIMESTAMPTZ first. */
function timestampType(tokens: readonly Token[], at: number): Rewrite | undefined {
  if (!isToken(tokens[at], "TIMESTAMP", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ")) return undefined;
  const [name, next] = [tokens[at]?.text.toUpperCase(), tokens[at + 1]];
  const isLiteral = next?.kind === "string";
  const isSuffix = isToken(tokens[at - 1], "::");
  const isCast = isCastType(tokens, at);
  if (!isLiteral && !isSuffix && !isCast) return undefined;
  if (name !== "TIMESTAMP")
    return { text: name === "TIMESTAMP_NTZ" ? "TIMESTAMP" : "TIMESTAMPTZ", length: 1 };
  if (isCast) return { text: "TIMESTAMPTZ)::TIMESTAMP", length: 2 };
  if (isLiteral) return HAS_ZONE.test(next.value) ? { text: "TIMESTAMPTZ", length: 1 } : undefined;
  return isToken(next, "WITH", "WITHOUT", "(", "[")
    ? undefined
    : { text: "TIMESTAMPTZ::TIMESTAMP", length: 1 };
}

/** A value that cannot be a list: `1`, `-1`, `'a'`, `DATE '…'`, `X'…'`, `TRUE` or a struct. */
function isLiteralKey(tokens: readonly Token[]): boolean {
  if (phraseLength(tokens, 0, "TRUE", "FALSE", "NAMED_STRUCT (") > 0) return true;
  return tokens.length <= 2 && ["string", "number"].includes(tokens.at(-1)?.kind ?? "");
}

/** Spark's `array(…)`, `map(k, v, …)` and `named_struct(n, v, …)`. */
function constructor(
  tokens: readonly Token[],
  at: number,
  rewrite: (inner: readonly Token[]) => string,
): Rewrite | undefined {
  const name = ["ARRAY", "MAP", "NAMED_STRUCT"].find((candidate) => isToken(tokens[at], candidate));
  const close = name !== undefined && isToken(tokens[at + 1], "(") ? closingIndex(tokens, at + 1) : -1;
  if (close < 0) return undefined;
  const inner = tokens.slice(at + 2, close);
  const parts = inner.length === 0 ? [] : splitTokens(inner, ",");
  const length = close + 1 - at;
  if (name === "ARRAY")
    return isToken(inner[0], "SELECT", "FROM", "WITH") ? undefined : { text: `[${rewrite(inner)}]`, length };

  // DuckDB's own map() takes a list of keys and a list of values, so with two arguments only a literal key is Spark's.
  const isEnginesMap = name === "MAP" && parts.length <= 2 && !isLiteralKey(parts[0] ?? []);
  if (parts.length % 2 === 1 || isEnginesMap) return undefined;
  const pairs = parts.map(
    (part, index) => `${rewrite(part)}${index % 2 === 0 ? ":" : index + 1 < parts.length ? "," : ""}`,
  );
  return { text: `${name === "MAP" ? "MAP " : ""}{${pairs.join(" ")}}`, length };
}

export function toDuckDbSql(tokens: readonly Token[]): string {
  const pieces: Piece[] = [];
  for (let at = 0; at < tokens.length;) {
    const token = tokens[at];
    if (token === undefined) break;
    const rewrite = timestampType(tokens, at) ?? constructor(tokens, at, toDuckDbSql);
    const text = token.kind === "name" ? quoteName(token.value) : token.text;
    pieces.push({ text: rewrite?.text ?? text, isSpaced: token.isSpaced });
    at += rewrite?.length ?? 1;
  }
  return joinTokens(pieces);
}

/** Text that closes a bracket which it did not open could break out of the query that it is put into. */
export function balancedTokens(source: string, dialect?: Dialect): Token[] {
  const tokens = tokenize(source, dialect);
  if (isToken(tokens.at(-1), ";")) tokens.pop();
  let depth = 0;
  const escapes = tokens.some((token) => (depth += nesting(token)) < 0);
  if (escapes || depth !== 0)
    throw invalid("The brackets do not match.", "Check that each one that opens is closed.");
  return tokens;
}

export function toEngineSql(query: string): EngineSql {
  const versions = new Map<string, TableView>();
  return { sql: toDuckDbSql(withTableViews(balancedTokens(query), versions)), versions };
}

/** Without any WHERE before it. */
export function expressionTokens(expression: string, dialect?: Dialect): Token[] {
  const tokens = balancedTokens(expression, dialect);
  return isToken(tokens[0], "WHERE") ? tokens.slice(1) : tokens;
}

/** Respells names and strings, so that every version of Spark reads them as `dialect` does. */
export function withSparkQuotes(expression: string, dialect?: Dialect): string {
  const respelled = ({ kind, text, value }: Token): string => {
    if (kind === "name") return inBackticks(value);
    return kind === "string" && !/^e/i.test(text) ? `'${value.replace(/['\\]/g, "\\$&")}'` : text;
  };
  return joinTokens(tokenize(expression, dialect).map((token) => ({ ...token, text: respelled(token) })));
}

/** The text of each cell of each row, when `source` is nothing but a VALUES list. */
export function valuesRows(source: string): string[][] | undefined {
  const [first, ...rest] = balancedTokens(source);
  if (!isToken(first, "VALUES")) return undefined;
  const rows = splitTokens(rest, ",");
  if (!rows.every((row) => isToken(row[0], "(") && closingIndex(row, 0) === row.length - 1)) return undefined;
  return rows.map((row) => splitTokens(row.slice(1, -1), ",").map(joinTokens));
}
