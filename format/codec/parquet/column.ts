// One leaf column of a Parquet file, by slot, with its pages decoded as they are needed.
import { DecodeError, present, runDecoder } from "../../base/errors";
import type { Json } from "../../base/json";
import type { Page, Slots } from "./pages";

interface IndexedPage extends Page {
  readonly start: number;
  /** What decoding gave, or threw. */
  cached?: Slots | Error;
  isSeen?: boolean;
}

const NO_SLOTS: Slots = { levels: new Uint8Array(), repeats: new Uint8Array(), valueAt: () => undefined };

/** A page is cached only on its second use, so one pass over a large column holds one page at a time. */
export class Column {
  readonly slotCount: number = 0;
  private readonly pages: IndexedPage[] = [];
  /** The first slot of each row, and then the end. Absent when every row has one slot. */
  private rowStarts?: Int32Array;
  private start = 0;
  private slots = NO_SLOTS;

  constructor(pages: readonly Page[]) {
    for (const page of pages) {
      this.pages.push({ ...page, start: this.slotCount });
      this.slotCount += page.slotCount;
    }
  }

  /** Decodes and caches every page, so that damage shows now. A repeated column must be decoded this way. */
  decodeAll(rowCount: number): void {
    const all = this.pages.map((page) => (page.cached = page.decode()));
    const hasRepeats = all.some(({ repeats }) => repeats.includes(1));
    let rows = hasRepeats ? 0 : this.slotCount;
    if (hasRepeats) {
      const starts = new Int32Array(rowCount + 1).fill(this.slotCount);
      let slot = 0;
      for (const { repeats } of all)
        for (let at = 0; at < repeats.length; at++, slot++) if (repeats[at] === 0) starts[rows++] = slot;
      this.rowStarts = starts;
    }
    if (rows !== rowCount || this.firstSlot(0) !== 0)
      throw new DecodeError("a column does not have the file's rows");
  }

  /** The rows whose first slot has at least this definition level. */
  rowsAtLevel(minLevel: number): number[] {
    const rows: number[] = [];
    for (let slot = 0, row = 0; slot < this.slotCount; slot += this.slots.levels.length) {
      this.seek(slot);
      const { levels, uniformLevel = minLevel, repeats } = this.slots;
      if (uniformLevel < minLevel && this.rowStarts === undefined) {
        row += levels.length;
        continue;
      }
      const isRepeated = repeats.length > 0;
      for (let at = 0; at < levels.length; at++) {
        if (isRepeated && repeats[at] !== 0) continue;
        if ((levels[at] ?? 0) >= minLevel) rows.push(row);
        row++;
      }
    }
    return rows;
  }

  firstSlot(row: number): number {
    return this.rowStarts === undefined ? row : (this.rowStarts[row] ?? 0);
  }

  levelAt(slot: number): number {
    this.seek(slot);
    return this.slots.levels[slot - this.start] ?? 0;
  }

  valueAt(slot: number): Json | undefined {
    this.seek(slot);
    return this.slots.valueAt(slot - this.start);
  }

  private seek(slot: number): void {
    if (slot >= this.start && slot < this.start + this.slots.levels.length) return;
    let [low, high] = [0, this.pages.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.pages[middle]?.start ?? 0) <= slot) low = middle;
      else high = middle - 1;
    }
    const page = present(this.pages[low], "a page");
    if (page.cached instanceof Error) throw page.cached;
    try {
      this.slots = page.cached ?? runDecoder(() => page.decode());
    } catch (error) {
      page.cached = error as Error;
      throw error;
    }
    if (page.isSeen === true) page.cached = this.slots;
    page.isSeen = true;
    this.start = page.start;
  }
}
