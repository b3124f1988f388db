// A snapshot's rows, data files and size, for the figures of a preview.
import { sumOf } from "../../base/collections";
import { EMPTY_TABLE, type Totals } from "../../common/rows/figures";
import type { Snapshot } from "../metadata/metadata";
import { summaryCount } from "../metadata/versions";
import { type LiveFiles, rowsIn } from "../scan/live-files";

/** From the summary alone. With delete files it gives neither the live rows nor the size of the data. */
export function summaryTotals(snapshot: Snapshot | undefined): Totals {
  if (snapshot === undefined) return EMPTY_TABLE;
  const total = (name: string): number | undefined => summaryCount(snapshot, `total-${name}`);
  const [files, rows] = [total("data-files"), total("records")];
  return total("delete-files") === 0
    ? { files, rows, storedRows: rows, bytes: total("files-size") }
    : { files };
}

/** Only a deletion vector says exactly how many of a file's rows it deletes. */
export function liveTotals({ data, index }: LiveFiles): Totals {
  const rows = sumOf(data, (entry) => {
    const { vector, positions, equalities } = index.deletesFor(entry);
    const isKnown = entry.file.recordCount >= 0 && positions.length + equalities.length === 0;
    return isKnown ? entry.file.recordCount - (vector?.file.recordCount ?? 0) : NaN;
  });
  return {
    rows: Number.isNaN(rows) ? undefined : rows,
    storedRows: rowsIn(data),
    files: data.length,
    bytes: sumOf(data, ({ file }) => file.sizeBytes),
  };
}
