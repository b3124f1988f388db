// One user's sitting with one Delta table. Each test goes on from where the one before it stopped.
import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as cliScript } from "../../scripts/project.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { Workbench } from "./support/workbench.mjs";

const cli = commandLine(cliScript);

/** The rows and the sum of the salaries at versions 1 to 4. */
const TOTALS = [
  [5, 15000],
  [7, 22200],
  [6, 20200],
  [6, 21200],
];

let editor;
let ui;
let table;

const status = () => ui.tab.locator(".status").innerText();
const commitName = (version) => `${String(version).padStart(20, "0")}.json`;
const versions = (count) => ui.node(new RegExp(`^Versions ${count}$`)).waitFor();

async function totalsInGrid() {
  const salaries = await ui.tab.locator('[role="gridcell"][aria-colindex="3"]').allTextContents();
  return [salaries.length, salaries.reduce((sum, salary) => sum + Number(salary), 0)];
}

async function actionsOf(version) {
  const lines = await readFile(path.join(table, "_delta_log", commitName(version)), "utf8");
  return lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

beforeAll(async () => {
  editor = await startEditor();
  const workspace = path.join(editor.scratch, "lake");
  table = path.join(workspace, "pay");
  await mkdir(workspace);
  ui = await Workbench.open(editor, workspace);
  await ui.showTables();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("creates a table partitioned by city, and takes no transform for it", async () => {
  await ui.page.getByRole("button", { name: "Create Table", exact: true }).click();
  await ui.pick("Choose the folder", "lake");
  await ui.answer("The name of the table", "pay");
  await ui.pick("Choose the table's format", "Delta Lake");
  await ui.answer("The columns", "id INT, city STRING, salary INT");
  await ui.answer("The partition columns", "bucket(4, id)");
  await ui.answer("plain columns only", "city");
  expect(await ui.apply()).toContain("Delta");
  await ui.node(/^Partitioning city/).waitFor();
});

test("offers what Delta has, and nothing that it lacks", async () => {
  const titles = await ui.menuOf(ui.node(/^pay Delta/));
  await ui.page.keyboard.press("Escape");
  expect(titles).toEqual(expect.arrayContaining(["Restore…", "Overwrite Rows…", "Add Constraint…"]));
  expect(titles.filter((title) => /Tag|Branch|Sort Order|Roll Back/.test(title))).toEqual([]);
});

test("inserts twice, deletes and updates", async () => {
  const sources = [
    "VALUES (1,'Seoul',3000), (2,'Seoul',4000), (3,'Busan',3500), (4,'Busan',2000), (5,'Daegu',2500)",
    "VALUES (6,'Seoul',4500), (7,'Busan',2700)",
  ];
  for (const [index, source] of sources.entries()) {
    await ui.choose(ui.node(/^pay/), "Insert Rows");
    await ui.answer("VALUES or a query", source);
    await ui.apply();
    await versions(index + 2);
  }

  await ui.choose(ui.node(/^pay/), "Delete Rows");
  await ui.answer("Delete the rows where", " ");
  await ui.answer("This cannot be empty", "salary <= 2000");
  expect(await ui.apply()).toContain("1 row");
  await versions(4);

  await ui.command("Lakescope: Update Rows");
  await ui.pick("Choose the column to set", "salary");
  await ui.answer("The new value of salary", "salary + 500");
  await ui.pick("Finish", "Done");
  await ui.answer("Update the rows where", "city = 'Busan'");
  expect(await ui.apply()).toContain("2 rows");
  await versions(5);
});

test("reads each version by its number and by its time", async () => {
  await ui.node(/^pay/).click();
  await eventually(totalsInGrid).toEqual(TOTALS[3]);
  const times = new Map((await cli.sql(table, "DESCRIBE HISTORY t")).map((row) => row.slice(0, 2)));
  for (const [index, totals] of TOTALS.entries()) {
    await ui.pickVersion(`Version ${index + 1}:`);
    await eventually(totalsInGrid).toEqual(totals);
    await eventually(status).toContain(`${totals[0]} rows`);
  }
  for (const [index, totals] of TOTALS.entries()) {
    await ui.pickVersion("As of a Time");
    await ui.answer("current at this time", times.get(String(index + 1)));
    await eventually(totalsInGrid).toEqual(totals);
    await eventually(status).toContain(`${totals[0]} rows`);
  }
});

test("lists the history, and keeps removed files on disk", async () => {
  await ui.expand(/^Versions/);
  await eventually(() => ui.tree.locator('[aria-level="3"] .label-name').allTextContents()).toEqual([
    "4 UPDATE",
    "3 DELETE",
    "2 WRITE",
    "1 WRITE",
    "0 CREATE TABLE",
  ]);
  for (const version of [3, 4]) {
    const removed = (await actionsOf(version)).flatMap(({ remove }) => remove?.path ?? []);
    expect(removed).not.toEqual([]);
    expect(removed.filter((file) => !existsSync(path.join(table, decodeURIComponent(file))))).toEqual([]);
  }
});

test("opens a commit as a document, and the file itself, as a Delta log", async () => {
  const language = () => ui.page.locator('[id="status.editor.mode"]').innerText();
  await ui.choose(ui.node(/^3 DELETE/), "Open File");
  await eventually(() => ui.editorText()).toContain('"operation": "DELETE"');
  await eventually(language).toContain("Delta Log");

  await ui.openFile(commitName(1));
  await eventually(language).toContain("Delta Log");
  expect(await ui.page.locator('[id="status.problems"]').getAttribute("aria-label")).toContain("No Problems");
  await ui.collapse(/^Versions/);
});

test("restores from the banner, which offers no tag", async () => {
  await ui.node(/^pay/).click();
  await ui.pickVersion("Version 2:");
  const restore = ui.tab.getByRole("button", { name: "Restore…" });
  await restore.waitFor();
  expect(await ui.tab.getByRole("button", { name: /Tag|Roll Back/ }).count()).toBe(0);
  await restore.click();
  await ui.apply();
  await ui.tab.getByRole("button", { name: "Current", exact: true }).waitFor();
  await eventually(totalsInGrid).toEqual(TOTALS[1]);
});

test("follows a commit by another writer", async () => {
  await cli.sql(table, "INSERT INTO t VALUES (8, 'Daegu', 800)");
  await eventually(totalsInGrid).toEqual([8, 23000]);
  await versions(7);
});

test("offers column mapping for a rename, and previews the upgrade and then the rename", async () => {
  await ui.expand(/^Schema/);
  await ui.choose(ui.node(/^id /), "Rename Column");
  await ui.answer("The new name of id", "staff_id");
  expect(await ui.takeOffer("Upgrade the Table…")).toContain("column mapping");

  expect(await ui.applyStep(/columnMapping/)).toMatch(/Step 1 of 2.*shut out/s);
  expect(await ui.applyStep(/staff_id/)).toContain("Step 2 of 2");
  await ui.node(/^staff_id /).waitFor();
  expect(await cli.sql(table, "SELECT max(staff_id) FROM t")).toEqual([[8]]);
  await ui.collapse(/^Schema/);
});

test("offers a rewrite for new partitioning", async () => {
  await ui.choose(ui.node(/^Partitioning/), "Add Partition Field");
  await ui.pick("Choose the source column", "staff_id");
  expect(await ui.takeOffer("Rewrite the Table…")).toContain("no partition evolution");
  await ui.apply();
  await ui.node(/^Partitioning city, staff_id/).waitFor();
  await eventually(status).toContain("8 rows · 8 of 8 files read");
});

test("makes its offer for a statement too", async () => {
  await ui.command("Lakescope: Run SQL…");
  await ui.answer("The table is called t", "ALTER TABLE t ALTER COLUMN salary TYPE BIGINT");
  expect(await ui.takeOffer("Upgrade the Table…")).toContain("type widening");
  await ui.applyStep(/enableTypeWidening/);
  await ui.applyStep(/salary/);
  await eventually(() => ui.header("salary").innerText()).toMatch(/long|bigint/i);
});

test("adds a constraint and drops it, from the tree", async () => {
  await ui.choose(ui.node(/^Constraints/), "Add Constraint");
  await ui.answer("The name of the new constraint", "paid");
  await ui.answer("every row must meet", "salary > 0");
  await ui.apply();
  await ui.expand(/^Constraints 1/);
  await ui.choose(ui.node(/^paid salary > 0/), "Drop Constraint");
  expect(await ui.apply()).toContain("paid");
  await ui.node(/^Constraints (0|none)/).waitFor();
});
