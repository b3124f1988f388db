// Time travel: from what a person asked for to a snapshot and the schema to read it with.
import { countText, instantText, listText } from "../../base/display";
import { notFound } from "../../base/errors";
import { timestampMsOf } from "../../base/time";
import type { VersionSelector } from "../../model/operation";
import type { TableVersion } from "../../model/version";
import { MAIN_BRANCH, type Metadata, type Schema, type Snapshot } from "./metadata";

export interface ResolvedVersion {
  /** Absent when the table has no data yet. */
  readonly snapshot?: Snapshot;
  readonly schema: Schema;
}

function snapshotWithId(metadata: Metadata, id: bigint): Snapshot {
  const snapshot = metadata.snapshots.get(id);
  if (snapshot === undefined) {
    throw notFound(
      `The table has no snapshot ${id}.`,
      "It may have expired. SELECT * FROM t.snapshots lists those that remain.",
    );
  }
  return snapshot;
}

/** Uses the snapshot log, because commit times say nothing of rollbacks or of commits to other branches. */
function snapshotCurrentAt(metadata: Metadata, timestampMs: number): Snapshot {
  const entry = metadata.snapshotLog.findLast((candidate) => candidate.timestampMs <= timestampMs);
  if (entry !== undefined) return snapshotWithId(metadata, entry.snapshotId);
  const first = metadata.snapshotLog[0];
  throw notFound(
    `The table has no snapshot as old as ${instantText(timestampMs)}.`,
    first === undefined
      ? "It keeps no snapshot log: choose a snapshot by its id."
      : `Its history starts at ${instantText(first.timestampMs)}.`,
  );
}

export function resolveVersion(metadata: Metadata, at: VersionSelector | undefined): ResolvedVersion {
  const withOwnSchema = (snapshot: Snapshot): ResolvedVersion => ({
    snapshot,
    schema: metadata.schemas.find(({ id }) => id === snapshot.schemaId) ?? metadata.schema,
  });
  if (at === undefined || (at.kind === "ref" && at.name === MAIN_BRANCH)) {
    return { snapshot: metadata.currentSnapshot, schema: metadata.schema };
  }
  if (at.kind === "timestamp") return withOwnSchema(snapshotCurrentAt(metadata, timestampMsOf(at.timestamp)));
  if (at.kind === "version") return withOwnSchema(snapshotWithId(metadata, BigInt(at.id)));

  const ref = metadata.refs.get(at.name);
  if (ref === undefined) {
    // As in Spark, VERSION AS OF '123' is a snapshot id when no ref has that name.
    if (/^-?\d+$/.test(at.name)) return withOwnSchema(snapshotWithId(metadata, BigInt(at.name)));
    const names = [...metadata.refs.keys()];
    throw notFound(
      `The table has no branch or tag named "${at.name}".`,
      names.length === 0 ? "It has none yet." : `It has ${listText(names)}.`,
    );
  }
  const snapshot = snapshotWithId(metadata, ref.snapshotId);
  return ref.type === "branch" ? { snapshot, schema: metadata.schema } : withOwnSchema(snapshot);
}

export function summaryCount(snapshot: Snapshot, key: string): number | undefined {
  const text = snapshot.summary.get(key);
  return text !== undefined && /^\d+$/.test(text) ? Number(text) : undefined;
}

export function operationOf(snapshot: Snapshot): string {
  return snapshot.summary.get("operation") ?? "unknown";
}

/** What a snapshot did, from its summary: `+1,200 rows, +3 files`. */
export function snapshotDescription(snapshot: Snapshot): string {
  const count = (key: string): number => summaryCount(snapshot, key) ?? 0;
  if (operationOf(snapshot) === "replace" && count("deleted-data-files") > 0) {
    return `${countText(count("deleted-data-files"), "file")} into ${count("added-data-files")}`;
  }
  const changes = [
    ["+", count("added-records"), "row"],
    ["−", count("deleted-records"), "row"],
    ["+", count("added-position-deletes") + count("added-equality-deletes"), "delete"],
    ["+", count("added-data-files"), "file"],
    ["−", count("deleted-data-files"), "file"],
  ] as const;
  return changes
    .filter(([, amount]) => amount > 0)
    .map(([sign, amount, noun]) => `${sign}${countText(amount, noun)}`)
    .join(", ");
}

export function versionOf(metadata: Metadata, snapshot: Snapshot, isAncestor: boolean): TableVersion {
  return {
    id: String(snapshot.id),
    timestampMs: snapshot.timestampMs,
    operation: operationOf(snapshot),
    description: snapshotDescription(snapshot),
    isCurrent: snapshot === metadata.currentSnapshot,
    isAncestor,
  };
}

export function newestFirst({ snapshots }: Metadata): Snapshot[] {
  const byAge = (left: Snapshot, right: Snapshot): number =>
    Number(right.sequenceNumber - left.sequenceNumber) || right.timestampMs - left.timestampMs;
  return [...snapshots.values()].reverse().sort(byAge);
}
