// Matches the files in a table's folder to those that its metadata refers to. Every clean-up starts here.
import { sumOf } from "../../base/collections";
import { countText } from "../../base/display";
import { type InventoryFile, STORAGE_CATEGORIES } from "../../model/inventory";
import type { Work } from "../../model/work";
import { fileName, joinLocation, normalizeLocation, parentLocation } from "../../storage/location";
import type { Storage, StoredFile } from "../../storage/storage";

/** How the table's metadata uses a file. */
export interface Use {
  readonly category: Exclude<InventoryFile["category"], "orphans" | "quarantine">;
  /** A clean-up whose cutoff is at or before this time keeps a version that uses the file. */
  readonly keptUntil: number;
  /** The refs whose heads use the file. */
  readonly heldBy?: readonly string[];
}

export interface ListedFile extends StoredFile {
  /** Relative to the table's folder. */
  readonly path: string;
}

export interface Folder {
  readonly storage: Storage;
  readonly root: string;
  readonly files: readonly ListedFile[];
  /** Whether clean-up must neither remove a file at this path nor restore one to it. */
  readonly isOffLimits: (path: string) => boolean;
}

export interface FileUsage extends ListedFile {
  readonly use?: Use;
  /** False if the metadata does not refer to this location. It may still have the `use` of a missing file of its name. */
  readonly isReferenced: boolean;
  /** False for links, and for paths that are off limits. */
  readonly isRemovable: boolean;
  /** The hidden checksum that Hadoop keeps beside a file, and deletes with it. */
  readonly checksum?: ListedFile;
}

/** Every engine's clean-up skips a folder whose name starts with a dot. */
export const QUARANTINE_FOLDER = ".lakescope/quarantine";
const REPORT_EVERY = 5000;
const SETTINGS_FILE = "lakescope.json";

export async function listFiles(storage: Storage, root: string, work: Work): Promise<ListedFile[]> {
  const files: ListedFile[] = [];
  for await (const file of storage.walk(root, work.signal)) {
    if (files.length % REPORT_EVERY === 0)
      work.report({ message: `Listing the table's folder: ${countText(files.length, "file")}` });
    // An object's key may hold "..". It stays in the listing, where such a name counts as hidden.
    files.push({ ...file, path: file.location.slice(joinLocation(root, "").length) });
  }
  return files.sort((left, right) => (left.path < right.path ? -1 : 1));
}

/**
 * Engines skip names that start with a dot or an underscore, except those that start with one of `exceptions`.
 * Lakescope also skips its own settings, which a table's folder may hold.
 */
export function isHidden(path: string, exceptions: readonly string[] = []): boolean {
  return (
    path === SETTINGS_FILE ||
    path.startsWith(QUARANTINE_FOLDER) ||
    path
      .split("/")
      .some((name) => /^([._]|$)/.test(name) && !exceptions.some((start) => name.startsWith(start)))
  );
}

/** Whether a relative path stays under the table's folder. Paths come with the table, so they are untrusted. */
export function isPlainPath(path: string): boolean {
  return !path.includes("\0") && path.split(/[/\\]/).every((name) => !["", ".", ".."].includes(name));
}

export function checksumLocation(location: string): string {
  return joinLocation(parentLocation(location), `.${fileName(location)}.crc`);
}

/** Combines two uses of one file: the category that ranks first, and the later time. */
function mergeUses(known: Use | undefined, use: Use): Use {
  if (known === undefined) return use;
  const rank = ({ category }: Use): number =>
    STORAGE_CATEGORIES.indexOf(category) + (category === "history" ? 10 : 0);
  return {
    category: rank(use) < rank(known) ? use.category : known.category,
    keptUntil: Math.max(known.keptUntil, use.keptUntil),
    heldBy:
      known.heldBy && use.heldBy
        ? [...new Set([...known.heldBy, ...use.heldBy])]
        : (known.heldBy ?? use.heldBy),
  };
}

export function addUse(uses: Map<string, Use>, location: string, use: Use): void {
  const key = normalizeLocation(location);
  uses.set(key, mergeUses(uses.get(key), use));
}

/** A file's name without the differences in case, Unicode form and escaping that disks and writers introduce. */
export function looseName(location: string): string {
  const unescaped = fileName(location).replace(/(%(25)*[0-9a-f]{2})+/gi, (escapes) =>
    Buffer.from(escapes.replace(/%(25(?=[0-9a-f]{2}))*/gi, ""), "hex").toString("utf8"),
  );
  return unescaped.normalize().toLowerCase();
}

/**
 * A file that the metadata names and the listing lacks may be there under another spelling, or have been moved by
 * hand. So its use also counts for every listed file of that name.
 */
export function fileUsageOf({ files, isOffLimits }: Folder, uses: ReadonlyMap<string, Use>): FileUsage[] {
  const listed = new Map(files.map((file) => [file.location, file]));
  const unlisted = new Map<string, Use>();
  for (const [location, use] of uses)
    if (!listed.has(location))
      unlisted.set(looseName(location), mergeUses(unlisted.get(looseName(location)), use));

  return files.map((file) => {
    const ownUse = uses.get(file.location);
    const sameNameUse = unlisted.size === 0 ? undefined : unlisted.get(looseName(file.location));
    const checksum = listed.get(checksumLocation(file.location));
    return {
      ...file,
      use: sameNameUse === undefined ? ownUse : mergeUses(ownUse, sameNameUse),
      isReferenced: ownUse !== undefined,
      isRemovable: file.isLink !== true && isPlainPath(file.path) && !isOffLimits(file.path),
      checksum: checksum?.isLink === true || uses.has(checksum?.location ?? "") ? undefined : checksum,
    };
  });
}

/** A file whose time storage does not know counts as too new for any cutoff. */
export function writtenMs({ modifiedMs }: StoredFile): number {
  return modifiedMs > 0 ? Math.floor(modifiedMs) : Infinity;
}

export function bytesOf(files: readonly Pick<FileUsage, "size" | "checksum">[]): number {
  return sumOf(files, ({ size, checksum }) => size + (checksum?.size ?? 0));
}
