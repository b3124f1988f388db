// Schema evolution. No data file changes: readers match columns by id.
import { printJson } from "../../codec/json";
import { groupBy, maxOf } from "../../collections";
import { listText } from "../../display";
import { type Refusal, TableError, invalid, present, unsupported } from "../../errors";
import type { ColumnDefinition, OperationOf } from "../../operation";
import {
  type DataType,
  type Field,
  type PlacedField,
  allFields,
  fieldById,
  fieldByPath,
  nameOf,
  typeText,
} from "../../schema";
import {
  addField,
  dropField,
  ensureOutsideMapKey,
  fieldFromDefinition,
  findField,
  parentFor,
  redescribeField,
  renameField,
  replaceField,
  withFreshIds,
} from "../../schema-edits";
import { parseType } from "../../sql/types";
import type { Update } from "../commit/updates";
import { mayHaveLiveFiles } from "../manifests/model";
import { readManifestList } from "../manifests/read";
import { NAME_MAPPING_PROPERTY } from "../metadata/known-properties";
import type { Metadata, PartitionSpec } from "../metadata/metadata";
import { declaredMapping, mappingWithFields, printMapping } from "../metadata/name-mapping";
import { activeFields, specText } from "../metadata/partitioning";
import { asIcebergType, fieldsToJson, isPromotion, needsV3 } from "../metadata/types";
import type { TableSource } from "../source";
import type { Edit } from "./plans";
import { COLUMN_PROPERTY } from "./properties";

const NO_FILES_CHANGE = "No data files change.";

/** The new field has no ids yet. */
export function icebergField(column: ColumnDefinition): Field {
  const declared = fieldFromDefinition(column);
  const newer = allFields([declared]).find(({ field }) => needsV3(field.type));
  if (newer !== undefined) {
    throw unsupported(
      `${nameOf(newer)} is ${typeText(newer.field.type)}, which needs Iceberg v3, and Lakescope writes only v1 and v2.`,
      "Choose another type.",
    );
  }
  return { ...declared, type: asIcebergType(declared.type) };
}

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

function schemaEdit(metadata: Metadata, fields: readonly Field[], description: Omit<Edit, "updates">): Edit {
  ensureDistinctPaths(fields);
  ensureNoPartitionNameClash(metadata, fields);
  const json = fieldsToJson(fields);
  const same = metadata.schemas.findLast(
    (schema) =>
      printJson(fieldsToJson(schema.fields)) === printJson(json) &&
      schema.identifierIds.join() === metadata.schema.identifierIds.join(),
  );
  if (printJson(fieldsToJson(metadata.schema.fields)) === printJson(json))
    return { updates: [], summary: "The schema is already as asked." };

  const id =
    same?.id ??
    maxOf(
      metadata.schemas.map((schema) => schema.id),
      -1,
    ) + 1;
  const add: Update = {
    action: "add-schema",
    schema: { ...metadata.schema.native, type: "struct", "schema-id": id, fields: json },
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

export function addColumns(metadata: Metadata, { columns }: OperationOf<"add-columns">): Edit {
  let { fields } = metadata.schema;
  let lastId = metadata.lastColumnId;
  const added = columns.map((column) => {
    const name = column.path.join(".");
    if (column.required === true) {
      throw invalid(
        `${name} cannot be NOT NULL, because rows that already exist would have no value for it.`,
        "Add it as optional.",
      );
    }
    const field = present(withFreshIds([icebergField(column)], () => ++lastId)[0], name);
    fields = addField(fields, parentFor(fields, column.path)?.field, field, column.position);
    return `${name} (${typeText(field.type)})`;
  });
  return schemaEdit(metadata, fields, {
    summary: `Add the ${added.length === 1 ? "column" : "columns"} ${listText(added)}.`,
    details: ["Existing rows read it as null."],
  });
}

export function renameColumn(metadata: Metadata, { column, name }: OperationOf<"rename-column">): Edit {
  const target = findField(metadata.schema.fields, column);
  return schemaEdit(metadata, renameField(metadata.schema.fields, target, name), {
    summary: `Rename the column ${nameOf(target)} to ${name}.`,
    warnings: [`Queries that use the name ${nameOf(target)} will stop working.`],
  });
}

function idsWithin({ field }: PlacedField): Set<number> {
  return new Set(allFields([field]).map((placed) => placed.field.id));
}

function usesAny(spec: PartitionSpec, ids: ReadonlySet<number>): boolean {
  return activeFields(spec).some(({ sourceId }) => ids.has(sourceId));
}

export function holdsIdentifier(metadata: Metadata, target: PlacedField): boolean {
  return metadata.schema.identifierIds.some((id) => idsWithin(target).has(id));
}

/** What the metadata alone says against dropping a column. */
export function dropRefusal(metadata: Metadata, target: PlacedField): Refusal | undefined {
  const [ids, name] = [idsWithin(target), nameOf(target)];
  if (usesAny(metadata.spec, ids)) {
    return {
      message: `The table is partitioned by ${name}.`,
      remedy: "Drop the partition field and compact the table first.",
    };
  }
  if (metadata.spec.fields.some(({ sourceId }) => ids.has(sourceId))) {
    return {
      message: `The table was once partitioned by ${name}, and in Iceberg v1 the spec goes on naming it.`,
      remedy: "Keep the column: other engines could not write to the table without it.",
    };
  }
  if (metadata.sortOrder.fields.some(({ sourceId }) => ids.has(sourceId))) {
    return { message: `The table is sorted by ${name}.`, remedy: "Change the sort order first." };
  }
  if (holdsIdentifier(metadata, target)) {
    return {
      message: `${name} identifies the table's rows.`,
      remedy: "Change the identifier fields with Spark first.",
    };
  }
  return undefined;
}

/** Specs with live files on any branch or tag. */
async function specsInUse(source: TableSource, signal: AbortSignal): Promise<PartitionSpec[]> {
  const { refs, snapshots, specs } = source.metadata;
  const ids = new Set<number>();
  for (const head of new Set(
    [...refs.values()].flatMap(({ snapshotId }) => snapshots.get(snapshotId) ?? []),
  )) {
    for (const manifest of (await readManifestList(source, head, signal)).filter(mayHaveLiveFiles))
      ids.add(manifest.specId);
  }
  return specs.filter(({ id }) => ids.has(id));
}

export async function dropColumns(
  source: TableSource,
  { columns, ifExists }: OperationOf<"drop-columns">,
  signal: AbortSignal,
): Promise<Edit> {
  const { metadata } = source;
  let { fields } = metadata.schema;
  const names: string[] = [];
  const warnings = [
    "The values stay in existing files, where earlier snapshots can read them, until those files are rewritten.",
  ];
  for (const path of columns) {
    if (ifExists === true && fieldByPath(fields, path) === undefined) continue;
    const target = findField(fields, path);
    const refusal = dropRefusal(metadata, target);
    if (refusal !== undefined) throw new TableError({ code: "invalid", ...refusal });

    const ids = idsWithin(target);
    if (metadata.specs.some((spec) => usesAny(spec, ids))) {
      const inUse = (await specsInUse(source, signal)).find((spec) => usesAny(spec, ids));
      if (inUse !== undefined) {
        throw invalid(
          `Files on a branch or tag are still partitioned by ${specText(metadata, inUse)}, so ${nameOf(target)} cannot be dropped.`,
          "Compact the table to move them to the current partitioning, and drop any tag or branch that holds old files.",
        );
      }
      warnings.push(
        `An earlier partition spec uses ${nameOf(target)}. Some engine versions fail on such a table once it is dropped.`,
      );
    }
    fields = dropField(fields, target);
    names.push(nameOf(target));
  }
  return schemaEdit(metadata, fields, {
    summary: `Drop the ${names.length === 1 ? "column" : "columns"} ${listText(names)}.`,
    warnings,
  });
}

function ensurePromotion(metadata: Metadata, target: PlacedField, type: DataType): void {
  if (
    typeText(type) === typeText(target.field.type) ||
    isPromotion(target.field.type, type, metadata.formatVersion)
  )
    return;
  throw invalid(
    `${nameOf(target)} cannot change from ${typeText(target.field.type)} to ${typeText(type)}.`,
    "A type can only widen: int to long, float to double, or a decimal to more digits at the same scale.",
  );
}

export function alterColumn(metadata: Metadata, change: OperationOf<"alter-column">): Edit {
  const target = findField(metadata.schema.fields, change.column);
  const name = nameOf(target);
  const steps: string[] = [];
  let { field } = target;
  ensureOutsideMapKey(target);

  const type = change.type === undefined ? field.type : asIcebergType(parseType(change.type));
  ensurePromotion(metadata, target, type);
  if (typeText(type) !== typeText(field.type)) {
    steps.push(`Widen ${name} from ${typeText(field.type)} to ${typeText(type)}.`);
    field = { ...field, type };
  }
  if (change.required === true && !field.required) {
    throw invalid(
      `${name} cannot become NOT NULL, because existing rows may hold nulls.`,
      "Iceberg only lets a column become optional.",
    );
  }
  if (change.required === false && field.required) {
    if (holdsIdentifier(metadata, target)) {
      throw invalid(
        `${name} identifies the table's rows, and must stay required.`,
        "Change the identifier fields with Spark first.",
      );
    }
    steps.push(`Make ${name} optional, which cannot be undone.`);
    field = { ...field, required: false };
  }
  const described = redescribeField(
    replaceField(metadata.schema.fields, field.id, () => field),
    target,
    change,
  );
  return schemaEdit(metadata, described.fields, { summary: [...steps, ...described.steps].join(" ") });
}
