export interface Position {
  /** The header is row -1. */
  readonly row: number;
  readonly column: number;
}

/** A rectangle, from where selecting began to the cell that has the focus. */
export interface Selection {
  readonly anchor: Position;
  readonly focus: Position;
}

interface Extent {
  readonly rows: number;
  readonly columns: number;
}

export interface Bounds {
  readonly top: number;
  readonly bottom: number;
  readonly left: number;
  readonly right: number;
}

export const HEADER_ROW = -1;

export function single(position: Position): Selection {
  return { anchor: position, focus: position };
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

export function within({ row, column }: Position, { rows, columns }: Extent): Position {
  return { row: clamp(row, HEADER_ROW, rows - 1), column: clamp(column, 0, columns - 1) };
}

/** The selected cells. With the focus in the header there are none, and `top` is past `bottom`. */
export function boundsOf({ anchor, focus }: Selection): Bounds {
  return {
    top: Math.max(0, Math.min(anchor.row, focus.row)),
    bottom: Math.max(anchor.row, focus.row),
    left: Math.min(anchor.column, focus.column),
    right: Math.max(anchor.column, focus.column),
  };
}

/** Where a key takes the focus, as in a spreadsheet. `toEdge` is Ctrl or Cmd. Undefined for other keys. */
export function moved(
  { row, column }: Position,
  key: string,
  toEdge: boolean,
  extent: Extent & { readonly page: number },
): Position | undefined {
  const top = Math.min(row, 0);
  const targets: Partial<Record<string, Position>> = {
    ArrowUp: { row: toEdge ? top : row - 1, column },
    ArrowDown: { row: toEdge ? Infinity : row + 1, column },
    ArrowLeft: { row, column: toEdge ? 0 : column - 1 },
    ArrowRight: { row, column: toEdge ? Infinity : column + 1 },
    Home: { row: toEdge ? 0 : row, column: 0 },
    End: { row: toEdge ? Infinity : row, column: Infinity },
    // With Ctrl, these two switch between the editor's tabs.
    PageUp: toEdge ? undefined : { row: Math.max(top, row - extent.page), column },
    PageDown: toEdge ? undefined : { row: row + extent.page, column },
  };
  const target = targets[key];
  return target && within(target, extent);
}
