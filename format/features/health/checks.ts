// The health checks: of a table's current files, of its trends and write mode, and of the metadata that commits leave.
import { sumOf } from "../../base/collections";
import { bytesText, countText, listText, numberText } from "../../base/display";
import {
  MIN_SMALL_FILES,
  deleteFileShare,
  deletedRowShare,
  hasManyDeleteFiles,
  hasManyDeletedRows,
  hasManyManifests,
} from "../../common/health/thresholds";
import type {
  FileAndRowCounts,
  FileCounts,
  HealthMetrics,
  PartitionMetrics,
  RowChangeMetrics,
} from "../../model/health-metrics";

/** Five small files are worth merging, but it takes many more to slow a query. */
const MANY_SMALL_FILES = 25;
const MAX_PARTITIONS_SHOWN = 20;
const MIN_RISES = 5;
const MIN_GROWTH = 1.2;
const MAX_SNAPSHOTS = 100;
const MAX_METADATA_FILES = 100;

/** Copy-on-write suits a change to a large share of the rows, and merge-on-read one to a small share. */
const SMALL_CHANGE = 0.1;
const LARGE_CHANGE = 0.2;
const MIN_SMALL_CHANGES = 5;
const MIN_LARGE_CHANGES = 3;

/** What a health check yields. `healthOf` adds the operations, and makes it a `HealthFinding`. */
export interface HealthProblem extends Advice {
  readonly rule: string;
  readonly severity: "warning" | "info";
  readonly partitions?: readonly (Advice & { readonly partition: string })[];
}

export interface Advice {
  /** A few words with the main figure, for a list. */
  readonly title: string;
  readonly message: string;
  /** The statement that fixes it, on the table `t`. */
  readonly fix: string;
}

interface PartitionCheck {
  readonly rule: string;
  /** Ranks the partitions that fail the check. It is 0 for one that passes. */
  readonly weigh: (partition: PartitionMetrics) => number;
  readonly isSerious: (flagged: readonly PartitionMetrics[]) => boolean;
  /** `counts` are those of one partition, or of the whole table. */
  readonly describe: (flagged: readonly PartitionMetrics[], counts: FileAndRowCounts) => Omit<Advice, "fix">;
  readonly fix: (where: string) => string;
}

function percentText(share: number): string {
  return `${Number((share * 100).toPrecision(3))}%`;
}

function byPartition(
  metrics: HealthMetrics,
  { rule, weigh, isSerious, describe, fix }: PartitionCheck,
): HealthProblem[] {
  const flagged = metrics.partitions
    .map((partition) => ({ partition, weight: weigh(partition) }))
    .filter(({ weight }) => weight > 0)
    .sort((left, right) => right.weight - left.weight)
    .map(({ partition }) => partition);
  if (flagged.length === 0) return [];
  const named = flagged.filter(({ name }) => name !== "");
  const names = named.map(({ name }) => name);
  const { title, message } = describe(flagged, metrics.whole);
  const where = ` Over the limit in ${countText(named.length, "partition")}: ${listText(names, 3)}.`;
  const partitions = named
    .slice(0, MAX_PARTITIONS_SHOWN)
    .map((each) => ({ partition: each.name, ...describe([each], each), fix: fix(each.where) }));
  const severity = isSerious(flagged) ? "warning" : "info";
  return [
    { rule, severity, title, message: message + (named.length > 0 ? where : ""), fix: fix(""), partitions },
  ];
}

function smallFiles(metrics: HealthMetrics): HealthProblem[] {
  const smallIn = ({ fileSizes }: PartitionMetrics): number[] =>
    fileSizes.filter((size) => size < metrics.smallFileBytes);
  return byPartition(metrics, {
    rule: "small-files",
    weigh: (partition) => Math.max(0, smallIn(partition).length - MIN_SMALL_FILES + 1),
    isSerious: (flagged) => flagged.flatMap(smallIn).length >= MANY_SMALL_FILES,
    describe(flagged, { dataFiles }) {
      const sizes = flagged.flatMap(smallIn);
      const average = bytesText(Math.round(sumOf(sizes, (size) => size) / sizes.length));
      return {
        title: countText(sizes.length, "small file"),
        message: `${numberText(sizes.length)} of ${countText(dataFiles, "data file")} are small enough to merge: ${average} on average, against a target of ${bytesText(metrics.targetFileBytes)}. A query pays for each file that it opens.`,
      };
    },
    fix: metrics.compact,
  });
}

function deletedRows(metrics: HealthMetrics): HealthProblem[] {
  const about = metrics.isDeletedEstimate ? "About " : "";
  return byPartition(metrics, {
    rule: "deleted-rows",
    weigh: (partition) => (hasManyDeletedRows(partition) ? partition.deletedRows : 0),
    isSerious: () => hasManyDeletedRows(metrics.whole),
    describe: (_flagged, counts) => ({
      title: `${about}${percentText(deletedRowShare(counts))} of rows deleted`,
      message: `${about}${numberText(counts.deletedRows)} of ${countText(counts.rows, "stored row")} (${percentText(deletedRowShare(counts))}) are deleted. Every query reads them and then drops them.`,
    }),
    fix: metrics.applyDeletes,
  });
}

function deleteFiles(metrics: HealthMetrics): HealthProblem[] {
  return byPartition(metrics, {
    rule: "delete-files",
    weigh: (partition) => (hasManyDeleteFiles(partition) ? partition.deleteFiles : 0),
    isSerious: () => hasManyDeleteFiles(metrics.whole),
    describe(_flagged, counts) {
      const title = `${countText(counts.deleteFiles, metrics.deleteNoun)} for ${countText(counts.dataFiles, "data file")}`;
      return {
        title,
        message: `${title} (${percentText(deleteFileShare(counts))}). Every query opens and merges them.`,
      };
    },
    fix: metrics.applyDeletes,
  });
}

function* metadataProblems(metrics: HealthMetrics): Generator<HealthProblem> {
  const { danglingDeletes, oldSpecFiles, manifests, whole } = metrics;
  if (danglingDeletes !== undefined && danglingDeletes.count > 0) {
    yield {
      rule: "dangling-deletes",
      severity: "info",
      title: countText(danglingDeletes.count, "dangling delete file"),
      message: `The table lists ${countText(danglingDeletes.count, "delete file")} that no data file needs. Engines still plan with them.`,
      fix: danglingDeletes.fix,
    };
  }
  if (oldSpecFiles !== undefined && oldSpecFiles.count > 0) {
    yield {
      rule: "old-spec-files",
      severity: "info",
      title: `${countText(oldSpecFiles.count, "file")} under an old partitioning`,
      message: `An earlier partitioning still holds ${numberText(oldSpecFiles.count)} of ${countText(whole.dataFiles, "data file")}. The current one cannot prune them.`,
      fix: oldSpecFiles.fix,
    };
  }
  if (manifests !== undefined && hasManyManifests(metrics)) {
    yield {
      rule: "many-manifests",
      severity: "warning",
      title: countText(manifests.count, "manifest"),
      message: `The current snapshot has ${countText(manifests.count, "manifest")}, where about ${numberText(manifests.needed)} would do. Planning a query may open each.`,
      fix: manifests.fix,
    };
  }
}

/** Describes the uninterrupted rise that ends at the current version, if it is long and steep enough. */
function riseText({ recent }: HealthMetrics, countOf: (totals: FileCounts) => number): string | undefined {
  const counts: number[] = [];
  for (const { totals } of recent) {
    if (totals === undefined || countOf(totals) > (counts.at(-1) ?? Infinity)) break;
    counts.push(countOf(totals));
  }
  const [now = 0, before = 0] = [counts[0], counts.at(-1)];
  if (new Set(counts).size <= MIN_RISES || now < before * MIN_GROWTH) return undefined;
  return `from ${numberText(before)} to ${numberText(now)} in ${countText(counts.indexOf(before), "commit")}`;
}

function* trends(metrics: HealthMetrics, hasSmallFiles: boolean): Generator<HealthProblem> {
  const hasDeletes = metrics.whole.deleteFiles > 0;
  const deletes = riseText(metrics, ({ deleteFiles }) => deleteFiles);
  if (deletes !== undefined && hasDeletes) {
    yield {
      rule: "delete-files-rising",
      severity: "warning",
      title: `Deletes rose ${deletes}`,
      message: `The number of ${metrics.deleteNoun}s rose ${deletes}, and never fell. Reads get slower until they are applied.`,
      fix: metrics.applyDeletes(""),
    };
  }
  const files = riseText(metrics, ({ dataFiles, deleteFiles }) => dataFiles + deleteFiles);
  // A table that gains files of a good size is only growing.
  if (files !== undefined && (hasDeletes || hasSmallFiles)) {
    yield {
      rule: "files-to-open-rising",
      severity: "info",
      title: `Files to open rose ${files}`,
      message: `The number of files that a full scan opens rose ${files}, and never fell. Nothing seems to be compacting the table.`,
      fix: hasDeletes ? metrics.applyDeletes("") : metrics.compact(""),
    };
  }
}

function* writeModeFit({ writeMode, recent, whole }: HealthMetrics): Generator<HealthProblem> {
  if (writeMode === undefined) return;
  const changes = recent.flatMap(({ change }) => (change?.mode === writeMode.mode ? [change] : []));
  const isCopying = writeMode.mode === "copy-on-write";
  const isIllSuited = ({ changedRows, copiedRows }: RowChangeMetrics): boolean =>
    isCopying
      ? changedRows < SMALL_CHANGE * copiedRows
      : changedRows > LARGE_CHANGE * (whole.rows - whole.deletedRows);
  const unsuited = changes.filter(isIllSuited);
  const fewest = isCopying ? MIN_SMALL_CHANGES : MIN_LARGE_CHANGES;
  if (unsuited.length < fewest || unsuited.length * 2 <= changes.length) return;
  const lately = `${numberText(unsuited.length)} of the last ${countText(recent.length, "commit")}`;
  const copied = sumOf(unsuited, ({ copiedRows }) => copiedRows);
  const changed = sumOf(unsuited, ({ changedRows }) => changedRows);
  yield {
    rule: "write-mode",
    severity: "info",
    title: isCopying ? "Frequent changes rewrite whole files" : "Large changes are left to readers",
    message: isCopying
      ? `${lately} rewrote files to update or delete rows, copying ${countText(copied, "row")}. Merge-on-read would write only what changes, if every reader of the table supports it.`
      : `${lately} each marked over a fifth of the rows as deleted, ${numberText(changed)} in all. Copy-on-write would cost little more, and leave readers nothing to merge.`,
    fix: writeMode.fix,
  };
}

function* snapshotCount({ snapshots }: HealthMetrics): Generator<HealthProblem> {
  if (snapshots === undefined || snapshots.times.length <= MAX_SNAPSHOTS) return;
  const { times, keptSinceMs, expire } = snapshots;
  const retained = times.filter((time) => time >= keptSinceMs).length;
  const keep = MAX_SNAPSHOTS / 2;
  const beyond = ` ${numberText(retained)} are within the table's retention, so the fix goes further, and keeps the newest ${keep}.`;
  yield {
    rule: "many-snapshots",
    // Maintenance keeps to the table's retention. Going beyond it is for the owner to choose.
    severity: retained > MAX_SNAPSHOTS ? "info" : "warning",
    title: countText(times.length, "earlier snapshot"),
    message: `The table keeps ${countText(times.length, "snapshot")} that no tag or branch needs. Every query reads the list, and every commit rewrites it.${retained > MAX_SNAPSHOTS ? beyond : ""}`,
    fix: retained > MAX_SNAPSHOTS ? expire(times[keep - 1]) : expire(),
  };
}

function* metadataFiles(metrics: HealthMetrics): Generator<HealthProblem> {
  const { keptMetadataFiles: kept, staleMetadataFiles: stale, commitsSinceCheckpoint: commits } = metrics;
  if (kept !== undefined && kept.count > MAX_METADATA_FILES) {
    yield {
      rule: "many-metadata-files",
      severity: "info",
      title: countText(kept.count, "metadata file"),
      message: `The table has ${countText(kept.count, "metadata file")}, and each commit adds one. The fix makes each commit delete the oldest one in the metadata log.`,
      fix: kept.fix,
    };
  }
  if (stale !== undefined && stale.count > MAX_METADATA_FILES) {
    yield {
      rule: "stale-metadata-files",
      severity: "info",
      title: countText(stale.count, "stale metadata file"),
      message: `${countText(stale.count, "metadata file")} are older than the history that the table keeps. They take space, and slow each listing.`,
      fix: stale.fix,
    };
  }
  if (commits !== undefined && commits.count > commits.interval) {
    yield {
      rule: "checkpoint-overdue",
      severity: commits.count > commits.interval * 10 ? "warning" : "info",
      title: `${countText(commits.count, "commit")} without a checkpoint`,
      message: `${countText(commits.count, "commit")} have no checkpoint, where the table expects one every ${numberText(commits.interval)}. Every reader replays them all.`,
      fix: commits.fix,
    };
  }
}

/** Warnings come first. */
export function checkHealth(metrics: HealthMetrics): HealthProblem[] {
  const small = smallFiles(metrics);
  return [
    ...small,
    ...deletedRows(metrics),
    ...deleteFiles(metrics),
    ...metadataProblems(metrics),
    ...trends(metrics, small.length > 0),
    ...writeModeFit(metrics),
    ...snapshotCount(metrics),
    ...metadataFiles(metrics),
  ].sort((left, right) => Number(right.severity === "warning") - Number(left.severity === "warning"));
}
