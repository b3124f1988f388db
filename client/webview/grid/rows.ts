import type { Cell, ResultColumn, ResultSet } from "../../../server/protocol";

export type Row = readonly Cell[];

/** What the grid draws. */
export interface Rows {
  readonly columns: readonly ResultColumn[];
  /** Until the rows have been counted, this grows as they are read. */
  readonly length: number;
  /** Undefined while the row is on its way. */
  at(index: number): Row | undefined;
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
