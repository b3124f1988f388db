// What the functions of arrays and maps share.
import { widerType } from "./coercion";
import { notSpark, untranslated } from "./errors";
import { ensureOrderable } from "./nested";
import { type Typed, converted, typed } from "./typed";
import {
  type SparkType,
  VOID,
  arrayOf,
  holds,
  isFloating,
  isIntegral,
  isNested,
  isSameType,
  typeName,
} from "./types";
import { bind, lambda } from "./variables";

export function elementOf({ type }: Typed): SparkType {
  return type.kind === "array" ? type.element : VOID;
}

export function keyOf({ type }: Typed): SparkType {
  return type.kind === "map" ? type.key : VOID;
}

export function valueOf({ type }: Typed): SparkType {
  return type.kind === "map" ? type.value : VOID;
}

export function mapType(key: SparkType, value: SparkType): SparkType {
  if (holds(key, ({ kind }) => kind === "map" || kind === "variant"))
    throw notSpark(`A map's key cannot have the type ${typeName(key)}.`);
  return { kind: "map", key, value };
}

/** Spark stores the key -0.0 as 0.0. */
export function storedKey({ sql, type }: Typed): string {
  return isFloating(type) ? `(${sql} + 0)` : sql;
}

export function hasNull(array: string): string {
  return `(list_count(${array}) < len(${array}))`;
}

export function withoutNulls(array: string): string {
  return filtered(array, (item) => `${item} IS NOT NULL`);
}

/** `body` is given each element and its place, which counts from 1. */
export function transformed(array: string, body: (item: string, place: string) => string): string {
  return `list_transform(${array}, ${lambda(body)})`;
}

export function filtered(array: string, test: (item: string, place: string) => string): string {
  return `list_filter(${array}, ${lambda(test)})`;
}

/** Null if any of the arguments is. */
export function unlessNull(args: readonly Typed[], sql: string): string {
  return `CASE WHEN ${args.map((arg) => `${arg.sql} IS NOT NULL`).join(" AND ")} THEN ${sql} END`;
}

function olderWiderType(left: SparkType, right: SparkType, widensDecimals: boolean): SparkType | undefined {
  const wider = widerType(left, right, false);
  if (wider === undefined || isSameType(left, right) || [left, right].some(({ kind }) => kind === "void"))
    return wider;
  if (left.kind === "array" && right.kind === "array") {
    const element = olderWiderType(left.element, right.element, widensDecimals);
    return element && arrayOf(element);
  }
  const isDelicate = ({ kind }: SparkType): boolean => kind === "float" || kind === "decimal";
  if (isNested(wider) && [left, right].some((type) => holds(type, isDelicate)))
    throw untranslated(`a conversion between ${typeName(left)} and ${typeName(right)}`);
  const [integer, other] = isIntegral(left) ? [left, right] : [right, left];
  if (isIntegral(integer) && other.kind === "float") return other;
  if (widensDecimals || (left.kind !== "decimal" && right.kind !== "decimal")) return wider;
  return isIntegral(integer) && isSameType(wider, other) ? wider : undefined;
}

/**
 * The type in which values meet elements or keys. These functions keep Spark's rules from before ANSI mode: text is
 * not converted, an integer beside a float becomes a float, and only a few of them widen decimals.
 */
export function sharedType(name: string, held: SparkType, given: SparkType): SparkType {
  const type = olderWiderType(held, given, ["array_contains", "map_contains_key"].includes(name));
  if (type !== undefined) return type;
  throw notSpark(`${name} cannot mix ${typeName(held)} with ${typeName(given)}.`, "CAST one of them.");
}

/** `sharedType`, for values that are compared. */
export function soughtType(name: string, held: SparkType, sought: SparkType): SparkType {
  const type = sharedType(name, held, sought);
  ensureOrderable(typed("", type));
  return type;
}

/** For the functions that Spark does not let take a bare NULL. */
export function ensureTyped(name: string, ...args: readonly Typed[]): void {
  if (args.some(({ type }) => type.kind === "void"))
    throw notSpark(
      `Spark's ${name} cannot take a NULL that has no type.`,
      "CAST it, as in CAST(NULL AS INT).",
    );
}

/** DuckDB fails, as Spark does, on a key that is null or repeated, and on lists of different lengths. */
export function mapOf(keys: Typed, values: Typed): Typed {
  const key = elementOf(keys);
  const stored = isFloating(key) ? transformed(keys.sql, (item) => storedKey(typed(item, key))) : keys.sql;
  return converted(`map(${stored}, ${values.sql})`, mapType(key, elementOf(values)));
}

export function keysOf(map: Typed): Typed {
  return converted(`map_keys(${map.sql})`, arrayOf(keyOf(map)));
}

export function valuesOf(map: Typed): Typed {
  return converted(`map_values(${map.sql})`, arrayOf(valueOf(map)));
}

/** The first of each set of equal elements, in order. DuckDB's own function drops nulls and keeps no order. */
export function distinct(array: string): string {
  return bind(array, (list) => filtered(list, (item, place) => `list_position(${list}, ${item}) = ${place}`));
}
