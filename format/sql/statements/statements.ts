// Parses a script into queries, changes, and statements that set its state. changes.ts reads the changes.
import { invalid, unsupported } from "../../base/errors";
import type { SqlSettings } from "../../model/work";
import { Cursor, SqlError } from "../cursor";
import { TABLE_NAME, isDefaultTableName, noSuchTable } from "../table-names";
import { readNameOrPath } from "../table-paths";
import {
  type Token,
  ensureShallow,
  isName,
  isToken,
  joinTokens,
  quoteIfNeeded,
  splitDottedName,
  tokenize,
} from "../tokens";
import { type Targeted, readChange } from "./changes";
import { readReadingCall, readingProcedureAt } from "./procedures";
import { startsQuery } from "./row-statements";
import { readReset, readSet } from "./set";
import { type Shown, readSetCatalog, readShow, readUse, showsAllProperties } from "./show";
import { lexStatement } from "./split";
import { type ScriptState, type StateChange, initialState } from "./state";
import { ensureNoChangeIn, lackingIn } from "./unsupported";
import { withStoredText } from "./stored-text";
import { type TimeExpression, type TimeValue, withTimes } from "./times";
import { readCreateView, readDropView, viewIn } from "./views";

interface Written {
  readonly text: string;
  /** What the statements before it have set. */
  readonly state: ScriptState;
  /** It cannot run until `withTimeValues` has put the values of these in their places. */
  readonly times?: readonly TimeExpression[];
}

export type ChangeStatement = { readonly kind: "change" } & Written & Targeted;

export type QueryStatement = { readonly kind: "query"; readonly query: string } & Written;

export type ShowStatement = { readonly kind: "show"; readonly shown: Shown } & Written;

export type Statement =
  | QueryStatement
  | ({ readonly kind: "session" } & Written & StateChange)
  | ({ readonly kind: "explain"; readonly explained: QueryStatement | ChangeStatement } & Written)
  | ShowStatement
  | ChangeStatement;

/** The statements that change the script's state. `readRest` starts after the phrase. */
const ON_SESSION: readonly (readonly [
  starts: readonly string[],
  readRest: (cursor: Cursor, state: ScriptState) => StateChange,
])[] = [
  [["USE"], readUse],
  [["SET CATALOG"], readSetCatalog],
  [["SET"], readSet],
  [["RESET"], readReset],
  [["CREATE TEMPORARY VIEW", "CREATE TEMP VIEW"], (cursor, state) => readCreateView(cursor, state, false)],
  [
    ["CREATE OR REPLACE TEMPORARY VIEW", "CREATE OR REPLACE TEMP VIEW"],
    (cursor, state) => readCreateView(cursor, state, true),
  ],
  [["DROP VIEW"], readDropView],
];

/** DESCRIBE and SHOW are queries on inspection tables. */
function readInspection(cursor: Cursor, state: ScriptState): string | undefined {
  let name: string;
  if (cursor.accept("SHOW TBLPROPERTIES")) name = "properties";
  else if (!cursor.accept("DESCRIBE", "DESC")) return undefined;
  // A table may itself be called history.
  else if (
    (cursor.sees("HISTORY") || cursor.sees("DETAIL")) &&
    (isName(cursor.peek(1)) || cursor.peek(1)?.kind === "string")
  )
    name = cursor.name().toLowerCase();
  else {
    cursor.accept("TABLE");
    cursor.accept("EXTENDED", "FORMATTED");
    name = "columns";
  }
  const table =
    cursor.peek()?.kind === "string"
      ? readNameOrPath(cursor).map(quoteIfNeeded).join(".")
      : cursor.textOf(() => cursor.path("a table"));
  if (viewIn(state, splitDottedName(table)) !== undefined)
    throw unsupported(
      `${table} is a temporary view, and only a table can be described.`,
      `SELECT * FROM ${table} LIMIT 0 shows its columns.`,
    );
  if (
    name === "columns" &&
    isName(cursor.peek()) &&
    !["LIMIT", "PARTITION", "AS"].some((word) => cursor.sees(word))
  )
    throw unsupported("DESCRIBE of one column is not supported.", `DESCRIBE ${table} lists them all.`);
  return `SELECT * FROM ${table}.${name}${cursor.accept("LIMIT") ? ` LIMIT ${cursor.integer()}` : ""}`;
}

/** Whether later statements depend on this one, even if it cannot be parsed. */
export function changesState(tokens: readonly Token[]): boolean {
  if (readingProcedureAt(new Cursor("", tokens)) === "create_changelog_view") return true;
  return ON_SESSION.some(([starts]) => new Cursor("", tokens).accept(...starts));
}

function readStatement(cursor: Cursor, written: Written): Statement {
  const [, readRest] = ON_SESSION.find(([starts]) => cursor.accept(...starts)) ?? [];
  if (readRest !== undefined) return { kind: "session", ...written, ...readRest(cursor, written.state) };
  if (!showsAllProperties(cursor) && cursor.accept("SHOW"))
    return { kind: "show", ...written, shown: readShow(cursor) };
  const call = readReadingCall(cursor, written.state);
  if (call !== undefined) return { ...written, ...call };
  const query = startsQuery(cursor.peek()) ? cursor.rest() : readInspection(cursor, written.state);
  if (query !== undefined) return { kind: "query", ...written, query };
  return { kind: "change", ...written, ...readChange(cursor, written.state) };
}

function readExplain(script: string, tokens: readonly Token[], state: ScriptState): Statement {
  const cursor = new Cursor(script, tokens.slice(1));
  if (cursor.sees("ANALYZE"))
    throw unsupported(
      "EXPLAIN ANALYZE is not supported.",
      "EXPLAIN by itself shows the files that are read.",
    );
  const hasMode = cursor.accept("EXTENDED", "FORMATTED", "COST", "CODEGEN");
  const rest = tokens.slice(hasMode ? 2 : 1);
  const explained =
    rest.length === 0 || cursor.sees("EXPLAIN") ? undefined : parseStatement(script, rest, state);
  if (explained?.kind !== "query" && explained?.kind !== "change")
    throw cursor.unexpected("a query or a change");
  return { kind: "explain", text: joinTokens(tokens), state, explained };
}

export function parseStatement(
  script: string,
  tokens: readonly Token[],
  state: ScriptState,
  values?: readonly TimeValue[],
): Statement {
  ensureShallow(tokens);
  if (isToken(tokens[0], "EXPLAIN")) return readExplain(script, tokens, state);
  // A view's times are evaluated when it is read.
  const isView = changesState(tokens);
  const timed = isView ? { tokens, expressions: [] } : withTimes(tokens, state.timeZone, values);
  const cursor = new Cursor(script, isView ? tokens : withStoredText(timed.tokens, state.dialect));
  const written = { text: joinTokens(tokens), state, times: values === undefined ? timed.expressions : [] };
  ensureNoChangeIn(tokens);
  try {
    const statement = cursor.withErrorSpan(() => readStatement(cursor, written));
    cursor.expectEnd();
    return statement;
  } catch (error) {
    throw (error instanceof SqlError ? lackingIn(tokens, error) : undefined) ?? error;
  }
}

/** There is one value for each of the statement's `times`. */
export function withTimeValues<Kind extends Statement>(statement: Kind, values: readonly TimeValue[]): Kind {
  const { text, state } = statement;
  // The same text is the same kind of statement.
  return parseStatement(text, tokenize(text, state.dialect), state, values) as Kind;
}

/** The statements from an offset on. */
export function statementsFrom(script: string, from: number, first: ScriptState): Statement[] {
  const statements: Statement[] = [];
  for (let at = from, state = first; at < script.length;) {
    const { tokens, end } = lexStatement(script, at, state.dialect);
    at = end;
    if (tokens.length === 0) continue;
    const statement = parseStatement(script, tokens, state);
    if (statement.kind === "session") state = statement.next;
    statements.push(statement);
  }
  if (statements.length === 0)
    throw invalid("There is no statement to run.", `Try SELECT * FROM ${TABLE_NAME} LIMIT 10.`);
  return statements;
}

/** Parses every statement before any runs, so that a mistake in the last does not leave the first committed. */
export function parseStatements(script: string, settings?: SqlSettings): Statement[] {
  return statementsFrom(script, 0, initialState(settings));
}

/** For a script that runs on one table, so that it can change only `t`. */
export function parseScript(script: string, settings?: SqlSettings): Statement[] {
  const statements = parseStatements(script, settings);
  for (const statement of statements)
    if (statement.kind === "change" && !isDefaultTableName(statement.table))
      throw noSuchTable(statement.table);
  return statements;
}
