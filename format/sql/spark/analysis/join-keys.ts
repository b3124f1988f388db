// With no dialect chosen, a check around an equality would have a join try every pair of rows. So its sides are checked.
import { cast } from "../casts/cast";
import type { Call } from "../syntax/tree";
import { commonType } from "../values/coercion";
import { converted } from "../values/typed";
import { isDatetime, isIntegral } from "../values/types";
import type { Operand } from "./constructs";
import { type Context, writtenText } from "./context";
import { finalReading } from "./readings";

/** Beside an integer or a time, each dialect converts text by its own rules. */
function convertedBeside(context: Context, key: Operand, { value, spark }: Operand): Operand {
  if (key.value.type.kind !== "string" || !(isIntegral(value.type) || isDatetime(value.type))) return key;
  return {
    at: key.at,
    value: converted(key.value.sql, value.type),
    spark: cast(key.spark, commonType("=", [key.spark.type, spark.type]), context.host),
    doubt: key.doubt ?? writtenText(context, key.at),
  };
}

/** For a term of a condition. The operands of anything but an equality of two varying values are returned as they are. */
export function checkedKeys(context: Context, { name }: Call, operands: Operand[]): Operand[] {
  const [left, right] = operands;
  if (
    context.mode !== "agreed" ||
    (name !== "=" && name !== "<=>") ||
    left === undefined ||
    right === undefined
  )
    return operands;
  if (operands.some(({ spark }) => spark.isConstant === true)) return operands;
  return [convertedBeside(context, left, right), convertedBeside(context, right, left)].map((key) => ({
    ...finalReading(context, key),
    at: key.at,
  }));
}
