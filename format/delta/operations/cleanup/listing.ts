// Lists a Delta table's folder and reloads the table. Each clean-up does so to plan, and again before it deletes.
import { type ListedFile, fileUsageOf, listFiles } from "../../../common/cleanup/file-usage";
import type { FolderListing } from "../../../common/cleanup/guards";
import { type QuarantineChange, planRestoreOrPurge } from "../../../common/cleanup/quarantine";
import { inventoryFrom } from "../../../common/cleanup/inventory";
import { LOG_FOLDER } from "../../../common/table-folder";
import { ensureNoRefusal } from "../../../common/plans";
import type { ChangeKind } from "../../../model/operation-traits";
import type { Work } from "../../../model/work";
import type { Plan } from "../../../model/plan";
import type { Inventory } from "../../../model/inventory";
import { refusalOf, uniFormFormats } from "../../commit/refusals";
import { type DeltaSource, loadSource } from "../../log/source";
import { tombstoneRetentionMs } from "../../log/table-properties";
import {
  MIRROR_FOLDER,
  type ReachableFiles,
  addLiveFiles,
  folderOf,
  reachableFiles,
  vacuumKeepsUntil,
  versionsKeptUntil,
} from "./reachable-files";

/** The log is read from scratch, so that no deletion rests on what was read earlier. */
export async function reload({ storage, root }: DeltaSource, kind: ChangeKind): Promise<DeltaSource> {
  const source = await loadSource(storage, root);
  ensureNoRefusal("read-only", refusalOf(source, kind));
  return source;
}

export function tableIdOf({ snapshot }: DeltaSource): string | undefined {
  const { id } = snapshot.metadata.native;
  return typeof id === "string" ? id : undefined;
}

export function folderListing(source: DeltaSource, files: readonly ListedFile[]): FolderListing {
  const formats = uniFormFormats(source.snapshot);
  const own = [
    LOG_FOLDER,
    formats.includes("iceberg") && MIRROR_FOLDER,
    formats.includes("hudi") && ".hoodie",
  ];
  return {
    ...folderOf(source, files),
    tableId: tableIdOf(source),
    foreignMarkers: (markers) =>
      Promise.resolve(markers.filter(({ path }) => !own.includes(path.split("/")[0] ?? ""))),
  };
}

export async function listTable(
  opened: DeltaSource,
  kind: ChangeKind,
  work: Work,
): Promise<{ source: DeltaSource; folder: FolderListing }> {
  const files = await listFiles(opened.storage, opened.root, work);
  const source = await reload(opened, kind);
  return { source, folder: folderListing(source, files) };
}

/** Reading every commit may take minutes, so afterwards it adds the files that a RESTORE brought back meanwhile. */
export async function latestReachableFiles(source: DeltaSource, work: Work): Promise<ReachableFiles> {
  const reachable = await reachableFiles(source, work);
  const later = await loadSource(source.storage, source.root, source);
  return later === source ? reachable : { ...reachable, uses: addLiveFiles(new Map(reachable.uses), later) };
}

export async function inventoryOf(source: DeltaSource, work: Work): Promise<Inventory> {
  const nowMs = Date.now();
  const reachable = await reachableFiles(source, work);
  const folder = folderOf(source, await listFiles(source.storage, source.root, work));
  const usages = fileUsageOf(folder, reachable.uses);
  const retentionMs = Math.min(nowMs, tombstoneRetentionMs(source.snapshot.metadata));
  return inventoryFrom(source.root, usages, reachable.uses, {
    nowMs,
    versionsKeptUntil: versionsKeptUntil(source, reachable, usages).values(),
    fileKeptUntil: vacuumKeepsUntil,
    retentionMs,
    orphanAgeMs: retentionMs,
  });
}

export function planQuarantine(opened: DeltaSource, change: QuarantineChange, work: Work): Promise<Plan> {
  return planRestoreOrPurge(change, work, async (current) => {
    const { source, folder } = await listTable(opened, change.kind, current);
    const cutoffMs = Date.now() - tombstoneRetentionMs(source.snapshot.metadata);
    return {
      folder,
      needs: async () => ({ uses: (await latestReachableFiles(source, current)).uses, cutoffMs }),
    };
  });
}
