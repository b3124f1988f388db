// The table decides what a value is. Spark judges the same files in test/interop/delta/parquet.cases.ts.
import { cpSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { fileAt } from "../../../support/data-files";
import { commitOf, writeCommit } from "../../../support/delta";
import {
  LEGACY_KEYS,
  ODD_FILES,
  deprecatedBounds,
  oddTable,
  valuesQuery,
} from "../../../support/odd-parquet";
import { bool, bytes, deltaOver, editedParquet, i32, i64 } from "../../../support/parquet-footers";
import { newTable, tableAt, temporaryFolder } from "../../../support/tables";

const unborn = () => tableAt(path.join(temporaryFolder(), "t"));
const cellsOf = (table) => table.column("SELECT v FROM t ORDER BY id");
const fileOf = ({ values, edit }) =>
  editedParquet(path.join(temporaryFolder(), "f.parquet"), valuesQuery(values), edit);

describe.each(Object.entries(ODD_FILES))("%s", (_, file) => {
  test("reads as the table says, and stays so through a DELETE and a compaction", async () => {
    const table = await oddTable(unborn(), file);
    expect(await cellsOf(table)).toEqual(file.cells);
    for (const [filter, ids] of Object.entries(file.filters ?? {}))
      expect(await table.column(`SELECT id FROM t WHERE ${filter} ORDER BY id`), filter).toEqual(ids);
    await table.run("DELETE FROM t WHERE id = 2");
    expect(await cellsOf(table)).toEqual(file.cells.toSpliced(1, 1));

    const twice = await oddTable(unborn(), file, 2);
    await twice.run("OPTIMIZE t");
    expect(commitOf(twice, 1).remove).toHaveLength(2);
    expect(await cellsOf(twice)).toEqual(file.cells.flatMap((cell) => [cell, cell]));
  });
});

test("a DELETE by unsound bounds takes only its own rows", async () => {
  const table = await oddTable(unborn(), ODD_FILES["text bounded as signed bytes"]);
  expect(await table.rows("SELECT min(v), max(v), count(DISTINCT v) FROM t")).toEqual([["mz", "n", "3"]]);
  expect(await table.column("SELECT v FROM t ORDER BY v LIMIT 1")).toEqual(["mz"]);
  await table.run("DELETE FROM t WHERE v <> 'mz'");
  expect(await table.rows("SELECT * FROM t")).toEqual([[2, "mz"]]);
});

const double = (value) => bytes(Buffer.from(Float64Array.of(value).buffer));

test("a float's least and greatest are among its values, in a footer as Arrow writes it", async () => {
  const edit = ({ statistics }) =>
    statistics("v", { 3: i64(0), 5: double(5), 6: double(-0), 7: bool(true), 8: bool(true) });
  const table = await oddTable(unborn(), { type: "DOUBLE", values: ["0::DOUBLE", "5"], edit });
  const file = `'${table.location}/0.parquet'`;
  for (const from of ["t", file, `read_parquet(${file})`])
    expect(await table.rows(`SELECT min(v), max(v) FROM ${from}`), from).toEqual([[0, 5]]);

  const folder = temporaryFolder();
  for (const part of ["k=1", "k=2"]) cpSync(table.location, path.join(folder, part), { recursive: true });
  expect(await table.value(`SELECT max(v) FROM read_parquet('${folder}/*/*.parquet') WHERE k = 1`)).toBe(5);
});

test("no row is skipped by an old writer's bounds of floats, which miss a page that starts with NaN", async () => {
  const edit = deprecatedBounds(double(5), double(5));
  const table = await oddTable(unborn(), { type: "DOUBLE", values: ["5::DOUBLE", "'NaN'", "1"], edit });
  expect(await table.column("SELECT id FROM t WHERE v < 2")).toEqual([3]);
});

// Both were written by pyarrow. The first was then given the page header and the footer of parquet-mr 1.8.
test.each([
  [
    "a page's signed bounds, in a chunk that has none",
    "STRING",
    "v = 'mz'",
    "mz",
    "UEFSMQUCAAUEMAUGMAwKBQIGBQQABQYGBQgGDAoIAgFuCAQDbcO8AAAAAgAAAAYBAwAAAG3DvAIAAABtegEAAABuBQIECQQsBQYACAgGc2NoZW1hBQoCAAUCDAUGAggIAXYFDAAMFAwCAAAABgYGCQgcCQIcBgQADAYFAgwJBCUGAAkGGAF2BQgABgoGBgx8Bg58BhIIAAAGBGwGBgYGCggGDGwACAwYcGFycXVldC1tciB2ZXJzaW9uIDEuOC4zAH8AAABQQVIx",
  ],
  [
    "the bloom filter of half floats",
    "FLOAT",
    "v = 1",
    1,
    "UEFSMRUGFQwVDFwVBBUAFQQVABUEFQASHAAAAAQBADwAQBVAHBwAABwcAAAcHAAAAAAABBAAgAACgAAAgAAiAAABAAAIAggAAAAABBAEABAABQIECQQsBQYACAgGc2NoZW1hBQoCAAUCDgUEBAUGAggIAXYMFAweAAAABgYECQgcCQIcBgQADAYFAg4JBCUGAAkGGAF2BQgABgoEBgw8Bg48BhIICRocBQIABQQABQYCAAYcRAUeXgwgCQQGCQYmAAQAAAAGBDwGBgQGCggGDDwACAwgcGFycXVldC1jcHAtYXJyb3cgdmVyc2lvbiAyNy4wLjAJDhwMAgAAAKwAAABQQVIx",
  ],
])("no row is skipped by %s", async (_, type, filter, cell, base64) => {
  const table = tableAt(temporaryFolder());
  writeFileSync(path.join(table.location, "a"), base64, "base64");
  deltaOver(table, ["a"], { v: type });
  expect(await table.column(`SELECT v FROM t WHERE ${filter}`)).toEqual([cell]);
});

test("files in different calendars are each read in their own", async () => {
  const table = unborn();
  const query = (id) => `SELECT ${id} AS id, DATE '1970-01-01' - 719162 AS v`;
  await editedParquet(path.join(table.location, "a"), query(1), ({ keys }) =>
    keys({ "org.apache.spark.version": "2.4.8" }),
  );
  await editedParquet(path.join(table.location, "b"), query(2), ({ keys }) =>
    keys({ "org.apache.spark.version": "3.0.0" }),
  );
  await editedParquet(path.join(table.location, "c"), query(3));
  deltaOver(table, ["a", "b", "c"], { id: "INT", v: "DATE" });
  expect(await cellsOf(table)).toEqual(["0001-01-03", "0001-01-01", "0001-01-01"]);
});

describe("a file that cannot be read as the table says is refused, by its name and the column's", () => {
  test.each([
    ["INT", ["1.5::DOUBLE"], "stores v as double, which cannot be read as int"],
    ["INT", ["'12'"], "stores v as string, which cannot be read as int"],
    ["STRING", ["12"], "stores v as int, which cannot be read as string"],
    ["BOOLEAN", ["2"], "stores v as int, which cannot be read as boolean"],
    ["DATE", ["TIMESTAMP '2026-01-01 10:00'"], "stores v as timestamp, which cannot be read as date"],
    ["TIMESTAMP", ["5::BIGINT"], "stores v as long, which cannot be read as timestamptz"],
    ["ARRAY<STRUCT<x: INT>>", ["[{'x': 'a'}]"], "stores v.element.x as string, which cannot be read as int"],
    ["ARRAY<STRUCT<x: INT>>", ["[1]"], "stores v.element as int, which cannot be read as struct<x: int>"],
    ["INT", ["1::BIGINT", "3000000000"], "has a value in v that int cannot hold: 3000000000"],
    ["DECIMAL(9, 2)", ["0.125"], "has a value in v that decimal(9, 2) cannot hold: 0.125"],
    ["ARRAY<FLOAT>", ["[0.1::DOUBLE]"], "has a value in v.element that float cannot hold: 0.1"],
  ])("%s from %s", async (type, values, words) => {
    const table = await oddTable(unborn(), { type, values });
    await expect(cellsOf(table)).rejects.toMatchObject({
      code: "unsupported",
      message: `${table.location}/0.parquet ${words}.`,
      remedy: expect.stringContaining("rewrite it"),
    });
    expect(await table.column("SELECT id FROM t LIMIT 1")).toEqual([1]);
  });

  test("two columns that either could be", async () => {
    const table = unborn();
    await editedParquet(path.join(table.location, "a"), "SELECT 1 AS w, 2 AS v", ({ rename }) =>
      rename("w", "V"),
    );
    await expect(deltaOver(table, ["a"], { v: "INT" }).rows("SELECT v FROM t")).rejects.toThrow(
      "/a has the columns V and v, and either could be v.",
    );
  });

  test("a codec that cannot be decoded", async () => {
    const edit = ({ chunksOf }) => (chunksOf("v")[0][4] = i32(3));
    await expect(cellsOf(await oddTable(unborn(), { type: "INT", values: ["1"], edit }))).rejects.toThrow(
      "0.parquet stores v with LZO",
    );
  });

  test.each(["Asia/Manila", "Mars/Olympus"])(
    "an early instant in the legacy calendar of %s",
    async (zone) => {
      const edit = ({ keys }) => keys({ ...LEGACY_KEYS, "org.apache.spark.timeZone": zone });
      const tableOf = (time) =>
        oddTable(unborn(), { type: "TIMESTAMP", values: [`TIMESTAMPTZ '${time}'`], edit });
      expect(await cellsOf(await tableOf("1900-01-01"))).toEqual(["1900-01-01T00:00:00.000000Z"]);
      await expect(cellsOf(await tableOf("1899-01-01"))).rejects.toThrow(
        `0.parquet holds a time before 1900 in v, in Spark's legacy calendar and the zone ${zone}`,
      );
    },
  );
});

test("a wider stored type is read where each value fits, and nanoseconds are cut and not rounded", async () => {
  expect(await cellsOf(await oddTable(unborn(), { type: "INT", values: ["1::BIGINT", "NULL"] }))).toEqual([
    1,
    null,
  ]);
  const values = ["make_timestamp_ns(1999)", "make_timestamp_ns(-1)"];
  expect(await cellsOf(await oddTable(unborn(), { type: "TIMESTAMP", values }))).toEqual([
    "1970-01-01T00:00:00.000001Z",
    "1969-12-31T23:59:59.999999Z",
  ]);
});

describe("a file outside any table", () => {
  test.each([
    "text bounded as signed bytes",
    "a two-level list named array",
    "a decimal with only a logical type",
    "GeoParquet's key over binary",
    "dates in the legacy calendar",
    "nested instants in the legacy calendar of another zone",
  ])("with %s is shown and imported with the same values", async (name) => {
    const { type, cells, filters = {} } = ODD_FILES[name];
    const location = await fileOf(ODD_FILES[name]);
    expect((await fileAt(location).lines("rows")).map(({ v }) => v)).toEqual(cells);
    for (const [filter, ids] of Object.entries(filters).filter(([text]) => !text.includes("SELECT")))
      expect(await fileAt(location).count("rows", filter), filter).toBe(ids.length);
    const table = await newTable(
      `CREATE TABLE t (id INT, v ${type}); INSERT INTO t SELECT * FROM '${location}'`,
    );
    expect(await cellsOf(table)).toEqual(cells);
  });

  test("gives the right rows through read_parquet, or is refused", async () => {
    const table = await newTable("CREATE TABLE t (id INT)");
    const idsIn = async (file, filter) =>
      table.column(
        `SELECT f.id FROM read_parquet('${path.dirname(await fileOf(file))}/*.parquet') AS f WHERE ${filter}`,
      );
    expect(await idsIn(ODD_FILES["text bounded as signed bytes"], "v = 'mz'")).toEqual([2]);
    const five = bytes("0000000000001440", "hex");
    const withNaN = {
      values: ["5::DOUBLE", "'NaN'"],
      edit: ({ statistics }) => statistics("v", { 5: five, 6: five }),
    };
    expect(await idsIn(withNaN, "v > 5")).toEqual([2]);
    for (const name of ["a two-level list named array", "dates in the legacy calendar"])
      await expect(idsIn(ODD_FILES[name], "true")).rejects.toThrow(
        "f.parquet stores v in an old form or calendar",
      );
  });

  test("is checked in a folder that read_parquet is given, and keeps that function's own columns", async () => {
    const table = await newTable("CREATE TABLE t (id INT)");
    const location = await fileOf(ODD_FILES["text bounded as signed bytes"]);
    const from = `read_parquet('${path.dirname(location)}')`;
    expect(await table.rows(`SELECT filename, file_row_number, * FROM ${from} WHERE v = 'mz'`)).toEqual([
      [location, "1", 2, "mz"],
    ]);
    expect(await table.rows(`FROM ${from} WITH ORDINALITY WHERE v = 'mz'`)).toEqual([[2, "mz", "2"]]);
    expect(await table.rows(`FROM read_parquet(['${location}.none'], allow_empty = true)`)).toEqual([]);
    const early = path.dirname(await fileOf(ODD_FILES["dates in the legacy calendar"]));
    await expect(table.rows(`FROM read_parquet('${early}')`)).rejects.toThrow("in an old form or calendar");
  });

  test("has no name taken for another that differs only in case", async () => {
    const location = await editedParquet(
      path.join(temporaryFolder(), "f.parquet"),
      "SELECT 1 AS a, 2 AS b, {'x': 1, 'y': 2, 'x_1': 3} AS s",
      ({ rename }) => [rename("b", "A"), rename("y", "X")],
    );
    const table = await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1), (2)");
    expect(await table.rows(`SELECT a, A_1, s.x, s.X_2, s.x_1 FROM '${location}'`)).toEqual([
      [1, 2, 1, 2, 3],
    ]);
    for (const statement of [
      `DELETE FROM t WHERE id IN (SELECT A FROM '${location}')`,
      `MERGE INTO t USING '${location}' AS f ON t.id = f.A WHEN MATCHED THEN DELETE`,
    ])
      await expect(table.run(statement), statement).rejects.toThrow("a and A differ only in case");
  });

  test("gives no rounded copy of a decimal that is too wide", async () => {
    const edit = ({ change }) => change("v", { 6: i32(5), 7: i32(0), 8: i32(50), 10: undefined });
    const location = await fileOf({ values: ["unhex('01' || repeat('11', 20))"], edit });
    await expect(newTable(`CREATE TABLE t AS SELECT * FROM '${location}'`)).rejects.toThrow(
      "f.parquet stores v as decimal(50, 0)",
    );
    expect(await (await newTable(`CREATE TABLE t AS SELECT id FROM '${location}'`)).rows("FROM t")).toEqual([
      [1],
    ]);
  });

  test("is not added to an Iceberg table whose readers would shift its days", async () => {
    const table = await newTable("CREATE TABLE t (id INT, v DATE)");
    const addFiles = async (file) =>
      table.run(`CALL system.add_files('t', '${path.dirname(await fileOf(file))}')`);
    const early = ODD_FILES["dates in the legacy calendar"];
    await expect(addFiles(early)).rejects.toThrow(
      "f.parquet has early times in v in Spark's legacy calendar",
    );
    await addFiles({ ...early, values: ["DATE '1582-10-15'"] });
    expect(await cellsOf(table)).toEqual(["1582-10-15"]);
  });

  test.each(["dates in the legacy calendar", "text bounded as signed bytes"])(
    "with %s gives a converted table no false bounds",
    async (name) => {
      const table = tableAt(path.dirname(await fileOf(ODD_FILES[name])));
      await table.run("CONVERT TO DELTA t");
      expect(JSON.parse(commitOf(table, 0).add[0].stats).minValues).toStrictEqual({ id: 1 });
      expect(await cellsOf(table)).toEqual(ODD_FILES[name].cells);
    },
  );
});

test("a log's early bounds, which may be in either calendar, skip no file that has the day", async () => {
  const table = await oddTable(unborn(), {
    ...ODD_FILES["dates in the legacy calendar"],
    values: ["DATE '1970-01-01' - 719164"],
  });
  const stats = JSON.stringify({
    numRecords: 1,
    minValues: { v: "0000-12-30" },
    maxValues: { v: "0000-12-30" },
  });
  writeCommit(table, 1, { add: { ...commitOf(table, 0).add[0], stats } });
  expect(await table.column("SELECT id FROM t WHERE v = DATE '0001-01-01'")).toEqual([1]);
});
