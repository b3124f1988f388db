// A rewrite of groups of files, committed all at once or, with partial progress, a few groups at a time.
import { binPack } from "../../../base/collections";
import { countText, listText } from "../../../base/display";
import { type Refusal, TableError, messageOf } from "../../../base/errors";
import type { NewFiles } from "../../../common/commit/new-files";
import { type Session, rewriteGroups } from "../../../engine";
import { type Outcome, type Plan, withBytesRead } from "../../../model/plan";
import type { ResultSet } from "../../../model/result";
import type { Work } from "../../../model/work";
import { fileName } from "../../../storage/location";
import { type AttemptBuilder, type PendingCommit, commitWithRetries } from "../../commit/apply";
import { type CommitBase, type Edit, planOf } from "../../commit/plans";
import { sameLayout, unmetReason } from "../../commit/requirements";
import { newSnapshotId, previewUpdates, writeSnapshot } from "../../commit/snapshot-producer";
import type { SnapshotChange } from "../../commit/summary";
import { type ContentFile, type ManifestEntry, fileKey } from "../../manifests/model";
import { allDeletes } from "../../scan/delete-index";
import { type LiveFiles, readLiveFiles } from "../../scan/live-files";
import { type FileGroup, bytesOf, totalBytes } from "./groups";
import type { RewriteOptions } from "./options";

interface RewrittenGroup extends FileGroup {
  readonly added: readonly ContentFile[];
}

/** What the commits so far have done. */
interface Progress {
  /** Such as `snapshot 7`. */
  readonly snapshots: string;
  readonly added: readonly ContentFile[];
  readonly removed: readonly ContentFile[];
  readonly failedFiles: number;
}

export interface Rewrite {
  readonly planned: LiveFiles;
  readonly groups: readonly FileGroup[];
  readonly options: RewriteOptions;
  /** `live` is the state that the rewrite reads, which for a later commit is newer than the planned one. */
  write(session: Session, live: LiveFiles, group: FileGroup, files: NewFiles): Promise<ContentFile[]>;
  /** What to commit on top of `current`, or why that is no longer right. */
  changeOn(live: LiveFiles, current: LiveFiles, groups: readonly RewrittenGroup[]): Replacement | string;
  summarize(progress: Progress): { readonly summary: string; readonly result: ResultSet };
}

type Replacement = Omit<SnapshotChange, "operation">;

/** The groups that go into one commit, and the id of its snapshot. */
interface Batch {
  readonly id: bigint;
  readonly groups: readonly FileGroup[];
  /** What the latest attempt tried to commit. */
  change?: Replacement;
}

export function entriesOf(groups: readonly FileGroup[]): ManifestEntry[] {
  return groups.flatMap(({ entries }) => entries);
}

function progressOf(batches: readonly Batch[], failed: readonly Batch[]): Progress {
  const ids = batches.map(({ id }) => String(id));
  return {
    snapshots: `${ids.length === 1 ? "snapshot" : "snapshots"} ${listText(ids, 3)}`,
    added: batches.flatMap(({ change }) => change?.added ?? []),
    removed: batches.flatMap(({ change }) => change?.removed ?? []),
    failedFiles: entriesOf(failed.flatMap(({ groups }) => groups)).length,
  };
}

/** The same files as `live` lists them, or the reason if one is gone. */
function groupsIn(live: LiveFiles, groups: readonly FileGroup[]): FileGroup[] | string {
  const found = new Map([...live.data, ...live.deletes].map((entry) => [fileKey(entry.file), entry]));
  const gone = entriesOf(groups).find(({ file }) => !found.has(fileKey(file)));
  if (gone !== undefined) return `Another commit removed ${fileName(gone.file.path)}.`;
  return groups.map((group) => ({
    ...group,
    entries: group.entries.flatMap(({ file }) => found.get(fileKey(file)) ?? []),
  }));
}

function pendingCommitOf(base: CommitBase, rewrite: Rewrite, batch: Batch): PendingCommit {
  const requirements = sameLayout(base.source.metadata);

  async function prepare(files: NewFiles, work: Work): Promise<AttemptBuilder> {
    // With partial progress, each commit reads the files again, as the first after an upgrade to v3 assigns row ids.
    const live =
      rewrite.options.partialProgress === undefined
        ? rewrite.planned
        : await readLiveFiles(await base.operations.load(base.source), work.signal);
    const groups = unmetReason(requirements, live.source.metadata) ?? groupsIn(live, batch.groups);
    if (typeof groups === "string") return () => ({ kind: "stale", reason: groups });
    const rewritten = await rewriteGroups(
      groups,
      ({ entries }) => bytesOf(entries),
      work,
      async (session, group) => ({ ...group, added: await rewrite.write(session, live, group, files) }),
    );
    return async (source, attemptFiles) => {
      const current = source === live.source ? live : await readLiveFiles(source, work.signal);
      const change = rewrite.changeOn(live, current, rewritten);
      if (typeof change === "string") return { kind: "stale", reason: change };
      batch.change = change;
      const replace = { ...change, operation: "replace" } as const;
      const updates = await writeSnapshot(source, batch.id, replace, attemptFiles, work.signal);
      return { kind: "ready", updates, ...rewrite.summarize(progressOf([batch], [])) };
    };
  }
  return { requirements, prepare };
}

/**
 * A failed batch loses only its own groups. Once one has committed, failures are returned and not thrown, so that the
 * user learns what was committed.
 */
async function applyBatches(
  base: CommitBase,
  rewrite: Rewrite,
  batches: readonly Batch[],
  work: Work,
): Promise<Outcome> {
  const [done, failed]: [Batch[], Batch[]] = [[], []];
  const failures: ({ readonly reason: string } | { readonly error: unknown })[] = [];
  for (const [index, batch] of batches.entries()) {
    const report: Work["report"] = ({ message, fraction = 1 }) =>
      work.report({
        message: `Commit ${index + 1} of ${batches.length}: ${message}`,
        fraction: (index + fraction) / batches.length,
      });
    try {
      const pending = pendingCommitOf(base, rewrite, batch);
      const outcome = await commitWithRetries(base.operations, base.source, pending, { ...work, report });
      if (outcome.kind === "unknown") {
        const before =
          done.length === 0 ? "" : ` Before that: ${rewrite.summarize(progressOf(done, failed)).summary}`;
        return { ...outcome, reason: outcome.reason + before };
      }
      if (outcome.kind !== "stale") {
        done.push(batch);
        continue;
      }
      failures.push(outcome);
    } catch (error) {
      failures.push({ error });
    }
    failed.push(batch);
    if (work.signal.aborted || failed.length > (rewrite.options.partialProgress?.maxFailedCommits ?? 0))
      break;
  }

  const [first] = failures;
  if (first === undefined) return { kind: "committed", ...rewrite.summarize(progressOf(done, [])) };
  if (done.length === 0) {
    work.signal.throwIfAborted();
    if ("error" in first) throw first.error;
    return { kind: "stale", reason: first.reason };
  }
  const left = batches.filter((batch) => !done.includes(batch));
  const failure = "error" in first ? messageOf(first.error) : first.reason;
  const cause = work.signal.aborted ? "It was cancelled." : failure;
  const unfinished: Refusal = {
    message: `${left.length} of ${countText(batches.length, "commit")} did not land. ${cause}`,
    remedy:
      "error" in first && first.error instanceof TableError
        ? first.error.remedy
        : "Run it again to rewrite the rest.",
  };
  return { kind: "committed", ...rewrite.summarize(progressOf(done, left)), unfinished };
}

/** `removed` is every file that the rewrite is expected to remove. If it is empty, the plan changes nothing. */
export function planRewrite(
  base: CommitBase,
  rewrite: Rewrite,
  removed: readonly ContentFile[],
  preview: Omit<Edit, "updates">,
): Plan {
  const { metadata } = base.source;
  const { groups, options } = rewrite;
  const batchOf = (some: readonly FileGroup[]): Batch => ({ id: newSnapshotId(metadata), groups: some });
  const perCommit = Math.ceil(groups.length / (options.partialProgress?.maxCommits ?? 1));
  const batches = binPack(groups, perCommit, () => 1).map(batchOf);
  const [first = batchOf([])] = batches;

  const dataFiles = removed.filter(({ content }) => content === "data").length;
  const known = {
    operation: "replace",
    "deleted-data-files": dataFiles === 0 ? undefined : String(dataFiles),
    "removed-files-size": String(totalBytes(removed)),
  };
  const notes = [
    batches.length > 1 && `Makes ${batches.length} commits. Those that land stay, even if a later one fails.`,
    options.ignored.length > 0 &&
      `These options tune Spark, and have no effect here: ${options.ignored.join(", ")}.`,
  ];
  const edit = {
    ...preview,
    details: [...(preview.details ?? []), ...notes.filter((note) => note !== false)],
    updates:
      removed.length === 0
        ? []
        : previewUpdates(metadata, first.id, batches.length > 1 ? { operation: "replace" } : known),
  };
  const inputs = entriesOf(groups);
  const deletes = new Set(inputs.flatMap((entry) => allDeletes(rewrite.planned.index.deletesFor(entry))));
  const plan = withBytesRead(
    planOf(base, edit, pendingCommitOf(base, rewrite, first)),
    bytesOf([...new Set([...inputs, ...deletes])]),
  );
  return batches.length > 1 ? { ...plan, apply: (work) => applyBatches(base, rewrite, batches, work) } : plan;
}
