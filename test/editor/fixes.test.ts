// Quick fixes that correct what the user sees, and errors that carry their remedy as a button.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as cliScript } from "../../scripts/project.mjs";
import { appearsSoon, eventually, pictureFailure } from "./support/checks.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { Workbench } from "./support/workbench.mjs";

const ROWS = "INSERT INTO t VALUES (1), (2); INSERT INTO t VALUES (3)";

let editor, ui, workspace, cli, catalogFile;

const inLake = (...names) => path.join(workspace, ...names);
const problem = (text) => ui.page.locator(".markers-panel").getByRole("treeitem", { name: text });
const toast = (text) => ui.page.locator(".notification-toast", { hasText: text });
const ids = async (table) => (await cli.sql(table, "SELECT id::INT FROM t ORDER BY id")).flat();
const misspell = (file, from, to) => writeFileSync(file, readFileSync(file, "utf8").replace(from, to));

/** The tests' own Node may be too old for SQLite. The editor's is not. */
function nodeWithSqlite() {
  const folder = path.dirname(process.env.LAKESCOPE_CODE_SERVER ?? "");
  const nodes = [process.execPath, path.join(folder, "node"), path.join(folder, "../lib/node")];
  return nodes.find((node) => spawnSync(node, ["-e", 'require("node:sqlite")']).status === 0);
}

async function picture(name) {
  const folder = process.env.LAKESCOPE_PICTURES;
  if (folder) await ui.page.screenshot({ path: path.join(folder, `fixes-${name}.png`) });
}

/** Takes the first quick fix, which must have this title. Returns the titles of all that were offered. */
async function quickFix(finding, title, name) {
  await problem(finding).dblclick();
  await ui.page.locator(".monaco-editor.focused").waitFor();
  const rows = ui.page.locator(".action-widget .monaco-list-row.action");
  // Just after a file opens, the editor may not have its fixes yet.
  await eventually(async () => {
    await ui.page.keyboard.press("Control+.");
    return appearsSoon(rows.first().filter({ hasText: title }));
  }).toBe(true);
  const titles = await rows.locator(".title").allInnerTexts();
  await picture(name);
  await ui.page.keyboard.press("Enter");
  return titles;
}

beforeAll(async () => {
  editor = await startEditor();
  workspace = path.join(editor.scratch, "lake");
  mkdirSync(inLake("store"), { recursive: true });
  // Only the command line is told of the catalog. The editor finds it in the workspace.
  const home = path.join(editor.scratch, "witness");
  const settings = {
    type: "sql",
    uri: `sqlite:///${inLake("store/catalog.db")}`,
    warehouse: inLake("store"),
  };
  mkdirSync(path.join(home, "lakescope"), { recursive: true });
  writeFileSync(
    path.join(home, "lakescope/lakescope.json"),
    JSON.stringify({ connections: { default: settings } }),
  );
  cli = commandLine(cliScript, { XDG_CONFIG_HOME: home }, nodeWithSqlite());
  await cli.sql("default", "CREATE NAMESPACE sales");
  await cli.sql("default.sales.orders", `CREATE TABLE t (id BIGINT); ${ROWS}`);
  await cli.sql(inLake("sound"), "CREATE TABLE t (id BIGINT)");
  await cli.sql(inLake("torn"), `CREATE TABLE t (id BIGINT); ${ROWS}`);
  writeFileSync(inLake("torn/metadata/v3.metadata.json"), "{");
  for (const name of ["typo", "holed"])
    await cli.sql(inLake(name), `CREATE TABLE t (id BIGINT) USING delta; ${ROWS}`);

  misspell(inLake("typo/_delta_log/00000000000000000000.json"), "long", "lnog");
  const commit = readFileSync(inLake("holed/_delta_log/00000000000000000001.json"), "utf8");
  rmSync(inLake("holed", /"path":"(.*?)"/.exec(commit)[1]));
  catalogFile = readdirSync(workspace, { recursive: true }).find((name) => /00002-.*\.json$/.test(name));
  const leftover = catalogFile.replace("00002-", "00003-");
  writeFileSync(inLake(leftover), readFileSync(inLake(catalogFile)));
  misspell(inLake(catalogFile), '"long"', '"number"');

  ui = await Workbench.open(editor, workspace);
  await ui.showTables();
  await ui.command("View: Toggle Problems");
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("a fault in unsaved text is fixed in that text, and a repair says that it reads what is saved", async () => {
  await ui.quickOpen("sound/metadata/v1", "v1.metadata.json");
  // The word has a span of its own once the text is coloured.
  await ui.page.locator(".view-line span span", { hasText: /^long$/ }).dblclick();
  await ui.page.keyboard.type("lnog");
  await problem(/"lnog" is not/).waitFor();

  await ui.choose(ui.node(/^sound/), "Repair Table");
  await toast("v1.metadata.json has unsaved edits")
    .getByRole("button", { name: "Discard the Edits" })
    .waitFor();
  await ui.command("Notifications: Clear All Notifications");

  const titles = await quickFix(/"lnog" is not/, 'Change "lnog" to "long"', "unsaved");
  expect(titles.slice(0, 2)).toEqual(['Change "lnog" to "long"', "Discard the unsaved edits"]);
  await problem(/"lnog" is not/).waitFor({ state: "hidden" });
  expect(await ui.editorText()).toContain('"type": "long"');
  expect(readdirSync(inLake("sound/metadata"))).not.toContain("v2.metadata.json");
  await ui.command("View: Revert and Close Editor");
});

test("a catalog's current file is corrected from the one before, beside a failed commit's file", async () => {
  await ui.quickOpen("orders/metadata/00002", path.basename(catalogFile));
  await quickFix(/"number" is not/, 'Change "number" to "long", in a new version', "catalog");
  expect(await ui.apply()).toContain('Change "number" to "long".');
  await ui.page.getByText('Committed: Changed "number"').waitFor();
  expect(await ids("default.sales.orders")).toEqual([1, 2, 3]);
  await ui.command("View: Close All Editors");
});

test("a misspelt Delta type is corrected, and no row is lost", async () => {
  await ui.quickOpen("typo/_delta_log/00000000000000000000.json", "00000000000000000000.json");
  await quickFix(/"lnog", is not/, 'Change "lnog" to "long", in a new version', "delta");
  expect(await ui.apply()).toContain('Change "lnog" to "long".');
  await ui.page.getByText('Committed: Changed "lnog"').waitFor();
  expect(await ids(inLake("typo"))).toEqual([1, 2, 3]);
  await ui.command("View: Close All Editors");
});

test("a vacuum with nothing to take names the retention", async () => {
  await ui.command("Lakescope: Vacuum");
  await ui.pick("Choose a table", "typo");
  await ui.pick("Choose what happens to the files", "Delete");
  await toast(/Nothing to commit.*The retention of 7 days \(delta\.deletedFileRetentionDuration\)/).waitFor();
  await ui.command("Notifications: Clear All Notifications");
});

test("a missing file offers Repair Table in the grid", async () => {
  await ui.choose(ui.node(/^holed/), "View Rows");
  const button = ui.tab.getByRole("button", { name: "Repair Table" });
  await button.waitFor();
  await picture("grid");
  await button.click();
  expect(await ui.apply()).toContain("Drop 1 missing data file, with 2 rows.");
  await ui.page.getByText("Committed: Dropped").waitFor();
  expect(await ids(inLake("holed"))).toEqual([3]);
  await ui.command("View: Close All Editors");
});

test("a table that cannot be opened offers Repair Table in the tree", async () => {
  await ui.expand(/^torn/);
  await ui.node(/^Repair Table$/).waitFor();
  await picture("tree");
  await ui.node(/metadata/, 2).click();
  const buttons = toast("Try Again").locator(".monaco-button");
  await eventually(() => buttons.allInnerTexts()).toEqual(["Repair Table", "Try Again"]);
  await ui.command("Notifications: Clear All Notifications");
  await ui.node(/^Repair Table$/).click();
  expect(await ui.apply()).toContain("Return to v2.metadata.json");
  await ui.node(/^Snapshots/).waitFor();
  await ui.collapse(/^torn/);
});

test("a title has no backticks, and a remedy that cites the manual opens it at the heading", async () => {
  await ui.expand(/^default /);
  await ui.expand(/^sales$/);
  await ui.choose(ui.node(/^orders/), "Run SQL…");
  await ui.page.locator(".quick-input-title", { hasText: "default.sales.orders" }).waitFor();
  await ui.page.keyboard.press("Escape");

  writeFileSync(inLake("script.lake.sql"), "SET no.such.thing = 1;");
  await ui.openFile("script.lake.sql");
  await problem(/the manual lists the settings/).waitFor();
  await ui.command("Lakescope: Run All Statements");
  await toast("the manual lists the settings").getByRole("button", { name: "Open the Manual" }).click();
  const heading = ui.tab.getByRole("heading", { name: "Settings", exact: true });
  await eventually(() =>
    heading.evaluate((element) => Math.abs(element.getBoundingClientRect().top)),
  ).toBeLessThan(200);
  await picture("manual");
});
