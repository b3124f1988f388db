import { openAvro } from "../../codec/avro/container";
import { mapConcurrently } from "../../base/concurrency";
import { corrupt, unsupported } from "../../base/errors";
import type { Snapshot } from "../metadata/metadata";
import type { TableSource } from "../metadata/source";
import { type Tally, listedTally, shortfallOf, tallyOf } from "./completeness";
import { type ManifestFile, decodeManifest, decodeManifestList, describeInlineManifest } from "./decode";
import { type ContentFile, type Manifest, type ManifestEntry, mayHaveLiveFiles } from "./model";
import { METRIC_IDS } from "./statistics";

export { specWithId } from "./decode";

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

async function countedTally(
  source: TableSource,
  manifests: readonly Manifest[],
  signal: AbortSignal,
): Promise<Tally> {
  const files = await mapConcurrently(manifests, signal, async (manifest) =>
    (await readLiveEntries(source, manifest)).map(({ file: { content, recordCount } }) => ({
      content,
      recordCount,
    })),
  );
  return tallyOf(files.flat());
}

/** For a second opinion. Whoever needs the file that failed will read it, and meet the failure then. */
async function unlessUnreadable<T>(reading: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  const result = await reading.catch(() => undefined);
  signal.throwIfAborted();
  return result;
}

/** Says how the files that were found fall short of what the snapshot must hold, if they do. */
export function lostFilesOf(
  source: TableSource,
  snapshot: Snapshot,
  held: Tally,
  signal: AbortSignal,
): Promise<string | undefined> {
  async function parentTally(): Promise<Tally | undefined> {
    if (snapshot.parentId === undefined) return tallyOf([]);
    const parent = source.metadata.snapshots.get(snapshot.parentId);
    if (parent === undefined) return undefined;
    const manifests = await listedManifests(source, parent, signal);
    return listedTally(manifests) ?? countedTally(source, manifests, signal);
  }
  return shortfallOf(snapshot, held, () => unlessUnreadable(parentTally(), signal));
}

export async function readManifestList(
  source: TableSource,
  snapshot: Snapshot,
  signal: AbortSignal,
): Promise<Manifest[]> {
  const manifests = await listedManifests(source, snapshot, signal);
  const listed = listedTally(manifests);
  if (listed !== undefined && (await lostFilesOf(source, snapshot, listed, signal)) === undefined)
    return manifests;

  // The list's counts may be absent or wrong, so the manifests have the last word.
  const counted = await unlessUnreadable(countedTally(source, manifests, signal), signal);
  const lost = counted && (await lostFilesOf(source, snapshot, counted, signal));
  if (lost === undefined) return manifests;
  throw corrupt(
    snapshot.manifestList === undefined
      ? `A manifest of snapshot ${snapshot.id}`
      : source.resolve(snapshot.manifestList),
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
  const manifests = snapshot === undefined ? [] : await readManifestList(source, snapshot, signal);
  return (await mapConcurrently(manifests, signal, (manifest) => readLiveEntries(source, manifest))).flat();
}
