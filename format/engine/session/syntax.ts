// DuckDB's own syntax tree of a query: checked to be read-only, edited, and turned back into SQL.
import { DuckDBInstance } from "@duckdb/node-api";
import { groupBy } from "../../base/collections";
import { TableError, invalid, present, tooDeep } from "../../base/errors";
import {
  type JsonObject,
  asObject,
  asObjects,
  isObject,
  parseJson,
  printJson,
  type Json,
  isArray,
} from "../../base/json";
import { quoteText, quoteName } from "../../sql/duckdb/sql-text";
import type { TableUse } from "../../sql/duckdb/table-uses";
import { childrenAt, namesOf, nodesOf, replaceNode, textOf } from "../../sql/duckdb/tree";
import type { Session } from "./session";

const DIALECT = "Queries and expressions use DuckDB's SQL, unless you SET dialect = 'spark'.";

/** A query can hide COPY or DELETE in a WITH clause, so every kind of node must be one that only reads. */
const READING_NODES = new Set(["SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"]);

const TEXT_FUNCTIONS = ["read_csv", "read_csv_auto", "read_json", "read_json_auto", "read_ndjson"];
const FILE_FUNCTIONS = ["read_parquet", ...TEXT_FUNCTIONS];

/** An allow list, because some other table functions run text as SQL or write log files. */
const READING_TABLE_FUNCTIONS = new Set([
  ...["range", "generate_series", "unnest", "repeat", "json_each", "json_tree"],
  ...FILE_FUNCTIONS,
]);

/** `offset` is where in `sql` the parser stopped. */
export class QuerySyntaxError extends TableError {
  constructor(
    message: string,
    readonly sql: string,
    readonly offset: number,
  ) {
    super({ code: "invalid", message, remedy: DIALECT });
  }
}

function functionOf(node: JsonObject): string {
  return isObject(node.function) ? textOf(node.function.function_name).toLowerCase() : "";
}

/** Whether the query calls a function that reads a CSV or JSON file. */
export function callsTextReader(root: JsonObject): boolean {
  return nodesOf(root).some((node) => TEXT_FUNCTIONS.includes(functionOf(node)));
}

/** How many nodes could read a file. Any table name counts, since DuckDB takes an unknown name for a path. */
export function sourceCount(root: JsonObject): number {
  return nodesOf(root).filter(
    (node) =>
      ["BASE_TABLE", "SHOW_REF"].includes(textOf(node.type)) || FILE_FUNCTIONS.includes(functionOf(node)),
  ).length;
}

function ensureReadOnly(node: JsonObject): void {
  const type = textOf(node.type);
  if (type.endsWith("_NODE") && !READING_NODES.has(type)) {
    throw invalid("A query can only read.", "Make each change a statement of its own.");
  }
  const name = functionOf(node);
  if (type === "TABLE_FUNCTION" && !READING_TABLE_FUNCTIONS.has(name)) {
    throw invalid(
      `The table function ${name} is not available.`,
      `Those that are: ${[...READING_TABLE_FUNCTIONS].join(", ")}.`,
    );
  }
}

const NULL_TESTS = /^(OPERATOR_(IS_NULL|IS_NOT_NULL|COALESCE)|COMPARE_(NOT_)?DISTINCT_FROM)$/;

function nullTestedOperands(node: JsonObject): JsonObject[] {
  if (textOf(node.function_name).toLowerCase() === "count")
    return nodesOf(node).filter((each) => each.class === "COLUMN_REF");
  if (!NULL_TESTS.test(textOf(node.type))) return [];
  return [...childrenAt(node, "children"), ...[node.left, node.right].filter(isObject)];
}

/** Throws unless the text is exactly one query that cannot write anything. */
export async function parseQuery(
  session: Pick<Session, "rows" | "nullTested">,
  sql: string,
): Promise<JsonObject> {
  const [[serialized] = []] = await session.rows(
    `SELECT json_serialize_sql(${quoteText(sql)}, skip_null := true)`,
  );
  const parsed = asObject(parseJson(String(serialized)), "a syntax tree");
  if (parsed.error === true) {
    if (parsed.error_type !== "parser") throw invalid("This is not a query.", DIALECT);
    const cause = textOf(parsed.error_message).split("\n")[0] ?? "";
    if (cause.startsWith("Max expression depth")) throw tooDeep("The statement");
    // DuckDB counts in bytes.
    const read = Buffer.from(sql)
      .subarray(0, Number(textOf(parsed.position)))
      .toString();
    throw new QuerySyntaxError(`The query has a ${cause}.`, sql, read.length);
  }
  const [statement, second] = asObjects(parsed.statements, "statements");
  if (statement === undefined || second !== undefined)
    throw invalid("This is not exactly one query.", "Give one query.");
  const root = asObject(statement.node, "a query");
  nodesOf(root).forEach(ensureReadOnly);
  for (const operand of nodesOf(root).flatMap(nullTestedOperands))
    for (const name of namesOf(operand.column_names).slice(-1)) session.nullTested.add(name.toLowerCase());
  // A test of an alias is a test of its column. A set's loop also visits what is added during it.
  const aliased = nodesOf(root).filter((node) => node.class === "COLUMN_REF" && textOf(node.alias) !== "");
  const byAlias = groupBy(aliased, ({ alias }) => textOf(alias).toLowerCase());
  for (const tested of session.nullTested)
    for (const column of byAlias.get(tested) ?? [])
      for (const name of namesOf(column.column_names).slice(-1)) session.nullTested.add(name.toLowerCase());
  return root;
}

/** A DuckDB that only parses. It is kept, since starting one for each preview would take longer than the preview. */
let parser: Promise<DuckDBInstance> | undefined;

/** `parseQuery` for a caller that has no session. */
export async function parseWithoutSession(sql: string): Promise<JsonObject> {
  parser ??= DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    enable_external_access: "false",
    threads: "1",
  });
  const connection = await (await parser).connect();
  try {
    const rows: Session["rows"] = async (text) => (await connection.runAndReadAll(text)).getRows();
    return await parseQuery({ rows, nullTested: new Set() }, sql);
  } finally {
    connection.closeSync();
  }
}

/** Edits the tree, so that its stars leave out columns that the query may still name. */
export async function hideFromStars(
  session: Session,
  use: TableUse,
  hidden: readonly string[],
): Promise<void> {
  if (hidden.length === 0) return;
  const names = hidden.map((name) => `${quoteName(use.alias)}.${quoteName(name)}`);
  const template = nodesOf(await parseQuery(session, `SELECT * EXCLUDE (${names.join(", ")})`));
  const listOf = (star: JsonObject | undefined): readonly Json[] =>
    isArray(star?.qualified_exclude_list) ? star.qualified_exclude_list : [];
  const added = listOf(template.find((node) => node.class === "STAR"));
  for (const star of use.stars) Object.assign(star, { qualified_exclude_list: [...listOf(star), ...added] });
}

const PLAIN_SELECT = { type: "SELECT_NODE", cte_map: {}, aggregate_handling: "STANDARD_HANDLING" };

async function printQueries(session: Session, nodes: readonly JsonObject[]): Promise<string[]> {
  const trees = nodes.map((node) => quoteText(printJson({ error: false, statements: [{ node }] })));
  return (await session.rows(`SELECT json_deserialize_sql(unnest([${trees.join(", ")}]))`)).map(String);
}

/** Prints each expression as SQL, in parentheses. */
export async function expressionsSql(session: Session, nodes: readonly JsonObject[]): Promise<string[]> {
  const queries = nodes.map((node) => ({
    ...PLAIN_SELECT,
    select_list: [node],
    from_table: { type: "EMPTY" },
  }));
  return (await printQueries(session, queries)).map((sql) => `(${sql.replace(/^SELECT /, "")})`);
}

const MODIFIER_ORDER = ["DISTINCT_MODIFIER", "ORDER_MODIFIER", "LIMIT_MODIFIER"];

/**
 * DuckDB parses `(SELECT … LIMIT 3) OFFSET 1` as one query with two modifiers, and prints it without the brackets,
 * which changes its rows. This moves the bracketed part into a subquery.
 */
function nestModifiers(node: JsonObject): void {
  const modifiers = childrenAt(node, "modifiers");
  const ranks = modifiers.map(({ type }) => MODIFIER_ORDER.indexOf(textOf(type)));
  const split = ranks.findLastIndex((rank, index) => index > 0 && rank <= (ranks[index - 1] ?? 0));
  if (split < 0) return;
  const inner = { ...node, cte_map: {}, modifiers: modifiers.slice(0, split) };
  nestModifiers(inner);
  replaceNode(node, {
    ...PLAIN_SELECT,
    modifiers: modifiers.slice(split),
    cte_map: node.cte_map,
    select_list: [{ class: "STAR", type: "STAR" }],
    from_table: { type: "SUBQUERY", subquery: { node: inner } },
  });
}

/** Prints a whole query as SQL. It may edit the tree. */
export async function querySql(session: Session, node: JsonObject): Promise<string> {
  nodesOf(node).forEach(nestModifiers);
  return present((await printQueries(session, [node]))[0], "a query");
}
