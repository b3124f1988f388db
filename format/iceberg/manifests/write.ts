// Encodes manifests and manifest lists.
import { sumOf } from "../../base/collections";
import { printJson } from "../../base/json";
import { writeAvro } from "../../codec/avro/container";
import type { Scalar, Value } from "../../model/schema";
import { compareScalars } from "../../model/value";
import type { Metadata, PartitionSpec, Snapshot } from "../metadata/metadata";
import { partitionFieldType, partitionFieldsToJson } from "../metadata/partitioning";
import { encodeBound } from "../metadata/values";
import {
  type Column,
  intMapSchema,
  listSchema,
  optional,
  partitionSchema,
  recordSchema,
  required,
} from "./avro-schemas";
import {
  type ContentFile,
  ENTRY_STATUSES,
  FILE_CONTENTS,
  MANIFEST_CONTENTS,
  type Manifest,
  type ManifestEntry,
  type Metrics,
  type PartitionSummary,
  type StatusCounts,
} from "./model";

/** v1 requires this field, and nothing reads it. */
const V1_BLOCK_SIZE = 64n * 1024n * 1024n;

/** A new entry omits its sequence numbers, and inherits those of the commit attempt that succeeds. */
export type EntryToWrite = Omit<ManifestEntry, "sequenceNumber"> & { readonly sequenceNumber?: bigint };

type MeasuredFile = ContentFile & Metrics;

function long(value: number | undefined): bigint | undefined {
  return value === undefined ? value : BigInt(value);
}

function rowOf<Source>(columns: readonly Column<Source>[], source: Source): Value[] {
  return columns.map(({ valueOf }) => valueOf(source) ?? null);
}

function fileColumns(metadata: Metadata, spec: PartitionSpec): Column<MeasuredFile>[] {
  const isV1 = metadata.formatVersion === 1;
  const isV3 = metadata.formatVersion >= 3;
  const metric = (
    id: number,
    name: string,
    keyId: number,
    type: string,
    key: keyof Metrics,
  ): Column<MeasuredFile> =>
    optional(id, name, intMapSchema(keyId, keyId + 1, type), (file) =>
      file[key].size === 0 ? null : [...file[key]],
    );
  const columns: (Column<MeasuredFile> | false)[] = [
    !isV1 && required(134, "content", "int", (file) => FILE_CONTENTS.indexOf(file.content)),
    required(100, "file_path", "string", (file) => file.path),
    required(101, "file_format", "string", (file) => file.format.toUpperCase()),
    required(102, "partition", partitionSchema(metadata, spec), (file) => file.partition),
    required(103, "record_count", "long", (file) => BigInt(file.recordCount)),
    required(104, "file_size_in_bytes", "long", (file) => BigInt(file.sizeBytes)),
    isV1 && required(105, "block_size_in_bytes", "long", () => V1_BLOCK_SIZE),
    metric(108, "column_sizes", 117, "long", "columnSizes"),
    metric(109, "value_counts", 119, "long", "valueCounts"),
    metric(110, "null_value_counts", 121, "long", "nullCounts"),
    metric(137, "nan_value_counts", 138, "long", "nanCounts"),
    metric(125, "lower_bounds", 126, "bytes", "lowerBounds"),
    metric(128, "upper_bounds", 129, "bytes", "upperBounds"),
    optional(131, "key_metadata", "bytes", (file) => file.keyMetadata),
    optional(132, "split_offsets", listSchema(133, "long"), (file) => file.splitOffsets),
    !isV1 && optional(135, "equality_ids", listSchema(136, "int"), (file) => file.equalityIds),
    optional(140, "sort_order_id", "int", (file) => file.sortOrderId),
    isV3 && optional(142, "first_row_id", "long", (file) => file.firstRowId),
    !isV1 && optional(143, "referenced_data_file", "string", (file) => file.referencedDataFile),
    isV3 && optional(144, "content_offset", "long", (file) => long(file.contentOffset)),
    isV3 && optional(145, "content_size_in_bytes", "long", (file) => long(file.contentSize)),
  ];
  return columns.filter((column) => column !== false);
}

export function encodeManifest(
  metadata: Metadata,
  spec: PartitionSpec,
  content: Manifest["content"],
  entries: readonly EntryToWrite[],
): Buffer {
  const isV1 = metadata.formatVersion === 1;
  const file = fileColumns(metadata, spec);
  const all: (Column<EntryToWrite> | false)[] = [
    required(0, "status", "int", (entry) => ENTRY_STATUSES.indexOf(entry.status)),
    (isV1 ? required : optional)(1, "snapshot_id", "long", (entry) => entry.snapshotId),
    !isV1 && optional(3, "sequence_number", "long", (entry) => entry.sequenceNumber),
    !isV1 && optional(4, "file_sequence_number", "long", (entry) => entry.fileSequenceNumber),
    required(2, "data_file", recordSchema("r2", file), (entry) =>
      rowOf(file, { ...entry.file, ...entry.file.metrics() }),
    ),
  ];
  const columns = all.filter((column) => column !== false);
  const header = {
    schema: printJson({ ...metadata.schema.native, type: "struct", "schema-id": metadata.schema.id }),
    "schema-id": String(metadata.schema.id),
    "partition-spec": printJson(partitionFieldsToJson(spec.fields)),
    "partition-spec-id": String(spec.id),
    "format-version": String(metadata.formatVersion),
    ...(isV1 ? {} : { content }),
  };
  return writeAvro(
    recordSchema("manifest_entry", columns),
    header,
    entries.map((entry) => rowOf(columns, entry)),
  );
}

/** Bounds order -0 before +0, unlike SQL. */
function compareBounds(left: Scalar, right: Scalar): number {
  return compareScalars(left, right) || Number(Object.is(right, -0)) - Number(Object.is(left, -0));
}

function summarize(
  metadata: Metadata,
  spec: PartitionSpec,
  entries: readonly EntryToWrite[],
): PartitionSummary[] | undefined {
  const types = spec.fields.map((field) => partitionFieldType(metadata, field));
  // Engines order uuids differently, so any range would make one of them skip rows.
  if (types.some(({ kind }) => kind === "uuid")) return undefined;
  return types.map((type, index) => {
    const all = entries.map(({ file }) => file.partition[index] ?? null);
    const sorted = all
      .filter((value): value is Scalar => value !== null && !Number.isNaN(value))
      .sort(compareBounds);
    const [lower, upper] = [sorted[0], sorted.at(-1)].map((bound) =>
      bound === undefined ? bound : encodeBound(type, bound),
    );
    return { containsNull: all.includes(null), containsNaN: all.includes(NaN), lower, upper };
  });
}

export function countEntries(entries: readonly EntryToWrite[]): Pick<Manifest, "files" | "rows"> {
  const counts = (amountOf: (entry: EntryToWrite) => number): StatusCounts => {
    const total = (status: string): number =>
      sumOf(entries, (entry) => (entry.status === status ? amountOf(entry) : 0));
    return { added: total("added"), existing: total("existing"), deleted: total("deleted") };
  };
  return { files: counts(() => 1), rows: counts(({ file }) => file.recordCount) };
}

/** The list's entry for a manifest that the snapshot with this id and sequence number adds. */
export function describeManifest(
  metadata: Metadata,
  spec: PartitionSpec,
  entries: readonly EntryToWrite[],
  written: Pick<Manifest, "path" | "sizeBytes" | "content" | "addedSnapshotId" | "sequenceNumber">,
): Manifest {
  const minSequenceNumber = entries.reduce(
    (lowest, { status, sequenceNumber = lowest }) =>
      status !== "deleted" && sequenceNumber < lowest ? sequenceNumber : lowest,
    written.sequenceNumber,
  );
  return {
    ...written,
    ...countEntries(entries),
    specId: spec.id,
    minSequenceNumber,
    partitions: summarize(metadata, spec, entries),
  };
}

const SUMMARY_COLUMNS: readonly Column<PartitionSummary>[] = [
  required(509, "contains_null", "boolean", (summary) => summary.containsNull),
  optional(518, "contains_nan", "boolean", (summary) => summary.containsNaN),
  optional(510, "lower_bound", "bytes", (summary) => summary.lower),
  optional(511, "upper_bound", "bytes", (summary) => summary.upper),
];

/** From v2 on, every count must be known. */
export function encodeManifestList(
  formatVersion: number,
  snapshot: Pick<Snapshot, "id" | "parentId" | "sequenceNumber" | "firstRowId">,
  manifests: readonly Manifest[],
): Buffer {
  const isV1 = formatVersion === 1;
  const count = isV1 ? optional<Manifest> : required<Manifest>;
  const all: (Column<Manifest> | false)[] = [
    required(500, "manifest_path", "string", (manifest) => manifest.path),
    required(501, "manifest_length", "long", (manifest) => long(manifest.sizeBytes)),
    required(502, "partition_spec_id", "int", (manifest) => manifest.specId),
    !isV1 && required(517, "content", "int", (manifest) => MANIFEST_CONTENTS.indexOf(manifest.content)),
    !isV1 && required(515, "sequence_number", "long", (manifest) => manifest.sequenceNumber),
    !isV1 && required(516, "min_sequence_number", "long", (manifest) => manifest.minSequenceNumber),
    required(503, "added_snapshot_id", "long", (manifest) => manifest.addedSnapshotId),
    count(504, "added_files_count", "int", ({ files }) => files.added),
    count(505, "existing_files_count", "int", ({ files }) => files.existing),
    count(506, "deleted_files_count", "int", ({ files }) => files.deleted),
    count(512, "added_rows_count", "long", ({ rows }) => long(rows.added)),
    count(513, "existing_rows_count", "long", ({ rows }) => long(rows.existing)),
    count(514, "deleted_rows_count", "long", ({ rows }) => long(rows.deleted)),
    optional(507, "partitions", listSchema(508, recordSchema("r508", SUMMARY_COLUMNS)), ({ partitions }) =>
      partitions?.map((summary) => rowOf(SUMMARY_COLUMNS, summary)),
    ),
    optional(519, "key_metadata", "bytes", (manifest) => manifest.keyMetadata),
    formatVersion >= 3 && optional(520, "first_row_id", "long", (manifest) => manifest.firstRowId),
  ];
  const columns = all.filter((column) => column !== false);
  const header = {
    "snapshot-id": String(snapshot.id),
    "parent-snapshot-id": String(snapshot.parentId ?? null),
    "format-version": String(formatVersion),
    ...(isV1 ? {} : { "sequence-number": String(snapshot.sequenceNumber) }),
    ...(snapshot.firstRowId === undefined ? {} : { "first-row-id": String(snapshot.firstRowId) }),
  };
  return writeAvro(
    recordSchema("manifest_file", columns),
    header,
    manifests.map((manifest) => rowOf(columns, manifest)),
  );
}
