// Names and values that hold HTML, Markdown, quotes, SQL and terminal escapes.
// Hovers are in lsp/language/damage.sweep.test.ts.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { lakescope } from "../support/bundles";
import { startLspEditor } from "../support/lsp-editor";
import { newTable, temporaryFolder, work } from "../support/tables";

const MARKUP = "<b>[x](command:EVIL)$(bug)\x1b]0;EVIL\x07\x9b2J\u202e";
const NAME = `a"'\`); DROP TABLE t; --\\${MARKUP}`;
const VALUE = `=1' OR '1'='1" \\' /*\r\n${MARKUP}\\`;

const column = `\`${NAME.replaceAll("`", "``")}\``;
const value = `decode(from_hex('${Buffer.from(VALUE).toString("hex")}'))`;

describe.each([
  ["iceberg", ""],
  ["delta", "TBLPROPERTIES ('delta.columnMapping.mode' = 'name')"],
])("%s", (format, properties) => {
  let table;
  beforeAll(async () => {
    const inserts = [1, 2, 3, 4, 5].map((id) => `INSERT INTO t VALUES (${id}, ${value}), (-${id}, 'plain')`);
    table = await newTable(
      `CREATE TABLE t (id INT, ${column} STRING) USING ${format} PARTITIONED BY (${column}) ${properties}; ${inserts.join(";")}`,
    );
  });

  test("the command line prints them with no control character", async () => {
    const [newest] = (await table.service.versions(table.location, { offset: 0, limit: 1 }, work.signal))
      .items;
    const script = `SELECT * FROM t; DESCRIBE t; UPDATE t SET id = 0 WHERE ${column} = ${value}; SELECT ${column}::INT FROM t WHERE id > 0`;
    for (const [command, ...rest] of [
      ["sql", script, "--dry-run"],
      ["sql", script, "--dry-run", "--json"],
      ["diff", newest.id],
      ["blame", "id = 1"],
      ["explain", `${column} = 'plain'`],
      ["health"],
    ]) {
      const { stdout, stderr } = await lakescope([command, table.location, ...rest]);
      expect(stdout, `${command}: ${stderr}`).toContain("EVIL");
      expect(stdout + stderr, command).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
      expect(stderr, command).toMatch(
        command === "sql" ? /Statement 4 of .* failed\. Could not convert/ : /^$/,
      );
    }
  });

  test("they cannot change what a suggested fix does", async () => {
    const { findings } = await table.service.health(table.location, work);
    const { partitions } = findings.find(({ rule }) => rule === "small-files");
    const [plain, hostile] = ["plain", "=1"].map((text) =>
      partitions.find(({ partition }) => partition.includes(text)),
    );
    const files = () => table.column("SELECT record_count FROM t.files ORDER BY 1");
    await table.run(plain.fix);
    expect(await files()).toEqual([..."111115"]);
    await table.run(hostile.fix);
    expect(await files()).toEqual([..."55"]);
  });

  test("they come back as they went in, through a change and an export", async () => {
    await table.run(`DELETE FROM t WHERE id > 1 AND ${column} = ${value}`);
    const expected = { columns: [{ name: "id" }, { name: NAME }], rows: [[1, VALUE]] };
    expect(await table.query("SELECT * FROM t WHERE id > 0")).toMatchObject(expected);

    const file = path.join(temporaryFolder(), "rows.csv");
    await lakescope(["sql", table.location, "SELECT * FROM t WHERE id > 0", "--output", file]);
    // The apostrophe keeps a spreadsheet from running it.
    const read = (how) => table.query(`SELECT * FROM '${file}' WITH ('formula-apostrophes' = '${how}')`);
    expect((await read("keep")).rows).toEqual([["1", `'${VALUE}`]]);
    expect(await read("remove")).toMatchObject({ ...expected, rows: [["1", VALUE]] });
  });
});

test("a notification from the server holds no link", async () => {
  const folder = temporaryFolder();
  writeFileSync(
    path.join(folder, "lakescope.json"),
    JSON.stringify({ rules: { "[x](command:EVIL)": "off" } }),
  );
  const editor = await startLspEditor();
  await editor.openFile(path.join(folder, "metadata", "v1.metadata.json"), "{}");
  await vi.waitFor(() => expect(editor.questions.join()).toContain("(command:EVIL)"), { timeout: 30_000 });
  expect(editor.questions.join()).not.toContain("](");
});
