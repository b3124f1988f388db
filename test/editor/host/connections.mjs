import assert from "node:assert/strict";
import { mkdir, readFile } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { commit, rows, run, workspace } from "./support.mjs";

const warehouse = path.join(workspace, "catalog");
const settings = { type: "sql", uri: "sqlite:///catalog/catalog.db", warehouse: "catalog" };
const settingsText = () => readFile(path.join(workspace, "lakescope.json"), "utf8");
const saved = async () => JSON.parse(await settingsText()).connections;

async function succeeds(kind, name, args) {
  const result = await run(name, args);
  assert.equal(result.kind, kind, JSON.stringify(result));
  return result;
}

export const connections = {
  async "adds a connection, and makes, renames, drops and registers in it"() {
    await mkdir(warehouse);
    await succeeds("saved", "addConnection", { name: "lite", settings, scope: "workspace", test: false });
    assert.match((await run("addConnection", { name: "LITE", settings })).message, /already/);
    for (const name of ["sales", "old"]) await commit("createNamespace", { namespace: "lite", name });
    assert.match((await run("testConnection", { connection: "lite" })).summary, /2 namespaces/);

    await commit("createTable", { namespace: "lite.sales", name: "orders", columns: "id INT" });
    await commit("insertRows", { table: "lite.sales.orders", source: "VALUES (7)" });
    await commit("renameTable", { table: "lite.sales.orders", namespace: "lite.old", name: "kept" });
    const { preview } = await run("dropTable", { table: "lite.old.kept", dryRun: true });
    const metadataFile = /register (.*)\.$/.exec(preview.warnings[0])[1];
    await commit("dropTable", { table: "lite.old.kept" });
    await commit("dropNamespace", { namespace: "lite.old" });
    await commit("registerTable", { namespace: "lite.sales", name: "orders", metadataFile });
    assert.deepEqual(await rows("lite.sales.orders", "SELECT id FROM t"), [[7]]);
    assert.deepEqual((await run("verifyTable", { table: "lite.sales.orders" })).findings, []);
  },

  async "previews on a read-only connection, and changes nothing there"() {
    const change = { table: "lite.sales.orders", source: "VALUES (8)", confirm: false };
    await succeeds("saved", "markReadOnly", { connection: "lite" });
    assert.deepEqual((await run("insertRows", change)).unlock, { connection: "lite", setting: "writable" });
    await succeeds("planned", "insertRows", { ...change, dryRun: true });
    await succeeds("saved", "markWritable", { connection: "lite" });
    await commit("insertRows", change);
  },

  async "says that a connection has no Spark"() {
    const sql = "SELECT * FROM lite.sales.orders";
    const document = await vscode.workspace.openTextDocument({ language: "lake-sql", content: sql });
    for (const { outcomes } of [
      await run("runSqlOnSpark", { table: "lite.sales.orders", sql }),
      await run("runStatementOnSpark", { uri: String(document.uri), offset: 0 }),
    ])
      assert.match(outcomes[0].message, /lite names no Spark Connect endpoint/);
    await succeeds("cancelled", "runOnSpark");
  },

  async "keeps a secret out of the settings, and takes back leave to write when the address changes"() {
    const edit = (args) => succeeds("saved", "editConnection", { connection: "lite", ...args });
    await edit({ settings: { catalog: "lite" }, secrets: { password: "not-for-the-file" } });
    assert.deepEqual(await saved(), { lite: { ...settings, writable: true, catalog: "lite" } });
    const uri = "sqlite:///catalog/other.db";
    const { connection } = await edit({ settings: { uri, catalog: null }, test: false });
    assert.match(connection.problem.message, /stored password was not sent there/);
    assert.equal((await edit({ keepSecrets: true, test: false })).connection.problem, undefined);
    assert.deepEqual(await saved(), { lite: { ...settings, uri } });
    await succeeds("shown", "openConnectionSettings", { connection: "lite" });
  },

  async "finds a SQLite catalog that no settings name, and can make it read-only"() {
    await succeeds("removed", "removeConnection", { connection: "lite", confirm: false });
    assert.deepEqual(await saved(), {});
    assert.deepEqual(await rows("lite.sales.orders", "SELECT sum(id)::INT FROM t"), [[15]]);
    const { connection } = await succeeds("saved", "markReadOnly", { connection: "lite" });
    assert.deepEqual([connection.origin, connection.isWritable], ["workspace", false]);
    assert.equal((await run("dropTable", { table: "lite.sales.orders", confirm: false })).code, "read-only");
  },
};
