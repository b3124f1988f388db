// REPLACE TABLE, LIKE, SHALLOW CLONE and schema evolution.
import { expect, it } from "vitest";
import { runAmong, siblings } from "../../support/sibling-tables";
import { EVOLVING, expectEvolvingInsert, expectTwins } from "../support/twins";
import { expectChecksum } from "./support/agreement";

const MAPPED = "'delta.columnMapping.mode' = 'name'";

export function creationTests(lake) {
  it("replaces a table as Spark does, down to its column ids and properties", async () => {
    const twins = await expectTwins(
      lake,
      [
        `CREATE TABLE t (id INT NOT NULL, a STRING) USING delta TBLPROPERTIES (${MAPPED}, 'k' = 'v')`,
        "INSERT INTO t VALUES (1, 'x'), (2, 'y')",
      ],
      `CREATE OR REPLACE TABLE t USING delta PARTITIONED BY (b) TBLPROPERTIES (${MAPPED}) AS SELECT id, 5 AS a, a AS b FROM t`,
    );
    const [ours, sparks] = twins.map((table) => {
      const [{ schemaString, configuration }] = table.actions(2, "metaData");
      const ids = JSON.parse(schemaString).fields.map(({ metadata }) => metadata["delta.columnMapping.id"]);
      return { ids, configuration, operation: table.actions(2, "commitInfo")[0].operation };
    });
    expect(ours).toEqual(sparks);
    const [table] = twins;
    await table.run(
      "REPLACE TABLE t (id INT) PARTITIONED BY (d STRING) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')",
    );
    await table.spark.run("INSERT INTO t VALUES (7, 'z')");
    expect(await table.records("SELECT * FROM t")).toEqual([{ id: 7, d: "z" }]);
    expect(await table.spark.records("SELECT a FROM t VERSION AS OF 1 WHERE id = 1")).toEqual([{ a: "x" }]);
    await expectChecksum(table);
  });

  it("makes clones and likenesses that Spark reads and writes", async () => {
    const { a } = siblings();
    await a.run(
      `CREATE TABLE t (id INT, p STRING) USING delta PARTITIONED BY (p)
       TBLPROPERTIES (${MAPPED}, 'delta.enableDeletionVectors' = 'true', 'delta.enableInCommitTimestamps' = 'true');
       INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'b'); DELETE FROM t WHERE id = 2`,
    );
    const [clone, like] = [lake.unborn(), lake.unborn()];
    const run = (text) => runAmong({ a: a.location, b: clone.location, c: like.location }, text);
    const rows = [1, 2, 3].map((id) => ({ id, p: id < 3 ? "a" : "b" }));
    await run("CREATE TABLE b SHALLOW CLONE a");
    expect(await clone.spark.records("SELECT * FROM t ORDER BY id")).toEqual([rows[0], rows[2]]);
    await run("CREATE OR REPLACE TABLE b SHALLOW CLONE a VERSION AS OF 1");
    await clone.spark.run("DELETE FROM t WHERE id = 1");
    expect(await clone.records("SELECT * FROM t ORDER BY id")).toEqual(rows.slice(1));

    await run("CREATE TABLE c LIKE a");
    await like.spark.run("INSERT INTO t VALUES (1, 'a')");
    expect(await like.records("SELECT * FROM t")).toEqual([rows[0]]);
  });

  it("evolves the schema as Spark does", async () => {
    const properties = "'delta.enableTypeWidening' = 'true', 'delta.enableChangeDataFeed' = 'true'";
    const create = `CREATE TABLE t ${EVOLVING.columns} USING delta TBLPROPERTIES (${properties})`;
    const [ours] = await expectTwins(lake, [create, EVOLVING.rows], ...EVOLVING.merges);
    await expectEvolvingInsert(ours);
  });
}
