// A Parquet schema as our fields, by the rules of the specification. The numbers are field ids in parquet.thrift.
import { mandatory } from "../../base/errors";
import { ensureWithin } from "../../base/limits";
import { type DataType, type Field, type LeafType, NO_FIELD_ID } from "../../model/schema";
import { type Annotation, annotationOf } from "./annotations";
import type { Struct } from "./thrift";

const PHYSICAL_TYPES = ["boolean", "int32", "int64", "int96", "float", "double", "bytes", "fixed"] as const;
export type PhysicalType = (typeof PHYSICAL_TYPES)[number];

export const [REQUIRED, REPEATED] = [0, 2];

/** A group or a leaf, as the footer stores it. */
export interface Element {
  readonly thrift: Struct;
  readonly name: string;
  readonly annotation?: Annotation;
  readonly children: readonly Element[];
}

/** A field, with the element that it was read from. The levels that only wrap a list or a map have no column. */
export interface ParquetColumn {
  readonly field: Field;
  readonly element: Element;
  /** One for each child of the field. */
  readonly children: readonly ParquetColumn[];
}

/** The physical types that an annotation can go with. */
function physicalTypesFor(annotation: Annotation): readonly PhysicalType[] {
  switch (annotation.name) {
    case "UNKNOWN":
      return PHYSICAL_TYPES;
    case "DECIMAL":
      return ["int32", "int64", "bytes", "fixed"];
    case "INT":
      return [annotation.bits === 64 ? "int64" : "int32"];
    case "TIME":
      return [annotation.unit === "MILLIS" ? "int32" : "int64"];
    case "DATE":
      return ["int32"];
    case "TIMESTAMP":
      return ["int64"];
    case "UUID":
    case "FLOAT16":
    case "INTERVAL":
      return ["fixed"];
    default:
      return ["bytes", "fixed"];
  }
}

/** An annotation that does not fit the leaf's physical type is ignored. */
function leafAnnotation(thrift: Struct): Annotation | undefined {
  const [annotation, physical] = [annotationOf(thrift), PHYSICAL_TYPES[thrift.number(1) ?? -1]];
  return annotation && physical && physicalTypesFor(annotation).includes(physical) ? annotation : undefined;
}

/** The schema is stored flat, depth first. */
export function treeOf(flat: Iterator<Struct, undefined>, depth = 0): Element {
  // A list or a map takes two levels here.
  ensureWithin("schemaDepth", Math.floor(depth / 2));
  const thrift = mandatory(flat.next().value, "part of the schema");
  const children: Element[] = [];
  while (children.length < (thrift.number(5) ?? 0)) children.push(treeOf(flat, depth + 1));
  const name = thrift.bytes(4)?.toString("utf8") ?? "";
  return {
    thrift,
    name,
    annotation: (children.length > 0 ? annotationOf : leafAnnotation)(thrift),
    children,
  };
}

export function physicalTypeOf(thrift: Struct): PhysicalType {
  return mandatory(PHYSICAL_TYPES[thrift.number(1) ?? -1], "a column's physical type");
}

export function isRepeatedElement({ thrift }: Element): boolean {
  return thrift.number(3) === REPEATED;
}

/** In the order of a row group's chunks. */
export function leavesOf(element: Element): Element[] {
  return element.children.length > 0 ? element.children.flatMap(leavesOf) : [element];
}

/** The type of a leaf that has no annotation. */
export function plainType(thrift: Struct): LeafType {
  const physical = physicalTypeOf(thrift);
  if (physical === "fixed") return { kind: "fixed", length: thrift.number(2) ?? 0 };
  if (physical === "boolean" || physical === "float" || physical === "double") return { kind: physical };
  const kinds = { int32: "int", int64: "long", int96: "timestamp", bytes: "binary" } as const;
  return { kind: kinds[physical] };
}

export function leafType(thrift: Struct): LeafType {
  const annotation = leafAnnotation(thrift);
  switch (annotation?.name) {
    case "DECIMAL":
      return { kind: "decimal", precision: annotation.precision, scale: annotation.scale };
    case "TIMESTAMP": {
      const kind = annotation.isUtc ? "timestamptz" : "timestamp";
      return { kind: annotation.unit === "NANOS" ? `${kind}_ns` : kind };
    }
    case "TIME":
      return { kind: "time" };
    case "DATE":
      return { kind: "date" };
    case "UNKNOWN":
      return { kind: "unknown" };
    case "UUID":
      return { kind: "uuid" };
    case "GEOMETRY":
    case "GEOGRAPHY":
      return { kind: "geometry" };
    case "STRING":
    case "ENUM":
    case "JSON":
      return { kind: "string" };
    default:
      return plainType(thrift);
  }
}

/** Whether a list's repeated field only wraps the element. In the older, two-level lists it is the element itself. */
function wrapsElement(list: Element, { name, children: [first, second] }: Element): boolean {
  return (
    first !== undefined &&
    second === undefined &&
    !isRepeatedElement(first) &&
    name !== "array" &&
    name !== `${list.name}_tuple`
  );
}

/** The column for one value of the element, ignoring whether it repeats. */
function singleColumn(element: Element, name: string): ParquetColumn {
  const { thrift, annotation, children: members } = element;
  const column = (type: DataType, ...children: ParquetColumn[]): ParquetColumn => {
    const required = thrift.number(3) === REQUIRED;
    return { field: { id: thrift.number(9) ?? NO_FIELD_ID, name, type, required }, element, children };
  };
  const [only] = members;
  if (only === undefined) return column(leafType(thrift));
  if (annotation?.name === "VARIANT") return column({ kind: "variant" });

  if (members.length === 1 && isRepeatedElement(only)) {
    const [first, second, third] = only.children;
    const isMap = annotation?.name === "MAP" || annotation?.name === "MAP_KEY_VALUE";
    if (isMap && first !== undefined && second !== undefined && third === undefined) {
      const [key, value] = [columnOf(first, "key"), columnOf(second, "value")];
      return column({ kind: "map", key: key.field, value: value.field }, key, value);
    }
    if (annotation?.name === "LIST") {
      const item = singleColumn(first !== undefined && wrapsElement(element, only) ? first : only, "element");
      return column({ kind: "list", element: item.field }, item);
    }
  }
  const children = members.map((member) => columnOf(member));
  return column({ kind: "struct", fields: children.map(({ field }) => field) }, ...children);
}

/** A repeated field that no list or map contains is a list by itself. */
export function columnOf(element: Element, name = element.name): ParquetColumn {
  const single = singleColumn(element, name);
  if (!isRepeatedElement(element)) return single;
  const item = { ...single, field: { ...single.field, id: NO_FIELD_ID, name: "element" } };
  return {
    field: { ...single.field, type: { kind: "list", element: item.field } },
    element,
    children: [item],
  };
}
