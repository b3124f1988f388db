// Every file that a Delta log names, and the versions that need it.
import { inBins } from "../../../base/collections";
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
import { type LogFile, actionsOf, logFileFrom } from "../../log/actions";
import { readCommits } from "../../log/history";
import { logFile } from "../../log/listing";
import { physicalName } from "../../log/schema";
import type { DeltaSource } from "../../log/source";
import { vectorLocation } from "../../scan/vectors";

/** Where a table keeps an Iceberg mirror of itself. */
export const MIRROR_FOLDER = "metadata";
const COMMITS_AT_ONCE = 64;

/** The versions from `first` to `last` cannot be read without this file. */
interface Span {
  readonly location: string;
  readonly first: number;
  readonly last: number;
}

export interface ReachableFiles {
  readonly uses: ReadonlyMap<string, Use>;
  /** Of the files that have been removed. */
  readonly spans: readonly Span[];
  /** The files that a commit added and none removed, but that a faulty checkpoint leaves out. They are kept. */
  readonly forgotten: readonly string[];
}

export function folderOf(
  { storage, root, snapshot: { metadata } }: DeltaSource,
  files: readonly ListedFile[],
): Folder {
  const partitions = metadata.partitionFields.map((field) => `${physicalName(field, metadata.mapping)}=`);
  const swept = ["_change_data", "_delta_index", ...partitions];
  const isOffLimits = (path: string): boolean =>
    isHidden(path, swept) || path.split("/").includes(MIRROR_FOLDER);
  return { storage, root, files, isOffLimits };
}

function locationsOf(root: string, file: LogFile): string[] {
  return [file.location, vectorLocation(root, file) ?? []].flat();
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
export async function reachOf(source: DeltaSource, work: Work): Promise<ReachableFiles> {
  const { root, snapshot, listing } = source;
  const uses = new Map<string, Use>();
  const spans: Span[] = [];
  function remember(file: LogFile, keptUntil: number): void {
    for (const location of locationsOf(root, file))
      addUse(uses, location, { category: "history", keptUntil });
  }
  const removedMs = ({ native }: LogFile, otherwise: number): number =>
    typeof native.deletionTimestamp === "number" ? native.deletionTimestamp : otherwise;

  const added = new Map<string, { file: LogFile; version: number }>();
  for (const [index, versions] of inBins(listing.commits, COMMITS_AT_ONCE, () => 1).entries()) {
    work.report({ message: "Reading the log", fraction: (index * COMMITS_AT_ONCE) / listing.commits.length });
    for (const { version, timestampMs, actions } of await readCommits(source, versions, work.signal)) {
      const filesOf = (kind: string): LogFile[] =>
        decoding(logFile(root, version, "json"), () =>
          actionsOf(actions, kind).map((native) => logFileFrom(root, native)),
        );
      for (const removed of filesOf("remove")) {
        // The addition knows the deletion vector even if the removal leaves it out.
        const { file, version: first } = added.get(removed.location) ?? { file: removed, version: 0 };
        added.delete(removed.location);
        for (const each of [file, removed]) remember(each, removedMs(removed, timestampMs));
        for (const location of locationsOf(root, file))
          spans.push({ location: normalizeLocation(location), first, last: version - 1 });
      }
      for (const file of filesOf("add")) {
        if (added.get(file.location)?.file.vectorId !== file.vectorId)
          added.set(file.location, { file: { ...file, native: {} }, version });
      }
      for (const file of filesOf("cdc")) remember(file, timestampMs);
    }
  }

  for (const file of snapshot.tombstones.values()) remember(file, removedMs(file, -Infinity));
  // Before a gap in the commits, the removal may be in one that is gone.
  const unbrokenFrom = listing.commits.find(
    (version, index) => snapshot.version - version === listing.commits.length - 1 - index,
  );
  const forgotten = [...added.values()].flatMap(({ file, version }) =>
    version >= (unbrokenFrom ?? Infinity) && !snapshot.files.has(file.location) ? [file] : [],
  );
  for (const file of forgotten) remember(file, Infinity);
  return { uses: addLiveFiles(uses, source), spans, forgotten: forgotten.map(({ location }) => location) };
}

/** The latest cutoff under which VACUUM leaves the file. */
export function vacuumKeepsUntil(account: FileUsage): number {
  return account.isRemovable ? Math.max(writtenMs(account), account.use?.keptUntil ?? -Infinity) : Infinity;
}

/** For each version that can still be read and that VACUUM could spoil, the latest cutoff that keeps it whole. */
export function versionsKeptUntil(
  { root, listing }: DeltaSource,
  { spans }: ReachableFiles,
  accounts: readonly FileUsage[],
): Map<number, number> {
  const listed = new Map(accounts.map((account) => [account.location, vacuumKeepsUntil(account)]));
  const untilOf = ({ location }: Span): number =>
    listed.get(location) ?? (relativeLocation(root, location) === undefined ? Infinity : -Infinity);
  const earliest = listing.commits[0] === 0 ? 0 : (listing.checkpoints.at(-1)?.version ?? 0);
  const dated = spans
    .map((span) => ({ ...span, until: untilOf(span) }))
    .filter(({ until }) => until < Infinity);

  // The file that goes first decides. `next` leaps over decided versions, so that long spans cost little.
  const keptUntil = new Map<number, number>();
  const next = new Map<number, number>();
  for (const { first, last, until } of dated.sort((left, right) => left.until - right.until || 0)) {
    for (let version = Math.max(first, earliest); version <= last;) {
      const leap = next.get(version);
      if (leap === undefined && until > -Infinity) keptUntil.set(version, until);
      next.set(version, Math.max(leap ?? 0, last + 1));
      version = leap ?? version + 1;
    }
  }
  return keptUntil;
}
