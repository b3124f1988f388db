// How many files and rows a set of data files has, and how many of those rows are deleted.
import type { FileAndRowCounts } from "../../model/health-metrics";
import { sumOf } from "../../base/collections";
import type { ManifestEntry } from "../manifests/model";
import { type DeleteIndex, allDeletes } from "./delete-index";

export function rowsIn(entries: readonly ManifestEntry[]): number {
  return sumOf(entries, ({ file }) => Math.max(0, file.recordCount));
}

/** Also returns the delete files that apply. `tableRows` is the number of rows in all of the table's data files. */
export function countFilesAndRows(
  data: readonly ManifestEntry[],
  index: DeleteIndex,
  tableRows: number,
): { counts: FileAndRowCounts; deletes: ReadonlySet<ManifestEntry> } {
  const deletes = new Set<ManifestEntry>();
  for (const entry of data) for (const each of allDeletes(index.deletesFor(entry))) deletes.add(each);
  const rows = rowsIn(data);
  // Nothing says which files a global equality delete hits, so its rows are spread in proportion to row counts.
  const shareOf = (entry: ManifestEntry): number =>
    entry.file.content === "equality-deletes" && index.isGlobal(entry) ? rows / Math.max(1, tableRows) : 1;
  const deleted = Math.round(sumOf([...deletes], (entry) => entry.file.recordCount * shareOf(entry)));
  const deletedRows = Math.min(rows, deleted);
  return { counts: { dataFiles: data.length, deleteFiles: deletes.size, rows, deletedRows }, deletes };
}
