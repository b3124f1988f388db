// States at the edges of the protocol, where a log can look right and still be misread.
import { it } from "vitest";
import { where } from "../rig/values";
import { expectChecksum, expectFeed, expectRows, expectSameDescriptions } from "./agreement";

export function edgeTests(lake) {
  it("creates a table with every feature that delta-rs reads, and checkpoints it when empty", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT, tag STRING, items ARRAY<STRUCT<n: INT>>) USING delta PARTITIONED BY (tag)
       COMMENT '설명' TBLPROPERTIES (
         'delta.columnMapping.mode' = 'id', 'delta.enableDeletionVectors' = 'true', 'delta.checkpointPolicy' = 'v2',
         'delta.enableInCommitTimestamps' = 'true', 'delta.checkpointInterval' = '2')`,
      "INSERT INTO t VALUES (1, '', array(named_struct('n', 1))), (2, NULL, NULL)",
      "DELETE FROM t",
    );
    const rows = [
      { id: 1, tag: null, items: [{ n: 1 }] },
      { id: 2, tag: null, items: null },
    ];
    await expectRows(table, rows, { version: 1, filters: [where("tag", "STRING", "IS NULL")] });
    await expectRows(table.checkpointAlone(2), []);
    await expectChecksum(table);
    await expectSameDescriptions(table);
  });

  it("restores a table to its earlier partitioning, with the change feed on", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT, a STRING, b INT) USING delta PARTITIONED BY (a)
       TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')`,
      "INSERT INTO t VALUES (1, 'x', 10)",
      "REPLACE TABLE t PARTITIONED BY (b) AS SELECT * FROM t",
      "UPDATE t SET b = 20",
    );
    const row = { id: 1, a: "x", b: 10 };
    await expectFeed(table, 3, 3, [
      [3, "update_preimage", row],
      [3, "update_postimage", { ...row, b: 20 }],
    ]);
    await table.run("RESTORE t TO VERSION AS OF 1");
    await expectRows(table, [row], { filters: [where("b", "INT", "=", 10)] });
  });
}
