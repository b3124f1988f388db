// Whether the commits since a change read its rows have made it wrong.
import { mapConcurrently } from "../../base/concurrency";
import { listText } from "../../base/display";
import { fileName } from "../../storage/location";
import { type ContentFile, type ManifestEntry, fileKey } from "../manifests/model";
import { readManifest, readManifestList } from "../manifests/read";
import { type Snapshot, ancestry } from "../metadata/metadata";
import { operationOf } from "../metadata/versions";
import type { LiveFiles } from "../scan/live-files";
import { allDeletes } from "../scan/delete-index";
import type { TableSource } from "../metadata/source";

const UNNAMED = "Another commit";

/** What a change relied on. */
export interface ReadSet {
  /** The data files that it removes or deletes rows from. */
  readonly touched: readonly ManifestEntry[];
  /** Whether a data file may hold, or a delete file remove, a row that it looked for. Absent under snapshot isolation. */
  readonly covers?: (file: ContentFile) => boolean;
  /** Whether it also relied on rows that it leaves as they are. */
  readonly dependsOnOthers?: boolean;
}

/** The entries that the snapshot itself added or removed. */
async function changesOf(
  source: TableSource,
  snapshot: Snapshot,
  signal: AbortSignal,
): Promise<ManifestEntry[]> {
  const manifests = await readManifestList(source, snapshot, signal);
  const own = manifests.filter(({ addedSnapshotId }) => addedSnapshotId === snapshot.id);
  const read = await mapConcurrently(own, signal, (manifest) => readManifest(source, manifest));
  return read.flatMap(({ entries }) =>
    entries.filter(({ status, snapshotId }) => status !== "existing" && snapshotId === snapshot.id),
  );
}

function commitText({ metadata }: TableSource, id: bigint | undefined): string {
  const snapshot = id === undefined ? undefined : metadata.snapshots.get(id);
  return snapshot === undefined ? UNNAMED : `Snapshot ${snapshot.id} (${operationOf(snapshot)})`;
}

/** For a reason that blames "Another commit": says which, or else between which versions it lies. */
export function withCommitNamed(reason: string, base: TableSource, current: TableSource): string {
  const [from, to] = [fileName(base.metadataFile), fileName(current.metadataFile)];
  if (!reason.startsWith(UNNAMED) || from === to) return reason;
  const added = [...current.metadata.snapshots.keys()].filter((id) => !base.metadata.snapshots.has(id));
  const isOnlyCommit = fileName(current.metadata.metadataLog.at(-1)?.file ?? "") === from;
  if (isOnlyCommit) {
    const name = added.length === 1 ? commitText(current, added[0]) : `The commit of ${to}`;
    return name + reason.slice(UNNAMED.length);
  }
  const snapshots = added.map((id) => commitText(current, id).toLowerCase());
  const among = added.length === 0 ? "" : `, which added ${listText(snapshots, 5)}`;
  return `${reason} It is one of those after ${from} and up to ${to}${among}.`;
}

function spoils({ covers, dependsOnOthers }: ReadSet, { status, file }: ManifestEntry): string | undefined {
  const [isData, isAdded, name] = [file.content === "data", status === "added", fileName(file.path)];
  if (isData && isAdded)
    return covers?.(file) ? `added ${name}, whose rows this change did not see` : undefined;
  if (dependsOnOthers !== true || covers?.(file) !== true) return undefined;
  if (isData) return `removed ${name}, which this change read`;
  return isAdded ? `deleted rows that this change may have read, with ${name}` : undefined;
}

/** It compares the two states, and so also sees what a writer did without recording it. */
function touchedConflict(
  planned: LiveFiles,
  current: LiveFiles,
  touched: readonly ManifestEntry[],
  removers: ReadonlyMap<string, bigint>,
  firstCommit: bigint | undefined,
): string | undefined {
  const live = new Map(current.data.map((entry) => [entry.file.path, entry]));
  const keyOf = ({ file }: ManifestEntry): string => fileKey(file);
  for (const before of touched) {
    const name = fileName(before.file.path);
    const entry = live.get(before.file.path);
    if (entry?.sequenceNumber !== before.sequenceNumber)
      return `${commitText(current.source, removers.get(keyOf(before)))} removed ${name}.`;
    // The first commit after an upgrade gives the rows ids, which their rewritten copies would lack.
    if (entry.file.firstRowId !== before.file.firstRowId)
      return `${commitText(current.source, firstCommit)} gave row ids to ${name}.`;
    const applied = new Set(allDeletes(planned.index.deletesFor(before)).map(keyOf));
    const deletes = [...allDeletes(current.index.deletesFor(entry)), ...current.index.misplacedFor(entry)];
    const added = deletes.find((each) => !applied.delete(keyOf(each)));
    if (added !== undefined)
      return `${commitText(current.source, added.snapshotId)} deleted rows from ${name}.`;
    const [lost] = applied;
    if (lost !== undefined)
      return `${commitText(current.source, removers.get(lost))} removed deletes from ${name}.`;
  }
  return undefined;
}

/** Each of the two has the head of the branch as its current snapshot. */
export async function rowConflict(
  planned: LiveFiles,
  current: LiveFiles,
  reads: ReadSet,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { source } = current;
  const baseId = planned.source.metadata.currentSnapshot?.id;
  const line = ancestry(source.metadata, source.metadata.currentSnapshot);
  const since = line.some(({ id }) => id === baseId)
    ? line.findIndex(({ id }) => id === baseId)
    : line.length;
  const commits = line.slice(0, since).reverse();
  if ((commits[0]?.parentId ?? (since === 0 ? line[0]?.id : undefined)) !== baseId) {
    const place = line[0] === undefined ? "" : ` to snapshot ${line[0].id}`;
    return `The branch has been moved${place}, or its history expired, since this change read it.`;
  }

  const removers = new Map<string, bigint>();
  let unseen: string | undefined;
  for (const snapshot of commits) {
    for (const entry of await changesOf(source, snapshot, signal)) {
      if (entry.status === "deleted") removers.set(fileKey(entry.file), snapshot.id);
      // A compaction changes no row, but one that moves rows to another spec puts them beyond a partition's deletes.
      const { content, specId } = entry.file;
      const isMovedAway =
        entry.status === "added" && content === "data" && specId !== source.metadata.spec.id;
      const harm = operationOf(snapshot) === "replace" && !isMovedAway ? undefined : spoils(reads, entry);
      if (harm !== undefined) unseen ??= `${commitText(source, snapshot.id)} ${harm}.`;
    }
  }
  return touchedConflict(planned, current, reads.touched, removers, commits[0]?.id) ?? unseen;
}
