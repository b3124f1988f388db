// Iceberg's part of schema evolution. No data file changes, because readers match columns by id.
import { type Refusal, invalid } from "../../../base/errors";
import { inEditor } from "../../../base/remedy-actions";
import { listText } from "../../../base/display";
import { isInMapKey, replaceField, withFreshChildIds } from "../../../common/schema/edits";
import {
  type SchemaRules,
  withColumnAltered,
  withColumnRenamed,
  withColumnsAdded,
  withColumnsDropped,
} from "../../../common/schema/evolution";
import type { Operation, OperationOf } from "../../../model/operation";
import {
  type ResolvedField,
  allFields,
  fieldById,
  findField,
  isFloating,
  isNested,
  isRepeated,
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

function idsWithin({ field }: ResolvedField): Set<number> {
  return new Set(allFields([field]).map((placed) => placed.field.id));
}

function usesAny(spec: PartitionSpec, ids: ReadonlySet<number>): boolean {
  return activeFields(spec).some(({ sourceId }) => ids.has(sourceId));
}

/** Refuses a field that is, or contains, an identifier field. `consequence` ends the message. */
export function identifierRefusal(
  metadata: Metadata,
  target: ResolvedField,
  consequence = "",
): Refusal | undefined {
  if (!metadata.schema.identifierIds.some((id) => idsWithin(target).has(id))) return undefined;
  return {
    message: `${nameOf(target)} identifies the table's rows${consequence}.`,
    remedy: "Change the identifier fields first, with SET IDENTIFIER FIELDS.",
    ...inEditor("setIdentifierFields", "Change the identifier fields first."),
  };
}

/** The refusals that need no manifest to be read. `dropColumns` checks the rest. */
export function dropRefusal(metadata: Metadata, target: ResolvedField): Refusal | undefined {
  const [ids, name] = [idsWithin(target), nameOf(target)];
  if (usesAny(metadata.spec, ids)) {
    return {
      message: `The table is partitioned by ${name}.`,
      remedy: "Drop the partition field and compact the table first.",
    };
  }
  if (metadata.spec.fields.some(({ sourceId }) => ids.has(sourceId))) {
    return {
      message: `The table was once partitioned by ${name}, and in Iceberg v1 the partition spec still refers to it.`,
      remedy: "Keep the column: other engines could not write to the table without it.",
    };
  }
  if (metadata.sortOrder.fields.some(({ sourceId }) => ids.has(sourceId))) {
    return { message: `The table is sorted by ${name}.`, remedy: "Change the sort order first." };
  }
  return identifierRefusal(metadata, target);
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

function rulesOf(metadata: Metadata, change: Operation): SchemaRules {
  const { formatVersion, schema, lastColumnId } = metadata;
  return {
    fields: schema.fields,
    lastFieldId: lastColumnId,
    restoresSchema: false,
    newField: (column) => icebergField(formatVersion, column, change),
    parseType: (column) => icebergField(formatVersion, column, change).type,
    // A promotion that needs v3 counts, so that `promoted` can offer the upgrade.
    isWidening: (from, to) => isPromotion(from, to, 3),
    widen(target, type) {
      // An unknown column may become a nested one, whose fields need ids.
      let lastId = lastColumnId;
      const field = promoted(
        metadata,
        target,
        withFreshChildIds(type, () => ++lastId),
        change,
      );
      const fields = replaceField(schema.fields, field.id, () => field);
      return { fields, warnings: typeWarnings(fields) };
    },
    withDefault: (field, sql) =>
      withDefault(
        field,
        "writeDefault",
        sql === null ? null : defaultValue(formatVersion, field, sql, change),
      ),
    dropRefusal: (target) => dropRefusal(metadata, target),
    optionalRefusal: (target) => identifierRefusal(metadata, target, ", and must stay required"),
    remedies: {
      addRequired: "Add it as optional, or in Iceberg v3 give it a DEFAULT.",
      makeRequired: () => "Iceberg only lets a column become optional.",
      retype:
        "A type can only widen: int to long, float to double, or a decimal to more digits at the same scale. In v3 a date can become TIMESTAMP_NTZ or TIMESTAMP_NS, and unknown any type.",
    },
  };
}

export function addColumns(metadata: Metadata, change: OperationOf<"add-columns">): Edit {
  const changed = withColumnsAdded(rulesOf(metadata, change), change);
  return schemaEdit(metadata, { ...changed, warnings: typeWarnings(changed.fields) });
}

export function renameColumn(metadata: Metadata, change: OperationOf<"rename-column">): Edit {
  return schemaEdit(metadata, withColumnRenamed(metadata.schema.fields, change));
}

export async function dropColumns(
  source: TableSource,
  change: OperationOf<"drop-columns">,
  signal: AbortSignal,
): Promise<Edit> {
  const { metadata } = source;
  const { dropped, ...changed } = withColumnsDropped(rulesOf(metadata, change), change);
  const warnings = [...(changed.warnings ?? [])];
  for (const target of dropped) {
    const usesTarget = (spec: PartitionSpec): boolean => usesAny(spec, idsWithin(target));
    if (!metadata.specs.some(usesTarget)) continue;
    const inUse = (await specsInUse(source, signal)).find(usesTarget);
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
  return schemaEdit(metadata, { ...changed, warnings });
}

/** The specification lets a date become a timestamp, but Iceberg's Java library then reads old days as microseconds. */
async function ensureNoStoredDates(source: TableSource, name: string, signal: AbortSignal): Promise<void> {
  // Tags do not count, since each is read in the schema that it had.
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
  const rules = rulesOf(source.metadata, change);
  const target = findField(rules.fields, change.column);
  // This check comes first, because widening may offer an upgrade to v3, which could not be undone.
  if (target.field.type.kind === "date" && change.type !== undefined && !isInMapKey(target)) {
    const type = rules.parseType({ path: change.column, type: change.type });
    if (type.kind !== "date" && rules.isWidening(target.field.type, type))
      await ensureNoStoredDates(source, nameOf(target), signal);
  }
  return schemaEdit(source.metadata, withColumnAltered(rules, change));
}

/** An identifier must have exactly one comparable value in every row. */
function unsuitableReason(placed: ResolvedField): string | undefined {
  const { type, required } = placed.field;
  if (isRepeated(placed)) return "is inside a list or a map";
  if (isNested(type) || isFloating(type) || type.kind === "variant") return `is ${typeText(type)}`;
  if (!required) return "is optional";
  const optional = placed.ancestors.find((ancestor) => !ancestor.required);
  return optional && `is inside the optional struct ${optional.name}`;
}

export function setIdentifierFields(
  metadata: Metadata,
  { columns, drop = false }: OperationOf<"set-identifier-fields">,
): Edit {
  const { fields, identifierIds } = metadata.schema;
  const current = identifierIds.flatMap((id) => fieldById(fields, id) ?? []);
  const named = columns.map((path) => findField(fields, path));
  const nonIdentifier = named.find(({ field }) => drop && !identifierIds.includes(field.id));
  if (nonIdentifier !== undefined)
    throw invalid(`${nameOf(nonIdentifier)} is not an identifier field.`, "Leave it out.");
  const chosen = drop
    ? current.filter(({ field }) => named.every((other) => other.field.id !== field.id))
    : named;
  for (const placed of chosen) {
    const reason = unsuitableReason(placed);
    if (reason === undefined) continue;
    throw invalid(
      `${nameOf(placed)} ${reason}, and so cannot identify a row.`,
      "Choose NOT NULL columns with one exact value in each row.",
    );
  }
  const before = current.map(nameOf);
  const names = [...new Set(chosen.map(nameOf))];
  const changed = {
    fields,
    summary: names.length === 0 ? "Drop the identifier fields." : `Identify rows by ${listText(names)}.`,
    details: before.length === 0 ? [] : [`Rows are identified by ${listText(before)} now.`],
    warnings:
      names.length === 0
        ? []
        : ["Iceberg does not check that these values are unique, and nor does this change."],
  };
  return schemaEdit(metadata, changed, [...new Set(chosen.map(({ field }) => field.id))]);
}
