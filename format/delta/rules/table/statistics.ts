import { groupBy } from "../../../base/collections";
import { countText } from "../../../base/display";
import { type JsonObject, isObject } from "../../../base/json";
import { quoted } from "../../../model/finding";
import { type ResolvedField, type Scalar, allFields, isRepeated, nameOf } from "../../../model/schema";
import { compareScalars } from "../../../model/value";
import type { LogFile, TableMetadata } from "../../log/actions";
import { physicalName } from "../../log/schema";
import { statisticAt } from "../../log/values";
import { columnRange } from "../../scan/skipping";
import { embeddedObject } from "./definition";

/** Finds the columns that a file's statistics may speak of, without walking a wide schema once for each file. */
export function describedColumns(metadata: TableMetadata): (statistics: JsonObject) => ResolvedField[] {
  const described = allFields(
    metadata.fields.filter((field) => !metadata.partitionFields.includes(field)),
  ).filter((placed) => placed.field.type.kind !== "struct" && !isRepeated(placed));
  const byTop = groupBy(described, ({ field, ancestors }) =>
    physicalName(ancestors[0] ?? field, metadata.mapping),
  );
  return ({ minValues, maxValues, nullCount }) => {
    const names = [minValues, maxValues, nullCount].flatMap((section) =>
      isObject(section) ? Object.keys(section) : [],
    );
    return [...new Set(names)].flatMap((name) => byTop.get(name) ?? []);
  };
}

/** `upper` is from `columnRange`, which makes a string's bound exclusive: above all that start with the maximum. */
export function isAbove(value: Scalar, upper: Scalar): boolean {
  return compareScalars(value, upper) > (typeof upper === "string" ? -1 : 0);
}

/** Gives the first contradiction within a file's statistics, as the rest of a sentence about them. */
export function statisticsChecker(
  metadata: TableMetadata | undefined,
): (file: LogFile) => string | undefined {
  const columnsOf = metadata && describedColumns(metadata);
  return ({ native: { stats, stats_parsed: parsed }, vector }) => {
    const statistics = (stats ?? "") === "" ? (isObject(parsed) ? parsed : {}) : embeddedObject(stats);
    if (statistics === undefined) return "are not a string that holds a JSON object";
    const { numRecords } = statistics;
    if (vector !== undefined && typeof numRecords !== "number")
      return "lack numRecords, which a file with a deletion vector must have";
    if (vector !== undefined && typeof numRecords === "number" && numRecords < vector.cardinality)
      return `give ${countText(numRecords, "row")}, and its deletion vector deletes ${vector.cardinality}`;
    for (const column of columnsOf?.(statistics) ?? []) {
      const fault = metadata && columnFault(statistics, column, metadata);
      if (fault !== undefined) return fault;
    }
    return undefined;
  };
}

function columnFault(
  statistics: JsonObject,
  column: ResolvedField,
  metadata: TableMetadata,
): string | undefined {
  const [nulls, rows] = [statisticAt(statistics.nullCount, column, metadata), statistics.numRecords];
  if (typeof nulls === "number" && typeof rows === "number" && nulls > rows)
    return `give ${quoted(nameOf(column))} ${countText(nulls, "null")} in ${countText(rows, "row")}`;
  const { lower, upper } = columnRange(statistics, column, metadata);
  if (lower === undefined || upper === undefined || Number.isNaN(lower) || !isAbove(lower, upper))
    return undefined;
  return `give ${quoted(nameOf(column))} a minimum above its maximum`;
}
