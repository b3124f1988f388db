// Each statement is applied here to one table, and its Spark SQL is run by Spark on a twin. Their rows must agree.
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseScript } from "../../format/sql/statements/statements";
import { parquetFile } from "../support/data-files";
import { tableAt, temporaryFolder, work } from "../support/tables";
import { scriptTests } from "./support/scripts.cases";
import { startSpark } from "./support/spark";

const COLUMNS = "(id INT, status STRING, amount DECIMAL(9, 2), ts TIMESTAMP, f FLOAT, part STRING)";
const ROWS = String.raw`INSERT INTO t VALUES (1, 'keep', 7.5, '2026-03-01 23:30:00', 0.1, 'a'),
  (2, 'a\b', 1, TIMESTAMP '2026-03-02 01:00:00+09', 0.2, 'a'), (-7, 'it''s ${"${x}"}', NULL, NULL, NULL, 'b'),
  (4, 'drop', 2.25, NULL, 1, 'b'), (5, NULL, 3, '2026-01-01', 2, 'c')`;

const REORDERED = await parquetFile(
  "SELECT 'b' AS part, 0.5::FLOAT AS f, NULL::TIMESTAMPTZ AS ts, 1.5 AS amount, 'keep' AS status, 9 AS id",
  "",
  path.join(temporaryFolder(), "reordered.parquet"),
);

const SHARED = [
  ROWS,
  String.raw`UPDATE t SET id = id // 2 + day(coalesce(ts, DATE '2000-01-31')) * 10, amount = round(amount / 2, 1)
    WHERE status LIKE '%\%' OR t.f = 0.1 OR id % 2 = -1`,
  `MERGE INTO t USING (VALUES (4, 'x'), (8, 'y')) s(id, note) ON t.id = s.id
    WHEN NOT MATCHED THEN INSERT (id, status, part) VALUES (s.id, upper(s.note), 'c')
    WHEN MATCHED AND t.amount BETWEEN 2 AND 3 THEN UPDATE SET status = concat(t.status, t.id), ts = '2026-05-01'`,
  `INSERT INTO t SELECT * FROM '${REORDERED}'`,
  "INSERT OVERWRITE t WITH ('overwrite-mode' = 'dynamic') SELECT id + 100, status, amount, ts + INTERVAL 2 HOUR, f, part FROM t WHERE part = 'b'",
  `DELETE FROM t WHERE "status" <> 'keep'`,
];

const ICEBERG_ONLY = [
  `INSERT INTO t (id, status) WITH n AS (SELECT range AS n FROM range(3)) SELECT n, CASE WHEN n > 1 THEN 'big' END FROM n
    UNION ALL (SELECT count(DISTINCT id), max(substr(status, 2, 2)) FROM t GROUP BY part ORDER BY 2 LIMIT 1)`,
  `INSERT INTO t (id, status) SELECT length(status) + abs(-id), replace(lower(trim(status)), 'e', '') || year(ts) || month(ts) || hour(ts)
    FROM t WHERE starts_with(status, 'k') AND ends_with(status, 'p') AND greatest(id, NULL) >= least(nullif(id, 1), 0) AND ts < now()`,
  "INSERT INTO t (id, amount) SELECT range, round(range / 200, 2) FROM range(201, 204)",
  "ALTER TABLE t ADD COLUMN `a b` ARRAY<INT> COMMENT 'it''s' AFTER id",
  "ALTER TABLE t ADD PARTITION FIELD bucket(id, 4) AS shard",
  "ALTER TABLE t WRITE ORDERED BY day(ts) DESC, id",
  "ALTER TABLE t CREATE BRANCH fix RETAIN 2 DAYS WITH SNAPSHOT RETENTION 3 SNAPSHOTS",
  "UPDATE t.branch_fix SET `a b` = [id, 1] WHERE id NOT IN (SELECT col0 FROM (VALUES (1), (2)))",
  "CALL system.fast_forward('t', 'main', 'fix')",
  `INSERT OVERWRITE t PARTITION (part = 'c') (id, amount) SELECT if(min(t.id) > 0, sum(t.id), 0), round(avg(old.amount), 1)
    FROM t LEFT JOIN t VERSION AS OF 'fix' old ON old.id = t.id AND old.status IS NOT NULL`,
  `CALL system.rewrite_data_files('t', where => '"part" = ''a''', options => map('rewrite-all', 'true'))`,
];

let folder, spark;

beforeAll(async () => {
  folder = temporaryFolder();
  spark = await startSpark(folder, {
    "spark.sql.extensions":
      "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
    "spark.sql.catalog.lake.type": "hadoop",
    "spark.sql.catalog.lake.warehouse": path.join(folder, "theirs"),
    "spark.databricks.delta.snapshotPartitions": "1",
  });
});
afterAll(() => spark?.stop());

describe.each([
  ["iceberg", "lake", ICEBERG_ONLY],
  ["delta", "spark_catalog", []],
])("%s", (format, catalog, more) => {
  test.each([`CREATE TABLE t ${COLUMNS} USING ${format} PARTITIONED BY (part)`, ...SHARED, ...more])(
    "%s",
    async (sql) => {
      const [ours, theirs] = ["ours", "theirs"].map((side) => tableAt(path.join(folder, side, format)));
      const scope = { dialect: "duckdb" };
      await using plan = await ours.service.plan(ours.location, parseScript(sql)[0].operation, {
        ...work,
        scope,
      });
      expect(plan.preview.sparkRefusal).toBeUndefined();
      expect((await plan.apply(work)).kind).toBe("committed");

      const printed = plan.preview.sparkSql
        .replaceAll(ours.location, theirs.location)
        .split(";\n")
        .slice(0, -1);
      // The printed statements must set whatever they rely on.
      await spark.run(`USE ${catalog}`, "SET TIME ZONE 'Asia/Seoul'", ...printed);
      const [expected, found] = await Promise.all(
        [ours, theirs].map((table) => table.query("FROM t ORDER BY ALL")),
      );
      expect(found).toEqual(expected);
    },
  );
});

describe.each(["iceberg", "delta"])("scripts on %s", (format) =>
  scriptTests(() => ({ spark, folder }), format),
);
