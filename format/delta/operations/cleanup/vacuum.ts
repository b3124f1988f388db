import { countText, durationText, instantText, listText } from "../../../base/display";
import { invalid } from "../../../base/errors";
import { checkedFileUsage } from "../../../common/cleanup/guards";
import {
  type Candidates,
  SHARED_FILES,
  listingOf,
  planCleanUp,
  retentionText,
} from "../../../common/cleanup/plan";
import { namesText } from "../../../common/repair/repair";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import type { Work } from "../../../model/work";
import { fileName } from "../../../storage/location";
import { tombstoneRetentionMs } from "../../log/table-properties";
import type { DeltaSource } from "../../log/source";
import { latestReachableFiles, listTable } from "./listing";
import { vacuumKeepsUntil, versionsKeptUntil } from "./reachable-files";

const HOUR_MS = 3_600_000;
const SAFE_RETENTION_MS = 7 * 24 * HOUR_MS;
const VERSION_COLUMNS = { version: "long", committed_at: "timestamptz", operation: "string" };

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

  async function find(finding: Work): Promise<Candidates> {
    const { source, folder } = await listTable(opened, change.kind, finding);
    const retentionMs = retentionMsOf(source, change.retainHours);
    const cutoffMs = Math.max(0, nowMs - retentionMs);
    const reachable = await latestReachableFiles(source, finding);
    const { usages, warnings } = await checkedFileUsage(folder, reachable.uses, cutoffMs);
    const files = usages.filter((file) => vacuumKeepsUntil(file) < cutoffMs);
    const young = usages.filter(
      (file) => vacuumKeepsUntil(file) >= cutoffMs && vacuumKeepsUntil(file) < Infinity,
    );
    const lost = [...versionsKeptUntil(source, reachable, usages)]
      .flatMap(([version, keptUntil]) => (keptUntil < cutoffMs ? [version] : []))
      .sort((left, right) => left - right);

    if (reachable.missingFromCheckpoint.length > 0)
      warnings.push(
        `Keeps ${countText(reachable.missingFromCheckpoint.length, "file")} that the commits list and a checkpoint does not: ${namesText(reachable.missingFromCheckpoint.map(fileName))}. Queries miss their rows, so lint the table.`,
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
      folder,
      files,
      details: [
        `It removes the files that were written before ${instantText(cutoffMs)} and that no version since then uses.`,
      ],
      retention: retentionText(
        `The retention of ${durationText(retentionMs)}${change.retainHours === undefined ? " (delta.deletedFileRetentionDuration)" : ""}`,
        young,
      ),
      versionsLost: listingOf("Versions lost", lost.toReversed(), VERSION_COLUMNS, (version) => {
        const commit = reachable.commits.get(version);
        return [
          String(version),
          commit ? new Date(commit.timestampMs).toISOString() : null,
          commit?.operation ?? null,
        ];
      }),
      warnings: files.length === 0 ? warnings : [...warnings, SHARED_FILES],
    };
  }
  return planCleanUp(
    { noun: "unused file", change, column: "path", resultLocation: opened.root, find },
    work,
  );
}
