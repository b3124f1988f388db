import { sumOf } from "../../base/collections";
import { mapConcurrently } from "../../base/concurrency";
import { present } from "../../base/errors";
import { isObject, numberDigits } from "../../base/json";
import { comparisonSql } from "../../common/health/conditions";
import {
  type CommitMetrics,
  type FileAndRowCounts,
  type FileCounts,
  type PartitionMetrics,
  RECENT_COMMITS,
  type RowChangeMetrics,
  type HealthMetrics,
} from "../../model/health-metrics";
import type { Work } from "../../model/work";
import { type Action, type LogFile, type TableMetadata, actionsOf, isActive } from "../log/actions";
import { logFile } from "../log/listing";
import { readActions } from "../log/replay";
import { DAY_MS, checkpointInterval, logRetentionMs, targetFileBytes } from "../log/table-properties";
import type { DeltaSource } from "../log/source";
import { TABLE_FEATURES } from "../log/table-features";
import {
  groupByPartition,
  partitionName,
  partitionOf,
  partitionValue,
  recordCount,
  zonelessText,
} from "../log/values";

export function fileAndRowCounts(files: readonly LogFile[]): FileAndRowCounts {
  return {
    dataFiles: files.length,
    deleteFiles: files.filter(({ vector }) => vector !== undefined).length,
    rows: sumOf(files, (file) => recordCount(file) ?? file.vector?.cardinality ?? 0),
    deletedRows: sumOf(files, ({ vector }) => vector?.cardinality ?? 0),
  };
}

function partitionMetrics(files: readonly LogFile[], metadata: TableMetadata): PartitionMetrics {
  const first = present(files[0], "a file");
  const texts = partitionOf(first, metadata);
  const tests = metadata.partitionFields.flatMap((field) =>
    zonelessText(first, field, metadata) === undefined
      ? comparisonSql([field.name], field.type, "=", partitionValue(first, field, metadata) ?? null)
      : [],
  );
  return {
    ...fileAndRowCounts(files),
    name: partitionName(metadata, texts),
    where: tests.join(" AND "),
    fileSizes: files.map(({ sizeBytes }) => sizeBytes),
  };
}

function countsIn(actions: readonly Action[], kind: string): FileCounts {
  const files = actionsOf(actions, kind);
  return {
    dataFiles: files.length,
    deleteFiles: files.filter((file) => isObject(file.deletionVector)).length,
  };
}

function rowChangeIn(actions: readonly Action[]): RowChangeMetrics | undefined {
  const metrics = actionsOf(actions, "commitInfo")[0]?.operationMetrics;
  // Spark writes numTargetRowsCopied, and delta-rs num_copied_rows.
  const total = (name: RegExp): number =>
    sumOf(
      Object.entries(isObject(metrics) ? metrics : {}).filter(([key]) => name.test(key.replaceAll("_", ""))),
      ([, value]) => Number(typeof value === "string" ? value : numberDigits(value)) || 0,
    );
  const changedRows = total(/^num((deleted|updated)rows|targetrows(deleted|updated))$/i);
  const copiedRows = total(/^num(copiedrows|targetrowscopied)$/i);
  if (countsIn(actions, "add").deleteFiles > 0) return { mode: "merge-on-read", changedRows, copiedRows };
  return changedRows > 0 ? { mode: "copy-on-write", changedRows, copiedRows } : undefined;
}

/** The log has no totals, so they are computed backwards from the current ones. */
async function recentCommits(
  source: DeltaSource,
  now: FileCounts,
  { signal }: Work,
): Promise<CommitMetrics[]> {
  const { storage, root, listing, snapshot } = source;
  const versions = listing.commits
    .slice(-RECENT_COMMITS)
    .reverse()
    .filter((version, index) => version === snapshot.version - index);
  const commits = await mapConcurrently(versions, signal, async (version) => {
    const actions = await readActions(storage, logFile(root, version, "json"));
    return {
      added: countsIn(actions, "add"),
      removed: countsIn(actions, "remove"),
      change: rowChangeIn(actions),
    };
  });
  let before = now;
  return commits.map(({ added, removed, change }) => {
    const totals = before;
    before = {
      dataFiles: totals.dataFiles - added.dataFiles + removed.dataFiles,
      deleteFiles: totals.deleteFiles - added.deleteFiles + removed.deleteFiles,
    };
    return { totals, change };
  });
}

/** The commits before the newest checkpoint that is past the log's retention. */
async function staleCommits({ storage, root, listing, snapshot }: DeltaSource): Promise<number> {
  // Clean-up rounds its cutoff down to a whole day.
  const cutoffMs = Date.now() - logRetentionMs(snapshot.metadata) - DAY_MS;
  let start = 0;
  for (const { version } of listing.checkpoints.toReversed()) {
    if (((await storage.stat(logFile(root, version, "json")))?.modifiedMs ?? 0) > cutoffMs) break;
    start = version;
  }
  return listing.commits.filter((version) => version < start).length;
}

export async function healthMetricsOf(source: DeltaSource, work: Work): Promise<HealthMetrics> {
  const { metadata, files, version } = source.snapshot;
  const partitions = groupByPartition(files.values(), metadata).map((group) =>
    partitionMetrics(group, metadata),
  );
  const total = (key: keyof FileAndRowCounts): number => sumOf(partitions, (partition) => partition[key]);
  const counts = { dataFiles: total("dataFiles"), deleteFiles: total("deleteFiles") };
  const usesVectors = isActive(source.snapshot, "deletionVectors");
  const clause = (where: string): string => (where === "" ? "" : ` WHERE ${where}`);
  return {
    targetFileBytes: targetFileBytes(metadata),
    // OPTIMIZE never splits a file, so it can merge two only if they fit in one.
    smallFileBytes: targetFileBytes(metadata) / 2,
    deleteNoun: "deletion vector",
    isDeletedEstimate: [...files.values()].some((file) => file.vector && recordCount(file) === undefined),
    whole: { ...counts, rows: total("rows"), deletedRows: total("deletedRows") },
    partitions,
    recent: await recentCommits(source, counts, work),
    writeMode: {
      mode: usesVectors ? "merge-on-read" : "copy-on-write",
      fix: `ALTER TABLE t SET TBLPROPERTIES ('${TABLE_FEATURES.deletionVectors.property}' = '${String(!usesVectors)}')`,
    },
    compact: (where) => `OPTIMIZE t${clause(where)}`,
    applyDeletes: (where) => `REORG TABLE t${clause(where)} APPLY (PURGE)`,
    removeOrphans: "VACUUM t",
    staleMetadataFiles: { count: await staleCommits(source), fix: "CALL system.clean_log('t')" },
    commitsSinceCheckpoint: {
      count: version - (source.listing.checkpoints[0]?.version ?? 0),
      interval: checkpointInterval(metadata),
      fix: "CALL system.checkpoint('t')",
    },
  };
}
