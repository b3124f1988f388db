// Reading a member, an element or a map's value.
import { listText } from "../../../base/display";
import { quoteName } from "../../duckdb/sql-text";
import { cast } from "../casts/cast";
import { isAssignable } from "../values/coercion";
import { elementOf, ensureTyped, soughtType } from "../values/collections";
import { errorSql, notSpark } from "../values/errors";
import { eachElement, membersOf } from "../values/nested";
import { type Environment, type Typed, literalOf, typed } from "../values/typed";
import { INT, isIntegral, isNested, typeName } from "../values/types";
import type { Functions, SparkFunction } from "./definition";

function mapValue(map: Typed, key: Typed, environment: Environment): Typed | undefined {
  if (map.type.kind !== "map") return undefined;
  const isConverted =
    key.type.kind === "string" ? !isNested(map.type.key) : isAssignable(key.type, map.type.key);
  if (!isConverted)
    throw notSpark(
      `The map's keys are ${typeName(map.type.key)}, and not ${typeName(key.type)}.`,
      "CAST the key.",
    );
  const wanted = cast(key, map.type.key, environment);
  return typed(`map_extract_value(${map.sql}, ${wanted.sql})`, map.type.value, wanted.inDuckDb);
}

/** `value.name`. On an array of structs it gives that member of each, and on a map the value of that key. */
export function memberOf(value: Typed, name: string, environment: Environment): Typed {
  const { sql, type } = value;
  if (type.kind === "array" && type.element.kind === "struct")
    return { ...eachElement(sql, type.element, (element) => memberOf(element, name, environment)), name };
  const found =
    mapValue(value, literalOf(name), environment) ??
    membersOf(value).find((member) => member.name?.toLowerCase() === name.toLowerCase());
  if (found === undefined) {
    const names = membersOf(value).map((member) => member.name ?? "");
    throw notSpark(
      `${value.name ?? "The value"} is ${typeName(type)}, and has no field ${name}.`,
      names.length > 0 ? `It has ${listText(names)}.` : undefined,
    );
  }
  // A dotted name lets pruning see which field is meant.
  const isColumn = type.kind === "struct" && /^"([^"]|"")*"(\."([^"]|"")*")*$/.test(sql);
  return { ...found, sql: isColumn ? `${sql}.${quoteName(name)}` : found.sql, name, inDuckDb: "same" };
}

/** `place` counts from 1, or from the end if it is negative. With no `outside`, a place that is not there gives null. */
function elementAt(array: Typed, place: string, isOutside: string, outside = "NULL"): string {
  return `CASE WHEN ${array.sql} IS NULL THEN NULL WHEN ${isOutside} THEN ${outside} ELSE list_extract(${array.sql}, ${place}) END`;
}

function fromZero(array: Typed, index: string, outside?: string): string {
  const isOutside = `${index} < 0 OR ${index} >= len(${array.sql})`;
  return elementAt(array, `${index} + CAST(1 AS BIGINT)`, isOutside, outside);
}

function elementAtFunction(isTry: boolean): SparkFunction {
  return {
    takes: "=array|map, any",
    coerce({ name }, held, key) {
      ensureTyped(name, held);
      if (held.type.kind === "map") {
        const type = soughtType(name, held.type.key, key.type);
        return [{ ...held.type, key: type }, type];
      }
      if (["byte", "short", "int"].includes(key.type.kind)) return [undefined, INT];
      throw notSpark(`The index in ${name} is ${typeName(key.type)}, where Spark takes int.`, "CAST it.");
    },
    translate(call, held, key) {
      const found = mapValue(held, key, call);
      if (found !== undefined)
        return { ...found, inDuckDb: { spark: "gives the key's value", duckdb: "a list that holds it" } };
      const zero = errorSql("An array has no element 0.", "The first is 1, and the last is -1.");
      const outside = errorSql(
        "The index {} is outside the array.",
        "Use try_element_at to get null.",
        key.sql,
      );
      const place = `CASE WHEN ${key.sql} = 0 THEN ${zero} ELSE CAST(${key.sql} AS BIGINT) END`;
      const isOutside = `abs(CAST(${key.sql} AS BIGINT)) > len(${held.sql})`;
      return typed(elementAt(held, place, isOutside, isTry ? "NULL" : outside), elementOf(held));
    },
  };
}

export const ACCESS: Functions = {
  ".": { takes: "any, string!", translate: (call, value, name) => memberOf(value, name.literal ?? "", call) },
  "[]": {
    takes: "any, any",
    translate(call, value, key) {
      const { type } = value;
      if (type.kind !== "map" && key.type.kind === "string" && typeof key.literal === "string")
        return memberOf(value, key.literal, call);
      const found = mapValue(value, key, call);
      if (found !== undefined) return found;
      if (type.kind !== "array") throw notSpark(`Spark cannot index a value of the type ${typeName(type)}.`);
      if (!isIntegral(key.type) && key.type.kind !== "void")
        throw notSpark(`An array's index is ${typeName(key.type)}, and not a whole number.`, "CAST it.");
      // Spark keeps only the low 32 bits of a bigint.
      const index =
        key.type.kind === "long"
          ? `(xor(${key.sql} & 4294967295, 2147483648) - 2147483648)`
          : cast(key, INT, call).sql;
      const outside = errorSql(
        "The index {} is outside the array.",
        "Indexes start at 0. Use get(array, index) to get null.",
        index,
      );
      return typed(fromZero(value, index, outside), type.element, {
        spark: "counts elements from 0",
        duckdb: "from 1",
      });
    },
  },
  get: {
    takes: "=array, int",
    translate: (_, array, index) => typed(fromZero(array, index.sql), elementOf(array)),
  },
  element_at: elementAtFunction(false),
  try_element_at: elementAtFunction(true),
};
