// The snapshot producer: writes a new snapshot's manifests and manifest list, and returns the updates that commit it.
import { randomBytes, randomUUID } from "node:crypto";
import { groupBy, binPack } from "../../base/collections";
import { mapConcurrently } from "../../base/concurrency";
import { invalid, notFound, present } from "../../base/errors";
import { inEditor } from "../../base/remedy-actions";
import type { JsonObject } from "../../base/json";
import type { NewFiles } from "../../common/commit/new-files";
import { METADATA_FOLDER } from "../../common/table-folder";
import { joinLocation } from "../../storage/location";
import { type ContentFile, type Manifest, fileKey, mayHaveLiveFiles } from "../manifests/model";
import { readLiveEntries, readManifest, readManifestList } from "../manifests/read";
import {
  type EntryToWrite,
  countEntries,
  describeManifest,
  encodeManifest,
  encodeManifestList,
} from "../manifests/write";
import { MAIN_BRANCH, type Metadata, type Snapshot } from "../metadata/metadata";
import { type TableSource, recordedPath, specWithId } from "../metadata/source";
import { type SnapshotChange, summaryOf } from "./summary";
import { type Update, commitTime, moveBranch } from "./updates";

/** Keeps a manifest near the usual 8 MB. */
const ENTRIES_PER_MANIFEST = 10_000;

export function newSnapshotId(metadata: Metadata): bigint {
  for (;;) {
    const id = randomBytes(8).readBigUInt64BE() >> 1n;
    if (id > 0n && !metadata.snapshots.has(id)) return id;
  }
}

/** The parent of a new snapshot on the branch. Only main may be written to before it exists. */
export function headOf(metadata: Metadata, branch = MAIN_BRANCH): Snapshot | undefined {
  if (branch === MAIN_BRANCH) return metadata.currentSnapshot;
  const ref = metadata.refs.get(branch);
  if (ref === undefined)
    throw notFound(
      `The table has no branch ${branch}.`,
      `Create it with ALTER TABLE t CREATE BRANCH ${branch}.`,
      inEditor("createBranch", "Create it first.", { name: branch }),
    );
  if (ref.type === "tag") throw invalid(`${branch} is a tag, and a tag never moves.`, "Write to a branch.");
  return metadata.snapshots.get(ref.snapshotId);
}

function snapshotUpdates(
  metadata: Metadata,
  branch: string | undefined,
  id: bigint,
  manifestList: string,
  summary: JsonObject,
  addedRows?: bigint,
): Update[] {
  const snapshot = {
    "sequence-number": metadata.formatVersion === 1 ? undefined : metadata.lastSequenceNumber + 1n,
    "snapshot-id": id,
    "parent-snapshot-id": headOf(metadata, branch)?.id,
    "timestamp-ms": commitTime(metadata),
    summary,
    "manifest-list": manifestList,
    "schema-id": metadata.schema.id,
    ...(metadata.formatVersion >= 3 && { "first-row-id": metadata.nextRowId, "added-rows": addedRows }),
  };
  return [{ action: "add-snapshot", snapshot }, moveBranch(metadata, branch ?? MAIN_BRANCH, id)];
}

/** What the commit will look like, as far as that is known before any file is written. */
export function previewUpdates(
  metadata: Metadata,
  id: bigint,
  knownSummary: JsonObject,
  branch?: string,
): Update[] {
  const manifestList = joinLocation(metadata.location, METADATA_FOLDER, `snap-${id}-….avro`);
  return snapshotUpdates(metadata, branch, id, manifestList, knownSummary);
}

/** Gives a range of row ids to each data manifest that has none: the new ones, and those from before an upgrade. */
function withRowIds(
  { formatVersion, nextRowId }: Metadata,
  listed: readonly Manifest[],
): { manifests: readonly Manifest[]; firstRowId?: bigint; addedRows?: bigint } {
  if (formatVersion < 3) return { manifests: listed };
  let addedRows = 0n;
  const manifests = listed.map((manifest) => {
    if (manifest.content !== "data" || manifest.firstRowId !== undefined) return manifest;
    const firstRowId = nextRowId + addedRows;
    addedRows += BigInt(
      present(manifest.rows.added, "a row count") + present(manifest.rows.existing, "a row count"),
    );
    return { ...manifest, firstRowId };
  });
  return { manifests, firstRowId: nextRowId, addedRows };
}

function contentOf({ content }: ContentFile): Manifest["content"] {
  return content === "data" ? "data" : "deletes";
}

/** Returns the path to record for the new file. */
export async function writeMetadataFile(
  source: TableSource,
  files: NewFiles,
  name: string,
  bytes: Buffer,
): Promise<string> {
  const location = joinLocation(source.root, METADATA_FOLDER, name);
  await files.create(location, bytes);
  return recordedPath(source, location);
}

/** Writes the snapshot's metadata files on top of `current`, and returns the updates that commit it. */
export async function writeSnapshot(
  current: TableSource,
  id: bigint,
  change: SnapshotChange,
  files: NewFiles,
  signal: AbortSignal,
): Promise<Update[]> {
  const { metadata } = current;
  const parent = headOf(metadata, change.branch);
  const sequenceNumber = metadata.formatVersion === 1 ? 0n : metadata.lastSequenceNumber + 1n;
  const commitId = randomUUID();
  let manifestCount = 0;

  async function writeManifest(
    specId: number,
    content: Manifest["content"],
    entries: readonly EntryToWrite[],
  ): Promise<Manifest> {
    const spec = specWithId(current, specId);
    const bytes = encodeManifest(metadata, spec, content, entries);
    const path = await writeMetadataFile(current, files, `${commitId}-m${manifestCount++}.avro`, bytes);
    const written = { path, sizeBytes: bytes.length, content, addedSnapshotId: id, sequenceNumber };
    return describeManifest(metadata, spec, entries, written);
  }

  /** Takes entries of any spec and content. Returns the manifests newest first, as a manifest list orders them. */
  async function writeManifests(entries: readonly EntryToWrite[]): Promise<Manifest[]> {
    const groups = groupBy(entries, ({ file }) => `${file.specId} ${contentOf(file)}`);
    const written: Manifest[] = [];
    for (const group of [...groups.values()].flatMap((each) =>
      binPack(each, ENTRIES_PER_MANIFEST, () => 1),
    )) {
      const { file } = present(group[0], "a file");
      written.unshift(await writeManifest(file.specId, contentOf(file), group));
    }
    return written;
  }

  const toRemove = new Set(change.removed.map(fileKey));
  const found = new Set<string>();
  /** Entries of the manifests that lose all their files. They are merged, so that fewer manifests remain. */
  const emptied: EntryToWrite[][] = [];
  async function carryOver(manifest: Manifest): Promise<Manifest | undefined> {
    const live = toRemove.size === 0 ? [] : await readLiveEntries(current, manifest);
    if (live.some(({ file }) => toRemove.has(fileKey(file)))) {
      const entries = live.map((entry): EntryToWrite => {
        if (!toRemove.has(fileKey(entry.file))) return { ...entry, status: "existing" };
        found.add(fileKey(entry.file));
        return { ...entry, status: "deleted", snapshotId: id };
      });
      if (entries.some(({ status }) => status === "existing"))
        return writeManifest(manifest.specId, manifest.content, entries);
      emptied.push(entries);
      return undefined;
    }
    // v1 let counts be unknown, and v2 does not.
    const isCounted = [...Object.values(manifest.files), ...Object.values(manifest.rows)].every(
      (count) => count !== undefined,
    );
    return isCounted
      ? manifest
      : { ...manifest, ...countEntries((await readManifest(current, manifest)).entries) };
  }

  const added = await writeManifests(
    change.added.map((file) => ({
      status: "added",
      snapshotId: id,
      sequenceNumber: change.sequenceNumberOf?.(file),
      // A file that comes from another snapshot takes new row ids, as its rows are new to this branch.
      file: { ...file, firstRowId: undefined },
    })),
  );
  const inherited = (await readManifestList(current, parent, signal)).filter(mayHaveLiveFiles);
  const replaced = new Set(change.regrouping?.replaced.map(({ path }) => path));
  const kept = inherited.filter(({ path }) => !replaced.has(path));
  const carried = (await mapConcurrently(kept, signal, carryOver)).filter(
    (manifest) => manifest !== undefined,
  );
  const regrouped: Manifest[] = [];
  for (const group of change.regrouping?.groups ?? []) {
    signal.throwIfAborted();
    const { file } = present(group[0], "a file");
    const entries = group.map((entry): EntryToWrite => ({ ...entry, status: "existing" }));
    regrouped.unshift(await writeManifest(file.specId, contentOf(file), entries));
  }
  // The new manifests take the position of the newest one that they replace, so the list stays newest first.
  const position = inherited.findIndex(({ path }) => replaced.has(path));
  if (found.size < toRemove.size) throw new Error("a file to be removed is not in the snapshot");

  const { manifests, firstRowId, addedRows } = withRowIds(metadata, [
    ...added,
    ...carried.toSpliced(position, 0, ...regrouped),
    ...(await writeManifests(emptied.flat())),
  ]);
  const header = { id, parentId: parent?.id, sequenceNumber, firstRowId };
  const list = encodeManifestList(metadata.formatVersion, header, manifests);
  const listPath = await writeMetadataFile(current, files, `snap-${id}-1-${commitId}.avro`, list);
  return snapshotUpdates(metadata, change.branch, id, listPath, summaryOf(parent, change), addedRows);
}
