// Two tables at once, and errors as JSON, through the built program.
import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { lakescope } from "../../support/bundles";
import { temporaryFolder } from "../../support/tables";

const cwd = temporaryFolder();
const run = (...args) => lakescope(args, { cwd });

beforeAll(async () => {
  const script = `CREATE TABLE delta.\`./a\` (id INT, v STRING, old INT);
    INSERT INTO delta.\`./a\` VALUES (1, 'same', 0), (2, 'was', 0), (3, 'gone', 0);
    CREATE TABLE iceberg.\`./b\` (v STRING, id BIGINT); INSERT INTO iceberg.\`./b\` VALUES ('same', 1), ('is', 2), ('new', 4);
    CREATE TABLE delta.\`./c\` AS SELECT * FROM delta.\`./a\` WHERE id = 1`;
  expect(await run("sql", ".", script)).toMatchObject({ status: 0, stderr: "" });
});

test("one Delta table is merged into another", async () => {
  const merge = "MERGE INTO t USING delta.`./a` s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *";
  expect((await run("sql", "c", merge)).stdout).toContain("Done:");
  expect((await run("diff", "a", "c")).stdout).toContain("Rows: no change.");
  expect((await run("diff", "a", "c", "--other-at", "0")).stdout).toContain("Rows: 2 deleted.");
});

test("diff matches two tables' columns by name, and says which it left out", async () => {
  const [diff] = (await run("diff", "a", "b", "--key", "id", "--json")).lines();
  expect(diff).toMatchObject({
    columns: ["_change_type", "v", "id"],
    rows: [
      ["update_preimage", "was", "2"],
      ["update_postimage", "is", "2"],
      ["delete", "gone", "3"],
      ["insert", "new", "4"],
    ],
    warnings: [expect.stringContaining("without old")],
  });
  expect(diff.definition).toContainEqual({
    subject: "column",
    name: "id",
    before: "id int",
    after: "id long",
  });
});

test.each([
  [
    ["a", "b", "--key", "id", "--where", "v = 'is'"],
    ["_change_type,v,id", "update_preimage,was,2", "update_postimage,is,2"],
  ],
  [
    ["a", "1", "--limit", "1"],
    ["_change_type,id,v,old", "insert,1,same,0", "insert,2,was,0", "insert,3,gone,0"],
  ],
])("diff %j writes every changed row to --output", async (args, lines) => {
  expect((await run("diff", ...args, "--output", "out.csv")).stdout).toContain(
    `Wrote ${lines.length - 1} rows`,
  );
  expect(readFileSync(`${cwd}/out.csv`, "utf8").trim().split(/\r?\n/)).toEqual(lines);
});

test.each([
  [["sql", "a", "CACHE TABLE t"], "unsupported"],
  [["sql", "a", "SELECT 1; SELECT * FROM nope"], "not-found"],
  [["diff", "a", "./nope"], "not-found"],
  [["diff"], "invalid"],
])("with --json, %j also gives its error as JSON", async (args, code) => {
  const [plain, json] = [await run(...args), await run(...args, "--json")];
  expect(json).toMatchObject({ status: 2, stderr: plain.stderr });
  const { error } = json.lines().at(-1);
  expect(error.code).toBe(code);
  expect(plain.stderr).toContain(`${error.message}\n${error.remedy}`);
});

test("SHOW CREATE TABLE prints statements that can be piped to another table", async () => {
  const { stdout } = await run("sql", "a", "SHOW CREATE TABLE t");
  expect(await lakescope(["sql", "empty", "-"], { cwd, input: stdout })).toMatchObject({ status: 0 });
  expect((await run("sql", "empty", "SHOW CREATE TABLE t")).stdout).toBe(stdout);
});
