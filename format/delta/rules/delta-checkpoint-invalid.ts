import type { TableRule } from "../../common/lint/table-rule";
import { checkpointLocation } from "./table/checkpoints";
import type { ReplayedLog } from "./table/replay";
import { relatedLogFile } from "./table/sites";

export const checkpointInvalid: TableRule<ReplayedLog> = {
  code: "delta-checkpoint-invalid",
  severity: "error",
  milder: ["warning"],
  depth: "files",
  explanation:
    "Readers take the newest complete checkpoint in place of the commits that it covers. It must be readable, " +
    "have all its sidecars, and agree with those commits, while they all exist, on the live files, the protocol " +
    "and the schema. A fault in an older checkpoint, or a multi-part one that lacks a part, is a warning.",

  *check({ log, sites, state, checkpointFaults }) {
    const { checkpoints, incompleteCheckpoints } = log.listing;
    const reported = new Set<unknown>();
    for (const checkpoint of [...checkpoints, ...incompleteCheckpoints]) {
      const { version, names, partCount } = checkpoint;
      const location = checkpointLocation(log, checkpoint);
      const site = { at: sites.fallback, related: [relatedLogFile(location, "The checkpoint")] };
      const subject = `The checkpoint ${names[0] ?? ""}`;
      if (names.length !== partCount) {
        yield {
          ...site,
          severity: "warning",
          message: `${subject} has ${names.length} of its ${partCount} parts. Readers ignore it. Unless it is still being written, restore the other parts or delete these.`,
        };
      }

      const fault = checkpointFaults.get(checkpoint);
      // Each checkpoint is made from the one before, so one difference repeats in all that follow.
      if (fault === undefined || reported.has(fault)) continue;
      reported.add(fault);
      const isNewest = version === checkpoints[0]?.version;
      const readers = isNewest ? "Engines that start from it" : "Time travel that starts from it will";
      const remedy =
        state === undefined
          ? "Restore it from a backup."
          : "Restore it, or delete it so that readers use the commits.";
      yield {
        ...site,
        severity: isNewest ? "error" : "warning",
        message:
          typeof fault === "string"
            ? `${subject} ${fault}. ${readers} see a different table from the one that the commits describe. If the commits are right, delete it.`
            : `${subject} ${fault.code === "not-found" ? "lacks a sidecar" : "cannot be read"}: ${fault.message} ${readers} fail. ${remedy}`,
      };
    }
  },
};
