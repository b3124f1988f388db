// A query reaches the engine as its tree printed again, over views cut down to its needs. Neither may change its answer.
import { beforeAll, expect, test } from "vitest";
import { readResult } from "../../../../format/engine/session/cells";
import { openSession } from "../../../../format/engine/session/session";
import { newTable, signal } from "../../../support/tables";

const ROWS = "VALUES (1, 'a', 1.5, {'x': 1}, [1, 2]), (2, 'B', NULL, {'x': 2}, []), (3, 'a', -2, NULL, NULL)";
let table;

beforeAll(async () => {
  table = await newTable(
    `CREATE TABLE t (id INT, "a b" STRING, amount DOUBLE, s STRUCT<x: INT>, l ARRAY<INT>) PARTITIONED BY (id); INSERT INTO t ${ROWS}`,
  );
});

test.each([
  `SELECT -id ^ 2, -(-id), id - (id - 1), 2 ** -id, NOT id IN (1) IS NULL, -9223372036854775808, 1e-320, 0.10 FROM t`,
  `SELECT "a b" COLLATE nocase = 'b', "a b" ILIKE 'b' ESCAPE '!', "a b" SIMILAR TO 'a', e'\\t\\'', X'00ff', "a b"[1:1] FROM t`,
  `SELECT s.x, t.s.x, s['x'], l[-1], list_transform(l, lambda v: v + id), [v * 2 FOR v IN l IF v > 1] FROM t`,
  `SELECT s.* FROM t`,
  `SELECT #2, #1 FROM t`,
  `SELECT * EXCLUDE (s) REPLACE (id + 1 AS id) RENAME (l AS m) FROM t`,
  `SELECT max(COLUMNS('^(id|am)')) FROM t`,
  `SELECT * LIKE 'a%' FROM t`,
  `SELECT sum(id) OVER w, lag(amount IGNORE NULLS) OVER (ORDER BY id) FROM t WINDOW w AS (ORDER BY id ROWS 1 PRECEDING) QUALIFY id > 1`,
  `SELECT "a b", string_agg(id::TEXT, '' ORDER BY id DESC) FILTER (id > 1), count(*) FROM t GROUP BY ROLLUP ("a b")`,
  `SELECT DISTINCT ON ("a b") id FROM t ORDER BY "a b", amount NULLS FIRST LIMIT 2 OFFSET 1`,
  `SELECT id, v FROM t, unnest(l) AS u(v) WHERE id < 3`,
  `SELECT id, n FROM t, LATERAL (SELECT count(*) AS n FROM t u WHERE u.id < t.id AND t.id = 2)`,
  `SELECT (SELECT max(id) FROM t), id > ALL (SELECT id FROM t WHERE id < 3) FROM t`,
  `SELECT id AS n FROM t WHERE id = 1 UNION ALL BY NAME SELECT amount FROM t`,
  `FROM (SELECT id, "a b" FROM t) PIVOT (sum(id) FOR "a b" IN ('a', 'B'))`,
  `FROM t UNPIVOT (v FOR k IN (id, amount))`,
  `SELECT a.id, b.id FROM (t a JOIN t b ON a.id < b.id) LEFT JOIN t c ON c.id = b.id + 1 WHERE c.id IS NULL`,
  `SELECT DATE '2026-03-01' + INTERVAL (id) DAY, extract(dow FROM DATE '2026-03-01'), id::DECIMAL(5, 2), MAP {id: 1} FROM t`,
  `WITH a AS MATERIALIZED (FROM t WHERE id = 1), b AS (FROM a UNION ALL FROM t) SELECT id FROM b`,
  `TABLE t`,
])("%s", async (query) => {
  await using session = await openSession(signal);
  await session.run(
    `CREATE TABLE t (id INT, "a b" TEXT, amount DOUBLE, s STRUCT(x INT), l INT[]); INSERT INTO t ${ROWS}`,
  );
  const unordered = ({ columns, rows }) => ({ columns, rows: rows.map((row) => JSON.stringify(row)).sort() });
  expect(unordered(await table.query(query))).toEqual(
    unordered(await readResult(await session.stream(query))),
  );
});
