// Which tables are listed, and what may be done to them, as the workspace changes.
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as cliScript } from "../../scripts/project.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { Workbench } from "./support/workbench.mjs";

const cli = commandLine(cliScript);
const CREATE = "CREATE TABLE t (id INT)";

let editor;
let ui;
let workspace;

const isServerRunning = () => editor.processesOf("server.js").length > 0;

beforeAll(async () => {
  editor = await startEditor({
    flags: [],
    settings: { "security.workspace.trust.startupPrompt": "never" },
  });
  workspace = path.join(editor.scratch, "lake");
  await mkdir(workspace);
  ui = await Workbench.open(editor, workspace);
  await ui.showTables();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("an empty workspace gets a welcome and no server, until a table appears", async () => {
  await ui.page.getByRole("button", { name: "Create Demo Warehouse" }).waitFor();
  expect(isServerRunning()).toBe(false);
  await cli.sql(path.join(workspace, "events"), CREATE);
  await ui.node(/events Iceberg/).waitFor();
  expect(isServerRunning()).toBe(true);
});

test("Restricted Mode offers no change and gives its reason, until the workspace is trusted", async () => {
  const menu = async () => {
    const titles = await ui.menuOf(ui.node(/events/));
    await ui.page.keyboard.press("Escape");
    return titles;
  };
  expect(await menu()).not.toContain("Add Column…");
  await ui.command("Lakescope: Add Column");
  expect(await ui.page.locator(".notification-toast").innerText()).toMatch(/trust/i);

  await ui.trustWorkspace();
  await eventually(menu).toContain("Add Column…");
});

test("creates a table by answering questions", async () => {
  await ui.command("Lakescope: Create Table…");
  await ui.pick("Choose the folder", "lake");
  await ui.answer("The name of the table", "clicks");
  await ui.pick("Choose the table's format", "Iceberg");
  await ui.answer("The columns", "id BIGINT, at TIMESTAMP");
  await ui.answer("The partitioning", "bucket(4, id)");
  await ui.apply();
  await ui.node(/^Partitioning.*bucket\(4, id\)/).waitFor();
  expect(await cli.sql(path.join(workspace, "clicks"), "SELECT count(id) FROM t")).toEqual([["0"]]);
});

test("follows a table that is renamed, and then deleted", async () => {
  await rename(path.join(workspace, "clicks"), path.join(workspace, "taps"));
  await ui.node(/taps/, 1).waitFor();
  await rm(path.join(workspace, "taps"), { recursive: true });
  await eventually(() => ui.tree.getByRole("treeitem", { level: 1 }).allInnerTexts()).toEqual([
    expect.stringContaining("events"),
  ]);
});

test("shows damage in place, and recovers", async () => {
  const damaged = path.join(workspace, "events", "metadata", "v2.metadata.json");
  await ui.expand(/events/);
  await writeFile(damaged, '{"format-version": 2, "loc');
  await ui.node(/^events cannot be read/).waitFor();
  expect(await ui.node(/v2\.metadata\.json/).innerText()).toMatch(/^metadata\/v2\.metadata\.json/);
  await rm(damaged);
  await ui.node(/^Schema/).waitFor();
  await ui.collapse(/events/);
});

test("follows a table outside the workspace, pages its long lists, and remembers it", async () => {
  const outside = path.join(editor.scratch, "wide");
  await cli.sql(outside, CREATE);
  await ui.command("Lakescope: Open Table");
  await ui.pick("Choose what to open", "Folder");
  await ui.browseTo(outside);
  await ui.expand(/^Schema/);

  const columns = Array.from({ length: 110 }, (_, index) => `c${index + 1} INT`);
  await cli.sql(outside, `ALTER TABLE t ADD COLUMNS (${columns.join(", ")})`);
  await ui.node(/^c1 /).click();
  await ui.page.keyboard.press("End");
  await ui.node(/^Show More/).click();
  await ui.node(/^c100 /).waitFor();

  await ui.reload();
  await ui.choose(ui.node(/^wide/), "Remove Table from List");
  await ui.node(/^wide/).waitFor({ state: "hidden" });
});
