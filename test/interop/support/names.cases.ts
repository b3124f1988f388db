// Spark judges SHOW CREATE TABLE, and the tables and files that are named by their paths.
import { expect, test } from "vitest";
import { prepareScript } from "../../../server/service/statements";
import { temporaryFolder, work } from "../../support/tables";
import { recordsOf } from "./values";

/** Through the statement runner, which knows paths and SHOW. It returns the last statement's rows. */
async function run({ service, location }, script) {
  let result;
  for (const statement of await prepareScript(service, { table: location }, script)) {
    result = await statement.run(work);
    if (result.kind === "change") await service.plans.apply(result.planId, work);
  }
  return (
    result.kind === "rows" &&
    recordsOf({ columns: result.columns.map(({ name }) => name), rows: result.rows })
  );
}

const COLUMNS = String.raw`id BIGINT NOT NULL COMMENT 'it\'s', s STRUCT<a: INT COMMENT 'c:\\d'>, c STRING, ts TIMESTAMP,
  m MAP<STRING, ARRAY<DECIMAL(9, 2)>>, plain TIMESTAMP_NTZ`;

const DEFINITIONS = {
  iceberg: [
    `CREATE TABLE t (${COLUMNS}) USING iceberg PARTITIONED BY (c, days(ts), bucket(4, id)) COMMENT 'hi' TBLPROPERTIES ('k' = 'v')`,
    "ALTER TABLE t WRITE ORDERED BY s.a DESC, id",
    "ALTER TABLE t SET IDENTIFIER FIELDS id",
  ],
  delta: [
    `CREATE TABLE t (${COLUMNS}, v VARCHAR(5)) USING delta PARTITIONED BY (c) COMMENT 'hi'
     TBLPROPERTIES ('k' = 'v', 'delta.columnMapping.mode' = 'name')`,
    "ALTER TABLE t ADD CONSTRAINT positive CHECK (id > 0)",
  ],
};

export function showCreateTests(lake, format) {
  test("SHOW CREATE TABLE of Spark's table makes the same table again, in Spark and here", async () => {
    const original = await lake.sparks(...DEFINITIONS[format]);
    const shown = async (table) => (await run(table, "SHOW CREATE TABLE t"))[0].createtab_stmt;
    const text = await shown(original);
    const [theirs, ours] = [await lake.sparks(...text.split(";\n")), lake.unborn()];
    await run(ours, text);
    for (const copy of [theirs, ours]) {
      expect(await shown(copy)).toBe(text);
      expect(await copy.spark.records("DESCRIBE t")).toEqual(await original.spark.records("DESCRIBE t"));
    }
  });
}

export function pathTests(lake) {
  test("a folder of Parquet files reads as in Spark, and is merged into a table by its path", async () => {
    const [table, folder] = [
      await lake.ours("CREATE TABLE t (id INT, n INT) USING delta"),
      temporaryFolder(),
    ];
    const write = (inner, query) => `INSERT OVERWRITE DIRECTORY '${folder}/${inner}' USING parquet ${query}`;
    await table.spark.run(
      write(
        "n=007/big=1/x=1.5/d=2026-03-01/b=true/s=a%2Fb",
        "SELECT 1 AS id, TIMESTAMP '2020-01-01 10:00:00Z' AS ts, named_struct('a', array(1)) AS nested",
      ),
      write(
        "n=8/big=99999999999/x=2/d=__HIVE_DEFAULT_PARTITION__/b=false/s=3",
        "SELECT 'late' AS extra, 2 AS ID",
      ),
    );
    const query = `SELECT * FROM parquet.\`${folder}\` ORDER BY id`;
    expect(await run(table, query)).toEqual(await table.spark.records(query));

    await run(
      table,
      `MERGE INTO delta.\`${table.location}\` a USING (SELECT id, n FROM parquet.\`${folder}\` WHERE n = 7) s
       ON a.id = s.id WHEN NOT MATCHED THEN INSERT *`,
    );
    expect(await table.spark.records("SELECT * FROM t")).toEqual([{ id: 1, n: 7 }]);
  });
}
