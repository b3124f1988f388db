// What follows a commit in the folder of a table that deletes its old metadata files.
import { checksumLocation } from "../../common/cleanup/file-usage";
import type { CommitResult } from "../../common/commit/publish";
import { versionedFile } from "../../common/table-folder";
import { fileName, joinLocation, parentLocation } from "../../storage/location";
import { HINT_FILE, listVersionedFiles } from "../metadata/file-names";
import { type Metadata, parseMetadata } from "../metadata/metadata";
import { deletesOldMetadata } from "../metadata/settings";
import type { TableSource } from "../metadata/source";

/**
 * A name is also free once its file has been deleted, so a writer that was held up can publish a version that
 * others have long passed. Versions are deleted oldest first, so that cannot be while the base is still there.
 */
async function isInHistory(
  { storage, metadataFile }: TableSource,
  version: number,
  next: Metadata,
): Promise<boolean> {
  if ((await storage.stat(metadataFile)) !== undefined) return true;
  const folder = parentLocation(metadataFile);
  const [newest] = await listVersionedFiles(storage, folder);
  if (newest === undefined || newest.version === version) return newest !== undefined;
  const location = joinLocation(folder, newest.name);
  return parseMetadata(await storage.read(location), location).metadataLog.some(
    ({ file, timestampMs }) =>
      versionedFile(fileName(file))?.version === version && timestampMs === next.lastUpdatedMs,
  );
}

async function deleteUnlogged(base: TableSource, version: number, next: Metadata): Promise<void> {
  const { storage, metadata, metadataFile, resolve } = base;
  const folder = parentLocation(metadataFile);
  // Readers count upwards from the hint. If it could not be moved, a gap would hide every later commit from them.
  const hinted = Number(String(await storage.read(joinLocation(folder, HINT_FILE))));
  const logged = new Set(next.metadataLog.map(({ file }) => resolve(file)));
  for (const location of metadata.metadataLog.map(({ file }) => resolve(file))) {
    // The log is not trusted to name anything but an earlier version in this folder.
    const file = parentLocation(location) === folder ? versionedFile(fileName(location)) : undefined;
    if (logged.has(location) || file === undefined || !(file.version < Math.min(hinted, version))) continue;
    await storage.delete(location);
    await storage.delete(checksumLocation(location));
  }
}

/** `next` has just been published as `version`. It never throws: a file that stays is only an orphan. */
export async function settleCommit(
  base: TableSource,
  version: number,
  next: Metadata,
): Promise<CommitResult> {
  if (deletesOldMetadata(base.metadata) && !(await isInHistory(base, version, next).catch(() => false))) {
    return {
      kind: "unknown",
      reason: `It is not known whether this commit is version ${version} of ${base.root}, since other writers delete old versions.`,
      remedy: "Look at the table's history before making the change again. Nothing was deleted.",
    };
  }
  if (deletesOldMetadata(next)) await deleteUnlogged(base, version, next).catch(() => undefined);
  return { kind: "committed" };
}
