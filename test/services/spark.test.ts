// Queries and changes on a real Spark Connect server with two executors.
import { execFile } from "node:child_process";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { planOnSpark, querySpark } from "../../format/spark";
import { parseScript } from "../../format/sql/statements/statements";
import { localStorage } from "../../format/storage/local/local";
import { Connections } from "../../server/connections/connections";
import { TableService } from "../../server/service/service";
import { CLI } from "../support/bundles";
import { newTable, signal, tableAt, temporaryFolder, work } from "../support/tables";
import { startRest } from "./support/rest";
import { startSparkConnect } from "./support/spark-connect";

const TOKEN = "a-token-for-tests";

let warehouse, server, endpoint, rest;

beforeAll(async () => {
  const folder = temporaryFolder();
  warehouse = path.join(folder, "warehouse");
  rest = await startRest(temporaryFolder());
  server = await startSparkConnect(folder, {
    "spark.connect.authenticate.token": TOKEN,
    "spark.connect.progress.reportInterval": "100ms",
    "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
    "spark.sql.catalog.lake.type": "hadoop",
    "spark.sql.catalog.lake.warehouse": warehouse,
    "spark.sql.catalog.shared": "org.apache.iceberg.spark.SparkCatalog",
    "spark.sql.catalog.shared.type": "rest",
    "spark.sql.catalog.shared.uri": rest.uri,
    "spark.sql.catalog.shared.io-impl": "org.apache.iceberg.hadoop.HadoopFileIO",
    // Each of these would change what a statement means, if the session did not undo it.
    "spark.sql.session.timeZone": "Asia/Seoul",
    "spark.sql.sources.partitionOverwriteMode": "dynamic",
    "spark.sql.parser.escapedStringLiterals": "true",
    "spark.sql.defaultCatalog": "lake",
  });
  endpoint = { url: server.url, token: TOKEN, catalog: "lake" };
});
afterAll(() => Promise.all([server?.stop(), rest?.stop()]));

/** A table with its statements run on Spark. Only one in the catalog has a `name`. */
function onSpark(table, name, where = endpoint) {
  const target = async () => ({ table: await table.open(), name });
  const plan = async (sql, scope) =>
    planOnSpark(where, await target(), parseScript(sql)[0].operation, () => table.plan(sql, scope), {
      ...work,
      scope,
    });
  return {
    plan,
    query: async (sql, limit) => querySpark(where, await target(), sql, work, limit),
    async run(sql, scope) {
      await using planned = await plan(sql, scope);
      const outcome = await planned.apply(work);
      expect(outcome).toMatchObject({ kind: "committed" });
      return { ...outcome, preview: planned.preview };
    },
  };
}

async function inCatalog(name, script) {
  const table = tableAt(path.join(warehouse, "db", name));
  await table.run(script);
  return table;
}

const ordersIn = (format) => String.raw`
  CREATE TABLE t (id INT, status STRING, ts TIMESTAMP, part STRING) USING ${format} PARTITIONED BY (part)
    ${format === "delta" ? "TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 0 hours')" : ""};
  INSERT INTO t VALUES (1, 'keep', '2026-03-01 23:30:00', 'a'), (2, 'drop', NULL, 'b');
  INSERT INTO t VALUES (3, 'keep', NULL, 'a'), (4, NULL, NULL, 'b');
  INSERT INTO t VALUES (5, 'status', NULL, 'a'), (6, 'keep', NULL, 'b')`;

const dataFiles = (table) => table.files().filter((file) => /^[^._].*\.parquet$/.test(file));

describe.each([
  [
    "iceberg",
    "CALL system.rewrite_data_files('t', options => map('min-input-files', '2'))",
    "CALL system.expire_snapshots('t', older_than => TIMESTAMP '2999-01-01 00:00:00', retain_last => 1)",
  ],
  ["delta", "OPTIMIZE t", "VACUUM t RETAIN 0 HOURS"],
])("%s gives the same rows as the local engine", (format, compaction, cleanUp) => {
  let ours, theirs, spark;

  beforeAll(async () => {
    [ours, theirs] = [await newTable(ordersIn(format)), await inCatalog(format, ordersIn(format))];
    spark = onSpark(theirs, format === "iceberg" ? ["db", format] : undefined);
  });

  async function inBoth(sql, dialect) {
    const outcome = await spark.run(sql, { dialect });
    await ours.run(sql, { dialect });
    expect(outcome.preview.summary).toMatch(/^Estimate: /);
    const rows = await theirs.rows("FROM t ORDER BY id");
    expect(rows).toEqual(await ours.rows("FROM t ORDER BY id"));
    return { ...outcome, rows };
  }

  test("compaction", async () => {
    expect((await inBoth(compaction)).rows).toHaveLength(6);
    expect(await theirs.value("SELECT count(*) FROM t.files")).toBe("2");
  });

  test("clean-up", async () => {
    expect(dataFiles(theirs)).toHaveLength(8);
    expect((await inBoth(cleanUp)).rows).toHaveLength(6);
    expect([dataFiles(theirs).length, dataFiles(ours).length]).toEqual([2, 2]);
  });

  test("MERGE, in one commit", async () => {
    const commits = async () => (await theirs.rows("DESCRIBE HISTORY t")).length;
    const before = await commits();
    const { rows } = await inBoth(
      String.raw`MERGE INTO t
      USING (SELECT id + 1 AS id, 'a\b' AS note FROM t WHERE id > 4) s ON t.id = s.id
      WHEN MATCHED THEN UPDATE SET ts = '2026-05-01 01:00:00', part = s.note
      WHEN NOT MATCHED THEN INSERT (id, status, part) VALUES (s.id, 'keep', 'c')`,
      "duckdb",
    );
    expect(rows.slice(-2)).toEqual([
      [6, "keep", "2026-05-01T01:00:00.000000Z", "a\\b"],
      [7, "keep", null, "c"],
    ]);
    expect(await commits()).toBe(before + 1);
  });

  test("a quoted name is a column, and not text", async () => {
    const { rows } = await inBoth(`DELETE FROM t WHERE "status" <> 'keep'`, "duckdb");
    expect(rows.map(([id]) => id)).toEqual([1, 3, 4, 6, 7]);
  });

  test("Spark SQL is sent as it was written", async () => {
    const update = String.raw`UPDATE t SET status = regexp_replace(nvl(status, "no	ne"), '[e]', '*') WHERE id DIV 2 = 2`;
    expect((await inBoth(update, "spark")).rows[2][1]).toBe("no\tn*");
  });
});

test("both executors did some of that work", () => expect([...server.executors].sort()).toEqual(["0", "1"]));

describe("queries", () => {
  let orders, spark;

  beforeAll(async () => {
    orders = tableAt(path.join(temporaryFolder(), "my orders.v1"));
    await orders.run(ordersIn("iceberg"));
    spark = onSpark(orders);
  });

  test("are in Spark SQL, on a folder, with a limit", async () => {
    const result = await spark.query(`SELECT t.id, "x" AS text FROM t ORDER BY id DESC; -- it's last`, 2);
    expect(result).toEqual({
      columns: [
        { name: "id", type: "int" },
        { name: "text", type: "string" },
      ],
      rows: [
        [6, "x"],
        [5, "x"],
      ],
      truncated: true,
    });
  });

  test("reach versions and inspection tables", async () => {
    const [first] = await orders.snapshotIds();
    const { rows, truncated } = await spark.query(
      `WITH old AS (SELECT * FROM t VERSION AS OF ${first}) SELECT count(*), (SELECT count(*) FROM t.snapshots) FROM old`,
      1,
    );
    expect([rows, truncated]).toEqual([[["2", "3"]], false]);
  });

  test("keep their columns when there are no rows", async () => {
    expect(await spark.query("SELECT ts FROM t WHERE id < 0")).toMatchObject({
      columns: [{ name: "ts", type: "timestamptz" }],
      rows: [],
    });
  });

  test("cannot change anything, even if the statement is disguised", async () => {
    const files = orders.files();
    // Spark nests comments, and Lakescope's quick look does not, so only Spark's own parser can refuse this.
    const disguised = "WITH s AS (SELECT 1) INSERT /* /* */ */ INTO lake.db.iceberg (id) SELECT * FROM s";
    await expect(querySpark(endpoint, undefined, disguised, work)).rejects.toThrow("PARSE_SYNTAX_ERROR");
    expect(orders.files()).toEqual(files);
  });

  test("give every type as the local engine does", async () => {
    const table =
      await newTable(`CREATE TABLE t (b BOOLEAN, i INT, l BIGINT, f FLOAT, d DOUBLE, n DECIMAL(38, 2),
        day DATE, at TIMESTAMP, local TIMESTAMP_NTZ, s STRING, bytes BINARY, list ARRAY<BIGINT>,
        pairs MAP<STRING, DECIMAL(4, 1)>, nested STRUCT<x: DOUBLE, y: ARRAY<DATE>>);
      INSERT INTO t VALUES (true, -1, -9007199254740993, 0.1, 'NaN', -123456789012345678901234567890123456.78,
        '0001-01-01', '9999-12-31 23:59:59.999999', '1969-12-31 23:59:59.000001', 'é😀', unhex('00ff'),
        [1, NULL], map('k', 1.5, 'n', NULL), {x: '-Infinity'::DOUBLE, y: [DATE '2026-03-01']}),
        (${Array(14).fill("NULL")})`);
    const sql = "SELECT * FROM t ORDER BY i NULLS LAST";
    expect(await onSpark(table).query(sql)).toEqual(await table.query(sql));
  });

  test("give the types that only Spark has", async () => {
    const { columns, rows } = await querySpark(
      endpoint,
      undefined,
      `SELECT 1Y AS same, 'b' AS same, NULL, INTERVAL '-1 02:00:00.5' DAY TO SECOND, INTERVAL 14 MONTHS,
        parse_json('{"b": [1, 300, 9007199254740993, 1.50, 1e0, true, null], "a": {"s": "${"x".repeat(70)}"}, "c": "é"}'),
        CAST(DATE '2026-03-01' AS VARIANT), CAST(NULL AS VARIANT)`,
      work,
    );
    expect(columns.map(({ type }) => type).join()).toBe(
      "byte,string,unknown,interval,interval,variant,variant,variant",
    );
    const variant = {
      a: { s: "x".repeat(70) },
      b: [1, 300, "9007199254740993", "1.50", 1, true, null],
      c: "é",
    };
    expect(rows).toEqual([[1, "b", null, "-26:00:00.500000", "14 months", variant, "2026-03-01", null]]);
  });

  test("report progress, and free the executors when cancelled", async () => {
    const cancel = new AbortController();
    const report = ({ fraction }) => fraction !== undefined && cancel.abort();
    const endless = `SELECT max(hash(id)) FROM range(0, ${10 ** 15}, 1, 2)`;
    await expect(querySpark(endpoint, undefined, endless, { signal: cancel.signal, report })).rejects.toThrow(
      "aborted",
    );
    expect((await querySpark(endpoint, undefined, "SELECT sum(id) FROM range(4)", work)).rows).toEqual([
      ["6"],
    ]);
  });

  test.each([
    ["SELECT nope FROM t", /^Spark: \[UNRESOLVED_COLUMN[^\n]*`nope`[^\n]*\]\.$/],
    ["SELECT id DIV (id - id) FROM t", /^Spark: \[DIVIDE_BY_ZERO\] [^\n]{10,300}$/],
  ])("%s fails without a stack trace", (sql, message) => expect(spark.query(sql)).rejects.toThrow(message));
});

describe("refusals", () => {
  test("another table under the same name is left alone", async () => {
    const theirs = await inCatalog("namesake", ordersIn("iceberg"));
    const ours = await newTable(ordersIn("iceberg"));
    await expect(onSpark(ours, ["db", "namesake"]).plan("DELETE FROM t")).rejects.toThrow(
      `Spark's lake.db.namesake is not the table at ${ours.location}`,
    );
    expect(await theirs.value("SELECT count(*) FROM t")).toBe("6");
  });

  test("so is one that only has the same location", async () => {
    const theirs = await inCatalog("lookalike", ordersIn("iceberg"));
    const ours = await newTable(ordersIn("iceberg"));
    await ours.editMetadata((metadata) => (metadata.location = theirs.location));
    await expect(onSpark(ours, ["db", "lookalike"]).query("FROM t")).rejects.toThrow("it has no snapshot");
  });

  test("and a Delta table that has taken another's folder", async () => {
    const [table, other] = await Promise.all(
      [1, 2].map(() => newTable("CREATE TABLE t (id INT) USING delta")),
    );
    const target = { table: await table.open() };
    rmSync(table.location, { recursive: true });
    renameSync(other.location, table.location);
    await expect(querySpark(endpoint, target, "FROM t", work)).rejects.toThrow("its id is");
  });

  test.each([
    [{ token: "stale" }, /refused the token/],
    [{ catalog: "pond" }, /has no Iceberg catalog named pond/],
    [{}, /Spark has no table lake.db.absent/],
  ])("%j is named as the cause", async (given, message) => {
    const table = await newTable("CREATE TABLE t (id INT)");
    await expect(onSpark(table, ["db", "absent"], { ...endpoint, ...given }).query("FROM t")).rejects.toThrow(
      message,
    );
  });

  test("a value that fails on an executor changes nothing", async () => {
    const table = await newTable(ordersIn("iceberg"));
    await using plan = await planOnSpark(
      endpoint,
      { table: await table.open() },
      parseScript("UPDATE t SET id = id + 2147483647")[0].operation,
      () => table.plan("UPDATE t SET id = 0"),
      work,
    );
    await expect(plan.apply(work)).rejects.toThrow("ARITHMETIC_OVERFLOW");
    expect(await table.snapshotIds()).toHaveLength(3);
  });
});

describe("what only Spark can do", () => {
  test("ORC rows are changed and paged through a connection, once it is writable", async () => {
    const home = temporaryFolder();
    const variables = { HOME: home, LAKESCOPE_PROD_SPARK_TOKEN: TOKEN, LAKESCOPE_PROD_HOSTS: "127.0.0.1" };
    const spark = { url: server.url, catalog: "shared" };
    const declare = (writable) =>
      writeFileSync(
        path.join(home, "lakescope.json"),
        JSON.stringify({ connections: { prod: { type: "rest", uri: rest.uri, spark, writable } } }),
      );
    // Spark stops when nothing reads its log, so this process must not block.
    const sql = (...args) =>
      new Promise((resolve) =>
        execFile(
          process.execPath,
          [CLI, "sql", ...args],
          { cwd: home, env: variables },
          (_, stdout, stderr) => resolve({ stdout, stderr }),
        ),
      );

    declare(true);
    await sql(
      "prod",
      "CREATE NAMESPACE db; CREATE TABLE db.t (id INT) TBLPROPERTIES ('write.format.default' = 'orc')",
    );
    const { stdout, stderr } = await sql(
      "prod.db.t",
      "INSERT INTO t VALUES (1), (2), (3), (5); DELETE FROM t WHERE id % 2 = 0; SELECT sum(id) FROM db.t",
      ...["--engine", "spark", "--json"],
    );
    expect(stderr).toBe("");
    const [, deleted, summed] = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(deleted).toMatchObject({
      applied: true,
      details: [expect.stringContaining("ORC"), expect.stringContaining("shared.db.t")],
    });
    expect(summed.rows).toEqual([["9"]]);

    declare(false);
    expect((await sql("prod.db.t", "DELETE FROM t", "--engine", "spark")).stderr).toMatch(
      /prod is read-only/,
    );
    await using connections = new Connections({
      storage: localStorage,
      isTrusted: true,
      folders: [home],
      home,
      variables,
    });
    const service = new TableService(localStorage, connections);
    await expect(service.query("prod.db.t", "FROM t", signal)).rejects.toThrow("ORC");
    const query = { table: "prod.db.t", filter: '"id" > 1' };
    const page = await service.rows(
      { ...query, sort: [{ column: 0, descending: true }], offset: 1, limit: 5 },
      signal,
    );
    expect([page.rows, (await service.rowCount(query, signal)).rows]).toEqual([[[3]], 2]);
  });

  test("a Delta table with row tracking is changed", async () => {
    const table = await newTable("CREATE TABLE t (id INT) USING delta");
    const spark = onSpark(table);
    await spark.run("ALTER TABLE t SET TBLPROPERTIES ('delta.enableRowTracking' = 'true')");
    await expect(table.run("INSERT INTO t VALUES (1)")).rejects.toThrow("rowTracking");
    await spark.run("INSERT INTO t VALUES (1)");
    expect((await spark.query("SELECT id FROM t")).rows).toEqual([[1]]);
  });
});

test("an overwrite replaces every partition, whatever mode the server has", async () => {
  const table = await newTable(ordersIn("iceberg"));
  await onSpark(table).run("INSERT OVERWRITE t VALUES (9, 'new', NULL, 'a')");
  expect(await table.column("SELECT id FROM t")).toEqual([9]);
});
