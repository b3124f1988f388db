import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { readParquetFooter } from "../../../../format/codec/parquet/footer";
import { allFields, typeText } from "../../../../format/model/schema";
import { localStorage } from "../../../../format/storage/local/local";
import { newTable, signal, work } from "../../../support/tables";

const CASES = [
  ["BOOLEAN", "true", true],
  ["INT", "-2147483648", -2147483648],
  ["BIGINT", "9223372036854775807", "9223372036854775807"],
  ["FLOAT", "0.1", 0.1],
  ["DOUBLE", "'-0.0'", -0],
  ["DOUBLE", "'NaN'", "NaN"],
  ["DECIMAL(38, 10)", "-1234567890123456789012345678.0123456789", "-1234567890123456789012345678.0123456789"],
  ["DATE", "DATE '0001-01-01'", "0001-01-01"],
  ["TIME", "'23:59:59.999999'", "23:59:59.999999"],
  ["TIMESTAMP", "TIMESTAMP '2026-03-01 09:00:00.000001+09:00'", "2026-03-01T00:00:00.000001Z"],
  ["TIMESTAMP", "CAST('2026-03-01 09:00:00+09' AS TIMESTAMP)", "2026-03-01T00:00:00.000000Z"],
  ["TIMESTAMP_NTZ", "TIMESTAMP_NTZ '1969-12-31 23:59:59.5'", "1969-12-31T23:59:59.500000"],
  ["STRING", "'it''s 한글 😀/../%2F' || chr(0)", "it's 한글 😀/../%2F\0"],
  ["UUID", "'f79c3e09-677c-4bbd-a479-3f349cb785e7'", "f79c3e09-677c-4bbd-a479-3f349cb785e7"],
  ["BINARY", "X'00ff5c'", "00ff5c"],
  ["FIXED(2)", "X'00ff'", "00ff"],
];

test("every type keeps its value, in a file and as a partition, through compaction", async () => {
  // The last, FIXED, cannot partition a table.
  const columns = CASES.map((_, index) => `c${index}`).slice(0, -1);
  const table = await newTable(`
    CREATE TABLE t (${CASES.map(([type], index) => `c${index} ${type}`)}) PARTITIONED BY (${columns});
    INSERT INTO t VALUES (${CASES.map(([, literal]) => literal)}), (${CASES.map(() => "NULL")})`);
  const expected = [CASES.map(([, , cell]) => cell), CASES.map(() => null)];
  expect(await table.rows("SELECT * FROM t ORDER BY c0")).toEqual(expected);
  expect(await table.rows("SELECT partition.* FROM t.files ORDER BY 1")).toEqual(
    expected.map((row) => row.slice(0, -1)),
  );
  await table.run("ALTER TABLE t SET PARTITION SPEC (); CALL system.rewrite_data_files('t')");
  expect(await table.rows("SELECT * FROM t ORDER BY c0")).toEqual(expected);
});

test("-0 and 0 stay apart when rows are partitioned or sorted by them", async () => {
  const table = await newTable(`
    CREATE TABLE t (id INT, p DOUBLE, s DOUBLE) PARTITIONED BY (p); ALTER TABLE t WRITE ORDERED BY s;
    INSERT INTO t SELECT range, CAST(IF(range % 2 = 0, '0.0', '-0.0') AS DOUBLE), CAST(IF(range % 3 = 0, '0.0', '-0.0') AS DOUBLE) FROM range(600)`);
  expect(await table.rows("SELECT p, s FROM t WHERE id < 4 ORDER BY id")).toEqual([
    [0, 0],
    [-0, -0],
    [0, -0],
    [-0, 0],
  ]);
  expect(await table.column("SELECT record_count FROM t.files")).toEqual(["300", "300"]);
});

test("fixed is written as fixed at every depth, with its field ids", async () => {
  const type = "struct<f: fixed[2], l: list<fixed[1]>, m: map<fixed[1], fixed[2]>>";
  const table = await newTable(
    `CREATE TABLE t (s ${type}); INSERT INTO t VALUES ({'f': X'0102', 'l': [X'03', NULL], 'm': MAP {X'04': X'0506'}}), (NULL)`,
  );
  const { fields } = await readParquetFooter(localStorage, path.join(table.location, table.files()[0]));
  expect(typeText(fields[0].type)).toBe(type);
  expect(allFields(fields).map(({ field }) => field.id)).toEqual([1, 2, 3, 5, 4, 6, 7]);
  expect(await table.column("SELECT s FROM t")).toEqual([
    { f: "0102", l: ["03", null], m: [{ key: "04", value: "0506" }] },
    null,
  ]);
});

test("names that mean something to DuckDB or JavaScript are only names", async () => {
  const table = await newTable(`
    CREATE TABLE t (__proto__ STRUCT<__proto__: INT>, file_row_number INT, file INT, pos INT, rowid INT, c0 INT, "a""; DROP --" INT, \`한 글.x\` INT)
    PARTITIONED BY (\`한 글.x\`, rowid);
    INSERT INTO t VALUES ({'__proto__': 1}, 2, 3, 4, 5, 6, 7, 8); CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))`);
  const page = await table.service.rows(
    { table: table.location, filter: "file = 3 AND c0 = 6 AND `한 글.x` = 8", offset: 0, limit: 5 },
    signal,
  );
  expect(JSON.stringify(page.rows)).toBe('[[{"__proto__":1},2,3,4,5,6,7,8]]');
  expect(page.columns.at(-2).name).toBe('a"; DROP --');
});

test("columns that differ only by case are both kept", async () => {
  const table = await newTable("CREATE TABLE t (a INT, b INT)");
  await table.editMetadata((document) => (document.schemas[0].fields[1].name = "A"));
  await table.run("INSERT INTO t VALUES (1, 2)");
  expect(await table.service.rows({ table: table.location, offset: 0, limit: 5 }, signal)).toMatchObject({
    columns: [{ name: "a" }, { name: "A" }],
    rows: [[1, 2]],
  });
  expect(await table.rows("SELECT * FROM t WHERE a = 1 AND A_1 = 2")).toEqual([[1, 2]]);
});

test("statistics leave out NaN, cover both zeros, and cut long text", async () => {
  const table = await newTable(`CREATE TABLE t (d DOUBLE, f FLOAT, s STRING);
    INSERT INTO t VALUES ('NaN', 0, '${"é".repeat(300)}'), (1, 'Infinity', 'a'), (NULL, 1, NULL)`);
  const [nans, nulls, lower, upper] = (
    await table.rows("SELECT nan_value_counts, null_value_counts, lower_bounds, upper_bounds FROM t.files")
  )[0].map((map) => map.map(({ value }) => value));
  expect([nans, nulls]).toEqual([
    ["1", "0"],
    ["1", "0", "1"],
  ]);
  expect(lower).toEqual(["000000000000f03f", "00000080", "61"]);
  expect(upper).toEqual(["000000000000f03f", "0000807f", Buffer.from(`${"é".repeat(15)}ê`).toString("hex")]);
});

test("what is committed is what was previewed", async () => {
  const table = await newTable("CREATE TABLE t (n INT)");
  await using plan = await table.plan("INSERT INTO t SELECT range FROM range(10000) WHERE random() < 0.5");
  await plan.apply(work);
  expect(await table.rows("SELECT count(*) FROM t")).toEqual(plan.expected.rows);
});

test("a large sorted insert is cut into files that do not overlap", async () => {
  const table = await newTable(`
    CREATE TABLE t (id BIGINT, noise STRING) TBLPROPERTIES ('write.target-file-size-bytes' = '1000000'); ALTER TABLE t WRITE ORDERED BY id;
    INSERT INTO t SELECT (range * 7919) % 300000, md5(range::VARCHAR) FROM range(300000)`);
  expect(
    await table.service.rowCount({ table: table.location, filter: "id = 150001" }, signal),
  ).toMatchObject({ rows: 1, filesRead: 1 });
  expect(Number(await table.value("SELECT count(*) FROM t.files"))).toBeGreaterThan(3);
  expect(await table.rows("SELECT count(DISTINCT id), count(*) FROM t")).toEqual([["300000", "300000"]]);
});

test("a table can be filled from its own past, and an empty query commits nothing", async () => {
  const table = await newTable(
    "CREATE TABLE t (a INT, b STRING); INSERT INTO t VALUES (1, 'x'); ALTER TABLE t CREATE TAG one; INSERT INTO t (b) VALUES ('y')",
  );
  await table.run("INSERT INTO t (b, a) SELECT upper(b), a + 1 FROM t VERSION AS OF 'one'");
  expect(await table.rows("SELECT * FROM t")).toEqual([
    [1, "x"],
    [null, "y"],
    [2, "X"],
  ]);
  expect((await table.run("INSERT INTO t SELECT * FROM t WHERE false")).kind).toBe("unchanged");
});

describe("a value that does not fit names its row and column, and nothing is written", () => {
  let table;
  beforeAll(async () => {
    table = await newTable(
      "CREATE TABLE t (id INT NOT NULL, d DATE, m DECIMAL(4, 2), f FIXED(2), s STRUCT<x: INT NOT NULL>, l ARRAY<INT NOT NULL>, k MAP<STRING, INT NOT NULL>)",
    );
  });

  test.each([
    ["(id) VALUES (1), (NULL)", "Row 2: id is required"],
    ["(d) VALUES ('2026-01-01')", "Row 1: id is required"],
    ["(id) VALUES ('abc')", "id is int, and cannot hold abc"],
    ["(id) VALUES (1.5)", "cannot hold 1.5"],
    ["(id) SELECT 2.5", "cannot hold 2.5"],
    ["(id) SELECT range * 1000000000 FROM range(5)", "Row 4: id is int, and cannot hold 3000000000"],
    ["(id, d) VALUES (1, '2026-02-30')", "d is date, and cannot hold 2026-02-30"],
    ["(id, d) VALUES (1, 'infinity')", "cannot hold infinity"],
    ["(id, m) VALUES (1, 100)", "m is decimal(4, 2), and cannot hold 100"],
    ["(id, f) VALUES (1, X'01')", "f is fixed[2]"],
    ["(id, s) VALUES (1, {'x': NULL})", "s.x is required"],
    ["(id, s) VALUES (1, {'x': 1, 'y': 2})", "s has no field y"],
    ["(id, s) VALUES (1, 5)", "s is struct<x: int>, and cannot hold"],
    ["(id, l) VALUES (1, array(1, NULL))", "l.element is required"],
    ["(id, k) VALUES (1, map('a', NULL))", "k.value is required"],
    ["(id) VALUES (1.00000000000000000001)", "cannot hold"],
    ["(id, d) VALUES (1, '01-02-03')", "cannot hold 01-02-03"],
    ["(id, d) VALUES (1, )", "a comma with no value"],
    ["VALUES (1)", "Row 1 has 1 value, for 7 columns"],
    ["(id) SELECT 1, 2", "The query has 2 values, for 1 column"],
    ["(id, ID) VALUES (1, 1)", "listed twice"],
    ["(nope) VALUES (1)", "no column nope"],
  ])("%s", async (rest, reason) => {
    await expect(table.run(`INSERT INTO t ${rest}`)).rejects.toThrow(reason);
    expect(table.files()).toEqual(["metadata/v1.metadata.json", "metadata/version-hint.text"]);
  });
});

test.each([
  ["FLOAT", "VALUES (1e39)", "cannot hold"],
  ["BOOLEAN", "VALUES (5)", "cannot hold 5"],
  ["BIGINT", "VALUES (9007199254740993.5)", "cannot hold"],
  ["DECIMAL(20, 2)", "SELECT CAST('12345678901234567.89' AS DOUBLE)", "floating-point"],
  ["ARRAY<BIGINT>", "VALUES (array(9007199254740993)), (array(1e0))", "floating-point"],
])("%s does not take %s as another value", async (type, source, reason) => {
  await expect((await newTable(`CREATE TABLE t (x ${type})`)).run(`INSERT INTO t ${source}`)).rejects.toThrow(
    reason,
  );
});

test("a double becomes the decimal that it prints as, and a cast keeps a column's zone", async () => {
  const table = await newTable(`CREATE TABLE t (m DECIMAL(38, 20), a TIMESTAMP, b TIMESTAMP);
    INSERT INTO t SELECT 0.1e0, CAST(timestamp AS TIMESTAMP), timestamp::TIMESTAMP FROM (SELECT '2026-03-01 10:00:00+09:00' AS timestamp)`);
  expect(await table.rows("SELECT * FROM t")).toEqual([
    ["0.10000000000000000000", "2026-03-01T01:00:00.000000Z", "2026-03-01T01:00:00.000000Z"],
  ]);
});

describe.each(["iceberg", "delta"])("in %s", (format) => {
  test("BY NAME and PARTITION say which column each value is for", async () => {
    const table =
      await newTable(`CREATE TABLE t (a INT, p STRING, b STRING) USING ${format} PARTITIONED BY (p);
      INSERT INTO t BY NAME SELECT 'x' AS B, 1 AS a;
      INSERT INTO t PARTITION (p = '007') VALUES (2, 'y');
      INSERT INTO t PARTITION (P = 8) BY NAME SELECT 3 AS a`);
    expect(await table.rows("SELECT * FROM t ORDER BY a")).toEqual([
      [1, null, "x"],
      [2, "007", "y"],
      [3, "8", null],
    ]);
    await expect(table.run("INSERT INTO t PARTITION (p = 'x') (a, p) VALUES (1, 'y')")).rejects.toThrow(
      "twice",
    );
    await expect(table.run("INSERT INTO t BY NAME SELECT 1 AS nope")).rejects.toThrow("no column nope");
  });

  test("only an insert that read the table is spoiled by another", async () => {
    const table = await newTable(`CREATE TABLE t (a INT) USING ${format}; INSERT INTO t VALUES (1)`);
    await using reading = await table.plan("INSERT INTO t SELECT max(a) + 1 FROM t");
    await using blind = await table.plan("INSERT INTO t VALUES (9)");
    await table.run("INSERT INTO t VALUES (2)");
    expect([(await reading.apply(work)).kind, (await blind.apply(work)).kind]).toEqual([
      "stale",
      "committed",
    ]);
  });
});

test("an insert on a branch leaves main as it was", async () => {
  const table = await newTable(`CREATE TABLE t (a INT); INSERT INTO t VALUES (1);
    ALTER TABLE t CREATE BRANCH audit; INSERT INTO t.branch_audit VALUES (2)`);
  expect(await table.column("SELECT a FROM t")).toEqual([1]);
  expect(await table.column("SELECT a FROM t.branch_audit ORDER BY a")).toEqual([1, 2]);
  await expect(table.run("INSERT INTO t.branch_nope VALUES (3)")).rejects.toThrow("no branch nope");
});
