// Takes a picture of each kind of preview in each theme, wide and narrow, and puts a kind's six on one sheet.
// They go to .vscode-test/previews/, to be looked at after a change to the page. Arguments, if any, name the kinds.
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { cli, root } from "../../scripts/project.mjs";
import { commandLine } from "./support/cli.mjs";
import { startEditor } from "./support/editor.mjs";
import { Workbench } from "./support/workbench.mjs";

const THEMES = {
  "Light Modern": "vscode-light",
  "Dark Modern": "vscode-dark",
  "Default High Contrast": "vscode-high-contrast",
};
/** With no activity bar or side bar, the page is as wide as the window. */
const WIDTHS = [1100, 350];
const HEIGHT = 640;

const KINDS = {
  update: "UPDATE salaries SET salary = salary + 100, role = 'lead' WHERE city = 'Daegu' AND salary > 3000",
  import: "INSERT INTO customers SELECT * FROM 'new-customers.csv'",
  overwrite: "INSERT OVERWRITE salaries SELECT * FROM salaries WHERE id < 4",
  revert: "CALL system.revert('salaries', 5)",
  restore: "RESTORE TABLE salaries TO VERSION AS OF 3",
  schema: "ALTER TABLE orders RENAME COLUMN shipping.city TO town",
  upgrade: "ALTER TABLE salaries SET TBLPROPERTIES ('delta.enableTypeWidening' = 'true')",
  partitioning: "ALTER TABLE orders ADD PARTITION FIELD bucket(4, customer_id)",
  compaction: "CALL system.rewrite_data_files('orders')",
  expire: "CALL system.expire_snapshots('orders', TIMESTAMP '2100-01-01 00:00:00')",
  vacuum: "VACUUM salaries RETAIN 0 HOURS",
  create: "CREATE TABLE big_orders AS SELECT order_id, event_ts, amount FROM orders WHERE amount > 240",
};

const CSV = `customer_id;segment;city;signed_up;newsletter
241;business;Lyon;2026-03-02;true
242;consumer;São Paulo;2026-03-02;false
243;education;;2026-03-03;true
`;

const only = process.argv.slice(2);
const output = path.join(root, ".vscode-test", "previews");
const settings = {
  "breadcrumbs.enabled": false,
  "workbench.activityBar.location": "top",
  "workbench.statusBar.visible": false,
};
const editor = await startEditor({ settings });
try {
  const warehouse = path.join(editor.scratch, "demo-warehouse");
  await commandLine(cli).demo(warehouse);
  await commandLine(cli).sql(
    path.join(warehouse, "hr", "salaries"),
    "ALTER TABLE t SET TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 0 hours')",
  );
  const kinds = Object.entries(KINDS).filter(([kind]) => only.length === 0 || only.includes(kind));
  for (const [kind, sql] of kinds) writeFileSync(path.join(warehouse, `${kind}.lake.sql`), sql);
  writeFileSync(path.join(warehouse, "new-customers.csv"), CSV);
  mkdirSync(path.join(warehouse, ".vscode"));
  const ui = await Workbench.open(editor, warehouse);
  await ui.command("View: Close Primary Side Bar");
  const sheet = await editor.newPage({
    viewport: { width: WIDTHS[0] + WIDTHS[1] + 30, height: HEIGHT * 3 + 30 },
  });

  for (const [kind] of kinds) {
    await ui.page.setViewportSize({ width: WIDTHS[0], height: HEIGHT });
    await ui.openFile(`${kind}.lake.sql`);
    await ui.page.keyboard.press("Control+Enter");
    await ui.preview.locator('[role="gridcell"]').first().waitFor();
    await ui.page.mouse.move(0, 0);
    const pictures = [];
    for (const [theme, className] of Object.entries(THEMES)) {
      const chosen = JSON.stringify({ "workbench.colorTheme": theme });
      writeFileSync(path.join(warehouse, ".vscode", "settings.json"), chosen);
      await ui.preview.locator(`body.${className}`).waitFor();
      for (const width of WIDTHS) {
        await ui.page.setViewportSize({ width, height: HEIGHT });
        const page = await ui.preview.locator("body").elementHandle();
        await (await page.ownerFrame()).waitForFunction(`Math.abs(innerWidth - ${width}) < 9`);
        pictures.push((await ui.page.screenshot()).toString("base64"));
      }
    }
    await ui.discard();
    await ui.page.setViewportSize({ width: WIDTHS[0], height: HEIGHT });
    await ui.command("View: Close All Editors");
    await sheet.setContent(pictures.map((data) => `<img src="data:image/png;base64,${data}">`).join(" "));
    await sheet.screenshot({ path: path.join(output, `${kind}.png`) });
  }
} finally {
  await editor.stop();
}
