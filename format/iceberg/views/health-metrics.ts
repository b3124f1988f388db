import type { TimeUnit } from "../../codec/partition-transforms";
import { groupBy, sumOf } from "../../base/collections";
import { mapConcurrently } from "../../base/concurrency";
import { present } from "../../base/errors";
import { SECONDS_PER_DAY } from "../../base/time";
import { comparisonSql } from "../../common/health/conditions";
import { portableArgument } from "../../sql/portable";
import { SMALL_FILE_SHARE } from "../../common/health/thresholds";
import {
  type CommitMetrics,
  type HealthMetrics,
  type PartitionMetrics,
  RECENT_COMMITS,
  type RowChangeMetrics,
} from "../../model/health-metrics";
import type { Work } from "../../model/work";
import { type DataType, type Scalar, fieldById, pathOf } from "../../model/schema";
import { ticksPerSecond } from "../../model/value";
import { joinLocation, parentLocation } from "../../storage/location";
import type { Manifest, ManifestEntry } from "../manifests/model";
import { readLiveEntries, readManifestList } from "../manifests/read";
import { listVersionedFiles } from "../metadata/file-names";
import {
  type Metadata,
  type PartitionField,
  type PartitionSpec,
  type Snapshot,
  ancestorsOf,
} from "../metadata/metadata";
import { type PartitionTuple, partitionText } from "../metadata/partitioning";
import { ORPHAN_AGE_MS, keptUntilOf, snapshotAgeMs } from "../metadata/retention";
import { deletesOldMetadata, targetFileBytes, targetManifestBytes } from "../metadata/settings";
import { type TableSource, loggedFileNames, specWithId } from "../metadata/source";
import { summaryCount } from "../metadata/versions";
import { canTransform } from "../metadata/transforms";
import { type DeleteIndex, indexDeletes, partitionKeyOf } from "../scan/delete-index";
import { countFilesAndRows, rowsIn } from "../scan/live-files";

const DELETE_AFTER_COMMIT = "write.metadata.delete-after-commit.enabled";
const MODES = ["delete", "update", "merge"].map((command) => `write.${command}.mode`);

function callSql(procedure: string, ...named: readonly (string | false)[]): string {
  return `CALL system.${procedure}(${["table => 't'", ...named.filter(Boolean)].join(", ")})`;
}

function rewriteSql(where: string, option?: string): string {
  return callSql(
    "rewrite_data_files",
    option !== undefined && `options => map(${option})`,
    where !== "" && `where => ${portableArgument(where)}`,
  );
}

function setPropertiesSql(properties: readonly (readonly [string, string])[]): string {
  const pairs = properties.map(([key, value]) => `'${key}' = '${value}'`);
  return `ALTER TABLE t SET TBLPROPERTIES (${pairs.join(", ")})`;
}

/** The first value of a time partition, in the source column's type. */
function startOf(unit: TimeUnit, count: number, type: DataType): Scalar {
  if (unit === "hour") return BigInt(count) * 3600n * ticksPerSecond(type);
  const days = unit === "day" ? count : Date.UTC(1970, unit === "year" ? count * 12 : count) / 86_400_000;
  return type.kind === "date" ? days : BigInt(days) * SECONDS_PER_DAY * ticksPerSecond(type);
}

/** A bucket or truncate field adds no condition, so the result covers all of that field's partitions. */
function testsOf(
  metadata: Metadata,
  { sourceId, transform }: PartitionField,
  value: Scalar | null,
): string[] {
  const source = fieldById(metadata.schema.fields, sourceId);
  if (source === undefined || transform.kind === "void" || !canTransform(transform, source.field.type))
    return [];
  const { type } = source.field;
  const test = (operator: string, bound: Scalar | null): string[] =>
    comparisonSql(pathOf(source), type, operator, bound);
  const { kind } = transform;
  if (kind === "identity" || value === null) return test("=", value);
  if (kind === "bucket" || kind === "truncate" || kind === "unknown") return [];
  return [
    ...test(">=", startOf(kind, Number(value), type)),
    ...test("<", startOf(kind, Number(value) + 1, type)),
  ];
}

/** A SQL condition for the rows of one partition. */
function partitionCondition(metadata: Metadata, spec: PartitionSpec, tuple: PartitionTuple): string {
  return spec.fields.flatMap((field, index) => testsOf(metadata, field, tuple[index] ?? null)).join(" AND ");
}

function partitionsOf(
  source: TableSource,
  data: readonly ManifestEntry[],
  index: DeleteIndex,
): { partitions: PartitionMetrics[]; applied: ManifestEntry[] } {
  const applied = new Set<ManifestEntry>();
  const tableRows = rowsIn(data);
  const partitions = [...groupBy(data, partitionKeyOf).values()].map((entries) => {
    const { counts, deletes } = countFilesAndRows(entries, index, tableRows);
    for (const each of deletes) applied.add(each);
    const { specId, partition } = present(entries[0], "a file").file;
    const spec = specWithId(source, specId);
    return {
      ...counts,
      name: partitionText(source.metadata, spec, partition),
      where: partitionCondition(source.metadata, spec, partition),
      fileSizes: entries.map(({ file }) => file.sizeBytes),
    };
  });
  return { partitions, applied: [...applied] };
}

function rowChangeOf(snapshot: Snapshot): RowChangeMetrics | undefined {
  const count = (key: string): number => summaryCount(snapshot, key) ?? 0;
  if (!["overwrite", "delete"].includes(snapshot.summary.get("operation") ?? "")) return undefined;
  // A new deletion vector repeats the one that it replaces.
  const addedDeletes = count("added-position-deletes") - count("removed-position-deletes");
  if (addedDeletes > 0) return { mode: "merge-on-read", changedRows: addedDeletes, copiedRows: 0 };
  const isReload =
    snapshot.summary.get("replace-partitions") === "true" ||
    (count("deleted-data-files") > 1 && count("added-data-files") === count("total-data-files"));
  const [added, deleted] = [count("added-records"), count("deleted-records")];
  if (isReload || added === 0 || deleted === 0) return undefined;
  return {
    mode: "copy-on-write",
    changedRows: Math.abs(deleted - added),
    copiedRows: Math.min(added, deleted),
  };
}

function commitMetrics(snapshot: Snapshot): CommitMetrics {
  const dataFiles = summaryCount(snapshot, "total-data-files");
  const deleteFiles = summaryCount(snapshot, "total-delete-files") ?? 0;
  return {
    totals: dataFiles === undefined ? undefined : { dataFiles, deleteFiles },
    change: rowChangeOf(snapshot),
  };
}

function writeModeOf({ properties, formatVersion }: Metadata): HealthMetrics["writeMode"] {
  const mergeOnRead = MODES.filter((key) => properties.get(key)?.toLowerCase() === "merge-on-read");
  // If the three modes differ, someone chose them on purpose, so give no advice.
  if (formatVersion < 2 || (mergeOnRead.length > 0 && mergeOnRead.length < MODES.length)) return undefined;
  const [mode, other] =
    mergeOnRead.length > 0
      ? (["merge-on-read", "copy-on-write"] as const)
      : (["copy-on-write", "merge-on-read"] as const);
  return { mode, fix: setPropertiesSql(MODES.map((key) => [key, other])) };
}

function manifestsNeeded({ metadata }: TableSource, manifests: readonly Manifest[]): number {
  const target = targetManifestBytes(metadata);
  const groups = [...groupBy(manifests, ({ specId, content }) => `${specId} ${content}`).values()];
  return sumOf(groups, (group) => Math.ceil(sumOf(group, ({ sizeBytes }) => sizeBytes) / target));
}

function snapshotsOf(metadata: Metadata): HealthMetrics["snapshots"] {
  const nowMs = Date.now();
  const keptUntil = keptUntilOf(metadata, { nowMs, droppedRefs: [] });
  const timestamp = (ms: number): string => new Date(ms).toISOString().replace(/T(.*)Z/, " $1");
  return {
    times: [...keptUntil.values()].filter((time) => time < Infinity).sort((left, right) => right - left),
    keptSinceMs: nowMs - snapshotAgeMs(metadata, nowMs),
    expire: (ms) =>
      callSql("expire_snapshots", ms !== undefined && `older_than => TIMESTAMP '${timestamp(ms)}'`),
  };
}

/** A metadata file is stale when it has left the metadata log and is old enough for orphan removal. */
async function metadataFilesOf(
  source: TableSource,
  signal: AbortSignal,
): Promise<Pick<HealthMetrics, "keptMetadataFiles" | "staleMetadataFiles">> {
  const { storage, metadata, metadataFile } = source;
  const folder = parentLocation(metadataFile);
  const files = await listVersionedFiles(storage, folder);
  const logged = loggedFileNames(source);
  const unlogged = await mapConcurrently(
    files.filter(({ name }) => !logged.has(name)),
    signal,
    ({ name }) => storage.stat(joinLocation(folder, name)),
  );
  const stale = unlogged.filter((info) => info !== undefined && info.modifiedMs < Date.now() - ORPHAN_AGE_MS);
  return {
    keptMetadataFiles: deletesOldMetadata(metadata)
      ? undefined
      : { count: files.length, fix: setPropertiesSql([[DELETE_AFTER_COMMIT, "true"]]) },
    staleMetadataFiles: { count: stale.length, fix: callSql("remove_orphan_files") },
  };
}

export async function healthMetricsOf(source: TableSource, { signal, report }: Work): Promise<HealthMetrics> {
  const { metadata } = source;
  const snapshot = metadata.currentSnapshot;
  report({ message: "Reading manifests" });
  const manifests = await readManifestList(source, snapshot, signal);
  const entries = (await mapConcurrently(manifests, signal, (each) => readLiveEntries(source, each))).flat();
  const data = entries.filter(({ file }) => file.content === "data");
  const deletes = entries.filter(({ file }) => file.content !== "data");
  const index = indexDeletes(source, deletes);
  const { partitions, applied } = partitionsOf(source, data, index);
  // Misplaced deletes do not count as dangling: the linter reports them, and compaction does not drop them.
  const misplaced = deletes.length === 0 ? [] : data.flatMap(index.misplacedFor);

  return {
    targetFileBytes: targetFileBytes(metadata),
    smallFileBytes: targetFileBytes(metadata) * SMALL_FILE_SHARE,
    deleteNoun: "delete file",
    isDeletedEstimate: applied.some((each) => index.targetOf(each) === undefined),
    whole: {
      dataFiles: data.length,
      deleteFiles: applied.length,
      rows: rowsIn(data),
      deletedRows: Math.min(rowsIn(data), rowsIn(applied)),
    },
    partitions,
    recent: ancestorsOf(metadata, snapshot).slice(0, RECENT_COMMITS).map(commitMetrics),
    writeMode: writeModeOf(metadata),
    compact: (where) => rewriteSql(where),
    applyDeletes: (where) => rewriteSql(where, "'delete-file-threshold', '1'"),
    removeOrphans: callSql("remove_orphan_files"),
    danglingDeletes: {
      count: deletes.length - new Set([...applied, ...misplaced]).size,
      fix: rewriteSql("", "'remove-dangling-deletes', 'true'"),
    },
    oldSpecFiles: {
      count: data.filter(({ file }) => file.specId !== metadata.spec.id).length,
      fix: rewriteSql(""),
    },
    manifests: {
      count: manifests.length,
      needed: manifestsNeeded(source, manifests),
      fix: callSql("rewrite_manifests"),
    },
    snapshots: snapshotsOf(metadata),
    ...(await metadataFilesOf(source, signal)),
  };
}
