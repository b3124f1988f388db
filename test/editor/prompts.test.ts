// A command's prompts and a script's end in VS Code: Back, checks while typing, and where a script stopped.
import { existsSync } from "node:fs";
import { readdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as cliScript } from "../../scripts/project.mjs";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { TextEditor } from "./support/text-editor.mjs";
import { Workbench } from "./support/workbench.mjs";

const cli = commandLine(cliScript);
const SCRIPT = `INSERT INTO zoo VALUES (50, 'yak');
-- The next one fails when it runs.
UPDATE zoo
  SET id = CAST(name AS INT);
DELETE FROM zoo WHERE id = 1;
DELETE FROM zoo WHERE id = 2;
`;

let editor, ui, text, workspace, zoo;

const box = () => ui.quickInput.getByRole("textbox");
const message = (words) => ui.quickInput.locator(".quick-input-message", { hasText: words });
const toast = (words) => ui.page.locator(".notification-toast", { hasText: words });
const picture = (name) =>
  process.env.LAKESCOPE_PICTURES &&
  ui.page.screenshot({ path: path.join(process.env.LAKESCOPE_PICTURES, `prompts-${name}.png`) });

async function back() {
  await ui.quickInput.getByRole("button", { name: /^Back/ }).click();
  // Once the box has closed, the mouse would raise the tooltip of what lies under the button.
  await ui.page.mouse.move(0, 300);
}

beforeAll(async () => {
  editor = await startEditor({ settings: { "editor.minimap.enabled": false } });
  workspace = path.join(editor.scratch, "lake");
  zoo = path.join(workspace, "zoo");
  const inserts = Array.from({ length: 12 }, (_, id) => `INSERT INTO t VALUES (${id}, 'ant')`);
  await cli.sql(zoo, `CREATE TABLE t (id INT, name STRING); ${inserts.join("; ")}`);
  // These come before zoo, and fill the Health view.
  const others = Array.from({ length: 16 }, (_, n) => `CREATE TABLE pen_${n} (id INT) USING delta`);
  await cli.sql(workspace, others.join("; "));
  await writeFile(path.join(workspace, "load.lake.sql"), SCRIPT);
  ui = await Workbench.open(editor, workspace, { viewport: { width: 1400, height: 700 } });
  text = new TextEditor(ui);
  await ui.showTables();
  await ui.node(/^zoo/).waitFor();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("a typo is caught in its box, and Back shows each earlier answer", async () => {
  await ui.command("Lakescope: Add Column");
  await ui.pick("Choose a table", "zoo");
  await ui.answer("The name of the new column", "wieght");
  await ui.pick("Choose the type", "Another Type");
  await ui.answer("as SQL writes it", "DECIMLA(5, 1)");
  await message(/DECIMLA/i).waitFor();
  await picture("typo");
  await back();
  await eventually(() => ui.quickInput.locator(".monaco-list-row.focused").innerText()).toContain(
    "Another Type",
  );
  await back();
  await eventually(() => box().inputValue()).toBe("wieght");
  await ui.answer("The name of the new column", "weight");
  await ui.quickInput.getByPlaceholder("Choose the type of weight").press("Enter");
  await eventually(() => box().inputValue()).toBe("DECIMLA(5, 1)");
  await ui.answer("as SQL writes it", "DECIMAL(5, 1)");
  await ui.preview.locator(".preview-text", { hasText: "weight" }).waitFor();
  await ui.discard();
});

test("when planning refuses the answers, a button goes back to them", async () => {
  await ui.choose(ui.node(/^zoo/), "Update Rows");
  await ui.pick("Choose the column to set", "id");
  await ui.answer("The new value of id", "id + 2147483647");
  await ui.pick("Finish", "Done");
  await message("Update the rows where").waitFor();
  await box().fill("nmae = 'ant'");
  await message(/nmae.*Did you mean "name"/).waitFor();
  await picture("condition");
  await ui.answer("nmae", "name = 'ant'");
  await toast("Change an Answer").waitFor();
  await picture("refused");
  await ui.takeOffer("Change an Answer");
  await eventually(() => box().inputValue()).toBe("name = 'ant'");
  await ui.answer("Update the rows where", "id = 0");
  await ui.preview.locator(".preview-text", { hasText: /1 row/ }).waitFor();
  await ui.discard();
});

test("Add Connection goes back too", async () => {
  await ui.command("Lakescope: Add Connection");
  await ui.pick("Choose what to connect to", "REST");
  await ui.answer("A name for it", "prdo");
  await message("The catalog's address").waitFor();
  await box().fill("http://127.0.0.1:1");
  await back();
  await eventually(() => box().inputValue()).toBe("prdo");
  await ui.answer("A name for it", "prod");
  await eventually(() => box().inputValue()).toBe("http://127.0.0.1:1");
  await box().press("Escape");
});

test("Run All says which statement failed or was discarded, and goes to it", async () => {
  await ui.openFile("load.lake.sql");
  await text.lens("Run All").click();
  await ui.discard();
  await toast(
    /Statement 1 of 4 \(line 1: INSERT.*was discarded.*3 statements after it were skipped/,
  ).waitFor();
  await ui.takeOffer("Go to Statement");
  await text.lens("Run All").click();
  await ui.applyStep("1 row");
  await toast("failed").waitFor();
  await picture("script");
  expect(await ui.takeOffer("Go to Statement")).toMatch(
    /Statement 2 of 4 \(line 3: UPDATE zoo SET id = .*failed\..*statement 1 was committed\. The 2 statements after it were skipped/s,
  );
  await ui.page.locator(".statusbar-item", { hasText: /Ln 3, Col 1 \(\d+ selected/ }).waitFor();
  expect(await cli.sql(zoo, "SELECT count(*)::INT FROM t")).toEqual([[13]]);
});

test("a quick fix is there straight after an edit", async () => {
  await text.line("INSERT").click();
  await ui.page.keyboard.press("Control+End");
  await ui.page.keyboard.insertText('UPDATE zoo SET name = "id"');
  await ui.page.keyboard.press("Control+.");
  await ui.page.locator(".action-widget .monaco-list-row", { hasText: "Use the column `id`" }).waitFor();
  await picture("fix");
  await ui.page.keyboard.press("Escape");
});

test("the palette knows the words of Spark and Delta", async () => {
  await ui.page.locator(".command-center-quick-pick").click();
  for (const [word, title] of [
    ["optimize", "Compact Data Files"],
    ["zorder", "Z-Order Data Files"],
    ["z-order", "Z-Order Data Files"],
    ["rollback", "Roll Back"],
    ["time travel", "Time Travel"],
    ["reorg", "Purge Deletion Vectors"],
    ["fsck", "Repair Table"],
    ["vacuum", "Vacuum"],
    ["restore", "Restore…"],
    ["history", "Show History"],
  ]) {
    await box().fill(">no such command");
    await ui.option(`Lakescope: ${title}`).waitFor({ state: "hidden" });
    await box().fill(`>${word}`);
    await ui.option(`Lakescope: ${title}`).waitFor();
  }
  await box().press("Escape");
});

test("Show Health brings the findings of the last table into sight", async () => {
  await ui.command("Lakescope: Show Health");
  await ui.pick("Choose a table", "zoo");
  const tree = ui.page.getByRole("tree", { name: "Health" });
  const pane = ui.page.locator(".pane-body", { has: tree });
  const bottom = (element) => element.evaluate((node) => node.getBoundingClientRect().bottom);
  const last = tree.locator('[aria-level="2"]').last();
  await eventually(async () => (await bottom(last)) - (await bottom(pane))).toBeLessThanOrEqual(1);
  expect(await last.getAttribute("aria-posinset")).toBe(await last.getAttribute("aria-setsize"));
  await picture("health");
});

test("cancelling the demo leaves nothing of it", async () => {
  const before = await readdir(workspace);
  await ui.command("Lakescope: Create Demo Warehouse");
  await ui.pick("Choose the folder", "lake");
  await ui.answer("The name of the warehouse", "demo");
  const progress = toast("Creating the demo warehouse");
  await eventually(() => existsSync(path.join(workspace, "demo", "sales", "orders"))).toBe(true);
  await progress.getByRole("button", { name: "Cancel" }).dispatchEvent("click");
  await eventually(() => readdir(workspace)).toEqual(before);
});
