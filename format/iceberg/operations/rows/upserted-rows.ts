// Looks up the rows that an upsert replaces, for its preview alone: the commit does not depend on them.
import { collect, sumOf } from "../../../base/collections";
import { type PagedChanges, type Session, boundingPredicate, rowsReplacedByKey } from "../../../engine";
import type { Branch } from "./row-plans";

/** An upsert is chosen because it is quick on a table of any size, so its preview reads little. */
const MOST_BYTES_SEARCHED = 32 * 1024 ** 2;

/** Undefined if the files that may have the keys of `rows` are too large, or cannot be read. */
export async function upsertedRows(
  session: Session,
  { scan, entryOf }: Branch,
  rows: string,
  keyIds: readonly number[],
): Promise<PagedChanges | undefined> {
  try {
    const bounds = await boundingPredicate(session, scan.fields, rows, keyIds);
    const files = await collect(scan.files(bounds, session.signal));
    if (sumOf(files, (file) => entryOf(file).file.sizeBytes) > MOST_BYTES_SEARCHED) return undefined;
    return await rowsReplacedByKey(session, scan, files, rows, keyIds);
  } catch {
    session.signal.throwIfAborted();
    return undefined;
  }
}
