import { fileUsageOf, listFiles } from "../../../common/cleanup/file-usage";
import { inventoryFrom } from "../../../common/cleanup/inventory";
import type { Inventory } from "../../../model/inventory";
import type { Work } from "../../../model/work";
import { tombstoneRetentionMs } from "../../log/table-properties";
import type { DeltaSource } from "../../log/source";
import { folderOf, reachableFiles, vacuumKeepsUntil, versionsKeptUntil } from "./reachable-files";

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
