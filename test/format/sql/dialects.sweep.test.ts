// Which dialect reads a statement. Spark judges the translator's answers in test/interop/dialect.test.ts.
import { rmSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { lastRows, runScript } from "../../support/scripts";
import { newTable } from "../../support/tables";

const SETUP = `CREATE TABLE t (id INT NOT NULL, name STRING, n INT, amt DECIMAL(10, 2), d DATE, tags ARRAY<STRING>, items ARRAY<STRUCT<price: INT>>);
  INSERT INTO t VALUES (1, 'ada', 7, 99.99, '2026-03-01', array('a', 'b'), array(named_struct('price', 5))),
    (2, 'Straße', 0, 0.5, '2026-01-31', array('b', 'a'), NULL), (3, NULL, NULL, NULL, NULL, NULL, NULL)`;

let table;
beforeAll(async () => {
  table = await newTable(SETUP);
});

const inDialect = (dialect, sql) => (dialect === undefined ? sql : `SET dialect = ${dialect}; ${sql}`);
const valuesOf = async (dialect, sql) =>
  (await lastRows(table, inDialect(dialect, sql))).map(([value]) => value);
const preview = (dialect, sql) => runScript(table, inDialect(dialect, sql), { dryRun: true });

describe("a query", () => {
  test.each([
    ["SELECT tags[1] FROM t WHERE id = 1", ["b"], ["a"]],
    ['SELECT "name" FROM t WHERE id = 1', ["name"], ["ada"]],
    ["SELECT CAST(amt AS INT) FROM t WHERE id = 1", [99], [100]],
    ["SELECT id FROM t ORDER BY n", [3, 2, 1], [2, 1, 3]],
    ["SELECT col1 FROM (VALUES (1, 2))", [1], [2]],
  ])("%s is Spark's only as spark", async (sql, inSpark, inDuckDb) => {
    expect(await valuesOf("spark", sql)).toEqual(inSpark);
    expect(await valuesOf("duckdb", sql)).toEqual(inDuckDb);
    expect(await valuesOf(undefined, sql)).toEqual(inDuckDb);
  });

  test.each([
    ["SELECT nvl(tags[1], 'none') FROM t ORDER BY n", ["b", "a", "none"]],
    ["SELECT id FROM t WHERE name <=> NULL OR name RLIKE '^a' ORDER BY id", [1, 3]],
    ["SELECT tag FROM t LATERAL VIEW explode(tags) e AS tag WHERE id // 2 = 1 ORDER BY 1", ["a", "b"]],
    ["SELECT list_sum([n, size(tags)])::INT FROM t WHERE date_sub(d, 1) = DATE '2026-02-28'", [9]],
    ["SELECT nvl(sum(n), 0)::INT FROM t", [7]],
    ["SELECT day(date_sub(d, day(d) - 1))::INT FROM t WHERE id = 2", [1]],
    ["SELECT nvl(year(d), 0) FROM t GROUP BY year(d) ORDER BY 1", [0, 2026]],
    ["SELECT unix_seconds(TIMESTAMP '1970-01-01 00:01:00')::INT", [60]],
    ["SELECT items.price FROM t WHERE id = 1", [[5]]],
    ["SELECT max(id)::INT FROM range(3)", [2]],
    ["SELECT year(to_timestamp('2026-03-01 10:00:00'))::INT", [2026]],
    ["SELECT day(date_trunc('MM', d))::INT FROM t WHERE id = 2", [1]],
  ])("%s has DuckDB's meaning and Spark's additions, only with no dialect", async (sql, expected) => {
    expect(await valuesOf(undefined, sql)).toEqual(expected);
    await expect(valuesOf("duckdb", sql)).rejects.toThrow();
  });

  test.each([
    "SELECT name:id FROM t",
    "SELECT id, name: n FROM t USING SAMPLE 5",
    "SELECT x:y FROM (SELECT 1 AS x, 2 AS y) ORDER BY ALL DESC LIMIT 10%",
  ])("%s does not take a column for an alias", async (sql) => {
    await expect(valuesOf(undefined, sql)).rejects.toThrow(/not a variant|an alias in DuckDB/);
  });

  test("a prefix that is no column is still an alias", async () => {
    expect(
      await valuesOf(
        undefined,
        "SELECT next: id + 1, list_transform([1], lambda n: n), {id: 1} FROM t WHERE id = 1",
      ),
    ).toEqual([2]);
  });

  test.each(["spark", "duckdb", undefined])("may sort what it has limited, as %s", async (dialect) => {
    expect(await valuesOf(dialect, "(SELECT id FROM t ORDER BY id DESC LIMIT 2) ORDER BY id")).toEqual([
      2, 3,
    ]);
  });

  test.each([
    ["spark", "SELECT reflect('a', 'b')", "unsupported", /the function reflect/],
    ["spark", "SELECT * FROM t PIVOT (count(*) FOR (id, n) IN ((1, 2)))", "unsupported", /PIVOT/],
    ["spark", "SELECT 'all' AS k, count(*) FROM t GROUP BY ROLLUP (k)", "unsupported", /constant in ROLLUP/],
    ["spark", "SELECT id FROM t SORT BY n LIMIT 1", "unsupported", /after SORT BY/],
    ["spark", "SELECT IDENTIFIER('id') FROM t", "unsupported", /IDENTIFIER/],
    ["spark", "SELECT '${day}'", "unsupported", /a variable/],
    ["spark", "SELECT nmae FROM t", "invalid", /"nmae" was not found.*name/],
    ["spark", "SELECT coalese(n, 1) FROM t", "invalid", /Did you mean coalesce/],
    ["spark", "SELECT 10 / n FROM t", "invalid", /by zero/],
    [undefined, "SELECT xpath_int('a', 'b')", "unsupported", /the function xpath_int/],
    [undefined, "SELECT nvl(nmae, 'a') FROM t", "invalid", /"nmae" was not found/],
    [undefined, "SELECT nvl(name, 'a') FROM t USING SAMPLE 1", "invalid", /nvl is Spark's/],
    ["duckdb", "SELECT size(tags) FROM t", "invalid", /size does not exist\. (?!Did you mean)/],
  ])("as %s, %s is refused with its cause", async (dialect, sql, code, text) => {
    const error = await valuesOf(dialect, sql).catch((thrown) => thrown);
    expect(error.code).toBe(code);
    expect(`${error.message} ${error.remedy}`).toMatch(text);
  });
});

describe("a change with no dialect", () => {
  test.each([
    'DELETE FROM t WHERE name = "ada"',
    String.raw`UPDATE t SET name = 'a\tb'`,
    "DELETE FROM t WHERE tags[1] = 'a' AND id // 2 = 0",
    "UPDATE t SET n = CAST(amt AS INT) WHERE false",
    "UPDATE t SET n = 1 | 2 & id",
    "UPDATE t SET name = upper(name)",
    "INSERT INTO t (id, name) VALUES (4, '${user}')",
    "UPDATE t SET name = n * 1e10",
    "INSERT INTO t (id, name) VALUES (4, TIMESTAMP '2026-03-01 10:00:00+09:00')",
    "INSERT INTO t (id) SELECT id FROM t ORDER BY n LIMIT 1",
    "INSERT INTO t (id) SELECT row_number() OVER (ORDER BY n) FROM t",
    "INSERT INTO t (id) SELECT col1 FROM (VALUES (1, 2))",
    "INSERT INTO t (id, n) SELECT * FROM (SELECT 1 AS a, 2 AS k) JOIN (SELECT 2 AS k) USING (k)",
    "DELETE FROM t WHERE id = (SELECT max(id) FROM range(2))",
    "MERGE INTO t USING (VALUES (1, 2)) s ON t.id = s.col1 WHEN MATCHED THEN DELETE",
    "INSERT INTO t REPLACE WHERE tags[1] = 'a' SELECT * FROM t WHERE false",
    "CALL system.rewrite_data_files('t', where => 'name = \"ada\"')",
  ])("%s has two meanings", async (sql) => {
    await expect(preview(undefined, sql)).rejects.toMatchObject({
      message: expect.stringContaining("two meanings"),
      remedy: expect.stringContaining("SET dialect"),
    });
  });

  test.each([
    "UPDATE t SET name = upper(name), n = n + 1 WHERE id = 1",
    "UPDATE t SET n = CAST(id AS BIGINT), amt = amt * 0.5 WHERE d >= '2026-02-01' OR name LIKE 'S%'",
    "UPDATE t SET n = 14 / n WHERE n <> 0",
    "UPDATE t SET name = substr(uuid()::VARCHAR, 1, 8), n = floor(random() * 10)",
    "UPDATE t SET n = nvl(n, 0) + size(tags), tags = ['x'] WHERE id // 2 = 0",
    "INSERT INTO t (id) SELECT row_number() OVER (ORDER BY id, n DESC, d NULLS LAST) FROM t ORDER BY n",
    "INSERT INTO t (id, name) SELECT count(*), lower(name) || '!' FROM t GROUP BY lower(name)",
    "DELETE FROM t WHERE id IN (SELECT unnest(range(1, 3))) OR array_contains([NULL, 'x'], name)",
    "DELETE FROM t WHERE id = ANY (SELECT 1)",
  ])("%s has one", async (sql) => {
    const [shown] = await preview(undefined, sql);
    expect(shown.changesTable).toBe(true);
  });
});

describe.each(["iceberg", "delta"])("pruning in %s", (format) => {
  let lake;
  beforeAll(async () => {
    lake =
      await newTable(`CREATE TABLE t (id INT, d DATE, ts TIMESTAMP, s STRING, amt DECIMAL(9, 2), st STRUCT<a: INT>) USING ${format};
      INSERT INTO t VALUES (1, DATE '2020-01-01', TIMESTAMP '2020-01-01 00:00:00', 'old', 1, named_struct('a', 1))`);
    // A statement that reads the first file then fails.
    const [old] = lake.files().filter((name) => name.endsWith(".parquet"));
    await lake.run(
      "INSERT INTO t VALUES (9, DATE '2999-01-01', TIMESTAMP '2999-01-01 00:00:00', 'young', 9, named_struct('a', 9))",
    );
    rmSync(path.join(lake.location, old));
  });

  const CONDITIONS = [
    "id = '9'",
    "id IN (8, 9L) AND upper(s) <> 'x'",
    "NOT id BETWEEN 0 AND 2 + 3",
    "amt > 1.5",
    "st.a >= 9",
    "startswith(s, 'y')",
    "d > '2026-03-01'",
    "d >= date_sub(current_date(), 7)",
    "d > to_date('01/03/2026', 'dd/MM/yyyy')",
    "ts > current_timestamp() - INTERVAL 7 DAYS",
    "ts > TIMESTAMP '2026-03-01 10:00:00+09:00'",
    "ts >= date_trunc('MONTH', now())",
    "s LIKE 'you%' OR s = 'z' || 'z'",
    "startswith(s, 'you')",
  ];
  test.each(
    CONDITIONS.flatMap((condition) => [
      [condition, "spark"],
      [condition, undefined],
    ]),
  )("%s, as %s", async (condition, dialect) => {
    expect(await lastRows(lake, inDialect(dialect, `SELECT id FROM t WHERE ${condition}`))).toEqual([[9]]);
    const results = await runScript(lake, inDialect(dialect, `DELETE FROM t WHERE ${condition}`), {
      dryRun: true,
    });
    expect(results.at(-1).summary).toMatch(/1 row/);
  });

  test("a condition that cannot prune reads the missing file", async () => {
    await expect(lastRows(lake, "SET dialect = spark; SELECT id FROM t WHERE id + 0 = 9")).rejects.toThrow();
  });
});
