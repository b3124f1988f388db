// Rewrites every file of a copy that holds paths: position deletes, manifests, manifest lists and the metadata.
import { randomUUID } from "node:crypto";
import { sumOf } from "../../../base/collections";
import { present } from "../../../base/errors";
import { type JsonObject, asObject, asObjects, asString, optional, required } from "../../../base/json";
import type { NewFiles } from "../../../common/commit/new-files";
import type { Work } from "../../../model/work";
import { joinLocation, parentLocation } from "../../../storage/location";
import { storePositionDeletes } from "../../commit/data-files";
import { writeMetadataFile } from "../../commit/snapshot-producer";
import { applyUpdates, snapshotIdOf } from "../../commit/updates";
import { type ContentFile, type Manifest, contentBytes, isDeletionVector } from "../../manifests/model";
import { readManifest } from "../../manifests/read";
import { describeManifest, encodeManifest, encodeManifestList } from "../../manifests/write";
import { PATH_PROPERTIES, parquetCodec } from "../../metadata/settings";
import { type TableSource, recordedPath, specWithId } from "../../metadata/source";
import { type CopyContents, isInside } from "./copy-contents";
import { withMovedTargets } from "./vectors";

export interface Relocation {
  readonly from: TableSource;
  /** The same table, with the folder that it is in as its location. */
  readonly to: TableSource;
  readonly contents: CopyContents;
}

interface RewrittenSnapshot {
  readonly manifestList: string;
  /** How many bytes its live delete files have gained by being rewritten. */
  readonly growth: number;
}

function movedPath({ from, to }: Relocation, path: string): string {
  return recordedPath(to, from.resolve(path));
}

/** Only live files' paths are moved. Moving another path could make a delete apply that did not apply before. */
function movedTarget(relocation: Relocation, path: string): string {
  return relocation.contents.paths.has(path) ? movedPath(relocation, path) : path;
}

/** Returns what differs in the entry of each of the Puffin file's vectors. */
async function rewriteVectors(
  relocation: Relocation,
  location: string,
  files: NewFiles,
): Promise<Pick<ContentFile, "path" | "sizeBytes">> {
  const { to } = relocation;
  const bytes = await withMovedTargets(to.storage, location, (path) => movedTarget(relocation, path));
  const written = joinLocation(parentLocation(location), `${randomUUID()}-deletes.puffin`);
  await files.create(written, bytes);
  return { path: recordedPath(to, written), sizeBytes: bytes.length };
}

/** By old path: what differs in the entry of each position delete file. */
async function rewriteDeletes(
  relocation: Relocation,
  files: NewFiles,
  work: Work,
): Promise<Map<string, Partial<ContentFile>>> {
  const { from, to, contents } = relocation;
  const rewritten = new Map<string, Partial<ContentFile>>();
  for (const [path, file] of contents.positionDeletes) {
    work.signal.throwIfAborted();
    if (isDeletionVector(file))
      rewritten.set(path, await rewriteVectors(relocation, from.resolve(path), files));
  }
  if (contents.positionDeletes.size === rewritten.size) return rewritten;
  const { loadRows, openSession, readPositionDeletes, writePositionDeletes } =
    await import("../../../engine");
  await using session = await openSession(work.signal);
  const text = { type: { kind: "string" } } as const;
  const pairs = Array.from(contents.paths, (path) => [path, movedPath(relocation, path)]);
  const moves = await loadRows(session, [text, text], pairs);
  for (const [path, { format, recordCount }] of contents.positionDeletes) {
    work.report({
      message: "Rewriting delete files",
      fraction: rewritten.size / contents.positionDeletes.size,
    });
    if (recordCount === 0 || rewritten.has(path)) continue;
    const location = from.resolve(path);
    const { sql } = await readPositionDeletes(session, from.storage, [{ location, format, recordCount }]);
    // As in `movedTarget`, a path that matches no live file exactly is left as it is.
    const rows = `SELECT coalesce(moves.c1, old.c0) AS c0, old.c1 FROM (${sql}) AS old LEFT JOIN ${moves} AS moves ON moves.c0 = old.c0`;
    const written = await writePositionDeletes(session, rows, parquetCodec(from.metadata));
    rewritten.set(path, await storePositionDeletes(to, files, written, parentLocation(location)));
  }
  return rewritten;
}

/** By snapshot id. Entries keep their status, snapshot and sequence numbers, so history reads as before. */
export async function rewriteSnapshots(
  relocation: Relocation,
  files: NewFiles,
  work: Work,
): Promise<Map<bigint, RewrittenSnapshot>> {
  const { from, to, contents } = relocation;
  const { metadata } = from;
  const deletes = await rewriteDeletes(relocation, files, work);
  const commitId = randomUUID();
  const manifests = new Map<string, { manifest: Manifest; growth: number }>();

  function moved(file: ContentFile): ContentFile {
    const referencedDataFile = file.referencedDataFile && movedTarget(relocation, file.referencedDataFile);
    return { ...file, path: movedPath(relocation, file.path), referencedDataFile, ...deletes.get(file.path) };
  }

  async function rewriteManifest(old: Manifest): Promise<{ manifest: Manifest; growth: number }> {
    // Row ids that entries inherit stay inherited: after an upgrade, each branch gives one manifest a range of its own.
    const stored = await readManifest(from, { ...old, firstRowId: undefined });
    // Expiry deletes the files of removed entries, so one that names a file of the original must not stay.
    const before = stored.entries.filter(({ file }) => isInside(from, file.path));
    const entries = before.map((entry) => ({ ...entry, file: moved(entry.file) }));
    const spec = specWithId(from, old.specId);
    const bytes = encodeManifest(metadata, spec, old.content, entries);
    const path = await writeMetadataFile(to, files, `${commitId}-m${manifests.size}.avro`, bytes);
    const { content, addedSnapshotId, sequenceNumber } = old;
    const written = { path, sizeBytes: bytes.length, content, addedSnapshotId, sequenceNumber };
    const liveBytes = (all: typeof entries): number =>
      sumOf(all, ({ status, file }) => (status === "deleted" ? 0 : contentBytes(file)));
    return {
      manifest: describeManifest(metadata, spec, entries, written),
      growth: liveBytes(entries) - liveBytes(before),
    };
  }

  const rewritten = new Map<bigint, RewrittenSnapshot>();
  for (const [snapshot, listed] of contents.kept) {
    work.report({ message: "Rewriting manifests", fraction: rewritten.size / contents.kept.size });
    for (const old of listed) {
      work.signal.throwIfAborted();
      if (!manifests.has(old.path)) manifests.set(old.path, await rewriteManifest(old));
    }
    const parts = listed.map(({ path, firstRowId }) => {
      const { manifest, growth } = present(manifests.get(path), "a rewritten manifest");
      return { manifest: { ...manifest, firstRowId }, growth };
    });
    const entries = parts.map(({ manifest }) => manifest);
    const list = encodeManifestList(metadata.formatVersion, snapshot, entries);
    const manifestList = await writeMetadataFile(to, files, `snap-${snapshot.id}-1-${commitId}.avro`, list);
    rewritten.set(snapshot.id, { manifestList, growth: sumOf(parts, ({ growth }) => growth) });
  }
  return rewritten;
}

export const STATISTICS_LISTS = ["statistics", "partition-statistics"];

const pathOf = (entry: JsonObject): string => required(entry, "statistics-path", asString);

/** The paths, as recorded, of the statistics files that were copied. They hold no paths, and stay where they are. */
export async function copiedStatistics({ from }: Relocation): Promise<Set<string>> {
  const copied = new Set<string>();
  for (const key of STATISTICS_LISTS) {
    for (const path of optional(from.metadata.document, key, asObjects)?.map(pathOf) ?? []) {
      if (isInside(from, path) && (await from.storage.stat(from.resolve(path)))) copied.add(path);
    }
  }
  return copied;
}

/** A snapshot's summary, once its delete files have gained that many bytes. */
export function grownSummary(snapshot: JsonObject, growth: number): JsonObject | undefined {
  const summary = optional(snapshot, "summary", asObject);
  const size = Number(summary?.["total-files-size"]) + growth;
  return growth !== 0 && Number.isSafeInteger(size)
    ? { ...summary, "total-files-size": String(size) }
    : summary;
}

function movedSnapshot(snapshot: JsonObject, { manifestList, growth }: RewrittenSnapshot): JsonObject {
  return {
    ...snapshot,
    summary: grownSummary(snapshot, growth),
    "manifest-list": manifestList,
    manifests: undefined,
  };
}

export function adoptedDocument(
  relocation: Relocation,
  uuid: string,
  snapshots: ReadonlyMap<bigint, RewrittenSnapshot>,
  statistics: ReadonlySet<string>,
): JsonObject {
  const { metadata } = relocation.from;
  // These properties would send the new table's files to the original's folders.
  const document = applyUpdates(metadata, "", [{ action: "remove-properties", removals: PATH_PROPERTIES }]);
  const isKept = (entry: JsonObject): boolean => snapshots.has(snapshotIdOf(entry));
  const list = (key: string): JsonObject[] | undefined => optional(document, key, asObjects);
  // With a gap in the log, time travel into the gap would pick the snapshot before it.
  const log = list("snapshot-log") ?? [];
  const refs = Object.entries(required(document, "refs", asObject));
  const movedStatistics = STATISTICS_LISTS.map((key) => [
    key,
    list(key)
      ?.filter((entry) => isKept(entry) && statistics.has(pathOf(entry)))
      .map((entry) => ({ ...entry, "statistics-path": movedPath(relocation, pathOf(entry)) })),
  ]);
  return {
    ...document,
    "table-uuid": uuid,
    location: relocation.to.metadata.location,
    refs: Object.fromEntries(refs.filter(([name, ref]) => isKept(asObject(ref, name)))),
    snapshots: list("snapshots")
      ?.filter(isKept)
      .map((entry) => movedSnapshot(entry, present(snapshots.get(snapshotIdOf(entry)), "a snapshot"))),
    ...(Object.fromEntries(movedStatistics) as JsonObject),
    "snapshot-log": log.slice(log.findLastIndex((entry) => !isKept(entry)) + 1),
    "metadata-log": [],
  };
}
