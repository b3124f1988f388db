import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { refused } from "../../../client/base/failure";
import { FollowedRows } from "../../../client/webview/grid/followed-rows";
import { PAGE_ROWS } from "../../../client/webview/grid/paged-rows";

const READ_MS = 100;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A slow table with as many rows as its revision says. Each row holds that revision. */
function following() {
  const table = { revision: 1000, failure: undefined };
  const slowly = async (value) => {
    await new Promise((resolve) => setTimeout(resolve, READ_MS));
    if (table.failure) throw table.failure;
    return value;
  };
  const load = vi.fn(({ limit, revision = String(table.revision) }) =>
    slowly({ columns: [], rows: Array(limit).fill([revision]), revision }),
  );
  const count = (revision) => slowly({ rows: Number(revision) });
  const rows = new FollowedRows({ load, count, onChange: () => undefined });
  const commit = () => {
    table.revision++;
    void rows.refresh();
  };
  void rows.refresh();
  return { table, rows, load, commit };
}

test("commits that come faster than reads starve nothing, and the view is always whole and of one revision", async () => {
  const { table, rows, load, commit } = following();
  await vi.advanceTimersByTimeAsync(READ_MS);
  rows.pages.want(PAGE_ROWS - 1, PAGE_ROWS);
  await vi.runAllTimersAsync();

  const seen = new Set();
  for (let step = 0; step < 100; step++) {
    commit();
    await vi.advanceTimersByTimeAsync(READ_MS / 4);
    const cells = [String(rows.count.rows)];
    expect([rows.pages.at(PAGE_ROWS - 1), rows.pages.at(PAGE_ROWS)]).toEqual([cells, cells]);
    seen.add(rows.count.rows);
  }
  expect(seen.size).toBeGreaterThan(3);
  expect(load.mock.calls.length).toBeLessThan(15);

  await vi.runAllTimersAsync();
  expect([rows.count.rows, rows.behindSince]).toEqual([table.revision, undefined]);
});

test("a failure replaces the rows, until a later read succeeds", async () => {
  const { table, rows, commit } = following();
  await vi.runAllTimersAsync();
  table.failure = refused("io", { message: "The disk is gone.", remedy: "Mount it." });
  commit();
  await vi.runAllTimersAsync();
  expect([rows.failure.code, rows.pages.at(0)]).toEqual(["io", undefined]);

  table.failure = undefined;
  commit();
  await vi.runAllTimersAsync();
  expect([rows.failure, rows.pages.at(0)]).toEqual([undefined, ["1002"]]);
});
