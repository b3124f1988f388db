// Refuses a revert whose rows a later commit changed, and tells when that commit has already reverted them.
import { countText, instantText } from "../../base/display";
import { type TableError, invalid } from "../../base/errors";
import { type Session, changedRows, countPairs, keyIdentity, pairedRows, rowIdentity } from "../../engine";
import type { ComparedColumns, History, HistoryCommit } from "../../model/history";
import { ANY_ROW, type Predicate } from "../../model/predicate";
import type { TableVersion } from "../../model/version";
import type { Work } from "../../model/work";
import { withSqlNames } from "../../sql/duckdb/sql-text";
import { firstRows, rowText, totalOf } from "../diff/rows";

const ROWS_SHOWN = 3;

interface RevertedRows {
  /** What the format calls a commit. */
  readonly noun: string;
  readonly title: string;
  readonly columns: ComparedColumns;
  readonly keyIds: readonly number[];
  /** A query from `changedRows`. */
  readonly rows: string;
  /** A predicate that all of those rows satisfy. */
  readonly bounds: Predicate;
}

export function commitText({ id, operation, description, timestampMs }: TableVersion): string {
  return `${id} (${[operation, description, instantText(timestampMs)].filter(Boolean).join(", ")})`;
}

async function conflictOf(
  session: Session,
  { noun, title, columns, keyIds }: RevertedRows,
  version: TableVersion,
  clashing: string,
): Promise<TableError | undefined> {
  const pairs = pairedRows(session, columns.fields, clashing, keyIds);
  const count = totalOf(await countPairs(session, pairs));
  if (count === 0) return undefined;
  const examples = (await firstRows(session, columns, pairs, ROWS_SHOWN)).map(
    (each) => `${each.change} ${rowText(columns, each)}`,
  );
  return invalid(
    `The later ${noun} ${commitText(version)} changed ${countText(count, "row")} of those that ${title} did: it ${examples.join("; ")}${count > examples.length ? "; …" : ""}.`,
    `Nothing was changed. See them all in the diff of ${version.id}. Revert that commit along with this one, or correct the rows with UPDATE or MERGE.`,
  );
}

/** A commit that adds other rows, itself or in its transaction, may have updated the rows and not undone them. */
async function addsOtherRows(
  session: Session,
  history: History,
  { columns, rows }: RevertedRows,
  commit: HistoryCommit,
): Promise<boolean> {
  if ((await history.transaction(commit.version.id)).length > 1) return true;
  const changed = await changedRows(session, columns.fields, await commit.differ(ANY_ROW, session.signal));
  const row = rowIdentity(withSqlNames(columns.fields));
  const others = `FROM (${changed}) WHERE sign > 0 AND ${row} NOT IN (SELECT ${row} FROM (${rows}) WHERE sign < 0)`;
  return (await session.count(`SELECT count(*) ${others}`)) > 0;
}

/** The rows decide what counts as reverted, so an undo by hand, or by another engine, counts too. */
export async function ensureNoLaterChange(
  session: Session,
  history: History,
  reverted: RevertedRows,
  later: readonly HistoryCommit[],
  work: Work,
): Promise<void> {
  const { noun, title, columns, keyIds, rows, bounds } = reverted;
  const fields = withSqlNames(columns.fields);
  const row = rowIdentity(fields);
  const key = keyIds.length > 0 ? keyIdentity(fields, keyIds) : row;
  // Every later change to the rows. Once these cancel the reverted ones out, the rows are as they were.
  const signs = session.uniqueName("signs");
  await session.run(`CREATE TABLE ${signs} (identity BLOB, sign INTEGER)`);
  let conflict: TableError | undefined;
  let undoneBy: TableVersion | undefined;
  for (const [index, commit] of later.entries()) {
    work.report({ message: "Checking the later commits", fraction: index / later.length });
    const difference = commit.changesRows ? await commit.differ(bounds, work.signal) : undefined;
    if (difference === undefined || difference.before.files.length + difference.after.files.length === 0)
      continue;
    const related = session.uniqueName("related");
    await session.run(
      `CREATE TABLE ${related} AS FROM (${await changedRows(session, fields, difference)}) WHERE ${key} IN (SELECT ${key} FROM (${rows}))`,
    );
    if ((await session.count(`SELECT count(*) FROM ${related}`)) === 0) continue;
    if (undoneBy !== undefined)
      throw invalid(
        `The ${noun} ${undoneBy.id} undid ${title}, and then ${commitText(commit.version)} changed the same rows again.`,
        `Nothing was changed. See the diff of ${commit.version.id}, and revert that commit if it is wrong.`,
      );
    await session.run(`INSERT INTO ${signs} SELECT ${row}, sign FROM ${related}`);
    // Adding an identical row again, as a job that ran twice does, is not a conflict.
    const clashing = `FROM ${related} WHERE NOT (sign > 0 AND ${row} IN (SELECT ${row} FROM (${rows}) WHERE sign > 0))`;
    const own = await conflictOf(session, reverted, commit.version, clashing);
    if (own === undefined) continue;
    conflict ??= own;
    if (await addsOtherRows(session, history, reverted, commit)) throw conflict;
    const left = `SELECT identity FROM (FROM ${signs} UNION ALL SELECT ${row}, sign FROM (${rows})) GROUP BY identity HAVING sum(sign) <> 0`;
    if ((await session.count(`SELECT count(*) FROM (${left})`)) === 0) undoneBy = commit.version;
  }
  if (undoneBy !== undefined)
    throw invalid(
      `The changes of ${title} are already reverted, as of ${noun} ${commitText(undoneBy)}.`,
      `Nothing was changed. To have them back, revert ${undoneBy.id}.`,
    );
  if (conflict !== undefined) throw conflict;
}
