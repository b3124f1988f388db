// Deleted positions as one bit for each row. Testing a bit takes a fraction of the time of probing for a position.
import { maxOf, sumOf } from "../../base/collections";
import type { ScanFile } from "../../model/scan";
import { unionOf } from "../../sql/duckdb/sql-text";

/** Below this, building the masks takes longer than they save. */
const MIN_ROWS = 100_000;
/** Every mask is as long as the longest file, and they cannot spill to disk. */
const MAX_BITS = 2 ** 29;

/**
 * A query for the rows of `data` that are in none of the `deleted` queries. All have the columns `file` and `pos`.
 * Undefined if masks would be slower, or if a file's row count is unknown.
 */
export function maskedRows(
  data: string,
  files: readonly ScanFile[],
  deleted: readonly string[],
): string | undefined {
  const positions = unionOf(deleted);
  const counts = files.map(({ recordCount }) => recordCount ?? Infinity);
  const longest = maxOf(counts, 0);
  if (positions === undefined || sumOf(counts, (count) => count) < MIN_ROWS) return undefined;
  if (longest * files.length > MAX_BITS) return undefined;
  const masks = `SELECT file, bitstring_agg(pos, 0, ${longest}) AS bits
    FROM (${positions}) WHERE pos BETWEEN 0 AND ${longest} GROUP BY file`;
  // An inner join is the faster, so a file with no deletes gets a row too.
  const everyFile = `SELECT CAST(range AS INTEGER) AS file, bits FROM range(${files.length}) LEFT JOIN (${masks}) AS marked ON marked.file = range`;
  return `SELECT unmasked.* FROM (${data}) AS unmasked JOIN (${everyFile}) AS mask ON mask.file = unmasked.file
    WHERE coalesce(get_bit(mask.bits, CAST(unmasked.pos AS INTEGER)), 0) = 0`;
}
