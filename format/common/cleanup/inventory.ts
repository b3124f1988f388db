// What each file in a table's folder is for, and what each retention would free.
import { groupBy } from "../../base/collections";
import type { InventoryFile, Inventory, RetentionCutoff } from "../../model/inventory";
import { relativeLocation } from "../../storage/location";
import { type FileUsage, QUARANTINE_FOLDER, type Use, bytesOf } from "./file-usage";

function inventoryFile({
  location,
  path,
  size,
  modifiedMs,
  isLink,
  use,
  isRemovable,
}: FileUsage): InventoryFile {
  const category = path.startsWith(`${QUARANTINE_FOLDER}/`)
    ? "quarantine"
    : (use?.category ?? (isRemovable ? "orphans" : "metadata"));
  return {
    location,
    size,
    modifiedMs,
    isLink,
    category,
    ...(category === "refs" && { heldBy: use?.heldBy }),
  };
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
    files: usages.map(inventoryFile),
    filesOutside: outside.length,
    retention,
    retentionMs,
    orphanAgeMs,
  };
}
