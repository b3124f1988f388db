// What the tests of Iceberg's format versions share.
import { collect } from "../../format/base/collections";
import { readLiveRows } from "../../format/engine/read/relation";
import { openSession } from "../../format/engine/session/session";
import { ANY_ROW } from "../../format/model/predicate";
import { LAST_UPDATED, ROW_ID } from "../../format/model/scan";
import { signal } from "./tables";

export const versioned = (version) => `USING iceberg TBLPROPERTIES ('format-version' = '${version}')`;
export const upgradeTo = (version) => `ALTER TABLE t SET TBLPROPERTIES ('format-version' = '${version}')`;
export const COMPACT = "CALL system.rewrite_data_files(table => 't', options => map('rewrite-all', 'true'))";

/** Each row as its first column, its row id and the sequence number that last updated it. */
export async function lineage(table, at?) {
  const state = await (await table.open()).stateAt(at, signal);
  await using session = await openSession(signal);
  const files = await collect(state.files(ANY_ROW, signal));
  const { sql } = await readLiveRows(session, state, files, [state.fields[0], ROW_ID, LAST_UPDATED]);
  const rows = await session.rows(`SELECT c0, c1, c2 FROM (${sql}) ORDER BY c0`);
  return rows.map((row) => row.map((value) => (value === null ? null : Number(value))));
}
