// Aggregates that count, choose or collect values.
import { quoteText } from "../../duckdb/sql-text";
import { notSpark, untranslated } from "../values/errors";
import { ensureOrderable, orderKey } from "../values/nested";
import { type Typed, converted, typed } from "../values/typed";
import { BOOLEAN, LONG, STRING, arrayOf, holds, isNested } from "../values/types";
import { lambda } from "../values/variables";
import { type Call, type Functions, type SortKey, type SparkFunction, aggregateFunction } from "./definition";

function orderBy(keys: readonly SortKey[]): string | undefined {
  const sorts = keys.map(
    ({ key, isDescending, nullsFirst }) =>
      `coalesce(${orderKey(key)}) ${isDescending ? "DESC" : "ASC"} NULLS ${nullsFirst ? "FIRST" : "LAST"}`,
  );
  return sorts.length === 0 ? undefined : `ORDER BY ${sorts.join(", ")}`;
}

/** Counts the rows in which no argument is null. */
function countOf(call: Call, ...args: Typed[]): Typed {
  const sqls = args.map(({ sql }) => sql);
  if (sqls.length <= 1) return typed(call.aggregate("count", [sqls[0] ?? "*"]), LONG, "same");
  const where = sqls.map((sql) => `${sql} IS NOT NULL`).join(" AND ");
  return typed(call.aggregate("count", [`row(${sqls.join(", ")})`], { where }), LONG, "same");
}

/** The value in the row whose key is least or greatest. That value may be null, but the key may not. */
function valueAt(call: Call, end: string, value: Typed, key: Typed): Typed {
  const options = { where: `${key.sql} IS NOT NULL`, isDistinct: false };
  return converted(call.aggregate(`arg_${end}_null`, [value.sql, orderKey(key)], options), value.type);
}

function endOfRows(end: "first" | "last"): SparkFunction {
  return {
    ...aggregateFunction("any, =boolean!?", (call, { sql, type }, ...[flag]) => {
      const skipsNulls = call.ignoresNulls || flag?.literal === "true";
      const chosen = call.isWindowed
        ? call.aggregate(`${end}_value`, [sql], { suffix: skipsNulls ? "IGNORE NULLS" : undefined })
        : call.aggregate(end, [sql], {
            where: skipsNulls ? `${sql} IS NOT NULL` : undefined,
            isDistinct: false,
          });
      // DuckDB's any_value skips nulls, which shows where a window fixes the order.
      return typed(chosen, type, call.name === "any_value" && call.isWindowed ? undefined : "same");
    }),
    accepts: ["IGNORE NULLS"],
  };
}

function collected(call: Call, { sql, type }: Typed, isDistinct: boolean): Typed {
  if (isDistinct && holds(type, ({ kind }) => kind === "map"))
    throw notSpark(`Spark's ${call.name} takes no maps.`);
  const list = `list_filter(${call.aggregate("list", [sql], { isDistinct })}, ${lambda((item) => `${item} IS NOT NULL`)})`;
  // Spark promises no order for a set. Sorting gives the same one on every run.
  return converted(`coalesce(${isDistinct ? `list_sort(${list})` : list}, [])`, arrayOf(type));
}

function joined(call: Call, value: Typed, ...[delimiter]: Typed[]): Typed {
  if (value.type.kind === "binary" || delimiter?.type.kind === "binary")
    throw untranslated(`${call.name} of bytes`);
  const { isDistinct, withinGroup } = call;
  if (isDistinct && withinGroup.some(({ key }) => key.sql !== value.sql))
    throw notSpark(`With DISTINCT, ${call.name} can be ordered only by the text that it joins.`);
  const [first] = withinGroup;
  // With DISTINCT, DuckDB too must find the argument itself in the order.
  const suffix =
    isDistinct && first !== undefined
      ? `ORDER BY ${value.sql} ${first.isDescending ? "DESC" : "ASC"}`
      : orderBy(withinGroup);
  const sql = call.aggregate("string_agg", [value.sql, quoteText(delimiter?.literal ?? "")], { suffix });
  if (delimiter === undefined)
    return typed(sql, STRING, { spark: "puts nothing between the values", duckdb: "a comma" });
  return typed(sql, STRING, first === undefined && delimiter.literal !== null ? "same" : undefined);
}

/** Among values that are equally frequent, DuckDB takes the first, and Spark any, unless the call gives an order. */
function modeOf(call: Call, ...[given, isLeast]: Typed[]): Typed {
  const [sort, another] = call.withinGroup;
  const value = given ?? sort?.key;
  if (value === undefined || another !== undefined || (given !== undefined && sort !== undefined))
    throw notSpark("Spark's mode takes either a value or WITHIN GROUP (ORDER BY value).");
  ensureOrderable(value);
  const order =
    isLeast?.literal === "true" ? [{ key: value, isDescending: false, nullsFirst: true }] : call.withinGroup;
  const sql = call.aggregate("mode", [value.sql], { suffix: orderBy(order) });
  return converted(sql, value.type, order.length === 0 ? "same" : undefined);
}

function logical(name: string): SparkFunction {
  return aggregateFunction("boolean", (call, { sql }) => typed(call.aggregate(name, [sql]), BOOLEAN, "same"));
}

export const AGGREGATES: Functions = {
  count: aggregateFunction("any...", countOf),
  regr_count: aggregateFunction("numeric, numeric", countOf),
  count_if: aggregateFunction("boolean", (call, { sql }) =>
    typed(call.aggregate("count", [`nullif(${sql}, false)`]), LONG),
  ),
  "min, max": aggregateFunction("any", (call, value) =>
    isNested(value.type)
      ? valueAt(call, call.name, value, value)
      : typed(call.aggregate(call.name, [orderKey(value)]), value.type, "same"),
  ),
  min_by: aggregateFunction("any, any", (call, value, key) => valueAt(call, "min", value, key)),
  max_by: aggregateFunction("any, any", (call, value, key) => valueAt(call, "max", value, key)),
  "first, first_value, any_value": endOfRows("first"),
  "last, last_value": endOfRows("last"),
  mode: { ...aggregateFunction("any?, =boolean!?", modeOf), accepts: ["WITHIN GROUP"] },

  "collect_list, array_agg": aggregateFunction("any", (call, value) =>
    collected(call, value, call.isDistinct),
  ),
  collect_set: aggregateFunction("any", (call, value) => collected(call, value, true)),
  "listagg, string_agg": {
    ...aggregateFunction("string|binary, string|binary!?", joined),
    accepts: ["WITHIN GROUP"],
  },

  "bool_and, every": logical("bool_and"),
  "bool_or, any, some": logical("bool_or"),
  "bit_and, bit_or, bit_xor": aggregateFunction("integral", (call, { sql, type }) =>
    typed(call.aggregate(call.name, [sql]), type, "same"),
  ),

  grouping: aggregateFunction("any", (call, { sql }) =>
    converted(call.aggregate("grouping", [sql]), { kind: "byte" }, "same"),
  ),
  grouping_id: aggregateFunction("any...", (call, ...keys) =>
    converted(
      call.aggregate(
        "grouping_id",
        keys.map(({ sql }) => sql),
      ),
      LONG,
      "same",
    ),
  ),
};
