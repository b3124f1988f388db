import { countText } from "../../base/display";
import type { TableRule } from "../../common/lint/table-rule";
import { recordCount } from "../log/values";
import { isIntact } from "./table/data-files";
import type { ScannedTable } from "./table/rows";
import { fileText } from "./table/state";
import { statisticsChecker } from "./table/statistics";

const REMEDY = "Rewrite the file, or compute its statistics again.";

export const statsExcludeData: TableRule<ScannedTable> = {
  code: "delta-stats-exclude-data",
  severity: "warning",
  depth: "rows",
  explanation:
    "A file's statistics must cover its rows, or a filter skips the file and silently loses them. No undeleted " +
    "value other than NaN may lie below the minimum or above the maximum, and `numRecords` must be the footer's " +
    "row count. Writers cut timestamps to milliseconds and strings to a prefix, which is allowed for.",

  *check({ sites, dataFiles, metadata, violations }) {
    const faultOf = statisticsChecker(metadata);
    for (const { entry, rowCount = 0 } of dataFiles.filter(isIntact)) {
      // Statistics that contradict themselves have been reported.
      if (faultOf(entry.file) !== undefined) continue;
      const recorded = recordCount(entry.file) ?? rowCount;
      if (recorded === rowCount) continue;
      yield {
        ...sites.of(entry, "stats"),
        message: `${fileText(entry)} holds ${countText(rowCount, "row")}, and its statistics say ${recorded}. Engines that count from the log give a wrong total. ${REMEDY}`,
      };
    }
    for (const { entry, violation } of violations) {
      yield {
        ...sites.of(entry, "stats"),
        message: `${fileText(entry)} holds ${violation} in its statistics. A filter for that value skips the file, and loses rows. ${REMEDY}`,
      };
    }
  },
};
