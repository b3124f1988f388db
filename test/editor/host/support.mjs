// What the extension-host suite's cases share. This runs inside VS Code.
import assert from "node:assert/strict";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { normalizeLocation } from "../../../format/storage/location";
import { commandLine } from "../support/cli.mjs";

const PATIENCE_MS = 30_000;
const POLL_MS = 50;

export const extension = vscode.extensions.getExtension("lakescope.lakescope");
export const cli = commandLine(path.join(extension.extensionPath, "dist", "cli.js"));
export const workspace = vscode.workspace.workspaceFolders[0].uri.fsPath;

/** A path as commands return it, which on Windows is not as Node spells it. */
export const locationOf = (...segments) => normalizeLocation(path.join(...segments));

/** The names of the commands that the suite has run. */
export const exercised = new Set();

export function run(name, args) {
  exercised.add(name);
  return vscode.commands.executeCommand(`lakescope.${name}`, args);
}

export async function commit(name, args) {
  const outcome = await run(name, { ...args, confirm: false });
  assert.equal(outcome.kind, "committed", JSON.stringify(outcome));
  return outcome;
}

export async function query(table, sql) {
  const { outcomes } = await run("runSql", { table, sql });
  assert.equal(outcomes?.[0]?.kind, "rows", JSON.stringify(outcomes));
  return outcomes[0];
}

export async function rows(table, sql) {
  return (await query(table, sql)).rows;
}

/** A new table with two commits, of one row each. */
export async function newTable(name, folder = workspace) {
  const table = locationOf(folder, name);
  const columns = "id INT NOT NULL, ts TIMESTAMP, place STRUCT<city: STRING>";
  await commit("createTable", { location: table, columns, partitionedBy: "month(ts)" });
  for (const id of [1, 2]) {
    await commit("insertRows", {
      table,
      source: `VALUES (${id}, TIMESTAMP '2026-03-0${id} 10:00:00', {'city': 'Seoul'})`,
    });
  }
  return table;
}

/** The path of a table's newest metadata file, and what it holds. */
export async function metadataOf(table) {
  const folder = vscode.Uri.file(path.join(table, "metadata"));
  const names = (await vscode.workspace.fs.readDirectory(folder)).map(([name]) => name);
  const version = Math.max(...names.map((name) => Number(/^v(\d+)\./.exec(name)?.[1] ?? 0)));
  const file = vscode.Uri.joinPath(folder, `v${version}.metadata.json`);
  return {
    file: locationOf(file.fsPath),
    ...JSON.parse(Buffer.from(await vscode.workspace.fs.readFile(file)).toString()),
  };
}

export function tabs() {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

/** Resolves to the first truthy thing that `read` gives. */
export async function until(what, read) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const found = await read();
    if (found) return found;
    assert.ok(Date.now() < deadline, `Gave up waiting for ${what}.`);
    await sleep(POLL_MS);
  }
}
