// Copy-on-write and merge-on-read: what each does with the files that a row change touches, and what it would write.
import { sumOf } from "../../base/collections";
import { bytesText, countText } from "../../base/display";
import type { RowChanges, TouchedFile } from "../../engine";
import { unionOf } from "../../sql/duckdb/sql-text";
import type { ScanFile } from "../../model/scan";

export type RowMode = "copy-on-write" | "merge-on-read";

export interface ModeFacts {
  readonly mode: RowMode;
  readonly sizeOf: (file: ScanFile) => number;
  /** What merge-on-read records deleted rows in, and the size of an empty one. */
  readonly deletes: { readonly noun: string; readonly overheadBytes: number };
  /** How to switch to the other mode. */
  readonly switchHint: string;
}

/** A scattered position takes two bytes in a deletion vector, and about as many in compressed Parquet. */
const BYTES_PER_POSITION = 2;

interface Rewrite {
  /** The data files that stay, and get deletes. */
  readonly partlyDeleted: readonly TouchedFile[];
  /** The data files that leave the table. */
  readonly dropped: readonly TouchedFile[];
  readonly copiedRows: number;
  /** The copied, updated and inserted rows. Undefined if no query gives any. */
  readonly rowsSql: string | undefined;
  /** Throws unless the staged rows are as many as the change's counts say. */
  readonly ensureRowCount: (staged: number) => void;
}

export function rewriteOf(changes: RowChanges, mode: RowMode): Rewrite {
  const { touched, updated, inserted, keptSql, written } = changes;
  const isCopying = mode === "copy-on-write";
  const dropped = touched.filter(({ keptCount }) => isCopying || keptCount === 0);
  const copiedRows = sumOf(dropped, ({ keptCount }) => keptCount);
  return {
    partlyDeleted: touched.filter(({ keptCount }) => !isCopying && keptCount > 0),
    dropped,
    copiedRows,
    rowsSql: unionOf([...(isCopying ? [keptSql] : []), ...written.map(({ sql }) => sql)]),
    ensureRowCount(staged) {
      if (staged !== copiedRows + updated + inserted) throw new Error("the rows to write do not add up");
    },
  };
}

/** The files touched, and the bytes that each mode would write, estimated from the size of the rows in those files. */
export function modeLines(changes: RowChanges, { mode, sizeOf, deletes, switchHint }: ModeFacts): string[] {
  const { touched, updated, inserted } = changes;
  if (touched.length === 0) return [];
  const partly = touched.filter(({ keptCount }) => keptCount > 0);
  const storedRows = sumOf(touched, (each) => each.file.recordCount ?? each.removedCount + each.keptCount);
  const touchedBytes = sumOf(touched, ({ file }) => sizeOf(file));
  const kept = sumOf(partly, ({ keptCount }) => keptCount);
  const deleteBytes = sumOf(
    partly,
    ({ removedCount }) => deletes.overheadBytes + removedCount * BYTES_PER_POSITION,
  );
  const about = (rows: number, extraBytes: number): string =>
    `about ${bytesText(Math.ceil((touchedBytes * rows) / storedRows + extraBytes))}`;
  const [copying, merging] = [about(kept + updated + inserted, 0), about(updated + inserted, deleteBytes)];

  const whole = touched.length - partly.length;
  const files = countText(partly.length, "file");
  const comparison =
    mode === "copy-on-write"
      ? [
          `Copy-on-write: rewrites ${files}, copying ${countText(kept, "other row")}, and writes ${copying}.`,
          `Merge-on-read would write ${merging}: ${switchHint}.`,
        ]
      : [
          `Merge-on-read: marks the rows of ${files} in ${deletes.noun}, and writes ${merging}.`,
          `Copy-on-write would write ${copying}: ${switchHint}.`,
        ];
  return [
    whole > 0 &&
      `${updated > 0 ? "Replaces" : "Drops"} ${countText(whole, "file")} in which every row matches.`,
    partly.length === 0 && updated + inserted > 0 && `Either mode writes ${copying}.`,
    ...(partly.length > 0 ? comparison : []),
    `No file is deleted: earlier versions keep the ${countText(touched.length, "file")} touched (${bytesText(touchedBytes)}).`,
  ].filter((line) => line !== false);
}
