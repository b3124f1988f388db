import { copyFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { normalizeLocation } from "../../../../format/storage/location";
import { runScript } from "../../../support/scripts";
import { KINDS } from "../../../support/kinds";
import { newTable, temporaryFolder, work } from "../../../support/tables";

const merge = (source, clauses) =>
  `MERGE WITH SCHEMA EVOLUTION INTO t USING (${source}) s ON t.id = s.id ${clauses}`;
const STARS = "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";
const columnsOf = async (table) =>
  (await table.query("FROM t")).columns.map(({ name, type }) => `${name} ${type}`);

describe.each(KINDS)("$name", ({ create, format }) => {
  const filled = () =>
    newTable(
      `${create("(id INT, p STRUCT<x: INT>, n INT)")}; INSERT INTO t VALUES (1, named_struct('x', 1), 10), (2, NULL, 20)`,
    );
  const commitsOf = async (table) => Number(await table.value("SELECT count(*) FROM t.history"));

  it("adds the source's columns and fields in the merge's own commit, and leaves those that it lacks", async () => {
    const table = await filled();
    const before = await commitsOf(table);
    const source = "SELECT id, 'n' AS note, named_struct('x', 5, 'y', 6) AS p FROM (VALUES (1), (3)) v(id)";
    await using plan = await table.plan(merge(source, STARS));
    expect(plan.preview.warnings).toContain(
      "The schema changes too. Add the columns note (string), p.y (int).",
    );
    await plan.apply(work);
    expect(await commitsOf(table)).toBe(before + 1);
    expect(await table.rows("SELECT id, p.x, p.y, n, note FROM t ORDER BY id")).toEqual([
      [1, 5, 6, 10, "n"],
      [2, null, null, 20, null],
      [3, 5, 6, null, "n"],
    ]);
  });

  it("adds only the columns that are set, even if no row matches", async () => {
    const table = await filled();
    await table.run(
      merge(
        "SELECT 9 AS id, 1::BIGINT AS n, 2 AS a, 3 AS b",
        "WHEN MATCHED THEN UPDATE SET b = s.b, n = s.n",
      ),
    );
    expect((await columnsOf(table)).slice(2)).toEqual([format === "delta" ? "n int" : "n long", "b int"]);
  });

  it("is stale after another change of the schema", async () => {
    const table = await filled();
    await using plan = await table.plan(merge("SELECT 1 AS id, 2 AS a", STARS));
    await table.run("ALTER TABLE t ADD COLUMN other STRING");
    expect((await plan.apply(work)).kind).toBe("stale");
  });

  it("inserts by position or by name", async () => {
    const table = await filled();
    await table.run(
      `INSERT WITH SCHEMA EVOLUTION INTO t SELECT 3 AS n, NULL AS q, 30 AS id, 'a' AS a;
       INSERT WITH SCHEMA EVOLUTION INTO t BY NAME SELECT 'b' AS b, named_struct('y', 7) AS p, 4 AS id`,
    );
    expect(await table.rows("SELECT id, p.y, n, a, b FROM t WHERE id > 2 ORDER BY id")).toEqual([
      [3, null, 30, "a", null],
      [4, 7, null, null, "b"],
    ]);
  });
});

it("widens no column to a type that is guessed from a CSV file", async () => {
  const table = await newTable("CREATE TABLE t (id INT)");
  const file = path.join(temporaryFolder(), "rows.csv");
  writeFileSync(file, "id,note\n1,a\n");
  await table.run(merge(`SELECT * FROM '${file}'`, STARS));
  expect(await columnsOf(table)).toEqual(["id int", "note string"]);
});

it("refuses what it cannot do as Spark does", async () => {
  const table = await newTable("CREATE TABLE t (id INT, p STRUCT<x: INT>) USING delta");
  await expect(table.run(merge("SELECT 1 AS id, named_struct('y', 1) AS p", STARS))).rejects.toThrow(
    "has no p.x",
  );
  await table.run(
    merge("SELECT 1 AS id, named_struct('y', 1, 'z', 2) AS p", "WHEN MATCHED THEN UPDATE SET p.y = s.p.y"),
  );
  expect((await columnsOf(table))[1]).toMatch(/x: int, y: int>$/);
  await expect(table.run("INSERT WITH SCHEMA EVOLUTION INTO t SELECT 1, NULL, 2 AS id")).rejects.toThrow(
    "By position",
  );
  await expect(table.run("INSERT WITH SCHEMA EVOLUTION OVERWRITE t SELECT 1")).rejects.toThrow(
    "in an overwrite",
  );
});

it("goes by what a source file is, and not by its name", async () => {
  const table = await newTable("CREATE TABLE t (id INT)");
  const [text, typed] = ["from-parquet.csv", "typed.pq"].map((name) => path.join(temporaryFolder(), name));
  writeFileSync(text, "id\n1\n");
  await table.run(merge(`SELECT * FROM read_csv('${text}')`, STARS));
  await runScript(table, `CREATE TEMP VIEW v AS FROM '${text}'; ${merge("SELECT * FROM v", STARS)}`);
  expect(await columnsOf(table)).toEqual(["id int"]);
  const wide = await newTable("CREATE TABLE t (id BIGINT); INSERT INTO t VALUES (2)");
  copyFileSync(normalizeLocation((await wide.column("SELECT file_path FROM t.files"))[0]), typed);
  await table.run(merge(`SELECT * FROM '${typed}'`, STARS));
  expect(await columnsOf(table)).toEqual(["id long"]);
});
