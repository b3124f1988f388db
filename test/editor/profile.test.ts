// A first look at data: a click on a Parquet file, the column profile, copying values, and the quarantine's size.
// The workspace is not trusted until the last test.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, readFileSync, utimesSync } from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { parquetFile, saved } from "../support/data-files";
import { tableAt } from "../support/tables";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { startEditor } from "./support/editor.mjs";
import { Workbench } from "./support/workbench.mjs";

const PICTURES = process.env.LAKESCOPE_PICTURES;
const NESTED = "SELECT {'id': 9007199254740993, 'zip': '12', 'prices': [1.50]} AS s, NULL::INT AS n";

const trips = (from, to) => `SELECT range AS trip_id,
  TIMESTAMP '2026-03-01' + to_minutes(CAST(power(range, 0.8) * 30 AS BIGINT)) AS started,
  ['Seoul', 'Seoul', 'Seoul', 'Lisbon', 'Lisbon', 'Austin', 'Nairobi'][range % 7 + 1] AS city,
  CAST(4 + (hash(range) % 100 + hash(range, 1) % 100 + hash(range, 2) % 100) / 5 AS DECIMAL(7, 2)) AS fare,
  CASE WHEN range % 4 > 0 THEN round(-ln((hash(range, 3) % 999 + 1) / 1000) * 2, 1) END AS tip,
  range % 5 = 0 AS shared,
  {'rating': CAST(5 - floor(power(hash(range, 4) % 100 / 100, 3) * 5) AS INT)} AS driver,
  ['airport', 'night', 'pets'][1:range % 4] AS tags
  FROM range(${from}, ${to})`;

let editor, ui, workspace, table;

const explorerItem = (name) => ui.page.getByRole("treeitem", { name, exact: true });
const figures = (name) =>
  ui.tab
    .getByRole("row")
    .filter({ has: ui.tab.getByText(name, { exact: true }) })
    .locator(".figure")
    .allTextContents();
const write = (script) => table.run(script, { dialect: "duckdb" });
const picture = (name) =>
  PICTURES && ui.page.screenshot({ path: path.join(PICTURES, `profile-${name}.png`) });

async function closeEditors() {
  await ui.command("View: Close All Editors");
  await eventually(() => ui.page.locator("iframe.webview").count()).toBe(0);
}

beforeAll(async () => {
  const settings = {
    "security.workspace.trust.startupPrompt": "never",
    "git.enabled": true,
    "window.autoDetectColorScheme": true,
    "workbench.preferredDarkColorTheme": "Dark Modern",
    "workbench.preferredLightColorTheme": "Light Modern",
  };
  editor = await startEditor({ flags: [], settings });
  workspace = path.join(editor.scratch, "lake");
  mkdirSync(workspace);
  const whole = readFileSync(await parquetFile(NESTED, "", path.join(workspace, "nested.parquet")));
  saved("", "empty.parquet", workspace);
  saved(whole.subarray(0, 90), "cut.parquet", workspace);

  table = tableAt(path.join(workspace, "trips"));
  await write(
    `CREATE TABLE t USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = 'true') AS ${trips(0, 1000)}`,
  );
  for (let from = 1000; from < 8000; from += 1000) await write(`INSERT INTO t ${trips(from, from + 1000)}`);
  utimesSync(saved("stray", "stray.parquet", table.location), 1e9, 1e9);
  await write("VACUUM t QUARANTINE");
  ui = await Workbench.open(editor, workspace);
  await ui.page.locator(".statusbar").getByText("Restricted Mode").waitFor();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("a click opens a Parquet file, whose nested numbers are shown and copied bare", async () => {
  await explorerItem("nested.parquet").click();
  await eventually(() => ui.cell(1, 1).textContent()).toBe(
    '{id: 9007199254740993, zip: "12", prices: [1.50]}',
  );
  await ui.cell(1, 1).click();
  await ui.page.keyboard.press("Enter");
  await ui.tab.locator(".detail pre", { hasText: '"id": 9007199254740993,' }).waitFor();
  await ui.page.keyboard.press("Shift+ArrowRight");
  await ui.page.keyboard.press("Control+c");
  await eventually(() => ui.clipboard()).toBe('{"id":9007199254740993,"zip":"12","prices":[1.50]}\t');
});

test("one NULL is copied as it is in a range", async () => {
  await ui.cell(1, 2).click();
  await ui.page.keyboard.press("Control+c");
  await ui.tab.getByText("Copied NULL").waitFor();
  await eventually(() => ui.clipboard()).toBe("");
});

test.each([
  ["empty.parquet", "is empty."],
  ["cut.parquet", "is cut short"],
])("a click on %s says what is wrong", async (name, cause) => {
  await closeEditors();
  await explorerItem(name).click();
  await ui.tab.getByRole("alert").getByText(cause).waitFor();
});

test("the profile opens with statistics, and reads the rows on request", async () => {
  await closeEditors();
  await ui.showTables();
  await ui.choose(ui.node(/^trips/), "Profile Columns");
  await ui.tab.getByText("8,000 rows in 8 files, from statistics.").waitFor();
  expect(await figures("trip_id")).toEqual(["0", "–", "0", "7999"]);
  expect(await figures("city")).toEqual(["0", "–", "≥ Austin", "≤ Seoul…"]);
  await picture("statistics");

  await ui.tab.getByRole("button", { name: "Read the Rows" }).click();
  await ui.tab.getByText("from every row.").waitFor();
  expect(await figures("city")).toEqual(["0", "4", "Austin", "Seoul"]);
  expect((await figures("tip"))[0]).toBe("2,000");
  await picture("rows");
  await ui.tab.getByRole("button", { name: "Histogram of started" }).click();
  await picture("bins");
  await ui.tab.getByRole("button", { name: "Histogram of started" }).click();
  await ui.tab.getByRole("button", { name: "Histogram of city" }).press("Enter");
  await ui.tab.locator(".profile-details li", { hasText: "Nairobi1,142" }).waitFor();
});

test.runIf(PICTURES)("pictures of the profile", async () => {
  await ui.command("View: Toggle Primary Side Bar Visibility");
  for (const [name, media, theme] of [
    ["dark", { colorScheme: "dark" }, "vscode-dark"],
    ["contrast", { colorScheme: "dark", forcedColors: "active" }, "vscode-high-contrast"],
    ["light", { colorScheme: "light", forcedColors: "none" }, "vscode-light"],
  ]) {
    await ui.page.emulateMedia(media);
    await ui.tab.locator(`body.${theme}`).waitFor();
    for (const width of [400, 1400]) {
      await ui.page.setViewportSize({ width, height: 900 });
      await eventually(() => ui.tab.locator("body").evaluate((body) => body.clientWidth < 500)).toBe(
        width < 500,
      );
      await picture(`${name}-${width}`);
    }
  }
  await ui.command("View: Toggle Primary Side Bar Visibility");
});

test("a commit marks a profile of rows as out of date, and another version has its own", async () => {
  await write("DELETE FROM t WHERE trip_id >= 7990");
  await ui.tab.getByText("The table has changed since these rows were read, at version 7.").waitFor();
  await ui.tab.getByRole("button", { name: "Read Again" }).click();
  await eventually(() => figures("trip_id")).toEqual(["0", "7,990", "0", "7989"]);
  await ui.tab.getByTitle("Choose a version to profile").click();
  await ui.quickInput.getByRole("option", { name: /Version 7\b/ }).click();
  await ui.tab.getByText("8,000 rows in 8 files, from statistics.").waitFor();
});

test("Storage gives one figure for the quarantine", async () => {
  await ui.tab.getByRole("tab", { name: "Storage" }).click();
  await ui.tab.getByRole("row", { name: /^Quarantine 1 5 B/ }).waitFor();
  await ui.tab.getByText("The quarantine holds 1 file (5 B)").waitFor();
});

test("Git's diff of a Parquet file says why the earlier version is not shown", async () => {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd: workspace,
    });
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "Add files");
  appendFileSync(path.join(workspace, "cut.parquet"), "more");
  await closeEditors();
  await ui.trustWorkspace();
  await ui.page.getByRole("tab", { name: /^Source Control/ }).click();
  // Left there, the mouse would raise a tooltip that covers the list.
  await ui.page.mouse.move(700, 400);
  await ui.page.getByRole("treeitem", { name: /^cut\.parquet/ }).click();
  const alerts = () =>
    Promise.all(ui.page.frames().map((frame) => frame.locator(".notice.error").allTextContents()));
  await eventually(async () => (await alerts()).join()).toContain("This version of the file is in Git");
  await eventually(async () => (await alerts()).join()).toContain("is cut short");
  await picture("git");
});
