// Maintain Table, and what the command line asks before it removes files.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import which from "which";
import { TableError } from "../../../format/base/errors";
import { localStorage } from "../../../format/storage/local/local";
import { CLI, lakescope } from "../../support/bundles";
import { newTable, tableAt, work } from "../../support/tables";

const INSERTS = [1, 2, 3, 4, 5].map((id) => `INSERT INTO t VALUES (${id})`).join("; ");
const ICEBERG = `CREATE TABLE t (id INT) TBLPROPERTIES ('history.expire.max-snapshot-age-ms' = '1'); ${INSERTS}`;
const DELTA = `CREATE TABLE t (id INT) USING delta; ${INSERTS}`;

async function untidyTable(script) {
  const table = await newTable(script);
  const [orphan, longAgo] = [path.join(table.location, "orphan.parquet"), new Date(2020, 0)];
  writeFileSync(orphan, "left by a job that failed");
  utimesSync(orphan, longAgo, longAgo);
  return table;
}

const dataFiles = (table) => table.files().filter((file) => /^[^_.].*\.parquet$/.test(file));
const reportOf = ({ rows }) =>
  Object.fromEntries(rows.map(([name, ...counts]) => [name, counts.map(Number)]));
const ids = (table) => table.column("SELECT id FROM t ORDER BY id");

describe("lakescope maintain", () => {
  test("compacts, then frees the files that it replaced, as its dry run said", async () => {
    const table = await untidyTable(ICEBERG);
    const files = table.files();
    const planned = (await lakescope(["maintain", table.location, "--dry-run", "--json"])).lines();
    expect(planned.map(({ applied }) => applied)).toEqual([false, false, false]);
    expect(planned[1].summary).toContain("5 snapshots");
    expect(table.files()).toEqual(files);

    const { status, lines } = await lakescope(["maintain", table.location, "--yes", "--json"]);
    expect([status, ...lines().map(({ applied }) => applied)]).toEqual([0, true, true, true, false]);
    expect(reportOf(lines().at(-1))).toMatchObject({
      versions: [5, 1],
      "live data files": [5, 1],
      "files on disk": [files.length, table.files().length],
    });
    expect([dataFiles(table).length, await ids(table)]).toEqual([1, [1, 2, 3, 4, 5]]);
  });

  test("a tag keeps the files from before, and its name is refused the next time, before any step", async () => {
    const table = await untidyTable(ICEBERG);
    const command = ["maintain", table.location, "--yes", "--tag", "before"];
    expect((await lakescope(command)).status).toBe(0);
    expect(dataFiles(table)).toHaveLength(6);
    expect(await table.value("SELECT count(*) FROM t VERSION AS OF 'before'")).toBe("5");

    await table.run(INSERTS);
    const files = table.files();
    const { status, stderr } = await lakescope(command);
    expect([status, stderr, table.files()]).toEqual([2, expect.stringContaining("before"), files]);
  });

  test("optimizes a Delta table, writes a checkpoint, and vacuums into the quarantine", async () => {
    const table = await untidyTable(DELTA);
    expect((await lakescope(["maintain", table.location, "--yes", "--tag", "x"])).stderr).toContain(
      "no branches or tags",
    );
    const { status, lines } = await lakescope([
      "maintain",
      table.location,
      "--yes",
      "--quarantine",
      "--json",
    ]);
    expect([status, reportOf(lines().at(-1))["live data files"]]).toEqual([0, [5, 1]]);
    expect(table.files()).toContain("_delta_log/00000000000000000006.checkpoint.parquet");
    expect(table.files()).not.toContain("orphan.parquet");
    await table.run("CALL system.restore_quarantine('t')");
    expect(table.files()).toContain("orphan.parquet");
  });
});

describe("Maintain Table", () => {
  test("skips what the table forbids, and says so", async () => {
    const table = await untidyTable(`${ICEBERG}; ALTER TABLE t SET TBLPROPERTIES ('gc.enabled' = 'false')`);
    await using plan = await table.plan("CALL system.maintain('t')");
    expect(plan.preview.warnings.filter((warning) => warning.includes("gc.enabled"))).toHaveLength(2);
    const { result } = await plan.apply(work);
    expect([reportOf(result).versions, dataFiles(table).length]).toEqual([[5, 6], 7]);
  });

  test("previews the checkpoint that follows OPTIMIZE, though the table has one now", async () => {
    const table = await newTable(`${DELTA}; CALL system.checkpoint('t')`);
    await using plan = await table.plan("CALL system.maintain('t')");
    expect(plan.preview.summary).toBe("Compact data files, then write a checkpoint.");
    expect((await plan.apply(work)).summary).toContain("Wrote a checkpoint of version 6");
  });

  test("warns that the quarantine does not hold what expiry deletes", async () => {
    const table = await newTable(ICEBERG);
    await using plan = await table.plan("CALL system.maintain('t', quarantine => true)");
    expect(plan.preview.warnings).toContainEqual(expect.stringMatching(/^Expire: .* for good/));
  });

  test("does not expire a snapshot that came after its preview", async () => {
    const table = await untidyTable(ICEBERG);
    await using plan = await table.plan("CALL system.maintain('t')");
    await table.run("INSERT INTO t VALUES (6)");
    const later = (await table.snapshotIds()).at(-1);
    expect((await plan.apply(work)).kind).toBe("committed");
    expect(await table.snapshotIds()).toContain(later);
  });

  test("says what landed when a later step fails", async () => {
    const table = await untidyTable(ICEBERG);
    const full = new TableError({ code: "io", message: "The disk is full.", remedy: "Free some space." });
    const create = (file, bytes) =>
      file.endsWith("v8.metadata.json") ? Promise.reject(full) : localStorage.create(file, bytes);
    await using plan = await tableAt(table.location, { ...localStorage, create }).plan(
      "CALL system.maintain('t')",
    );
    expect(await plan.apply(work)).toMatchObject({
      kind: "committed",
      summary: expect.stringContaining("Rewrote 5 files"),
      unfinished: { message: "The run stopped at the step Expire. The disk is full." },
    });
    expect(dataFiles(table)).toHaveLength(7);
  });
});

describe("before removing files", () => {
  const ORPHANS = "CALL system.remove_orphan_files('t')";

  test.each([
    [ICEBERG, "maintain"],
    [ICEBERG, "sql", `INSERT INTO t VALUES (6); ${ORPHANS}`],
    [ICEBERG, "sql", "CALL system.expire_snapshots('t')", "--yes", "--quarantine"],
    [DELTA, "sql", "VACUUM t"],
  ])("a script is refused whole %#", async (script, command, ...rest) => {
    const table = await untidyTable(script);
    const files = table.files();
    const { status, stderr } = await lakescope([command, table.location, ...rest]);
    expect([status, stderr, table.files()]).toEqual([2, expect.stringMatching(/--yes|--quarantine/), files]);
  });

  test("a dry run needs no --yes, and lists the files", async () => {
    const table = await untidyTable(DELTA);
    const { status, stdout } = await lakescope(["sql", table.location, "VACUUM t DRY RUN"]);
    expect([status, stdout]).toEqual([0, expect.stringContaining("orphan.parquet")]);
    expect(table.files()).toContain("orphan.parquet");
  });

  // util-linux's script gives the command a terminal.
  test.skipIf(process.platform !== "linux" || which.sync("script", { nothrow: true }) === null).each([
    ["n", 2, true],
    ["y", 0, false],
  ])("a terminal is asked, and answers %s", async (answer, expected, isKept) => {
    const table = await untidyTable(ICEBERG);
    const command = `'${process.execPath}' '${CLI}' sql '${table.location}' "${ORPHANS}"`;
    const child = spawn("script", ["--quiet", "--return", "--command", command, "/dev/null"]);
    child.stdout.on("data", (text) => String(text).includes("[y/N]") && child.stdin.write(`${answer}\n`));
    const [status] = await once(child, "close");
    expect([status, table.files().includes("orphan.parquet")]).toEqual([expected, isKept]);
  });
});
