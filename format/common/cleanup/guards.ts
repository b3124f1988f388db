// When a listing cannot be trusted to say which files are unused, clean-up refuses.
import { groupBy } from "../../base/collections";
import { countText } from "../../base/display";
import { invalid } from "../../base/errors";
import { joinLocation, parentLocation, relativeLocation } from "../../storage/location";
import { namesText } from "../repair/repair";
import { enclosingTable } from "../table-folder";
import { type FileUsage, type Folder, type ListedFile, type Use, fileUsageOf, looseName } from "./file-usage";

/** The log folders of Delta Lake and Hudi, and the file that marks an Iceberg table. */
const TABLE_MARK =
  /(?:^|\/)(?:(?:_delta_log|\.hoodie)\/|(?:metadata\/)?(?!\.)[^/]*\.metadata\.json(?:\.gz)?$)/;
/** A listing does not follow links, so a link by one of these names hides the files that would mark a table. */
const LINKED_MARK = /(?:^|\/)(?:_delta_log|\.hoodie|metadata)$/;

/** A table's folder and its metadata. The folder is listed first, so that no listed file has a commit that is unknown. */
export interface FolderListing extends Folder {
  /** It differs once another table has taken this one's place. */
  readonly tableId: string | undefined;
  /** Those of the files and links that mark a table which are not this table's. */
  readonly strangersAmong: (marks: readonly ListedFile[]) => Promise<readonly ListedFile[]>;
}

export function linkOnWayTo(links: ReadonlySet<string>, location: string): string | undefined {
  if (links.size === 0) return undefined;
  if (links.has(location)) return location;
  const folder = parentLocation(location);
  return folder.length < location.length ? linkOnWayTo(links, folder) : undefined;
}

export function linksIn({ files }: Folder): Set<string> {
  return new Set(files.flatMap(({ location, isLink }) => (isLink === true ? [location] : [])));
}

async function ensureAlone({
  storage,
  root,
  files,
  isOffLimits,
  strangersAmong,
}: FolderListing): Promise<void> {
  const marks = files.filter(({ path, isLink }) => {
    const start = (TABLE_MARK.exec(path) ?? (isLink === true ? LINKED_MARK.exec(path) : null))?.index;
    // A table in a hidden folder is out of reach anyway.
    return start !== undefined && (start === 0 || !isOffLimits(path.slice(0, start)));
  });
  const [stranger] = await strangersAmong(marks);
  if (stranger !== undefined) {
    throw invalid(
      `${stranger.location} belongs to another table, whose files would pass for unused ones of ${root}.`,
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
      `The table reaches its files through the link ${link}, so the files that it leads to could pass for unused.`,
      "Replace the link with what it leads to.",
    );
  }
}

/** The same path under another scheme, host or folder: an alias of this place, or the original of a copy. */
function ensureOneSpelling(root: string, needed: readonly string[], namesakes: readonly FileUsage[]): void {
  if (namesakes.length === 0) return;
  const outside = groupBy(
    needed.filter((location) => relativeLocation(root, location) === undefined),
    looseName,
  );
  for (const { location, path } of namesakes) {
    const recorded = outside.get(looseName(location))?.find((each) => each.endsWith(joinLocation("", path)));
    if (recorded === undefined) continue;
    throw invalid(
      `The table names ${recorded}, and its folder holds ${location}. That may be the same file, or a copy of it.`,
      "Clean the table up at the location that it records, or compact it so that it names the files in its own folder.",
    );
  }
}

/** The accounts of a folder that is safe to clean, for a clean-up that keeps what is in use from `cutoffMs` on. */
export async function checkedFileUsage(
  look: FolderListing,
  uses: ReadonlyMap<string, Use>,
  cutoffMs: number,
): Promise<{ accounts: FileUsage[]; warnings: string[] }> {
  await ensureAlone(look);
  const needed = [...uses].flatMap(([location, { keptUntil }]) => (keptUntil >= cutoffMs ? [location] : []));
  ensureNoLinks(look, needed);
  const accounts = fileUsageOf(look, uses);
  const namesakes = accounts.filter(
    ({ use, isNamed, isRemovable }) =>
      isRemovable && !isNamed && use !== undefined && use.keptUntil >= cutoffMs,
  );
  ensureOneSpelling(look.root, needed, namesakes);
  const kept = `Kept, for having the name of a file that the table looks for elsewhere: ${countText(namesakes.length, "file")} (${namesText(namesakes.map(({ path }) => path))}).`;
  return { accounts, warnings: namesakes.length === 0 ? [] : [kept] };
}
