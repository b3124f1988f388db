// GROUP BY and HAVING.
import { failure, quoteText } from "../../duckdb/sql-text";
import { isSameName } from "../../duckdb/tree";
import type { Grouping, Select } from "../syntax/tree";
import { CHOOSE_DIALECT, untranslated } from "../values/errors";
import { ensureOrderable } from "../values/nested";
import { type Context, type Reading, onlyReading } from "./context";
import { conditionSql, readExpression } from "./expressions";
import { positionOf } from "./order-by";
import { finalReading } from "./readings";
import type { Column, Scope } from "./scope";
import { keySql } from "./sort-keys";

async function groupingSql(
  context: Context,
  scope: Scope,
  node: Grouping,
  items: readonly Column[],
  keys: Reading[],
): Promise<string[]> {
  if (node.kind === "sets") {
    const [parts, before] = [[] as string[], keys.length];
    for (const item of node.items) {
      const sqls = await groupingSql(context, scope, item, items, keys);
      // DuckDB would print the constant in a total's row too.
      if (node.words !== "" && keys.slice(before).some(({ value }) => value.literal !== undefined))
        throw untranslated(`a constant in ${node.words}`);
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
  const isRetyped = key.spark.sql !== key.value.sql;
  return [...readings, ...(isRetyped ? [onlyReading(key.spark)] : [])].map(keySql);
}

/** Whether it has ROLLUP, CUBE or GROUPING SETS, whose totals have null for their keys. */
export function hasTotals({ groupBy }: Select): boolean {
  return groupBy !== "all" && groupBy?.some(({ kind }) => kind === "sets") === true;
}

/** Over no rows, DuckDB still gives a grand total, and Spark does not. GROUP BY ALL gives one if its keys are constants. */
function totalsCondition(context: Context, node: Select, items: readonly Column[]): string[] {
  const hasConstantKey =
    node.groupBy === "all" && items.some(({ reading }) => reading.spark.isConstant === true);
  if (!(hasTotals(node) || hasConstantKey) || context.mode === "mixed") return [];
  if (context.mode === "spark") return ["count(*) > 0"];
  context.isRewritten = true;
  const message = quoteText("A total over no rows has two meanings: Spark gives no row, and DuckDB one.");
  return [
    `CASE WHEN count(*) > 0 THEN true ELSE ${failure(message, { remedy: CHOOSE_DIALECT, code: "invalid" })} END`,
  ];
}

/** The first two of the scope's levels are the columns of FROM, and the select list's aliases. */
export async function groupingClauses(
  context: Context,
  scope: Scope,
  node: Select,
  items: readonly Column[],
): Promise<string[]> {
  const { groupBy, having } = node;
  const keys: Reading[] = [];
  const groups = groupBy === "all" ? ["ALL"] : [];
  for (const grouping of groupBy === "all" ? [] : (groupBy ?? []))
    groups.push(...(await groupingSql(context, scope, grouping, items, keys)));

  const conditions = totalsCondition(context, node, items);
  if (having !== undefined) {
    // A name means a key before it means an alias, and any other column only inside an aggregate.
    const [inputs = [], aliases = [], ...outer] = scope.levels;
    const grouped = inputs.filter(({ reading }) =>
      keys.some(({ value }) => isSameName(value.sql, reading.value.sql)),
    );
    const own = { ...scope, levels: [grouped, aliases, inputs, ...outer], inputLevels: scope.levels };
    conditions.push(await conditionSql(context, own, having, "HAVING"));
  }
  return [
    groups.length > 0 ? `GROUP BY ${groups.join(", ")}` : [],
    conditions.length > 0 ? `HAVING ${conditions.join(" AND ")}` : [],
  ].flat();
}
