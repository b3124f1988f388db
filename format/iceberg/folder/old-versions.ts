// Finishes a commit to a folder that has `write.metadata.delete-after-commit.enabled`.
import { checksumLocation } from "../../common/cleanup/file-usage";
import type { CommitResult } from "../../common/commit/publish";
import { versionedFile } from "../../common/table-folder";
import { fileName, joinLocation, parentLocation } from "../../storage/location";
import { HINT_FILE, listVersionedFiles } from "../metadata/file-names";
import type { Metadata } from "../metadata/metadata";
import { deletesOldMetadata } from "../metadata/settings";
import { type TableSource, readMetadata } from "../metadata/source";

/**
 * Deleting a version frees its name, so a slow writer can publish a version that other writers passed long ago.
 * Versions are deleted oldest first, so that cannot have happened while the base still exists.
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
  return (await readMetadata(storage, location)).metadataLog.some(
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
    // The log is untrusted input, so delete only earlier versions in this folder.
    const file = parentLocation(location) === folder ? versionedFile(fileName(location)) : undefined;
    if (logged.has(location) || file === undefined || !(file.version < Math.min(hinted, version))) continue;
    await storage.delete(location);
    await storage.delete(checksumLocation(location));
  }
}

/** `next` has just been published as `version`. It never throws: a file that stays is only an orphan. */
export async function finishCommit(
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
