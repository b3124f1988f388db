// Finds the tables under some folders, and names them.
import { mapConcurrently } from "../base/concurrency";
import { groupBy } from "../base/collections";
import { formatOfFolder } from "../common/table-folder";
import type { TableFormat } from "../common/table-format";
import type { FormatName } from "../model/version";
import { absoluteLocation, joinLocation } from "../storage/location";
import type { FolderEntry, Storage } from "../storage/storage";
import { FORMATS } from "./formats";

const SKIPPED_FOLDERS = new Set(["node_modules", "__pycache__", "site-packages"]);

interface Found {
  readonly tables: readonly { readonly location: string; readonly format: TableFormat }[];
  /** The files that `isWanted` chose among those that lie outside every table. */
  readonly files: readonly string[];
}

/** Follows no links, and enters neither tables, whose data folders are huge, nor hidden folders. */
export async function findTables(
  storage: Storage,
  roots: readonly string[],
  signal: AbortSignal,
  isWanted: (name: string) => boolean = () => false,
  maxFolders = Infinity,
): Promise<Found> {
  const tables: Found["tables"][number][] = [];
  const files: string[] = [];
  const seen = new Set<string>();

  async function visit(folder: string): Promise<string[]> {
    if (seen.has(folder) || seen.size >= maxFolders) return [];
    seen.add(folder);
    // One folder that cannot be listed should not hide the tables in all the others.
    const entries = await storage.list(folder).catch((error: unknown): FolderEntry[] => {
      if (roots.includes(folder)) throw error;
      return [];
    });
    const marked = FORMATS.filter(({ markerFolder }) => entries.some(({ name }) => name === markerFolder));
    const format = await formatOfFolder(storage, folder, marked).catch(() => marked[0]);
    if (format !== undefined) {
      tables.push({ location: folder, format });
      return [];
    }
    const visible = entries.filter(({ name }) => !name.startsWith(".") && !SKIPPED_FOLDERS.has(name));
    for (const { name, kind } of visible)
      if (kind === "file" && isWanted(name)) files.push(joinLocation(folder, name));
    return visible.filter(({ kind }) => kind === "folder").map(({ name }) => joinLocation(folder, name));
  }

  for (let level = roots; level.length > 0;) level = (await mapConcurrently(level, signal, visit)).flat();
  return { tables, files };
}

/** The last `count` folders of a location as a dotted name, without the `.db` that Hive puts on a namespace. */
export function tableName(location: string, count = 1): string {
  return location
    .split("/")
    .filter(Boolean)
    .slice(-count)
    .map((name) => name.replace(/\.db$/, ""))
    .join(".");
}

/** Each table gets the shortest name that no other has. */
export async function discoverTables(
  storage: Storage,
  folders: readonly string[],
  signal: AbortSignal,
): Promise<{ name: string; location: string; format: FormatName }[]> {
  const { tables } = await findTables(storage, folders.map(absoluteLocation), signal);
  const names = new Map<string, string>();
  for (let count = 1, unnamed = tables; unnamed.length > 0; count++) {
    for (const [name, group] of groupBy(unnamed, ({ location }) => tableName(location, count))) {
      for (const { location } of group) {
        if (group.length === 1) names.set(location, name);
        else if (count >= location.split("/").length) names.set(location, location);
      }
    }
    unnamed = unnamed.filter(({ location }) => !names.has(location));
  }
  return tables
    .map(({ location, format }) => ({ location, format: format.name, name: names.get(location) ?? location }))
    .sort((left, right) => left.name.localeCompare(right.name));
}
