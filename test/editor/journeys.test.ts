// One user's sitting with one table. Each test goes on from where the one before it stopped.
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as cliScript } from "../../scripts/project.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { Workbench } from "./support/workbench.mjs";

const cli = commandLine(cliScript);

/** Each commit adds 100 rows in two files, one for each of two days. */
const insert = (commit) => `
  INSERT INTO t
  SELECT i, TIMESTAMP '2026-03-01 10:00:00' + to_days(i % 2), {'city': 'Seoul', 'floor': i % 7}
  FROM range(${commit * 100 + 1}, ${commit * 100 + 101}) AS numbers(i)`;

let editor;
let ui;
let table;

const status = () => ui.tab.locator(".status").innerText();
const text = (row, column) => () => ui.cell(row, column).textContent();

beforeAll(async () => {
  editor = await startEditor();
  const workspace = path.join(editor.scratch, "lake");
  table = path.join(workspace, "web", "visits");
  await cli.sql(
    table,
    `CREATE TABLE t (id BIGINT, ts TIMESTAMP, place STRUCT<city: STRING, floor: INT>) PARTITIONED BY (day(ts));
     ${insert(0)}; ALTER TABLE t CREATE TAG launch; ${[1, 2, 3, 4].map(insert).join(";")}`,
  );
  // Quick Open can miss a file that was written a moment ago, so this one is there from the start.
  const metadata = JSON.parse(await readFile(path.join(table, "metadata", "v1.metadata.json"), "utf8"));
  const copy = path.join(workspace, "copy.metadata.json");
  await writeFile(copy, JSON.stringify({ "current-schema-id": 0, ...metadata }, undefined, 2));
  ui = await Workbench.open(editor, workspace);
  await ui.showTables();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("expands a table down to a data file's statistics, and opens a manifest", async () => {
  await ui.expand(/visits Iceberg v2/);
  await ui.expand(/^Snapshots/);
  for (const level of [3, 4, 5]) await ui.expand(/./, level);
  await ui.expand(/2026-03-01/, 6);
  expect(await ui.node(/^id /, 7).innerText()).toMatch(/402.*500/);

  await ui.choose(ui.node(/2026-03-01/, 6), "Copy");
  const files = await cli.sql(table, "SELECT file_path FROM t.files");
  await eventually(() => ui.clipboard()).toMatch(/\.parquet$/);
  expect(files.flat()).toContainEqual(expect.stringContaining(await ui.clipboard()));

  await ui.choose(ui.node(/./, 5), "Open File");
  await eventually(() => ui.editorText()).toContain('"record_count": 50');
  await ui.page.getByRole("tab", { name: /\.avro/ }).waitFor();
  await ui.collapse(/^Snapshots/);
});

test("shows rows, filters them and sorts them", async () => {
  await ui.node(/visits/).click();
  await eventually(status).toContain("500 rows · 10 of 10 files read");
  expect(await ui.header("ts").innerText()).toContain("timestamptz");

  await ui.filter("ts >= '2026-03-02' AND id <= 200");
  await eventually(status).toContain("100 rows · 2 of 10 files read");
  await ui.header("id").click();
  await eventually(text(1, 1)).toBe("1");
  await ui.header("id").click();
  await eventually(text(1, 1)).toBe("199");
  expect(await text(1, 3)()).toBe('{city: "Seoul", floor: 3}');

  await ui.cell(1, 1).click();
  await ui.page.keyboard.press("Shift+ArrowDown");
  await ui.page.keyboard.press("Control+c");
  await eventually(() => ui.clipboard()).toBe("199\n197");
});

test("explains a bad filter in place, and shows no rows for it", async () => {
  await ui.filter("nonsense > 1");
  expect(await ui.tab.getByRole("alert").innerText()).toContain("nonsense");
  await eventually(() => ui.tab.getByRole("gridcell").count()).toBe(0);
  await ui.tab.getByRole("button", { name: "Clear Filter" }).click();
  await eventually(text(1, 1)).toBe("500");
});

test("travels back by tag and by time", async () => {
  const banner = ui.tab.getByText("This is not the current version.");
  await ui.pickVersion("launch");
  await eventually(status).toContain("100 rows");
  await banner.waitFor();

  const [, [secondCommit]] = await cli.sql(table, "SELECT committed_at FROM t.snapshots ORDER BY 1");
  await ui.pickVersion("As of a Time");
  await ui.answer("current at this time", secondCommit);
  await eventually(status).toContain("200 rows");

  await ui.tab.getByRole("button", { name: "View Current" }).click();
  await eventually(status).toContain("500 rows");
  await banner.waitFor({ state: "hidden" });
});

test("renames a column from the tree", async () => {
  await ui.expand(/^Schema/);
  await ui.choose(ui.node(/^id /), "Rename Column");
  await ui.answer("The new name of id", "visit_id");
  expect(await ui.apply()).toContain("visit_id");

  await ui.node(/^visit_id /).waitFor();
  await ui.header("visit_id").waitFor();
  expect(await cli.sql(table, "SELECT max(visit_id) FROM t")).toEqual([["500"]]);
});

test("changes the partitioning from the palette", async () => {
  await ui.command("Lakescope: Set Partitioning");
  await ui.pick("Choose the first column", "ts");
  await ui.pick("Choose a transform", "month");
  await ui.pick("Finish", "Done");
  expect(await ui.apply()).toContain("month(ts)");
  await ui.node(/^Partitioning.*month\(ts\)/).waitFor();
});

test("compacts the old files into the new partitioning", async () => {
  await ui.choose(ui.node(/visits/), "Compact Data Files");
  expect(await ui.apply()).toMatch(/10 (data )?files/);
  await eventually(status).toContain("500 rows · 1 of 1 file read");
  expect(await cli.sql(table, "SELECT spec_id, record_count FROM t.files")).toEqual([[1, "500"]]);
});

test("follows a commit by another writer", async () => {
  await cli.sql(table, insert(5));
  await eventually(status).toContain("600 rows");
  await ui.node(/^Snapshots 7/).waitFor();
});

test("rolls back from the banner", async () => {
  await ui.pickVersion("launch");
  await ui.tab.getByRole("button", { name: "Roll Back" }).click();
  await ui.apply();
  await ui.tab.getByRole("button", { name: "Current", exact: true }).waitFor();
  await eventually(status).toContain("100 rows");
  expect(await cli.sql(table, "SELECT count(*) FROM t")).toEqual([["100"]]);
});

test("shows long work in a notification, which cancels it", async () => {
  await ui.command("Lakescope: Run SQL…");
  await ui.answer("The table is called t", "SELECT max(hash(i)) FROM range(10000000000000) AS numbers(i)");
  const toast = ui.page.locator(".notification-toast");
  await toast.getByRole("button", { name: "Cancel" }).click();
  await toast.waitFor({ state: "hidden" });
  expect(await ui.page.getByRole("tab", { name: /Result/ }).count()).toBe(0);
});

test("tells of a table process that is killed at work", async () => {
  await ui.command("Lakescope: Run SQL…");
  await ui.answer("The table is called t", "SELECT min(hash(i)) FROM range(10000000000000) AS numbers(i)");
  const toast = ui.page.locator(".notification-toast");
  await toast.getByRole("button", { name: "Cancel" }).waitFor();
  process.kill(editor.processesOf("worker.js")[0], "SIGKILL");
  await toast.filter({ hasText: "stopped unexpectedly" }).waitFor();
});

test("then shows the result of a query", async () => {
  await ui.command("Lakescope: Run SQL…");
  await ui.answer("The table is called t", "SELECT sum(visit_id) AS total FROM t");
  await ui.page.getByRole("tab", { name: /Result/ }).waitFor();
  await ui.header("total").waitFor();
  expect(await text(1, 1)()).toBe("5050");
});

test("shows a diagnostic as a mistake is typed, and clears it when that is undone", async () => {
  await ui.openFile("copy.metadata.json");

  for (const key of ["Control+Home", "ArrowDown", "End", "ArrowLeft", "Shift+ArrowLeft", "7"]) {
    await ui.page.keyboard.press(key);
  }
  const squiggle = ui.page.locator(".squiggly-error").first();
  await squiggle.waitFor();
  await ui.page.keyboard.press("F8");
  expect(await ui.page.locator(".marker-widget").innerText()).toMatch(/schema 7/i);
  await ui.page.keyboard.press("Escape");

  await ui.page.keyboard.press("Control+z");
  await squiggle.waitFor({ state: "hidden" });
});

test("opens the walkthrough at its first step", async () => {
  await ui.command("Lakescope: Get Started");
  await ui.page.getByRole("button", { name: "Create Demo Warehouse" }).waitFor();
  expect(await ui.page.locator(".getting-started-step .step-title").allInnerTexts()).toContain(
    "Preview a change",
  );
});
