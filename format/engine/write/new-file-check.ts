// The last guard before a commit: a new data file must store each column exactly as the table's schema says.
import { TableError } from "../../base/errors";
import { annotationText } from "../../codec/parquet/annotations";
import type { ParquetFooter } from "../../codec/parquet/footer";
import { type ParquetColumn, isRepeatedElement, physicalTypeOf } from "../../codec/parquet/schema";
import { type Field, NO_FIELD_ID, childrenOf, isNested, typeText } from "../../model/schema";
import { engineTypeOf } from "../read/parquet-read-plan";

type StoresId = (field: Field) => boolean;

/** What the leaf is wrongly stored as. Undefined if it is stored as both formats specify for the type. */
function leafMismatch({ element, field: stored }: ParquetColumn, { type }: Field): string | undefined {
  const { annotation, thrift } = element;
  if (isNested(stored.type) || stored.type.kind === "variant")
    return stored.type.kind === type.kind ? undefined : typeText(stored.type);
  if (physicalTypeOf(thrift) === "int96") return "INT96";
  const isForeign =
    annotation !== undefined &&
    (["JSON", "ENUM", "BSON", "FLOAT16", "INTERVAL"].includes(annotation.name) ||
      ("isSigned" in annotation && !annotation.isSigned) ||
      ("unit" in annotation && annotation.unit !== (type.kind.endsWith("_ns") ? "NANOS" : "MICROS")));
  if (isForeign) return annotationText(annotation);
  const found = engineTypeOf(element);
  // The rewrite in exact-parquet.ts drops a UUID's annotation, and leaves its 16 bytes.
  const isBareUuid = type.kind === "uuid" && typeText(found) === "fixed[16]";
  const isSame = type.kind === "geometry" ? found.kind === "geometry" : typeText(found) === typeText(type);
  return isSame || isBareUuid ? undefined : typeText(found);
}

function columnMismatch(
  column: ParquetColumn,
  field: Field,
  name: string,
  storesId: StoresId,
): string | undefined {
  const { id, type } = column.field;
  const wantedId = storesId(field) ? field.id : NO_FIELD_ID;
  if (id !== wantedId) return `gives ${name} ${id === NO_FIELD_ID ? "no field id" : `the field id ${id}`}`;
  // Readers go by the id where there is one, and DuckDB renames a column whose name differs from another only in case.
  if (id === NO_FIELD_ID && column.field.name !== field.name) return `calls ${name} ${column.field.name}`;
  if (isRepeatedElement(column.element)) return `stores ${name} in an old form of list`;
  const mismatch = leafMismatch(column, field);
  if (mismatch !== undefined)
    return `stores ${name} as ${mismatch}, and the table's is ${typeText(field.type)}`;
  return isNested(type)
    ? membersMismatch(column.children, childrenOf(field.type), `${name}.`, storesId)
    : undefined;
}

function membersMismatch(
  columns: readonly ParquetColumn[],
  fields: readonly Field[],
  prefix: string,
  storesId: StoresId,
): string | undefined {
  for (const [index, field] of fields.entries()) {
    const [column, name] = [columns[index], prefix + field.name];
    const mismatch = column === undefined ? `lacks ${name}` : columnMismatch(column, field, name, storesId);
    if (mismatch !== undefined) return mismatch;
  }
  const extra = columns[fields.length];
  return extra && `has a column ${prefix}${extra.field.name}, which the table lacks`;
}

/** `fields` are those that the file is to store, in order and under their stored names. */
export function ensureMatchesSchema(
  footer: ParquetFooter,
  fields: readonly Field[],
  storesId: StoresId = () => true,
): void {
  const mismatch = membersMismatch(footer.columns, fields, "", storesId);
  if (mismatch === undefined) return;
  throw new TableError({
    code: "internal",
    message: `A new data file ${mismatch}, so it was not committed.`,
    remedy:
      "The table is unchanged. This is a fault in Lakescope. Please report it, with the table's schema.",
  });
}
