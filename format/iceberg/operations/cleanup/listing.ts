// Lists an Iceberg table's folder and reloads the table. Each clean-up does so to plan, and again before it deletes.
import { mapConcurrently } from "../../../base/concurrency";
import { TableError } from "../../../base/errors";
import {
  type Folder,
  type ListedFile,
  type Use,
  addUse,
  fileUsageOf,
  isHidden,
  listFiles,
} from "../../../common/cleanup/file-usage";
import type { FolderListing } from "../../../common/cleanup/guards";
import { type QuarantineChange, planRestoreOrPurge } from "../../../common/cleanup/quarantine";
import { inventoryFrom } from "../../../common/cleanup/inventory";
import { METADATA_FOLDER, versionedFile } from "../../../common/table-folder";
import { ensureNoRefusal } from "../../../common/plans";
import type { ChangeKind } from "../../../model/operation-traits";
import type { Work } from "../../../model/work";
import type { Plan } from "../../../model/plan";
import type { Inventory } from "../../../model/inventory";
import { fileName, joinLocation, parentLocation } from "../../../storage/location";
import type { CommitBase } from "../../commit/plans";
import { writeRefusal } from "../../commit/writability";
import { HINT_FILE, isMetadataFile, uuidIn } from "../../metadata/file-names";
import type { TableSource } from "../../metadata/source";
import { ORPHAN_AGE_MS, expiredRefs, keptUntilOf, snapshotAgeMs } from "../../metadata/retention";
import { expiryKeepsUntil, reachableFiles } from "./reachable-files";
import { cleanUpRefusal } from "./refusals";

/** Says what clean-up may touch in the table's folder. */
async function folderOf(source: TableSource, files: readonly ListedFile[]): Promise<Folder> {
  const { storage, root, metadata, metadataFile } = source;
  const partitions = metadata.specs.flatMap(({ fields }) => fields.map(({ name }) => `${name}=`));
  const current = versionedFile(fileName(metadataFile));
  const hint = files.find(({ path }) => path === `${METADATA_FOLDER}/${HINT_FILE}`);
  const hinted = hint && /^\s*(\d+)\s*$/.exec(String(await storage.read(hint.location)))?.[1];
  // Readers probe upwards from the version hint, so a gap after a stale hint would hide every later commit.
  const firstNeeded = Math.min(Number(hinted ?? Infinity), current?.version ?? Infinity);

  function decidesVersion(name: string): boolean {
    const file = versionedFile(name);
    if (file === undefined) return name === HINT_FILE;
    return file.naming === "folder" ? file.version >= firstNeeded : current?.naming === "folder";
  }
  return {
    storage,
    root,
    files,
    isOffLimits: (path) => isHidden(path, partitions) || decidesVersion(fileName(path)),
  };
}

async function foreignMarkers(
  source: TableSource,
  markers: readonly ListedFile[],
  work: Work,
): Promise<ListedFile[]> {
  const { storage, root, metadata, metadataFile, resolve } = source;
  const own = new Set([metadataFile, ...metadata.metadataLog.map(({ file }) => resolve(file))]);
  const folders = new Set([joinLocation(root, METADATA_FOLDER), ...Array.from(own, parentLocation)]);
  const current = versionedFile(fileName(metadataFile));

  async function isForeign({ location }: ListedFile): Promise<boolean> {
    if (own.has(location) || location === parentLocation(metadataFile)) return false;
    if (!isMetadataFile(fileName(location)) || !folders.has(parentLocation(location))) return true;
    // A failed commit is at most one version ahead. A later file means that another catalog entry commits here too.
    const file = versionedFile(fileName(location));
    if (file !== undefined && file.naming === current?.naming && file.version > current.version + 1)
      return true;
    // A file that cannot be read must throw here, and not be mistaken for one that has no UUID.
    const uuid =
      (await uuidIn(storage, location)) ??
      (await storage.read(location).then(() => uuidIn(storage, location)));
    return uuid !== undefined && uuid !== metadata.uuid?.toLowerCase();
  }
  const verdicts = await mapConcurrently(markers, work.signal, isForeign);
  return markers.filter((_, index) => verdicts[index]);
}

export function ensureMayClean(source: TableSource, kind: ChangeKind): void {
  ensureNoRefusal("read-only", writeRefusal(source) ?? cleanUpRefusal(source, kind));
}

export async function listTable(
  base: CommitBase,
  kind: ChangeKind,
  work: Work,
): Promise<CommitBase & { folder: FolderListing }> {
  const files = await listFiles(base.source.storage, base.source.root, work);
  const source = await base.operations.load(base.source);
  if (source.root !== base.source.root) {
    throw new TableError({
      code: "stale",
      message: `The table has moved to ${source.root}.`,
      remedy: "Run it again.",
    });
  }
  ensureMayClean(source, kind);
  const folder: FolderListing = {
    ...(await folderOf(source, files)),
    tableId: source.metadata.uuid,
    foreignMarkers: (markers) => foreignMarkers(source, markers, work),
  };
  return { ...base, source, folder };
}

/** Reading every manifest may take minutes, so afterwards it also reads the snapshots committed meanwhile. */
export async function latestUses(
  { operations, source }: CommitBase,
  work: Work,
): Promise<ReadonlyMap<string, Use>> {
  const uses = new Map((await reachableFiles(source, work)).uses);
  const later = await operations.load(source);
  const added = [...later.metadata.snapshots.values()].filter(({ id }) => !source.metadata.snapshots.has(id));
  for (const [location, use] of (await reachableFiles(later, work, new Map(), added)).uses)
    addUse(uses, location, use);
  return uses;
}

export async function inventoryOf(source: TableSource, work: Work): Promise<Inventory> {
  const { storage, root, metadata } = source;
  const nowMs = Date.now();
  const keptUntil = keptUntilOf(metadata, { nowMs, droppedRefs: expiredRefs(metadata, nowMs) });
  const { uses } = await reachableFiles(source, work, keptUntil);
  const folder = await folderOf(source, await listFiles(storage, root, work));
  return inventoryFrom(root, fileUsageOf(folder, uses), uses, {
    nowMs,
    versionsKeptUntil: keptUntil.values(),
    fileKeptUntil: expiryKeepsUntil,
    retentionMs: snapshotAgeMs(metadata, nowMs),
    orphanAgeMs: ORPHAN_AGE_MS,
  });
}

export function planQuarantine(base: CommitBase, change: QuarantineChange, work: Work): Promise<Plan> {
  return planRestoreOrPurge(change, work, async (current) => {
    const now = await listTable(base, change.kind, current);
    return { folder: now.folder, needs: async () => ({ uses: await latestUses(now, current), cutoffMs: 0 }) };
  });
}
