// SHOW and USE. Each reader starts after its keyword.
import type { Cursor } from "../cursor";
import { readLiteral } from "../literals";
import { isName } from "../tokens";
import { readPropertyKey } from "./definitions";
import type { ScriptState, StateChange } from "./state";

type Name = readonly string[];

export type ShownNames =
  /** `within` is a catalog or a namespace. By default, the current one. */
  | { readonly what: "tables" | "namespaces"; readonly within?: Name; readonly pattern?: string }
  | { readonly what: "catalogs"; readonly pattern?: string }
  | { readonly what: "current-namespace" };

export type ShownTable = { readonly table: Name } & (
  | { readonly what: "columns" | "create-table" }
  | { readonly what: "property"; readonly key: string }
  /** Each value is a SQL literal. */
  | { readonly what: "partitions"; readonly filter: readonly { column: string; value: string }[] }
);

export type Shown = ShownNames | ShownTable;

function readPattern(cursor: Cursor): string | undefined {
  return cursor.accept("LIKE") || cursor.peek()?.kind === "string" ? cursor.string("a pattern") : undefined;
}

function readListing(cursor: Cursor, what: "tables" | "namespaces"): Shown {
  const within = cursor.accept("IN", "FROM") ? cursor.path("a catalog or a namespace") : undefined;
  return { what, within, pattern: readPattern(cursor) };
}

function readColumns(cursor: Cursor): Shown {
  cursor.expect("IN", "FROM");
  const table = cursor.path("a table");
  const namespace = table.length === 1 && cursor.accept("IN", "FROM") ? cursor.path("a namespace") : [];
  return { what: "columns", table: [...namespace, ...table] };
}

function readPartitions(cursor: Cursor): Shown {
  const table = cursor.path("a table");
  const readTest = (): { column: string; value: string } => {
    const column = cursor.name("a partition column");
    cursor.expect("=");
    return { column, value: cursor.textOf(() => readLiteral(cursor)) };
  };
  return {
    what: "partitions",
    table,
    filter: cursor.accept("PARTITION") ? cursor.enclosedList(readTest) : [],
  };
}

/** Whether the cursor is at a SHOW of all of a table's properties, which is a query on an inspection table. */
export function showsAllProperties(cursor: Cursor): boolean {
  let end = 3;
  while (cursor.peek(end)?.text === ".") end += 2;
  return cursor.sees("SHOW TBLPROPERTIES") && cursor.peek(end)?.text !== "(";
}

export function readShow(cursor: Cursor): Shown {
  if (cursor.accept("TABLES")) return readListing(cursor, "tables");
  if (cursor.accept("NAMESPACES", "DATABASES", "SCHEMAS")) return readListing(cursor, "namespaces");
  if (cursor.accept("CATALOGS")) return { what: "catalogs", pattern: readPattern(cursor) };
  if (cursor.accept("CURRENT NAMESPACE", "CURRENT DATABASE", "CURRENT SCHEMA"))
    return { what: "current-namespace" };
  if (cursor.accept("COLUMNS")) return readColumns(cursor);
  if (cursor.accept("PARTITIONS")) return readPartitions(cursor);
  if (cursor.accept("CREATE TABLE")) return { what: "create-table", table: cursor.path("a table") };
  if (!cursor.accept("TBLPROPERTIES"))
    throw cursor.unexpected(
      "TABLES, NAMESPACES, CATALOGS, COLUMNS, PARTITIONS, CREATE TABLE or TBLPROPERTIES",
    );
  const table = cursor.path("a table");
  cursor.expect("(");
  const key = readPropertyKey(cursor);
  cursor.expect(")");
  return { what: "property", table, key };
}

function using(state: ScriptState, name: Name): StateChange {
  return {
    next: { ...state, uses: [...(state.uses ?? []), name] },
    summary: `The statements that follow look for tables in ${name.join(".")}.`,
  };
}

export function readUse(cursor: Cursor, state: ScriptState): StateChange {
  // A namespace may itself be called schema.
  if (isName(cursor.peek(1))) cursor.accept("NAMESPACE", "DATABASE", "SCHEMA", "CATALOG");
  return using(state, cursor.path("a catalog or a namespace"));
}

export function readSetCatalog(cursor: Cursor, state: ScriptState): StateChange {
  return using(state, [cursor.take("a catalog", "word", "name", "string")]);
}
