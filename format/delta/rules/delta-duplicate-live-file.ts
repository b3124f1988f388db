import type { TableRule } from "../../common/lint/table-rule";
import type { CurrentTable } from "./table/current";
import { fileText } from "./table/state";

export const duplicateLiveFile: TableRule<CurrentTable> = {
  code: "delta-duplicate-live-file",
  severity: "error",
  depth: "files",
  explanation:
    "The log knows a file by its path and its deletion vector. A commit that gives a file a new vector must remove " +
    "it with the old one, or the file is in the table twice. So is a file under both a relative and an absolute path.",

  *check({ sites, commits, start, duplicates }) {
    const linted = new Set(
      commits.filter(({ after }) => after.version > (start?.version ?? -1)).map(({ location }) => location),
    );
    for (const entries of duplicates.values()) {
      const [earlier, later] = entries.slice(-2);
      if (earlier === undefined || later === undefined) continue;
      // Two entries in one commit have been reported as `delta-action-conflict`.
      if (earlier.source === later.source && earlier.name === later.name && linted.has(later.source))
        continue;
      const [{ at, related = [] }, other] = [sites.of(later, "path"), sites.of(earlier, "path").at];
      yield {
        at,
        related: [
          { location: other.file, message: "Its other entry", ...("path" in other && { path: other.path }) },
          ...related,
        ],
        message: `${fileText(later)} is live ${entries.length} times, under different ${earlier.name === later.name ? "deletion vectors" : "paths"}. Engines return its rows more than once, deleted ones too. Commit a "remove" of the outdated entry, or restore an earlier version.`,
      };
    }
  },
};
