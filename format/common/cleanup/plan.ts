// The plan of every clean-up that only removes files.
// Apply lists the files again, and removes only those that the preview also listed.
import { bytesText, countText } from "../../base/display";
import { invalid } from "../../base/errors";
import { type Outcome, type Plan, unchangedPlan, withPreview } from "../../model/plan";
import type { Figure, Listing } from "../../model/preview";
import type { ResultSet } from "../../model/result";
import type { Cell } from "../../model/value";
import type { Work } from "../../model/work";
import { qualifiedLocation } from "../../storage/location";
import { type FileUsage, bytesOf } from "./file-usage";
import { type FolderListing, linkOnWayTo, linksIn } from "./guards";
import { recordLocation } from "./records";
import { type Handled, type Removable, deleteFiles, outcomeOf, quarantineFiles } from "./removal";
import { changePlan } from "../plans";

export const TABLE_REPLACED = { kind: "stale", reason: "Another table has replaced this one." } as const;

/** The name of a figure. */
export const VERSIONS_LOST = "Versions lost";

export const SHARED_FILES =
  "A clone of this table, or a table that imported its files, may still use them. This table's metadata cannot tell.";

/** The files that a clean-up may remove now. */
export interface Candidates {
  readonly folder: FolderListing;
  readonly files: readonly FileUsage[];
  readonly details: readonly string[];
  readonly warnings: readonly string[];
  /** A sentence on the retention, and on what it protects. */
  readonly retention: string;
  /** The versions that cannot be read without the files. */
  readonly versionsLost?: Listing;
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

/** `retention` is such as `The retention of 7 days`, and `young` are the unused files that are younger. */
export function retentionText(retention: string, young: readonly Removable[]): string {
  return young.length === 0
    ? `${retention} holds nothing back.`
    : `${retention} protects ${amountText(young, "younger file")}.`;
}

/** The totals of a clean-up that deletes files, or that moves them to the quarantine. */
export function removalFigures(files: readonly Removable[], isMoving = false): Figure[] {
  return [
    { name: isMoving ? "Files moved" : "Files deleted", after: files.length },
    { name: isMoving ? "Size moved" : "Space freed", unit: "bytes", after: bytesOf(files) },
  ];
}

/** `columns` gives each one's type by its name. */
export function listingOf<Item>(
  title: string,
  items: readonly Item[],
  columns: Readonly<Record<string, string>>,
  rowOf: (item: Item) => Cell[],
): Listing {
  return {
    title,
    columns: Object.entries(columns).map(([name, type]) => ({ name, type })),
    rows: items.map(rowOf),
  };
}

export function fileListing(
  title: string,
  files: readonly Pick<FileUsage, "path" | "size" | "modifiedMs">[],
): Listing {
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
  const { folder, files, details, warnings, retention, ...found } = await cleanUp.find(work);
  const versionsLost = found.versionsLost?.rows.length === 0 ? undefined : found.versionsLost;
  const figures = [
    ...removalFigures(files, isMoving),
    ...(versionsLost === undefined ? [] : [{ name: VERSIONS_LOST, after: versionsLost.rows.length }]),
  ];
  if (isMoving) ensureOwnQuarantine(folder);
  const { tableId } = folder;
  const resultOf = (chosen: readonly FileUsage[]): ResultSet =>
    locationsResult(
      column,
      resultLocation === undefined || change.dryRun === true
        ? chosen.map(({ location }) => location)
        : [resultLocation],
    );

  if (files.length === 0) {
    const plan = unchangedPlan(`No ${noun} is old enough to remove. ${retention}`, resultOf(files));
    return withPreview(plan, { details, warnings });
  }
  const shown = { details: [...details, retention], figures, versionsLost };
  if (change.dryRun === true) {
    const summary = `Found ${amountText(files, noun)} to ${isMoving ? "move to the quarantine" : "delete"}. A dry run removes nothing.`;
    const listing = fileListing("Files that would be removed", files);
    return withPreview(unchangedPlan(summary, resultOf(files)), { ...shown, warnings, listing });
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
    ...shown,
    details: [
      ...shown.details,
      ...(isMoving ? ["Restore puts them back. They take up space until Purge deletes them."] : []),
    ],
    warnings: [...(isMoving ? [] : ["This cannot be undone."]), ...warnings],
    listing: fileListing("Files to remove", files),
  });
}
