// From a table's new fields to the updates that make them its schema.
import { printJson } from "../../../base/json";
import { groupBy, maxOf } from "../../../base/collections";
import { invalid } from "../../../base/errors";
import { type Field, allFields, fieldById, nameOf } from "../../../model/schema";
import type { Update } from "../../commit/updates";
import { NAME_MAPPING_PROPERTY } from "../../metadata/known-properties";
import type { Metadata, Schema } from "../../metadata/metadata";
import { declaredMapping, mappingWithFields, printMapping } from "../../metadata/name-mapping";
import { fieldsToJson } from "../../metadata/types";
import type { Edit } from "../../commit/plans";
import { COLUMN_PROPERTY } from "./properties";

const NO_FILES_CHANGE = "No data files change.";

/** Properties that name columns follow a rename and go with a drop: Spark refuses one that names no column. */
function columnPropertyUpdates(metadata: Metadata, fields: readonly Field[]): Update[] {
  const ids = new Map(allFields(metadata.schema.fields).map((placed) => [nameOf(placed), placed.field.id]));
  const moves = [...metadata.properties].flatMap(([key, value]) => {
    const [, prefix = "", name = ""] = COLUMN_PROPERTY.exec(key) ?? [];
    const id = ids.get(name);
    const now = id === undefined ? undefined : fieldById(fields, id);
    return id === undefined || (now && nameOf(now)) === name
      ? []
      : [{ key, value, newKey: now && prefix + nameOf(now) }];
  });
  const mapping = declaredMapping(metadata);
  const mappingText = mapping && printMapping(mappingWithFields(mapping, fields));
  const set = [
    ...moves.map(({ newKey, value }) => [newKey, value]),
    [NAME_MAPPING_PROPERTY, mappingText],
  ].filter((entry): entry is [string, string] => entry[0] !== undefined && entry[1] !== undefined);
  return [
    ...(moves.length === 0
      ? []
      : [{ action: "remove-properties", removals: moves.map(({ key }) => key) } as const]),
    ...(set.length === 0 ? [] : [{ action: "set-properties", updates: Object.fromEntries(set) } as const]),
  ];
}

/** Readers index fields by their dotted names, and refuse a table in which a column `a.b` meets a field b of a. */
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

export function schemaEdit(
  metadata: Metadata,
  fields: readonly Field[],
  description: Omit<Edit, "updates">,
  identifierIds = metadata.schema.identifierIds,
): Edit {
  ensureDistinctPaths(fields);
  ensureNoPartitionNameClash(metadata, fields);
  const json = fieldsToJson(fields);
  const isSame = (schema: Schema): boolean =>
    printJson(fieldsToJson(schema.fields)) === printJson(json) &&
    schema.identifierIds.toSorted().join() === identifierIds.toSorted().join();
  if (isSame(metadata.schema)) return { updates: [], summary: "The schema is already as asked." };

  const same = metadata.schemas.findLast(isSame);
  const id =
    same?.id ??
    maxOf(
      metadata.schemas.map((schema) => schema.id),
      -1,
    ) + 1;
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
    ...description,
    details: [...(description.details ?? []), NO_FILES_CHANGE],
    updates: [
      ...(same === undefined ? [add] : []),
      { action: "set-current-schema", "schema-id": id },
      ...columnPropertyUpdates(metadata, fields),
    ],
  };
}
