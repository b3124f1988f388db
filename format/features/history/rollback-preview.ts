// Adds to the preview of a rollback or a RESTORE what it loses: the later commits, and their rows.
import { bytesText, countText, instantText, listText } from "../../base/display";
import { asTableError } from "../../base/errors";
import { droppedColumns } from "../../common/diff/definition";
import { keyIdsOf, retypedWarnings, rowText, totalOf } from "../../common/diff/rows";
import { openSession } from "../../engine";
import type { Plan } from "../../model/plan";
import type { Preview } from "../../model/preview";
import { ANY_ROW } from "../../model/predicate";
import { type PreviewNotes, withNotes } from "../../model/preview-notes";
import { nameOf } from "../../model/schema";
import type { Table } from "../../model/table";
import type { VersionRange } from "../../model/version";
import type { Work } from "../../model/work";
import { compareRows, countedByMetadata } from "./diff";

/** A rollback is often urgent, so its preview reads no more than this. */
const MAX_BYTES_COMPARED = 512 * 1024 ** 2;
const MAX_COMMITS_LISTED = 1000;
const ROWS_SHOWN = 5;
const VERBS = { inserted: "Loses", deleted: "Brings back", updated: "Undoes" };

async function rowNotes(table: Table, range: VersionRange, { signal, report }: Work): Promise<PreviewNotes> {
  report({ message: "Finding the rows that would be lost" });
  const comparison = await (await table.history()).compare(range, "current", signal);
  const difference = await comparison.differ(ANY_ROW, signal);
  if (difference.bytes > MAX_BYTES_COMPARED && countedByMetadata(difference, ROWS_SHOWN) === undefined)
    return {
      warnings: [
        `Rows in ${countText(difference.after.files.length, "file")} may be lost. Listing them would read ${bytesText(difference.bytes)}: see the diff of the two versions.`,
      ],
    };
  await using session = await openSession(signal);
  const keyIds = keyIdsOf(comparison, undefined);
  const found = await compareRows(session, comparison, difference, { keyIds, limit: ROWS_SHOWN });
  // Unlike a rollback, a RESTORE takes the schema back too.
  const [target] = table.format === "delta" ? await comparison.definitions(signal) : [];
  const regained = droppedColumns(target?.fields ?? [], comparison.fields).map(nameOf);
  const caveats = [...retypedWarnings(difference.retyped)];
  if (regained.length > 0)
    caveats.push(
      `Rows are compared and shown in the columns that the table has now. They also get back their values of ${listText(regained)}.`,
    );
  if (totalOf(found) === 0)
    return caveats.length > 0 ? { warnings: caveats } : { details: ["The rows stay the same."] };
  const effects = [
    found.inserted > 0 && `loses ${countText(found.inserted, "row")} written since`,
    found.updated > 0 && `undoes the updates to ${countText(found.updated, "row")}`,
    found.deleted > 0 && `brings back ${countText(found.deleted, "row")} removed since`,
  ].filter((effect) => effect !== false);
  return {
    details: found.rows.map((row) => `${VERBS[row.change]} ${rowText(comparison, row)}`),
    warnings: [`The table ${new Intl.ListFormat("en-GB").format(effects)}.`, ...caveats],
  };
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
  const asWarning = (error: unknown): PreviewNotes => {
    work.signal.throwIfAborted();
    return { warnings: [`The rows that would be lost cannot be listed. ${asTableError(error).message}`] };
  };
  const listing = await commitListing(table, compare.from.id, work).catch(() => undefined);
  const notes = await rowNotes(table, compare, work).catch(asWarning);
  const canRevert = (listing?.rows.length ?? 0) > 1 && table.refusal("revert") === undefined;
  const hint = {
    details: canRevert ? ["To undo one commit and keep the later ones, revert it instead."] : [],
  };
  return withNotes({ ...plan, preview: { ...plan.preview, listing } }, notes, hint);
}
