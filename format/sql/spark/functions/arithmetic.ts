// Arithmetic operators.
import { commonType } from "../values/coercion";
import { errorSql, untranslated } from "../values/errors";
import { converted } from "../values/typed";
import { DOUBLE, isFloating, isIntegral } from "../values/types";
import type { Functions, SparkFunction } from "./definition";
import { timeArithmetic } from "./time-arithmetic";

function operator(symbol: string): SparkFunction {
  return {
    takes: "any, any",
    translate(call, left, right) {
      const timed = timeArithmetic(call, left, right);
      if (timed !== undefined) return timed;
      const type = commonType(symbol, [left.type, right.type]);
      if (!isIntegral(type) && !isFloating(type)) throw untranslated(`${symbol} on these types`);
      const [one, other] = [left, right].map(({ sql }) => converted(sql, symbol === "/" ? DOUBLE : type).sql);
      if (symbol !== "/") return converted(`${one} ${symbol} ${other}`, type, "same");
      return converted(
        `CASE WHEN ${other} = 0 THEN ${errorSql("Division by zero.", "Use try_divide to get null.")} ELSE ${one} / ${other} END`,
        DOUBLE,
      );
    },
  };
}

export const ARITHMETIC: Functions = Object.fromEntries(
  ["+", "-", "*", "/", "%"].map((symbol) => [symbol, operator(symbol)]),
);
