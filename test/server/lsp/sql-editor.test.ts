import { writeFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { startLspEditor, uriOf } from "../../support/lsp-editor";
import { tableAt, temporaryFolder } from "../../support/tables";

const SCRIPT =
  "SELECT nme FROM people;\nALTER TABLE orders oops;\nSELECT 'open;\nDELETE FROM orders WHERE id = 1;\n";
let folder, uri, tables;

beforeAll(async () => {
  folder = temporaryFolder();
  uri = uriOf(path.join(folder, "fix.lake.sql"));
  tables = ["orders", "people"].map((name) => ({ name, location: path.join(folder, name) }));
  await tableAt(tables[0].location).run("CREATE TABLE t (id INT); INSERT INTO t VALUES (1), (2)");
  await tableAt(tables[1].location).run(
    "CREATE TABLE t (id INT, name STRING) USING delta; INSERT INTO t VALUES (2, 'b')",
  );
});

async function opened(options) {
  const editor = await startLspEditor(options);
  editor.connection.onRequest("lakescope/listed", () => tables);
  await editor.open(uri, SCRIPT, "sql");
  const ask = (method, params = {}) =>
    editor.connection.sendRequest(method, { textDocument: { uri }, ...params });
  const run = (statement) => ask("lakescope/statement", { tables, folder, statement, limit: 10 });
  return { ...editor, ask, run };
}

test("any editor gets diagnostics and completion, for the tables beside the file", async () => {
  const editor = await opened({});
  const [first] = await editor.expectCodes(uri, ["sql-unknown-name", "sql-syntax", "sql-syntax"]);
  expect(first.range).toEqual({ start: { line: 0, character: 7 }, end: { line: 0, character: 10 } });
  const items = await editor.ask("textDocument/completion", { position: { line: 0, character: 8 } });
  expect(items[1]).toMatchObject({ label: "name", textEdit: { range: first.range, newText: "name" } });
  expect(await editor.ask("textDocument/codeLens")).toEqual([]);
  await editor.edit(uri, 2, "SELECT name FROM people");
  await editor.expectCodes(uri, []);
});

test("bad statements do not hide the lenses of the others", async () => {
  const lenses = await (await opened({ hasViews: true })).ask("textDocument/codeLens");
  expect(lenses.map(({ range, command }) => [range.start.line, command.command])).toEqual([
    [0, "lakescope.runStatement"],
    [0, "lakescope.runFile"],
    [3, "lakescope.runStatement"],
  ]);
});

test("in an untrusted workspace, only syntax is checked and nothing runs", async () => {
  const editor = await opened({ hasViews: true, trusted: false });
  await editor.expectCodes(uri, ["sql-syntax", "sql-syntax"]);
  expect(await editor.ask("textDocument/codeLens")).toEqual([]);
  await expect(editor.run("SELECT 1")).rejects.toThrow("untrusted");
});

test("statements read, change and make tables by name", async () => {
  const { run, ask } = await opened({ hasViews: true });
  expect((await run("SELECT name FROM orders JOIN people USING (id)")).rows).toEqual([["b"]]);

  const change = await run("DELETE FROM orders WHERE orders.id IN (SELECT id FROM people)");
  expect(change.table).toEqual({ ...tables[0], format: "iceberg" });
  expect(change.sparkSql).toContain(`(SELECT id FROM delta.\`${tables[1].location}\` AS people)`);
  await ask("lakescope/apply", { planId: change.planId });
  expect((await run("FROM orders")).rows).toEqual([[1]]);

  const made = await run("CREATE TABLE fresh (a INT) USING delta");
  expect(made.table).toEqual({ name: "fresh", location: path.join(folder, "fresh"), format: "delta" });
  expect([made.summary, ...made.details].join()).toContain(made.table.location);

  await expect(run("INSERT INTO orders SELECT * FROM t")).rejects.toThrow("no table named t");
  await expect(run("ALTER TABLE people DROP COLUMN name")).rejects.toMatchObject({
    data: { offer: expect.anything(), table: { ...tables[1], format: "delta" } },
  });
});

test("a statement run by itself sees the state above it, and SET beats a request's dialect, which beats the settings", async () => {
  const { ask } = await opened({ hasViews: true });
  const scope = { tables, folder: temporaryFolder() };
  writeFileSync(path.join(scope.folder, "lakescope.json"), '{"dialect": "spark"}');
  async function run(above, last, dialect) {
    const [statement] = await ask("lakescope/split", {
      ...scope,
      dialect,
      script: above + last,
      from: above.length,
    });
    return (await ask("lakescope/statement", { ...scope, dialect, statement, limit: 1 })).rows[0][0];
  }
  const select = 'SELECT "name" FROM v';
  const view = "CREATE TEMP VIEW v AS SELECT * FROM people; oops;";
  expect(await run(view, select)).toBe("name");
  expect(await run(view, select, "duckdb")).toBe("b");
  expect(await run(`${view} SET dialect = spark;`, select, "duckdb")).toBe("name");

  const count = async (dialect) =>
    (await ask("lakescope/rowCount", { table: tables[1].location, filter: `"name" = 'b'`, dialect })).rows;
  expect([await count("duckdb"), await count("spark")]).toEqual([1, 0]);
});

test("a mark for two meanings has its fixes, and goes when the editor chooses a dialect", async () => {
  const editor = await opened({ hasViews: true });
  await editor.edit(uri, 2, 'UPDATE people SET name = "id"');
  const diagnostics = await editor.expectCodes(uri, ["sql-two-meanings"]);
  const [{ range }] = diagnostics;
  const fixes = await editor.ask("textDocument/codeAction", { range, context: { diagnostics } });
  expect(fixes.map(({ edit }) => edit.changes[uri])).toEqual(
    ["'id'", "`id`"].map((newText) => [{ range, newText }]),
  );
  await editor.connection.sendNotification("lakescope/dialectChosen", {
    dialect: "spark",
    isDialectChosen: true,
  });
  await editor.expectCodes(uri, []);
});

test("fixes that are asked for just after an edit are those of the new text, before it has a mark", async () => {
  const editor = await opened({ hasViews: true });
  await editor.edit(uri, 2, 'SELECT 1;\nUPDATE people SET name = "id"');
  const cursor = { line: 1, character: 3 };
  const params = { range: { start: cursor, end: cursor }, context: { diagnostics: [], triggerKind: 1 } };
  const fixes = await editor.ask("textDocument/codeAction", params);
  expect(fixes.map(({ edit }) => edit.changes[uri][0].newText)).toEqual(["'id'", "`id`"]);
});

test("a source names another table in an operation, as in a statement", async () => {
  const { ask } = await opened({ hasViews: true });
  const operation = { kind: "insert", source: "SELECT * FROM people" };
  const params = { table: tables[1].location, tables, operation };
  expect((await ask("lakescope/plan", params)).changesTable).toBe(true);
  expect(await ask("lakescope/checkChange", { ...params, change: operation })).toBeNull();
});

test("a refusal on a row's value offers both dialects, and choosing none overrides the settings", async () => {
  const { ask } = await opened({ hasViews: true });
  const scope = { tables, folder: temporaryFolder() };
  writeFileSync(path.join(scope.folder, "lakescope.json"), '{"dialect": "spark"}');
  const params = { ...scope, statement: "UPDATE people SET name = CAST(id AS DOUBLE) * 1e10", limit: 1 };
  expect((await ask("lakescope/statement", params)).kind).toBe("change");
  const refusal = {
    message: expect.stringContaining("two meanings here"),
    data: { dialects: ["spark", "duckdb"] },
  };
  await expect(ask("lakescope/statement", { ...params, isDialectChosen: true })).rejects.toMatchObject(
    refusal,
  );
  const operation = {
    kind: "update",
    assignments: [{ column: ["name"], value: "CAST(id AS DOUBLE) * 1e10" }],
  };
  await expect(ask("lakescope/plan", { table: tables[1].location, operation })).rejects.toMatchObject(
    refusal,
  );
});
