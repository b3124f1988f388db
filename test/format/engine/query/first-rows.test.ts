import { describe, expect, test } from "vitest";
import { localStorage } from "../../../../format/storage/local/local";
import { newTable, signal, tableAt } from "../../../support/tables";

describe.each([
  ["iceberg", "'write.delete.mode' = 'merge-on-read'"],
  ["delta", "'delta.enableDeletionVectors' = 'true'"],
])("a query that takes a few rows of a %s table", (format, marksRows) => {
  /** Six files of ten rows. */
  async function watchedTable() {
    const { location } = await newTable(
      `CREATE TABLE t (id INT, part INT) USING ${format} PARTITIONED BY (part) TBLPROPERTIES (${marksRows});
       INSERT INTO t SELECT range, range // 10 FROM range(60)`,
    );
    const opened = new Set();
    const table = tableAt(location, {
      ...localStorage,
      localCopy: (file) => (file.includes("part=") && opened.add(file), localStorage.localCopy(file)),
    });
    async function rowsAndFiles(query, limit = undefined) {
      opened.clear();
      return [(await table.service.query(location, query, signal, limit)).rows.length, opened.size];
    }
    return { table, rowsAndFiles };
  }

  test("opens only the files that hold them, unless a clause needs the rest", async () => {
    const { table, rowsAndFiles } = await watchedTable();
    expect(await rowsAndFiles("SELECT * FROM t LIMIT 10")).toEqual([10, 1]);
    expect(await rowsAndFiles("SELECT id::BIGINT, 1 FROM t LIMIT 5 OFFSET 16")).toEqual([5, 3]);
    expect(await rowsAndFiles("SELECT * FROM t", 10)).toEqual([10, 2]);
    expect(await rowsAndFiles("SELECT * FROM t LIMIT 100")).toEqual([60, 6]);
    for (const query of [
      "SELECT count(*) FROM t LIMIT 1",
      "SELECT * REPLACE (sum(id) OVER () AS id) FROM t LIMIT 1",
      "SELECT * FROM t ORDER BY id LIMIT 1",
      "SELECT DISTINCT part FROM t LIMIT 1",
      "SELECT part FROM t GROUP BY ALL LIMIT 1",
      "SELECT part FROM t GROUP BY part LIMIT 1",
      "SELECT * FROM t WHERE id % 60 = 31 LIMIT 1",
      "SELECT * FROM t QUALIFY row_number() OVER () = 60 LIMIT 1",
      "SELECT * FROM t LIMIT 2%",
      "SELECT * FROM t LIMIT 1 OFFSET 50 + 9",
      "SELECT * FROM t JOIN (SELECT 31 AS n) ON id % 60 = n LIMIT 1",
    ])
      expect([query, ...(await rowsAndFiles(query))]).toEqual([query, 1, 6]);
    const inner = "SELECT count(*) FROM (SELECT * FROM t)";
    expect((await table.service.query(table.location, inner, signal, 1)).rows).toEqual([["60"]]);
  });

  test("does not count on rows that are deleted", async () => {
    const { table, rowsAndFiles } = await watchedTable();
    await table.run("DELETE FROM t WHERE id % 10 > 0");
    expect((await rowsAndFiles("SELECT * FROM t LIMIT 1"))[1]).toBeLessThanOrEqual(2);
    for (const limit of [1, 2, 5, 6])
      expect((await rowsAndFiles(`SELECT * FROM t LIMIT ${limit}`))[0]).toBe(limit);
  });
});

test("pages taken with OFFSET give each row once, from files of different schemas", async () => {
  const table = await newTable(
    `CREATE TABLE t (pos INT); INSERT INTO t VALUES (3);
     ALTER TABLE t ADD COLUMN note STRING; INSERT INTO t VALUES (2, 'x');
     ALTER TABLE t DROP COLUMN note; INSERT INTO t VALUES (1)`,
  );
  const pages = [];
  for (const offset of [0, 1, 2, 3]) pages.push(...(await table.rows(`FROM t LIMIT 1 OFFSET ${offset}`)));
  expect(pages.flat().toSorted()).toEqual([1, 2, 3]);
  expect(await table.rows("FROM t LIMIT 3")).toEqual(pages);
});
