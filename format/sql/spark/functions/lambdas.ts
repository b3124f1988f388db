// Functions that apply a lambda to an array's elements or a map's entries.
import { countText } from "../../../base/display";
import { memberAt } from "../../duckdb/sql-text";
import { cast } from "../casts/cast";
import { commonType } from "../values/coercion";
import {
  distinct,
  elementOf,
  ensureTyped,
  filtered,
  keyOf,
  keysOf,
  mapOf,
  transformed,
  unlessNull,
  valueOf,
  valuesOf,
} from "../values/collections";
import { notSpark } from "../values/errors";
import { type Typed, converted, literalOf, typed } from "../values/typed";
import { BOOLEAN, INT, type SparkType, arrayOf, engineType, isSameType, typeName } from "../values/types";
import { applied, bind, lambda } from "../values/variables";
import type { Call, Functions, SparkFunction } from "./definition";

/** The lambda's body for these values. It must declare a variable for each. */
function bodyOf({ name }: Call, body: Typed, ...values: string[]): string {
  if (body.variables?.length !== values.length)
    throw notSpark(`The lambda of ${name} must have ${countText(values.length, "variable")}.`);
  return applied(body, ...values).sql;
}

function asCondition({ name }: Call, body: Typed): Typed {
  if (body.type.kind === "boolean" || body.type.kind === "void") return body;
  throw notSpark(`The lambda of ${name} gives ${typeName(body.type)}, and not true or false.`);
}

/** For a lambda that may also take the element's index. */
function indexed(body: Typed): (item: string, place: string) => string {
  return (item, place) => applied(body, item, `CAST(${place} - 1 AS INTEGER)`).sql;
}

/** DuckDB may convert the elements and the running value to one type, so both travel in one struct. */
function reduced(array: Typed, start: Typed, step: (total: string, item: string) => string): string {
  const pair = (total: string, item: string): string =>
    `struct_pack(total := ${converted(total, start.type).sql}, item := CAST(${item} AS ${engineType(elementOf(array))}))`;
  const items = transformed(array.sql, (item) => pair("NULL", item));
  const merge = lambda((sofar, next) => pair(step(memberAt(sofar, 0), memberAt(next, 1)), "NULL"));
  return memberAt(`list_reduce(${items}, ${merge}, ${pair(start.sql, "NULL")})`, 0);
}

/** Spark stops at the element that decides, so a later one cannot fail. */
function quantifier(word: "AND" | "OR", decisive: boolean): SparkFunction {
  return {
    takes: "=array, lambda",
    variables: (array) => [elementOf(array)],
    translate(call, array, test) {
      const step = (total: string, item: string): string =>
        `CASE WHEN ${total} = ${decisive} THEN ${decisive} ELSE ${total} ${word} ${bodyOf(call, asCondition(call, test), item)} END`;
      return typed(reduced(array, literalOf(String(!decisive), BOOLEAN), step), BOOLEAN);
    },
  };
}

function ofEntries(translate: (map: Typed, results: Typed, call: Call, body: Typed) => Typed): SparkFunction {
  return {
    takes: "=map, lambda",
    variables: (map) => [keyOf(map), valueOf(map)],
    translate(call, map, body) {
      const results = transformed(`map_entries(${map.sql})`, (entry) =>
        bodyOf(call, body, memberAt(entry, 0), memberAt(entry, 1)),
      );
      return translate(map, converted(results, arrayOf(body.type)), call, body);
    },
  };
}

function zippedKey(left: Typed, right: Typed): SparkType {
  return commonType("map_zip_with", [keyOf(left), keyOf(right)], false);
}

const DEFINITIONS: Functions = {
  transform: {
    takes: "=array, lambda",
    variables: (array) => [elementOf(array), INT],
    translate: (_, array, body) => converted(transformed(array.sql, indexed(body)), arrayOf(body.type)),
  },
  filter: {
    takes: "=array, lambda",
    variables: (array) => [elementOf(array), INT],
    translate: (call, array, test) =>
      typed(filtered(array.sql, indexed(asCondition(call, test))), array.type),
  },
  exists: quantifier("OR", true),
  forall: quantifier("AND", false),
  "aggregate, reduce": {
    takes: "=array, any, lambda, lambda?",
    variables: (array, start, ...merge) => (merge.length > 0 ? [start.type] : [start.type, elementOf(array)]),
    translate(call, array, start, merge, ...[finish]) {
      // Fields are matched by position, and keep the start's names.
      const shape = (type: SparkType): string =>
        JSON.stringify(type, (key, value: unknown) => (key === "name" ? undefined : value));
      if (!isSameType(merge.type, start.type) && shape(merge.type) !== shape(start.type))
        throw notSpark(
          `${call.name} starts with ${typeName(start.type)}, and its lambda gives ${typeName(merge.type)}.`,
          "CAST them to one type.",
        );
      const total = reduced(
        array,
        start,
        (sofar, item) => cast(typed(bodyOf(call, merge, sofar, item), merge.type), start.type, call).sql,
      );
      return finish === undefined
        ? typed(total, start.type)
        : converted(unlessNull([array], bodyOf(call, finish, total)), finish.type);
    },
  },
  zip_with: {
    takes: "=array, =array, lambda",
    variables: (...arrays) => arrays.map(elementOf),
    translate(call, left, right, body) {
      const pairs = transformed(`list_zip(${left.sql}, ${right.sql})`, (pair) =>
        bodyOf(call, body, memberAt(pair, 0), memberAt(pair, 1)),
      );
      return converted(unlessNull([left, right], pairs), arrayOf(body.type));
    },
  },
  transform_keys: ofEntries((map, keys) => mapOf(keys, valuesOf(map))),
  transform_values: ofEntries((map, values) => mapOf(keysOf(map), values)),
  map_filter: ofEntries((map, results, call, test) => {
    asCondition(call, test);
    const kept = transformed(results.sql, (result) => `${result} IS TRUE`);
    return converted(`map_from_entries(list_where(map_entries(${map.sql}), ${kept}))`, map.type);
  }),
  map_zip_with: {
    takes: "=map, =map, lambda",
    variables: (left, right) => [zippedKey(left, right), valueOf(left), valueOf(right)],
    coerce: (_, left, right) =>
      [left, right].map((map) => ({ kind: "map", key: zippedKey(left, right), value: valueOf(map) })),
    translate(call, left, right, body) {
      const zipped = (keys: string): Typed => {
        const values = transformed(keys, (key) =>
          bodyOf(call, body, key, ...[left, right].map(({ sql }) => `map_extract_value(${sql}, ${key})`)),
        );
        return mapOf(typed(keys, arrayOf(keyOf(left))), typed(values, arrayOf(body.type)));
      };
      const keys = distinct(`list_concat(${keysOf(left).sql}, ${keysOf(right).sql})`);
      return typed(
        unlessNull(
          [left, right],
          bind(keys, (each) => zipped(each).sql),
        ),
        zipped("NULL").type,
      );
    },
  },
};

/** None of them takes a bare NULL for its array or map. */
export const LAMBDAS: Functions = Object.fromEntries(
  Object.entries(DEFINITIONS).map(([names, definition]) => {
    const coerce: SparkFunction["coerce"] = (call, ...args) => {
      ensureTyped(call.name, ...args.slice(0, call.name.endsWith("zip_with") ? 2 : 1));
      return definition.coerce?.(call, ...args) ?? [];
    };
    return [names, { ...definition, coerce }];
  }),
);
