// Changes that DuckDB accepts as they are, and in which it would store other rows than Spark does.
import { beforeEach, expect, test } from "vitest";
import { lastRows, runScript } from "../../support/scripts";
import { newTable } from "../../support/tables";

let table;
beforeEach(async () => {
  table =
    await newTable(`CREATE TABLE t (id INT NOT NULL, n INT, name STRING, x DOUBLE, ok BOOLEAN, st STRUCT<a: INT, b: STRING>);
    INSERT INTO t (id, n, name) VALUES (1, 7, 'ada'), (2, NULL, 'bob')`);
});

const valuesOf = async (script) => (await lastRows(table, script)).map(([value]) => value);

test("with no dialect, each is refused", async () => {
  for (const change of [
    "UPDATE t SET ok = n IN (SELECT 7)",
    "DELETE FROM t WHERE id IN (SELECT * FROM (SELECT id FROM t ORDER BY n) LIMIT 1)",
    "INSERT INTO t (id) SELECT first(id) FROM (SELECT * FROM t ORDER BY n)",
    "INSERT INTO t (id) (SELECT id FROM t) ORDER BY n LIMIT 1",
    "INSERT INTO t (id) SELECT CAST(id + 0.7 AS INT) FROM (SELECT id, * FROM t)",
    "INSERT INTO t (id) SELECT CAST(id + 0.7 AS INT) FROM t sort",
    "INSERT INTO t (id, st) SELECT id, st FROM t UNION ALL SELECT 3, named_struct('b', 1, 'a', '2')",
    "INSERT INTO t (id) SELECT n FROM (SELECT 1 AS k, count(*) AS n FROM t WHERE false GROUP BY ALL)",
    "INSERT INTO t (id, name) VALUES (3, 1.5), (4, 2)",
    "INSERT INTO t (id, name) VALUES (3, 007)",
    "UPDATE t SET x = coalesce(CAST(n AS FLOAT), 0.1)",
  ])
    await expect(runScript(table, change), change).rejects.toThrow(/two meanings/);
});

test("with no dialect, their neighbours with one meaning run", async () => {
  await runScript(
    table,
    `UPDATE t SET ok = id IN (SELECT 2);
    INSERT INTO t (id) SELECT id + 2 FROM t ORDER BY n;
    INSERT INTO t (id) SELECT id + 4 FROM t WHERE id = 1 DISTRIBUTE BY name SORT BY n;
    INSERT INTO t (id, name, x) VALUES (6, 1.5, CAST(0.1 AS FLOAT)), (7, 2.0, 0.1)`,
  );
  expect(await valuesOf("SELECT ok FROM t ORDER BY id")).toEqual([false, true, null, null, null, null, null]);
  expect(await lastRows(table, "SELECT name, x FROM t WHERE id > 5 ORDER BY id")).toEqual([
    ["1.5", Math.fround(0.1)],
    ["2.0", 0.1],
  ]);
});

test("with no dialect, a union does not narrow an integer to a float", async () => {
  await runScript(
    table,
    "INSERT INTO t (id, x) SELECT 3, 16777217 UNION ALL SELECT 4, CAST(n AS FLOAT) FROM t",
  );
  expect(await valuesOf("SELECT x FROM t WHERE id = 3")).toEqual([16777217]);
});

test("as spark, UPDATE matches a struct's fields by name", async () => {
  expect(
    await valuesOf(
      "SET dialect = spark; UPDATE t SET st = named_struct('B', name, 'a', n); SELECT st FROM t WHERE id = 1",
    ),
  ).toEqual([{ a: 7, b: "ada" }]);
  await expect(runScript(table, "SET dialect = spark; UPDATE t SET st = struct(n, name)")).rejects.toThrow(
    /by name/,
  );
});

test("with no dialect, a join on keys that need a check does not try every pair of rows", async () => {
  await runScript(table, "INSERT INTO t (id, name) SELECT range + 10, 'N' || range FROM range(30000)");
  const merge = (on) =>
    runScript(
      table,
      `MERGE INTO t USING (SELECT *, id::STRING AS code FROM t) s ON ${on} WHEN MATCHED THEN UPDATE SET n = 1`,
    );
  await merge("lower(trim(t.name)) = lower(trim(s.name))");
  await merge("t.id = s.code");
  expect(await valuesOf("SELECT sum(n)::INT FROM t")).toEqual([30002]);
  await runScript(table, "INSERT INTO t (id, name) VALUES (3, 'Straße')");
  await expect(merge("upper(t.name) = s.name")).rejects.toThrow(/two meanings/);
});

test("with no dialect, a uuid is compared only with text that Spark would match", async () => {
  const uuid = "a0000000-0000-0000-0000-00000000000f";
  await runScript(table, `ALTER TABLE t ADD COLUMN u UUID; UPDATE t SET u = '${uuid}' WHERE id = 1`);
  await expect(runScript(table, `DELETE FROM t WHERE u = '${uuid.toUpperCase()}'`)).rejects.toThrow(
    /two meanings/,
  );
  expect(await valuesOf(`DELETE FROM t WHERE u = '${uuid}'; SELECT id FROM t`)).toEqual([2]);
});

test("as spark, nullif does not pad text for a CHAR column", async () => {
  const padded = await newTable("CREATE TABLE t (c CHAR(3)) USING delta; INSERT INTO t VALUES ('a')");
  expect(await lastRows(padded, "SET dialect = spark; SELECT c = 'a', nullif(c, 'a') FROM t")).toEqual([
    [true, "a  "],
  ]);
});
