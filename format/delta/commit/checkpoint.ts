// Writes a classic checkpoint, which every protocol allows, through DuckDB.
import { readFile } from "node:fs/promises";
import { UNCANCELLABLE } from "../../base/concurrency";
import { type Json, type JsonObject, isArray, isObject, printJson } from "../../base/json";
import { overwriteFile } from "../../common/commit/publish";
import { withFreshIds } from "../../common/schema/edits";
import { BOOLEAN, INT, LONG, STRING, listOf, mapOf, structOf } from "../../common/views";
import { copyRows, loadRows, openSession } from "../../engine";
import { type DataType, type Field, type Value, childrenOf, isNested } from "../../model/schema";
import type { Action, LogFile, TableMetadata } from "../log/actions";
import { hintFile, logFile } from "../log/listing";
import { protocolToJson } from "../log/protocol";
import type { Log, Snapshot } from "../log/replay";
import { physicalName } from "../log/schema";
import { tombstoneRetentionMs } from "../log/table-properties";
import { boundFromJson, partitionValue, statisticsOf } from "../log/values";

type Members = Readonly<Record<string, DataType | undefined>>;

/** Parquet has no empty structs, so one with no members is left out. */
function struct(members: Members): DataType | undefined {
  const present = Object.entries(members).filter(
    (entry): entry is [string, DataType] => entry[1] !== undefined,
  );
  return present.length === 0 ? undefined : structOf(present);
}

const STRING_MAP = mapOf(STRING, STRING);
const FILE_MEMBERS: Members = {
  path: STRING,
  partitionValues: STRING_MAP,
  size: LONG,
  dataChange: BOOLEAN,
  deletionVector: struct({
    storageType: STRING,
    pathOrInlineDv: STRING,
    offset: INT,
    sizeInBytes: INT,
    cardinality: LONG,
  }),
  baseRowId: LONG,
  defaultRowCommitVersion: LONG,
};

/** A struct in the shape of `fields`, under their physical names, as statistics and partition values have. */
function physicalStruct(
  fields: readonly Field[],
  metadata: TableMetadata,
  leafOf: (type: DataType) => DataType | undefined,
): DataType | undefined {
  const typeOf = ({ type }: Field): DataType | undefined =>
    type.kind === "struct" ? physicalStruct(type.fields, metadata, leafOf) : leafOf(type);
  return struct(
    Object.fromEntries(fields.map((field) => [physicalName(field, metadata.mapping), typeOf(field)])),
  );
}

function parsedMembers(metadata: TableMetadata): Members {
  const data = metadata.fields.filter((field) => !metadata.partitionFields.includes(field));
  const bounds = physicalStruct(data, metadata, (type) =>
    isNested(type) || ["binary", "boolean", "variant", "unknown"].includes(type.kind) ? undefined : type,
  );
  return {
    partitionValues_parsed: physicalStruct(metadata.partitionFields, metadata, (type) => type),
    stats_parsed: struct({
      numRecords: LONG,
      minValues: bounds,
      maxValues: bounds,
      nullCount: physicalStruct(data, metadata, () => LONG),
      tightBounds: BOOLEAN,
    }),
  };
}

function checkpointType(metadata: TableMetadata): DataType | undefined {
  const setting = (form: string): string | undefined =>
    metadata.configuration.get(`delta.checkpoint.writeStatsAs${form}`)?.toLowerCase();
  const hasJsonStats = setting("Json") !== "false";
  // Spark writes struct statistics by default, so a table that turns JSON statistics off relies on them.
  const parsed =
    setting("Struct") === "true" || (!hasJsonStats && setting("Struct") !== "false")
      ? parsedMembers(metadata)
      : {};
  return struct({
    txn: struct({ appId: STRING, version: LONG, lastUpdated: LONG }),
    add: struct({
      ...FILE_MEMBERS,
      modificationTime: LONG,
      tags: STRING_MAP,
      clusteringProvider: STRING,
      stats: hasJsonStats ? STRING : undefined,
      ...parsed,
    }),
    remove: struct({ ...FILE_MEMBERS, deletionTimestamp: LONG, extendedFileMetadata: BOOLEAN }),
    metaData: struct({
      id: STRING,
      name: STRING,
      description: STRING,
      format: struct({ provider: STRING, options: STRING_MAP }),
      schemaString: STRING,
      partitionColumns: listOf(STRING),
      configuration: STRING_MAP,
      createdTime: LONG,
    }),
    protocol: struct({
      minReaderVersion: INT,
      minWriterVersion: INT,
      readerFeatures: listOf(STRING),
      writerFeatures: listOf(STRING),
    }),
    domainMetadata: struct({ domain: STRING, configuration: STRING, removed: BOOLEAN }),
  });
}

function valueOf(type: DataType, json: Json | undefined): Value {
  if (json === undefined || json === null) return null;
  if (type.kind === "list")
    return isArray(json) ? json.map((item) => valueOf(type.element.type, item)) : null;
  if (type.kind === "binary" && typeof json === "string") return Buffer.from(json);
  if (!isNested(type)) return boundFromJson(type, json) ?? null;
  if (!isObject(json)) return null;
  if (type.kind === "map")
    return Object.entries(json).map(([key, item]) => [key, valueOf(type.value.type, item)]);
  return type.fields.map((field) =>
    valueOf(field.type, Object.hasOwn(json, field.name) ? json[field.name] : null),
  );
}

function addOf(file: LogFile, metadata: TableMetadata): JsonObject {
  const statistics = statisticsOf(file);
  const stored = isObject(file.native.partitionValues) ? file.native.partitionValues : {};
  const nonNull = metadata.partitionFields
    .filter((field) => (partitionValue(file, field, metadata) ?? null) !== null)
    .map((field) => physicalName(field, metadata.mapping));
  return {
    ...file.native,
    dataChange: false,
    partitionValues: stored,
    partitionValues_parsed: Object.fromEntries(nonNull.map((name) => [name, stored[name]])),
    ...(Object.keys(statistics).length === 0
      ? {}
      : { stats: printJson(statistics), stats_parsed: statistics }),
  };
}

function checkpointActions(snapshot: Snapshot): Action[] {
  const { protocol, metadata, files, tombstones, transactions, domains } = snapshot;
  const oldest = Date.now() - tombstoneRetentionMs(metadata);
  const unexpired = [...tombstones.values()].filter(
    ({ native }) => Number(native.deletionTimestamp ?? 0) >= oldest,
  );
  return [
    { protocol: protocolToJson(protocol) },
    { metaData: { configuration: {}, partitionColumns: [], ...metadata.native } },
    ...[...transactions.values()].map((txn) => ({ txn })),
    ...[...domains.values()].map((domainMetadata) => ({ domainMetadata })),
    ...[...files.values()].map((file) => ({ add: addOf(file, metadata) })),
    ...unexpired.map(({ native }) => ({ remove: { ...native, dataChange: false } })),
  ];
}

/** Returns false if the version has a classic checkpoint already. */
export async function writeCheckpoint(
  { storage, root }: Pick<Log, "storage" | "root">,
  snapshot: Snapshot,
): Promise<boolean> {
  let lastId = 0;
  const fields = withFreshIds(childrenOf(checkpointType(snapshot.metadata) ?? STRING), () => ++lastId);
  const actions = checkpointActions(snapshot);
  // The commit has landed, so there is nothing left to cancel.
  await using session = await openSession(UNCANCELLABLE);
  const rows = actions.map((action) => fields.map(({ name, type }) => valueOf(type, action[name])));
  const options = { fields, storesId: () => false, codec: "snappy", targetBytes: Infinity } as const;
  const table = await loadRows(session, fields, rows);
  const bytes = await readFile(await copyRows(session, `FROM ${table}`, options));

  const { version, files } = snapshot;
  if (!(await storage.create(logFile(root, version, "checkpoint.parquet"), bytes))) return false;
  const hint = { version, size: actions.length, sizeInBytes: bytes.length, numOfAddFiles: files.size };
  // Readers can find the checkpoint without the hint, so a failure is ignored.
  await overwriteFile(storage, hintFile(root), `${printJson(hint)}\n`).catch(() => undefined);
  return true;
}
