// Which rows and columns are in view. Virtual-list libraries keep a measurement for each row and give the
// page its true height, and tens of millions of rows allow neither.
import { clamp } from "./selection";

export const ROW_HEIGHT = 24;
export const HEADER_HEIGHT = 42;

/** Well under the tallest box that browsers lay out, which shrinks as the page is zoomed. */
const MAX_PIXELS = 4_000_000;

interface Scale {
  /** The height to give the scrolled content. */
  readonly height: number;
  /** How far down the rows the view can go, in true pixels. */
  readonly maxTop: number;
  /** True pixels for each pixel that the content is scrolled. */
  readonly ratio: number;
}

export function scaleOf(rows: number, viewHeight: number): Scale {
  const trueHeight = rows * ROW_HEIGHT;
  const height = Math.min(trueHeight, MAX_PIXELS);
  const maxTop = Math.max(0, trueHeight - viewHeight);
  return { height, maxTop, ratio: height === trueHeight ? 1 : maxTop / (height - viewHeight) };
}

export function rowsInView(top: number, viewHeight: number, rows: number): number[] {
  const first = Math.floor(top / ROW_HEIGHT);
  const end = Math.min(rows, Math.ceil((top + viewHeight) / ROW_HEIGHT));
  return Array.from({ length: end - first }, (_, step) => first + step);
}

export interface ColumnBox {
  readonly index: number;
  readonly left: number;
  readonly width: number;
}

export function columnBoxes(widths: readonly number[], start: number): ColumnBox[] {
  let right = start;
  return widths.map((width, index) => ({ index, left: (right += width) - width, width }));
}

/** Includes a margin, since the browser scrolls sideways before the grid hears of it. */
export function columnsInView(boxes: readonly ColumnBox[], left: number, viewWidth: number): ColumnBox[] {
  const margin = viewWidth / 2;
  return boxes.filter((box) => box.left + box.width > left - margin && box.left < left + viewWidth + margin);
}

/** The nearest offset at which a span is in view. The start of a span that does not fit wins. */
export function offsetShowing(offset: number, viewSize: number, start: number, size: number): number {
  return clamp(offset, Math.min(start, start + size - viewSize), start);
}
