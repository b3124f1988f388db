// Comparisons and logic. A column is left bare wherever it can be, since only then can a comparison prune files.
import { commonType, positionalType } from "../values/coercion";
import { untranslated } from "../values/errors";
import { ensureOrderable, orderKey } from "../values/nested";
import { type Agreement, type Typed, typed } from "../values/typed";
import { BOOLEAN, type SparkType, asDecimal, isDatetime, isIntegral, isNested } from "../values/types";
import { bind } from "../values/variables";
import type { Call, Functions, SparkFunction } from "./definition";

/** Whether DuckDB, given a value of the common type on the other side, converts this one as Spark would. */
function convertsAlike(type: SparkType, common: SparkType, zone: string): boolean {
  const [own, wider] = [asDecimal(type), asDecimal(common)];
  if (own !== undefined && wider !== undefined) return own.scale <= wider.scale;
  return (type.kind === "float" && common.kind === "double") || (isDatetime(type) && zone === "UTC");
}

function comparedTypes({ name, zone }: Call, ...args: Typed[]): SparkType[] {
  const types = args.map(({ type }) => type);
  const positional = types[0]?.kind === "struct" ? positionalType(types) : undefined;
  const common = positional ?? commonType(name.toUpperCase(), types);
  const [column, another] = args.filter(({ isConstant }) => isConstant !== true);
  const isBare =
    column !== undefined &&
    another === undefined &&
    args.length > 1 &&
    convertsAlike(column.type, common, zone);
  return args.map((arg) => (isBare && arg === column ? arg.type : common));
}

/** Beside a float, DuckDB narrows an integer or a decimal, and Spark widens both. */
function agreementOf(args: readonly Typed[]): Agreement {
  const isExactFloat = ({ type, literal }: Typed): boolean =>
    type.kind === "float" || Math.fround(Number(literal)) === Number(literal);
  if (args.some(({ type }) => type.kind === "float") && !args.every(isExactFloat)) return undefined;
  return args.some(({ type }) => isNested(type)) ? undefined : "same";
}

function comparison(
  takes: string,
  template: (...args: string[]) => string,
  isOrdering = false,
): SparkFunction {
  return {
    takes,
    coerce: comparedTypes,
    folds: true,
    translate(_, ...args) {
      args.forEach(ensureOrderable);
      return typed(
        template(...args.map((arg) => (isOrdering ? orderKey(arg) : arg.sql))),
        BOOLEAN,
        agreementOf(args),
      );
    },
  };
}

/** Outside a WHERE clause, DuckDB evaluates every term, and would fail on one that Spark never reaches. */
function connective(word: string, decisive: boolean): SparkFunction {
  const joined = (left: string, right: string): string =>
    right.includes("error(")
      ? bind(
          `(${left})`,
          (first) => `CASE WHEN ${first} = ${decisive} THEN ${decisive} ELSE ${first} ${word} ${right} END`,
        )
      : `${left} ${word} ${right}`;
  return {
    takes: "boolean, boolean...",
    isLazy: true,
    translate: (_, ...terms) => typed(terms.map(({ sql }) => sql).reduce(joined), BOOLEAN, "same"),
  };
}

function test(takes: string, template: (value: string) => string): SparkFunction {
  return { takes, translate: (_, value) => typed(template(value.sql), BOOLEAN, "same") };
}

export const COMPARISONS: Functions = {
  ...Object.fromEntries(
    ["<", "<=", ">", ">="].map((symbol) => [
      symbol,
      comparison("any, any", (left, right) => `${left} ${symbol} ${right}`, true),
    ]),
  ),
  "=": comparison("any, any", (left, right) => `${left} = ${right}`),
  "<>": comparison("any, any", (left, right) => `${left} <> ${right}`),
  "<=>, equal_null": comparison("any, any", (left, right) => `${left} IS NOT DISTINCT FROM ${right}`),
  in: comparison("any, any, any...", (value, ...list) => `${value} IN (${list.join(", ")})`),
  between: {
    ...comparison("any, any, any", (value, lower, upper) => `${value} BETWEEN ${lower} AND ${upper}`, true),
    // Spark compares the value with each end apart, and text beside text is not converted.
    coerce(call, value, lower, upper) {
      const [below, above] = [lower, upper].map((end) => commonType("BETWEEN", [value.type, end.type]));
      const isExact = [below, above].every(
        (type) => type !== undefined && (isIntegral(type) || type.kind === "decimal"),
      );
      if (
        below?.kind !== above?.kind &&
        !(isExact && value.type.kind !== "string") &&
        !isDatetime(value.type) &&
        value.type.kind !== "void"
      )
        throw untranslated("BETWEEN with ends of such different types");
      return comparedTypes(call, value, lower, upper);
    },
  },
  and: connective("AND", false),
  or: connective("OR", true),
  not: test("boolean", (value) => `NOT ${value}`),
  "is null, isnull": test("any", (value) => `${value} IS NULL`),
  isnotnull: test("any", (value) => `${value} IS NOT NULL`),
  "is unknown": test("=boolean", (value) => `${value} IS NULL`),
  "is true": test("boolean", (value) => `${value} IS TRUE`),
  "is false": test("boolean", (value) => `${value} IS FALSE`),
};
