// What the command line says in place of the editor's buttons.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ACTION_TITLES } from "../../../format/base/remedy-actions";
import { lakescope } from "../../support/bundles";
import { commit } from "../../support/changes";
import { newTable, temporaryFolder } from "../../support/tables";

const ROOT = path.join(import.meta.dirname, "../../..");

test.each(["iceberg", "delta"])("a missing file of %s names the command that repairs it", async (format) => {
  const table = await newTable(`CREATE TABLE t (id INT) USING ${format}; INSERT INTO t VALUES (1)`);
  rmSync(
    path.join(
      table.location,
      table.files().find((file) => file.endsWith(".parquet")),
    ),
  );
  const command = `lakescope sql ${table.location} "FSCK REPAIR TABLE t" --dry-run`;
  expect((await lakescope(["sql", table.location, "SELECT * FROM t"])).stderr).toContain(command);
  expect((await lakescope(["lint", table.location])).stdout).toContain(command);
});

test.each(["iceberg", "delta"])(
  "in %s, a file that only an earlier version needs offers no repair",
  async (format) => {
    const table = await newTable(`CREATE TABLE t (id INT) USING ${format}`);
    const old = await commit(table, "INSERT INTO t VALUES (1)");
    const file = table.files().find((name) => name.endsWith(".parquet"));
    await table.run("INSERT OVERWRITE t VALUES (2)");
    rmSync(path.join(table.location, file));
    const { stderr } = await lakescope(["sql", table.location, `SELECT * FROM t VERSION AS OF ${old}`]);
    expect(stderr).toContain(path.basename(file));
    expect(stderr).not.toContain("REPAIR");
  },
);

test("a missing deletion vector offers a repair", async () => {
  const table = await newTable(
    `CREATE TABLE t (id INT) TBLPROPERTIES ('format-version' = '3', 'write.delete.mode' = 'merge-on-read');
     INSERT INTO t VALUES (1), (2); DELETE FROM t WHERE id = 1`,
  );
  rmSync(
    path.join(
      table.location,
      table.files().find((name) => name.endsWith(".puffin")),
    ),
  );
  expect((await lakescope(["sql", table.location, "SELECT * FROM t"])).stderr).toContain("REPAIR");
});

test("a damaged file that is only being imported offers no repair", async () => {
  const table = await newTable("CREATE TABLE t (id INT)");
  const file = path.join(temporaryFolder(), "a.parquet");
  writeFileSync(file, "This is not a Parquet file.");
  const { stderr } = await lakescope(["sql", table.location, `INSERT INTO t SELECT * FROM '${file}'`]);
  expect(stderr).toContain("a.parquet");
  expect(stderr).not.toContain("REPAIR");
});

test("a citation of the manual names its heading and its installed file", async () => {
  const table = await newTable("CREATE TABLE t (id INT)");
  const { stderr } = await lakescope(["sql", table.location, "SET no.such.thing = 1"]);
  expect(stderr).toContain(`"Settings" in ${path.join(ROOT, "docs/sql.md")} lists`);
});

test("each remedy's button has its command's title", () => {
  const { commands } = JSON.parse(readFileSync(path.join(ROOT, "package.json"), "utf8")).contributes;
  for (const [name, title] of Object.entries(ACTION_TITLES))
    expect(commands.find(({ command }) => command === `lakescope.${name}`)?.title).toContain(
      title.replace("…", ""),
    );
});
