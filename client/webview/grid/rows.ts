import type { Cell, ChangedRow, ChangedRows, ResultColumn, ResultSet } from "../../../server/protocol";

export type Row = readonly Cell[];

/** What the grid draws. */
export interface Rows {
  readonly columns: readonly ResultColumn[];
  /** Until the rows have been counted, this grows as they are read. */
  readonly length: number;
  /** Undefined while the row is on its way. */
  at(index: number): Row | undefined;
  /** In a diff, what happened to a row. */
  changeAt?(index: number): ChangedRow | undefined;
  /** Says which rows are in view. */
  want(first: number, last: number): void;
  read(first: number, last: number): Promise<readonly Row[]>;
}

export function fixedRows({ columns, rows }: ResultSet): Rows {
  return {
    columns,
    length: rows.length,
    at: (index) => rows[index],
    want: () => undefined,
    read: (first, last) => Promise.resolve(rows.slice(first, last + 1)),
  };
}

export function changedRows({ columns, rows }: Pick<ChangedRows, "columns" | "rows">): Rows {
  return {
    ...fixedRows({ columns, rows: rows.map(({ cells }) => cells) }),
    changeAt: (index) => rows[index],
  };
}

/** Undefined unless an update changed the cell. */
export function cellBefore(rows: Rows, row: number, column: number): Cell | undefined {
  const { before, changed } = rows.changeAt?.(row) ?? {};
  return changed?.includes(column) === true ? before?.[column] : undefined;
}
