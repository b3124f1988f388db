// The rows that a change gains and loses by moving a branch to other files: a rollback, a fast-forward or a cherry-pick.
import { countText, bytesText } from "../../base/display";
import { asTableError } from "../../base/errors";
import { keyIdsOf } from "../../common/diff/rows";
import { type RowsByChange, withChangedRows } from "../../common/rows/changed-rows";
import { pairedChanges } from "../../common/rows/paired-rows";
import { type Session, countLiveRows, planInSession, rowsOfFiles } from "../../engine";
import type { ComparedColumns, FileDiff } from "../../model/history";
import type { OperationOf } from "../../model/operation";
import type { Plan } from "../../model/plan";
import { ANY_ROW } from "../../model/predicate";
import { withNotes } from "../../model/preview-notes";
import { knownRowCount } from "../../model/scan";
import type { Table } from "../../model/table";
import type { VersionRange } from "../../model/version";
import type { Work } from "../../model/work";

/** Such a change is instant, and a rollback is often urgent, so its preview reads no more than this. */
const MAX_BYTES_COMPARED = 512 * 1024 ** 2;

function isOneSided({ before, after }: FileDiff): boolean {
  return before.files.length === 0 || after.files.length === 0;
}

/** Why the rows are not compared, if they are not. Where files only come or only go, their metadata counts them. */
export function tooLargeText(difference: FileDiff): string | undefined {
  const files = [...difference.before.files, ...difference.after.files];
  const isCounted = isOneSided(difference) && files.every((file) => knownRowCount(file) !== undefined);
  if (isCounted || difference.bytes <= MAX_BYTES_COMPARED) return undefined;
  return `Listing them would read ${countText(files.length, "file")} (${bytesText(difference.bytes)}): see the diff of the two versions.`;
}

async function rowsOf(
  session: Session,
  columns: ComparedColumns,
  difference: FileDiff,
): Promise<RowsByChange> {
  const { fields } = columns;
  const { before, after } = difference;
  if (isOneSided(difference)) {
    const [change, side] =
      before.files.length === 0 ? (["inserted", after] as const) : (["deleted", before] as const);
    const counted = await countLiveRows(session, side, side.files);
    return { fields, [change]: rowsOfFiles(session, { ...side, fields }, counted) };
  }
  return { fields, ...(await pairedChanges(session, columns, difference, keyIdsOf(columns, undefined))) };
}

/** `plan` must hold nothing to dispose of. `difference` goes from the table as it is to the table afterwards. */
export function withMovedRows(
  plan: Plan,
  columns: ComparedColumns,
  difference: FileDiff,
  work: Work,
): Promise<Plan> {
  return planInSession(work, async (session) =>
    withChangedRows(plan, session, await rowsOf(session, columns, difference)),
  );
}

export type Publication = OperationOf<"fast-forward" | "cherry-pick" | "publish-changes">;

/** The commits that the branch gains, which the columns of Spark's result name. Undefined for a new branch. */
function gainedRange({ kind }: Publication, { expected }: Plan): VersionRange | undefined {
  const names = kind === "fast-forward" ? ["previous_ref", "updated_ref"] : ["source_snapshot_id"];
  const [from, to = from] = names.map(
    (name) => expected.rows[0]?.[expected.columns.findIndex((column) => column.name === name)],
  );
  if (typeof from !== "string" || typeof to !== "string") return undefined;
  return {
    from: { kind: "version", id: from },
    to: { kind: "version", id: to },
    includesFrom: kind !== "fast-forward",
  };
}

export async function withPublishedRows(
  plan: Plan,
  table: Table,
  change: Publication,
  work: Work,
): Promise<Plan> {
  const range = gainedRange(change, plan);
  if (range === undefined || !plan.preview.changesTable) return plan;
  const without = (reason: string): Plan =>
    withNotes(plan, { details: [`The rows that change are not shown. ${reason}`] });
  try {
    const comparison = await (await table.history()).compare(range, "current", work.signal);
    const difference = await comparison.differ(ANY_ROW, work.signal);
    const { versionId } = await table.stateAt(undefined, work.signal);
    if (range.includesFrom === true && comparison.fromId !== versionId && difference.before.files.length > 0)
      return without("Later commits may have deleted some of those that the snapshot replaces.");
    const tooLarge = tooLargeText(difference);
    return tooLarge === undefined
      ? await withMovedRows(plan, comparison, difference, work)
      : without(tooLarge);
  } catch (error) {
    work.signal.throwIfAborted();
    return without(asTableError(error).message);
  }
}
