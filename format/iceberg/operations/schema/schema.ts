// Schema evolution. No data file changes: readers match columns by id.
import { listText } from "../../../base/display";
import { type Refusal, TableError, invalid, present } from "../../../base/errors";
import {
  addField,
  dropField,
  ensureOutsideMapKey,
  isNamed,
  parentFor,
  redescribeField,
  renameField,
  replaceField,
  withFreshIds,
} from "../../../common/schema/edits";
import type { OperationOf } from "../../../model/operation";
import {
  type Field,
  type PlacedField,
  allFields,
  childrenOf,
  fieldByPath,
  findField,
  mapChildren,
  nameOf,
  typeText,
} from "../../../model/schema";
import type { Edit } from "../../commit/plans";
import { mayHaveLiveFiles } from "../../manifests/model";
import { readManifestList } from "../../manifests/read";
import type { Metadata, PartitionSpec } from "../../metadata/metadata";
import { activeFields, specText } from "../../metadata/partitioning";
import type { TableSource } from "../../metadata/source";
import { isPromotion } from "../../metadata/types";
import { defaultValue, icebergField, promoted, typeWarnings, withDefault } from "./columns";
import { schemaEdit } from "./schema-update";

export function addColumns(metadata: Metadata, change: OperationOf<"add-columns">): Edit {
  let { fields } = metadata.schema;
  let lastId = metadata.lastColumnId;
  const details: string[] = [];
  const newFields: Field[] = [];
  const added = change.columns.map((column) => {
    const name = column.path.join(".");
    if (column.required === true && column.default === undefined) {
      throw invalid(
        `${name} cannot be NOT NULL, because rows that already exist would have no value for it.`,
        "Add it as optional, or in Iceberg v3 give it a DEFAULT.",
      );
    }
    const field = present(
      withFreshIds([icebergField(metadata.formatVersion, column, change)], () => ++lastId)[0],
      name,
    );
    newFields.push(field);
    details.push(
      field.initialDefault === undefined
        ? `Existing rows read ${name} as null.`
        : `Existing rows read ${name} as ${column.default ?? ""}, as do new rows that leave it out.`,
    );
    fields = addField(fields, parentFor(fields, column.path)?.field, field, column.position);
    return `${name} (${typeText(field.type)})`;
  });
  return schemaEdit(metadata, fields, {
    summary: `Add the ${added.length === 1 ? "column" : "columns"} ${listText(added)}.`,
    details,
    warnings: typeWarnings(fields, newFields),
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
      remedy: "Change the identifier fields first, with SET IDENTIFIER FIELDS.",
    };
  }
  return undefined;
}

/** Specs with live files on any of these refs. */
async function specsInUse(
  source: TableSource,
  signal: AbortSignal,
  refs = [...source.metadata.refs.values()],
): Promise<PartitionSpec[]> {
  const { snapshots, specs } = source.metadata;
  const ids = new Set<number>();
  for (const head of new Set(refs.flatMap(({ snapshotId }) => snapshots.get(snapshotId) ?? []))) {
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

/** The specification allows it, but Iceberg's Java library then takes the old files' days for microseconds. */
async function ensureNoStoredDates(source: TableSource, name: string, signal: AbortSignal): Promise<void> {
  // A tag is read in the schema that it had.
  const branches = [...source.metadata.refs.values()].filter(({ type }) => type === "branch");
  if ((await specsInUse(source, signal, branches)).length === 0) return;
  throw invalid(
    `${name} cannot become a timestamp while the table has data files, because Spark's filters on it would miss their rows.`,
    `Add a timestamp column, fill it from ${name} with UPDATE, then drop ${name} and give the new column its name.`,
  );
}

export async function alterColumn(
  source: TableSource,
  change: OperationOf<"alter-column">,
  signal: AbortSignal,
): Promise<Edit> {
  const { metadata } = source;
  const target = findField(metadata.schema.fields, change.column);
  const name = nameOf(target);
  const steps: string[] = [];
  const warnings: string[] = [];
  let { field } = target;
  ensureOutsideMapKey(target);

  const { type } =
    change.type === undefined
      ? field
      : icebergField(metadata.formatVersion, { path: change.column, type: change.type }, change);
  if (typeText(type) !== typeText(field.type)) {
    steps.push(`Widen ${name} from ${typeText(field.type)} to ${typeText(type)}.`);
    // Asked before an upgrade to v3 is offered, which could not be undone.
    if (field.type.kind === "date" && isPromotion(field.type, type, 3))
      await ensureNoStoredDates(source, name, signal);
    warnings.push(
      ...typeWarnings(
        replaceField(metadata.schema.fields, field.id, (old) => ({ ...old, type })),
        [{ ...field, type }],
      ),
    );
    // An unknown column may become a nested one, whose fields need ids.
    let lastId = metadata.lastColumnId;
    const children = withFreshIds(childrenOf(type), () => ++lastId).values();
    field = promoted(
      metadata,
      target,
      mapChildren(type, (child) => children.next().value ?? child),
      change,
    );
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
        "Change the identifier fields first, with SET IDENTIFIER FIELDS.",
      );
    }
    steps.push(`Make ${name} optional, which cannot be undone.`);
    field = { ...field, required: false };
  }
  if (change.default !== undefined) {
    if (!isNamed(target))
      throw invalid(
        `${name} is part of a collection, and cannot have a default.`,
        "Choose a column or a struct's field.",
      );
    const value =
      change.default === null ? null : defaultValue(metadata.formatVersion, field, change.default, change);
    const step =
      value === null
        ? `Drop the default of ${name}`
        : `Set the default of ${name} to ${change.default ?? ""}`;
    steps.push(`${step}, for new rows only.`);
    field = withDefault(field, "writeDefault", value);
  }
  const described = redescribeField(
    replaceField(metadata.schema.fields, field.id, () => field),
    target,
    change,
  );
  return schemaEdit(metadata, described.fields, {
    summary: [...steps, ...described.steps].join(" "),
    warnings,
  });
}
