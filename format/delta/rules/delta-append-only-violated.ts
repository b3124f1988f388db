import type { TableRule } from "../../common/lint/table-rule";
import type { CurrentTable } from "./table/current";
import { isActiveIn } from "./table/definition";

export const appendOnlyViolated: TableRule<CurrentTable> = {
  code: "delta-append-only-violated",
  severity: "warning",
  depth: "files",
  explanation:
    "While `delta.appendOnly` is on, no commit may remove data. Compaction, whose removals have `dataChange` " +
    "false, is allowed, and so is a commit that turns the property on or off.",

  *check({ sites, commits }) {
    for (const { firstDataRemove, before, after } of commits) {
      if (firstDataRemove === undefined) continue;
      if (![before, after].every((summary) => isActiveIn(summary, "appendOnly"))) continue;
      yield {
        ...sites.of(firstDataRemove, "dataChange"),
        message: `Version ${after.version} removes data from an append-only table. Streaming readers fail on it, or miss the change. Find the writer that ignores "delta.appendOnly", and restore version ${after.version - 1} if the rows should have stayed.`,
      };
    }
  },
};
