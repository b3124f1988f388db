// From a file in the Explorer to a table's rows, and back to a file, in real VS Code.
import { existsSync, mkdirSync, readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as cliScript } from "../../scripts/project.mjs";
import { parquetFile, saved } from "../support/data-files";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { Workbench } from "./support/workbench.mjs";

const cli = commandLine(cliScript);
const MARCH = "\uFEFFMarch orders;;\r\n\r\nCode;ID;Amount\r\n007;9007199254740993;-12,50\r\n=1+1;2;3,00\r\n";

let editor, ui, workspace;

const inLake = (...names) => path.join(workspace, ...names);
const explorerItem = (name) => ui.page.getByRole("treeitem", { name, exact: true });
const toast = (text) => ui.page.locator(".notification-toast", { hasText: text });
const shows = (row, column, text) => eventually(() => ui.cell(row, column).textContent()).toBe(text);

async function chooseOnFile(name, title) {
  await ui.command("View: Close All Editors");
  await ui.command("File: Focus on Files Explorer");
  // Rows move as the Explorer learns of exported files.
  for (const entry of readdirSync(workspace)) await explorerItem(entry).waitFor();
  await ui.choose(explorerItem(name), title);
}

async function exportShown(format, name) {
  await ui.tab.getByRole("button", { name: "Export All Rows" }).click();
  await ui.pick("Choose the file's format", format);
  await ui.option("..").waitFor();
  await eventually(() => ui.quickInput.getByRole("textbox").inputValue()).toBe(inLake(name));
  await ui.quickInput.getByRole("button", { name: "OK" }).click();
  await toast(`to ${name}`).waitFor();
  return readFileSync(inLake(name), "utf8");
}

beforeAll(async () => {
  editor = await startEditor();
  workspace = path.join(editor.scratch, "lake");
  mkdirSync(workspace);
  await cli.sql(inLake("orders"), "CREATE TABLE t (id BIGINT, code STRING, amount DECIMAL(9, 2))");
  await cli.sql(inLake("customers"), "CREATE TABLE t (id BIGINT)");
  saved(MARCH, "march.csv", workspace);
  saved("id,amount\n3,1\n4,much\n", "april.csv", workspace);
  saved(Buffer.from("id,code\n5,\xa3\xf3d\x9f\n", "latin1"), "may.csv", workspace);
  await parquetFile("SELECT range AS n FROM range(3)", "", inLake("numbers.parquet"));
  ui = await Workbench.open(editor, workspace);
  await ui.showTables();
  await ui.node(/^orders/).waitFor();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("a CSV is imported from the Explorer's menu, after a preview that says how it was read", async () => {
  await chooseOnFile("march.csv", "Import File…");
  await ui.pick("Choose a table", "orders");
  const preview = await ui.applyStep("Insert 2 rows");
  for (const detected of ["semicolons", "header in row 3", "decimal comma", "March orders"])
    expect(preview).toContain(detected);
  await ui.page.locator(".statusbar").getByText("Committed: Inserted 2 rows").waitFor();
  await ui.command("Lakescope: View Rows");
  await ui.pick("Choose a table", "orders");
  await shows(1, 1, "9007199254740993");
  await shows(1, 2, "007");
});

test("the grids of a table and of a result export their rows", async () => {
  expect(await exportShown("CSV", "orders.csv")).toBe(
    "id,code,amount\n9007199254740993,007,-12.50\n2,'=1+1,3.00\n",
  );
  await ui.tab.getByRole("button", { name: "Run SQL" }).click();
  await ui.answer("The table is called t", "SELECT sum(amount) AS total FROM t");
  await ui.page.getByRole("tab", { name: /Result/ }).waitFor();
  await ui.command("View: Close Other Editors in Group");
  await shows(1, 1, "-9.50");
  expect(await exportShown("JSON Lines", "result.jsonl")).toBe('{"total":-9.50}\n');
});

test("a file's grid exports too", async () => {
  await chooseOnFile("numbers.parquet", "Open Data File");
  await shows(3, 1, "2");
  expect(await exportShown("CSV", "numbers-rows.csv")).toBe("n\n0\n1\n2\n");
});

test("a value that does not fit is named, and nothing is committed", async () => {
  await chooseOnFile("april.csv", "Import File…");
  await ui.pick("Choose a table", "orders");
  await toast("april.csv, row 3: amount is decimal(9, 2), and cannot hold much").waitFor();
  expect(await cli.sql(inLake("orders"), "SELECT count(*) FROM t")).toEqual([["2"]]);
});

test("a file that is not UTF-8 is imported once its encoding is chosen, by a sample", async () => {
  await chooseOnFile("may.csv", "Import File…");
  await ui.pick("Choose a table", "orders");
  await toast("Line 2 of may.csv is not UTF-8").getByRole("button", { name: "Choose the Encoding…" }).click();
  await ui.quickInput.getByRole("option", { name: /windows-1252.*£ódŸ/ }).waitFor();
  await ui.pick("Choose the one that reads correctly", "Łódź");
  expect(await ui.applyStep("Insert 1 row")).toContain("Read may.csv as windows-1250");
  await eventually(() => cli.sql(inLake("orders"), "SELECT code FROM t WHERE id = 5")).toEqual([["Łódź"]]);
});

test("a query is run again with the encoding that is chosen", async () => {
  await ui.command("View: Close All Editors");
  await ui.command("Lakescope: Run SQL…");
  await ui.pick("Choose a table", "orders");
  await ui.answer("The table is called t", "SELECT code FROM 'may.csv'");
  await toast("Line 2 of may.csv is not UTF-8").getByRole("button", { name: "Choose the Encoding…" }).click();
  await ui.pick("Choose the one that reads correctly", "Łódź");
  await shows(1, 1, "Łódź");
});

test("a Delta table is created from a file", async () => {
  await chooseOnFile("march.csv", "Create Table from File…");
  await ui.pick("Choose the folder", "lake");
  await ui.answer("The name of the table", "march");
  await ui.pick("Choose the table's format", "Delta");
  expect(existsSync(inLake("march"))).toBe(false);
  expect(await ui.apply()).toContain("Code (string), ID (long), Amount (decimal(18, 2))");
  await ui.node(/^march/).waitFor();
  expect(await cli.sql(inLake("march"), "SELECT Code FROM t")).toEqual([["007"], ["=1+1"]]);
});
