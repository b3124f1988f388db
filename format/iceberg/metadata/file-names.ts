// The names of metadata files, and which of those in a folder is the current one.
import { DecodeError, TableError } from "../../base/errors";
import { decodeText } from "../../codec/text";
import { type VersionedFile, versionedFile } from "../../common/table-folder";
import { joinLocation } from "../../storage/location";
import type { Storage } from "../../storage/storage";
export const HINT_FILE = "version-hint.text";

export function isMetadataFile(name: string): boolean {
  return !name.startsWith(".") && /\.metadata\.json(\.gz)?$/.test(name);
}

/** Newest first. */
export async function listVersionedFiles(storage: Storage, folder: string): Promise<VersionedFile[]> {
  return (await storage.list(folder))
    .flatMap(({ name }) => versionedFile(name) ?? [])
    .sort((left, right) => right.version - left.version || left.name.localeCompare(right.name));
}

/** The current version as `HadoopTableOperations` finds it: start at the hint, and count up while files exist. */
export async function versionByHint(
  storage: Storage,
  folder: string,
  files: readonly VersionedFile[],
): Promise<number | undefined> {
  const hint = await storage.read(joinLocation(folder, HINT_FILE)).catch(() => undefined);
  const versions = new Set(files.map(({ version }) => version));
  let version = Number(/^\s*(\d+)\s*$/.exec(hint?.toString("utf8") ?? "")?.[1]);
  if (!versions.has(version)) return undefined;
  while (versions.has(version + 1)) version++;
  return version;
}

/** Most writers put the UUID among the first keys. */
const HEAD_LENGTH = 1024;

/** The table UUID in a metadata file. Undefined when the file has none or cannot be read. */
export async function uuidIn(storage: Storage, location: string): Promise<string | undefined> {
  const find = (text: string): string | undefined =>
    /"table-uuid"\s*:\s*"([\w-]+)"/.exec(text)?.[1]?.toLowerCase();
  try {
    const head = await storage.readRange(location, 0, HEAD_LENGTH);
    return find(head.toString("latin1")) ?? find(decodeText(await storage.read(location)));
  } catch (error) {
    if (error instanceof DecodeError || error instanceof TableError) return undefined;
    throw error;
  }
}
