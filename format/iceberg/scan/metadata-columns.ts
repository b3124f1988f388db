// The columns that say where a row is stored: _file, _pos, _spec_id and _partition.
import { structOf } from "../../common/views";
import { FILE_PATH, PARTITION_ID, ROW_POSITION, SPEC_ID } from "../../model/scan";
import type { DataType, Field, Value } from "../../model/schema";
import type { ContentFile } from "../manifests/model";
import { type Metadata, lineageFields } from "../metadata/metadata";
import { activeFields, partitionFieldType } from "../metadata/partitioning";
import { retypedSince } from "../metadata/retyped";

/** One struct with the fields of every spec, in which a file has null for those that its own spec lacks. */
interface UnifiedPartition {
  readonly type: DataType;
  readonly valueOf: (file: Pick<ContentFile, "specId" | "partition">) => Value;
}

/** Undefined for a table that was never partitioned. */
export function unifiedPartition(metadata: Metadata): UnifiedPartition | undefined {
  const { specs } = metadata;
  const byId = new Map(specs.flatMap(activeFields).map((field) => [field.id, field]));
  // A v1 field that was dropped gives up its name when a new field takes it.
  const names = new Map(specs.flatMap((spec) => spec.fields).map(({ id, name }) => [id, name]));
  const fields = [...byId.values()]
    .map((field) => ({
      ...field,
      name: names.get(field.id) ?? field.name,
      type: partitionFieldType(metadata, field),
    }))
    .filter(({ transform, type }) => transform.kind !== "unknown" && type.kind !== "unknown")
    .sort((left, right) => left.id - right.id);
  if (fields.length === 0) return undefined;
  const positions = new Map(
    specs.map((spec) => [spec.id, fields.map(({ id }) => spec.fields.findIndex((own) => own.id === id))]),
  );
  return {
    type: structOf(fields.map(({ name, type }) => [name, type])),
    valueOf: ({ specId, partition }) => positions.get(specId)?.map((at) => partition[at] ?? null) ?? null,
  };
}

/** A column of the table hides the metadata column of the same name. */
export function metadataColumns(metadata: Metadata, fields: readonly Field[]): Field[] {
  const isRetyped = retypedSince(fields, metadata).size > 0;
  const written = isRetyped ? { ...metadata, schema: { ...metadata.schema, fields } } : metadata;
  // Spark gives a table with no partitions a null of an empty struct, a type that the engine lacks.
  const type = unifiedPartition(written)?.type ?? { kind: "unknown" };
  const partition = { id: PARTITION_ID, name: "_partition", type, required: false };
  return [FILE_PATH, ROW_POSITION, SPEC_ID, partition, ...lineageFields(metadata)].filter(
    (hidden) => !fields.some(({ name }) => name.toLowerCase() === hidden.name),
  );
}
