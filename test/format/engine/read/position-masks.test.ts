import { expect, test } from "vitest";
import { openSession } from "../../../../format/engine/session/session";
import { maskedRows } from "../../../../format/engine/read/position-masks";
import { newTable, signal } from "../../../support/tables";

test.each([
  ["iceberg", "'write.delete.mode' = 'merge-on-read'"],
  ["delta", "'delta.enableDeletionVectors' = 'true'"],
])("a large %s table loses just its deleted rows, from files of any length", async (format, marksRows) => {
  const deletes = ["part < 2 AND id % 7 = 0", "id IN (4, 5, 99999, 100000, 119999)"];
  const table = await newTable(
    `CREATE TABLE t (id INT, part INT) USING ${format} PARTITIONED BY (part) TBLPROPERTIES (${marksRows});
     INSERT INTO t SELECT range, (range >= 100000)::INT + (range >= 120000)::INT FROM range(121000);
     ${deletes.map((condition) => `DELETE FROM t WHERE ${condition}`).join(";")}`,
  );
  const totals = "SELECT count(*), sum(hash(id)) FROM";
  const expected = await table.rows(
    `${totals} (SELECT range::INT AS id, range // 120000 * 2 AS part FROM range(121000)) WHERE NOT (${deletes.join(" OR ")})`,
  );
  expect(await table.rows(`${totals} t`)).toEqual(expected);
  await table.run(
    format === "delta"
      ? "OPTIMIZE t"
      : "CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))",
  );
  expect(await table.rows(`${totals} t`)).toEqual(expected);
});

test("a mask ignores positions that repeat, are null or lie outside the file", async () => {
  await using session = await openSession(signal);
  const data = "SELECT 0 AS file, range AS pos FROM range(100000)";
  const deleted = "SELECT 0 AS file, unnest([0, 0, 99999, 100000, -1, NULL, 9223372036854775807]) AS pos";
  const live = maskedRows(data, [{ recordCount: 100_000 }], [deleted, "SELECT 0 AS file, 1 AS pos"]);
  expect(await session.rows(`SELECT count(*), min(pos), max(pos) FROM (${live})`)).toEqual([
    [99_997n, 2n, 99_998n],
  ]);
  expect(maskedRows(data, [{ recordCount: 100_000 }, {}], [deleted])).toBeUndefined();
});
