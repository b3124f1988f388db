// Every file that a Delta log names, and the versions that need it.
import { binPack } from "../../../base/collections";
import { decoding } from "../../../base/errors";
import {
  type FileUsage,
  type Folder,
  type ListedFile,
  type Use,
  addUse,
  isHidden,
  writtenMs,
} from "../../../common/cleanup/file-usage";
import type { Work } from "../../../model/work";
import { normalizeLocation, relativeLocation } from "../../../storage/location";
import { type LogFile, filesOf } from "../../log/actions";
import { operationOf, readCommits } from "../../log/history";
import { logFile } from "../../log/listing";
import { physicalName } from "../../log/schema";
import type { DeltaSource } from "../../log/source";
import { locationsOf } from "../../scan/vectors";

/** Where a table keeps an Iceberg mirror of itself. */
export const MIRROR_FOLDER = "metadata";
const COMMITS_AT_ONCE = 64;

/** The versions from `first` to `last` cannot be read without this file. */
interface VersionSpan {
  readonly location: string;
  readonly first: number;
  readonly last: number;
}

export interface ReachableFiles {
  readonly uses: ReadonlyMap<string, Use>;
  /** One for each data file or deletion vector that has been removed. */
  readonly spans: readonly VersionSpan[];
  /** When each version was committed, and by what operation. */
  readonly commits: ReadonlyMap<number, { readonly timestampMs: number; readonly operation: string }>;
  /** The files that a commit added and none removed, but that a faulty checkpoint leaves out. They are kept. */
  readonly missingFromCheckpoint: readonly string[];
}

export function folderOf(
  { storage, root, snapshot: { metadata } }: DeltaSource,
  files: readonly ListedFile[],
): Folder {
  const partitions = metadata.partitionFields.map((field) => `${physicalName(field, metadata.mapping)}=`);
  const notHidden = ["_change_data", "_delta_index", ...partitions];
  const isOffLimits = (path: string): boolean =>
    isHidden(path, notHidden) || path.split("/").includes(MIRROR_FOLDER);
  return { storage, root, files, isOffLimits };
}

export function addLiveFiles(uses: Map<string, Use>, { root, snapshot }: DeltaSource): Map<string, Use> {
  for (const file of snapshot.files.values()) {
    for (const [index, location] of locationsOf(root, file).entries())
      addUse(uses, location, { category: index === 0 ? "live" : "deletes", keptUntil: Infinity });
  }
  addUse(uses, logFile(root, snapshot.version, "json"), { category: "metadata", keptUntil: Infinity });
  return uses;
}

/** It reads every commit, because a checkpoint forgets the removals that are older than the table's retention. */
export async function reachableFiles(source: DeltaSource, work: Work): Promise<ReachableFiles> {
  const { root, snapshot, listing } = source;
  const uses = new Map<string, Use>();
  const spans: VersionSpan[] = [];
  function addRemovedFile(file: LogFile, keptUntil: number): void {
    for (const location of locationsOf(root, file))
      addUse(uses, location, { category: "history", keptUntil });
  }
  const removedMs = ({ native }: LogFile, otherwise: number): number =>
    typeof native.deletionTimestamp === "number" ? native.deletionTimestamp : otherwise;

  const commits = new Map<number, { timestampMs: number; operation: string }>();
  const added = new Map<string, { file: LogFile; version: number }>();
  for (const [index, versions] of binPack(listing.commits, COMMITS_AT_ONCE, () => 1).entries()) {
    work.report({ message: "Reading the log", fraction: (index * COMMITS_AT_ONCE) / listing.commits.length });
    for (const commit of await readCommits(source, versions, work.signal)) {
      const { version, timestampMs, actions } = commit;
      commits.set(version, { timestampMs, operation: operationOf(commit) });
      const committed = (kind: string): LogFile[] =>
        decoding(logFile(root, version, "json"), () => filesOf(root, actions, kind));
      for (const removed of committed("remove")) {
        // The `add` action has the deletion vector even if the `remove` leaves it out.
        const { file, version: first } = added.get(removed.location) ?? { file: removed, version: 0 };
        added.delete(removed.location);
        for (const each of [file, removed]) addRemovedFile(each, removedMs(removed, timestampMs));
        for (const location of locationsOf(root, file))
          spans.push({ location: normalizeLocation(location), first, last: version - 1 });
      }
      for (const file of committed("add")) {
        if (added.get(file.location)?.file.vectorId !== file.vectorId)
          added.set(file.location, { file: { ...file, native: {} }, version });
      }
      for (const file of committed("cdc")) addRemovedFile(file, timestampMs);
    }
  }

  for (const file of snapshot.tombstones.values()) addRemovedFile(file, removedMs(file, -Infinity));
  // A file that was added before a gap in the commits may have been removed by a missing commit.
  const unbrokenFrom = listing.commits.find(
    (version, index) => snapshot.version - version === listing.commits.length - 1 - index,
  );
  const missingFromCheckpoint = [...added.values()].flatMap(({ file, version }) =>
    version >= (unbrokenFrom ?? Infinity) && !snapshot.files.has(file.location) ? [file] : [],
  );
  for (const file of missingFromCheckpoint) addRemovedFile(file, Infinity);
  return {
    uses: addLiveFiles(uses, source),
    spans,
    commits,
    missingFromCheckpoint: missingFromCheckpoint.map(({ location }) => location),
  };
}

/** The latest cutoff at which VACUUM keeps the file. */
export function vacuumKeepsUntil(usage: FileUsage): number {
  return usage.isRemovable ? Math.max(writtenMs(usage), usage.use?.keptUntil ?? -Infinity) : Infinity;
}

/** For each version that can still be read and that VACUUM could break, the latest cutoff that keeps all its files. */
export function versionsKeptUntil(
  { root, listing }: DeltaSource,
  { spans }: ReachableFiles,
  usages: readonly FileUsage[],
): Map<number, number> {
  const listed = new Map(usages.map((usage) => [usage.location, vacuumKeepsUntil(usage)]));
  const untilOf = ({ location }: VersionSpan): number =>
    listed.get(location) ?? (relativeLocation(root, location) === undefined ? Infinity : -Infinity);
  const earliest = listing.commits[0] === 0 ? 0 : (listing.checkpoints.at(-1)?.version ?? 0);
  const dated = spans
    .map((span) => ({ ...span, until: untilOf(span) }))
    .filter(({ until }) => until < Infinity);

  // A version lasts until its first file is deleted. `next` skips versions already set, so long spans cost little.
  const keptUntil = new Map<number, number>();
  const next = new Map<number, number>();
  for (const { first, last, until } of dated.sort((left, right) => left.until - right.until || 0)) {
    for (let version = Math.max(first, earliest); version <= last;) {
      const skipTo = next.get(version);
      if (skipTo === undefined && until > -Infinity) keptUntil.set(version, until);
      next.set(version, Math.max(skipTo ?? 0, last + 1));
      version = skipTo ?? version + 1;
    }
  }
  return keptUntil;
}
