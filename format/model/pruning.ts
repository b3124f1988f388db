import type { FieldTest, Predicate } from "./predicate";
import type { Scalar } from "./schema";
import { compareScalars } from "./value";

/** What is known about one field over a set of rows. A flag that is unknown must be true, and such a bound absent. */
export interface FieldRange {
  readonly mayHaveNull: boolean;
  readonly mayHaveNaN: boolean;
  /** Whether there may be values other than null and NaN. The bounds cover only those. */
  readonly mayHaveValues: boolean;
  /** A bound may be truncated, so it need not be a value that occurs. */
  readonly lower?: Scalar;
  readonly upper?: Scalar;
}

/** The range of rows that all hold one value, as in a partition. */
export function rangeOfValue(value: Scalar | null): FieldRange {
  if (value === null || Number.isNaN(value)) {
    return { mayHaveNull: value === null, mayHaveNaN: value !== null, mayHaveValues: false };
  }
  return { mayHaveNull: false, mayHaveNaN: false, mayHaveValues: true, lower: value, upper: value };
}

/** False only when no row can match. Comparisons are the engine's: NaN equals itself and is above all else. */
export function mightMatch(
  predicate: Predicate,
  rangeOf: (fieldId: number) => FieldRange | undefined,
): boolean {
  if ("terms" in predicate) {
    const decisive = predicate.op === "or";
    for (const term of predicate.terms) if (mightMatch(term, rangeOf) === decisive) return decisive;
    return !decisive;
  }
  const range = rangeOf(predicate.fieldId);
  if (range === undefined) return true;
  if (predicate.op === "is-null") return range.mayHaveNull;
  if (range.mayHaveNaN && mightMatchBetween(predicate, NaN, NaN)) return true;

  const { lower, upper } = range;
  const inverted = lower !== undefined && upper !== undefined && compareScalars(lower, upper) > 0;
  // Old writers let NaN into bounds, and then neither bound means anything.
  const areUseless = inverted || Number.isNaN(lower) || Number.isNaN(upper);
  // Bounds come first, because they rule out most files, and a range may look up its counts only when asked.
  return (areUseless || mightMatchBetween(predicate, lower, upper)) && range.mayHaveValues;
}

const lowerVersus = (lower: Scalar | undefined, value: Scalar): number =>
  lower === undefined ? -1 : compareScalars(lower, value);
const upperVersus = (upper: Scalar | undefined, value: Scalar): number =>
  upper === undefined ? 1 : compareScalars(upper, value);

function mightMatchBetween(test: FieldTest, lower: Scalar | undefined, upper: Scalar | undefined): boolean {
  switch (test.op) {
    case "is-null":
      return false;
    case "not-null":
      return true;
    case "<":
      return lowerVersus(lower, test.value) < 0;
    case "<=":
      return lowerVersus(lower, test.value) <= 0;
    case ">":
      return upperVersus(upper, test.value) > 0;
    case ">=":
      return upperVersus(upper, test.value) >= 0;
    case "in":
      return test.values.some((value) => lowerVersus(lower, value) <= 0 && upperVersus(upper, value) >= 0);
    case "not-in":
      // Equal bounds leave room for one value only, even if they were truncated.
      return !test.values.some((value) => lowerVersus(lower, value) === 0 && upperVersus(upper, value) === 0);
    case "starts-with":
      if (upperVersus(upper, test.prefix) < 0) return false;
      return (
        lowerVersus(lower, test.prefix) <= 0 || (typeof lower === "string" && lower.startsWith(test.prefix))
      );
  }
}
