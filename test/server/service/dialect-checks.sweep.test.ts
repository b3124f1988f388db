// Checks, quick fixes and completion in each dialect, judged by what the runner then does.
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { localStorage } from "../../../format/storage/local/local";
import { discoverTables } from "../../../format/tables/discovery";
import { TableService } from "../../../server/service/service";
import { checkScript } from "../../../server/service/sql/check";
import { completeScript } from "../../../server/service/sql/complete";
import { dialectFixes, runnableDialects } from "../../../server/service/sql/dialect-fixes";
import { prepareScript } from "../../../server/service/statements";
import { signal, tableAt, temporaryFolder, work } from "../../support/tables";

const service = new TableService(localStorage);

async function warehouse() {
  const folder = temporaryFolder();
  await tableAt(path.join(folder, "items")).run(
    `CREATE TABLE t (id INT, name STRING, price DECIMAL(9, 2), day DATE, tags ARRAY<STRING>);
     INSERT INTO t VALUES (1, 'id', 1.75, DATE '2026-03-01', array('a', 'b')), (2, NULL, 2.25, NULL, array('b', 'a'))`,
  );
  return { folder, tables: await discoverTables(localStorage, [folder], signal) };
}

let scope;
beforeAll(async () => (scope = await warehouse()));

/** Runs a script, and returns the rows of its last query. Its changes are applied only if `applies`. */
async function run(within, script, applies = false) {
  let rows;
  for (const statement of await prepareScript(service, within, script)) {
    const result = await statement.run(work);
    if (result.kind === "rows") rows = result.rows;
    if (result.kind === "change")
      await (applies ? service.plans.apply(result.planId, work) : service.plans.discard(result.planId));
  }
  return rows;
}

const spliced = (script, changes) =>
  changes
    .toSorted((left, right) => right.span.start - left.span.start)
    .reduce((text, { span, text: own }) => text.slice(0, span.start) + own + text.slice(span.end), script);

const FIRST = (order) =>
  `SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY 1, name = name OR true ORDER BY ${order}) AS n FROM items) WHERE n = 1`;

describe("what is marked is what the runner refuses", () => {
  // «…» marks each place that must be found, and no other may be.
  test.each([
    [undefined, "UPDATE items SET id = 1 + «CAST(price AS /* whole */ INT)»", "sql-two-meanings"],
    [undefined, "DELETE FROM items WHERE tags IS NOT NULL AND «tags[1]» = 'a'", "sql-two-meanings"],
    [undefined, `DELETE FROM items WHERE name = «"id"»`, "sql-two-meanings"],
    [undefined, "INSERT INTO items (id, name) VALUES (3, 'a'), (4, «'a\\tb'»)", "sql-two-meanings"],
    [undefined, `DELETE FROM items WHERE id IN (${FIRST("«name»")})`, "sql-two-meanings"],
    [undefined, "CREATE TABLE fresh AS SELECT «tags[1]» AS tag FROM items", "sql-two-meanings"],
    [
      undefined,
      "MERGE INTO items i USING items s ON i.id = s.id WHEN MATCHED THEN UPDATE SET name = «s.tags[1]»",
      "sql-two-meanings",
    ],
    [undefined, `CALL system.rewrite_data_files('items', where => «'name = "id"'»)`, "sql-two-meanings"],
    [
      undefined,
      "CREATE TEMP VIEW v AS SELECT tags[1] AS a FROM items; «INSERT INTO items (name) SELECT a FROM v»",
      "sql-two-meanings",
    ],
    [undefined, `SELECT "name", tags[1], CAST(price AS INT), 'a\\tb' FROM items ORDER BY name`],
    [undefined, "SELECT nvl(name, 'x') FROM items WHERE name <=> 'a'"],
    [undefined, "UPDATE items SET name = nvl(name, 'x'), tags = [x FOR x IN tags] WHERE _pos = 0"],
    [
      undefined,
      "MERGE INTO items USING (SELECT i FROM range(2) r(i) USING SAMPLE 2) s ON id <=> s.i WHEN MATCHED THEN DELETE",
    ],
    [undefined, "INSERT INTO items (id, day) VALUES (DEFAULT, '2026-03-01'), (5, DATE '2026-03-02')"],
    [
      undefined,
      "SET dialect = 'duckdb'; DELETE FROM items WHERE tags[1] = 'z'; RESET dialect; DELETE FROM items WHERE «tags[1]» = 'z'",
      "sql-two-meanings",
    ],
    ["duckdb", `DELETE FROM items WHERE "name" = tags[1]`],
    ["duckdb", "«DELETE FROM items WHERE id»", "sql-illegal"],
    ["duckdb", "«UPDATE items SET id = max(id)»", "sql-illegal"],
    ["duckdb", "SELECT «nvl»(name, 'x') FROM items", "sql-unknown-name"],
    [
      "spark",
      `UPDATE items SET name = "it's", id = CAST(price AS INT) WHERE name <=> 'it\\'s' OR tags[0] = r'\\'`,
    ],
    [
      "spark",
      "WITH a AS (SELECT * FROM items VERSION AS OF 'main') SELECT x FROM a LATERAL VIEW explode(tags) e AS x",
    ],
    ["spark", "SELECT id FROM «itmes»", "sql-unknown-name"],
    ["spark", "SELECT id, «nme» FROM items", "sql-unknown-name"],
    ["spark", "DELETE FROM items WHERE «list_contains»(tags, 'a')", "sql-unknown-name"],
    ["spark", "SELECT id, «[»1, 2] FROM items", "sql-syntax"],
    ["spark", "UPDATE items SET id = 1 WHERE id = 2 «3»", "sql-syntax"],
    ["spark", "SELECT id, «reflect('a', 'b')» FROM items", "sql-illegal"],
    ["spark", "SELECT 1 FROM items WHERE id > 0 AND «tags = 1»", "sql-illegal"],
    ["spark", "«INSERT INTO items (day) VALUES ('2026-03-01')»", "sql-illegal"],
    ["spark", "«UPDATE items SET day = '2026-03-01'»", "sql-illegal"],
  ])("%s: %s", async (dialect, marked, code = undefined) => {
    const script = marked.replace(/[«»]/g, "");
    const problems = await checkScript(service, { ...scope, dialect, script }, work);
    const marks = problems.map(({ span }) => ({ span, text: `«${script.slice(span.start, span.end)}»` }));
    expect(spliced(script, marks), JSON.stringify(problems)).toBe(marked);
    expect(problems[0]?.code).toBe(code);
    const refusal = await run({ ...scope, dialect }, script).then(
      () => undefined,
      (error) => error.message,
    );
    expect(refusal !== undefined, refusal).toBe(code !== undefined);
  });
});

describe("quick fixes", () => {
  async function fixesOf(script) {
    const [problem] = await checkScript(service, { ...scope, script }, work);
    const fixes = await dialectFixes(service, { ...scope, script, offset: problem.span.start }, work);
    return fixes.map(({ title, changes }) => [title, spliced(script, changes)]);
  }

  test.each([
    ["UPDATE items SET id = CAST(price AS INT) + 10", /^Use Spark's meaning/, /^Use DuckDB's meaning/],
    ["DELETE FROM items WHERE tags[1] = 'a'", /^Use Spark's meaning/, /^Use DuckDB's meaning/],
    [`UPDATE items SET name = "id"`, /^Use the text 'id'/, /^Use the column `id`/],
    ["UPDATE items SET name = 'a\\tb'", /as an escape/, /^Keep the backslash/],
    ["UPDATE items SET name = 'it''s\\\\'", /as an escape/, /^Keep the backslash/],
    [`DELETE FROM items WHERE id IN (${FIRST("name")})`, /^Sort nulls first/, /^Sort nulls last/],
  ])("each gives its dialect's rows, and leaves the next statement alone: %s", async (change, ...titles) => {
    // The query gives other values as Spark's, and has a function that DuckDB lacks.
    const query = `SELECT id, nvl("name", '-'), tags[1] FROM items ORDER BY id`;
    const fixes = await fixesOf(`${change};\n${query}`);
    expect(fixes.map(([title]) => title)).toEqual(titles.map((title) => expect.stringMatching(title)));
    const results = [];
    for (const [at, dialect] of ["spark", "duckdb"].entries()) {
      const expected = await warehouse();
      await run({ ...expected, dialect }, change, true);
      results.push(await run(await warehouse(), fixes[at][1], true));
      expect(results[at]).toEqual(await run(expected, query));
    }
    expect(results[0]).not.toEqual(results[1]);
  });

  test("SET and RESET keep the indent, the line ends and the statement's comment", async () => {
    const [[, fixed]] = await fixesOf("  DELETE FROM items\r\n  WHERE tags[1] = 'a'; -- why\r\n");
    expect(fixed).toBe(
      "  SET dialect = 'spark';\r\n  DELETE FROM items\r\n  WHERE tags[1] = 'a'; -- why\r\n  RESET dialect;\r\n",
    );
    const [[, last]] = await fixesOf("DELETE FROM items WHERE tags[1] = 'a' -- why");
    expect(last).toBe(
      "SET dialect = 'spark';\nDELETE FROM items WHERE tags[1] = 'a';\nRESET dialect; -- why",
    );
  });

  test("a reading that cannot run is not offered", async () => {
    const change = `DELETE FROM items WHERE name = "open"`;
    expect(await fixesOf(change)).toEqual([
      ["Use the text 'open', as Spark does", "DELETE FROM items WHERE name = 'open'"],
    ]);
    expect(await runnableDialects(service, scope, change, work)).toEqual(["spark"]);
    const table = scope.tables[0].location;
    expect(
      await runnableDialects(service, { table }, { kind: "delete", where: `name = "open"` }, work),
    ).toEqual(["spark"]);
    expect(
      await runnableDialects(service, { table }, { kind: "delete", where: "tags[1] = 'a'" }, work),
    ).toEqual(["spark", "duckdb"]);
  });

  test("a mistake in both readings does not take the fixes away, and a view's construct has none", async () => {
    expect(await fixesOf("UPDATE items SET name = tags[1], id = idd")).toHaveLength(2);
    expect(
      await fixesOf(
        "CREATE TEMP VIEW v AS SELECT tags[1] AS a FROM items; INSERT INTO items (name) SELECT a FROM v",
      ),
    ).toEqual([]);
  });

  test("two constructs are decided one after the other", async () => {
    const [, [, once]] = await fixesOf(`DELETE FROM items WHERE "name" = "open"`);
    expect((await fixesOf(once)).map(([, text]) => text)).toEqual([
      "DELETE FROM items WHERE `name` = 'open'",
    ]);
  });
});

test.each([
  ["spark", "", ["nvl", "coalesce"], ["list_contains", "and", "<=>"]],
  ["spark", "SET dialect = 'duckdb'; ", ["list_contains", "lower"], ["nvl"]],
  [undefined, "", ["nvl", "list_contains"], []],
])("completion offers the functions of the dialect in force: %s %s", async (dialect, before, some, never) => {
  const script = `${before}SELECT `;
  await checkScript(service, { ...scope, script }, work);
  const { items } = await completeScript(
    service,
    { ...scope, dialect, script, offset: script.length },
    signal,
  );
  const names = items.filter(({ kind }) => kind === "function").map(({ text }) => text);
  expect(names).toEqual(expect.arrayContaining(some));
  expect(names.filter((name) => never.includes(name))).toEqual([]);
});
