// Adds to the preview of a rollback or a RESTORE what it loses: the later commits, and their rows.
import { countText, instantText, listText } from "../../base/display";
import { asTableError } from "../../base/errors";
import { droppedColumns } from "../../common/diff/definition";
import { retypedWarnings } from "../../common/diff/rows";
import { reversed } from "../../common/rows/paired-rows";
import { type Plan, withPreview } from "../../model/plan";
import type { ChangedRows, Preview } from "../../model/preview";
import { ANY_ROW } from "../../model/predicate";
import { withNotes } from "../../model/preview-notes";
import { nameOf } from "../../model/schema";
import type { Table } from "../../model/table";
import type { VersionRange } from "../../model/version";
import type { Work } from "../../model/work";
import { tooLargeText, withMovedRows } from "./moved-rows";

const MAX_COMMITS_LISTED = 1000;

function effectText({ deleted, updated, inserted }: ChangedRows): string {
  const effects = [
    deleted > 0 && `loses ${countText(deleted, "row")} written since`,
    updated > 0 && `undoes the updates to ${countText(updated, "row")}`,
    inserted > 0 && `brings back ${countText(inserted, "row")} removed since`,
  ].filter((effect) => effect !== false);
  return `The table ${new Intl.ListFormat("en-GB").format(effects)}.`;
}

async function withLostRows(plan: Plan, table: Table, range: VersionRange, work: Work): Promise<Plan> {
  const { signal } = work;
  work.report({ message: "Finding the rows that would be lost" });
  const comparison = await (await table.history()).compare(range, "current", signal);
  const since = await comparison.differ(ANY_ROW, signal);
  const tooLarge = tooLargeText(since);
  if (tooLarge !== undefined) return withNotes(plan, { warnings: [`Rows may be lost. ${tooLarge}`] });
  // Unlike a rollback, a RESTORE takes the schema back too.
  const [target] = table.format === "delta" ? await comparison.definitions(signal) : [];
  const regained = droppedColumns(target?.fields ?? [], comparison.fields).map(nameOf);
  const caveats = [...retypedWarnings(since.retyped)];
  if (regained.length > 0)
    caveats.push(
      `Rows are compared and shown in the columns that the table has now. They also get back their values of ${listText(regained)}.`,
    );
  const shown = await withMovedRows(plan, comparison, reversed(since), work);
  const { rows } = shown.preview;
  if (rows !== undefined) return withNotes(shown, { warnings: [effectText(rows), ...caveats] });
  return withNotes(
    shown,
    caveats.length > 0 ? { warnings: caveats } : { details: ["The rows stay the same."] },
  );
}

async function commitListing(table: Table, targetId: string, work: Work): Promise<Preview["listing"]> {
  const { commits } = await (await table.history()).ancestry(undefined, targetId, work);
  if (commits.length === 0) return undefined;
  const newest = commits.slice(-MAX_COMMITS_LISTED).reverse();
  return {
    title: `Commits that are undone${newest.length < commits.length ? `: the newest ${MAX_COMMITS_LISTED} of ${commits.length}` : ""}`,
    columns: ["commit", "time", "operation", "change"].map((name) => ({ name, type: "string" })),
    rows: newest.map(({ version }) => [
      version.id,
      instantText(version.timestampMs),
      version.operation,
      version.description,
    ]),
  };
}

/** A failure to list the losses only adds a warning, since damage in later versions is a reason to roll back. */
export async function withRollbackLosses(plan: Plan, table: Table, work: Work): Promise<Plan> {
  const { compare } = plan.preview;
  if (compare?.from.kind !== "version") return plan;
  const listing = await commitListing(table, compare.from.id, work).catch(() => undefined);
  const shown = await withLostRows(plan, table, compare, work).catch((error: unknown) => {
    work.signal.throwIfAborted();
    const warning = `The rows that would be lost cannot be listed. ${asTableError(error).message}`;
    return withNotes(plan, { warnings: [warning] });
  });
  const canRevert = (listing?.rows.length ?? 0) > 1 && table.refusal("revert") === undefined;
  const hint = {
    details: canRevert ? ["To undo one commit and keep the later ones, revert it instead."] : [],
  };
  return withNotes(withPreview(shown, { listing }), hint);
}
