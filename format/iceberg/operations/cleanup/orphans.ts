import { durationText, instantText } from "../../../base/display";
import { invalid } from "../../../base/errors";
import { timestampMsOf } from "../../../base/time";
import { writtenMs } from "../../../common/cleanup/file-usage";
import { checkedFileUsage } from "../../../common/cleanup/guards";
import { type Candidates, SHARED_FILES, planCleanUp, retentionText } from "../../../common/cleanup/plan";
import type { OperationOf } from "../../../model/operation";
import type { Plan } from "../../../model/plan";
import type { Work } from "../../../model/work";
import { isRelative, joinLocation, normalizeLocation, relativeLocation } from "../../../storage/location";
import type { CommitBase } from "../../commit/plans";
import { MIN_ORPHAN_AGE_MS, ORPHAN_AGE_MS } from "../../metadata/retention";
import type { TableSource } from "../../metadata/source";
import { listTable, latestUses } from "./listing";

function cutoffOf(olderThan: string | undefined): number {
  if (olderThan === undefined) return Date.now() - ORPHAN_AGE_MS;
  const cutoffMs = timestampMsOf(olderThan);
  if (cutoffMs <= Date.now() - MIN_ORPHAN_AGE_MS) return cutoffMs;
  throw invalid(
    `older_than is ${instantText(cutoffMs)}, and a file less than 24 hours old may belong to a write that has yet to commit.`,
    "Give a time at least 24 hours ago, or leave it out for 3 days.",
  );
}

/** A relative location starts from the table's folder. */
function scopeOf({ root, metadata, resolve }: TableSource, location: string | undefined): string {
  if (location === undefined || normalizeLocation(location) === normalizeLocation(metadata.location))
    return root;
  const scope = isRelative(location) ? normalizeLocation(joinLocation(root, location)) : resolve(location);
  if (scope === root || relativeLocation(root, scope) !== undefined) return scope;
  throw invalid(
    `${location} is outside ${root}, and clean-up stays inside a table's folder.`,
    "Give a folder under the table, or leave location out.",
  );
}

export function planOrphanRemoval(
  base: CommitBase,
  change: OperationOf<"remove-orphans">,
  work: Work,
): Promise<Plan> {
  const cutoffMs = cutoffOf(change.olderThan);
  const scope = scopeOf(base.source, change.location);

  async function find(finding: Work): Promise<Candidates> {
    const now = await listTable(base, change.kind, finding);
    const { usages, warnings } = await checkedFileUsage(now.folder, await latestUses(now, finding), cutoffMs);
    const orphans = usages.filter(
      ({ use, isRemovable, location }) =>
        use === undefined && isRemovable && relativeLocation(scope, location) !== undefined,
    );
    const files = orphans.filter((file) => writtenMs(file) < cutoffMs);
    const young = orphans.filter((file) => writtenMs(file) >= cutoffMs);
    return {
      folder: now.folder,
      files,
      details: [
        `It removes the files that no snapshot uses and that were written before ${instantText(cutoffMs)}.`,
      ],
      retention: retentionText(
        change.olderThan === undefined
          ? `The minimum age of ${durationText(ORPHAN_AGE_MS)}, in which a write may yet commit,`
          : `The cutoff of ${instantText(cutoffMs)}`,
        young,
      ),
      warnings: files.length === 0 ? warnings : [...warnings, SHARED_FILES],
    };
  }
  return planCleanUp({ noun: "orphan file", change, column: "orphan_file_location", find }, work);
}
