import { type Json, parseJson } from "../../../base/json";
import {
  type JsonNode,
  type Located,
  type ObjectNode,
  booleanOf,
  headSpan,
  intOf,
  isUnset,
  isWholeObjectList,
  objectsOf,
  stringOf,
} from "../../../codec/json/node";
import { quoted } from "../../../model/finding";
import type { DataType, Field } from "../../../model/schema";
import { hasTooManyDigits, parseLeafType } from "../../metadata/types";
import { type IdIndex, indexById } from "./listing";

/** A struct's field, or the element, key or value of a collection. */
export interface FieldEntry {
  /** The field's own object; for an element, key or value, the collection's. */
  readonly node: ObjectNode;
  readonly role: "field" | "element" | "key" | "value";
  readonly parent: FieldEntry | undefined;
  readonly id: Located<number> | undefined;
  readonly name: string | undefined;
  readonly required: boolean | undefined;
  readonly typeNode: JsonNode | undefined;
  /** Undefined when the type is invalid. A struct holds only its valid fields. */
  readonly type: DataType | undefined;
}

export interface SchemaEntry {
  readonly node: ObjectNode;
  readonly id: Located<number> | undefined;
  /** At every depth, parents first. */
  readonly fields: IdIndex<number, FieldEntry>;
}

const COLLECTION_ROLES = { list: ["element"], map: ["key", "value"] } as const;

export function readSchema(node: ObjectNode): SchemaEntry {
  const entries: FieldEntry[] = [];
  let complete = true;

  function readField(object: ObjectNode, role: FieldEntry["role"], parent?: FieldEntry): Field | undefined {
    const member = (key: string): JsonNode | undefined =>
      object.members.get(role === "field" ? key : `${role}-${key}`);
    const entry = {
      node: object,
      role,
      parent,
      id: intOf(member("id")),
      name: role === "field" ? stringOf(member("name"))?.value : role,
      required: role === "key" || booleanOf(member("required")),
      typeNode: object.members.get(role === "field" ? "type" : role),
      type: undefined as DataType | undefined,
    };
    entries.push(entry);
    entry.type = readType(entry);
    const { id, name = "", type, required = false } = entry;
    return id && type && { id: id.value, name, type, required };
  }

  function readStruct(struct: ObjectNode, parent?: FieldEntry): DataType {
    const list = struct.members.get("fields");
    complete &&= isWholeObjectList(list);
    const fields = objectsOf(list).flatMap((item) => readField(item, "field", parent) ?? []);
    return { kind: "struct", fields };
  }

  function readType(owner: FieldEntry): DataType | undefined {
    const { typeNode } = owner;
    if (typeNode?.kind === "string") {
      const leaf = parseLeafType(typeNode.text);
      return leaf === undefined || hasTooManyDigits(leaf) ? undefined : leaf;
    }
    if (typeNode?.kind === "object") {
      const kind = nestedKind(typeNode);
      if (kind === "struct") return readStruct(typeNode, owner);
      if (kind !== undefined) {
        const [first, second] = COLLECTION_ROLES[kind].map((role) => readField(typeNode, role, owner));
        if (kind === "list") return first && { kind, element: first };
        return first && second && { kind, key: first, value: second };
      }
    }
    // Whatever was meant here may have held more fields.
    complete = false;
    return undefined;
  }

  readStruct(node);
  return {
    node,
    // Java reads a schema without an id as schema 0.
    id: isUnset(node, "schema-id")
      ? { value: 0, span: headSpan(node) }
      : intOf(node.members.get("schema-id")),
    fields: indexById<number, FieldEntry>(entries, { complete }),
  };
}

export function nestedKind(type: ObjectNode): "struct" | "list" | "map" | undefined {
  const kind = stringOf(type.members.get("type"))?.value;
  return kind === "struct" || kind === "list" || kind === "map" ? kind : undefined;
}

/** The field and its ancestors, innermost first. */
export function fieldAndAncestors(field: FieldEntry): FieldEntry[] {
  const fields = [];
  for (let next: FieldEntry | undefined = field; next !== undefined; next = next.parent) fields.push(next);
  return fields;
}

/** The field's dotted name, in quotes. */
export function quotedName(field: FieldEntry): string {
  const names = fieldAndAncestors(field).map(({ name = "?" }) => name);
  return quoted(names.reverse().join("."));
}

export function isInCollection(field: FieldEntry): boolean {
  return fieldAndAncestors(field).some(({ role }) => role !== "field");
}

/** Undefined for a default that is absent, null or damaged. */
export function defaultOf(
  text: string,
  field: FieldEntry,
  key: "initial-default" | "write-default",
): { json: Json; node: JsonNode } | undefined {
  const node = field.role === "field" ? field.node.members.get(key) : undefined;
  if (node === undefined || node.kind === "null") return undefined;
  try {
    return { json: parseJson(text.slice(node.start, node.end)), node };
  } catch {
    return undefined;
  }
}
