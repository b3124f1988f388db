// Restore and Purge: putting back or deleting the files that a clean-up moved to the quarantine.
import { collect, sumOf } from "../../base/collections";
import { offerOf } from "../../model/offer";
import { mapConcurrently } from "../../base/concurrency";
import { bytesText, countText, listText } from "../../base/display";
import { TableError, invalid, notFound } from "../../base/errors";
import type { OperationOf } from "../../model/operation";
import { type Outcome, type Plan, unchangedPlan } from "../../model/plan";
import type { ResultSet } from "../../model/result";
import type { Work } from "../../model/work";
import { joinLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { namesText } from "../repair/repair";
import { type Use, fileUsageOf } from "./file-usage";
import { type FolderListing, linkOnWayTo, linksIn } from "./guards";
import {
  type Batch,
  type QuarantinedFile,
  batchIds,
  quarantinedLocation,
  readBatch,
  recordLocation,
  withoutChecksums,
} from "./records";
import { deleteFiles, eachFile, outcomeOf } from "./removal";
import {
  SHARED_FILES,
  TABLE_REPLACED,
  alsoPreviewed,
  ensureOwnQuarantine,
  fileListing,
  locationsResult,
} from "./plan";
import { changePlan } from "../plans";

export type QuarantineChange = OperationOf<"restore-quarantine" | "purge-quarantine">;

/** Lists the folder afresh. Restore never calls `needs`, so it works on a table that lacks the quarantined files. */
type ListTable = (work: Work) => Promise<{
  readonly folder: FolderListing;
  /** What the table uses, and the time from which it keeps versions. */
  readonly needs: () => Promise<{ uses: ReadonlyMap<string, Use>; cutoffMs: number }>;
}>;

const COMPARED_AT_ONCE = 4 * 1024 * 1024;

async function batchesIn(
  folder: FolderListing,
  wanted: (id: string) => boolean,
  work: Work,
): Promise<Batch[]> {
  ensureOwnQuarantine(folder);
  const { storage, root, files } = folder;
  const listed = new Map(files.map((file) => [file.location, file]));
  return mapConcurrently(batchIds(root, files).filter(wanted), work.signal, (id) =>
    readBatch(storage, root, id, listed),
  );
}

function filesText(files: readonly QuarantinedFile[]): string {
  const count = withoutChecksums(files).length;
  return `${countText(count, "file")} (${bytesText(sumOf(files, ({ size }) => size))})`;
}

/** A record must not be able to put a commit into the table, or a file outside it. */
function ensureRestorable(folder: FolderListing, { id, files }: Batch): void {
  const links = linksIn(folder);
  for (const { path } of files) {
    const owner = path.replace(/(?<=^|\/)\.([^/]+)\.crc$/, "$1");
    if (!folder.isOffLimits(owner) && linkOnWayTo(links, joinLocation(folder.root, path)) === undefined)
      continue;
    throw invalid(
      `${recordLocation(folder.root, id)} would put a file at ${path}, which is hidden, behind a link or part of the table's metadata.`,
      "Clean-up never removes a file from there. Check the batch, and move its files back by hand or purge it.",
    );
  }
}

function ensureNotNeeded(
  folder: FolderListing,
  uses: ReadonlyMap<string, Use>,
  cutoffMs: number,
  batches: readonly Batch[],
): void {
  // A quarantined file counts as used if it has the name of a file that the table needs and lacks.
  const needed = new Set(
    fileUsageOf(folder, uses).flatMap(({ location, use }) =>
      use !== undefined && use.keptUntil >= cutoffMs ? [location] : [],
    ),
  );
  for (const { id, files } of batches) {
    const paths = files.filter(({ location }) => needed.has(location)).map(({ path }) => path);
    if (paths.length === 0) continue;
    throw new TableError({
      code: "invalid",
      message: `The table now needs ${namesText(paths)}, in batch ${id} of its quarantine.`,
      remedy: `Run CALL system.restore_quarantine('t', '${id}'), then clean up again.`,
      editorRemedy: "Restore that batch, then clean up again.",
      offer: offerOf("Restore…", { kind: "restore-quarantine", batch: id }),
    });
  }
}

async function isSameContent(
  storage: Storage,
  { location, size }: QuarantinedFile,
  other: string,
): Promise<boolean> {
  if ((await storage.stat(other))?.size !== size) return false;
  for (let offset = 0; offset < size; offset += COMPARED_AT_ONCE) {
    const quarantined = await storage.readRange(location, offset, COMPARED_AT_ONCE);
    if (!quarantined.equals(await storage.readRange(other, offset, COMPARED_AT_ONCE))) return false;
  }
  return true;
}

async function restoreFile({ storage, root }: FolderListing, file: QuarantinedFile): Promise<void> {
  const original = joinLocation(root, file.path);
  if (await storage.move(file.location, original)) return;
  // A move that was cut short leaves the file in both places.
  if (await isSameContent(storage, file, original)) return storage.delete(file.location);
  throw invalid(
    `${original} has been written again since it was moved.`,
    `Compare it with ${file.location}, and delete one.`,
  );
}

/** Deletes a batch's record once the batch is empty. A record that is left behind is harmless. */
async function deleteIfEmpty({ storage, root }: FolderListing, id: string, work: Work): Promise<void> {
  const left = await collect(storage.walk(quarantinedLocation(root, id, "").slice(0, -1), work.signal));
  if (left.length === 0) await storage.delete(recordLocation(root, id));
}

export async function planRestoreOrPurge(
  change: QuarantineChange,
  work: Work,
  listTable: ListTable,
): Promise<Plan> {
  const isPurge = change.kind === "purge-quarantine";
  async function check(
    wanted: (id: string) => boolean,
    checking: Work,
  ): Promise<{ folder: FolderListing; batches: Batch[] }> {
    const { folder, needs } = await listTable(checking);
    const batches = await batchesIn(folder, wanted, checking);
    if (!isPurge) for (const batch of batches) ensureRestorable(folder, batch);
    else if (batches.length > 0) {
      const { uses, cutoffMs } = await needs();
      ensureNotNeeded(folder, uses, cutoffMs, batches);
    }
    return { folder, batches };
  }

  const { folder, batches } = await check((id) => id === (change.batch ?? id), work);
  const { root, tableId } = folder;
  const resultOf = (files: readonly QuarantinedFile[]): ResultSet =>
    locationsResult(
      "path",
      withoutChecksums(files).map(({ path }) => joinLocation(root, path)),
    );
  if (batches.length === 0) {
    if (change.batch === undefined) return unchangedPlan("The quarantine is empty.", resultOf([]));
    const known = batchIds(root, folder.files);
    throw notFound(
      `The quarantine has no batch ${change.batch}.`,
      known.length === 0 ? "It is empty." : `It has ${listText(known)}.`,
    );
  }
  const ids = batches.map(({ id }) => id);
  const files = batches.flatMap((batch) => batch.files);

  async function apply(applying: Work): Promise<Outcome> {
    const fresh = await check((id) => ids.includes(id), applying);
    if (fresh.folder.tableId !== tableId) return TABLE_REPLACED;
    if (fresh.batches.length === 0)
      return { kind: "stale", reason: "The files have since left the quarantine." };
    const freshFiles = fresh.batches.flatMap((batch) => batch.files);
    const chosen = alsoPreviewed(freshFiles, files);
    const handled = await (isPurge
      ? deleteFiles(fresh.folder.storage, chosen, applying)
      : eachFile(chosen, "Restoring files", applying, (file) => restoreFile(fresh.folder, file)));
    for (const id of ids) await deleteIfEmpty(fresh.folder, id, applying).catch(() => undefined);
    const summary = `${isPurge ? "Deleted" : "Restored"} ${filesText(handled.done)} from the quarantine.`;
    return outcomeOf(handled, chosen.length, summary, resultOf(handled.done));
  }

  return changePlan(apply, resultOf(files), {
    summary: `${isPurge ? "Delete" : "Restore"} ${filesText(files)} from the quarantine.`,
    details: batches.map((batch) => `Batch ${batch.id}: ${filesText(batch.files)}.`),
    warnings: isPurge ? ["This cannot be undone.", SHARED_FILES] : [],
    figures: [
      { name: isPurge ? "Files deleted" : "Files restored", after: withoutChecksums(files).length },
      {
        name: isPurge ? "Space freed" : "Size restored",
        unit: "bytes",
        after: sumOf(files, ({ size }) => size),
      },
    ],
    listing: fileListing(isPurge ? "Files to delete" : "Files to restore", withoutChecksums(files)),
  });
}
