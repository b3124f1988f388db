// An undo: a change that is given as the exact rows to remove and to put back. It has the effect of a merge.
import { collect } from "../../base/collections";
import { countText } from "../../base/display";
import { invalid } from "../../base/errors";
import { inEditor } from "../../base/remedy-actions";
import type { Assignment, MergeClause } from "../../model/operation";
import { type Predicate, allOf, anyOf } from "../../model/predicate";
import { type Field, type ResolvedField, isIntegral, isRepeated, leafFields } from "../../model/schema";
import { fieldSql, withSqlNames } from "../../sql/duckdb/sql-text";
import { inRange } from "../query/pushdown";
import { readLiveRows } from "../read/relation";
import type { Session } from "../session/session";
import { scalarFromEngine } from "../session/values";
import { materializeSource } from "./merge-source";
import { type RowChanges, type RowChangeTarget, changesFromDecisions } from "./row-changes";
import { identitySql, rowIdentity } from "../read/row-diff";

const [TARGET, SOURCE] = ["lakescope_target", "lakescope_swap"];
const [UPDATE, DELETE, INSERT] = [0, 1, 2];

function isOrdered(placed: ResolvedField): boolean {
  const { type } = placed.field;
  return (
    !isRepeated(placed) &&
    (isIntegral(type) || ["string", "date", "timestamp", "timestamptz"].includes(type.kind))
  );
}

/** A predicate that all of `rows` meet, on the key's columns if there are any, so that other files can be pruned. */
export async function boundingPredicate(
  session: Session,
  fields: readonly Field[],
  rows: string,
  keyIds: readonly number[],
): Promise<Predicate> {
  const bounded = leafFields(fields)
    .filter((placed) => isOrdered(placed) && (keyIds.length === 0 || keyIds.includes(placed.field.id)))
    .map(({ field }) => field.id);
  const aggregates = bounded
    .map((id) => fieldSql(fields, id) ?? "")
    .flatMap((sql) => [`min(${sql})`, `max(${sql})`, `bool_or(${sql} IS NULL)`]);
  const [found = []] = await session.rows(`SELECT ${[...aggregates, "count(*)"].join(", ")} FROM (${rows})`);
  return allOf(
    bounded.map((fieldId, index) => {
      const [lower = null, upper = null, hasNull] = found
        .slice(index * 3, index * 3 + 3)
        .map(scalarFromEngine);
      const range = lower === null || upper === null ? [] : [inRange(fieldId, lower, upper)];
      return anyOf([...range, ...(hasNull === true ? [{ op: "is-null", fieldId } as const] : [])]);
    }),
  );
}

/**
 * Undoes `pairs`, a query from `pairedRows`, by replacing each new row with the old one. Among equal rows, the newest
 * are replaced. `reads` must hold for all the new rows.
 */
export async function findUndoChanges(
  session: Session,
  target: RowChangeTarget,
  pairs: string,
  reads: Predicate,
): Promise<RowChanges> {
  const { scan } = target;
  const fields = withSqlNames(scan.fields);
  await session.begin();
  const source = await materializeSource(
    session,
    `SELECT * FROM (FROM (${pairs}) ORDER BY file, pos) AS ${SOURCE}`,
    SOURCE,
  );
  const { from, rowNumber } = source;

  const differs = fields.map(
    ({ type }, at) => `bool_or(${identitySql([[type, `b${at}`]])} <> ${identitySql([[type, `c${at}`]])})`,
  );
  const [changed = []] = await session.rows(
    `SELECT ${differs.join(", ")} FROM ${from} WHERE change = 'updated'`,
  );
  const all: Assignment[] = scan.fields.map(({ name }, at) => ({
    column: [name],
    value: `${SOURCE}.b${at}`,
  }));
  const some = all.filter((_, at) => changed[at] === true);
  const clauses: MergeClause[] = [
    { when: "matched", action: "update", assignments: some.length > 0 ? some : all },
    { when: "matched", action: "delete" },
    { when: "not-matched", action: "insert", assignments: all },
  ];

  const toRemove = await session.count(`SELECT count(*) FROM ${from} WHERE change <> 'deleted'`);
  const read = toRemove === 0 ? [] : await collect(scan.files(reads, session.signal));
  const live = await readLiveRows(session, scan, read, fields);
  const decisions = session.uniqueName("decisions");
  const identity = rowIdentity(fields);
  const wanted = `SELECT *, ${identity} AS identity FROM ${from} WHERE change <> 'deleted'`;
  await session.run(
    `CREATE TABLE ${decisions} AS
     SELECT CASE WHEN change = 'updated' THEN ${UPDATE} ELSE ${DELETE} END AS clause, found.file, found.pos, ${rowNumber} AS source_row
     FROM (SELECT change, ${rowNumber}, identity, row_number() OVER (PARTITION BY identity ORDER BY ${rowNumber}) AS nth FROM (${wanted}))
     JOIN (SELECT file, pos, identity, row_number() OVER (PARTITION BY identity ORDER BY file DESC, pos DESC) AS nth
           FROM (SELECT file, pos, ${identity} AS identity FROM (${live.sql})) SEMI JOIN (${wanted}) USING (identity)) AS found
     USING (identity, nth)`,
  );
  const missing = toRemove - (await session.count(`SELECT count(*) FROM ${decisions}`));
  if (missing > 0)
    throw invalid(
      `The table no longer holds ${countText(missing, "row")} that this would remove, although no later commit records a change to them.`,
      "Compare the versions with lakescope diff. Nothing was changed.",
      inEditor("compareVersions", "Compare the versions to see why. Nothing was changed."),
    );
  await session.run(
    `INSERT INTO ${decisions} SELECT ${INSERT}, NULL, NULL, ${rowNumber} FROM ${from} WHERE change = 'deleted'`,
  );
  const statement = { alias: TARGET, clauses, readsTable: false };
  const changes = await changesFromDecisions(session, target, { statement, source, read, decisions });
  return { ...changes, reads, dependsOnOthers: true };
}
