// The positions of the retention slider.
import type { StorageUsage, RetentionCutoff } from "../../../server/protocol";

const HOUR_MS = 3_600_000;

export interface Stop extends RetentionCutoff {
  /** The age of the oldest version that it keeps. */
  readonly ageMs: number;
}

export interface Stops {
  /** From the longest retention to the shortest. */
  readonly stops: readonly Stop[];
  /** The index of the table's own retention. */
  readonly own: number;
}

/** With `inHours`, each stop is a whole number of hours, as VACUUM takes, and tells what that many would free. */
export function stopsOf({ retention, retentionMs, takenMs }: StorageUsage, inHours: boolean): Stops {
  const ageOf = ({ cutoffMs }: RetentionCutoff): number => Math.max(0, takenMs - cutoffMs);
  const ages = retention.map((step) =>
    inHours ? Math.floor(ageOf(step) / HOUR_MS) * HOUR_MS : takenMs - step.cutoffMs,
  );
  const stops = [...new Set([retentionMs, ...ages])]
    .sort((left, right) => right - left)
    .map((ageMs) => {
      const cutoffMs = takenMs - ageMs;
      const effect = retention.findLast((step) => step.cutoffMs <= cutoffMs);
      return { versionsLost: 0, filesFreed: 0, bytesFreed: 0, ...effect, cutoffMs, ageMs };
    });
  return { stops, own: stops.findIndex(({ ageMs }) => ageMs === retentionMs) };
}

export function hoursOf({ ageMs }: Stop): number {
  return ageMs / HOUR_MS;
}
