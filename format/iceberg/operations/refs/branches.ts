// fast_forward, cherrypick_snapshot and publish_changes, the ways to bring staged commits to a branch.
import { countText, listText } from "../../../base/display";
import { invalid, notFound } from "../../../base/errors";
import { inEditor } from "../../../base/remedy-actions";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import type { ResultSet } from "../../../model/result";
import type { Work } from "../../../model/work";
import type { NewFiles } from "../../../common/commit/new-files";
import { countsResult } from "../../../common/plans";
import { type Attempt, staleIfInvalid } from "../../commit/apply";
import { type CommitBase, type Edit, planOf } from "../../commit/plans";
import { headOf, newSnapshotId, previewUpdates, writeSnapshot } from "../../commit/snapshot-producer";
import { summaryOf } from "../../commit/summary";
import { moveBranch, moveMain } from "../../commit/updates";
import { MAIN_BRANCH, type Metadata, ancestorsOf } from "../../metadata/metadata";
import type { TableSource } from "../../metadata/source";
import { type CherryPick, STAGED_WAP_ID, resolvePick } from "./cherry-pick";
import { snapshotText } from "./refs";

export function fastForward(metadata: Metadata, { branch, to }: OperationOf<"fast-forward">): Edit {
  const ref = metadata.refs.get(to);
  const target = ref && metadata.snapshots.get(ref.snapshotId);
  if (target === undefined)
    throw notFound(`There is no branch or tag named ${to}.`, "SELECT * FROM t.refs lists them.");
  if (branch.trim() === "") throw invalid("A branch's name cannot be blank.", "Give it a name.");
  // As in Spark, a branch that does not exist is created.
  const head = metadata.refs.has(branch) ? headOf(metadata, branch) : undefined;
  const result = {
    columns: [
      { name: "branch_updated", type: "string" },
      { name: "previous_ref", type: "long" },
      { name: "updated_ref", type: "long" },
    ],
    rows: [[branch, head === undefined ? null : String(head.id), String(target.id)]],
  };
  if (head === target) return { updates: [], summary: `${branch} is already at ${to}.`, result };

  const ancestors = ancestorsOf(metadata, target);
  if (head !== undefined && !ancestors.includes(head)) {
    throw invalid(
      `${branch} cannot be fast-forwarded to ${to}, whose history does not include its snapshot ${head.id}.`,
      branch === MAIN_BRANCH
        ? "Bring the changes over one at a time, with CALL system.cherrypick_snapshot('t', id)."
        : "To give up its own commits, use ALTER TABLE t REPLACE BRANCH.",
      branch === MAIN_BRANCH ? inEditor("cherryPick", "Bring the changes over one at a time.") : undefined,
    );
  }
  const gained = head === undefined ? ancestors : ancestors.slice(0, ancestors.indexOf(head));
  return {
    updates: [moveBranch(metadata, branch, target.id)],
    summary: `${head === undefined ? `Create the branch ${branch} at` : `Fast-forward ${branch} to`} ${to}, snapshot ${target.id}.`,
    details: [`It gains ${countText(gained.length, "commit")}: ${listText(gained.map(snapshotText), 5)}.`],
    result,
  };
}

function pickResult({ snapshot, change }: CherryPick, newId: bigint): ResultSet {
  const currentId = change === undefined ? snapshot.id : newId;
  return countsResult({ source_snapshot_id: snapshot.id, current_snapshot_id: currentId });
}

function describePick({ metadata }: TableSource, pick: CherryPick, id: bigint): Edit {
  const { snapshot, change } = pick;
  return {
    updates:
      change === undefined
        ? [moveMain(metadata, snapshot.id)]
        : previewUpdates(metadata, id, summaryOf(metadata.currentSnapshot, change)),
    summary: `Cherry-pick snapshot ${snapshot.id} onto main.`,
    details: [
      `It is ${snapshotText(snapshot)}.`,
      change === undefined
        ? "It builds on the current snapshot, so main simply moves to it."
        : `A new snapshot adds its ${countText(change.added.length, "data file")} and removes ${countText(change.removed.length, "file")}. No rows are copied.`,
    ],
    result: pickResult(pick, id),
  };
}

export async function planCherryPick(
  base: CommitBase,
  { snapshotId }: OperationOf<"cherry-pick">,
  { signal }: Work,
): Promise<Plan> {
  const planned = await resolvePick(base.source, snapshotId, signal);
  const id = newSnapshotId(base.source.metadata);
  async function attempt(current: TableSource, files: NewFiles, work: Work): Promise<Attempt> {
    const pick =
      current === base.source
        ? planned
        : await resolvePick(current, snapshotId, work.signal).catch(staleIfInvalid);
    if ("reason" in pick) return pick;
    const { snapshot, change } = pick;
    return {
      kind: "ready",
      updates:
        change === undefined
          ? [moveMain(current.metadata, snapshot.id)]
          : await writeSnapshot(current, id, change, files, work.signal),
      summary: `Cherry-picked snapshot ${snapshot.id} onto main${change === undefined ? "" : `, as snapshot ${id}`}.`,
      result: pickResult(pick, id),
    };
  }
  return planOf(base, describePick(base.source, planned, id), {
    requirements: [],
    prepare: (_files, work) => (current, files) => attempt(current, files, work),
  });
}

export function planPublication(
  base: CommitBase,
  { wapId }: OperationOf<"publish-changes">,
  work: Work,
): Promise<Plan> {
  const snapshots = [...base.source.metadata.snapshots.values()];
  const [staged, ...others] = snapshots.filter(({ summary }) => summary.get(STAGED_WAP_ID) === wapId);
  if (staged === undefined) {
    const known = [
      ...new Set(snapshots.flatMap(({ summary }) => summary.get(STAGED_WAP_ID) ?? [])),
    ].reverse();
    throw notFound(
      `No snapshot was staged with the WAP id ${wapId}.`,
      known.length === 0
        ? "A writer stages one by setting spark.wap.id."
        : `The ids are ${listText(known, 5)}.`,
    );
  }
  if (others.length > 0)
    throw invalid(
      `The snapshots ${listText([staged, ...others].map(({ id }) => String(id)))} all have the WAP id ${wapId}, which can be published only once.`,
      "Choose one, with CALL system.cherrypick_snapshot('t', id).",
      inEditor("cherryPick", "Choose one of them."),
    );
  return planCherryPick(base, { kind: "cherry-pick", snapshotId: String(staged.id) }, work);
}
