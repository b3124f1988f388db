import type { TableRule } from "../../common/lint/table-rule";
import type { CurrentTable } from "./table/current";
import { fileText } from "./table/state";

export const removeUnmatched: TableRule<CurrentTable> = {
  code: "delta-remove-unmatched",
  severity: "warning",
  depth: "files",
  explanation:
    "A `remove` takes effect only if its path and deletion vector are those of a live file. One that differs from " +
    "a live file only in its vector, its escaping or its absolute form was meant for that file, and missed.",

  *check({ sites, commits, duplicates }) {
    for (const { remove, live } of commits.flatMap(({ unmatchedRemoves }) => unmatchedRemoves)) {
      // If the file is now in the table twice, `delta-duplicate-live-file` reports it as an error.
      if (duplicates.has(live.file.location)) continue;
      const isSamePath = remove.name === live.name;
      yield {
        ...sites.of(remove, "path"),
        message: `This removes ${fileText(remove)}, but the live file ${isSamePath ? "has another deletion vector" : `is spelled ${fileText(live)}`}. Engines may keep its rows. If they should go, remove the file exactly as it was added.`,
      };
    }
  },
};
