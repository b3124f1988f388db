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
  deferredInspection,
  inspectColumns,
  inspection,
  inspectorOf,
  inspectProperties,
  instant,
  listOf,
  mapOf,
} from "../../common/views";
import type { MetadataTable } from "../../model/version";
import type { ContentFile, ManifestEntry } from "../manifests/model";
import { readSnapshotEntries } from "../manifests/read";
import { type Snapshot, ancestorsOf } from "../metadata/metadata";
import { activeFields, sortOrderText, sourceTermText } from "../metadata/partitioning";
import type { TableSource } from "../metadata/source";
import { resolveVersion, summaryCount } from "../metadata/versions";
import { partitionKeyOf } from "../scan/delete-index";
import { entriesTable, filesTable, partitionColumn } from "./file-tables";
import { asWritten } from "../metadata/retyped";
import { allManifestsTable, manifestsTable, reachableManifests, versionManifests } from "./manifest-tables";
import { positionDeletesTable } from "./position-deletes";

const partitions: Inspector<TableSource> = (source, _, { at, dialect }) => {
  const { snapshots } = source.metadata;
  const { snapshot } = resolveVersion(source.metadata, at);
  type Group = readonly ManifestEntry[];
  const anyFile = (group: Group): ContentFile => (group[0] as ManifestEntry).file;
  const total =
    (content: ContentFile["content"], amountOf: (file: ContentFile) => number) => (group: Group) =>
      sumOf(group, ({ file }) => (file.content === content ? amountOf(file) : 0));
  const lastCommit = (group: Group): Snapshot | undefined =>
    group
      .flatMap(({ snapshotId }) => snapshots.get(snapshotId) ?? [])
      .sort((left, right) => right.timestampMs - left.timestampMs)[0];
  const readGroups = async (signal: AbortSignal): Promise<Group[]> => [
    ...groupBy(await readSnapshotEntries(source, snapshot, signal), partitionKeyOf).values(),
  ];
  const partition = partitionColumn(asWritten(source.metadata, snapshot), anyFile);
  const specId: InspectionColumn<Group> = ["spec_id", INT, (group) => anyFile(group).specId];
  return deferredInspection<Group>(readGroups, [
    ...partition,
    ...(partition.length === 0 && dialect === "spark" ? [] : [specId]),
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

function snapshots({ metadata }: TableSource): MetadataTable {
  return inspection(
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
  );
}

function history({ metadata }: TableSource): MetadataTable {
  const main = new Set(ancestorsOf(metadata, metadata.currentSnapshot).map(({ id }) => id));
  return inspection(metadata.snapshotLog, [
    ["made_current_at", INSTANT, (entry) => instant(entry.timestampMs)],
    ["snapshot_id", LONG, (entry) => entry.snapshotId],
    ["parent_id", LONG, (entry) => metadata.snapshots.get(entry.snapshotId)?.parentId],
    ["is_current_ancestor", BOOLEAN, (entry) => main.has(entry.snapshotId)],
  ]);
}

function refs({ metadata }: TableSource): MetadataTable {
  return inspection(
    [...metadata.refs],
    [
      ["name", STRING, ([name]) => name],
      ["type", STRING, ([, ref]) => ref.type.toUpperCase()],
      ["snapshot_id", LONG, ([, ref]) => ref.snapshotId],
      ["max_reference_age_in_ms", LONG, ([, ref]) => ref.maxRefAgeMs],
      ["min_snapshots_to_keep", INT, ([, ref]) => ref.minSnapshotsToKeep],
      ["max_snapshot_age_in_ms", LONG, ([, ref]) => ref.maxSnapshotAgeMs],
    ],
  );
}

function metadataLogEntries(source: TableSource): MetadataTable {
  const { metadata } = source;
  const current = {
    timestampMs: metadata.lastUpdatedMs,
    file: source.pointer ?? source.metadataFile,
  };
  const entries = [...metadata.metadataLog, current].map((entry) => {
    const id = metadata.snapshotLog.findLast(
      ({ timestampMs }) => timestampMs <= entry.timestampMs,
    )?.snapshotId;
    return { ...entry, id, snapshot: id === undefined ? undefined : metadata.snapshots.get(id) };
  });
  return inspection(entries, [
    ["timestamp", INSTANT, ({ timestampMs }) => instant(timestampMs)],
    ["file", STRING, ({ file }) => file],
    ["latest_snapshot_id", LONG, ({ id }) => id],
    ["latest_schema_id", INT, ({ snapshot }) => snapshot?.schemaId],
    ["latest_sequence_number", LONG, ({ snapshot }) => snapshot?.sequenceNumber],
  ]);
}

/** The result of Spark's procedure ancestors_of. */
const ancestors: Inspector<TableSource> = ({ metadata }, _, { at }) =>
  inspection(ancestorsOf(metadata, resolveVersion(metadata, at).snapshot), [
    ["snapshot_id", LONG, ({ id }) => id],
    ["timestamp", LONG, ({ timestampMs }) => timestampMs],
  ]);

/** As in Spark, such a table takes AS OF any version that exists, and has the same rows whichever it is. */
function atAnyVersion(inspector: (source: TableSource) => MetadataTable): Inspector<TableSource> {
  return (source, _, { at }) => {
    resolveVersion(source.metadata, at);
    return inspector(source);
  };
}

export const inspect = inspectorOf<TableSource>(
  {
    all_files: filesTable(reachableManifests),
    all_data_files: filesTable(reachableManifests, "data"),
    all_delete_files: filesTable(reachableManifests, "deletes"),
    all_entries: entriesTable(reachableManifests),
    all_manifests: allManifestsTable,
    changes: async (...args) => (await import("../history/changelog")).changesTable(...args),
    columns: ({ metadata }) => inspectColumns(metadata.schema.fields),
    properties: ({ metadata }) => inspectProperties(metadata.properties),
    detail,
  },
  {
    snapshots: atAnyVersion(snapshots),
    history: atAnyVersion(history),
    refs: atAnyVersion(refs),
    metadata_log_entries: atAnyVersion(metadataLogEntries),
    ancestors,
    files: filesTable(versionManifests),
    data_files: filesTable(versionManifests, "data"),
    delete_files: filesTable(versionManifests, "deletes"),
    entries: entriesTable(versionManifests),
    manifests: manifestsTable,
    partitions,
    position_deletes: positionDeletesTable,
  },
);
