import assert from "node:assert/strict";
import * as vscode from "vscode";
import { commit, extension, newTable, run, tabs, until } from "./support.mjs";

const [{ steps }] = extension.packageJSON.contributes.walkthroughs;

/** Runs what the step's button links to. */
function press(id) {
  const { description } = steps.find((step) => step.id === id);
  const [, name, args] = /\(command:lakescope\.(\w+)\?(.*)\)/.exec(description);
  return run(name, ...JSON.parse(decodeURIComponent(args)));
}

export const help = {
  // An earlier case has written the demo warehouse.
  async "takes the steps of the walkthrough"() {
    assert.equal((await run("getStarted")).kind, "shown");
    // Extensions are told only the tab's first title. journeys.test.ts looks at the page.
    await until("the walkthrough", () => tabs().some(({ label }) => /^(Welcome|Walkthrough)/.test(label)));
    for (const id of ["demo", "rows", "history", "lint"]) assert.equal((await press(id)).kind, "shown", id);
    for (const name of ["orders", "salaries", "orders.metadata.json"])
      await until(name, () => tabs().some(({ label }) => label.endsWith(name)));
    for (const id of ["change", "compact"]) {
      const pressed = press(id);
      await until(`the preview of ${id}`, async () => (await run("discardChange")).kind === "decided");
      assert.notEqual((await pressed).kind, "failed");
    }
    assert.equal((await run("getStarted", { step: "toString" })).kind, "failed");
  },

  async "logs starts, commits and failures, but no value"() {
    const table = await newTable("logged");
    await commit("setProperty", { table, key: "token", value: "hunter2" });
    await run("viewRows", { table: `${table}-gone` });
    await run("showLog");
    const log = await until("the failure in the log", () =>
      vscode.workspace.textDocuments
        .filter(({ uri }) => uri.scheme === "output")
        .map((document) => document.getText())
        .find((text) => /failed \(not-found\).*logged-gone/.test(text)),
    );
    assert.match(log, /Starting the server: Lakescope \d/);
    assert.match(log, /Changing logged: committed/);
    assert.ok(!log.includes("hunter2"));
    await vscode.commands.executeCommand("workbench.action.closePanel");
  },
};
