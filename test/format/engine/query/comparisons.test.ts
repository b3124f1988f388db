// Where a schema changes what a comparison or a name means. Spark judges CHAR in test/interop/delta/padded-text.cases.ts.
import path from "node:path";
import { describe, expect, test } from "vitest";
import { conditionFor } from "../../../../format/features/history/row-condition";
import { countRows, readPage } from "../../../../format/engine/query/paging";
import { commitOf, writeCommit, writerFeatures } from "../../../support/delta";
import { FIRST_PADDED_ROW, PADDED_FILTERS, PADDED_QUERIES, paddedTable } from "../../../support/padded-text";
import { deltaOver, editedParquet } from "../../../support/parquet-footers";
import { newTable, signal, tableAt, temporaryFolder } from "../../../support/tables";

const unborn = () => tableAt(path.join(temporaryFolder(), "t"));
const scanOf = async (table) => (await table.open()).stateAt(undefined, signal);
const idsOf = (table) => table.column("SELECT id FROM t ORDER BY id");

describe("CHAR(n)", () => {
  test("is padded as it is read, at any depth", async () => {
    const table = await paddedTable(unborn());
    expect(await table.rows("SELECT * FROM t WHERE id = 1")).toEqual([Object.values(FIRST_PADDED_ROW)]);
  });

  test("is compared as Spark does, in a query and in the grid, whatever bounds the log has", async () => {
    const table = await paddedTable(unborn());
    const stats = JSON.stringify({ numRecords: 4, minValues: { c: "ab   " }, maxValues: { c: "abcdé" } });
    writeCommit(table, 1, { add: { ...commitOf(table, 0).add[0], stats } });
    for (const [filter, ids] of Object.entries(PADDED_FILTERS)) {
      expect.soft(await table.column(`SELECT id FROM t WHERE ${filter} ORDER BY id`), filter).toEqual(ids);
      expect.soft((await countRows(await scanOf(table), filter, signal)).rows, filter).toBe(ids.length);
    }
    for (const [query, ids] of Object.entries(PADDED_QUERIES))
      expect.soft((await table.column(query)).toSorted(), query).toEqual(ids);
  });

  test.each([
    ["DELETE FROM t WHERE c <> 'ab'", [1, 2, 4]],
    ["DELETE FROM t AS a WHERE a.c = 'ab'", [3, 4]],
    ["DELETE FROM t WHERE id IN (SELECT id FROM (SELECT id, v AS c FROM t) WHERE c = 'ab')", [2, 3, 4]],
    ["MERGE INTO t USING (SELECT d AS k FROM t) s ON t.c = s.k WHEN MATCHED THEN DELETE", [3, 4]],
    [
      "MERGE INTO t USING (SELECT 'ab' AS c) s ON s.c = 'ab' AND t.c = 'abcdé ' WHEN MATCHED THEN DELETE",
      [1, 2, 4],
    ],
  ])("%s", async (statement, ids) => {
    const table = await paddedTable(unborn());
    await table.run(statement);
    expect(await idsOf(table)).toEqual(ids);
  });

  test.each([
    ["SELECT 1 FROM t JOIN (SELECT d AS c FROM t) USING (c)", "CHAR(5) on one side of a join, and CHAR(3)"],
    ["SELECT (SELECT 1 FROM range(1) WHERE c = 'ab') FROM t", "c may be a CHAR(5) column of the outer query"],
  ])("%s is refused", async (query, words) => {
    await expect((await paddedTable(unborn())).rows(query)).rejects.toThrow(words);
  });

  test("is not a lambda's parameter of the same name", async () => {
    const query =
      "SELECT list_filter(['ab'], lambda c: c = 'ab'), list_filter([1], lambda n: c = 'ab') FROM t WHERE id = 1";
    expect(await (await paddedTable(unborn())).rows(query)).toEqual([[["ab"], [1]]]);
  });

  test("is declared, padded as it is written, and held to its length", async () => {
    const table =
      await newTable(`CREATE TABLE t (id INT, c CHAR(3)) USING delta; INSERT INTO t VALUES (1, 'a'), (2, 'b');
      UPDATE t SET c = 'é' WHERE c = 'a'; INSERT INTO t REPLACE WHERE c = 'b' VALUES (3, 'b')`);
    expect(await table.rows("SELECT * FROM t ORDER BY id")).toEqual([
      [1, "é  "],
      [3, "b  "],
    ]);
    expect(JSON.parse(commitOf(table, 1).add[0].stats).minValues.c).toBe("a  ");
    await expect(table.run("INSERT INTO t VALUES (4, 'long')")).rejects.toThrow("The length of c");
  });

  test("is one partition with its padding and without", async () => {
    const table = await newTable(
      "CREATE TABLE t (id INT, c CHAR(3)) USING delta PARTITIONED BY (c); INSERT INTO t VALUES (1, 'a'), (2, 'b')",
    );
    writeCommit(
      table,
      2,
      ...commitOf(table, 1).add.map((add) => ({
        add: { ...add, partitionValues: { c: add.partitionValues.c.trim() } },
      })),
    );
    await table.run(
      "INSERT OVERWRITE t PARTITION (c) VALUES (3, 'a'); INSERT OVERWRITE t PARTITION (c = 'b') VALUES (4); INSERT INTO t VALUES (5, 'b'); OPTIMIZE t WHERE c = 'b'",
    );
    expect(await table.rows("SELECT * FROM t ORDER BY id")).toEqual([
      [3, "a  "],
      [4, "b  "],
      [5, "b  "],
    ]);
    expect(await table.value("SELECT count(*) FROM t.files")).toBe("2");
    for (const filter of [
      "c = 'a'",
      "c IN ('a', 'z')",
      "c <= 'a'",
      "c = 'a     '",
      "c BETWEEN 'a' AND 'b'",
      "c LIKE 'a %'",
    ])
      expect(await table.column(`SELECT id FROM t WHERE ${filter}`), filter).toEqual([3]);
    expect(await countRows(await scanOf(table), "c = 'a'", signal)).toEqual({ rows: 1, filesRead: 1 });
  });

  test("is not held to a constraint that would compare it without padding", async () => {
    const statement = "ALTER TABLE t ADD CONSTRAINT other CHECK (c IS NULL OR c <> 'ab')";
    await expect((await paddedTable(unborn())).run(statement)).rejects.toThrow("reads c, whose padding");
  });
});

describe("a collation", () => {
  async function collatedTable() {
    const table = unborn();
    const rows = "SELECT * FROM (VALUES (1, 'a', ['a'], 'a'), (2, 'A', NULL, 'A')) AS rows(id, v, l, b)";
    await editedParquet(path.join(table.location, "a"), rows);
    const metadata = {
      v: { __COLLATIONS: { v: "spark.UTF8_LCASE" } },
      l: { __COLLATIONS: { "l.element": "icu.de" } },
      b: { __COLLATIONS: { b: "spark.UTF8_BINARY" } },
    };
    const columns = { id: "INT", v: "STRING", l: "ARRAY<STRING>", b: "STRING" };
    return deltaOver(table, ["a"], columns, { metadata, ...writerFeatures("collations", "domainMetadata") });
  }

  test("is refused by name wherever it could change the answer", async () => {
    const table = await collatedTable();
    for (const query of [
      "SELECT id FROM t WHERE v = 'A'",
      "SELECT id FROM t WHERE v.contains('A')",
      "SELECT max(v) FROM t",
      "SELECT count(DISTINCT v) FROM t",
      "SELECT DISTINCT * EXCLUDE (l) FROM t",
      "SELECT v FROM t ORDER BY 1",
      "SELECT v AS id FROM t ORDER BY id",
      "SELECT v FROM t ORDER BY ALL",
      "SUMMARIZE t",
      "SELECT v, count(*) FROM t GROUP BY ALL",
      "SELECT w FROM (SELECT v AS w FROM t) GROUP BY w",
      "WITH w(a, c) AS (FROM t) SELECT a FROM w WHERE c = 'A'",
      "SELECT 'A' UNION SELECT v FROM t",
      "SELECT 'A' IN (SELECT v FROM t)",
      "SELECT 1 FROM t JOIN (SELECT 'A' AS v) USING (v)",
      "SELECT id FROM t WHERE #2 = 'A'",
      "SELECT count(DISTINCT t) FROM t",
    ])
      await expect.soft(table.rows(query), query).rejects.toThrow("has the collation spark.UTF8_LCASE");
    await expect(table.rows("SELECT id FROM t WHERE l[1] = 'A'")).rejects.toThrow(
      "l has the collation icu.de",
    );
    const scan = await scanOf(table);
    await expect(countRows(scan, "v = 'A'", signal)).rejects.toThrow("v has the collation");
    const sort = [{ column: 1, descending: false }];
    await expect(readPage(scan, { offset: 0, limit: 1, sort }, signal)).rejects.toThrow(
      "v has the collation",
    );
  });

  test("does not keep a row of the grid from being found again", async () => {
    const table = await collatedTable();
    const condition = conditionFor((await scanOf(table)).fields, [], [2, "A", null, "A"]);
    expect(await table.column(`SELECT id FROM t WHERE ${condition}`)).toEqual([2]);
  });

  test("leaves the column to be shown, counted, and compared in a way that the query names", async () => {
    const table = await collatedTable();
    expect(await table.rows("SELECT * FROM t WHERE b = 'a' AND v IS NOT NULL ORDER BY id")).toEqual([
      [1, "a", ["a"], "a"],
    ]);
    expect(await table.column("SELECT id FROM t ORDER BY ALL")).toEqual([1, 2]);
    expect(await table.rows("SELECT count(v), count(*) FROM t")).toEqual([["2", "2"]]);
    expect(await table.column("SELECT id FROM t WHERE v COLLATE NOCASE = 'A' ORDER BY id")).toEqual([1, 2]);
    expect(await table.column("SELECT id FROM t WHERE v COLLATE C = 'A'")).toEqual([2]);
  });
});

describe("names that differ only in case", () => {
  async function twinTable() {
    const table = await newTable(`CREATE TABLE t (id INT, a INT, b INT, s STRUCT<x: INT, y: INT>);
      INSERT INTO t VALUES (1, 1, 2, named_struct('x', 1, 'y', 2)), (2, 2, 1, named_struct('x', 2, 'y', 1))`);
    await table.editMetadata(({ schemas: [{ fields }] }) => {
      fields[2].name = "A";
      fields[3].type.fields[1].name = "X";
    });
    return table;
  }

  test("a name that SQL would take for the other is refused, with the name to use", async () => {
    const table = await twinTable();
    for (const statement of [
      "DELETE FROM t WHERE `A` = 1",
      "DELETE FROM t WHERE s.X = 1",
      "DELETE FROM t WHERE s['X'] = 1",
      "UPDATE t SET id = t.A",
      "UPDATE t SET s = named_struct('X', 5)",
      "INSERT INTO t SELECT id, a, A, s FROM t",
      "INSERT INTO t REPLACE WHERE A = 1 SELECT * FROM t WHERE id = 1",
      "MERGE INTO t USING (SELECT 1 AS k) o ON t.A = o.k WHEN MATCHED THEN DELETE",
    ])
      await expect.soft(table.run(statement), statement).rejects.toThrow("differ only in case");
    await expect(table.rows("SELECT * EXCLUDE (A) FROM t")).rejects.toMatchObject({
      remedy: expect.stringContaining("Write a for a, and A_1 for A"),
    });
    await expect(countRows(await scanOf(table), "A = 1", signal)).rejects.toThrow("differ only in case");
  });

  test("each is read and written under the name that SQL has for it", async () => {
    const table = await twinTable();
    await table.run(`DELETE FROM t WHERE A_1 = 1; UPDATE t SET A = a + 10;
      MERGE INTO t USING (SELECT * REPLACE (3 AS id) FROM t) o ON t.id = o.id WHEN NOT MATCHED THEN INSERT *`);
    expect(await table.rows("SELECT id, a, A_1, s.x, s.X_1 FROM t ORDER BY id")).toEqual([
      [1, 1, 11, 1, 2],
      [3, 1, 11, 1, 2],
    ]);
  });
});
