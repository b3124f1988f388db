import { listText } from "../base/display";
import { invalid } from "../base/errors";
import type { JsonObject } from "../base/json";

export const SIMPLE_KINDS = [
  "boolean",
  "byte",
  "short",
  "int",
  "long",
  "float",
  "double",
  "date",
  "time",
  "timestamp",
  "timestamptz",
  "timestamp_ns",
  "timestamptz_ns",
  "string",
  "uuid",
  "binary",
  "unknown",
  "variant",
] as const;

/** A type with no fields inside it. `timestamp` has no zone; `timestamptz` is an instant. */
export type LeafType =
  | {
      readonly kind: (typeof SIMPLE_KINDS)[number];
      /** For text that is `CHAR(n)`: the length to which spaces pad it. */
      readonly paddedLength?: number;
      /** For text that is not compared by its bytes. */
      readonly collation?: string;
    }
  | { readonly kind: "decimal"; readonly precision: number; readonly scale: number }
  | { readonly kind: "fixed"; readonly length: number }
  | { readonly kind: "geometry" | "geography"; readonly parameters?: string };

export type NestedType =
  | { readonly kind: "struct"; readonly fields: readonly Field[] }
  | { readonly kind: "list"; readonly element: Field }
  | { readonly kind: "map"; readonly key: Field; readonly value: Field };

export type DataType = LeafType | NestedType;

/** A column, a struct member, or the `element`, `key` or `value` of a collection. */
export interface Field {
  /** Identifies the field across renames. Unique within a schema. */
  readonly id: number;
  readonly name: string;
  /** The field's name in the table, when `name` had to be changed for DuckDB. */
  readonly declaredName?: string;
  readonly type: DataType;
  readonly required: boolean;
  readonly doc?: string;
  /** What rows written before the field existed read as. */
  readonly initialDefault?: Value;
  /** What new rows get when the writer leaves the field out. */
  readonly writeDefault?: Value;
  /** The field as its format stores it, so that keys we do not know survive a rewrite. */
  readonly native?: JsonObject;
}

export const MAX_DECIMAL_PRECISION = 38;

/** The id of a field in a file that stores none, or of one that is about to be given its id. */
export const NO_FIELD_ID = -1;

export interface ResolvedField {
  readonly field: Field;
  /** Outermost first. Empty for a top-level column. */
  readonly ancestors: readonly Field[];
}

export function isNested(type: DataType): type is NestedType {
  return type.kind === "struct" || type.kind === "list" || type.kind === "map";
}

export function isIntegral({ kind }: DataType): boolean {
  return kind === "byte" || kind === "short" || kind === "int" || kind === "long";
}

export function isFloating(type: DataType): boolean {
  return type.kind === "float" || type.kind === "double";
}

export function childrenOf(type: DataType): readonly Field[] {
  if (type.kind === "struct") return type.fields;
  if (type.kind === "list") return [type.element];
  return type.kind === "map" ? [type.key, type.value] : [];
}

/** The same type with each direct child replaced. */
export function mapChildren(type: DataType, change: (child: Field) => Field): DataType {
  if (type.kind === "struct") return { ...type, fields: type.fields.map((field) => change(field)) };
  if (type.kind === "list") return { ...type, element: change(type.element) };
  return type.kind === "map" ? { ...type, key: change(type.key), value: change(type.value) } : type;
}

/** Changes every field at every depth, children before their parents. */
export function mapFields(fields: readonly Field[], change: (field: Field) => Field): Field[] {
  const visit = (field: Field): Field => change({ ...field, type: mapChildren(field.type, visit) });
  return fields.map(visit);
}

/** Every field at every depth, parents before their children. */
export function allFields(fields: readonly Field[], ancestors: readonly Field[] = []): ResolvedField[] {
  return fields.flatMap((field) => [
    { field, ancestors },
    ...allFields(childrenOf(field.type), [...ancestors, field]),
  ]);
}

/** The fields that hold values, in the order in which Parquet stores them. */
export function leafFields(fields: readonly Field[]): ResolvedField[] {
  return allFields(fields).filter(({ field }) => !isNested(field.type));
}

const indexes = new WeakMap<readonly Field[], ReadonlyMap<number, ResolvedField>>();

export function fieldById(fields: readonly Field[], id: number): ResolvedField | undefined {
  let index = indexes.get(fields);
  if (index === undefined) {
    index = new Map(allFields(fields).map((resolved) => [resolved.field.id, resolved]));
    indexes.set(fields, index);
  }
  return index.get(id);
}

/** Names match as in SQL: exactly, or else ignoring case when that leaves one candidate. */
export function byName<T extends { readonly name: string }>(
  items: readonly T[],
  name: string,
): T | undefined {
  const exact = items.find((item) => item.name === name);
  if (exact !== undefined) return exact;
  const alike = items.filter((item) => item.name.toLowerCase() === name.toLowerCase());
  return alike.length === 1 ? alike[0] : undefined;
}

export function fieldByPath(fields: readonly Field[], path: readonly string[]): ResolvedField | undefined {
  let resolved: ResolvedField | undefined;
  for (const name of path) {
    const field = byName(resolved === undefined ? fields : childrenOf(resolved.field.type), name);
    if (field === undefined) return undefined;
    resolved = { field, ancestors: resolved === undefined ? [] : [...resolved.ancestors, resolved.field] };
  }
  return resolved;
}

export function pathOf({ field, ancestors }: ResolvedField): string[] {
  return [...ancestors, field].map(({ name }) => name);
}

/** The field's full name, such as `address.city`. */
export function nameOf(resolved: ResolvedField): string {
  return pathOf(resolved).join(".");
}

/** Whether the field sits under a list or a map, and so has many values in a row. */
export function isRepeated({ ancestors }: ResolvedField): boolean {
  return ancestors.some(({ type }) => type.kind !== "struct");
}

/** A type for display, such as `map<string, decimal(9, 2)>`. */
export function typeText(type: DataType): string {
  switch (type.kind) {
    case "struct":
      return `struct<${type.fields.map((field) => `${field.name}: ${typeText(field.type)}`).join(", ")}>`;
    case "list":
      return `list<${typeText(type.element.type)}>`;
    case "map":
      return `map<${typeText(type.key.type)}, ${typeText(type.value.type)}>`;
    case "decimal":
      return `decimal(${type.precision}, ${type.scale})`;
    case "fixed":
      return `fixed[${type.length}]`;
    case "geometry":
    case "geography":
      return type.parameters === undefined ? type.kind : `${type.kind}(${type.parameters})`;
    default:
      return type.kind;
  }
}

/**
 * One value of a leaf type.
 * - `number`: byte, short, int, float, double, and date as days since 1970.
 * - `bigint`: long, time and timestamps as ticks, and decimal as its unscaled digits.
 * - `Uint8Array`: binary, fixed, uuid, and geometry as WKB.
 */
export type Scalar = boolean | number | bigint | string | Uint8Array;

/** A struct is its members in order, a list its elements, and a map its `[key, value]` pairs. */
export type Value = Scalar | null | readonly Value[];

export function optionalField(name: string, type: DataType): Field {
  return { id: NO_FIELD_ID, name, type, required: false };
}

export function findField(fields: readonly Field[], path: readonly string[]): ResolvedField {
  const resolved = fieldByPath(fields, path);
  if (resolved !== undefined) return resolved;
  const parent = path.length > 1 ? findField(fields, path.slice(0, -1)) : undefined;
  const names = (parent === undefined ? fields : childrenOf(parent.field.type)).map(({ name }) => name);
  throw invalid(
    `The table has no column ${path.join(".")}.`,
    names.length === 0
      ? "That column has no fields."
      : `${parent === undefined ? "It" : nameOf(parent)} has ${listText(names)}.`,
  );
}
