// Partition specs and sort orders, bound to a table's schemas: their value types, and their text and JSON forms.
import type { JsonObject } from "../../base/json";
import { type DataType, type Scalar, nameOf } from "../../model/schema";
import { asBuffer } from "../../model/value";
import {
  type Metadata,
  type PartitionField,
  type PartitionSpec,
  type SortField,
  type SortOrder,
  lastKnownField,
} from "./metadata";
import { partitionValueText, resultType, termText, transformText } from "./transforms";

/** One value for each field of a spec. */
export type PartitionTuple = readonly (Scalar | null)[];

/** `unknown` when no listed schema has the source column any more. */
export function partitionFieldType(metadata: Metadata, field: PartitionField): DataType {
  return resultType(
    field.transform,
    lastKnownField(metadata, field.sourceId)?.field.type ?? { kind: "unknown" },
  );
}

/** The fields that partition rows. A `void` field is only v1's placeholder for a dropped one. */
export function activeFields(spec: PartitionSpec): PartitionField[] {
  return spec.fields.filter(({ transform }) => transform.kind !== "void");
}

export function isUnpartitioned(spec: PartitionSpec): boolean {
  return activeFields(spec).length === 0;
}

/** A map key that is equal for files of the same spec and partition. */
export function partitionKey(specId: number, tuple: PartitionTuple): string {
  const parts = tuple.map((value) => {
    if (value instanceof Uint8Array) return asBuffer(value).toString("hex");
    return Object.is(value, -0) ? "-0" : value === null ? null : String(value);
  });
  return `${specId}${JSON.stringify(parts)}`;
}

/** The active fields' names with their values as people read them. */
export function partitionPairs(
  metadata: Metadata,
  spec: PartitionSpec,
  tuple: PartitionTuple,
): [string, string][] {
  return spec.fields.flatMap((field, index): [string, string][] => {
    if (field.transform.kind === "void") return [];
    const type = partitionFieldType(metadata, field);
    return [[field.name, partitionValueText(field.transform, type, tuple[index] ?? null)]];
  });
}

/** Such as `event_ts_day=2026-03-01/region=eu`. Empty for an unpartitioned spec. */
export function partitionText(metadata: Metadata, spec: PartitionSpec, tuple: PartitionTuple): string {
  return partitionPairs(metadata, spec, tuple)
    .map((pair) => pair.join("="))
    .join("/");
}

/** Such as `day(event_ts)`. */
export function sourceTermText(
  metadata: Metadata,
  { sourceId, transform }: PartitionField | SortField,
): string {
  const source = lastKnownField(metadata, sourceId);
  return termText(transform, source === undefined ? `field ${sourceId}` : nameOf(source));
}

export function specText(metadata: Metadata, spec: PartitionSpec): string {
  const terms = activeFields(spec).map((field) => sourceTermText(metadata, field));
  return terms.length === 0 ? "unpartitioned" : terms.join(", ");
}

/** As SQL writes it, leaving out what is the default. */
export function sortFieldText(metadata: Metadata, field: SortField): string {
  const nulls = field.nullsFirst ? " NULLS FIRST" : " NULLS LAST";
  const direction = `${field.descending ? " DESC" : ""}${field.nullsFirst === field.descending ? nulls : ""}`;
  return `${sourceTermText(metadata, field)}${direction}`;
}

export function sortOrderText(metadata: Metadata, order: SortOrder): string {
  return order.fields.map((field) => sortFieldText(metadata, field)).join(", ");
}

export function partitionFieldsToJson(fields: readonly PartitionField[]): JsonObject[] {
  return fields.map((field) => ({
    ...field.native,
    name: field.name,
    transform: transformText(field.transform),
    "source-id": field.sourceId,
    "field-id": field.id,
  }));
}

export function sortFieldsToJson(fields: readonly SortField[]): JsonObject[] {
  return fields.map((field) => ({
    transform: transformText(field.transform),
    "source-id": field.sourceId,
    direction: field.descending ? "desc" : "asc",
    "null-order": field.nullsFirst ? "nulls-first" : "nulls-last",
  }));
}
