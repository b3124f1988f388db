// After each repair, other engines read the right rows, and Spark can go on writing.
import { cpSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { ICEBERG_FAULTS, faultsOf, icebergScript, localPath, repairOf } from "../../support/faults";
import { temporaryFolder } from "../../support/tables";
import { expectRows, expectSameSnapshots } from "./support/agreement";
import { ORDER_FILTERS as filters, createOrders, insertOrders, orders } from "./support/orders";

const rowsOf = (ids) => ids.map((id) => ({ id, part: "aabc"[id - 1] }));

export function repairTests(lake, version) {
  it.each(ICEBERG_FAULTS.filter(({ versions }) => versions.includes(version)))(
    "repairs $name",
    async ({ cause, ids, stays, needsAcceptLoss }) => {
      const table = await lake.ours(icebergScript(version));
      await cause(table);
      table.brokenFiles.push(...table.files());
      table.allowedRules.push(...stays);
      await table.run(repairOf({ needsAcceptLoss }));
      expect(await faultsOf(table, ["error"])).toEqual([]);
      await expectRows(table, rowsOf(ids));

      // With a low counter, the new column would show the values of another.
      await table.spark.run("ALTER TABLE t ADD COLUMN extra STRING", "INSERT INTO t VALUES (9, 'z', 'new')");
      const rows = [
        ...rowsOf(ids).map((row) => ({ ...row, extra: null })),
        { id: 9, part: "z", extra: "new" },
      ];
      await expectRows(table, rows, { step: "after Spark's write" });
    },
  );

  it("empties a table from its metadata", async () => {
    const table = await lake.ours(`${icebergScript(version)}; DELETE FROM t WHERE id = 1; TRUNCATE TABLE t`);
    await table.spark.run("INSERT INTO t VALUES (1, 'a')");
    await expectRows(table, rowsOf([1]));
  });
}

export function adoptionTests(lake) {
  function copyOf(location) {
    const copy = lake.unborn();
    cpSync(location, copy.location, { recursive: true });
    return copy;
  }

  it.each([
    ["file", "parquet"],
    ["partition", "avro"],
  ])("adopts Spark's table with position deletes of %s scope in %s", async (granularity, format) => {
    const properties = {
      "write.delete.mode": "merge-on-read",
      "write.delete.granularity": granularity,
      "write.delete.format.default": format,
    };
    const original = await lake.sparks(
      createOrders(2, "region", properties),
      insertOrders(0, 9),
      "ALTER TABLE t CREATE TAG early",
      insertOrders(9, 18),
      "DELETE FROM t WHERE id IN (0, 4, 9, 13)",
      "CALL system.compute_table_stats('t')",
    );
    const copy = copyOf(original.location);
    await copy.run("CALL system.adopt_copy('t')");
    // Were any path still the original's, the copy would now show it.
    await original.spark.run("TRUNCATE TABLE t");
    rmSync(path.join(original.location, "data"), { recursive: true });
    original.allowedRules.push("file-missing");

    const rows = orders(0, 18).filter(({ id }) => ![0, 4, 9, 13].includes(id));
    await expectRows(copy, rows, { filters });
    await expectRows(copy, orders(0, 9), { at: { ref: "early" } });
    await expectSameSnapshots(copy, ["append", "append", "delete"]);
    expect((await copy.metadata()).statistics[0]["statistics-path"]).toContain(copy.location);

    await copy.spark.run(
      "ALTER TABLE t SET TBLPROPERTIES ('write.delete.format.default' = 'parquet')",
      "DELETE FROM t WHERE id = 1",
      "CALL system.expire_snapshots(table => 't', older_than => TIMESTAMP '2100-01-01 00:00:00')",
    );
    await expectRows(
      copy,
      rows.filter(({ id }) => id !== 1),
      { step: "after Spark deletes and expires" },
    );
  });

  const withVectors = () =>
    lake.sparks(
      createOrders(2, "region", { "write.delete.mode": "merge-on-read" }),
      insertOrders(0, 9),
      "DELETE FROM t WHERE id IN (0, 1)",
      "ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3')",
      insertOrders(9, 18),
      "DELETE FROM t WHERE id IN (3, 5, 9)",
    );
  const lineage = (table) =>
    table.spark.records("SELECT id, _row_id, _last_updated_sequence_number FROM t ORDER BY id");

  it("adopts Spark's v3 table with deletion vectors, and keeps its row lineage", async () => {
    const original = await withVectors();
    const expected = await lineage(original);
    const copy = copyOf(original.location);
    await copy.run("CALL system.adopt_copy('t')");
    rmSync(path.join(original.location, "data"), { recursive: true });
    original.allowedRules.push("file-missing");

    expect(await lineage(copy)).toEqual(expected);
    await copy.spark.run("DELETE FROM t WHERE id = 6");
    const rows = orders(0, 18).filter(({ id }) => ![0, 1, 3, 5, 6, 9].includes(id));
    await expectRows(copy, rows, { filters });
  });

  it("drops a missing v3 data file with its deletion vector, and keeps the other rows' lineage", async () => {
    const table = await withVectors();
    const before = await lineage(table);
    const [{ file }] = await table.spark.records("SELECT _file AS file FROM t WHERE id = 12");
    rmSync(localPath(file));
    table.allowedRules.push("file-missing");
    const vectors = () => table.column("SELECT file_path FROM t.delete_files WHERE file_format = 'PUFFIN'");
    const { length } = await vectors();
    await table.run("FSCK REPAIR TABLE t");
    expect(await vectors()).toHaveLength(length - 1);
    expect(await lineage(table)).toEqual(before.filter(({ id }) => ![12, 15].includes(id)));
  });

  it("adopts a copy of a table of PyIceberg's catalog", async () => {
    const source = await lake.ours(createOrders(2), insertOrders(0, 4));
    const original = await source.pyIceberg("write_copy", {
      warehouse: temporaryFolder(),
      partition_by: [["region", "identity"]],
      drop_ids: [2],
    });
    const copy = copyOf(original);
    rmSync(original, { recursive: true });
    await copy.run(`CALL system.adopt_copy('t'); ${insertOrders(4, 6)}`);
    await expectRows(
      copy,
      orders(0, 6).filter(({ id }) => id !== 2),
      { filters },
    );
  });
}
