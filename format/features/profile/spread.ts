// A histogram from files' ranges alone, on the assumption that each file's values are spread evenly over its range.

/** Past this many ranges they are merged into `MERGED_RANGES`, so that memory does not grow with the files. */
const MOST_RANGES = 4096;
const MERGED_RANGES = 512;
/** Ranges say little about a distribution once the average one covers more than this share of the whole. */
const WIDEST_SHARE = 0.25;

interface Range {
  readonly from: number;
  readonly to: number;
  readonly count: number;
}

/** The counts in `bins` bins of equal width. It takes the same time for a range however many bins that covers. */
function countsInBins(ranges: readonly Range[], start: number, width: number, bins: number): number[] {
  const counts = new Array<number>(bins).fill(0);
  const rateChanges = new Array<number>(bins + 1).fill(0);
  const add = (list: number[], at: number, amount: number): void =>
    void (list[at] = (list[at] ?? 0) + amount);
  const placeOf = (value: number): number => Math.min(bins, Math.max(0, (value - start) / width || 0));
  for (const { from, to, count } of ranges) {
    const [left, right] = [placeOf(from), placeOf(to)];
    const [first, last] = [Math.min(bins - 1, Math.floor(left)), Math.min(bins - 1, Math.floor(right))];
    if (first === last) {
      add(counts, first, count);
      continue;
    }
    const rate = count / (right - left);
    add(counts, first, rate * (first + 1 - left));
    add(counts, last, rate * (right - last));
    if (last === first + 1) continue;
    add(rateChanges, first + 1, rate);
    add(rateChanges, last, -rate);
  }
  let rate = 0;
  return counts.map((count, bin) => Math.max(0, count + (rate += rateChanges[bin] ?? 0)));
}

export class Spread {
  private ranges: Range[] = [];
  private lowest = Infinity;
  private highest = -Infinity;
  private count = 0;
  private weightedWidth = 0;

  add(range: Range): void {
    this.lowest = Math.min(this.lowest, range.from);
    this.highest = Math.max(this.highest, range.to);
    this.count += range.count;
    this.weightedWidth += range.count * (range.to - range.from);
    if (this.ranges.push(range) < MOST_RANGES) return;
    const width = (this.highest - this.lowest) / MERGED_RANGES;
    this.ranges = countsInBins(this.ranges, this.lowest, width, MERGED_RANGES).map((count, bin) => ({
      from: this.lowest + width * bin,
      to: this.lowest + width * (bin + 1),
      count,
    }));
  }

  /** Whether the ranges are finite, and narrow enough to show a shape. */
  get isInformative(): boolean {
    const whole = this.highest - this.lowest;
    return whole > 0 && Number.isFinite(whole) && this.weightedWidth / this.count <= WIDEST_SHARE * whole;
  }

  /** The estimated counts in `bins` bins of this width, the first of which starts at the lowest value. */
  counts(width: number, bins: number): number[] {
    return countsInBins(this.ranges, this.lowest, width, bins).map(Math.round);
  }
}
