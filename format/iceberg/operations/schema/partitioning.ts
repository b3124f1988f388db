// Partition evolution, and sort orders. Existing files keep the layout that they were written with.
import { printJson } from "../../../base/json";
import { listText } from "../../../base/display";
import { invalid } from "../../../base/errors";
import type { OperationOf, PartitionFieldDefinition, Term } from "../../../model/operation";
import { allFields, byName, fieldByPath, nameOf } from "../../../model/schema";
import { ensureNoRefusal } from "../../../common/plans";
import type { Update } from "../../commit/updates";
import { fixedPartitionRefusal } from "../../commit/writability";
import type { Metadata, PartitionField } from "../../metadata/metadata";
import {
  activeFields,
  partitionFieldsToJson,
  sortFieldsToJson,
  sortOrderText,
  sourceTermText,
  specText,
} from "../../metadata/partitioning";
import { termText, transformText } from "../../metadata/transforms";
import type { Edit } from "../../commit/plans";
import { unusedId } from "./schema-update";
import { type BoundTerm, bindSortFields, bindTerm, transformOf } from "./terms";

/** What a new spec is built from. A table that is being created has only this much. */
type SpecContext = Pick<Metadata, "formatVersion" | "specs" | "lastPartitionId"> & {
  readonly schema: Pick<Metadata["schema"], "fields">;
  readonly spec: Pick<Metadata["spec"], "fields">;
};

/** A field of the current spec that stays, or the definition of a new one. */
type WantedField = PartitionField | PartitionFieldDefinition;

const TIME_UNITS = ["year", "month", "day", "hour"];

function isSameTerm(
  left: Pick<PartitionField, "sourceId" | "transform">,
  right: Pick<PartitionField, "sourceId" | "transform">,
): boolean {
  return left.sourceId === right.sourceId && transformText(left.transform) === transformText(right.transform);
}

/** The names that the reference library gives. It adds the size only to fields that come after creation. */
function defaultName({ source, transform }: BoundTerm, isNewTable: boolean): string {
  if (transform.kind === "identity") return nameOf(source);
  const size = "size" in transform && !isNewTable ? `_${transform.size}` : "";
  return `${nameOf(source)}_${transform.kind === "truncate" ? "trunc" : transform.kind}${size}`;
}

function ensureValidSpec(
  context: SpecContext,
  fields: readonly PartitionField[],
  added: readonly PartitionField[],
): void {
  ensureNoRefusal("unsupported", fixedPartitionRefusal(context.schema.fields, added));
  for (const field of added) {
    const others = fields.filter((other) => other !== field);
    if (others.some((other) => isSameTerm(other, field))) {
      throw invalid(
        `The partition field ${field.name} would repeat another.`,
        "Partition by each transform of a column once.",
      );
    }
    const isTime = (other: PartitionField): boolean =>
      other.sourceId === field.sourceId && TIME_UNITS.includes(other.transform.kind);
    // Going from days to hours may keep the old field, but readers refuse two that are added together.
    if (isTime(field) && added.some((other) => other !== field && isTime(other))) {
      throw invalid(
        `${field.name} and another new field divide the same column by time.`,
        "Keep only the finer one.",
      );
    }
    const column = allFields(context.schema.fields).find((placed) => nameOf(placed) === field.name)?.field;
    const isOwnSource = field.transform.kind === "identity" && column?.id === field.sourceId;
    // Engines show the fields of all specs side by side, so a name cannot return with another id.
    const earlier = context.formatVersion === 1 ? [] : context.specs.flatMap((spec) => spec.fields);
    const isTaken = [...others, ...earlier].some(({ id, name }) => name === field.name && id !== field.id);
    if (field.name === "" || isTaken || (column !== undefined && !isOwnSource)) {
      throw invalid(
        `A partition field cannot be named "${field.name}": a column or another partition field has that name.`,
        "Name it with AS.",
      );
    }
  }
}

/** v1 identifies a field by its position, so old fields keep their positions, as `void` if they are dropped. */
function inV1Order(context: SpecContext, fields: readonly PartitionField[]): PartitionField[] {
  const added = fields.filter(({ id }) => !context.spec.fields.some((old) => old.id === id));
  const old = context.spec.fields.map((field) => {
    const name = added.some((other) => other.name === field.name) ? `${field.name}_${field.id}` : field.name;
    return (
      fields.find(({ id }) => id === field.id) ?? { ...field, name, transform: { kind: "void" as const } }
    );
  });
  return [...old, ...added];
}

/** The fields of a spec that has exactly these terms. A term that the table has had before keeps its id. */
export function specFields(context: SpecContext, wanted: readonly WantedField[]): PartitionField[] {
  const isV1 = context.formatVersion === 1;
  const known = isV1
    ? context.spec.fields
    : [...context.spec.fields, ...context.specs.flatMap((spec) => spec.fields)];
  let lastId = context.lastPartitionId;
  const chosen = wanted.map((item): PartitionField => {
    if ("id" in item) return item;
    const bound = bindTerm(context.schema.fields, item);
    if (bound.source.field.type.kind === "unknown")
      throw invalid(
        `${nameOf(bound.source)} is unknown, so every row would be in one partition.`,
        "Give the column a type first.",
      );
    const term = { sourceId: bound.source.field.id, transform: bound.transform };
    const earlier = known.find((field) => isSameTerm(field, term));
    return {
      ...earlier,
      ...term,
      id: earlier?.id ?? ++lastId,
      name: item.name ?? earlier?.name ?? defaultName(bound, context.specs.length === 0),
    };
  });
  const fields = isV1 ? inV1Order(context, chosen) : chosen;
  const isUnchanged = (field: PartitionField): boolean =>
    context.spec.fields.some(({ id, name }) => id === field.id && name === field.name);
  const repeated = chosen.find(({ id }, index) => chosen.findIndex((other) => other.id === id) < index);
  if (repeated !== undefined)
    throw invalid(
      `The table would be partitioned by ${repeated.name} twice.`,
      "Partition by each transform of a column once.",
    );
  const added = chosen.filter((field) => !isUnchanged(field));
  ensureValidSpec(context, fields, added);
  return fields;
}

function specEdit(metadata: Metadata, wanted: readonly WantedField[]): Edit {
  const fields = specFields(metadata, wanted);
  const print = (list: readonly PartitionField[]): string =>
    printJson(
      list.map(({ id, name, sourceId, transform }) => [id, name, sourceId, transformText(transform)]),
    );
  if (print(fields) === print(metadata.spec.fields))
    return { updates: [], summary: "The partitioning is already as asked." };

  const same = metadata.specs.find((spec) => print(spec.fields) === print(fields));
  const id = same?.id ?? unusedId(metadata.specs);
  const add: Update = { action: "add-spec", spec: { "spec-id": id, fields: partitionFieldsToJson(fields) } };
  return {
    updates: [...(same === undefined ? [add] : []), { action: "set-default-spec", "spec-id": id }],
    summary: `Change the partitioning from ${specText(metadata, metadata.spec)} to ${specText(metadata, { id, fields })}.`,
    details: ["New rows follow it. Existing files stay as they are, and compacting the table moves them."],
  };
}

/** A bare name may be the partition field's own, or that of a column which is partitioned by identity. */
function existingField(metadata: Metadata, term: Term): PartitionField {
  const active = activeFields(metadata.spec);
  const wanted = {
    sourceId: fieldByPath(metadata.schema.fields, term.column)?.field.id ?? NaN,
    transform: transformOf(term),
  };
  const named = term.transform === "identity" ? byName(active, term.column.join(".")) : undefined;
  const field = named ?? active.find((candidate) => isSameTerm(candidate, wanted));
  if (field !== undefined) return field;
  throw invalid(
    `The table is not partitioned by ${termText(wanted.transform, term.column.join("."))}.`,
    active.length === 0
      ? "It is unpartitioned."
      : `It is partitioned by ${listText(active.map((other) => sourceTermText(metadata, other)))}.`,
  );
}

export function changePartitioning(
  metadata: Metadata,
  change: OperationOf<
    "add-partition-field" | "drop-partition-field" | "replace-partition-field" | "set-partitioning"
  >,
): Edit {
  const active = activeFields(metadata.spec);
  if (change.kind === "set-partitioning") return specEdit(metadata, change.fields);
  if (change.kind === "add-partition-field") return specEdit(metadata, [...active, change.field]);
  const old = existingField(metadata, change.field);
  const kept = active.filter((field) => field !== old);
  if (change.kind === "drop-partition-field") return specEdit(metadata, kept);
  // As in Spark, a field that only changes its name keeps its position, and any other goes last.
  const { source, transform } = bindTerm(metadata.schema.fields, change.replacement);
  const position = isSameTerm(old, { sourceId: source.field.id, transform })
    ? active.indexOf(old)
    : kept.length;
  return specEdit(metadata, [...kept.slice(0, position), change.replacement, ...kept.slice(position)]);
}

export function setSortOrder(metadata: Metadata, change: OperationOf<"set-sort-order">): Edit {
  const fields = bindSortFields(metadata.schema.fields, change.fields);
  const json = sortFieldsToJson(fields);
  const same = metadata.sortOrders.find(
    (order) => printJson(sortFieldsToJson(order.fields)) === printJson(json),
  );
  // Id 0 is reserved for the order with no fields.
  const id = same?.id ?? (fields.length === 0 ? 0 : unusedId(metadata.sortOrders, 1));

  const updates: Update[] = [];
  const details = fields.length === 0 ? [] : ["Existing files are not sorted again."];
  if (id !== metadata.sortOrder.id) {
    if (same === undefined)
      updates.push({ action: "add-sort-order", "sort-order": { "order-id": id, fields: json } });
    updates.push({ action: "set-default-sort-order", "sort-order-id": id });
  }
  const key = "write.distribution-mode";
  if (change.distribution !== undefined && change.distribution !== metadata.properties.get(key)) {
    updates.push({ action: "set-properties", updates: { [key]: change.distribution } });
    details.push(`${key} becomes ${change.distribution}, as it does in Spark.`);
  }
  if (updates.length === 0) return { updates, summary: "The sort order is already as asked." };
  return {
    updates,
    details,
    summary:
      fields.length === 0
        ? "Write new files unsorted."
        : `Sort new files by ${sortOrderText(metadata, { id, fields })}.`,
  };
}
