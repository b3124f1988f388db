// Which files a compaction rewrites, by the options and defaults of Spark's rewrite_data_files.
import { areDeletesDue } from "../../../common/health/thresholds";
import { groupBy, binPack, sumOf } from "../../../base/collections";
import { type ContentFile, type ManifestEntry, contentBytes } from "../../manifests/model";
import type { Metadata } from "../../metadata/metadata";
import { type DeleteIndex, allDeletes, partitionKeyOf } from "../../scan/delete-index";
import { countFilesAndRows, rowsIn } from "../../scan/live-files";
import { type RewriteOptions, compactionOptions } from "./options";

/** Files that are rewritten together. */
export interface FileGroup {
  readonly entries: readonly ManifestEntry[];
  /** Whether it has data files of another spec, so that its rows must be partitioned again. */
  readonly changesSpec: boolean;
}

const sizeOf = ({ file }: ManifestEntry): number => contentBytes(file);

export const bytesOf = (entries: readonly ManifestEntry[]): number => sumOf(entries, sizeOf);

export const totalBytes = (files: readonly ContentFile[]): number => sumOf(files, contentBytes);

function oldestFirst(entries: readonly ManifestEntry[]): ManifestEntry[] {
  return entries.toReversed().sort((left, right) => Number(left.sequenceNumber - right.sequenceNumber));
}

/** Bin-packs each partition, and keeps the groups worth rewriting for their sizes or for a file that `isDue`. */
export function groupsBySize(
  entries: readonly ManifestEntry[],
  options: RewriteOptions,
  isDue: (entry: ManifestEntry) => boolean,
): FileGroup[] {
  const isMisSized = ({ file }: ManifestEntry): boolean =>
    file.sizeBytes < options.minBytes || file.sizeBytes > options.maxBytes;
  function isWorthRewriting(group: readonly ManifestEntry[]): boolean {
    const bytes = bytesOf(group);
    const isMerge =
      group.length > 1 && (group.length >= options.minInputFiles || bytes > options.targetBytes);
    return options.rewriteAll || isMerge || bytes > options.maxBytes || group.some(isDue);
  }
  const candidates = oldestFirst(entries).filter(
    (entry) => options.rewriteAll || isMisSized(entry) || isDue(entry),
  );
  return [...groupBy(candidates, partitionKeyOf).values()]
    .flatMap((partition) => binPack(partition, options.maxGroupBytes, sizeOf))
    .filter(isWorthRewriting)
    .map((group) => ({ entries: group, changesSpec: false }));
}

/** As in Spark, the limit on files is applied first, and the order then. */
export function scheduled(groups: readonly FileGroup[], { maxFiles, jobOrder }: RewriteOptions): FileGroup[] {
  let room = maxFiles;
  const taken = groups.flatMap((group) => {
    const entries = group.entries.slice(0, room);
    room -= entries.length;
    return entries.length === 0 ? [] : [{ ...group, entries }];
  });
  if (jobOrder === "none") return taken;
  const weightOf = ({ entries }: FileGroup): number =>
    jobOrder.startsWith("bytes") ? bytesOf(entries) : entries.length;
  return taken.sort(
    (left, right) => (weightOf(left) - weightOf(right)) * (jobOrder.endsWith("asc") ? 1 : -1),
  );
}

export function chooseGroups(
  metadata: Metadata,
  data: readonly ManifestEntry[],
  index: DeleteIndex,
  options = compactionOptions(metadata),
): FileGroup[] {
  function hasManyDeletes(entry: ManifestEntry): boolean {
    const deletes = allDeletes(index.deletesFor(entry));
    // Only deletes that are for this file alone say how many of its rows are gone.
    const deletedRows = sumOf(deletes, (other) =>
      index.targetOf(other) === undefined ? 0 : other.file.recordCount,
    );
    return (
      deletes.length >= options.deleteFileThreshold ||
      (deletedRows > 0 && deletedRows / entry.file.recordCount >= options.deleteRatioThreshold)
    );
  }
  const isMoving = ({ file }: ManifestEntry): boolean => file.specId !== options.outputSpecId;
  const staying = data.filter((entry) => !isMoving(entry));
  let inPlace = groupsBySize(staying, options, hasManyDeletes);
  if (options.applyDeletes !== undefined) {
    // Merging files applies their deletes, so the share of deleted rows is measured on the files that would be left.
    const rewritten = new Set(inPlace.flatMap(({ entries }) => entries));
    const left = groupBy(
      staying.filter((entry) => !rewritten.has(entry)),
      partitionKeyOf,
    );
    const tableRows = rowsIn(data);
    const isDue = (files: readonly ManifestEntry[]): boolean =>
      options.applyDeletes === "all" || areDeletesDue(countFilesAndRows(files, index, tableRows).counts);
    const hasDeletes = (entry: ManifestEntry): boolean => allDeletes(index.deletesFor(entry)).length > 0;
    const due = new Set([...left.values()].filter(isDue).flat().filter(hasDeletes));
    inPlace = groupsBySize(staying, options, (entry) => rewritten.has(entry) || due.has(entry));
  }
  const moving = oldestFirst(data.filter(isMoving));
  // Moved rows may land in any partition, so a sort takes all files together. Otherwise the new files would overlap.
  const isTogether = options.isOrdering && moving.length > 0;
  const pooled = isTogether ? [...moving, ...inPlace.flatMap(({ entries }) => entries)] : moving;
  const moved = binPack(pooled, options.maxGroupBytes, sizeOf).map((entries) => ({
    entries,
    changesSpec: true,
  }));
  return scheduled(isTogether ? moved : [...moved, ...inPlace], options);
}
