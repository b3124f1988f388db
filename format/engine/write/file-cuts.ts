// Where a partition's ordered rows are cut into files. A rewrite and its estimate both go by this.

export const SMALLEST_ROW_GROUP = 2048;
/** The first file's rows are judged by the size of this many. */
export const PROBED_ROWS = 20_000;

/** How far a file may stray from its share of the rows, in order to end where the sort keys change. */
const [SHORTEST_FILE, LONGEST_FILE] = [0.8, 1.6];
/** A curve's cells are all alike, so with more room every file would be as far from the target as the first. */
const LONGEST_ON_CURVE = 1.2;

/** In rows. `share` is what the next file should take of those that are `left`, when `fitting` of them make the target size. */
export function nextCut(
  left: number,
  fitting: number,
  isZOrder: boolean,
): { share: number; least: number; most: number } {
  const share = Math.max(SMALLEST_ROW_GROUP, Math.ceil(left / Math.max(1, Math.round(left / fitting))));
  const longest = isZOrder ? share * LONGEST_ON_CURVE : Math.max(share, fitting * LONGEST_FILE);
  return { share, least: Math.ceil(share * SHORTEST_FILE), most: Math.min(left, Math.floor(longest)) };
}
