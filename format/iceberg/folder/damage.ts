// Remedies for a copy, or a catalog's table, whose newest metadata does not load. Repair Table cannot help those.
import { TableError } from "../../base/errors";
import { damageOf, namesText } from "../../common/repair/repair";
import { METADATA_FOLDER, type VersionedFile } from "../../common/table-folder";
import { isRelative, joinLocation, normalizeLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
import { listVersionedFiles } from "../metadata/file-names";
import { readMetadata } from "../metadata/source";

export async function isElsewhere(storage: Storage, location: string, root: string): Promise<boolean> {
  return isRelative(location) || !(await storage.isSameFolder(normalizeLocation(location), root));
}

interface Loadable {
  readonly file: VersionedFile;
  readonly isCopy: boolean;
  /** The names of the later files, which do not load. */
  readonly damaged: readonly string[];
}

export async function newestLoadable(storage: Storage, root: string): Promise<Loadable | undefined> {
  const folder = joinLocation(root, METADATA_FOLDER);
  const damaged: string[] = [];
  for (const file of await listVersionedFiles(storage, folder)) {
    const metadata = await readMetadata(storage, joinLocation(folder, file.name)).catch(damageOf);
    if (typeof metadata !== "string")
      return { file, damaged, isCopy: await isElsewhere(storage, metadata.location, root) };
    damaged.push(file.name);
  }
  return undefined;
}

function withRemedy(error: TableError, remedy: string, editorRemedy?: string): TableError {
  return new TableError({ code: error.code, message: error.message, remedy, editorRemedy, cause: error });
}

/** Replaces the remedy of a load error with one that works for a copy or for a catalog's table. */
export async function withLoadRemedy(storage: Storage, root: string, error: unknown): Promise<unknown> {
  if (!(error instanceof TableError) || error.code !== "corrupt") return error;
  const loadable = await newestLoadable(storage, root).catch(() => undefined);
  if (loadable === undefined || loadable.damaged.length === 0) {
    const files = await listVersionedFiles(storage, joinLocation(root, METADATA_FOLDER));
    return files.some(({ naming }) => naming === "catalog")
      ? withRemedy(error, "Restore it from a backup.")
      : error;
  }
  const { file, isCopy, damaged } = loadable;
  if (!isCopy && file.naming === "folder") return error;
  if (!isCopy)
    return withRemedy(
      error,
      `Restore it from a backup. To lose what came after ${file.name} instead, register that file with the table's catalog.`,
    );
  const forCopy = (lint: string, adopt: string): string =>
    `This folder is a copy: copy the file again, or correct what ${lint} shows in it. To go on from ${file.name} and lose what came after, move ${namesText(damaged)} out of the folder. Then run ${adopt}.`;
  return withRemedy(
    error,
    forCopy('"lakescope lint"', "CALL system.adopt_copy('t')"),
    forCopy("the editor", "Adopt This Copy"),
  );
}
