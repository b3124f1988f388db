// Each query loses its rows if the optimizer of that name is turned on.
import { expect, test } from "vitest";
import { openSession } from "../../../../format/engine";
import { signal } from "../../../support/tables";

const UNMATCHED =
  "SELECT k, n FROM a ANTI JOIN (SELECT id FROM a GROUP BY id HAVING min(n) < max(n)) USING (id)";
const EXTENDED = "SELECT k, n FROM a LEFT JOIN (FROM b WHERE id > 1000) USING (id)";

test.each([
  ["common_subplan", UNMATCHED],
  ["projection_pullup", EXTENDED],
])("%s does not decide a condition on a sum", async (_, rows) => {
  await using session = await openSession(signal);
  await session.run(`CREATE TABLE a AS FROM (VALUES (1, 'x', 1), (2, 'x', 1)) AS v(id, k, n);
    CREATE TABLE b AS SELECT id FROM a`);
  const both = `${rows} WHERE n > 0 UNION ALL ${rows} WHERE id > 1`;
  expect(await session.rows(`SELECT k, sum(n) FROM (${both}) GROUP BY k HAVING sum(n) <> 0`)).toEqual([
    ["x", 3n],
  ]);
});
