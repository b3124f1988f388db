// A version's rows, data files and size, for the figures of a preview.
import { sumOf } from "../../base/collections";
import type { Totals } from "../../common/rows/figures";
import { bytesOf } from "../log/actions";
import type { Snapshot } from "../log/replay";
import { recordCount } from "../log/values";

/** Counting rows parses each file's statistics, which would slow every small insert into a larger table. */
const MOST_FILES_COUNTED = 20_000;

export function totalsOf({ files }: Snapshot): Totals {
  const all = [...files.values()];
  const sizes = { files: all.length, bytes: bytesOf(all) };
  const storedRows = all.length > MOST_FILES_COUNTED ? NaN : sumOf(all, (file) => recordCount(file) ?? NaN);
  if (Number.isNaN(storedRows)) return sizes;
  return { ...sizes, storedRows, rows: storedRows - sumOf(all, ({ vector }) => vector?.cardinality ?? 0) };
}
