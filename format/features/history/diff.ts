// What changed from one version to another: the definition, the files and the rows.
import { isDeepStrictEqual } from "node:util";
import { sumOf } from "../../base/collections";
import { definitionChanges } from "../../common/diff/definition";
import { type PairQuery, automaticMethod, findPairs } from "../../common/diff/pairs";
import {
  type SaveRows,
  feedSql,
  filterOn,
  firstRows,
  headingOf,
  pairingWarnings,
  retypedWarnings,
  transactionWarnings,
} from "../../common/diff/rows";
import type { ChangedRow } from "../../model/preview";
import type { Diff, FileTally, Pairing } from "../../common/diff/types";
import { type PairCounts, type Session, countPairs, openSession } from "../../engine";
import type { ComparedColumns, DiffOptions, FileDiff, FileChange } from "../../model/history";
import { ANY_ROW } from "../../model/predicate";
import { hasDeletes } from "../../model/scan";
import type { Table } from "../../model/table";
import type { VersionRange } from "../../model/version";
import type { Work } from "../../model/work";
import { chooseKey } from "./pairing";

const MAX_FILES_LISTED = 1000;

interface ComparedRows extends PairCounts {
  readonly rows: readonly ChangedRow[];
  readonly hasSharedKeys: boolean;
  readonly filesRead: number;
  /** What paired the rows, if it was found and not given. */
  readonly automatic?: Pairing;
}

/** If whole files were only added or only removed, metadata gives the counts, and only the first files need reading. */
function countedByMetadata(
  { before, after }: FileDiff,
  limit: number,
): { counts: PairCounts; first: Pick<FileDiff, "before" | "after"> } | undefined {
  const files = [...before.files, ...after.files];
  if (before.files.length > 0 && after.files.length > 0) return undefined;
  if (files.some((file) => hasDeletes(file) || file.recordCount === undefined)) return undefined;
  const rowsIn = (some: typeof files): number => sumOf(some, ({ recordCount = 0 }) => recordCount);
  let rows = 0;
  const first = files.filter(({ recordCount = 0 }) => (rows += recordCount) - recordCount < limit);
  const cut = (side: typeof before): typeof before =>
    side.files.length === 0 ? side : { ...side, files: first };
  return {
    counts: { inserted: rowsIn([...after.files]), deleted: rowsIn([...before.files]), updated: 0 },
    first: { before: cut(before), after: cut(after) },
  };
}

interface RowQuery extends PairQuery {
  readonly limit: number;
  readonly save?: SaveRows;
}

export async function compareRows(
  session: Session,
  columns: ComparedColumns,
  difference: FileDiff,
  query: RowQuery,
): Promise<ComparedRows> {
  const { condition, limit, save } = query;
  const known =
    condition === undefined && save === undefined ? countedByMetadata(difference, limit) : undefined;
  const { before, after } = known?.first ?? difference;
  const { sql, isPaired, automatic } = await findPairs(
    session,
    columns,
    { ...difference, before, after },
    query,
  );
  let pairs = sql;
  if (isPaired && limit > 0) {
    // The pairs are read twice, to count and to show them, and pairing is the costly part.
    const table = session.uniqueName("pairs");
    await session.run(`CREATE TABLE ${table} AS ${pairs}`);
    pairs = `FROM ${table}`;
  }
  await save?.(session, feedSql(columns, pairs));
  return {
    ...(known === undefined ? await countPairs(session, pairs) : { ...known.counts, hasSharedKeys: false }),
    rows: limit === 0 ? [] : await firstRows(session, columns, pairs, limit),
    filesRead: new Set([...before.files, ...after.files].map(({ location }) => location)).size,
    automatic,
  };
}

function tallyOf(changes: readonly FileChange[], wanted: FileChange["change"]): FileTally {
  const files = changes.filter(({ change }) => change === wanted);
  const dataFiles = files.filter(({ content }) => content === "data").length;
  return {
    dataFiles,
    deleteFiles: files.length - dataFiles,
    bytes: sumOf(files, ({ sizeBytes }) => sizeBytes),
  };
}

export async function diffOf(
  table: Table,
  range: VersionRange,
  { key, where, limit, save }: DiffOptions & { readonly save?: SaveRows },
  { signal, report, scope }: Work,
): Promise<Diff> {
  report({ message: "Comparing files" });
  const history = await table.history();
  const comparison = await history.compare(range, "newer", signal);
  const chosen = await chooseKey(table, comparison, key, signal);
  const { keyIds } = chosen;
  await using session = await openSession(signal, scope);
  const filter = await filterOn(session, table.storage, comparison, where);
  const whole = await comparison.differ(ANY_ROW, signal);
  const isAutomatic = chosen.isAutomatic && automaticMethod(whole) !== undefined;
  const isPruned = filter.sql !== undefined && keyIds.length === 0 && !isAutomatic;
  const difference = isPruned ? await comparison.differ(filter.predicate, signal) : whole;
  const [before, after] = await comparison.definitions(signal);

  report({ message: "Comparing rows" });
  const { hasSharedKeys, filesRead, automatic, ...rows } = await compareRows(
    session,
    comparison,
    difference,
    {
      keyIds,
      isAutomatic,
      condition: filter.sql,
      limit,
      save,
    },
  );
  const heading = headingOf(comparison, keyIds);
  const isOneCommit = range.includesFrom === true && isDeepStrictEqual(range.from, range.to);
  const transaction =
    isOneCommit && comparison.toId !== undefined ? await history.transaction(comparison.toId) : [];
  const [firstCommit] = transaction.length > 1 ? await history.details(transaction.slice(0, 1), signal) : [];
  const remedy =
    firstCommit?.parentId &&
    ` For all of it, compare ${firstCommit.parentId} with ${transaction.at(-1) ?? ""}.`;
  const lacksProperties =
    before !== undefined && (before.properties === undefined || after.properties === undefined);
  return {
    from: comparison.fromId,
    to: comparison.toId,
    ...heading,
    ...(automatic ?? chosen.pairing),
    ...rows,
    definition: before === undefined ? [] : definitionChanges(before, after),
    files: {
      added: tallyOf(whole.changes, "added"),
      removed: tallyOf(whole.changes, "removed"),
      read: filesRead,
      list: whole.changes.slice(0, MAX_FILES_LISTED),
    },
    warnings: [
      ...chosen.warnings,
      ...pairingWarnings(heading.key, hasSharedKeys),
      ...retypedWarnings(whole.retyped),
      ...transactionWarnings(transaction).map((warning) => warning + (remedy ?? "")),
      comparison.startsAfresh === true &&
        "The snapshot has no parent, as after REPLACE TABLE, so the rows that it took the place of are not shown.",
      lacksProperties &&
        "Properties and sort order are not compared: the metadata file of that time is no longer on record.",
    ].filter((warning) => warning !== false),
  };
}
