// Runs the same statements in Lakescope and in Spark, each on a table of its own, and has Spark read both.
import { expect } from "vitest";
import { linesOf } from "./values";

async function sparksView(table) {
  return {
    definition: await table.spark.records("DESCRIBE TABLE t"),
    rows: linesOf(await table.spark.records("SELECT * FROM t")),
  };
}

/** Compares the two after each of `steps`, and returns them. Lakescope sets up both, which is much faster. */
export async function expectTwins(lake, setUp, ...steps) {
  const [ours, sparks] = [await lake.ours(...setUp), await lake.ours(...setUp)];
  for (const step of steps) {
    await ours.run(step);
    await sparks.spark.run(step);
    const expected = await sparksView(sparks);
    expect(await sparksView(ours), step).toEqual(expected);
    expect(linesOf(await ours.records("SELECT * FROM t")), step).toEqual(expected.rows);
  }
  return [ours, sparks];
}

/** Statements on a table with the columns of `EVOLVING`. The second matches no row. */
export const EVOLVING = {
  columns: "(id INT, n INT, kept STRING, p STRUCT<x: INT>, l ARRAY<STRUCT<a: INT>>)",
  rows: "INSERT INTO t VALUES (1, 10, 'k', named_struct('x', 1), NULL), (2, 20, 'k', named_struct('x', 2), array(named_struct('a', 2)))",
  merges: [
    `MERGE WITH SCHEMA EVOLUTION INTO t AS o USING (
       SELECT id, 'new' AS note, CAST(7 AS BIGINT) AS n, named_struct('x', 5, 'y', 6) AS p, array(named_struct('a', 1, 'b', 2)) AS l
       FROM (VALUES (1), (3)) AS v(id)) s
     ON o.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`,
    `MERGE WITH SCHEMA EVOLUTION INTO t AS o USING (SELECT 9 AS id, 1 AS unused, 2 AS used) s
     ON o.id = s.id WHEN MATCHED THEN UPDATE SET used = s.used`,
  ],
  insert:
    "INSERT WITH SCHEMA EVOLUTION INTO t BY NAME SELECT 8 AS id, named_struct('z', 9) AS p, 'e' AS extra",
};

export async function expectEvolvingInsert(table) {
  await table.run(EVOLVING.insert);
  expect(
    await table.spark.records("SELECT id, p.z AS z, extra FROM t WHERE id IN (1, 8) ORDER BY id"),
  ).toEqual([
    { id: 1, z: null, extra: null },
    { id: 8, z: 9, extra: "e" },
  ]);
}
