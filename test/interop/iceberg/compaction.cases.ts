// Sorted and Z-ordered files, merged position deletes and rewritten manifests, as other engines read them.
import { expect, it } from "vitest";
import { ALL, REWRITE_MANIFESTS, rewriteData, rewriteDeletes, sortData } from "../../support/compaction";
import { upgradeTo } from "../../support/v3";
import { expectRows } from "./support/agreement";
import { ORDER_FILTERS, createOrders, insertOrders, orders } from "./support/orders";
import { agreedLineage } from "./v3.cases";

const MERGE_ON_READ = { "write.delete.mode": "merge-on-read" };
const ENTRIES = `SELECT data_file.file_path, snapshot_id, sequence_number, file_sequence_number
  FROM t.entries WHERE status < 2 ORDER BY 1`;

export function compactionTests(lake) {
  it("v1: reads rewritten manifests, then files sorted in several commits, then Z-ordered ones", async () => {
    const table = await lake.ours(createOrders(1, "region"), insertOrders(0, 6), insertOrders(6, 12));
    await table.run(`ALTER TABLE t WRITE ORDERED BY amount DESC; ${REWRITE_MANIFESTS}`);
    await expectRows(table, orders(0, 12), { filters: ORDER_FILTERS.slice(0, 2), step: "after manifests" });

    await table.run(sortData(undefined, { ...ALL, "partial-progress.enabled": true }));
    await expectRows(table, orders(0, 12), { step: "after sorting" });
    expect(await table.spark.records("SELECT DISTINCT sort_order_id FROM t.files")).toEqual([
      { sort_order_id: 1 },
    ]);

    await table.run(`ALTER TABLE t DROP PARTITION FIELD region; ${sortData("zorder(placed, amount)")}`);
    await expectRows(table, orders(0, 12), { filters: ORDER_FILTERS.slice(2), step: "after the Z-order" });
    await table.run(rewriteData({ "output-spec-id": 0 }));
    await expectRows(table, orders(0, 12), {
      filters: ORDER_FILTERS.slice(0, 2),
      step: "under the first spec",
    });
  });

  it("reads what maintenance leaves, with the emptied manifests as one", async () => {
    const inserts = [0, 6, 12, 18, 24].map((first) => insertOrders(first, first + 6));
    const table = await lake.ours(createOrders(2, "region", MERGE_ON_READ), ...inserts);
    await table.spark.run("DELETE FROM t WHERE id = 0");
    const files = await table.column("SELECT file_path FROM t.files ORDER BY 1");
    await table.run("CALL system.maintain('t')");
    await expectRows(table, orders(1, 30), { step: "after maintenance" });
    expect(await table.spark.records("SELECT path FROM t.manifests")).toHaveLength(3);
    const gone = await table.spark.records(
      "SELECT data_file.file_path FROM t.entries WHERE status = 2 ORDER BY 1",
    );
    expect(gone.map(({ file_path }) => file_path)).toEqual(files);
  });

  it("merges Spark's position deletes, and after an upgrade turns them into vectors that Spark adds to", async () => {
    const properties = { ...MERGE_ON_READ, "write.delete.granularity": "partition" };
    const table = await lake.ours(
      createOrders(2, "region", properties),
      insertOrders(0, 9),
      insertOrders(9, 18),
    );
    await table.spark.run("DELETE FROM t WHERE id IN (0, 1, 9)");
    await table.run("DELETE FROM t WHERE id IN (3, 10)");
    const without = (...gone) => orders(0, 18).filter(({ id }) => ![0, 1, 3, 9, 10, ...gone].includes(id));

    const merged = await table.run(rewriteDeletes({ "min-input-files": 2 }));
    expect(merged.result.rows[0].slice(0, 2)).toEqual([4, 2]);
    const entries = await table.spark.records(ENTRIES);
    expect((await table.run(REWRITE_MANIFESTS)).kind).toBe("committed");
    expect(await table.spark.records(ENTRIES)).toEqual(entries);
    await expectRows(table, without(), { step: "after merging" });

    await table.run(`${upgradeTo(3)}; ${rewriteDeletes()}`);
    expect(await table.column("SELECT file_format FROM t.delete_files")).toEqual(Array(4).fill("PUFFIN"));
    await expectRows(table, without(), { step: "as vectors" });

    await table.spark.run("DELETE FROM t WHERE id = 6");
    const lineage = await agreedLineage(table);
    for (const statement of [REWRITE_MANIFESTS, sortData("amount DESC")]) {
      expect((await table.run(statement)).kind).toBe("committed");
      expect(await agreedLineage(table), statement).toEqual(lineage);
    }
    await expectRows(table, without(6), { step: "after sorting" });
  });
}
