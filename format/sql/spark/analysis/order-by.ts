// ORDER BY after a select list.
import { isSameName } from "../../duckdb/tree";
import { isToken, nesting } from "../../tokens";
import type { Expression, SortItem } from "../syntax/tree";
import { notSpark } from "../values/errors";
import { isVolatile } from "../values/variables";
import { type Context, writtenText } from "./context";
import { readExpression } from "./expressions";
import { sortSql } from "./sort-keys";
import { finalReading } from "./readings";
import { type Column, type Scope, findColumn } from "./scope";

export interface Ordering {
  readonly order: readonly SortItem[];
  readonly isLimited: boolean;
}

/** The index of the select item that a number stands for. */
export function positionOf(node: Expression, items: readonly Column[], clause: string): number | undefined {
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

const ORDER_READERS = [
  "FIRST",
  "FIRST_VALUE",
  "LAST",
  "LAST_VALUE",
  "ANY_VALUE",
  "ARRAY_AGG",
  "COLLECT_LIST",
  "LISTAGG",
  "STRING_AGG",
  "MAX_BY",
  "MIN_BY",
];

/** Whether a step after a subquery's ORDER BY may choose rows by it, as `first(x)` and an outer LIMIT do. */
function mayReadOrder({ source: { tokens } }: Context, { to }: SortItem): boolean {
  const isInner = tokens.slice(0, to).reduce((depth, token) => depth + nesting(token), 0) > 0;
  return (
    isInner &&
    tokens.some(
      (token, at) =>
        isToken(token, "LIMIT", "OFFSET") ||
        (isToken(token, ...ORDER_READERS) && isToken(tokens[at + 1], "(")),
    )
  );
}

/** `items` are the select list's columns. A bare alias means the item, and the order refers to it by its position. */
export async function orderSql(
  context: Context,
  scope: Scope,
  { order, isLimited }: Ordering,
  items: readonly Column[],
  isDistinct = false,
): Promise<string> {
  const [first, second] = order;
  const isAll =
    second === undefined &&
    first?.key.kind === "name" &&
    isSameName(writtenText(context, first.key), "all") &&
    findColumn(context, scope, ["all"]) === undefined;
  // A name that several items have means the column of FROM.
  const inputs = { ...scope, levels: scope.inputLevels ?? scope.levels };
  const decidesRows = isLimited || (first !== undefined && mayReadOrder(context, first));
  const sorts: string[] = [];
  if (isAll)
    sorts.push(...items.map(({ reading }, at) => sortSql(context, first, reading, decidesRows, at + 1)));
  for (const item of isAll ? [] : order) {
    const { key } = item;
    const isBare =
      key.kind === "name" &&
      key.path.length === 1 &&
      (context.mode !== "agreed" || !writtenText(context, key).startsWith('"'));
    const named = isBare ? items.filter(({ name }) => isSameName(name, key.path[0])) : [];
    const chosen = named.length === 1 ? named[0] : items[positionOf(key, items, "ORDER BY") ?? -1];
    const reading =
      chosen?.reading ?? (await readExpression(context, named.length > 1 ? inputs : scope, key));
    const at =
      chosen === undefined
        ? items.findIndex(
            (each) => each.reading.value.sql === reading.value.sql && !isVolatile(reading.value.sql),
          )
        : items.indexOf(chosen);
    // Of rows that DISTINCT merges, no one has the value to sort by.
    if (at < 0 && isDistinct)
      await readExpression(context, { ...scope, levels: [items], inputLevels: undefined }, key);
    sorts.push(
      sortSql(
        context,
        item,
        at < 0 ? finalReading(context, reading) : reading,
        decidesRows,
        at < 0 ? undefined : at + 1,
      ),
    );
  }
  return sorts.length === 0 ? "" : ` ORDER BY ${sorts.join(", ")}`;
}
