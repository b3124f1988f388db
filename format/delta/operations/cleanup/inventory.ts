import { accountedFiles, fileUsageOf, listFiles, retentionSteps } from "../../../common/cleanup/file-usage";
import type { Inventory } from "../../../model/inventory";
import type { Work } from "../../../model/work";
import { tombstoneRetentionMs } from "../../log/settings";
import type { DeltaSource } from "../../log/source";
import { folderOf, reachOf, vacuumKeepsUntil, versionsKeptUntil } from "./reachable-files";

export async function inventoryOf(source: DeltaSource, work: Work): Promise<Inventory> {
  const nowMs = Date.now();
  const reach = await reachOf(source, work);
  const folder = folderOf(source, await listFiles(source.storage, source.root, work));
  const accounts = fileUsageOf(folder, reach.uses);
  const retentionMs = Math.min(nowMs, tombstoneRetentionMs(source.snapshot.metadata));
  const losses = [
    ...Array.from(versionsKeptUntil(source, reach, accounts).values(), (keptUntil) => ({ keptUntil })),
    ...accounts.map((file) => ({ keptUntil: vacuumKeepsUntil(file), file })),
  ];
  return {
    ...accountedFiles(folder, accounts, reach.uses),
    retention: retentionSteps(losses, nowMs - retentionMs),
    retentionMs,
    orphanAgeMs: retentionMs,
  };
}
