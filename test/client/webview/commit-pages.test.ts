import { expect, test, vi } from "vitest";
import { CommitPages } from "../../../client/webview/history/commit-pages";

/** A table whose commits are numbered from 1. */
function graphOf(total) {
  const table = { total, offsets: [] };
  const load = async ({ offset, limit }) => {
    table.offsets.push(offset);
    const rows = Array.from({ length: limit }, (_, step) => ({ id: String(table.total - offset - step) }));
    return { total: table.total, revision: String(table.total), rows };
  };
  return { table, pages: new CommitPages(load, () => undefined) };
}

test("dragging across 50,000 commits reads only where it starts and ends", async () => {
  const { table, pages } = graphOf(50_000);
  for (let row = 0; row < 50_000; row += 50) pages.want(row, row + 30);
  await vi.waitFor(() => expect(pages.at(49_950)?.id).toBe("50"));
  expect(table.offsets).toEqual([0, 49_900]);
});

test("after a commit, pages of the old revision are never mixed with the new", async () => {
  const { table, pages } = graphOf(500);
  pages.want(90, 110);
  await vi.waitFor(() => expect(pages.rowOf("400")).toBe(100));
  table.total++;
  pages.refresh();
  expect(pages.at(100).id).toBe("400");
  await vi.waitFor(() => expect(pages.rowOf("400")).toBe(101));
  expect([pages.at(99).id, pages.at(100).id]).toEqual(["402", "401"]);
});
