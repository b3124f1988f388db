// The views and tabs while their tables are written, renamed, dropped and out of reach, and across a reload.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as cliScript } from "../../scripts/project.mjs";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { Workbench } from "./support/workbench.mjs";

const cli = commandLine(cliScript);

/** The one table of the catalog. */
const entry = { name: "pay", file: "" };

function catalogAnswer(route, body) {
  const tables = "/v1/namespaces/hr/tables";
  if (route === "/v1/tables/rename") entry.name = JSON.parse(body).destination.name;
  if (route === `${tables}/${entry.name}`)
    return { "metadata-location": entry.file, metadata: JSON.parse(readFileSync(entry.file, "utf8")) };
  return {
    "/v1/config": { defaults: {}, overrides: {} },
    "/v1/namespaces": { namespaces: [["hr"]] },
    "/v1/namespaces?parent=hr": { namespaces: [] },
    "/v1/namespaces/hr": { namespace: ["hr"] },
    "/v1/tables/rename": {},
    [tables]: { identifiers: [{ namespace: ["hr"], name: entry.name }] },
  }[route];
}

const catalog = createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
  const answer = catalogAnswer(
    pathname + (searchParams.has("parent") ? "?parent=hr" : ""),
    await text(request),
  );
  const error = { message: "No such table", type: "NoSuchTableException", code: 404 };
  response.writeHead(answer === undefined ? 404 : 200, { "content-type": "application/json" });
  response.end(JSON.stringify(answer ?? { error }));
});

let editor, ui, workspace, writer, port;

const inLake = (name) => path.join(workspace, name);
const shows = (row, column, value) => eventually(() => ui.cell(row, column).textContent()).toBe(value);
const figure = async (locator) => parseInt((await locator.innerText()).replaceAll(",", ""));
const rowCount = () => figure(ui.tab.getByText(/^[\d,]+ rows ·/));
const activeTab = (title) => ui.editorTab(title).and(ui.page.locator(".active"));

async function picture(name) {
  const folder = process.env.LAKESCOPE_PICTURES;
  if (folder) await ui.page.screenshot({ path: path.join(folder, `following-${name}.png`) });
}

async function stopWriter() {
  if (writer?.kill()) await once(writer, "exit");
}

async function dismissToast() {
  const toast = ui.page.locator(".notification-toast");
  await toast.hover();
  await toast.getByRole("button", { name: /^Clear Notification/ }).click();
}

async function closeEditors() {
  await ui.command("View: Close All Editors");
  await eventually(() => ui.page.locator("iframe.webview").count()).toBe(0);
}

beforeAll(async () => {
  // The catalog is down at first, on a port that was free.
  await once(catalog.listen(0, "127.0.0.1"), "listening");
  ({ port } = catalog.address());
  catalog.close();

  editor = await startEditor();
  workspace = path.join(editor.scratch, "lake");
  mkdirSync(workspace);
  const connections = { remote: { type: "rest", uri: `http://127.0.0.1:${port}`, writable: true } };
  writeFileSync(inLake("lakescope.json"), JSON.stringify({ connections }));
  await cli.sql(
    inLake("events"),
    `CREATE TABLE t (id BIGINT) USING delta; INSERT INTO t SELECT range + 1 FROM range(1000); INSERT INTO t VALUES (0)`,
  );
  await cli.sql(
    inLake("people"),
    `CREATE TABLE t (id INT, name STRING); INSERT INTO t VALUES (1, 'Cy'), (2, 'Al'), (3, 'Bo');
     ALTER TABLE t CREATE TAG before; ALTER TABLE t RENAME COLUMN name TO nickname;
     ALTER TABLE t ALTER COLUMN nickname FIRST; INSERT INTO t VALUES ('Di', 4)`,
  );
  ui = await Workbench.open(editor, workspace);
  await ui.showTables();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(async () => {
  await stopWriter();
  catalog.close();
  await editor?.stop();
});

test("clicks and menus work while another process commits five times a second", async () => {
  await ui.expand(/^events Delta/);
  await ui.page.getByRole("button", { name: "Health Section" }).click();
  writer = spawn(process.execPath, [
    path.join(import.meta.dirname, "support/stream-commits.mjs"),
    inLake("events"),
  ]);
  await ui.node(/^Versions \d\d/).waitFor();

  for (let click = 0; click < 25; click++) {
    await ui.node(/^people/).click();
    await activeTab("people").waitFor();
    await ui.node(/^events/).click();
    await activeTab("events").waitFor();
  }

  await ui.toggle(ui.finding(/^events \d+ finding/), "true");
  const finding = ui.page.getByRole("tree", { name: "Health" }).getByRole("treeitem", { level: 2 }).first();
  for (let round = 0; round < 3; round++) {
    await ui.choose(ui.node(/^Versions/), /^Copy/);
    await eventually(() => ui.clipboard()).toBe("Versions");
    await ui.choose(finding, /^Copy/);
    await eventually(() => ui.clipboard()).toMatch(/^[A-Z]{4}/);
  }
  expect(await ui.page.locator(".notification-toast").allInnerTexts()).toEqual([]);
});

test("its grid follows undimmed, and keeps its scroll and selection, even across two pages", async () => {
  await ui.inFront("events");
  await eventually(rowCount).toBeGreaterThan(1001);
  const grid = ui.tab.getByRole("grid");
  await grid.evaluate((element) => (element.scrollTop = 390 * 24));
  await shows(395, 1, "395");
  await ui.cell(405, 1).click();
  await ui.tab.locator(".sheet").evaluate((sheet) => {
    window.lapses = 0;
    const note = () =>
      (window.lapses += sheet.ariaBusy === "true" || sheet.querySelector("[aria-busy=true]") ? 1 : 0);
    new MutationObserver(note).observe(sheet, { attributes: true, childList: true, subtree: true });
  });
  for (let update = 0; update < 2; update++) {
    const before = await rowCount();
    await eventually(rowCount).toBeGreaterThan(before);
  }
  expect(await grid.evaluate(() => window.lapses)).toBe(0);
  expect(await grid.evaluate((element) => element.scrollTop)).toBe(390 * 24);
  expect(await ui.tab.locator("#focused-cell").textContent()).toBe("405");
  await picture("stream");
});

test("a list that grows can be paged, and a tooltip has the table's facts", async () => {
  await ui.expand(/^Versions \d{3}/);
  await ui.node(/./, 3).click();
  await ui.page.keyboard.press("End");
  await ui.node(/^Show More 100 of/).click();
  await ui.node(/^Show More 100 of/).waitFor({ state: "hidden" });
  await ui.page.keyboard.press("Home");
  await ui.collapse(/^Versions/);
  await ui.node(/^events/).hover();
  await ui.page.locator(".monaco-hover", { hasText: /Current version: \d{3}/ }).waitFor();
});

test("History and Storage answer meanwhile, and everything catches up when the writer stops", async () => {
  await ui.tab.getByRole("tab", { name: "History" }).click();
  await ui.tab.getByText("STREAMING UPDATE").nth(3).click();
  await ui.tab.getByText("1 inserted").waitFor();
  await ui.tab.getByRole("tab", { name: "Storage" }).click();
  await ui.tab.getByRole("row", { name: "The whole folder" }).waitFor();
  expect(await ui.tab.getByRole("tabpanel", { name: "Storage" }).getAttribute("aria-busy")).toBe("false");

  await ui.tab.getByRole("tab", { name: "Rows" }).click();
  await stopWriter();
  const [[rows]] = await cli.sql(inLake("events"), "SELECT count(*)::INT FROM t");
  await eventually(rowCount).toBe(rows);
  await ui.node(new RegExp(`^Versions ${rows - 998}\\b`)).waitFor();
  await ui.collapse(/^events/);
});

test("a dropped table's tab says so", async () => {
  rmSync(inLake("events"), { recursive: true });
  await ui.tab.getByRole("heading", { name: "events no longer exists" }).waitFor();
  await picture("gone");
  await closeEditors();
});

test("a sort follows its column to a version where it has another place and name", async () => {
  await ui.node(/^people/).click();
  await ui.header("nickname").click();
  await shows(1, 1, "Al");
  await ui.pickVersion("before");
  await eventually(() => ui.header("name").getAttribute("aria-sort")).toBe("ascending");
  await shows(1, 2, "Al");
});

test("Export uses a filter that is typed and not entered", async () => {
  await ui.tab.getByRole("textbox", { name: "Filter" }).fill("id <> 2");
  await ui.tab.getByRole("button", { name: "Export All Rows" }).click();
  await ui.pick("Choose the file's format", "CSV");
  await ui.option("..").waitFor();
  await eventually(() => ui.quickInput.getByRole("textbox").inputValue()).toBe(inLake("people.csv"));
  await ui.quickInput.getByRole("button", { name: "OK" }).click();
  await ui.page.locator(".notification-toast", { hasText: "Exported 2 rows" }).waitFor();
  expect(readFileSync(inLake("people.csv"), "utf8")).toBe("id,name\n3,Bo\n1,Cy\n");
  await eventually(rowCount).toBe(2);
  await dismissToast();
});

test("tabs and remembered filters follow a renamed folder, and the tabs come back after a reload", async () => {
  await ui.filter("id = 3");
  await shows(1, 2, "Bo");
  await ui.tab.getByRole("button", { name: /^Blame:/ }).click();
  await ui.inFront("people: Blame");
  await ui.tab.getByRole("button", { name: "Show Diff" }).click();
  await ui.inFront("people: Diff");
  await ui.switchTo("people");
  await ui.tab.getByRole("button", { name: /^Explain/ }).click();
  await ui.inFront("people: Explain");

  renameSync(inLake("people"), inLake("staff"));
  await ui.inFront("staff: Explain");
  await ui.editorTab("staff").waitFor();
  await ui.reload();

  await ui.inFront("staff: Explain");
  await ui.tab.locator(".document").getByText("id <> 2").first().waitFor();
  await ui.switchTo("staff: Blame");
  await ui.tab.getByText("1 changed row").waitFor();
  await ui.switchTo("staff: Diff");
  await ui.tab.getByText("3 inserted").waitFor();
  await ui.switchTo("staff");
  await shows(1, 2, "Bo");
  await closeEditors();
});

test("an outage's rows show its whole cause, and go when it ends", async () => {
  await ui.expand(/^remote/);
  const cause = ui.node(new RegExp(`127\\.0\\.0\\.1:${port}`), 2);
  await cause.click();
  const message = await cause.getAttribute("aria-label");
  await ui.page.locator(".notification-toast", { hasText: message }).waitFor();
  const labels = ui.tree.getByRole("treeitem", { level: 2 }).locator(".monaco-icon-label-container");
  const shown = (await labels.allInnerTexts()).join("");
  expect(shown.replaceAll(/\s/g, "")).toContain(message.replaceAll(/\s/g, ""));
  await picture("outage");
  expect(
    await labels.evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).length),
  ).toBe(0);

  await once(catalog.listen(port, "127.0.0.1"), "listening");
  await ui.node(/^hr/, 2).waitFor();
  expect(await cause.count()).toBe(0);
});

test("a tab follows a rename in a catalog, whether made here or by another program", async () => {
  const folder = path.join(editor.scratch, "pay");
  await cli.sql(folder, "CREATE TABLE t (n INT)");
  entry.file = path.join(folder, "metadata", "v1.metadata.json");
  await dismissToast();
  await ui.expand(/^hr/);
  await ui.node(/^pay/).click();
  await ui.header("n").waitFor();

  await ui.choose(ui.node(/^pay/), "Rename Table");
  await ui.answer("The name of the table", "wages");
  await ui.apply();
  await ui.inFront("remote.hr.wages");

  entry.name = "salaries";
  await ui.tree.hover();
  await ui.page.getByRole("button", { name: "Refresh Tables" }).first().click();
  await ui.inFront("remote.hr.salaries");
  await ui.filter("n = 1");
  await ui.tab.getByText("No rows match the filter.").waitFor();
});
