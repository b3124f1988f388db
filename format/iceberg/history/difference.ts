// The files in which two snapshots differ. A manifest that they share is read only if their delete files differ.
import { groupBy, sumOf } from "../../base/collections";
import { mapConcurrently } from "../../base/concurrency";
import { notFound } from "../../base/errors";
import { ANY_ROW, type Predicate } from "../../model/predicate";
import type { FileDiff, FileChange, VersionFiles } from "../../model/history";
import { retypedFields } from "../../common/diff/definition";
import { type Field, NO_FIELD_ID, type ResolvedField, mapFields, nameOf } from "../../model/schema";
import { type Manifest, type ManifestEntry, contentBytes, fileKey } from "../manifests/model";
import { readLiveEntries, readManifestList } from "../manifests/read";
import type { Snapshot } from "../metadata/metadata";
import { columnIdentifier } from "../metadata/name-mapping";
import { operationOf } from "../metadata/versions";
import { type DeleteIndex, allDeletes, indexDeletes } from "../scan/delete-index";
import { type Pruner, prunerFor } from "../scan/pruning";
import { scanFileMaker } from "../scan/scan";
import type { TableSource } from "../metadata/source";

/** `expired-parent` is the end snapshot's parent, once expired. Only the end's own entries then show what changed. */
type Start = Snapshot | undefined | "expired-parent";

/** PyIceberg erases the id of a parent that it expires. Only inherited files then show that there was one. */
export async function startBefore(
  source: TableSource,
  snapshot: Snapshot,
  signal: AbortSignal,
): Promise<Start> {
  const { id, parentId } = snapshot;
  if (parentId !== undefined) return source.metadata.snapshots.get(parentId) ?? "expired-parent";
  const inherits = (await readManifestList(source, snapshot, signal)).some(
    ({ addedSnapshotId, files: { existing = 0, deleted = 0 } }) =>
      addedSnapshotId !== id || existing + deleted > 0,
  );
  return inherits ? "expired-parent" : undefined;
}

interface SnapshotFiles {
  readonly data: readonly ManifestEntry[];
  readonly deletes: readonly ManifestEntry[];
}

/** Subtracts as multisets, because an import can list a file twice. */
function without<T>(items: readonly T[], others: readonly T[], keyOf: (item: T) => string): T[] {
  const spare = groupBy(others, keyOf);
  return items.filter((item) => spare.get(keyOf(item))?.pop() === undefined);
}

async function readBothEnds(
  source: TableSource,
  start: Start,
  end: Snapshot | undefined,
  { keepsManifest, keepsPartition, keepsColumns }: Pruner,
  signal: AbortSignal,
): Promise<[SnapshotFiles, SnapshotFiles]> {
  const listOf = async (snapshot: Snapshot | undefined): Promise<Manifest[]> =>
    (await readManifestList(source, snapshot, signal)).filter(keepsManifest);
  const read = new Map<string, Promise<ManifestEntry[]>>();
  async function entriesOf(manifests: readonly Manifest[]): Promise<ManifestEntry[]> {
    const lists = await mapConcurrently(manifests.toReversed(), signal, (manifest) => {
      const entries =
        read.get(manifest.path) ??
        readLiveEntries(source, manifest).then((all) =>
          all.filter(({ file }) => file.content !== "data" || (keepsPartition(file) && keepsColumns(file))),
        );
      read.set(manifest.path, entries);
      return entries;
    });
    return lists.flat();
  }

  const newer = await listOf(end);
  if (start === "expired-parent") {
    if (end === undefined || operationOf(end) !== "append")
      throw notFound(
        `The snapshot before ${end?.id ?? ""} has expired, so the changes since then are no longer known.`,
        "Start from a later snapshot.",
      );
    const own = await entriesOf(newer.filter(({ addedSnapshotId }) => addedSnapshotId === end.id));
    const added = own.filter(({ status, snapshotId }) => status === "added" && snapshotId === end.id);
    return [
      { data: [], deletes: [] },
      { data: added, deletes: [] },
    ];
  }

  const older = await listOf(start);
  const pathOf = ({ path }: Manifest): string => path;
  const [onlyOlder, onlyNewer] = [without(older, newer, pathOf), without(newer, older, pathOf)];
  const isDeletes = ({ content }: Manifest): boolean => content === "deletes";
  const deletesDiffer = [...onlyOlder, ...onlyNewer].some(isDeletes);
  async function readEnd(all: readonly Manifest[], own: readonly Manifest[]): Promise<SnapshotFiles> {
    const data = await entriesOf((deletesDiffer ? all : own).filter((manifest) => !isDeletes(manifest)));
    const needsDeletes = deletesDiffer || data.length > 0;
    return { data, deletes: needsDeletes ? await entriesOf(all.filter(isDeletes)) : [] };
  }
  const [before, after] = [await readEnd(older, onlyOlder), await readEnd(newer, onlyNewer)];
  if (deletesDiffer) return [before, after];
  const deletes = before.deletes.length > 0 ? before.deletes : after.deletes;
  return [
    { ...before, deletes },
    { ...after, deletes },
  ];
}

function changesOf(
  source: TableSource,
  change: FileChange["change"],
  own: SnapshotFiles,
  other: SnapshotFiles,
): FileChange[] {
  const all = ({ data, deletes }: SnapshotFiles): ManifestEntry[] => [...data, ...deletes];
  return without(all(own), all(other), ({ file }) => fileKey(file)).map(({ file }) => ({
    change,
    content: file.content === "data" ? "data" : "deletes",
    location: source.resolve(file.path),
    recordCount: file.recordCount < 0 ? undefined : file.recordCount,
    sizeBytes: contentBytes(file),
  }));
}

function sideOf(
  source: TableSource,
  entries: readonly ManifestEntry[],
  index: DeleteIndex,
  retyped: readonly ResolvedField[],
): VersionFiles {
  const [identify, files] = [columnIdentifier(source.metadata), entries.map(scanFileMaker(source, index))];
  if (retyped.length === 0) return { storage: source.storage, identify, files };
  const isRetyped = (id: number): boolean => retyped.some(({ field }) => field.id === id);
  return {
    storage: source.storage,
    identify: (stored, file) =>
      mapFields(identify(stored, file), (field) =>
        isRetyped(field.id) ? { ...field, id: NO_FIELD_ID } : field,
      ),
    files: files.map((file) => ({
      ...file,
      constants: new Map([...file.constants].filter(([id]) => !isRetyped(id))),
    })),
  };
}

export async function differenceOf(
  source: TableSource,
  [start, end]: readonly [Start, Snapshot | undefined],
  fields: readonly Field[],
  filter: Predicate,
  signal: AbortSignal,
): Promise<FileDiff> {
  const { metadata } = source;
  const retypedAt = (snapshot: Start): ResolvedField[] => {
    const id = typeof snapshot === "object" ? snapshot.schemaId : undefined;
    return retypedFields(metadata.schemas.find((schema) => schema.id === id)?.fields ?? fields, fields);
  };
  const retyped = [...retypedAt(start), ...retypedAt(end)];
  const pruner = prunerFor(metadata, fields, retyped.length > 0 ? ANY_ROW : filter);
  const [older, newer] = await readBothEnds(source, start, end, pruner, signal);

  const [olderIndex, newerIndex] = [indexDeletes(source, older.deletes), indexDeletes(source, newer.deletes)];
  const keyed = ({ data }: SnapshotFiles, index: DeleteIndex): { entry: ManifestEntry; key: string }[] =>
    data.map((entry) => {
      const deletes = allDeletes(index.deletesFor(entry)).map(({ file }) => fileKey(file));
      return { entry, key: [entry.file.path, ...deletes.sort()].join("\n") };
    });
  const [olderKeyed, newerKeyed] = [keyed(older, olderIndex), keyed(newer, newerIndex)];
  const only = (own: typeof olderKeyed, other: typeof olderKeyed): ManifestEntry[] =>
    without(own, other, ({ key }) => key).map(({ entry }) => entry);
  const [before, after] = [only(olderKeyed, newerKeyed), only(newerKeyed, olderKeyed)];
  return {
    before: sideOf(source, before, olderIndex, retypedAt(start)),
    after: sideOf(source, after, newerIndex, retypedAt(end)),
    changes: [...changesOf(source, "added", newer, older), ...changesOf(source, "removed", older, newer)],
    bytes: sumOf([...before, ...after], ({ file }) => file.sizeBytes),
    retyped: [...new Set(retyped.map(nameOf))],
  };
}
