// Which files OPTIMIZE rewrites together.
import { printJson } from "../../codec/json";
import { groupBy, inBins } from "../../collections";
import { targetFileBytes } from "../commit/settings";
import type { LogFile, TableMetadata } from "../log/actions";
import { partitionOf, recordCount } from "../log/values";

/** As in Spark, a file is rewritten, whatever its size, once more than this share of its rows is deleted. */
const MOST_DELETED = 0.05;

export function byPartition(files: readonly LogFile[], metadata: TableMetadata): LogFile[][] {
  return [...groupBy(files, (file) => printJson(partitionOf(file, metadata))).values()];
}

/**
 * Sets of one partition's files that add up to at most the target size. They are filled smallest first, or a large
 * file between two small ones would keep them apart. Each keeps the order of the log.
 */
export function packed(files: readonly LogFile[], metadata: TableMetadata): LogFile[][] {
  return byPartition(files, metadata).flatMap((partition) => {
    const bySize = [...partition.entries()].sort(([, left], [, right]) => left.sizeBytes - right.sizeBytes);
    return inBins(bySize, targetFileBytes(metadata), ([, { sizeBytes }]) => sizeBytes).map((bin) =>
      bin.sort(([left], [right]) => left - right).map(([, file]) => file),
    );
  });
}

/** What a plain OPTIMIZE would rewrite. Each bin becomes one file. */
export function chooseBins(files: readonly LogFile[], metadata: TableMetadata): LogFile[][] {
  const target = targetFileBytes(metadata);
  const isSparse = (file: LogFile): boolean =>
    file.vector !== undefined && file.vector.cardinality > MOST_DELETED * (recordCount(file) ?? 0);
  const candidates = files.filter((file) => file.sizeBytes < target || isSparse(file));
  return packed(candidates, metadata).filter((bin) => bin.length > 1 || bin.some(isSparse));
}
