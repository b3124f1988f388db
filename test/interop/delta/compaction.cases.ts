// Z-ordered and purged files, as other engines read them.
import { expect, it } from "vitest";
import { where } from "../support/values";
import { expectChecksum, expectRows } from "./support/agreement";

export function compactionTests(lake) {
  it("others read a purge and a Z-order, and find no change in the feed", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT, part INT, amount INT, dropped STRING) USING delta PARTITIONED BY (part)
       TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', 'delta.columnMapping.mode' = 'name',
         'delta.enableChangeDataFeed' = 'true')`,
      "INSERT INTO t SELECT range, range % 2, 20 - range, 'x' FROM range(6)",
      "INSERT INTO t SELECT range, range % 2, 20 - range, 'x' FROM range(6, 12)",
      "DELETE FROM t WHERE id = 0",
      "ALTER TABLE t DROP COLUMN dropped",
    );
    const rows = Array.from({ length: 11 }, (_, index) => index + 1).map((id) => ({
      id,
      part: id % 2,
      amount: 20 - id,
    }));
    const first = table.version() + 1;

    await table.run("REORG TABLE t WHERE part = 0 APPLY (PURGE)");
    await expectRows(table, rows, { step: "after the purge" });
    await table.run("OPTIMIZE t ZORDER BY (id, amount)");
    await expectRows(table, rows, { filters: [where("amount", "INT", "<", 15)], step: "after the Z-order" });
    await expectChecksum(table);

    expect(await table.spark.records(`SELECT id FROM table_changes('t', ${first}, ${first + 1})`)).toEqual(
      [],
    );
    const [ordered, purged] = await table.spark.records("DESCRIBE HISTORY t LIMIT 2");
    expect([ordered.operation, purged.operation]).toEqual(["OPTIMIZE", "REORG"]);
    expect(ordered.operationParameters).toContainEqual({ key: "zOrderBy", value: '["id","amount"]' });
  });
}
