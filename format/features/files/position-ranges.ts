// A deletion vector as ranges. Its positions are never listed one by one: a few bytes can hold billions.
import type { RoaringBitmap32 } from "roaring-wasm";
import { numberText } from "../../base/display";
import { checkedBitmaps } from "../../codec/puffin/deletion-vector";

const MAX_RANGES = 1000;

export interface VectorRanges {
  /** Counted in the bitmap, whatever the file's properties claim. */
  readonly cardinality: bigint;
  /** Such as `0-4, 7`. After very many ranges it says how many positions are left. */
  readonly text: string;
}

/** Each run's first and last value. Within a run, value minus rank is constant, so bisection finds its end. */
function* runsOf(bitmap: RoaringBitmap32): Generator<readonly [number, number]> {
  const { size } = bitmap;
  for (let rank = 0; rank < size;) {
    const first = bitmap.at(rank) ?? 0;
    let [inside, outside] = [rank, bitmap.has(first + 1) ? size : rank + 1];
    while (outside - inside > 1) {
      const middle = Math.floor((inside + outside) / 2);
      if (bitmap.at(middle) === first + middle - rank) inside = middle;
      else outside = middle;
    }
    yield [first, first + inside - rank];
    rank = outside;
  }
}

/** Loads the bitmap library. The reader takes what `unframeVector` returns, and throws a `DecodeError`. */
export async function loadRangeReader(): Promise<(body: Buffer) => VectorRanges> {
  const { RoaringBitmap32 } = await import("roaring-wasm");
  return (body) => {
    const ranges: [first: bigint, last: bigint][] = [];
    let cardinality = 0n;
    for (const stored of checkedBitmaps(body)) {
      const high = BigInt(stored.high) << 32n;
      const bitmap = RoaringBitmap32.deserialize(stored.bytes, "portable");
      try {
        for (const [first, last] of runsOf(bitmap)) {
          const previous = ranges.at(-1);
          if (previous?.[1] === high + BigInt(first) - 1n) previous[1] = high + BigInt(last);
          else if (ranges.length < MAX_RANGES) ranges.push([high + BigInt(first), high + BigInt(last)]);
          else break;
        }
        cardinality += BigInt(bitmap.size);
      } finally {
        bitmap.dispose();
      }
    }
    const unlisted = ranges.reduce((rest, [first, last]) => rest - (last - first + 1n), cardinality);
    const listed = ranges
      .map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`))
      .join(", ");
    return { cardinality, text: unlisted === 0n ? listed : `${listed} and ${numberText(unlisted)} more` };
  };
}
