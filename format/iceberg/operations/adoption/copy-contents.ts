// Finds which of the original table's snapshots and files a copy holds. It never reads outside the folder.
import { mapConcurrently } from "../../../base/concurrency";
import { TableError } from "../../../base/errors";
import { damageOf } from "../../../common/repair/repair";
import { ensureReadable } from "../../../model/scan";
import type { Work } from "../../../model/work";
import { relativeLocation } from "../../../storage/location";
import { type ContentFile, type Manifest, isDeletionVector } from "../../manifests/model";
import { readLiveEntries, readManifestList } from "../../manifests/read";
import type { Snapshot } from "../../metadata/metadata";
import type { TableSource } from "../../metadata/source";

export interface CopyContents {
  /** The snapshots that the copy can keep, with their manifests. */
  readonly kept: ReadonlyMap<Snapshot, readonly Manifest[]>;
  /** The others, each with the first thing that it lacks. */
  readonly lost: ReadonlyMap<Snapshot, string>;
  /** The paths, as recorded, of the files that kept snapshots have live. */
  readonly paths: ReadonlySet<string>;
  /** By path. A Puffin file stands for all of its deletion vectors. */
  readonly positionDeletes: ReadonlyMap<string, ContentFile>;
  /** Data files of the current snapshot that were not copied. */
  readonly missing: readonly string[];
}

interface LivePaths {
  readonly paths: readonly string[];
  readonly positionDeletes: readonly ContentFile[];
  readonly missing: readonly string[];
}

export function isInside(source: TableSource, path: string): boolean {
  return relativeLocation(source.root, source.resolve(path)) !== undefined;
}

/** The new table must not share a file with the old one, whose clean-up would delete it. */
function confined(source: TableSource): TableSource {
  return {
    ...source,
    resolve(path) {
      if (isInside(source, path)) return source.resolve(path);
      const message = `${path} lies outside the table's folder, and so is not part of the copy.`;
      throw new TableError({ code: "not-found", message, remedy: "" });
    },
  };
}

async function contentsOf(source: TableSource, manifest: Manifest, signal: AbortSignal): Promise<LivePaths> {
  const files = (await readLiveEntries(source, manifest)).map(({ file }) => file);
  const missing = await mapConcurrently(files, signal, async ({ path, content }) => {
    const location = source.resolve(path);
    if (content === "data") return (await source.storage.stat(location)) === undefined ? [location] : [];
    await source.storage.readRange(location, 0, 1);
    return [];
  });
  const positionDeletes = files.filter(({ content }) => content === "position-deletes");
  for (const { path, format } of positionDeletes.filter((file) => !isDeletionVector(file)))
    ensureReadable({ location: source.resolve(path), format });
  return { paths: files.map(({ path }) => path), positionDeletes, missing: missing.flat() };
}

export async function readCopyContents(copy: TableSource, { signal, report }: Work): Promise<CopyContents> {
  const source = confined(copy);
  const { snapshots, currentSnapshot } = source.metadata;
  const known = new Map<string, Promise<LivePaths>>();
  const used = new Set<LivePaths>();
  const [kept, lost] = [new Map<Snapshot, Manifest[]>(), new Map<Snapshot, string>()];
  let missing: string[] = [];

  for (const snapshot of snapshots.values()) {
    report({ message: "Reading the copy's manifests", fraction: (kept.size + lost.size) / snapshots.size });
    try {
      const manifests = await readManifestList(source, snapshot, signal);
      const parts: LivePaths[] = [];
      for (const manifest of manifests) {
        const reading = known.get(manifest.path) ?? contentsOf(source, manifest, signal);
        known.set(manifest.path, reading);
        parts.push(await reading);
      }
      if (snapshot === currentSnapshot) missing = parts.flatMap((part) => part.missing);
      for (const part of parts) used.add(part);
      kept.set(snapshot, manifests);
    } catch (error) {
      lost.set(snapshot, damageOf(error));
    }
  }
  const parts = [...used];
  return {
    kept,
    lost,
    paths: new Set(parts.flatMap(({ paths }) => paths)),
    positionDeletes: new Map(parts.flatMap((part) => part.positionDeletes).map((file) => [file.path, file])),
    missing,
  };
}
