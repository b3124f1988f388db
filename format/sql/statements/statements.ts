import { invalid, unsupported } from "../../base/errors";
import type { Operation } from "../../model/operation";
import { readAlteration } from "./alter-table";
import { CATALOG_STATEMENTS } from "./catalog-statements";
import { readConvertToDelta, readCreateTable, readReplaceTable } from "./create-table";
import { Cursor } from "../cursor";
import { TABLE_NAME } from "../dialect";
import { readOptimize, readReorg, readVacuum } from "./maintenance";
import { readCall } from "./procedures";
import { readDelete, readInsert, readMerge, readUpdate, readUpsert, startsQuery } from "./row-statements";
import { isOwnName, noSuchTable } from "../table-names";
import { type Token, isName, isToken, joinTokens, pathIn, tokenize } from "../tokens";

interface Targeted {
  /** The name of the table that is changed, part by part. */
  readonly table: readonly string[];
  /** The catalog that a procedure was called in, which is then its table's. */
  readonly catalog?: string;
  readonly operation: Operation;
}

export type ChangeStatement = { readonly kind: "change"; readonly text: string } & Targeted;

export type Statement =
  { readonly kind: "query"; readonly text: string; readonly query: string } | ChangeStatement;

function readRestore(cursor: Cursor): Operation {
  cursor.accept("TO");
  if (cursor.accept("VERSION AS OF"))
    return { kind: "roll-back", to: { kind: "version", id: cursor.integer("a version") }, anyVersion: true };
  cursor.expect("TIMESTAMP AS OF", "VERSION AS OF");
  cursor.accept("TIMESTAMP");
  return { kind: "roll-back", to: { kind: "timestamp", timestamp: cursor.string() }, anyVersion: true };
}

/** Statements that start with these words and the table's name. */
const ON_TABLE: readonly (readonly [
  starts: readonly string[],
  readRest: (cursor: Cursor, table: readonly string[]) => Operation,
])[] = [
  [["CREATE TABLE IF NOT EXISTS"], (cursor) => readCreateTable(cursor, true)],
  [["CREATE TABLE"], (cursor) => readCreateTable(cursor, false)],
  ...CATALOG_STATEMENTS,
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
  [["REPLACE TABLE", "CREATE OR REPLACE TABLE"], readReplaceTable],
];

/** `t.branch_audit` is the branch audit of `t`. */
function onBranch({ table, operation }: Targeted): Targeted {
  const branch = table.length > 1 ? /^branch_(.+)$/is.exec(table.at(-1) ?? "")?.[1] : undefined;
  if (branch === undefined) return { table, operation };
  switch (operation.kind) {
    case "insert":
    case "overwrite":
    case "upsert":
    case "delete":
    case "update":
    case "merge":
      return { table: table.slice(0, -1), operation: { ...operation, branch } };
    default:
      throw unsupported("Only rows can be changed on a branch.", "Name the table itself.");
  }
}

/** Conditions and values may qualify a column by its table's last name. */
function withAlias({ table, operation }: Targeted): Targeted {
  const takesAlias = operation.kind === "delete" || operation.kind === "update" || operation.kind === "merge";
  if (!takesAlias || isOwnName(table)) return { table, operation };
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
  return { table: pathIn(table), ...call };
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

export function parseStatement(script: string, tokens: readonly Token[]): Statement {
  const cursor = new Cursor(script, tokens);
  const text = joinTokens(tokens);
  const query = startsQuery(cursor.peek()) ? cursor.rest() : readInspection(cursor);
  const statement: Statement =
    query === undefined
      ? { kind: "change", text, ...cursor.placing(() => readChange(cursor)) }
      : { kind: "query", text, query };
  cursor.expectEnd();
  return statement;
}

/** The tokens of each statement, without its semicolon. */
export function statementTokens(tokens: readonly Token[]): Token[][] {
  const groups: Token[][] = [[]];
  for (const token of tokens) {
    if (isToken(token, ";")) groups.push([]);
    else groups.at(-1)?.push(token);
  }
  return groups.filter((group) => group.length > 0);
}

/** Parses every statement before any runs, so that a slip in the last does not leave the first committed. */
export function parseStatements(script: string): Statement[] {
  const statements = statementTokens(tokenize(script)).map((tokens) => parseStatement(script, tokens));
  if (statements.length === 0)
    throw invalid("There is no statement to run.", `Try SELECT * FROM ${TABLE_NAME} LIMIT 10.`);
  return statements;
}

/** For a script that runs on one table, so that it can change only `t`. */
export function parseScript(script: string): Statement[] {
  const statements = parseStatements(script);
  for (const statement of statements)
    if (statement.kind === "change" && !isOwnName(statement.table)) throw noSuchTable(statement.table);
  return statements;
}
