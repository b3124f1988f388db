import { fileUsageOf, listFiles } from "../../../common/cleanup/file-usage";
import { inventoryFiles, retentionSteps } from "../../../common/cleanup/inventory";
import type { Inventory } from "../../../model/inventory";
import type { Work } from "../../../model/work";
import { tombstoneRetentionMs } from "../../log/settings";
import type { DeltaSource } from "../../log/source";
import { folderOf, reachableFiles, vacuumKeepsUntil, versionsKeptUntil } from "./reachable-files";

export async function inventoryOf(source: DeltaSource, work: Work): Promise<Inventory> {
  const nowMs = Date.now();
  const reachable = await reachableFiles(source, work);
  const folder = folderOf(source, await listFiles(source.storage, source.root, work));
  const usages = fileUsageOf(folder, reachable.uses);
  const retentionMs = Math.min(nowMs, tombstoneRetentionMs(source.snapshot.metadata));
  const losses = [
    ...Array.from(versionsKeptUntil(source, reachable, usages).values(), (keptUntil) => ({ keptUntil })),
    ...usages.map((file) => ({ keptUntil: vacuumKeepsUntil(file), file })),
  ];
  return {
    ...inventoryFiles(folder.root, usages, reachable.uses),
    retention: retentionSteps(losses, nowMs - retentionMs),
    retentionMs,
    orphanAgeMs: retentionMs,
  };
}
