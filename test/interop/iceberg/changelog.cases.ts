// Spark's changelog cannot read delete files, so it judges ours on a copy-on-write twin of the table.
import { expect, it } from "vitest";
import { lastRows } from "../../support/tables";
import { expectSparksRows } from "./metadata-tables.cases";

const script = (version, mode) => [
  `CREATE TABLE t (id INT, kind STRING, n DOUBLE) TBLPROPERTIES ('format-version' = '${version}',
   'write.delete.mode' = '${mode}', 'write.update.mode' = '${mode}')`,
  "INSERT INTO t VALUES (1, 'a', 1), (2, 'a', NULL), (3, 'b', 3), (4, 'b', 4)",
  "ALTER TABLE t ADD PARTITION FIELD kind",
  "UPDATE t SET n = 10 WHERE id = 1",
  "INSERT INTO t VALUES (5, 'c', 5), (6, 'c', 6)",
  "DELETE FROM t WHERE id IN (2, 5)",
  "UPDATE t SET n = 1 WHERE id IN (1, 3)",
  "CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))",
  "INSERT INTO t VALUES (2, 'a', NULL), (4, 'b', 4)",
];

const VIEWS = ["", ", net_changes => true", ", identifier_columns => array('id')"];

export function changelogTests(lake) {
  it("equals Spark's, and gives the same changes from delete files", async () => {
    const table = await lake.ours(...script(2, "copy-on-write"));
    const twins = [
      await lake.ours(...script(2, "merge-on-read")),
      await lake.ours(...script(3, "merge-on-read")),
    ];
    const snapshots = await expectSparksRows(table, "CALL system.ancestors_of('t')");
    const [, , fifth, , , second] = snapshots;
    for (const range of [
      "",
      `WITH ('start-snapshot-id' = '${second.snapshot_id}', 'end-snapshot-id' = '${fifth.snapshot_id}')`,
      `WITH ('start-timestamp' = '${second.timestamp}', 'end-timestamp' = '${fifth.timestamp}')`,
    ])
      expect(await expectSparksRows(table, `SELECT * FROM t.changes ${range}`)).not.toEqual([]);

    for (const given of VIEWS) {
      const call = `CALL system.create_changelog_view(table => 't', changelog_view => 'seen'${given})`;
      await table.spark.run(call);
      const query = "SELECT * FROM seen ORDER BY _change_ordinal, id, _change_type, n";
      const sparks = await table.spark.records(query);
      expect(await lastRows(table, `${call}; ${query}`)).toEqual(sparks.map(Object.values));

      // A net change bears the last commit that copied its row, and merge-on-read copies none.
      const ordinal = given.includes("net") ? "" : ", _change_ordinal";
      const alike = `${call}; SELECT id, kind, n, _change_type${ordinal} FROM seen ORDER BY ALL`;
      for (const twin of twins) expect(await lastRows(twin, alike)).toEqual(await lastRows(table, alike));
    }
  });
}
