import { expect, test } from "vitest";
import { hoursOf, stopsOf } from "../../../client/webview/storage/stops";

const HOUR = 3_600_000;
const takenMs = 1000 * HOUR;
const step = (hoursAgo, n) => ({
  cutoffMs: takenMs - hoursAgo * HOUR,
  versionsLost: n,
  filesFreed: n,
  bytesFreed: n,
});
const usage = {
  takenMs,
  retentionMs: 168 * HOUR,
  retention: [step(200.5, 1), step(2.75, 2), step(2.25, 3)],
};

test("the slider starts at the table's own retention, and stops at each exact cutoff", () => {
  const { stops, own } = stopsOf(usage, false);
  expect(stops.map((stop) => [hoursOf(stop), stop.bytesFreed])).toEqual([
    [200.5, 1],
    [168, 1],
    [2.75, 2],
    [2.25, 3],
  ]);
  expect(own).toBe(1);
});

test("in whole hours, a stop tells all that its rounded retention frees", () => {
  const { stops } = stopsOf(usage, true);
  expect(stops.map((stop) => [hoursOf(stop), stop.bytesFreed])).toEqual([
    [200, 1],
    [168, 1],
    [2, 3],
  ]);
});
