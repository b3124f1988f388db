// Finds the files that a copy of the table under another prefix needs, and checks that each has a place there.
import { mapConcurrently } from "../../../base/concurrency";
import { listText } from "../../../base/display";
import { invalid, notFound } from "../../../base/errors";
import { asObjects, asString, optional, required } from "../../../base/json";
import type { OperationOf } from "../../../model/operation";
import { ensureReadable } from "../../../model/scan";
import type { Work } from "../../../model/work";
import { fileName, joinLocation, normalizeLocation, relativeLocation } from "../../../storage/location";
import { type ContentFile, type Manifest, type ManifestEntry, isDeletionVector } from "../../manifests/model";
import { readLiveEntries, readManifestList } from "../../manifests/read";
import type { Metadata, Snapshot } from "../../metadata/metadata";
import { PATH_PROPERTIES } from "../../metadata/settings";
import { type TableSource, readMetadata, recordedPath } from "../../metadata/source";
import { STATISTICS_LISTS } from "../adoption/rewrite";

export type PathRewrite = OperationOf<"rewrite-table-path">;

export interface CopyPlan {
  /** The table as of the end version. */
  readonly source: TableSource;
  /** The paths of the metadata files to rewrite, newest first, and of the earlier ones that no longer exist. */
  readonly versions: readonly string[];
  readonly goneVersions: readonly string[];
  /** The snapshots that the start version lacks, with their manifests. */
  readonly snapshots: ReadonlyMap<Snapshot, readonly Manifest[]>;
  readonly manifestCount: number;
  /** By path. A Puffin file stands for all of its deletion vectors. */
  readonly positionDeletes: ReadonlyMap<string, ContentFile>;
  /** The paths of all the live data files, those that the start version has included. */
  readonly dataPaths: ReadonlySet<string>;
  /** The paths of the files that are copied as they are. */
  readonly unchanged: ReadonlySet<string>;
}

/** The part of a path below the source prefix, however either is spelled. Undefined if it lies elsewhere. */
export function belowPrefix({ sourcePrefix }: PathRewrite, path: string): string | undefined {
  const [prefix, location] = [normalizeLocation(sourcePrefix), normalizeLocation(path)];
  return location === prefix ? "" : relativeLocation(prefix, location);
}

/** Where a path leads once its source prefix is replaced: by default, with the target prefix. */
export function movedPath(rewrite: PathRewrite, path: string, prefix = rewrite.targetPrefix): string {
  const below = belowPrefix(rewrite, path);
  if (below !== undefined) return below === "" ? joinLocation(prefix) : joinLocation(prefix, below);
  throw invalid(
    `${path} is not under the source prefix ${rewrite.sourcePrefix}.`,
    "Give a source_prefix that all of the table's files are under.",
  );
}

function versionIndex(log: readonly string[], name: string): number {
  const index = log.findLastIndex((path) => fileName(path) === fileName(name));
  if (index >= 0) return index;
  throw notFound(
    `The table's metadata log has no ${name}.`,
    `It has ${listText(log.map(fileName).reverse(), 5)}.`,
  );
}

/** Whether the start version had the file already. Its snapshot may have expired before then. */
function isKnownAt(start: Metadata, { snapshotId, fileSequenceNumber = 0n }: ManifestEntry): boolean {
  return (
    start.snapshots.has(snapshotId) ||
    (fileSequenceNumber > 0n && fileSequenceNumber <= start.lastSequenceNumber)
  );
}

function statisticsPaths({ document }: Metadata): string[] {
  return STATISTICS_LISTS.flatMap((key) => optional(document, key, asObjects) ?? []).map((entry) =>
    required(entry, "statistics-path", asString),
  );
}

export async function findCopyPlan(
  current: TableSource,
  rewrite: PathRewrite,
  { signal, report }: Work,
): Promise<CopyPlan> {
  const { storage, resolve } = current;
  const newest = current.pointer ?? recordedPath(current, current.metadataFile);
  const log = [...current.metadata.metadataLog.map(({ file }) => file), newest];
  const last = versionIndex(log, rewrite.endVersion ?? newest);
  const before = rewrite.startVersion === undefined ? -1 : versionIndex(log, rewrite.startVersion);
  if (before >= last)
    throw invalid(
      "start_version is not before the end version, so there is nothing to copy.",
      "Give an earlier one.",
    );
  const read = (index: number): Promise<Metadata> => readMetadata(storage, resolve(log[index] ?? ""));
  const metadata = last === log.length - 1 ? current.metadata : await read(last);
  const start = before < 0 ? undefined : await read(before);
  const source = { ...current, metadata };
  for (const path of [
    metadata.location,
    ...PATH_PROPERTIES.flatMap((key) => metadata.properties.get(key) ?? []),
  ])
    movedPath(rewrite, path);

  const logged = log.slice(before + 1, last + 1).reverse();
  const sizes = await mapConcurrently(logged, signal, (path) => storage.stat(resolve(path)));
  const fresh = [...metadata.snapshots.values()].filter(({ id }) => start?.snapshots.has(id) !== true);
  const snapshots = new Map(
    await mapConcurrently(
      fresh,
      signal,
      async (each) => [each, await readManifestList(source, each, signal)] as const,
    ),
  );
  const manifests = new Map([...snapshots.values()].flat().map((manifest) => [manifest.path, manifest]));
  const positionDeletes = new Map<string, ContentFile>();
  const [dataPaths, unchanged] = [new Set<string>(), new Set(statisticsPaths(metadata))];
  report({ message: "Reading manifests" });
  await mapConcurrently([...manifests.values()], signal, async (manifest) => {
    for (const entry of await readLiveEntries(source, manifest)) {
      const { file } = entry;
      movedPath(rewrite, file.path);
      if (file.content === "data") dataPaths.add(file.path);
      if (file.content === "position-deletes" && file.recordCount !== 0) positionDeletes.set(file.path, file);
      else if (start === undefined || !isKnownAt(start, entry)) unchanged.add(file.path);
    }
  });
  for (const file of positionDeletes.values())
    if (!isDeletionVector(file)) ensureReadable({ location: resolve(file.path), format: file.format });
  const lists = fresh.flatMap(({ manifestList }) => manifestList ?? []);
  for (const path of [...logged, ...lists, ...manifests.keys(), ...unchanged]) movedPath(rewrite, path);
  return {
    source,
    versions: logged.filter((_, index) => sizes[index] !== undefined),
    goneVersions: logged.filter((_, index) => sizes[index] === undefined),
    snapshots,
    manifestCount: manifests.size,
    positionDeletes,
    dataPaths,
    unchanged,
  };
}
