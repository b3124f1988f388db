// Generators, such as explode, and the table function range.
import { cast } from "../casts/cast";
import { FUNCTIONS } from "../functions";
import type { Call, Expression } from "../syntax/tree";
import { notSpark, untranslated } from "../values/errors";
import { eachElement, membersOf } from "../values/nested";
import { type Typed, typed } from "../values/typed";
import { LONG, VOID, engineType } from "../values/types";
import { bind, isVolatile } from "../values/variables";
import type { Context } from "./context";
import { readCall, readExpression } from "./expressions";
import { finalReading } from "./readings";
import type { Scope, TranslatedQuery } from "./scope";

export function isGenerator(node: Expression): node is Call {
  return node.kind === "call" && FUNCTIONS.get(node.name)?.kind === "generator";
}

/** The generator's columns, as items of a select list. DuckDB steps through their lists together. */
export async function generatedColumns(
  context: Context,
  scope: Scope,
  node: Call,
  names: readonly string[] | undefined,
  isOuter = false,
): Promise<Typed[]> {
  const { sql, type } = finalReading(context, await readCall(context, scope, node, "generator")).value;
  const row = type.kind === "array" ? type.element : VOID;
  const members = membersOf(typed("", row));
  if (names !== undefined && names.length !== members.length)
    throw notSpark(
      `${node.name} gives ${members.length} columns, and has ${names.length} aliases.`,
      "Give one for each, as in AS (a, b).",
    );
  if (members.length > 1 && isVolatile(sql)) throw untranslated(`${node.name} of a random value`);
  const keepsRow = isOuter || node.name.endsWith("_outer");
  const rows = keepsRow
    ? bind(
        sql,
        (list) => `CASE WHEN len(${list}) > 0 THEN ${list} ELSE CAST([NULL] AS ${engineType(type)}) END`,
      )
    : sql;
  return members.map((member, at) => {
    const values = eachElement(rows, row, (each) => membersOf(each)[at] ?? each);
    return { sql: `unnest(${values.sql})`, type: member.type, name: names?.[at] ?? member.name };
  });
}

/** Spark's `range` has a column `id`, and DuckDB's a column `range`. */
export async function rangeQuery(context: Context, scope: Scope, { args }: Call): Promise<TranslatedQuery> {
  if (args.length === 0 || args.length > 4)
    throw notSpark("range takes an end, or a start, an end and perhaps a step.");
  const bounds: string[] = [];
  // The fourth is a number of partitions.
  for (const arg of args.slice(0, 3)) {
    const { value } = finalReading(context, await readExpression(context, scope, arg));
    if (context.mode !== "spark" && !["int", "long"].includes(value.type.kind))
      throw notSpark("range takes whole numbers.");
    bounds.push(cast(value, LONG, context.host).sql);
  }
  const output = {
    name: context.mode === "spark" ? "id" : "range",
    sparkName: "id",
    type: LONG,
    isRequired: true,
  };
  return { sql: `FROM range(${bounds.join(", ")})`, outputs: [output] };
}
