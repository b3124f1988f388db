// Spark judges what test/format/engine/query/comparisons.test.ts expects of CHAR(n).
import { expect, test } from "vitest";
import { FIRST_PADDED_ROW, PADDED_FILTERS, PADDED_QUERIES, paddedTable } from "../../support/padded-text";

export function paddedTextTests(lake) {
  test("Spark finds the rows of a CHAR column that we declared and wrote", async () => {
    const table = await lake.ours(
      "CREATE TABLE t (id INT, c CHAR(3)) USING delta",
      "INSERT INTO t VALUES (1, 'é'), (2, 'b')",
    );
    expect(await table.spark.records("SELECT * FROM t WHERE c = 'é'")).toEqual([{ id: 1, c: "é  " }]);
  });

  test("Spark pads and compares as we do, and reads the same rows after our DELETE", async () => {
    const table = await paddedTable(lake.unborn());
    const filters = Object.keys(PADDED_FILTERS);
    const found = await table.spark.records(
      `SELECT id, array(${filters.join(", ")}) AS met FROM t ORDER BY id`,
    );
    const idsOf = (index) => found.filter(({ met }) => met[index]).map(({ id }) => id);
    expect(Object.fromEntries(filters.map((filter, index) => [filter, idsOf(index)]))).toEqual(
      PADDED_FILTERS,
    );
    for (const [query, ids] of Object.entries(PADDED_QUERIES))
      expect.soft((await table.spark.records(query)).map(({ id }) => id).toSorted(), query).toEqual(ids);

    await table.run("DELETE FROM t WHERE c <> 'ab'");
    const rows = await table.spark.records("SELECT * FROM t ORDER BY id");
    expect(rows).toEqual([
      FIRST_PADDED_ROW,
      expect.objectContaining({ id: 2 }),
      expect.objectContaining({ id: 4 }),
    ]);
    expect(await table.records("SELECT * FROM t ORDER BY id")).toEqual(rows);
  });
}
