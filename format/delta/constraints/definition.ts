// What a Delta table's columns and partitioning may be.
import { randomUUID } from "node:crypto";
import { invalid, unsupported } from "../../base/errors";
import { fieldFromDefinition, isNamed } from "../../common/schema/edits";
import type { ColumnDefinition, PartitionFieldDefinition } from "../../model/operation";
import { type Field, allFields, findField, isNested, mapFields, nameOf, typeText } from "../../model/schema";
import type { TableMetadata } from "../log/actions";
import {
  MAPPING_ID,
  PHYSICAL_NAME,
  deltaTypeName,
  highestMappingId,
  mappingIdOf,
  withColumnMetadata,
} from "../log/schema";
import { TABLE_FEATURES } from "../log/table-features";
import { FEED_FIELDS } from "../scan/changes";
import { withDeclaredLength } from "./text-lengths";

export const MAPPING_MODE = TABLE_FEATURES.columnMapping.property;
export const MAX_COLUMN_ID = "delta.columnMapping.maxColumnId";

export function ensureNoDefault(path: readonly string[], sql: string | null | undefined): void {
  if (sql === undefined) return;
  throw unsupported(
    `Lakescope cannot set or drop the default of ${path.join(".")}, or of any column of a Delta table.`,
    "Leave out DEFAULT, or make the change with Spark.",
  );
}

export function deltaField(column: ColumnDefinition): Field {
  ensureNoDefault(column.path, column.default);
  const field = fieldFromDefinition(column);
  for (const placed of allFields([field])) {
    const { type } = placed.field;
    if (isNested(type)) continue;
    if (deltaTypeName(type) !== undefined && type.kind !== "variant" && type.kind !== "unknown") continue;
    throw unsupported(
      `${nameOf(placed)} is ${typeText(type)}, which Lakescope cannot write to a Delta table.`,
      "Choose another type, such as STRING or BINARY.",
    );
  }
  return withDeclaredLength(field, column.path);
}

export function hasTimestampNtz(fields: readonly Field[]): boolean {
  return allFields(fields).some(({ field }) => field.type.kind === "timestamp");
}

/** A name that Parquet files cannot hold, and that so needs column mapping. */
export function nameNeedingMapping(fields: readonly Field[]): string | undefined {
  return allFields(fields).find(({ field }) => /[ ,;{}()\n\t=]/.test(field.name))?.field.name;
}

export function ensureNoFeedNames(fields: readonly Field[]): void {
  const clash = fields.find((field) => FEED_FIELDS.some(({ name }) => name === field.name.toLowerCase()));
  if (clash !== undefined)
    throw invalid(
      `The change data feed has its own column named ${clash.name}.`,
      "Give the column another name.",
    );
}

/**
 * Gives an id and a physical name to each column that lacks them. Columns that files already hold keep the names
 * that they have there; new ones get names that no dropped column can have had.
 */
export function withMapping(
  fields: readonly Field[],
  configuration: TableMetadata["configuration"],
  columns: "existing" | "new",
): { fields: Field[]; configuration: Map<string, string> } {
  let lastId = Math.max(highestMappingId(fields), Number(configuration.get(MAX_COLUMN_ID) ?? 0) || 0);
  const unmapped = allFields(fields).filter(
    (placed) => isNamed(placed) && (columns === "existing" || mappingIdOf(placed.field) === undefined),
  );
  const ids = new Map(unmapped.map(({ field }) => [field.id, ++lastId]));
  const mapped = mapFields(fields, (field) => {
    const id = ids.get(field.id);
    if (id === undefined) return field;
    const name = columns === "existing" ? field.name : `col-${randomUUID()}`;
    return withColumnMetadata(field, { [MAPPING_ID]: id, [PHYSICAL_NAME]: name });
  });
  return { fields: mapped, configuration: new Map(configuration).set(MAX_COLUMN_ID, String(lastId)) };
}

export function canPartitionBy({ type }: Field): boolean {
  return !isNested(type) && type.kind !== "variant" && type.kind !== "unknown";
}

export function partitionColumnsFor(
  fields: readonly Field[],
  wanted: readonly PartitionFieldDefinition[],
): string[] {
  const names = wanted.map(({ column, transform, name }) => {
    const placed = findField(fields, column);
    if (transform !== "identity" || name !== undefined) {
      throw invalid(
        "Delta partitions only by a column's own value, under its own name.",
        "Add a column that holds the value, and partition by that.",
      );
    }
    if (placed.ancestors.length > 0 || !canPartitionBy(placed.field)) {
      throw invalid(
        `Delta cannot partition by ${nameOf(placed)}.`,
        "Choose a top-level column with one plain value in each row.",
      );
    }
    return placed.field.name;
  });
  if (new Set(names).size < names.length)
    throw invalid("A partition column is listed twice.", "List each once.");
  if (names.length === fields.length)
    throw invalid(
      "Data files need at least one column that is not a partition column.",
      "Partition by fewer columns.",
    );
  return names;
}
