import type { TableRule } from "../../common/lint/table-rule";
import { logFile } from "../log/listing";
import { REPAIR } from "./table/current";
import type { ReplayedLog } from "./table/replay";

const rangeText = (first: number, last: number): string =>
  first >= last ? `The commit for version ${first} is` : `The commits for versions ${first} to ${last} are`;

export const logIncomplete: TableRule<ReplayedLog> = {
  code: "delta-log-incomplete",
  severity: "error",
  milder: ["info"],
  depth: "files",
  explanation:
    "A reader starts at version 0 or at a complete checkpoint, and needs every commit from there on. Those must " +
    "give a protocol and metadata. A gap before the newest checkpoint only limits time travel, and is info.",

  *check({ log: { root, listing }, sites, start, missingVersion, state }) {
    const { commits, checkpoints } = listing;
    const locationOf = (version: number | undefined): ReplayedLog["sites"]["fallback"] =>
      version === undefined ? sites.fallback : { file: logFile(root, version, "json"), path: [0] };

    // Commits that an unreadable checkpoint covers may be cleaned up, so the fault is the checkpoint's.
    const covered = checkpoints[0]?.version ?? -1;
    const listed = new Set(commits);
    let needed = missingVersion === undefined ? Infinity : Math.max(missingVersion, covered + 1);
    while (listed.has(needed) && Number.isSafeInteger(needed)) needed++;
    if (needed <= Math.max(listing.latest, 0) && needed > covered) {
      const next = commits.find((version) => version > needed);
      const remedy = needed === 0 ? "" : `, or ${REPAIR} to return to version ${needed - 1}`;
      yield {
        at: locationOf(next),
        message: `${rangeText(needed, (next ?? 0) - 1)} missing, and no complete checkpoint covers the gap. Engines cannot load the table. Restore the log from a backup${remedy}.`,
      };
    }

    const absent = (["protocol", "metaData"] as const).filter(
      (kind) => state && state.summary[kind] === undefined,
    );
    if (absent.length > 0) {
      yield {
        at: locationOf(commits[0]),
        message: `No commit has a ${absent.map((kind) => `"${kind}"`).join(" or a ")} action. Engines cannot load the table. Restore the first commit from a backup.`,
      };
    }

    for (const [index, version] of commits.entries()) {
      const next = commits[index + 1];
      if (start === undefined || next === undefined || next === version + 1 || version >= start.version)
        continue;
      yield {
        at: locationOf(next),
        severity: "info",
        message: `${rangeText(version + 1, Math.min(next - 1, start.version))} missing. Readers start at the checkpoint of version ${start.version}, so only history and time travel suffer. Restore the log if you need those.`,
      };
    }
  },
};
