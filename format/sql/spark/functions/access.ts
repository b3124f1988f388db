// Reading a member, an element or a map's value.
import { listText } from "../../../base/display";
import { quoteName } from "../../duckdb/sql-text";
import { cast } from "../casts/cast";
import { errorSql, notSpark } from "../values/errors";
import { eachElement, membersOf } from "../values/nested";
import { type Environment, type Typed, literalOf, typed } from "../values/typed";
import { INT, typeName } from "../values/types";
import type { Functions } from "./definition";

function mapValue(map: Typed, key: Typed, environment: Environment): Typed | undefined {
  if (map.type.kind !== "map") return undefined;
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

export const ACCESS: Functions = {
  ".": { takes: "any, string!", translate: (call, value, name) => memberOf(value, name.literal ?? "", call) },
  "[]": {
    takes: "any, any",
    translate(call, value, key) {
      const { sql, type } = value;
      if (type.kind !== "map" && key.type.kind === "string" && typeof key.literal === "string")
        return memberOf(value, key.literal, call);
      const found = mapValue(value, key, call);
      if (found !== undefined) return found;
      if (type.kind !== "array") throw notSpark(`Spark cannot index a value of the type ${typeName(type)}.`);
      const index = cast(key, INT, call).sql;
      const outside = errorSql(
        "The index {} is outside the array.",
        "Indexes start at 0. Use get(array, index) to get null.",
        index,
      );
      return typed(
        `CASE WHEN ${sql} IS NOT NULL AND (${index} < 0 OR ${index} >= len(${sql})) THEN ${outside} ELSE list_extract(${sql}, ${index} + CAST(1 AS BIGINT)) END`,
        type.element,
        { spark: "counts elements from 0", duckdb: "from 1" },
      );
    },
  },
};
