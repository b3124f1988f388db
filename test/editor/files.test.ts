// Single files in real VS Code, in a workspace that is not trusted.
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { eventsAvro, parquetFile, puffinBytes, saved, vectorBlob, vectorBody } from "../support/data-files";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { startEditor } from "./support/editor.mjs";
import { Workbench } from "./support/workbench.mjs";

const OPEN = "Open Data File";
const ORDERS = `SELECT 9007199254740993 + range AS id, 'city ' || range % 5 AS city,
  MAP {'a': 1, 'b': range::INT} AS counts FROM range(5000)`;

let editor;
let ui;
let workspace;
let whole;

const explorerItem = (name) => ui.page.getByRole("treeitem", { name, exact: true });
const section = (name) => ui.tab.getByRole("tab", { name });
const shows = (row, column, text) => eventually(() => ui.cell(row, column).textContent()).toBe(text);

/** With two webviews open, the one that is on its way out can still be taken for the one in front. */
async function closeEditors() {
  await ui.command("View: Close All Editors");
  await eventually(() => ui.page.locator("iframe.webview").count()).toBe(0);
}

async function open(name) {
  await closeEditors();
  await ui.choose(explorerItem(name), OPEN);
}

beforeAll(async () => {
  editor = await startEditor({ flags: [], settings: { "security.workspace.trust.startupPrompt": "never" } });
  workspace = path.join(editor.scratch, "files");
  await mkdir(workspace);
  const options = "FIELD_IDS {id: 7, city: 8}, ROW_GROUP_SIZE 2048";
  whole = await readFile(await parquetFile(ORDERS, options, path.join(workspace, "orders.parquet")));
  const vector = vectorBlob(vectorBody({ 0: [[0, 4], [9]] }));
  const others = {
    "000000_0": whole,
    "cut.parquet": whole.subarray(0, 900),
    "events.avro": eventsAvro(600),
    "deletes.puffin": puffinBytes([vector]),
    "notes.txt": "Not data.",
  };
  for (const [name, bytes] of Object.entries(others)) saved(bytes, name, workspace);
  ui = await Workbench.open(editor, workspace);
  await ui.page.locator(".statusbar").getByText("Restricted Mode").waitFor();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("a plain click on Avro is left to the default editor, and other files get no menu item", async () => {
  await explorerItem("events.avro").click();
  await ui.page.getByText("The file is not displayed in the text editor").waitFor();
  expect(await ui.page.locator("iframe.webview").count()).toBe(0);
  expect((await ui.menuOf(explorerItem("notes.txt"))).join()).not.toContain(OPEN);
  await ui.page.keyboard.press("Escape");
});

test("a Parquet file shows its rows, which sort, filter and copy with every digit", async () => {
  await open("orders.parquet");
  await shows(1, 3, "{a: 1, b: 0}");
  await ui.tab.getByText("No deletes are applied.").waitFor();
  await ui.filter("city = 'city 3'");
  await ui.tab.getByText("1,000 matching rows").waitFor();
  await ui.header("id").click();
  await ui.header("id").click();
  await shows(1, 1, "9007199254745991");
  await ui.cell(1, 1).click();
  await ui.page.keyboard.press("Control+c");
  await eventually(() => ui.clipboard()).toBe("9007199254745991");
});

test("the arrow keys lead through its other tabs, and back to the rows as they were", async () => {
  await section("Rows").press("ArrowRight");
  await shows(1, 2, "7");
  await ui.page.keyboard.press("ArrowRight");
  await shows(5, 4, "9007199254743041");
  await ui.page.keyboard.press("End");
  await eventually(() => ui.cell(1, 3).textContent()).toContain("DuckDB");
  await ui.page.keyboard.press("Home");
  await shows(1, 1, "9007199254745991");
});

test("the tab and its filter survive a reload", async () => {
  await section("Row Groups").click();
  await ui.filter("name = 'city'");
  await ui.tab.getByText("3 matching column chunks").waitFor();
  await ui.reload();
  await ui.tab.getByText("3 matching column chunks").waitFor();
  await shows(1, 5, "city 4");
});

test("a filter cannot write", async () => {
  const target = path.join(workspace, "leak.csv");
  await ui.filter(`EXISTS (WITH w AS (COPY (SELECT 1) TO '${target}') FROM w)`);
  await ui.tab.getByRole("alert").getByText("A query can only read.").waitFor();
  expect(existsSync(target)).toBe(false);
});

test("an Avro file shows its rows, field ids and header", async () => {
  await open("events.avro");
  await ui.tab.getByText("600 rows").waitFor();
  await shows(2, 3, "{a: 1}");
  await section("Schema").click();
  await shows(5, 1, "counts.value");
  await shows(5, 2, "5");
  await section("Metadata").click();
  await shows(2, 3, "deflate");
});

test("a Puffin file shows its deletion vector", async () => {
  await open("deletes.puffin");
  await shows(1, 2, "/t/data/a.parquet");
  await shows(1, 4, "0-4, 9");
});

test("a Hive file opens though it has no extension", async () => {
  await open("000000_0");
  await shows(1, 1, "9007199254740993");
});

test("a damaged file gives the cause and the remedy, and shows once it is whole", async () => {
  await open("cut.parquet");
  expect(await ui.tab.getByRole("alert").innerText()).toMatch(/cut\.parquet is cut short.* restore it/);
  await writeFile(path.join(workspace, "cut.parquet"), whole);
  await shows(1, 1, "9007199254740993");
});

test("the command asks for a file when it is given none", async () => {
  await closeEditors();
  await ui.command(`Lakescope: ${OPEN}`);
  await ui.option("events.avro").click();
  await ui.tab.getByText("600 rows").waitFor();
});
