import fc from "fast-check";
import { expect, test } from "vitest";
import { cellText, copiedText, fullText, isNumeric, tabSeparated } from "../../../client/webview/grid/cells";
import { offsetShowing, rowsInView, scaleOf } from "../../../client/webview/grid/geometry";
import { moved } from "../../../client/webview/grid/selection";
import { nextSort } from "../../../client/webview/grid/sort";

test("the end of the scroll bar shows the last row, however many there are", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 2 ** 31 - 1 }),
      fc.integer({ min: 30, max: 3000 }),
      (rows, view) => {
        const { height, maxTop, ratio } = scaleOf(rows, view);
        const top = Math.min(maxTop, Math.max(0, height - view) * ratio);
        expect(height).toBeLessThan(2 ** 24);
        expect(rowsInView(top, view, rows).at(-1)).toBe(rows - 1);
      },
    ),
  );
});

test("scrolls no further than it must to show a span", () => {
  expect(offsetShowing(100, 200, 150, 24)).toBe(100);
  expect(offsetShowing(100, 200, 50, 24)).toBe(50);
  expect(offsetShowing(100, 200, 400, 24)).toBe(224);
  expect(offsetShowing(100, 200, 400, 500)).toBe(400);
});

test("keys keep the focus inside the grid, and only a step up enters the header", () => {
  const extent = { rows: 10, columns: 3, page: 20 };
  expect(moved({ row: 0, column: 0 }, "ArrowUp", false, extent)).toEqual({ row: -1, column: 0 });
  expect(moved({ row: 5, column: 1 }, "PageUp", false, extent)).toEqual({ row: 0, column: 1 });
  expect(moved({ row: 5, column: 1 }, "End", true, extent)).toEqual({ row: 9, column: 2 });
  expect(moved({ row: 5, column: 1 }, "PageDown", true, extent)).toBeUndefined();
});

test("a header cycles through the directions, alone or after other columns", () => {
  const [a, b] = [
    { column: 0, name: "a" },
    { column: 1, name: "b" },
  ];
  const ascending = nextSort([], a, false);
  const both = nextSort(ascending, b, true);
  expect(nextSort(both, a, true)).toEqual([
    { ...a, descending: true },
    { ...b, descending: false },
  ]);
  expect(nextSort(both, b, false)).toEqual([{ ...b, descending: true }]);
  expect(nextSort(nextSort(ascending, a, false), a, false)).toEqual([]);
});

test("copied text keeps every digit, and fields that hold separators", () => {
  const rows = [["9223372036854775807", "a\tb", 'say "hi"\n', null, "", [1, null]]];
  expect(tabSeparated(rows)).toBe('9223372036854775807\t"a\tb"\t"say ""hi""\n"\t\t""\t[1,null]');
});

test("one copied NULL or empty string is as it is in a range", () => {
  for (const cell of [null, ""]) expect(copiedText(cell)).toBe(tabSeparated([[cell]]));
  expect(copiedText("NULL")).toBe("NULL");
  expect(copiedText("a\tb")).toBe("a\tb");
});

test("nested numbers are bare and exact, and strings of digits keep their quotes", () => {
  const type = "struct<id: long, zip: string, l: list<decimal(38, 2)>, m: map<long, double>>";
  const cell = { id: "9007199254740993", zip: "12", l: ["-1.50", null], m: [{ key: "1", value: "NaN" }] };
  const json = '{"id":9007199254740993,"zip":"12","l":[-1.50,null],"m":[{"key":1,"value":NaN}]}';
  expect(cellText(cell, type)).toBe('{id: 9007199254740993, zip: "12", l: [-1.50, NULL], m: {1: NaN}}');
  expect(tabSeparated([[cell]], [type])).toBe(json);
  expect(copiedText(cell, type).replace(/\s/g, "")).toBe(json);
  expect(cellText(["1", "2"], "bigint[2]")).toBe("[1, 2]");
});

test("a member's name may look like part of a type", () => {
  const cell = { "a, b": "1", "c<": "2", "d: e": "3", f: "4" };
  expect(cellText(cell, "struct<a, b: long, c<: string, d: e: long, f: fixed[1]>")).toBe(
    '{a, b: 1, c<: "2", d: e: 3, f: "4"}',
  );
});

test("a whole value of no known type is its JSON", () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue()), (value) => {
      const cell = JSON.parse(JSON.stringify(value));
      expect(fullText(cell, "variant")).toBe(JSON.stringify(cell, undefined, 2));
    }),
  );
});

test("a cell holds one short line", () => {
  expect(cellText("a\r\nb")).toBe("a↵b");
  expect(cellText("x".repeat(1e6))).toMatch(/^x{300}…$/);
});

test("a map reads as its pairs, at any depth, and a list of pairs stays a list", () => {
  const pairs = [
    { key: "a", value: 1 },
    { key: "b: c", value: null },
  ];
  expect(cellText(pairs, "map<string, int>")).toBe('{a: 1, "b: c": NULL}');
  expect(cellText(pairs.slice(0, 1), "list<struct<key: string, value: int>>")).toBe('[{key: "a", value: 1}]');
  const type = "struct<d: decimal(9, 2), l: list<int>, m: list<map<int, map<string, int>>>>";
  expect(cellText({ d: null, l: [], m: [[{ key: 1, value: [] }]] }, type)).toBe(
    "{d: NULL, l: [], m: [{1: {}}]}",
  );
});

test("a timestamp sheds only digits that are all zero", () => {
  expect(cellText("2026-03-01T10:00:00.000000Z", "timestamptz")).toBe("2026-03-01 10:00:00Z");
  expect(cellText("2026-03-01T10:00:00.000100", "timestamp")).toBe("2026-03-01 10:00:00.000100");
  expect(cellText("T1.0", "string")).toBe("T1.0");
});

test("only numbers align right", () => {
  const types = ["long", "decimal(9, 2)", "INTEGER", "interval", "list<int>", "string"];
  expect(types.filter((type) => isNumeric({ name: "", type }))).toEqual(["long", "decimal(9, 2)", "INTEGER"]);
});
