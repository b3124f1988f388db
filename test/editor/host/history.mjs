// Looking into a table's past, and undoing it, through the commands' arguments.
import assert from "node:assert/strict";
import * as vscode from "vscode";
import { commit, newTable, rows, run, tabs, until } from "./support.mjs";

async function versionsOf(table) {
  const ids = await rows(table, "SELECT snapshot_id FROM t.snapshots");
  return ids.map(([id]) => ({ kind: "version", id }));
}

export const history = {
  async "opens each page about a table's past and its reads"() {
    const table = await newTable("past");
    const [from, to] = await versionsOf(table);
    const pages = {
      showHistory: {},
      showChanges: { at: to },
      compareVersions: { from, to },
      blameRows: { where: "id = 2" },
      explainFilter: { filter: "id = 2" },
      whoCanRead: {},
    };
    for (const [name, args] of Object.entries(pages)) {
      await vscode.commands.executeCommand("workbench.action.closeAllEditors");
      assert.equal((await run(name, { table, ...args })).kind, "shown", name);
      await until(`the tab of ${name}`, () => tabs().some(({ label }) => label.includes("past")));
    }
  },

  async "reverts a commit, and brings its rows back"() {
    const table = await newTable("undone");
    const [first, second] = await versionsOf(table);
    await commit("revertCommit", { table, at: first });
    assert.deepEqual(await rows(table, "SELECT id FROM t"), [[2]]);
    await commit("bringBackRows", { table, at: second, where: "" });
    assert.deepEqual(await rows(table, "SELECT id FROM t ORDER BY id"), [[1], [2]]);
  },
};
