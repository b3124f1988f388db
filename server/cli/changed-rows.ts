// Changed rows, for a terminal and as JSON.
import type { ChangedRows, Comparison } from "../../format/model/preview";
import { numberText } from "../../format/base/display";
import type { ResultColumn } from "../../format/model/result";
import type { Cell } from "../../format/model/value";
import { changeText, tableLines } from "./terminal";

type RowChanges = Omit<ChangedRows, "key" | "columns">;

const MARKERS = { inserted: "+", deleted: "-", updated: "~" };

export function countsText({ inserted, deleted, updated }: RowChanges): string {
  const parts = Object.entries({ updated, deleted, inserted }).filter(([, count]) => count > 0);
  return parts.map(([verb, count]) => `${numberText(count)} ${verb}`).join(", ") || "no change";
}

/** Each row is marked with its change, and an updated cell has both of its values. */
export function markedLines(columns: readonly ResultColumn[], rows: Comparison["rows"]): string[] {
  const shown = rows.map((row) => {
    if (row.change === undefined) return ["", ...row.cells];
    const { change, cells, before = [], changed = [] } = row;
    const texts = cells.map((cell, at) =>
      changed.includes(at) ? changeText(before[at] ?? null, cell) : cell,
    );
    return [MARKERS[change], ...texts];
  });
  return tableLines({ columns: [{ name: "", type: "string" }, ...columns], rows: shown });
}

export function moreLines(count: number): string[] {
  return count > 0 ? [`… and ${numberText(count)} more`] : [];
}

export function rowLines(columns: readonly ResultColumn[], found: RowChanges): string[] {
  const { rows, inserted, deleted, updated } = found;
  if (rows.length === 0) return [];
  return [...markedLines(columns, rows), ...moreLines(inserted + deleted + updated - rows.length)];
}

/** In the form of Delta's change data feed: its names for the changes, and two rows for an update. */
function feedRows(row: Comparison["rows"][number]): Cell[][] {
  if (row.change === undefined) return [[null, ...row.cells]];
  const { change, cells, before = [] } = row;
  if (change !== "updated") return [[change === "inserted" ? "insert" : "delete", ...cells]];
  return [
    ["update_preimage", ...before],
    ["update_postimage", ...cells],
  ];
}

export function feedJson({ columns, rows }: Pick<Comparison, "columns" | "rows">): object {
  return { columns: ["_change_type", ...columns.map(({ name }) => name)], rows: rows.flatMap(feedRows) };
}

export function rowsJson(
  columns: readonly ResultColumn[],
  { inserted, deleted, updated, rows }: RowChanges,
): object {
  return {
    ...{ inserted, deleted, updated },
    ...feedJson({ columns, rows }),
    truncated: rows.length < inserted + deleted + updated,
  };
}
