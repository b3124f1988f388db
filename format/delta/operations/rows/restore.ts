// RESTORE: a new version that has an earlier one's files, schema and properties.
import { printJson } from "../../../base/json";
import { countText, listText } from "../../../base/display";
import { invalid } from "../../../base/errors";
import { countsResult } from "../../../common/plans";
import { totalsFigures } from "../../../common/rows/figures";
import { ANY_ROW } from "../../../model/predicate";
import type { OperationOf } from "../../../model/operation";
import { type Plan, withRollbackTarget } from "../../../model/plan";
import { type Action, type LogFile, type TableMetadata, bytesOf, hasFile } from "../../log/actions";
import { operationOf, readCommits, resolveVersion, snakeCase, snapshotAt } from "../../log/history";
import { allFeatures } from "../../log/protocol";
import type { Snapshot } from "../../log/replay";
import { type DeltaSource, liveBytes } from "../../log/source";
import { statisticsOf } from "../../log/values";
import { ensureNotVacuumed } from "../../scan/scan";
import { totalsOf } from "../../views/totals";
import { metadataWith, planEdit, planOf } from "../../commit/plans";

/** These properties describe the log itself, which is not rolled back, so they keep their current values. */
const NEVER_RESTORED =
  /^delta\.(columnMapping\.maxColumnId|enableInCommitTimestamps|inCommitTimestampEnablement\w+)$/;
const COMMITS_NAMED = 5;

function missingFrom(snapshot: Snapshot, other: Snapshot): LogFile[] {
  return [...other.files.values()].filter((file) => !hasFile(snapshot.files, file));
}

function restoredConfiguration(current: TableMetadata, target: TableMetadata): Map<string, string> {
  const entries = (metadata: TableMetadata, isKept: boolean): [string, string][] =>
    [...metadata.configuration].filter(([key]) => NEVER_RESTORED.test(key) === isKept);
  return new Map([...entries(target, false), ...entries(current, true)]);
}

interface RestoreChanges {
  readonly restored: readonly LogFile[];
  readonly removed: readonly LogFile[];
  /** The actions that bring the restored files back. */
  readonly added: readonly Action[];
  readonly configuration: ReadonlyMap<string, string>;
  readonly changesMetadata: boolean;
}

/** The changes that turn `current` into `target`. Throws if no commit could do that. */
export function restoringChanges(current: Snapshot, target: Snapshot): RestoreChanges {
  if (target.metadata.mapping !== current.metadata.mapping) {
    throw invalid(
      `Version ${target.version} maps its columns differently, and that cannot be changed back.`,
      "Restore a later version, or copy its rows with INSERT OVERWRITE.",
    );
  }
  const listed = allFeatures(current.protocol);
  const dropped = target.protocol.writerFeatures.find(
    (name) => !listed.includes(name) && !listed.includes(`${name}-preview`),
  );
  if (dropped !== undefined) {
    throw invalid(
      `Version ${target.version} had the feature ${dropped}, which has since been dropped.`,
      "Restore a later version, or copy its rows with INSERT OVERWRITE.",
    );
  }
  const [restored, removed] = [missingFrom(current, target), missingFrom(target, current)];
  const configuration = restoredConfiguration(current.metadata, target.metadata);
  const shapeOf = (metadata: TableMetadata, properties = metadata.configuration): string =>
    printJson([
      metadata.native.schemaString ?? null,
      metadata.native.description ?? null,
      metadata.partitionFields.map(({ name }) => name),
      [...properties].sort(),
    ]);
  const changesMetadata = shapeOf(target.metadata, configuration) !== shapeOf(current.metadata);
  const added = restored.map((file) => {
    // The parsed fields belong only in a checkpoint.
    const { stats_parsed, partitionValues_parsed, ...add } = file.native;
    const stats = add.stats ?? (stats_parsed && printJson(statisticsOf(file)));
    return { add: { partitionValues: {}, ...add, stats, dataChange: true } };
  });
  return { restored, removed, added, configuration, changesMetadata };
}

export async function planRestore(
  source: DeltaSource,
  { to }: OperationOf<"roll-back">,
  signal: AbortSignal,
): Promise<Plan> {
  const current = source.snapshot;
  const target = await snapshotAt(source, await resolveVersion(source, to, signal));
  const { restored, removed, added, configuration, changesMetadata } = restoringChanges(current, target);
  await ensureNotVacuumed(source, target.version, restored, signal);
  if (restored.length + removed.length === 0 && !changesMetadata)
    return planEdit(source, `The table is already as it was at version ${target.version}.`);

  const later = source.listing.commits.filter((version) => version > target.version);
  const named = (await readCommits(source, later.slice(-COMMITS_NAMED).reverse(), signal)).map(
    (commit) => `${commit.version} (${operationOf(commit)})`,
  );
  const metrics = {
    tableSizeAfterRestore: liveBytes(target),
    numOfFilesAfterRestore: target.files.size,
    numRemovedFiles: removed.length,
    numRestoredFiles: restored.length,
    removedFilesSize: bytesOf(removed),
    restoredFilesSize: bytesOf(restored),
  };
  const counts = Object.entries(metrics).map(([name, count]) => [snakeCase(name), count] as const);
  const edit = {
    operation: "RESTORE",
    parameters: {
      version: String(target.version),
      timestamp: to.kind === "timestamp" ? to.timestamp : undefined,
    },
    metrics,
    metadata: changesMetadata ? metadataWith(target.metadata, { configuration }) : undefined,
    removed,
    added,
    summary: `Restore version ${target.version}.`,
    details: [
      `Brings back ${countText(restored.length, "file")} and removes ${removed.length}. No file is deleted, so this can be reversed until the table is vacuumed.`,
      ...(changesMetadata ? ["The schema and the properties go back too."] : []),
    ],
    warnings: [
      `${countText(later.length, "commit")} will be undone: ${listText(named)}${later.length > COMMITS_NAMED ? " and earlier" : ""}.`,
    ],
    result: countsResult(Object.fromEntries(counts)),
  };
  const plan = planOf(source, edit, {
    reads: ANY_ROW,
    async prepare(_files, work) {
      // VACUUM makes no commit, so no conflict would reveal that it has run since the preview.
      await ensureNotVacuumed(source, target.version, restored, work.signal);
      return { ...edit, summary: `Restored version ${target.version}.` };
    },
  });
  return withRollbackTarget(plan, String(target.version), totalsFigures(totalsOf(current), totalsOf(target)));
}
