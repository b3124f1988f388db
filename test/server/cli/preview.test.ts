import { expect, test } from "vitest";
import { previewJson, previewLines } from "../../../server/cli/preview";

const columns = [{ name: "name", type: "string" }];
const previewWith = (parts) => ({ summary: "", details: [], warnings: [], changesTable: true, ...parts });

test("a list that is cut says how long it is", () => {
  const preview = previewWith({ listing: { title: "Files", columns, rows: [["a"]], total: 1201 } });
  expect(previewLines(preview)).toEqual(["", "Files:", "name", "----", "a", "… and 1,200 more"]);
  expect(previewJson(preview).listing).toEqual({
    title: "Files",
    columns: ["name"],
    rows: [["a"]],
    total: 1201,
  });
});

test("a long comparison keeps the rows that change", () => {
  const rows = [
    ...Array.from({ length: 99 }, () => ({ cells: ["same"] })),
    { change: "deleted", cells: ["gone"] },
  ];
  const lines = previewLines(previewWith({ comparisons: [{ title: "Columns", columns, rows }] }));
  expect(lines.slice(-2)).toEqual(["-  gone", "… and 99 more"]);
});
