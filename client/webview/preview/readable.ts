import type { Cell } from "../../../server/protocol";
import { figureText } from "../grid/figure-text";
import type { Row, Rows } from "../grid/rows";

/** Rows about a table, with sizes as people read them, and a blank for what is absent. Copying still gives the exact numbers. */
export function readable(rows: Rows): Rows {
  const shown = (cells: Row | undefined): Row | undefined =>
    cells?.map((cell, index): Cell => {
      const { name = "", type = "" } = rows.columns[index] ?? {};
      if (cell === null) return "";
      return type === "long" ? figureText(cell, name) : cell;
    });
  return {
    get columns() {
      return rows.columns;
    },
    get length() {
      return rows.length;
    },
    at: (index) => shown(rows.at(index)),
    changeAt:
      rows.changeAt &&
      ((index) => {
        const change = rows.changeAt?.(index);
        return change && { ...change, before: shown(change.before) };
      }),
    want: (first, last) => rows.want(first, last),
    read: (first, last) => rows.read(first, last),
  };
}
