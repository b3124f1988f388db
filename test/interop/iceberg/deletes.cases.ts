// Tables with delete files that Spark and Iceberg's Java library wrote.
import { expect, it } from "vitest";
import { rewriteDeletes } from "../../support/compaction";
import { dataFiles, deletePositions } from "../../support/deletes";
import { work } from "../../support/tables";
import { where } from "../support/values";
import {
  COMPACT_ALL,
  expectRows,
  expectSameInspection,
  expectSameSnapshots,
  sparing,
} from "./support/agreement";
import { ORDER_FILTERS as filters, createOrders, insertOrders, orders } from "./support/orders";

const MERGE_ON_READ = { "write.delete.mode": "merge-on-read", "write.update.mode": "merge-on-read" };
const INSPECTIONS = ["snapshots", "history", "refs", "files", "manifests", "partitions"];

const withoutIds = (rows, ...ids) => rows.filter(({ id }) => !ids.includes(id));
const deleteFileCount = async (table) =>
  (await table.spark.records("SELECT file_path FROM t.delete_files")).length;

export function deleteTests(lake) {
  it("a delete that misspells its data file's path removes no row, before or after maintenance", async () => {
    const table = await lake.ours("CREATE TABLE t (id INT); INSERT INTO t VALUES (1), (2), (3)");
    const [file] = await dataFiles(table);
    await deletePositions(table, [[{ ...file, path: file.path.replace("file://", "file:") }, 1]]);
    await deletePositions(table, [[file, 0]]);
    const rows = [{ id: 2 }, { id: 3 }];
    expect(await table.spark.records("SELECT id FROM t ORDER BY id")).toEqual(rows);
    for (const statement of [rewriteDeletes({ "rewrite-all": true }), COMPACT_ALL]) {
      expect((await table.run(statement)).kind).toBe("committed");
      expect(await table.spark.records("SELECT id FROM t ORDER BY id")).toEqual(rows);
      expect(await table.records("SELECT id FROM t ORDER BY id")).toEqual(rows);
    }
  });

  it.each([
    ["file", "parquet", 5, 2],
    ["partition", "parquet", 3, 2],
    // An Avro delete file has no bounds to say which data files it is for, so it is needed for longer.
    ["partition", "avro", 3, 3],
  ])(
    "reads, evolves and compacts position deletes of %s scope in %s",
    async (granularity, format, fileCount, keptCount) => {
      const properties = {
        ...MERGE_ON_READ,
        "write.delete.granularity": granularity,
        "write.delete.format.default": format,
      };
      const table = await lake.sparks(
        createOrders(2, "region", properties),
        insertOrders(0, 9),
        insertOrders(9, 18),
        "DELETE FROM t WHERE id IN (0, 4, 9, 13)",
        "UPDATE t SET amount = 1 WHERE id = 5",
      );
      let rows = withoutIds(orders(0, 18), 0, 4, 9, 13).map((row) =>
        row.id === 5 ? { ...row, amount: "1" } : row,
      );
      // PyIceberg reads delete files only in Parquet.
      const except = format === "avro" ? ["PyIceberg"] : [];
      expect(await deleteFileCount(table)).toBe(fileCount);
      await expectRows(table, rows, { filters, except });
      for (const name of INSPECTIONS) await expectSameInspection(table, name);

      // The other files of the partition still need their deletes.
      await table.run(`${COMPACT_ALL.slice(0, -1)}, where => 'id < 9')`);
      await expectRows(table, rows, { filters, except, step: "after partial compaction" });
      expect(await deleteFileCount(table)).toBe(keptCount);
      for (const name of ["files", "manifests"]) await expectSameInspection(table, name);

      await table.run(
        `ALTER TABLE t ADD COLUMN note STRING; ALTER TABLE t SET PARTITION SPEC (day(placed)); ${COMPACT_ALL}`,
      );
      rows = rows.map((row) => ({ ...row, note: null }));
      await expectRows(table, rows, { filters, step: "after compaction" });
      expect(await deleteFileCount(table)).toBe(0);

      await table.spark.run("DELETE FROM t WHERE id = 7");
      await expectRows(table, withoutIds(rows, 7), { except, step: "after Spark deletes from our file" });
      await expectSameSnapshots(table, [
        "append",
        "append",
        "delete",
        "overwrite",
        "replace",
        "replace",
        "delete",
      ]);
    },
  );

  it("reads and compacts global and partitioned equality deletes", async () => {
    const table = await lake.sparks(
      createOrders(2),
      insertOrders(0, 6),
      "ALTER TABLE t ADD PARTITION FIELD region",
      insertOrders(6, 15),
    );
    await table.java("delete_equal", { columns: ["id"], keys: [{ id: 0 }, { id: 6 }] });
    // This one reaches neither the unpartitioned file, which has 1, nor the partition that has 9.
    await table.java("delete_equal", {
      columns: ["id"],
      keys: [{ id: 1 }, { id: 7 }, { id: 9 }],
      partition: { region: "서울" },
    });
    await table.java("delete_equal", {
      columns: ["id", "region"],
      keys: [
        { id: 2, region: null },
        { id: 3, region: null },
      ],
      file_format: "avro",
    });
    // A row that is added after a delete is not touched by it.
    await table.run(insertOrders(6, 7));
    const rows = withoutIds(orders(0, 15), 0, 2, 7);
    const except = ["PyIceberg"];
    await expectRows(table, rows, { filters, except });
    for (const name of INSPECTIONS) await expectSameInspection(table, name);

    await table.run(`${COMPACT_ALL.slice(0, -1)}, where => 'id < 6')`);
    await expectRows(table, rows, { filters, except, step: "after partial compaction" });
    await table.run(COMPACT_ALL);
    expect(await deleteFileCount(table)).toBe(0);
    await expectRows(table, rows, { filters, step: "after compaction" });
    await expectSameSnapshots(table, [
      "append",
      "append",
      "delete",
      "delete",
      "delete",
      "append",
      "replace",
      "replace",
    ]);
  });

  it("applies an equality delete that is committed while a compaction is under way", async () => {
    const table = await lake.sparks(createOrders(2), insertOrders(0, 3), insertOrders(3, 6));
    await using plan = await table.plan(COMPACT_ALL);
    await table.java("delete_equal", { columns: ["id"], keys: [{ id: 4 }] });
    expect(await plan.apply(work)).toMatchObject({ kind: "committed" });
    await expectRows(table, withoutIds(orders(0, 6), 4), { except: ["PyIceberg"] });
  });

  it("refuses to commit a compaction of files that Spark has since deleted from", async () => {
    const table = await lake.sparks(
      createOrders(2, "", MERGE_ON_READ),
      insertOrders(0, 3),
      insertOrders(3, 6),
    );
    await using plan = await table.plan(COMPACT_ALL);
    await table.spark.run("DELETE FROM t WHERE id = 4");
    expect(await plan.apply(work)).toMatchObject({ kind: "stale" });
    await expectRows(table, withoutIds(orders(0, 6), 4));
  });

  it("applies equality deletes on nested, widened and dropped columns", async () => {
    const table = await lake.sparks(
      "CREATE TABLE t (id INT, code STRING, home STRUCT<city: STRING, zip: INT>) USING iceberg",
      `INSERT INTO t SELECT /*+ COALESCE(1) */ id, 'c' || id, named_struct('city', 'x', 'zip', id * 10) FROM range(5)`,
    );
    await table.java("delete_equal", { columns: ["home.zip"], keys: [{ home: { zip: 10 } }] });
    await table.java("delete_equal", { columns: ["code"], keys: [{ code: "c3" }] });
    await table.run(
      "ALTER TABLE t RENAME COLUMN home.zip TO post; ALTER TABLE t ALTER COLUMN home.post TYPE BIGINT",
    );
    const rows = [0, 2, 4].map((id) => ({ id, home: { city: "x", post: String(id * 10) } }));
    const filters = [
      ...sparing("Spark", [where("id", "INT", ">", 0)]),
      where(["home", "post"], "BIGINT", ">", "0"),
    ];
    const coded = rows.map(({ id, home }) => ({ id, code: `c${id}`, home }));
    await expectRows(table, coded, { filters, except: ["PyIceberg"], step: "after widening" });

    await table.spark.run("ALTER TABLE t DROP COLUMN code");
    await expectRows(table, rows, { filters, except: ["PyIceberg"], step: "after the drop" });
    await table.run(COMPACT_ALL);
    await expectRows(table, rows, { filters, step: "after compaction" });
  });

  it("changes a v1 table that was upgraded to v2 and then deleted from", async () => {
    const table = await lake.sparks(
      createOrders(1, "region, bucket(2, id)", MERGE_ON_READ),
      insertOrders(0, 12),
      "ALTER TABLE t DROP PARTITION FIELD bucket(2, id)",
    );
    await table.run(insertOrders(12, 18));
    await table.spark.run(
      "ALTER TABLE t SET TBLPROPERTIES ('format-version' = '2')",
      "DELETE FROM t WHERE id IN (0, 13)",
    );
    await table.run(insertOrders(18, 20));
    const rows = withoutIds(orders(0, 20), 0, 13);
    await expectRows(table, rows, { filters });
    await table.run(`${COMPACT_ALL.slice(0, -1)}, where => 'region IS NULL')`);
    expect(await deleteFileCount(table)).toBe(2);
    await expectRows(table, rows, { filters, step: "after partial compaction" });
    for (const name of INSPECTIONS) await expectSameInspection(table, name);

    await table.run(`ALTER TABLE t ADD PARTITION FIELD year(placed); ${COMPACT_ALL}`);
    expect(await deleteFileCount(table)).toBe(0);
    await expectRows(table, rows, { filters, step: "after compaction" });
    await expectSameSnapshots(table, ["append", "append", "delete", "append", "replace", "replace"]);
  });

  it("reads v3 deletion vectors beside older position deletes, and compacts them away", async () => {
    const table = await lake.sparks(
      createOrders(2, "region", MERGE_ON_READ),
      insertOrders(0, 15),
      "DELETE FROM t WHERE id IN (0, 1)",
      "ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3')",
      "DELETE FROM t WHERE id IN (3, 5)",
      "DELETE FROM t WHERE id = 8",
    );
    const formats = await table.column("SELECT file_format FROM t.delete_files ORDER BY 1");
    expect(formats).toEqual(["PARQUET", "PUFFIN", "PUFFIN"]);
    await expectRows(table, withoutIds(orders(0, 15), 0, 1, 3, 5, 8), { filters });
    await expectRows(table, withoutIds(orders(0, 15), 0, 1, 3, 5), {
      at: { id: (await table.snapshotIds())[2] },
    });
    for (const name of INSPECTIONS) await expectSameInspection(table, name);
    await table.run(COMPACT_ALL);
    expect(await deleteFileCount(table)).toBe(0);
    await expectRows(table, withoutIds(orders(0, 15), 0, 1, 3, 5, 8));
  });
}
