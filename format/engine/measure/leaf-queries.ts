// The aggregates that measure one leaf: a first scan finds its counts and range, which plan the second.
import { DuckDBListValue, DuckDBMapValue, type DuckDBValue } from "@duckdb/node-api";
import { type DataType, type Scalar, isFloating } from "../../model/schema";
import { literal } from "../../sql/duckdb/sql-text";
import { scalarFromEngine } from "../session/values";

/** Up to about this many distinct texts, each is counted. Beyond it, a sketch picks those to count. */
const MOST_LISTED = 5000;
/** About how many distinct values an estimate is made from, which gives it a standard error under 0.5%. */
const SAMPLED = 50_000;

export interface MeasureChoices {
  readonly hasBins: (type: DataType) => boolean;
  readonly binStarts: (type: DataType, lower: Scalar, upper: Scalar) => Scalar[];
  readonly frequentCount: number;
  /** A frequent text that is longer than this comes back as its start, followed by a hash. */
  readonly longestValue: number;
}

export interface LeafMeasures {
  /** The rows, or under a list or a map its elements. */
  readonly total: number;
  readonly nulls: number;
  readonly nans: number;
  /** Absent for a type whose values cannot be compared, which has none of what follows. */
  readonly distinct?: { readonly count: number; readonly isExact: boolean };
  /** These leave out NaN. */
  readonly lower?: Scalar;
  readonly upper?: Scalar;
  /** These leave out infinities too. */
  readonly bins?: {
    readonly starts: readonly Scalar[];
    readonly upper: Scalar;
    readonly counts: readonly number[];
  };
  readonly frequent?: {
    /** Each count is exact. Unless `isComplete`, only values that are likely to be frequent are here. */
    readonly counts: readonly (readonly [Scalar, number])[];
    readonly isComplete: boolean;
    readonly averageCount: number;
  };
}

/** SQL aggregates by name, and their results by the same names. */
export type Aggregates = Readonly<Record<string, string | undefined>>;
export type Results = Readonly<Record<string, DuckDBValue | undefined>>;

export interface Leaf {
  readonly id: number;
  readonly type: DataType;
  readonly sql: string;
}

const scalarOf = (value: DuckDBValue | undefined): Scalar | undefined =>
  scalarFromEngine(value ?? null) ?? undefined;
const isComparable = ({ kind }: DataType): boolean => !["variant", "geometry", "geography"].includes(kind);
const isListed = ({ kind }: DataType): boolean => kind === "string" || kind === "boolean";

function countsIn(histogram: DuckDBValue | undefined): [Scalar, number][] {
  const entries = histogram instanceof DuckDBMapValue ? histogram.entries : [];
  return entries.map(({ key, value }) => [key as Scalar, Number(value)]);
}

/** What stands for a value in a hash table. It is short, so that memory depends only on how many values there are. */
function keySql({ type, sql }: Leaf, { longestValue }: MeasureChoices): string {
  if (type.kind === "binary") return `md5(${sql})`;
  if (type.kind !== "string") return sql;
  return `CASE WHEN length(${sql}) > ${longestValue} THEN left(${sql}, ${longestValue}) || md5(${sql}) ELSE ${sql} END`;
}

// These use CASE and not FILTER, for which DuckDB copies every input column once for each aggregate.
export function firstAggregates(leaf: Leaf, choices: MeasureChoices): Aggregates {
  const { type, sql } = leaf;
  const counts = { total: "count(*)", values: `count(${sql})` };
  if (!isComparable(type)) return counts;
  const key = keySql(leaf, choices);
  const ordered = isFloating(type) ? `CASE WHEN NOT isnan(${sql}) THEN ${sql} END` : sql;
  const finite = `CASE WHEN isfinite(${sql}) THEN ${sql} END`;
  return {
    ...counts,
    lower: `min(${ordered})`,
    upper: `max(${ordered})`,
    roughly: `approx_count_distinct(${sql})`,
    ...(isFloating(type) && {
      ordered: `count(${ordered})`,
      finiteLower: `min(${finite})`,
      finiteUpper: `max(${finite})`,
    }),
    likely: type.kind === "string" ? `approx_top_k(${key}, ${4 * choices.frequentCount})` : undefined,
  };
}

/** A binary search for the bin of a value. Comparisons are exact for every type, where a division would round. */
function binSql(leaf: Leaf, starts: readonly Scalar[], first = 0, end = starts.length): string {
  if (end - first === 1) return String(first);
  const middle = Math.floor((first + end) / 2);
  const [below, above] = [binSql(leaf, starts, first, middle), binSql(leaf, starts, middle, end)];
  return `CASE WHEN ${leaf.sql} < ${literal(leaf.type, starts[middle] ?? null)} THEN ${below} ELSE ${above} END`;
}

interface SecondScan {
  readonly aggregates: Aggregates;
  readonly measures: (results: Results) => LeafMeasures;
}

/** Distinct values are counted exactly up to about `mostDistinct`, and beyond that from a sample of their hashes. */
export function secondScan(
  leaf: Leaf,
  first: Results,
  choices: MeasureChoices,
  mostDistinct: number,
): SecondScan {
  const { type, sql } = leaf;
  const [total, values] = [Number(first.total), Number(first.values)];
  const counts = { total, nulls: total - values, nans: values - Number(first.ordered ?? values) };
  if (!isComparable(type)) return { aggregates: {}, measures: () => counts };

  const key = keySql(leaf, choices);
  const roughly = Math.min(values, Number(first.roughly));
  const isComplete = isListed(type) && roughly <= MOST_LISTED;
  const stride = roughly <= mostDistinct ? 1 : Math.floor(roughly / SAMPLED);
  const sampled =
    stride === 1
      ? key
      : `CASE WHEN ${sql} IS NOT NULL AND hash(${sql}) % ${stride} = 0 THEN hash(${sql}) END`;
  const likely =
    first.likely instanceof DuckDBListValue
      ? first.likely.items.map((item) => literal(type, item as string))
      : [];
  const frequent = isComplete
    ? key
    : likely.length > 0
      ? `CASE WHEN ${key} IN (${likely.join(", ")}) THEN ${key} END`
      : undefined;

  const [from, to] = (
    isFloating(type) ? [first.finiteLower, first.finiteUpper] : [first.lower, first.upper]
  ).map(scalarOf);
  const range =
    choices.hasBins(type) && from !== undefined && to !== undefined
      ? { starts: choices.binStarts(type, from, to), upper: to }
      : undefined;
  const isBinned = isFloating(type) ? `isfinite(${sql})` : `${sql} IS NOT NULL`;
  return {
    aggregates: {
      distinct: isComplete ? undefined : `count(DISTINCT ${sampled})`,
      frequent: frequent && `histogram(${frequent})`,
      bins: range && `histogram(CASE WHEN ${isBinned} THEN ${binSql(leaf, range.starts)} END)`,
    },
    measures(second) {
      const listed = countsIn(second.frequent);
      const count = isComplete ? listed.length : Math.min(values, Number(second.distinct) * stride);
      const bins = new Map(countsIn(second.bins));
      return {
        ...counts,
        distinct: { count, isExact: stride === 1 },
        lower: scalarOf(first.lower),
        upper: scalarOf(first.upper),
        bins: range && { ...range, counts: range.starts.map((_, bin) => bins.get(bin) ?? 0) },
        frequent: { counts: listed, isComplete, averageCount: values / count },
      };
    },
  };
}
