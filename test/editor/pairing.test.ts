// Updates are paired with no key, keys and filters follow a rename, and a run's revert is its diff. Each test goes on
// from where the one before it stopped.
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as cliScript } from "../../scripts/project.mjs";
import { commit } from "../support/changes";
import { tableAt } from "../support/tables";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { Workbench } from "./support/workbench.mjs";

let editor, ui, table, raise, hire;

const button = (name) => ui.tab.getByRole("button", { name, exact: true });
const pick = (id, modifiers) => ui.tab.getByRole("option").filter({ hasText: id }).click({ modifiers });
const tally = (...texts) => eventually(() => ui.tab.locator(".tally .chip").allInnerTexts()).toEqual(texts);
const filterIs = (text) =>
  eventually(() => ui.tab.getByRole("textbox", { name: "Filter" }).inputValue()).toBe(text);
const picture = (name) =>
  process.env.LAKESCOPE_PICTURES &&
  ui.page.screenshot({ path: path.join(process.env.LAKESCOPE_PICTURES, `pairing-${name}.png`) });

async function showPanel(name) {
  await ui.switchTo("staff");
  await ui.tab.getByRole("tab", { name, exact: true }).click();
}

/** Makes the page 350 px wide, and checks that none of `selector` is cut off or out of reach. */
async function expectFitsNarrow(name, selector) {
  await picture(name);
  const size = ui.page.viewportSize();
  const width = () => ui.tab.locator("body").evaluate((body) => body.clientWidth);
  await ui.page.setViewportSize({ ...size, width: size.width - (await width()) + 350 });
  await eventually(width).toBeLessThanOrEqual(350);
  await ui.tab.locator(selector).filter({ visible: true }).last().scrollIntoViewIfNeeded();
  await picture(`${name}-narrow`);
  const cut = await ui.tab
    .locator(selector)
    .filter({ visible: true })
    .evaluateAll((all) =>
      all
        .filter((each) => each.getBoundingClientRect().right > 350 || each.scrollWidth > each.clientWidth + 1)
        .map((each) => each.textContent),
    );
  await ui.page.setViewportSize(size);
  await eventually(width).toBeGreaterThan(600);
  expect(cut).toEqual([]);
}

beforeAll(async () => {
  editor = await startEditor();
  table = tableAt(path.join(editor.scratch, "lake", "staff"));
  await table.run(`CREATE TABLE t (id INT, city STRING, salary INT, note STRING);
    INSERT INTO t SELECT i, 'city ' || i % 3, 1000 + i, 'x' FROM range(30) r(i)`);
  raise = await commit(table, "UPDATE t SET salary = salary + 500 WHERE city = 'city 1'");
  await table.run("INSERT INTO t VALUES (40, 'city 0', 900, 'x')");
  hire = await commit(table, "INSERT INTO t VALUES (41, 'city 0', 900, 'x')");
  ui = await Workbench.open(editor, path.dirname(table.location));
  await ui.showTables();
  await ui.node(/^staff/).click();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("an update with no key is paired by a unique column, unless the user chooses otherwise", async () => {
  await showPanel("History");
  await expectFitsNarrow("commits", ".commit-id, .trend");
  await pick(raise);
  await tally("10 updated");
  await button("Key: id (found unique)").waitFor();
  await button("Copy Id").click();
  await eventually(() => ui.clipboard()).toBe(raise);
  await expectFitsNarrow("history", ".commit-id, .copyable, button");
  await ui.pickKey("No pairing");
  await tally("10 inserted", "10 deleted");
  await ui.pickKey("id");
  await tally("10 updated");
  await button("Key: id").waitFor();
});

test("a run's revert undoes what its diff shows, and only once", async () => {
  await pick(hire, ["Shift"]);
  await ui.tab.getByText(`Snapshot ${raise} to Snapshot ${hire}, both included`).waitFor();
  await tally("2 inserted", "10 updated");
  await expectFitsNarrow("run", ".range-text, button");
  await button("Revert the Run…").click();
  expect(await ui.apply()).toMatch(/update 10 rows.*delete 2 rows|delete 2 rows.*update 10 rows/s);
  await eventually(() => table.rows("SELECT count(*)::INT, max(salary) FROM t")).toEqual([[30, 1029]]);
  await ui.switchTo("staff");
  await button("Revert the Run…").click();
  await ui.page.locator(".notification-toast", { hasText: "already reverted" }).waitFor();
  await ui.command("Notifications: Clear All Notifications");
});

test("the key and the filters follow a rename, and What If leaves out a filter on a dropped column", async () => {
  await showPanel("Rows");
  await ui.filter("note = 'x' AND id < 3");
  await ui.tab.getByText(/^3 rows/).waitFor();
  await ui.filter("id < 5");
  await ui.tab.getByText(/^5 rows/).waitFor();
  await table.run(
    "ALTER TABLE t RENAME COLUMN id TO badge; ALTER TABLE t DROP COLUMN note; DELETE FROM t WHERE badge = 0",
  );
  await filterIs("badge < 5");
  await ui.tab.getByText(/^4 rows/).waitFor();
  await ui.pickVersion(raise);
  await filterIs("id < 5");
  await ui.tab.getByText(/^5 rows/).waitFor();
  await button("View Current").click();
  await filterIs("badge < 5");

  await button("Explain Which Files Are Read").click();
  await ui.inFront("staff: Explain");
  await ui.tab.getByLabel("Partition by").fill("city");
  await button("Estimate").click();
  await ui.tab.getByRole("row", { name: /^badge < 5 .*file/ }).waitFor();
  await ui.tab.getByRole("row", { name: /^note = 'x' AND badge < 3 Left out\. It needs note,/ }).waitFor();
  await expectFitsNarrow("what-if", ".answer, button, td, th");
  await button("Clear Filter").click();
  await eventually(() => ui.tab.locator(".answer").getByText("badge < 5").count()).toBe(1);
});

test("blame and diff use the key on both sides of the rename, and Clear Filter drops blame's results", async () => {
  await showPanel("Rows");
  await ui.tab.getByRole("button", { name: /^Blame: / }).click();
  await ui.inFront("staff: Blame");
  await tally("1 deleted", "2 updated", "2 updated", "5 inserted");
  await button("Key: badge").waitFor();
  await expectFitsNarrow("blame", ".copyable, button");
  await ui.tab
    .getByRole("listitem")
    .filter({ hasText: raise })
    .getByRole("button", { name: "Show Diff" })
    .click();
  await ui.inFront("staff: Diff");
  await tally("10 updated");
  await button("Key: id").waitFor();
  await expectFitsNarrow("diff", ".question, button");

  await ui.switchTo("staff: Blame");
  await button("Clear Filter").click();
  await ui.tab.getByText(/^Type a condition/).waitFor();
  await tally();
});

test("rows that have row ids are paired by them, even if every column changed", async () => {
  const tracked = tableAt(path.join(table.location, "..", "tracked"));
  await tracked.run(`CREATE TABLE t (id INT, pay INT) TBLPROPERTIES ('format-version' = '3');
    INSERT INTO t VALUES (1, 10), (2, 20)`);
  const update = await commit(tracked, "UPDATE t SET id = id + 10, pay = 0 WHERE id > 0");
  await ui.command("Lakescope: Refresh Tables");
  await ui.choose(ui.node(/^tracked/), "Show History");
  await ui.inFront("tracked");
  await pick(update);
  await tally("2 updated");
  await ui.tab.getByRole("button", { name: /^Key: row id/ }).waitFor();
});

test("the tour's UPDATE is paired too, and the demo's What If has an answer", async () => {
  await commandLine(cliScript).demo(path.join(table.location, "..", "demo"));
  await ui.command("View: Close All Editors");
  await ui.command("Lakescope: Refresh Tables");
  await ui.node(/^salaries/).waitFor();
  await ui.command("Lakescope: Get Started");
  await ui.page.locator(".getting-started-step", { hasText: "See what a commit did" }).click();
  await ui.page.getByRole("button", { name: "Show History of Salaries" }).click();
  await pick("UPDATE");
  await tally(expect.stringMatching(/^\d+ updated$/));
  await button("Key: id (found unique)").waitFor();

  await ui.choose(ui.node(/^orders/), "Explain Filter");
  await ui.answer("The SQL condition", "status = 'paid'");
  await ui.inFront("orders: Explain");
  await ui.tab.getByLabel("Partition by").fill("status");
  await button("Estimate").click();
  await ui.tab.getByRole("row", { name: /^status = 'paid' .*file/ }).waitFor();
});
