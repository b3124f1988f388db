import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { sparkSql } from "../../../format/spark/print";
import { parseScript } from "../../../format/sql/statements";
import { newTable, work } from "../../support/tables";

let orders, target;

beforeAll(async () => {
  orders = await newTable(
    "CREATE TABLE t (id INT, status STRING, amount DECIMAL(9, 2), ts TIMESTAMP, f FLOAT)",
  );
  target = {
    format: "iceberg",
    location: orders.location,
    name: ["db", "orders"],
    table: await orders.open(),
  };
});

const printed = async (sql, format = "iceberg") =>
  (await sparkSql(parseScript(sql)[0].operation, { ...target, format }, work)).trim().replaceAll("\n", " ");

test.each([
  [`"status" <> 'keep'`, "status <> 'keep'"],
  ["status = 'a\\b''${x}'", "status = 'a\\\\b\\'\\u0024{x}'"],
  ["status LIKE 'a\\%'", "status LIKE 'a\\\\\\\\%'"],
  ["id // 2 = amount / 2", "(id DIV 2) = (CAST(amount AS DOUBLE) / 2)"],
  ["(id = 1 OR id = 2) AND NOT id - (1 - id) > 0", "(id = 1 OR id = 2) AND"],
  ["f = 0.1", "f = CAST(0.1 AS FLOAT)"],
  ["concat(status, id) IN ('a')", "concat_ws('', status, id) IN ('a')"],
])("the condition %s is %s", async (condition, expected) =>
  expect(await printed(`DELETE FROM t WHERE ${condition}`)).toContain(
    `DELETE FROM db.orders WHERE ${expected}`,
  ),
);

test.each([
  [
    "UPDATE t SET t.ts = '2026-03-01' WHERE t.id = 1",
    "SET TIME ZONE 'UTC'; UPDATE db.orders AS t SET ts = CAST('2026-03-01' AS TIMESTAMP) WHERE t.id = 1;",
  ],
  [
    "INSERT OVERWRITE t WITH ('overwrite-mode' = 'dynamic') (id) VALUES (1)",
    "SET spark.sql.sources.partitionOverwriteMode = dynamic; INSERT OVERWRITE db.orders (id) VALUES (1);",
  ],
  ["DELETE FROM t.`branch_a-b`", "DELETE FROM db.orders.`branch_a-b`;"],
  [
    "ALTER TABLE t ALTER COLUMN id TYPE LONG FIRST",
    "ALTER TABLE db.orders ALTER COLUMN id TYPE BIGINT; ALTER TABLE db.orders ALTER COLUMN id FIRST;",
  ],
  [
    "CALL system.rollback_to_snapshot('t', 9007199254740993)",
    "CALL system.rollback_to_snapshot(table => 'db.orders', snapshot_id => 9007199254740993L);",
  ],
])("%s", async (sql, expected) => expect(await printed(sql)).toBe(expected));

test("a Delta table goes by its folder", async () =>
  expect(await printed("RESTORE t TO VERSION AS OF 2", "delta")).toBe(
    `RESTORE TABLE delta.\`${orders.location}\` TO VERSION AS OF 2;`,
  ));

test.each([
  ["DELETE FROM t WHERE regexp_matches(status, 'a')", "regexp_matches"],
  ["DELETE FROM t WHERE amount // 2 = 1", "whole numbers"],
  ["DELETE FROM t WHERE amount::INT = 1", "cast of amount"],
  ["DELETE FROM t WHERE status LIKE status", "not a literal"],
  ["DELETE FROM t WHERE [id][1] = 1", "array extract"],
  ["DELETE FROM t WHERE status COLLATE nocase = 'a'", "collate"],
  ["INSERT INTO t SELECT * EXCLUDE (id) FROM t", "EXCLUDE"],
  ["INSERT INTO t SELECT * FROM t USING SAMPLE 1", "sample"],
  ["INSERT INTO t SELECT DISTINCT ON (id) * FROM t", "DISTINCT ON"],
  ["INSERT INTO t SELECT * FROM t LIMIT 10%", "percent"],
  ["INSERT INTO t SELECT sum(id) FILTER (id > 1) FROM t", "sum"],
  ["INSERT INTO t SELECT * FROM 'a.csv'", "a.csv"],
  ["UPDATE t SET status = ts", "ts as text"],
  ["UPSERT INTO t VALUES (1)", "Spark SQL has no upsert"],
  ["ALTER TABLE t ADD COLUMN u UUID", "Spark SQL has no type like uuid"],
  ["FSCK REPAIR TABLE t", "Spark SQL has no statement"],
])("%s is refused", (sql, reason) => expect(printed(sql)).rejects.toThrow(reason));

test("a preview has the statement, or the reason that there is none", async () => {
  await using plain = await orders.plan("INSERT INTO t (id) VALUES (1)");
  await using odd = await orders.plan("INSERT INTO t (id) VALUES (xor(1, 2))");
  expect(plain.preview.sparkSql).toBe(`INSERT INTO ${path.basename(orders.location)} (id)\nVALUES (1);\n`);
  expect([odd.preview.sparkSql, odd.preview.sparkRefusal]).toEqual([
    undefined,
    expect.stringContaining("xor"),
  ]);
});
