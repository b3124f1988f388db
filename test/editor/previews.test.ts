// Each kind of preview shows what the user asked to change. Each test goes on from where the one before it stopped.
import { existsSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as script } from "../../scripts/project.mjs";
import { eventually, pictureFailure } from "./support/checks.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { Workbench } from "./support/workbench.mjs";

const cli = commandLine(script);
let editor;
let ui;
let lake;

const inLake = (...names) => path.join(lake, ...names);
const shows = (rows) => eventually(() => ui.previewRows()).toEqual(rows);
const part = (name) => ui.preview.getByRole("tab", { name });
const figure = (name) =>
  ui.preview.locator(".preview-figures div").filter({ hasText: name }).locator("dd").first().innerText();

async function preview(table, statement) {
  await ui.choose(ui.node(new RegExp(`^${table} `)), "Run SQL");
  await ui.answer("The table is called t", statement);
  await ui.preview.locator(".preview-text").waitFor();
}

beforeAll(async () => {
  editor = await startEditor();
  lake = path.join(editor.scratch, "lake");
  const inserts = ["(1, 'Lyon', 10), (2, 'Oslo', 20)", "(3, 'Lyon', 30)", "(4, 'Lyon', 40)"];
  const filled = (using) =>
    `CREATE TABLE t (id INT, city STRING, pay INT) USING ${using} PARTITIONED BY (city);
     ${inserts.map((rows) => `INSERT INTO t VALUES ${rows};`).join(" ")}`;
  await Promise.all([
    cli.sql(inLake("staff"), filled("iceberg")),
    cli.sql(inLake("wages"), filled("delta")),
    cli.sql(inLake("clicks"), "CREATE TABLE t AS SELECT range AS id, 0 AS seen FROM range(1000001)"),
  ]);
  writeFileSync(inLake("slow.lake.sql"), "UPDATE clicks SET seen = 2 WHERE id > 0;\n-- ");
  writeFileSync(inLake("hires.csv"), "id,city,pay\n5,Graz,50\n6,Graz,\n");
  ui = await Workbench.open(editor, lake);
  await ui.showTables();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("an UPDATE shows every row with its old and new cells, beside the tree", async () => {
  await preview("staff", "UPDATE t SET pay = pay + 1 WHERE id > 0");
  await eventually(async () => (await ui.previewRows()).toSorted()).toEqual([
    ["1", "Lyon", "10 → 11"],
    ["2", "Oslo", "20 → 21"],
    ["3", "Lyon", "30 → 31"],
    ["4", "Lyon", "40 → 41"],
  ]);
  expect(await ui.node(/^wages /).isVisible()).toBe(true);
});

test("the Spark SQL and the metadata diff are each one click away", async () => {
  await part("Spark SQL").click();
  expect(await ui.preview.locator(".preview-sql pre").innerText()).toMatch(
    /^UPDATE staff\sSET pay = pay \+ 1/,
  );
  await ui.preview.getByRole("button", { name: "Metadata Diff" }).click();
  await eventually(() => ui.editorText()).toContain("snapshot-id");
  await ui.discard();
  await ui.editorTab("staff: Metadata Diff").waitFor({ state: "hidden" });
});

test("an import shows its rows, and Ctrl+Enter in the grid applies it", async () => {
  await preview("wages", `INSERT INTO t SELECT * FROM '${inLake("hires.csv")}'`);
  await shows([
    ["5", "Graz", "50"],
    ["6", "Graz", "NULL"],
  ]);
  expect(await figure("Rows")).toBe("4 → 6");
  // The page ignores the key for a moment after it opens.
  const pending = ui.editorTab("wages: Pending Change");
  await ui.preview.getByRole("grid").focus();
  await eventually(async () => {
    await ui.page.keyboard.press("Control+Enter");
    return pending.count();
  }).toBe(0);
  await ui.page.locator(".statusbar").getByText("Committed: Inserted 2 rows").waitFor();
});

test("a revert shows the rows that it takes away, and an overwrite says how many go", async () => {
  await preview("wages", "CALL system.revert('t', 2)");
  await shows([["3", "Lyon", "30"]]);
  await ui.preview.getByRole("rowheader", { name: "1, deleted" }).waitFor();
  await ui.discard();

  await preview("wages", "INSERT OVERWRITE t VALUES (9, 'Bern', 90)");
  expect(await ui.preview.getByRole("heading").innerText()).toMatch(/\b6 rows.* 1 row/);
  await part("Changed rows (7)").waitFor();
  await ui.discard();
});

test("an UPDATE of a million rows is read by the page, and its counts are the commit's", async () => {
  await preview("clicks", "UPDATE t SET seen = 1 WHERE id > 0");
  await part("Changed rows (1,000,000)").waitFor();
  await eventually(async () => (await ui.previewRows())[0]).toEqual(["1", "0 → 1"]);
  await ui.preview.getByRole("grid").press("Control+End");
  await eventually(async () => (await ui.previewRows()).at(-1)).toEqual(["1000000", "0 → 1"]);
  await ui.apply();
  await ui.page.locator(".statusbar").getByText("Committed: Updated 1,000,000 rows").waitFor();
  expect(await cli.sql(inLake("clicks"), "SELECT sum(seen)::INT FROM t")).toEqual([[1_000_000]]);
});

test("a schema change shows the columns before and after", async () => {
  await preview("staff", "ALTER TABLE t RENAME COLUMN pay TO salary");
  await eventually(async () => (await ui.previewRows()).map(([name]) => name)).toEqual([
    "id",
    "city",
    "pay → salary",
  ]);
  await ui.discard();
});

test("partitioning and compaction show the partitions and the file sizes", async () => {
  const sizes = ui.preview.getByRole("table", { name: "Data files by size" });
  await preview("staff", "ALTER TABLE t REPLACE PARTITION FIELD city WITH truncate(2, id)");
  await part("Partitions").click();
  await eventually(async () => (await ui.previewRows()).join()).toMatch(/Lyon.*id_trunc|id_trunc.*Lyon/);
  await sizes.waitFor();
  await ui.discard();

  await preview("staff", "CALL system.rewrite_data_files('t', options => map('min-input-files', '2'))");
  await eventually(async () => (await ui.previewRows()).join()).toMatch(/Lyon,3 → 1,/);
  await sizes.waitFor();
  expect(await figure(/files/i)).toMatch(/^4 → (about )?2$/);
  await ui.apply();
});

test("a clean-up lists the versions that are lost", async () => {
  await preview("staff", "CALL system.expire_snapshots('t', TIMESTAMP '2100-01-01 00:00:00')");
  await part(/^Snapshots.*\(3\)$/).click();
  await eventually(async () => (await ui.previewRows()).length).toBe(3);
  await part(/^Files/).click();
  await ui.preview.getByRole("searchbox").fill(".parquet");
  await eventually(async () => (await ui.previewRows()).length).toBe(3);
  await ui.discard();
});

test("a filter searches all of a clean-up's files, and Apply still takes every one", async () => {
  const [strays, lastYear] = [inLake("wages", "city=Rome"), new Date(Date.now() - 365 * 86_400_000)];
  mkdirSync(strays);
  for (let index = 1000; index < 2200; index++) {
    writeFileSync(path.join(strays, `stray-${index}.parquet`), "stray");
    utimesSync(path.join(strays, `stray-${index}.parquet`), lastYear, lastYear);
  }
  await preview("wages", "VACUUM t");
  await part(/\(1,200\)$/).waitFor();
  await ui.preview.getByRole("searchbox").fill("ROME y-2199");
  await eventually(async () => (await ui.previewRows()).map(([file, size]) => [file, size])).toEqual([
    ["city=Rome/stray-2199.parquet", "5 B"],
  ]);
  await ui.apply();
  await eventually(() => (existsSync(strays) ? readdirSync(strays) : [])).toEqual([]);
});

test("an upgrade names the engines that it shuts out, and a rewrite keeps them", async () => {
  await ui.choose(ui.node(/^wages /), "Run SQL");
  await ui.answer("The table is called t", "ALTER TABLE t ALTER COLUMN pay TYPE BIGINT");
  await ui.takeOffer("Upgrade the Table");
  await ui.preview.locator(".notice.warning", { hasText: "delta-rs" }).waitFor();
  await ui.preview.getByRole("button", { name: /Rewrite/ }).click();
  await ui.preview.getByRole("heading", { name: /This rewrites all 6 rows/ }).waitFor();
  await ui.apply();
  await eventually(() => cli.sql(inLake("wages"), "SELECT DISTINCT typeof(pay) FROM t")).toEqual([
    ["BIGINT"],
  ]);
});

test("a failed Apply says that nothing was committed", async () => {
  await preview("staff", "INSERT INTO t VALUES (7, 'Pisa', 70)");
  // A file has the name of the new partition's folder.
  writeFileSync(inLake("staff", "data", "city=Pisa"), "");
  await ui.apply();
  await ui.page.locator(".notification-toast", { hasText: "Nothing was committed." }).waitFor();
  expect(await cli.sql(inLake("staff"), "SELECT count(*)::INT FROM t")).toEqual([[4]]);
});

test("a preview that arrives during typing opens to the side, and takes no keys", async () => {
  await ui.openFile("slow.lake.sql");
  await ui.page.keyboard.press("Control+Enter");
  await ui.page.keyboard.press("Control+End");
  const typing = ui.page.locator('.monaco-editor.focused[data-uri$="slow.lake.sql"]');
  await eventually(async () => {
    await ui.page.keyboard.type("x");
    return ui.editorTab("clicks: Pending Change").count();
  }).toBe(1);
  await part("Changed rows (1,000,000)").waitFor();
  expect(await typing.isVisible()).toBe(true);
  await ui.discard();
});
