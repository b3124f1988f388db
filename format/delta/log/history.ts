// When each version was committed, and what its commit says about itself.
import { mapConcurrently } from "../../base/concurrency";
import { countText, instantText } from "../../base/display";
import { corrupt, notFound, unsupported } from "../../base/errors";
import { type JsonObject, isObject, numberDigits } from "../../base/json";
import { timestampMsOf } from "../../base/time";
import type { VersionSelector } from "../../model/operation";
import type { TableVersion } from "../../model/version";
import { type Action, actionsOf, isActive } from "./actions";
import { logFile } from "./listing";
import { type Log, type Snapshot, readActions, replay } from "./replay";
import type { DeltaSource } from "./source";

export interface Commit {
  readonly version: number;
  readonly timestampMs: number;
  readonly info: JsonObject;
  readonly actions: readonly Action[];
}

/** The version's in-commit timestamp if `isInCommit`, and otherwise its commit file's modification time. */
export async function rawCommitTime(
  { storage, root }: Log,
  version: number,
  isInCommit: boolean,
): Promise<number> {
  const location = logFile(root, version, "json");
  if (!isInCommit) return Math.floor((await storage.stat(location))?.modifiedMs ?? 0);
  const time = actionsOf(await readActions(storage, location), "commitInfo")[0]?.inCommitTimestamp;
  if (typeof time !== "number")
    throw corrupt(location, "it has no in-commit timestamp, and the table requires one");
  return time;
}

const cachedTimes = new WeakMap<DeltaSource, ReadonlyMap<number, number>>();

/** By version, ascending. As in Spark, a file that is no newer than the one before counts as a millisecond later. */
export async function commitTimes(
  source: DeltaSource,
  signal: AbortSignal,
): Promise<ReadonlyMap<number, number>> {
  const known = cachedTimes.get(source);
  if (known !== undefined) return known;
  const { snapshot, listing } = source;
  const enabledAt = Number(
    snapshot.metadata.configuration.get("delta.inCommitTimestampEnablementVersion") ?? 0,
  );
  const isInCommit = (version: number): boolean =>
    isActive(snapshot, "inCommitTimestamp") && version >= enabledAt;
  const raw = await mapConcurrently(listing.commits, signal, (version) =>
    rawCommitTime(source, version, isInCommit(version)),
  );
  const times = new Map<number, number>();
  let previous = -Infinity;
  for (const [index, version] of listing.commits.entries()) {
    previous = Math.max(raw[index] ?? 0, isInCommit(version) ? -Infinity : previous + 1);
    times.set(version, previous);
  }
  cachedTimes.set(source, times);
  return times;
}

export async function readCommits(
  source: DeltaSource,
  versions: readonly number[],
  signal: AbortSignal,
): Promise<Commit[]> {
  const times = await commitTimes(source, signal);
  return mapConcurrently(versions, signal, async (version) => {
    const actions = await readActions(source.storage, logFile(source.root, version, "json"));
    const [info = {}] = actionsOf(actions, "commitInfo");
    return { version, timestampMs: times.get(version) ?? 0, info, actions };
  });
}

/** A timestamp takes the last version at or before it, or with `first`, the first at or after it. */
export async function resolveVersion(
  source: DeltaSource,
  at: VersionSelector | undefined,
  signal: AbortSignal,
  end: "first" | "last" = "last",
): Promise<number> {
  const { latest } = source.listing;
  if (at === undefined) return latest;
  if (at.kind === "timestamp") {
    const wanted = timestampMsOf(at.timestamp);
    // For a time after in-commit timestamps were enabled, ignore earlier commits: a copy changes their file times.
    const { configuration } = source.snapshot.metadata;
    const isAfterEnabling =
      isActive(source.snapshot, "inCommitTimestamp") &&
      wanted >= Number(configuration.get("delta.inCommitTimestampEnablementTimestamp"));
    const earliest = isAfterEnabling
      ? Number(configuration.get("delta.inCommitTimestampEnablementVersion") ?? 0)
      : 0;
    const times = [...(await commitTimes(source, signal))].filter(([candidate]) => candidate >= earliest);
    const [version] =
      (end === "last"
        ? times.findLast(([, time]) => time <= wanted)
        : times.find(([, time]) => time >= wanted)) ?? [];
    if (version !== undefined) return version;
    const span = `Its history runs from ${instantText(times[0]?.[1] ?? NaN)} to ${instantText(times.at(-1)?.[1] ?? NaN)}.`;
    throw notFound(
      `The table has no version as ${end === "last" ? "old" : "new"} as ${instantText(wanted)}.`,
      times.length === 0 ? "Choose a version by its number." : span,
    );
  }
  const text = at.kind === "version" ? at.id : at.name;
  if (!/^-?\d+$/.test(text))
    throw unsupported(
      "A Delta table has no branches or tags.",
      "Choose a version by its number or its time.",
    );
  if (Number(text) < 0 || Number(text) > latest)
    throw notFound(`The table has no version ${text}.`, `Its newest is ${latest}.`);
  return Number(text);
}

export async function snapshotAt(source: DeltaSource, version: number): Promise<Snapshot> {
  return version === source.snapshot.version ? source.snapshot : replay(source, version);
}

export function operationOf({ info }: Commit): string {
  return typeof info.operation === "string" ? info.operation : "unknown";
}

export function versionOf({ snapshot }: DeltaSource, commit: Commit): TableVersion {
  return {
    id: String(commit.version),
    timestampMs: commit.timestampMs,
    operation: operationOf(commit),
    description: commitDescription(commit),
    isCurrent: commit.version === snapshot.version,
    isAncestor: true,
  };
}

export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, "_$&").toLowerCase();
}

/** What a commit did: `+1,200 rows, +3 files`. Rows come from its metrics, and files from its actions. */
export function commitDescription({ info, actions }: Commit): string {
  const metrics = isObject(info.operationMetrics) ? info.operationMetrics : {};
  // Spark writes the names in camel case, and delta-rs in snake case.
  const metric = (...names: string[]): number => {
    const values = names.flatMap((name) => [metrics[name], metrics[snakeCase(name)]]);
    const texts = values.map((value) => (typeof value === "string" ? value : numberDigits(value)));
    return Number(texts.find(Boolean) ?? 0);
  };
  const isMerge = info.operation === "MERGE" || "numTargetRowsInserted" in metrics;
  const changes = [
    ["+", isMerge ? metric("numTargetRowsInserted") : metric("numOutputRows", "num_added_rows"), "row"],
    ["−", metric("numDeletedRows", "numTargetRowsDeleted"), "row"],
    ["", metric("numUpdatedRows", "numTargetRowsUpdated"), "updated row"],
    ["+", actionsOf(actions, "add").length, "file"],
    ["−", actionsOf(actions, "remove").length, "file"],
  ] as const;
  return changes
    .filter(([, amount]) => amount > 0)
    .map(([sign, amount, noun]) => `${sign}${countText(amount, noun)}`)
    .join(", ");
}
