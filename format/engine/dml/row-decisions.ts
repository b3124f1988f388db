// Which clause decides each row. Conditions are evaluated once, so that this holds even under `random()`.
import { invalid } from "../../base/errors";
import type { MergeClause } from "../../model/operation";
import { ensureBoolean } from "../query/filter";
import type { Session } from "../session/session";
import type { MergeSource } from "./merge-source";
import type { PreparedStatement } from "./row-clauses";

/** The table's rows as a FROM item under the statement's alias, with the names of its file and position columns. */
export interface TargetRelation {
  readonly from: string;
  readonly file: string;
  readonly pos: string;
}

/**
 * Returns the name of a table of `clause` (an index), `file` and `pos` (null for an insert) and `source_row` (null
 * for a row that no source row matched).
 */
export async function decideRows(
  session: Session,
  { clauses, merge }: PreparedStatement,
  target: TargetRelation,
  source: MergeSource | undefined,
): Promise<string> {
  const decisions = session.uniqueName("decisions");
  await session.run(
    `CREATE TABLE ${decisions} (clause INTEGER, file INTEGER, pos BIGINT, source_row BIGINT)`,
  );

  async function decide(when: MergeClause["when"], columns: string, from: string): Promise<void> {
    const own = [...clauses.entries()].filter(([, clause]) => clause.when === when);
    for (const [, { condition }] of own)
      if (condition !== undefined)
        await ensureBoolean(session, `SELECT ${condition} FROM ${from}`, "The condition");
    const [first, second] = own;
    const choices = own.map(([index, { condition = "true" }]) => `WHEN ${condition} THEN ${index}`);
    const choice = first === undefined ? "NULL" : `CASE ${choices.join(" ")} END`;
    // A matched pair is recorded even if no clause applies, so that its rows do not count as unmatched.
    if (when === "matched" || second !== undefined)
      await session.run(`INSERT INTO ${decisions} SELECT ${choice}, ${columns} FROM ${from}`);
    else if (first !== undefined)
      await session.run(
        `INSERT INTO ${decisions} SELECT ${first[0]}, ${columns} FROM ${from} WHERE ${first[1].condition ?? "true"}`,
      );
  }

  const position = `${target.file}, ${target.pos}`;
  if (merge === undefined || source === undefined) {
    await decide("not-matched-by-source", `${position}, NULL`, target.from);
    return decisions;
  }
  await ensureBoolean(session, `SELECT ${merge.on} FROM ${target.from}, ${source.from}`, "ON");
  const matched = `${target.from} JOIN ${source.from} ON ${merge.on}`;
  await decide("matched", `${position}, ${source.rowNumber}`, matched);
  const pairs = `(FROM ${decisions} WHERE file IS NOT NULL AND source_row IS NOT NULL) AS ${decisions}`;
  const samePosition = `${decisions}.file = ${target.file} AND ${decisions}.pos = ${target.pos}`;
  const unmatchedSource = `${source.from} ANTI JOIN ${pairs} ON ${decisions}.source_row = ${source.rowNumber}`;
  const unmatchedTarget = `${target.from} ANTI JOIN ${pairs} ON ${samePosition}`;
  await decide("not-matched", `NULL, NULL, ${source.rowNumber}`, unmatchedSource);
  await decide("not-matched-by-source", `${position}, NULL`, unmatchedTarget);
  await session.run(`DELETE FROM ${decisions} WHERE clause IS NULL`);
  await ensureDecidedOnce(session, decisions, clauses);
  return decisions;
}

/** Several source rows may delete the same row. If one updates it, the result would depend on their order. */
async function ensureDecidedOnce(
  session: Session,
  decisions: string,
  clauses: readonly MergeClause[],
): Promise<void> {
  const updates = clauses.flatMap(({ action }, index) => (action === "update" ? [index] : []));
  const [[first, second] = []] = await session.rows(
    `SELECT min(source_row), max(source_row) FROM ${decisions} WHERE file IS NOT NULL GROUP BY file, pos
     HAVING count(*) > 1 AND bool_or(clause IN (${[-1, ...updates].join(", ")})) ORDER BY 1 LIMIT 1`,
  );
  if (first === undefined) return;
  throw invalid(
    `Rows ${Number(first)} and ${Number(second)} of the source match the same row of the table, which can be changed only once.`,
    "Leave one source row for each key, or make ON stricter. Nothing was written.",
  );
}
