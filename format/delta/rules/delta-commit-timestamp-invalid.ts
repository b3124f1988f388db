import { instantText } from "../../base/display";
import type { TableRule } from "../../common/lint/table-rule";
import type { CurrentTable } from "./table/current";
import { isActiveIn } from "./table/definition";

export const commitTimestampInvalid: TableRule<CurrentTable> = {
  code: "delta-commit-timestamp-invalid",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "With in-commit timestamps on, each commit must start with a `commitInfo` that holds `inCommitTimestamp`, " +
    "which is where engines look for its time. A time that is not above the one before is a warning.",

  *check({ sites, commits }) {
    const times = new Map<number, number>();
    for (const { location, commitInfo, after } of commits) {
      if (!isActiveIn(after, "inCommitTimestamp")) continue;
      const { version } = after;
      const time = commitInfo?.body.inCommitTimestamp;
      if (commitInfo?.line !== 0 || typeof time !== "number") {
        yield {
          at: commitInfo === undefined ? { file: location, path: [0] } : sites.of(commitInfo).at,
          message: `Version ${version} does not start with a "commitInfo" that holds "inCommitTimestamp", as the table requires. Engines fail when they need its time, for a commit or for time travel. Restore the commit, and stop the writer that ignores the feature.`,
        };
        continue;
      }
      times.set(version, time);
      const previous = times.get(version - 1);
      if (previous === undefined || time > previous) continue;
      yield {
        ...sites.of(commitInfo, "inCommitTimestamp"),
        severity: "warning",
        message: `Version ${version} is dated ${instantText(time)}, no later than the version before. Time travel by timestamp may pick the wrong one. Choose these versions by number.`,
      };
    }
  },
};
