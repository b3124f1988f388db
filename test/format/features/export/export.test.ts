import { chmodSync, readFileSync, readdirSync, statSync, symlinkSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { exportRows } from "../../../../server/service/export";
import { lakescope } from "../../../support/bundles";
import { eventsAvro, parquetFile, saved } from "../../../support/data-files";
import { newTable, temporaryFolder, work } from "../../../support/tables";

const CREATE = `CREATE TABLE t (id BIGINT, s STRING, m DECIMAL(22, 2), d DOUBLE, ts TIMESTAMP, b BINARY,
  n STRUCT<x: BIGINT, l: ARRAY<STRING>>, k MAP<INT, DECIMAL(3, 2)>)`;

let table;
beforeAll(async () => {
  table = await newTable(`${CREATE}; INSERT INTO t VALUES
    (9007199254740993, 'a,"b"' || chr(10) || '한', -12345678901234567890.10, '-Infinity', '2026-03-01 00:00:00.000001', X'00ff', {'x': 9007199254740993, 'l': ['', NULL]}, map(1, 0.10)),
    (-2, '', NULL, '-0.0', NULL, NULL, NULL, NULL), (3, NULL, 1, 1e-300, NULL, NULL, NULL, NULL)`);
});

async function exported(rows, name, folder = temporaryFolder()) {
  const file = path.join(folder, name);
  const outcome = await exportRows(table.service, { file, rows }, work);
  return { ...outcome, file, text: readFileSync(file, "utf8") };
}
const query = (statement) => ({ table: table.location, statement });

test.each(["csv", "tsv", "json", "jsonl", "parquet"])(
  "rows come back from %s as they were",
  async (format) => {
    const { file, rowCount } = await exported({ table: table.location }, `out.${format}`);
    expect(rowCount).toBe(3);
    const copy = await newTable(`${CREATE}; INSERT INTO t SELECT * FROM '${file}'`);
    expect(await copy.rows("SELECT * FROM t")).toEqual(await table.rows("SELECT * FROM t"));
  },
);

test("one column of text with bars comes back as one column", async () => {
  const { file } = await exported(query("SELECT unnest(['a|b', 'c|d']) AS tags"), "out.csv");
  expect(await table.rows(`FROM '${file}'`)).toEqual([["a|b"], ["c|d"]]);
});

test("a row of nulls, a date before year 1 and a header that needs quotes come back from CSV", async () => {
  const create = "CREATE TABLE t (s STRING, d DATE)";
  const own = await newTable(
    `${create}; INSERT INTO t VALUES (NULL, NULL), (' ', NULL), ('', '0100-01-01'::DATE - 50000)`,
  );
  const { file, warnings } = await exported({ table: own.location }, "out.csv");
  const copy = await newTable(`${create}; INSERT INTO t SELECT * FROM '${file}'`);
  expect([await copy.rows("FROM t"), warnings]).toEqual([await own.rows("FROM t"), []]);
  const quoted = await exported(query(`SELECT '' AS "a,b"`), "out.csv");
  expect(await table.rows(`FROM '${quoted.file}'`)).toEqual([[""]]);
  expect((await exported(query("SELECT NULL::STRING AS s"), "out.csv")).warnings.join()).toContain(
    "1 row of only null",
  );
});

test("an import asks whose the apostrophes before formulas are, and gives the exported text back", async () => {
  const texts = ["=1+1", "+82 10", "'@x", "'quoted'", "-5", "'-5"];
  const list = texts.map((text) => `'${text.replaceAll("'", "''")}'`);
  const { file } = await exported(query(`SELECT unnest([${list}]) AS s`), "out.csv");
  await expect(table.rows(`FROM '${file}'`)).rejects.toMatchObject({
    question: { option: "formula-apostrophes" },
  });
  expect(await table.column(`FROM '${file}' WITH ('formula-apostrophes' = 'remove')`)).toEqual(texts);
  expect(await table.column(`FROM '${file}' WITH ('formula-apostrophes' = 'keep') LIMIT 1`)).toEqual([
    "'=1+1",
  ]);
});

test("in CSV a formula stays text, and a negative number stays a number", async () => {
  const { text, warnings } = await exported(
    query(`SELECT unnest(['=1+1', '+A1', '-1+1', '@x', ' =1', 'a;=1', '-5']) AS "=h", -1.5 AS n`),
    "out.csv",
  );
  expect(text.split("\n")).toEqual([
    "'=h,n",
    ...["'=1+1", "'+A1", "'-1+1", "'@x", "' =1", '"a;=1"', "-5"].map((cell) => `${cell},-1.5`),
    "",
  ]);
  expect(warnings[0]).toContain("6 texts");
});

test("an export has every row, in the grid's order and under its filter", async () => {
  const { text } = await exported(query("SELECT range AS n FROM range(25000)"), "out.json");
  expect(JSON.parse(text).map(({ n }) => n)).toEqual([...Array(25000).keys()]);
  const ids = async (rows) =>
    JSON.parse((await exported({ ...rows, sort: [{ column: 0, descending: true }] }, "out.json")).text).map(
      ({ id }) => id,
    );
  expect(await ids({ table: table.location, filter: "id < 9" })).toEqual([3, -2]);
  const avro = saved(eventsAvro(9));
  for (const location of [await parquetFile("SELECT range AS id FROM range(9)"), avro])
    expect(await ids({ location, section: "rows", filter: "id < 3" })).toEqual([2, 1, 0]);
  expect((await exported({ location: avro, section: "schema" }, "out.parquet")).rowCount).toBeGreaterThan(2);
  expect(JSON.parse((await exported(query("FROM t WHERE false"), "out.json")).text)).toEqual([]);
});

test.each(["csv", "parquet"])(
  "a failed export to %s leaves the earlier file, and nothing else",
  async (format) => {
    const folder = temporaryFolder();
    const { file, text } = await exported(query("SELECT 1 AS a"), `out.${format}`, folder);
    const failing = query("SELECT IF(range < 200000, range, error('late')) FROM range(300000)");
    await expect(exported(failing, `out.${format}`, folder)).rejects.toThrow("late");
    expect([readdirSync(folder), readFileSync(file, "utf8")]).toEqual([[`out.${format}`], text]);
  },
);

test.skipIf(process.platform === "win32").each(["csv", "parquet"])(
  "an export to %s keeps the mode of the file that it replaces",
  async (format) => {
    const folder = temporaryFolder();
    const { file } = await exported(query("SELECT 1 AS a"), `out.${format}`, folder);
    for (const mode of [0o600, 0o660, 0o400]) {
      chmodSync(file, mode);
      const { text } = await exported(query(`SELECT 'mode ${mode}' AS a`), `out.${format}`, folder);
      expect([statSync(file).mode & 0o777, text]).toEqual([mode, expect.stringContaining(`mode ${mode}`)]);
    }
  },
);

test("nothing is written into a table's folder, under any name for it, nor for a change", async () => {
  const link = path.join(temporaryFolder(), "link");
  symlinkSync(path.join(table.location, "data"), link);
  const before = table.files();
  for (const folder of [table.location, link])
    await expect(exported(query("FROM t"), "out.csv", folder)).rejects.toThrow("inside the table");
  await expect(exported(query("DELETE FROM t"), "out.csv")).rejects.toThrow("one query");
  await expect(exported(query("FROM t"), "out.xlsx")).rejects.toThrow("which format");
  expect(table.files()).toEqual(before);
});

test("the command line imports and exports by paths from its working folder", async () => {
  const cwd = path.dirname(saved("id;code\n1;007\n", "in.csv"));
  await lakescope(["sql", "t", "CREATE TABLE t AS SELECT * FROM 'in.csv'"], { cwd });
  const { status, stdout } = await lakescope(["sql", "t", "SELECT * FROM t", "--output", "out.jsonl"], {
    cwd,
  });
  expect([status, stdout]).toEqual([0, expect.stringContaining("Wrote 1 row to")]);
  expect(readFileSync(path.join(cwd, "out.jsonl"), "utf8")).toBe('{"id":1,"code":"007"}\n');
  expect((await lakescope(["sql", "t", "FROM t", "--output", "t/out.csv"], { cwd })).status).toBe(2);
});
