// What changed from one version to another: the definition, the files and the rows.
import { isDeepStrictEqual } from "node:util";
import { sumOf } from "../../base/collections";
import { definitionChanges } from "../../common/diff/definition";
import {
  filterOn,
  firstRows,
  headingOf,
  keyIdsOf,
  pairingWarnings,
  retypedWarnings,
  transactionWarnings,
} from "../../common/diff/rows";
import type { ChangedRow, Diff, FileTally } from "../../common/diff/types";
import {
  type PairCounts,
  type Session,
  changedRows,
  countPairs,
  openSession,
  pairedRows,
} from "../../engine";
import type { Columns, Difference, FileChange } from "../../model/history";
import { ANY_ROW } from "../../model/predicate";
import { hasDeletes } from "../../model/scan";
import type { Table } from "../../model/table";
import type { VersionRange } from "../../model/version";
import type { Work } from "../../model/work";

const FILES_LISTED = 1000;

export interface DiffOptions {
  /** By default, the identifier fields. */
  readonly key?: readonly string[];
  /** Keeps the rows that meet it, and the updates that do before or after. */
  readonly where?: string;
  /** The most rows to return. The counts are of them all. */
  readonly limit: number;
}

interface Compared extends PairCounts {
  readonly rows: readonly ChangedRow[];
  readonly hasSharedKeys: boolean;
  readonly filesRead: number;
}

/** When whole files only came or only went, the metadata has the counts, and the first files have the first rows. */
export function countedByMetadata(
  { before, after }: Difference,
  limit: number,
): { counts: PairCounts; first: Pick<Difference, "before" | "after"> } | undefined {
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

/** `condition` is in DuckDB's SQL. With a key, the difference must not have been pruned by it. */
export async function compareRows(
  session: Session,
  columns: Columns,
  difference: Difference,
  { keyIds, condition, limit }: { keyIds: readonly number[]; condition?: string; limit: number },
): Promise<Compared> {
  const known = condition === undefined ? countedByMetadata(difference, limit) : undefined;
  const { before, after } = known?.first ?? difference;
  const pairedBy = before.files.length > 0 && after.files.length > 0 ? keyIds : [];
  // An update may meet the condition at only one of its ends.
  const [early, late] = pairedBy.length > 0 ? [undefined, condition] : [condition, undefined];
  const changed = await changedRows(session, columns.fields, { before, after }, early);
  let pairs = pairedRows(session, columns.fields, changed, pairedBy, late);
  if (pairedBy.length > 0 && limit > 0) {
    // They are both counted and shown, and pairing is the costly part.
    const table = session.uniqueName("pairs");
    await session.run(`CREATE TABLE ${table} AS ${pairs}`);
    pairs = `FROM ${table}`;
  }
  return {
    ...(known === undefined ? await countPairs(session, pairs) : { ...known.counts, hasSharedKeys: false }),
    rows: limit === 0 ? [] : await firstRows(session, columns, pairs, limit),
    filesRead: new Set([...before.files, ...after.files].map(({ location }) => location)).size,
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
  { key, where, limit }: DiffOptions,
  { signal, report }: Work,
): Promise<Diff> {
  report({ message: "Comparing files" });
  const history = await table.history();
  const comparison = await history.compare(range, "newer", signal);
  const keyIds = keyIdsOf(comparison, key);
  await using session = await openSession(signal);
  const filter = await filterOn(session, table.storage, comparison, where);
  const whole = await comparison.differ(ANY_ROW, signal);
  const isPruned = filter.sql !== undefined && keyIds.length === 0;
  const difference = isPruned ? await comparison.differ(filter.predicate, signal) : whole;
  const [was, is] = await comparison.definitions(signal);

  report({ message: "Comparing rows" });
  const { hasSharedKeys, filesRead, ...rows } = await compareRows(session, comparison, difference, {
    keyIds,
    condition: filter.sql,
    limit,
  });
  const heading = headingOf(comparison, keyIds);
  const isOneCommit = range.includesFrom === true && isDeepStrictEqual(range.from, range.to);
  const together =
    isOneCommit && comparison.toId !== undefined ? await history.transaction(comparison.toId) : [];
  const [opening] = together.length > 1 ? await history.details(together.slice(0, 1), signal) : [];
  const remedy =
    opening?.parentId && ` For all of it, compare ${opening.parentId} with ${together.at(-1) ?? ""}.`;
  const isForgotten = was !== undefined && (was.properties === undefined || is.properties === undefined);
  return {
    from: comparison.fromId,
    to: comparison.toId,
    ...heading,
    ...rows,
    definition: was === undefined ? [] : definitionChanges(was, is),
    files: {
      added: tallyOf(whole.changes, "added"),
      removed: tallyOf(whole.changes, "removed"),
      read: filesRead,
      list: whole.changes.slice(0, FILES_LISTED),
    },
    warnings: [
      ...pairingWarnings(heading.key, hasSharedKeys),
      ...retypedWarnings(whole.retyped),
      ...transactionWarnings(together).map((warning) => warning + (remedy ?? "")),
      ...(comparison.startsAfresh === true
        ? [
            "The snapshot has no parent, as after REPLACE TABLE, so the rows that it took the place of are not shown.",
          ]
        : []),
      ...(isForgotten
        ? [
            "Properties and sort order are not compared: the metadata file of that time is no longer on record.",
          ]
        : []),
    ],
  };
}
