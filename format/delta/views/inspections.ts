// DESCRIBE HISTORY, DESCRIBE DETAIL and the rest, with the columns that Spark gives them.
import { sumOf } from "../../base/collections";
import { type Json, isArray, isObject, parseJson, printJson } from "../../base/json";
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
  structOf,
} from "../../common/views";
import { type Value, allFields, nameOf } from "../../model/schema";
import { qualifiedLocation } from "../../storage/location";
import { type LogFile, bytesOf } from "../log/actions";
import { type Commit, rawCommitTime, readCommits } from "../log/history";
import { allFeatures } from "../log/protocol";
import type { Snapshot } from "../log/replay";
import { physicalName } from "../log/schema";
import { type DeltaSource, liveBytes } from "../log/source";
import { groupByPartition, partitionValue, recordCount, textOf } from "../log/values";

const STRING_MAP = mapOf(STRING, STRING);

function textPairs(json: Json | undefined): Value {
  return isObject(json) ? Object.entries(json).map(([key, value]) => [key, textOf(value) ?? null]) : null;
}

function wholeNumber(json: Json | undefined): number | bigint | undefined {
  return typeof json === "number" || typeof json === "bigint" ? json : undefined;
}

function instantOf(json: Json | undefined): bigint | undefined {
  return typeof json === "number" ? instant(json) : undefined;
}

const history: Inspector<DeltaSource> = (source) => {
  const text = (name: string): InspectionColumn<Commit> => [name, STRING, ({ info }) => textOf(info[name])];
  const texts = (name: string, members: readonly string[]): InspectionColumn<Commit> => [
    name,
    structOf(members.map((member) => [member, STRING])),
    ({ info: { [name]: json } }) =>
      isObject(json) ? members.map((member) => textOf(json[member]) ?? null) : null,
  ];
  return deferredInspection(
    (signal) => readCommits(source, source.listing.commits.toReversed(), signal),
    [
      ["version", LONG, ({ version }) => version],
      ["timestamp", INSTANT, ({ timestampMs }) => instant(timestampMs)],
      text("userId"),
      text("userName"),
      text("operation"),
      ["operationParameters", STRING_MAP, ({ info }) => textPairs(info.operationParameters)],
      texts("job", ["jobId", "jobName", "jobRunId", "runId", "jobOwnerId", "triggerType"]),
      texts("notebook", ["notebookId"]),
      text("clusterId"),
      ["readVersion", LONG, ({ info }) => wholeNumber(info.readVersion)],
      text("isolationLevel"),
      [
        "isBlindAppend",
        BOOLEAN,
        ({ info }) => (typeof info.isBlindAppend === "boolean" ? info.isBlindAppend : null),
      ],
      ["operationMetrics", STRING_MAP, ({ info }) => textPairs(info.operationMetrics)],
      text("userMetadata"),
      text("engineInfo"),
    ],
  );
};

/** The table keeps them as paths of physical names, in a domain of its own. */
function clusteringColumns({ domains, metadata }: Snapshot): string[] {
  const stored = parseJson(textOf(domains.get("delta.clustering")?.configuration) ?? "{}");
  const paths =
    isObject(stored) && isArray(stored.clusteringColumns) ? stored.clusteringColumns.filter(isArray) : [];
  const names = new Map(
    allFields(metadata.fields).map((placed) => [
      printJson([...placed.ancestors, placed.field].map((field) => physicalName(field, metadata.mapping))),
      nameOf(placed),
    ]),
  );
  return paths.flatMap((path) => names.get(printJson(path)) ?? []);
}

const detail: Inspector<DeltaSource> = async (source) => {
  const { snapshot } = source;
  const { metadata, protocol } = snapshot;
  // Spark gives the file's time here, even when the commit holds a time of its own.
  const modifiedMs = (await rawCommitTime(source, snapshot.version, false)) || undefined;
  return inspection(
    [metadata.native],
    [
      ["format", STRING, () => "delta"],
      ["id", STRING, ({ id }) => textOf(id)],
      ["name", STRING, ({ name }) => textOf(name)],
      ["description", STRING, ({ description }) => textOf(description)],
      ["location", STRING, () => qualifiedLocation(source.root).replace("file:///", "file:/")],
      ["createdAt", INSTANT, ({ createdTime }) => instantOf(createdTime)],
      ["lastModified", INSTANT, () => instant(modifiedMs)],
      ["partitionColumns", listOf(STRING), () => metadata.partitionFields.map(({ name }) => name)],
      ["clusteringColumns", listOf(STRING), () => clusteringColumns(snapshot)],
      ["numFiles", LONG, () => snapshot.files.size],
      ["sizeInBytes", LONG, () => liveBytes(snapshot)],
      ["properties", STRING_MAP, () => [...metadata.configuration]],
      ["minReaderVersion", INT, () => protocol.readerVersion],
      ["minWriterVersion", INT, () => protocol.writerVersion],
      ["tableFeatures", listOf(STRING), () => allFeatures(protocol).sort()],
    ],
  );
};

function partitionColumn<Item>(
  { metadata }: Snapshot,
  fileOf: (item: Item) => LogFile,
): InspectionColumn<Item>[] {
  const fields = metadata.partitionFields;
  const valueOf = (item: Item): Value =>
    fields.map((field) => partitionValue(fileOf(item), field, metadata) ?? null);
  return fields.length === 0
    ? []
    : [["partition", structOf(fields.map(({ name, type }) => [name, type])), valueOf]];
}

/** Null if any of the files has no count. */
function totalRecords(files: readonly LogFile[]): number | null {
  const total = sumOf(files, (file) => recordCount(file) ?? NaN);
  return Number.isNaN(total) ? null : total;
}

export const inspect = inspectorOf<DeltaSource>({
  history,
  detail,
  files: ({ snapshot }) =>
    deferredInspection(
      () => Promise.resolve([...snapshot.files.values()]),
      [
        ["file_path", STRING, ({ location }) => location],
        ...partitionColumn(snapshot, (file: LogFile) => file),
        ["record_count", LONG, recordCount],
        ["deleted_record_count", LONG, ({ vector }) => vector?.cardinality ?? 0],
        ["file_size_in_bytes", LONG, ({ sizeBytes }) => sizeBytes],
        ["stats", STRING, ({ native }) => textOf(native.stats ?? native.stats_parsed)],
      ],
    ),
  partitions: ({ snapshot }) =>
    deferredInspection(
      () => Promise.resolve(groupByPartition(snapshot.files.values(), snapshot.metadata)),
      [
        ...partitionColumn(snapshot, (files: readonly LogFile[]) => files[0] as LogFile),
        ["record_count", LONG, totalRecords],
        ["deleted_record_count", LONG, (files) => sumOf(files, ({ vector }) => vector?.cardinality ?? 0)],
        ["file_count", INT, (files) => files.length],
        ["total_data_file_size_in_bytes", LONG, (files) => bytesOf(files)],
      ],
    ),
  transactions: ({ snapshot }) =>
    inspection(
      [...snapshot.transactions],
      [
        ["appId", STRING, ([id]) => id],
        ["version", LONG, ([, { version }]) => wholeNumber(version)],
        ["lastUpdated", INSTANT, ([, { lastUpdated }]) => instantOf(lastUpdated)],
      ],
    ),
  columns: ({ snapshot }) => inspectColumns(snapshot.metadata.fields),
  properties: ({ snapshot }) => inspectProperties(snapshot.metadata.configuration),
});
