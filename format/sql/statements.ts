import { invalid, notFound, unsupported } from "../errors";
import type { Operation } from "../operation";
import { readAlteration } from "./alter-table";
import { readConvertToDelta, readCreateTable, readReplaceTable } from "./create-table";
import { Cursor } from "./cursor";
import { TABLE_NAME } from "./dialect";
import { readCall } from "./procedures";
import { readDelete, readInsert, readMerge, readUpdate, readUpsert, startsQuery } from "./row-statements";
import { type Token, isToken, joinTokens, tokenize } from "./tokens";

interface Targeted {
  /** The name of the table that is changed, part by part. */
  readonly table: readonly string[];
  readonly operation: Operation;
}

export type Statement = { readonly text: string } & (
  { readonly kind: "query"; readonly query: string } | ({ readonly kind: "change" } & Targeted)
);

const OTHER_STATEMENTS = ["DROP", "VACUUM"];

function ensureTable(path: readonly string[]): void {
  if (path.join(".").toLowerCase() === TABLE_NAME) return;
  throw notFound(`There is no table named ${path.join(".")}.`, `Statements call the table ${TABLE_NAME}.`);
}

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
  [
    ["OPTIMIZE"],
    (cursor) => ({ kind: "compact", where: cursor.accept("WHERE") ? cursor.expression() : undefined }),
  ],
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

function readChange(cursor: Cursor): Targeted {
  const other = OTHER_STATEMENTS.find((start) => cursor.sees(start));
  if (other !== undefined)
    throw unsupported(`Lakescope cannot run ${other}.`, "docs/sql.md lists the statements that it runs.");

  const [, readRest] = ON_TABLE.find(([starts]) => cursor.accept(...starts)) ?? [];
  if (readRest !== undefined) {
    const table = cursor.path("a table");
    return onBranch({ table, operation: readRest(cursor, table) });
  }
  if (!cursor.accept("CALL"))
    throw cursor.unexpected(
      "a statement such as SELECT, INSERT INTO, CREATE TABLE, ALTER TABLE, CALL or DESCRIBE",
    );
  const { table, operation } = readCall(cursor);
  return { table: table.split("."), operation };
}

/** DESCRIBE and SHOW are queries on inspection tables. */
function readInspection(cursor: Cursor): string | undefined {
  let name: string;
  if (cursor.accept("SHOW TBLPROPERTIES")) name = "properties";
  else if (!cursor.accept("DESCRIBE", "DESC")) return undefined;
  else if (cursor.sees("HISTORY") || cursor.sees("DETAIL")) name = cursor.name().toLowerCase();
  else {
    cursor.accept("TABLE");
    cursor.accept("EXTENDED", "FORMATTED");
    name = "columns";
  }
  ensureTable(cursor.path("a table"));
  return `SELECT * FROM ${TABLE_NAME}.${name}${cursor.accept("LIMIT") ? ` LIMIT ${cursor.integer()}` : ""}`;
}

function parseStatement(script: string, tokens: readonly Token[]): Statement {
  const cursor = new Cursor(script, tokens);
  const text = joinTokens(tokens);
  const query = startsQuery(cursor.peek()) ? cursor.rest() : readInspection(cursor);
  const statement: Statement =
    query === undefined ? { kind: "change", text, ...readChange(cursor) } : { kind: "query", text, query };
  if (statement.kind === "change") ensureTable(statement.table);
  cursor.expectEnd();
  return statement;
}

/** Parses every statement before any runs, so that a slip in the last does not leave the first committed. */
export function parseScript(script: string): Statement[] {
  const groups: Token[][] = [[]];
  for (const token of tokenize(script)) {
    if (isToken(token, ";")) groups.push([]);
    else groups.at(-1)?.push(token);
  }
  const statements = groups
    .filter((tokens) => tokens.length > 0)
    .map((tokens) => parseStatement(script, tokens));
  if (statements.length === 0)
    throw invalid("There is no statement to run.", `Try SELECT * FROM ${TABLE_NAME} LIMIT 10.`);
  return statements;
}
