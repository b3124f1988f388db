// Visits the files that one manifest lists.
import { groupBy, inBins } from "../../../../base/collections";
import { mapConcurrently } from "../../../../base/concurrency";
import { present } from "../../../../base/errors";
import type { Field } from "../../../../model/schema";
import { type ContentFile, type ManifestEntry, fileKey, isDeletionVector } from "../../../manifests/model";
import { partitionKeyOf, pathRangeOf } from "../../../scan/delete-index";
import { readVector } from "../../../scan/scan";
import type { Walk } from "./judge";
import type { RowScanner } from "./rows";
import type { Site } from "./site";
import { ensureUnencrypted, hasPuffinFraming, readFooter, storedSize } from "./stored-files";
import type { LiveEntry, LiveFile } from "./visit";

/** How the files of a head are read. Those of other snapshots are only looked for. */
export interface Reading {
  readonly fields: readonly Field[];
  /** Absent unless rows are to be checked. */
  readonly scanner?: RowScanner;
}

/** Few enough that their decoded statistics and footers stay small. */
const FILES_AT_ONCE = 64;

/** Files are read side by side, but what they show is reported in the manifest's order. */
type Report = () => Promise<void> | void;

function siteOf(parent: Site, file: ContentFile): Site {
  const { holder, at } = parent;
  const role = file.content === "data" ? "data file" : isDeletionVector(file) ? "Puffin file" : "delete file";
  return { holder, at, parent, role, location: holder.source.resolve(file.path) };
}

export function liveFileOf(manifest: Site, entry: ManifestEntry): LiveFile {
  const { content, path, specId, partition, recordCount } = entry.file;
  return {
    content,
    path,
    specId,
    partition,
    recordCount,
    site: siteOf(manifest, entry.file),
    key: fileKey(entry.file),
    partitionKey: partitionKeyOf(entry),
    sequenceNumber: entry.sequenceNumber,
    isVector: isDeletionVector(entry.file),
    targets: content === "position-deletes" ? pathRangeOf(entry) : undefined,
  };
}

/** After what is known of the file itself, as a lost file matters more than a flaw in its entry. */
function showEntries({ judge }: Walk, live: readonly LiveEntry[]): void {
  for (const each of live) judge.show({ kind: "entry", ...each });
}

async function openPuffin(
  walk: Walk,
  site: Site,
  live: readonly LiveEntry[],
  stored: number,
): Promise<Report> {
  const { source, judge, contents } = walk;
  const vectors = live.map(({ entry }) => entry.file);
  for (const file of vectors) {
    ensureUnencrypted(site, file);
    // A rule reports an entry that does not say where its vector is.
    if (file.contentOffset === undefined || file.contentSize === undefined) continue;
    contents.set(fileKey(file), { lastPosition: (await readVector(source, file)).at(-1) });
  }
  const recorded = present(vectors[0], "a vector").sizeBytes;
  const isFramed = await hasPuffinFraming(site, stored);
  return () => {
    showEntries(walk, live);
    // A file that has lost its end has lost its footer too.
    judge.show(
      recorded === stored ? { kind: "puffin", site, isFramed } : { kind: "size", site, recorded, stored },
    );
  };
}

/** `live` are the entries of one file, which are several for a Puffin file. */
async function open(
  walk: Walk,
  site: Site,
  file: ContentFile,
  live: readonly LiveEntry[],
  reading?: Reading,
): Promise<Report> {
  const { judge } = walk;
  const showSize = (stored: number): void =>
    judge.show({ kind: "size", site, recorded: file.sizeBytes, stored });
  const [first] = live;
  if (first === undefined) {
    const stored = await storedSize(site);
    return () => showSize(stored);
  }
  if (isDeletionVector(file)) return openPuffin(walk, site, live, await storedSize(site));

  const [footer] = await Promise.allSettled([readFooter(site, file)]);
  const stored =
    (footer.status === "fulfilled" ? footer.value.sizeBytes : undefined) ?? (await storedSize(site));
  return async () => {
    showSize(stored);
    showEntries(walk, live);
    if (footer.status === "rejected") {
      judge.fail(site, footer.reason);
      return;
    }
    judge.show({ kind: "footer", ...first, ...footer.value });
    if (!judge.hasError(site)) await reading?.scanner?.add({ ...first, columns: footer.value.columns });
  };
}

/** Throws when an entry's statistics do not decode, which is the manifest's fault. */
export async function visitFiles(
  walk: Walk,
  manifest: Site,
  entries: readonly ManifestEntry[],
  reading?: Reading,
): Promise<void> {
  const { judge, seen, work } = walk;
  const fresh = entries.filter(({ file }) => !seen.has(fileKey(file)) && seen.add(fileKey(file)));
  const byPath = [...groupBy(fresh, ({ file }) => file.path).values()];

  for (const some of inBins(byPath, FILES_AT_ONCE, () => 1)) {
    const reports = await mapConcurrently(some, work.signal, async (alike): Promise<Report> => {
      const { file } = present(alike[0], "an entry");
      const site = siteOf(manifest, file);
      const live =
        reading === undefined
          ? []
          : alike.map((entry) => ({ site, entry, metrics: entry.file.metrics(), fields: reading.fields }));
      return open(walk, site, file, live, reading).catch((error: unknown) => () => {
        judge.fail(site, error);
        showEntries(walk, live);
      });
    });
    for (const report of reports) await report();
  }
}
