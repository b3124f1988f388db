// INSERT, UPSERT, DELETE, UPDATE and MERGE. Each reader starts after the table's name.
import { invalid, unsupported } from "../../base/errors";
import type { Assignment, MergeClause, Operation, OperationOf } from "../../model/operation";
import type { Cursor } from "../cursor";
import { type Token, isName, isToken } from "../tokens";
import { readProperties } from "./definitions";
import { overwritesDynamically } from "./settings";
import type { ScriptState } from "./state";

const QUERY_STARTS = ["SELECT", "WITH", "FROM", "VALUES", "TABLE", "SUMMARIZE", "("];
const NEXT_CLAUSE = ["WHEN MATCHED", "WHEN NOT MATCHED"];

/** Spark's names for each write option: Iceberg's, then Delta's. */
const OPTION_NAMES = {
  mode: ["overwrite-mode", "partitionoverwritemode"],
  mergeSchema: ["merge-schema", "mergeschema"],
};

export function startsQuery(token: Token | undefined): boolean {
  return isToken(token, ...QUERY_STARTS);
}

function readAlias(cursor: Cursor, following: string): string | undefined {
  if (cursor.accept("AS")) return cursor.name("an alias");
  if (!isName(cursor.peek()) || cursor.sees(following)) return undefined;
  // A mistyped WHERE must not be taken for an alias, or the statement would change every row.
  if (!isToken(cursor.peek(1), following)) throw cursor.unexpected(following);
  return cursor.name();
}

/** Reads `WITH ('name' = 'value', …)`. A query's own WITH is never followed by a bracket. */
function readOptions(cursor: Cursor): { isDynamic?: boolean; mergeSchema?: boolean } {
  const options: { isDynamic?: boolean; mergeSchema?: boolean } = {};
  if (!cursor.sees("WITH (") || !cursor.accept("WITH")) return options;
  for (const [key, given] of readProperties(cursor)) {
    const [name, value] = [key.toLowerCase(), given.toLowerCase()];
    if (OPTION_NAMES.mode.includes(name) && ["static", "dynamic"].includes(value))
      options.isDynamic = value === "dynamic";
    else if (OPTION_NAMES.mergeSchema.includes(name) && ["true", "false"].includes(value))
      options.mergeSchema = value === "true";
    else
      throw invalid(
        `'${key}' = '${given}' is not a write option.`,
        "Use 'overwrite-mode' = 'dynamic' or 'merge-schema' = 'true'.",
      );
  }
  return options;
}

function readColumns(cursor: Cursor): string[] | undefined {
  // A column may be called "from" or "table", but a query never has a comma or a bracket as its second word.
  const isQuery = startsQuery(cursor.peek(1)) && !isToken(cursor.peek(2), ",", ")");
  return cursor.sees("(") && !isQuery ? cursor.enclosedList(() => cursor.name("a column")) : undefined;
}

function readSource(cursor: Cursor): string {
  if (!startsQuery(cursor.peek())) throw cursor.unexpected("VALUES or a query");
  return cursor.rest();
}

export function readInsert(cursor: Cursor, kind: "insert" | "overwrite", state: ScriptState): Operation {
  const { isDynamic, mergeSchema } = readOptions(cursor);
  const named = !cursor.accept("PARTITION")
    ? []
    : cursor.enclosedList(() => ({
        column: cursor.name("a partition column"),
        value: cursor.accept("=") ? cursor.expression(",") : undefined,
      }));
  const constants = named.flatMap(({ column, value }) => (value === undefined ? [] : [{ column, value }]));
  const rows = {
    partition: constants.length === 0 ? undefined : constants,
    columns: readColumns(cursor),
    byName: cursor.accept("BY NAME") || undefined,
  };
  const isReplacing = kind === "insert" && cursor.accept("REPLACE WHERE");
  const where = isReplacing ? cursor.expression("SELECT", "WITH", "VALUES", "TABLE") : undefined;
  const source = readSource(cursor);
  if (kind === "insert" && where === undefined) {
    if (isDynamic !== undefined) throw invalid("INSERT INTO overwrites nothing.", "Write INSERT OVERWRITE.");
    return { kind, ...rows, mergeSchema, source };
  }
  if (mergeSchema === true)
    throw invalid("An overwrite cannot merge schemas.", "Add the columns first, with ALTER TABLE.");
  const dynamic =
    (where === undefined
      ? overwritesDynamically(state, isDynamic, constants.length < named.length)
      : isDynamic) || undefined;
  return { kind: "overwrite", ...rows, dynamic, where, source };
}

export function refuseEvolvingOverwrite(): never {
  throw unsupported(
    "WITH SCHEMA EVOLUTION is not supported in an overwrite.",
    "Add the columns first, with ALTER TABLE, or write CREATE OR REPLACE TABLE … AS SELECT.",
  );
}

export function readEvolvingInsert(cursor: Cursor, state: ScriptState): Operation {
  const insert = readInsert(cursor, "insert", state);
  return insert.kind === "insert" ? { ...insert, schemaEvolution: true } : refuseEvolvingOverwrite();
}

export function readUpsert(cursor: Cursor): Operation {
  return { kind: "upsert", columns: readColumns(cursor), source: readSource(cursor) };
}

function readWhere(cursor: Cursor): string | undefined {
  return cursor.accept("WHERE") ? cursor.expression() : undefined;
}

export function readDelete(cursor: Cursor): Operation {
  return { kind: "delete", alias: readAlias(cursor, "WHERE"), where: readWhere(cursor) };
}

function readAssignments(cursor: Cursor, ...stops: readonly string[]): Assignment[] {
  return cursor.list(() => {
    const column = cursor.path();
    cursor.expect("=");
    return { column, value: cursor.expression(",", ...stops) };
  });
}

export function readUpdate(cursor: Cursor): Operation {
  const alias = readAlias(cursor, "SET");
  cursor.expect("SET");
  return { kind: "update", alias, assignments: readAssignments(cursor, "WHERE"), where: readWhere(cursor) };
}

/** Undefined for `*`. */
function readInsertedValues(cursor: Cursor): Assignment[] | undefined {
  if (cursor.accept("*")) return undefined;
  const columns = cursor.enclosedList(() => cursor.path());
  cursor.expect("VALUES");
  const values = cursor.enclosedList(() => cursor.expression(","));
  if (values.length !== columns.length || values.length === 0)
    throw invalid(
      `INSERT names ${columns.length} columns and gives ${values.length} values.`,
      "Give one for each.",
    );
  return columns.map((column, index) => ({ column, value: values[index] ?? "" }));
}

function readClause(cursor: Cursor): MergeClause {
  let when: MergeClause["when"] = "matched";
  if (cursor.accept("NOT MATCHED BY SOURCE")) when = "not-matched-by-source";
  else if (cursor.accept("NOT MATCHED BY TARGET", "NOT MATCHED")) when = "not-matched";
  else cursor.expect("MATCHED", "NOT MATCHED");
  // A CASE in the condition has THENs of its own.
  const condition = cursor.accept("AND")
    ? cursor.expression("THEN UPDATE SET", "THEN DELETE", "THEN INSERT")
    : undefined;
  cursor.expect("THEN");
  if (when === "not-matched") {
    cursor.expect("INSERT");
    return { when, condition, action: "insert", assignments: readInsertedValues(cursor) };
  }
  if (cursor.accept("DELETE")) return { when, condition, action: "delete" };
  cursor.expect("UPDATE SET", "DELETE");
  const isStar = when === "matched" && cursor.accept("*");
  const assignments = isStar ? undefined : readAssignments(cursor, ...NEXT_CLAUSE);
  return { when, condition, action: "update", assignments };
}

export function readMerge(cursor: Cursor): OperationOf<"merge"> {
  const alias = readAlias(cursor, "USING");
  cursor.expect("USING");
  const source = cursor.expression("ON");
  cursor.expect("ON");
  const on = cursor.expression(...NEXT_CLAUSE);
  cursor.expect("WHEN");
  const clauses = [readClause(cursor)];
  while (cursor.accept("WHEN")) clauses.push(readClause(cursor));
  return { kind: "merge", alias, source, on, clauses };
}
