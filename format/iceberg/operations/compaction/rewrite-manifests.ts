// The same entries in fewer manifests, arranged by partition so that a filter can skip whole manifests.
import { groupBy, sumOf } from "../../../base/collections";
import { mapConcurrently } from "../../../base/concurrency";
import { bytesText, countText } from "../../../base/display";
import { comparisonOfRows } from "../../../common/preview/comparison";
import type { OperationOf } from "../../../model/operation";
import { type Plan, withPreview } from "../../../model/plan";
import type { Comparison } from "../../../model/preview";
import { compareScalars } from "../../../model/value";
import type { Work } from "../../../model/work";
import { fileName } from "../../../storage/location";
import type { PendingCommit } from "../../commit/apply";
import { type CommitBase, planOf, procedureResult } from "../../commit/plans";
import { newSnapshotId, previewUpdates, writeSnapshot } from "../../commit/snapshot-producer";
import type { Regrouping } from "../../commit/summary";
import {
  MANIFEST_CONTENTS,
  type Manifest,
  type ManifestEntry,
  fileKey,
  mayHaveLiveFiles,
} from "../../manifests/model";
import { readLiveEntries, readManifestList } from "../../manifests/read";
import { partitionText } from "../../metadata/partitioning";
import { targetManifestBytes } from "../../metadata/settings";
import type { Metadata, PartitionSpec } from "../../metadata/metadata";
import type { TableSource } from "../../metadata/source";
import { partitionKeyOf } from "../../scan/delete-index";
import { ensureKnownSpec, requestedSpec } from "../../scan/live-files";

const UNCHANGED: Regrouping = { replaced: [], groups: [] };

function comparePartitions(left: ManifestEntry, right: ManifestEntry): number {
  for (const [index, value] of left.file.partition.entries()) {
    const other = right.file.partition[index] ?? null;
    const order =
      value === null || other === null
        ? Number(other === null) - Number(value === null)
        : compareScalars(value, other);
    if (order !== 0) return order;
  }
  return 0;
}

/** Splits entries into about `count` runs, by partition. Only a partition larger than a run is divided. */
function splitByPartition(entries: readonly ManifestEntry[], count: number): ManifestEntry[][] {
  const share = Math.ceil(entries.length / count);
  const runs: ManifestEntry[][] = [];
  for (const partition of groupBy(entries.toSorted(comparePartitions), partitionKeyOf).values()) {
    for (const [index, entry] of partition.entries()) {
      const run = runs.at(-1);
      const mayBreak = index === 0 || partition.length > share;
      if (run === undefined || (mayBreak && run.length >= share)) runs.push([entry]);
      else run.push(entry);
    }
  }
  return runs;
}

/** `manifests` have one spec and one kind of content. */
async function regroup(
  source: TableSource,
  manifests: readonly Manifest[],
  targetBytes: number,
  signal: AbortSignal,
): Promise<Regrouping> {
  const count = Math.ceil(sumOf(manifests, ({ sizeBytes }) => sizeBytes) / targetBytes);
  if (manifests.length <= 1 && count <= 1) return UNCHANGED;
  const before = await mapConcurrently(manifests.toReversed(), signal, (manifest) =>
    readLiveEntries(source, manifest),
  );
  const groups = splitByPartition(before.flat(), Math.max(1, count));
  const layoutKey = (runs: readonly (readonly ManifestEntry[])[]): string =>
    JSON.stringify(runs.map((run) => run.map(({ file }) => fileKey(file))));
  return layoutKey(groups) === layoutKey(before) ? UNCHANGED : { replaced: manifests, groups };
}

/** A manifest never changes, so its entries still hold as long as it is listed with the same row ids. */
function conflictOf(replaced: readonly Manifest[], current: readonly Manifest[]): string | undefined {
  const listed = new Map(current.map((manifest) => [manifest.path, manifest]));
  for (const { path, firstRowId } of replaced.filter(mayHaveLiveFiles)) {
    const now = listed.get(path);
    if (now === undefined) return `Another commit replaced ${fileName(path)}.`;
    if (now.firstRowId !== firstRowId)
      return `Another commit gave row ids to the files of ${fileName(path)}.`;
  }
  return undefined;
}

function manifestsComparison(
  metadata: Metadata,
  spec: PartitionSpec,
  { replaced, groups }: Regrouping,
): Comparison {
  function rangeText(group: readonly ManifestEntry[]): string {
    const ends = [group[0], group.at(-1)].map(
      (entry) => entry && partitionText(metadata, spec, entry.file.partition),
    );
    return [...new Set(ends)].filter(Boolean).join(" to ");
  }
  return comparisonOfRows("Manifests", { manifest: "string", "files listed": "int" }, [
    ...groups.map((group) => ({
      after: [["new", rangeText(group)].filter(Boolean).join(": "), group.length],
    })),
    ...replaced.map(({ path, files }) => ({
      before: [fileName(path), files.added === undefined ? null : files.added + (files.existing ?? 0)],
    })),
  ]);
}

export async function planManifestRewrite(
  base: CommitBase,
  change: OperationOf<"rewrite-manifests">,
  { signal, report }: Work,
): Promise<Plan> {
  const { metadata } = base.source;
  const spec = requestedSpec(metadata, change.specId ?? metadata.spec.id);
  report({ message: "Reading manifests" });
  const all = await readManifestList(base.source, metadata.currentSnapshot, signal);
  const own = all.filter(({ specId }) => specId === spec.id);
  if (own[0] !== undefined) ensureKnownSpec(base.source, spec.id, own[0].path);
  const parts = await mapConcurrently(MANIFEST_CONTENTS, signal, (kind) => {
    const manifests = own.filter(({ content }) => content === kind);
    return regroup(base.source, manifests, targetManifestBytes(metadata), signal);
  });
  const replaced = parts.flatMap((part) => part.replaced);
  const groups = parts.flatMap((part) => part.groups);
  const regrouping = { replaced, groups };

  const id = newSnapshotId(metadata);
  const result = procedureResult({
    rewritten_manifests_count: replaced.length,
    added_manifests_count: groups.length,
  });
  const counters = {
    "manifests-created": String(groups.length),
    "manifests-replaced": String(replaced.length),
    "entries-processed": String(sumOf(groups, (group) => group.length)),
  };
  const pending: PendingCommit = {
    requirements: [],
    prepare: (_files, work) => async (current, files) => {
      const listed = await readManifestList(current, current.metadata.currentSnapshot, work.signal);
      const reason = conflictOf(replaced, listed);
      if (reason !== undefined) return { kind: "stale", reason };
      const kept = listed.filter(mayHaveLiveFiles).length - replaced.filter(mayHaveLiveFiles).length;
      const summary = { ...counters, "manifests-kept": String(kept) };
      const snapshot = { operation: "replace", summary, added: [], removed: [], regrouping } as const;
      return {
        kind: "ready",
        updates: await writeSnapshot(current, id, snapshot, files, work.signal),
        summary: `Rewrote ${countText(replaced.length, "manifest")} into ${groups.length}, as snapshot ${id}.`,
        result,
      };
    },
  };

  const others = all.length - own.length;
  const details =
    others === 0
      ? []
      : [`Leaves ${countText(others, "manifest")} of other specs. To rewrite those, give spec_id.`];
  const unchanged = { updates: [], summary: "There are no manifests to rewrite.", details, result };
  if (replaced.length === 0) return planOf(base, unchanged, pending);
  const edit = {
    updates: previewUpdates(metadata, id, { operation: "replace", ...counters }),
    summary: `Rewrite ${replaced.length} of ${countText(all.length, "manifest")} (${bytesText(sumOf(replaced, ({ sizeBytes }) => sizeBytes))}) into ${groups.length}.`,
    details: [...details, "No data file or delete file changes."],
    result,
  };
  return withPreview(planOf(base, edit, pending), {
    figures: [{ name: "Manifests", before: all.length, after: all.length - replaced.length + groups.length }],
    comparisons: [manifestsComparison(metadata, spec, regrouping)],
  });
}
