// The checks that stop a clean-up when a folder's listing cannot be trusted to show which files are unused.
import { groupBy } from "../../base/collections";
import { countText } from "../../base/display";
import { invalid } from "../../base/errors";
import { joinLocation, parentLocation, relativeLocation } from "../../storage/location";
import { namesText } from "../repair/repair";
import { enclosingTable } from "../table-folder";
import { type FileUsage, type Folder, type ListedFile, type Use, fileUsageOf, looseName } from "./file-usage";

/** The log folders of Delta Lake and Hudi, and the file that marks an Iceberg table. */
const TABLE_MARKER =
  /(?:^|\/)(?:(?:_delta_log|\.hoodie)\/|(?:metadata\/)?(?!\.)[^/]*\.metadata\.json(?:\.gz)?$)/;
/** A listing does not follow links, so a link by one of these names hides the files that would mark a table. */
const LINKED_MARKER = /(?:^|\/)(?:_delta_log|\.hoodie|metadata)$/;

/** The folder is listed before the metadata is read, so the metadata has every commit that preceded the listing. */
export interface FolderListing extends Folder {
  /** The table's UUID, which changes if another table replaces this one. */
  readonly tableId: string | undefined;
  /** Of the files and links that mark a folder as a table, those that belong to another table. */
  readonly foreignMarkers: (markers: readonly ListedFile[]) => Promise<readonly ListedFile[]>;
}

/** The link that is `location` or one of its parent folders, if there is one. */
export function linkOnWayTo(links: ReadonlySet<string>, location: string): string | undefined {
  if (links.size === 0) return undefined;
  if (links.has(location)) return location;
  const folder = parentLocation(location);
  return folder.length < location.length ? linkOnWayTo(links, folder) : undefined;
}

export function linksIn({ files }: Folder): Set<string> {
  return new Set(files.flatMap(({ location, isLink }) => (isLink === true ? [location] : [])));
}

async function ensureNoOtherTable(folder: FolderListing): Promise<void> {
  const { storage, root, files, isOffLimits } = folder;
  const markers = files.filter(({ path, isLink }) => {
    const start = (TABLE_MARKER.exec(path) ?? (isLink === true ? LINKED_MARKER.exec(path) : null))?.index;
    // A table in a hidden folder is safe, because clean-up never enters one.
    return start !== undefined && (start === 0 || !isOffLimits(path.slice(0, start)));
  });
  const [foreign] = await folder.foreignMarkers(markers);
  if (foreign !== undefined) {
    throw invalid(
      `${foreign.location} belongs to another table, whose files would be mistaken for unused files of ${root}.`,
      "Give each table a folder of its own. If that one is no longer wanted, delete its metadata first.",
    );
  }
  const outer = await enclosingTable(storage, parentLocation(root));
  if (outer !== undefined && outer !== root) {
    throw invalid(
      `${root} is inside the table ${outer}, which may keep files in it.`,
      "Give each table a folder of its own.",
    );
  }
}

function ensureNoLinks(folder: Folder, needed: readonly string[]): void {
  const links = linksIn(folder);
  for (const location of needed) {
    const link = linkOnWayTo(links, location);
    if (link === undefined) continue;
    throw invalid(
      `The table reaches its files through the link ${link}, so the files that it leads to could be mistaken for unused ones.`,
      "Replace the link with what it leads to.",
    );
  }
}

/** Refuses if the table has a listed path under another scheme, host or folder: an alias, or a copy's original. */
function ensureOneSpelling(root: string, needed: readonly string[], sameNamed: readonly FileUsage[]): void {
  if (sameNamed.length === 0) return;
  const outside = groupBy(
    needed.filter((location) => relativeLocation(root, location) === undefined),
    looseName,
  );
  for (const { location, path } of sameNamed) {
    const recorded = outside.get(looseName(location))?.find((each) => each.endsWith(joinLocation("", path)));
    if (recorded === undefined) continue;
    throw invalid(
      `The table names ${recorded}, and its folder holds ${location}. That may be the same file, or a copy of it.`,
      "Clean the table up at the location that it records, or compact it so that it names the files in its own folder.",
    );
  }
}

/** Each file's usage, for a clean-up that keeps what is in use from `cutoffMs` on. Throws if cleaning is unsafe. */
export async function checkedFileUsage(
  folder: FolderListing,
  uses: ReadonlyMap<string, Use>,
  cutoffMs: number,
): Promise<{ usages: FileUsage[]; warnings: string[] }> {
  await ensureNoOtherTable(folder);
  const needed = [...uses].flatMap(([location, { keptUntil }]) => (keptUntil >= cutoffMs ? [location] : []));
  ensureNoLinks(folder, needed);
  const usages = fileUsageOf(folder, uses);
  const sameNamed = usages.filter(
    ({ use, isReferenced, isRemovable }) =>
      isRemovable && !isReferenced && use !== undefined && use.keptUntil >= cutoffMs,
  );
  ensureOneSpelling(folder.root, needed, sameNamed);
  const kept = `Keeps ${countText(sameNamed.length, "file")} with the same name as a file that the table expects elsewhere: ${namesText(sameNamed.map(({ path }) => path))}.`;
  return { usages, warnings: sameNamed.length === 0 ? [] : [kept] };
}
