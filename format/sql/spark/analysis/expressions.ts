// Gives each expression its type and its SQL.
import { FUNCTIONS } from "../functions";
import type { Call as Use } from "../functions/definition";
import type { Call, Expression, Lambda } from "../syntax/tree";
import { asSparkValue } from "../values/coercion";
import { TwoMeaningsError, notSpark, placed, untranslated } from "../values/errors";
import { type Typed, typed } from "../values/typed";
import { BOOLEAN } from "../values/types";
import { newVariable } from "../values/variables";
import { aggregateSql, booleanSql, clausesSql, ensureClausesFit, readClauses, windowOf } from "./clauses";
import { withConstantsFolded } from "./constants";
import type { Operand } from "./constructs";
import { type Context, type Reading, onlyReading, writtenText } from "./context";
import { applyFunction, definitionOf } from "./functions";
import { checkedKeys } from "./join-keys";
import { expandStar, readLiteral, readName } from "./leaves";
import { finalReading, readConstruct } from "./readings";
import { type Scope, noSuchColumn, withLevels } from "./scope";
import { asValue, negatesOperands, readSubquery } from "./subqueries";
import { castsVariantPath, ensureVariantsFit } from "./variant-paths";

/** Functions that may be written with no brackets. */
const BARE_FUNCTIONS = /^(current_(date|time|timestamp|user)|session_user|user)$/i;

async function readLambda(
  context: Context,
  scope: Scope,
  call: Call,
  node: Lambda,
  earlier: readonly Reading[],
): Promise<Reading> {
  const { variables: typesOf } = definitionOf(call.name);
  const [types = [], sparkTypes = []] = (["value", "spark"] as const).map((side) =>
    typesOf?.(...earlier.map((each) => asSparkValue(each[side]))),
  );
  if (node.parameters.length > types.length)
    throw notSpark(`Spark's ${call.name} takes no such lambda here.`);
  const variables = node.parameters.map(newVariable);
  const columns = node.parameters.flatMap((name, at) => {
    const [variable = "", type, sparkType] = [variables[at], types[at], sparkTypes[at]];
    return type && sparkType
      ? [{ name, table: [], reading: { value: typed(variable, type), spark: typed(variable, sparkType) } }]
      : [];
  });
  const { value, spark, doubt } = await readExpression(context, withLevels(scope, columns), node.body);
  const asLambda = ({ sql, type }: Typed): Typed => ({ sql, type, variables });
  return { value: asLambda(asSparkValue(value)), spark: asLambda(spark), doubt };
}

async function readOperands(context: Context, scope: Scope, node: Call): Promise<Operand[]> {
  const operands: Operand[] = [];
  for (const arg of [...node.args, ...(node.withinGroup ?? []).map(({ key }) => key)]) {
    if (arg.kind === "lambda")
      operands.push({ ...(await readLambda(context, scope, node, arg, operands)), at: arg });
    else if (arg.kind !== "star") {
      const reading = await readExpression(context, scope, arg);
      const name = arg.aliases?.[0];
      const named =
        name === undefined ? {} : { value: { ...reading.value, name }, spark: { ...reading.spark, name } };
      operands.push({ ...reading, ...named, at: arg });
    } else if (node.name !== "count" || node.isDistinct === true)
      for (const { name, reading } of expandStar(context, scope, arg))
        operands.push({
          value: { ...reading.value, name },
          spark: { ...reading.spark, name },
          at: { from: arg.to, to: arg.to },
        });
  }
  return operands;
}

/** DuckDB has other syntax for lambdas. It binds to_timestamp of a date in quotes, and Spark's units of date_trunc, and then fails. */
function isSparkOnly(node: Call, operands: readonly Operand[]): boolean {
  if (node.name === "to_timestamp" && /^\d{4}-\d/.test(operands[0]?.value.literal ?? "")) return true;
  if (node.name === "date_trunc" && /^(mm|dd|yy|yyyy)$/i.test(operands[0]?.value.literal ?? "")) return true;
  return (
    node.isSparkOnly === true ||
    castsVariantPath(node) ||
    operands.some(({ value }) => value.variables !== undefined)
  );
}

/** See `Construct.isTypeAlone`. These are the calls that fill long VALUES lists. */
function typeAloneIn({ name }: Call, operands: readonly Operand[]): ((at: number) => boolean) | undefined {
  if (name === "cast") return (at) => operands[at]?.value.type.kind !== "void";
  if (name === "named_struct") return (at) => at % 2 === 1;
  const isList = name === "array" && new Set(operands.map(({ value }) => value.type.kind)).size === 1;
  return isList ? () => true : undefined;
}

/** Where an expression stands: as a term of a condition, or where a generator may, or anywhere else. */
type Place = "condition" | "generator" | "value";

export async function readCall(
  context: Context,
  scope: Scope,
  node: Call,
  place: Place = "value",
): Promise<Reading> {
  const { name } = node;
  const known = FUNCTIONS.get(name);
  const isAggregate = known?.kind === "aggregate" && node.over === undefined;
  const levels = (isAggregate ? scope.inputLevels : undefined) ?? scope.levels;
  const inner = { ...scope, levels, isNegated: negatesOperands(scope, node) };
  let operands = await readOperands(context, inner, node);
  const read = async (each: Expression): Promise<Reading> =>
    finalReading(context, await readExpression(context, inner, each));
  const clauses = await readClauses(context, scope, node, read);
  const isOverRows = known?.kind !== undefined || clausesSql(clauses) !== "";
  context.isOfOneRow &&= !isOverRows;
  if (isOverRows) operands = operands.map((each) => ({ ...finalReading(context, each), at: each.at }));
  else if (known?.folds === true && context.mode !== "spark")
    operands = await withConstantsFolded(context, operands);
  if (place === "condition") operands = checkedKeys(context, node, operands);
  if (node.isRegrouped === true) {
    const text = writtenText(context, node);
    const difference = { spark: "applies its operators in one order", duckdb: "in another" };
    throw context.mode === "agreed"
      ? new TwoMeaningsError(text, difference, "Add brackets.")
      : notSpark(`${text} needs brackets.`);
  }
  ensureVariantsFit(context, node, operands[0]?.value);

  async function inSpark(values: readonly Typed[]): Promise<Typed> {
    const definition = definitionOf(name);
    ensureClausesFit(node, definition, windowOf(scope, node));
    if (definition.kind === "generator" && place !== "generator")
      throw notSpark(
        `${name} gives rows, so it cannot be part of an expression.`,
        "Select it by itself, or use LATERAL VIEW.",
      );
    const sorts = node.withinGroup ?? [];
    const keys = values.slice(values.length - sorts.length);
    const use: Use = {
      ...context.host,
      name,
      type: node.type,
      isDistinct: node.isDistinct === true,
      ignoresNulls: node.ignoresNulls === true,
      isWindowed: node.over !== undefined,
      withinGroup: sorts.flatMap(({ isDescending, nullsFirst = !isDescending }, at) =>
        keys[at] ? [{ key: asSparkValue(keys[at]), isDescending, nullsFirst }] : [],
      ),
      aggregate: (...parts) => aggregateSql(node, clauses, ...parts),
    };
    const result = await applyFunction(context, use, values.slice(0, values.length - sorts.length));
    if (name === ".") return { ...result, name: values[1]?.literal ?? undefined };
    return node.isNegated === true ? { ...result, sql: `(NOT ${result.sql})`, literal: undefined } : result;
  }
  const reading = await readConstruct(context, {
    at: node,
    operands,
    inSpark,
    isSparkOnly: isSparkOnly(node, operands),
    isTypeAlone: typeAloneIn(node, operands),
    // A function that only DuckDB has may be an aggregate, or volatile.
    isPure: !isOverRows && (known !== undefined || node.args[0]?.from === node.from),
    clauses: isOverRows
      ? { sql: clausesSql(clauses), probe: clauses.over === "" ? "" : " OVER ()" }
      : undefined,
  });
  return { ...reading, isRequired: ["count", "row_number", "rank", "dense_rank"].includes(name) };
}

export function readExpression(
  context: Context,
  scope: Scope,
  node: Expression,
  place: Place = "value",
): Promise<Reading> {
  return readNode(context, scope, node, place).catch((error: unknown) => {
    if (error instanceof Error) placed(error, context.source.tokens, node);
    throw error;
  });
}

async function readNode(context: Context, scope: Scope, node: Expression, place: Place): Promise<Reading> {
  switch (node.kind) {
    case "literal":
    case "interval":
      return readLiteral(context, node);
    case "call":
      return readCall(context, scope, node, place);
    case "subquery": {
      const reading = await readSubquery(context, scope, node, readExpression);
      return place === "condition" ? reading : asValue(context, scope, node, reading);
    }
    case "name": {
      const [name, column] = [node.path.join("."), readName(context, scope, node)];
      if (column !== undefined) return column;
      if (/^grouping__id$/i.test(name)) throw untranslated("grouping__id, the old name of grouping_id(),");
      if (!BARE_FUNCTIONS.test(name)) throw noSuchColumn(scope, node.path);
      return readCall(context, scope, { ...node, kind: "call", name: name.toLowerCase(), args: [] });
    }
    default:
      throw notSpark(`${writtenText(context, node)} cannot stand here.`);
  }
}

/** A condition that chooses rows. Its ANDs and ORs stay plain, and each term has its own check, so the rest can prune. */
export async function conditionSql(
  context: Context,
  scope: Scope,
  node: Expression,
  owner = "The condition",
): Promise<string> {
  if (node.kind !== "call" || (node.name !== "and" && node.name !== "or")) {
    const { value, spark, doubt } = await readExpression(context, scope, node, "condition");
    const sql = booleanSql(onlyReading(value), owner);
    if (doubt === undefined) return sql;
    // Null and false both leave a row out, so that difference does not count.
    const isTrue = (each: string): Typed => typed(`(${each} IS TRUE)`, BOOLEAN);
    return finalReading(context, { value: isTrue(sql), spark: isTrue(spark.sql), doubt }).value.sql;
  }
  const terms: string[] = [];
  for (const term of node.args) terms.push(await conditionSql(context, scope, term, owner));
  return `(${terms.join(` ${node.name.toUpperCase()} `)})`;
}
