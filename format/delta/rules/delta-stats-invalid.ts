import { type JsonObject, isObject } from "../../base/json";
import { countText } from "../../base/display";
import { quoted } from "../../model/finding";
import { type PlacedField, nameOf } from "../../model/schema";
import type { TableRule } from "../../common/lint/table-rule";
import type { LogFile, TableMetadata } from "../log/actions";
import { statisticAt } from "../log/values";
import { columnRange } from "../scan/skipping";
import type { CurrentTable } from "./table/current";
import { embeddedObject } from "./table/definition";
import { describedColumns, isAbove } from "./table/statistics";
import { fileText } from "./table/state";

export const statsInvalid: TableRule<CurrentTable> = {
  code: "delta-stats-invalid",
  severity: "warning",
  depth: "files",
  explanation:
    "Engines skip files and count rows by their statistics. Those of a live file must be JSON, with no minimum " +
    "above its maximum and no more nulls than rows. A file with a deletion vector must record `numRecords`, and " +
    "no fewer than the vector deletes. Other files need no statistics.",

  *check({ sites, files, metadata }) {
    const faultOf = statisticsJudge(metadata);
    for (const entry of files) {
      const fault = faultOf(entry.file);
      if (fault === undefined) continue;
      yield {
        ...sites.of(entry, "stats"),
        message: `The statistics of ${fileText(entry)} ${fault}. Engines may skip the file wrongly, miscount its rows or fail. Rewrite the file, or compute its statistics again.`,
      };
    }
  },
};

/** Gives the first contradiction within a file's statistics, as the rest of a sentence about them. */
export function statisticsJudge(metadata: TableMetadata | undefined): (file: LogFile) => string | undefined {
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
  column: PlacedField,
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
