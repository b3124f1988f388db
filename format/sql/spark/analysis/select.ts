// One SELECT.
import { quoteName } from "../../duckdb/sql-text";
import type { Select } from "../syntax/tree";
import { notSpark, untranslated } from "../values/errors";
import { ensureOrderable } from "../values/nested";
import { isVolatile } from "../values/variables";
import { sparkColumnName } from "./column-names";
import { type Context, onlyReading, writtenText } from "./context";
import { conditionSql, readExpression } from "./expressions";
import { generatedColumns, isGenerator } from "./generators";
import { expandStar } from "./leaves";
import { groupingClauses, hasTotals } from "./group-by";
import { type Ordering, orderSql } from "./order-by";
import { finalReading } from "./readings";
import { type From, fromOf } from "./relations";
import { type Column, type Scope, type TranslatedQuery } from "./scope";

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
  // Spark generates the rows first, and DuckDB last.
  const isWindowed =
    node.qualify !== undefined || items.some(({ reading }) => reading.value.sql.includes(") OVER ("));
  if (isWindowed && node.items.some(isGenerator)) throw untranslated("a generator beside a window function");
  return items;
}

/** The select list, and the columns that it gives. */
export function projection(context: Context, items: readonly Column[]): TranslatedQuery {
  const keys = items.map(({ name, reading: { value } }) =>
    value.sql.startsWith('"') ? `${name} ${value.sql}`.toLowerCase() : undefined,
  );
  return {
    // DuckDB allows no empty name.
    sql: items
      .map(
        ({ name, reading }) =>
          `${finalReading(context, reading).value.sql} AS ${quoteName(name.replaceAll("\0", " ") || " ")}`,
      )
      .join(", "),
    outputs: items.map(({ name, sparkName, reading: { value, spark, isRequired } }, at) => ({
      name,
      sparkName,
      type: value.type,
      sparkType: spark.type,
      isRequired,
      repeats: keys[at] === undefined ? undefined : keys.indexOf(keys[at]),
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
  // These keys add a column, which the select list would be told is missing.
  const spans =
    node.groupBy === "all" ? [] : node.groupBy?.flatMap((key) => (key.kind === "call" ? key.name : []));
  if (spans?.some((name) => /^(session_)?window$/.test(name)) === true)
    throw untranslated("grouping by a time window");
  const items = await selectItems(context, within(inputs), node, from);
  const aliases = reusable(items).map((item) => ({ ...item, table: [] }));
  const inputsFirst = within(inputs, aliases);

  const clauses = node.from === undefined ? [] : [`FROM ${from.sql}`];
  if (node.where !== undefined)
    clauses.push(
      `WHERE ${await conditionSql(context, context.mode === "spark" ? within(inputs) : inputsFirst, node.where)}`,
    );
  clauses.push(...(await groupingClauses(context, inputsFirst, node, items)));
  if (node.qualify !== undefined)
    clauses.push(`QUALIFY ${await conditionSql(context, inputsFirst, node.qualify, "QUALIFY")}`);

  const sorting = { ...within(aliases, inputs), inputLevels: inputsFirst.levels, prefersInputs: true };
  const order = await orderSql(context, sorting, ordering, items, node.isDistinct);
  const { sql, outputs } = projection(context, items);
  if (node.isDistinct && context.mode === "spark")
    for (const { reading } of items) ensureOrderable(reading.value);
  return {
    sql: [`SELECT ${node.isDistinct ? "DISTINCT " : ""}${sql}`, ...clauses].join(" ") + order,
    outputs: hasTotals(node) ? outputs.map((output) => ({ ...output, isRequired: false })) : outputs,
  };
}
