// The plan of every clean-up that only removes files. Applying it looks again, and takes what both looks allow.
import { bytesText, countText, numberText } from "../../base/display";
import { invalid } from "../../base/errors";
import { type Outcome, type Plan, type Preview, type ResultSet, unchangedPlan } from "../../model/plan";
import type { Cell } from "../../model/value";
import type { Work } from "../../model/work";
import { qualifiedLocation } from "../../storage/location";
import { type FileUsage, bytesOf } from "./file-usage";
import { type FolderListing, linkOnWayTo, linksIn } from "./guards";
import { recordLocation } from "./records";
import { type Handled, type Removable, deleteFiles, outcomeOf, quarantineFiles } from "./removal";

const ROWS_SHOWN = 1000;

export const TABLE_REPLACED = { kind: "stale", reason: "Another table has taken this one's place." } as const;

export const SHARED_FILES =
  "A clone of this table, or a table that imported its files, may still use them. This table's metadata cannot tell.";

export interface Finding {
  readonly look: FolderListing;
  readonly files: readonly FileUsage[];
  readonly details: readonly string[];
  readonly warnings: readonly string[];
}

export interface Sweep {
  /** What it takes, such as `orphan file`. */
  readonly noun: string;
  readonly change: { readonly kind: string; readonly dryRun?: boolean; readonly quarantine?: boolean };
  /** The name of the result's one column. */
  readonly column: string;
  /** What the result of a real run holds, in place of the files. */
  readonly answer?: string;
  /** Lists and reads the table afresh. It throws if in doubt. */
  readonly find: (work: Work) => Promise<Finding>;
  /** In place of deleting in any order. */
  readonly remove?: (
    look: FolderListing,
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

export function ensureOwnQuarantine(look: FolderListing): void {
  const link = linkOnWayTo(linksIn(look), recordLocation(look.root, ""));
  if (link === undefined) return;
  throw invalid(
    `${link} is a link, and the quarantine must lie inside the table's folder.`,
    "Remove the link.",
  );
}

export async function planSweep(sweep: Sweep, work: Work): Promise<Plan> {
  const { noun, change, column, answer } = sweep;
  const isMoving = change.quarantine === true;
  const { look, files, details, warnings } = await sweep.find(work);
  if (isMoving) ensureOwnQuarantine(look);
  const { tableId } = look;
  const resultOf = (taken: readonly FileUsage[]): ResultSet =>
    locationsResult(
      column,
      answer === undefined || change.dryRun === true ? taken.map(({ location }) => location) : [answer],
    );
  const nothing = `No ${noun} is old enough to go.`;

  if (files.length === 0 || change.dryRun === true) {
    const found = `Found ${amountText(files, noun)} to ${isMoving ? "move to the quarantine" : "delete"}. A dry run removes nothing.`;
    const plan = unchangedPlan(files.length === 0 ? nothing : found, resultOf(files));
    const listing = files.length === 0 ? undefined : fileListing("Files that would go", files);
    return { ...plan, preview: { ...plan.preview, details, warnings, listing } };
  }

  async function apply(applying: Work): Promise<Outcome> {
    const fresh = await sweep.find(applying);
    if (fresh.look.tableId !== tableId) return TABLE_REPLACED;
    const taken = alsoPreviewed(fresh.files, files);
    if (taken.length === 0) {
      const summary = "Each file of the preview has since gone, changed or come into use.";
      return { kind: "unchanged", summary, result: resultOf([]) };
    }
    if (isMoving) {
      ensureOwnQuarantine(fresh.look);
      const moved = await quarantineFiles(fresh.look, change.kind, taken, applying);
      const summary = `Moved ${amountText(moved.done, noun)} to the quarantine, as batch ${moved.batch}.`;
      return outcomeOf(moved, taken.length, summary, resultOf(moved.done));
    }
    const deleted = await (sweep.remove?.(fresh.look, taken, applying) ??
      deleteFiles(fresh.look.storage, taken, applying));
    return outcomeOf(
      deleted,
      taken.length,
      `Deleted ${amountText(deleted.done, noun)}.`,
      resultOf(deleted.done),
    );
  }

  return {
    preview: {
      summary: isMoving
        ? `Move ${amountText(files, noun)} to the quarantine.`
        : `Delete ${amountText(files, noun)}.`,
      details: [
        ...details,
        ...(isMoving ? ["Restore puts them back. They take up space until Purge deletes them."] : []),
      ],
      warnings: [...(isMoving ? [] : ["This cannot be undone."]), ...warnings],
      listing: fileListing("Files that go", files),
      changesTable: true,
    },
    expected: resultOf(files),
    apply,
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
