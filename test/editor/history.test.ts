// A bad upsert among good loads is found, looked at and undone. Each test goes on from where the one before it stopped.
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { BAD_UPSERT_COLUMNS, GOOD_ROWS, badUpsert } from "../support/changes";
import { tableAt } from "../support/tables";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { startEditor } from "./support/editor.mjs";
import { Workbench } from "./support/workbench.mjs";

let editor;
let ui;
let table;
let bad;

const button = (name) => ui.tab.getByRole("button", { name, exact: true });
const commits = () => ui.tab.getByRole("listbox", { name: "Commits" }).getByRole("option");
const tally = (...texts) => eventually(() => ui.tab.locator(".tally .chip").allInnerTexts()).toEqual(texts);

async function showPanel(name) {
  await ui.switchTo("events");
  await ui.tab.getByRole("tab", { name, exact: true }).click();
}

beforeAll(async () => {
  editor = await startEditor();
  table = tableAt(path.join(editor.scratch, "lake", "events"));
  await table.run(`CREATE TABLE t ${BAD_UPSERT_COLUMNS}`);
  ({ bad } = await badUpsert(table, "iceberg"));
  ui = await Workbench.open(editor, path.dirname(table.location));
  await ui.showTables();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("blame, from the grid's filter, names the bad commit, and a key pairs its updates", async () => {
  await ui.node(/^events/).click();
  await ui.filter("amount < 0");
  await ui.tab.getByText(/^50 rows/).waitFor();
  await ui.tab.getByRole("button", { name: /^Blame: / }).click();
  await ui.inFront("events: Blame");
  await button("Key: automatic").waitFor();
  await ui.pickKey("id");
  await button("Key: id").waitFor();
  await tally("30 inserted", "20 updated");
  expect(await ui.tab.locator(".blamed .listing-name").allInnerTexts()).toEqual([bad]);
});

test("its diff shows 20 updated and 30 inserted, with each old and new value", async () => {
  await button("Show Diff").click();
  await ui.inFront("events: Diff");
  await tally("30 inserted", "20 updated");
  await ui.filter("id = 100");
  await tally("1 updated");
  expect(await ui.cell(1, 2).innerText()).toBe("city 2");
  expect(await ui.cell(1, 3).innerText()).toBe("1000 → -1");
});

test("revert leaves exactly the rows of the good loads, and the history follows", async () => {
  await showPanel("History");
  await eventually(() => commits().count()).toBe(9);
  await commits().filter({ hasText: bad }).click();
  await tally("30 inserted", "20 updated");
  await button("Revert…").click();
  await ui.apply();
  await eventually(() => commits().count()).toBe(10);
  const rows = await table.rows("SELECT id::INT, city, amount::INT FROM t ORDER BY id");
  expect(rows).toEqual(GOOD_ROWS);
  expect(await ui.tab.getByRole("option", { selected: true }).innerText()).toContain(bad);
});

test("the keys compare two commits, and a rollback's preview leads to what it gives up", async () => {
  const graph = ui.tab.getByRole("listbox", { name: "Commits" });
  await graph.press("Home");
  await tally("20 updated", "30 deleted");
  await graph.press("Shift+End");
  await tally("7,000 inserted");
  await ui.tab.getByLabel("Include the older commit").uncheck();
  await tally("6,000 inserted");
  await ui.tab.getByLabel("Include the older commit").check();
  await graph.press("End");
  await tally("1,000 inserted");
  await button("Roll Back…").click();
  await ui.preview.getByRole("button", { name: "Show What Is Undone" }).click();
  await ui.inFront("events: Diff");
  await tally("6,000 inserted");
  await ui.discard();
});

test("two picked commits are reverted as a run", async () => {
  await showPanel("History");
  await commits().nth(2).click();
  await commits()
    .nth(3)
    .click({ modifiers: ["Shift"] });
  await tally("2,000 inserted");
  await button("Revert the Run…").click();
  expect(await ui.preview.locator(".preview-text").innerText()).toMatch(/2,000 rows/);
  await ui.discard();
});

test("a row of the grid is blamed, and deleted rows come back from their diff", async () => {
  await table.run("DELETE FROM t WHERE id IN (7, 8)");
  await showPanel("Rows");
  await ui.filter("id = 100");
  await ui.tab.getByText(/^1 row /).waitFor();
  await button("Blame Row").click();
  await ui.inFront("events: Blame");
  await tally("1 updated", "1 updated", "1 inserted");

  await showPanel("History");
  await eventually(() => commits().count()).toBe(11);
  await commits().first().click();
  await tally("2 deleted");
  await button("Bring Back…").click();
  await ui.answer("Which rows", "id = 7");
  await ui.apply();
  await eventually(() => table.column("SELECT id::INT FROM t WHERE id IN (7, 8)")).toEqual([7]);
});

test("explain counts the files that the grid reads, and a what-if leads to its preview", async () => {
  await showPanel("Rows");
  await ui.filter("id = 5000");
  const [, files] = /(\d+ of \d+ files) read/.exec(await ui.tab.getByText(/^1 row .* read$/).innerText());
  await button("Explain Which Files Are Read").click();
  await ui.inFront("events: Explain");
  await ui.tab.getByRole("heading", { name: `Reads ${files}` }).waitFor();
  await ui.tab.getByLabel("Partition by").fill("city");
  await button("Estimate").click();
  await ui.tab.getByRole("row", { name: /id = 5000.* 7 files.*worse/ }).waitFor();
  await button("Preview the Change…").click();
  await ui.preview.getByText("id = 5000").first().waitFor();
  await ui.discard();
});

test("each engine has its verdict, with a dated source", async () => {
  await ui.command("Lakescope: Who Can Read This?");
  await ui.inFront("events: Engines");
  const spark = ui.tab.getByRole("row", { name: /^Spark/ }).getByRole("cell");
  expect(await spark.first().innerText()).toBe("yes");
  expect(await ui.tab.getByRole("definition").first().innerText()).toMatch(/\d{4}-\d\d-\d\d/);
});
