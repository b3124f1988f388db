// Rewrites a footer's schema into the standard, equivalent form, because DuckDB misreads the older and rarer forms.
// A required group adds no level to a value, so the pages stay as they are. The numbers are from parquet.thrift.
import { isDeepStrictEqual } from "node:util";
import { mandatory } from "../../base/errors";
import { type Annotation, convertedAnnotationOf, convertedTypeOf } from "./annotations";
import type { ParquetFooter } from "./footer";
import { type Element, type ParquetColumn, REPEATED, REQUIRED, isRepeatedElement } from "./schema";
import { Struct, writeThrift } from "./thrift";

/** Leaves that are to lose their annotations, and so be read as the numbers or bytes that they store. */
export type PlainLeaves = ReadonlySet<Element>;

/** The annotations that DuckDB reads from a logical type. It reads the others only from a converted type. */
const READ_AS_LOGICAL = ["TIME", "TIMESTAMP", "UUID", "FLOAT16", "UNKNOWN", "GEOMETRY", "GEOGRAPHY"];

function keptAnnotation(leaf: Element, plain: PlainLeaves): Annotation | undefined {
  // DuckDB cannot open a file that mentions BSON.
  return plain.has(leaf) || leaf.annotation?.name === "BSON" ? undefined : leaf.annotation;
}

function isCommonLeaf(leaf: Element, plain: PlainLeaves): boolean {
  const annotation = keptAnnotation(leaf, plain);
  if (annotation === undefined) return !leaf.thrift.has(6) && !leaf.thrift.has(10);
  return (
    READ_AS_LOGICAL.includes(annotation.name) ||
    isDeepStrictEqual(annotation, convertedAnnotationOf(leaf.thrift))
  );
}

/** Whether DuckDB reads the column correctly without a rewrite. */
export function isCommonForm({ field, element, children }: ParquetColumn, plain: PlainLeaves): boolean {
  const converted = convertedAnnotationOf(element.thrift)?.name;
  const areChildrenCommon = children.every((child) => isCommonForm(child, plain));
  switch (field.type.kind) {
    case "variant":
      return true;
    case "struct":
      // DuckDB takes every repeated group of one field for a mere wrapper, and drops it.
      return (
        areChildrenCommon && converted === undefined && !(isRepeatedElement(element) && children.length === 1)
      );
    case "list":
      return areChildrenCommon && (converted === "LIST" || children[0]?.element === element);
    case "map":
      return areChildrenCommon && converted === "MAP";
    default:
      return isCommonLeaf(element, plain);
  }
}

function annotationFields({ thrift }: Element, annotation: Annotation | undefined): Struct["fields"] {
  if (annotation === undefined) return {};
  if (READ_AS_LOGICAL.includes(annotation.name)) return { 10: thrift.struct(10), 6: thrift.number(6) };
  const digits = annotation.name === "DECIMAL" ? { 7: annotation.scale, 8: annotation.precision } : {};
  return { 6: convertedTypeOf(annotation), ...digits };
}

function group(name: string, repetition: number, childCount: number, kind?: "LIST" | "MAP"): Struct {
  return new Struct({
    3: repetition,
    4: Buffer.from(name),
    5: childCount,
    6: kind && convertedTypeOf({ name: kind }),
  });
}

function unchanged({ thrift, children }: Element): Struct[] {
  return [thrift, ...children.flatMap(unchanged)];
}

function elementsOf({ field, element, children }: ParquetColumn, plain: PlainLeaves): Struct[] {
  const { thrift } = element;
  // A repeated element becomes required, since the list level that is added around it now repeats.
  const repetition = isRepeatedElement(element) ? REQUIRED : (thrift.number(3) ?? REQUIRED);
  const inner = children.flatMap((child) => elementsOf(child, plain));
  switch (field.type.kind) {
    case "variant":
      return unchanged(element);
    case "struct":
      return [group(field.name, repetition, children.length), ...inner];
    case "list":
      return [group(field.name, repetition, 1, "LIST"), group("list", REPEATED, 1), ...inner];
    case "map":
      return [group(field.name, repetition, 1, "MAP"), group("key_value", REPEATED, 2), ...inner];
    default: {
      const annotation = annotationFields(element, keptAnnotation(element, plain));
      const [type, length] = [thrift.number(1), thrift.number(2)];
      return [new Struct({ 1: type, 2: length, 3: repetition, 4: Buffer.from(field.name), ...annotation })];
    }
  }
}

/** All that follows a file's pages: the footer, its length and the magic. */
export function rewrittenFooter({ columns, thrift, stored }: ParquetFooter, plain: PlainLeaves): Buffer {
  const schema = [
    group("schema", REQUIRED, columns.length),
    ...columns.flatMap((column) => elementsOf(column, plain)),
  ];
  // The version and the schema come first. Without the byte that would end them, the other fields follow as they were.
  const head = writeThrift(new Struct({ 1: thrift.number(1) ?? 1, 2: schema })).subarray(0, -1);
  const rest = stored.subarray(mandatory(thrift.structs(2).at(-1), "the schema").end);
  const length = Buffer.alloc(4);
  length.writeUInt32LE(head.length + rest.length);
  return Buffer.concat([head, rest, length, Buffer.from("PAR1")]);
}
