// PyIceberg and delta-rs read the tables that we fill from files, and Python reads what we export.
import path from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { exportRows } from "../../server/service/export";
import { saved } from "../support/data-files";
import { faultsOf } from "../support/faults";
import { newTable, tableAt, temporaryFolder, work } from "../support/tables";
import { startPython } from "./support/python";

const python = startPython(path.join(import.meta.dirname, "support/transfer.py"), temporaryFolder());
afterAll(() => python.stop());

async function read(table, condition?) {
  const { format } = await table.open();
  const location = format === "delta" ? table.location : await table.metadataFile();
  return python.call(`read_${format}`, { location, condition });
}
const ids = async (table, condition) => (await read(table, condition)).rows.map(({ id }) => id).join();

describe.each(["iceberg", "delta"])("in %s", (format) => {
  test("a table made from a CSV, and then widened by another, reads back", async () => {
    const first = saved(
      "id;zip;amount;day\r\n9007199254740993;007;1234,50;2026-03-01\r\n2;010;-0,25;2026-03-02\r\n",
      "a.csv",
    );
    const table = await newTable(
      `CREATE TABLE t USING ${format} PARTITIONED BY (day) AS SELECT * FROM '${first}'`,
    );
    const rows = [
      { id: "2", zip: "010", amount: "-0.25", day: "2026-03-02" },
      { id: "9007199254740993", zip: "007", amount: "1234.50", day: "2026-03-01" },
    ];
    expect((await read(table)).rows).toEqual(rows);

    const second = saved('{"id":1,"day":"2026-03-01","note":"new"}', "b.jsonl");
    await table.run(`INSERT INTO t WITH ('merge-schema' = 'true') SELECT * FROM '${second}'`);
    expect((await read(table)).rows).toEqual([
      { id: "1", zip: null, amount: null, day: "2026-03-01", note: "new" },
      ...rows.map((row) => ({ ...row, note: null })),
    ]);
    expect(await ids(table, "note = 'new'")).toBe("1");
    expect(await ids(table, "id > 9007199254740992")).toBe("9007199254740993");
  });

  test("what Python saves with an unnamed index reads back", async () => {
    const file = path.join(temporaryFolder(), "in.csv");
    const written = await python.call("write_indexed", { path: file });
    const source = `USING ${format} AS SELECT * FROM '${file}'`;
    const declared = await newTable(
      `CREATE TABLE t (id INT, note STRING, score DOUBLE, seen TIMESTAMP) ${source}`,
    );
    expect((await read(declared)).rows).toEqual(written);
    const inferred = await newTable(`CREATE TABLE t ${source}`);
    expect((await read(inferred)).rows).toEqual(written.map((row, at) => ({ _c0: String(at), ...row })));
  });

  test("a folder that pyarrow wrote is adopted, with statistics that hide no row", async () => {
    const folder = path.join(temporaryFolder(), "hive");
    const written = await python.call("write_hive", { folder });
    const table = tableAt(format === "delta" ? folder : path.join(temporaryFolder(), "t"));
    await table.run(
      format === "delta"
        ? "CONVERT TO DELTA t"
        : `CREATE TABLE t (id BIGINT, name STRING, amount DECIMAL(9, 2), score DOUBLE, seen TIMESTAMP, city STRING) PARTITIONED BY (city);
           CALL system.add_files('t', '${folder}')`,
    );
    expect((await read(table)).rows).toEqual(written);
    const matches = {
      "id >= 2": "2,3,4",
      "name > 'z'": "2",
      "name IS NULL": "3",
      "amount < 0.00": "1",
      "amount = 30.00": "3",
      "score = 1.0": "1",
      "seen >= '2026-03-03T10:00:00.123+00:00'": "3,4",
      "seen <= '2026-03-01T10:00:00.123+00:00'": "1",
      "city = 'a/b c+d%'": "1,2",
      "city = '서울'": "3",
      "city IS NULL": "4",
    };
    for (const [condition, expected] of Object.entries(matches))
      expect(await ids(table, condition), condition).toBe(expected);
    if (format === "iceberg") expect((await read(table, "id = 3")).files).toBe(1);
    // Lint repeats the warning that the files lie outside the table.
    expect(await faultsOf(table)).toEqual(format === "iceberg" ? ["location-hazard"] : []);
  });
});

test("delta-rs reads a table whose file's names needed column mapping", async () => {
  const table = await newTable(
    `CREATE TABLE t USING delta AS SELECT * FROM '${saved("id,Full Name\n1,Kim\n", "a.csv")}'`,
  );
  expect((await read(table)).rows).toEqual([{ id: "1", "Full Name": "Kim" }]);
});

test.each(["csv", "json", "jsonl", "parquet"])(
  "Python reads every digit of an export to %s",
  async (format) => {
    const file = path.join(temporaryFolder(), `out.${format}`);
    const statement = `SELECT sum(9007199254740993) AS id, -12345678901234567890.10 AS amount, DATE '2026-03-01' AS day,
    'a,"b"' || chr(10) || '한' AS note, '=1+1' AS formula`;
    await exportRows(tableAt("").service, { file, rows: { statement } }, work);
    expect(await python.call("read_export", { path: file })).toEqual([
      {
        id: "9007199254740993",
        amount: "-12345678901234567890.10",
        day: "2026-03-01",
        note: 'a,"b"\n한',
        formula: format === "csv" ? "'=1+1" : "=1+1",
      },
    ]);
  },
);

test.each([
  ["cp949", 0xac00, 0xd7a3],
  ["gbk", 0x4e00, 0x9fa5],
  ["cp932", 0x3041, 0x9fa5],
  ["cp1250", 0xa1, 0x2122],
  ["cp1251", 0xa1, 0x2122],
  ["cp1252", 0xa1, 0x2122],
])("each character is read as Python wrote it in %s", async (encoding, first, last) => {
  const file = path.join(temporaryFolder(), "in.csv");
  const written = await python.call("write_encoded", { path: file, encoding, first, last });
  const table = await newTable(`CREATE TABLE t AS SELECT * FROM '${file}' WITH ('encoding' = '${encoding}')`);
  expect((await read(table)).rows.map(({ text }) => text)).toEqual(written);
});
