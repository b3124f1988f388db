// A query inside an expression: as a value, or after EXISTS or IN.
import type { Call, Expression, Subquery } from "../syntax/tree";
import { notSpark } from "../values/errors";
import { typed } from "../values/typed";
import { BOOLEAN } from "../values/types";
import { type Context, type Reading, onlyReading, writtenText } from "./context";
import { finalReading } from "./readings";
import { type Scope, columnOf } from "./scope";
import { unified } from "./unify";

/** Follows standard SQL, in which IN may give null. That serves a condition, and `asValue` corrects it elsewhere. */
export async function readSubquery(
  context: Context,
  scope: Scope,
  node: Subquery,
  read: (context: Context, scope: Scope, node: Expression) => Promise<Reading>,
): Promise<Reading> {
  const own = { ...scope, isNegated: false };
  const { sql, outputs } = await scope.subquery(context, own, node.query);
  context.isOfOneRow = false;
  if (node.form === "exists") return onlyReading(typed(`(EXISTS (${sql}))`, BOOLEAN));
  const [first] = outputs;
  if (first === undefined || outputs.length !== Math.max(1, node.operands.length))
    throw notSpark(
      `The subquery gives ${outputs.length} columns, where ${Math.max(1, node.operands.length)} must stand.`,
    );
  if (node.form === "scalar")
    return { ...columnOf(context, first, [], `(${sql})`).reading, isRequired: false };

  const [sought, found] = [[] as string[], [] as string[]];
  for (const [at, operand] of node.operands.entries()) {
    const { value } = finalReading(context, await read(context, own, operand));
    const pair = unified(context, node, [value, typed(`c${at}`, outputs[at]?.type ?? value.type)]);
    sought.push(pair[0]?.sql ?? "");
    found.push(pair[1]?.sql ?? "");
  }
  const names = outputs.map((_, at) => `c${at}`);
  const rows =
    found.join() === names.join()
      ? sql
      : `SELECT ${found.join(", ")} FROM (${sql}) AS listed(${names.join(", ")})`;
  return onlyReading(typed(`((${sought.join(", ")}) ${node.form.toUpperCase()} (${rows}))`, BOOLEAN));
}

/** Spark runs IN as a join, which never gives null. After moving each NOT inwards, it gives false in its place. */
export function asValue(context: Context, scope: Scope, node: Subquery, reading: Reading): Reading {
  if (node.operands.length === 0 || context.mode === "mixed") return reading;
  const { value } = reading;
  const spark = typed(`(${value.sql} ${scope.isNegated === true ? "IS NOT FALSE" : "IS TRUE"})`, BOOLEAN);
  return context.mode === "spark" ? onlyReading(spark) : { value, spark, doubt: writtenText(context, node) };
}

/** Whether Spark's optimizer moves a NOT onto the call's operands. It takes `x = false` for `NOT x`. */
export function negatesOperands({ isNegated = false }: Scope, { name, args }: Call): boolean {
  if (name === "and" || name === "or") return isNegated;
  if (name === "not") return !isNegated;
  const truth = args.flatMap((arg) => (arg.kind === "literal" && arg.form === "boolean" ? arg.text : []))[0];
  if (truth === undefined || (name !== "=" && name !== "<>")) return false;
  return (name === "=") === (truth === "true") ? isNegated : !isNegated;
}
