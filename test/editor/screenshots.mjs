// Takes the pictures in docs/images/ from the packaged extension and the demo warehouse.
// Arguments, if any, name the pictures to take.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { cli, root } from "../../scripts/project.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { writePayments } from "./support/payments.mjs";
import { Workbench } from "./support/workbench.mjs";

const WINDOW = { viewport: { width: 1360, height: 760 }, deviceScaleFactor: 1.5, colorScheme: "dark" };

const SETTINGS = {
  "breadcrumbs.enabled": false,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "window.autoDetectColorScheme": true,
  "workbench.preferredDarkColorTheme": "Dark Modern",
  "workbench.preferredLightColorTheme": "Light Modern",
  "workbench.statusBar.visible": false,
};

const SCRIPT = `-- What has changed since the audit?
SELECT status, count(*) AS orders, count(old.order_id) AS audited, sum(o.amount) AS total
FROM sales.orders o
LEFT JOIN (SELECT order_id FROM orders VERSION AS OF 'audit') old USING (order_id)
GROUP BY status ORDER BY total DESC;

DESCRIBE HISTORY salaries;

DELETE FROM orders WHERE amont < 0;
`;

const RAISE = `MERGE INTO t USING (SELECT id FROM t WHERE id < 15 UNION ALL SELECT 200) AS s ON t.id = s.id
  WHEN MATCHED AND t.role = 'support' THEN DELETE
  WHEN MATCHED THEN UPDATE SET salary = salary + 250
  WHEN NOT MATCHED THEN INSERT (id, city, role, salary, hired) VALUES (s.id, 'Seoul', 'analyst', 3100, DATE '2026-03-02')`.replace(
  /\s+/g,
  " ",
);

const SCENES = {
  async rows(ui) {
    await ui.showTables();
    await ui.node(/^orders/).click();
    await ui.expand(/^orders/);
    await ui.expand(/^Schema/);
    await ui.expand(/^Branches and Tags/);
    await ui.pickVersion("audit");
    await ui.filter("event_ts >= '2026-03-01' AND amount > 100");
    await ui.tab.getByText(/2 of 4 files read/).waitFor();
    await ui.tab.getByText("This is not the current version.").waitFor();
    await ui.cell(3, 5).click();
  },

  async tree(ui) {
    await ui.showTables();
    await ui.widenSideBar(340);
    await ui.expand(/^orders/);
    await ui.expand(/^Snapshots/);
    for (const level of [3, 4, 5, 6]) await ui.expand(/./, level);
    await ui.choose(ui.node(/./, 5), "Open File");
    await ui.page.locator(".view-line", { hasText: "file_path" }).first().waitFor();
    await ui.quickOpen(":34", "34");
    await ui.page.locator(".view-line", { hasText: "file_path" }).waitFor({ state: "hidden" });
  },

  async preview(ui) {
    await ui.showTables();
    await ui.expand(/^salaries/);
    await ui.expand(/^Schema/);
    await ui.choose(ui.node(/^salaries/), "Run SQL");
    await ui.answer("The table is called t", RAISE);
    await ui.preview.locator("ins").first().waitFor();
  },

  async compaction(ui) {
    await ui.showTables();
    await ui.expand(/^orders/);
    await ui.choose(ui.node(/^orders/), "Compact Data Files");
    await ui.preview.locator("ins").first().waitFor();
  },

  async profile(ui) {
    await ui.showTables();
    await ui.expand(/^orders/);
    await ui.choose(ui.node(/^orders/), "Profile Columns");
    await ui.tab.getByRole("button", { name: "Read the Rows" }).click();
    await ui.tab.getByText("from every row.").waitFor();
  },

  async delta(ui) {
    await ui.showTables();
    await ui.widenSideBar(240);
    await ui.expand(/^salaries/);
    await ui.expand(/^Versions/);
    await ui.expand(/^5 UPDATE/);
    await ui.choose(ui.node(/^5 UPDATE/), "Open File");
    await ui.page.locator(".view-line", { hasText: "operationMetrics" }).hover();
    // A word has an element of its own only once the grammar has coloured it.
    await ui.page.locator(".view-line").getByText("UPDATE", { exact: true }).waitFor();
    await ui.page.locator(".monaco-hover:visible").waitFor({ state: "hidden" });
  },

  async upgrade(ui) {
    await ui.showTables();
    await ui.expand(/^salaries/);
    await ui.expand(/^Schema/);
    await ui.choose(ui.node(/^role /), "Rename Column");
    await ui.answer("The new name of role", "title");
    await ui.takeOffer("Upgrade the Table…");
    await ui.preview.getByRole("gridcell").first().waitFor();
  },

  async sql(ui, warehouse) {
    writeFileSync(path.join(warehouse, "review.lake.sql"), SCRIPT);
    await ui.openFile("review.lake.sql");
    await ui.showTables();
    await ui.page.locator(".codelens-decoration a", { hasText: /Run$/ }).first().click();
    await ui.cell(1, 1).waitFor();
    await ui.page.locator(".view-line").getByText("amont").hover();
    await ui.page.locator(".monaco-hover", { hasText: "not found" }).waitFor();
  },

  async storage(ui, warehouse) {
    const orders = path.join(warehouse, "sales/orders");
    await commandLine(cli).sql(orders, "CALL system.rewrite_data_files('t', where => 'order_id <= 102000')");
    await ui.showTables();
    await ui.choose(ui.node(/^orders Iceberg/), "Show Health");
    await ui.finding(/small files/).waitFor();
    await ui.choose(ui.node(/^orders/), "Show Storage");
    await ui.tab.getByRole("slider", { name: "Retention" }).press("End");
    await ui.tab.getByText(/loses \d+ snapshots/).waitFor();
    await ui.page.mouse.move(0, 0);
    await ui.page.locator(".monaco-hover:visible").waitFor({ state: "hidden" });
  },

  async repair(ui, warehouse) {
    // A Delta commit names its files by relative paths.
    const salaries = path.join(warehouse, "hr/salaries");
    const [[file]] = await commandLine(cli).sql(salaries, "SELECT max(file_path) FROM t.files");
    rmSync(path.resolve(salaries, file));
    await ui.showTables();
    await ui.choose(ui.node(/^salaries Delta/), "Repair Table");
    await ui.preview.getByRole("gridcell").first().waitFor();
  },

  async diagnostics(ui) {
    await ui.openFile("orders.metadata.json");
    await ui.command("View: Toggle Problems");
    await ui.page.getByRole("treeitem", { name: /january_close|4218836125407192311/ }).click();
    await ui.page
      .locator(".view-line", { hasText: "4218836125407192311" })
      .getByText("4218836125407192311")
      .hover();
    await ui.page.locator(".monaco-hover", { hasText: "not listed" }).waitFor();
  },
};

async function showBadCommit(ui) {
  await ui.showTables();
  await ui.expand(/^payments/);
  await ui.expand(/^Schema/);
  await ui.expand(/^Branches and Tags/);
  await ui.choose(ui.node(/^payments/), "Show History");
  await ui.tab.getByRole("option", { name: /overwrite/ }).click();
  await ui.tab.getByText("20 updated").waitFor();
}

/** These show the table of `writePayments`, in the light theme. History and diff also get a dark picture. */
const PAYMENT_SCENES = {
  history: showBadCommit,

  async diff(ui) {
    await showBadCommit(ui);
    await ui.tab.getByRole("button", { name: "Open the Diff in a Tab" }).click();
    await ui.inFront("payments: Diff");
    await ui.tab.getByText("20 updated").waitFor();
  },

  async explain(ui) {
    await ui.showTables();
    await ui.node(/^payments/).click();
    await ui.expand(/^payments/);
    await ui.expand(/^Schema/);
    for (const [filter, status] of [
      ["country = 'JP'", /^3\d,\d+ rows/],
      ["paid_at >= '2026-03-08'", /^20,000 rows/],
      ["paid_at >= '2026-03-05' AND country = 'DE' AND payment_id < 840000", /^1\d,\d+ rows/],
    ]) {
      await ui.filter(filter);
      await ui.tab.getByText(status).waitFor();
    }
    await ui.tab.getByRole("button", { name: "Explain Which Files Are Read" }).click();
    await ui.inFront("payments: Explain");
    await ui.tab.getByLabel("Partition by").fill("country");
    await ui.tab.getByRole("button", { name: "Estimate" }).click();
    await ui.tab.getByRole("button", { name: "Preview the Change…" }).waitFor();
  },
};

async function takePicture(ui, name) {
  const shown = await ui.page.locator("body").innerText();
  assert.ok(!shown.includes(editor.scratch), `${name}.png would show a local path.`);
  await ui.page.screenshot({ path: path.join(root, "docs", "images", `${name}.png`) });
}

const only = process.argv.slice(2);
const wanted = (scenes) =>
  Object.entries(scenes).filter(([name]) => only.length === 0 || only.includes(name));
const editor = await startEditor({ settings: SETTINGS });
try {
  const warehouse = path.join(editor.scratch, "demo-warehouse");
  if (wanted(SCENES).length > 0) await commandLine(cli).demo(warehouse);
  for (const [name, arrange] of wanted(SCENES)) {
    const ui = await Workbench.open(editor, warehouse, WINDOW);
    await arrange(ui, warehouse);
    await takePicture(ui, name);
    await ui.page.context().close();
  }

  const lake = path.join(editor.scratch, "lake");
  const scenes = wanted(PAYMENT_SCENES);
  if (scenes.length > 0) await writePayments(path.join(lake, "payments"));
  for (const [name, arrange] of scenes) {
    const ui = await Workbench.open(editor, lake, { ...WINDOW, colorScheme: "light" });
    await arrange(ui);
    await ui.page.mouse.move(0, 0);
    await ui.tab.locator("body.vscode-light").waitFor();
    await takePicture(ui, name);
    if (name !== "explain") {
      await ui.page.emulateMedia({ colorScheme: "dark" });
      await ui.tab.locator("body.vscode-dark").waitFor();
      await takePicture(ui, `${name}-dark`);
    }
    await ui.page.context().close();
  }
} finally {
  await editor.stop();
}

// This one needs a catalog and a store, which its test starts.
if (only.length === 0 || only.includes("connections")) {
  const vitest = path.join(root, "node_modules", "vitest", "vitest.mjs");
  const env = { ...process.env, LAKESCOPE_PICTURES: path.join(root, "docs", "images") };
  execFileSync(process.execPath, [vitest, "run", "--project", "editor", "connections"], {
    cwd: root,
    env,
    stdio: "inherit",
  });
}
