// The snapshots from before a replacement that gave their fields other types.
import { beforeAll, expect, test } from "vitest";
import { newTable, temporaryFolder } from "../../../support/tables";

let table;
beforeAll(async () => {
  table =
    await newTable(`CREATE TABLE t (id STRING, p STRING) PARTITIONED BY (p); INSERT INTO t VALUES ('abcd', 'x');
    ALTER TABLE t CREATE TAG old; REPLACE TABLE t PARTITIONED BY (p) AS SELECT 1 AS id, 2 AS p`);
});

test.each([
  ["SELECT partition.p, readable_metrics.id.lower_bound FROM t.files VERSION AS OF 'old'", [["x", "abcd"]]],
  ["SELECT data_file.partition.p FROM t.entries VERSION AS OF 'old'", [["x"]]],
  ["SELECT partition.p FROM t.partitions VERSION AS OF 'old'", [["x"]]],
  ["SELECT _partition.p FROM t.tag_old", [["x"]]],
  ["SELECT readable_metrics.id.lower_bound FROM t.all_files ORDER BY 1", [[1], [null]]],
])("%s", async (query, rows) => expect(await table.rows(query)).toEqual(rows));

test("the partitions of every snapshot are refused", () =>
  expect(table.rows("SELECT partition FROM t.all_files")).rejects.toMatchObject({ code: "unsupported" }));

test("rewrite_table_path stages their manifests", async () => {
  const call = `CALL system.rewrite_table_path('t', '${table.location}', '${temporaryFolder()}')`;
  expect((await table.run(call)).result.rows[0][2]).toBe(2);
});

test("none can be made current, and the remedy brings its rows back", async () => {
  const { remedy } = await table
    .run("CALL system.set_current_snapshot('t', ref => 'old')")
    .catch((error) => error);
  await table.run(/CREATE .*\d/.exec(remedy)[0]);
  expect(await table.rows("FROM t")).toEqual([["abcd", "x"]]);
});
