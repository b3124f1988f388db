// Changed rows, for a terminal and as JSON.
import type { ChangedRow, ChangedRows } from "../../format/common/diff/types";
import { numberText } from "../../format/base/display";
import type { ResultColumn } from "../../format/model/plan";
import type { Cell } from "../../format/model/value";
import { cellText, tableLines } from "./terminal";

type Counted = Omit<ChangedRows, "key" | "columns">;

const SIGNS = { inserted: "+", deleted: "-", updated: "~" };

export function countsText({ inserted, deleted, updated }: Counted): string {
  const parts = Object.entries({ updated, deleted, inserted }).filter(([, count]) => count > 0);
  return parts.map(([verb, count]) => `${numberText(count)} ${verb}`).join(", ") || "no change";
}

export function rowLines(columns: readonly ResultColumn[], found: Counted): string[] {
  const { rows, inserted, deleted, updated } = found;
  if (rows.length === 0) return [];
  const shown = rows.map(({ change, cells, before = [], changed = [] }) => [
    SIGNS[change],
    ...cells.map((cell, at) =>
      changed.includes(at) ? `${cellText(before[at] ?? null)} → ${cellText(cell)}` : cell,
    ),
  ]);
  const more = inserted + deleted + updated - rows.length;
  return [
    ...tableLines({ columns: [{ name: "", type: "string" }, ...columns], rows: shown }),
    ...(more > 0 ? [`… and ${numberText(more)} more`] : []),
  ];
}

/** With the names and the two rows for an update that Delta's change feed has. */
function feedRows({ change, cells, before = [] }: ChangedRow): Cell[][] {
  if (change !== "updated") return [[change === "inserted" ? "insert" : "delete", ...cells]];
  return [
    ["update_preimage", ...before],
    ["update_postimage", ...cells],
  ];
}

export function rowsJson(
  columns: readonly ResultColumn[],
  { inserted, deleted, updated, rows }: Counted,
): object {
  return {
    ...{ inserted, deleted, updated },
    columns: ["_change_type", ...columns.map(({ name }) => name)],
    rows: rows.flatMap(feedRows),
    truncated: rows.length < inserted + deleted + updated,
  };
}
