// The rows of a change that takes a table back or forward to other files, paired as a diff pairs them.
import { type PagedChanges, type Session, rowsOfPairs } from "../../engine";
import type { ComparedColumns, FileDiff } from "../../model/history";
import { findPairs } from "../diff/pairs";
import { headingOf } from "../diff/rows";
import type { Pairing } from "../diff/types";

export interface PairedChanges extends PagedChanges {
  readonly pairing: Pairing;
}

/** With no `keyIds`, row ids or a unique column pair the rows. */
export async function pairedChanges(
  session: Session,
  columns: ComparedColumns,
  difference: FileDiff,
  keyIds: readonly number[],
): Promise<PairedChanges> {
  const isAutomatic = keyIds.length === 0;
  const { sql, automatic } = await findPairs(session, columns, difference, { keyIds, isAutomatic });
  const { key } = headingOf(columns, keyIds);
  return {
    ...(await rowsOfPairs(session, columns.fields.length, sql)),
    pairing: automatic ?? { key, pairedBy: isAutomatic ? "none" : "identifier-fields" },
  };
}

export function reversed(difference: FileDiff): FileDiff {
  return { ...difference, before: difference.after, after: difference.before };
}
