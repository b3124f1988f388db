// Queries are in DuckDB's SQL. These rewrites add time travel, file options and some of Spark's syntax.
import { invalid } from "../base/errors";
import type { VersionSelector } from "../model/operation";
import { quoteName } from "./duckdb/sql-text";
import { type FileOptions, fileAt } from "./file-options";
import {
  type Token,
  closingIndex,
  isToken,
  joinTokens,
  nesting,
  pathAt,
  splitDottedName,
  splitTokens,
  tokenize,
} from "./tokens";

/** What statements call the table that they run on. */
export const TABLE_NAME = "t";

/** One version of a table, or with `changesFrom`, the changes up to that version. */
export interface TableView {
  /** The table's name, part by part. */
  readonly table: readonly string[];
  readonly at?: VersionSelector;
  readonly changesFrom?: VersionSelector;
  /** For a file in a table's place. */
  readonly options?: FileOptions;
}

export interface EngineSql {
  readonly sql: string;
  /**
   * Each past version, and each file with options, is rewritten to a table in a schema of its own. This maps those
   * schemas.
   */
  readonly versions: ReadonlyMap<string, TableView>;
}

type Versions = Map<string, TableView>;
type Piece = Pick<Token, "text" | "isSpaced">;

/** What to write in place of `length` tokens. */
interface Rewrite {
  readonly text: string;
  readonly length: number;
}

const HAS_ZONE = /\d:\d\d(\.\d+)? ?(Z|[+-]\d\d(:?\d\d)?|[A-Z][\w/+-]+)\s*$/i;

function phraseLength(tokens: readonly Token[], at: number, ...phrases: readonly string[]): number {
  const words = phrases.map((phrase) => phrase.split(" "));
  return (
    words.find((phrase) => phrase.every((word, ahead) => isToken(tokens[at + ahead], word)))?.length ?? 0
  );
}

function timeTravel(tokens: readonly Token[], at: number, versions: Versions): Rewrite | undefined {
  const table = pathAt(tokens, at);
  if (table.length === 0) return undefined;
  const end = at + table.length * 2 - 1;
  const start = end + phraseLength(tokens, end, "FOR");
  const isVersion = phraseLength(tokens, start, "VERSION AS OF", "SYSTEM_VERSION AS OF") > 0;
  if (!isVersion && phraseLength(tokens, start, "TIMESTAMP AS OF", "SYSTEM_TIME AS OF") === 0)
    return undefined;

  const prefixes = isVersion ? ["-"] : ["TIMESTAMP", "TIMESTAMPTZ", "DATE"];
  const prefix = phraseLength(tokens, start + 3, ...prefixes);
  const { kind, value = "" } = tokens[start + 3 + prefix] ?? {};
  let selector: VersionSelector;
  if (isVersion && kind === "number" && /^\d+$/.test(value))
    selector = { kind: "version", id: prefix > 0 ? `-${value}` : value };
  else if (isVersion && (kind === "string" || kind === "name")) selector = { kind: "ref", name: value };
  else if (!isVersion && kind === "string") selector = { kind: "timestamp", timestamp: value };
  // As in Spark, a number is seconds since 1970.
  else if (!isVersion && kind === "number" && Number(value) < 1e11)
    selector = { kind: "timestamp", timestamp: new Date(Number(value) * 1000).toISOString() };
  else
    throw invalid(
      "AS OF must be followed by a literal.",
      "Write VERSION AS OF 123, VERSION AS OF 'a_tag' or TIMESTAMP AS OF '2026-03-01 14:30:00'.",
    );

  return { text: viewName(versions, { table, at: selector }), length: start + 4 + prefix - at };
}

function viewName(versions: Versions, view: TableView): string {
  const schema = `lakescope_version_${versions.size}`;
  versions.set(schema, view);
  return `${schema}.${quoteName(view.table.at(-1) ?? "")}`;
}

function fileWithOptions(tokens: readonly Token[], at: number, versions: Versions): Rewrite | undefined {
  const file = fileAt(tokens, at);
  if (file === undefined || file.length === 1) return undefined;
  return { text: viewName(versions, { table: [file.name], options: file.options }), length: file.length };
}

/** Delta's `table_changes('t', from, to)`, where each end is a version or a timestamp. */
function tableChanges(tokens: readonly Token[], at: number, versions: Versions): Rewrite | undefined {
  if (phraseLength(tokens, at, "TABLE_CHANGES (") === 0) return undefined;
  const close = closingIndex(tokens, at + 1);
  const [table, ...ends] = splitTokens(tokens.slice(at + 2, close), ",").map((part) =>
    part.length === 1 ? part[0] : undefined,
  );
  const selectors = ends.flatMap((end): VersionSelector[] => {
    if (end?.kind === "string") return [{ kind: "timestamp", timestamp: end.value }];
    return end !== undefined && /^\d+$/.test(end.text) ? [{ kind: "version", id: end.text }] : [];
  });
  if (table === undefined || selectors.length !== ends.length || ![1, 2].includes(ends.length)) {
    throw invalid(
      "table_changes has the wrong arguments.",
      "Write table_changes('t', 2) or table_changes('t', 2, 5), with versions or timestamps.",
    );
  }
  return {
    text: viewName(versions, {
      table: splitDottedName(table.value),
      changesFrom: selectors[0],
      at: selectors[1],
    }),
    length: close + 1 - at,
  };
}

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

function rewriteTokens(tokens: readonly Token[], versions: Versions): string {
  const pieces: Piece[] = [];
  for (let at = 0; at < tokens.length;) {
    const token = tokens[at];
    if (token === undefined) break;
    const rewrite =
      timeTravel(tokens, at, versions) ??
      tableChanges(tokens, at, versions) ??
      fileWithOptions(tokens, at, versions) ??
      timestampType(tokens, at) ??
      constructor(tokens, at, (inner) => rewriteTokens(inner, versions));
    const text = token.kind === "name" ? quoteName(token.value) : token.text;
    pieces.push({ text: rewrite?.text ?? text, isSpaced: token.isSpaced });
    at += rewrite?.length ?? 1;
  }
  return joinTokens(pieces);
}

/** Text that closes a bracket which it did not open could break out of the query that it is put into. */
function balancedTokens(source: string): Token[] {
  const tokens = tokenize(source);
  if (isToken(tokens.at(-1), ";")) tokens.pop();
  let depth = 0;
  const escapes = tokens.some((token) => (depth += nesting(token)) < 0);
  if (escapes || depth !== 0)
    throw invalid("The brackets do not match.", "Check that each one that opens is closed.");
  return tokens;
}

export function toEngineSql(query: string): EngineSql {
  const versions = new Map<string, TableView>();
  return { sql: rewriteTokens(balancedTokens(query), versions), versions };
}

/** In parentheses. Undefined for an empty condition. */
export function toEngineCondition(condition: string): string | undefined {
  const tokens = balancedTokens(condition);
  if (isToken(tokens[0], "WHERE")) tokens.shift();
  return tokens.length === 0 ? undefined : `(${rewriteTokens(tokens, new Map())})`;
}

/** The text of each cell of each row, when `source` is nothing but a VALUES list. */
export function valuesRows(source: string): string[][] | undefined {
  const [first, ...rest] = balancedTokens(source);
  if (!isToken(first, "VALUES")) return undefined;
  const rows = splitTokens(rest, ",");
  if (!rows.every((row) => isToken(row[0], "(") && closingIndex(row, 0) === row.length - 1)) return undefined;
  return rows.map((row) => splitTokens(row.slice(1, -1), ",").map(joinTokens));
}
