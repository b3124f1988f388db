// Expiry commits first. Then it deletes what the preview listed and no snapshot of the reloaded table reaches.
import { instantText } from "../../../base/display";
import { TableError, asTableError, invalid } from "../../../base/errors";
import type { FileUsage } from "../../../common/cleanup/file-usage";
import { checkedFileUsage } from "../../../common/cleanup/guards";
import { type Handled, deleteFiles, unfinishedBy } from "../../../common/cleanup/removal";
import { alsoPreviewed, amountText } from "../../../common/cleanup/plan";
import type { OperationOf } from "../../../model/operation";
import { type Outcome, type Plan, unchangedPlan } from "../../../model/plan";
import type { Work } from "../../../model/work";
import { type Attempt, applyIntent } from "../../commit/apply";
import type { CommitBase } from "../../commit/plans";
import { agedRefs } from "../../metadata/retention";
import type { TableSource } from "../../metadata/source";
import { readLiveFiles } from "../../scan/live-files";
import { chooseGroups, compactionOptions } from "../compaction/groups";
import { type Expiry, ensureExpirable, expiryOf, updatesOf } from "./expired-snapshots";
import { lossText, previewOf, resultOf } from "./expiry-preview";
import { expiryKeepsUntil } from "./folder";
import { ensureMayClean, lookAt, usesOf } from "./listing";
import { type ReachableFiles, reachOf } from "./reachable-files";

const KIND = "expire-snapshots";

/** Damage that only the expiring snapshots have must not keep them for ever. It does stop every deletion. */
async function reachDespiteDamage(
  source: TableSource,
  expiry: Expiry,
  work: Work,
): Promise<ReachableFiles & { damage?: string }> {
  try {
    return await reachOf(source, work, expiry.keptUntil);
  } catch (error) {
    if (!(error instanceof TableError) || !["not-found", "corrupt"].includes(error.code)) throw error;
    const lost = new Set(expiry.lost);
    const kept = [...source.metadata.snapshots.values()].filter((snapshot) => !lost.has(snapshot));
    return { ...(await reachOf(source, work, new Map(), kept)), damage: error.message };
  }
}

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
    const now = await lookAt(base, KIND, work);
    if (now.source.metadata.uuid !== base.source.metadata.uuid)
      throw invalid("Another table has taken this one's place.", "Check the folder.");
    const { accounts } = await checkedFileUsage(now.look, await usesOf(now, work), 0);
    const files = alsoPreviewed(
      accounts.filter(({ use, isRemovable }) => use === undefined && isRemovable),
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
  const { look, ...base } = await lookAt(opened, KIND, work);
  const { source } = base;
  const nowMs = Date.now();
  const policy = { nowMs, retainLast: change.retainLast, droppedRefs: agedRefs(source.metadata, nowMs) };
  ensureExpirable(source.metadata, change.snapshotIds ?? [], policy.droppedRefs);
  const { afterCompaction } = change;
  const expiry = expiryOf(source.metadata, change, {
    ...policy,
    awaitsCommit: afterCompaction !== undefined,
  });
  if (updatesOf(source, expiry).length === 0) {
    const summary = `No snapshot can expire: each is from ${instantText(expiry.cutoffMs)} or later, or is kept by a branch or tag.`;
    return unchangedPlan(summary, resultOf([], new Map()));
  }

  const { damage, ...reach } = await reachDespiteDamage(source, expiry, work);
  const { roles } = reach;
  const { accounts, warnings } = await checkedFileUsage(look, reach.uses, expiry.cutoffMs);
  const staying = afterCompaction && (await leftByCompaction(source, afterCompaction, work));
  const isFreed = (file: FileUsage): boolean =>
    expiryKeepsUntil(file) < expiry.cutoffMs && staying?.has(file.location) !== true;
  const files = damage === undefined ? accounts.filter(isFreed) : [];
  if (damage !== undefined)
    warnings.push(
      `${damage} Only expiring snapshots need it, so they go, but no file is deleted. Remove orphan files afterwards.`,
    );
  const previewed = new Set(expiry.lost.map(({ id }) => id));

  // Whatever has been committed since, only what both the preview and the newest settings give up is lost.
  function attemptOn(current: TableSource): Attempt {
    ensureMayClean(current, KIND);
    const droppedRefs = agedRefs(current.metadata, nowMs).filter(
      (name) =>
        policy.droppedRefs.includes(name) &&
        current.metadata.refs.get(name)?.snapshotId === source.metadata.refs.get(name)?.snapshotId,
    );
    const lost = expiryOf(current.metadata, change, { ...policy, droppedRefs }).lost.filter(({ id }) =>
      previewed.has(id),
    );
    const updates = updatesOf(current, { lost, droppedRefs });
    const summary =
      updates.length === 0
        ? "Each snapshot of the preview has since expired, or come to be kept."
        : `Expired ${lossText({ lost, droppedRefs })}.`;
    return { kind: "ready", updates, summary, result: resultOf([], roles) };
  }

  async function apply(applying: Work): Promise<Outcome> {
    const prepare = (): Promise<(current: TableSource) => Promise<Attempt>> =>
      Promise.resolve((current) => Promise.resolve(current).then(attemptOn));
    const outcome = await applyIntent(base.operations, source, { requirements: [], prepare }, applying);
    if (outcome.kind !== "committed" || files.length === 0) return outcome;
    const { done, failure, left } = await deleteUnused(base, files, applying);
    const unfinished = unfinishedBy(
      failure,
      left,
      "CALL system.remove_orphan_files('t') takes what is left.",
    );
    const summary = `${outcome.summary} Deleted ${amountText(done)}.`;
    return { kind: "committed", summary, result: resultOf(done, roles), ...(unfinished && { unfinished }) };
  }

  return {
    preview: previewOf(source, expiry, files, reach, warnings),
    expected: resultOf(files, roles),
    apply,
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
