// What each file in a table's folder is for, and what each retention would free.
import { groupBy } from "../../base/collections";
import type { InventoryFile, Inventory, RetentionCutoff } from "../../model/inventory";
import { relativeLocation } from "../../storage/location";
import { type FileUsage, QUARANTINE_FOLDER, type Use, bytesOf } from "./file-usage";
import { withoutChecksums } from "./records";

function inventoryFile({ location, size, modifiedMs, isLink, use, isRemovable }: FileUsage): InventoryFile {
  const category = use?.category ?? (isRemovable ? "orphans" : "metadata");
  return {
    location,
    size,
    modifiedMs,
    isLink,
    category,
    ...(category === "refs" && { heldBy: use?.heldBy }),
  };
}

/**
 * The quarantine is counted as in the previews that fill and empty it. A batch's record is metadata, and a checksum
 * adds its bytes to its file without being one more file in the quarantine.
 */
function inventoryFiles(usages: readonly FileUsage[]): InventoryFile[] {
  const isOwn = ({ path }: FileUsage): boolean => path.startsWith(`${QUARANTINE_FOLDER}/`);
  const isInBatch = ({ path }: FileUsage): boolean => path.includes("/", QUARANTINE_FOLDER.length + 1);
  const held = new Set(withoutChecksums(usages.filter(isOwn).filter(isInBatch)));
  const checksums = new Set([...held].map(({ checksum }) => checksum?.location));
  return usages.map((usage) => {
    const file = inventoryFile(usage);
    if (!isOwn(usage)) return file;
    if (held.has(usage)) return { ...file, category: "quarantine", size: bytesOf([usage]) };
    return { ...file, category: "metadata", size: checksums.has(file.location) ? 0 : file.size };
  });
}

/** A version, or with `file` a file, that a clean-up removes if its cutoff is later than `keptUntil`. */
interface Loss {
  readonly keptUntil: number;
  readonly file?: FileUsage;
}

/** Running totals by cutoff. Whatever every cutoff removes is in the first step, at `earliestMs` or before. */
function retentionSteps(losses: readonly Loss[], earliestMs: number): RetentionCutoff[] {
  const first = losses.reduce(
    (least, { keptUntil }) => (Number.isFinite(keptUntil) ? Math.min(least, keptUntil) : least),
    earliestMs,
  );
  const byCutoff = groupBy(
    losses.filter(({ keptUntil }) => keptUntil < Infinity),
    ({ keptUntil }) => Math.max(first, keptUntil + 1),
  );
  let [versionsLost, filesFreed, bytesFreed] = [0, 0, 0];
  return [...byCutoff]
    .sort(([left], [right]) => left - right)
    .map(([cutoffMs, lost]) => {
      const files = lost.flatMap(({ file }) => file ?? []);
      versionsLost += lost.length - files.length;
      filesFreed += files.length;
      bytesFreed += bytesOf(files);
      return { cutoffMs, versionsLost, filesFreed, bytesFreed };
    });
}

/** When a format's clean-up removes each version and file, and its default retentions. */
interface Retention extends Pick<Inventory, "retentionMs" | "orphanAgeMs"> {
  readonly nowMs: number;
  readonly versionsKeptUntil: Iterable<number>;
  readonly fileKeptUntil: (file: FileUsage) => number;
}

export function inventoryFrom(
  root: string,
  usages: readonly FileUsage[],
  uses: ReadonlyMap<string, Use>,
  { nowMs, versionsKeptUntil, fileKeptUntil, retentionMs, orphanAgeMs }: Retention,
): Inventory {
  const outside = [...uses.keys()].filter((location) => relativeLocation(root, location) === undefined);
  const losses = [
    ...Array.from(versionsKeptUntil, (keptUntil) => ({ keptUntil })),
    ...usages.map((file) => ({ keptUntil: fileKeptUntil(file), file })),
  ];
  const retention = retentionSteps(losses, nowMs - retentionMs);
  return {
    root,
    files: inventoryFiles(usages),
    filesOutside: outside.length,
    retention,
    retentionMs,
    orphanAgeMs,
  };
}
