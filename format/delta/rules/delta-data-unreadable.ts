import { groupBy } from "../../base/collections";
import { present } from "../../base/errors";
import type { TableRule } from "../../common/lint/table-rule";
import { othersText } from "./table/current";
import type { ScannedTable } from "./table/rows";

export const dataUnreadable: TableRule<ScannedTable> = {
  code: "delta-data-unreadable",
  severity: "error",
  depth: "rows",
  explanation:
    "Every value of a live data file must decode, and be readable as the table's type for its column. Text must " +
    "be valid UTF-8. Columns that have since been dropped are not read.",

  *check({ sites, unreadable }) {
    // A writer's bug often affects all of its files, so equal errors are reported once.
    const alike = groupBy(unreadable, ({ entry, error }) => error.message.replace(entry.file.location, ""));
    for (const files of alike.values()) {
      const { entry, error } = present(files[0], "a file");
      yield {
        ...sites.of(entry, "path"),
        message: `The data file ${error.message}${othersText(files)} Queries that read it fail. ${error.remedy}`,
      };
    }
  },
};
