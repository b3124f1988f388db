// A rewrite of groups of files, committed all at once or, with partial progress, a few groups at a time.
import { inBins } from "../../../base/collections";
import { countText, listText } from "../../../base/display";
import { type Refusal, TableError, messageOf } from "../../../base/errors";
import type { NewFiles } from "../../../common/commit/new-files";
import { type Session, rewriteGroups } from "../../../engine";
import { type Outcome, type Plan, type ResultSet, withBytesRead } from "../../../model/plan";
import type { Work } from "../../../model/work";
import { fileName } from "../../../storage/location";
import { type AttemptBuilder, type Intent, applyIntent } from "../../commit/apply";
import { type CommitBase, type Edit, planOf } from "../../commit/plans";
import { sameLayout, unmetReason } from "../../commit/requirements";
import { newSnapshotId, previewUpdates, writeSnapshot } from "../../commit/snapshot";
import type { SnapshotChange } from "../../commit/summary";
import { type ContentFile, type ManifestEntry, fileKey } from "../../manifests/model";
import { allDeletes } from "../../scan/delete-index";
import { type LiveFiles, readLiveFiles } from "../../scan/live-files";
import { type FileGroup, bytesOf } from "./groups";
import type { RewriteOptions } from "./options";

export interface RewrittenGroup extends FileGroup {
  readonly added: readonly ContentFile[];
}

/** What the commits so far have done. */
export interface Landed {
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
  conclude(landed: Landed): { readonly summary: string; readonly result: ResultSet };
}

type Replacement = Omit<SnapshotChange, "operation">;

interface Step {
  readonly id: bigint;
  readonly groups: readonly FileGroup[];
  /** What the latest attempt tried to commit. */
  change?: Replacement;
}

export function entriesOf(groups: readonly FileGroup[]): ManifestEntry[] {
  return groups.flatMap(({ entries }) => entries);
}

function landedOf(steps: readonly Step[], failed: readonly Step[]): Landed {
  const ids = steps.map(({ id }) => String(id));
  return {
    snapshots: `${ids.length === 1 ? "snapshot" : "snapshots"} ${listText(ids, 3)}`,
    added: steps.flatMap(({ change }) => change?.added ?? []),
    removed: steps.flatMap(({ change }) => change?.removed ?? []),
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

function intentOf(base: CommitBase, rewrite: Rewrite, step: Step): Intent {
  const requirements = sameLayout(base.source.metadata);
  const stale =
    (reason: string): AttemptBuilder =>
    () =>
      Promise.resolve({ kind: "stale", reason });

  async function prepare(files: NewFiles, work: Work): Promise<AttemptBuilder> {
    // Each of several commits reads afresh, since the first one after an upgrade gives every file row ids.
    const live =
      rewrite.options.partialProgress === undefined
        ? rewrite.planned
        : await readLiveFiles(await base.operations.load(base.source), work.signal);
    const groups = unmetReason(requirements, live.source.metadata) ?? groupsIn(live, step.groups);
    if (typeof groups === "string") return stale(groups);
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
      step.change = change;
      const replace = { ...change, operation: "replace" } as const;
      const updates = await writeSnapshot(source, step.id, replace, attemptFiles, work.signal);
      return { kind: "ready", updates, ...rewrite.conclude(landedOf([step], [])) };
    };
  }
  return { requirements, prepare };
}

/** A step that fails costs only its own groups. Once one has landed, nothing is thrown, so that it is reported. */
async function applySteps(
  base: CommitBase,
  rewrite: Rewrite,
  steps: readonly Step[],
  work: Work,
): Promise<Outcome> {
  const [done, failed]: [Step[], Step[]] = [[], []];
  const failures: ({ readonly reason: string } | { readonly error: unknown })[] = [];
  for (const [index, step] of steps.entries()) {
    const report: Work["report"] = ({ message, fraction = 1 }) =>
      work.report({
        message: `Commit ${index + 1} of ${steps.length}: ${message}`,
        fraction: (index + fraction) / steps.length,
      });
    try {
      const outcome = await applyIntent(base.operations, base.source, intentOf(base, rewrite, step), {
        ...work,
        report,
      });
      if (outcome.kind === "unknown") {
        const before =
          done.length === 0 ? "" : ` Before that: ${rewrite.conclude(landedOf(done, failed)).summary}`;
        return { ...outcome, reason: outcome.reason + before };
      }
      if (outcome.kind !== "stale") {
        done.push(step);
        continue;
      }
      failures.push(outcome);
    } catch (error) {
      failures.push({ error });
    }
    failed.push(step);
    if (work.signal.aborted || failed.length > (rewrite.options.partialProgress?.maxFailedCommits ?? 0))
      break;
  }

  const [first] = failures;
  if (first === undefined) return { kind: "committed", ...rewrite.conclude(landedOf(done, [])) };
  if (done.length === 0) {
    work.signal.throwIfAborted();
    if ("error" in first) throw first.error;
    return { kind: "stale", reason: first.reason };
  }
  const left = steps.filter((step) => !done.includes(step));
  const cause = work.signal.aborted
    ? "It was cancelled."
    : "error" in first
      ? messageOf(first.error)
      : first.reason;
  const unfinished: Refusal = {
    message: `${left.length} of ${countText(steps.length, "commit")} did not land. ${cause}`,
    remedy:
      "error" in first && first.error instanceof TableError
        ? first.error.remedy
        : "Run it again to rewrite the rest.",
  };
  return { kind: "committed", ...rewrite.conclude(landedOf(done, left)), unfinished };
}

/** `removed` is every file that is expected to go. With none, the table is already as asked. */
export function planRewrite(
  base: CommitBase,
  rewrite: Rewrite,
  removed: readonly ContentFile[],
  told: Omit<Edit, "updates">,
): Plan {
  const { metadata } = base.source;
  const { groups, options } = rewrite;
  const stepOf = (some: readonly FileGroup[]): Step => ({ id: newSnapshotId(metadata), groups: some });
  const perCommit = Math.ceil(groups.length / (options.partialProgress?.maxCommits ?? 1));
  const steps = inBins(groups, perCommit, () => 1).map(stepOf);
  const [first = stepOf([])] = steps;

  const dataFiles = removed.filter(({ content }) => content === "data").length;
  const known = {
    operation: "replace",
    "deleted-data-files": dataFiles === 0 ? undefined : String(dataFiles),
    "removed-files-size": String(bytesOf(removed.map((file) => ({ file })))),
  };
  const notes = [
    steps.length > 1 && `Makes ${steps.length} commits. Those that land stay, even if a later one fails.`,
    options.idle.length > 0 &&
      `These options tune Spark, and have no effect here: ${options.idle.join(", ")}.`,
  ];
  const edit = {
    ...told,
    details: [...(told.details ?? []), ...notes.filter((note) => note !== false)],
    updates:
      removed.length === 0
        ? []
        : previewUpdates(metadata, first.id, steps.length > 1 ? { operation: "replace" } : known),
  };
  const inputs = entriesOf(groups);
  const deletes = new Set(inputs.flatMap((entry) => allDeletes(rewrite.planned.index.deletesFor(entry))));
  const plan = withBytesRead(
    planOf(base, edit, intentOf(base, rewrite, first)),
    bytesOf([...new Set([...inputs, ...deletes])]),
  );
  return steps.length > 1 ? { ...plan, apply: (work) => applySteps(base, rewrite, steps, work) } : plan;
}
