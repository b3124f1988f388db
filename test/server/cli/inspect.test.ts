import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { lakescope } from "../../support/bundles";
import {
  eventsAvro,
  parquetFile,
  puffinBytes,
  saved,
  vectorBlob,
  vectorBody,
} from "../../support/data-files";

const orders = () =>
  parquetFile(
    "SELECT 9007199254740993 + range AS id, chr(27) || '[2J' AS note FROM range(30)",
    "FIELD_IDS {id: 7}",
  );

test("prints each section as an aligned table, with the first rows and no control character", async () => {
  const { stdout, status } = await lakescope(["inspect", await orders()]);
  expect(status).toBe(0);
  expect(stdout.match(/(?<=\n\n).*/g)).toEqual([
    "Rows (20 of 30 rows)",
    "Schema (2 fields)",
    "Row Groups (2 column chunks)",
    "Metadata (6 keys)",
  ]);
  expect(stdout).toContain(
    [
      "Rows are as stored in this file. No deletes are applied.",
      "              id  note",
      "----------------  ---------",
      "9007199254740993  \\u001b[2J",
    ].join("\n"),
  );
  expect(stdout).not.toContain("\x1b");
});

test("--json prints one line, with every digit, and --limit cuts only the rows", async () => {
  const location = await orders();
  const [{ kind, sections }, more] = (
    await lakescope(["inspect", location, "--json", "--limit", "1"])
  ).lines();
  expect([kind, more]).toEqual(["parquet", undefined]);
  expect(sections.rows).toEqual({
    columns: ["id", "note"],
    rows: [["9007199254740993", "\x1b[2J"]],
    total: 30,
  });
  expect(sections.schema.rows.map((row) => row.slice(0, 2))).toEqual([
    ["id", 7],
    ["note", null],
  ]);
  expect(sections.rowGroups.rows[0][sections.rowGroups.columns.indexOf("max")]).toBe("9007199254741022");
});

test("only the rows of Parquet load DuckDB", async () => {
  const probe = saved(
    `process.on("exit", () => console.error(Object.keys(require.cache).some((name) => name.endsWith("duckdb.node"))));`,
    "probe.cjs",
  );
  const run = (...args) => lakescope(["inspect", ...args], { nodeArgs: ["--require", probe] });
  const [parquet, vector] = [await orders(), vectorBlob(vectorBody({ 0: [[3, 8]] }))];
  const outcome = (text, stderr) => ({ stdout: expect.stringContaining(text), stderr, status: 0 });
  expect(await run(parquet, "--limit", "0")).toMatchObject(outcome("Rows (0 of 30 rows)", "false\n"));
  expect(await run(saved(eventsAvro(25)))).toMatchObject(outcome("Rows (20 of 25 rows)", "false\n"));
  expect(await run(saved(puffinBytes([vector])))).toMatchObject(outcome("  3-8  ", "false\n"));
  expect(await run(parquet)).toMatchObject(outcome("Rows (20 of 30 rows)", "true\n"));
});

test("a file that is cut short, and a wrong limit, fail with the cause and the remedy", async () => {
  const cut = await lakescope(["inspect", saved(eventsAvro(600).subarray(0, -40), "cut.avro")]);
  expect(cut).toMatchObject({ stdout: "", status: 2 });
  expect(cut.stderr).toMatch(/^lakescope: \S+cut\.avro is cut short.*\n.*restore it from a backup\.\n$/);
  const wrong = await lakescope(["inspect", "x", "--limit", "many"]);
  expect(wrong).toMatchObject({ stderr: expect.stringContaining("Give a whole number"), status: 2 });
});

test("damaged rows fail, and the footer's sections are still printed", async () => {
  const location = saved(readFileSync(await orders()).fill(0xff, 4, 40));
  const { lines, stderr, status } = await lakescope(["inspect", location, "--json"]);
  expect(Object.keys(lines()[0].sections)).toEqual(["schema", "rowGroups", "metadata"]);
  expect(stderr).toContain(`${location} is damaged: its rows cannot be decoded`);
  expect(status).toBe(2);
});
