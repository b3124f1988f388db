// Edits to a list of fields that mean the same in every format. Each throws, with the reason, if it cannot be made.
import { listText } from "../../base/display";
import { invalid } from "../../base/errors";
import type { ColumnDefinition, ColumnPosition } from "../../model/operation";
import {
  type DataType,
  type Field,
  NO_FIELD_ID,
  type ResolvedField,
  allFields,
  byName,
  childrenOf,
  findField,
  mapChildren,
  mapFields,
  nameOf,
  typeText,
} from "../../model/schema";
import { parseType } from "../../sql/types";

/** False for the element, key or value of a collection. */
export function isNamed({ ancestors }: ResolvedField): boolean {
  return (ancestors.at(-1)?.type.kind ?? "struct") === "struct";
}

/** Changing a key could make two keys equal, so nothing in one may change. */
export function isInMapKey({ field, ancestors }: ResolvedField): boolean {
  const chain = [...ancestors, field];
  return ancestors.some(({ type }, depth) => type.kind === "map" && type.key.id === chain[depth + 1]?.id);
}

export function ensureOutsideMapKey(placed: ResolvedField): void {
  if (isInMapKey(placed))
    throw invalid(
      `${nameOf(placed)} is a map's key, which cannot be changed.`,
      "Add a new map column instead.",
    );
}

/** `action` completes "cannot …", as in `be renamed`. */
export function ensureNamed(
  placed: ResolvedField,
  action: string,
  remedy = "Change the collection's own column instead.",
): void {
  ensureOutsideMapKey(placed);
  if (!isNamed(placed))
    throw invalid(`${nameOf(placed)} is part of a collection, and cannot ${action}.`, remedy);
}

export function replaceField(fields: readonly Field[], id: number, change: (field: Field) => Field): Field[] {
  return mapFields(fields, (field) => (field.id === id ? change(field) : field));
}

/** Changes the members of a struct, or with no parent, the top-level columns. */
function editMembers(
  fields: readonly Field[],
  parent: Field | undefined,
  change: (members: readonly Field[]) => Field[],
): Field[] {
  if (parent === undefined) return change(fields);
  return replaceField(fields, parent.id, (struct) => ({
    ...struct,
    type: { kind: "struct", fields: change(childrenOf(struct.type)) },
  }));
}

/** Most engines ignore case, and could not tell two such names apart. */
function ensureFreeName(siblings: readonly Field[], name: string): void {
  if (name.trim() === "" || name.includes("\0"))
    throw invalid("A column's name cannot be blank or hold a NUL.", "Give it another name.");
  const taken = siblings.find((sibling) => sibling.name.toLowerCase() === name.toLowerCase());
  if (taken !== undefined)
    throw invalid(`There is already a column named ${taken.name}.`, "Choose another name.");
}

function insertedAt(members: readonly Field[], field: Field, position: ColumnPosition | undefined): Field[] {
  if (position === undefined) return [...members, field];
  if (position === "first") return [field, ...members];
  const anchor = byName(members, position.after);
  if (anchor === undefined) {
    throw invalid(
      `${field.name} cannot go after ${position.after}.`,
      `It can go first, or after ${listText(members.map(({ name }) => name))}.`,
    );
  }
  return members.toSpliced(members.indexOf(anchor) + 1, 0, field);
}

/** The new field, and those inside it, have no ids yet. */
export function fieldFromDefinition({ path, type, required = false, comment }: ColumnDefinition): Field {
  const field = {
    id: NO_FIELD_ID,
    name: path.at(-1) ?? "",
    type: parseType(type),
    required,
    doc: comment || undefined,
  };
  for (const { field: inner } of allFields([field])) ensureDistinctNames(childrenOf(inner.type));
  return field;
}

/** For the columns of a new table. */
export function ensurePlainColumns(columns: readonly ColumnDefinition[]): void {
  if (columns.length === 0)
    throw invalid(
      "A table needs at least one column.",
      "List them: CREATE TABLE t (id BIGINT, name STRING).",
    );
  const nested = columns.find(({ path, position }) => path.length > 1 || position !== undefined);
  if (nested !== undefined) {
    throw invalid(
      `${nested.path.join(".")} is not a plain column definition.`,
      "Declare nested fields with STRUCT<…>, and list columns in order.",
    );
  }
}

export function ensureDistinctNames(fields: readonly Field[]): void {
  fields.forEach(({ name }, index) => ensureFreeName(fields.slice(0, index), name));
}

/** Numbers siblings before their children, as Iceberg's reference library does. */
export function withFreshIds(fields: readonly Field[], nextId: () => number): Field[] {
  return fields
    .map((field) => ({ ...field, id: nextId() }))
    .map((field) => ({ ...field, type: withFreshChildIds(field.type, nextId) }));
}

export function withFreshChildIds(type: DataType, nextId: () => number): DataType {
  const children = withFreshIds(childrenOf(type), nextId).values();
  return mapChildren(type, (child) => children.next().value ?? child);
}

/** The struct that a new field at `path` goes into. Under a list or a map of structs, that is the element or value. */
export function parentFor(fields: readonly Field[], path: readonly string[]): ResolvedField | undefined {
  if (path.length === 1) return undefined;
  const named = findField(fields, path.slice(0, -1));
  const inner = named.field.type.kind === "struct" ? undefined : childrenOf(named.field.type).at(-1);
  const parent = inner === undefined ? named : { field: inner, ancestors: [...named.ancestors, named.field] };
  ensureOutsideMapKey(parent);
  if (parent.field.type.kind !== "struct") {
    throw invalid(
      `${nameOf(named)} is ${typeText(named.field.type)}, and cannot have fields.`,
      "Fields can be added only to a struct.",
    );
  }
  return parent;
}

export function addField(
  fields: readonly Field[],
  parent: Field | undefined,
  field: Field,
  position?: ColumnPosition,
): Field[] {
  return editMembers(fields, parent, (members) => {
    ensureFreeName(members, field.name);
    return insertedAt(members, field, position);
  });
}

export function renameField(fields: readonly Field[], target: ResolvedField, name: string): Field[] {
  ensureNamed(target, "be renamed");
  return editMembers(fields, target.ancestors.at(-1), (members) => {
    const others = members.filter(({ id }) => id !== target.field.id);
    ensureFreeName(others, name);
    return members.map((member) => (member.id === target.field.id ? { ...member, name } : member));
  });
}

export function moveField(
  fields: readonly Field[],
  target: ResolvedField,
  position: ColumnPosition,
): Field[] {
  ensureNamed(target, "be moved");
  return editMembers(fields, target.ancestors.at(-1), (members) => {
    const moving = members.find(({ id }) => id === target.field.id) ?? target.field;
    const others = members.filter((member) => member !== moving);
    return insertedAt(others, moving, position);
  });
}

export function dropField(fields: readonly Field[], target: ResolvedField): Field[] {
  ensureNamed(target, "be dropped");
  return editMembers(fields, target.ancestors.at(-1), (members) => {
    if (members.length > 1) return members.filter(({ id }) => id !== target.field.id);
    const remedy =
      target.ancestors.length === 0
        ? "Add another column first."
        : "Drop the whole struct, or add another field first.";
    throw invalid(`${nameOf(target)} is the only one left, and cannot be dropped.`, remedy);
  });
}
