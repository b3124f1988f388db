// Reading a table's own files in VS Code: hovers, links, lenses and the comparison.
import { readdir, rm } from "node:fs/promises";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as cliScript } from "../../scripts/project.mjs";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { TextEditor } from "./support/text-editor.mjs";
import { Workbench } from "./support/workbench.mjs";

const cli = commandLine(cliScript);
const COLUMNS = "CREATE TABLE t (id BIGINT, city STRING, amount DECIMAL(9, 2))";
const INSERTS =
  "INSERT INTO t VALUES (1, 'Daegu', 9.5), (2, 'Daegu', NULL); INSERT INTO t VALUES (3, 'Lyon', 120)";

let editor;
let ui;
let text;
let orders;

beforeAll(async () => {
  editor = await startEditor({
    settings: { "editor.minimap.enabled": false, "editor.stickyScroll.enabled": false },
  });
  const workspace = path.join(editor.scratch, "lake");
  orders = path.join(workspace, "orders");
  await cli.sql(orders, `${COLUMNS} PARTITIONED BY (city); ${INSERTS}`);
  await cli.sql(
    path.join(workspace, "payments"),
    `${COLUMNS} USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name'); ${INSERTS}`,
  );
  ui = await Workbench.open(editor, workspace);
  text = new TextEditor(ui);
});
afterEach(async (context) => {
  await pictureFailure(ui.page, context);
  await ui.page.keyboard.press("Escape");
});
afterAll(() => editor?.stop());

test("a snapshot id has a hint, and its summary on hover", async () => {
  await ui.openFile("v3.metadata.json");
  await text.find('"current-snapshot-id": ');
  await eventually(() => text.line("current-snapshot-id").innerText()).toMatch(/append/);
  expect(await text.hover("current-snapshot-id", /\d{9}/)).toMatch(/Snapshot \d+ · append[^]*Rows\s+1\s+3/);
});

test("links lead from the metadata to a manifest list, a manifest and a Parquet file", async () => {
  await text.follow('"manifest-list"');
  await eventually(() => text.activeTab()).toMatch(/^snap-.*\.avro/);
  await eventually(() => text.language()).toBe("JSON");
  await text.follow('"manifest_path"');
  await eventually(() => ui.editorText()).toContain('"entries"');
  await eventually(() => text.language()).toBe("JSON");
  expect(await text.hover('"columns"', /columns/)).toMatch(/id\s+1\s+2\s+0\s+2/);
  await text.follow('"file_path"');
  await ui.tab.getByText("Daegu").first().waitFor();
});

test("a lens tags the snapshot under it", async () => {
  await ui.openFile("v3.metadata.json");
  await text.find('"snapshots"');
  await text.lens("Roll Back…").waitFor();
  await text.lens("Tag…").click();
  await ui.answer("The name of the new tag", "first");
  await ui.preview.getByRole("button", { name: "Apply" }).click();
  await eventually(
    () => cli.sql(orders, "SELECT count(*) FROM t VERSION AS OF 'first'"),
    /no branch or tag named/,
  ).toEqual([["2"]]);
});

test("the comparison shows what a commit changed, and the first version says that it is", async () => {
  await ui.openFile("v3.metadata.json");
  await text.scrollToTop();
  await text.lens("Compare with Previous Version").click();
  await eventually(() => text.activeTab()).toContain("orders: v2 ↔ v3");
  await ui.page.locator(".monaco-diff-editor .line-insert").first().waitFor();

  await ui.openFile("v1.metadata.json");
  await ui.page.getByRole("button", { name: "Compare with Previous Version" }).click();
  await ui.page.locator(".notification-toast", { hasText: "is the first version" }).waitFor();
  await ui.command("Notifications: Clear All Notifications");
});

test("completion adds a property and its value", async () => {
  await ui.openFile("v1.metadata.json");
  await text.find('"properties": {');
  await ui.page.keyboard.type('"write.merge.mo', { delay: 30 });
  await text.suggestion("write.merge.mode").waitFor();
  await text.suggestion("write.merge.mode").click();
  await text.suggestion("merge-on-read").click();
  await eventually(() => ui.editorText()).toMatch(/\{"write.merge.mode": "merge-on-read"[,}]/);
  await ui.command("File: Revert File");
});

test("a Delta commit shows its statistics by column name, its rows and the commit before", async () => {
  await ui.openFile("00000000000000000001.json");
  await text.lens("Restore…").waitFor();
  await text.find('"stats"');
  expect(await text.hover('"add"', /stats/)).toMatch(/2 rows[^]*city\s+Daegu\s+Daegu\s+0/);
  await ui.page.keyboard.press("Control+Home");
  await text.lens("View Rows").waitFor();
  await text.lens("View Rows").click();
  await ui.tab.getByText("2 rows").waitFor();

  await ui.openFile("00000000000000000002.json");
  await ui.page.getByRole("button", { name: "Compare with Previous Version" }).first().click();
  await eventually(() => text.activeTab()).toContain("payments: version 1 ↔ 2");
  await eventually(() => ui.editorText()).toContain("Lyon");
});

test("a link to a manifest list that has been deleted says why it cannot be followed", async () => {
  const folder = path.join(orders, "metadata");
  for (const name of await readdir(folder)) if (name.startsWith("snap-")) await rm(path.join(folder, name));
  await ui.openFile("v2.metadata.json");
  await text.follow('"manifest-list"');
  await eventually(() => ui.editorText()).toMatch(/is missing[^]*has expired/);
});
