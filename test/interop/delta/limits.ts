// What the other engines get wrong in data that they wrote themselves. Other suites spare them these cases.
import { expect, it } from "vitest";
import { expectRows } from "./agreement";

export function limitTests(lake) {
  it("Spark misses the days that the Gregorian reform skipped, and delta-rs a partition of -0", async () => {
    const table = await lake.sparks(
      `CREATE TABLE t USING delta PARTITIONED BY (x)
       AS SELECT 1 AS id, DATE '1582-10-10' AS born, CAST('-0.0' AS DOUBLE) AS x`,
    );
    const query = "SELECT id FROM t WHERE born = DATE '1582-10-10'";
    await table.spark.run("SET spark.sql.datetime.java8API.enabled = false");
    const missed = await table.spark
      .records(query)
      .finally(() => table.spark.run("SET spark.sql.datetime.java8API.enabled = true"));
    expect(missed).toEqual([]);
    expect(await table.records(`${query} AND x = 0`)).toEqual([{ id: 1 }]);
    expect(await table.deltaRs("matching_ids", { conditions: ["x = 0", "id = 1"] })).toEqual([[], [1]]);
  });

  it("Spark reads changes from before a new partitioning as nulls", async () => {
    const feed = "TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')";
    const table = await lake.sparks(
      `CREATE TABLE t USING delta PARTITIONED BY (a) ${feed} AS SELECT 1 AS id, 'x' AS a, 10 AS b`,
      `REPLACE TABLE t USING delta PARTITIONED BY (b) ${feed} AS SELECT 1 AS id, 'x' AS a, 10 AS b`,
    );
    const query = "SELECT id, a, b FROM table_changes('t', 0, 0)";
    expect(await table.spark.records(query)).toEqual([{ id: 1, a: null, b: null }]);
    expect(await table.records(query)).toEqual([{ id: 1, a: "x", b: 10 }]);
  });

  it("delta-rs escapes a binary partition value twice, and misreads it itself", async () => {
    const table = await lake.ours("CREATE TABLE t (id INT, b BINARY) USING delta PARTITIONED BY (b)");
    await table.deltaRs("append", { rows: [{ id: 1, b: "A" }] });
    await expectRows(table, [{ id: 1, b: Buffer.from("\\u0041").toString("hex") }], { except: ["Spark"] });
  });

  // Spark writes the float's bound as 0.1, which is below the value once that is a double.
  it("Spark misses a float that it widened, and delta-rs refuses type widening", async () => {
    const table = await lake.sparks(
      `CREATE TABLE t USING delta TBLPROPERTIES ('delta.enableTypeWidening' = 'true')
       AS SELECT 1 AS id, CAST(0.1 AS FLOAT) AS f`,
      "ALTER TABLE t ALTER COLUMN f TYPE DOUBLE",
    );
    const query = "SELECT f FROM t WHERE f > CAST(0.1 AS DOUBLE)";
    expect(await table.spark.records(query)).toEqual([]);
    expect(await table.records(query)).toEqual([{ f: Math.fround(0.1) }]);
    await expect(table.deltaRs("read")).rejects.toThrow(/Unsupported table features.*TypeWidening/);
  });
}
