// The extension-host suite. VS Code calls `run` in a window whose workspace is an empty folder.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { browsing } from "./browsing.mjs";
import { changes } from "./changes.mjs";
import { connections } from "./connections.mjs";
import { delta } from "./delta.mjs";
import { help } from "./help.mjs";
import { history } from "./history.mjs";
import { maintenance } from "./maintenance.mjs";
import { previews } from "./previews.mjs";
import { rowsInAndOut } from "./rows.mjs";
import { exercised, extension } from "./support.mjs";

const CASE_LIMIT_MS = 60_000;

const CASES = {
  ...browsing,
  ...help,
  ...changes,
  ...rowsInAndOut,
  ...history,
  ...delta,
  ...maintenance,
  ...previews,
  ...connections,
  "has run every command"() {
    const declared = extension.packageJSON.contributes.commands.map(({ command }) => command.split(".")[1]);
    assert.deepEqual(
      declared.filter((name) => !exercised.has(name)),
      [],
    );
  },
};

/** A case that hangs must be named, and must not take the others with it. */
async function overdue() {
  await sleep(CASE_LIMIT_MS, undefined, { ref: false });
  throw new Error(`It took over ${CASE_LIMIT_MS} ms.`);
}

export async function run() {
  const failures = [];
  for (const [name, check] of Object.entries(CASES)) {
    try {
      const started = Date.now();
      await Promise.race([check(), overdue()]);
      console.log(`passed: ${name}, in ${Date.now() - started} ms`);
    } catch (error) {
      failures.push(`failed: ${name}\n${error.stack}`);
    }
    await vscode.commands.executeCommand("workbench.action.closeAllEditors");
  }
  if (failures.length > 0) throw new Error(failures.join("\n\n"));
}
