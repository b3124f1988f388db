// Functions that build arrays and structs, or take arrays apart.
import {
  elementOf,
  ensureTyped,
  hasNull,
  sharedType,
  transformed,
  unlessNull,
  withoutNulls,
} from "../values/collections";
import { errorSql, notSpark, untranslated, untranslatedSql } from "../values/errors";
import { structOf } from "../values/nested";
import { type Typed, converted, typed } from "../values/typed";
import { INT, STRING, type SparkType, VOID, arrayOf, isNested, typeName } from "../values/types";
import { bind } from "../values/variables";
import type { Call, Functions, SparkFunction } from "./definition";
import { MOST_ELEMENTS, sequence } from "./sequence";

/** Empty if `count` is not positive. */
function repeated(item: string, count: string): string {
  const refusal = untranslatedSql("an array of more than ten million elements");
  return `CASE WHEN ${count} > ${MOST_ELEMENTS} THEN ${refusal} ELSE repeat([${item}], ${count}) END`;
}

function withElementTypes({ name }: Call, array: Typed, item: Typed): [SparkType, SparkType] {
  ensureTyped(name, array);
  const type = sharedType(name, elementOf(array), item.type);
  return [arrayOf(type), type];
}

function adding(template: (array: string, item: string) => string): SparkFunction {
  return {
    takes: "=array, any",
    coerce: withElementTypes,
    translate: (_, array, item) =>
      converted(unlessNull([array], `list_concat(${template(array.sql, `[${item.sql}]`)})`), array.type),
  };
}

/** A place beyond either end is reached by filling in nulls. */
function inserted(array: string, place: string, item: string): string {
  const zero = errorSql("An array has no element 0.", "The first is 1, and the last is -1.");
  const before = `(CASE WHEN ${place} = 0 THEN ${zero} WHEN ${place} > 0 THEN ${place} - 1 ELSE len(${array}) + ${place} + 1 END)`;
  return bind(before, (count) => {
    const parts = [
      `list_slice(${array}, 1, greatest(${count}, 0))`,
      repeated("NULL", `${count} - len(${array})`),
      `[${item}]`,
      repeated("NULL", `-${count}`),
      `list_slice(${array}, greatest(${count}, 0) + 1, len(${array}))`,
    ];
    return `list_concat(${parts.join(", ")})`;
  });
}

function sliced(array: string, start: string, length: string): string {
  const zero = errorSql("slice cannot start at 0.", "The first element is 1, and the last is -1.");
  const negative = errorSql("The length {} in slice is negative.", "Give 0 or more.", length);
  return bind(
    `(CASE WHEN ${start} < 0 THEN len(${array}) + ${start} + 1 ELSE ${start} END)`,
    (first) =>
      `CASE WHEN ${start} = 0 THEN ${zero} WHEN ${length} < 0 THEN ${negative} WHEN ${first} < 1 OR ${first} > len(${array}) THEN []
      WHEN ${first} - 1 + ${length} > 2147483647 THEN ${untranslatedSql("a slice whose end overflows an int")} ELSE list_slice(${array}, ${first}, ${first} + ${length} - 1) END`,
  );
}

function sizeOf({ sql, type }: Typed): Typed {
  return converted(`${type.kind === "map" ? "cardinality" : "len"}(${sql})`, INT, "same");
}

export const ARRAYS: Functions = {
  array: {
    takes: "common...",
    translate: (_, ...items) =>
      converted(`[${items.map(({ sql }) => sql).join(", ")}]`, arrayOf(items[0]?.type ?? VOID), "same"),
  },
  struct: {
    takes: "any...",
    translate: (_, ...values) =>
      structOf(values.map((value, at) => ({ ...value, name: value.name ?? `col${at + 1}` }))),
  },
  named_struct: {
    takes: "any...",
    translate(_, ...args) {
      if (args.length % 2 === 1) throw notSpark("named_struct takes names and values in pairs.");
      const members = args.flatMap((value, at) => {
        const name = args[at - 1];
        if (at % 2 === 0 || name === undefined) return [];
        if (name.type.kind !== "string" || name.isConstant !== true || name.literal === null)
          throw notSpark("Each name in named_struct must be a constant text, such as 'id'.");
        if (name.literal === undefined) throw untranslated("named_struct with a name that is computed");
        return { ...value, name: name.literal };
      });
      return { ...structOf(members), inDuckDb: "same" };
    },
  },
  "size, cardinality": { takes: "=array|map", translate: (_, value) => sizeOf(value) },
  array_size: { takes: "=array", translate: (_, value) => sizeOf(value) },
  array_append: adding((array, item) => `${array}, ${item}`),
  array_prepend: adding((array, item) => `${item}, ${array}`),
  array_insert: {
    takes: "=array, any, any",
    coerce(call, array, place, item) {
      if (!["byte", "short", "int"].includes(place.type.kind))
        throw notSpark(`The place in array_insert is ${typeName(place.type)}, and not int.`, "CAST it.");
      const [whole, element] = withElementTypes(call, array, item);
      return [whole, INT, element];
    },
    translate: (_, array, place, item) =>
      converted(unlessNull([array, place], inserted(array.sql, place.sql, item.sql)), array.type),
  },
  array_compact: { takes: "=array", translate: (_, { sql, type }) => typed(withoutNulls(sql), type) },
  array_repeat: {
    takes: "any, =int",
    translate: (_, item, count) => converted(repeated(item.sql, count.sql), arrayOf(item.type)),
  },
  array_join: {
    takes: "=array, string, string?",
    coerce(_, array) {
      if (isNested(elementOf(array))) throw notSpark(`array_join cannot join ${typeName(array.type)}.`);
      return [arrayOf(STRING)];
    },
    translate(call, array, separator, ...filler) {
      const texts = filler.reduce(
        (list, { sql }) => transformed(list, (item) => `coalesce(${item}, ${sql})`),
        array.sql,
      );
      if (typeof separator.literal !== "string") {
        const compute = (items: string[], between: string): string => items.join(between);
        const join = { name: call.name, gives: STRING, compute };
        const { sql } = call.native(join, typed(withoutNulls(texts), array.type), separator);
        return typed(unlessNull([array, ...filler], sql), STRING);
      }
      const joined = `coalesce(list_aggregate(${texts}, 'string_agg', ${separator.sql}), '')`;
      return typed(unlessNull([array, ...filler], joined), STRING);
    },
  },
  slice: {
    takes: "=array, int, int",
    translate: (_, array, start, length) =>
      converted(unlessNull([array, start, length], sliced(array.sql, start.sql, length.sql)), array.type),
  },
  flatten: {
    takes: "=array",
    translate(_, arrays) {
      const type = elementOf(arrays);
      if (type.kind !== "array")
        throw notSpark(`flatten takes an array of arrays, and not ${typeName(arrays.type)}.`);
      return converted(`CASE WHEN NOT ${hasNull(arrays.sql)} THEN flatten(${arrays.sql}) END`, type);
    },
  },
  arrays_zip: {
    takes: "=array...",
    translate(_, ...arrays) {
      const row = (place: string): Typed =>
        structOf(
          arrays.map((array, at) => ({
            sql: `list_extract(${array.sql}, ${place})`,
            type: elementOf(array),
            name: array.name ?? String(at),
          })),
        );
      const type = arrayOf(row("1").type);
      const places = `generate_series(1, greatest(${arrays.map(({ sql }) => `len(${sql})`).join(", ")}))`;
      return converted(
        unlessNull(
          arrays,
          transformed(places, (place) => row(place).sql),
        ),
        type,
      );
    },
  },
  sequence,
};
