// From a finding to a repaired table, as a user does it.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as cliScript } from "../../scripts/project.mjs";
import { appearsSoon, eventually, pictureFailure } from "./support/checks.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { Workbench } from "./support/workbench.mjs";

const cli = commandLine(cliScript);
const ROWS = "INSERT INTO t VALUES (1), (2); INSERT INTO t VALUES (3)";

let editor, ui, workspace;

const inLake = (...names) => path.join(workspace, ...names);
const problem = (text) => ui.page.locator(".markers-panel").getByRole("treeitem", { name: text });
const toast = (text) => ui.page.locator(".notification-toast", { hasText: text });
const ids = async (table) => (await cli.sql(inLake(table), "SELECT id FROM t ORDER BY id")).flat();
const lowered = (file) => readFileSync(file, "utf8").replace('"last-column-id": 1', '"last-column-id": 0');

async function quickFix(finding, title) {
  await problem(finding).dblclick();
  await ui.page.locator(".monaco-editor.focused").waitFor();
  // Just after a file opens, the editor may not have its fixes yet.
  await eventually(async () => {
    const item = ui.page.locator(".action-widget .monaco-list-row", { hasText: title });
    await ui.page.keyboard.press("Control+.");
    return appearsSoon(item);
  }).toBe(true);
  await ui.page.keyboard.press("Enter");
}

beforeAll(async () => {
  editor = await startEditor();
  workspace = path.join(editor.scratch, "lake");
  mkdirSync(workspace);
  for (const name of ["counter", "torn"]) await cli.sql(inLake(name), `CREATE TABLE t (id INT); ${ROWS}`);
  await cli.sql(inLake("holed"), `CREATE TABLE t (id INT) USING delta; ${ROWS}`);
  cpSync(inLake("counter"), inLake("copied"), { recursive: true });

  const current = inLake("counter/metadata/v3.metadata.json");
  for (const file of [inLake("loose.metadata.json"), current]) writeFileSync(file, lowered(current));
  rmSync(inLake("copied/metadata/version-hint.text"));
  truncateSync(inLake("torn/metadata/v3.metadata.json"), 500);
  const [, added] = /"path":"(.*?)"/.exec(
    readFileSync(inLake("holed/_delta_log/00000000000000000001.json"), "utf8"),
  );
  rmSync(inLake("holed", added));

  ui = await Workbench.open(editor, workspace);
  await ui.showTables();
  await ui.command("View: Toggle Problems");
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("a finding's code opens its rule, and its quick fix edits a file outside any table", async () => {
  await ui.openFile("loose.metadata.json");
  await problem(/last-column-id/)
    .getByText("id-counter-low")
    .click();
  await ui.page.locator(".view-line", { hasText: /###\sid-counter-low/ }).waitFor();

  await quickFix(/last-column-id/, 'Raise "last-column-id" to 1');
  await eventually(() => ui.editorText()).toContain('"last-column-id": 1');
  await problem(/last-column-id/).waitFor({ state: "hidden" });
  await ui.command("View: Revert and Close Editor");
});

test("a quick fix on a table's current file previews a new version, and then shows it", async () => {
  const file = inLake("counter/metadata/v3.metadata.json");
  const stored = readFileSync(file, "utf8");
  await ui.quickOpen("counter/metadata/v3", "v3.metadata.json");
  await quickFix(/last-column-id/, "in a new version");
  expect(await ui.apply()).toContain('Raise "last-column-id" to 1.');
  await ui.page.locator('.monaco-editor[data-uri$="counter/metadata/v4.metadata.json"]').waitFor();
  await eventually(() => ui.editorText()).toContain('"last-column-id": 1');
  expect(readFileSync(file, "utf8")).toBe(stored);
  await ui.command("View: Close All Editors");
});

test("Verify Table finds a missing file, and its quick fix says how many rows go", async () => {
  await ui.choose(ui.node(/^holed/), "Verify Table");
  await toast("holed has 1 error.").waitFor();
  await quickFix(/\.parquet/, "Repair the table");
  expect(await ui.apply()).toContain("Drop 1 missing data file, with 2 rows.");
  await problem(/\.parquet/).waitFor({ state: "hidden" });
  expect(await ids("holed")).toEqual([3]);
  await ui.choose(ui.node(/^holed/), "Verify Table");
  await toast("holed is sound").waitFor();
});

test("a table that cannot be opened is repaired from its menu", async () => {
  await ui.choose(ui.node(/^torn/), "Repair Table");
  expect(await ui.apply()).toContain("Return to v2.metadata.json");
  await eventually(() => existsSync(inLake("torn/metadata/v4.metadata.json"))).toBe(true);
  expect(await ids("torn")).toEqual([1, 2]);
  await ui.expand(/^torn/);
  await ui.node(/^Snapshots/).waitFor();
  await ui.collapse(/^torn/);
});

test("only a copy can be adopted, and then it takes changes", async () => {
  await ui.expand(/^copied/);
  await ui.node(/^Snapshots/).waitFor();
  await ui.choose(ui.node(/^copied/), "Adopt This Copy");
  expect(await ui.apply()).toContain("a table of its own");
  await ui.page.getByText("Committed: Adopted the copy").waitFor();
  expect(readdirSync(inLake("copied/.lakescope"))).toHaveLength(1);
  const menu = await ui.menuOf(ui.node(/^copied/));
  expect([menu.includes("Insert Rows…"), menu.includes("Adopt This Copy")]).toEqual([true, false]);
});
