// REPLACE TABLE keeps a field's id whatever its new type, so the current schema may not fit an earlier snapshot's files.
import { getOrCreate } from "../../base/collections";
import { type Field, allFields, isNested, nameOf, typeText } from "../../model/schema";
import type { Metadata, Snapshot } from "./metadata";
import { isPromotion } from "./types";

/** By id, the names of the fields whose values, written with `earlier`, the current schema cannot read. */
export function retypedSince(
  earlier: readonly Field[],
  { schema, formatVersion }: Metadata,
): Map<number, string> {
  const types = new Map(allFields(earlier).map(({ field }) => [field.id, field.type]));
  const isRetyped = ({ id, type }: Field): boolean => {
    const old = types.get(id) ?? type;
    if (isNested(old)) return old.kind !== type.kind;
    return typeText(old) !== typeText(type) && !isPromotion(old, type, formatVersion);
  };
  const retyped = allFields(schema.fields).filter(({ field }) => isRetyped(field));
  return new Map(retyped.map((placed) => [placed.field.id, nameOf(placed)]));
}

/** As `retypedSince`, for any snapshot. It finds none for one that has expired, or that records no schema. */
export function retypedFinder(metadata: Metadata): (snapshotId: bigint) => ReadonlyMap<number, string> {
  const bySchema = new Map<number | undefined, Map<number, string>>();
  return (snapshotId) => {
    const schemaId = metadata.snapshots.get(snapshotId)?.schemaId;
    return getOrCreate(bySchema, schemaId, () =>
      retypedSince(metadata.schemas.find(({ id }) => id === schemaId)?.fields ?? [], metadata),
    );
  };
}

/** The metadata with which to describe a snapshot's files: it has that snapshot's schema if the current one does not fit. */
export function asWritten(metadata: Metadata, snapshot: Snapshot | undefined): Metadata {
  const schema = metadata.schemas.find(({ id }) => id === snapshot?.schemaId);
  return schema !== undefined && retypedSince(schema.fields, metadata).size > 0
    ? { ...metadata, schema }
    : metadata;
}
