import { openAvro } from "../../codec/avro/container";
import { mapConcurrently } from "../../base/concurrency";
import { corrupt, unsupported } from "../../base/errors";
import type { Snapshot } from "../metadata/metadata";
import type { TableSource } from "../metadata/source";
import { type FileTotals, totalsInList, totalsOfFiles, truncationProblem } from "./completeness";
import {
  type ManifestFile,
  METRIC_IDS,
  decodeManifest,
  decodeManifestList,
  describeInlineManifest,
} from "./decode";
import { type ContentFile, type Manifest, type ManifestEntry, mayHaveLiveFiles } from "./model";

export async function openManifestFile(source: TableSource, path: string): Promise<ManifestFile> {
  const location = source.resolve(path);
  const bytes = await source.storage.read(location);
  if (bytes.toString("latin1", 0, 4) === "AGS1") {
    throw unsupported(`${location} is encrypted.`, "Read the table with an engine that has its keys.");
  }
  return { file: openAvro(bytes, location, { deferred: METRIC_IDS }), location, size: bytes.length };
}

async function listedManifests(
  source: TableSource,
  snapshot: Snapshot,
  signal: AbortSignal,
): Promise<Manifest[]> {
  if (snapshot.manifestList !== undefined)
    return decodeManifestList(await openManifestFile(source, snapshot.manifestList), snapshot);
  return mapConcurrently(snapshot.inlineManifests, signal, async (path) =>
    describeInlineManifest(await openManifestFile(source, path), snapshot, path),
  );
}

async function totalsInManifests(
  source: TableSource,
  manifests: readonly Manifest[],
  signal: AbortSignal,
): Promise<FileTotals> {
  const files = await mapConcurrently(manifests, signal, async (manifest) =>
    (await readLiveEntries(source, manifest)).map(({ file: { content, recordCount } }) => ({
      content,
      recordCount,
    })),
  );
  return totalsOfFiles(files.flat());
}

/** For cross-checks, which must not fail a read. A caller that needs the damaged file gets the error later. */
async function unlessUnreadable<T>(reading: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  const result = await reading.catch(() => undefined);
  signal.throwIfAborted();
  return result;
}

/** A phrase that says how many of the snapshot's files are missing from `found`, if any are. */
export function findTruncation(
  source: TableSource,
  snapshot: Snapshot,
  found: FileTotals,
  signal: AbortSignal,
): Promise<string | undefined> {
  async function parentTotals(): Promise<FileTotals | undefined> {
    if (snapshot.parentId === undefined) return totalsOfFiles([]);
    const parent = source.metadata.snapshots.get(snapshot.parentId);
    if (parent === undefined) return undefined;
    const manifests = await listedManifests(source, parent, signal);
    return totalsInList(manifests) ?? totalsInManifests(source, manifests, signal);
  }
  return truncationProblem(snapshot, found, () => unlessUnreadable(parentTotals(), signal));
}

/** Empty for a table with no snapshot. Throws when the list is truncated. */
export async function readManifestList(
  source: TableSource,
  snapshot: Snapshot | undefined,
  signal: AbortSignal,
): Promise<Manifest[]> {
  if (snapshot === undefined) return [];
  const manifests = await listedManifests(source, snapshot, signal);
  const listed = totalsInList(manifests);
  if (listed !== undefined && (await findTruncation(source, snapshot, listed, signal)) === undefined)
    return manifests;

  // The list's counts may be absent or wrong, so count the manifests' entries before calling it truncated.
  const counted = await unlessUnreadable(totalsInManifests(source, manifests, signal), signal);
  const lost = counted && (await findTruncation(source, snapshot, counted, signal));
  if (lost === undefined) return manifests;
  const { id, manifestList } = snapshot;
  throw corrupt(
    manifestList === undefined ? `A manifest of snapshot ${id}` : source.resolve(manifestList),
    lost,
  );
}

/** Every entry, those marked deleted included, and the header's keys. */
export async function readManifest(
  source: TableSource,
  manifest: Manifest,
): Promise<{ entries: ManifestEntry[]; header: ReadonlyMap<string, string> }> {
  const opened = await openManifestFile(source, manifest.path);
  return { entries: await decodeManifest(source, manifest, opened), header: opened.file.metadata };
}

export async function readLiveEntries(
  source: TableSource,
  manifest: Manifest,
  keeps: (file: ContentFile) => boolean = () => true,
): Promise<ManifestEntry[]> {
  if (!mayHaveLiveFiles(manifest)) return [];
  const opened = await openManifestFile(source, manifest.path);
  return decodeManifest(source, manifest, opened, ({ status, file }) => status !== "deleted" && keeps(file));
}

/** Every data file and delete file of a snapshot. */
export async function readSnapshotEntries(
  source: TableSource,
  snapshot: Snapshot | undefined,
  signal: AbortSignal,
): Promise<ManifestEntry[]> {
  const manifests = await readManifestList(source, snapshot, signal);
  return (await mapConcurrently(manifests, signal, (manifest) => readLiveEntries(source, manifest))).flat();
}

/** The entries that the snapshot itself added or deleted. `content` limits them to one kind of manifest. */
export async function readSnapshotChanges(
  source: TableSource,
  snapshot: Snapshot,
  signal: AbortSignal,
  content?: Manifest["content"],
): Promise<ManifestEntry[]> {
  const own = (await readManifestList(source, snapshot, signal)).filter(
    (manifest) =>
      manifest.addedSnapshotId === snapshot.id && manifest.content === (content ?? manifest.content),
  );
  const read = await mapConcurrently(own, signal, (manifest) => readManifest(source, manifest));
  return read.flatMap(({ entries }) =>
    entries.filter(({ status, snapshotId }) => status !== "existing" && snapshotId === snapshot.id),
  );
}
