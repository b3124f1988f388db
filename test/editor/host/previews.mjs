import assert from "node:assert/strict";
import * as vscode from "vscode";
import { cli, metadataOf, newTable, query, run, tabs, until } from "./support.mjs";

const diffTabs = () => tabs().filter(({ input }) => input instanceof vscode.TabInputTextDiff);
const textOf = async (uri) => (await vscode.workspace.openTextDocument(uri)).getText();
const namesOf = async (table) => (await query(table, "SELECT * FROM t")).columns.map(({ name }) => name);

const previewTabs = () => tabs().filter(({ label }) => label.endsWith(": Pending Change"));

/** Waits for a preview, and opens the diff of its metadata. */
async function nextDiff(previous) {
  await until("a change", async () => (await run("showMetadataDiff")).kind === "opened");
  const isNew = ({ input }) => String(input.modified) !== String(previous?.input.modified);
  return until("a diff", () => diffTabs().find(isNew));
}

async function startRename(name) {
  const table = await newTable(name);
  const before = await metadataOf(table);
  const outcome = run("renameColumn", { table, column: "id", name: "order_key" });
  return { table, before, outcome, diff: await nextDiff() };
}

export const previews = {
  async "shows the diff, and commits only when it is applied"() {
    const { table, before, outcome, diff } = await startRename("applied");
    assert.doesNotMatch(await textOf(diff.input.original), /order_key/);
    assert.match(await textOf(diff.input.modified), /order_key/);
    assert.deepEqual(await metadataOf(table), before);

    assert.equal((await run("applyChange")).kind, "decided");
    assert.equal((await outcome).kind, "committed");
    await until("the tabs to close", () => diffTabs().length + previewTabs().length === 0);
    assert.deepEqual(await namesOf(table), ["order_key", "ts", "place"]);
  },

  async "drops a change that is discarded, or whose tab is closed"() {
    const ways = {
      discarded: () => run("discardChange"),
      closed: () => vscode.window.tabGroups.close(previewTabs()),
    };
    for (const [name, decline] of Object.entries(ways)) {
      const { table, before, outcome } = await startRename(name);
      await decline();
      assert.equal((await outcome).kind, "cancelled");
      assert.equal((await run("applyChange")).kind, "cancelled");
      assert.deepEqual(await metadataOf(table), before);
    }
  },

  async "keeps a change whose diff is closed"() {
    const { outcome, diff } = await startRename("kept");
    await vscode.window.tabGroups.close(diff);
    await run("applyChange");
    assert.equal((await outcome).kind, "committed");
  },

  async "previews again when another writer makes the plan stale"() {
    const { table, outcome, diff } = await startRename("stale");
    await cli.sql(table, "ALTER TABLE t ADD COLUMN outsider INT");
    await run("applyChange");
    const second = await nextDiff(diff);
    assert.match(await textOf(second.input.original), /outsider/);
    await run("applyChange");
    assert.equal((await outcome).kind, "committed");
    assert.deepEqual(await namesOf(table), ["order_key", "ts", "place", "outsider"]);
  },

  async "a dry run returns the preview and writes nothing"() {
    const table = await newTable("dry");
    const before = await metadataOf(table);
    const { kind, preview } = await run("dropColumn", { table, column: "place", dryRun: true });
    assert.equal(kind, "planned");
    assert.match(preview.summary, /place/);
    assert.deepEqual(await metadataOf(table), before);
  },
};
