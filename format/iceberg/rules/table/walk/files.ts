// Visits the files that one manifest lists.
import { groupBy, binPack } from "../../../../base/collections";
import { mapConcurrently } from "../../../../base/concurrency";
import { present } from "../../../../base/errors";
import type { Field } from "../../../../model/schema";
import { type ContentFile, type ManifestEntry, fileKey, isDeletionVector } from "../../../manifests/model";
import { partitionKeyOf, pathRangeOf } from "../../../scan/delete-index";
import { readVector } from "../../../scan/scan";
import type { WalkContext } from "./rule-runner";
import type { RowScanner } from "./rows";
import type { Site } from "./site";
import { ensureUnencrypted, hasPuffinFraming, readFooter, storedSize } from "./stored-files";
import type { LiveEntry, LiveFile } from "./visit";

/** How the files of a head are read. For older snapshots, only each file's existence and size are checked. */
export interface ReadOptions {
  readonly fields: readonly Field[];
  /** Absent unless rows are to be checked. */
  readonly scanner?: RowScanner;
}

/** Few enough that their decoded statistics and footers stay small. */
const FILES_AT_ONCE = 64;

/** Files are read concurrently. Each read returns one of these, so that findings come in the manifest's order. */
type Report = () => Promise<void> | void;

function siteOf(parent: Site, file: ContentFile): Site {
  const { owner, at } = parent;
  const role = file.content === "data" ? "data file" : isDeletionVector(file) ? "Puffin file" : "delete file";
  return { owner, at, parent, role, location: owner.source.resolve(file.path) };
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

/** Called after the checks of the file itself, because a missing file matters more than a flaw in its entry. */
function checkEntries({ runner }: WalkContext, live: readonly LiveEntry[]): void {
  for (const each of live) runner.check({ kind: "entry", ...each });
}

async function openPuffin(
  walk: WalkContext,
  site: Site,
  live: readonly LiveEntry[],
  stored: number,
): Promise<Report> {
  const { source, runner, contents } = walk;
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
    checkEntries(walk, live);
    // A file that has lost its end has lost its footer too.
    runner.check(
      recorded === stored ? { kind: "puffin", site, isFramed } : { kind: "size", site, recorded, stored },
    );
  };
}

/** `live` are the entries of one file, which are several for a Puffin file. */
async function open(
  walk: WalkContext,
  site: Site,
  file: ContentFile,
  live: readonly LiveEntry[],
  options?: ReadOptions,
): Promise<Report> {
  const { runner } = walk;
  const checkSize = (stored: number): void =>
    runner.check({ kind: "size", site, recorded: file.sizeBytes, stored });
  const [first] = live;
  if (first === undefined) {
    const stored = await storedSize(site);
    return () => checkSize(stored);
  }
  if (isDeletionVector(file)) return openPuffin(walk, site, live, await storedSize(site));

  const [footer] = await Promise.allSettled([readFooter(site, file)]);
  const stored =
    (footer.status === "fulfilled" ? footer.value.sizeBytes : undefined) ?? (await storedSize(site));
  return async () => {
    checkSize(stored);
    checkEntries(walk, live);
    if (footer.status === "rejected") {
      runner.fail(site, footer.reason);
      return;
    }
    runner.check({ kind: "footer", ...first, ...footer.value });
    if (!runner.hasError(site)) await options?.scanner?.add({ ...first, columns: footer.value.columns });
  };
}

/** Throws when an entry's metrics do not decode, so that the caller reports the manifest. */
export async function visitFiles(
  walk: WalkContext,
  manifest: Site,
  entries: readonly ManifestEntry[],
  options?: ReadOptions,
): Promise<void> {
  const { runner, seen, work } = walk;
  const fresh = entries.filter(({ file }) => !seen.has(fileKey(file)) && seen.add(fileKey(file)));
  const byPath = [...groupBy(fresh, ({ file }) => file.path).values()];

  for (const some of binPack(byPath, FILES_AT_ONCE, () => 1)) {
    const reports = await mapConcurrently(some, work.signal, async (group): Promise<Report> => {
      const { file } = present(group[0], "an entry");
      const site = siteOf(manifest, file);
      const live =
        options === undefined
          ? []
          : group.map((entry) => ({ site, entry, metrics: entry.file.metrics(), fields: options.fields }));
      return open(walk, site, file, live, options).catch((error: unknown) => () => {
        runner.fail(site, error);
        checkEntries(walk, live);
      });
    });
    for (const report of reports) await report();
  }
}
