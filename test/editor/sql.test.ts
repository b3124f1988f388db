// A .lake.sql file in VS Code: lenses, results, completion, diagnostics and a change.
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as cliScript } from "../../scripts/project.mjs";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { TextEditor } from "./support/text-editor.mjs";
import { Workbench } from "./support/workbench.mjs";

const cli = commandLine(cliScript);
const SCRIPT = `SELECT p.name, o.status FROM orders o JOIN people p ON p.id = o.who ORDER BY 1;
UPDATE orders SET status = 'paid' WHERE status = 'open' AND orders.who = 1;
`;

let editor, ui, text, workspace;

const lens = (title) => ui.page.locator(".codelens-decoration a:visible", { hasText: title }).first();

/** Types at the end of the script. */
async function append(typed) {
  await text.line("SELECT").click();
  await ui.page.keyboard.press("Control+End");
  await ui.page.keyboard.insertText(typed);
}

beforeAll(async () => {
  editor = await startEditor({ settings: { "editor.minimap.enabled": false } });
  workspace = path.join(editor.scratch, "lake");
  await cli.sql(
    path.join(workspace, "orders"),
    "CREATE TABLE t (who INT, status STRING); INSERT INTO t VALUES (1, 'open'), (2, 'open')",
  );
  await cli.sql(
    path.join(workspace, "people"),
    "CREATE TABLE t (id INT, name STRING) USING delta; INSERT INTO t VALUES (1, 'Ada'), (2, 'Bo')",
  );
  await writeFile(path.join(workspace, "fix.lake.sql"), SCRIPT);
  ui = await Workbench.open(editor, workspace);
  text = new TextEditor(ui);
  await ui.openFile("fix.lake.sql");
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("a lens runs a join of Iceberg with Delta, and the script stays in sight", async () => {
  await eventually(() => text.language()).toBe("Lakescope SQL");
  await lens(/Run$/).click();
  await eventually(() => ui.cell(1, 1).innerText()).toBe("Ada");
  expect(await ui.cell(1, 2).innerText()).toBe("open");
  expect(await text.line("UPDATE").isVisible()).toBe(true);
});

test("an UPDATE is previewed, copied for Spark and applied, and its rows are seen", async () => {
  await lens("Run…").click();
  await ui.preview.locator(".preview-text", { hasText: /1 row/ }).waitFor();
  await ui.preview.getByRole("tab", { name: "Spark SQL" }).click();
  await ui.preview.getByRole("button", { name: "Copy as Spark SQL" }).click();
  await eventually(() => ui.clipboard()).toContain("WHERE status = 'open' AND orders.who = 1;");
  expect(await cli.sql(path.join(workspace, "orders"), "SELECT DISTINCT status FROM t")).toEqual([["open"]]);
  await ui.apply();
  await ui.page.locator(".statusbar", { hasText: "Committed" }).waitFor();

  await text.line("SELECT").click();
  await ui.page.keyboard.press("Control+Enter");
  await eventually(() => ui.cell(1, 2).innerText()).toBe("paid");
  expect(await ui.cell(2, 2).innerText()).toBe("open");
});

test("a new table is made beside the file, and the next statement fills it", async () => {
  await append("CREATE TABLE notes (note STRING); INSERT INTO notes VALUES ('first');");
  await ui.page.keyboard.press("Shift+Home");
  await ui.page.keyboard.press("Control+Enter");
  await ui.applyStep(path.join(workspace, "notes"));
  await ui.applyStep("1 row");
  await eventually(() => cli.sql(path.join(workspace, "notes"), "FROM t")).toEqual([["first"]]);
  await ui.previewClosed();
});

test("an alias completes to its table's columns, and a wrong one is marked", async () => {
  await append("\nFROM people x WHERE x");
  await ui.page.keyboard.type(".");
  await text.suggestion("name").waitFor();
  await ui.page.keyboard.type("nme");
  await ui.page.keyboard.press("Escape");
  await ui.command("View: Toggle Problems");
  await ui.page.getByRole("treeitem", { name: /column named "nme".* line 4 and character 21/ }).waitFor();
});
