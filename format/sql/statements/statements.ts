// Parses a script into queries and Operations. To add a statement, add its reader to ON_TABLE, or see procedures.ts.
import { invalid, unsupported } from "../../base/errors";
import type { Operation, OperationKind, OperationOf } from "../../model/operation";
import type { SqlSettings } from "../../model/work";
import { Cursor } from "../cursor";
import { TABLE_NAME, isDefaultTableName, noSuchTable } from "../table-names";
import { type Token, ensureShallow, isName, joinTokens, splitDottedName } from "../tokens";
import { readAlteration } from "./alter-table";
import { readCreateTable, readReplaceTable } from "./create-table";
import { readConvertToDelta } from "./definitions";
import { readOptimize, readReorg, readVacuum } from "./maintenance";
import { readCall } from "./procedures";
import { readDelete, readInsert, readMerge, readUpdate, readUpsert, startsQuery } from "./row-statements";
import { readReset, readSet } from "./set";
import { lexStatement } from "./split";
import { type ScriptState, type StateChange, initialState } from "./state";
import { withStoredText } from "./stored-text";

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
}

export type ChangeStatement = { readonly kind: "change" } & Written & Targeted;

export type Statement =
  | ({ readonly kind: "query"; readonly query: string } & Written)
  | ({ readonly kind: "session" } & Written & StateChange)
  | ChangeStatement;

/** The statements that change the script's state. `readRest` starts after the phrase. */
const ON_SESSION: readonly (readonly [
  starts: readonly string[],
  readRest: (cursor: Cursor, state: ScriptState) => StateChange,
])[] = [
  [["SET"], readSet],
  [["RESET"], readReset],
];

/** A statement that starts with one of these phrases, and then a name. `readRest` starts after the name. */
type StatementReader = readonly [
  starts: readonly string[],
  readRest: (cursor: Cursor, name: readonly string[]) => Operation,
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
  if (cursor.accept("VERSION AS OF"))
    return { kind: "roll-back", to: { kind: "version", id: cursor.integer("a version") }, anyVersion: true };
  cursor.expect("TIMESTAMP AS OF", "VERSION AS OF");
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
  [["INSERT INTO TABLE", "INSERT INTO"], (cursor) => readInsert(cursor, "insert")],
  [["INSERT OVERWRITE TABLE", "INSERT OVERWRITE"], (cursor) => readInsert(cursor, "overwrite")],
  [["UPSERT INTO"], readUpsert],
  [["DELETE FROM"], readDelete],
  [["TRUNCATE TABLE"], () => ({ kind: "delete" })],
  [["UPDATE"], readUpdate],
  [["MERGE INTO"], readMerge],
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

/** `t.branch_audit` is the branch audit of `t`. */
function onBranch({ table, operation }: Targeted): Targeted {
  const branch = table.length > 1 ? /^branch_(.+)$/is.exec(table.at(-1) ?? "")?.[1] : undefined;
  if (branch === undefined) return { table, operation };
  if (!isAmong(TAKES_BRANCH, operation))
    throw unsupported("Only rows can be changed on a branch.", "Name the table itself.");
  return { table: table.slice(0, -1), operation: { ...operation, branch } };
}

/** Conditions and values may qualify a column by the last part of its table's name. */
function withAlias({ table, operation }: Targeted): Targeted {
  if (!isAmong(TAKES_ALIAS, operation) || isDefaultTableName(table)) return { table, operation };
  return { table, operation: { ...operation, alias: operation.alias ?? table.at(-1) } };
}

function readChange(cursor: Cursor): Targeted {
  const [, readRest] = ON_TABLE.find(([starts]) => cursor.accept(...starts)) ?? [];
  if (readRest !== undefined) {
    const table = cursor.path("a table");
    return withAlias(onBranch({ table, operation: readRest(cursor, table) }));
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
function readInspection(cursor: Cursor): string | undefined {
  let name: string;
  if (cursor.accept("SHOW TBLPROPERTIES")) name = "properties";
  else if (!cursor.accept("DESCRIBE", "DESC")) return undefined;
  // A table may itself be called history.
  else if ((cursor.sees("HISTORY") || cursor.sees("DETAIL")) && isName(cursor.peek(1)))
    name = cursor.name().toLowerCase();
  else {
    cursor.accept("TABLE");
    cursor.accept("EXTENDED", "FORMATTED");
    name = "columns";
  }
  const table = cursor.textOf(() => cursor.path("a table"));
  return `SELECT * FROM ${table}.${name}${cursor.accept("LIMIT") ? ` LIMIT ${cursor.integer()}` : ""}`;
}

/** Whether later statements depend on this one, even if it cannot be parsed. */
export function changesState(tokens: readonly Token[]): boolean {
  return ON_SESSION.some(([starts]) => new Cursor("", tokens).accept(...starts));
}

function readStatement(cursor: Cursor, written: Written): Statement {
  const [, readRest] = ON_SESSION.find(([starts]) => cursor.accept(...starts)) ?? [];
  if (readRest !== undefined) return { kind: "session", ...written, ...readRest(cursor, written.state) };
  const query = startsQuery(cursor.peek()) ? cursor.rest() : readInspection(cursor);
  if (query !== undefined) return { kind: "query", ...written, query };
  return { kind: "change", ...written, ...readChange(cursor) };
}

export function parseStatement(script: string, tokens: readonly Token[], state: ScriptState): Statement {
  ensureShallow(tokens);
  const cursor = new Cursor(script, withStoredText(tokens, state.dialect));
  const statement = cursor.withErrorSpan(() => readStatement(cursor, { text: joinTokens(tokens), state }));
  cursor.expectEnd();
  return statement;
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
