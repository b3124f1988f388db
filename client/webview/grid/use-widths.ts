import { useMemo, useState } from "preact/hooks";
import type { ResultColumn } from "../../../server/protocol";
import { cellText } from "./cells";
import { cellBefore, type Rows } from "./rows";
import { clamp } from "./selection";

const SAMPLE_ROWS = 100;
const MIN_WIDTH = 48;
const MAX_AUTO_WIDTH = 340;
/** A wide last column pushes no other out of view. */
const MAX_LAST_WIDTH = 900;
/** Nor does a path that has only a few figures beside it. */
const FEW_COLUMNS = { count: 4, maxWidth: 640 };
/** The padding of a cell, and in a header the room for the sort arrow. */
const PADDING = 20;
const ARROW = 22;

interface Widths {
  readonly widths: readonly number[];
  readonly characterWidth: number;
  readonly resize: (column: number, width: number) => void;
}

/** Columns fit their first rows, and then keep their width, so that sorting and filtering shift nothing. */
export function useWidths(rows: Rows): Widths {
  const characterWidth = useMemo(measureCharacter, []);
  const known = useMemo(() => new Map<string, number>(), []);
  const [, setResizes] = useState(0);
  const keyOf = (column: ResultColumn | undefined): string => JSON.stringify(column);

  const widths = rows.columns.map((column, index) => {
    const width = known.get(keyOf(column)) ?? fittingWidth(rows, index, characterWidth);
    if (rows.at(0) !== undefined) known.set(keyOf(column), width);
    return width;
  });
  return {
    widths,
    characterWidth,
    resize(column, width) {
      known.set(keyOf(rows.columns[column]), Math.max(MIN_WIDTH, Math.round(width)));
      setResizes((resizes) => resizes + 1);
    },
  };
}

function fittingWidth(rows: Rows, column: number, characterWidth: number): number {
  const { name = "", type = "" } = rows.columns[column] ?? {};
  const lengths = Array.from({ length: SAMPLE_ROWS }, (_, row) => {
    const before = cellBefore(rows, row, column);
    const lead = before === undefined ? "" : `${cellText(before, type)} →  `;
    const cell = rows.at(row)?.[column];
    // NULL is drawn in a box, which takes a character more.
    return lead.length + cellText(cell ?? "", type).length + (cell === null ? "NULL ".length : 0);
  });
  const content = Math.max(...lengths, type.length * 0.8) * characterWidth;
  const width = Math.max(content, name.length * characterWidth + ARROW) + PADDING;
  const { length } = rows.columns;
  const most = length <= FEW_COLUMNS.count ? FEW_COLUMNS.maxWidth : MAX_AUTO_WIDTH;
  return Math.ceil(clamp(width, MIN_WIDTH, column === length - 1 ? MAX_LAST_WIDTH : most));
}

function measureCharacter(): number {
  const sample = document.createElement("span");
  sample.className = "ruler";
  sample.textContent = "0".repeat(100);
  document.body.append(sample);
  const { width } = sample.getBoundingClientRect();
  sample.remove();
  return width / 100;
}
