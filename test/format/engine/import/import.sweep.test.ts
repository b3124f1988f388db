import { existsSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { TableError } from "../../../../format/base/errors";
import { localStorage } from "../../../../format/storage/local/local";
import { parquetFile, saved } from "../../../support/data-files";
import { faultsOf } from "../../../support/faults";
import { newTable, tableAt, temporaryFolder, work } from "../../../support/tables";

const COLUMNS = "(id BIGINT NOT NULL, code STRING, amount DECIMAL(22, 2), day DATE)";
const CLEAN =
  "id,code,amount,day\n9007199254740993,007,12345678901234567890.12,2026-03-01\n2,,-0.50,2026-03-13\n";
const ROWS = [
  ["9007199254740993", "007", "12345678901234567890.12", "2026-03-01"],
  ["2", null, "-0.50", "2026-03-13"],
];

const from = (content, name = "in.csv") => `SELECT * FROM '${saved(content, name)}'`;
const parquet = async (query) =>
  `SELECT * FROM '${await parquetFile(query, "", path.join(temporaryFolder(), "in.parquet"))}'`;
const emptyPlace = () => tableAt(path.join(temporaryFolder(), "t"));
const typesOf = async (table) => (await table.query("SELECT * FROM t")).columns.map(({ type }) => type);

async function previewOf(table, statement) {
  await using plan = await table.plan(statement);
  return [plan.preview.summary, ...plan.preview.details, ...plan.preview.warnings].join("\n");
}

test.each([
  ["clean", CLEAN, "UTF-8, separated by commas, with the header in row 1"],
  [
    "semicolons and decimal commas",
    CLEAN.replaceAll(",", ";").replaceAll(".", ","),
    "amount with a decimal comma",
  ],
  ["tabs", CLEAN.replaceAll(",", "\t"), "tabs"],
  ["a BOM and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`, "UTF-8"],
  ["UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le"), "UTF-16"],
  ["UTF-16, big-endian", Buffer.from(`\uFEFF${CLEAN}`, "utf16le").swap16(), "UTF-16BE"],
  ["two kinds of line end", CLEAN.replace("\n", "\r\n"), "commas"],
  ["a line of spaces", CLEAN.replace("\n2", "\n  \n2"), "commas"],
  ["a space after each comma", CLEAN.replaceAll(",", ", "), "commas"],
  ["a typeset minus sign", CLEAN.replace("-0.50", "−0.50"), "commas"],
  ["gzip", gzipSync(CLEAN), "commas"],
  ["sep=", `sep=|\n${CLEAN.replaceAll(",", "|")}`, "bars"],
  ["title rows", `Sales,,,\nBy Kim, in March\n\n${CLEAN}`, '2 rows above the header, "Sales"'],
  ["a title that names a column", `Amount\n${CLEAN}`, "header in row 2"],
  ["empty rows and a trailing column", `${CLEAN.replaceAll("\n", ",\n\n")},,,,\n`, "row 1"],
  ["quotes everywhere", CLEAN.replace(/^.+$/gm, (line) => `"${line.replaceAll(",", '","')}"`), "commas"],
  ["another order and case", CLEAN.replace(/^(\w+),(.*)$/gm, "$2,$1").replace("code", " CODE "), "commas"],
  ["dates that show their order", CLEAN.replace(/2026-03-(\d\d)/g, "$1/03/2026"), "the day before the month"],
])("a CSV with %s gives the same rows, and its preview says how", async (_, content, detected) => {
  const table = await newTable(`CREATE TABLE t ${COLUMNS}`);
  expect(await previewOf(table, `INSERT INTO t ${from(content)}`)).toContain(detected);
  await table.run(`INSERT INTO t ${from(content)}`);
  expect(await table.rows("SELECT * FROM t")).toEqual(ROWS);
});

describe("a file that does not fit says where, and nothing is written", () => {
  let table;
  beforeAll(async () => {
    table = await newTable(`CREATE TABLE t ${COLUMNS}`);
  });

  test.each([
    ["Title\n\nid,code\n1,a\n\nx,b\n", "in.csv, row 6: id is long, and cannot hold x"],
    ['id,code\n1,"a\nb"\n,c\n', "in.csv, row 3 (line 4): id is required"],
    ['id,amount\n1,"1,234"\n', "row 2: amount has 1,234, which could be 1234 or 1.234"],
    ["id;amount\n1;1.230\n", "could be 1.230 or 1230"],
    ["id,amount\n1,1.235\n", "amount is decimal(22, 2), and cannot hold 1.235"],
    ["id\n1.23457E+15\n", "cannot hold 1.23457E+15"],
    ["id,day\n1,01/02/03\n", "cannot hold 01/02/03"],
    ["id,day\n1,01/02/2026\n", "could be 2026-02-01 or 2026-01-02"],
    ["id,day\n1,2026-01-02 10:00\n", "cannot hold"],
    ["id,code\n1,a\n2,b,c\n", "row 3: cell 3 holds c"],
    ["id,code\n1,a\n2\n", "row 3 has 1 cell"],
    ['id,code\n1,"a\n2,b\n', "row 2: the quotes of cell 2"],
    ["id,ID\n1,2\n", "two columns are named id"],
    ["1,a\n2,b\n", "seems to have no header"],
    ["code\na\n", "has no column id, which is required"],
    ["\n", "is empty"],
  ])("%j", async (content, reason) => {
    await expect(table.run(`INSERT INTO t ${from(content)}`)).rejects.toThrow(reason);
    expect(table.files()).toHaveLength(2);
  });

  test("JSON Lines and Parquet", async () => {
    const fails = (query, reason) => expect(table.run(`INSERT INTO t ${query}`)).rejects.toThrow(reason);
    await fails(from('{"id":1}\n\n{"id":1.5}', "in.jsonl"), "in.jsonl, line 3: id is long");
    await fails(from('{"id":1}\n{"id":', "in.jsonl"), "in.jsonl, line 2 is not JSON");
    await fails(
      await parquet("FROM (VALUES (1, 1.230), (2, 1.235)) v(id, amount)"),
      "in.parquet, row 2: amount is decimal(22, 2)",
    );
    await fails("SELECT * FROM 'absent.csv'", "There is no file");
  });
});

test("JSON Lines and Parquet keep every digit, and a filtered file is still matched by name", async () => {
  const table = await newTable(`CREATE TABLE t ${COLUMNS}`);
  const line = '{"day":"2026-03-01","ID":9007199254740993,"code":"007","amount":12345678901234567890.12}';
  await table.run(`INSERT INTO t ${from(line, "in.jsonl")}; INSERT INTO t ${from(`[${line}]`, "in.json")};
    INSERT INTO t ${await parquet("SELECT DATE '2026-03-01' AS DAY, 12345678901234567890.12 AS amount, '007' AS code, 9007199254740993 AS id")};
    INSERT INTO t ${from(CLEAN.replace(/^(\w+),(.*)$/gm, "$2,$1"))} WHERE id > 2`);
  expect(await table.rows("SELECT * FROM t")).toEqual(Array(4).fill(ROWS[0]));
});

test.each([`"$"`, "`$`", "'$' f", "'$' AS f WHERE f.b <> ''", "'$' OFFSET 0"])(
  "SELECT * FROM %s matches the file's columns by name",
  async (spelling) => {
    const table = await newTable("CREATE TABLE t (a STRING, b STRING)");
    await table.run(`INSERT INTO t SELECT * FROM ${spelling.replace("$", saved("b,a\nB,A\n", "in.csv"))}`);
    expect(await table.rows("FROM t")).toEqual([["A", "B"]]);
  },
);

test("text reaches a text column as it is, through any query", async () => {
  const table = await newTable("CREATE TABLE t (version STRING NOT NULL, seen STRING)");
  const source = from("version,seen\n1.1,2026/3/1\n1.10,NULL\n,2026/3/2\n");
  await table.run(`INSERT INTO t ${source.replace("*", "version, seen")} WHERE version IS NOT NULL`);
  expect(await table.rows("FROM t")).toEqual([
    ["1.1", "2026/3/1"],
    ["1.10", "NULL"],
  ]);
  const file = saved("version,seen\n2.1,a\n2.10,b\n", "more.csv");
  await table.run(`MERGE INTO t USING '${file}' s ON t.seen = s.seen WHEN NOT MATCHED THEN INSERT *`);
  expect(await table.column("SELECT version FROM t ORDER BY 1")).toEqual(["1.1", "1.10", "2.1", "2.10"]);
});

test("a key that one JSON row lacks gets its default, and a time must fit its column", async () => {
  const table = await newTable(
    "CREATE TABLE t (s STRING DEFAULT 'new', d DATE, n TIMESTAMP_NS) TBLPROPERTIES ('format-version' = '3')",
  );
  await table.run(`INSERT INTO t ${from('{"n":"2026-03-01T09:00:00+00:00"}\n{"s":null}', "in.jsonl")}`);
  expect(await table.rows("SELECT s, n FROM t")).toEqual([
    ["new", "2026-03-01T09:00:00.000000000"],
    [null, null],
  ]);
  for (const content of ["n\n9999-12-31", "d\n9999999-01-01", "n\n2026-03-01 09:00+09:00"])
    await expect(table.run(`INSERT INTO t ${from(content)}`)).rejects.toThrow(/row 2: .* cannot hold/);
});

test("what only looks like a number stays text", async () => {
  const row = ["192.168.100.200", "+821012345678", "12e4", "555 123", "1".repeat(39)];
  const table = await newTable(`CREATE TABLE t AS ${from(`a,b,c,d,e\n${row}`)}`);
  expect(await table.rows("SELECT * FROM t")).toEqual([row]);
});

describe.each(["iceberg", "delta"])("in %s", (format) => {
  const create = `CREATE TABLE t USING ${format}`;

  test("a table made from a CSV has types that lose nothing, and one version", async () => {
    const table = emptyPlace();
    const source = from(`id,zip,price,ratio,ok,day,at,odd,Full Name
9007199254740993,007,1.50,1e-9,true,2026-03-01,2026-03-01T09:00:00+09:00,"1,234",Kim
-2,10,20,0.25,FALSE,,,,`);
    expect(await previewOf(table, `${create} AS ${source}`)).toContain("odd stays text");
    expect(existsSync(table.location)).toBe(false);
    await table.run(`${create} PARTITIONED BY (day) AS ${source}`);
    expect(await typesOf(table)).toEqual([
      "long",
      "string",
      "decimal(18, 2)",
      "double",
      "boolean",
      "date",
      "timestamptz",
      "string",
      "string",
    ]);
    expect(await table.rows("SELECT * FROM t WHERE ok")).toEqual([
      [
        "9007199254740993",
        "007",
        "1.50",
        1e-9,
        true,
        "2026-03-01",
        "2026-03-01T00:00:00.000000Z",
        "1,234",
        "Kim",
      ],
    ]);
    expect(table.files().filter((name) => name.endsWith(".json"))).toHaveLength(1);
    expect(await faultsOf(table)).toEqual([]);
  });

  test("a table takes nested JSON, a query's types, declared columns, or no rows", async () => {
    const nested = await newTable(
      `${create} AS ${from('{"p":{"x":1},"l":[0.5]}\n{"p":{"y":"a"}}', "in.jsonl")}`,
    );
    expect(await nested.rows("SELECT * FROM t")).toEqual([
      [{ x: "1", y: null }, ["0.5"]],
      [{ x: null, y: "a" }, null],
    ]);
    const summed = await newTable(
      `${create} AS SELECT sum(range) AS s, NULL AS n, MAP {'a': 1} AS m FROM range(3)`,
    );
    expect(await typesOf(summed)).toEqual(["decimal(38, 0)", "string", "map<string, int>"]);
    expect(
      await (await newTable(`CREATE TABLE t ${COLUMNS} USING ${format} AS ${from(CLEAN)}`)).rows("FROM t"),
    ).toEqual(ROWS);
    expect(await typesOf(await newTable(`${create} AS SELECT 1 AS a WHERE false`))).toEqual(["int"]);
  });

  test("no statement rounds what comes from a file, unless it says so", async () => {
    const table = await newTable(`CREATE TABLE t (id INT, price DECIMAL(9, 2), ratio FLOAT) USING ${format};
      INSERT INTO t VALUES (1, 1.05, 0)`);
    const csv = saved("id,price,ratio\n1,0.125,12345.678\n2,0.125,0\n", "in.csv");
    const merge = (source, clause) => `MERGE INTO t USING ${source} s ON t.id = s.id WHEN ${clause}`;
    for (const statement of [
      merge(`'${csv}'`, "MATCHED THEN UPDATE SET *"),
      merge(`'${csv}'`, "NOT MATCHED THEN INSERT *"),
      merge(`(SELECT id, price AS p FROM '${csv}')`, "MATCHED THEN UPDATE SET price = p"),
      merge(`'${saved('{"id":1,"p":1e-7}', "in.jsonl")}'`, "MATCHED THEN UPDATE SET price = s.p"),
      merge(`(${await parquet("SELECT 1 AS id, 0.125 AS p")})`, "MATCHED THEN UPDATE SET price = s.p"),
      `UPDATE t SET price = (SELECT max(price) FROM '${csv}')`,
      `INSERT INTO t SELECT * FROM '${csv}' WHERE id = 2`,
      `INSERT INTO t SELECT * FROM read_csv('${csv}') WHERE id = 2`,
      `INSERT OVERWRITE t SELECT id, price, ratio FROM '${csv}'`,
    ])
      await expect(table.run(statement), statement).rejects.toThrow(
        /price is decimal\(9, 2\), and cannot hold (0.125|1e-07)/,
      );
    await table.run(`${merge(`'${csv}'`, "MATCHED THEN UPDATE SET price = t.price * 1.1, ratio = s.ratio")}
      WHEN NOT MATCHED THEN INSERT (id, price) VALUES (s.id, round(s.price, 2))`);
    expect(await table.rows("FROM t ORDER BY id")).toEqual([
      [1, "1.16", 12345.678],
      [2, "0.13", null],
    ]);
    const doubtful = saved("id;price\n1;1.230\n", "in.csv");
    await expect(
      table.run(merge(`'${doubtful}'`, "MATCHED THEN UPDATE SET price = s.price")),
    ).rejects.toThrow("could be 1.230 or 1230");
  });

  test("a file that changes after the preview is not committed", async () => {
    const table = await newTable(`CREATE TABLE t (n INT) USING ${format}`);
    const file = saved("n\n1\n2\n", "in.csv");
    await using plan = await table.plan(`INSERT INTO t SELECT * FROM '${file}'`);
    writeFileSync(file, "n\n7\n8.5\n");
    const before = table.files();
    await expect(plan.apply(work)).rejects.toThrow("in.csv has changed");
    expect(table.files()).toEqual(before);
  });

  test("a file larger than the target is cut into several", async () => {
    const property = format === "delta" ? "delta.targetFileSize" : "write.target-file-size-bytes";
    const lines = Array.from({ length: 30_000 }, (_, n) => `${n},${Math.sin(n)}\n`);
    const table = await newTable(
      `${create} TBLPROPERTIES ('${property}' = '100000') AS ${from(`n,x\n${lines.join("")}`)}`,
    );
    expect(table.files().filter((name) => name.endsWith(".parquet")).length).toBeGreaterThan(1);
    expect(await table.rows("SELECT count(*), count(DISTINCT n), max(n) FROM t")).toEqual([
      ["30000", "30000", "29999"],
    ]);
    expect(await faultsOf(table)).toEqual([]);
  });

  test("a failed or outrun creation leaves none of its files", async () => {
    const location = path.join(temporaryFolder(), "t");
    const refusing = {
      ...localStorage,
      create: (file, bytes) =>
        file.endsWith(".json")
          ? Promise.reject(new TableError({ code: "io", message: "disk full", remedy: "" }))
          : localStorage.create(file, bytes),
    };
    await expect(tableAt(location, refusing).run(`${create} AS SELECT 1 AS a`)).rejects.toThrow("disk full");
    const table = tableAt(location);
    expect(table.files()).toEqual([]);
    await using late = await table.plan(`${create} AS SELECT 1 AS a`);
    await table.run(`${create} AS SELECT 2 AS a`);
    expect((await late.apply(work)).kind).toBe("stale");
    expect(await table.column("SELECT a FROM t")).toEqual([2]);
    expect(
      readdirSync(location, { recursive: true }).filter((name) => name.endsWith(".parquet")),
    ).toHaveLength(1);
  });

  test("an extra column is refused, or merged in the commit that brings its rows", async () => {
    const table = await newTable(`${create} AS SELECT 1 AS id`);
    const source = from("extra,ID\n1.5,2\n");
    await expect(table.run(`INSERT INTO t ${source}`)).rejects.toMatchObject({
      message: expect.stringContaining("no column extra"),
      remedy: expect.stringContaining("merge-schema"),
      offer: { operations: [{ mergeSchema: true }] },
    });
    await using merge = await table.plan(`INSERT INTO t WITH ('merge-schema' = 'true') ${source}`);
    await table.run("INSERT INTO t VALUES (3)");
    expect((await merge.apply(work)).kind).toBe("committed");
    expect(await table.rows("SELECT * FROM t ORDER BY id")).toEqual([
      [1, null],
      [2, "1.5"],
      [3, null],
    ]);
    expect(table.files().filter((name) => name.endsWith(".json"))).toHaveLength(3);
    expect(await faultsOf(table)).toEqual([]);
  });
});
