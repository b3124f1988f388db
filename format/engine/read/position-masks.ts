// Deleted positions as one bit for each row. Testing a bit takes a fraction of the time of probing for a position.
import { maxOf, sumOf } from "../../base/collections";
import type { ScanFile } from "../../model/scan";

/** Below this, building the masks takes longer than they save. */
const FEWEST_ROWS = 100_000;
/** Every mask is as long as the longest file, and they cannot spill to disk. */
const MOST_BITS = 2 ** 29;

/**
 * A query of the rows of `data` that none of `deleted` lists, all of which have the columns `file` and `pos`.
 * Undefined where masks would not pay, or their length is not known.
 */
export function maskedRows(
  data: string,
  files: readonly ScanFile[],
  deleted: readonly string[],
): string | undefined {
  const counts = files.map(({ recordCount }) => recordCount ?? Infinity);
  const longest = maxOf(counts, 0);
  if (deleted.length === 0 || sumOf(counts, (count) => count) < FEWEST_ROWS) return undefined;
  if (longest * files.length > MOST_BITS) return undefined;
  const masks = `SELECT file, bitstring_agg(pos, 0, ${longest}) AS bits
    FROM (${deleted.map((query) => `(${query})`).join(" UNION ALL ")}) WHERE pos BETWEEN 0 AND ${longest} GROUP BY file`;
  // An inner join is the faster, so a file with no deletes gets a row too.
  const everyFile = `SELECT CAST(range AS INTEGER) AS file, bits FROM range(${files.length}) LEFT JOIN (${masks}) AS marked ON marked.file = range`;
  return `SELECT unmasked.* FROM (${data}) AS unmasked JOIN (${everyFile}) AS mask ON mask.file = unmasked.file
    WHERE coalesce(get_bit(mask.bits, CAST(unmasked.pos AS INTEGER)), 0) = 0`;
}
