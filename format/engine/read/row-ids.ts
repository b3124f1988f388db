// Pairs changed rows by the ids that Iceberg's row lineage and Delta's row tracking give them.
import type { FileDiff } from "../../model/history";
import { ROW_ID } from "../../model/scan";
import type { Field } from "../../model/schema";
import { positionalNames, withSqlNames } from "../../sql/duckdb/sql-text";
import type { Session } from "../session/session";
import { changedRows, netRows, pairedRows } from "./row-diff";

/** A query like that of `pairedRows`. Every file must have a `firstRowId`. */
export async function pairedByRowId(
  session: Session,
  fields: readonly Field[],
  diff: Pick<FileDiff, "before" | "after">,
  condition?: string,
): Promise<string> {
  const [withId, id] = [[...fields, ROW_ID], `c${fields.length}`];
  const table = session.uniqueName("identified");
  await session.run(`CREATE TABLE ${table} AS ${await changedRows(session, withId, diff)}`);
  const kept = `SELECT ${id} FROM ${table} GROUP BY ${id} HAVING min(sign) < max(sign)`;
  const updates = pairedRows(
    session,
    withId,
    `FROM ${table} SEMI JOIN (${kept}) USING (${id})`,
    [ROW_ID.id],
    condition,
  );

  // A writer that does not keep ids gives new ones to the rows that it copies. Those still cancel out, by their values.
  const others = (test: string): string =>
    `SELECT ${positionalNames(fields.length).join(", ")}, sign, file, pos FROM ${table} ANTI JOIN (${kept}) USING (${id}) WHERE ${test}`;
  const sides = { removed: [others("sign < 0")], added: [others("sign > 0")], none: others("false") };
  const rest = await netRows(session, withSqlNames(fields), sides, condition);
  return `SELECT * EXCLUDE (b${fields.length}, ${id}) FROM (${updates}) UNION ALL FROM (${pairedRows(session, fields, rest, [])})`;
}
