import type {
  Cell,
  ChangedRow,
  Comparison,
  PreviewRow,
  ResultColumn,
  ResultSet,
} from "../../../server/protocol";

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

export function changedRows({ columns, rows }: Pick<Comparison, "columns" | "rows">): Rows {
  return {
    ...fixedRows({ columns, rows: rows.map(({ cells }) => cells) }),
    changeAt: (index) => changeOf(rows[index]),
  };
}

/** Undefined for a row that stays as it is. */
export function changeOf(row: PreviewRow | undefined): ChangedRow | undefined {
  return row?.change === undefined ? undefined : row;
}

/** Undefined unless an update changed the cell. */
export function cellBefore(rows: Rows, row: number, column: number): Cell | undefined {
  const { before, changed } = rows.changeAt?.(row) ?? {};
  return changed?.includes(column) === true ? before?.[column] : undefined;
}
