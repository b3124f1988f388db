// The table's rows, data files and size, before and after a change to its rows.
import { sumOf } from "../../base/collections";
import type { Figure } from "../../model/preview";

/** A total is absent unless the metadata gives it exactly. */
export interface Totals {
  readonly rows?: number;
  readonly files?: number;
  readonly bytes?: number;
  /** The rows in the data files, with the deleted ones. They give the size of a row. */
  readonly storedRows?: number;
}

export const EMPTY_TABLE: Totals = { rows: 0, files: 0, bytes: 0 };

/** What a change does to the data files. */
export interface FileEffect {
  readonly before: Totals;
  readonly dropped: readonly { readonly sizeBytes: number }[] | "all";
  /** The rows for each partition, with those that are only copied. */
  readonly written: readonly { readonly rowCount: number }[];
  readonly targetBytes: number;
}

/** A file of a few rows is nearly all footer. */
const SMALL_FILE_BYTES = 2048;

export function totalsFigures(before: Totals, after: Totals, areFilesEstimated = false): Figure[] {
  const estimate = areFilesEstimated && { isEstimate: true };
  const figures = [
    ["rows", { name: "Rows" }],
    ["files", { name: "Data files", ...estimate }],
    ["bytes", { name: "Size", unit: "bytes", ...estimate }],
  ] as const;
  return figures.flatMap(([key, figure]) => {
    const [was, is] = [before[key], after[key]];
    return was === undefined || is === undefined ? [] : [{ ...figure, before: was, after: is }];
  });
}

/** The size of each partition's new rows. Undefined if the table has too few rows to judge by. */
function writtenSizes({ before, written }: FileEffect): number[] | undefined {
  const { bytes, files = 1, storedRows = 0 } = before;
  if (bytes === undefined || sumOf(written, ({ rowCount }) => rowCount) > 2 * storedRows) return undefined;
  const least = Math.min(bytes / files, SMALL_FILE_BYTES);
  return written.map(({ rowCount }) => Math.ceil(Math.max(least, (rowCount * bytes) / storedRows)));
}

/** `addedRows` is the net number, if that is known. */
export function changeFigures(effect: FileEffect, addedRows: number | undefined): Figure[] {
  const { before, dropped, written, targetBytes } = effect;
  const sizes = writtenSizes(effect);
  const plus = (total: number | undefined, more: number | undefined): number | undefined =>
    total === undefined || more === undefined ? undefined : total + more;
  const newFiles =
    sizes === undefined ? written.length : sumOf(sizes, (size) => Math.ceil(size / targetBytes));
  const kept =
    dropped === "all"
      ? EMPTY_TABLE
      : {
          files: plus(before.files, -dropped.length),
          bytes: plus(before.bytes, -sumOf(dropped, ({ sizeBytes }) => sizeBytes)),
        };
  const after = {
    rows: plus(before.rows, addedRows),
    files: plus(kept.files, newFiles),
    bytes: plus(kept.bytes, sizes && sumOf(sizes, Number)),
  };
  return totalsFigures(before, after, written.length > 0);
}
