// Pairs removed and added rows as updates. What is found with no key is a guess: it is shown, and never written.
import { sumOf } from "../../base/collections";
import {
  type Session,
  changedRows,
  findUniqueColumn,
  pairedByRowId,
  pairedRows,
  readLiveRows,
} from "../../engine";
import type { ComparedColumns, FileDiff, VersionFiles } from "../../model/history";
import type { ScanFile } from "../../model/scan";
import { withSqlNames } from "../../sql/duckdb/sql-text";
import type { Pairing } from "./types";

/** The search for a unique column reads every file that differs, whatever the filter, so it has a limit. */
const MAX_ROWS_SEARCHED = 10_000_000;

export function isSearchable(...sides: (readonly ScanFile[])[]): boolean {
  return sides.every((files) => sumOf(files, ({ recordCount = 0 }) => recordCount) <= MAX_ROWS_SEARCHED);
}

/** How rows can be paired with no key. Undefined if there is nothing to pair, or too much to search. */
export function automaticMethod({ before, after }: FileDiff): "row-id" | "unique-column" | undefined {
  if (before.files.length === 0 || after.files.length === 0) return undefined;
  if ([...before.files, ...after.files].every(({ firstRowId }) => firstRowId !== undefined)) return "row-id";
  return isSearchable(before.files, after.files) ? "unique-column" : undefined;
}

export interface PairQuery {
  readonly keyIds: readonly number[];
  /** Whether to pair rows by their row ids or a unique column, for want of a key. */
  readonly isAutomatic?: boolean;
  /** In DuckDB's SQL. If rows are paired, the files must not have been pruned by it. */
  readonly condition?: string;
}

/** A query from `pairedRows`. */
export async function findPairs(
  session: Session,
  { fields }: ComparedColumns,
  difference: FileDiff,
  { keyIds, isAutomatic = false, condition }: PairQuery,
): Promise<{ sql: string; isPaired: boolean; automatic?: Pairing }> {
  const { before, after } = difference;
  const method = isAutomatic ? automaticMethod(difference) : undefined;
  if (method === "row-id") {
    const sql = await pairedByRowId(session, fields, difference, condition);
    return { sql, isPaired: true, automatic: { key: [], pairedBy: method } };
  }
  const given = before.files.length > 0 && after.files.length > 0 ? keyIds : [];
  // Perhaps only one of an update's two rows matches, so the condition is applied after pairing.
  const [early, late] =
    given.length > 0 || method !== undefined ? [undefined, condition] : [condition, undefined];
  const changed = await changedRows(session, fields, difference, early);
  const rowsOf = async (side: VersionFiles): Promise<string> =>
    (await readLiveRows(session, side, side.files, withSqlNames(fields))).sql;
  const column =
    method &&
    (await findUniqueColumn(session, fields, changed, async () => [
      await rowsOf(before),
      await rowsOf(after),
    ]));
  const ids = column === undefined ? given : [column.id];
  return {
    sql: pairedRows(session, fields, changed, ids, late),
    isPaired: ids.length > 0,
    automatic: column && { key: [column.name], pairedBy: "unique-column" },
  };
}
