// Which snapshots and refs the retention settings keep.
import { MAIN_BRANCH, type Metadata, ancestorsOf } from "./metadata";
import { integerProperty } from "./settings";

const DAY_MS = 86_400_000;
export const ORPHAN_AGE_MS = 3 * DAY_MS;
export const MIN_ORPHAN_AGE_MS = DAY_MS;

export const MAX_SNAPSHOT_AGE = "history.expire.max-snapshot-age-ms";
export const MIN_SNAPSHOTS = "history.expire.min-snapshots-to-keep";
export const MAX_REF_AGE = "history.expire.max-ref-age-ms";

export interface RetentionPolicy {
  readonly nowMs: number;
  /** Overrides the table's `min-snapshots-to-keep`, but not a branch's own. */
  readonly retainLast?: number;
  readonly droppedRefs: readonly string[];
  /** Count one more snapshot on main, made now, because a commit will come before the expiry. */
  readonly awaitsCommit?: boolean;
}

export function snapshotAgeMs(metadata: Metadata, nowMs: number): number {
  return Math.min(nowMs, integerProperty(metadata, MAX_SNAPSHOT_AGE) ?? 5 * DAY_MS);
}

/** The refs that are past their maximum age. A ref's age is that of its snapshot. */
export function expiredRefs(metadata: Metadata, nowMs: number): string[] {
  const byDefault = integerProperty(metadata, MAX_REF_AGE) ?? Infinity;
  return [...metadata.refs].flatMap(([name, { snapshotId, maxRefAgeMs = byDefault }]) => {
    const ageMs = nowMs - (metadata.snapshots.get(snapshotId)?.timestampMs ?? nowMs);
    return name !== MAIN_BRANCH && ageMs > maxRefAgeMs ? [name] : [];
  });
}

/** For each snapshot, the latest `older_than` that keeps it: Infinity if it is always kept, -Infinity if never. */
export function keptUntilOf(
  metadata: Metadata,
  { nowMs, retainLast, droppedRefs, awaitsCommit }: RetentionPolicy,
): Map<bigint, number> {
  const keptUntil = new Map<bigint, number>();
  const keep = (id: bigint, until: number): unknown =>
    keptUntil.set(id, Math.max(until, keptUntil.get(id) ?? until));

  for (const [name, ref] of metadata.refs) {
    const head = metadata.snapshots.get(ref.snapshotId);
    if (head === undefined || droppedRefs.includes(name)) continue;
    const pending = awaitsCommit === true && name === MAIN_BRANCH ? 1 : 0;
    if (pending === 0) keep(head.id, Infinity);
    if (ref.type === "tag") continue;
    const minCount = ref.minSnapshotsToKeep ?? retainLast ?? integerProperty(metadata, MIN_SNAPSHOTS) ?? 1;
    const ownCutoff = ref.maxSnapshotAgeMs === undefined ? undefined : nowMs - Number(ref.maxSnapshotAgeMs);
    // Once one snapshot expires, all its ancestors do, even those that clock skew makes look younger.
    let oldest = Infinity;
    for (const [position, { id, timestampMs }] of ancestorsOf(metadata, head).entries()) {
      if (position + pending >= minCount) oldest = Math.min(oldest, timestampMs);
      keep(id, ownCutoff === undefined ? oldest : oldest >= ownCutoff ? Infinity : -Infinity);
    }
  }
  // A snapshot that no ref can reach, such as a staged one, expires by its age alone.
  for (const { id, timestampMs } of metadata.snapshots.values())
    if (!keptUntil.has(id)) keptUntil.set(id, timestampMs);
  return keptUntil;
}
