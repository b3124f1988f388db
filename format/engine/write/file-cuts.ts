// Where a partition's sorted rows are split into files. A rewrite and its estimate share these rules.

export const SMALLEST_ROW_GROUP = 2048;
/** This many rows are written first, to measure the size of a row. */
export const PROBED_ROWS = 20_000;

/** How far a file may stray from its share of the rows, in order to end where the sort keys change. */
const [SHORTEST_FILE, LONGEST_FILE] = [0.8, 1.6];
/** Z-order cells are all about one size, so a looser limit would put every file equally far from the target. */
const LONGEST_ON_CURVE = 1.2;

/** The ideal, least and greatest number of rows for the next file, if `left` remain and `fitting` make the target size. */
export function nextCut(
  left: number,
  fitting: number,
  isZOrder: boolean,
): { share: number; least: number; most: number } {
  const share = Math.max(SMALLEST_ROW_GROUP, Math.ceil(left / Math.max(1, Math.round(left / fitting))));
  const longest = isZOrder ? share * LONGEST_ON_CURVE : Math.max(share, fitting * LONGEST_FILE);
  return { share, least: Math.ceil(share * SHORTEST_FILE), most: Math.min(left, Math.floor(longest)) };
}
