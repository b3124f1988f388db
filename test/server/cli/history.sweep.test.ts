// The commands and requests about a table's past and its reads, through the built program.
import { beforeAll, describe, expect, test } from "vitest";
import { lakescope } from "../../support/bundles";
import { commit } from "../../support/changes";
import { newTable } from "../../support/tables";

describe("the command line", () => {
  let table, first, bad;
  beforeAll(async () => {
    table = await newTable("CREATE TABLE t (id BIGINT, name STRING); INSERT INTO t VALUES (50, 'far')");
    first = await commit(table, "INSERT INTO t VALUES (1, 'a'), (2, 'b'); ALTER TABLE t CREATE TAG good");
    bad = await commit(
      table,
      "ALTER TABLE t RENAME COLUMN name TO label; UPDATE t SET label = chr(27) || '[2J' WHERE id = 2",
    );
  });
  const run = (command, ...args) => lakescope([command, table.location, ...args]);

  test("diff prints a range as JSON, and one commit for people, as text", async () => {
    const [json] = (await run("diff", "good", "main", "--key", "id", "--json")).lines();
    expect(json).toMatchObject({
      ...{ from: first, to: bad, inserted: 0, deleted: 0, updated: 1, truncated: false },
      columns: ["_change_type", "id", "label"],
      rows: [
        ["update_preimage", "2", "b"],
        ["update_postimage", "2", "\u001b[2J"],
      ],
    });
    const { stdout } = await run("diff", bad, "--key", "id");
    expect(stdout).toContain("~ column label: name string → label string\n");
    expect(stdout).toMatch(/Rows, by id: 1 updated\.[^]*\n~ +2 +b → \\u001b\[2J\n$/);
    expect(await run("diff", "nope")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no branch or tag"),
    });
  });

  test("blame names the commits, newest first", async () => {
    const [{ commits, searched }] = (await run("blame", "id = 2", "--key", "id", "--json")).lines();
    expect(commits).toMatchObject([
      { version: bad, updated: 1, engine: expect.stringContaining("lakescope") },
      { version: first, inserted: 1, rows: [["insert", "2", "b"]] },
    ]);
    expect(searched).toEqual({ passed: 0, ruledOut: 1, read: 2 });
    expect((await run("blame", "id = 7")).stdout).toMatch(/^No commit changed such rows/);
  });

  test("explain, engines, health and a preview's estimate are there", async () => {
    expect((await run("explain", "id = 2", "--json")).lines()).toMatchObject([
      { files: { total: 2, read: 1 } },
    ]);
    expect((await run("engines")).stdout).toMatch(/PyIceberg.* yes/);
    expect((await run("health", "--json")).lines()).toMatchObject([{ findings: [] }]);
    const { stdout } = await run(
      "sql",
      "ALTER TABLE t ADD PARTITION FIELD id",
      "--dry-run",
      "--filter",
      "id = 2",
    );
    expect(stdout).toMatch(/id = 2 reads 1 file .* would read about 1 file/);
  });
});
