import { type Refusal, notFound } from "../../base/errors";
import { asObject, parseJson } from "../../base/json";
import { LOG_FOLDER } from "../../common/table-folder";
import type { Storage } from "../../storage/storage";
import { listLog, logFile } from "./listing";
import { type Log, type Snapshot, replay } from "./replay";
import { bytesOf } from "./actions";

/** A table's log as it stood at one moment, and its newest state. */
export interface DeltaSource extends Log {
  readonly snapshot: Snapshot;
  readonly revision: string;
  /** Identifies the newest commit's file, to detect a table that was deleted and created again. */
  readonly stamp: string;
  /** How the snapshot compares with its `.crc`. A mismatch means that a commit was edited or truncated. */
  readonly checksum: "absent" | "matches" | "differs";
}

export function liveBytes({ files }: Snapshot): number {
  return bytesOf([...files.values()]);
}

async function stampOf(storage: Storage, root: string, version: number): Promise<string> {
  const info = await storage.stat(logFile(root, version, "json"));
  return info === undefined ? "" : `${info.size}:${info.modifiedMs}`;
}

async function compareChecksum({ storage, root }: Log, snapshot: Snapshot): Promise<DeltaSource["checksum"]> {
  try {
    const bytes = await storage.read(logFile(root, snapshot.version, "crc"));
    const { numFiles, tableSizeBytes } = asObject(parseJson(bytes.toString()), "it");
    if (numFiles === undefined || tableSizeBytes === undefined) return "absent";
    return numFiles === snapshot.files.size && tableSizeBytes === liveBytes(snapshot) ? "matches" : "differs";
  } catch {
    // Checksums are optional, so one that cannot be read is ignored.
    return "absent";
  }
}

/** Returns `previous` itself when nothing has changed, and otherwise reads only the commits since. */
export async function loadSource(
  storage: Storage,
  root: string,
  previous?: DeltaSource,
): Promise<DeltaSource> {
  const listing = await listLog(storage, root);
  if (listing.latest < 0)
    throw notFound(`${root}/${LOG_FOLDER} holds no commit.`, "The table has been deleted or moved.");
  const stamp = await stampOf(storage, root, listing.latest);
  const { latest, commits, checkpoints, checksums } = listing;
  const revision = [latest, stamp, commits.length, checkpoints.length, checksums.size].join(" ");
  if (previous?.revision === revision) return previous;

  const isSameTable =
    previous !== undefined &&
    previous.stamp !== "" &&
    previous.stamp === (await stampOf(storage, root, previous.snapshot.version));
  const log = { storage, root, listing, timeZone: previous?.timeZone };
  const snapshot = await replay(log, latest, isSameTable ? previous.snapshot : undefined);
  return { ...log, snapshot, revision, stamp, checksum: await compareChecksum(log, snapshot) };
}

export function checksumRefusal({ checksum, root, snapshot }: DeltaSource): Refusal | undefined {
  if (checksum !== "differs") return undefined;
  return {
    message: `The log does not add up to the files and bytes that ${logFile(root, snapshot.version, "crc")} records, so a commit may have been edited or cut short.`,
    remedy: "Restore the log from a backup. If the log is right, delete that checksum file.",
  };
}
