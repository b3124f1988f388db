// Files whose every row goes. They are counted from the metadata where it says, so that they need not be opened.
import { collect, sumOf } from "../../base/collections";
import { ANY_ROW } from "../../model/predicate";
import { type ScanFile, knownRowCount } from "../../model/scan";
import { withSqlNames } from "../../sql/duckdb/sql-text";
import type { FileContext } from "../read/files";
import { readLiveRows } from "../read/relation";
import type { Session } from "../session/session";
import { type RowChangeTarget, type RowChanges, type TouchedFile, countsByFile } from "./row-changes";

/** Leaves out the files that have no live row. */
export async function countLiveRows(
  session: Session,
  context: FileContext,
  files: readonly ScanFile[],
): Promise<TouchedFile[]> {
  // A file that claims to have no rows is opened too, or a wrong count would keep its rows in the table.
  const uncounted = files.filter((file) => (knownRowCount(file) ?? 0) <= 0);
  const counted = new Map<ScanFile | undefined, number>();
  if (uncounted.length > 0) {
    const { sql } = await readLiveRows(session, context, uncounted, []);
    for (const [index, count] of await countsByFile(session, sql)) counted.set(uncounted[index], count);
  }
  return files
    .map((file, index) => ({
      file,
      index,
      removedCount: counted.get(file) ?? knownRowCount(file) ?? 0,
      keptCount: 0,
    }))
    .filter(({ removedCount }) => removedCount > 0);
}

/** A DELETE with no WHERE. It drops whole files, so its queries are all empty: it cannot feed a change data file. */
export async function deleteEveryRow(
  session: Session,
  { scan, carried = [] }: RowChangeTarget,
): Promise<RowChanges> {
  const searched = await collect(scan.files(ANY_ROW, session.signal));
  const touched = await countLiveRows(session, scan, searched);
  const { sql: none } = await readLiveRows(session, scan, [], withSqlNames([...scan.fields, ...carried]));
  const positionsSql = `SELECT file, pos FROM (${none})`;
  return {
    reads: ANY_ROW,
    dependsOnOthers: false,
    searched: searched.filter((file) => knownRowCount(file) === undefined),
    touched,
    deleted: sumOf(touched, ({ removedCount }) => removedCount),
    updated: 0,
    inserted: 0,
    deletedSql: none,
    replacedSql: none,
    keptSql: none,
    positionsSql,
    deletedPositionsSql: positionsSql,
    written: [],
  };
}
