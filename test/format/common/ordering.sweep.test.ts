// Compaction that sorts or Z-orders, in both formats, and Delta's purge.
import { describe, expect, test, vi } from "vitest";
import { readParquetFooter } from "../../../format/codec/parquet/footer";
import { collect } from "../../../format/base/collections";
import { filePredicate } from "../../../format/engine/query/filter";
import { openSession } from "../../../format/engine/session/session";
import { localStorage } from "../../../format/storage/local/local";
import { ALL, liveEntries, sortData } from "../../support/compaction";
import { newTable, signal, work } from "../../support/tables";

const TARGET_KEYS = { iceberg: "write.target-file-size-bytes", delta: "delta.targetFileSize" };
const DIGEST = "SELECT count(*), sum(hash(t)) FROM t";

const create = (columns, format = "iceberg") =>
  `CREATE TABLE t (${columns}) USING ${format} TBLPROPERTIES ('${TARGET_KEYS[format]}' = '60000')`;
/** `n` takes each value below `count` once, in no order. */
const shuffled = (count, columns) =>
  `INSERT INTO t SELECT ${columns} FROM (SELECT range * 7919 % ${count} AS n FROM range(${count}))`;

async function filesFor(table, condition?) {
  const state = await (await table.open()).stateAt(undefined, signal);
  const files = await collect(state.files(await filePredicate(state, condition, { signal }), signal));
  return files.map(({ location }) => location);
}

/** One column of each file, as it is stored. */
async function stored(table, column) {
  await using session = await openSession(signal);
  const files = [];
  for (const file of await filesFor(table))
    files.push((await session.rows(`SELECT ${column} FROM read_parquet('${file}')`)).flat());
  return files;
}

/** The files, laid end to end by their first values, must be one sorted run that no value straddles. */
function expectOneRun(files) {
  const ordered = files.toSorted((left, right) => left[0] - right[0]);
  const values = ordered.flat();
  expect(values.findIndex((value, index) => value < values[index - 1])).toBe(-1);
  expect(ordered.slice(1).filter((file, index) => file[0] === ordered[index].at(-1))).toEqual([]);
}

describe.each(["iceberg", "delta"])("%s", (format) => {
  test("sorted files do not overlap, even with repeated values, and a point filter reads one", async () => {
    const table = await newTable(
      `${create("id INT, n INT, noise STRING", format)}; ${shuffled(24_000, "n // 700, n, md5(n::TEXT)")}`,
    );
    const before = await table.rows(DIGEST);
    expect((await filesFor(table, "id = 17")).length).toBeGreaterThan(3);

    await table.run(sortData("id, n", format === "delta" ? {} : ALL));
    const files = await stored(table, "id");
    expect(files.length).toBeGreaterThan(3);
    expectOneRun(files);
    expectOneRun(await stored(table, "n"));
    for (const id of [0, 17, 34]) expect(await filesFor(table, `id = ${id}`)).toHaveLength(1);
    expect(await table.rows(DIGEST)).toEqual(before);
  });

  test("both columns of a Z-order prune, whatever their scales", async () => {
    const table = await newTable(`${create("x BIGINT, s STRUCT<y: STRING>, noise STRING", format)};
      ${shuffled(40_000, "(n % 200) ** 5, {'y': 'customer-' || (1000 + n // 200)}, md5(n::TEXT) || md5(n || 'a')")}`);
    const before = await table.rows(DIGEST);
    await table.run(format === "delta" ? "OPTIMIZE t ZORDER BY (x, s.y)" : sortData("zorder(x, s.y)"));

    const total = (await filesFor(table)).length;
    expect(total).toBeGreaterThan(12);
    for (const condition of [
      "x = 100000",
      "x = 75937500000",
      "s.y = 'customer-1010'",
      "s.y = 'customer-1150'",
    ])
      expect((await filesFor(table, condition)).length / total, condition).toBeLessThan(0.45);
    expect(await table.rows(DIGEST)).toEqual(before);
  });

  test("a Z-order takes every plain type, with nulls and NaN, and changes no value", async () => {
    const table = await newTable(`
      ${create("a BOOLEAN, b DOUBLE, c DECIMAL(38, 2), d DATE, e TIMESTAMP, f BINARY, g INT", format)};
      INSERT INTO t VALUES (true, '-0.0', 1.5, '2026-03-01', '2026-03-01 10:00', 'a', NULL),
        (false, 'NaN', -2, '1969-01-01', NULL, '', NULL), (NULL, NULL, NULL, NULL, '1900-01-01', NULL, NULL)`);
    const rows = () => table.rows("SELECT *, b::TEXT FROM t ORDER BY a");
    const before = await rows();
    const outcome = await table.run(sortData("zorder(a, b, c, d, e, f, g)", format === "delta" ? {} : ALL));
    expect(outcome.kind).toBe("committed");
    expect(await rows()).toEqual(before);
  });
});

describe("Iceberg", () => {
  const orderIds = async (table) => (await liveEntries(table)).map(({ file }) => file.sortOrderId);

  test("a sort order's id is recorded only on files that follow it", async () => {
    const table = await newTable(`CREATE TABLE t (id INT, v DOUBLE, u UUID);
      INSERT INTO t (id, v) VALUES (1, 0), (2, 'NaN'), (3, NULL), (4, '-0.0'), (5, -1), (6, 0);
      ALTER TABLE t WRITE ORDERED BY u; ALTER TABLE t WRITE ORDERED BY v DESC; ALTER TABLE t WRITE ORDERED BY v`);
    for (const [order, id, ids] of [
      [undefined, 3, [3, 5, 4, 1, 6, 2]],
      ["v DESC", 2, [2, 1, 6, 4, 5, 3]],
      ["v NULLS LAST", 0, [5, 4, 1, 6, 2, 3]],
      ["truncate(4, id) DESC, id", 0, [4, 5, 6, 1, 2, 3]],
      ["u", 0, [4, 5, 6, 1, 2, 3]],
      ["zorder(id)", 0, [1, 2, 3, 4, 5, 6]],
    ]) {
      await table.run(sortData(order));
      expect([await orderIds(table), await stored(table, "id")], order).toEqual([[id], [ids]]);
    }
  });

  test("files of an earlier spec are sorted together with the rest", async () => {
    const table =
      await newTable(`CREATE TABLE t (id INT, part INT); INSERT INTO t VALUES (3, 0), (1, 0), (9, 1);
      ALTER TABLE t ADD PARTITION FIELD part; INSERT INTO t VALUES (4, 0), (2, 0); ${sortData("id")}`);
    expect((await stored(table, "id")).sort()).toEqual([[1, 2, 3, 4], [9]]);
  });

  test("files keep near the target when the first rows are far smaller than the rest", async () => {
    const table = await newTable(`${create("noise STRING")};
      ${shuffled(40_000, "if(n < 25000, NULL, md5(n::TEXT))")}; ${sortData("noise")}`);
    const sizes = (await liveEntries(table)).map(({ file }) => file.sizeBytes);
    expect(Math.max(...sizes)).toBeLessThan(60_000 * 1.8);
    expect(await table.value("SELECT count(noise) FROM t")).toBe("15000");
  });

  test("the preview warns of files that will overlap, and names options that do nothing", async () => {
    const table = await newTable(`CREATE TABLE t (id INT); ${"INSERT INTO t VALUES (1);".repeat(3)}`);
    const options = {
      ...ALL,
      "max-files-to-rewrite": 2,
      "max-file-group-size-bytes": 1,
      "compression-factor": 2,
    };
    await using plan = await table.plan(sortData("id", options));
    expect(plan.preview.warnings).toEqual([
      expect.stringContaining("may overlap 1 file"),
      expect.stringContaining("groups may overlap"),
    ]);
    expect(plan.preview.details.at(-1)).toContain("no effect here: compression-factor");
  });
});

describe("Delta", () => {
  const withVectors = () =>
    newTable(`CREATE TABLE t (id INT, part INT, secret STRING, l ARRAY<INT>) USING delta PARTITIONED BY (part)
      TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', 'delta.columnMapping.mode' = 'name');
      INSERT INTO t SELECT range, range % 3, 's', [1] FROM range(300); DELETE FROM t WHERE id < 2`);

  test("a purge rewrites just the files that hold deleted rows or dropped columns", async () => {
    const table = await withVectors();
    const purge = async (where = "") => (await table.run(`REORG TABLE t ${where} APPLY (PURGE)`)).result.rows;
    expect((await table.run("OPTIMIZE t")).kind).toBe("unchanged");
    expect(await purge("WHERE part = 1")).toEqual([["1", "1"]]);
    expect(await purge()).toEqual([["1", "1"]]);
    expect(await purge()).toEqual([["0", "0"]]);
    expect((await stored(table, "#1")).flat().sort((left, right) => left - right)[0]).toBe(2);

    await table.run("ALTER TABLE t DROP COLUMN secret");
    expect(await purge()).toEqual([["3", "3"]]);
    for (const file of await filesFor(table))
      expect((await readParquetFooter(localStorage, file)).fields).toHaveLength(2);
    expect(await table.rows("SELECT count(*), min(id) FROM t")).toEqual([["298", 2]]);
  });

  test.each(["REORG TABLE t APPLY (PURGE)", "OPTIMIZE t ZORDER BY id"])(
    "a delete makes %s stale",
    async (statement) => {
      const table = await withVectors();
      await using plan = await table.plan(statement);
      await table.run("DELETE FROM t WHERE id = 3");
      const files = table.files();
      expect((await plan.apply(work)).kind).toBe("stale");
      expect(table.files()).toEqual(files);
    },
  );

  test("orders that cannot help are refused", async () => {
    const table = await newTable(`CREATE TABLE t (id INT, late INT, part INT, l ARRAY<INT>) USING delta
      PARTITIONED BY (part) TBLPROPERTIES ('delta.dataSkippingNumIndexedCols' = '1')`);
    for (const [statement, reason] of [
      ["OPTIMIZE t ZORDER BY part", "partition column"],
      ["OPTIMIZE t ZORDER BY late", "no statistics"],
      ["OPTIMIZE t ZORDER BY l", "cannot be ordered"],
      [sortData(undefined, {}), "no sort order"],
      [sortData("bucket(2, id)", {}), "cannot be sorted by bucket"],
    ])
      await expect(table.run(statement)).rejects.toThrow(reason);
  });
});

test("the engine takes its memory limit from the environment", async ({ onTestFinished }) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("LAKESCOPE_MEMORY_LIMIT", "200mb");
  await using session = await openSession(signal);
  expect(await session.rows("SELECT current_setting('memory_limit')")).toEqual([["200.0 MiB"]]);
  vi.stubEnv("LAKESCOPE_MEMORY_LIMIT", "lots");
  await expect(openSession(signal)).rejects.toThrow("cannot be lots");
});

test("the engine takes its threads from the environment", async ({ onTestFinished }) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("LAKESCOPE_THREADS", "3");
  await using session = await openSession(signal);
  expect(await session.count("SELECT current_setting('threads')")).toBe(3);
  vi.stubEnv("LAKESCOPE_THREADS", "0");
  await expect(openSession(signal)).rejects.toThrow("cannot be 0");
});
