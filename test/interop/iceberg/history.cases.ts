// Refs, rollback and time travel, and taking turns with Spark on one table.
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { COMPACT_ALL, expectRows, expectSameInspection, expectSameSnapshots } from "./support/agreement";
import { ORDER_FILTERS as filters, createOrders, insertOrders, orders } from "./support/orders";

export function historyTests(lake, version) {
  it("creates a table that is readable while empty, and that Spark can write first", async () => {
    const table = await lake.ours(createOrders(version, "day(placed), bucket(2, id)"));
    await expectRows(table, [], { filters });
    await table.spark.run(insertOrders(0, 6));
    await expectRows(table, orders(0, 6), { filters });
  });

  it("makes tags and branches, rolls back, and travels in time", async () => {
    const table = await lake.ours(
      createOrders(version, "region"),
      insertOrders(0, 2),
      "ALTER TABLE t CREATE TAG `첫 tag` RETAIN 7 DAYS",
      insertOrders(2, 4),
      "ALTER TABLE t CREATE BRANCH audit RETAIN 30 DAYS WITH SNAPSHOT RETENTION 3 SNAPSHOTS 2 HOURS",
      "ALTER TABLE t CREATE TAG doomed",
      "ALTER TABLE t CREATE BRANCH abandoned",
      insertOrders(4, 6),
      "ALTER TABLE t DROP TAG doomed",
      "ALTER TABLE t DROP BRANCH abandoned",
    );
    const [first, second, third] = await table.snapshotIds();
    const secondTime = Date.parse(
      await table.value(`SELECT committed_at FROM t.snapshots WHERE snapshot_id = ${second}`),
    );
    await expectRows(table, orders(0, 2), { at: { ref: "첫 tag" } });
    await expectRows(table, orders(0, 4), { at: { id: second } });
    await expectRows(table, orders(0, 4), { at: { ms: secondTime } });
    await expectRows(table, orders(0, 2), { at: { ms: secondTime - 1 } });

    await table.spark.run(insertOrders(20, 21).replace("INTO t", "INTO t.branch_audit"));
    await table.run(`CALL system.rollback_to_snapshot('t', ${first})`);
    await expectRows(table, orders(0, 2), { filters, step: "after rollback" });
    await table.run(insertOrders(6, 8));
    await expectRows(table, [...orders(0, 2), ...orders(6, 8)], {
      filters,
      step: "after rollback and insert",
    });
    await expectRows(table, [...orders(0, 4), ...orders(20, 21)], { at: { ref: "audit" } });

    await table.run(
      `CALL system.set_current_snapshot('t', ${third}); ALTER TABLE t REPLACE BRANCH audit AS OF VERSION ${first}`,
    );
    await expectRows(table, orders(0, 6), { step: "after set_current_snapshot" });
    await expectRows(table, orders(0, 2), { at: { ref: "audit" } });
    const refs = await table.spark.records("SELECT * FROM t.refs ORDER BY name");
    expect(refs.map(Object.values)).toEqual([
      ["audit", "BRANCH", first, "2592000000", 3, "7200000"],
      ["main", "BRANCH", third, null, null, null],
      ["첫 tag", "TAG", first, "604800000", null, null],
    ]);
    for (const name of ["refs", "history", "snapshots"]) await expectSameInspection(table, name);
  });

  it("takes turns with Spark at appending, evolving and compacting", async () => {
    const table = await lake.ours(createOrders(version, "region"), insertOrders(0, 3));
    await table.spark.run(insertOrders(3, 6));
    await expectRows(table, orders(0, 6), { filters, step: "after Spark's append" });

    expect(table.files()).toContain(path.join("metadata", ".version-hint.text.crc"));
    await table.run(
      `${insertOrders(6, 9)}; CALL system.rewrite_data_files(table => 't', options => map('min-input-files', '2'), where => 'region IS NULL')`,
    );
    expect(readFileSync(path.join(table.location, "metadata", "version-hint.text"), "utf8")).toBe("5");
    expect(await table.spark.records("SELECT count(*) AS files FROM t.files")).toEqual([{ files: "7" }]);
    await expectRows(table, orders(0, 9), { filters, step: "after our compaction" });

    await table.spark.run(
      "ALTER TABLE t ADD PARTITION FIELD year(placed)",
      "ALTER TABLE t RENAME COLUMN amount TO cents",
      COMPACT_ALL,
      "DELETE FROM t WHERE id = 0",
      "CALL system.rewrite_manifests('t')",
    );
    await table.run(`ALTER TABLE t RENAME COLUMN cents TO amount; ${insertOrders(9, 12)}; ${COMPACT_ALL}`);
    await expectRows(table, orders(1, 12), { filters, step: "after both compactions" });
    await expectSameSnapshots(table, [
      "append",
      "append",
      "append",
      "replace",
      "replace",
      "overwrite",
      "replace",
      "append",
      "replace",
    ]);

    // Expiry deletes whatever our manifests say is gone, so a wrong status would lose rows here.
    const dataFiles = () => table.files().filter((file) => file.endsWith(".parquet"));
    await table.spark.run("CALL system.expire_snapshots('t', TIMESTAMP '2999-01-01 00:00:00')");
    await expectRows(table, orders(1, 12), { step: "after expiry" });
    expect(dataFiles()).toHaveLength(6);
    await table.run(insertOrders(12, 13));
    await expectRows(table, orders(1, 13), { step: "after expiry and insert" });
  });

  it.each(["9007199254740993", "9223372036854775807"])(
    "keeps the snapshot id %s through further commits",
    async (id) => {
      const table = await lake.ours(createOrders(version, "region"), insertOrders(0, 3));
      const file = await table.metadataFile();
      // The manifest list's name has the old id in it too, and must stay as it is.
      writeFileSync(
        file,
        readFileSync(file, "utf8").replaceAll(`: ${(await table.snapshotIds())[0]}`, `: ${id}`),
      );
      await table.run(`ALTER TABLE t CREATE TAG kept AS OF VERSION ${id}; ${insertOrders(3, 6)}; ${COMPACT_ALL};
      CALL system.rollback_to_snapshot('t', ${id}); ${insertOrders(6, 7)}`);

      await expectRows(table, [...orders(0, 3), ...orders(6, 7)]);
      await expectRows(table, orders(0, 3), { at: { id } });
      await expectRows(table, orders(0, 3), { at: { ref: "kept" } });
      await expectSameSnapshots(table, ["append", "append", "replace", "append"]);
      const parents = await table.spark.records("SELECT parent_id FROM t.history ORDER BY made_current_at");
      expect(parents.map(({ parent_id }) => parent_id === id)).toEqual([false, true, false, false, true]);
    },
  );
}
