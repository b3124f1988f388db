// From a table's new fields to the updates that make them its schema.
import { printJson } from "../../../base/json";
import { groupBy, maxOf } from "../../../base/collections";
import { invalid } from "../../../base/errors";
import { NO_FILES_CHANGE, SCHEMA_UNCHANGED, type SchemaChange } from "../../../common/schema/evolution";
import { type Field, allFields, fieldById, nameOf } from "../../../model/schema";
import type { Update } from "../../commit/updates";
import { NAME_MAPPING_PROPERTY } from "../../metadata/known-properties";
import type { Metadata, Schema } from "../../metadata/metadata";
import { declaredMapping, mappingWithFields, printMapping } from "../../metadata/name-mapping";
import { fieldsToJson } from "../../metadata/types";
import type { Edit } from "../../commit/plans";
import { COLUMN_PROPERTY } from "./properties";

/** Properties that name columns follow a rename and go with a drop: Spark refuses one that names no column. */
function columnPropertyUpdates(metadata: Metadata, fields: readonly Field[]): Update[] {
  const ids = new Map(allFields(metadata.schema.fields).map((placed) => [nameOf(placed), placed.field.id]));
  const removals: string[] = [];
  const set: [string, string][] = [];
  for (const [key, value] of metadata.properties) {
    const [, prefix = "", name = ""] = COLUMN_PROPERTY.exec(key) ?? [];
    const id = ids.get(name);
    if (id === undefined) continue;
    const column = fieldById(fields, id);
    if (column !== undefined && nameOf(column) === name) continue;
    removals.push(key);
    if (column !== undefined) set.push([prefix + nameOf(column), value]);
  }
  const mapping = declaredMapping(metadata);
  if (mapping) set.push([NAME_MAPPING_PROPERTY, printMapping(mappingWithFields(mapping, fields))]);
  return [
    ...(removals.length === 0 ? [] : [{ action: "remove-properties", removals } as const]),
    ...(set.length === 0 ? [] : [{ action: "set-properties", updates: Object.fromEntries(set) } as const]),
  ];
}

/** Readers index fields by their dotted names, and refuse a table with both a column `a.b` and a field b in a. */
export function ensureDistinctPaths(fields: readonly Field[]): void {
  const [name] = [...groupBy(allFields(fields), nameOf)].find(([, alike]) => alike.length > 1) ?? [];
  if (name !== undefined)
    throw invalid(`Two fields would both be known as ${name}.`, "Choose a name without a dot.");
}

/** Readers refuse a table in which a partition field has the name of a column other than its own source. */
function ensureNoPartitionNameClash(metadata: Metadata, fields: readonly Field[]): void {
  for (const { name, sourceId, transform } of metadata.specs.flatMap((spec) => spec.fields)) {
    const [column, before] = [fields, metadata.schema.fields].map((list) =>
      allFields(list).find((placed) => nameOf(placed) === name),
    );
    const isOwnSource =
      column?.field.id === sourceId && (transform.kind === "identity" || transform.kind === "void");
    if (column !== undefined && column.field.id !== before?.field.id && !isOwnSource) {
      throw invalid(
        `${name} is the name of a partition field, now or in the table's past.`,
        "Choose another name for the column.",
      );
    }
  }
}

/** The id for a new schema, partition spec or sort order. */
export function unusedId(existing: readonly { readonly id: number }[], first = 0): number {
  return existing.reduce((next, { id }) => Math.max(next, id + 1), first);
}

export function schemaEdit(
  metadata: Metadata,
  { fields, summary, details = [], warnings }: SchemaChange,
  identifierIds = metadata.schema.identifierIds,
): Edit {
  ensureDistinctPaths(fields);
  ensureNoPartitionNameClash(metadata, fields);
  const json = fieldsToJson(fields);
  const isSame = (schema: Schema): boolean =>
    printJson(fieldsToJson(schema.fields)) === printJson(json) &&
    schema.identifierIds.toSorted().join() === identifierIds.toSorted().join();
  if (isSame(metadata.schema)) return { updates: [], summary: SCHEMA_UNCHANGED };

  const same = metadata.schemas.findLast(isSame);
  const id = same?.id ?? unusedId(metadata.schemas);
  const add: Update = {
    action: "add-schema",
    schema: {
      ...metadata.schema.native,
      type: "struct",
      "schema-id": id,
      "identifier-field-ids": identifierIds.length === 0 ? undefined : identifierIds,
      fields: json,
    },
    "last-column-id": maxOf(
      allFields(fields).map(({ field }) => field.id),
      metadata.lastColumnId,
    ),
  };
  return {
    summary,
    details: [...details, NO_FILES_CHANGE],
    warnings,
    updates: [
      ...(same === undefined ? [add] : []),
      { action: "set-current-schema", "schema-id": id },
      ...columnPropertyUpdates(metadata, fields),
    ],
  };
}
