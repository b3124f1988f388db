// Whole queries: WITH, VALUES, set operations and LIMIT.
import { positionalNames, quoteName } from "../../duckdb/sql-text";
import type { Expression, Query, QueryBody, SetOperation, Values } from "../syntax/tree";
import { notSpark } from "../values/errors";
import { ensureOrderable } from "../values/nested";
import type { Typed } from "../values/typed";
import { VOID, isSameType } from "../values/types";
import { folded } from "./constants";
import { type Context, onlyReading, uniqueName } from "./context";
import { readExpression } from "./expressions";
import { finalReading } from "./readings";
import { derivedFrom, renamed } from "./relations";
import { type Output, type Scope, type TranslatedQuery, withLevels } from "./scope";
import { orderSql } from "./order-by";
import { projection, selectSql } from "./select";
import { unified } from "./unify";

function ensureSameWidth(rows: readonly (readonly unknown[])[], what: string): void {
  const odd = rows.findIndex(({ length }) => length !== rows[0]?.length);
  if (odd >= 0)
    throw notSpark(
      `${what} ${odd + 1} has ${rows[odd]?.length ?? 0} columns, and the first has ${rows[0]?.length ?? 0}.`,
      "Give each the same number.",
    );
}

/** Converts each column of some rows to one type. */
function unifiedColumns(
  context: Context,
  node: Values | SetOperation,
  rows: readonly (readonly Typed[])[],
): Typed[][] {
  const columns = (rows[0] ?? []).map((_, at) =>
    unified(
      context,
      node,
      rows.flatMap((row) => row[at] ?? []),
      node.kind === "values",
    ),
  );
  return rows.map((_, row) => columns.flatMap((column) => column[row] ?? []));
}

async function valuesSql(context: Context, scope: Scope, node: Values): Promise<TranslatedQuery> {
  ensureSameWidth(node.rows, "Row");
  const given: Typed[][] = [];
  for (const cells of node.rows) {
    const row: Typed[] = [];
    for (const cell of cells)
      row.push(finalReading(context, await readExpression(context, scope, cell)).value);
    given.push(row);
  }
  const rows = unifiedColumns(context, node, given);
  const outputs = (rows[0] ?? []).map(({ type }, at): Output => {
    const sparkName = node.rows[0]?.[at]?.aliases?.[0] ?? `col${at + 1}`;
    const isRequired = given.every((row) => typeof row[at]?.literal === "string");
    return { name: context.mode === "spark" ? sparkName : `col${at}`, sparkName, type, isRequired };
  });
  const list = rows.map((row) => `(${row.map(({ sql }) => sql).join(", ")})`).join(", ");
  const from = derivedFrom(context, { sql: `(VALUES ${list})`, outputs });
  return { sql: `SELECT ${projection(context, from.columns).sql} FROM ${from.sql}`, outputs };
}

async function setSql(context: Context, scope: Scope, node: SetOperation): Promise<TranslatedQuery> {
  const parts: TranslatedQuery[] = [];
  for (const part of node.parts) parts.push(await bodySql(context, scope, part));
  ensureSameWidth(
    parts.map(({ outputs }) => outputs),
    "Query",
  );
  const froms = parts.map(({ sql, outputs }) => derivedFrom(context, { sql: `(${sql})`, outputs }));
  const rows = unifiedColumns(
    context,
    node,
    froms.map(({ columns }) => columns.map(({ reading }) => reading.value)),
  );
  if (context.mode === "spark" && node.operator !== "UNION ALL") rows[0]?.forEach(ensureOrderable);
  const sqls = parts.map(({ sql, outputs }, index) => {
    const [row = [], from] = [rows[index], froms[index]];
    if (from === undefined || outputs.every(({ type }, at) => isSameType(type, row[at]?.type ?? type)))
      return `(${sql})`;
    const items = from.columns.map((column, at) => ({
      ...column,
      reading: onlyReading(row[at] ?? column.reading.value),
    }));
    return `(SELECT ${projection(context, items).sql} FROM ${from.sql})`;
  });
  const outputs = (parts[0]?.outputs ?? []).map(({ name, sparkName }, at) => ({
    name,
    sparkName,
    type: rows[0]?.[at]?.type ?? VOID,
  }));
  return { sql: sqls.join(` ${node.operator} `), outputs };
}

function bodySql(context: Context, scope: Scope, node: QueryBody): Promise<TranslatedQuery> {
  if (node.kind === "select") return selectSql(context, scope, node, { order: [], isLimited: false });
  if (node.kind === "values") return valuesSql(context, scope, node);
  return node.kind === "set" ? setSql(context, scope, node) : querySql(context, scope, node);
}

/** A definition that reads itself has the columns of its first part. */
async function withDefinitions(
  context: Context,
  given: Scope,
  { definitions, isRecursive }: Query,
): Promise<{ scope: Scope; sql: string }> {
  let scope = given;
  const sqls: string[] = [];
  for (const { name, columns, query } of definitions) {
    const sql = quoteName(uniqueName(context, "w"));
    const defining = (outputs: readonly Output[]): Scope => ({
      ...scope,
      definitions: [{ name, sql, outputs: renamed(outputs, columns) }, ...scope.definitions],
    });
    const [anchor] =
      isRecursive && query.body.kind === "set" && query.body.operator.startsWith("UNION")
        ? query.body.parts
        : [];
    const first =
      anchor &&
      (await bodySql(context, scope, anchor)).outputs.map((output) => ({
        ...output,
        isRequired: false,
        repeats: undefined,
      }));
    const translated = await querySql(context, first === undefined ? scope : defining(first), query);
    if (first?.some(({ type }, at) => !isSameType(type, translated.outputs[at]?.type ?? type)) === true)
      throw notSpark(
        `The later parts of ${name} need wider types than its first part has.`,
        "CAST the first part's columns.",
      );
    sqls.push(`${sql}(${positionalNames(translated.outputs.length).join(", ")}) AS (${translated.sql})`);
    scope = defining(translated.outputs);
  }
  return {
    scope,
    sql: sqls.length === 0 ? "" : `WITH ${isRecursive ? "RECURSIVE " : ""}${sqls.join(", ")} `,
  };
}

async function countSql(
  context: Context,
  scope: Scope,
  word: string,
  node: Expression | undefined,
): Promise<string> {
  if (node === undefined) return "";
  const { value } = finalReading(context, await readExpression(context, { ...scope, levels: [] }, node));
  const isCount = value.isConstant === true && value.type.kind === "int";
  const [{ literal: count = null } = {}] = isCount ? await folded(context, [value], () => true) : [];
  if (count === null || count.startsWith("-"))
    throw notSpark(`${word} takes a constant integer of 0 or more.`);
  return ` ${word} ${count}`;
}

export async function querySql(context: Context, given: Scope, node: Query): Promise<TranslatedQuery> {
  const { scope, sql: prefix } = await withDefinitions(context, given, node);
  context.isRewritten ||= node.isLaidOut === true;
  const limit =
    (await countSql(context, scope, "LIMIT", node.limit)) +
    (await countSql(context, scope, "OFFSET", node.offset));
  const ordering = { order: node.order, isLimited: limit !== "" };
  const { body } = node;
  const translated = await (body.kind === "select"
    ? selectSql(context, scope, body, ordering)
    : bodySql(context, scope, body));
  const { outputs } = translated;
  let { sql } = translated;
  if (body.kind !== "select" && (node.order.length > 0 || (body.kind === "query" && prefix + limit !== ""))) {
    const from = derivedFrom(context, { sql: `(${sql})`, outputs });
    const order = await orderSql(context, withLevels(scope, from.columns), ordering, from.columns);
    sql = `SELECT ${projection(context, from.columns).sql} FROM ${from.sql}${order}`;
  }
  return { sql: prefix + sql + limit, outputs };
}
