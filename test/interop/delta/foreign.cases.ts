// Tables that Spark made with its own features, which Lakescope reads and then changes.
import { expect, it } from "vitest";
import { ADOPTED, IMPORTED, hiveFolder, importsInto } from "../support/transfer";
import { where } from "../support/values";
import { expectChecksum, expectFeed, expectRows, expectSameDescriptions } from "./support/agreement";

const properties = (settings) =>
  `TBLPROPERTIES (${Object.entries(settings).map(([key, value]) => `'delta.${key}' = '${value}'`)})`;

const numbered = (...ids) => ids.map((id) => ({ id, part: id % 2, n: id * 10 }));

export function foreignTests(lake) {
  it("deletes, updates, compacts and restores over deletion vectors", async () => {
    const table = await lake.sparks(
      `CREATE TABLE t USING delta PARTITIONED BY (part)
       ${properties({ enableDeletionVectors: true, enableChangeDataFeed: true, checkpointInterval: 6 })}
       AS SELECT id, id % 2 AS part, id * 10 AS n FROM (SELECT CAST(id AS INT) AS id FROM range(8))`,
      "DELETE FROM t WHERE id IN (0, 7)",
      "DELETE FROM t WHERE id = 2",
    );
    expect(table.actions(2, "add").map(({ deletionVector }) => deletionVector.cardinality)).toEqual([2]);
    const start = numbered(1, 3, 4, 5, 6);
    const filters = [where("n", "INT", "<", 35)];
    await expectRows(table, start, { filters });

    await table.run("DELETE FROM t WHERE id = 4; OPTIMIZE t");
    await expectRows(table, numbered(1, 3, 5, 6), { version: 3 });
    await expectRows(table, numbered(1, 3, 5, 6), { version: 4 });
    // The second restore swaps one vector of a file for another.
    await table.run("RESTORE t TO VERSION AS OF 2; RESTORE t TO VERSION AS OF 1");
    await expectRows(table, start, { version: 5 });
    await expectRows(table.checkpointAlone(6), numbered(1, 2, 3, 4, 5, 6), { filters });

    await table.run("UPDATE t SET n = -1 WHERE id IN (3, 7)");
    const updated = { id: 3, part: 1, n: -1 };
    await expectRows(table, [...numbered(1, 2, 4, 5, 6), updated], { filters });
    await expectChecksum(table);
    const changed = (version, type, ...ids) => numbered(...ids).map((row) => [version, type, row]);
    await expectFeed(table, 1, 7, [
      ...changed(1, "delete", 0, 7),
      ...changed(2, "delete", 2),
      ...changed(3, "delete", 4),
      ...changed(5, "delete", 1, 3, 5, 6),
      ...changed(5, "insert", 1, 3, 4, 5, 6),
      ...changed(6, "insert", 2),
      ...changed(7, "update_preimage", 3),
      [7, "update_postimage", updated],
    ]);
    await table.spark.run("DELETE FROM t WHERE id IN (1, 6)");
    await expectRows(table, [...numbered(2, 4, 5), updated], { step: "with Spark's vector on our file" });
  });

  it.each(["name", "id"])("changes a table that maps its columns by %s", async (mode) => {
    const table = await lake.sparks(
      `CREATE TABLE t (id INT, \`the part\` STRING, items ARRAY<STRUCT<x: INT>>, lookup MAP<STRING, STRUCT<y: INT>>)
       USING delta PARTITIONED BY (\`the part\`)
       ${properties({ "columnMapping.mode": mode, enableChangeDataFeed: true })}`,
      `INSERT INTO t VALUES
         (1, 'a/b', array(named_struct('x', 1)), map('k', named_struct('y', 2))), (2, 'a/b', NULL, NULL)`,
    );
    await table.run(`ALTER TABLE t RENAME COLUMN items.element.x TO z;
      UPDATE t SET "the part" = '가' WHERE id = 1`);
    const before = { id: 1, "the part": "a/b", items: [{ z: 1 }], lookup: [{ key: "k", value: { y: 2 } }] };
    const after = { ...before, "the part": "가" };
    await expectRows(table, [after, { id: 2, "the part": "a/b", items: null, lookup: null }], {
      filters: [where("id", "INT", "=", 1)],
    });
    await expectFeed(table, 3, 3, [
      [3, "update_preimage", before],
      [3, "update_postimage", after],
    ]);
  });

  it("makes a table from a CSV, and merges in the columns of JSON Lines", async () => {
    await expectRows(await lake.ours(...importsInto("delta")), IMPORTED);
  });

  it("converts a Hive folder, whose files others then skip", async () => {
    const table = lake.unborn();
    await hiveFolder(table.location);
    await table.run("CONVERT TO DELTA t");
    await expectRows(table, ADOPTED.rows, { filters: ADOPTED.filters });
  });

  it("fills generated columns and keeps constraints", async () => {
    const table = lake.unborn();
    await table.scala("create_generated", {
      columns: { id: "INT", seen: "TIMESTAMP", day: "DATE", twice: "INT" },
      generated: { day: "CAST(seen AS DATE)", twice: "id * 2" },
      partitioning: ["day"],
    });
    await table.spark.run("ALTER TABLE t ADD CONSTRAINT small CHECK (id BETWEEN 1 AND 9)");
    const [late, early] = ["2024-02-29T23:59:59.999999Z", "1969-12-31T23:59:59.999999Z"];
    await table.run(`INSERT INTO t (id, seen) VALUES (1, TIMESTAMP '${late}'), (2, NULL);
      UPDATE t SET id = 3, seen = TIMESTAMP '${early}' WHERE id = 2`);
    await expect(table.run("INSERT INTO t (id) VALUES (10)")).rejects.toThrow(/constraint small/);
    await expect(table.run("INSERT INTO t (id, twice) VALUES (4, 9)")).rejects.toThrow(/column twice/);
    // Spark turns a filter on the source column into one on the generated partition.
    await expectRows(
      table,
      [
        { id: 1, seen: late, day: "2024-02-29", twice: 2 },
        { id: 3, seen: early, day: "1969-12-31", twice: 6 },
      ],
      { filters: [where("seen", "TIMESTAMP", "=", early)] },
    );
  });

  it("follows V2 checkpoints and commit times, and keeps a stream's transaction", async () => {
    const table = await lake.sparks(
      `CREATE TABLE t (id INT) USING delta
       ${properties({ checkpointPolicy: "v2", enableInCommitTimestamps: true, checkpointInterval: 2 })}`,
    );
    const batch = (id) => ({ query: `SELECT ${id} AS id`, app: "stream", version: id });
    await table.scala("append_once", batch(1));
    await table.scala("append_once", batch(2));
    expect(table.logFiles()).toContainEqual(expect.stringMatching(/2\.checkpoint\.[\da-f-]{36}\.json$/));
    await table.run("INSERT INTO t VALUES (3); DELETE FROM t WHERE id = 1");
    await expectChecksum(table);
    await expectSameDescriptions(table);

    const copy = table.checkpointAlone(4);
    expect(await copy.deltaRs("transaction_version", { app: "stream" })).toBe(2);
    await copy.scala("append_once", batch(2));
    await copy.scala("append_once", batch(4));
    await expectRows(copy, [{ id: 2 }, { id: 3 }, { id: 4 }]);
    expect(await copy.rows("SELECT appId, version FROM t.transactions")).toEqual([["stream", "4"]]);
  });
}
