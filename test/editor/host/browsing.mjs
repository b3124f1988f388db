import assert from "node:assert/strict";
import path from "node:path";
import * as vscode from "vscode";
import { locationOf, metadataOf, newTable, run, tabs, until, workspace } from "./support.mjs";

const listed = async () => (await run("refresh")).tables.map(({ location }) => location);

export const browsing = {
  async "creates the demo warehouse, and opens one tab for a table"() {
    const location = path.join(workspace, "demo");
    const { tables } = await run("createDemoWarehouse", { location });
    const orders = tables.find((table) => table.location === locationOf(location, "sales", "orders"));
    assert.equal((await run("viewRows", { table: orders.name })).kind, "shown");
    assert.equal((await run("viewRows", { table: orders.location, filter: "true" })).kind, "shown");
    const at = { kind: "ref", name: "february_close" };
    assert.equal((await run("timeTravel", { table: orders.name, at })).kind, "shown");
    await until("the table's tab", () => tabs().some(({ label }) => label === orders.name));
    assert.equal(tabs().filter(({ label }) => label === orders.name).length, 1);
    assert.equal((await run("createDemoWarehouse", { location })).kind, "failed");
  },

  async "opens and removes a table that is outside the workspace"() {
    const table = await newTable("elsewhere", path.dirname(workspace));
    assert.equal((await run("removeTable", { table })).kind, "removed");
    assert.ok(!(await listed()).includes(table));

    const { file } = await metadataOf(table);
    for (const location of [table, file]) {
      assert.equal((await run("openTable", { location })).kind, "listed");
      assert.ok((await listed()).includes(location));
    }
    assert.equal((await run("openTable", { location: path.join(table, "data") })).kind, "failed");
  },

  async "opens a metadata file formatted, in its language"() {
    const table = await newTable("documents");
    const { file, "table-uuid": uuid } = await metadataOf(table);
    const { uri } = await run("openDocument", { table, document: { kind: "metadata", location: file } });
    const document = await until("the document", () =>
      vscode.workspace.textDocuments.find(
        (open) => String(open.uri) === uri && open.languageId === "iceberg-metadata",
      ),
    );
    assert.equal(document.uri.scheme, "lakescope");
    assert.ok(document.getText().includes(`\n  "table-uuid": "${uuid}"`));
  },

  async "copies text"() {
    await run("copy", { text: "9223372036854775807" });
    assert.equal(await vscode.env.clipboard.readText(), "9223372036854775807");
  },
};
