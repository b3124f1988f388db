// What the other engines get wrong in data that they wrote themselves. Other suites spare them these cases.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { logPath } from "../../support/delta";
import { recordsOf } from "../support/values";
import { expectRows } from "./support/agreement";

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

  const actionsIn = (text) =>
    text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  // The lint rules' messages tell of these. A number is the rows that the engine finds, of two.
  it.each([
    ["a byte-order mark", (text) => `\uFEFF${text}`, 2, "fails"],
    ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le"), "fails", "fails"],
    ["an array", (text) => JSON.stringify(actionsIn(text)), 2, "fails"],
    [
      "pretty-printing",
      (text) =>
        actionsIn(text)
          .map((each) => JSON.stringify(each, null, 2))
          .join("\n"),
      "fails",
      2,
    ],
    ["one line", (text) => text.replaceAll("\n", ""), 1, 2],
    ["no content", () => "", 1, 1],
  ])("a commit saved with %s stops or misleads an engine", async (_habit, save, sparks, deltaRs) => {
    const table = await lake.ours(
      "CREATE TABLE t (id INT) USING delta; INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)",
    );
    table.breaks("delta-action-invalid");
    writeFileSync(logPath(table, 2), save(readFileSync(logPath(table, 2), "utf8")));
    rmSync(logPath(table, 2, "crc"));
    const counted = (reading) =>
      reading.then(
        (rows) => rows.length,
        () => "fails",
      );
    expect([
      await counted(table.spark.records("SELECT * FROM t")),
      await counted(table.deltaRs("read").then(recordsOf)),
    ]).toEqual([sparks, deltaRs]);
  });
}
