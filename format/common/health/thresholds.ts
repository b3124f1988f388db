// When a table is due maintenance. Health reports by these, and Maintain Table acts by them.
import type { FileAndRowCounts, HealthMetrics } from "../../model/health-metrics";

/** The defaults of Spark's rewrite_data_files. */
export const FEWEST_SMALL_FILES = 5;
export const SMALL_FILE_SHARE = 0.75;

export const MOST_MANIFESTS = 100;
const MOST_DELETED_ROWS = 0.1;
const MOST_DELETE_FILES = 0.2;

export function deletedRowShare({ deletedRows, rows }: FileAndRowCounts): number {
  return deletedRows / Math.max(1, rows);
}

export function deleteFileShare({ deleteFiles, dataFiles }: FileAndRowCounts): number {
  return deleteFiles / Math.max(1, dataFiles);
}

export function hasManyDeletedRows(counts: FileAndRowCounts): boolean {
  return deletedRowShare(counts) > MOST_DELETED_ROWS;
}

export function hasManyDeleteFiles(counts: FileAndRowCounts): boolean {
  return deleteFileShare(counts) > MOST_DELETE_FILES;
}

export function areDeletesDue(partition: FileAndRowCounts): boolean {
  return hasManyDeletedRows(partition) || hasManyDeleteFiles(partition);
}

/** A very large table needs many manifests, so the limit grows with it. */
export function hasManyManifests({ manifests }: HealthMetrics): boolean {
  return manifests !== undefined && manifests.count > Math.max(MOST_MANIFESTS, manifests.needed * 2);
}
