// DuckDB's parsed queries as Spark SQL.
import { type Json, type JsonObject, asObject, isArray, isObject } from "../../base/json";
import type { DataType } from "../../model/schema";
import { argumentsOf, childrenAt, namesOf, nodesOf, textOf } from "../../sql/duckdb/tree";
import { sparkName, untranslatable, words } from "./text";
import { expressionSql, assignedSql } from "./expressions";
import type { Printer } from "./printed";

export interface QueryPrinter extends Printer {
  /** Spark's name for what a table's node reads. Undefined for a name from a WITH clause. */
  table(node: JsonObject): string | undefined;
}

const JOINS: Readonly<Record<string, string>> = {
  INNER: "JOIN",
  LEFT: "LEFT JOIN",
  RIGHT: "RIGHT JOIN",
  FULL: "FULL JOIN",
  OUTER: "FULL JOIN",
  SEMI: "LEFT SEMI JOIN",
  ANTI: "LEFT ANTI JOIN",
};

/** The types of the columns that a query's rows are written to, where they are known. */
export type ColumnTypes = readonly (DataType | undefined)[];

function sqlOf(node: Json | undefined, printer: Printer): string {
  return expressionSql(asObject(node, "an expression"), printer).sql;
}

function clause(keyword: string, node: Json | undefined, printer: Printer): string | undefined {
  return isObject(node) ? `${keyword} ${sqlOf(node, printer)}` : undefined;
}

function aliasSql(alias: string, columns: readonly string[]): string | undefined {
  if (alias === "") return undefined;
  return `AS ${sparkName(alias)}${columns.length === 0 ? "" : `(${columns.map(sparkName).join(", ")})`}`;
}

function rowsOf(list: JsonObject): JsonObject[][] {
  return (isArray(list.values) ? list.values : []).map((row) => (isArray(row) ? row.filter(isObject) : []));
}

function valuesSql(list: JsonObject, printer: Printer, types: ColumnTypes): string {
  const rows = rowsOf(list).map((row) =>
    row.map((cell, at) => assignedSql(expressionSql(cell, printer), types[at])),
  );
  return `VALUES ${rows.map((cells) => `(${cells.join(", ")})`).join(", ")}`;
}

/** The query's VALUES list, if it consists of nothing else. */
function bareValues(query: JsonObject): JsonObject | undefined {
  const { from_table: from } = query;
  const isBare =
    childrenAt(query, "modifiers").length === 0 && !nodesOf(query.cte_map).some(({ key }) => key);
  return isBare && isObject(from) && from.type === "EXPRESSION_LIST" ? from : undefined;
}

export function fromSql(item: JsonObject, printer: QueryPrinter): string {
  const [alias, columns] = [textOf(item.alias), namesOf(item.column_name_alias)];
  if (item.sample || item.at_clause) throw untranslatable("a sample or an AT clause");
  if (item.type === "BASE_TABLE") {
    const [own, name] = [textOf(item.table_name), printer.table(item)];
    const isImplied = name === undefined || name === sparkName(own);
    return words(name ?? sparkName(own), aliasSql(alias || (isImplied ? "" : own), columns));
  }
  if (item.type === "EXPRESSION_LIST") {
    // Spark would number the columns from 1.
    const names = (rowsOf(item)[0] ?? []).map((_, at) => columns[at] ?? `col${at}`);
    return words(`(${valuesSql(item, printer, [])})`, aliasSql(alias || "valueslist", names));
  }
  if (item.type === "SUBQUERY") {
    const query = asObject(asObject(item.subquery, "a subquery").node, "a query");
    const values = bareValues(query);
    if (values !== undefined) return fromSql({ ...values, alias, column_name_alias: columns }, printer);
    return words(`(${querySql(query, printer)})`, aliasSql(alias, columns));
  }
  if (item.type === "TABLE_FUNCTION" && isObject(item.function) && item.function.function_name === "range") {
    const bounds = argumentsOf(item.function).map((bound) => sqlOf(bound, printer));
    return words(`range(${bounds.join(", ")})`, aliasSql(alias || "range", [columns[0] ?? "range"]));
  }
  if (item.type !== "JOIN")
    throw untranslatable(`this ${textOf(item.type).replaceAll("_", " ").toLowerCase()}`);

  const [left, right] = [asObject(item.left, "a table"), asObject(item.right, "a table")];
  const join =
    item.ref_type === "CROSS" ? "CROSS JOIN" : item.ref_type === "REGULAR" && JOINS[textOf(item.join_type)];
  if (!join || alias !== "") throw untranslatable(`this ${textOf(item.ref_type)} join`);
  const shared = namesOf(item.using_columns).map(sparkName).join(", ");
  const second = right.type === "JOIN" ? `(${fromSql(right, printer)})` : fromSql(right, printer);
  const first = fromSql(left, printer);
  return words(first, join, second, shared && `USING (${shared})`, clause("ON", item.condition, printer));
}

function starSql(star: JsonObject, select: JsonObject): string {
  const isAltered =
    star.columns === true ||
    Object.entries(star).some(([key, list]) => key.endsWith("_list") && isArray(list) && list.length > 0);
  if (isAltered) throw untranslatable("a * with EXCLUDE, REPLACE, RENAME or COLUMNS");
  if (textOf(star.relation_name) !== "") return `${sparkName(textOf(star.relation_name))}.*`;
  if (nodesOf(select.from_table).some((join) => namesOf(join.using_columns).length > 0))
    throw untranslatable("* over a join with USING, whose columns Spark puts in another order,");
  return "*";
}

function selectSql(select: JsonObject, printer: QueryPrinter, types: ColumnTypes): string {
  const groups = childrenAt(select, "group_expressions").map((group) => sqlOf(group, printer));
  const hasSets = isArray(select.group_sets) && select.group_sets.length > 1;
  if (select.sample || select.qualify || hasSets) throw untranslatable("a sample, QUALIFY or grouping sets");
  const items = childrenAt(select, "select_list");
  const known = items.some((item) => item.class === "STAR") ? [] : types;
  const columns = items.map((item, at) =>
    item.class === "STAR"
      ? starSql(item, select)
      : words(assignedSql(expressionSql(item, printer), known[at]), aliasSql(textOf(item.alias), [])),
  );
  const from = asObject(select.from_table, "a table");
  return words(
    "SELECT",
    childrenAt(select, "modifiers").some(({ type }) => type === "DISTINCT_MODIFIER") && "DISTINCT",
    columns.join(", "),
    from.type !== "EMPTY" && `FROM ${fromSql(from, printer)}`,
    clause("WHERE", select.where_clause, printer),
    select.aggregate_handling === "FORCE_AGGREGATES"
      ? "GROUP BY ALL"
      : groups.length > 0 && `GROUP BY ${groups.join(", ")}`,
    clause("HAVING", select.having, printer),
  );
}

function modifierSql(modifier: JsonObject, printer: Printer): string {
  if (modifier.type === "DISTINCT_MODIFIER" && childrenAt(modifier, "distinct_on_targets").length === 0)
    return "";
  if (modifier.type === "LIMIT_MODIFIER" && modifier.limit_type === "ROW_COUNT")
    return words(clause("LIMIT", modifier.limit, printer), clause("OFFSET", modifier.offset, printer));
  if (modifier.type !== "ORDER_MODIFIER") throw untranslatable("DISTINCT ON or a limit in percent");
  // By default DuckDB puts nulls last, and Spark lowest.
  const keys = childrenAt(modifier, "orders").map(({ expression, type, null_order: nulls }) =>
    words(
      sqlOf(expression, printer),
      type === "DESCENDING" && "DESC",
      textOf(nulls).endsWith("FIRST") ? "NULLS FIRST" : "NULLS LAST",
    ),
  );
  return `ORDER BY ${keys.join(", ")}`;
}

export function querySql(query: JsonObject, printer: QueryPrinter, types: ColumnTypes = []): string {
  const values = bareValues(query);
  if (values !== undefined) return valuesSql(values, printer, types);
  const defined = childrenAt(query.cte_map, "map").map(({ key, value }) => {
    const { aliases, query_node: node } = asObject(value, "a WITH clause");
    const columns = namesOf(aliases).map(sparkName).join(", ");
    const inner = asObject(node, "a query");
    const list = bareValues(inner);
    return words(
      sparkName(textOf(key)),
      columns && `(${columns})`,
      `AS (${list ? `SELECT * FROM ${fromSql(list, printer)}` : querySql(inner, printer)})`,
    );
  });
  let body: string;
  if (query.type === "SELECT_NODE") body = selectSql(query, printer, types);
  else if (
    query.type === "SET_OPERATION_NODE" &&
    ["UNION", "EXCEPT", "INTERSECT"].includes(textOf(query.setop_type))
  ) {
    const parts = childrenAt(query, "children").map((child) => `(${querySql(child, printer, types)})`);
    body = parts.join(` ${textOf(query.setop_type)}${query.setop_all === true ? " ALL" : ""} `);
  } else throw untranslatable("a recursive query, or a union by name,");
  const modifiers = childrenAt(query, "modifiers").map((modifier) => modifierSql(modifier, printer));
  return words(defined.length > 0 && `WITH ${defined.join(", ")}`, body, ...modifiers);
}
