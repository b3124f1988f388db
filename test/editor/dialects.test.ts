// Dialects in VS Code: the mark on a change with two meanings, its quick fixes, a refused run, and the status bar.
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
const SCRIPT = `UPDATE items SET name = "id" WHERE id = 1;
UPDATE items SET name = tags[1] WHERE id = 2;
DELETE FROM items WHERE tags[1] = 'a';
`;

let editor, ui, text, items;

const status = () => ui.page.locator(".statusbar-item", { hasText: "Dialect:" });
const marks = () => text.editor.locator(".squiggly-error").count();
const picture = (name) =>
  process.env.LAKESCOPE_PICTURES &&
  ui.page.screenshot({ path: path.join(process.env.LAKESCOPE_PICTURES, `dialects-${name}.png`) });

async function quickFix(construct, title) {
  await text.find(construct);
  const fix = ui.page.locator(".action-widget .monaco-list-row", { hasText: title });
  await ui.page.keyboard.press("Control+.");
  await fix.waitFor();
  await picture(construct.replace(/\W/g, ""));
  const { x, y } = await fix.boundingBox();
  // The menu ignores the mouse until it has moved.
  await ui.page.mouse.move(x + 30, y + 8, { steps: 3 });
  await fix.click();
}

async function choose(dialect) {
  await status().click();
  await ui.option(dialect).waitFor();
  await picture("picker");
  await ui.quickInput.locator(".label-name").getByText(dialect, { exact: true }).click();
  await eventually(() => status().innerText()).toContain(`Dialect: ${dialect}`);
}

beforeAll(async () => {
  editor = await startEditor({ settings: { "editor.minimap.enabled": false } });
  const workspace = path.join(editor.scratch, "lake");
  items = path.join(workspace, "items");
  await cli.sql(
    items,
    "CREATE TABLE t (id INT, name STRING, tags ARRAY<STRING>); INSERT INTO t VALUES (1, 'x', array('a', 'b')), (2, 'y', array('b', 'a'))",
  );
  await writeFile(path.join(workspace, "fix.lake.sql"), SCRIPT);
  ui = await Workbench.open(editor, workspace);
  text = new TextEditor(ui);
  await ui.openFile("fix.lake.sql");
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("a change with two meanings is marked until the status bar chooses a dialect", async () => {
  await eventually(marks).toBe(3);
  await text.rest(text.line("DELETE").getByText("tags").first(), /tags\[1\] has two meanings/);
  await picture("mark");
  await choose("Spark");
  await eventually(marks).toBe(0);
  await choose("None");
  await eventually(marks).toBe(3);
});

test("a refused run offers both meanings, and previews the one that is chosen", async () => {
  await text.find("DELETE");
  await ui.page.keyboard.press("Control+Enter");
  await ui.page.getByRole("button", { name: "Use Spark's Meaning" }).waitFor();
  await picture("refusal");
  expect(await ui.takeOffer("Use DuckDB's Meaning")).toContain("two meanings");
  await ui.preview.locator(".preview-text", { hasText: /1 row/ }).waitFor();
  await ui.discard();
});

test("one quick fix respells a name, and another sets the dialect of its statement alone", async () => {
  await quickFix('"id', "Use the column `id`, as DuckDB does");
  await eventually(marks).toBe(2);
  await quickFix("= tags", "Use Spark's meaning in this statement");
  await eventually(() => ui.editorText()).toContain("RESET dialect;");
  await eventually(marks).toBe(1);
  await text.line("DELETE").click();
  await eventually(() => status().innerText()).toContain("None");
  await text.line("= tags").click();
  await eventually(() => status().innerText()).toContain("Spark (SET)");
  await picture("fixed");
  await ui.page.keyboard.press("Control+Enter");
  await ui.apply();
  await eventually(() => cli.sql(items, "SELECT name FROM t WHERE id = 2")).toEqual([["a"]]);
});

test("the grid's filter follows the status bar", async () => {
  await ui.showTables();
  await ui.node("items").click();
  await ui.inFront("items");
  await ui.filter("tags[1] = 'a'");
  await ui.tab.getByText(/^1 row/).waitFor();
  await eventually(() => ui.cell(1, 1).innerText()).toBe("1");
  await choose("Spark");
  await eventually(() => ui.cell(1, 1).innerText()).toBe("2");
  await picture("grid");
});
