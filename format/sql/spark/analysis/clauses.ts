// What may follow an aggregate or a window function: FILTER, OVER and their like.
import type { AggregateOptions, SparkFunction } from "../functions/definition";
import type { Call, Expression, FrameBound, Window } from "../syntax/tree";
import { notSpark, untranslated } from "../values/errors";
import { ensureOrderable } from "../values/nested";
import { typeName } from "../values/types";
import type { Context, Reading } from "./context";
import { keySql, sortSql } from "./sort-keys";
import type { Scope } from "./scope";

/** Reads an expression, with any check that it needs in place. */
type Read = (node: Expression) => Promise<Reading>;

export interface Clauses {
  readonly filter?: string;
  /** With its keyword, or empty. */
  readonly over: string;
}

export function booleanSql({ value }: Reading, owner: string): string {
  if (value.type.kind === "boolean") return value.sql;
  if (value.type.kind === "void") return "CAST(NULL AS BOOLEAN)";
  throw notSpark(
    `${owner} gives ${typeName(value.type)}, not true or false.`,
    "Compare it with something, as in id = 1.",
  );
}

async function windowSql(
  context: Context,
  { partitions, order, frame }: Window,
  read: Read,
): Promise<string> {
  const [keys, sorts] = [[] as string[], [] as string[]];
  for (const partition of partitions) {
    const key = await read(partition);
    if (context.mode === "spark") ensureOrderable(key.value);
    keys.push(keySql(key));
  }
  for (const item of order) sorts.push(sortSql(context, item, await read(item.key), true));
  const bound = async ({ offset, words }: FrameBound): Promise<string> => {
    const { value } = offset === undefined ? {} : await read(offset);
    if (value !== undefined && value.isConstant !== true)
      throw notSpark("The bounds of a window must be constants.");
    return value === undefined ? words : `${value.sql} ${words}`;
  };
  return [
    keys.length > 0 ? `PARTITION BY ${keys.join(", ")}` : [],
    sorts.length > 0 ? `ORDER BY ${sorts.join(", ")}` : [],
    frame === undefined
      ? []
      : `${frame.unit} BETWEEN ${await bound(frame.start)} AND ${await bound(frame.end)}`,
  ]
    .flat()
    .join(" ");
}

export function windowOf(scope: Scope, { over }: Call): Window | undefined {
  if (typeof over !== "string") return over;
  const window = scope.windows?.get(over);
  if (window === undefined)
    throw notSpark(`There is no window named ${over}.`, `Define it: WINDOW ${over} AS (…).`);
  return window;
}

export async function readClauses(context: Context, scope: Scope, node: Call, read: Read): Promise<Clauses> {
  const window = windowOf(scope, node);
  return {
    filter: node.filter && booleanSql(await read(node.filter), "FILTER"),
    over: window === undefined ? "" : ` OVER (${await windowSql(context, window, read)})`,
  };
}

export function clausesSql({ filter, over }: Clauses, where?: string): string {
  const conditions = [filter, where].flatMap((each) => (each === undefined ? [] : `(${each})`));
  return (conditions.length > 0 ? ` FILTER (WHERE ${conditions.join(" AND ")})` : "") + over;
}

export function aggregateSql(
  node: Call,
  clauses: Clauses,
  name: string,
  args: readonly string[],
  options: AggregateOptions = {},
): string {
  const { where, isDistinct = node.isDistinct, suffix } = options;
  return `${name}(${isDistinct === true ? "DISTINCT " : ""}${args.join(", ")}${suffix === undefined ? "" : ` ${suffix}`})${clausesSql(clauses, where)}`;
}

/** Refuses the clauses that Spark does not allow after this function. */
export function ensureClausesFit(
  node: Call,
  { kind, accepts = [] }: SparkFunction,
  window: Window | undefined,
): void {
  const refuse = (what: string): never => {
    throw notSpark(`Spark's ${node.name} ${what}.`);
  };
  if (kind !== "aggregate" && (node.isDistinct === true || node.filter !== undefined))
    refuse("takes no DISTINCT or FILTER");
  if (kind !== "aggregate" && kind !== "window" && window !== undefined) refuse("takes no OVER");
  if (kind === "window" && (window?.order.length ?? 0) === 0) refuse("needs OVER (ORDER BY …)");
  if (node.ignoresNulls === true && !accepts.includes("IGNORE NULLS")) refuse("takes no IGNORE NULLS");
  if (node.withinGroup !== undefined && !accepts.includes("WITHIN GROUP")) refuse("takes no WITHIN GROUP");
  if (window !== undefined && (node.isDistinct === true || node.filter !== undefined))
    refuse("takes no DISTINCT or FILTER over a window");
  if (kind === "window" && window?.frame !== undefined && node.name !== "nth_value")
    throw untranslated(`${node.name} with a frame`);
}
