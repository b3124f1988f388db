// The health checks of a table's history: trends, the write mode, and the metadata that commits accumulate.
import { sumOf } from "../../base/collections";
import { countText, numberText } from "../../base/display";
import type { FileCounts, RowChangeMetrics, HealthMetrics } from "../../model/health-metrics";
import type { HealthProblem } from "./problem";

const MIN_RISES = 5;
const MIN_GROWTH = 1.2;
const MAX_SNAPSHOTS = 100;
const MAX_METADATA_FILES = 100;

/** Copy-on-write suits a change to a large share of the rows, and merge-on-read one to a small share. */
const SMALL_CHANGE = 0.1;
const LARGE_CHANGE = 0.2;
const MIN_SMALL_CHANGES = 5;
const MIN_LARGE_CHANGES = 3;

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

export function checkHistory(metrics: HealthMetrics, hasSmallFiles: boolean): HealthProblem[] {
  return [
    ...trends(metrics, hasSmallFiles),
    ...writeModeFit(metrics),
    ...snapshotCount(metrics),
    ...metadataFiles(metrics),
  ];
}
