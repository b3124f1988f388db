// The metadata tables, such as t.snapshots and t.files, with the columns that Spark gives them.
import { groupBy, sumOf } from "../../base/collections";
import {
  BOOLEAN,
  type InspectionColumn,
  type Inspector,
  INSTANT,
  INT,
  LONG,
  STRING,
  inspectColumns,
  inspection,
  inspectorOf,
  inspectProperties,
  instant,
  listOf,
  mapOf,
  structOf,
} from "../../common/views";
import type { DataType } from "../../model/schema";
import {
  type ContentFile,
  FILE_CONTENTS,
  MANIFEST_CONTENTS,
  type Manifest,
  type ManifestEntry,
  type Metrics,
} from "../manifests/model";
import { readManifestList, readSnapshotEntries } from "../manifests/read";
import { type Snapshot, ancestorsOf } from "../metadata/metadata";
import { activeFields, partitionFieldType, sortOrderText, sourceTermText } from "../metadata/partitioning";
import { type TableSource, specWithId } from "../metadata/source";
import { summaryCount } from "../metadata/versions";
import { partitionKeyOf } from "../scan/delete-index";
import { readableRanges } from "./statistics";

const BINARY: DataType = { kind: "binary" };

/** One struct with the fields of every spec. A table that was never partitioned has no such column. */
function partitionColumn<Item>(
  source: TableSource,
  fileOf: (item: Item) => ContentFile,
): InspectionColumn<Item>[] {
  const byId = new Map(source.metadata.specs.flatMap(activeFields).map((field) => [field.id, field]));
  // A v1 field that was dropped gives up its name when a new field takes it.
  const names = new Map(
    source.metadata.specs.flatMap((spec) => spec.fields).map(({ id, name }) => [id, name]),
  );
  const fields = [...byId.values()]
    .map((field) => ({
      ...field,
      name: names.get(field.id) ?? field.name,
      type: partitionFieldType(source.metadata, field),
    }))
    .filter(({ transform, type }) => transform.kind !== "unknown" && type.kind !== "unknown")
    .sort((left, right) => left.id - right.id);
  const valueOf: InspectionColumn<Item>[2] = (item) => {
    const { specId, partition } = fileOf(item);
    const own = specWithId(source, specId).fields;
    return fields.map(({ id }) => partition[own.findIndex((field) => field.id === id)] ?? null);
  };
  return fields.length === 0
    ? []
    : [["partition", structOf(fields.map(({ name, type }) => [name, type])), valueOf]];
}

function files(include: (file: ContentFile) => boolean): Inspector<TableSource> {
  return async (source, signal) => {
    const entries = await readSnapshotEntries(source, source.metadata.currentSnapshot, signal);
    const measured = entries
      .filter(({ file }) => include(file))
      .map(({ file }) => ({ ...file, ...file.metrics() }));
    const metric = (name: string, type: DataType, key: keyof Metrics): InspectionColumn<Metrics> => [
      name,
      mapOf(INT, type),
      (file) => [...file[key]],
    ];
    return inspection(measured, [
      ["content", INT, (file) => FILE_CONTENTS.indexOf(file.content)],
      ["file_path", STRING, (file) => file.path],
      ["file_format", STRING, (file) => file.format.toUpperCase()],
      ["spec_id", INT, (file) => file.specId],
      ...partitionColumn(source, (file: ContentFile) => file),
      ["record_count", LONG, (file) => file.recordCount],
      ["file_size_in_bytes", LONG, (file) => file.sizeBytes],
      metric("column_sizes", LONG, "columnSizes"),
      metric("value_counts", LONG, "valueCounts"),
      metric("null_value_counts", LONG, "nullCounts"),
      metric("nan_value_counts", LONG, "nanCounts"),
      metric("lower_bounds", BINARY, "lowerBounds"),
      metric("upper_bounds", BINARY, "upperBounds"),
      ["key_metadata", BINARY, (file) => file.keyMetadata],
      ["split_offsets", listOf(LONG), (file) => file.splitOffsets],
      ["equality_ids", listOf(INT), (file) => file.equalityIds],
      ["sort_order_id", INT, (file) => file.sortOrderId],
      ["referenced_data_file", STRING, (file) => file.referencedDataFile],
    ]);
  };
}

const manifests: Inspector<TableSource> = async (source, signal) => {
  const counts = (content: Manifest["content"], noun: string): InspectionColumn<Manifest>[] =>
    (["added", "existing", "deleted"] as const).map((status) => [
      `${status}_${noun}_files_count`,
      INT,
      (manifest) => (manifest.content === content ? manifest.files[status] : 0),
    ]);
  const summary = structOf([
    ["contains_null", BOOLEAN],
    ["contains_nan", BOOLEAN],
    ["lower_bound", STRING],
    ["upper_bound", STRING],
  ]);
  return inspection(await readManifestList(source, source.metadata.currentSnapshot, signal), [
    ["content", INT, (manifest) => MANIFEST_CONTENTS.indexOf(manifest.content)],
    ["path", STRING, (manifest) => manifest.path],
    ["length", LONG, (manifest) => manifest.sizeBytes],
    ["partition_spec_id", INT, (manifest) => manifest.specId],
    ["added_snapshot_id", LONG, (manifest) => manifest.addedSnapshotId],
    ...counts("data", "data"),
    ...counts("deletes", "delete"),
    [
      "partition_summaries",
      listOf(summary),
      (manifest) =>
        readableRanges(source.metadata, manifest).map((range) => [
          range.containsNull,
          range.containsNaN ?? null,
          range.lower ?? null,
          range.upper ?? null,
        ]),
    ],
  ]);
};

const partitions: Inspector<TableSource> = async (source, signal) => {
  const { currentSnapshot, snapshots } = source.metadata;
  const entries = await readSnapshotEntries(source, currentSnapshot, signal);
  const groups = [...groupBy(entries, partitionKeyOf).values()];
  type Group = readonly ManifestEntry[];
  const anyFile = (group: Group): ContentFile => (group[0] as ManifestEntry).file;
  const total =
    (content: ContentFile["content"], amountOf: (file: ContentFile) => number) => (group: Group) =>
      sumOf(group, ({ file }) => (file.content === content ? amountOf(file) : 0));
  const lastCommit = (group: Group): Snapshot | undefined =>
    group
      .flatMap(({ snapshotId }) => snapshots.get(snapshotId) ?? [])
      .sort((left, right) => right.timestampMs - left.timestampMs)[0];
  return inspection<Group>(groups, [
    ...partitionColumn(source, anyFile),
    ["spec_id", INT, (group) => anyFile(group).specId],
    ["record_count", LONG, total("data", (file) => file.recordCount)],
    ["file_count", INT, total("data", () => 1)],
    ["total_data_file_size_in_bytes", LONG, total("data", (file) => file.sizeBytes)],
    ["position_delete_record_count", LONG, total("position-deletes", (file) => file.recordCount)],
    ["position_delete_file_count", INT, total("position-deletes", () => 1)],
    ["equality_delete_record_count", LONG, total("equality-deletes", (file) => file.recordCount)],
    ["equality_delete_file_count", INT, total("equality-deletes", () => 1)],
    ["last_updated_at", INSTANT, (group) => instant(lastCommit(group)?.timestampMs)],
    ["last_updated_snapshot_id", LONG, (group) => lastCommit(group)?.id],
  ]);
};

const detail: Inspector<TableSource> = ({ metadata, metadataFile }) => {
  const { currentSnapshot: snapshot } = metadata;
  const total = (key: string) => () => (snapshot ? summaryCount(snapshot, key) : 0);
  const partitioning = activeFields(metadata.spec).map((field) => sourceTermText(metadata, field));
  return inspection(
    [metadata],
    [
      ["format", STRING, () => "iceberg"],
      ["id", STRING, ({ uuid }) => uuid],
      ["location", STRING, ({ location }) => location],
      ["metadataFile", STRING, () => metadataFile],
      ["formatVersion", INT, ({ formatVersion }) => formatVersion],
      ["lastModified", INSTANT, ({ lastUpdatedMs }) => instant(lastUpdatedMs)],
      ["currentSnapshotId", LONG, () => snapshot?.id],
      ["partitionColumns", listOf(STRING), () => partitioning],
      ["sortOrder", STRING, ({ sortOrder }) => sortOrderText(metadata, sortOrder)],
      ["numFiles", LONG, total("total-data-files")],
      ["sizeInBytes", LONG, total("total-files-size")],
      ["properties", mapOf(STRING, STRING), ({ properties }) => [...properties]],
    ],
  );
};

export const inspect = inspectorOf<TableSource>({
  snapshots: ({ metadata }) =>
    inspection(
      [...metadata.snapshots.values()],
      [
        ["committed_at", INSTANT, (snapshot) => instant(snapshot.timestampMs)],
        ["snapshot_id", LONG, (snapshot) => snapshot.id],
        ["parent_id", LONG, (snapshot) => snapshot.parentId],
        ["operation", STRING, (snapshot) => snapshot.summary.get("operation")],
        ["manifest_list", STRING, (snapshot) => snapshot.manifestList],
        [
          "summary",
          mapOf(STRING, STRING),
          (snapshot) => [...snapshot.summary].filter(([key]) => key !== "operation"),
        ],
      ],
    ),
  history({ metadata }) {
    const ancestors = new Set(ancestorsOf(metadata, metadata.currentSnapshot).map(({ id }) => id));
    return inspection(metadata.snapshotLog, [
      ["made_current_at", INSTANT, (entry) => instant(entry.timestampMs)],
      ["snapshot_id", LONG, (entry) => entry.snapshotId],
      ["parent_id", LONG, (entry) => metadata.snapshots.get(entry.snapshotId)?.parentId],
      ["is_current_ancestor", BOOLEAN, (entry) => ancestors.has(entry.snapshotId)],
    ]);
  },
  refs: ({ metadata }) =>
    inspection(
      [...metadata.refs],
      [
        ["name", STRING, ([name]) => name],
        ["type", STRING, ([, ref]) => ref.type.toUpperCase()],
        ["snapshot_id", LONG, ([, ref]) => ref.snapshotId],
        ["max_reference_age_in_ms", LONG, ([, ref]) => ref.maxRefAgeMs],
        ["min_snapshots_to_keep", INT, ([, ref]) => ref.minSnapshotsToKeep],
        ["max_snapshot_age_in_ms", LONG, ([, ref]) => ref.maxSnapshotAgeMs],
      ],
    ),
  files: files(() => true),
  data_files: files(({ content }) => content === "data"),
  delete_files: files(({ content }) => content !== "data"),
  manifests,
  partitions,
  columns: ({ metadata }) => inspectColumns(metadata.schema.fields),
  properties: ({ metadata }) => inspectProperties(metadata.properties),
  detail,
});
