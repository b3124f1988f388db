// A Delta schema as our fields, and back. Under column mapping a column also has an id and a physical name.
import {
  type Json,
  type JsonObject,
  asObject,
  asObjects,
  asString,
  isObject,
  optional,
  parseJson,
  printJson,
  required,
} from "../../base/json";
import { maxOf } from "../../base/collections";
import { DecodeError } from "../../base/errors";
import { ensureWithin } from "../../base/limits";
import {
  type DataType,
  type Field,
  type LeafType,
  MAX_DECIMAL_PRECISION,
  NO_FIELD_ID,
  type ResolvedField,
  allFields,
  leafFields,
  mapChildren,
  mapFields,
  typeText,
} from "../../model/schema";

export const MAPPING_ID = "delta.columnMapping.id";
export const PHYSICAL_NAME = "delta.columnMapping.physicalName";

export type MappingMode = "none" | "name" | "id";

export const TYPE_NAMES = new Map<string, LeafType>([
  ...(
    ["boolean", "byte", "short", "long", "float", "double", "date", "string", "binary", "variant"] as const
  ).map((kind) => [kind, { kind }] as const),
  ["integer", { kind: "int" }],
  ["timestamp", { kind: "timestamptz" }],
  ["timestamp_ntz", { kind: "timestamp" }],
  ["void", { kind: "unknown" }],
]);

/** Undefined for a type that Delta does not have. */
export function deltaTypeName(type: LeafType): string | undefined {
  if (type.kind === "decimal") return `decimal(${type.precision},${type.scale})`;
  return [...TYPE_NAMES].find(([, { kind }]) => kind === type.kind)?.[0];
}

/** Undefined for a name that is not a Delta type. */
export function leafTypeNamed(name: string): LeafType | undefined {
  const [, precision, scale] = /^decimal\(\s*(\d\d?)\s*,\s*(\d\d?)\s*\)$/.exec(name) ?? [];
  if (Math.max(Number(precision), Number(scale)) <= MAX_DECIMAL_PRECISION)
    return { kind: "decimal", precision: Number(precision), scale: Number(scale) };
  return TYPE_NAMES.get(name.replace(/^(var)?char\(\d+\)$/, "string"));
}

function typeFrom(json: Json | undefined, depth = 0): DataType {
  if (typeof json === "string") {
    const type = leafTypeNamed(json);
    if (type === undefined) throw new DecodeError(`"${json}" is not a Delta type`);
    return type;
  }
  ensureWithin("schemaDepth", depth);
  const object = asObject(json, "a column's type");
  const member = (name: string, isNullable: Json | undefined): Field => ({
    id: NO_FIELD_ID,
    name,
    type: typeFrom(object[`${name}Type`], depth + 1),
    required: isNullable === false,
  });
  if (object.type === "struct") return { kind: "struct", fields: fieldsFrom(object, depth) };
  if (object.type === "array") return { kind: "list", element: member("element", object.containsNull) };
  if (object.type === "map")
    return { kind: "map", key: member("key", false), value: member("value", object.valueContainsNull) };
  // Spark stores its user-defined types as the plain type that they name.
  if (object.type === "udt") return typeFrom(object.sqlType, depth + 1);
  throw new DecodeError("a nested type is not a struct, an array or a map");
}

/** Each text type in a type as Spark spells it, such as `struct<code:char(2),tags:array<string>>`. */
const TEXT_TYPE = /(?<=^|[<:,] ?)(?:string|varchar\(\d+\)|char\((\d+)\))(?: collate \w+)?(?=$|[>,])/gi;

function withPadding(field: Field, declared: string): Field {
  const lengths = [...declared.matchAll(TEXT_TYPE)].map(([, length]) => length);
  const texts = leafFields([field]).filter((leaf) => leaf.field.type.kind === "string");
  if (lengths.length !== texts.length) return field;
  const [padded = field] = mapFields([field], (part) => {
    if (part.type.kind !== "string") return part;
    const length = lengths.shift();
    return length === undefined ? part : { ...part, type: { ...part.type, paddedLength: Number(length) } };
  });
  return padded;
}

/** `collations` are by path, as in `tags.element`. A struct's members have metadata of their own. */
function withCollations(type: DataType, path: string, collations: JsonObject): DataType {
  if (type.kind === "list" || type.kind === "map")
    return mapChildren(type, (part) => ({
      ...part,
      type: withCollations(part.type, `${path}.${part.name}`, collations),
    }));
  // A path starts with the name that the column had when it was given its collation.
  const collation = Object.entries(collations).find(([key]) => key.endsWith(path))?.[1];
  if (type.kind !== "string" || typeof collation !== "string" || /\bUTF8_BINARY$/i.test(collation))
    return type;
  return { ...type, collation };
}

/** Delta calls every kind of text a string, and says in a column's metadata if it is `CHAR(n)` or has a collation. */
function withTextTypes(field: Field, metadata: JsonObject): Field {
  const { __CHAR_VARCHAR_TYPE_STRING: declared = field.native?.type, __COLLATIONS: collations } = metadata;
  const padded =
    typeof declared === "string" && /\bchar\(/i.test(declared) ? withPadding(field, declared) : field;
  return isObject(collations) ? { ...padded, type: withCollations(padded.type, "", collations) } : padded;
}

function fieldsFrom(struct: JsonObject, depth = 0): Field[] {
  return required(struct, "fields", asObjects).map((native) => {
    const metadata = optional(native, "metadata", asObject) ?? {};
    const { comment } = metadata;
    const field = {
      id: NO_FIELD_ID,
      name: required(native, "name", asString),
      type: typeFrom(native.type, depth + 1),
      required: native.nullable === false,
      doc: typeof comment === "string" ? comment : undefined,
      native,
    };
    return withTextTypes(field, metadata);
  });
}

export function columnMetadata(field: Field): JsonObject {
  return (field.native && optional(field.native, "metadata", asObject)) ?? {};
}

export function withColumnMetadata(field: Field, added: JsonObject): Field {
  return { ...field, native: { ...field.native, metadata: { ...columnMetadata(field), ...added } } };
}

export function mappingIdOf(field: Field): number | undefined {
  const id = columnMetadata(field)[MAPPING_ID];
  return typeof id === "number" ? id : undefined;
}

export function highestMappingId(fields: readonly Field[]): number {
  const ids = allFields(fields).map(({ field }) => mappingIdOf(field) ?? 0);
  return maxOf(ids, 0);
}

/** The engine needs an id for every field. Those that the table gives none get one that is never stored. */
export function parseSchema(schemaString: string, mode: MappingMode): Field[] {
  const fields = fieldsFrom(asObject(parseJson(schemaString), "the schema"));
  let lastId = highestMappingId(fields);
  return mapFields(fields, (field) => {
    const isMapped = mode !== "none" && field.native !== undefined;
    if (isMapped && typeof columnMetadata(field)[PHYSICAL_NAME] !== "string")
      throw new DecodeError(`the mapped column ${field.name} has no physical name`);
    return { ...field, id: (isMapped ? mappingIdOf(field) : undefined) ?? ++lastId };
  });
}

/** The field's name in data files, statistics and partition values. */
export function physicalName(field: Field, mode: MappingMode): string {
  const name = columnMetadata(field)[PHYSICAL_NAME];
  return mode !== "none" && typeof name === "string" ? name : field.name;
}

/** Unlike a mapping id, this exists before column mapping is turned on, and stays the same afterwards. */
export function physicalPath({ field, ancestors }: ResolvedField): string {
  return JSON.stringify([...ancestors, field].map((each) => physicalName(each, "name")));
}

function typeToJson(type: DataType): Json {
  switch (type.kind) {
    case "struct":
      return { type: "struct", fields: type.fields.map(fieldToJson) };
    case "list":
      return {
        type: "array",
        elementType: typeToJson(type.element.type),
        containsNull: !type.element.required,
      };
    case "map":
      return {
        type: "map",
        keyType: typeToJson(type.key.type),
        valueType: typeToJson(type.value.type),
        valueContainsNull: !type.value.required,
      };
    default:
      return deltaTypeName(type) ?? typeText(type);
  }
}

export function fieldToJson(field: Field): JsonObject {
  const type = typeToJson(field.type);
  const stored = field.native?.type;
  // A type that has not changed keeps its stored JSON, which may hold more than our types do.
  const isUnchanged = stored !== undefined && printJson(typeToJson(typeFrom(stored))) === printJson(type);
  const metadata = { ...columnMetadata(field), comment: field.doc };
  return { name: field.name, type: isUnchanged ? stored : type, nullable: !field.required, metadata };
}

export function printSchema(fields: readonly Field[]): string {
  return printJson(typeToJson({ kind: "struct", fields }));
}
