// Adds up one column's statistics over a version's files. Every count is kept as the least and the most that it can
// be, so that missing statistics and deletes widen a figure and never falsify it.
import { type ResolvedField, type Scalar, isFloating, isIntegral } from "../../model/schema";
import type { ColumnStatistics } from "../../model/statistics";
import { type Cell, compareScalars } from "../../model/value";
import { binStarts, binsOf, commonest, countBetween, hasBins, isCollated, maximum, minimum } from "./figures";
import { Spread } from "./spread";
import type { ColumnProfile, ProfileFigure, Histogram } from "./types";

const MOST_LISTED_VALUES = 10_000;

/** How many of a file's rows there are, before and after deletes. `stored` is infinite if it is not known. */
export interface FileRows {
  readonly stored: number;
  readonly leastLive: number;
  readonly mostLive: number;
}

/** The lowest or highest bound so far, and whether a live row is known to hold it. */
interface Extreme {
  readonly value: Scalar;
  readonly isExact: boolean;
  readonly prefix?: string;
}

/** The fewest live rows that have a property, given that `least` of the stored rows have it. */
function leastLive({ stored, leastLive }: FileRows, least: number): number {
  return stored === Infinity ? 0 : Math.max(0, least - (stored - leastLive));
}

function further(known: Extreme | undefined, next: Extreme, direction: 1 | -1): Extreme {
  const order = known === undefined ? 1 : direction * compareScalars(next.value, known.value);
  return known === undefined || order > 0 || (order === 0 && next.isExact) ? next : known;
}

function statisticsOfConstant(value: Scalar | null, rows: number): ColumnStatistics {
  if (value === null) return { nulls: rows, nans: 0 };
  return Number.isNaN(value) ? { nulls: 0, nans: rows } : { nulls: 0, nans: 0, lower: value, upper: value };
}

export class ColumnTotals {
  private readonly nulls = { least: 0, most: 0 };
  private readonly nans = { least: 0, most: 0 };
  /** The most values that are not null. */
  private mostValues = 0;
  private lowest: Extreme | undefined;
  private highest: Extreme | undefined;
  private isBounded = true;
  /** While every file holds one value: for each, the least and the most rows that have it. */
  private listed: Map<Scalar, { least: number; most: number }> | undefined = new Map();
  private readonly spread: Spread | undefined;
  private readonly isInOptionalStruct: boolean;
  private hasNullCounts = true;

  constructor(readonly leaf: ResolvedField) {
    this.spread = hasBins(leaf.field.type) ? new Spread() : undefined;
    this.isInOptionalStruct = leaf.ancestors.some(({ required }) => !required);
  }

  /** Whether every file has a null count, and bounds if it has values. */
  get isComplete(): boolean {
    return this.hasNullCounts && this.isBounded;
  }

  add(rows: FileRows, given: ColumnStatistics): void {
    const { type, required } = this.leaf.field;
    const { stored, mostLive } = rows;
    const { constant } = given;
    const statistics = constant === undefined ? given : statisticsOfConstant(constant, stored);
    const valid = (count: number | undefined): number | undefined =>
      count !== undefined && count >= 0 && count <= stored ? count : undefined;

    const nulls = valid(statistics.nulls) ?? (required && this.leaf.ancestors.length === 0 ? 0 : undefined);
    const isCounted = nulls !== undefined && (constant !== undefined || !this.isInOptionalStruct);
    const [leastNulls, mostNulls] = [nulls ?? 0, isCounted ? nulls : stored];
    const notNull = leastNulls === stored ? 0 : stored - leastNulls;
    const nans = isFloating(type) ? valid(statistics.nans) : 0;
    const [leastNans, mostNans] = [nans ?? 0, nans ?? notNull];
    this.hasNullCounts &&= nulls !== undefined;
    this.nulls.least += leastLive(rows, leastNulls);
    this.nulls.most += Math.min(mostNulls, mostLive);
    this.nans.least += leastLive(rows, leastNans);
    this.nans.most += Math.min(mostNans, mostLive);
    this.mostValues += Math.min(notNull, mostLive);
    if (mostNans > 0) this.listed = undefined;
    if (notNull > leastNans)
      this.addValues(
        rows,
        statistics,
        leastLive(rows, stored - mostNulls - mostNans),
        Math.min(notNull - leastNans, mostLive),
      );
  }

  /** The file has from `least` to `most` live values that are neither null nor NaN. */
  private addValues(rows: FileRows, statistics: ColumnStatistics, least: number, most: number): void {
    const { lower, upper, isTight = false, upperPrefix } = statistics;
    // Old writers let NaN into bounds, and then neither bound means anything.
    const order =
      lower === undefined || upper === undefined || Number.isNaN(upper) ? 1 : compareScalars(lower, upper);
    if (lower === undefined || upper === undefined || order > 0) {
      this.isBounded = false;
      return;
    }
    const isExact = (order === 0 && least > 0) || (isTight && rows.leastLive === rows.stored);
    this.lowest = further(this.lowest, { value: lower, isExact }, -1);
    this.highest = further(this.highest, { value: upper, isExact, prefix: upperPrefix }, 1);
    // A whole number takes up the space until the next one, so that a bin gets the rows of its last value.
    const reach = order === 0 || isFloating(this.leaf.field.type) ? 0 : 1;
    this.spread?.add({ from: Number(lower), to: Number(upper) + reach, count: most });

    if (order !== 0 || lower instanceof Uint8Array || this.listed?.size === MOST_LISTED_VALUES)
      this.listed = undefined;
    const known = this.listed?.get(lower);
    this.listed?.set(lower, { least: least + (known?.least ?? 0), most: most + (known?.most ?? 0) });
  }

  private range(): Pick<ColumnProfile, "min" | "max"> {
    const { lowest, highest } = this;
    const { type } = this.leaf.field;
    if (lowest === undefined || highest === undefined) return { min: { exact: null }, max: { exact: null } };
    const max: ProfileFigure<Cell> | undefined = maximum(type, highest.value, highest.isExact);
    const prefix = max?.prefix ?? highest.prefix;
    return {
      min: minimum(type, lowest.value, lowest.isExact),
      max: prefix === undefined ? max : max && { ...max, prefix },
    };
  }

  private distinct(): ProfileFigure<number> | undefined {
    const { listed, lowest, highest } = this;
    if (listed !== undefined)
      return countBetween([...listed.values()].filter(({ least }) => least > 0).length, listed.size);
    const { type } = this.leaf.field;
    if (lowest === undefined || highest === undefined || !(isIntegral(type) || type.kind === "date"))
      return undefined;
    const span =
      Number(BigInt(highest.value as number | bigint) - BigInt(lowest.value as number | bigint)) + 1;
    // A bound that is near the number of rows tells nothing.
    return 2 * span <= this.mostValues ? { atMost: span } : undefined;
  }

  private histogram(): Histogram | undefined {
    const { listed, lowest, highest, spread } = this;
    const { type } = this.leaf.field;
    if (lowest === undefined || highest === undefined || this.mostValues === Infinity) return undefined;
    if (spread === undefined) {
      if (listed === undefined) return undefined;
      const values = commonest(
        type,
        Array.from(listed, ([value, { most }]) => [value, most]),
      );
      return {
        kind: "values",
        isEstimate: [...listed.values()].some(({ least, most }) => least < most),
        values,
      };
    }
    if (!spread.isInformative) return undefined;
    const starts = binStarts(type, lowest.value, highest.value);
    const width = Number(starts[1] ?? highest.value) - Number(lowest.value);
    return {
      kind: "bins",
      isEstimate: true,
      bins: binsOf(type, starts, highest.value, spread.counts(width, starts.length)),
    };
  }

  /** `sketched` is an estimate of the distinct values, and `mostRows` the most rows that the version can have. */
  figures(sketched: number | undefined, mostRows: number): Omit<ColumnProfile, "name" | "type"> {
    const { type } = this.leaf.field;
    // That a count is no more than the rows or values that it counts goes without saying.
    const countOf = ({ least, most }: typeof this.nulls, among: number): ProfileFigure<number> | undefined =>
      countBetween(least, least < most && most >= among ? Infinity : most);
    const isOrdered = this.isBounded && !isCollated(type);
    const proved = isOrdered ? this.distinct() : undefined;
    const isProved = sketched === undefined || proved?.exact !== undefined;
    return {
      nulls: countOf(this.nulls, mostRows),
      nans: isFloating(type) ? countOf(this.nans, this.mostValues) : undefined,
      distinct: isProved ? proved : { estimate: Math.min(sketched, proved?.atMost ?? this.mostValues) },
      ...(isOrdered && { ...this.range(), histogram: this.histogram() }),
    };
  }
}
