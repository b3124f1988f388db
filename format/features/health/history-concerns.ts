// The checks of a table's past: its trends, its habits, and what its commits have left behind.
import { sumOf } from "../../base/collections";
import { countText, numberText } from "../../base/display";
import type { FileCounts, RowChange, HealthMetrics } from "../../model/health-metrics";
import type { Concern } from "./concern";

const FEWEST_RISES = 5;
const LEAST_GROWTH = 1.2;
const MOST_SNAPSHOTS = 100;
const MOST_METADATA_FILES = 100;

/** Copying suits a change that touches much of what it rewrites, and marking one that touches little. */
const SMALL_CHANGE = 0.1;
const LARGE_CHANGE = 0.2;
const FEWEST_SMALL_CHANGES = 5;
const FEWEST_LARGE_CHANGES = 3;

/** Tells of the unbroken climb that ends at the current version, if it is long and steep enough. */
function climbText({ recent }: HealthMetrics, countOf: (totals: FileCounts) => number): string | undefined {
  const counts: number[] = [];
  for (const { totals } of recent) {
    if (totals === undefined || countOf(totals) > (counts.at(-1) ?? Infinity)) break;
    counts.push(countOf(totals));
  }
  const [now = 0, before = 0] = [counts[0], counts.at(-1)];
  if (new Set(counts).size <= FEWEST_RISES || now < before * LEAST_GROWTH) return undefined;
  return `from ${numberText(before)} to ${numberText(now)} in ${countText(counts.indexOf(before), "commit")}`;
}

function* trends(vitals: HealthMetrics, hasSmallFiles: boolean): Generator<Concern> {
  const hasDeletes = vitals.whole.deleteFiles > 0;
  const deletes = climbText(vitals, ({ deleteFiles }) => deleteFiles);
  if (deletes !== undefined && hasDeletes) {
    yield {
      rule: "delete-files-rising",
      severity: "warning",
      title: `Deletes rose ${deletes}`,
      message: `The number of ${vitals.deleteNoun}s rose ${deletes}, and never fell. Reads get slower until they are applied.`,
      fix: vitals.applyDeletes(""),
    };
  }
  const files = climbText(vitals, ({ dataFiles, deleteFiles }) => dataFiles + deleteFiles);
  // A table that gains files of a good size is only growing.
  if (files !== undefined && (hasDeletes || hasSmallFiles)) {
    yield {
      rule: "files-to-open-rising",
      severity: "info",
      title: `Files to open rose ${files}`,
      message: `The number of files that a full scan opens rose ${files}, and never fell. Nothing seems to be compacting the table.`,
      fix: hasDeletes ? vitals.applyDeletes("") : vitals.compact(""),
    };
  }
}

function* habits({ writeMode, recent, whole }: HealthMetrics): Generator<Concern> {
  if (writeMode === undefined) return;
  const changes = recent.flatMap(({ change }) => (change?.mode === writeMode.mode ? [change] : []));
  const isCopying = writeMode.mode === "copy-on-write";
  const isIllSuited = ({ changedRows, copiedRows }: RowChange): boolean =>
    isCopying
      ? changedRows < SMALL_CHANGE * copiedRows
      : changedRows > LARGE_CHANGE * (whole.rows - whole.deletedRows);
  const unsuited = changes.filter(isIllSuited);
  const fewest = isCopying ? FEWEST_SMALL_CHANGES : FEWEST_LARGE_CHANGES;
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

function* snapshotCount({ snapshots }: HealthMetrics): Generator<Concern> {
  if (snapshots === undefined || snapshots.times.length <= MOST_SNAPSHOTS) return;
  const { times, keptSinceMs, expire } = snapshots;
  const young = times.filter((time) => time >= keptSinceMs).length;
  const keep = MOST_SNAPSHOTS / 2;
  const beyond = ` ${numberText(young)} are within the table's retention, so the fix goes further, and keeps the newest ${keep}.`;
  yield {
    rule: "many-snapshots",
    // Maintenance keeps to the table's retention. Going beyond it is for the owner to choose.
    severity: young > MOST_SNAPSHOTS ? "info" : "warning",
    title: countText(times.length, "earlier snapshot"),
    message: `The table keeps ${countText(times.length, "snapshot")} that no tag or branch needs. Every query reads the list, and every commit rewrites it.${young > MOST_SNAPSHOTS ? beyond : ""}`,
    fix: young > MOST_SNAPSHOTS ? expire(times[keep - 1]) : expire(),
  };
}

function* metadataFiles(vitals: HealthMetrics): Generator<Concern> {
  const { keptMetadataFiles: kept, staleMetadataFiles: stale, commitsSinceCheckpoint: commits } = vitals;
  if (kept !== undefined && kept.count > MOST_METADATA_FILES) {
    yield {
      rule: "many-metadata-files",
      severity: "info",
      title: countText(kept.count, "metadata file"),
      message: `The table has ${countText(kept.count, "metadata file")}, and each commit adds one. The fix makes each commit delete the oldest one in the metadata log.`,
      fix: kept.fix,
    };
  }
  if (stale !== undefined && stale.count > MOST_METADATA_FILES) {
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

export function historyConcerns(vitals: HealthMetrics, hasSmallFiles: boolean): Concern[] {
  return [
    ...trends(vitals, hasSmallFiles),
    ...habits(vitals),
    ...snapshotCount(vitals),
    ...metadataFiles(vitals),
  ];
}
