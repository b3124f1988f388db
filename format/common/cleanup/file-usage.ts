// Sets what a table's metadata names against what its folder holds. Every clean-up and the inventory start here.
import { groupBy, sumOf } from "../../base/collections";
import { countText } from "../../base/display";
import {
  type AccountedFile,
  type Inventory,
  type RetentionStep,
  STORAGE_CATEGORIES,
} from "../../model/inventory";
import type { Work } from "../../model/work";
import {
  fileName,
  joinLocation,
  normalizeLocation,
  parentLocation,
  relativeLocation,
} from "../../storage/location";
import type { Storage, StoredFile } from "../../storage/storage";
import { QUARANTINE_FOLDER, isPlainPath } from "./paths";

/** Why the metadata names a file. */
export interface Use {
  readonly category: Exclude<AccountedFile["category"], "orphans" | "quarantine">;
  /** The latest cutoff under which a version that uses the file is still kept. */
  readonly keptUntil: number;
  readonly heldBy?: readonly string[];
}

export interface ListedFile extends StoredFile {
  /** From the table's folder. */
  readonly path: string;
}

export interface Folder {
  readonly storage: Storage;
  readonly root: string;
  readonly files: readonly ListedFile[];
  /** Whether clean-up must neither take a file from this path nor put one there. */
  readonly isOffLimits: (path: string) => boolean;
}

export interface FileUsage extends ListedFile {
  readonly use?: Use;
  /** False when its only use is that of a file of the same name, which is not where the metadata says. */
  readonly isNamed: boolean;
  /** False for links, and for what is off limits. */
  readonly isRemovable: boolean;
  /** The hidden checksum that Hadoop keeps beside a file, and deletes with it. */
  readonly checksum?: ListedFile;
}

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
 * Engines skip names that start with a dot or an underscore, but for those that start with one of `exceptions`.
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

export function checksumLocation(location: string): string {
  return joinLocation(parentLocation(location), `.${fileName(location)}.crc`);
}

function stronger(known: Use | undefined, use: Use): Use {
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
  uses.set(key, stronger(uses.get(key), use));
}

/** A file's name, as far as disks and writers agree on it: they differ over case, accents and escapes. */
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
      unlisted.set(looseName(location), stronger(unlisted.get(looseName(location)), use));

  return files.map((file) => {
    const named = uses.get(file.location);
    const namesake = unlisted.size === 0 ? undefined : unlisted.get(looseName(file.location));
    const checksum = listed.get(checksumLocation(file.location));
    return {
      ...file,
      use: namesake === undefined ? named : stronger(named, namesake),
      isNamed: named !== undefined,
      isRemovable: file.isLink !== true && isPlainPath(file.path) && !isOffLimits(file.path),
      checksum: checksum?.isLink === true || uses.has(checksum?.location ?? "") ? undefined : checksum,
    };
  });
}

/** A time that storage does not know counts as now, and for ever. */
export function writtenMs({ modifiedMs }: StoredFile): number {
  return modifiedMs > 0 ? Math.floor(modifiedMs) : Infinity;
}

export function bytesOf(files: readonly Pick<FileUsage, "size" | "checksum">[]): number {
  return sumOf(files, ({ size, checksum }) => size + (checksum?.size ?? 0));
}

function categoryOf({ path, use, isRemovable }: FileUsage): AccountedFile["category"] {
  if (path.startsWith(`${QUARANTINE_FOLDER}/`)) return "quarantine";
  return use?.category ?? (isRemovable ? "orphans" : "metadata");
}

export function accountedFiles(
  { root }: Folder,
  accounts: readonly FileUsage[],
  uses: ReadonlyMap<string, Use>,
): Pick<Inventory, "root" | "files" | "filesOutside"> {
  return {
    root,
    files: accounts.map((account) => {
      const { location, size, modifiedMs, isLink, use } = account;
      const category = categoryOf(account);
      return {
        location,
        size,
        modifiedMs,
        isLink,
        category,
        ...(category === "refs" && { heldBy: use?.heldBy }),
      };
    }),
    filesOutside: [...uses.keys()].filter((location) => relativeLocation(root, location) === undefined)
      .length,
  };
}

/** A version, or with `file` a file, that goes under any cutoff later than `keptUntil`. */
export interface Loss {
  readonly keptUntil: number;
  readonly file?: FileUsage;
}

/** What goes whatever the cutoff is comes first, at `earliestMs` or before. */
export function retentionSteps(losses: readonly Loss[], earliestMs: number): RetentionStep[] {
  const first = losses.reduce(
    (least, { keptUntil }) => (Number.isFinite(keptUntil) ? Math.min(least, keptUntil) : least),
    earliestMs,
  );
  const byCutoff = groupBy(
    losses.filter(({ keptUntil }) => keptUntil < Infinity),
    ({ keptUntil }) => Math.max(first, keptUntil + 1),
  );
  let [versionsLost, filesFreed, bytesFreed] = [0, 0, 0];
  return [...byCutoff]
    .sort(([left], [right]) => left - right)
    .map(([cutoffMs, step]) => {
      const files = step.flatMap(({ file }) => file ?? []);
      versionsLost += step.length - files.length;
      filesFreed += files.length;
      bytesFreed += bytesOf(files);
      return { cutoffMs, versionsLost, filesFreed, bytesFreed };
    });
}
