// One pass over a log, however damaged, that gathers what the rules need. Each file is read once.
import { groupBy } from "../../../base/collections";
import { countText } from "../../../base/display";
import { TableError, asTableError, unsupported } from "../../../base/errors";
import {
  type FindingLocation,
  type TableFinding,
  inStoredFile,
  notCheckedFinding,
} from "../../../common/lint/table-rule";
import type { Work } from "../../../model/work";
import { fileName, remoteScheme } from "../../../storage/location";
import { type Checkpoint, logFile } from "../../log/listing";
import { type Log, commitFiles } from "../../log/replay";
import { actionConflict } from "../actions/delta-action-conflict";
import { actionInvalid } from "../actions/delta-action-invalid";
import type { DeltaRule } from "../document/document";
import { differenceOf, openCheckpoint } from "./checkpoints";
import { type CheckedCommit, checkCommit } from "./commits";
import { Sites, fallbackLocation } from "./sites";
import { type Entry, LogState, type UnmatchedRemove, type VersionSummary } from "./state";

/** A commit, with the versions on either side of it. */
interface ReplayedCommit {
  readonly location: string;
  /** Undefined if the state before it is unknown, and the state after it comes from a checkpoint. */
  readonly before: VersionSummary | undefined;
  readonly after: VersionSummary;
  readonly commitInfo: Entry | undefined;
  readonly firstDataRemove: Entry | undefined;
  readonly firstChangeFile: Entry | undefined;
  readonly unmatchedRemoves: readonly UnmatchedRemove[];
}

/** Files that could not be checked. Those of one kind with one cause make one finding, however many they are. */
class Unchecked {
  readonly #groups = new Map<
    string,
    { noun: string; first: string; cause: TableError; count: number; at?: FindingLocation }
  >();

  /** Throws the error again if it is a cancellation. */
  add(noun: string, location: string, error: unknown, at?: FindingLocation): void {
    const cause = asTableError(error);
    if (cause.code === "cancelled") throw error;
    const key = [noun, cause.code, cause.remedy, remoteScheme(location)].join("\0");
    const group = this.#groups.get(key) ?? { noun, first: location, cause, count: 0, at };
    group.count++;
    this.#groups.set(key, group);
  }

  findings(fallback: FindingLocation): TableFinding[] {
    return [...this.#groups.values()].map(({ noun, first, cause, count, at = fallback }) => {
      const others = count > 1 ? `, like ${countText(count - 1, "other")},` : "";
      return notCheckedFinding(at, `The ${noun} ${fileName(first)}${others}`, cause);
    });
  }
}

export interface ReplayedLog {
  readonly log: Log;
  readonly work: Work;
  readonly sites: Sites;
  readonly unchecked: Unchecked;
  /** What the document rules found in commits. */
  readonly findings: TableFinding[];
  /** Oldest first. */
  readonly commits: ReplayedCommit[];
  /** Why a checkpoint cannot be read, or how it differs from a full replay. */
  readonly checkpointFaults: Map<Checkpoint, TableError | string>;
  /** The newest checkpoint that can be read. */
  start?: Checkpoint;
  /** The first version after `start` that no file holds. */
  missingVersion?: number;
  /** The newest version. Undefined when damage or a gap hides it. */
  state?: LogState;
}

/** Each checkpoint repeats the whole table, so reading them all would take quadratic time. */
const OLDER_CHECKPOINT_BUDGET = { files: 100_000, checkpoints: 100 };

function summarize(
  { location, entries }: CheckedCommit,
  before: VersionSummary | undefined,
  after: VersionSummary,
  unmatchedRemoves: readonly UnmatchedRemove[] = [],
): ReplayedCommit {
  return {
    location,
    before,
    after,
    commitInfo: entries.find(({ kind }) => kind === "commitInfo"),
    firstDataRemove: entries.find(({ kind, body }) => kind === "remove" && body.dataChange === true),
    firstChangeFile: entries.find(({ kind }) => kind === "cdc"),
    unmatchedRemoves,
  };
}

function advance(state: LogState, version: number, commit: CheckedCommit): ReplayedCommit {
  const before = state.summary;
  const unmatchedRemoves = state.apply(version, commit.entries);
  return summarize(commit, before, state.summary, unmatchedRemoves);
}

async function readCommit(
  { log, work, unchecked }: ReplayedLog,
  location: string,
  rules: readonly DeltaRule[],
): Promise<CheckedCommit | undefined> {
  work.signal.throwIfAborted();
  const { commits, latest } = log.listing;
  const oldest = commits[0] ?? 0;
  work.report({
    message: "Reading the log",
    fraction: (lastVersionIn(location) - oldest) / (latest - oldest + 1),
  });
  try {
    return await checkCommit(log, location, rules);
  } catch (error) {
    unchecked.add("commit", location, error);
    return undefined;
  }
}

/** Of a commit or a compacted log. */
function lastVersionIn(location: string): number {
  return Number(/(\d+)\D*$/.exec(location)?.[1]);
}

async function usableCheckpoint(history: ReplayedLog, checkpoint: Checkpoint): Promise<LogState | undefined> {
  const opened = await openCheckpoint(history.log, checkpoint, history.work.signal);
  if (!(opened instanceof TableError)) return opened;
  if (opened.code === "corrupt" || opened.code === "not-found")
    history.checkpointFaults.set(checkpoint, opened);
  else history.unchecked.add("checkpoint", checkpoint.names[0] ?? "", opened);
  return undefined;
}

function checkpointsWithinBudget(
  { log, unchecked }: ReplayedLog,
  start: Checkpoint,
  fileCount: number,
): Checkpoint[] {
  const { checkpoints } = log.listing;
  const { files, checkpoints: most } = OLDER_CHECKPOINT_BUDGET;
  const first = checkpoints.indexOf(start);
  const end = first + 1 + Math.min(most, Math.ceil(files / (fileCount + 1)));
  const reason = unsupported(
    `Lakescope checks only the newest ${countText(end, "checkpoint")} of a table this size.`,
    "Older ones matter only for time travel.",
  );
  for (const { names } of checkpoints.slice(end)) unchecked.add("checkpoint", names[0] ?? "", reason);
  return checkpoints.slice(first, end);
}

/** Readers start at the checkpoint, so damage to a commit that it covers is only info. */
async function readCoveredCommit(history: ReplayedLog, version: number): Promise<CheckedCommit | undefined> {
  const location = logFile(history.log.root, version, "json");
  const commit = await readCommit(history, location, [actionInvalid, actionConflict]);
  if (commit === undefined) return undefined;
  // The only warning at the very start of a file is that it is empty.
  const damage = commit.findings.find(({ severity, span }) => severity === "error" || span.start === 0);
  if (damage === undefined) return commit.isComplete ? commit : undefined;
  history.findings.push(
    inStoredFile(location, {
      ...damage,
      severity: "info",
      message: `The commit ${fileName(location)} is damaged here. Readers start at a later checkpoint, so only history and time travel suffer. Restore the file if you need those.`,
    }),
  );
  return undefined;
}

async function replayToCheckpoint(
  history: ReplayedLog,
  start: Checkpoint,
  startState: LogState,
): Promise<void> {
  const { log, sites, commits, checkpointFaults } = history;
  const covered = new Set(log.listing.commits.filter((version) => version <= start.version));
  const checkpoints = groupBy(
    checkpointsWithinBudget(history, start, startState.files.size),
    ({ version }) => version,
  );
  let state: LogState | undefined = new LogState();
  let [previous, isFromVersionZero] = [-1, true];
  const versions = [...new Set([...covered, ...checkpoints.keys()])].sort((left, right) => left - right);
  for (const version of versions) {
    const commit = covered.has(version) ? await readCoveredCommit(history, version) : undefined;
    if (commit === undefined || version !== previous + 1) {
      [state, isFromVersionZero] = [undefined, false];
      sites.forgetDefinition();
    }
    previous = version;
    sites.remember(commit?.entries ?? []);
    if (state !== undefined && commit !== undefined) commits.push(advance(state, version, commit));

    for (const checkpoint of checkpoints.get(version) ?? []) {
      const stored = checkpoint === start ? startState : await usableCheckpoint(history, checkpoint);
      if (stored === undefined) continue;
      const difference = isFromVersionZero && state !== undefined ? differenceOf(stored, state) : undefined;
      if (difference !== undefined) checkpointFaults.set(checkpoint, difference);
      if (state === undefined && commit !== undefined)
        commits.push(summarize(commit, undefined, stored.summary));
      state ??= stored;
    }
  }
}

async function replayToNewest(history: ReplayedLog, rules: readonly DeltaRule[]): Promise<void> {
  const { log, start, commits } = history;
  const first = (start?.version ?? -1) + 1;
  let locations = commitFiles(log, first, Math.max(log.listing.latest, 0));
  if (typeof locations === "number") {
    [history.missingVersion, history.state] = [locations, undefined];
    locations = log.listing.commits
      .filter((each) => each >= first)
      .map((each) => logFile(log.root, each, "json"));
  }
  const found: Pick<CheckedCommit, "location" | "findings">[] = [];
  const newestWith = new Map<string, string>();
  for (const location of locations) {
    const commit = await readCommit(history, location, rules);
    if (commit?.isComplete !== true) history.state = undefined;
    if (commit === undefined) continue;
    found.push({ location, findings: commit.findings });
    for (const { kind } of commit.entries) newestWith.set(kind, location);
    if (history.state === undefined) continue;
    const replayed = advance(history.state, lastVersionIn(location), commit);
    // A compacted log is many commits in one, so the rules about a commit do not apply to it.
    if (!location.endsWith(".compacted.json")) commits.push(replayed);
  }
  for (const { location, findings } of found) {
    for (const { actionKind, ...finding } of findings) {
      if (actionKind === undefined || (newestWith.get(actionKind) ?? location) <= location)
        history.findings.push(inStoredFile(location, finding));
    }
  }
}

export async function replayLog(log: Log, rules: readonly DeltaRule[], work: Work): Promise<ReplayedLog> {
  const history: ReplayedLog = {
    log,
    work,
    sites: new Sites(await fallbackLocation(log)),
    unchecked: new Unchecked(),
    findings: [],
    commits: [],
    checkpointFaults: new Map(),
    state: new LogState(),
  };
  for (const checkpoint of log.listing.checkpoints) {
    work.report({ message: "Reading the checkpoint" });
    const state = await usableCheckpoint(history, checkpoint);
    if (state === undefined) continue;
    [history.start, history.state] = [checkpoint, state];
    await replayToCheckpoint(history, checkpoint, state);
    break;
  }
  await replayToNewest(history, rules);
  return history;
}
