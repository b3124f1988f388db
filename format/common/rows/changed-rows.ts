// Gives a plan the rows that it changes: their counts and a sample in its preview, and any page of them on request.
import { isDeepStrictEqual } from "node:util";
import { asTableError } from "../../base/errors";
import {
  type Paged,
  type RowChanges,
  type Session,
  concatenated,
  deletedRows,
  queriedRows,
  updatedRows,
  withSignal,
} from "../../engine";
import type { Plan } from "../../model/plan";
import type { ChangedRow } from "../../model/preview";
import { withNotes } from "../../model/preview-notes";
import type { Scan } from "../../model/scan";
import { type Field, typeText } from "../../model/schema";
import type { Cell } from "../../model/value";
import { unionOf } from "../../sql/duckdb/sql-text";

type Cells = ChangedRow["cells"];

const SAMPLE_ROWS = 10;

/** The rows of a change, in the columns that the table has afterwards. */
export interface RowsByChange {
  readonly fields: readonly Field[];
  /** The columns whose empty values the table stores as null. */
  readonly emptyIsNull?: readonly Field[];
  readonly updated?: Paged<Record<"before" | "after", Cells>>;
  readonly deleted?: Paged;
  readonly inserted?: Paged;
}

export function mapped<From, To>(rows: Paged<From> | undefined, convert: (row: From) => To): Paged<To> {
  return { count: rows?.count ?? 0, read: async (page) => (await rows?.read(page))?.map(convert) ?? [] };
}

export function rowsOfChanges(session: Session, scan: Scan, changes: RowChanges): RowsByChange {
  const { fields } = scan;
  const [updates, inserts] = ["update", "insert"].map((kind) =>
    unionOf(changes.written.flatMap(({ action, sql }) => (action === kind ? [sql] : []))),
  );
  return {
    fields,
    updated: updates === undefined ? undefined : updatedRows(session, scan, changes, updates),
    deleted: deletedRows(session, scan, changes),
    inserted:
      inserts === undefined ? undefined : queriedRows(session, fields.length, inserts, changes.inserted),
  };
}

/** How many rows of each kind the sample has: equal shares, and what a small kind leaves goes to the others. */
export function sampleSizes(counts: readonly number[]): number[] {
  const sizes = (most: number): number[] => counts.map((count) => Math.min(count, most));
  let most = SAMPLE_ROWS;
  while (sizes(most).reduce((sum, size) => sum + size, 0) > SAMPLE_ROWS) most--;
  return sizes(most);
}

/** A sample that cannot be read only adds a warning, since damage to a file is a reason to remove its rows. */
export async function withChangedRows(plan: Plan, session: Session, rows: RowsByChange): Promise<Plan> {
  const { fields, emptyIsNull = [] } = rows;
  const isNulled = fields.map(({ id }) => emptyIsNull.some((field) => field.id === id));
  const asStored = (cells: Cells): Cell[] =>
    isNulled.map((nulls, at) => (nulls && cells[at] === "" ? null : (cells[at] ?? null)));
  const kinds = {
    updated: mapped(rows.updated, ({ before, after }): ChangedRow => {
      const cells = asStored(after);
      const changed = [...cells.keys()].filter((at) => !isDeepStrictEqual(before[at], cells[at]));
      return { change: "updated", cells, before, changed };
    }),
    deleted: mapped(rows.deleted, (cells): ChangedRow => ({ change: "deleted", cells })),
    inserted: mapped(rows.inserted, (cells): ChangedRow => ({ change: "inserted", cells: asStored(cells) })),
  };
  const all = concatenated(Object.values(kinds));
  if (all.count === 0) return plan;

  const sizes = sampleSizes(Object.values(kinds).map(({ count }) => count));
  const sample: ChangedRow[] = [];
  const warnings: string[] = [];
  for (const [at, [change, part]] of Object.entries(kinds).entries()) {
    try {
      if (part.count > 0) sample.push(...(await part.read({ offset: 0, limit: sizes[at] ?? 0 })));
    } catch (error) {
      session.signal.throwIfAborted();
      warnings.push(`The ${change} rows cannot be shown. ${asTableError(error).message}`);
    }
  }
  const changed = {
    updated: kinds.updated.count,
    deleted: kinds.deleted.count,
    inserted: kinds.inserted.count,
    key: [],
    columns: fields.map(({ name, type }) => ({ name, type: typeText(type) })),
    rows: sample,
  };
  return {
    ...withNotes({ ...plan, preview: { ...plan.preview, rows: changed } }, { warnings }),
    readRows: (page, signal) => withSignal(session, signal, () => all.read(page)),
  };
}
