// Which files OPTIMIZE rewrites together.
import { areDeletesDue } from "../../../common/health/thresholds";
import { binPack } from "../../../base/collections";
import type { OperationOf } from "../../../model/operation";
import { targetFileBytes } from "../../log/table-properties";
import type { LogFile, TableMetadata } from "../../log/actions";
import { groupByPartition, recordCount } from "../../log/values";
import { fileAndRowCounts } from "../../views/health-metrics";

/** As in Spark, a file is rewritten, whatever its size, once more than this share of its rows is deleted. */
const MAX_DELETED_RATIO = 0.05;

/** The file's approximate size once its deleted rows are gone. */
export function liveBytesOf(file: LogFile): number {
  if (file.vector === undefined) return file.sizeBytes;
  return file.sizeBytes * (1 - file.vector.cardinality / (recordCount(file) || Infinity));
}

/**
 * Sets of one partition's files that add up to at most the target size. They are filled smallest first, or a large
 * file between two small ones would keep them apart. Each keeps the order of the log.
 */
export function packBins(files: readonly LogFile[], metadata: TableMetadata): LogFile[][] {
  return groupByPartition(files, metadata).flatMap((partition) => {
    const bySize = partition
      .map((file, index) => ({ file, index, bytes: liveBytesOf(file) }))
      .sort((left, right) => left.bytes - right.bytes);
    return binPack(bySize, targetFileBytes(metadata), ({ bytes }) => bytes).map((bin) =>
      bin.sort((left, right) => left.index - right.index).map(({ file }) => file),
    );
  });
}

/** What OPTIMIZE would rewrite when it is given no order. Each bin becomes one file. */
export function chooseBins(
  files: readonly LogFile[],
  metadata: TableMetadata,
  applyDeletes?: OperationOf<"compact">["applyDeletes"],
): LogFile[][] {
  function binsWith(isDue: (file: LogFile) => boolean): LogFile[][] {
    const candidates = files.filter((file) => file.sizeBytes < targetFileBytes(metadata) || isDue(file));
    return packBins(candidates, metadata).filter((bin) => bin.length > 1 || bin.some(isDue));
  }
  const isSparse = (file: LogFile): boolean =>
    file.vector !== undefined && file.vector.cardinality > MAX_DELETED_RATIO * (recordCount(file) ?? 0);
  const bins = binsWith(isSparse);
  if (applyDeletes === undefined) return bins;

  // Merging changes a partition's share of deletes, so the share is measured on the files that would be left.
  const rewritten = new Set(bins.flat());
  const due = new Set(
    groupByPartition(files, metadata).flatMap((partition) => {
      const left = partition.filter((file) => !rewritten.has(file));
      return applyDeletes === "all" || areDeletesDue(fileAndRowCounts(left)) ? partition : [];
    }),
  );
  return binsWith((file) => isSparse(file) || (due.has(file) && file.vector !== undefined));
}
