import { accountedFiles, fileUsageOf, listFiles, retentionSteps } from "../../../common/cleanup/file-usage";
import type { Inventory } from "../../../model/inventory";
import type { Work } from "../../../model/work";
import { ORPHAN_AGE_MS, agedRefs, keptUntilOf, snapshotAgeMs } from "../../metadata/retention";
import type { TableSource } from "../../metadata/source";
import { expiryKeepsUntil, folderOf } from "./folder";
import { reachOf } from "./reachable-files";

export async function inventoryOf(source: TableSource, work: Work): Promise<Inventory> {
  const { storage, root, metadata } = source;
  const nowMs = Date.now();
  const keptUntil = keptUntilOf(metadata, { nowMs, droppedRefs: agedRefs(metadata, nowMs) });
  const { uses } = await reachOf(source, work, keptUntil);
  const folder = await folderOf(source, await listFiles(storage, root, work));
  const accounts = fileUsageOf(folder, uses);
  const retentionMs = snapshotAgeMs(metadata, nowMs);
  const losses = [
    ...Array.from(keptUntil.values(), (until) => ({ keptUntil: until })),
    ...accounts.map((file) => ({ keptUntil: expiryKeepsUntil(file), file })),
  ];
  return {
    ...accountedFiles(folder, accounts, uses),
    retention: retentionSteps(losses, nowMs - retentionMs),
    retentionMs,
    orphanAgeMs: ORPHAN_AGE_MS,
  };
}
