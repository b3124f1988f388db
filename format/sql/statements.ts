import { invalid, notFound, unsupported } from "../errors";
import type { Operation, OperationOf } from "../operation";
import { readAlteration } from "./alter-table";
import { Cursor } from "./cursor";
import { readColumn, readPartitionField, readProperties } from "./definitions";
import { TABLE_NAME } from "./dialect";
import { readCall } from "./procedures";
import { type Token, isToken, joinTokens, tokenize } from "./tokens";

export type Statement = { readonly text: string } & (
  | { readonly kind: "query"; readonly query: string }
  | { readonly kind: "change"; readonly operation: Operation }
);

const QUERY_STARTS = ["SELECT", "WITH", "FROM", "VALUES", "TABLE", "SUMMARIZE", "("];
const OTHER_STATEMENTS = ["MERGE", "TRUNCATE", "DROP", "VACUUM"];

function ensureTable(name: string): void {
  if (/^t\.branch_/i.test(name))
    throw unsupported("Lakescope writes only to the main branch.", "Write to t, or use Spark.");
  if (name.toLowerCase() !== TABLE_NAME) {
    throw notFound(`There is no table named ${name}.`, `Statements call the table ${TABLE_NAME}.`);
  }
}

function readTable(cursor: Cursor): void {
  ensureTable(cursor.path("a table").join("."));
}

function startsQuery(token: Token | undefined): boolean {
  return QUERY_STARTS.some((start) => isToken(token, start));
}

function readCreateTable(cursor: Cursor): Operation {
  const ifNotExists = cursor.accept("IF NOT EXISTS");
  readTable(cursor);
  const columns = cursor.sees("(") ? cursor.enclosedList(() => readColumn(cursor)) : [];
  let create: OperationOf<"create-table"> = { kind: "create-table", columns, ifNotExists };
  const withProperties = (added: [string, string][]): typeof create => ({
    ...create,
    properties: [...(create.properties ?? []), ...added],
  });
  while (cursor.peek() !== undefined) {
    if (cursor.accept("USING")) create = { ...create, format: cursor.name("a format").toLowerCase() };
    else if (cursor.accept("PARTITIONED BY"))
      create = { ...create, partitioning: cursor.enclosedList(() => readPartitionField(cursor)) };
    else if (cursor.accept("TBLPROPERTIES")) create = withProperties(readProperties(cursor));
    else if (cursor.accept("COMMENT")) create = withProperties([["comment", cursor.string()]]);
    else if (cursor.sees("AS"))
      throw unsupported(
        "Lakescope cannot create a table from a query.",
        "Create it with its columns, then use INSERT … SELECT.",
      );
    else if (cursor.sees("LOCATION"))
      throw invalid("The table is created in the folder that was given.", "Leave out LOCATION.");
    else throw cursor.unexpected("USING, PARTITIONED BY, TBLPROPERTIES or COMMENT");
  }
  return create;
}

function readInsert(cursor: Cursor, kind: "insert" | "overwrite"): Operation {
  cursor.accept("TABLE");
  readTable(cursor);
  // A column may be called "from" or "table", but a query never has a comma or a bracket as its second word.
  const isQuery =
    startsQuery(cursor.peek(1)) && !isToken(cursor.peek(2), ",") && !isToken(cursor.peek(2), ")");
  const columns =
    cursor.sees("(") && !isQuery ? cursor.enclosedList(() => cursor.name("a column")) : undefined;
  if (!startsQuery(cursor.peek())) throw cursor.unexpected("VALUES or a query");
  return { kind, columns, source: cursor.rest() };
}

function readWhere(cursor: Cursor): string | undefined {
  return cursor.accept("WHERE") ? cursor.expression() : undefined;
}

function readUpdate(cursor: Cursor): Operation {
  cursor.expect("SET");
  const assignments = cursor.list(() => {
    const column = cursor.path();
    cursor.expect("=");
    return { column, value: cursor.expression(",", "WHERE") };
  });
  return { kind: "update", assignments, where: readWhere(cursor) };
}

function readRestore(cursor: Cursor): Operation {
  cursor.accept("TO");
  if (cursor.accept("VERSION AS OF"))
    return { kind: "roll-back", to: { kind: "version", id: cursor.integer("a version") }, anyVersion: true };
  cursor.expect("TIMESTAMP AS OF", "VERSION AS OF");
  cursor.accept("TIMESTAMP");
  return { kind: "roll-back", to: { kind: "timestamp", timestamp: cursor.string() }, anyVersion: true };
}

/** Of Spark's REPLACE TABLE, only the form that partitions the table's own rows anew. */
function readReplaceTable(cursor: Cursor): Operation {
  cursor.accept("USING DELTA");
  const fields = cursor.accept("PARTITIONED BY") ? cursor.enclosedList(() => readPartitionField(cursor)) : [];
  if (!cursor.accept(`AS SELECT * FROM ${TABLE_NAME.toUpperCase()}`) || cursor.peek() !== undefined) {
    throw unsupported(
      "Lakescope replaces a table only with its own rows.",
      "Write REPLACE TABLE t PARTITIONED BY (…) AS SELECT * FROM t.",
    );
  }
  return { kind: "repartition", fields };
}

/** Statements that start with these words and the table's name. */
const ON_TABLE: readonly (readonly [starts: readonly string[], readRest: (cursor: Cursor) => Operation])[] = [
  [["ALTER TABLE"], readAlteration],
  [["DELETE FROM"], (cursor) => ({ kind: "delete", where: readWhere(cursor) })],
  [["UPDATE"], readUpdate],
  [["RESTORE TABLE", "RESTORE"], readRestore],
  [["OPTIMIZE"], (cursor) => ({ kind: "compact", where: readWhere(cursor) })],
  [["FSCK REPAIR TABLE"], () => ({ kind: "repair" })],
  [["REPLACE TABLE", "CREATE OR REPLACE TABLE"], readReplaceTable],
];

function readOperation(cursor: Cursor): Operation {
  const other = OTHER_STATEMENTS.find((start) => cursor.sees(start));
  if (other !== undefined)
    throw unsupported(`Lakescope cannot run ${other}.`, "docs/sql.md lists the statements that it runs.");

  if (cursor.accept("CREATE TABLE")) return readCreateTable(cursor);
  if (cursor.accept("INSERT INTO")) return readInsert(cursor, "insert");
  if (cursor.accept("INSERT OVERWRITE")) return readInsert(cursor, "overwrite");
  const [, readRest] = ON_TABLE.find(([starts]) => cursor.accept(...starts)) ?? [];
  if (readRest !== undefined) {
    readTable(cursor);
    return readRest(cursor);
  }
  if (!cursor.accept("CALL"))
    throw cursor.unexpected(
      "a statement such as SELECT, INSERT INTO, CREATE TABLE, ALTER TABLE, CALL or DESCRIBE",
    );
  const { table, operation } = readCall(cursor);
  ensureTable(table);
  return operation;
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
  readTable(cursor);
  return `SELECT * FROM ${TABLE_NAME}.${name}${cursor.accept("LIMIT") ? ` LIMIT ${cursor.integer()}` : ""}`;
}

function parseStatement(script: string, tokens: readonly Token[]): Statement {
  const cursor = new Cursor(script, tokens);
  const text = joinTokens(tokens);
  const query = startsQuery(cursor.peek()) ? cursor.rest() : readInspection(cursor);
  const statement: Statement =
    query === undefined
      ? { kind: "change", text, operation: readOperation(cursor) }
      : { kind: "query", text, query };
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
