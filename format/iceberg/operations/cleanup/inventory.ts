import { fileUsageOf, listFiles } from "../../../common/cleanup/file-usage";
import { inventoryFiles, retentionSteps } from "../../../common/cleanup/inventory";
import type { Inventory } from "../../../model/inventory";
import type { Work } from "../../../model/work";
import { ORPHAN_AGE_MS, agedRefs, keptUntilOf, snapshotAgeMs } from "../../metadata/retention";
import type { TableSource } from "../../metadata/source";
import { expiryKeepsUntil, folderOf } from "./folder";
import { reachableFiles } from "./reachable-files";

export async function inventoryOf(source: TableSource, work: Work): Promise<Inventory> {
  const { storage, root, metadata } = source;
  const nowMs = Date.now();
  const keptUntil = keptUntilOf(metadata, { nowMs, droppedRefs: agedRefs(metadata, nowMs) });
  const { uses } = await reachableFiles(source, work, keptUntil);
  const folder = await folderOf(source, await listFiles(storage, root, work));
  const usages = fileUsageOf(folder, uses);
  const retentionMs = snapshotAgeMs(metadata, nowMs);
  const losses = [
    ...Array.from(keptUntil.values(), (until) => ({ keptUntil: until })),
    ...usages.map((file) => ({ keptUntil: expiryKeepsUntil(file), file })),
  ];
  return {
    ...inventoryFiles(folder.root, usages, uses),
    retention: retentionSteps(losses, nowMs - retentionMs),
    retentionMs,
    orphanAgeMs: ORPHAN_AGE_MS,
  };
}
