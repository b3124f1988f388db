import { countText, instantText, listText } from "../../../base/display";
import { invalid } from "../../../base/errors";
import { checkedFileUsage } from "../../../common/cleanup/guards";
import { type Finding, SHARED_FILES, amountText, planSweep } from "../../../common/cleanup/plan";
import { namesText } from "../../../common/repair/repair";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import type { Work } from "../../../model/work";
import { fileName } from "../../../storage/location";
import { tombstoneRetentionMs } from "../../log/settings";
import type { DeltaSource } from "../../log/source";
import { latestReachOf, lookAt } from "./listing";
import { vacuumKeepsUntil, versionsKeptUntil } from "./reachable-files";

const HOUR_MS = 3_600_000;
const SAFE_RETENTION_MS = 7 * 24 * HOUR_MS;

function retentionMsOf({ snapshot }: DeltaSource, retainHours: number | undefined): number {
  const least = tombstoneRetentionMs(snapshot.metadata);
  const asked = retainHours === undefined ? least : Math.round(retainHours * HOUR_MS);
  if (asked >= least) return asked;
  throw invalid(
    `The table keeps removed files for ${countText(least / HOUR_MS, "hour")}, and running queries and writes may count on that.`,
    "Retain them at least that long, or lower delta.deletedFileRetentionDuration first.",
  );
}

export function planVacuum(opened: DeltaSource, change: OperationOf<"vacuum">, work: Work): Promise<Plan> {
  const nowMs = Date.now();

  async function find(finding: Work): Promise<Finding> {
    const { source, look } = await lookAt(opened, change.kind, finding);
    const retentionMs = retentionMsOf(source, change.retainHours);
    const cutoffMs = Math.max(0, nowMs - retentionMs);
    const reach = await latestReachOf(source, finding);
    const { accounts, warnings } = await checkedFileUsage(look, reach.uses, cutoffMs);
    const files = accounts.filter((file) => vacuumKeepsUntil(file) < cutoffMs);
    const young = accounts.filter(
      (file) => vacuumKeepsUntil(file) >= cutoffMs && vacuumKeepsUntil(file) < Infinity,
    );
    const lost = [...versionsKeptUntil(source, reach, accounts)]
      .flatMap(([version, keptUntil]) => (keptUntil < cutoffMs ? [version] : []))
      .sort((left, right) => left - right);

    if (reach.forgotten.length > 0)
      warnings.push(
        `Kept, since the commits list them and a checkpoint does not: ${countText(reach.forgotten.length, "file")} (${namesText(reach.forgotten.map(fileName))}). Queries miss their rows, so lint the table.`,
      );
    if (lost.length > 0)
      warnings.push(
        `${countText(lost.length, "version")} can then no longer be read or restored: ${listText(lost.map(String))}.`,
      );
    if (retentionMs < SAFE_RETENTION_MS && files.length > 0)
      warnings.push(
        "With a retention under 7 days, make sure that no running query or write still needs these files.",
      );
    return {
      look,
      files,
      details: [
        `It takes the files that were written before ${instantText(cutoffMs)} and that no version since then uses.`,
        ...(young.length === 0
          ? []
          : [`Unused by the current version, but too young to go: ${amountText(young)}.`]),
      ],
      warnings: files.length === 0 ? warnings : [...warnings, SHARED_FILES],
    };
  }
  return planSweep({ noun: "unused file", change, column: "path", answer: opened.root, find }, work);
}
