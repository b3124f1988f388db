// Every file that is reachable from a table's metadata. Each manifest list and each distinct manifest is read once.
import { groupBy } from "../../../base/collections";
import { mapConcurrently } from "../../../base/concurrency";
import { decoding } from "../../../base/errors";
import { asLong, asObjects, asString, optional, required } from "../../../base/json";
import { type FileUsage, type Use, addUse } from "../../../common/cleanup/file-usage";
import type { Work } from "../../../model/work";
import type { ContentFile, Manifest } from "../../manifests/model";
import { readManifest, readManifestList } from "../../manifests/read";
import { MAIN_BRANCH, type Snapshot } from "../../metadata/metadata";
import type { TableSource } from "../../metadata/source";

export type Role = ContentFile["content"] | "manifest" | "manifest-list" | "statistics";

export interface ReachableFiles {
  readonly uses: ReadonlyMap<string, Use>;
  readonly roles: ReadonlyMap<string, Role>;
}

interface StatisticsFile {
  readonly kind: "statistics" | "partition-statistics";
  readonly snapshotId: bigint;
  readonly path: string;
}

const REPORT_EVERY = 100;

export function statisticsFiles({ metadata, metadataFile }: TableSource): StatisticsFile[] {
  return decoding(metadataFile, () =>
    (["statistics", "partition-statistics"] as const).flatMap((kind) =>
      (optional(metadata.document, kind, asObjects) ?? []).map((entry) => ({
        kind,
        snapshotId: required(entry, "snapshot-id", asLong),
        path: required(entry, "statistics-path", asString),
      })),
    ),
  );
}

async function visitAll<Item>(
  items: readonly Item[],
  message: string,
  work: Work,
  visit: (item: Item) => Promise<void>,
): Promise<void> {
  let done = 0;
  await mapConcurrently(items, work.signal, (item) => {
    if (done++ % REPORT_EVERY === 0) work.report({ message, fraction: (done - 1) / items.length });
    return visit(item);
  });
}

/** It throws if anything cannot be read. A snapshot that `keptUntil` leaves out is kept for ever. */
export async function reachableFiles(
  source: TableSource,
  work: Work,
  keptUntil: ReadonlyMap<bigint, number> = new Map(),
  snapshots: readonly Snapshot[] = [...source.metadata.snapshots.values()],
): Promise<ReachableFiles> {
  const { metadata, resolve } = source;
  const [uses, roles] = [new Map<string, Use>(), new Map<string, Role>()];
  function addFile(path: string, role: Role, use: Use): void {
    const location = resolve(path);
    addUse(uses, location, use);
    roles.set(location, role);
  }
  const untilOf = (id: bigint): number => keptUntil.get(id) ?? Infinity;
  const refsAt = groupBy(metadata.refs.keys(), (name) => metadata.refs.get(name)?.snapshotId);

  const manifests = new Map<string, { manifest: Manifest; keptUntil: number; refs: Set<string> }>();
  await visitAll(snapshots, "Reading manifest lists", work, async (snapshot) => {
    const until = untilOf(snapshot.id);
    if (snapshot.manifestList !== undefined)
      addFile(snapshot.manifestList, "manifest-list", { category: "metadata", keptUntil: until });
    for (const manifest of await readManifestList(source, snapshot, work.signal)) {
      const known = manifests.get(manifest.path) ?? { manifest, keptUntil: until, refs: new Set() };
      known.keptUntil = Math.max(known.keptUntil, until);
      for (const name of refsAt.get(snapshot.id) ?? []) known.refs.add(name);
      manifests.set(manifest.path, known);
    }
  });

  await visitAll([...manifests.values()], "Reading manifests", work, async (listed) => {
    const { manifest, keptUntil: until, refs } = listed;
    addFile(manifest.path, "manifest", { category: "metadata", keptUntil: until });
    const current = manifest.content === "data" ? "live" : "deletes";
    const use: Use = refs.has(MAIN_BRANCH)
      ? { category: current, keptUntil: until }
      : { category: refs.size > 0 ? "refs" : "history", keptUntil: until, heldBy: [...refs].sort() };
    // The list's counts may be wrong, so even a manifest that it calls empty is read.
    for (const { status, file } of (await readManifest(source, manifest)).entries)
      if (status !== "deleted") addFile(file.path, file.content, use);
  });

  for (const { path, snapshotId } of statisticsFiles(source))
    addFile(path, "statistics", { category: "metadata", keptUntil: untilOf(snapshotId) });
  for (const location of [source.metadataFile, ...metadata.metadataLog.map(({ file }) => resolve(file))])
    addUse(uses, location, { category: "metadata", keptUntil: Infinity });
  return { uses, roles };
}

/** The latest cutoff at which expiry keeps the file. Expiry deletes only files that the metadata refers to. */
export function expiryKeepsUntil({ use, isReferenced, isRemovable }: FileUsage): number {
  return use !== undefined && isReferenced && isRemovable ? use.keptUntil : Infinity;
}
