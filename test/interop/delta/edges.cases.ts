// States at the edges of the protocol, where a log can look right and still be misread.
import { expect, it } from "vitest";
import { where } from "../support/values";
import { expectChecksum, expectFeed, expectRows, expectSameDescriptions } from "./support/agreement";

export function edgeTests(lake) {
  it("creates a table with every feature that delta-rs reads, and checkpoints it when empty", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT, tag STRING, items ARRAY<STRUCT<n: INT>>) USING delta PARTITIONED BY (tag)
       COMMENT '설명' TBLPROPERTIES (
         'delta.columnMapping.mode' = 'id', 'delta.enableDeletionVectors' = 'true', 'delta.checkpointPolicy' = 'v2',
         'delta.enableInCommitTimestamps' = 'true', 'delta.checkpointInterval' = '2')`,
      "INSERT INTO t VALUES (1, '', array(named_struct('n', 1))), (2, NULL, NULL)",
      "DELETE FROM t",
    );
    const rows = [
      { id: 1, tag: null, items: [{ n: 1 }] },
      { id: 2, tag: null, items: null },
    ];
    await expectRows(table, rows, { version: 1, filters: [where("tag", "STRING", "IS NULL")] });
    await expectRows(table.checkpointAlone(2), []);
    await expectChecksum(table);
    await expectSameDescriptions(table);
  });

  it("restores a table to its earlier partitioning, with the change feed on", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT, a STRING, b INT) USING delta PARTITIONED BY (a)
       TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')`,
      "INSERT INTO t VALUES (1, 'x', 10)",
      "REPLACE TABLE t PARTITIONED BY (b) AS SELECT * FROM t",
      "UPDATE t SET b = 20",
    );
    const row = { id: 1, a: "x", b: 10 };
    await expectFeed(table, 3, 3, [
      [3, "update_preimage", row],
      [3, "update_postimage", { ...row, b: 20 }],
    ]);
    await table.run("RESTORE t TO VERSION AS OF 1");
    await expectRows(table, [row], { filters: [where("b", "INT", "=", 10)] });
  });

  it("keeps the length of a VARCHAR, which Spark enforces too", async () => {
    const table = await lake.ours(
      "CREATE TABLE t (v VARCHAR(3)) USING delta; ALTER TABLE t ADD COLUMN w VARCHAR(1)",
      "INSERT INTO t VALUES ('가나다', 'a')",
    );
    for (const values of ["('four', 'a')", "('a', 'bc')"]) {
      await expect(table.run(`INSERT INTO t VALUES ${values}`)).rejects.toThrow("The length of");
      await expect(table.spark.run(`INSERT INTO t VALUES ${values}`)).rejects.toThrow("VARCHAR_LIMIT");
    }
    await table.run("ALTER TABLE t ALTER COLUMN v TYPE VARCHAR(4); ALTER TABLE t ALTER COLUMN w TYPE STRING");
    await table.spark.run("INSERT INTO t VALUES ('four', 'any')");
    await expect(table.spark.run("INSERT INTO t VALUES ('five!', '')")).rejects.toThrow("VARCHAR_LIMIT");
    await expectRows(table, [
      { v: "가나다", w: "a" },
      { v: "four", w: "any" },
    ]);
  });

  it("gives statistics to the columns that Spark gives them", async () => {
    const insert = "INSERT INTO t VALUES (1, 'secret', named_struct('x', 2, 'y', 3))";
    const table = await lake.sparks(
      `CREATE TABLE t (id INT, ssn STRING, a STRUCT<x: INT, y: INT>) USING delta
       TBLPROPERTIES ('delta.dataSkippingStatsColumns' = 'id, a.y')`,
      insert,
    );
    await table.run(insert);
    const [theirs, ours] = [1, 2].map((version) => JSON.parse(table.actions(version, "add")[0].stats));
    expect(ours).toEqual(theirs);
  });

  it("holds rows to a VARCHAR that Spark declared inside a struct", async () => {
    const table = await lake.sparks("CREATE TABLE t (s STRUCT<n: INT, v: VARCHAR(2)>) USING delta");
    await expect(table.run("INSERT INTO t VALUES ({n: 1, v: 'abc'})")).rejects.toThrow("The length of s.v");
    await expect(table.run("ALTER TABLE t ADD COLUMN s.x INT")).rejects.toThrow("holds a CHAR or VARCHAR");
    await table.run("INSERT INTO t VALUES ({n: 1, v: 'ab'}), (NULL)");
    await expectRows(table, [{ s: { n: 1, v: "ab" } }, { s: null }]);
  });

  it.each([
    ["UTC", true],
    ["Asia/Seoul", false],
    ["America/Los_Angeles", false],
  ])("with a partition column generated in %s, Spark's filters find every row", async (zone, isWritten) => {
    const table = lake.unborn();
    await table.scala("create_generated", {
      columns: { id: "INT", ts: "TIMESTAMP", day: "DATE" },
      generated: { day: "CAST(ts AS DATE)" },
      partitioning: ["day"],
    });
    const insert = (id, ...times) =>
      `INSERT INTO t (id, ts) VALUES ${times.map((time) => `(${id}, CAST('2026-03-01 ${time}Z' AS TIMESTAMP))`)}`;
    try {
      await table.spark.run(`SET TIME ZONE '${zone}'`, insert(1, "01:00:00", "12:00:00", "23:59:59.9995"));
      const ours = table.run(insert(2, "23:59:59.9995")).then(() => table.run(insert(2, "20:00:00")));
      await (isWritten ? ours : expect(ours).rejects.toThrow("a time zone other than UTC"));
      const query = "SELECT id FROM t WHERE ts >= CAST('2026-03-01 19:00:00Z' AS TIMESTAMP) ORDER BY id";
      expect(await table.spark.records(query)).toEqual(await table.records(query));
    } finally {
      await table.spark.run("SET TIME ZONE 'UTC'");
    }
  });
}
