// A table's storage usage: its inventory, summed by category, by ref and by file size.
import { groupBy, maxOf, sumOf } from "../../base/collections";
import { writtenMs } from "../../common/cleanup/file-usage";
import { quarantineBatches } from "../../common/cleanup/records";
import {
  type Inventory,
  type QuarantineBatch,
  type RetentionCutoff,
  STORAGE_CATEGORIES,
  type StorageCategory,
} from "../../model/inventory";
import type { Table } from "../../model/table";
import type { TableRef } from "../../model/version";
import type { Work } from "../../model/work";

const MAX_CUTOFFS = 500;
/** The histogram's bins start here, and each is four times as wide as the one before. */
const FIRST_BIN_BYTES = 4 * 1024;
const MIN_BINS = 10;

export interface Amount {
  readonly files: number;
  readonly bytes: number;
}

/** The files that a tag or branch keeps, and the current version does not use. Two may keep the same file. */
interface RefAmount extends Amount, Pick<TableRef, "name" | "type"> {
  /** The part that no other tag or branch keeps. */
  readonly onlyBytes: number;
}

/** The live data files from `fromBytes` up to, but not including, `toBytes`. */
export interface SizeBin extends Amount {
  readonly fromBytes: number;
  readonly toBytes: number;
}

export interface StorageUsage extends Pick<
  Inventory,
  "filesOutside" | "retention" | "retentionMs" | "orphanAgeMs"
> {
  readonly takenMs: number;
  readonly totalBytes: number;
  readonly totalFiles: number;
  /** They add up to the totals. */
  readonly categories: Readonly<Record<StorageCategory, Amount>>;
  /** The orphans that are old enough for clean-up. */
  readonly oldOrphans: Amount;
  /** Largest first. */
  readonly refs: readonly RefAmount[];
  readonly histogram: readonly SizeBin[];
  /** Newest first. */
  readonly quarantine: readonly QuarantineBatch[];
}

function amountOf(files: Inventory["files"]): Amount {
  return { files: files.length, bytes: sumOf(files, ({ size }) => size) };
}

export function oldOrphansOf({ files, orphanAgeMs }: Inventory): Amount {
  const cutoffMs = Date.now() - orphanAgeMs;
  return amountOf(files.filter((file) => file.category === "orphans" && writtenMs(file) < cutoffMs));
}

function refAmounts(refs: readonly TableRef[], files: Inventory["files"]): RefAmount[] {
  const holdings = files.flatMap((file) => (file.heldBy ?? []).map((name) => ({ name, file })));
  const byName = groupBy(holdings, ({ name }) => name);
  return refs
    .map(({ name, type }) => {
      const held = (byName.get(name) ?? []).map(({ file }) => file);
      const onlyBytes = amountOf(held.filter(({ heldBy }) => heldBy?.length === 1)).bytes;
      return { name, type, ...amountOf(held), onlyBytes };
    })
    .filter((amount) => amount.files > 0)
    .sort((left, right) => right.bytes - left.bytes);
}

function histogramOf(files: Inventory["files"]): SizeBin[] {
  const endOf = (bin: number): number => FIRST_BIN_BYTES * 4 ** bin;
  const bins = groupBy(files, ({ size }) => {
    let bin = 0;
    while (size >= endOf(bin)) bin++;
    return bin;
  });
  return Array.from({ length: maxOf([...bins.keys()], MIN_BINS - 1) + 1 }, (_, bin) => ({
    fromBytes: bin === 0 ? 0 : endOf(bin - 1),
    toBytes: endOf(bin),
    ...amountOf(bins.get(bin) ?? []),
  }));
}

/** Samples the cutoffs evenly, and always keeps the last. The counts are cumulative, so they stay correct. */
function downsample(cutoffs: readonly RetentionCutoff[]): RetentionCutoff[] {
  const stride = Math.ceil(cutoffs.length / MAX_CUTOFFS);
  return cutoffs.filter((_, index) => (cutoffs.length - 1 - index) % stride === 0);
}

export async function storageUsageOf(table: Table, work: Work): Promise<StorageUsage> {
  const inventory = await table.inventory(work);
  const { root, files, filesOutside, retention, retentionMs, orphanAgeMs } = inventory;
  const byCategory = groupBy(files, ({ category }) => category);
  const filesIn = (category: StorageCategory): Inventory["files"] => byCategory.get(category) ?? [];
  const categories = STORAGE_CATEGORIES.map((category) => [category, amountOf(filesIn(category))]);
  return {
    takenMs: Date.now(),
    totalBytes: amountOf(files).bytes,
    totalFiles: files.length,
    categories: Object.fromEntries(categories) as StorageUsage["categories"],
    oldOrphans: oldOrphansOf(inventory),
    refs: refAmounts(table.refs(), filesIn("refs")),
    histogram: histogramOf(filesIn("live")),
    quarantine: await quarantineBatches(table.storage, root),
    retention: downsample(retention),
    filesOutside,
    retentionMs,
    orphanAgeMs,
  };
}
