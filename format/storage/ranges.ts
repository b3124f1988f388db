import type { ByteRange } from "./storage";

const endOf = ({ offset, length }: ByteRange): number => offset + length;

/** Sorts the ranges, and merges those that lie within `gap` bytes of each other. */
export function mergeRanges(ranges: readonly ByteRange[], gap = 0): ByteRange[] {
  const merged: ByteRange[] = [];
  for (const range of ranges.filter(({ length }) => length > 0).sort((a, b) => a.offset - b.offset)) {
    const last = merged.at(-1);
    if (last === undefined || range.offset > endOf(last) + gap) merged.push(range);
    else merged[merged.length - 1] = { ...last, length: Math.max(endOf(last), endOf(range)) - last.offset };
  }
  return merged;
}

/** The bytes of `wanted` that are not in `held`. */
export function missingRanges(wanted: readonly ByteRange[], held: readonly ByteRange[]): ByteRange[] {
  const have = mergeRanges(held);
  return mergeRanges(wanted).flatMap((range) => {
    const missing: ByteRange[] = [];
    let offset = range.offset;
    for (const piece of have) {
      if (endOf(piece) <= offset || piece.offset >= endOf(range)) continue;
      missing.push({ offset, length: piece.offset - offset });
      offset = endOf(piece);
    }
    return [...missing, { offset, length: endOf(range) - offset }].filter(({ length }) => length > 0);
  });
}

export function splitRange(range: ByteRange, most: number): ByteRange[] {
  return Array.from({ length: Math.ceil(range.length / most) }, (_, index) => ({
    offset: range.offset + index * most,
    length: Math.min(most, range.length - index * most),
  }));
}

/** The part of a range that lies inside a file. */
export function clampRange(range: ByteRange, size: number): ByteRange {
  const offset = Math.min(size, Math.max(0, range.offset));
  return { offset, length: Math.max(0, Math.min(size, endOf(range)) - offset) };
}
