// PIVOT and UNPIVOT. Both keep every column of their input that they do not mention.
import { quoteText } from "../../duckdb/sql-text";
import { cast } from "../casts/cast";
import { FUNCTIONS } from "../functions";
import { nodesIn } from "../syntax/tables";
import type { Call, Expression, Pivot, Unpivot } from "../syntax/tree";
import { notSpark } from "../values/errors";
import { ensureOrderable } from "../values/nested";
import { type Typed, typed } from "../values/typed";
import { STRING, VOID, isNumeric } from "../values/types";
import { sparkColumnName } from "./column-names";
import { folded } from "./constants";
import type { Context } from "./context";
import { readExpression } from "./expressions";
import { type Column, type Scope, type TranslatedQuery, findColumn } from "./scope";
import { unified } from "./unify";

type Named = Pick<Typed, "sql" | "type"> & { readonly name: string };

/** The first level of `scope` is the input's columns. */
function unmentioned(context: Context, scope: Scope, expressions: readonly Expression[]): Named[] {
  const mentioned = new Set<Column | undefined>(
    ([...nodesIn(expressions)] as Expression[]).map((node) =>
      node.kind === "name" ? findColumn(context, scope, node.path)?.column : undefined,
    ),
  );
  return (scope.levels[0] ?? [])
    .filter((column) => column.visibility === undefined && !mentioned.has(column))
    .map(({ name, reading }) => ({ ...reading.value, name }));
}

function queryOf(columns: readonly Named[], rest: string): TranslatedQuery {
  return {
    sql: `SELECT ${columns.map(({ sql }, at) => `${sql} AS c${at}`).join(", ")} ${rest}`,
    outputs: columns.map(({ name, type }) => ({ name, type })),
  };
}

function callOf(name: string, args: readonly Expression[], more?: Partial<Call>): Call {
  return { kind: "call", name, args, from: 0, to: 0, ...more };
}

/** The expression, with each of its aggregates over only the rows that meet the condition. */
function restricted(node: Expression, condition: Expression, skipsNulls: boolean): Expression {
  if (node.kind !== "call") return node;
  if (FUNCTIONS.get(node.name)?.kind !== "aggregate")
    return { ...node, args: node.args.map((arg) => restricted(arg, condition, skipsNulls)) };
  return {
    ...node,
    filter: node.filter === undefined ? condition : callOf("and", [condition, node.filter]),
    ignoresNulls: (skipsNulls && /^(first|last)(_value)?$/.test(node.name)) || node.ignoresNulls,
  };
}

/** `from` is the SQL of the input. */
export async function pivotQuery(
  context: Context,
  scope: Scope,
  node: Pivot,
  from: string,
): Promise<TranslatedQuery> {
  const read = async (each: Expression): Promise<Typed> => (await readExpression(context, scope, each)).value;
  const groups = unmentioned(context, scope, [node.key, ...node.aggregates]);
  groups.forEach(ensureOrderable);
  const { type: keyType } = await read(node.key);
  // If all results are numbers or booleans, Spark gives null for a pair with no rows, even for a count. If not, it
  // aggregates nulls in place of the other rows, and so has `first` and `last` skip nulls.
  let isSparse = true;
  for (const aggregate of node.aggregates) {
    const { type } = await read(aggregate);
    isSparse &&= isNumeric(type) || type.kind === "boolean";
  }
  const cells: Named[] = [];
  for (const value of node.values) {
    const given = await read(value);
    if (given.isConstant !== true) throw notSpark("The values after IN in a PIVOT must be constants.");
    const [text] = await folded(context, [cast(given, STRING, context.host)], () => true);
    const heading = value.aliases?.[0] ?? text?.literal ?? "null";
    const condition = callOf("<=>", [node.key, callOf("cast", [value], { type: keyType })]);
    const matches = await read(callOf("count_if", [condition]));
    for (const aggregate of node.aggregates) {
      const { sql, type } = await read(restricted(aggregate, condition, !isSparse));
      const suffix = aggregate.aliases?.[0] ?? sparkColumnName(context, aggregate);
      cells.push({
        name: node.aggregates.length === 1 ? heading : `${heading}_${suffix}`,
        sql: isSparse ? `CASE WHEN ${matches.sql} > 0 THEN ${sql} END` : sql,
        type,
      });
    }
  }
  const keys = groups.length === 0 ? "" : ` GROUP BY ${groups.map(({ sql }) => sql).join(", ")}`;
  return queryOf([...groups, ...cells], `FROM ${from}${keys}`);
}

export async function unpivotQuery(
  context: Context,
  scope: Scope,
  node: Unpivot,
  from: string,
): Promise<TranslatedQuery> {
  const given: Typed[] = [];
  for (const column of node.columns) {
    if (column.kind !== "name")
      throw notSpark("UNPIVOT takes only columns after IN.", "Compute the values in a subquery.");
    given.push((await readExpression(context, scope, column)).value);
  }
  const values = unified(context, node, given, true);
  const keys = node.columns.map((column) =>
    quoteText(column.aliases?.[0] ?? sparkColumnName(context, column)),
  );
  const columns = [
    ...unmentioned(context, scope, node.columns),
    { ...typed(`unnest([${keys.join(", ")}])`, STRING), name: node.keyName },
    {
      ...typed(`unnest([${values.map(({ sql }) => sql).join(", ")}])`, values[0]?.type ?? VOID),
      name: node.valueName,
    },
  ];
  const { sql, outputs } = queryOf(columns, `FROM ${from}`);
  return { sql: node.keepsNulls ? sql : `FROM (${sql}) WHERE c${columns.length - 1} IS NOT NULL`, outputs };
}
