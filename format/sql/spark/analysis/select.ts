// One SELECT, with its ORDER BY.
import { quoteName } from "../../duckdb/sql-text";
import { isSameName } from "../../duckdb/tree";
import type { Expression, Grouping, Select, SortItem } from "../syntax/tree";
import { notSpark, untranslated } from "../values/errors";
import { ensureOrderable } from "../values/nested";
import { isVolatile } from "../values/variables";
import { sparkColumnName } from "./column-names";
import { type Context, type Reading, onlyReading, writtenText } from "./context";
import { conditionSql, readExpression } from "./expressions";
import { generatedColumns, isGenerator } from "./generators";
import { expandStar } from "./leaves";
import { keySql, sortSql } from "./ordering";
import { finalReading } from "./readings";
import { type From, fromOf } from "./relations";
import { type Column, type Scope, type TranslatedQuery, findColumn } from "./scope";

export interface Ordering {
  readonly order: readonly SortItem[];
  readonly isLimited: boolean;
}

/** An alias stands for its expression, unless that would give another value each time. */
function reusable(items: readonly Column[]): Column[] {
  return items.filter(
    ({ reading }) => !isVolatile(reading.value.sql) && !reading.value.sql.startsWith("unnest("),
  );
}

async function selectItems(context: Context, scope: Scope, node: Select, from: From): Promise<Column[]> {
  if (node.items.filter(isGenerator).length > 1)
    throw untranslated("more than one generator in a select list");
  const items: Column[] = [];
  const aliases: Column[] = [];
  const [inputs = [], ...outer] = scope.levels;
  const own = { ...scope, levels: [inputs, aliases, ...outer] };
  for (const item of node.items) {
    const [alias, another] = item.aliases ?? [];
    if (item.kind === "star") {
      if (context.mode === "agreed" && item.path.length === 0 && from.starDoubt !== undefined)
        throw from.starDoubt;
      items.push(...expandStar(context, scope, item).map((column) => ({ ...column, visibility: undefined })));
    } else if (isGenerator(item)) {
      for (const value of await generatedColumns(context, own, item, item.aliases))
        items.push({ name: value.name ?? "", table: [], reading: onlyReading(value) });
    } else {
      if (another !== undefined) throw notSpark("Only a generator, such as explode, takes several aliases.");
      const reading = await readExpression(context, own, item);
      const sparkName = alias ?? sparkColumnName(context, item);
      const isNamedAlike = context.mode === "spark" || alias !== undefined || item.kind === "name";
      const column = {
        name: isNamedAlike ? sparkName : writtenText(context, item),
        sparkName,
        table: [],
        reading,
      };
      items.push(column);
      if (alias !== undefined) aliases.push(...reusable([column]));
    }
  }
  return items;
}

/** The index of the select item that a number stands for. */
function positionOf(node: Expression, items: readonly Column[], clause: string): number | undefined {
  if (
    node.kind !== "literal" ||
    node.form !== "number" ||
    !/^-?\d+$/.test(node.text) ||
    node.suffix !== undefined
  )
    return undefined;
  if (items[Number(node.text) - 1] !== undefined) return Number(node.text) - 1;
  throw notSpark(
    `${clause} ${node.text} is not a position in the select list.`,
    `Give one from 1 to ${items.length}.`,
  );
}

async function groupingSql(
  context: Context,
  scope: Scope,
  node: Grouping,
  items: readonly Column[],
  keys: Reading[],
): Promise<string[]> {
  if (node.kind === "sets") {
    const parts: string[] = [];
    for (const item of node.items) {
      const sqls = await groupingSql(context, scope, item, items, keys);
      parts.push(sqls.length > 1 && node.words !== "" ? `(${sqls.join(", ")})` : sqls.join(", "));
    }
    return [`${node.words}(${parts.join(", ")})`];
  }
  const key =
    items[positionOf(node, items, "GROUP BY") ?? -1]?.reading ?? (await readExpression(context, scope, node));
  if (context.mode === "spark" && key.value.type.kind !== "map") ensureOrderable(key.value);
  keys.push(key);
  // A select item may hold either reading of the key, so rows are grouped by each.
  const readings = key.doubt === undefined ? [key] : [finalReading(context, key), key];
  const isRetyped = context.mode === "agreed" && key.spark.sql !== key.value.sql;
  return [...readings, ...(isRetyped ? [onlyReading(key.spark)] : [])].map(keySql);
}

/** `items` are the select list's columns. A bare alias means the item, and the order refers to it by its position. */
export async function orderSql(
  context: Context,
  scope: Scope,
  { order, isLimited }: Ordering,
  items: readonly Column[],
): Promise<string> {
  const [first, second] = order;
  const isAll =
    second === undefined &&
    first?.key.kind === "name" &&
    isSameName(writtenText(context, first.key), "all") &&
    findColumn(context, scope, ["all"]) === undefined;
  const sorts: string[] = [];
  if (isAll)
    sorts.push(...items.map(({ reading }, at) => sortSql(context, first, reading, isLimited, at + 1)));
  for (const item of isAll ? [] : order) {
    const { key } = item;
    const isBare =
      key.kind === "name" &&
      key.path.length === 1 &&
      (context.mode !== "agreed" || !writtenText(context, key).startsWith('"'));
    const named = isBare ? items.filter(({ name }) => isSameName(name, key.path[0])) : [];
    const chosen = named.length === 1 ? named[0] : items[positionOf(key, items, "ORDER BY") ?? -1];
    const reading = chosen?.reading ?? (await readExpression(context, scope, key));
    const at =
      chosen === undefined
        ? items.findIndex(
            (each) => each.reading.value.sql === reading.value.sql && !isVolatile(reading.value.sql),
          )
        : items.indexOf(chosen);
    sorts.push(
      sortSql(
        context,
        item,
        at < 0 ? finalReading(context, reading) : reading,
        isLimited,
        at < 0 ? undefined : at + 1,
      ),
    );
  }
  return sorts.length === 0 ? "" : ` ORDER BY ${sorts.join(", ")}`;
}

/** The select list, and the columns that it gives. */
export function projection(context: Context, items: readonly Column[]): TranslatedQuery {
  return {
    // DuckDB allows no empty name.
    sql: items
      .map(
        ({ name, reading }) =>
          `${finalReading(context, reading).value.sql} AS ${quoteName(name.replaceAll("\0", " ") || " ")}`,
      )
      .join(", "),
    outputs: items.map(({ name, sparkName, reading: { value, spark, isRequired } }) => ({
      name,
      sparkName,
      type: value.type,
      sparkType: spark.type,
      isRequired,
    })),
  };
}

export async function selectSql(
  context: Context,
  given: Scope,
  node: Select,
  ordering: Ordering,
): Promise<TranslatedQuery> {
  const outer = { ...given, inputLevels: undefined, prefersInputs: false, windows: node.windows };
  const from = node.from === undefined ? { sql: "", columns: [] } : await fromOf(context, outer, node.from);
  const inputs = from.columns;
  const within = (...levels: readonly (readonly Column[])[]): Scope => ({
    ...outer,
    levels: [...levels, ...outer.levels],
  });
  const items = await selectItems(context, within(inputs), node, from);
  const aliases = reusable(items).map((item) => ({ ...item, table: [] }));
  const inputsFirst = within(inputs, aliases);

  const clauses = node.from === undefined ? [] : [`FROM ${from.sql}`];
  if (node.where !== undefined)
    clauses.push(
      `WHERE ${await conditionSql(context, context.mode === "spark" ? within(inputs) : inputsFirst, node.where)}`,
    );
  const keys: Reading[] = [];
  const groups: string[] = [];
  for (const grouping of node.groupBy === "all" ? [] : (node.groupBy ?? []))
    groups.push(...(await groupingSql(context, inputsFirst, grouping, items, keys)));
  if (node.groupBy !== undefined)
    clauses.push(`GROUP BY ${node.groupBy === "all" ? "ALL" : groups.join(", ")}`);
  if (node.having !== undefined) {
    const grouped = inputs.filter(({ reading }) =>
      keys.some(({ value }) => isSameName(value.sql, reading.value.sql)),
    );
    const scope = { ...within(grouped, aliases, inputs), inputLevels: inputsFirst.levels };
    clauses.push(`HAVING ${await conditionSql(context, scope, node.having, "HAVING")}`);
  }
  if (node.qualify !== undefined)
    clauses.push(`QUALIFY ${await conditionSql(context, inputsFirst, node.qualify, "QUALIFY")}`);

  const sorting = { ...within(aliases, inputs), inputLevels: inputsFirst.levels, prefersInputs: true };
  const order = await orderSql(context, sorting, ordering, items);
  // A total over groups has null for their keys.
  const hasTotals = node.groupBy !== "all" && node.groupBy?.some(({ kind }) => kind === "sets") === true;
  const { sql, outputs } = projection(context, items);
  if (node.isDistinct && context.mode === "spark")
    for (const { reading } of items) ensureOrderable(reading.value);
  return {
    sql: [`SELECT ${node.isDistinct ? "DISTINCT " : ""}${sql}`, ...clauses].join(" ") + order,
    outputs: hasTotals ? outputs.map((output) => ({ ...output, isRequired: false })) : outputs,
  };
}
