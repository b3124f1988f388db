// The rows of a changelog, from the files in which each commit differs from its parent.
import { invalid } from "../../base/errors";
import { CHANGE_FIELDS, type ChangelogRows, type CommitFiles } from "../../model/deferred-rows";
import type { Predicate } from "../../model/predicate";
import { hasDeletes } from "../../model/scan";
import type { Field } from "../../model/schema";
import { positionalNames } from "../../sql/duckdb/sql-text";
import { differingRows, keyIdentity, rowIdentity } from "../read/row-diff";
import { readTableFiles } from "../read/unreadable";
import type { Session } from "../session/session";

/** Every row of the files that were removed or added, and every row that a delete file newly hides. */
async function fileChanges(
  session: Session,
  changelog: ChangelogRows,
  fields: readonly Field[],
  filter: Predicate,
): Promise<string> {
  const columns = positionalNames(fields.length).join(", ");
  const commits = await changelog.commits(filter, session.signal);
  const filesOf = ({ before, after }: CommitFiles): CommitFiles["after"] => [...before, ...after];
  // Which deletes apply differs from commit to commit, so only commits with none can be read together.
  const withDeletes = new Set(commits.filter((commit) => filesOf(commit).some(hasDeletes)));
  const whole = commits.filter((commit) => !withDeletes.has(commit)).flatMap(filesOf);
  const plain = `SELECT ${columns} FROM (${(await readTableFiles(session, changelog, whole, fields)).sql})`;
  if (withDeletes.size === 0) return plain;

  const table = session.uniqueName("changes");
  await session.run(`CREATE TABLE ${table} AS ${plain} LIMIT 0`);
  for (const { before, after } of withDeletes) {
    const sides = { before: { ...changelog, files: before }, after: { ...changelog, files: after } };
    const { removed, added } = await differingRows(session, fields, sides);
    for (const rows of [...removed, ...added])
      await session.run(`INSERT INTO ${table} SELECT ${columns} FROM (${rows})`);
  }
  return `${plain} UNION ALL FROM ${table}`;
}

/** SQL for the parts of a changelog's row, whose last three columns are the `CHANGE_FIELDS`. */
function partsOf(
  fields: readonly Field[],
): Record<"columns" | "type" | "ordinal" | "sign" | "identity", string> {
  const data = fields.slice(0, -Object.keys(CHANGE_FIELDS).length);
  const type = `c${data.length}`;
  return {
    columns: positionalNames(fields.length).join(", "),
    type,
    ordinal: `c${data.length + 1}`,
    sign: `CASE ${type} WHEN 'DELETE' THEN -1 ELSE 1 END`,
    identity: rowIdentity(data),
  };
}

/** In each commit, a deleted row and an equal inserted row cancel out. */
function withoutCarryOvers(fields: readonly Field[], rows: string): string {
  const { columns, ordinal, sign, identity } = partsOf(fields);
  return `SELECT ${columns} FROM (SELECT *, ${sign} AS sign, ${identity} AS identity FROM (${rows}))
    QUALIFY row_number() OVER (PARTITION BY identity, ${ordinal}, sign) <= sign * sum(sign) OVER (PARTITION BY identity, ${ordinal})`;
}

/**
 * Equal rows cancel out across commits. As in Spark, the copies that remain all bear the commit of the first change
 * since the row's changes last added up to nothing.
 */
function netChanges(fields: readonly Field[], rows: string): string {
  const { columns, ordinal, sign, identity } = partsOf(fields);
  const counted = `SELECT *, row_number() OVER earlier AS nth, sum(sign) OVER earlier AS balance
    FROM (SELECT *, ${sign} AS sign, ${identity} AS identity FROM (${rows}))
    WINDOW earlier AS (PARTITION BY identity ORDER BY ${ordinal}, sign ROWS UNBOUNDED PRECEDING)`;
  const remaining = `SELECT *, CAST(abs(sum(sign) OVER alike) AS BIGINT) AS copies FROM (${counted})
    WINDOW alike AS (PARTITION BY identity) QUALIFY nth = 1 + max(CASE WHEN balance = 0 THEN nth ELSE 0 END) OVER alike`;
  return `SELECT ${columns} FROM (SELECT ${columns}, unnest(range(copies)) FROM (${remaining}))`;
}

/** Marks a commit's deleted and inserted row of one key as an update. Throws if there is more than one way to. */
async function withUpdates(
  session: Session,
  fields: readonly Field[],
  keyIds: readonly number[],
  rows: string,
): Promise<string> {
  const { columns, type, ordinal } = partsOf(fields);
  const table = session.uniqueName("updates");
  await session.run(
    `CREATE TABLE ${table} AS SELECT *, count(*) FILTER (${type} = 'DELETE') OVER alike AS deletes, count(*) FILTER (${type} = 'INSERT') OVER alike AS inserts
     FROM (${rows}) WINDOW alike AS (PARTITION BY ${keyIdentity(fields, keyIds)}, ${ordinal})`,
  );
  const [[snapshotId] = []] = await session.rows(
    `SELECT c${fields.length - 1} FROM ${table} WHERE deletes > 0 AND greatest(deletes, inserts) > 1 LIMIT 1`,
  );
  if (snapshotId !== undefined)
    throw invalid(
      `Updates cannot be computed, because snapshot ${String(snapshotId)} changes several rows that have the same identifier.`,
      "Name identifier columns whose values are unique, or do not compute updates.",
    );
  const paired = `CASE WHEN deletes <> inserts THEN ${type} WHEN ${type} = 'DELETE' THEN 'UPDATE_BEFORE' ELSE 'UPDATE_AFTER' END`;
  return `SELECT * REPLACE (${paired} AS ${type}) FROM (SELECT ${columns}, deletes, inserts FROM ${table})`;
}

/** A query with the columns `c0, c1, …`. Unless carry-overs are kept, `fields` must be all of the changelog's. */
export async function readChangelog(
  session: Session,
  changelog: ChangelogRows,
  fields: readonly Field[],
  filter: Predicate,
): Promise<string> {
  const { carryOvers, keyIds } = changelog;
  const rows = await fileChanges(session, changelog, fields, filter);
  if (carryOvers === "keep") return rows;
  const changed = carryOvers === "net" ? netChanges(fields, rows) : withoutCarryOvers(fields, rows);
  const marked = keyIds.length === 0 ? changed : await withUpdates(session, fields, keyIds, changed);
  const { type, ordinal } = partsOf(fields);
  const order = [ordinal, ...(keyIds.length === 0 ? [] : [keyIdentity(fields, keyIds)])];
  return `FROM (${marked}) ORDER BY ${order.join(", ")}, ${type} IN ('INSERT', 'UPDATE_AFTER')`;
}
