// REPLACE TABLE, LIKE and schema evolution.
import { expect, it } from "vitest";
import { runAmong } from "../../support/sibling-tables";
import { EVOLVING, expectEvolvingInsert, expectTwins } from "../support/twins";
import { expectRows } from "./support/agreement";

export function creationTests(lake) {
  it.each([1, 3])("replaces a v%i table as Spark does, down to its ids", async (version) => {
    const twins = await expectTwins(
      lake,
      [
        `CREATE TABLE t (id INT NOT NULL, a STRING, gone INT) USING iceberg PARTITIONED BY (a) TBLPROPERTIES ('format-version' = '${version}')`,
        "INSERT INTO t VALUES (1, 'x', 0), (2, 'y', 0)",
      ],
      "CREATE OR REPLACE TABLE t USING iceberg PARTITIONED BY (b) AS SELECT a AS b, id, a FROM t",
    );
    async function shapeOf(table) {
      const metadata = await table.metadata();
      const parents = metadata.snapshots.map((snapshot) => snapshot["parent-snapshot-id"]);
      return [metadata.schemas, metadata["partition-specs"], metadata["snapshot-log"].length, parents];
    }
    const [table, sparks] = twins;
    expect(await shapeOf(table)).toEqual(await shapeOf(sparks));
    // Only v1 must keep the old partition fields through a second replacement.
    if (version > 1) return;
    const [first] = await table.snapshotIds();
    await table.run("REPLACE TABLE t (id INT, a STRING, b STRING)");
    await table.spark.run("INSERT INTO t VALUES (7, 'z', NULL)");
    await expectRows(table, [{ id: 7, a: "z", b: null }]);
    const old = [1, 2].map((id) => ({ id, a: id === 1 ? "x" : "y", gone: 0 }));
    await expectRows(table, old, { at: { id: first } });
  });

  it("reads the earlier snapshots after a replacement retypes a partition's source", async () => {
    const [table] = await expectTwins(
      lake,
      ["CREATE TABLE t (id INT, a STRING) USING iceberg PARTITIONED BY (a)", "INSERT INTO t VALUES (1, 'x')"],
      "REPLACE TABLE t USING iceberg PARTITIONED BY (a) AS SELECT id, 5 AS a FROM t",
    );
    const [first] = await table.snapshotIds();
    expect(await table.rows(`FROM t VERSION AS OF ${first} WHERE a = 'x'`)).toEqual([[1, "x"]]);
  });

  it("makes a table LIKE another, which Spark writes", async () => {
    const source = await lake.ours(
      "CREATE TABLE t (old INT, id INT NOT NULL COMMENT 'key') USING iceberg PARTITIONED BY (bucket(2, id))",
      "ALTER TABLE t DROP COLUMN old",
      "ALTER TABLE t WRITE ORDERED BY id",
    );
    const like = lake.unborn();
    await runAmong({ a: source.location, b: like.location }, "CREATE TABLE b LIKE a");
    await like.spark.run("INSERT INTO t VALUES (1)");
    await expectRows(like, [{ id: 1 }]);
    expect(await like.spark.records("DESCRIBE TABLE t")).toEqual(
      await source.spark.records("DESCRIBE TABLE t"),
    );
  });

  it("evolves the schema as Spark does", async () => {
    const create = `CREATE TABLE t ${EVOLVING.columns} USING iceberg TBLPROPERTIES ('write.merge.mode' = 'merge-on-read')`;
    const [ours] = await expectTwins(lake, [create, EVOLVING.rows], ...EVOLVING.merges);
    await expectEvolvingInsert(ours);
  });
}
