// Reverting commits, and restoring deleted rows. Both match rows by value, so they still work after a compaction.
import { countText, listText } from "../../base/display";
import { TableError, invalid, present, unsupported } from "../../base/errors";
import {
  type RowChanges,
  type RowCommand,
  type RowChangeTarget,
  type Session,
  boundingPredicate,
  changedRows,
  countPairs,
  ensureNoVariantNulls,
  findRowChanges,
  findUndoChanges,
  pairedRows,
} from "../../engine";
import type {
  ComparedColumns,
  VersionComparison,
  TableDefinition,
  FileDiff,
  History,
} from "../../model/history";
import { offerOf } from "../../model/offer";
import type { OperationOf, VersionSelector } from "../../model/operation";
import { ANY_ROW } from "../../model/predicate";
import { addNotes } from "../../model/preview-notes";
import { nameOf } from "../../model/schema";
import type { Table } from "../../model/table";
import type { Work } from "../../model/work";
import { positionalNames, withSqlNames } from "../../sql/duckdb/sql-text";
import { definitionChanges, droppedColumns } from "../diff/definition";
import { filterOn, headingOf, keyIdsOf, pairingWarnings, totalOf, transactionWarnings } from "../diff/rows";
import { commitText, ensureNoLaterChange } from "./later-commits";
import { type PairedChanges, pairedChanges, reversed } from "./paired-rows";

export interface FoundChanges extends RowChanges {
  /** The same rows as the preview shows them, if that differs from how they are written. */
  readonly shown?: PairedChanges;
}

function versionNoun({ format }: Pick<Table, "format">): string {
  return format === "iceberg" ? "snapshot" : "version";
}

/** Refuses rows that could not be put back as they were. */
async function ensureRestorable(
  session: Session,
  { fields }: ComparedColumns,
  { before, retyped }: FileDiff,
): Promise<void> {
  if (retyped.length > 0)
    throw unsupported(
      `The type of ${listText(retyped)} has been replaced since, and cannot hold the earlier values.`,
      "Copy the rows that you need with INSERT … SELECT … FROM t VERSION AS OF, and a CAST.",
    );
  await ensureNoVariantNulls(session, before, before.files, fields);
}

/** For rows that come back from a version with columns that the table has lost since. */
function droppedWarnings(was: TableDefinition | undefined, { fields }: ComparedColumns): string[] {
  const dropped = droppedColumns(was?.fields ?? [], fields).map(nameOf);
  if (dropped.length === 0) return [];
  return [
    `Rows come back without ${listText(dropped)}, which the table no longer has. Columns added since get no value from them.`,
  ];
}

/** Undoing the append of an upsert, and not its delete, would leave neither the old rows nor the new. */
async function ensureWholeTransaction(history: History, revert: OperationOf<"revert">): Promise<void> {
  const ids = revert.through === undefined ? await history.transaction(revert.version) : [];
  if (ids.length < 2) return;
  const [version, through] = [present(ids[0], "a version"), present(ids.at(-1), "a version")];
  throw new TableError({
    code: "invalid",
    message: `The snapshot ${revert.version} is one of ${ids.length} that were committed as one, and reverting it alone could lose or double rows.`,
    remedy: `Revert them all with version => ${version}, through => ${through}. For this one alone, give its own id as through.`,
    editorRemedy: "Revert them all together.",
    offer: offerOf("Revert Them All…", { ...revert, version, through }),
  });
}

function ensureReversible({ startsAfresh }: VersionComparison, version: string): void {
  if (startsAfresh === true)
    throw invalid(
      `The snapshot ${version} has no parent, as after REPLACE TABLE, so reverting it would delete its rows and bring none back.`,
      "Go back with system.set_current_snapshot, or bring rows back with system.restore_rows. Nothing was changed.",
    );
}

/** For a revert with no key, which only deletes and inserts. Undefined unless the pairs are of just those rows. */
async function guessedUpdates(
  session: Session,
  columns: ComparedColumns,
  undone: FileDiff,
  { deleted, inserted }: RowChanges,
): Promise<PairedChanges | undefined> {
  if (deleted === 0 || inserted === 0 || session.scope.isUnseen === true) return undefined;
  const shown = await pairedChanges(session, columns, reversed(undone), []).catch(() => undefined);
  session.signal.throwIfAborted();
  const { count = 0 } = shown?.updated ?? {};
  // Row ids also pair rows that only swapped their values, which the revert leaves alone.
  const isSame = shown?.deleted?.count === deleted - count && shown.inserted?.count === inserted - count;
  if (count === 0 || !isSame) return undefined;
  addNotes(session.scope, {
    details: ["What is shown as an update is committed as a delete and an insert."],
  });
  return shown;
}

async function findRevert(
  session: Session,
  subject: RowChangeTarget,
  revert: OperationOf<"revert">,
  work: Work,
): Promise<FoundChanges> {
  const { version, through = version, key } = revert;
  const { table } = subject;
  const [history, noun] = [await table.history(), versionNoun(table)];
  const [first, last] = await history.details([version, through], work.signal);
  const { commits } = await history.ancestry(undefined, first?.parentId, work);
  const [start = -1, end = -1] = [first, last].map((wanted) =>
    commits.findIndex((commit) => commit.version.id === wanted?.id),
  );
  if (start < 0 || (end < 0 && last?.isAncestor === false))
    throw invalid(
      `The table as it is now cannot be traced back to ${noun} ${start < 0 ? version : through}.`,
      "It is on another branch or was rolled back, or the commits around it have been cleaned up. Nothing was changed.",
    );
  if (end < start)
    throw invalid(`The ${noun} ${through} is earlier than ${version}.`, "Give the earlier one first.");
  await ensureWholeTransaction(history, revert);
  const run = commits.slice(start, end + 1).map((commit) => commit.version);
  const splitTransactions = [await history.transaction(version), await history.transaction(through)].filter(
    (ids) => ids.some((id) => !run.some((each) => each.id === id)),
  );
  const title = run.length === 1 ? `${noun} ${version}` : `${noun}s ${version} to ${through}`;

  const at = (id: string): VersionSelector => ({ kind: "version", id });
  const range = { from: at(version), includesFrom: true, to: at(through) };
  const columns = await history.compare(range, "current", work.signal);
  ensureReversible(columns, version);
  const keyIds = keyIdsOf(columns, key);
  const difference = await columns.differ(ANY_ROW, work.signal);
  await ensureRestorable(session, columns, difference);
  const kept = session.uniqueName("undone");
  await session.run(`CREATE TABLE ${kept} AS ${await changedRows(session, columns.fields, difference)}`);
  const rows = `FROM ${kept}`;
  const pairs = pairedRows(session, columns.fields, rows, keyIds);
  const counts = await countPairs(session, pairs);
  const bounds = await boundingPredicate(session, withSqlNames(columns.fields), rows, keyIds);

  const later = commits.slice(end + 1);
  if (totalOf(counts) > 0)
    await ensureNoLaterChange(session, history, { noun, title, columns, keyIds, rows, bounds }, later, work);

  const { key: names } = headingOf(columns, keyIds);
  const [was, is] = await columns.definitions(work.signal);
  const redefined = was === undefined ? [] : definitionChanges(was, is).map(({ name }) => name);
  const details = [
    `Undoes ${listText(run.map(commitText), 5)}.`,
    `Keeps ${countText(later.length, "later commit")}. Rows are matched by ${listText(names) || "all their values"}.`,
  ];
  if (redefined.length > 0)
    details.push(`Only rows go back. These stay as they are now: ${listText(redefined)}.`);
  const warnings = [
    ...pairingWarnings(names, counts.hasSharedKeys),
    ...splitTransactions.flatMap(transactionWarnings),
  ];
  if (counts.deleted + counts.updated > 0) warnings.push(...droppedWarnings(was, columns));
  if (keyIds.length === 0 && counts.deleted > 0 && later.some((commit) => commit.changesRows))
    warnings.push(
      "With no key, a row comes back even if a later commit added a newer form of it. Give the key columns to rule that out.",
    );
  addNotes(session.scope, { details, warnings });
  const purpose = {
    planned: `Revert ${title}`,
    done: `Reverted ${title}`,
    unchanged: `There is nothing to revert: ${title} changed no row.`,
  };
  const changes = await findUndoChanges(session, subject, pairs, bounds);
  const shown = keyIds.length === 0 ? await guessedUpdates(session, columns, difference, changes) : undefined;
  return { ...changes, purpose, shown };
}

async function findRestoredRows(
  session: Session,
  subject: RowChangeTarget,
  { from, where, key }: OperationOf<"restore-rows">,
  { signal }: Work,
): Promise<RowChanges> {
  const { table } = subject;
  const columns = await (await table.history()).compare({ from }, "current", signal);
  const keyIds = keyIdsOf(columns, key);
  const filter = await filterOn(session, table.storage, columns, where);
  // With a key, a row that has been updated so that it no longer meets the condition must still be found.
  const [beforePairing, afterPairing] =
    keyIds.length === 0 ? [filter.sql, undefined] : [undefined, filter.sql];
  const difference = await columns.differ(beforePairing === undefined ? ANY_ROW : filter.predicate, signal);
  await ensureRestorable(session, columns, difference);
  const changed = await changedRows(session, columns.fields, difference, beforePairing);
  const pairs = pairedRows(session, columns.fields, changed, keyIds, afterPairing);
  const counts = await countPairs(session, pairs);

  const { key: names } = headingOf(columns, keyIds);
  const [was] = await columns.definitions(signal);
  const title = `${versionNoun(table)} ${columns.fromId ?? ""}`;
  const untouched = `Leaves alone ${countText(counts.updated, "row")} whose ${listText(names)} the table has, with other values.`;
  const warnings = pairingWarnings(names, counts.hasSharedKeys);
  if (counts.deleted > 0) warnings.push(...droppedWarnings(was, columns));
  if (keyIds.length === 0 && counts.deleted > 0 && (counts.inserted > 0 || where !== undefined))
    warnings.push(
      "With no key, a row that was updated comes back beside its newer form. Give the key columns to leave such rows alone.",
    );
  addNotes(session.scope, { details: counts.updated === 0 ? [] : [untouched], warnings });
  const gone = `SELECT * FROM (${pairs}) WHERE change = 'deleted'`;
  const images = positionalNames(columns.fields.length).map((name, at) => `b${at} AS ${name}`);
  const goneRows = `SELECT ${images.join(", ")} FROM (${gone})`;
  const bounds = await boundingPredicate(session, withSqlNames(columns.fields), goneRows, keyIds);
  const purpose = {
    planned: `Bring back rows of ${title}`,
    done: `Brought back rows of ${title}`,
    unchanged: `No ${where === undefined ? "" : "such "}row of ${title} is missing.`,
  };
  return { ...(await findUndoChanges(session, subject, gone, bounds)), purpose };
}

export function findChanges(
  session: Session,
  subject: RowChangeTarget,
  command: RowCommand,
  work: Work,
): Promise<FoundChanges> {
  if (command.kind === "revert") return findRevert(session, subject, command, work);
  if (command.kind === "restore-rows") return findRestoredRows(session, subject, command, work);
  return findRowChanges(session, subject, command);
}
