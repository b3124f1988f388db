// The same script is run here and by Spark, each on a table of its own. The rows must agree.
import path from "node:path";
import { expect, test } from "vitest";
import { runScript } from "../../support/scripts";
import { tableAt } from "../../support/tables";

/** Other tests of the same session leave it set. */
const MODE_KEY = "spark.sql.sources.partitionOverwriteMode";
const MODE = `SET ${MODE_KEY}=dynamic`;

const SHARED = {
  "an overwrite is static by default": ["INSERT OVERWRITE $t PARTITION (c) SELECT 3, 'a'"],
  "a dynamic overwrite": [
    MODE,
    "INSERT OVERWRITE $t SELECT 3, 'a'",
    "INSERT OVERWRITE $t PARTITION (c = 'b') SELECT 4 WHERE false",
  ],
  "temporary views": [
    "CREATE OR REPLACE TEMP VIEW base AS SELECT id FROM $t",
    "CREATE OR REPLACE TEMP VIEW later (k) AS SELECT id + 1 FROM base",
    "CREATE OR REPLACE TEMP VIEW base AS SELECT id * 10 AS id FROM $t",
    "INSERT INTO $t VALUES (3, 'c')",
    "INSERT INTO $t SELECT k, 'v' FROM later",
  ],
};

const ONLY = {
  iceberg: {
    "a WAP branch": [
      "ALTER TABLE $t SET TBLPROPERTIES ('write.wap.enabled' = 'true')",
      "ALTER TABLE $t CREATE BRANCH audit",
      "SET spark.wap.branch=audit",
      "DELETE FROM $t WHERE id = 1",
      "INSERT INTO $t SELECT id + 10, c FROM $t",
      "RESET spark.wap.branch",
      "INSERT INTO $t SELECT id + 100, c FROM $t VERSION AS OF 'audit'",
    ],
  },
  delta: {
    "automatic schema merge": [
      "SET spark.databricks.delta.schema.autoMerge.enabled=true",
      "INSERT INTO $t SELECT 7 AS c, 'x' AS id, 3 AS z",
      "MERGE INTO $t o USING (SELECT 1 AS id, 'a' AS c, 4 AS z, 5 AS y) s ON o.id = s.id WHEN MATCHED THEN UPDATE SET *",
    ],
  },
};

/** `rig` gives Spark, and the folder whose `theirs` is the warehouse of its catalog `lake`. */
export function scriptTests(rig, format) {
  const cases = Object.entries({ ...SHARED, ...ONLY[format] }).map((each, index) => [...each, index]);
  test.each(cases)("%s", async (_title, statements, index) => {
    const { spark, folder } = rig();
    const name = `script_${format}_${index}`;
    const [ours, theirs] = ["ours", "theirs"].map((side) => tableAt(path.join(folder, side, name)));
    const script = [
      `CREATE TABLE $t (id INT, c STRING) USING ${format} PARTITIONED BY (c)`,
      "INSERT INTO $t VALUES (1, 'a'), (2, 'b')",
      ...statements,
    ];
    await runScript(ours, ["SET dialect = spark", ...script].join(";").replaceAll("$t", "t"));
    const inSpark = format === "iceberg" ? `lake.${name}` : `delta.\`${theirs.location}\``;
    const keys = statements.flatMap((each) => /^SET (\S+)=/.exec(each)?.[1] ?? []);
    await spark
      .run("USE spark_catalog", `RESET ${MODE_KEY}`, ...script.map((each) => each.replaceAll("$t", inSpark)))
      .finally(() => spark.run(...keys.map((key) => `RESET ${key}`)));
    expect(await ours.query("FROM t ORDER BY ALL")).toEqual(await theirs.query("FROM t ORDER BY ALL"));
  });
}
