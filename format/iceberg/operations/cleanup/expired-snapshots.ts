// The snapshots and refs that one expiry removes, and the updates that commit it.
import { invalid, notFound } from "../../../base/errors";
import type { OperationOf } from "../../../model/operation";
import { timestampMsOf } from "../../../base/time";
import type { Update } from "../../commit/updates";
import type { Metadata, Snapshot } from "../../metadata/metadata";
import { newestFirst } from "../../metadata/versions";
import type { TableSource } from "../../metadata/source";
import { type RetentionPolicy, keptUntilOf, snapshotAgeMs } from "../../metadata/retention";
import { statisticsFiles } from "./reachable-files";

export interface Expiry {
  readonly cutoffMs: number;
  readonly droppedRefs: readonly string[];
  readonly keptUntil: ReadonlyMap<bigint, number>;
  /** Newest first. */
  readonly expired: readonly Snapshot[];
}

export function expiryOf(
  metadata: Metadata,
  change: OperationOf<"expire-snapshots">,
  policy: RetentionPolicy,
): Expiry {
  const { nowMs, droppedRefs } = policy;
  const cutoffMs =
    change.olderThan === undefined ? nowMs - snapshotAgeMs(metadata, nowMs) : timestampMsOf(change.olderThan);
  const keptUntil = keptUntilOf(metadata, policy);
  const heads = new Set(
    [...metadata.refs].flatMap(([name, ref]) => (droppedRefs.includes(name) ? [] : [ref.snapshotId])),
  );
  for (const id of (change.snapshotIds ?? []).map(BigInt)) if (!heads.has(id)) keptUntil.set(id, -Infinity);
  const expired = newestFirst(metadata).filter(({ id }) => (keptUntil.get(id) ?? Infinity) < cutoffMs);
  return { cutoffMs, droppedRefs, keptUntil, expired };
}

export function ensureExpirable(
  { snapshots, refs }: Metadata,
  ids: readonly string[],
  droppedRefs: readonly string[],
): void {
  for (const id of ids.map(BigInt)) {
    if (!snapshots.has(id))
      throw notFound(`The table has no snapshot ${id}.`, "SELECT * FROM t.snapshots lists them.");
    const [name, ref] =
      [...refs].find(([each, { snapshotId }]) => snapshotId === id && !droppedRefs.includes(each)) ?? [];
    if (ref !== undefined)
      throw invalid(
        `Snapshot ${id} cannot expire while the ${ref.type} ${name ?? ""} points at it.`,
        `Move or drop the ${ref.type} first.`,
      );
  }
}

export function updatesOf(
  source: TableSource,
  { expired, droppedRefs }: Pick<Expiry, "expired" | "droppedRefs">,
): Update[] {
  const ids = new Set(expired.map(({ id }) => id));
  return [
    ...droppedRefs.map((name): Update => ({ action: "remove-snapshot-ref", "ref-name": name })),
    ...statisticsFiles(source)
      .filter(({ snapshotId }) => ids.has(snapshotId))
      .map(({ kind, snapshotId }): Update => ({ action: `remove-${kind}`, "snapshot-id": snapshotId })),
    ...(ids.size === 0 ? [] : [{ action: "remove-snapshots", "snapshot-ids": [...ids] } as const]),
  ];
}
