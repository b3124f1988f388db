// The one type of values that stand in one column, or that a join or IN compares.
import { cast } from "../casts/cast";
import type { Located } from "../syntax/tree";
import { asSparkValue, commonType, positionalType } from "../values/coercion";
import { TwoMeaningsError, notSpark } from "../values/errors";
import type { Typed } from "../values/typed";
import { holdsFloat, isSameType, typeName } from "../values/types";
import { type Context, writtenText } from "./context";

/** Converts the values to their common type. Those of a VALUES list, `areListed`, must be more alike than others. */
export function unified(context: Context, at: Located, values: readonly Typed[], areListed = false): Typed[] {
  const [first] = values;
  if (first === undefined || values.every(({ type }) => isSameType(type, first.type))) return [...values];
  const sparks = values.map(asSparkValue);
  const types = sparks.map((each) => each.type);
  const positional = areListed ? undefined : positionalType(types);
  const type = positional ?? commonType("A column", types, !areListed);
  const results = sparks.map((value) => cast(value, type, context.host));
  // DuckDB matches the members of structs by name.
  const odd = types.find((own, index) =>
    positional === undefined
      ? results[index]?.inDuckDb !== "same" && own.kind !== type.kind
      : typeName(own).toLowerCase() !== typeName(type).toLowerCase(),
  );
  // DuckDB would narrow an integer or a decimal to a float beside it, and may round a wide decimal otherwise.
  if (context.mode === "agreed")
    context.isRewritten ||= types.some(holdsFloat) || results.some(({ inDuckDb }) => inDuckDb !== "same");
  if (context.mode === "spark" || odd === undefined) return results;
  if (context.mode === "mixed")
    throw notSpark(`A column mixes ${typeName(odd)} with ${typeName(type)}.`, "CAST one of them.");
  throw new TwoMeaningsError(
    writtenText(context, at),
    { spark: `converts ${typeName(odd)} to ${typeName(type)}`, duckdb: "has other rules" },
    "CAST one of them.",
  );
}
