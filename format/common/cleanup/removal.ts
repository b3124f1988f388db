// Deleting and moving files. These report failures and do not throw them, since part of the work may be done.
import { binPack } from "../../base/collections";
import { countText } from "../../base/display";
import { type Refusal, TableError, asTableError } from "../../base/errors";
import type { Outcome } from "../../model/plan";
import type { ResultSet } from "../../model/result";
import type { Work } from "../../model/work";
import { joinLocation } from "../../storage/location";
import type { Storage, StoredFile } from "../../storage/storage";
import type { FileUsage, Folder } from "./file-usage";
import { quarantinedLocation, newRecord, recordLocation } from "./records";

const DELETES_AT_ONCE = 1000;
const MOVES_AT_ONCE = 16;

export interface Handled<File> {
  readonly done: readonly File[];
  /** The first failure, if any file is not done. */
  readonly failure?: TableError;
}

export type Removable = Pick<FileUsage, "location" | "path" | "size" | "checksum">;

/** Handles `perRound` files at a time. `handle` returns one round's failures, by location. */
async function inRounds<File extends Pick<StoredFile, "location">>(
  files: readonly File[],
  perRound: number,
  message: string,
  work: Work,
  handle: (round: readonly File[]) => Promise<ReadonlyMap<string, unknown>>,
): Promise<Handled<File>> {
  const rounds = binPack(files, perRound, () => 1);
  const done: File[] = [];
  let failure: unknown;
  try {
    for (const [index, round] of rounds.entries()) {
      work.signal.throwIfAborted();
      work.report({ message, fraction: index / rounds.length });
      const failures = await handle(round);
      failure ??= [...failures.values()][0];
      done.push(...round.filter(({ location }) => !failures.has(location)));
    }
  } catch (error) {
    failure = error;
  }
  return { done, failure: failure === undefined ? undefined : asTableError(failure) };
}

export function eachFile<File extends Pick<StoredFile, "location">>(
  files: readonly File[],
  message: string,
  work: Work,
  handle: (file: File) => Promise<void>,
): Promise<Handled<File>> {
  return inRounds(files, MOVES_AT_ONCE, message, work, async (round) => {
    const failures = new Map<string, unknown>();
    await Promise.all(
      round.map((file) => handle(file).catch((error: unknown) => failures.set(file.location, error))),
    );
    return failures;
  });
}

export async function deleteFiles<File extends Removable>(
  storage: Storage,
  files: readonly File[],
  work: Work,
): Promise<Handled<File>> {
  const deleted = await inRounds(files, DELETES_AT_ONCE, "Deleting files", work, (round) =>
    storage.deleteAll(round.map(({ location }) => location)),
  );
  const checksums = deleted.done.flatMap(({ checksum }) => checksum?.location ?? []);
  const left = checksums.length === 0 ? new Map() : await storage.deleteAll(checksums).catch(() => undefined);
  // A checksum that stays harms nothing, but its bytes were not freed.
  const done = deleted.done.map((file) =>
    left?.has(file.checksum?.location ?? "") === false ? file : { ...file, checksum: undefined },
  );
  return { ...deleted, done };
}

function nameTaken(location: string): TableError {
  return new TableError({ code: "io", message: `${location} already exists.`, remedy: "Run it again." });
}

/** The record is written first, so that wherever this stops, each file is either in place or can be restored. */
export async function quarantineFiles<File extends Removable>(
  { storage, root }: Folder,
  operation: string,
  files: readonly File[],
  work: Work,
): Promise<Handled<File> & { batch: string }> {
  const { id, bytes } = newRecord(
    operation,
    files.flatMap((file) => (file.checksum === undefined ? [file] : [file, file.checksum])),
  );
  work.signal.throwIfAborted();
  const record = recordLocation(root, id);
  if (!(await storage.create(record, bytes, "unique"))) throw nameTaken(record);
  const move = async (path: string): Promise<void> => {
    const held = quarantinedLocation(root, id, path);
    if (!(await storage.move(joinLocation(root, path), held))) throw nameTaken(held);
  };
  const moved = await eachFile(files, "Moving files to the quarantine", work, async ({ path, checksum }) => {
    await move(path);
    if (checksum !== undefined) await move(checksum.path).catch(() => undefined);
  });
  // A Purge in the meantime may have found the batch empty, and deleted its record.
  await storage.create(record, bytes, "unique").catch(() => undefined);
  return { ...moved, batch: id };
}

/** Tells the user that `left` files remain after a failure. */
export function unfinishedBy(
  failure: TableError | undefined,
  left: number,
  again = "Run it again to finish.",
): Refusal | undefined {
  if (failure === undefined) return undefined;
  return {
    message: `${failure.message} That leaves ${countText(left, "file")}.`,
    remedy: failure.code === "cancelled" ? again : `${failure.remedy} ${again}`,
  };
}

/** For work that makes no commit. If no file was handled then nothing has changed, so the failure is thrown. */
export function outcomeOf(
  { done, failure }: Handled<unknown>,
  wanted: number,
  summary: string,
  result: ResultSet,
): Outcome {
  if (done.length === 0 && failure !== undefined) throw failure;
  const unfinished = unfinishedBy(failure, wanted - done.length);
  return { kind: "committed", summary, result, ...(unfinished && { unfinished }) };
}
