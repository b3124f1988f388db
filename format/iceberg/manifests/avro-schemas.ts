// The Avro schemas of manifests and manifest lists.
import type { Json, JsonObject } from "../../base/json";
import { type DataType, type Value, typeText } from "../../model/schema";
import { signedToBytes } from "../../model/value";
import type { Metadata, PartitionSpec } from "../metadata/metadata";
import { partitionFieldType } from "../metadata/partitioning";

/** A member of a record, and how to get its value from what is being written. */
export interface Column<Source> {
  readonly schema: JsonObject;
  readonly valueOf: (source: Source) => Value | undefined;
}

export function required<Source>(
  id: number,
  name: string,
  type: Json,
  valueOf: Column<Source>["valueOf"],
): Column<Source> {
  return { schema: { name, type, "field-id": id }, valueOf };
}

export function optional<Source>(
  id: number,
  name: string,
  type: Json,
  valueOf: Column<Source>["valueOf"],
): Column<Source> {
  return { schema: { name, type: ["null", type], default: null, "field-id": id }, valueOf };
}

export function recordSchema(name: string, columns: readonly { readonly schema: JsonObject }[]): JsonObject {
  return { type: "record", name, fields: columns.map(({ schema }) => schema) };
}

export function listSchema(elementId: number, items: Json): JsonObject {
  return { type: "array", items, "element-id": elementId };
}

/** Avro's own maps have only string keys, so Iceberg marks an array of pairs as one. */
export function intMapSchema(keyId: number, valueId: number, values: string): JsonObject {
  const fields = [
    { name: "key", type: "int", "field-id": keyId },
    { name: "value", type: values, "field-id": valueId },
  ];
  const items = { type: "record", name: `k${keyId}_v${valueId}`, fields };
  return { type: "array", logicalType: "map", items };
}

/** Named types may be defined only once in a schema, so each takes its field's id into its name. */
function valueSchema(type: DataType, fieldId: number): Json {
  const fixed = (size: number): JsonObject => ({ type: "fixed", name: `${type.kind}_${fieldId}`, size });
  switch (type.kind) {
    case "boolean":
    case "int":
    case "long":
    case "float":
    case "double":
    case "string":
      return type.kind;
    case "date":
      return { type: "int", logicalType: "date" };
    case "time":
      return { type: "long", logicalType: "time-micros" };
    case "timestamp":
    case "timestamptz":
    case "timestamp_ns":
    case "timestamptz_ns": {
      const logicalType = type.kind.endsWith("_ns") ? "timestamp-nanos" : "timestamp-micros";
      return { type: "long", logicalType, "adjust-to-utc": type.kind.startsWith("timestamptz") };
    }
    case "uuid":
      return { ...fixed(16), logicalType: "uuid" };
    case "fixed":
      return fixed(type.length);
    case "binary":
      return "bytes";
    case "decimal": {
      const size = signedToBytes(10n ** BigInt(type.precision) - 1n).length;
      return { ...fixed(size), logicalType: "decimal", precision: type.precision, scale: type.scale };
    }
    default:
      throw new Error(`a partition value of type ${typeText(type)} cannot be written`);
  }
}

/** Avro names are ASCII identifiers. Other characters are escaped as the reference library escapes them. */
function avroName(name: string): string {
  const escaped = name.replace(
    /[^A-Za-z0-9_]/gu,
    (char) => `_x${char.codePointAt(0)?.toString(16).toUpperCase() ?? ""}`,
  );
  return escaped.replace(/^\d/, "_$&");
}

export function partitionSchema(metadata: Metadata, spec: PartitionSpec): JsonObject {
  const taken = new Set<string>();
  const fields = spec.fields.map((field) => {
    const escaped = avroName(field.name);
    const name = taken.has(escaped) ? `${escaped}_${field.id}` : escaped;
    taken.add(name);
    const type = partitionFieldType(metadata, field);
    // A void field holds only nulls, and no schema may be left that gives its source's type.
    const schema =
      field.transform.kind === "void" && type.kind === "unknown" ? "int" : valueSchema(type, field.id);
    const original = name === field.name ? undefined : field.name;
    return {
      name,
      type: ["null", schema],
      default: null,
      "field-id": field.id,
      "iceberg-field-name": original,
    };
  });
  return { type: "record", name: "r102", fields };
}
