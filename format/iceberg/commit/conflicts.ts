// Validates a row change against the commits that were made after it read the table.
import { listText } from "../../base/display";
import { fileName } from "../../storage/location";
import { type ContentFile, type ManifestEntry, fileKey } from "../manifests/model";
import { readSnapshotChanges } from "../manifests/read";
import { ancestorsOf } from "../metadata/metadata";
import { operationOf } from "../metadata/versions";
import type { LiveFiles } from "../scan/live-files";
import { allDeletes, possibleDeletes } from "../scan/delete-index";
import type { TableSource } from "../metadata/source";

const ANOTHER_COMMIT = "Another commit";

/** What a row change read, and so what a later commit can conflict with. */
export interface ReadSet {
  /** The data files that it removes or deletes rows from. */
  readonly touched: readonly ManifestEntry[];
  /** Whether a file may add or delete a row that the change looked for. Absent under snapshot isolation. */
  readonly mayConflict?: (file: ContentFile) => boolean;
  /** Whether its result also depends on rows that it does not change. */
  readonly dependsOnOthers?: boolean;
}

function commitText({ metadata }: TableSource, id: bigint | undefined): string {
  const snapshot = id === undefined ? undefined : metadata.snapshots.get(id);
  return snapshot === undefined ? ANOTHER_COMMIT : `Snapshot ${snapshot.id} (${operationOf(snapshot)})`;
}

/** Replaces "Another commit" in a reason with that commit's name, or else adds the versions that it lies between. */
export function withCommitNamed(reason: string, base: TableSource, current: TableSource): string {
  const [from, to] = [fileName(base.metadataFile), fileName(current.metadataFile)];
  if (!reason.startsWith(ANOTHER_COMMIT) || from === to) return reason;
  const added = [...current.metadata.snapshots.keys()].filter((id) => !base.metadata.snapshots.has(id));
  const isOnlyCommit = fileName(current.metadata.metadataLog.at(-1)?.file ?? "") === from;
  if (isOnlyCommit) {
    const name = added.length === 1 ? commitText(current, added[0]) : `The commit of ${to}`;
    return name + reason.slice(ANOTHER_COMMIT.length);
  }
  const snapshots = added.map((id) => commitText(current, id).toLowerCase());
  const among = added.length === 0 ? "" : `, which added ${listText(snapshots, 5)}`;
  return `${reason} That commit is one of those after ${from} and up to ${to}${among}.`;
}

function readConflict(reads: ReadSet, { status, file }: ManifestEntry): string | undefined {
  const { mayConflict, dependsOnOthers } = reads;
  const [isData, isAdded, name] = [file.content === "data", status === "added", fileName(file.path)];
  if (isData && isAdded)
    return mayConflict?.(file) ? `added ${name}, whose rows this change did not see` : undefined;
  if (dependsOnOthers !== true || mayConflict?.(file) !== true) return undefined;
  if (isData) return `removed ${name}, which this change read`;
  return isAdded ? `deleted rows that this change may have read, with ${name}` : undefined;
}

/** Compares the planned and current files, so it also finds changes that a writer's manifests do not record. */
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
    const added = possibleDeletes(current.index, entry).find((each) => !applied.delete(keyOf(each)));
    if (added !== undefined)
      return `${commitText(current.source, added.snapshotId)} deleted rows from ${name}.`;
    const [lost] = applied;
    if (lost !== undefined)
      return `${commitText(current.source, removers.get(lost))} removed deletes from ${name}.`;
  }
  return undefined;
}

/** Why the change conflicts, if it does. In `planned` and `current`, the current snapshot is the branch's head. */
export async function rowConflict(
  planned: LiveFiles,
  current: LiveFiles,
  reads: ReadSet,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { source } = current;
  const baseId = planned.source.metadata.currentSnapshot?.id;
  const ancestors = ancestorsOf(source.metadata, source.metadata.currentSnapshot);
  const baseIndex = ancestors.findIndex(({ id }) => id === baseId);
  const since = baseIndex < 0 ? ancestors.length : baseIndex;
  const commits = ancestors.slice(0, since).reverse();
  if ((commits[0]?.parentId ?? (since === 0 ? ancestors[0]?.id : undefined)) !== baseId) {
    const destination = ancestors[0] === undefined ? "" : ` to snapshot ${ancestors[0].id}`;
    return `The branch has been moved${destination}, or its history expired, since this change read it.`;
  }

  const removers = new Map<string, bigint>();
  let firstConflict: string | undefined;
  for (const snapshot of commits) {
    for (const entry of await readSnapshotChanges(source, snapshot, signal)) {
      if (entry.status === "deleted") removers.set(fileKey(entry.file), snapshot.id);
      // A compaction changes no row. But if it moves rows to another spec, partition-scoped deletes would miss them.
      const { content, specId } = entry.file;
      const isMovedAway =
        entry.status === "added" && content === "data" && specId !== source.metadata.spec.id;
      if (operationOf(snapshot) === "replace" && !isMovedAway) continue;
      const conflict = readConflict(reads, entry);
      if (conflict !== undefined) firstConflict ??= `${commitText(source, snapshot.id)} ${conflict}.`;
    }
  }
  return touchedConflict(planned, current, reads.touched, removers, commits[0]?.id) ?? firstConflict;
}
