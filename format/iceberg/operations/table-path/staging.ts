// Writes every file that holds paths into the staging folder, under its own name and with the target's paths in it.
// The same file always gives the same size, so that the copies of successive runs agree on what they record.
import { gzipSync } from "node:zlib";
import { getOrCreate, sumOf } from "../../../base/collections";
import { mapConcurrently } from "../../../base/concurrency";
import {
  type JsonObject,
  asArray,
  asObject,
  asObjects,
  asString,
  optional,
  parseJson,
  printJson,
} from "../../../base/json";
import type { NewFiles } from "../../../common/commit/new-files";
import type { Work } from "../../../model/work";
import { normalizeLocation } from "../../../storage/location";
import { describePositionDeletes } from "../../commit/data-files";
import { snapshotIdOf } from "../../commit/updates";
import {
  type ContentFile,
  type Manifest,
  type ManifestEntry,
  contentBytes,
  isDeletionVector,
} from "../../manifests/model";
import { readManifest } from "../../manifests/read";
import { describeManifest, encodeManifest, encodeManifestList } from "../../manifests/write";
import type { Metadata } from "../../metadata/metadata";
import { retypedSince } from "../../metadata/retyped";
import { PATH_PROPERTIES } from "../../metadata/settings";
import { readMetadata, specWithId } from "../../metadata/source";
import { fieldsFromJson } from "../../metadata/types";
import { STATISTICS_LISTS, grownSummary } from "../adoption/rewrite";
import { withMovedTargets } from "../adoption/vectors";
import { type CopyPlan, type PathRewrite, belowPrefix, movedPath } from "./contents";

export interface Staging {
  readonly rewrite: PathRewrite;
  readonly copy: CopyPlan;
  readonly folder: string;
  readonly files: NewFiles;
  /** Collects the staged location and the target path of each file that is written. */
  readonly staged: [string, string][];
}

function stagedLocation({ rewrite, folder, staged }: Staging, path: string): string {
  const location = movedPath(rewrite, path, folder);
  staged.push([location, movedPath(rewrite, path)]);
  return location;
}

function movedIfBelow(rewrite: PathRewrite, path: string): string {
  return belowPrefix(rewrite, path) === undefined ? path : movedPath(rewrite, path);
}

/** Moves the path by which a delete names a data file. One that misspells it deletes nothing, and must not start to. */
function targetMover({ rewrite, copy: { dataPaths } }: Staging): (path: string) => string {
  const locations = new Set(Array.from(dataPaths, normalizeLocation));
  return (path) =>
    dataPaths.has(path) || !locations.has(normalizeLocation(path)) ? movedIfBelow(rewrite, path) : path;
}

/** By old path: what differs in the entry of each position delete file. */
async function stageDeletes(
  staging: Staging,
  move: (path: string) => string,
  work: Work,
): Promise<Map<string, Partial<ContentFile>>> {
  const { rewrite, copy, files } = staging;
  const { storage, resolve } = copy.source;
  const all = [...copy.positionDeletes.values()];
  const changed = new Map<string, Partial<ContentFile>>();
  await mapConcurrently(all.filter(isDeletionVector), work.signal, async ({ path }) => {
    const bytes = await withMovedTargets(storage, resolve(path), move);
    await files.create(stagedLocation(staging, path), bytes);
    changed.set(path, { sizeBytes: bytes.length });
  });
  if (changed.size === all.length) return changed;
  const { loadRows, openSession, readPositionDeletes, writePositionDeletes } =
    await import("../../../engine");
  await using session = await openSession(work.signal);
  const text = { type: { kind: "string" } } as const;
  for (const { path, format, recordCount } of all.filter((file) => !isDeletionVector(file))) {
    work.report({ message: "Rewriting delete files", fraction: changed.size / all.length });
    const { sql } = await readPositionDeletes(session, storage, [
      { location: resolve(path), format, recordCount },
    ]);
    const targets = (await session.rows(`SELECT DISTINCT c0 FROM (${sql})`)).map(String);
    const moves = await loadRows(
      session,
      [text, text],
      targets.map((target) => [target, move(target)]),
    );
    const rows = `SELECT moves.c1 AS c0, old.c1 FROM (${sql}) AS old JOIN ${moves} AS moves ON moves.c0 = old.c0`;
    const written = await writePositionDeletes(session, rows, "zstd");
    const renamed = format === "parquet" ? path : `${path}.parquet`;
    await files.adopt(written.localPath, stagedLocation(staging, renamed));
    changed.set(path, describePositionDeletes(written, movedPath(rewrite, renamed)));
  }
  return changed;
}

/** The table as a manifest's header describes it, which later changes to the table do not alter. */
function asInHeader(metadata: Metadata, header: ReadonlyMap<string, string>): Metadata {
  const native = asObject(parseJson(header.get("schema") ?? printJson(metadata.schema.native)), "its schema");
  const id = Number(header.get("schema-id") ?? native["schema-id"] ?? 0);
  const formatVersion = Number(header.get("format-version") ?? metadata.formatVersion);
  // Partition values are decoded as the current types, unless a replacement has made those unfit.
  const written = fieldsFromJson(native);
  const fields = retypedSince(written, metadata).size > 0 ? written : metadata.schema.fields;
  return { ...metadata, formatVersion, schema: { ...metadata.schema, id, native, fields } };
}

interface StagedManifest {
  readonly manifest: Manifest;
  /** How many bytes its live delete files have gained by being rewritten. */
  readonly growth: number;
}

async function stageManifest(
  staging: Staging,
  old: Manifest,
  moved: (entry: ManifestEntry) => ManifestEntry,
): Promise<StagedManifest> {
  const { rewrite, copy, files } = staging;
  // Row ids that entries inherit stay inherited.
  const stored = await readManifest(copy.source, { ...old, firstRowId: undefined });
  // Only an entry for a removed file can lie elsewhere. Expiry in the copy would delete that file, so it goes.
  const before = stored.entries.filter(({ file }) => belowPrefix(rewrite, file.path) !== undefined);
  const entries = before.map(moved);
  const [metadata, spec] = [
    asInHeader(copy.source.metadata, stored.header),
    specWithId(copy.source, old.specId),
  ];
  const bytes = encodeManifest(metadata, spec, old.content, entries);
  await files.create(stagedLocation(staging, old.path), bytes);
  const liveBytes = (all: readonly ManifestEntry[]): number =>
    sumOf(all, ({ status, file }) => (status === "deleted" ? 0 : contentBytes(file)));
  const written = { ...old, path: movedPath(rewrite, old.path), sizeBytes: bytes.length };
  return {
    manifest: describeManifest(metadata, spec, entries, written),
    growth: liveBytes(entries) - liveBytes(before),
  };
}

/** Returns each snapshot's growth, by its id. */
async function stageSnapshots(staging: Staging, work: Work): Promise<Map<bigint, number>> {
  const { rewrite, copy, files } = staging;
  const move = targetMover(staging);
  const deletes = await stageDeletes(staging, move, work);
  function moved(entry: ManifestEntry): ManifestEntry {
    const { path, referencedDataFile } = entry.file;
    const paths = {
      path: movedPath(rewrite, path),
      referencedDataFile: referencedDataFile && move(referencedDataFile),
    };
    return {
      ...entry,
      file: { ...entry.file, ...paths, ...(entry.status !== "deleted" && deletes.get(path)) },
    };
  }
  const manifests = new Map<string, Promise<StagedManifest>>();
  const growths = new Map<bigint, number>();
  for (const [snapshot, listed] of copy.snapshots) {
    work.report({ message: "Rewriting manifests", fraction: growths.size / copy.snapshots.size });
    const parts = await mapConcurrently(listed, work.signal, async (old) => {
      const { manifest, growth } = await getOrCreate(manifests, old.path, () =>
        stageManifest(staging, old, moved),
      );
      return { manifest: { ...manifest, firstRowId: old.firstRowId }, growth };
    });
    growths.set(
      snapshot.id,
      sumOf(parts, ({ growth }) => growth),
    );
    if (snapshot.manifestList === undefined) continue;
    const list = encodeManifestList(
      copy.source.metadata.formatVersion,
      snapshot,
      parts.map(({ manifest }) => manifest),
    );
    await files.create(stagedLocation(staging, snapshot.manifestList), list);
  }
  return growths;
}

function movedDocument(
  rewrite: PathRewrite,
  document: JsonObject,
  growths: ReadonlyMap<bigint, number>,
): JsonObject {
  const withMoved = (object: JsonObject, ...keys: readonly string[]): JsonObject => ({
    ...object,
    ...Object.fromEntries(
      keys.flatMap((key) =>
        typeof object[key] === "string" ? [[key, movedIfBelow(rewrite, object[key])]] : [],
      ),
    ),
  });
  const list = (key: string, pathKey: string): JsonObject[] | undefined =>
    optional(document, key, asObjects)?.map((entry) => withMoved(entry, pathKey));
  const properties = optional(document, "properties", asObject);
  return {
    ...withMoved(document, "location"),
    properties: properties && withMoved(properties, ...PATH_PROPERTIES),
    snapshots: list("snapshots", "manifest-list")?.map((snapshot) => ({
      ...snapshot,
      summary: grownSummary(snapshot, growths.get(snapshotIdOf(snapshot)) ?? 0),
      manifests: optional(snapshot, "manifests", asArray)?.map((path) =>
        movedIfBelow(rewrite, asString(path, "a manifest")),
      ),
    })),
    "metadata-log": list("metadata-log", "metadata-file"),
    ...Object.fromEntries(STATISTICS_LISTS.map((key) => [key, list(key, "statistics-path")])),
  };
}

export async function stageFiles(staging: Staging, work: Work): Promise<void> {
  const { rewrite, copy, files } = staging;
  const { storage, resolve } = copy.source;
  const growths = await stageSnapshots(staging, work);
  work.report({ message: "Rewriting metadata files" });
  await mapConcurrently(copy.versions, work.signal, async (path) => {
    const { document } = await readMetadata(storage, resolve(path));
    const bytes = Buffer.from(printJson(movedDocument(rewrite, document, growths), 2));
    const isGzipped = /\.gz(\.metadata\.json)?$/.test(path);
    await files.create(stagedLocation(staging, path), isGzipped ? gzipSync(bytes) : bytes);
  });
}
