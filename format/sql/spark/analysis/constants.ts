// Constants are worked out before the query runs, since pruning reads only literals, and so do some functions.
import { type Typed, literalOf } from "../values/typed";
import { isDatetime, isNumeric } from "../values/types";
import type { Operand } from "./constructs";
import type { Context } from "./context";
import { settled } from "./readings";

function canFold({ type, isConstant, literal }: Typed): boolean {
  const isSimple = isNumeric(type) || isDatetime(type) || ["string", "boolean", "binary"].includes(type.kind);
  return isConstant === true && literal === undefined && isSimple;
}

/** The values, with a literal for each of the `wanted` that is a constant of a simple type. */
export async function folded(
  { host }: Context,
  values: readonly Typed[],
  isWanted: (at: number) => boolean,
): Promise<Typed[]> {
  const chosen = values.filter((value, at) => canFold(value) && isWanted(at));
  const texts = await host.evaluate(chosen.map(({ sql }) => sql));
  const literals = new Map(chosen.map((value, at) => [value, literalOf(texts[at] ?? null, value.type)]));
  return values.map((value) => ({ ...value, ...literals.get(value) }));
}

/** With no dialect chosen. A constant that may have two meanings is checked now, so that its comparison need not be. */
export async function withConstantsFolded(
  context: Context,
  operands: readonly Operand[],
): Promise<Operand[]> {
  const isConstant = ({ value, spark, doubt }: Operand): boolean =>
    spark.isConstant === true && (value.isConstant === true || doubt !== undefined);
  await context.host.evaluate(
    operands
      .filter((each) => isConstant(each) && each.doubt !== undefined)
      .map((each) => settled(each).value.sql),
  );
  const values = await folded(
    context,
    operands.map((each) => ({ ...each.value, isConstant: isConstant(each) })),
    () => true,
  );
  return operands.map((each, at) =>
    isConstant(each) ? { ...each, value: values[at] ?? each.value, doubt: undefined } : each,
  );
}
