import { describe, expect, test } from "vitest";
import { commitOf, writeCommit } from "../../../support/delta";
import { newTable, signal, work } from "../../../support/tables";

const SALARIES = `
  CREATE TABLE t (id INT, city STRING, salary INT) USING delta PARTITIONED BY (city);
  INSERT INTO t VALUES (1, 'Seoul', 3000), (2, 'Seoul', 4000), (3, 'Busan', 3500), (4, 'Busan', 2000), (5, 'Daegu', 2500);
  INSERT INTO t VALUES (6, 'Seoul', 4500), (7, 'Busan', 2700)`;

const metricsOf = (table, version) => commitOf(table, version).commitInfo[0].operationMetrics;
const ids = (table) => table.column("SELECT id FROM t ORDER BY id");

test("the salaries walk-through", async () => {
  const table = await newTable(
    `${SALARIES}; DELETE FROM t WHERE salary <= 2000; UPDATE t SET salary = salary + 500 WHERE city = 'Busan'`,
  );
  const history = (
    await table.rows("SELECT version, timestamp, operation, readVersion FROM t.history")
  ).reverse();
  expect(history.map(([version, , operation, read]) => [version, operation, read])).toEqual([
    ["0", "CREATE TABLE", null],
    ["1", "WRITE", "0"],
    ["2", "WRITE", "1"],
    ["3", "DELETE", "2"],
    ["4", "UPDATE", "3"],
  ]);

  const totals = [
    ["5", "15000"],
    ["7", "22200"],
    ["6", "20200"],
    ["6", "21200"],
  ];
  for (const [version, time] of history.slice(1)) {
    for (const clause of [`VERSION AS OF ${version}`, `TIMESTAMP AS OF '${time}'`]) {
      expect(await table.rows(`SELECT count(*), sum(salary) FROM t ${clause}`), clause).toEqual([
        totals[version - 1],
      ]);
    }
  }

  const bytes = (actions) => String(actions.reduce((sum, { size }) => sum + size, 0));
  expect(metricsOf(table, 1)).toEqual({
    numFiles: "3",
    numOutputRows: "5",
    numOutputBytes: bytes(commitOf(table, 1).add),
  });
  expect(metricsOf(table, 3)).toMatchObject({
    numDeletedRows: "1",
    numCopiedRows: "1",
    numRemovedFiles: "1",
    numAddedFiles: "1",
  });
  expect(metricsOf(table, 4)).toMatchObject({
    numUpdatedRows: "2",
    numCopiedRows: "0",
    numRemovedFiles: "2",
    numRemovedBytes: bytes(commitOf(table, 4).remove),
  });
  const removed = [3, 4].flatMap((version) => commitOf(table, version).remove.map(({ path }) => path));
  expect(table.files()).toEqual(expect.arrayContaining(removed));
  expect(removed).toHaveLength(3);
});

test("a file whose every row matches is dropped, not rewritten", async () => {
  const table = await newTable(SALARIES);
  await using plan = await table.plan("DELETE FROM t WHERE city = 'Seoul' OR id = 7");
  expect(plan.preview.details).toContain("Drops 3 files in which every row matches.");
  await plan.apply(work);
  expect(Object.keys(commitOf(table, 3))).toEqual(["commitInfo", "remove"]);
  expect(await ids(table)).toEqual([3, 4, 5]);
});

test("rows for which the condition is null stay, and a random condition is evaluated once", async () => {
  const table = await newTable(
    "CREATE TABLE t (id INT, n INT) USING delta; INSERT INTO t SELECT range, NULLIF(range % 2, 0) FROM range(1000)",
  );
  await table.run("DELETE FROM t WHERE n = 1");
  const [[deleted]] = (await table.run("DELETE FROM t WHERE random() < 0.5")).result.rows;
  expect(await table.rows("SELECT count(*), count(n) FROM t")).toEqual([[String(500 - deleted), "0"]]);
  expect((await table.run("DELETE FROM t WHERE n = 1")).kind).toBe("unchanged");
});

test("an update reads the old values, reaches into structs, and moves rows between partitions", async () => {
  const table = await newTable(`
    CREATE TABLE t (a INT, b INT, s STRUCT<x: INT, y: INT>, p STRING) USING delta PARTITIONED BY (p);
    INSERT INTO t VALUES (1, 2, {'x': 3, 'y': 4}, 'old'), (5, 6, NULL, 'old');
    UPDATE t SET a = b, b = a, s.x = s.y * 10, p = 'new' WHERE a = 1`);
  expect(await table.rows("SELECT * FROM t ORDER BY a")).toEqual([
    [2, 1, { x: 40, y: 4 }, "new"],
    [5, 6, null, "old"],
  ]);
  await expect(table.run("UPDATE t SET a = 'x'")).rejects.toThrow("a is int, and cannot hold x");
  await expect(table.run("UPDATE t SET s = NULL, s.x = 1")).rejects.toThrow("set twice");
});

test("overwrite, OPTIMIZE and RESTORE keep every earlier version", async () => {
  const table = await newTable(`${SALARIES}; OPTIMIZE t WHERE city = 'Seoul'`);
  const { add, remove } = commitOf(table, 3);
  expect(
    [...add, ...remove].map(({ dataChange, partitionValues }) => [dataChange, partitionValues.city]),
  ).toEqual(Array(3).fill([false, "Seoul"]));
  expect((await table.run("OPTIMIZE t WHERE city = 'Seoul'")).kind).toBe("unchanged");

  await table.run("ALTER TABLE t ADD COLUMN note STRING; INSERT OVERWRITE t VALUES (9, 'Jeju', 1, 'new')");
  expect(await ids(table)).toEqual([9]);
  await table.run("RESTORE TABLE t TO VERSION AS OF 1");
  expect((await table.query("SELECT * FROM t")).columns).toHaveLength(3);
  expect(await ids(table)).toEqual([1, 2, 3, 4, 5]);
  expect(await table.column("SELECT note FROM t VERSION AS OF 5")).toEqual(["new"]);
});

test("the change feed has each changed row once, whatever files were rewritten", async () => {
  const table =
    await newTable(`${SALARIES}; ALTER TABLE t SET TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
    UPDATE t SET city = 'Jeju' WHERE id = 1; DELETE FROM t WHERE id IN (3, 5); OPTIMIZE t; INSERT INTO t VALUES (8, NULL, 1)`);
  const feed = "SELECT concat_ws(' ', _commit_version, _change_type, id, city) FROM table_changes";
  expect(await table.column(`${feed}('t', 3) ORDER BY 1`)).toEqual([
    "4 update_postimage 1 Jeju",
    "4 update_preimage 1 Seoul",
    "5 delete 3 Busan",
    "5 delete 5 Daegu",
    "7 insert 8",
  ]);
  expect(await table.column(`${feed}('t', 5, 6) WHERE id = 3`)).toEqual(["5 delete 3 Busan"]);
  await expect(table.rows(`${feed}('t', 2)`)).rejects.toThrow("not recorded for version 2");
});

test("statistics are exact, safe to skip by, and absent where JSON cannot hold them", async () => {
  const table = await newTable(`
    CREATE TABLE t (l BIGINT, m DECIMAL(38, 2), d DOUBLE, ts TIMESTAMP, s STRUCT<text: STRING>) USING delta;
    INSERT INTO t VALUES (9007199254740993, 123456789012345678901.23, 'NaN', '2026-03-01 00:00:00.0005', {'text': '${"x".repeat(40)}'}), (NULL, NULL, 1, NULL, NULL)`);
  const bounds = (ts, text) =>
    `{"l":9007199254740993,"m":123456789012345678901.23,"ts":"2026-03-01T00:00:00.${ts}Z","s":{"text":"${"x".repeat(31)}${text}"}}`;
  expect(commitOf(table, 1).add[0].stats).toBe(
    `{"numRecords":2,"minValues":${bounds("000", "x")},"maxValues":${bounds("001", "y")},"nullCount":{"l":1,"m":1,"d":0,"ts":1,"s":{"text":1}}}`,
  );
  const filesRead = async (filter) =>
    (await table.service.rowCount({ table: table.location, filter }, signal)).filesRead;
  expect([
    await filesRead("l = 9007199254740993"),
    await filesRead("l = 9007199254740992"),
    await filesRead("d > 5"),
  ]).toEqual([1, 0, 1]);
});

test("an empty partition value becomes null, and the preview says so", async () => {
  const table = await newTable("CREATE TABLE t (id INT, p STRING) USING delta PARTITIONED BY (p)");
  await using plan = await table.plan("INSERT INTO t VALUES (1, '')");
  expect(plan.preview.warnings).toEqual([expect.stringContaining("will read as null")]);
  await plan.apply(work);
  expect(await table.rows("SELECT * FROM t")).toEqual([[1, null]]);
});

describe("between a preview and its commit", () => {
  test.each([
    ["INSERT INTO t VALUES (8, 'Seoul', 1)", "DELETE FROM t WHERE city = 'Seoul'", "committed"],
    ["INSERT INTO t SELECT id + 10, city, salary FROM t", "DELETE FROM t WHERE id = 1", "stale"],
    ["INSERT INTO t VALUES (8, 'Seoul', 1)", "ALTER TABLE t ADD CONSTRAINT c CHECK (salary > 1)", "stale"],
    ["DELETE FROM t WHERE city = 'Seoul'", "INSERT INTO t VALUES (8, 'Busan', 1)", "committed"],
    ["DELETE FROM t WHERE city = 'Seoul'", "INSERT INTO t VALUES (8, 'Seoul', 1)", "stale"],
    ["UPDATE t SET salary = 0 WHERE id = 1", "OPTIMIZE t", "stale"],
    ["OPTIMIZE t", "INSERT INTO t VALUES (8, 'Seoul', 1)", "committed"],
    ["OPTIMIZE t", "DELETE FROM t WHERE id = 1", "stale"],
    ["ALTER TABLE t ADD CONSTRAINT c CHECK (salary > 1)", "INSERT INTO t VALUES (8, 'Seoul', 1)", "stale"],
    ["ALTER TABLE t ADD COLUMN x INT", "INSERT INTO t VALUES (8, 'Seoul', 1)", "committed"],
    ["RESTORE t TO VERSION AS OF 1", "INSERT INTO t VALUES (8, 'Seoul', 1)", "stale"],
  ])("%s after %s is %s", async (planned, rival, kind) => {
    const table = await newTable(SALARIES);
    await using plan = await table.plan(planned);
    await table.run(rival);
    const files = table.files();
    expect((await plan.apply(work)).kind).toBe(kind);
    if (kind === "stale") expect(table.files()).toEqual(files);
    else expect(commitOf(table, 4).commitInfo[0].readVersion).toBe(2);
  });
});

test.each([
  ["DELETE FROM t WHERE WHERE", "is empty"],
  ["DELETE FROM t WHERE id", "not true or false"],
  ["UPDATE t SET salary = 0 WHERE salary + 1", "not true or false"],
])("%s does not mean every row", async (statement, reason) => {
  await expect((await newTable(SALARIES)).run(statement)).rejects.toThrow(reason);
});

test("rewritten rows keep a partition time that has no zone, in a folder that is not hidden", async () => {
  const table = await newTable("CREATE TABLE t (id INT, 시각 TIMESTAMP) USING delta PARTITIONED BY (시각)");
  await table.run(
    "INSERT INTO t VALUES (1, '2026-03-01'), (2, '2026-03-01'); INSERT INTO t VALUES (3, '2026-03-01')",
  );
  const partitionValues = { 시각: "2026-03-01 09:00:00" };
  writeCommit(
    table,
    3,
    ...[1, 2].map((version) => ({ add: { ...commitOf(table, version).add[0], partitionValues } })),
  );
  await table.run("UPDATE t SET t.id = DEFAULT WHERE id = 1; OPTIMIZE t");
  expect([4, 5].map((version) => commitOf(table, version).add)).toMatchObject(
    Array(2).fill([{ partitionValues, path: expect.stringMatching(/^p_=/) }]),
  );
  expect(await ids(table)).toEqual([2, 3, null]);
  await expect(table.run("REPLACE TABLE t AS SELECT * FROM t")).rejects.toThrow("without their time zone");
});
