// A new snapshot on main: its manifests, its manifest list and its summary.
import { randomBytes, randomUUID } from "node:crypto";
import type { JsonObject } from "../../codec/json";
import { sumOf } from "../../collections";
import { mapConcurrently } from "../../concurrency";
import { joinLocation } from "../../storage/location";
import type { NewFiles } from "../../storage/new-files";
import { METADATA_FOLDER } from "../catalogs/metadata-files";
import { type ContentFile, type Manifest, fileKey, mayHaveLiveFiles } from "../manifests/model";
import { readLiveEntries, readManifest, readManifestList, specWithId } from "../manifests/read";
import {
  type EntryToWrite,
  countEntries,
  describeManifest,
  encodeManifest,
  encodeManifestList,
} from "../manifests/write";
import type { Metadata } from "../metadata/metadata";
import { partitionKey } from "../metadata/partitioning";
import { summaryCount } from "../metadata/versions";
import { type TableSource, recordedPath } from "../source";
import { type Update, commitTime, moveMain } from "./updates";

/** Keeps a manifest near the usual 8 MB. */
const ENTRIES_PER_MANIFEST = 10_000;

export interface SnapshotChange {
  readonly operation: "append" | "replace" | "delete";
  /** Data files, all of one spec. */
  readonly added: readonly ContentFile[];
  /** For rewritten rows, which keep their age. New rows leave this out and take the commit's number. */
  readonly addedSequenceNumber?: bigint;
  /** Data and delete files, each of which must be live. */
  readonly removed: readonly ContentFile[];
}

export function newSnapshotId(metadata: Metadata): bigint {
  for (;;) {
    const id = randomBytes(8).readBigUInt64BE() >> 1n;
    if (id > 0n && !metadata.snapshots.has(id)) return id;
  }
}

function summaryOf(metadata: Metadata, { operation, added, removed }: SnapshotChange): JsonObject {
  const ofContent = (content: ContentFile["content"]): ContentFile[] =>
    removed.filter((file) => file.content === content);
  const [data, positions, equalities] = [
    ofContent("data"),
    ofContent("position-deletes"),
    ofContent("equality-deletes"),
  ];
  const records = (files: readonly ContentFile[]): number => sumOf(files, (file) => file.recordCount);
  const bytes = (files: readonly ContentFile[]): number => sumOf(files, (file) => file.sizeBytes);

  const changes = {
    "added-data-files": added.length,
    "deleted-data-files": data.length,
    "removed-delete-files": positions.length + equalities.length,
    "removed-position-delete-files": positions.length,
    "removed-equality-delete-files": equalities.length,
    "added-records": records(added),
    "deleted-records": records(data),
    "added-files-size": bytes(added),
    "removed-files-size": bytes(removed),
    "removed-position-deletes": records(positions),
    "removed-equality-deletes": records(equalities),
    "changed-partition-count": new Set(
      [...added, ...removed].map((file) => partitionKey(file.specId, file.partition)),
    ).size,
  };
  const growth = {
    "total-records": records(added) - records(data),
    "total-files-size": bytes(added) - bytes(removed),
    "total-data-files": added.length - data.length,
    "total-delete-files": -positions.length - equalities.length,
    "total-position-deletes": -records(positions),
    "total-equality-deletes": -records(equalities),
  };
  const parent = metadata.currentSnapshot;
  // A total that the parent lacks is left out, as a guess would be taken for a fact.
  const totals = Object.entries(growth).map(
    ([key, amount]) => [key, (parent ? (summaryCount(parent, key) ?? NaN) : 0) + amount] as const,
  );
  const figures = [
    ...Object.entries(changes).filter(([, amount]) => amount > 0),
    ...totals.filter(([, total]) => total >= 0),
  ];
  return {
    operation,
    ...Object.fromEntries(figures.map(([key, amount]) => [key, String(amount)])),
    "engine-name": "lakescope",
  };
}

function snapshotUpdates(
  metadata: Metadata,
  id: bigint,
  manifestList: string,
  summary: JsonObject,
): Update[] {
  const snapshot = {
    "sequence-number": metadata.formatVersion === 1 ? undefined : metadata.lastSequenceNumber + 1n,
    "snapshot-id": id,
    "parent-snapshot-id": metadata.currentSnapshot?.id,
    "timestamp-ms": commitTime(metadata),
    summary,
    "manifest-list": manifestList,
    "schema-id": metadata.schema.id,
  };
  return [{ action: "add-snapshot", snapshot }, moveMain(metadata, id)];
}

/** What the commit will look like, as far as that is known before any file is written. */
export function previewUpdates(metadata: Metadata, id: bigint, knownSummary: JsonObject): Update[] {
  return snapshotUpdates(
    metadata,
    id,
    joinLocation(metadata.location, METADATA_FOLDER, `snap-${id}-….avro`),
    knownSummary,
  );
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
  const parent = metadata.currentSnapshot;
  const sequenceNumber = metadata.formatVersion === 1 ? 0n : metadata.lastSequenceNumber + 1n;
  const commitId = randomUUID();
  let manifestCount = 0;

  async function writeFile(name: string, bytes: Buffer): Promise<string> {
    const location = joinLocation(current.root, METADATA_FOLDER, name);
    await files.create(location, bytes);
    return recordedPath(current, location);
  }

  async function writeManifest(
    specId: number,
    content: Manifest["content"],
    entries: readonly EntryToWrite[],
  ): Promise<Manifest> {
    const spec = specWithId(current, specId);
    const bytes = encodeManifest(metadata, spec, content, entries);
    const path = await writeFile(`${commitId}-m${manifestCount++}.avro`, bytes);
    return describeManifest(metadata, spec, entries, {
      path,
      sizeBytes: bytes.length,
      content,
      addedSnapshotId: id,
      sequenceNumber,
    });
  }

  const toRemove = new Set(change.removed.map(fileKey));
  const found = new Set<string>();
  async function carryOver(manifest: Manifest): Promise<Manifest> {
    const live = toRemove.size === 0 ? [] : await readLiveEntries(current, manifest);
    if (live.some(({ file }) => toRemove.has(fileKey(file)))) {
      const entries = live.map((entry): EntryToWrite => {
        if (!toRemove.has(fileKey(entry.file))) return { ...entry, status: "existing" };
        found.add(fileKey(entry.file));
        return { ...entry, status: "deleted", snapshotId: id };
      });
      return writeManifest(manifest.specId, manifest.content, entries);
    }
    // v1 let counts be unknown, and v2 does not.
    const isCounted = [...Object.values(manifest.files), ...Object.values(manifest.rows)].every(
      (count) => count !== undefined,
    );
    return isCounted
      ? manifest
      : { ...manifest, ...countEntries((await readManifest(current, manifest)).entries) };
  }

  const added: Manifest[] = [];
  for (let first = 0; first < change.added.length; first += ENTRIES_PER_MANIFEST) {
    const entries = change.added.slice(first, first + ENTRIES_PER_MANIFEST).map((file): EntryToWrite => ({
      status: "added",
      snapshotId: id,
      sequenceNumber: change.addedSequenceNumber,
      file,
    }));
    added.unshift(await writeManifest(change.added[first]?.specId ?? metadata.spec.id, "data", entries));
  }
  const inherited =
    parent === undefined ? [] : (await readManifestList(current, parent, signal)).filter(mayHaveLiveFiles);
  const carried = await mapConcurrently(inherited, signal, carryOver);
  if (found.size < toRemove.size) throw new Error("a file to be removed is not in the snapshot");

  const list = encodeManifestList(metadata.formatVersion, { id, parentId: parent?.id, sequenceNumber }, [
    ...added,
    ...carried,
  ]);
  return snapshotUpdates(
    metadata,
    id,
    await writeFile(`snap-${id}-1-${commitId}.avro`, list),
    summaryOf(metadata, change),
  );
}
