// Rows that stream into a local table with no partitions are written inside its folder, and then renamed.
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { DuckDBConnection } from "@duckdb/node-api";
import { afterEach, describe, expect, test, vi } from "vitest";
import { tableAt, temporaryFolder, work } from "../../support/tables";
import { plant } from "../../support/cleanup";

afterEach(() => vi.restoreAllMocks());

/** Calls `written` with the path of each file that DuckDB has written. */
function afterEachCopy(written) {
  const { run } = DuckDBConnection.prototype;
  vi.spyOn(DuckDBConnection.prototype, "run").mockImplementation(async function (sql, ...rest) {
    const result = await run.call(this, sql, ...rest);
    const [, target] = /^COPY .* TO '(.*)' \(FORMAT/s.exec(sql) ?? [];
    if (target !== undefined) written(target);
    return result;
  });
}

const entriesOf = ({ location }) => readdirSync(location, { recursive: true }).sort();

describe.each(["iceberg", "delta"])("%s", (format) => {
  async function imported(name = "t") {
    const folder = temporaryFolder();
    writeFileSync(path.join(folder, "rows.csv"), "id,score\n1,0.5\n2,NaN\n");
    const [table, insert] = [
      tableAt(`${folder}/${name}`),
      `INSERT INTO t SELECT * FROM '${folder}/rows.csv'`,
    ];
    await table.run(`CREATE TABLE t (id INT, score DOUBLE) USING ${format}; ${`${insert};`.repeat(5)}`);
    return { table, statements: [insert, "OPTIMIZE t"] };
  }

  // A NaN has the new file read again for its bounds, by a path that DuckDB could take for a pattern.
  const oddNames = process.platform === "win32" ? [] : ["a*b", "a\\b"];
  test.each(["t", "it's [1] {i} 100%", "id=7", "Łódź.gz", ...oddNames])(
    "in a folder named %s",
    async (name) => {
      const { table, statements } = await imported(name);
      const targets = [];
      afterEachCopy((target) => targets.push(target));
      await table.run(statements.join(";"));
      expect(targets.filter((target) => target.includes("/lakescope-staging-"))).toHaveLength(2);
      expect(await table.column("SELECT id FROM t WHERE score < 1")).toEqual(Array(6).fill(1));
      expect(entriesOf(table).filter((entry) => entry.includes("staging"))).toEqual([]);
    },
  );

  test.each([
    ["fails", () => expect.fail("The disk is full"), "disk is full"],
    ["loses its file", (_, target) => rmSync(target), "was deleted while it was being written"],
    ["is cancelled", (stop) => stop.abort(), "aborted"],
  ])("a write that %s leaves nothing", async (_, spoil, words) => {
    const { table, statements } = await imported();
    const before = entriesOf(table);
    let stop;
    afterEachCopy((target) => spoil(stop, target));
    for (const statement of statements) {
      stop = new AbortController();
      await using plan = await table.plan(statement);
      await expect(plan.apply({ ...work, signal: stop.signal })).rejects.toThrow(words);
      expect(entriesOf(table)).toEqual(before);
    }
  });

  const LEFT_OVER = `${format === "delta" ? "" : "data/"}lakescope-staging-1/rows`;

  test("a table can be created where a killed process had begun to", async () => {
    const table = tableAt(path.join(temporaryFolder(), "t"));
    plant(table, LEFT_OVER);
    await table.run(`CREATE TABLE t USING ${format} AS SELECT 1 AS id`);
    expect(await table.rows("SELECT * FROM t")).toEqual([[1]]);
  });

  test("clean-up removes what a killed process left", async () => {
    const { table } = await imported();
    const before = table.files();
    plant(table, LEFT_OVER);
    await table.run(format === "delta" ? "VACUUM t" : "CALL system.remove_orphan_files(table => 't')");
    expect(table.files().filter((file) => !before.includes(file) && !file.includes("_delta_log"))).toEqual(
      [],
    );
  });
});
