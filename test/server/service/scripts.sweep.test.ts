import { writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { localStorage } from "../../../format/storage/local/local";
import { configuredDialect } from "../../../server/connections/dialect";
import { prepareScript } from "../../../server/service/statements";
import { lastRows, runScript } from "../../support/scripts";
import { newTable, tableAt, temporaryFolder, work } from "../../support/tables";

const FORMATS = ["iceberg", "delta"];
const filled = (format, more = "") =>
  newTable(`CREATE TABLE t (id INT, c STRING) USING ${format} PARTITIONED BY (c) ${more};
    INSERT INTO t VALUES (1, 'a'), (2, 'b')`);
const absent = () => tableAt(path.join(temporaryFolder(), "t"));

test("the nearest lakescope.json that has a dialect chooses it", async () => {
  const [workspace, scripts, home] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  const chosen = () =>
    configuredDialect({ storage: localStorage, folders: [workspace], home, variables: {} }, scripts);
  const settings = (folder, text) => writeFileSync(path.join(folder, "lakescope.json"), text);
  expect(await chosen()).toBeUndefined();
  settings(workspace, '{"dialect": "spark"}');
  settings(scripts, "{ broken");
  expect(await chosen()).toBe("spark");
  settings(scripts, '{"dialect": "duckdb"}');
  expect(await chosen()).toBe("duckdb");
  settings(scripts, '{"dialect": "hive"}');
  await expect(chosen()).rejects.toThrow("is not a dialect");
});

describe("settings", () => {
  test.each([
    ["SET spark.sql.ansi.enabled = false", "only as Spark does with spark.sql.ansi.enabled=true"],
    ["SET spark.wap.id = 7", "spark.wap.id is not supported"],
    ["SET spark.wap.branch = 'audit'", "take the quotes"],
    ["SET spark.sql.sources.partitionoverwritemode = dynamic", "is not supported"],
    ["SET spark.sql.sources.partitionOverwriteMode = both", "cannot be both"],
  ])("%s stops the script before any of it runs", async (sql, reason) => {
    const { service, location } = absent();
    await expect(prepareScript(service, { table: location }, `SELECT 1; ${sql}`)).rejects.toThrow(reason);
  });

  test("one that changes no result is accepted, and shown by a bare SET", async () => {
    const script = "SET spark.sql.shuffle.partitions=8; SET spark.sql.ansi.enabled=TRUE; SET";
    expect((await lastRows(absent(), script)).slice(2)).toEqual([
      ["spark.sql.shuffle.partitions", "8"],
      ["spark.sql.ansi.enabled", "true"],
    ]);
  });

  test("with no dialect, a partition column without a value stays dynamic", async () => {
    const script = "INSERT OVERWRITE t PARTITION (c) SELECT 9, 'a'; SELECT id FROM t ORDER BY id";
    expect(await lastRows(await filled("delta"), script)).toEqual([[2], [9]]);
    expect(await lastRows(await filled("delta"), `SET dialect = spark; ${script}`)).toEqual([[9]]);
  });

  test("a WAP branch never lets a write reach main", async () => {
    const table = await filled("iceberg");
    const script = "SET spark.wap.branch = audit; DELETE FROM t WHERE id = 1";
    await expect(runScript(table, script)).rejects.toThrow("Spark would write to main");
    await table.run("ALTER TABLE t SET TBLPROPERTIES ('write.wap.enabled' = 'true')");
    await expect(runScript(table, script)).rejects.toThrow("no branch audit");
    expect(await table.value("SELECT count(*)::INT FROM t")).toBe(2);
  });

  test("what a statement on Spark would lose is refused", async () => {
    const { service, location } = absent();
    const script = "CREATE TEMP VIEW v AS SELECT 1; SELECT * FROM v";
    await expect(prepareScript(service, { table: location }, script, { engine: "spark" })).rejects.toThrow(
      "temporary views",
    );
  });
});

describe.each(FORMATS)("%s", (format) => {
  test("a time may be an expression, and one without a zone is in the script's", async () => {
    const table = await filled(format);
    const { items } = await (await table.open()).versions({ offset: 0, limit: 1 }, work.signal);
    const inSeoul = new Date(items[0].timestampMs + 9 * 3600_000).toISOString().slice(0, -1);
    await new Promise((resolve) => setTimeout(resolve, 20));
    await table.run("DELETE FROM t WHERE id = 1");
    const ids = (time) => `SELECT old.id FROM t TIMESTAMP AS OF ${time} old ORDER BY 1`;
    for (const time of [`'${inSeoul}'`, `TIMESTAMP '${inSeoul}' + INTERVAL 1 DAY - INTERVAL 24 HOURS`])
      expect(await lastRows(table, `SET TIME ZONE '+09:00'; ${ids(time)}`)).toEqual([[1], [2]]);
    await expect(runScript(table, ids("now() - INTERVAL 7 DAYS"))).rejects.toThrow(/20\d\d-/);
    await expect(runScript(table, ids("1 + 1"))).rejects.toThrow("not a time");
    await expect(runScript(table, ids("(SELECT NULL::DATE)"))).rejects.toThrow("gives null");

    const time = `TIMESTAMP '${inSeoul}' - INTERVAL 9 HOURS + INTERVAL 1 MILLISECOND`;
    const undo =
      format === "delta"
        ? `RESTORE t TO TIMESTAMP AS OF ${time}`
        : `CALL rollback_to_timestamp('t', ${time})`;
    expect(await lastRows(table, `${undo}; SELECT id FROM t ORDER BY id`)).toEqual([[1], [2]]);
  });

  test("EXPLAIN shows what is pruned, or a preview, and changes nothing", async () => {
    const table = await filled(format);
    const files = table.files();
    const [query, change] = await runScript(
      table,
      "EXPLAIN FORMATTED SELECT * FROM t WHERE c = 'a'; EXPLAIN DELETE FROM t WHERE id = 1",
    );
    expect(query.rows.join("\n")).toMatch(/1 of 2 data files[^]*The condition on c rules out 1 file/);
    expect(change.rows[0][0]).toContain("Delete 1 row");
    await expect(runScript(table, "EXPLAIN SELECT nope FROM t")).rejects.toThrow("nope");
    expect(table.files()).toEqual(files);
  });

  test("a dry run previews a migration, and says what it cannot see", async () => {
    const mapping = format === "delta" ? "TBLPROPERTIES ('delta.columnMapping.mode' = 'name')" : "";
    const table = await filled(format, mapping);
    const files = table.files();
    const [, renamed, updated, , selected] = await runScript(
      table,
      `ALTER TABLE t ADD COLUMN n INT; ALTER TABLE t RENAME COLUMN id TO k; UPDATE t SET n = k WHERE k = 2;
       EXPLAIN ALTER TABLE t DROP COLUMN n; SELECT k, n FROM t ORDER BY k`,
      { dryRun: true },
    );
    expect(renamed.warnings.join()).not.toContain("dry run");
    expect(updated.summary).toContain("1 row");
    expect(selected.rows).toEqual([
      [1, null],
      [2, null],
    ]);
    expect(selected.caveat).toContain("does not see the rows");
    await expect(
      runScript(table, "ALTER TABLE t DROP COLUMN id; DELETE FROM t WHERE id = 1", { dryRun: true }),
    ).rejects.toThrow("id");
    expect(table.files()).toEqual(files);
    expect((await table.query("FROM t")).columns.map(({ name }) => name)).toEqual(["id", "c"]);
  });

  test("a dry run sees the table that it would create, and its plans cannot be applied", async () => {
    const { service, location } = absent();
    const script = `CREATE TABLE t USING ${format} AS SELECT 1 AS id; ALTER TABLE t ADD COLUMN c STRING;
      INSERT INTO t VALUES (2, 'b')`;
    let planned;
    for (const each of await prepareScript(service, { table: location }, script, { dryRun: true }))
      planned = await each.run(work);
    expect(planned.summary).toBe("Insert 1 row.");
    await expect(service.plans.apply(planned.planId, work)).rejects.toThrow("dry run");
    await service.plans[Symbol.asyncDispose]();
    expect(await localStorage.list(location)).toEqual([]);
  });

  test("a temporary view is read when it is used, in its own dialect", async () => {
    const table = await filled(format);
    const script = String.raw`SET dialect = spark; CREATE TEMP VIEW v (k, text) AS SELECT id, "x\ty" FROM t;
      SET dialect = duckdb; INSERT INTO t SELECT k + 10, text FROM v WHERE k = 1;
      MERGE INTO t USING V ON t.id = v.k AND v.k = 2 WHEN MATCHED THEN DELETE;
      SELECT k, c FROM v JOIN t ON k = id ORDER BY k`;
    expect(await lastRows(table, script)).toEqual([
      [1, "a"],
      [11, "x\ty"],
    ]);
  });

  test("a change that reads its table through a view is stale after another commit", async () => {
    const table = await filled(format);
    const script = "CREATE TEMP VIEW v AS SELECT * FROM t; INSERT INTO t SELECT * FROM v";
    const [, insert] = await prepareScript(table.service, { table: table.location }, script);
    const { planId } = await insert.run(work);
    await table.run("DELETE FROM t WHERE id = 1");
    expect((await table.service.plans.apply(planId, work)).kind).toBe("stale");
  });
});

describe("temporary views", () => {
  test("a padded column is still padded", async () => {
    const table = await newTable("CREATE TABLE t (c CHAR(3)) USING delta; INSERT INTO t VALUES ('a')");
    const script = "CREATE TEMP VIEW v AS SELECT c FROM t; SELECT c FROM v WHERE c = 'a'";
    for (const chosen of ["", "SET dialect = spark;"])
      expect(await lastRows(table, chosen + script)).toEqual([["a  "]]);
  });

  test("a changelog view, and EXPLAIN through a view", async () => {
    const table = await filled("iceberg");
    const changes =
      "CALL system.create_changelog_view('t'); SELECT id, _change_type FROM t_changes ORDER BY id";
    expect(await lastRows(table, changes)).toEqual([
      [1, "INSERT"],
      [2, "INSERT"],
    ]);
    const explain = "CREATE TEMP VIEW v AS SELECT * FROM t WHERE c = 'a'; EXPLAIN SELECT * FROM v";
    expect((await lastRows(table, explain))[0][0]).toContain("1 of 2 data files");
  });

  const TWO = "CREATE TEMP VIEW a AS SELECT 1 AS n; CREATE TEMP VIEW b AS SELECT n + 1 AS n FROM a";

  test.each([
    [`${TWO}; CREATE OR REPLACE TEMPORARY VIEW a AS SELECT 5 AS n; SELECT n FROM b`, [[6]]],
    [`${TWO}; WITH a AS (SELECT 9 AS n) SELECT b.n, a.n FROM b, a`, [[2, 9]]],
    ["CREATE TEMP VIEW t AS SELECT max(id) AS id FROM t; SELECT * FROM t", [[2]]],
  ])("%s", async (script, rows) => expect(await lastRows(await filled("delta"), script)).toEqual(rows));

  test.each([
    [`${TWO}; DROP VIEW a; FROM b`, "has been dropped"],
    [`${TWO}; CREATE OR REPLACE TEMP VIEW a AS SELECT * FROM b; FROM a`, "reads itself"],
    [`${TWO}; CREATE TEMP VIEW a AS SELECT 2`, "already a temporary view"],
    [`${TWO}; FROM a VERSION AS OF 1`, "temporary view"],
    ["CREATE TEMP VIEW v (a, b) AS SELECT 1; FROM v", "2 column"],
    ["CREATE TEMP VIEW v AS SELECT 1 AS a, 2 AS A; FROM v", "two columns named"],
    [
      "CREATE TEMP VIEW v AS SELECT CAST(9.9 AS INT) AS id; DELETE FROM t WHERE id IN (SELECT id FROM v)",
      "meaning",
    ],
    ["CREATE TEMP VIEW t AS SELECT 1; DELETE FROM t", "cannot be changed"],
  ])("%s is refused", async (script, reason) =>
    expect(runScript(await filled("delta"), script)).rejects.toThrow(reason),
  );
});
