// Changed rows, for a terminal and as JSON.
import type { ChangedRow, ChangedRows } from "../../format/model/preview";
import { numberText } from "../../format/base/display";
import type { ResultColumn } from "../../format/model/result";
import type { Cell } from "../../format/model/value";
import { cellText, tableLines } from "./terminal";

type RowChanges = Omit<ChangedRows, "key" | "columns">;

const MARKERS = { inserted: "+", deleted: "-", updated: "~" };

export function countsText({ inserted, deleted, updated }: RowChanges): string {
  const parts = Object.entries({ updated, deleted, inserted }).filter(([, count]) => count > 0);
  return parts.map(([verb, count]) => `${numberText(count)} ${verb}`).join(", ") || "no change";
}

export function rowLines(columns: readonly ResultColumn[], found: RowChanges): string[] {
  const { rows, inserted, deleted, updated } = found;
  if (rows.length === 0) return [];
  const shown = rows.map(({ change, cells, before = [], changed = [] }) => [
    MARKERS[change],
    ...cells.map((cell, at) =>
      changed.includes(at)
        ? [before[at] ?? null, cell].map((each) => cellText(each, columns[at]?.type)).join(" → ")
        : cell,
    ),
  ]);
  const more = inserted + deleted + updated - rows.length;
  return [
    ...tableLines({ columns: [{ name: "", type: "string" }, ...columns], rows: shown }),
    ...(more > 0 ? [`… and ${numberText(more)} more`] : []),
  ];
}

/** In the form of Delta's change data feed: its names for the changes, and two rows for an update. */
function feedRows({ change, cells, before = [] }: ChangedRow): Cell[][] {
  if (change !== "updated") return [[change === "inserted" ? "insert" : "delete", ...cells]];
  return [
    ["update_preimage", ...before],
    ["update_postimage", ...cells],
  ];
}

export function rowsJson(
  columns: readonly ResultColumn[],
  { inserted, deleted, updated, rows }: RowChanges,
): object {
  return {
    ...{ inserted, deleted, updated },
    columns: ["_change_type", ...columns.map(({ name }) => name)],
    rows: rows.flatMap(feedRows),
    truncated: rows.length < inserted + deleted + updated,
  };
}
