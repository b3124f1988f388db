// Everything in a copy that holds a path, written again with the new location.
import { randomUUID } from "node:crypto";
import { sumOf } from "../../../base/collections";
import { present } from "../../../base/errors";
import type { NewFiles } from "../../../common/commit/new-files";
import { METADATA_FOLDER } from "../../../common/table-folder";
import type { Work } from "../../../model/work";
import { joinLocation, parentLocation } from "../../../storage/location";
import { adoptPositionDeletes } from "../../commit/delete-files";
import { type ContentFile, type Manifest, isDeletionVector } from "../../manifests/model";
import { readManifest, specWithId } from "../../manifests/read";
import { describeManifest, encodeManifest, encodeManifestList } from "../../manifests/write";
import { parquetCodec } from "../../metadata/settings";
import { type TableSource, recordedPath } from "../../metadata/source";
import { type Survey, isInside } from "./copy-contents";
import { rewriteVectors } from "./vectors";

export interface Move {
  readonly from: TableSource;
  /** The same table, with the folder that it is in as its location. */
  readonly to: TableSource;
  readonly survey: Survey;
}

export interface RewrittenSnapshot {
  readonly manifestList: string;
  /** How many bytes its live delete files have gained by being rewritten. */
  readonly growth: number;
}

export function movedPath({ from, to }: Move, path: string): string {
  return recordedPath(to, from.resolve(path));
}

/** A delete that names no file of the table must go on naming none. */
function movedTarget(move: Move, path: string): string {
  return move.survey.paths.has(path) ? movedPath(move, path) : path;
}

/** By old path: what differs in the entry of each position delete file. */
async function rewriteDeletes(
  move: Move,
  files: NewFiles,
  work: Work,
): Promise<Map<string, Partial<ContentFile>>> {
  const { from, to, survey } = move;
  const rewritten = new Map<string, Partial<ContentFile>>();
  for (const [path, file] of survey.positionDeletes) {
    work.signal.throwIfAborted();
    if (isDeletionVector(file))
      rewritten.set(
        path,
        await rewriteVectors(to, from.resolve(path), (target) => movedTarget(move, target), files),
      );
  }
  if (survey.positionDeletes.size === rewritten.size) return rewritten;
  const { loadRows, openSession, readPositionDeletes, writePositionDeletes } =
    await import("../../../engine");
  await using session = await openSession(work.signal);
  const text = { type: { kind: "string" } } as const;
  const moves = await loadRows(
    session,
    [text, text],
    Array.from(survey.paths, (path) => [path, movedPath(move, path)]),
  );
  for (const [path, { format, recordCount }] of survey.positionDeletes) {
    work.report({
      message: "Rewriting delete files",
      fraction: rewritten.size / survey.positionDeletes.size,
    });
    if (recordCount === 0 || rewritten.has(path)) continue;
    const location = from.resolve(path);
    const { sql } = await readPositionDeletes(session, from.storage, [{ location, format, recordCount }]);
    // A row deletes only from the file whose path it spells exactly. One that names no file must go on naming none.
    const rows = `SELECT coalesce(moves.c1, old.c0) AS c0, old.c1 FROM (${sql}) AS old LEFT JOIN ${moves} AS moves ON moves.c0 = old.c0`;
    const written = await writePositionDeletes(session, rows, parquetCodec(from.metadata));
    rewritten.set(path, await adoptPositionDeletes(to, files, written, parentLocation(location)));
  }
  return rewritten;
}

/** By snapshot id. Entries keep their status, snapshot and sequence numbers, so history reads as before. */
export async function rewriteSnapshots(
  move: Move,
  files: NewFiles,
  work: Work,
): Promise<Map<bigint, RewrittenSnapshot>> {
  const { from, to, survey } = move;
  const { metadata } = from;
  const deletes = await rewriteDeletes(move, files, work);
  const commitId = randomUUID();
  const manifests = new Map<string, { manifest: Manifest; growth: number }>();

  async function write(name: string, bytes: Buffer): Promise<string> {
    const location = joinLocation(to.root, METADATA_FOLDER, name);
    await files.create(location, bytes);
    return recordedPath(to, location);
  }

  function moved(file: ContentFile): ContentFile {
    const referencedDataFile = file.referencedDataFile && movedTarget(move, file.referencedDataFile);
    return { ...file, path: movedPath(move, file.path), referencedDataFile, ...deletes.get(file.path) };
  }

  async function rewriteManifest(old: Manifest): Promise<{ manifest: Manifest; growth: number }> {
    // Row ids that entries inherit stay inherited: after an upgrade, each branch gives one manifest a range of its own.
    const stored = await readManifest(from, { ...old, firstRowId: undefined });
    // Expiry deletes the files of removed entries, so one that names a file of the original must not stay.
    const before = stored.entries.filter(({ file }) => isInside(from, file.path));
    const entries = before.map((entry) => ({ ...entry, file: moved(entry.file) }));
    const spec = specWithId(from, old.specId);
    const bytes = encodeManifest(metadata, spec, old.content, entries);
    const path = await write(`${commitId}-m${manifests.size}.avro`, bytes);
    const { content, addedSnapshotId, sequenceNumber } = old;
    const written = { path, sizeBytes: bytes.length, content, addedSnapshotId, sequenceNumber };
    const liveBytes = (all: typeof entries): number =>
      sumOf(all, ({ status, file }) => (status === "deleted" ? 0 : (file.contentSize ?? file.sizeBytes)));
    return {
      manifest: describeManifest(metadata, spec, entries, written),
      growth: liveBytes(entries) - liveBytes(before),
    };
  }

  const rewritten = new Map<bigint, RewrittenSnapshot>();
  for (const [snapshot, listed] of survey.kept) {
    work.report({ message: "Rewriting manifests", fraction: rewritten.size / survey.kept.size });
    for (const old of listed) {
      work.signal.throwIfAborted();
      if (!manifests.has(old.path)) manifests.set(old.path, await rewriteManifest(old));
    }
    const parts = listed.map(({ path, firstRowId }) => {
      const { manifest, growth } = present(manifests.get(path), "a rewritten manifest");
      return { manifest: { ...manifest, firstRowId }, growth };
    });
    const list = encodeManifestList(
      metadata.formatVersion,
      snapshot,
      parts.map(({ manifest }) => manifest),
    );
    const manifestList = await write(`snap-${snapshot.id}-1-${commitId}.avro`, list);
    rewritten.set(snapshot.id, { manifestList, growth: sumOf(parts, ({ growth }) => growth) });
  }
  return rewritten;
}
