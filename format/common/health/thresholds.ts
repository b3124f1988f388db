// When a table is due maintenance. Health reports by these, and Maintain Table acts by them.
import type { FileAndRowCounts, HealthMetrics } from "../../model/health-metrics";

/** The defaults of Spark's rewrite_data_files. */
export const MIN_SMALL_FILES = 5;
export const SMALL_FILE_SHARE = 0.75;

export const MAX_MANIFESTS = 100;
const MAX_DELETED_ROW_RATIO = 0.1;
const MAX_DELETE_FILE_RATIO = 0.2;

export function deletedRowShare({ deletedRows, rows }: FileAndRowCounts): number {
  return deletedRows / Math.max(1, rows);
}

export function deleteFileShare({ deleteFiles, dataFiles }: FileAndRowCounts): number {
  return deleteFiles / Math.max(1, dataFiles);
}

export function hasManyDeletedRows(counts: FileAndRowCounts): boolean {
  return deletedRowShare(counts) > MAX_DELETED_ROW_RATIO;
}

export function hasManyDeleteFiles(counts: FileAndRowCounts): boolean {
  return deleteFileShare(counts) > MAX_DELETE_FILE_RATIO;
}

export function areDeletesDue(partition: FileAndRowCounts): boolean {
  return hasManyDeletedRows(partition) || hasManyDeleteFiles(partition);
}

/** A very large table needs many manifests, so the limit grows with it. */
export function hasManyManifests({ manifests }: HealthMetrics): boolean {
  return manifests !== undefined && manifests.count > Math.max(MAX_MANIFESTS, manifests.needed * 2);
}
