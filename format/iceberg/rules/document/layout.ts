// Partition specs and sort orders. Both are lists of transforms on source columns.
import {
  type JsonNode,
  type Located,
  type ObjectNode,
  headSpan,
  intOf,
  itemsOf,
  lacksKey,
  objectsOf,
  stringOf,
} from "../../../codec/json/node";
import { quoted } from "../../../model/finding";
import { isNested, typeText } from "../../../model/schema";
import { FIRST_PARTITION_FIELD_ID } from "../../metadata/metadata";
import { type Transform, parseTransform, canTransform, transformText } from "../../metadata/transforms";
import { lacksId } from "./listing";
import { type SchemaEntry, quotedName } from "./schemas";

export interface TransformEntry {
  readonly node: ObjectNode;
  /** More than one only for a v3 transform of several arguments. */
  readonly sources: readonly Located<number>[];
  readonly transform: Located<Transform> | undefined;
}

export interface PartitionFieldEntry extends TransformEntry {
  readonly id: Located<number> | undefined;
  readonly name: Located<string> | undefined;
}

export interface SpecEntry {
  readonly id: Located<number> | undefined;
  readonly terms: readonly PartitionFieldEntry[];
}

export interface OrderEntry {
  readonly node: ObjectNode;
  readonly id: Located<number> | undefined;
  readonly terms: readonly TransformEntry[];
}

function readTerm(node: ObjectNode): TransformEntry {
  const single = node.members.get("source-id");
  const sources = single === undefined ? itemsOf(node.members.get("source-ids")) : [single];
  const text = stringOf(node.members.get("transform"));
  return {
    node,
    sources: sources.flatMap((source) => intOf(source) ?? []),
    transform: text && { value: parseTransform(text.value), span: text.span },
  };
}

export function readPartitionFields(list: JsonNode | undefined): PartitionFieldEntry[] {
  const nodes = objectsOf(list);
  // The earliest writers stored no ids, and numbered the fields by position.
  const isPositional = nodes.every((node) => lacksKey(node, "field-id"));
  return nodes.map((node, index) => ({
    ...readTerm(node),
    name: stringOf(node.members.get("name")),
    id: isPositional
      ? { value: FIRST_PARTITION_FIELD_ID + index, span: headSpan(node) }
      : intOf(node.members.get("field-id")),
  }));
}

export function readSpec({ members }: ObjectNode): SpecEntry {
  return { id: intOf(members.get("spec-id")), terms: readPartitionFields(members.get("fields")) };
}

export function readOrder(node: ObjectNode): OrderEntry {
  const { members } = node;
  return { node, id: intOf(members.get("order-id")), terms: objectsOf(members.get("fields")).map(readTerm) };
}

/** False for a `void` field, which is how v1 drops one, and when the transform cannot be read. */
export function readsItsSource({ transform }: TransformEntry): boolean {
  return transform !== undefined && transform.value.kind !== "void";
}

/** Why the transform cannot be bound to the schema, as a sentence without its full stop. */
export function bindingFault(
  { sources, transform }: TransformEntry,
  schema: SchemaEntry,
): Located<string> | undefined {
  for (const { value: id, span } of sources) {
    if (lacksId(schema.fields, id)) return { span, value: `Source field ${id} is not in the current schema` };
    const source = schema.fields.byId.get(id);
    if (source?.type === undefined) continue;
    const { type } = source;
    if (isNested(type) || type.kind === "variant") {
      return { span, value: `The source ${quotedName(source)} is a ${type.kind}, not a primitive` };
    }
    if (
      transform !== undefined &&
      transform.value.kind !== "unknown" &&
      !canTransform(transform.value, type)
    ) {
      const name = quoted(transformText(transform.value));
      const value = `The transform ${name} cannot take ${quotedName(source)}, of type ${typeText(type)}`;
      return { span: transform.span, value };
    }
  }
  return undefined;
}
