import { expect, it } from "vitest";
import { newTable } from "../../../support/tables";

const TOP_THREE = "SELECT x FROM t ORDER BY x DESC LIMIT 3";
const SCRIPT = "CREATE TABLE t (x INT); INSERT INTO t VALUES (3), (1), (5), (2), (4)";
const table = await newTable(SCRIPT);

it.each([
  [`(${TOP_THREE}) OFFSET 1`, [4, 3]],
  [`(${TOP_THREE}) LIMIT 5`, [5, 4, 3]],
  [`(${TOP_THREE}) ORDER BY x`, [3, 4, 5]],
  [`((${TOP_THREE}) ORDER BY x LIMIT 2) ORDER BY x DESC`, [4, 3]],
  ["(SELECT x FROM t ORDER BY x OFFSET 3) ORDER BY x DESC", [5, 4]],
  ["(SELECT x FROM t UNION SELECT 0 ORDER BY x LIMIT 3) OFFSET 1", [1, 2]],
  ["WITH a AS (FROM t) (SELECT DISTINCT x FROM a ORDER BY x LIMIT 3) OFFSET 1", [2, 3]],
])("%s keeps its brackets", async (query, rows) => {
  expect(await table.column(query)).toEqual(rows);
});

it("a change takes the rows that the brackets choose", async () => {
  const changed = await newTable(`${SCRIPT}; DELETE FROM t WHERE x IN ((${TOP_THREE}) OFFSET 1)`);
  expect(await changed.column("SELECT x FROM t ORDER BY x")).toEqual([1, 2, 5]);
});
