// Getting rows in and out, scripts, and mending tables, through the commands' arguments.
import assert from "node:assert/strict";
import { cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { commit, metadataOf, newTable, rows, run, tabs, until, workspace } from "./support.mjs";

const idsOf = async (table) => (await rows(table, "SELECT id FROM t ORDER BY id")).flat().map(Number);

export const rowsInAndOut = {
  async "imports a file, exports rows, and adopts the Parquet file"() {
    const [table, csv, folder] = ["imported", "people.csv", "parquet"].map((name) =>
      path.join(workspace, name),
    );
    await writeFile(csv, "id,name\n1,Ada\n2,Grace\n");
    await commit("createTableFromFile", { source: csv, location: table, format: "iceberg" });
    await commit("importFile", { table, location: csv });
    assert.deepEqual(await idsOf(table), [1, 1, 2, 2]);

    const file = path.join(folder, "ada.parquet");
    await mkdir(folder);
    assert.equal((await run("exportRows", { table, filter: "id = 1", location: file })).rowCount, 2);
    assert.equal((await run("openDataFile", { location: file })).kind, "shown");
    await until("the file's tab", () => tabs().some(({ label }) => label === "ada.parquet"));
    await commit("addFiles", { table, location: folder });
    assert.deepEqual(await idsOf(table), [1, 1, 1, 1, 2, 2]);
    await commit("convertToDelta", { location: folder });
    assert.deepEqual(await idsOf(folder), [1, 1]);
  },

  async "upserts, merges, upgrades and sets a default"() {
    const table = path.join(workspace, "keyed");
    await commit("createTable", { location: table, columns: "id INT NOT NULL, name STRING" });
    await commit("setIdentifierFields", { table, columns: ["id"] });
    for (const source of ["VALUES (1, 'a'), (2, 'b')", "VALUES (2, 'B')"])
      await commit("upsertRows", { table, source });
    const clauses = [{ when: "matched", action: "update" }];
    await commit("mergeRows", { table, source: "(SELECT 1 AS id, 'A' AS name)", on: "t.id = s.id", clauses });
    await commit("upgradeFormat", { table, version: 3 });
    await commit("setColumnDefault", { table, column: "name", value: "'none'" });
    await commit("insertRows", { table, source: "VALUES (3, DEFAULT)" });
    assert.deepEqual((await rows(table, "SELECT name FROM t ORDER BY id")).flat(), ["A", "B", "none"]);
  },

  async "runs a script on a branch, then fast-forwards and cherry-picks"() {
    const table = await newTable("branched");
    const { name } = (await run("refresh")).tables.find(({ location }) => location === table);
    const uri = vscode.Uri.file(path.join(workspace, "load.lake.sql"));
    await writeFile(uri.fsPath, `INSERT INTO ${name}.branch_audit (id) VALUES (3);\nSELECT 1;\n`);
    await commit("createBranch", { table, name: "audit" });
    const kindsOf = ({ outcomes }) => outcomes.map(({ kind }) => kind);
    assert.deepEqual(kindsOf(await run("runFile", { uri, confirm: false })), ["committed", "rows"]);
    await commit("fastForward", { table, branch: "main", ref: "audit" });
    assert.deepEqual(await idsOf(table), [1, 2, 3]);

    assert.deepEqual(kindsOf(await run("runStatement", { uri, offset: 0, confirm: false })), ["committed"]);
    await commit("insertRows", { table, source: "VALUES (4, NULL, NULL)" });
    const [[id]] = await rows(table, "SELECT snapshot_id FROM t.refs WHERE name = 'audit'");
    await commit("cherryPick", { table, at: { kind: "version", id } });
    assert.deepEqual(await idsOf(table), [1, 2, 3, 3, 4]);

    await vscode.window.showTextDocument(uri);
    assert.equal((await run("showQuickFixes")).kind, "shown");
  },

  async "copies a waiting change as Spark SQL, and compares two versions of the metadata"() {
    const table = await newTable("copied");
    const isDiff = ({ input }) => input instanceof vscode.TabInputTextDiff;
    const outcome = run("renameColumn", { table, column: "id", name: "order_key" });
    await until("a preview", () => tabs().some(({ label }) => label === "copied: Pending Change"));
    assert.match((await run("copySparkSql")).text, /RENAME COLUMN `?id`? TO `?order_key/);
    await run("discardChange");
    assert.equal((await outcome).kind, "cancelled");

    await run("compareWithPrevious", { location: (await metadataOf(table)).file });
    const { input } = await until("the comparison", () => tabs().find(isDiff));
    const snapshotsIn = async (uri) =>
      (await vscode.workspace.openTextDocument(uri)).getText().match(/"manifest-list"/g).length;
    assert.deepEqual([await snapshotsIn(input.original), await snapshotsIn(input.modified)], [1, 2]);
  },

  async "repairs a table, and adopts a copy of it"() {
    const table = await newTable("mended");
    const { file } = await metadataOf(table);
    await writeFile(
      file,
      (await readFile(file, "utf8")).replace(/"last-column-id": ?\d+/, '"last-column-id": 1'),
    );
    await commit("repairTable", { table });
    assert.equal((await metadataOf(table))["last-column-id"], 4);

    const copy = path.join(workspace, "mended-copy");
    await cp(table, copy, { recursive: true });
    await commit("adoptCopy", { table: copy });
    await commit("insertRows", { table: copy, source: "VALUES (3, NULL, NULL)" });
    await rm(path.join(table, "data"), { recursive: true });
    assert.deepEqual(await idsOf(copy), [1, 2, 3]);
  },
};
