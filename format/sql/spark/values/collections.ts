// What the functions of arrays and maps share.
import { commonType } from "./coercion";
import { notSpark } from "./errors";
import { ensureOrderable } from "./nested";
import { type Typed, typed } from "./typed";
import { type SparkType, VOID, arrayOf, holds, isFloating, typeName } from "./types";
import { lambda } from "./variables";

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
  return `list_filter(${array}, ${lambda((item) => `${item} IS NOT NULL`)})`;
}

/** The type in which a value is compared with elements or keys. Text is not converted for that. */
export function soughtType(name: string, held: SparkType, sought: SparkType): SparkType {
  const type = commonType(name, [held, sought], false);
  ensureOrderable(typed("", type));
  return type;
}

/** The `coerce` of a function that looks for a value in an array. */
export function arrayAndElement({ name }: { name: string }, array: Typed, value: Typed): SparkType[] {
  const type = soughtType(name, elementOf(array), value.type);
  return [arrayOf(type), type];
}

/** For the functions that Spark does not let take a bare NULL. */
export function ensureTyped(name: string, ...args: readonly Typed[]): void {
  if (args.some(({ type }) => type.kind === "void"))
    throw notSpark(
      `Spark's ${name} cannot take a NULL that has no type.`,
      "CAST it, as in CAST(NULL AS INT).",
    );
}
