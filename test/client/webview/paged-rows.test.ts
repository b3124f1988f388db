import { expect, test, vi } from "vitest";
import { refused } from "../../../client/base/failure";
import { KEPT_PAGES, PAGE_ROWS, PagedRows } from "../../../client/webview/grid/paged-rows";

/** A table whose rows hold their own index. */
function paged(total) {
  const table = { revision: "1", failure: undefined };
  const source = {
    load: vi.fn(async ({ offset, limit }) => {
      if (table.failure) throw table.failure;
      const rows = Array.from({ length: Math.min(limit, total - offset) }, (_, step) => [offset + step]);
      return { columns: [{ name: "n", type: "int" }], rows, revision: table.revision };
    }),
    onChange: vi.fn(),
    onNewRevision: vi.fn(),
  };
  const rows = new PagedRows(source);
  const view = async (first, last = first) => {
    rows.want(first, last);
    await new Promise(setImmediate);
  };
  return { table, source, rows, view };
}

test("reads the pages in view, each once", async () => {
  const { rows, source, view } = paged(1000);
  await view(PAGE_ROWS - 5, PAGE_ROWS + 5);
  await view(PAGE_ROWS - 4, PAGE_ROWS + 6);
  expect([rows.at(PAGE_ROWS - 1), rows.at(PAGE_ROWS), rows.at(2 * PAGE_ROWS)]).toEqual([
    [PAGE_ROWS - 1],
    [PAGE_ROWS],
    undefined,
  ]);
  expect(source.load).toHaveBeenCalledTimes(2);
});

test("skips the pages that the view has passed", async () => {
  const { rows, source, view } = paged(1e8);
  for (let page = 0; page < 1000; page++) rows.want(page * PAGE_ROWS, page * PAGE_ROWS);
  await view(5e7);
  expect(source.load.mock.calls.map(([{ offset }]) => offset)).toEqual([0, 5e7]);
});

test("finds the end without a count, also on a page boundary", async () => {
  const { rows, view } = paged(PAGE_ROWS);
  await view(0);
  expect(rows.length).toBe(PAGE_ROWS + 1);
  await view(PAGE_ROWS);
  expect(rows.length).toBe(PAGE_ROWS);
});

test("holds a bounded number of pages", async () => {
  const { rows, view } = paged(1e6);
  for (let page = 0; page <= KEPT_PAGES; page++) await view(page * PAGE_ROWS);
  expect([rows.at(0), rows.at(PAGE_ROWS)]).toEqual([undefined, [PAGE_ROWS]]);
});

test("never mixes the rows of two revisions", async () => {
  const { rows, table, source, view } = paged(1000);
  await view(0);
  table.revision = "2";
  await expect(rows.read(0, PAGE_ROWS)).rejects.toThrow("The table has changed.");
  await view(PAGE_ROWS);
  expect(rows.at(PAGE_ROWS)).toBeUndefined();
  expect(source.onNewRevision).toHaveBeenCalledOnce();
});

test("keeps a failure, and stops asking", async () => {
  const { rows, table, source, view } = paged(1000);
  table.failure = refused("io", { message: "The disk is gone.", remedy: "Mount it." });
  await view(0);
  await view(PAGE_ROWS);
  expect(rows.failure).toEqual({ code: "io", message: "The disk is gone.", remedy: "Mount it." });
  expect(source.load).toHaveBeenCalledOnce();
});
