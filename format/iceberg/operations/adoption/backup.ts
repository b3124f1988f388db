// Moves a copy's old metadata files to a hidden folder. They are copied before the commit and deleted after it, so an
// interruption loses nothing, and the backups show what is left to delete.
import { mapConcurrently } from "../../../base/concurrency";
import type { NewFiles } from "../../../common/commit/new-files";
import { METADATA_FOLDER } from "../../../common/table-folder";
import { joinLocation } from "../../../storage/location";
import { HINT_FILE } from "../../metadata/file-names";
import type { TableSource } from "../../metadata/source";

type Folder = Pick<TableSource, "storage" | "root">;

/** Named after the new table. Clean-up jobs skip hidden folders. */
export function backupFolder(uuid: string): string {
  return `.lakescope/before-adoption-${uuid}`;
}

async function fileNames({ storage, root }: Folder, folder: string): Promise<string[]> {
  const entries = await storage.list(joinLocation(root, folder));
  return entries.flatMap(({ name, kind }) => (kind === "folder" ? [] : [name])).sort();
}

export function metadataFileNames(table: Folder): Promise<string[]> {
  return fileNames(table, METADATA_FOLDER);
}

export async function backUp(
  { storage, root }: Folder,
  uuid: string,
  names: readonly string[],
  files: NewFiles,
  signal: AbortSignal,
): Promise<void> {
  await mapConcurrently(names, signal, async (name) => {
    const bytes = await storage.read(joinLocation(root, METADATA_FOLDER, name));
    await files.create(joinLocation(root, backupFolder(uuid), name), bytes);
  });
}

/** The backed-up files that are still in the metadata folder, except the hint, which the new table uses. */
export async function leftovers(table: Folder, uuid: string): Promise<string[]> {
  const backedUp = new Set(await fileNames(table, backupFolder(uuid)));
  return (await metadataFileNames(table)).filter((name) => backedUp.has(name) && name !== HINT_FILE);
}

/** Deletes a file only if its copy is the same, byte for byte. */
export async function removeLeftovers(table: Folder, uuid: string): Promise<void> {
  const { storage, root } = table;
  for (const name of await leftovers(table, uuid)) {
    const file = joinLocation(root, METADATA_FOLDER, name);
    const copy = joinLocation(root, backupFolder(uuid), name);
    if ((await storage.read(file)).equals(await storage.read(copy))) await storage.delete(file);
  }
}
