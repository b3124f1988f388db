import type { TableRule } from "../../common/lint/table-rule";
import type { CurrentTable } from "./table/current";
import { fileText } from "./table/state";
import { statisticsChecker } from "./table/statistics";

export const statsInvalid: TableRule<CurrentTable> = {
  code: "delta-stats-invalid",
  severity: "warning",
  depth: "files",
  explanation:
    "Engines skip files and count rows by their statistics. Those of a live file must be JSON, with no minimum " +
    "above its maximum and no more nulls than rows. A file with a deletion vector must record `numRecords`, and " +
    "no fewer than the vector deletes. Other files need no statistics.",

  *check({ sites, files, metadata }) {
    const faultOf = statisticsChecker(metadata);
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
