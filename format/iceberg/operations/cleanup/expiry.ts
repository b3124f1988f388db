// Expiry commits first. Then it reloads the table, and deletes the previewed files that are no longer reachable.
import { asTableError, invalid } from "../../../base/errors";
import type { FileUsage } from "../../../common/cleanup/file-usage";
import { checkedFileUsage } from "../../../common/cleanup/guards";
import { type Handled, deleteFiles, unfinishedBy } from "../../../common/cleanup/removal";
import { TABLE_REPLACED, alsoPreviewed, amountText } from "../../../common/cleanup/plan";
import { damageOf } from "../../../common/repair/repair";
import { changePlan } from "../../../common/plans";
import type { OperationOf } from "../../../model/operation";
import { type Outcome, type Plan, unchangedPlan } from "../../../model/plan";
import type { Work } from "../../../model/work";
import { type Attempt, commitWithRetries } from "../../commit/apply";
import type { CommitBase } from "../../commit/plans";
import { expiredRefs } from "../../metadata/retention";
import type { TableSource } from "../../metadata/source";
import { readLiveFiles } from "../../scan/live-files";
import { chooseGroups } from "../compaction/groups";
import { compactionOptions } from "../compaction/options";
import {
  type Expiry,
  ensureExpirable,
  expiredText,
  expiryOf,
  nothingExpiresText,
  previewOf,
  resultOf,
  updatesOf,
} from "./expired-snapshots";
import { ensureMayClean, listTable, latestUses } from "./listing";
import { type ReachableFiles, expiryKeepsUntil, reachableFiles } from "./reachable-files";

const KIND = "expire-snapshots";

/** If only expiring snapshots are damaged, they may still expire, but `damage` is set and no file may be deleted. */
async function reachableDespiteDamage(
  source: TableSource,
  expiry: Expiry,
  work: Work,
): Promise<ReachableFiles & { damage?: string }> {
  try {
    return await reachableFiles(source, work, expiry.keptUntil);
  } catch (error) {
    const damage = damageOf(error);
    const expired = new Set(expiry.expired);
    const kept = [...source.metadata.snapshots.values()].filter((snapshot) => !expired.has(snapshot));
    return { ...(await reachableFiles(source, work, new Map(), kept)), damage };
  }
}

/** The live data files that the compaction would not rewrite. */
async function leftByCompaction(
  source: TableSource,
  compact: Omit<OperationOf<"compact">, "kind">,
  { signal }: Work,
): Promise<Set<string>> {
  const { data, index } = await readLiveFiles(source, signal);
  const groups = chooseGroups(source.metadata, data, index, compactionOptions(source.metadata, compact));
  const rewritten = new Set(groups.flatMap(({ entries }) => entries));
  return new Set(data.filter((entry) => !rewritten.has(entry)).map(({ file }) => source.resolve(file.path)));
}

/** It never throws, since the commit has landed. */
async function deleteUnused(
  base: CommitBase,
  previewed: readonly FileUsage[],
  work: Work,
): Promise<Handled<FileUsage> & { left: number }> {
  try {
    const now = await listTable(base, KIND, work);
    if (now.source.metadata.uuid !== base.source.metadata.uuid)
      throw invalid(TABLE_REPLACED.reason, "Check the folder.");
    const { usages } = await checkedFileUsage(now.folder, await latestUses(now, work), 0);
    const files = alsoPreviewed(
      usages.filter(({ use, isRemovable }) => use === undefined && isRemovable),
      previewed,
    );
    const deleted = await deleteFiles(now.source.storage, files, work);
    return { ...deleted, left: files.length - deleted.done.length };
  } catch (error) {
    return { done: [], failure: asTableError(error), left: previewed.length };
  }
}

export async function planExpiry(
  opened: CommitBase,
  change: OperationOf<typeof KIND>,
  work: Work,
): Promise<Plan> {
  const { folder, ...base } = await listTable(opened, KIND, work);
  const { source } = base;
  const nowMs = Date.now();
  const policy = { nowMs, retainLast: change.retainLast, droppedRefs: expiredRefs(source.metadata, nowMs) };
  ensureExpirable(source.metadata, change.snapshotIds ?? [], policy.droppedRefs);
  const { afterCompaction } = change;
  const expiry = expiryOf(source.metadata, change, {
    ...policy,
    awaitsCommit: afterCompaction !== undefined,
  });
  if (updatesOf(source, expiry).length === 0)
    return unchangedPlan(nothingExpiresText(source.metadata, change, expiry, nowMs), resultOf([], new Map()));

  const reachable = await reachableDespiteDamage(source, expiry, work);
  const { roles, damage } = reachable;
  const { usages, warnings } = await checkedFileUsage(folder, reachable.uses, expiry.cutoffMs);
  const staying = afterCompaction && (await leftByCompaction(source, afterCompaction, work));
  const isFreed = (file: FileUsage): boolean =>
    expiryKeepsUntil(file) < expiry.cutoffMs && staying?.has(file.location) !== true;
  const files = damage === undefined ? usages.filter(isFreed) : [];
  if (damage !== undefined)
    warnings.push(
      `${damage} Only expiring snapshots need it, so they expire, but no file is deleted. Remove orphan files afterwards.`,
    );
  const previewed = new Set(expiry.expired.map(({ id }) => id));

  // Other writers may have committed since. Only what was previewed, and is still due to expire, expires.
  function attemptOn(current: TableSource): Attempt {
    ensureMayClean(current, KIND);
    const droppedRefs = expiredRefs(current.metadata, nowMs).filter(
      (name) =>
        policy.droppedRefs.includes(name) &&
        current.metadata.refs.get(name)?.snapshotId === source.metadata.refs.get(name)?.snapshotId,
    );
    const expired = expiryOf(current.metadata, change, { ...policy, droppedRefs }).expired.filter(({ id }) =>
      previewed.has(id),
    );
    const updates = updatesOf(current, { expired, droppedRefs });
    const summary =
      updates.length === 0
        ? "Every snapshot in the preview has since expired, or must now be kept."
        : `Expired ${expiredText({ expired, droppedRefs })}.`;
    return { kind: "ready", updates, summary, result: resultOf([], roles) };
  }

  async function apply(applying: Work): Promise<Outcome> {
    const pending = { requirements: [], prepare: () => attemptOn };
    const outcome = await commitWithRetries(base.operations, source, pending, applying);
    if (outcome.kind !== "committed" || files.length === 0) return outcome;
    const { done, failure, left } = await deleteUnused(base, files, applying);
    const unfinished = unfinishedBy(failure, left, "Remove orphan files to take the rest.");
    const summary = `${outcome.summary} Deleted ${amountText(done)}.`;
    return { kind: "committed", summary, result: resultOf(done, roles), ...(unfinished && { unfinished }) };
  }

  return changePlan(apply, resultOf(files, roles), previewOf(source, expiry, files, reachable, warnings));
}
