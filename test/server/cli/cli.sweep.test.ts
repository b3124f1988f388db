import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { lakescope } from "../../support/bundles";
import { newTable, tableAt, temporaryFolder } from "../../support/tables";

describe("sql", () => {
  test("prints a line of JSON for each statement", async () => {
    const script = `-- A comment comes first.
      CREATE TABLE t (id BIGINT, f FIXED(1), d DOUBLE); INSERT INTO t VALUES (9007199254740993, X'ff', '-0.0'); SELECT * FROM t`;
    const { status, lines } = await lakescope(["sql", "new/t", script, "--json"], { cwd: temporaryFolder() });
    expect(status).toBe(0);
    expect(lines()).toEqual([
      expect.objectContaining({
        columns: [],
        rows: [],
        applied: true,
        summary: expect.stringContaining("Create an Iceberg v2 table"),
      }),
      expect.objectContaining({ columns: ["num_inserted_rows"], rows: [["1"]], applied: true }),
      { columns: ["id", "f", "d"], rows: [["9007199254740993", "ff", -0]] },
    ]);
  });

  test("an option's value may follow an equals sign, and hold spaces", async () => {
    const { location } = await newTable("CREATE TABLE t (id INT)");
    const file = path.join(temporaryFolder(), "my rows.csv");
    const { stderr } = await lakescope(["sql", location, "SELECT 7 AS id", `--output=${file}`]);
    expect(stderr).toBe("");
    expect(readFileSync(file, "utf8")).toMatch(/^id\s+7\s*$/);
  });

  test("a remedy names a page of the manual by a path that works from any folder", async () => {
    const { stderr } = await lakescope(["sql", "t", "DROP SEQUENCE s"], { cwd: temporaryFolder() });
    expect(/^(.*sql\.md) lists/m.exec(stderr)?.[1]).toBe(
      path.join(import.meta.dirname, "../../../docs/sql.md"),
    );
  });

  test("aligns tables for people, and keeps a table's text from acting on the terminal", async () => {
    const table = await newTable(
      "CREATE TABLE t (name STRING, n INT); INSERT INTO t VALUES ('서울', 5), (chr(27) || '[2J', 100), (NULL, NULL)",
    );
    const { stdout } = await lakescope(["sql", table.location, "-"], { input: "SELECT * FROM t" });
    expect(stdout.split("\n")).toEqual([
      "name          n",
      "---------  ----",
      "서울          5",
      "\\u001b[2J   100",
      "NULL       NULL",
      "(3 rows)",
      "",
    ]);
  });

  test("a dry run gives the change in Spark SQL, where a quoted name is no text", async () => {
    const { location } = await newTable(
      "CREATE TABLE t (status STRING) USING delta; INSERT INTO t VALUES ('a')",
    );
    const { lines } = await lakescope([
      "sql",
      location,
      `DELETE FROM t WHERE "status" <> 'keep'`,
      "--dialect",
      "duckdb",
      "--dry-run",
      "--json",
    ]);
    expect(lines()[0].sparkSql).toMatch(/^DELETE FROM delta\.`.*WHERE \(?`?status`? (<>|!=) 'keep'/s);
  });

  test("a dry run prints its figures and rows, and says what it leaves out", async () => {
    const { location } = await newTable(
      "CREATE TABLE t (id INT, n INT) USING delta; INSERT INTO t SELECT range, 0 FROM range(12)",
    );
    const script = `MERGE INTO t USING (SELECT range AS id FROM range(13)) s ON t.id = s.id WHEN MATCHED AND s.id = 0 THEN DELETE
      WHEN MATCHED THEN UPDATE SET n = 5 WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id); ALTER TABLE t ADD COLUMN x INT`;
    const { stdout } = await lakescope(["sql", location, script, "--dry-run"]);
    expect(stdout).toMatch(/^ {2}Rows: 12 → 12\n {2}Data files: 1 → about 1$/m);
    expect(stdout).toContain("  ~   8  0 → 5\n  -   0      0\n  +  12   NULL\n  … and 3 more\n");
    expect(stdout).toMatch(/Columns:[^]*\n {2}\+ {2}x +int/);

    const [merge, alter] = (await lakescope(["sql", location, script, "--dry-run", "--json"])).lines();
    expect(merge.figures[0]).toEqual({ name: "Rows", before: 12, after: 12 });
    expect(merge.changes).toMatchObject({ updated: 11, deleted: 1, inserted: 1, truncated: true });
    expect(merge.changes.rows.slice(0, 2)).toEqual([
      ["update_preimage", 1, 0],
      ["update_postimage", 1, 5],
    ]);
    expect(alter.comparisons[0].rows.map(([change]) => change)).toEqual([null, null, "insert"]);
  });

  test("a dry run writes nothing", async () => {
    const table = await newTable("CREATE TABLE t (id INT)");
    const files = table.files();
    const { status, lines } = await lakescope([
      "sql",
      table.location,
      "INSERT INTO t VALUES (1), (2); ALTER TABLE t ADD COLUMN x INT",
      "--dry-run",
      "--json",
    ]);
    expect([status, table.files()]).toEqual([0, files]);
    expect(lines()).toMatchObject([
      { applied: false, summary: "Insert 2 rows." },
      { applied: false, summary: "Add the column x (int)." },
    ]);
  });

  test.each([
    [
      "a refusal",
      ["ALTER TABLE t DROP COLUMN nope"],
      2,
      /^lakescope: The table has no column nope\.\nIt has id\.\n$/,
      "0",
    ],
    [
      "a slip in a later statement",
      ["INSERT INTO t VALUES (1); ALTER TABLE"],
      2,
      /^lakescope: Expected a table/,
      "0",
    ],
    [
      "a failure after a commit",
      ["INSERT INTO t VALUES (1); INSERT INTO t VALUES ('x'); INSERT INTO t VALUES (3)"],
      4,
      /^lakescope: Statement 2 of 3 \(INSERT INTO t VALUES \('x'\)\) failed\. .*\n.*Before it, statement 1 was committed\. The statement after it was skipped\.\n$/,
      "1",
    ],
    ["a mistyped option", ["INSERT INTO t VALUES (1)", "--dryrun"], 2, /^lakescope: .*--dryrun/, "0"],
    ["a missing argument", [], 2, /^lakescope: missing required argument/, "0"],
  ])("%s has its own exit status", async (_, args, expectedStatus, message, rows) => {
    const table = await newTable("CREATE TABLE t (id INT)");
    const { status, stderr } = await lakescope(["sql", table.location, ...args]);
    expect({ status, stderr }).toEqual({ status: expectedStatus, stderr: expect.stringMatching(message) });
    expect(await table.value("SELECT count(*) FROM t")).toBe(rows);
  });

  test("a commit that the disk does not confirm exits with 3", async () => {
    const table = await newTable("CREATE TABLE t (id INT)");
    const fault = path.join(temporaryFolder(), "fault.cjs");
    writeFileSync(
      fault,
      `require("node:fs/promises").link = () => Promise.reject(Object.assign(new Error("I/O error"), { code: "EIO" }));`,
    );
    const { status, stderr } = await lakescope(["sql", table.location, "ALTER TABLE t ADD COLUMN x INT"], {
      nodeArgs: ["--require", fault],
    });
    expect({ status, stderr }).toEqual({
      status: 3,
      stderr: expect.stringContaining("It is not known whether"),
    });
  });

  test("a folder with no table is named", async () => {
    const folder = temporaryFolder();
    expect(await lakescope(["sql", folder, "SELECT 1"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`no table at ${folder}.`),
    });
  });

  test("four processes appending at once lose nothing", async () => {
    const table = await newTable("CREATE TABLE t (writer INT, n INT) PARTITIONED BY (bucket(2, n))");
    const script = (writer) =>
      Array.from({ length: 12 }, (_, n) => `INSERT INTO t VALUES (${writer}, ${n})`).join(";");
    const results = await Promise.all(
      [0, 1, 2, 3].map((writer) => lakescope(["sql", table.location, script(writer)])),
    );
    expect(results.map(({ status, stderr }) => [status, stderr])).toEqual(Array(4).fill([0, ""]));

    expect(await table.rows("SELECT count(*), count(DISTINCT (writer, n)) FROM t")).toEqual([["48", "48"]]);
    const writers = await table.column("SELECT writer FROM t");
    expect(
      writers.filter((writer, index) => writer !== writers[index - 1]).length,
      "the writers took turns",
    ).toBeGreaterThan(4);
    expect(table.files().filter((file) => /\.(parquet|avro|tmp)$/.test(file))).toHaveLength(48 * 3);
    expect(readFileSync(path.join(table.location, "metadata/version-hint.text"), "utf8")).toBe("49");
  });
});

test("list finds the tables under a folder", async () => {
  const cwd = temporaryFolder();
  await tableAt(path.join(cwd, "lake", "hr", "pay")).run("CREATE TABLE t (id INT) USING delta");
  await tableAt(path.join(cwd, "lake", "visits")).run("CREATE TABLE t (id INT)");
  const { stdout } = await lakescope(["list", "lake"], { cwd });
  expect(stdout).toMatch(/^lake.hr.pay +delta table *\nlake.visits +iceberg table *\n$/m);
  const { lines } = await lakescope(["list", path.join("lake", "hr"), "--json"], { cwd });
  expect(lines()[0].tables).toEqual([
    { name: "pay", format: "delta", location: expect.stringMatching(/hr\/pay$/) },
  ]);
});

describe("demo and lint", () => {
  const folder = path.join(temporaryFolder(), "warehouse");
  beforeAll(async () => expect((await lakescope(["demo", folder])).status).toBe(0));

  test("the demo has history, evolution and files to compact, and is never written over", async () => {
    const orders = tableAt(path.join(folder, "sales/orders"));
    expect(await orders.rows("SELECT count(*), count(DISTINCT order_id), count(channel) FROM t")).toEqual([
      ["3340", "3340", "1340"],
    ]);
    await using plan = await orders.plan("CALL system.rewrite_data_files('t')");
    expect(plan.preview.summary).toMatch(/^Rewrite 10 of 12 data files/);
    expect(await lakescope(["demo", folder])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("not an empty folder"),
    });
  });

  test("a folder's tables are clean, and its broken file is not", async () => {
    expect(await lakescope(["lint", path.join(folder, "sales")])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(
        /^.* info: .*\[maintenance-due\]\n0 errors and 0 warnings in 2 tables.\n$/,
      ),
    });
    const { status, lines } = await lakescope(["lint", folder, "--json"]);
    const [{ findings }] = lines();
    const broken = path.join(folder, "broken/orders.metadata.json");
    expect([status, findings.map(({ rule }) => rule)]).toEqual([
      1,
      ["maintenance-due", "id-counter-low", "property-invalid", "ref-invalid"],
    ]);
    expect(findings[1]).toEqual({
      rule: "id-counter-low",
      severity: "error",
      path: broken,
      line: 7,
      column: 21,
      endLine: 7,
      endColumn: 22,
      message: expect.any(String),
    });
  });

  test.each([
    ["gzipped", (text) => gzipSync(text), "id-counter-low"],
    ["saved as UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le"), "id-counter-low"],
    ["with a byte-order mark and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`, "id-counter-low"],
    ["gzipped and cut short", (text) => gzipSync(text).subarray(0, 100), "json-invalid"],
  ])("a file %s is checked", async (_, save, rule) => {
    const file = path.join(temporaryFolder(), "copy.json");
    writeFileSync(file, save(readFileSync(path.join(folder, "broken/orders.metadata.json"), "utf8")));
    expect(await lakescope(["lint", file])).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(new RegExp(`^.*copy\\.json:\\d+:\\d+: error: .*\\[${rule}\\]\n`)),
    });
  });

  test("a Delta table is clean", async () => {
    const { status, lines } = await lakescope(["lint", path.join(folder, "hr"), "--json"]);
    expect([status, lines()]).toEqual([0, [{ findings: [] }]]);
  });

  test("a path with nothing to check is a failure, not a pass", async () => {
    expect((await lakescope(["lint", path.join(folder, "slaes")])).status).toBe(2);
  });

  test("linting and changing metadata do not load DuckDB", async () => {
    const probe = path.join(temporaryFolder(), "probe.cjs");
    writeFileSync(
      probe,
      `process.on("exit", () => console.error(Object.keys(require.cache).some((name) => name.endsWith("duckdb.node"))));`,
    );
    const loads = async (...args) =>
      (await lakescope(args, { nodeArgs: ["--require", probe] })).stderr.trim();
    const customers = path.join(folder, "sales/customers");
    expect(await loads("lint", folder)).toBe("false");
    expect(
      await loads("sql", path.join(folder, "hr/salaries"), "ALTER TABLE t ADD COLUMN x INT", "--dry-run"),
    ).toBe("false");
    expect(await loads("sql", customers, "ALTER TABLE t ADD COLUMN x INT", "--dry-run")).toBe("false");
    expect(await loads("sql", customers, "SELECT 1")).toBe("true");
  });
});
