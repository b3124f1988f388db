// Text that is already Spark SQL, in which a backslash escapes and "x" is a string.
import { invalid } from "../../base/errors";
import { TABLE_NAME } from "../../sql/table-names";

const LEXEME =
  /--[^\r\n]*|\/\*.*?\*\/|[rR]'[^']*'|[rR]"[^"]*"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?:`[^`]*`)+|\w+|\S/gsu;

const QUERY_START = /^(SELECT|WITH|VALUES|FROM|TABLE|\()$/;
const WRITES = /^(INSERT (INTO|OVERWRITE)|MERGE (INTO|WITH)|DELETE FROM)$/;
const RUNS_CODE = /^((TRY_)?REFLECT|JAVA_METHOD) \($|^USING ['"]/;
const TIME_TRAVEL = /^(FOR )?(VERSION|TIMESTAMP|SYSTEM_VERSION|SYSTEM_TIME) AS OF\b/;

/** What Iceberg lets follow a table's name. */
const SUFFIX =
  /^((ALL_)?(DATA_|DELETE_)?FILES|(ALL_)?(MANIFESTS|ENTRIES)|SNAPSHOTS|HISTORY|PARTITIONS|REFS|METADATA_LOG_ENTRIES|POSITION_DELETES|(BRANCH|TAG)_.+)$/;

interface Lexeme {
  /** In capitals, and without backticks. */
  readonly word: string;
  readonly start: number;
  readonly end: number;
}

function lexemesOf(text: string): Lexeme[] {
  return [...text.matchAll(LEXEME)]
    .filter(([found]) => !/^(--|\/\*)/.test(found))
    .map(({ 0: found, index }) => ({
      word: found
        .replace(/^`(.+)`$/s, (whole, name: string) => (/^\w/.test(name) ? name : whole))
        .toUpperCase(),
      start: index,
      end: index + found.length,
    }));
}

function phraseAt(lexemes: readonly Lexeme[], at: number, length: number): string {
  return lexemes
    .slice(at, at + length)
    .map(({ word }) => word)
    .join(" ");
}

/** Without their semicolons. */
export function splitStatements(script: string): string[] {
  const ends = lexemesOf(script).flatMap(({ word, start }) => (word === ";" ? [start] : []));
  return [...ends, script.length]
    .map((end, index) => script.slice((ends[index - 1] ?? -1) + 1, end).trim())
    .filter((statement) => lexemesOf(statement).length > 0);
}

/** This only gives a clear error early. What prevents a change is the brackets that `boundQuery` adds. */
export function ensureQuery(script: string): string {
  const [query = "", ...others] = splitStatements(script);
  const lexemes = lexemesOf(query);
  const pairs = lexemes.map((_, at) => phraseAt(lexemes, at, 2));
  if (
    others.length > 0 ||
    !QUERY_START.test(lexemes[0]?.word ?? "") ||
    pairs.some((pair) => WRITES.test(pair))
  )
    throw invalid(
      "This is not one query, and a query can change nothing.",
      "Run a change as a statement of its own.",
    );
  if (pairs.some((pair) => RUNS_CODE.test(pair)))
    throw invalid(
      "A query cannot call Java or run a script, which could change something.",
      "Leave that part out.",
    );
  return query;
}

export interface OwnTable {
  /** Its name for Spark. */
  readonly sql: string;
  readonly columns: readonly string[];
}

/** Replaces `t` with the table's real name where time travel or a metadata table follows it. A WITH clause has neither. */
function withRealNames(query: string, { sql, columns }: OwnTable): string {
  const lexemes = lexemesOf(query);
  const isColumn = (word: string): boolean => columns.some((name) => name.toUpperCase() === word);
  const uses = lexemes.filter(({ word }, at) => {
    if (word !== TABLE_NAME.toUpperCase() || !/^(FROM|JOIN|,)$/.test(lexemes[at - 1]?.word ?? ""))
      return false;
    const suffix = lexemes[at + 1]?.word === "." ? (lexemes[at + 2]?.word ?? "") : undefined;
    if (suffix === undefined) return TIME_TRAVEL.test(phraseAt(lexemes, at + 1, 4));
    return lexemes[at - 1]?.word !== "," && SUFFIX.test(suffix) && !isColumn(suffix);
  });
  return uses.reduceRight((text, { start, end }) => text.slice(0, start) + sql + text.slice(end), query);
}

/** In Spark's grammar only a query can start with a bracket, whatever follows it. */
export function boundQuery(query: string, table?: OwnTable): string {
  if (table === undefined) return `(${query}\n)`;
  return `WITH ${TABLE_NAME} AS (SELECT * FROM ${table.sql}) (${withRealNames(query, table)}\n)`;
}
