// Changed rows as people see them, and the key that pairs a deleted row and an inserted one into an update.
import { isDeepStrictEqual } from "node:util";
import { countText, listText } from "../../base/display";
import { invalid } from "../../base/errors";
import { type Filter, type PairCounts, type Session, prepareFilter, readResult } from "../../engine";
import { compactText } from "../../model/cell-text";
import type { ComparedColumns } from "../../model/history";
import {
  type DataType,
  fieldById,
  fieldByPath,
  findField,
  isRepeated,
  nameOf,
  typeText,
} from "../../model/schema";
import type { Cell } from "../../model/value";
import { positionalNames, quoteName, withSqlNames } from "../../sql/duckdb/sql-text";
import { splitDottedName } from "../../sql/tokens";
import type { Storage } from "../../storage/storage";
import type { ChangedRow, ChangedRows } from "../../model/preview";

const SAMPLE_COLUMNS = 5;
const LONGEST_CELL = 40;

/** The columns asked for, or else the table's identifier fields. An empty list asks for no key. */
export function keyIdsOf(
  { fields, keyIds }: ComparedColumns,
  asked: readonly string[] | undefined,
): readonly number[] {
  if (asked === undefined) return keyIds.every((id) => fieldById(fields, id)) ? keyIds : [];
  return asked.map((name) => {
    const placed = fieldByPath(fields, [name]) ?? findField(fields, splitDottedName(name));
    if (!isRepeated(placed)) return placed.field.id;
    throw invalid(
      `${nameOf(placed)} is inside a list or a map, and cannot be a key.`,
      "Choose another column.",
    );
  });
}

export function headingOf(
  { fields }: ComparedColumns,
  keyIds: readonly number[],
): Pick<ChangedRows, "columns" | "key"> {
  return {
    columns: fields.map(({ name, type }) => ({ name, type: typeText(type) })),
    key: keyIds.flatMap((id) => fieldById(fields, id) ?? []).map(nameOf),
  };
}

export function filterOn(
  session: Session,
  storage: Storage,
  { fields }: ComparedColumns,
  where?: string,
): Promise<Filter> {
  const empty = { storage, fields, identify: () => [], files: async function* () {} };
  return prepareFilter(session, empty, where);
}

/** The first of `pairs`, a query from `pairedRows`: the updates, then the deletes, then the inserts. */
export async function firstRows(
  session: Session,
  { fields }: ComparedColumns,
  pairs: string,
  limit: number,
): Promise<ChangedRow[]> {
  const width = fields.length;
  const images = [...positionalNames(width, "b"), ...positionalNames(width)].join(", ");
  const { rows } = await readResult(
    await session.stream(
      `SELECT change, ${images} FROM (${pairs}) ORDER BY change <> 'updated', change, file, pos LIMIT ${limit}`,
    ),
  );
  return rows.map(([change, ...cells]) => {
    const [before, after] = [cells.slice(0, width), cells.slice(width)];
    if (change !== "updated")
      return change === "deleted" ? { change, cells: before } : { change: "inserted", cells: after };
    const changed = [...after.keys()].filter((at) => !isDeepStrictEqual(before[at], after[at]));
    return { change, cells: after, before, changed };
  });
}

/** Takes a query for every changed row, while its session is open. */
export type SaveRows = (session: Session, sql: string) => Promise<void>;

/** All of `pairs` in the form of Delta's change data feed, in the order of `firstRows`. An update is two rows. */
export function feedSql({ fields }: ComparedColumns, pairs: string): string {
  const columns = withSqlNames(fields).map(
    ({ name }, at) => `CASE WHEN is_after THEN c${at} ELSE b${at} END AS ${quoteName(name)}`,
  );
  const kinds = `(VALUES ('inserted', 'insert', true), ('deleted', 'delete', false), ('updated', 'update_preimage', false),
    ('updated', 'update_postimage', true)) AS kinds(change, label, is_after)`;
  return `SELECT label AS _change_type, ${columns.join(", ")} FROM (${pairs}) AS pairs JOIN ${kinds} USING (change)
    ORDER BY pairs.change <> 'updated', pairs.change, pairs.file, pairs.pos, kinds.is_after`;
}

function cellText(type: DataType, cell: Cell = null): string {
  const text = typeof cell === "string" ? cell : compactText(cell, typeText(type), LONGEST_CELL);
  return text.length > LONGEST_CELL ? `${Array.from(text).slice(0, LONGEST_CELL).join("")}…` : text;
}

/** Such as `{ id: 7, amount: 10 → 12 }`. */
export function rowText({ fields }: ComparedColumns, { cells, before, changed = [] }: ChangedRow): string {
  const shown = fields.flatMap(({ name, type }, at) => {
    if (changed.includes(at))
      return `${name}: ${cellText(type, before?.[at])} → ${cellText(type, cells[at])}`;
    return at < SAMPLE_COLUMNS ? `${name}: ${cellText(type, cells[at])}` : [];
  });
  return `{ ${[...shown, ...(shown.length < fields.length ? ["…"] : [])].join(", ")} }`;
}

export function totalOf({ inserted, deleted, updated }: PairCounts): number {
  return inserted + deleted + updated;
}

export function pairingWarnings(key: readonly string[], hasSharedKeys: boolean): string[] {
  const warning = `Several changed rows have the same ${listText(key)}, so they are paired in the order in which they are stored.`;
  return hasSharedKeys ? [warning] : [];
}

/** `ids` are from `History.transaction`. */
export function transactionWarnings(ids: readonly string[]): string[] {
  const warning = `The snapshots ${listText(ids, 5)} were committed as one, so each holds only a part of that change. One may delete the rows that the next adds again.`;
  return ids.length < 2 ? [] : [warning];
}

export function retypedWarnings(retyped: readonly string[]): string[] {
  const warning = `The type of ${countText(retyped.length, "column")} was replaced, so its earlier values are shown as null: ${listText(retyped)}.`;
  return retyped.length === 0 ? [] : [warning];
}
