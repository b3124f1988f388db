// The functions that exist only over a window.
import { isAssignable } from "../values/coercion";
import { notSpark } from "../values/errors";
import { type Typed, converted, typed, wholeNumberOf } from "../values/typed";
import { DOUBLE, INT, type SparkType, isNested, typeName } from "../values/types";
import type { Call, Functions, SparkFunction } from "./definition";

function ranking(takes: string, gives: SparkType): SparkFunction {
  return {
    kind: "window",
    takes,
    translate: (call) => converted(call.aggregate(call.name, []), gives, "same"),
  };
}

function positive({ name }: Call, count: Typed): string {
  if ((wholeNumberOf(count) ?? 0) <= 0) throw notSpark(`Spark's ${name} takes a number above zero.`);
  return count.sql;
}

/** `opposite` looks the other way, as a negative offset does. */
function neighbour(opposite: string): SparkFunction {
  return {
    kind: "window",
    takes: "any, int!?, any?",
    accepts: ["IGNORE NULLS"],
    coerce({ name }, { type }, ...[, fallback]) {
      const given = fallback?.type ?? type;
      if (isAssignable(given, type) || (given.kind === "string" && !isNested(type))) return [type, INT, type];
      throw notSpark(
        `The default of ${name} is ${typeName(given)}, and its value is ${typeName(type)}.`,
        "CAST one of them.",
      );
    },
    translate(call, value, ...[given, fallback]) {
      const offset = given === undefined ? 1 : wholeNumberOf(given);
      if (offset === undefined) throw notSpark(`The offset of ${call.name} cannot be null.`);
      const args = [value.sql, String(Math.abs(offset)), fallback?.sql ?? "NULL"];
      const suffix = call.ignoresNulls && offset !== 0 ? "IGNORE NULLS" : undefined;
      return typed(call.aggregate(offset < 0 ? opposite : call.name, args, { suffix }), value.type, "same");
    },
  };
}

export const WINDOWS: Functions = {
  row_number: ranking("", INT),
  // Spark takes arguments for the ranks, and ignores them.
  "rank, dense_rank": ranking("any...", INT),
  percent_rank: ranking("any...", DOUBLE),
  cume_dist: ranking("", DOUBLE),
  ntile: {
    kind: "window",
    takes: "=int!?",
    translate: (call, ...[count]) =>
      converted(call.aggregate("ntile", [count === undefined ? "1" : positive(call, count)]), INT, "same"),
  },
  lag: neighbour("lead"),
  lead: neighbour("lag"),
  nth_value: {
    kind: "window",
    takes: "any, int!",
    accepts: ["IGNORE NULLS"],
    translate(call, { sql, type }, position) {
      const suffix = call.ignoresNulls ? "IGNORE NULLS" : undefined;
      return typed(call.aggregate("nth_value", [sql, positive(call, position)], { suffix }), type, "same");
    },
  },
};
