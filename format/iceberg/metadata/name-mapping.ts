import {
  type Json,
  type JsonObject,
  asArray,
  asInt,
  asObjects,
  asString,
  optional,
  parseJson,
  printJson,
} from "../../base/json";
import { invalid, problemOf, unsupported } from "../../base/errors";
import { inEditor } from "../../base/remedy-actions";
import type { Scan } from "../../model/scan";
import { type Field, NO_FIELD_ID, childrenOf, mapChildren, mapFields } from "../../model/schema";
import { NAME_MAPPING_PROPERTY } from "./known-properties";
import type { Metadata } from "./metadata";

/** An entry of a name mapping, which gives field ids to the columns of files that have none. */
interface MappedName {
  readonly id?: number;
  readonly names: readonly string[];
  readonly children: readonly MappedName[];
}

function mappingFrom(json: Json | undefined): MappedName[] {
  return asObjects(json, "a mapping").map((entry) => ({
    id: optional(entry, "field-id", asInt),
    names: optional(entry, "names", asArray)?.map((name) => asString(name, "a name")) ?? [],
    children: optional(entry, "fields", mappingFrom) ?? [],
  }));
}

export function declaredMapping(metadata: Metadata): MappedName[] | undefined {
  const text = metadata.properties.get(NAME_MAPPING_PROPERTY);
  try {
    return text === undefined ? undefined : mappingFrom(parseJson(text));
  } catch (error) {
    throw invalid(
      `The table property ${NAME_MAPPING_PROPERTY} is malformed: ${problemOf(error)}.`,
      "Correct it with SET TBLPROPERTIES.",
      inEditor("setProperty", "Correct the property.", { key: NAME_MAPPING_PROPERTY }),
    );
  }
}

/** The mapping with every field's present name added. Old names stay, because old files still use them. */
export function mappingWithFields(mapping: readonly MappedName[], fields: readonly Field[]): MappedName[] {
  const kept = mapping.map((entry) => {
    const field = fields.find(({ id }) => id === entry.id);
    const { names } = entry;
    const taken = fields.find((other) => other !== field && names.includes(other.name));
    if (taken !== undefined && entry.id !== undefined) {
      throw invalid(
        `Imported files use the name ${taken.name} for another column, and their values would move to this one.`,
        `Choose another name. Or compact with the option rewrite-all, and then unset ${NAME_MAPPING_PROPERTY}.`,
      );
    }
    if (field === undefined) return { ...entry, names: names.filter((name) => name !== taken?.name) };
    const children = mappingWithFields(entry.children, childrenOf(field.type));
    return { id: field.id, names: [...new Set([...names, field.name])], children };
  });
  const added = fields
    .filter((field) => !mapping.some(({ id }) => id === field.id))
    .map(({ id, name, type }) => ({ id, names: [name], children: mappingWithFields([], childrenOf(type)) }));
  return [...kept, ...added];
}

export function printMapping(mapping: readonly MappedName[]): string {
  const toJson = ({ id, names, children }: MappedName): JsonObject => ({
    "field-id": id,
    names,
    fields: children.length === 0 ? undefined : children.map(toJson),
  });
  return printJson(mapping.map(toJson));
}

/** Gives each field that has no id the one that the mapping has for its name. */
function applyMapping(stored: readonly Field[], mapping: readonly MappedName[]): Field[] {
  const identify = (field: Field, candidates: readonly MappedName[]): Field => {
    const entry = candidates.find(({ id, names }) =>
      field.id === NO_FIELD_ID ? names.includes(field.name) : id === field.id,
    );
    const type = mapChildren(field.type, (child) => identify(child, entry?.children ?? []));
    return { ...field, id: entry?.id ?? field.id, type };
  };
  return stored.map((field) => identify(field, mapping));
}

export function columnIdentifier(metadata: Metadata): Scan["identify"] {
  return (stored, { location, constants }) => {
    if (stored.some(({ id }) => id !== NO_FIELD_ID)) return stored;
    // The specification prefers an identity partition's value to a column found by the name mapping.
    const unlessConstant = (fields: readonly Field[]): Field[] =>
      mapFields(fields, (field) => (constants?.has(field.id) ? { ...field, id: NO_FIELD_ID } : field));
    const declared = declaredMapping(metadata);
    if (declared !== undefined) return unlessConstant(applyMapping(stored, declared));

    // Files without ids predate the table, so they use the names of its first schema. Any other name is refused.
    const [first = metadata.schema] = metadata.schemas;
    const mapped = applyMapping(stored, mappingWithFields([], first.fields));
    const unknown = mapped.find(({ id }) => id === NO_FIELD_ID);
    if (unknown === undefined) return unlessConstant(mapped);
    throw unsupported(
      `${location} has no field ids, and the table has no name mapping for its column "${unknown.name}".`,
      `Set the table property ${NAME_MAPPING_PROPERTY}.`,
    );
  };
}
