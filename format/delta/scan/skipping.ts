// Data skipping: which files may hold a matching row, by partition values and statistics. Statistics are inexact.
import type { Json, JsonObject } from "../../base/json";
import { FIRST_AGREED_INSTANT, FIRST_GREGORIAN_DAY } from "../../codec/parquet/calendar";
import { type Predicate, isAnyRow } from "../../model/predicate";
import { type FieldRange, mightMatch, rangeOfValue } from "../../model/pruning";
import { type DataType, type ResolvedField, type Scalar, fieldById, isFloating } from "../../model/schema";
import { truncateUpper } from "../../model/value";
import type { LogFile, TableMetadata } from "../log/actions";
import { boundFromJson, partitionValue, roundedStatisticsOf, statisticAt, statisticsOf } from "../log/values";

/** Until 1973 some zones were offset by seconds, which writers dropped from the text. */
const LAST_ODD_OFFSET_MICROS = 94_694_400_000_000n;
const MINUTE_MICROS = 60_000_000n;

/** A text's maximum is a prefix, to which writers add a high character that is not always high enough. */
export function textPrefix(maximum: string): string {
  return maximum.replace(/[\x7f\ufffd\u{10ffff}]+$/u, "");
}

/** Widens a stored bound to allow for writers' errors. `direction` is -1 for a minimum and 1 for a maximum. */
export function widened(type: DataType, bound: Scalar | undefined, direction: -1 | 1): Scalar | undefined {
  if (typeof bound === "string") {
    if (direction < 0) return bound;
    // The maximum of a CHAR(n) may be of unpadded values, which can sort differently.
    if (type.kind === "string" && type.paddedLength !== undefined) return undefined;
    const prefix = textPrefix(bound);
    return truncateUpper(`${prefix}x`, Array.from(prefix).length);
  }
  // Spark 2 and checkpoints in its hybrid calendar store early bounds that are days away from the rows' values.
  const firstSafe =
    type.kind === "date"
      ? FIRST_GREGORIAN_DAY
      : type.kind === "timestamptz"
        ? FIRST_AGREED_INSTANT
        : undefined;
  if (firstSafe !== undefined && typeof bound === typeof firstSafe && Number(bound) < firstSafe)
    return direction < 0 ? undefined : firstSafe;
  // A column that is a double now may have been a float when this was written.
  if (typeof bound === "number" && type.kind === "double")
    return Math[direction < 0 ? "min" : "max"](bound, Math.fround(bound));
  if (typeof bound !== "bigint") return bound;
  // A decimal may have passed through a double, which keeps 15 digits.
  if (type.kind === "decimal")
    return bound + (BigInt(direction) * (bound < 0n ? -bound : bound)) / 10n ** 14n;
  if (type.kind === "long") return bound;
  // Timestamps are cut down to milliseconds.
  return (
    bound +
    (direction > 0 ? 1000n : 0n) +
    (bound < LAST_ODD_OFFSET_MICROS ? BigInt(direction) * MINUTE_MICROS : 0n)
  );
}

/** Whether a statistic is still exact after it has been parsed as a double. */
export function survivesRounding(type: DataType, statistic: Json | undefined): boolean {
  if (typeof statistic !== "number") return true;
  if (Object.is(statistic, -0)) return false;
  return isFloating(type)
    ? Number.isFinite(statistic)
    : type.kind !== "decimal" && Number.isSafeInteger(statistic);
}

export function columnRange(
  statistics: JsonObject,
  placed: ResolvedField,
  metadata: TableMetadata,
): FieldRange {
  const { type } = placed.field;
  const [nulls, lower, upper] = [statistics.nullCount, statistics.minValues, statistics.maxValues].map(
    (section) => statisticAt(section, placed, metadata),
  );
  // With a deletion vector, a null count is reliable only when it is zero or the number of rows.
  const isAllNull = typeof nulls === "number" && nulls > 0 && nulls === statistics.numRecords;
  return {
    // Writers differ on whether a member of a null struct is counted as null.
    mayHaveNull: nulls !== 0 || placed.ancestors.some(({ required }) => !required),
    mayHaveNaN: isFloating(type) && !isAllNull,
    mayHaveValues: !isAllNull,
    lower: widened(type, boundFromJson(type, lower), -1),
    upper: widened(type, boundFromJson(type, upper), 1),
  };
}

/** What the log says of each field of a file. Its statistics are parsed only if they are needed. */
export function rangesOf(
  file: LogFile,
  metadata: TableMetadata,
): (fieldId: number) => FieldRange | undefined {
  let rounded: JsonObject | undefined;
  let exact: JsonObject | undefined;
  return (fieldId) => {
    const placed = fieldById(metadata.fields, fieldId);
    if (placed === undefined) return undefined;
    if (metadata.partitionFields.includes(placed.field))
      return rangeOfValue(partitionValue(file, placed.field, metadata) ?? null);
    rounded ??= roundedStatisticsOf(file);
    const isExact = [rounded.minValues, rounded.maxValues].every((section) =>
      survivesRounding(placed.field.type, statisticAt(section, placed, metadata)),
    );
    return columnRange(isExact ? rounded : (exact ??= statisticsOf(file)), placed, metadata);
  };
}

export function fileMightMatch(file: LogFile, filter: Predicate, metadata: TableMetadata): boolean {
  return isAnyRow(filter) || mightMatch(filter, rangesOf(file, metadata));
}
