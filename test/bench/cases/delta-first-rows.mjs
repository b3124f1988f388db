import { logTable } from "../delta/log-table.mjs";
import { firstRowsOf } from "../rows/first-rows.mjs";

export { targets } from "../rows/first-rows.mjs";

export const title = "The first 200 rows of a Delta table of 100,000 files, and of one of 10";

/** By default a checkpoint is written every ten commits, so this many follow one at most. */
const COMMITS = 9;

export async function contenders() {
  return firstRowsOf(await logTable(100_000, COMMITS), await logTable(10, 0));
}
