import { describe, expect, test } from "vitest";
import { graphPage, layOut, thinned, trendOf } from "../../../../format/features/history/graph";
import { commit } from "../../../support/changes";
import { newTable, signal, work } from "../../../support/tables";

describe.each(["iceberg", "delta"])("%s", (format) => {
  test("marks changes of schema and partitioning, names the engine, and totals each commit", async () => {
    const properties =
      format === "delta" ? "'delta.enableDeletionVectors' = 'true'" : "'write.delete.mode' = 'merge-on-read'";
    const table = await newTable(`CREATE TABLE t (id INT) USING ${format} TBLPROPERTIES (${properties})`);
    await table.run(
      `INSERT INTO t VALUES (1), (2), (3); DELETE FROM t WHERE id = 1; ALTER TABLE t SET TBLPROPERTIES ('a' = 'b');
       ALTER TABLE t ADD COLUMN x INT; INSERT INTO t VALUES (4, 4)`,
    );
    await table.run(
      format === "delta"
        ? "REPLACE TABLE t PARTITIONED BY (x) AS SELECT * FROM t"
        : "ALTER TABLE t ADD PARTITION FIELD x; OPTIMIZE t",
    );
    const opened = await table.open();
    const { rows } = await graphPage(opened, { offset: 0, limit: 20 }, signal);
    expect(rows.flatMap(({ marks }) => marks)).toEqual(["partitioning", "schema"]);
    expect(rows[0]).toMatchObject({
      marks: ["partitioning"],
      isCurrent: true,
      engine: expect.stringMatching(/^lakescope/i),
    });
    expect(rows[0].facts).toContainEqual(
      format === "delta" ? ["numOutputRows", "3"] : ["added-records", "3"],
    );

    const points = await trendOf(opened, work);
    const figures = points.map(({ rows: count, files, deleteFiles }) => `${count} ${files} ${deleteFiles}`);
    expect([...new Set(figures)].slice(-4)).toEqual(["3 1 0", "2 1 1", "3 2 1", "3 2 0"]);
    expect(points.map(({ row }) => rows[row].id)).toEqual(points.map(({ id }) => id));
  });
});

test("branches take lanes beside main, and a page has the edges that cross it", async () => {
  const table = await newTable("CREATE TABLE t (id INT)");
  const root = await commit(
    table,
    "INSERT INTO t VALUES (1); ALTER TABLE t CREATE BRANCH fix; ALTER TABLE t CREATE TAG v1",
  );
  await table.run(
    "INSERT INTO t VALUES (2); INSERT INTO t VALUES (3); INSERT INTO t.branch_fix VALUES (4); INSERT INTO t.branch_fix VALUES (5)",
  );
  const page = async (offset, limit) => graphPage(await table.open(), { offset, limit }, signal);
  const { rows, laneCount, edges } = await page(0, 10);
  expect([laneCount, rows.map(({ lane, refs }) => `${lane} ${refs.map(({ name }) => name)}`)]).toEqual([
    2,
    ["1 fix", "1 ", "0 main", "0 ", "0 v1"],
  ]);
  expect(rows[1].parentId).toBe(root);
  expect(edges).toContainEqual({ fromRow: 1, fromLane: 1, toRow: 4, toLane: 0 });
  expect((await page(2, 1)).edges).toEqual([
    { fromRow: 1, fromLane: 1, toRow: 4, toLane: 1 },
    { fromRow: 2, fromLane: 0, toRow: 3, toLane: 0 },
  ]);
});

test("50,000 commits keep to a few lanes, and a chart keeps their spikes", () => {
  const count = 50_000;
  const staged = Array.from({ length: count }, (_, row) => ({
    id: `${row}`,
    parentId: row < count - 1 ? `${count - 1}` : undefined,
    isAncestor: row === count - 1,
  }));
  expect(new Set(layOut(staged).lanes).size).toBe(12);

  const totals = staged.map(({ id }, at) => ({
    id,
    timestampMs: at,
    rows: at === 31_337 ? 0 : at + 1,
    files: at === 777 ? 1e6 : 5,
  }));
  const points = thinned(totals);
  expect(points.length).toBeLessThanOrEqual(600);
  expect(points.map(({ id }) => id)).toEqual(expect.arrayContaining(["0", "777", "31337", "49999"]));
});
