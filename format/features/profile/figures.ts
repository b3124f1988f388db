// What the profiles from statistics and from rows both make: figures, bins and the commonest values.
import { type DataType, type Scalar, isFloating, isIntegral } from "../../model/schema";
import { type Cell, compareScalars, scalarText, ticksPerSecond, truncateUpper } from "../../model/value";
import type { Bin, CommonValue, ProfileFigure } from "./types";

const BIN_COUNT = 20;
export const COMMON_VALUE_COUNT = 10;
/** The most characters of a text, or bytes of a binary value, that a profile holds. */
export const LONGEST_VALUE = 100;

function cellOf(type: DataType, value: Scalar): Cell {
  if (typeof value === "boolean") return value;
  const text = scalarText(type, value);
  const fitsJson = isFloating(type) ? Number.isFinite(value) : isIntegral(type) && type.kind !== "long";
  return fitsJson ? Number(text) : text;
}

/** Absent if the two bounds say nothing. */
export function countBetween(least: number, most: number): ProfileFigure<number> | undefined {
  if (least === most) return { exact: least };
  if (least === 0 && most === Infinity) return undefined;
  return { ...(least > 0 && { atLeast: least }), ...(most < Infinity && { atMost: most }) };
}

/** Undefined for a value that is short enough to keep whole. */
function startOf(value: Scalar): string | Uint8Array | undefined {
  if (value instanceof Uint8Array)
    return value.length > LONGEST_VALUE ? value.subarray(0, LONGEST_VALUE) : undefined;
  if (typeof value !== "string") return undefined;
  const start = Array.from(value.slice(0, 2 * LONGEST_VALUE))
    .slice(0, LONGEST_VALUE)
    .join("");
  return start === value ? undefined : start;
}

export function minimum(type: DataType, value: Scalar, isExact: boolean): ProfileFigure<Cell> {
  const start = startOf(value);
  return isExact && start === undefined
    ? { exact: cellOf(type, value) }
    : { atLeast: cellOf(type, start ?? value) };
}

export function maximum(type: DataType, value: Scalar, isExact: boolean): ProfileFigure<Cell> | undefined {
  const start = startOf(value);
  if (start === undefined) return isExact ? { exact: cellOf(type, value) } : { atMost: cellOf(type, value) };
  const raised = truncateUpper(value as typeof start, LONGEST_VALUE);
  if (raised === undefined) return undefined;
  return { atMost: cellOf(type, raised), ...(typeof start === "string" && { prefix: start }) };
}

export function commonest(type: DataType, counts: Iterable<readonly [Scalar, number]>): CommonValue[] {
  return [...counts]
    .filter(([, count]) => count > 0)
    .sort(([left, leftCount], [right, rightCount]) => rightCount - leftCount || compareScalars(left, right))
    .slice(0, COMMON_VALUE_COUNT)
    .map(([value, count]) => {
      const start = startOf(value);
      return { value: cellOf(type, start ?? value), ...(start !== undefined && { isCut: true }), count };
    });
}

/** Whether the type is a number or a time, whose histogram has bins. */
export function hasBins(type: DataType): boolean {
  return isIntegral(type) || isFloating(type) || /^(decimal|date|time)/.test(type.kind);
}

/** The statistics of such a column may be in either order, and its rows are compared only by their bytes. */
export function isCollated(type: DataType): boolean {
  return type.kind === "string" && type.collation !== undefined;
}

/** Where each of some bins of equal width starts. They cover `lower` to `upper`, which are finite. */
export function binStarts(type: DataType, lower: Scalar, upper: Scalar): Scalar[] {
  if (isFloating(type)) {
    // The distance between two doubles can overflow, and that between their twentieths cannot.
    const [from, to] = [Number(lower), Number(upper)];
    const width = to / BIN_COUNT - from / BIN_COUNT;
    const starts = Array.from(
      { length: BIN_COUNT },
      (_, bin) => from + width * (bin / 2) + width * (bin / 2),
    );
    const stored = starts.map((start) => {
      // Arithmetic leaves noise in the last digits, as in 0.6900000000000001.
      const tidy = Number(start.toPrecision(12));
      return type.kind === "float" ? Math.fround(start) : Math.abs(tidy - start) < width / 1e6 ? tidy : start;
    });
    return [from, ...new Set(stored.filter((start) => start > from && start < to))];
  }
  const [from, to] = [BigInt(lower as number | bigint), BigInt(upper as number | bigint)];
  const step = (to - from) / BigInt(BIN_COUNT);
  // Long bins of time are whole seconds wide, so that their edges do not gain stray fractions.
  const unit = type.kind.startsWith("time") && step > 100n * ticksPerSecond(type) ? ticksPerSecond(type) : 1n;
  const width = (step / unit + 1n) * unit;
  const starts = Array.from(
    { length: Number((to - from) / width) + 1 },
    (_, bin) => from + width * BigInt(bin),
  );
  return typeof lower === "number" ? starts.map(Number) : starts;
}

export function binsOf(
  type: DataType,
  starts: readonly Scalar[],
  upper: Scalar,
  counts: readonly number[],
): Bin[] {
  return starts.map((start, bin) => ({
    from: cellOf(type, start),
    to: cellOf(type, starts[bin + 1] ?? upper),
    count: counts[bin] ?? 0,
  }));
}
