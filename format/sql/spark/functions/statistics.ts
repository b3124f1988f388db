// Variance, correlation and regression. Their last digits depend on the order of the rows, in Spark too.
import { invalid } from "../../../base/errors";
import { type Agreement, converted, typed } from "../values/typed";
import { DOUBLE, arrayOf } from "../values/types";
import { type Functions, type SparkFunction, aggregateFunction } from "./definition";

/** `least` is the fewest values that have one. DuckDB fails on a value that is not finite, where Spark gives NaN. */
function spread(name: string, least: number): SparkFunction {
  return aggregateFunction("double", (call, { sql }) => {
    const isOdd = call.aggregate("bool_or", [`NOT isfinite(${sql})`]);
    const finite = call.aggregate(name, [sql], { where: `isfinite(${sql})` });
    return converted(
      `CASE WHEN ${isOdd} AND ${call.aggregate("count", [sql])} >= ${least} THEN CAST('nan' AS DOUBLE) ELSE ${finite} END`,
      DOUBLE,
      "same",
    );
  });
}

type Rows = readonly (readonly number[])[];

/** The sums of the second, third and fourth powers of a column's distances from its mean, in one pass. */
function moments(rows: Rows, column: number): { second: number; third: number; fourth: number } {
  let [count, mean, second, third, fourth] = [0, 0, 0, 0, 0];
  for (const row of rows) {
    const distance = (row[column] ?? 0) - mean;
    const step = distance / ++count;
    const [squared, stepSquared] = [distance * distance, step * step];
    mean += step;
    second += distance * (distance - step);
    third = third - 3 * step * second + distance * (squared - stepSquared);
    fourth =
      fourth -
      4 * step * third -
      6 * stepSquared * second +
      distance * (distance * squared - step * stepSquared);
  }
  return { second, third, fourth };
}

/** The sum of the products of two columns' distances from their means, and those means. */
function products(rows: Rows, one: number, other: number): { sum: number; means: [number, number] } {
  let [count, sum, oneMean, otherMean] = [0, 0, 0, 0];
  for (const row of rows) {
    const [distance, value] = [(row[one] ?? 0) - oneMean, row[other] ?? 0];
    oneMean += distance / ++count;
    otherMean += (value - otherMean) / count;
    sum += distance * (value - otherMean);
  }
  return { sum, means: [oneMean, otherMean] };
}

function correlation(rows: Rows): number {
  const scale = Math.sqrt(products(rows, 0, 0).sum * products(rows, 1, 1).sum);
  if (scale === 0)
    throw invalid(
      "Division by zero: corr got a column whose values are all equal.",
      "Leave such groups out.",
    );
  return products(rows, 0, 1).sum / scale;
}

/** The regression functions take the dependent value first. */
const [Y, X] = [0, 1];

function regression(rows: Rows): { slope: number; intercept: number } | undefined {
  const [{ sum, means }, { second }] = [products(rows, X, Y), moments(rows, X)];
  return second === 0 ? undefined : { slope: sum / second, intercept: means[1] - (sum / second) * means[0] };
}

function determination(rows: Rows): number | null {
  if (products(rows, X, X).sum === 0) return null;
  return products(rows, Y, Y).sum === 0 ? 1 : correlation(rows) * correlation(rows);
}

/** A statistic of the rows in which no argument is null. It is null if there are none. */
function ofRows(takes: string, compute: (rows: Rows) => number | null, inDuckDb?: Agreement): SparkFunction {
  return aggregateFunction(takes, (call, ...args) => {
    const sqls = args.map(({ sql }) => sql);
    const where = sqls.map((sql) => `${sql} IS NOT NULL`).join(" AND ");
    const rows = typed(call.aggregate("list", [`[${sqls.join(", ")}]`], { where }), arrayOf(arrayOf(DOUBLE)));
    return { ...call.native({ name: call.name, gives: DOUBLE, compute }, rows), inDuckDb };
  });
}

const PAIR = "double, double";
const OF_POPULATION = { spark: "takes the rows for the whole population", duckdb: "for a sample" };

export const STATISTICS: Functions = {
  "stddev, std, stddev_samp": spread("stddev_samp", 2),
  stddev_pop: spread("stddev_pop", 1),
  "variance, var_samp": spread("var_samp", 2),
  var_pop: spread("var_pop", 1),
  skewness: ofRows(
    "double",
    (rows) => {
      const { second, third } = moments(rows, 0);
      return second === 0 ? null : (Math.sqrt(rows.length) * third) / Math.sqrt(second * second * second);
    },
    OF_POPULATION,
  ),
  kurtosis: ofRows(
    "double",
    (rows) => {
      const { second, fourth } = moments(rows, 0);
      return second === 0 ? null : (rows.length * fourth) / (second * second) - 3;
    },
    OF_POPULATION,
  ),
  covar_pop: ofRows(PAIR, (rows) => products(rows, 0, 1).sum / rows.length, "same"),
  covar_samp: ofRows(
    PAIR,
    (rows) => (rows.length === 1 ? null : products(rows, 0, 1).sum / (rows.length - 1)),
    "same",
  ),
  corr: ofRows(PAIR, (rows) => (rows.length === 1 ? null : correlation(rows))),
  regr_sxx: ofRows(PAIR, (rows) => moments(rows, X).second, "same"),
  regr_syy: ofRows(PAIR, (rows) => moments(rows, Y).second, "same"),
  regr_sxy: ofRows(PAIR, (rows) => products(rows, Y, X).sum, "same"),
  regr_slope: ofRows(PAIR, (rows) => regression(rows)?.slope ?? null),
  regr_intercept: ofRows(PAIR, (rows) => regression(rows)?.intercept ?? null),
  regr_r2: ofRows(PAIR, determination),
};
