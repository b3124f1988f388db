// The plan of every clean-up that only removes files.
// Apply lists the files again, and removes only those that the preview also listed.
import { bytesText, countText, numberText } from "../../base/display";
import { invalid } from "../../base/errors";
import { type Outcome, type Plan, unchangedPlan } from "../../model/plan";
import type { Preview } from "../../model/preview";
import type { ResultSet } from "../../model/result";
import type { Cell } from "../../model/value";
import type { Work } from "../../model/work";
import { qualifiedLocation } from "../../storage/location";
import { type FileUsage, bytesOf } from "./file-usage";
import { type FolderListing, linkOnWayTo, linksIn } from "./guards";
import { recordLocation } from "./records";
import { type Handled, type Removable, deleteFiles, outcomeOf, quarantineFiles } from "./removal";
import { changePlan } from "../plans";

const ROWS_SHOWN = 1000;

export const TABLE_REPLACED = { kind: "stale", reason: "Another table has replaced this one." } as const;

export const SHARED_FILES =
  "A clone of this table, or a table that imported its files, may still use them. This table's metadata cannot tell.";

/** The files that a clean-up may remove now. */
export interface Candidates {
  readonly folder: FolderListing;
  readonly files: readonly FileUsage[];
  readonly details: readonly string[];
  readonly warnings: readonly string[];
}

interface CleanUp {
  /** What it removes, such as `orphan file`. */
  readonly noun: string;
  readonly change: { readonly kind: string; readonly dryRun?: boolean; readonly quarantine?: boolean };
  /** The name of the result's one column. */
  readonly column: string;
  /** The one location that the result has in place of the files, unless it is a dry run. */
  readonly resultLocation?: string;
  /** Lists the folder and reads the table afresh. It throws if in doubt. */
  readonly find: (work: Work) => Promise<Candidates>;
  /** For files that must be deleted in order. */
  readonly remove?: (
    folder: FolderListing,
    files: readonly FileUsage[],
    work: Work,
  ) => Promise<Handled<FileUsage>>;
}

export function amountText(files: readonly Removable[], noun = "file"): string {
  return `${countText(files.length, noun)} (${bytesText(bytesOf(files))})`;
}

/** `columns` gives each one's type by its name. */
export function listingOf<Item>(
  title: string,
  items: readonly Item[],
  columns: Readonly<Record<string, string>>,
  rowOf: (item: Item) => Cell[],
): Preview["listing"] {
  return {
    title:
      items.length > ROWS_SHOWN
        ? `${title}: the first ${numberText(ROWS_SHOWN)} of ${numberText(items.length)}`
        : title,
    columns: Object.entries(columns).map(([name, type]) => ({ name, type })),
    rows: items.slice(0, ROWS_SHOWN).map(rowOf),
  };
}

export function fileListing(
  title: string,
  files: readonly Pick<FileUsage, "path" | "size" | "modifiedMs">[],
): Preview["listing"] {
  return listingOf(title, files, { path: "string", bytes: "long", modified: "timestamptz" }, (file) => [
    file.path,
    String(file.size),
    new Date(file.modifiedMs).toISOString(),
  ]);
}

export function locationsResult(column: string, locations: readonly string[]): ResultSet {
  return {
    columns: [{ name: column, type: "string" }],
    rows: locations.map((location) => [qualifiedLocation(location)]),
  };
}

/** Those of `fresh` that were previewed, and have not been written again since. */
export function alsoPreviewed<File extends Pick<FileUsage, "location" | "size" | "modifiedMs">>(
  fresh: readonly File[],
  previewed: readonly File[],
): File[] {
  const known = new Map(previewed.map((file) => [file.location, file]));
  return fresh.filter(({ location, size, modifiedMs }) => {
    const file = known.get(location);
    return file?.size === size && file.modifiedMs === modifiedMs;
  });
}

export function ensureOwnQuarantine(folder: FolderListing): void {
  const link = linkOnWayTo(linksIn(folder), recordLocation(folder.root, ""));
  if (link === undefined) return;
  throw invalid(
    `${link} is a link, and the quarantine must lie inside the table's folder.`,
    "Remove the link.",
  );
}

export async function planCleanUp(cleanUp: CleanUp, work: Work): Promise<Plan> {
  const { noun, change, column, resultLocation } = cleanUp;
  const isMoving = change.quarantine === true;
  const { folder, files, details, warnings } = await cleanUp.find(work);
  if (isMoving) ensureOwnQuarantine(folder);
  const { tableId } = folder;
  const resultOf = (chosen: readonly FileUsage[]): ResultSet =>
    locationsResult(
      column,
      resultLocation === undefined || change.dryRun === true
        ? chosen.map(({ location }) => location)
        : [resultLocation],
    );

  if (files.length === 0 || change.dryRun === true) {
    const found = `Found ${amountText(files, noun)} to ${isMoving ? "move to the quarantine" : "delete"}. A dry run removes nothing.`;
    const plan = unchangedPlan(
      files.length === 0 ? `No ${noun} is old enough to remove.` : found,
      resultOf(files),
    );
    const listing = files.length === 0 ? undefined : fileListing("Files that would be removed", files);
    return { ...plan, preview: { ...plan.preview, details, warnings, listing } };
  }

  async function apply(applying: Work): Promise<Outcome> {
    const fresh = await cleanUp.find(applying);
    if (fresh.folder.tableId !== tableId) return TABLE_REPLACED;
    const chosen = alsoPreviewed(fresh.files, files);
    if (chosen.length === 0) {
      const summary = "Every file in the preview has since been removed, changed or brought back into use.";
      return { kind: "unchanged", summary, result: resultOf([]) };
    }
    if (isMoving) {
      ensureOwnQuarantine(fresh.folder);
      const moved = await quarantineFiles(fresh.folder, change.kind, chosen, applying);
      const summary = `Moved ${amountText(moved.done, noun)} to the quarantine, as batch ${moved.batch}.`;
      return outcomeOf(moved, chosen.length, summary, resultOf(moved.done));
    }
    const deleted = await (cleanUp.remove?.(fresh.folder, chosen, applying) ??
      deleteFiles(fresh.folder.storage, chosen, applying));
    const summary = `Deleted ${amountText(deleted.done, noun)}.`;
    return outcomeOf(deleted, chosen.length, summary, resultOf(deleted.done));
  }

  return changePlan(apply, resultOf(files), {
    summary: isMoving
      ? `Move ${amountText(files, noun)} to the quarantine.`
      : `Delete ${amountText(files, noun)}.`,
    details: [
      ...details,
      ...(isMoving ? ["Restore puts them back. They take up space until Purge deletes them."] : []),
    ],
    warnings: [...(isMoving ? [] : ["This cannot be undone."]), ...warnings],
    listing: fileListing("Files to remove", files),
  });
}
