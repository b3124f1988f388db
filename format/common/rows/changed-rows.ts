// Gives a plan the rows that it changes: their counts and a sample in its preview, and any page of them on request.
import { isDeepStrictEqual } from "node:util";
import { sumOf } from "../../base/collections";
import { asTableError } from "../../base/errors";
import { type Paged, type PagedChanges, type Session, concatenated, mapped, withSignal } from "../../engine";
import { type Plan, withPreview } from "../../model/plan";
import type { ChangedRow } from "../../model/preview";
import { withNotes } from "../../model/preview-notes";
import { type Field, typeText } from "../../model/schema";
import type { Cell } from "../../model/value";
import { pairingText } from "../diff/pairing-text";
import type { Pairing } from "../diff/types";
import { type FileEffect, changeFigures } from "./figures";

type Cells = ChangedRow["cells"];

const SAMPLE_ROWS = 10;

/** The rows of a change, in the columns that the table has afterwards. */
export interface RowsByChange extends Omit<PagedChanges, "deleted"> {
  readonly fields: readonly Field[];
  /** The columns whose empty values the table stores as null. */
  readonly emptyIsNull?: readonly Field[];
  /** Text in place of the rows says why they cannot be counted. */
  readonly deleted?: Paged | string;
  /** What paired the updates, if the change itself does not pair them. */
  readonly pairing?: Pairing;
  readonly files?: FileEffect;
}

export interface WrittenRows extends RowsByChange {
  readonly files: FileEffect;
}

/** How many rows of each kind the sample has: equal shares, and what a small kind leaves goes to the others. */
function sampleSizes(counts: readonly number[]): number[] {
  const sizes = (most: number): number[] => counts.map((count) => Math.min(count, most));
  let most = SAMPLE_ROWS;
  while (sumOf(sizes(most), Number) > SAMPLE_ROWS) most--;
  return sizes(most);
}

/** A sample that cannot be read only adds a warning, since damage to a file is a reason to remove its rows. */
export async function withChangedRows(given: Plan, session: Session, rows: RowsByChange): Promise<Plan> {
  const { fields, emptyIsNull = [], pairing, deleted, files } = rows;
  const added = typeof deleted === "string" ? undefined : (rows.inserted?.count ?? 0) - (deleted?.count ?? 0);
  const plan = files === undefined ? given : withPreview(given, { figures: changeFigures(files, added) });
  if (typeof deleted === "string")
    return withNotes(plan, { warnings: [`The rows that are removed cannot be counted. ${deleted}`] });

  const isNulled = fields.map((field) => emptyIsNull.includes(field));
  const asStored = (cells: Cells): Cell[] =>
    isNulled.map((nulls, at) => (nulls && cells[at] === "" ? null : (cells[at] ?? null)));
  const kinds = {
    updated: mapped(rows.updated, ({ before, after }): ChangedRow => {
      const cells = asStored(after);
      const changed = [...cells.keys()].filter((at) => !isDeepStrictEqual(before[at], cells[at]));
      return { change: "updated", cells, before, changed };
    }),
    deleted: mapped(deleted, (cells): ChangedRow => ({ change: "deleted", cells })),
    inserted: mapped(rows.inserted, (cells): ChangedRow => ({ change: "inserted", cells: asStored(cells) })),
  };
  const all = concatenated(Object.values(kinds));
  if (all.count === 0) return plan;

  const sizes = sampleSizes(Object.values(kinds).map(({ count }) => count));
  const sample: ChangedRow[] = [];
  const warnings: string[] = [];
  for (const [at, [change, part]] of Object.entries(kinds).entries()) {
    try {
      if (part.count > 0 && session.scope.isUnseen !== true)
        sample.push(...(await part.read({ offset: 0, limit: sizes[at] ?? 0 })));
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
    ...pairing,
    columns: fields.map(({ name, type }) => ({ name, type: typeText(type) })),
    rows: sample,
  };
  const pairedBy = changed.updated > 0 ? pairing && pairingText(pairing) : undefined;
  const details = pairedBy === undefined ? [] : [`Rows are paired as updates ${pairedBy}.`];
  return {
    ...withNotes(withPreview(plan, { rows: changed }), { details, warnings }),
    readRows: (page, signal) => withSignal(session, signal, () => all.read(page)),
  };
}
