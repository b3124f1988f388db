// Medians and other percentiles.
import { cast } from "../casts/cast";
import { errorSql, notSpark, untranslated, untranslatedSql } from "../values/errors";
import { eachElement } from "../values/nested";
import { type Typed, converted, typed, wholeNumberOf } from "../values/typed";
import {
  DOUBLE,
  type SparkType,
  arrayOf,
  isAnsiInterval,
  isDatetime,
  isNumeric,
  typeName,
} from "../values/types";
import { bind } from "../values/variables";
import { type Call, type Functions, type SparkFunction, aggregateFunction } from "./definition";

const DEFAULT_ACCURACY = 10_000;

/** Gives a percentile of a sorted list of doubles, which is not empty. */
type Picker = (sorted: string, fraction: string) => Typed;

function asDouble(call: Call, value: Typed): string {
  const { type } = value;
  if (isNumeric(type) || type.kind === "string" || type.kind === "void") return cast(value, DOUBLE, call).sql;
  if (isAnsiInterval(type) || (isDatetime(type) && call.name.includes("approx")))
    throw untranslated(`${call.name} of the type ${typeName(type)}`);
  throw notSpark(`Spark's ${call.name} takes numbers, and not ${typeName(type)}.`);
}

const interpolated: Picker = (sorted, fraction) => {
  const sql = bind(`((len(${sorted}) - 1) * ${fraction})`, (at) => {
    const [below, above] = ["floor", "ceil"].map((end) => `${sorted}[CAST(${end}(${at}) AS BIGINT) + 1]`);
    return `CASE WHEN ${below} = ${above} THEN ${below} ELSE (ceil(${at}) - ${at}) * ${below} + (${at} - floor(${at})) * ${above} END`;
  });
  return converted(sql, DOUBLE);
};

const discrete: Picker = (sorted, fraction) =>
  typed(`${sorted}[greatest(1, CAST(ceil(len(${sorted}) * ${fraction}) AS BIGINT))]`, DOUBLE);

/** `fractions` is one double, or an array of them. */
function percentileOf(call: Call, value: Typed, fractions: Typed, pick: Picker, isDescending = false): Typed {
  const fail = `A percentage of ${call.name} must be from 0 to 1.`;
  if (fractions.literal !== undefined && !(Math.abs(Number(fractions.literal ?? NaN) - 0.5) <= 0.5))
    throw notSpark(fail);
  const number = asDouble(call, value);
  const list = call.aggregate("list", [number], { where: `${number} IS NOT NULL` });
  let gives: SparkType = DOUBLE;
  const sql = bind(`list_sort(${list}, '${isDescending ? "DESC" : "ASC"}')`, (sorted) => {
    const checked = ({ sql: fraction }: Typed): Typed =>
      pick(
        sorted,
        `(CASE WHEN ${fraction} BETWEEN 0 AND 1 THEN ${fraction} ELSE ${errorSql(fail, "Correct it.")} END)`,
      );
    const result =
      fractions.type.kind === "array"
        ? eachElement(fractions.sql, DOUBLE, checked)
        : pick(sorted, fractions.sql);
    gives = result.type;
    return `CASE WHEN ${sorted} IS NOT NULL THEN ${result.sql} END`;
  });
  return converted(sql, gives);
}

function fractionsType({ type }: Typed): SparkType {
  return type.kind === "array" ? arrayOf(DOUBLE) : DOUBLE;
}

function ofSortedGroup(pick: Picker): SparkFunction {
  return {
    ...aggregateFunction("double|array!", (call, fractions) => {
      const [sort, another] = call.withinGroup;
      if (sort === undefined || another !== undefined || call.isDistinct)
        throw notSpark(`Spark's ${call.name} needs WITHIN GROUP (ORDER BY value), and takes no DISTINCT.`);
      return percentileOf(call, sort.key, fractions, pick, sort.isDescending);
    }),
    coerce: (_, fractions) => [fractionsType(fractions)],
    accepts: ["WITHIN GROUP"],
  };
}

/** Spark's summary keeps every value until there are half as many as its accuracy. Beyond, it depends on their order. */
function approximate(call: Call, value: Typed, fractions: Typed, ...[given]: Typed[]): Typed {
  const accuracy = given === undefined ? DEFAULT_ACCURACY : (wholeNumberOf(given) ?? 0);
  if (accuracy <= 0 || accuracy >= 2 ** 31)
    throw notSpark(`The accuracy of ${call.name} must be a positive int.`);
  const limit = Math.ceil(accuracy / 2);
  const refusal = untranslatedSql(
    `${call.name} of ${limit} values or more (percentile_disc has no such limit)`,
  );
  return percentileOf(call, value, fractions, (sorted, fraction) => {
    const exact = `CASE WHEN len(${sorted}) < ${limit} THEN ${discrete(sorted, fraction).sql} ELSE ${refusal} END`;
    return cast(converted(exact, DOUBLE), isNumeric(value.type) ? value.type : DOUBLE, call);
  });
}

export const PERCENTILES: Functions = {
  // The two middle values are found without a list, which a window would copy for every row.
  median: aggregateFunction("any", (call, value) => {
    const middle = (fraction: string): string =>
      `(${call.aggregate("quantile_disc", [asDouble(call, value), fraction])})`;
    const sql = bind(middle("0.5"), (below) =>
      bind(
        middle("-0.5"),
        (above) => `CASE WHEN ${below} = ${above} THEN ${below} ELSE ${below} / 2 + ${above} / 2 END`,
      ),
    );
    return converted(sql, DOUBLE);
  }),
  percentile: {
    ...aggregateFunction("any, double|array!, integral?", (call, value, fractions, ...[frequency]) => {
      if (frequency !== undefined && frequency.literal !== "1")
        throw untranslated("percentile with a frequency");
      return percentileOf(call, value, fractions, interpolated);
    }),
    coerce: (_, _value, fractions) => [undefined, fractionsType(fractions)],
  },
  percentile_cont: ofSortedGroup(interpolated),
  percentile_disc: ofSortedGroup(discrete),
  "approx_percentile, percentile_approx": {
    ...aggregateFunction("any, double|array!, integral!?", approximate),
    coerce: (_, _value, fractions) => [undefined, fractionsType(fractions)],
  },
};
