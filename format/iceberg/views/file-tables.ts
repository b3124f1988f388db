// The metadata tables with a row for each file: files, entries, and their variants.
import { mapConcurrently } from "../../base/concurrency";
import { unsupported } from "../../base/errors";
import {
  BINARY,
  INT,
  type InspectionColumn,
  type Inspector,
  LONG,
  STRING,
  deferredInspection,
  listOf,
  mapOf,
  nested,
  structOf,
} from "../../common/views";
import type { VersionSelector } from "../../model/operation";
import { type DataType, type Value, leafFields, nameOf } from "../../model/schema";
import { NULL_METRICS } from "../manifests/decode";
import {
  type ContentFile,
  ENTRY_STATUSES,
  FILE_CONTENTS,
  type Manifest,
  type ManifestEntry,
  type Metrics,
} from "../manifests/model";
import { readLiveEntries, readManifest } from "../manifests/read";
import type { Metadata } from "../metadata/metadata";
import { asWritten, retypedFinder } from "../metadata/retyped";
import type { TableSource } from "../metadata/source";
import { decodeBound } from "../metadata/values";
import { resolveVersion } from "../metadata/versions";
import { unifiedPartition } from "../scan/metadata-columns";
import { type ManifestReader, versionManifests } from "./manifest-tables";

type EntryColumn = InspectionColumn<ManifestEntry>;
type MetricsReader = (file: ContentFile) => Metrics;

/** Spark's columns that `SELECT *` leaves out of a version's files, unless the dialect is Spark's. */
const SELDOM_WANTED = ["first_row_id", "content_offset", "content_size_in_bytes", "readable_metrics"];

/** A row's columns are worked out one after another, so remembering one file decodes each only once. */
function metricsReader(): MetricsReader {
  let last: { file: ContentFile; metrics: Metrics } | undefined;
  return (file) => {
    if (last?.file !== file) last = { file, metrics: file.metrics() };
    return last.metrics;
  };
}

export function metadataAt({ metadata }: TableSource, at: VersionSelector | undefined): Metadata {
  return at === undefined ? metadata : asWritten(metadata, resolveVersion(metadata, at).snapshot);
}

export function partitionColumn<Item>(
  metadata: Metadata,
  fileOf: (item: Item) => ContentFile,
): InspectionColumn<Item>[] {
  const partition = unifiedPartition(metadata);
  return partition ? [["partition", partition.type, (item) => partition.valueOf(fileOf(item))]] : [];
}

/** `absent` stands for a map of metrics that the manifest does not have. */
function fileColumns(metadata: Metadata, metricsOf: MetricsReader, absent: Value): EntryColumn[] {
  const metric = (name: string, type: DataType, key: keyof Metrics): EntryColumn => [
    name,
    mapOf(INT, type),
    ({ file }) => (metricsOf(file)[key] === NULL_METRICS ? absent : [...metricsOf(file)[key]]),
  ];
  const retypedIn = retypedFinder(metadata);
  function partitioned({ file, snapshotId }: ManifestEntry): ContentFile {
    const retyped = retypedIn(snapshotId);
    const spec = retyped.size === 0 ? undefined : metadata.specs.find(({ id }) => id === file.specId);
    const name = spec?.fields.map(({ sourceId }) => retyped.get(sourceId)).find(Boolean);
    if (name === undefined) return file;
    throw unsupported(
      `The type of ${name} has been replaced, so one column cannot hold the partitions of every snapshot.`,
      `Leave out the partition, or read t.files VERSION AS OF ${snapshotId}.`,
    );
  }
  return [
    ["content", INT, ({ file }) => FILE_CONTENTS.indexOf(file.content)],
    ["file_path", STRING, ({ file }) => file.path],
    ["file_format", STRING, ({ file }) => file.format.toUpperCase()],
    ["spec_id", INT, ({ file }) => file.specId],
    ...partitionColumn(metadata, partitioned),
    ["record_count", LONG, ({ file }) => file.recordCount],
    ["file_size_in_bytes", LONG, ({ file }) => file.sizeBytes],
    metric("column_sizes", LONG, "columnSizes"),
    metric("value_counts", LONG, "valueCounts"),
    metric("null_value_counts", LONG, "nullCounts"),
    metric("nan_value_counts", LONG, "nanCounts"),
    metric("lower_bounds", BINARY, "lowerBounds"),
    metric("upper_bounds", BINARY, "upperBounds"),
    ["key_metadata", BINARY, ({ file }) => file.keyMetadata],
    ["split_offsets", listOf(LONG), ({ file }) => file.splitOffsets],
    ["equality_ids", listOf(INT), ({ file }) => file.equalityIds],
    ["sort_order_id", INT, ({ file }) => file.sortOrderId],
    ["first_row_id", LONG, ({ file }) => file.firstRowId],
    ["referenced_data_file", STRING, ({ file }) => file.referencedDataFile],
    ["content_offset", LONG, ({ file }) => file.contentOffset],
    ["content_size_in_bytes", LONG, ({ file }) => file.contentSize],
  ];
}

/** A struct with the metrics of each column that holds single values, in the order of their full names. */
function readableMetrics(metadata: Metadata, metricsOf: MetricsReader): EntryColumn[] {
  const retypedIn = retypedFinder(metadata);
  const columns = leafFields(metadata.schema.fields)
    .filter(({ field }) => field.type.kind !== "variant")
    .map((leaf): EntryColumn => {
      const { id, type } = leaf.field;
      // The bounds of a shape are corners, and not values of its type.
      const boundType = type.kind === "geometry" || type.kind === "geography" ? BINARY : type;
      const bound = (bytes: Uint8Array | undefined): Value =>
        (bytes && decodeBound(boundType, bytes)) ?? null;
      const metricsType = structOf([
        ["column_size", LONG],
        ["value_count", LONG],
        ["null_value_count", LONG],
        ["nan_value_count", LONG],
        ["lower_bound", boundType],
        ["upper_bound", boundType],
      ]);
      function valueOf({ file, snapshotId }: ManifestEntry): Value {
        const { columnSizes, valueCounts, nullCounts, nanCounts, lowerBounds, upperBounds } = metricsOf(file);
        const counts = [columnSizes, valueCounts, nullCounts, nanCounts].map((each) => each.get(id) ?? null);
        if (retypedIn(snapshotId).has(id)) return [...counts, null, null];
        return [...counts, bound(lowerBounds.get(id)), bound(upperBounds.get(id))];
      }
      return [nameOf(leaf), metricsType, valueOf];
    })
    .sort(([left], [right]) => (left < right ? -1 : 1));
  return columns.length === 0 ? [] : [nested("readable_metrics", columns)];
}

/** The live files of some manifests. A file that several of them list has a row for each. */
export function filesTable(
  manifestsOf: ManifestReader,
  content?: Manifest["content"],
): Inspector<TableSource> {
  return (source, _, { at, dialect }) => {
    const readManifests = manifestsOf(source, at);
    const metadata = metadataAt(source, at);
    const isBrief = manifestsOf === versionManifests && dialect !== "spark";
    const metricsOf = metricsReader();
    return deferredInspection(
      async (signal) => {
        const manifests = (await readManifests(signal)).filter(
          (each) => each.content === (content ?? each.content),
        );
        return (await mapConcurrently(manifests, signal, (each) => readLiveEntries(source, each))).flat();
      },
      [...fileColumns(metadata, metricsOf, isBrief ? [] : null), ...readableMetrics(metadata, metricsOf)],
      isBrief ? SELDOM_WANTED : [],
    );
  };
}

/** Every entry of some manifests, those that mark a file as deleted included. */
export function entriesTable(manifestsOf: ManifestReader): Inspector<TableSource> {
  return (source, _, { at }) => {
    const readManifests = manifestsOf(source, at);
    const [metadata, metricsOf] = [metadataAt(source, at), metricsReader()];
    return deferredInspection<ManifestEntry>(
      async (signal) => {
        const read = await mapConcurrently(await readManifests(signal), signal, (each) =>
          readManifest(source, each),
        );
        return read.flatMap(({ entries }) => entries);
      },
      [
        ["status", INT, ({ status }) => ENTRY_STATUSES.indexOf(status)],
        ["snapshot_id", LONG, ({ snapshotId }) => snapshotId],
        ["sequence_number", LONG, ({ sequenceNumber }) => sequenceNumber],
        ["file_sequence_number", LONG, ({ fileSequenceNumber }) => fileSequenceNumber],
        nested("data_file", fileColumns(metadata, metricsOf, null)),
        ...readableMetrics(metadata, metricsOf),
      ],
    );
  };
}
