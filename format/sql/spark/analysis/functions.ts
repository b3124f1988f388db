// Spark's reading of one call: its arguments are checked, converted and handed to the function's definition.
import { nearest } from "../../../base/spelling";
import { cast } from "../casts/cast";
import { FUNCTIONS } from "../functions";
import { BUILT_IN_NAMES } from "../functions/built-in-names";
import type { Call, SparkFunction } from "../functions/definition";
import { argumentTypes, matchParameters } from "../functions/parameters";
import { asSparkValue } from "../values/coercion";
import { notSpark, untranslated } from "../values/errors";
import type { Typed } from "../values/typed";
import { holds } from "../values/types";
import { bindAll, isVolatile, operandSql } from "../values/variables";
import type { Context } from "./context";
import { folded } from "./constants";

export function definitionOf(name: string): SparkFunction {
  const definition = FUNCTIONS.get(name);
  if (definition !== undefined) return definition;
  if (name === "") throw notSpark("Spark does not have this syntax.");
  if (name === "range")
    throw notSpark("Spark's range gives rows, so it stands only in FROM.", "For an array, use sequence.");
  if (name === "identifier") throw untranslated("IDENTIFIER");
  if (BUILT_IN_NAMES.has(name)) throw untranslated(`the function ${name}`);
  if (!/^[\w.]+$/.test(name) || name === "div") throw untranslated(name.toUpperCase());
  const guess = name.length > 3 ? nearest(name, [...FUNCTIONS.keys()], name.length > 6 ? 2 : 1) : undefined;
  throw notSpark(
    `A function with name ${name} does not exist in Spark.`,
    guess === undefined ? "For one of DuckDB's, use SET dialect = 'duckdb'." : `Did you mean ${guess}?`,
  );
}

const NULL_TESTS = /^(is null|is(not)?null|count|coalesce|nvl2?|ifnull|to_json|is_variant_null)$/;

/** What a path leads to has its JSON null put back, and so needs no check. */
function mayBeStoredVariant({ type, sql }: Typed): boolean {
  return holds(type, ({ kind }) => kind === "variant") && !sql.includes("variant_extract(");
}

export async function applyFunction(context: Context, call: Call, given: readonly Typed[]): Promise<Typed> {
  const definition = definitionOf(call.name);
  const { kind, takes, coerce, folds = false, isLazy = false } = definition;
  if (NULL_TESTS.test(call.name) && given.some(mayBeStoredVariant)) context.host.noteVariantNullTest();
  const parameters = matchParameters(call.name, takes, given.length);
  // Where clocks change, only its value shows whether DuckDB takes a date for the same instant.
  const isDated = folds && call.zone !== "UTC" && given.some(({ type }) => type.kind === "timestamp");
  const values = await folded(context, given.map(asSparkValue), () => isDated);
  const declared = argumentTypes(call.name, parameters, values);
  const chosen = coerce?.(call, ...values) ?? [];
  const converted = values.map((value, at) => cast(value, chosen[at] ?? declared[at] ?? value.type, call));
  const mustBeConstant = (at: number): boolean => parameters[at]?.isConstant === true;
  const varying = converted.findIndex(({ isConstant }, at) => mustBeConstant(at) && isConstant !== true);
  if (varying >= 0) throw untranslated(`${call.name} where argument ${varying + 1} is not a constant`);
  const args = await folded(context, converted, (at) => folds || mustBeConstant(at));
  const translate = (bound: readonly Typed[]): Typed =>
    definition.translate(call, ...bound.map((arg) => ({ ...arg, inDuckDb: undefined })));
  const result =
    kind === "aggregate" || kind === "window" || isLazy ? translate(args) : bindAll(args, translate);
  // A call agrees with DuckDB's no better than the conversions of its arguments do.
  const agreements = [result, ...args].map(({ inDuckDb }) => inDuckDb);
  return {
    sql: operandSql(result.sql),
    type: result.type,
    literal: result.literal,
    isConstant: kind === undefined && args.every(({ isConstant }) => isConstant) && !isVolatile(result.sql),
    inDuckDb:
      agreements.find((each) => typeof each === "object") ??
      (agreements.includes(undefined) ? undefined : "same"),
  };
}
