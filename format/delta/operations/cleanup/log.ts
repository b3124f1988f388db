// Deletes the log from before the newest checkpoint that is past the table's log retention.
import { countText, durationText, instantText } from "../../../base/display";
import { asTableError, invalid } from "../../../base/errors";
import {
  type FileUsage,
  fileUsageOf,
  checksumLocation,
  listFiles,
  looseName,
  writtenMs,
} from "../../../common/cleanup/file-usage";
import type { FolderListing } from "../../../common/cleanup/guards";
import { type Handled, deleteFiles } from "../../../common/cleanup/removal";
import { type Candidates, listingOf, planCleanUp } from "../../../common/cleanup/plan";
import { LOG_FOLDER, isLogFile } from "../../../common/table-folder";
import { unlessDamaged } from "../../../common/repair/repair";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import type { Work } from "../../../model/work";
import { joinLocation, normalizeLocation } from "../../../storage/location";
import { commitTimes } from "../../log/history";
import { CHECKPOINT_HINT, type Checkpoint } from "../../log/listing";
import { type Snapshot, applyBatches, readCheckpointFiles, replay } from "../../log/replay";
import { DAY_MS, logRetentionMs } from "../../log/table-properties";
import type { DeltaSource } from "../../log/source";
import { folderListing, reload } from "./listing";

const SIDECARS = "_sidecars/";

function midnightBefore(timeMs: number): number {
  return Math.floor(timeMs / DAY_MS) * DAY_MS;
}

function liveFilesKey({ files }: Snapshot): string {
  return Array.from(files.values(), ({ location, vectorId }) => `${normalizeLocation(location)}\0${vectorId}`)
    .sort()
    .join("\n");
}

/** The checkpoint is about to replace the earlier log, so it must be readable and list the same files. */
async function isValidCheckpoint(source: DeltaSource, checkpoint: Checkpoint, work: Work): Promise<boolean> {
  const { root, listing } = source;
  const { version } = checkpoint;
  const state = await readCheckpointFiles(source, checkpoint, work.signal)
    .then((batches) => applyBatches(root, undefined, batches, version))
    .catch(unlessDamaged);
  if (state === undefined) return false;
  const checkpoints = listing.checkpoints.filter((each) => each.version < version);
  const withoutIt = { ...source, listing: { ...listing, checkpoints } };
  const earlier = await replay(withoutIt, version).catch(unlessDamaged);
  return earlier === undefined || liveFilesKey(earlier) === liveFilesKey(state);
}

/** The version of the checkpoint with which the log will start. */
async function firstKept(source: DeltaSource, cutoffMs: number, work: Work): Promise<number | undefined> {
  const { commits, checkpoints, latest } = source.listing;
  const times = [...(await commitTimes(source, work.signal))];
  // A time of 0 means that storage does not know when the file was written.
  const firstYoung = times.find(([, time]) => time > cutoffMs || time <= 0)?.[0] ?? Infinity;
  for (const checkpoint of checkpoints.filter(({ version }) => version < firstYoung)) {
    const { version } = checkpoint;
    if (commits.filter((each) => each >= version).length !== latest - version + 1) return undefined;
    if (await isValidCheckpoint(source, checkpoint, work)) return version;
  }
  return undefined;
}

/** The names of the files that the checkpoints from `first` on consist of. It throws if one cannot be read. */
async function checkpointParts(source: DeltaSource, first: number, work: Work): Promise<Set<string>> {
  const names = new Set<string>();
  for (const checkpoint of source.listing.checkpoints.filter(({ version }) => version >= first)) {
    for (const { location } of await readCheckpointFiles(source, checkpoint, work.signal))
      names.add(looseName(location));
  }
  return names;
}

function isBefore(name: string, first: number): boolean {
  const version = Number(name.slice(0, 20));
  if (/^\d{20}\.\d{20}\.compacted\.json$/.test(name)) return version <= first;
  return (isLogFile(name) || /^\d{20}\.crc$/.test(name)) && version < first;
}

/** Some readers fail if `_last_checkpoint` names a deleted checkpoint. Without that file, they list the folder. */
async function deleteHintIfAmong(
  { storage, root }: FolderListing,
  files: readonly FileUsage[],
): Promise<void> {
  const hint = joinLocation(root, LOG_FOLDER, CHECKPOINT_HINT);
  if ((await storage.stat(hint)) === undefined) return;
  const version = /"version"\s*:\s*(\d+)/.exec(String(await storage.read(hint)))?.[1]?.padStart(20, "0");
  if (
    version === undefined ||
    !files.some(({ path }) => path.startsWith(`${LOG_FOLDER}/${version}.checkpoint`))
  )
    return;
  await storage.delete(checksumLocation(hint));
  await storage.delete(hint);
}

/** One by one and oldest first, so that wherever it stops the log has no gap. Sidecars sort last. */
async function deleteInOrder(
  folder: FolderListing,
  files: readonly FileUsage[],
  work: Work,
): Promise<Handled<FileUsage>> {
  const done: FileUsage[] = [];
  try {
    work.signal.throwIfAborted();
    await deleteHintIfAmong(folder, files);
    for (const file of files) {
      const report = (): void =>
        work.report({ message: "Deleting log files", fraction: done.length / files.length });
      const deleted = await deleteFiles(folder.storage, [file], { ...work, report });
      if (deleted.failure !== undefined) throw deleted.failure;
      done.push(...deleted.done);
    }
    return { done };
  } catch (error) {
    return { done, failure: asTableError(error) };
  }
}

export function planLogCleanUp(
  opened: DeltaSource,
  change: OperationOf<"clean-log">,
  work: Work,
): Promise<Plan> {
  const { storage, root } = opened;
  const nowMs = Date.now();

  async function find(finding: Work): Promise<Candidates> {
    const logFolder = joinLocation(root, LOG_FOLDER);
    if ((await storage.list(root)).some(({ name, kind }) => name === LOG_FOLDER && kind === "link"))
      throw invalid(
        `${logFolder} is a link, and may lead into another table.`,
        "Replace the link with what it leads to.",
      );
    const listed = (await listFiles(storage, logFolder, finding)).map((file) => ({
      ...file,
      path: `${LOG_FOLDER}/${file.path}`,
    }));
    const source = await reload(opened, change.kind);
    const folder = folderListing(source, listed);
    const retentionMs = logRetentionMs(source.snapshot.metadata);
    const cutoffMs = midnightBefore(nowMs - retentionMs);
    const times = [...(await commitTimes(source, finding.signal))];
    const young = times.filter(([, time]) => time > cutoffMs);
    const retention = `The retention of ${durationText(retentionMs)} (delta.logRetentionDuration) protects ${countText(young.length, "younger commit")}.`;
    const first = await firstKept(source, cutoffMs, finding);
    if (first === undefined) {
      const details = [
        `The log must start with a checkpoint, and has no valid one from before ${instantText(cutoffMs)}.`,
      ];
      return { folder, files: [], details, warnings: [], retention };
    }

    const usages = fileUsageOf({ ...folder, isOffLimits: () => false }, new Map()).filter(
      ({ isRemovable }) => isRemovable,
    );
    const nameOf = ({ path }: FileUsage): string => path.slice(LOG_FOLDER.length + 1);
    const old = usages.filter((file) => isBefore(nameOf(file), first));
    // A younger sidecar may belong to a checkpoint that is being written.
    const sidecars = usages.filter(
      (file) =>
        nameOf(file).startsWith(SIDECARS) &&
        file.path.endsWith(".parquet") &&
        writtenMs(file) < midnightBefore(nowMs - DAY_MS),
    );
    const used = sidecars.length === 0 ? new Set() : await checkpointParts(source, first, finding);
    return {
      folder,
      files: [...old, ...sidecars.filter(({ location }) => !used.has(looseName(location)))],
      details: [
        `The log keeps the checkpoint of version ${first}, its commit and all later ones. No data file is touched.`,
      ],
      retention,
      versionsLost: listingOf(
        "Versions lost",
        times.filter(([version]) => version < first).reverse(),
        { version: "long", committed_at: "timestamptz" },
        ([version, time]) => [String(version), new Date(time).toISOString()],
      ),
      warnings:
        old.length === 0 ? [] : [`The versions before ${first} can then no longer be read or restored.`],
    };
  }
  return planCleanUp({ noun: "log file", change, column: "path", find, remove: deleteInOrder }, work);
}
