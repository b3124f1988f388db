import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { binStarts } from "../../../../format/features/profile/figures";
import { profileOf } from "../../../../format/features/profile/profile";
import { Spread } from "../../../../format/features/profile/spread";
import { KINDS } from "../../../support/kinds";
import { newDuckDbTable, newTable } from "../../../support/tables";
import { expectAgreement, profile } from "./support/figures";

const FORMATS = ["iceberg", "delta"];
const COLUMNS =
  "(id INT, part STRING, x DOUBLE, s STRING, st STRUCT<a: INT>, l ARRAY<INT>, m MAP<STRING, INT>)";

const ROWS = Array.from({ length: 120 }, (_, id) => ({
  id,
  part: id < 10 ? null : `p${Math.floor(id / 40)}`,
  x: id % 7 === 0 ? null : id === 50 ? NaN : id / 4,
  s: id % 5 === 0 ? null : `${"long text ".repeat(4)}${id % 4}`,
  st: id % 3 === 0 ? null : { a: id % 2 === 0 ? null : id },
  l: id % 4 === 0 ? null : [id, null, 1].slice(0, id % 4 === 1 ? 0 : 3),
  m: id % 2 === 0 ? null : id % 9,
}));

function rowSql({ id, part, x, s, st, l, m }) {
  const text = (value) => (value === null ? "NULL" : `'${value}'`);
  return `(${id}, ${text(part)}, CAST(${text(x)} AS DOUBLE), ${text(s)}, ${st && `{'a': ${st.a}}`},
    ${JSON.stringify(l)}, ${m === null ? "NULL" : `MAP {'k': ${m}}`})`;
}

function expectRowsProfile(made, rows) {
  const leaves = {
    ...Object.fromEntries(["id", "part", "x", "s"].map((name) => [name, rows.map((row) => row[name])])),
    "st.a": rows.map(({ st }) => st?.a ?? null),
    "l.element": rows.flatMap(({ l }) => l ?? []),
    "m.key": rows.flatMap(({ m }) => (m === null ? [] : "k")),
    "m.value": rows.flatMap(({ m }) => m ?? []),
  };
  expect(made.rows).toEqual({ exact: rows.length });
  expect(Object.keys(made.of)).toEqual(Object.keys(leaves));
  for (const [name, all] of Object.entries(leaves)) {
    const values = all.filter((value) => value !== null);
    const sorted = values.filter((value) => !Number.isNaN(value)).sort((a, b) => (a < b ? -1 : 1));
    expect(made.of[name], name).toMatchObject({
      nulls: { exact: all.length - values.length },
      distinct: { exact: new Set(values).size },
      min: { exact: sorted[0] },
      max: { exact: sorted.at(-1) },
    });
    expect(made.of[name].elements, name).toBe(/^[lm]\./.test(name) ? all.length : undefined);
    const { bins, values: common } = made.of[name].histogram;
    const counted = bins
      ? bins.map(
          ({ from, to }, at) => sorted.filter((v) => v >= from && (v < to || at === bins.length - 1)).length,
        )
      : common.map(({ value }) => sorted.filter((each) => each === value).length);
    expect(
      (bins ?? common).map(({ count }) => count),
      name,
    ).toEqual(counted);
    expect(
      counted.reduce((sum, count) => sum + count),
      name,
    ).toBe(sorted.length);
  }
  expect(made.of.x.nans).toEqual({ exact: rows.filter(({ x }) => Number.isNaN(x)).length });
}

test.each(KINDS)("$name: rows give a model's figures, and statistics never contradict them", async (kind) => {
  const table = await newDuckDbTable(
    `${kind.create(COLUMNS, "PARTITIONED BY (part)")}; INSERT INTO t VALUES ${ROWS.map(rowSql).join(", ")}`,
  );
  const first = await profile(table, "statistics");
  expect(first).toMatchObject({ rows: { exact: 120 }, files: 4 });
  expect(first.of.s.nulls).toEqual({ exact: 24 });
  expect(first.of.s.max.exact).toBeUndefined();
  expect(first.of.part).toMatchObject({ nulls: { exact: 10 }, distinct: { exact: 3 }, max: { exact: "p2" } });
  expect(first.of.id.max).toEqual(kind.format === "delta" ? { exact: 119 } : { atMost: 119 });

  await table.run("DELETE FROM t WHERE id = 0 OR id = 50 OR id > 112 OR id % 10 = 5");
  const kept = ROWS.filter(({ id }) => !(id === 0 || id === 50 || id > 112 || id % 10 === 5));
  for (const [at, rows] of [
    [undefined, kept],
    [{ kind: "version", id: first.versionId }, ROWS],
  ]) {
    const fromRows = await profile(table, "rows", at);
    expectRowsProfile(fromRows, rows);
    const fromStatistics = await profile(table, "statistics", at);
    expectAgreement(fromStatistics, fromRows);
    const hasDeletes = at === undefined && kind.name.includes("merge-on-read");
    expect(fromStatistics.notes.join().includes("Deletes apply")).toBe(hasDeletes);
  }
});

test("equality deletes leave only bounds", async () => {
  const table = await newTable(`CREATE TABLE t (id INT NOT NULL, v INT) USING iceberg;
    ALTER TABLE t SET IDENTIFIER FIELDS id; INSERT INTO t VALUES (1, NULL), (2, 99); UPSERT INTO t VALUES (1, 5), (2, 6)`);
  const made = await profile(table, "statistics");
  expect(made.rows).toEqual({ atLeast: 2, atMost: 4 });
  expect(made.of.v).toMatchObject({ nulls: { atMost: 1 }, max: { atMost: 99 } });
  expect((await profile(table, "rows")).of.v).toMatchObject({ nulls: { exact: 0 }, max: { exact: 6 } });
});

test("Iceberg's statistics follow a renamed and widened column, and earlier files read a new one's default", async () => {
  const table =
    await newTable(`CREATE TABLE t (a INT, gone INT) USING iceberg TBLPROPERTIES ('format-version' = '3');
    INSERT INTO t VALUES (-5, 1), (NULL, 1), (3, 1);
    ALTER TABLE t RENAME COLUMN a TO b; ALTER TABLE t ALTER COLUMN b TYPE BIGINT;
    ALTER TABLE t DROP COLUMN gone; ALTER TABLE t ADD COLUMN gone INT; ALTER TABLE t ADD COLUMN d INT DEFAULT 7;
    INSERT INTO t VALUES (9007199254740993, 2, 8)`);
  const made = await profile(table, "statistics");
  expect(made.of).toMatchObject({
    b: { nulls: { exact: 1 }, min: { atLeast: "-5" }, max: { exact: "9007199254740993" } },
    gone: { nulls: { exact: 3 }, min: { exact: 2 } },
    d: { nulls: { exact: 0 }, distinct: { exact: 2 }, min: { exact: 7 } },
  });
  expectAgreement(made, await profile(table, "rows"));
});

test("Delta's statistics follow a renamed column, and say nothing of files that predate one", async () => {
  const table =
    await newTable(`CREATE TABLE t (a BIGINT) USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
    INSERT INTO t VALUES (9007199254740993), (NULL); ALTER TABLE t RENAME COLUMN a TO b; ALTER TABLE t ADD COLUMN c INT;
    INSERT INTO t VALUES (1, 5)`);
  const { of } = await profile(table, "statistics");
  expect(of.b).toMatchObject({ nulls: { exact: 1 }, max: { exact: "9007199254740993" } });
  expect([of.c.nulls, of.c.min]).toEqual([{ atMost: 2 }, undefined]);
});

test("Delta's wide statistics are bounds, and absent ones give no figure", async () => {
  const table = await newTable("CREATE TABLE t (a INT) USING delta; INSERT INTO t VALUES (1), (NULL), (3)");
  const commit = path.join(table.location, "_delta_log", `${"1".padStart(20, "0")}.json`);
  const actions = readFileSync(commit, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  async function withStatistics(statistics) {
    actions.find(({ add }) => add).add.stats = JSON.stringify(statistics);
    writeFileSync(commit, actions.map((action) => JSON.stringify(action)).join("\n"));
    rmSync(commit.replace(/json$/, "crc"), { force: true });
    return JSON.parse(cli(table.location, "--json"));
  }
  const wide = {
    numRecords: 3,
    tightBounds: false,
    nullCount: { a: 2 },
    minValues: { a: 0 },
    maxValues: { a: 9 },
  };
  expect((await withStatistics(wide)).columns).toEqual([
    { name: "a", type: "int", min: { atLeast: 0 }, max: { atMost: 9 } },
  ]);
  const bare = await withStatistics(undefined);
  expect([bare.rows, bare.columns]).toEqual([undefined, [{ name: "a", type: "int" }]]);
});

test("an Iceberg column with no metrics has no figures, and is not taken for null", async () => {
  const table =
    await newTable(`CREATE TABLE t (a INT) USING iceberg TBLPROPERTIES ('write.metadata.metrics.default' = 'none');
    INSERT INTO t VALUES (1), (2)`);
  expect((await profile(table, "statistics")).columns).toEqual([{ name: "a", type: "int" }]);
});

test("a sketch's ndv is an estimate, until a tenth of the rows has changed", async () => {
  const table = await newDuckDbTable(
    "CREATE TABLE t USING iceberg AS SELECT 'v' || range % 40 AS s FROM range(100)",
  );
  await table.editMetadata((document) => {
    const id = document["current-snapshot-id"];
    const blob = {
      type: "apache-datasketches-theta-v1",
      "snapshot-id": id,
      "sequence-number": 1,
      fields: [1],
      properties: { ndv: "41" },
    };
    document.statistics = [
      {
        "snapshot-id": id,
        "statistics-path": `${table.location}/metadata/a.stats`,
        "file-size-in-bytes": 9,
        "file-footer-size-in-bytes": 9,
        "blob-metadata": [blob],
      },
    ];
  });
  await table.run("INSERT INTO t VALUES ('a'), ('b')");
  expect((await profile(table, "statistics")).of.s.distinct).toEqual({ estimate: 41 });
  await table.run("INSERT INTO t SELECT s FROM t");
  expect((await profile(table, "statistics")).of.s.distinct).toBeUndefined();
});

describe.each(FORMATS)("%s", (format) => {
  test("files' ranges give a histogram only for a column that they divide", async () => {
    const inserts = [0, 1, 2, 3, 9].map(
      (file) => `INSERT INTO t SELECT ${file * 100} + range, range FROM range(100)`,
    );
    const { of } = await profile(
      await newDuckDbTable(`CREATE TABLE t (a INT, b INT) USING ${format}; ${inserts.join(";")}`),
      "statistics",
    );
    expect(of.a.histogram.isEstimate).toBe(true);
    expect(of.a.histogram.bins.map(({ count }) => count)).toEqual([
      ...Array(8).fill(50),
      ...Array(10).fill(0),
      50,
      50,
    ]);
    expect(of.b.histogram).toBeUndefined();
  });

  test("extreme values keep every digit, and land in bins", async () => {
    const nines = "9".repeat(38);
    const table =
      await newDuckDbTable(`CREATE TABLE t (l BIGINT, d DECIMAL(38, 0), x DOUBLE, f FLOAT, ts TIMESTAMP, s STRING, b BINARY, ok BOOLEAN) USING ${format};
      INSERT INTO t VALUES
        (-9223372036854775808, -${nines}, -1.7e308, CAST('-Infinity' AS FLOAT), '0001-01-01 00:00:00', repeat('😀', 150) || 'a', unhex('00'), true),
        (9223372036854775807, ${nines}, 1.7e308, CAST(0.1 AS FLOAT), '9999-12-31 23:59:59.999999', repeat('😀', 150) || 'b', unhex('ff'), true)`);
    const made = await profile(table, "rows");
    const ends = [1, ...Array(18).fill(0), 1];
    for (const name of ["l", "d", "x", "ts"])
      expect(
        made.of[name].histogram.bins.map(({ count }) => count),
        name,
      ).toEqual(ends);
    expect(made.of).toMatchObject({
      l: { max: { exact: "9223372036854775807" } },
      d: { min: { exact: `-${nines}` } },
      f: { min: { exact: "-Infinity" }, histogram: { bins: [{ from: 0.1, to: 0.1, count: 1 }] } },
      s: {
        distinct: { exact: 2 },
        min: { atLeast: "😀".repeat(100) },
        histogram: { values: [{ isCut: true }, { isCut: true }] },
      },
      b: { distinct: { exact: 2 }, max: { exact: "ff" } },
      ok: { histogram: { values: [{ value: true, count: 2 }] } },
    });
    expectAgreement(await profile(table, "statistics"), made);
  });

  test("an empty table has no values", async () => {
    const table = await newTable(`CREATE TABLE t (a INT, s STRING) USING ${format}`);
    for (const source of ["statistics", "rows"]) {
      const { rows, of } = await profile(table, source);
      expect(rows).toEqual({ exact: 0 });
      expect(of.s).toEqual({
        name: "s",
        type: "string",
        nulls: { exact: 0 },
        distinct: { exact: 0 },
        min: { exact: null },
        max: { exact: null },
      });
    }
  });
});

test("very many distinct values are estimated closely, a common one is still found, and the scan can be cancelled", async () => {
  const table = await newDuckDbTable(
    "CREATE TABLE t USING delta AS SELECT range AS id, CASE WHEN range % 10 = 0 THEN 'common' ELSE 'v' || range END AS s FROM range(2000000)",
  );
  const { of } = await profile(table, "rows");
  expect(Math.abs(of.id.distinct.estimate / 2e6 - 1)).toBeLessThan(0.015);
  expect(Math.abs(of.s.distinct.estimate / 1.8e6 - 1)).toBeLessThan(0.015);
  expect(of.s.histogram).toEqual({
    kind: "values",
    isEstimate: true,
    values: [{ value: "common", count: 200_000 }],
  });

  const stop = new AbortController();
  const report = ({ fraction }) => fraction >= 0.5 && stop.abort();
  await expect(
    profileOf(await table.open(), { source: "rows" }, { signal: stop.signal, report }),
  ).rejects.toMatchObject({ name: "AbortError" });
});

test("more leaves than one scan takes, and lists inside lists, are all measured", async () => {
  const columns = Array.from({ length: 60 }, (_, at) => `range + ${at} AS c${at}`);
  const table = await newDuckDbTable(
    `CREATE TABLE t USING iceberg AS SELECT ${columns.join(", ")}, [[{'a': range}], [], [NULL]] AS l FROM range(3)`,
  );
  const made = await profile(table, "rows");
  expect(made.columns.slice(0, 60).map(({ min }) => min.exact)).toEqual(columns.map((_, at) => String(at)));
  expect(made.of["l.element.element.a"]).toMatchObject({
    elements: 6,
    nulls: { exact: 3 },
    max: { exact: "2" },
  });
});

test("every type of Iceberg v3 has a profile, and a variant's nulls are only a bound", async () => {
  const table =
    await newDuckDbTable(`CREATE TABLE t (t TIME, n TIMESTAMP_NS, z TIMESTAMPTZ_NS, d DATE, u UUID, f BINARY, v VARIANT, k UNKNOWN)
    USING iceberg TBLPROPERTIES ('format-version' = '3');
    INSERT INTO t (t, n, z, d, u, f, v) VALUES
      ('00:00:01', '2026-01-01 00:00:00.000000001', '2026-01-01 00:00:00.000000001Z', '1969-12-31', '00000000-0000-0000-0000-000000000001', unhex('0001'), 1::VARIANT),
      ('23:59:59', '2026-01-01 00:00:00.000000003', '2026-01-01 00:00:00.000000003Z', '1970-01-02', 'ffffffff-0000-0000-0000-000000000001', unhex('ff01'), NULL)`);
  const made = await profile(table, "rows");
  for (const name of ["n", "z", "d"])
    expect(
      made.of[name].histogram.bins.map(({ count }) => count),
      name,
    ).toEqual([1, 0, 1]);
  expect(made.of).toMatchObject({
    t: { max: { exact: "23:59:59.000000" } },
    u: { max: { exact: "ffffffff-0000-0000-0000-000000000001" } },
    f: { min: { exact: "0001" } },
    v: { nulls: { atMost: 1 } },
    k: { nulls: { exact: 2 } },
  });
  expectAgreement(await profile(table, "statistics"), made);
});

test("the edges of bins have no stray digits", () => {
  expect(binStarts({ kind: "double" }, 0, 13.8).slice(0, 4)).toEqual([0, 0.69, 1.38, 2.07]);
  expect(binStarts({ kind: "timestamp" }, 0n, 86_400_000_000n)[1]).toBe(4_321_000_000n);
});

test("merging many files' ranges keeps their shape", () => {
  const spread = new Spread();
  for (let file = 0; file < 20_000; file++)
    spread.add({ from: file, to: file + 1, count: file < 5000 ? 30 : 10 });
  const shares = spread.counts(5000, 4).map((count) => Math.round(count / 5000));
  expect(shares).toEqual([30, 10, 10, 10]);
});

function cli(...args) {
  return execFileSync(process.execPath, ["dist/cli.js", "profile", ...args], { encoding: "utf8" });
}

test("many columns of many values fit in a small memory limit", async () => {
  const columns = Array.from(
    { length: 24 },
    (_, at) => `'value number ' || (range * 7 + ${at}) % 150000 AS s${at}`,
  );
  const table = await newDuckDbTable(
    `CREATE TABLE t USING delta AS SELECT ${columns.join(", ")} FROM range(300000)`,
  );
  const env = { ...process.env, LAKESCOPE_MEMORY_LIMIT: "256MB" };
  const printed = execFileSync(
    process.execPath,
    ["dist/cli.js", "profile", table.location, "--rows", "--json"],
    { env },
  );
  for (const { distinct } of JSON.parse(printed).columns)
    expect(distinct.exact ?? distinct.estimate).toBeCloseTo(150_000, -4);
});

test("the command line prints a table or JSON, for any version, and needs no data file for statistics", async () => {
  const table = await newTable(
    "CREATE TABLE t (id INT, s STRING) USING delta; INSERT INTO t VALUES (1, 'a'), (4, NULL); INSERT INTO t VALUES (9, 'a')",
  );
  expect(cli(table.location, "--rows")).toMatch(
    /^3 rows in 2 files, from every row.*\ns +string +1 +1 +a +a +a \(2\)\n/s,
  );
  expect(JSON.parse(cli(table.location, "--rows", "--at", "1", "--json"))).toMatchObject({
    versionId: "1",
    columns: [{ max: { exact: 4 } }, {}],
  });
  for (const file of table.files().filter((name) => name.endsWith(".parquet")))
    rmSync(path.join(table.location, file));
  expect(cli(table.location)).toMatch(/\nid +int +0 +– +1 +9\n.*≥ a +≤ a…/s);
});
