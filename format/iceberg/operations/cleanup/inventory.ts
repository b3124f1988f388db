import { fileUsageOf, listFiles } from "../../../common/cleanup/file-usage";
import { inventoryFrom } from "../../../common/cleanup/inventory";
import type { Inventory } from "../../../model/inventory";
import type { Work } from "../../../model/work";
import { ORPHAN_AGE_MS, expiredRefs, keptUntilOf, snapshotAgeMs } from "../../metadata/retention";
import type { TableSource } from "../../metadata/source";
import { folderOf } from "./listing";
import { expiryKeepsUntil, reachableFiles } from "./reachable-files";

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
