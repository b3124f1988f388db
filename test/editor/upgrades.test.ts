// What a user learns about other engines before and after an upgrade, and the rewrite that needs none.
import { mkdir } from "node:fs/promises";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cli as cliScript } from "../../scripts/project.mjs";
import { pictureFailure } from "./support/checks.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { Workbench } from "./support/workbench.mjs";

const cli = commandLine(cliScript);

let editor;
let ui;
let table;

const picture = (name) =>
  process.env.LAKESCOPE_PICTURES &&
  ui.page.screenshot({ path: path.join(process.env.LAKESCOPE_PICTURES, `upgrades-${name}.png`) });

beforeAll(async () => {
  editor = await startEditor();
  const workspace = path.join(editor.scratch, "lake");
  table = path.join(workspace, "pay");
  await mkdir(workspace);
  await cli.sql(
    table,
    `CREATE TABLE t (id INT, salary INT, city STRING) USING delta PARTITIONED BY (city);
     INSERT INTO t VALUES (1, 10, 'Seoul'), (2, 20, 'Busan')`,
  );
  ui = await Workbench.open(editor, workspace);
  await ui.showTables();
});
afterEach((context) => pictureFailure(ui.page, context));
afterAll(() => editor?.stop());

test("a widening names the engine that it would shut out, and is made by a rewrite instead", async () => {
  await ui.expand(/^pay/);
  await ui.expand(/^Schema/);
  await ui.choose(ui.node(/^salary /), "Widen Column");
  await ui.pick("wider than int", "BIGINT");
  await ui.page.getByRole("button", { name: "Upgrade the Table…" }).waitFor();
  await picture("refusal");
  expect(await ui.takeOffer("Rewrite Instead…")).toContain("delta-rs 1.7 cannot read");
  await ui.preview.getByText("This rewrites all 2 rows").waitFor();
  await picture("rewrite");
  await ui.apply();
  await ui.node(/^salary long/).waitFor();
  expect(await cli.sql(table, "SELECT max(salary) FROM t")).toEqual([["20"]]);
});

test("Who Can Read gives each reason once, and no test's file", async () => {
  await cli.sql(
    table,
    "ALTER TABLE t SET TBLPROPERTIES ('delta.enableTypeWidening' = 'true', 'delta.enableChangeDataFeed' = 'true')",
  );
  await ui.command("Lakescope: Who Can Read This?");
  await ui.inFront("pay: Engines");
  await ui.tab.getByText("delta-rs cannot read or write to a table with typeWidening.").waitFor();
  const text = await ui.tab.locator("main").innerText();
  expect(text.match(/whether or not/g)).toHaveLength(1);
  expect(text).not.toMatch(/\.(ts|test)\b/);
  await picture("engines");
  await ui.page.setViewportSize({ width: 760, height: 900 });
  await ui.tab.getByText("Unknown means").scrollIntoViewIfNeeded();
  expect(await ui.tab.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
  await picture("engines-narrow");
});
