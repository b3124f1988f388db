import { copyFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { dataFiles, deleteKeys, deletePositions } from "../../../../support/deletes";
import { newTable, work } from "../../../../support/tables";

const COMPACT = "CALL system.rewrite_data_files(table => 't')";
const COMPACT_ALL = "CALL system.rewrite_data_files(table => 't', options => map('rewrite-all', 'true'))";

const ids = (table) => table.column("SELECT id FROM t ORDER BY id");
const inserts = (count, values) =>
  Array.from({ length: count }, (_, index) => `INSERT INTO t VALUES ${values(index)}`).join(";");
const twoRegions = () =>
  newTable(`CREATE TABLE t (id INT, region STRING); ALTER TABLE t ADD PARTITION FIELD region;
    INSERT INTO t VALUES (1, 'eu'), (2, 'eu'), (NULL, 'eu'), (3, 'us'); INSERT INTO t VALUES (4, 'eu'), (5, 'eu'), (1, 'us')`);
const EU = { specId: 1, partition: ["eu"] };

describe.each([1, 2])("format version %i", (version) => {
  test("merges a partition once it has five small files, as a replace snapshot", async () => {
    const table = await newTable(`
      CREATE TABLE t (id INT, region STRING) PARTITIONED BY (region) TBLPROPERTIES ('format-version' = '${version}');
      ${inserts(4, (index) => `(${index}, 'eu'), (${index + 10}, 'us')`)}`);
    expect((await table.run(COMPACT)).kind).toBe("unchanged");

    await table.run("INSERT INTO t VALUES (4, 'eu')");
    const before = await ids(table);
    expect((await table.run(COMPACT)).result.rows).toEqual([[5, 1, expect.stringMatching(/^\d+$/), 0, 0]]);
    expect(await ids(table)).toEqual(before);
    expect(await table.rows("SELECT partition.region, file_count FROM t.partitions ORDER BY 1")).toEqual([
      ["eu", 1],
      ["us", 4],
    ]);
    expect((await table.metadata()).snapshots.at(-1).summary).toMatchObject({
      operation: "replace",
      "added-records": "5",
      "deleted-records": "5",
      "total-records": "9",
      "total-data-files": "5",
    });
    expect(
      await table.value(`SELECT count(*) FROM t VERSION AS OF ${(await table.snapshotIds()).at(-2)}`),
    ).toBe("9");
    expect((await table.run(COMPACT)).kind).toBe("unchanged");
  });

  test("moves files of earlier specs to the current one", async () => {
    const table = await newTable(`
      CREATE TABLE t (id INT, ts TIMESTAMP) PARTITIONED BY (month(ts)) TBLPROPERTIES ('format-version' = '${version}');
      INSERT INTO t VALUES (1, '2026-03-01 10:00'), (2, '2026-03-02 10:00'), (3, '2026-03-01 11:00'), (4, NULL);
      ALTER TABLE t SET PARTITION SPEC (day(ts)); ${COMPACT}`);
    expect(
      await table.rows("SELECT spec_id, partition.ts_day, record_count FROM t.files ORDER BY 2"),
    ).toEqual([
      [1, "2026-03-01", "2"],
      [1, "2026-03-02", "1"],
      [1, null, "1"],
    ]);
    expect(await ids(table)).toEqual([1, 2, 3, 4]);
  });
});

test("splits output near the target size", async () => {
  const table = await newTable(
    "CREATE TABLE t (id BIGINT, noise STRING); INSERT INTO t SELECT range, md5(range::VARCHAR) FROM range(60000)",
  );
  await table.run(
    "CALL system.rewrite_data_files(table => 't', options => map('target-file-size-bytes', '300000'))",
  );
  const sizes = (await table.column("SELECT file_size_in_bytes FROM t.files")).map(Number);
  expect(sizes.length).toBeGreaterThan(2);
  expect(Math.max(...sizes)).toBeLessThan(300_000 * 1.8);
  expect(await table.rows("SELECT count(DISTINCT id), count(*) FROM t")).toEqual([["60000", "60000"]]);
});

test("where chooses the files", async () => {
  const table = await twoRegions();
  await table.run(
    "CALL system.rewrite_data_files(table => 't', where => 'region = ''us''', options => map('min-input-files', '2'))",
  );
  expect(await table.rows("SELECT partition.region, file_count FROM t.partitions ORDER BY 1")).toEqual([
    ["eu", 2],
    ["us", 1],
  ]);
});

describe("deletes", () => {
  const regions = (table) => table.column("SELECT concat(id, region) FROM t ORDER BY 1");

  test("an equality delete reaches only older rows of its own partition, and null matches null", async () => {
    const table = await twoRegions();
    await deleteKeys(table, 1, "1, NULL", EU);
    await table.run("INSERT INTO t VALUES (1, 'eu')");
    expect(await regions(table)).toEqual(["1eu", "1us", "2eu", "3us", "4eu", "5eu"]);
  });

  test("one under an unpartitioned spec reaches every partition, even after its column is dropped", async () => {
    const table = await twoRegions();
    await deleteKeys(table, 1, "1, 2, 3");
    await table.run("ALTER TABLE t DROP COLUMN id");
    expect(await table.column("SELECT region FROM t")).toEqual(["eu", "eu", "eu"]);
    await table.run(COMPACT_ALL);
    expect(await table.rows("SELECT content, record_count FROM t.files")).toEqual([[0, "3"]]);
  });

  test("compaction applies them, and keeps those that other files still need", async () => {
    const table = await twoRegions();
    const [first, second] = (await dataFiles(table)).filter(({ partition }) => partition[0] === "eu");
    await deletePositions(table, [
      [first, 1],
      [second, 0],
    ]);
    await deleteKeys(table, 1, "1");
    const expected = ["3us", "5eu", "eu"];
    expect(await regions(table)).toEqual(expected);

    await table.run(
      "CALL system.rewrite_data_files(table => 't', where => 'region = ''eu''', options => map('rewrite-all', 'true'))",
    );
    expect(await regions(table)).toEqual(expected);
    expect(await table.column("SELECT content FROM t.delete_files")).toEqual([2]);
    await table.run(COMPACT_ALL);
    expect(await regions(table)).toEqual(expected);
    expect(await table.column("SELECT content FROM t.delete_files")).toEqual([]);
  });

  test("a file with many deleted rows is rewritten alone", async () => {
    const table = await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1), (2), (3)");
    const [file] = await dataFiles(table);
    await deletePositions(table, [[file, 0]], { referencedDataFile: file.path });
    expect((await table.run(COMPACT)).result.rows).toEqual([[1, 1, `${file.sizeBytes}`, 0, 1]]);
    expect(await ids(table)).toEqual([2, 3]);
  });

  test("a delete in the wrong partition stops compaction", async () => {
    const table = await twoRegions();
    const file = (await dataFiles(table)).find(({ partition }) => partition[0] === "us");
    await deletePositions(table, [[file, 0]], { ...EU, referencedDataFile: file.path });
    await expect(table.run(COMPACT_ALL)).rejects.toThrow("engines disagree");
  });
});

describe("between a compaction's preview and its commit", () => {
  async function race(interfere, prepare = "") {
    const table = await twoRegions();
    if (prepare) await table.run(prepare);
    await using plan = await table.plan(COMPACT_ALL);
    await interfere(table);
    const [rows, files] = [await ids(table), table.files()];
    const outcome = await plan.apply(work);
    expect(await ids(table)).toEqual(rows);
    if (outcome.kind === "stale") expect(table.files()).toEqual(files);
    return outcome.reason ?? outcome.kind;
  }

  test("an append is kept", async () =>
    expect(await race((table) => table.run("INSERT INTO t VALUES (9, 'eu')"))).toBe("committed"));
  test("an equality delete goes on applying", async () =>
    expect(await race((table) => deleteKeys(table, 1, "2", EU))).toBe("committed"));
  test("a position delete makes it stale", async () => {
    expect(await race(async (table) => deletePositions(table, [[(await dataFiles(table))[0], 0]]))).toContain(
      "deleted rows from",
    );
  });
  test("an equality delete makes it stale if the rows are changing partition", async () => {
    expect(
      await race(
        (table) => deleteKeys(table, 1, "2", EU),
        "ALTER TABLE t SET PARTITION SPEC (bucket(2, id))",
      ),
    ).toContain("changing partition");
  });
  test("another compaction makes it stale", async () =>
    expect(await race((table) => table.run(COMPACT_ALL))).toContain("removed"));
  test("a new column makes it stale", async () =>
    expect(await race((table) => table.run("ALTER TABLE t ADD COLUMN x INT"))).toContain("schema"));

  test("rolling back a delete that it applied makes it stale", async () => {
    const table = await twoRegions();
    await deleteKeys(table, 1, "2", EU);
    await using plan = await table.plan(COMPACT_ALL);
    await table.run(`CALL system.rollback_to_snapshot('t', ${(await table.snapshotIds())[1]})`);
    expect((await plan.apply(work)).reason).toContain("removed deletes");
    expect(await ids(table)).toContain(2);
  });
});

test("a file that does not hold the rows that its manifest says stops the commit", async () => {
  const table = await newTable(
    "CREATE TABLE t (id INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2), (3)",
  );
  const [small, large] = (await dataFiles(table)).map(({ path }) => new URL(path));
  copyFileSync(small, large);
  const files = table.files();
  await expect(table.run(COMPACT_ALL)).rejects.toThrow("it holds 1 row, and the table's metadata says 2");
  expect(table.files()).toEqual(files);
});

test("it reports progress, and cancelling at any report leaves nothing behind", async () => {
  const table = await twoRegions();
  const files = table.files();
  for (const stopAt of ["Rewriting group 1 of 2", "Rewriting group 2 of 2", "Committing"]) {
    const controller = new AbortController();
    await using plan = await table.plan(COMPACT_ALL);
    const report = ({ message }) => message === stopAt && controller.abort();
    await expect(plan.apply({ signal: controller.signal, report })).rejects.toMatchObject({
      name: "AbortError",
    });
    expect(table.files()).toEqual(files);
  }
});

test.each([
  ["options => map('target-size', '1')", "no binpack compaction option target-size"],
  ["options => map('min-input-files', '0')", "cannot be 0"],
  ["where => 'abs(id) = 1'", "Files cannot be chosen by"],
  ["options => map('compression-factor', '2')", "no binpack compaction option compression-factor"],
  ["options => map('rewrite-job-order', 'bytes')", "cannot be bytes"],
  ["options => map('output-spec-id', '7')", "no partition spec 7"],
  ["strategy => 'sort'", "no sort order"],
  ["sort_order => 'zorder(id, nope)'", "no column nope"],
  ["where => 'nope = 1'", "nope"],
])("%s is refused", async (argument, reason) => {
  const table = await newTable("CREATE TABLE t (id INT)");
  await expect(table.run(`CALL system.rewrite_data_files(table => 't', ${argument})`)).rejects.toThrow(
    reason,
  );
});
