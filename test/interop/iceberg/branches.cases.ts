// Publishing branches, and identifier fields.
import { expect, it } from "vitest";
import { expectRows } from "./support/agreement";
import { createOrders, insertOrders, orders } from "./support/orders";
import { agreedLineage } from "./v3.cases";

const pick = (id) => `CALL system.cherrypick_snapshot('t', ${id})`;
const onBranch = (insert) => insert.replace("INTO t", "INTO t.branch_audit");

export function branchTests(lake) {
  it("answers as Spark's procedures do, and neither engine repeats the other's pick", async () => {
    const table = await lake.ours(
      createOrders(3),
      insertOrders(0, 2),
      "ALTER TABLE t CREATE BRANCH audit; ALTER TABLE t CREATE BRANCH behind",
      ...[2, 3, 4].map((id) => onBranch(insertOrders(id, id + 1))),
    );
    const [first, , ours, sparks] = await table.snapshotIds();
    const answer = async (statement) => {
      const { columns, rows } = (await table.run(statement)).result;
      return [Object.fromEntries(columns.map(({ name }, index) => [name, rows[0][index]]))];
    };
    const picked = [await answer(pick(ours)), await table.spark.records(pick(sparks))];
    const made = (await table.snapshotIds()).slice(-2);
    expect(picked).toEqual(
      [ours, sparks].map((id, index) => [{ source_snapshot_id: id, current_snapshot_id: made[index] }]),
    );
    await expect(table.spark.run(pick(ours))).rejects.toThrow("already picked");
    await expect(table.run(pick(sparks))).rejects.toThrow("already part of main");
    await expectRows(table, [...orders(0, 2), ...orders(3, 5)]);
    await agreedLineage(table);

    const forward = "CALL system.fast_forward('t', 'behind', 'audit')";
    const moved = await answer(forward);
    await expectRows(table, orders(0, 5), { at: { ref: "behind" } });
    await table.run(`ALTER TABLE t REPLACE BRANCH behind AS OF VERSION ${first}`);
    expect(await table.spark.records(forward)).toEqual(moved);
  });

  it("picks Spark's staged dynamic overwrite, unless its partition has changed", async () => {
    const table = await lake.ours(
      createOrders(3, "region", { "write.wap.enabled": true, "write.delete.mode": "merge-on-read" }),
      insertOrders(0, 6),
    );
    const staged = (id, wapId) => [
      `SET spark.wap.id = ${wapId}`,
      insertOrders(id, id + 1).replace("INTO", "OVERWRITE"),
    ];
    try {
      await table.spark.run(
        "SET spark.sql.sources.partitionOverwriteMode = dynamic",
        ...staged(6, "a"),
        ...staged(7, "b"),
      );
    } finally {
      await table.spark.run("RESET spark.wap.id", "RESET spark.sql.sources.partitionOverwriteMode");
    }
    const [, clean, overtaken] = await table.snapshotIds();
    await table.spark.run("DELETE FROM t WHERE id = 3");
    const published = await table.run(`${insertOrders(10, 11)}; CALL system.publish_changes('t', 'a')`);
    expect(published.result.rows).toEqual([[clean, (await table.snapshotIds()).at(-1)]]);
    await expect(table.spark.run("CALL system.publish_changes('t', 'a')")).rejects.toThrow(
      "Duplicate request",
    );
    await expect(table.run("CALL system.publish_changes('t', 'c')")).rejects.toThrow(
      "No snapshot was staged",
    );
    await expect(table.run(pick(overtaken))).rejects.toThrow("has since added");
    await expectRows(
      table,
      orders(0, 11).filter(({ id }) => [1, 2, 4, 5, 6, 10].includes(id)),
    );
    expect(await table.rows("SELECT * FROM t.delete_files")).toEqual([]);
    expect((await table.metadata()).snapshots.at(-1).summary).toMatchObject({
      operation: "overwrite",
      "published-wap-id": "a",
    });
  });

  it("sets identifier fields that Spark sees", async () => {
    const table = await lake.ours(createOrders(2), "ALTER TABLE t SET IDENTIFIER FIELDS id");
    const shown = async () =>
      (await table.spark.records("SHOW TBLPROPERTIES t")).find(({ key }) => key === "identifier-fields")
        ?.value;
    expect(await shown()).toBe("[id]");
    await table.run("ALTER TABLE t DROP IDENTIFIER FIELDS");
    expect(await shown()).toBeUndefined();
  });
}
