import { DecodeError } from "../../base/errors";
import {
  type Json,
  type JsonObject,
  asBoolean,
  asInt,
  asObject,
  asObjects,
  asString,
  optional,
  required,
} from "../../base/json";
import { ensureWithin } from "../../base/limits";
import {
  type DataType,
  type Field,
  type LeafType,
  MAX_DECIMAL_PRECISION,
  SIMPLE_KINDS,
  type Value,
  mapChildren,
  typeText,
} from "../../model/schema";
import { valueFromJson } from "./values";

const V3_KINDS = new Set(["variant", "unknown", "timestamp_ns", "timestamptz_ns", "geometry", "geography"]);

export function needsV3(type: DataType): boolean {
  return V3_KINDS.has(type.kind);
}

/** Reads a type name such as `decimal(9, 2)`, ignoring case and spaces around parameters. */
export function parseLeafType(text: string): LeafType | undefined {
  const name = text.trim().toLowerCase();
  const kind = SIMPLE_KINDS.find((candidate) => candidate === name);
  if (kind !== undefined) return kind === "byte" || kind === "short" ? undefined : { kind };

  const decimal = /^decimal\s*\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(name);
  if (decimal !== null) return { kind: "decimal", precision: Number(decimal[1]), scale: Number(decimal[2]) };

  const fixed = /^fixed\s*\[\s*(\d+)\s*\]$/.exec(name);
  if (fixed !== null) return { kind: "fixed", length: Number(fixed[1]) };

  const spatial = /^(?:geometry|geography)\s*(?:\((.+)\))?$/i.exec(text.trim());
  if (spatial === null) return undefined;
  return { kind: name.startsWith("geometry") ? "geometry" : "geography", parameters: spatial[1]?.trim() };
}

/** Iceberg has no integers narrower than int, and engines store SMALLINT and TINYINT as that. */
export function asIcebergType(type: DataType): DataType {
  if (type.kind === "byte" || type.kind === "short") return { kind: "int" };
  return mapChildren(type, (child) => ({ ...child, type: asIcebergType(child.type) }));
}

/** Whether a column may change type in place. A type is not a promotion of itself. */
export function isPromotion(from: DataType, to: DataType, formatVersion: number): boolean {
  switch (from.kind) {
    case "int":
      return to.kind === "long";
    case "float":
      return to.kind === "double";
    case "decimal":
      return to.kind === "decimal" && to.scale === from.scale && to.precision > from.precision;
    case "date":
      return formatVersion >= 3 && (to.kind === "timestamp" || to.kind === "timestamp_ns");
    case "unknown":
      return formatVersion >= 3 && to.kind !== "unknown";
    default:
      return false;
  }
}

export function hasTooManyDigits(type: DataType): boolean {
  return type.kind === "decimal" && Math.max(type.precision, type.scale) > MAX_DECIMAL_PRECISION;
}

function typeFromJson(json: Json | undefined, depth: number): DataType {
  if (typeof json === "string") {
    const type = parseLeafType(json);
    if (type === undefined || hasTooManyDigits(type))
      throw new DecodeError(`"${json}" is not an Iceberg type`);
    return type;
  }
  ensureWithin("schemaDepth", depth);
  const object = asObject(json, "a field's type");
  const member = (name: string): Field => ({
    id: required(object, `${name}-id`, asInt),
    name,
    type: typeFromJson(object[name], depth + 1),
    required: name === "key" || required(object, `${name}-required`, asBoolean),
  });
  if (object.type === "struct") return { kind: "struct", fields: fieldsFromJson(object, depth) };
  if (object.type === "list") return { kind: "list", element: member("element") };
  if (object.type === "map") return { kind: "map", key: member("key"), value: member("value") };
  throw new DecodeError("a nested type is not a struct, a list or a map");
}

export function fieldsFromJson(struct: JsonObject, depth = 0): Field[] {
  return required(struct, "fields", asObjects).map((native) => {
    const type = typeFromJson(native.type, depth + 1);
    const name = required(native, "name", asString);
    const readDefault = (json: Json | undefined, what: string): Value => {
      const value = valueFromJson(type, json);
      if (value === undefined) throw new DecodeError(`the ${what} of "${name}" is not a ${typeText(type)}`);
      return value;
    };
    return {
      id: required(native, "id", asInt),
      name,
      type,
      required: required(native, "required", asBoolean),
      doc: optional(native, "doc", asString),
      initialDefault: optional(native, "initial-default", readDefault),
      writeDefault: optional(native, "write-default", readDefault),
      native,
    };
  });
}

function typeToJson(type: DataType): Json {
  switch (type.kind) {
    case "struct":
      return { type: "struct", fields: fieldsToJson(type.fields) };
    case "list":
      return {
        type: "list",
        "element-id": type.element.id,
        element: typeToJson(type.element.type),
        "element-required": type.element.required,
      };
    case "map":
      return {
        type: "map",
        "key-id": type.key.id,
        key: typeToJson(type.key.type),
        "value-id": type.value.id,
        value: typeToJson(type.value.type),
        "value-required": type.value.required,
      };
    default:
      return typeText(type);
  }
}

/** Default values are copied from `native`, so that those which no operation changes keep their exact JSON. */
export function fieldsToJson(fields: readonly Field[]): JsonObject[] {
  return fields.map((field) => ({
    ...field.native,
    id: field.id,
    name: field.name,
    required: field.required,
    type: typeToJson(field.type),
    doc: field.doc,
  }));
}
