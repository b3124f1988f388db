// CAST and TRY_CAST, in ANSI mode. Implicit conversions go through here too.
import { errorSql, notSpark } from "../values/errors";
import { eachElement, entryType, membersOf, structOf } from "../values/nested";
import { type Environment, type Typed, converted, literalOf, typed } from "../values/typed";
import { type SparkType, isSameType, typeName } from "../values/types";
import { bindAll, operandSql } from "../values/variables";
import type { Caster, Conversion } from "./conversion";
import { toNumber } from "./numbers";
import { toText } from "./text";
import { timeCasts } from "./times";
import { variantCasts } from "./variants";

/** A struct's members are converted by position. */
const nestedCasts: Caster = (value, to, conversion) => {
  const { sql, type } = value;
  if (type.kind === "array" && to.kind === "array")
    return eachElement(sql, type.element, (element) => conversion.cast(element, to.element));
  if (type.kind === "map" && to.kind === "map") {
    const entries = eachElement(`map_entries(${sql})`, entryType(type.key, type.value), (entry) =>
      conversion.cast(entry, entryType(to.key, to.value)),
    );
    return typed(`map_from_entries(${entries.sql})`, to);
  }
  if (type.kind !== "struct" || to.kind !== "struct" || type.members.length !== to.members.length)
    return undefined;
  const given = membersOf(value);
  const members = to.members.map(({ name, type: wanted }, index) => ({
    ...conversion.cast(given[index] ?? value, wanted),
    name,
  }));
  return typed(`CASE WHEN ${sql} IS NOT NULL THEN ${structOf(members).sql} END`, to);
};

/** The first that knows the pair of types converts it. */
const CASTERS = [variantCasts, timeCasts, toNumber, toText, nestedCasts];

function convert(given: Typed, to: SparkType, environment: Environment, isTry: boolean): Typed {
  const { type, isConstant, name } = given;
  if (isSameType(type, to)) return { ...given, inDuckDb: "same" };
  // A value of no type is null, unless it fails, as raise_error does.
  if (type.kind === "void" && given.literal === undefined)
    return { ...converted(given.sql, to, "same"), isConstant, name };
  if (type.kind === "void") return { ...literalOf(null, to), name, inDuckDb: "same" };
  const result = bindAll([given], ([value = given]) => {
    const conversion: Conversion = {
      ...environment,
      fail: isTry
        ? "NULL"
        : errorSql(
            `The ${typeName(type)} {} cannot be cast to ${typeName(to)}.`,
            "Correct the value, or use try_cast to get null for it.",
            value.sql,
          ),
      cast: (inner, wanted) => convert(inner, wanted, environment, isTry),
    };
    for (const caster of CASTERS) {
      const found = caster(value, to, conversion);
      if (found !== undefined) return found;
    }
    throw notSpark(`Spark has no cast from ${typeName(type)} to ${typeName(to)}.`);
  });
  return { ...result, sql: operandSql(result.sql), isConstant, name };
}

export function cast(value: Typed, to: SparkType, environment: Environment): Typed {
  return convert(value, to, environment, false);
}

/** Null where `cast` would fail. */
export function tryCast(value: Typed, to: SparkType, environment: Environment): Typed {
  return convert(value, to, environment, true);
}
