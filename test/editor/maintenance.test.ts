// Thirty small commits, a tag, and every step of clean-up. Each test goes on from where the one before it stopped.
import { existsSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as cliScript } from "../../scripts/project.mjs";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { Workbench } from "./support/workbench.mjs";

const cli = commandLine(cliScript);

let editor;
let ui;
let table;

/** The size of every file in the table's folder. */
function onDisk() {
  const entries = readdirSync(table, { recursive: true }).map((name) => [
    name,
    statSync(path.join(table, name)),
  ]);
  return new Map(entries.filter(([, info]) => info.isFile()).map(([name, { size }]) => [name, size]));
}

const sum = (sizes) => [...sizes].reduce((total, size) => total + size, 0);
const parquetFiles = () => [...onDisk().keys()].filter((name) => name.endsWith(".parquet"));
const exactBytes = async (element) => Number((await element.getAttribute("title")).replace(/\D/g, ""));
const category = (title) => ui.tab.getByRole("row", { name: title }).getByRole("cell");
const filesIn = (title, count) => eventually(() => category(title).first().innerText()).toBe(String(count));
const reasons = () => ui.tab.locator(".reasons").innerText();

async function expectWholeFolder() {
  await filesIn("The whole folder", onDisk().size);
  const parts = await ui.tab.locator(".breakdown tbody td[title]").all();
  expect(sum(await Promise.all(parts.map(exactBytes)))).toBe(sum(onDisk().values()));
}

beforeAll(async () => {
  editor = await startEditor();
  table = path.join(editor.scratch, "lake", "events");
  const commits = Array.from({ length: 30 }, (_, id) => `INSERT INTO t VALUES (${id + 1})`);
  const script = ["CREATE TABLE t (id INT)", ...commits.toSpliced(10, 0, "ALTER TABLE t CREATE TAG tenth")];
  await cli.sql(table, script.join(";"));
  ui = await Workbench.open(editor, path.dirname(table));
  await ui.showTables();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("compacts from the Health view: one live file, the same rows, and more bytes on disk", async () => {
  const before = sum(onDisk().values());
  await ui.choose(ui.node(/^events Iceberg/), "Show Health");
  await ui.fix(/^30 small files/);
  expect(await ui.apply()).toContain("Rewrite 30 of 30 data files");
  await ui.finding(/^events healthy/).waitFor();

  await ui.node(/^events/).click();
  await ui.tab.getByText("30 rows · 1 of 1 file read").waitFor();
  expect(await cli.sql(table, "SELECT sum(id)::INT FROM t")).toEqual([[465]]);
  expect(sum(onDisk().values())).toBeGreaterThan(before);
});

test("the Storage tab explains why the disk holds more than the snapshot", async () => {
  await ui.tab.getByRole("tab", { name: "Rows" }).press("End");
  await filesIn("Live data", 1);
  await filesIn("Held only by history", 20);
  await filesIn("Held only by a tag or branch", 10);
  await expectWholeFolder();
  expect(await reasons()).toMatch(/compaction frees nothing until expiry[^]*The tag tenth keeps 10 files/);
});

test("expires by the slider: the tag still reads, and the bytes deleted are those shown", async () => {
  const before = onDisk();
  const [effect, button] = [
    ui.tab.locator(".effect"),
    ui.tab.getByRole("button", { name: "Preview Expiry" }),
  ];
  expect(await button.isDisabled()).toBe(true);
  await ui.tab.getByRole("slider", { name: "Retention" }).press("End");
  await effect.getByText("loses 29 snapshots").waitFor();
  const [promised, [shown]] = [await exactBytes(effect), /[\d.]+ KB/.exec(await effect.innerText())];

  await button.click();
  await ui.preview
    .getByRole("tab", { name: /\(29\)$/ })
    .first()
    .waitFor();
  await ui.preview.getByRole("button", { name: /Tag/ }).waitFor();
  expect(await ui.apply()).toContain(shown);
  await filesIn("Held only by history", 0);
  await expectWholeFolder();

  const after = onDisk();
  expect(sum([...before].filter(([name]) => !after.has(name)).map(([, size]) => size))).toBe(promised);
  expect(parquetFiles()).toHaveLength(11);
  expect(await cli.sql(table, "SELECT sum(id)::INT FROM t VERSION AS OF 'tenth'")).toEqual([[55]]);
});

test("lists only the old orphan, moves nothing until Apply, and then quarantines only it", async () => {
  const [old, fresh] = ["old", "fresh"].map((name) => path.join(table, "data", `${name}.parquet`));
  for (const file of [old, fresh]) writeFileSync(file, "stray");
  const lastWeek = new Date(Date.now() - 7 * 86_400_000);
  utimesSync(old, lastWeek, lastWeek);
  const before = onDisk();
  await ui.tab.getByRole("button", { name: "List the Files Again" }).click();
  await filesIn("Orphans", 2);

  await ui.tab.getByRole("button", { name: "Remove…" }).click();
  await ui.option("Quarantine").waitFor();
  await ui.page.keyboard.press("Enter");
  await eventually(async () => (await ui.previewRows()).map(([file]) => file)).toEqual(["data/old.parquet"]);
  expect(onDisk()).toEqual(before);
  await ui.apply();
  await filesIn("Orphans", 1);
  expect([...before.keys()].filter((name) => !onDisk().has(name))).toEqual([path.relative(table, old)]);

  await ui.tab.getByRole("button", { name: "Restore…" }).click();
  await ui.apply();
  await filesIn("Orphans", 2);
  expect(existsSync(old)).toBe(true);
  utimesSync(old, lastWeek, lastWeek);
});

test("Maintain Table offers a tag and ends with a report, and Purge finishes the job", async () => {
  await ui.tab.getByRole("button", { name: "Maintain Table…" }).click();
  await ui.pick("Choose whether to tag", "Tag first");
  await ui.answer("The name of the new tag", "safe");
  expect(await ui.apply()).toContain("Create the tag, then remove orphan files.");
  await ui.tab.getByRole("row", { name: /^bytes in quarantine 0 B [1-9]/ }).waitFor();

  await ui.choose(ui.node(/^events/), "Show Storage");
  await ui.tab.getByRole("button", { name: "Purge…" }).click();
  await ui.apply();
  await filesIn("Quarantine", 0);
  await expectWholeFolder();
  expect(parquetFiles().filter((name) => /old|fresh/.test(name))).toEqual([
    path.join("data", "fresh.parquet"),
  ]);
});
