import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { sparkSql } from "../../../format/spark/print/operations";
import { parseStatements } from "../../../format/sql/statements/statements";
import { newTable, work } from "../../support/tables";

let orders, target;

beforeAll(async () => {
  orders = await newTable(
    "CREATE TABLE t (id INT, status STRING, amount DECIMAL(9, 2), ts TIMESTAMP, f FLOAT, spots ARRAY<STRUCT<x: INT, y: INT>>)",
  );
  target = {
    format: "iceberg",
    location: orders.location,
    name: ["db", "orders"],
    table: await orders.open(),
  };
});

async function printed(sql, format = "iceberg", scope: object = { dialect: "duckdb" }) {
  const [{ operation }] = parseStatements(sql, scope);
  return (await sparkSql(operation, { ...target, format }, { ...work, scope })).trim().replaceAll("\n", " ");
}

test.each([
  [`"status" <> 'keep'`, "status <> 'keep'"],
  ["status = 'a\\b''${x}'", "status = 'a\\\\b\\'\\u0024{x}'"],
  ["status LIKE 'a\\%'", "status LIKE 'a\\\\\\\\%'"],
  ["id // 2 = amount / 2", "(id DIV 2) = (CAST(amount AS DOUBLE) / 2)"],
  ["(id = 1 OR id = 2) AND NOT id - (1 - id) > 0", "(id = 1 OR id = 2) AND"],
  ["f = 0.1", "f = CAST(0.1 AS FLOAT)"],
  ["f = 1e-1 OR amount = f", "f = 1e-1 OR CAST(amount AS FLOAT) = f"],
  ["round(id / 200, 2) = 1", "(round((CAST(id AS DOUBLE) / 200) * 1e2) / 1e2) = 1"],
  ["round(coalesce(amount, 0) * 1.1, 2) = 1", "round(coalesce(amount, 0) * 1.1, 2) = 1"],
  ["concat(status, id) IN ('a')", "concat_ws('', status, id) IN ('a')"],
])("the condition %s is %s", async (condition, expected) =>
  expect(await printed(`DELETE FROM t WHERE ${condition}`)).toContain(
    `DELETE FROM db.orders WHERE ${expected}`,
  ),
);

test.each([
  [`"status" <> 'keep' AND id / 2 > 0`, "`status` <> 'keep' AND id / 2 > 0"],
  ["status <> 'a\\b'", "status <> 'a\\\\b'"],
  ["status <> '${x}'", "status <> '\\u0024{x}'"],
  ["id // 2 > 0", "(id DIV 2) > 0"],
])("the constraint %s is %s", async (condition, expected) =>
  expect(await printed(`ALTER TABLE t ADD CONSTRAINT c CHECK (${condition})`, "delta")).toContain(
    `CHECK (${expected});`,
  ),
);

test("a constraint that Spark would read as something else is refused", () =>
  expect(printed("ALTER TABLE t ADD CONSTRAINT c CHECK (id ^ 2 > ~id)", "delta")).rejects.toThrow(
    "does not translate",
  ));

test.each([
  [
    "UPDATE t SET t.ts = '2026-03-01' WHERE t.id = 1",
    "SET TIME ZONE 'UTC'; UPDATE db.orders AS t SET ts = CAST('2026-03-01' AS TIMESTAMP) WHERE t.id = 1;",
  ],
  [
    "INSERT OVERWRITE t WITH ('overwrite-mode' = 'dynamic') (id) VALUES (1)",
    "SET spark.sql.sources.partitionOverwriteMode = dynamic; INSERT OVERWRITE db.orders (id) VALUES (1);",
  ],
  [
    "INSERT INTO t SELECT * FROM '/in/a.parquet' a LIMIT 1",
    "SET TIME ZONE 'UTC'; INSERT INTO db.orders BY NAME SELECT * FROM parquet.`/in/a.parquet` AS a LIMIT 1;",
  ],
  [
    "UPDATE t SET spots = [{'X': 1, 'y': 2}]",
    "UPDATE db.orders SET spots = array(named_struct('X', 1, 'y', 2));",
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
  ["UPDATE t SET status = id * 1e10", "as text"],
  ["UPDATE t SET status = current_date + INTERVAL 1 DAY", "as text"],
  ["UPDATE t SET amount = (id / 200)::DECIMAL(9, 2)", "may differ"],
  ["UPDATE t SET amount = round(f, 2)", "rounding of f"],
  ["DELETE FROM t WHERE TRY_CAST(status AS DATE) IS NULL", "cast of status"],
  ["INSERT INTO t (spots) VALUES ([{'y': 1, 'x': 2}])", "not in the order"],
  ["DELETE FROM t WHERE spots = [{'y': 1, 'x': 2}]", "not in the order"],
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

test.each([
  [
    String.raw`DELETE FROM t WHERE t.status IN ('it\'s', "b", r'\d') OR xpath_int(status, 'a') = 1`,
    String.raw`DELETE FROM db.orders AS t WHERE t.status IN ('it\'s', 'b', r'\d') OR xpath_int(status, 'a') = 1;`,
  ],
  ["DELETE FROM t WHERE trim(BOTH 'x' FROM status) IS DISTINCT FROM status"],
  [
    "INSERT INTO t WITH t AS (SELECT * FROM t) SELECT * FROM t",
    "WITH t AS (SELECT * FROM db.orders AS t) SELECT * FROM t;",
  ],
  [
    "INSERT INTO t SELECT DISTINCT t.* FROM VALUES (1), (NULL) v(x), t TABLESAMPLE (5 ROWS) SORT BY id, f",
    "v(x), db.orders TABLESAMPLE (5 ROWS) AS t SORT BY id, f;",
  ],
  [
    "INSERT INTO t SELECT a.* FROM (t a JOIN '/in/a.parquet' b USING (id)) LATERAL VIEW inline(spots) s AS x, y",
    "(db.orders a JOIN parquet.`/in/a.parquet` b USING (id)) LATERAL VIEW inline(spots) s AS x, y;",
  ],
  [
    "MERGE INTO t USING (SELECT id FROM t) s(k) ON id <=> k WHEN MATCHED THEN DELETE",
    "USING (SELECT * FROM (SELECT id FROM db.orders AS t) s(k)) AS s ON id <=> k",
  ],
])("as Spark SQL, %s keeps its text", async (sql, expected = sql.replace("FROM t", "FROM db.orders")) => {
  // A Delta table goes by its folder, so that each replacement shows.
  const tableNamed = async ([name]) => (name === "t" ? { ...target.table, format: "delta" } : undefined);
  const text = await printed(sql, "delta", { dialect: "spark", timeZone: "+05:30", tableNamed });
  expect(text.replaceAll(`delta.\`${orders.location}\``, "db.orders")).toContain(expected);
  expect(text).toMatch(/^SET TIME ZONE '\+05:30';/);
});

test("as Spark SQL, a name that is no table here is not left for Spark to find", () =>
  expect(printed("DELETE FROM t WHERE id IN (TABLE other)", "iceberg", { dialect: "spark" })).rejects.toThrow(
    "no table named other",
  ));

test("with no dialect, only Spark SQL with one meaning is passed on", async () => {
  const where = "WHERE nvl(id, 0) <=> 1";
  expect(await printed(`DELETE FROM t ${where}`, "iceberg", {})).toContain(where);
  await expect(printed("DELETE FROM t WHERE CAST(amount AS INT) = 1", "iceberg", {})).rejects.toThrow(/mean/);
  await expect(
    printed("DELETE FROM t WHERE regexp_replace(status, 'a', 'b') = ''", "iceberg", {}),
  ).rejects.toThrow("two meanings");
  await expect(printed("UPDATE t SET id = nvl(amount, 0)", "iceberg", {})).rejects.toThrow(/mean/);
  await expect(printed(`DELETE FROM t WHERE nvl("status", '') = ''`, "iceberg", {})).rejects.toThrow();
});
