// Parses a script into queries and Operations. To add a statement, add its reader to ON_TABLE, or see procedures.ts.
import { invalid, unsupported } from "../../base/errors";
import type { Operation, OperationKind, OperationOf } from "../../model/operation";
import { traitsOf } from "../../model/operation-traits";
import type { SqlSettings } from "../../model/work";
import { Cursor, SqlError } from "../cursor";
import { TABLE_NAME, isDefaultTableName, noSuchTable } from "../table-names";
import { readNameOrPath, withPathFormat } from "../table-paths";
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
import { readAlteration, readTableComment } from "./alter-table";
import { readCreateTable, readReplaceTable } from "./create-table";
import { readConvertToDelta } from "./definitions";
import { readOptimize, readReorg, readVacuum } from "./maintenance";
import { readCall, readReadingCall, readingProcedureAt } from "./procedures";
import {
  readDelete,
  readEvolvingInsert,
  refuseEvolvingOverwrite,
  readInsert,
  readMerge,
  readUpdate,
  readUpsert,
  startsQuery,
} from "./row-statements";
import { readReset, readSet } from "./set";
import { type Shown, readSetCatalog, readShow, readUse, showsAllProperties } from "./show";
import { lexStatement } from "./split";
import { type ScriptState, type StateChange, initialState } from "./state";
import { ensureNoChangeIn, lackingIn } from "./unsupported";
import { withStoredText } from "./stored-text";
import { type TimeExpression, type TimeValue, withTimes } from "./times";
import { readCreateView, readDropView, viewIn } from "./views";

interface Targeted {
  /** The name of the table that is changed, part by part. */
  readonly table: readonly string[];
  /** The catalog that a procedure was called in, which is then its table's. */
  readonly catalog?: string;
  readonly operation: Operation;
}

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

/** A statement that starts with one of these phrases, and then a name. `readRest` starts after the name. */
type StatementReader = readonly [
  starts: readonly string[],
  readRest: (cursor: Cursor, name: readonly string[], state: ScriptState) => Operation,
];

function onNamespace(verb: string, condition = ""): string[] {
  return ["NAMESPACE", "SCHEMA", "DATABASE"].map((noun) => `${verb} ${noun} ${condition}`.trim());
}

function readDropNamespace(cursor: Cursor, ifExists: boolean): Operation {
  if (cursor.accept("CASCADE"))
    throw unsupported("Lakescope drops only an empty namespace.", "Drop its tables first, one by one.");
  cursor.accept("RESTRICT");
  return { kind: "drop-namespace", ifExists };
}

function readDropTable(cursor: Cursor, ifExists: boolean): Operation {
  if (cursor.accept("PURGE"))
    throw unsupported("Lakescope's DROP TABLE deletes no file.", "Leave PURGE out, or run it in Spark.");
  return { kind: "drop-table", ifExists };
}

function readRestore(cursor: Cursor): Operation {
  cursor.accept("TO");
  cursor.accept("FOR");
  if (cursor.accept("VERSION AS OF", "SYSTEM_VERSION AS OF")) {
    const isQuoted = cursor.peek()?.kind === "string" && /^\d+$/.test(cursor.peek()?.value ?? "");
    const id = isQuoted ? cursor.string() : cursor.integer("a version");
    return { kind: "roll-back", to: { kind: "version", id }, anyVersion: true };
  }
  if (!cursor.accept("SYSTEM_TIME AS OF")) cursor.expect("TIMESTAMP AS OF", "VERSION AS OF");
  cursor.accept("TIMESTAMP");
  return { kind: "roll-back", to: { kind: "timestamp", timestamp: cursor.string() }, anyVersion: true };
}

const ON_TABLE: readonly StatementReader[] = [
  [
    ["CREATE TABLE IF NOT EXISTS", "CREATE EXTERNAL TABLE IF NOT EXISTS"],
    (cursor) => readCreateTable(cursor, true),
  ],
  [["CREATE TABLE", "CREATE EXTERNAL TABLE"], (cursor) => readCreateTable(cursor, false)],
  [onNamespace("CREATE", "IF NOT EXISTS"), () => ({ kind: "create-namespace", ifNotExists: true })],
  [onNamespace("CREATE"), () => ({ kind: "create-namespace" })],
  [onNamespace("DROP", "IF EXISTS"), (cursor) => readDropNamespace(cursor, true)],
  [onNamespace("DROP"), (cursor) => readDropNamespace(cursor, false)],
  [["DROP TABLE IF EXISTS"], (cursor) => readDropTable(cursor, true)],
  [["DROP TABLE"], (cursor) => readDropTable(cursor, false)],
  [["CONVERT TO DELTA"], readConvertToDelta],
  [["ALTER TABLE"], readAlteration],
  [["COMMENT ON TABLE"], readTableComment],
  [["INSERT INTO TABLE", "INSERT INTO"], (cursor, _name, state) => readInsert(cursor, "insert", state)],
  [
    ["INSERT OVERWRITE TABLE", "INSERT OVERWRITE"],
    (cursor, _name, state) => readInsert(cursor, "overwrite", state),
  ],
  [["UPSERT INTO"], readUpsert],
  [["DELETE FROM"], readDelete],
  [["TRUNCATE TABLE"], () => ({ kind: "delete" })],
  [["UPDATE"], readUpdate],
  [["MERGE INTO"], readMerge],
  [["MERGE WITH SCHEMA EVOLUTION INTO"], (cursor) => ({ ...readMerge(cursor), mergeSchema: true })],
  [
    ["INTO TABLE", "INTO"].map((into) => `INSERT WITH SCHEMA EVOLUTION ${into}`),
    (cursor, _name, state) => readEvolvingInsert(cursor, state),
  ],
  [
    ["OVERWRITE TABLE", "OVERWRITE"].map((verb) => `INSERT WITH SCHEMA EVOLUTION ${verb}`),
    refuseEvolvingOverwrite,
  ],
  [["RESTORE TABLE", "RESTORE"], readRestore],
  [["OPTIMIZE"], readOptimize],
  [["REORG TABLE"], readReorg],
  [["VACUUM"], readVacuum],
  [["GENERATE SYMLINK_FORMAT_MANIFEST FOR TABLE"], () => ({ kind: "generate-manifests" })],
  [["FSCK REPAIR TABLE"], () => ({ kind: "repair" })],
  [["REPLACE TABLE"], (cursor, name) => readReplaceTable(cursor, name, false)],
  [["CREATE OR REPLACE TABLE"], (cursor, name) => readReplaceTable(cursor, name, true)],
];

/** The kinds of operation that have this member. The compiler keeps the two tables below complete. */
type KindWith<Member> = {
  [Kind in OperationKind]: Member extends keyof OperationOf<Kind> ? Kind : never;
}[OperationKind];

const TAKES_ALIAS: Record<KindWith<"alias">, true> = { delete: true, update: true, merge: true };
/** The branch of a fast-forward is an argument, and not part of its table's name. */
const TAKES_BRANCH: Record<Exclude<KindWith<"branch">, "fast-forward">, true> = {
  ...TAKES_ALIAS,
  insert: true,
  overwrite: true,
  upsert: true,
};

function isAmong<Kind extends OperationKind>(
  kinds: Record<Kind, true>,
  operation: Operation,
): operation is OperationOf<Kind> {
  return operation.kind in kinds;
}

export function takesBranch(operation: Operation): operation is OperationOf<keyof typeof TAKES_BRANCH> {
  return isAmong(TAKES_BRANCH, operation);
}

/** `t.branch_audit` is the branch audit of `t`. */
function onBranch({ table, operation }: Targeted): Targeted {
  const branch = table.length > 1 ? /^branch_(.+)$/is.exec(table.at(-1) ?? "")?.[1] : undefined;
  if (branch === undefined) return { table, operation };
  if (!takesBranch(operation))
    throw unsupported("Only rows can be changed on a branch.", "Name the table itself.");
  return { table: table.slice(0, -1), operation: { ...operation, branch } };
}

/** Conditions and values may qualify a column by the last part of its table's name. */
function withAlias({ table, operation }: Targeted): Targeted {
  if (!isAmong(TAKES_ALIAS, operation) || isDefaultTableName(table)) return { table, operation };
  return { table, operation: { ...operation, alias: operation.alias ?? table.at(-1) } };
}

function withFormat(targeted: Targeted): Targeted {
  return { ...targeted, operation: withPathFormat(targeted.table, targeted.operation) };
}

function readChange(cursor: Cursor, state: ScriptState): Targeted {
  const takesPath = ["VACUUM", "OPTIMIZE", "RESTORE", "REORG", "GENERATE", "FSCK"].some((word) =>
    cursor.sees(word),
  );
  const [, readRest] = ON_TABLE.find(([starts]) => cursor.accept(...starts)) ?? [];
  if (readRest !== undefined) {
    const table = takesPath ? readNameOrPath(cursor) : cursor.path("a table");
    return withAlias(onBranch({ table, operation: readRest(cursor, table, state) }));
  }
  if (cursor.sees("DROP"))
    throw unsupported(
      "Lakescope drops only tables and namespaces.",
      "docs/sql.md lists the statements that it runs.",
    );
  if (cursor.accept("GENERATE")) throw cursor.unexpected("symlink_format_manifest FOR TABLE");
  if (!cursor.accept("CALL"))
    throw cursor.unexpected(
      "a statement such as SELECT, INSERT INTO, CREATE TABLE, ALTER TABLE, CALL or DESCRIBE",
    );
  const { table, ...call } = readCall(cursor);
  return { table: splitDottedName(table), ...call };
}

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
  const change = withFormat(readChange(cursor, written.state));
  if (
    traitsOf(change.operation.kind).target !== "folder" &&
    viewIn(written.state, change.table) !== undefined
  )
    throw invalid(
      `${change.table.join(".")} is a temporary view, which cannot be changed.`,
      "Name a table, or drop the view with DROP VIEW.",
    );
  return { kind: "change", ...written, ...change };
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
