// Restore and Purge, which finish what a clean-up that only moved files began.
import { collect, sumOf } from "../../base/collections";
import { offerOf } from "../../model/offer";
import { mapConcurrently } from "../../base/concurrency";
import { bytesText, countText, listText } from "../../base/display";
import { TableError, invalid, notFound } from "../../base/errors";
import type { OperationOf } from "../../model/operation";
import { type Outcome, type Plan, unchangedPlan } from "../../model/plan";
import type { Work } from "../../model/work";
import { joinLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { namesText } from "../repair/repair";
import { type Use, fileUsageOf } from "./file-usage";
import { type FolderListing, linkOnWayTo, linksIn } from "./guards";
import {
  type Batch,
  type HeldFile,
  batchIds,
  heldLocation,
  isChecksum,
  readBatch,
  recordLocation,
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

export type QuarantineChange = OperationOf<"restore-quarantine" | "purge-quarantine">;

/** Restore never asks for the uses, so it works on a table that lacks the very files that it puts back. */
export type Looker = (work: Work) => Promise<{
  readonly look: FolderListing;
  /** What the table uses, and the time from which it keeps versions. */
  readonly needs: () => Promise<{ uses: ReadonlyMap<string, Use>; cutoffMs: number }>;
}>;

const COMPARED_AT_ONCE = 4 * 1024 * 1024;

async function batchesIn(look: FolderListing, wanted: (id: string) => boolean, work: Work): Promise<Batch[]> {
  ensureOwnQuarantine(look);
  const { storage, root, files } = look;
  const listed = new Map(files.map((file) => [file.location, file]));
  return mapConcurrently(batchIds(root, files).filter(wanted), work.signal, (id) =>
    readBatch(storage, root, id, listed),
  );
}

function heldText(files: readonly HeldFile[]): string {
  const count = files.filter((file) => !isChecksum(file)).length;
  return `${countText(count, "file")} (${bytesText(sumOf(files, ({ size }) => size))})`;
}

/** A record must not be able to put a commit into the table, or a file outside it. */
function ensureRestorable(look: FolderListing, { id, files }: Batch): void {
  const links = linksIn(look);
  for (const { path } of files) {
    const owner = path.replace(/(?<=^|\/)\.([^/]+)\.crc$/, "$1");
    if (!look.isOffLimits(owner) && linkOnWayTo(links, joinLocation(look.root, path)) === undefined) continue;
    throw invalid(
      `${recordLocation(look.root, id)} would put a file at ${path}, which is hidden, behind a link or part of the table's metadata.`,
      "Clean-up takes no file from such a place. Check the batch, and move its files back by hand or purge it.",
    );
  }
}

function ensureUnneeded(
  look: FolderListing,
  uses: ReadonlyMap<string, Use>,
  cutoffMs: number,
  batches: readonly Batch[],
): void {
  // Left where they are, the files count as used if they have the name of any that the table lacks.
  const needed = new Set(
    fileUsageOf(look, uses).flatMap(({ location, use }) =>
      use !== undefined && use.keptUntil >= cutoffMs ? [location] : [],
    ),
  );
  for (const { id, files } of batches) {
    const paths = files.filter(({ location }) => needed.has(location)).map(({ path }) => path);
    if (paths.length === 0) continue;
    throw new TableError({
      code: "invalid",
      message: `The table has come to need ${namesText(paths)}, in batch ${id} of its quarantine.`,
      remedy: `Run CALL system.restore_quarantine('t', '${id}'), then clean up again.`,
      offer: offerOf("Restore…", { kind: "restore-quarantine", batch: id }),
    });
  }
}

async function isSameContent(
  storage: Storage,
  { location, size }: HeldFile,
  other: string,
): Promise<boolean> {
  if ((await storage.stat(other))?.size !== size) return false;
  for (let offset = 0; offset < size; offset += COMPARED_AT_ONCE) {
    const held = await storage.readRange(location, offset, COMPARED_AT_ONCE);
    if (!held.equals(await storage.readRange(other, offset, COMPARED_AT_ONCE))) return false;
  }
  return true;
}

async function restoreFile({ storage, root }: FolderListing, file: HeldFile): Promise<void> {
  const home = joinLocation(root, file.path);
  if (await storage.move(file.location, home)) return;
  // A move that was cut short leaves the file in both places.
  if (await isSameContent(storage, file, home)) return storage.delete(file.location);
  throw invalid(
    `${home} has been written again since it was moved.`,
    `Compare it with ${file.location}, and delete one.`,
  );
}

/** The record goes last, and only once its batch is empty. One that stays is an empty batch. */
async function deleteIfEmpty({ storage, root }: FolderListing, id: string, work: Work): Promise<void> {
  const left = await collect(storage.walk(heldLocation(root, id, "").slice(0, -1), work.signal));
  if (left.length === 0) await storage.delete(recordLocation(root, id));
}

export async function planOnBatches(looker: Looker, change: QuarantineChange, work: Work): Promise<Plan> {
  const isPurge = change.kind === "purge-quarantine";
  async function check(
    wanted: (id: string) => boolean,
    checking: Work,
  ): Promise<{ look: FolderListing; batches: Batch[] }> {
    const { look, needs } = await looker(checking);
    const batches = await batchesIn(look, wanted, checking);
    if (!isPurge) for (const batch of batches) ensureRestorable(look, batch);
    else if (batches.length > 0) {
      const { uses, cutoffMs } = await needs();
      ensureUnneeded(look, uses, cutoffMs, batches);
    }
    return { look, batches };
  }

  const { look, batches } = await check((id) => id === (change.batch ?? id), work);
  const { root, tableId } = look;
  const resultOf = (files: readonly HeldFile[]): ReturnType<typeof locationsResult> =>
    locationsResult(
      "path",
      files.flatMap((file) => (isChecksum(file) ? [] : [joinLocation(root, file.path)])),
    );
  if (batches.length === 0) {
    if (change.batch === undefined) return unchangedPlan("The quarantine is empty.", resultOf([]));
    const known = batchIds(root, look.files);
    throw notFound(
      `The quarantine has no batch ${change.batch}.`,
      known.length === 0 ? "It is empty." : `It has ${listText(known)}.`,
    );
  }
  const ids = batches.map(({ id }) => id);
  const files = batches.flatMap((batch) => batch.files);

  async function apply(applying: Work): Promise<Outcome> {
    const fresh = await check((id) => ids.includes(id), applying);
    if (fresh.look.tableId !== tableId) return TABLE_REPLACED;
    if (fresh.batches.length === 0)
      return { kind: "stale", reason: "The files have since left the quarantine." };
    const taken = alsoPreviewed(
      fresh.batches.flatMap((batch) => batch.files),
      files,
    );
    const handled = await (isPurge
      ? deleteFiles(fresh.look.storage, taken, applying)
      : eachFile(taken, "Restoring files", applying, (file) => restoreFile(fresh.look, file)));
    for (const id of ids) await deleteIfEmpty(fresh.look, id, applying).catch(() => undefined);
    const summary = `${isPurge ? "Deleted" : "Restored"} ${heldText(handled.done)} from the quarantine.`;
    return outcomeOf(handled, taken.length, summary, resultOf(handled.done));
  }

  return {
    preview: {
      summary: `${isPurge ? "Delete" : "Restore"} ${heldText(files)} from the quarantine.`,
      details: batches.map((batch) => `Batch ${batch.id}: ${heldText(batch.files)}.`),
      warnings: isPurge ? ["This cannot be undone.", SHARED_FILES] : [],
      listing: fileListing(
        isPurge ? "Files that go" : "Files that return",
        files.filter((file) => !isChecksum(file)),
      ),
      changesTable: true,
    },
    expected: resultOf(files),
    apply,
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
