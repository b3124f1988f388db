// Functions that compare an array's elements: searching, sorting, and arrays as sets.
import {
  distinct,
  elementOf,
  ensureTyped,
  filtered,
  hasNull,
  soughtType,
  storedKey,
  transformed,
  unlessNull,
  withoutNulls,
} from "../values/collections";
import { notSpark, untranslated, untranslatedSql } from "../values/errors";
import { ensureOrderable, membersOf, orderKey, structOf } from "../values/nested";
import { type Typed, converted, typed } from "../values/typed";
import {
  BOOLEAN,
  INT,
  LONG,
  type SparkType,
  arrayOf,
  holds,
  isFloating,
  isNested,
  typeName,
} from "../values/types";
import { applied } from "../values/variables";
import type { Call, Functions, SparkFunction } from "./definition";

/** A comparator is evaluated for every pair of elements. */
const MOST_COMPARED = 1000;

function searching(translate: (array: Typed, value: Typed) => Typed): SparkFunction {
  return {
    takes: "=array, any",
    coerce({ name }, array, value) {
      ensureTyped(name, array, ...(name === "array_contains" ? [value] : []));
      const type = soughtType(name, elementOf(array), value.type);
      return [arrayOf(type), type];
    },
    translate: (_, array, value) => translate(array, value),
  };
}

/** In a set, Spark turns -0.0 into 0.0, however deep it is. */
function asSet(value: Typed): string {
  const { sql, type } = value;
  if (!holds(type, isFloating)) return sql;
  if (type.kind === "array") return transformed(sql, (item) => asSet(typed(item, type.element)));
  if (type.kind !== "struct") return storedKey(value);
  const members = membersOf(value).map((member) => ({ ...member, sql: asSet(member) }));
  return `(${unlessNull([value], structOf(members).sql)})`;
}

function ofTwoSets(template: (left: string, right: string) => string, gives?: SparkType): SparkFunction {
  return {
    takes: "=array, =array",
    coerce({ name }, left, right) {
      ensureTyped(name, left, right);
      const type = arrayOf(soughtType(name, elementOf(left), elementOf(right)));
      return [type, type];
    },
    translate: (_, left, right) =>
      converted(unlessNull([left, right], template(asSet(left), asSet(right))), gives ?? left.type),
  };
}

/** Equal elements keep their order, which shows where they are 0.0 and -0.0. */
function sorted(array: Typed, direction: "ASC" | "DESC", nulls: "FIRST" | "LAST"): string {
  const element = elementOf(array);
  ensureOrderable(array);
  const order = `'${direction}', 'NULLS ${nulls}'`;
  if (!isNested(element) && !isFloating(element)) return `list_sort(${array.sql}, ${order})`;
  const keys = transformed(array.sql, (item) => orderKey(typed(item, element)));
  return `list_select(${array.sql}, list_grade_up(${keys}, ${order}))`;
}

function extreme(direction: "ASC" | "DESC"): SparkFunction {
  return {
    takes: "=array",
    translate: (_, array) =>
      converted(`list_extract(${sorted(array, direction, "LAST")}, 1)`, elementOf(array)),
  };
}

/** The places of the elements in order. If the comparisons contradict each other, Spark's result depends on its algorithm. */
function placesInOrder(comparisons: readonly (readonly (number | null)[])[]): number[] {
  const ranks = comparisons.map((row, own) => row.filter((sign, at) => at !== own && (sign ?? 0) > 0).length);
  const order = (one: number, other: number): number => Math.sign((ranks[one] ?? 0) - (ranks[other] ?? 0));
  const isConsistent = comparisons.every((row, own) =>
    row.every((sign, at) => at === own || (sign !== null && Math.sign(sign) === order(own, at))),
  );
  if (!isConsistent) throw untranslated("array_sort with a comparator that gives null or contradicts itself");
  return [...ranks.keys()].sort(order).map((at) => at + 1);
}

function sortedBy(call: Call, array: Typed, comparator: Typed): string {
  if (comparator.type.kind !== "int" || comparator.variables?.length !== 2)
    throw notSpark(
      `array_sort's comparator must take two elements and give an int. It gives ${typeName(comparator.type)}.`,
    );
  const comparisons = transformed(array.sql, (left) =>
    transformed(array.sql, (right) => applied(comparator, left, right).sql),
  );
  const places = call.native(
    { name: call.name, gives: arrayOf(INT), compute: placesInOrder },
    typed(comparisons, arrayOf(arrayOf(INT))),
  );
  const refusal = untranslatedSql(`array_sort with a comparator on more than ${MOST_COMPARED} elements`);
  return `CASE WHEN len(${array.sql}) > ${MOST_COMPARED} THEN ${refusal} ELSE list_select(${array.sql}, ${places.sql}) END`;
}

export const ARRAY_SEARCH: Functions = {
  array_contains: searching((array, value) =>
    typed(`list_contains(${array.sql}, ${value.sql}) OR (${hasNull(array.sql)} AND NULL)`, BOOLEAN),
  ),
  array_position: searching((array, value) =>
    converted(unlessNull([array, value], `coalesce(list_position(${array.sql}, ${value.sql}), 0)`), LONG),
  ),
  array_remove: searching((array, value) =>
    converted(
      unlessNull(
        [value],
        filtered(array.sql, (item) => `${item} IS DISTINCT FROM ${value.sql}`),
      ),
      array.type,
    ),
  ),
  array_distinct: {
    takes: "=array",
    translate(_, array) {
      ensureOrderable(array);
      return converted(distinct(asSet(array)), array.type);
    },
  },
  array_union: ofTwoSets((left, right) => distinct(`list_concat(${left}, ${right})`)),
  array_intersect: ofTwoSets((left, right) =>
    distinct(filtered(left, (item) => `list_position(${right}, ${item}) IS NOT NULL`)),
  ),
  array_except: ofTwoSets((left, right) =>
    distinct(filtered(left, (item) => `list_position(${right}, ${item}) IS NULL`)),
  ),
  arrays_overlap: ofTwoSets((left, right) => {
    const shared = filtered(withoutNulls(left), (item) => `list_contains(${right}, ${item})`);
    return `CASE WHEN len(${shared}) > 0 THEN true WHEN len(${left}) = 0 OR len(${right}) = 0 OR NOT (${hasNull(left)} OR ${hasNull(right)}) THEN false END`;
  }, BOOLEAN),
  array_min: extreme("ASC"),
  array_max: extreme("DESC"),
  sort_array: {
    takes: "=array, =boolean!?",
    translate(_, array, ...[isAscending]) {
      if (isAscending?.literal === null) return converted("NULL", array.type);
      const sql =
        isAscending?.literal === "false" ? sorted(array, "DESC", "LAST") : sorted(array, "ASC", "FIRST");
      return converted(sql, array.type);
    },
  },
  array_sort: {
    takes: "=array, lambda?",
    variables: (array) => [elementOf(array), elementOf(array)],
    translate: (call, array, ...[comparator]) =>
      converted(comparator ? sortedBy(call, array, comparator) : sorted(array, "ASC", "LAST"), array.type),
  },
  shuffle: {
    takes: "=array",
    translate(_, { sql, type }) {
      const keys = transformed(`range(len(${sql}))`, (place) => `(random(), ${place})`);
      return converted(`list_select(${sql}, list_grade_up(${keys}))`, type);
    },
  },
};
