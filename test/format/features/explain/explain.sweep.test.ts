import { statSync } from "node:fs";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { explain } from "../../../../format/features/explain/explain";
import { sumOf } from "../../../../format/base/collections";
import { localStorage } from "../../../../format/storage/local/local";
import { newDuckDbTable, newTable, tableAt, work } from "../../../support/tables";

const COLUMNS = "(id BIGINT, ts TIMESTAMP, region STRING, note STRING, score DOUBLE)";

/** Load `n` has the ids from 10n, on one day of March, in two regions. */
function load(n) {
  return `INSERT INTO t SELECT i, TIMESTAMP '2026-03-0${n + 1} 00:00:00' + INTERVAL (i % 10) HOUR,
    ['eu', 'us', NULL][1 + (i % 2 + ${n}) % 3], 'n' || i, i / 2 FROM range(${n * 10}, ${n * 10 + 10}) AS r(i);`;
}

const SCRIPTS = {
  iceberg: `CREATE TABLE t ${COLUMNS} TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.metadata.metrics.column.note' = 'none');
    ${load(0)} ALTER TABLE t ADD PARTITION FIELD day(ts); ${load(1)} ${load(2)}
    ALTER TABLE t ADD PARTITION FIELD region; ${load(3)} ${load(4)} DELETE FROM t WHERE id IN (1, 31);
    ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3'); DELETE FROM t WHERE id IN (42, 43)`,
  delta: `CREATE TABLE t ${COLUMNS} USING delta PARTITIONED BY (region)
    TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', 'delta.dataSkippingNumIndexedCols' = '2');
    ${[0, 1, 2, 3, 4].map(load).join(" ")} DELETE FROM t WHERE id IN (1, 31); DELETE FROM t WHERE id IN (42, 43)`,
};

const tables = {};
beforeAll(async () => {
  for (const [format, script] of Object.entries(SCRIPTS)) tables[format] = await newDuckDbTable(script);
});

const explained = async (table, filter, at) => explain(await table.open(), { filter, at }, work);
const reasonsOf = ({ mustRead }) => Object.fromEntries(mustRead.map(({ reason, files }) => [reason, files]));

/** The files that a query opens, as storage sees them. */
async function opensOf(location, filter) {
  const opened = new Set();
  const watched = ["read", "readRange", "localCopy"].map((method) => [
    method,
    (file, ...rest) => (opened.add(file), localStorage[method](file, ...rest)),
  ]);
  await tableAt(location, { ...localStorage, ...Object.fromEntries(watched) }).rows(
    `SELECT * FROM t WHERE ${filter}`,
  );
  return [...opened];
}

const operator = fc.constantFrom("=", "<>", "<", "<=", ">", ">=");
const id = fc.integer({ min: -1, max: 51 });
const atom = fc.oneof(
  fc.tuple(operator, id).map(([op, n]) => `id ${op} ${n}`),
  fc.tuple(id, id).map(([from, to]) => `id BETWEEN ${from} AND ${to}`),
  fc
    .tuple(operator, fc.integer({ min: 1, max: 6 }))
    .map(([op, day]) => `ts ${op} '2026-03-0${day} 03:00:00'`),
  fc.tuple(operator, fc.constantFrom("eu", "us", "zz")).map(([op, name]) => `region ${op} '${name}'`),
  fc.tuple(operator, id).map(([op, n]) => `score ${op} ${n / 2}`),
  fc.constantFrom(
    "region IS NULL",
    "note LIKE 'n1%'",
    "id % 2 = 0",
    "CASE WHEN id > 3 AND id < 9 THEN true END",
  ),
);
const joined = (part, word) =>
  fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(` ${word} `));
const filters = joined(
  fc.oneof(
    atom,
    atom.map((each) => `NOT ${each}`),
    joined(atom, "OR").map((each) => `(${each})`),
  ),
  "AND",
);

describe.each(Object.keys(SCRIPTS))("%s", (format) => {
  test("counts the very files that a scan opens", async () => {
    const table = tables[format];
    const counts = new Set();
    for (const filter of fc.sample(filters, { seed: 8, numRuns: 16 })) {
      const { files, bytes, deletes, manifests, steps, mustRead } = await explained(table, filter);
      const opened = await opensOf(table.location, filter);
      const isDelete = (file) => /(delet[^/]*|\.puffin)$/.test(file);
      const data = opened.filter((file) => file.endsWith(".parquet") && !isDelete(file));
      const isManifest = (file) => file.endsWith(".avro") && !file.includes("/snap-");
      expect({
        filter,
        files: files.read,
        bytes: bytes.read,
        deletes: deletes.files,
        manifests: manifests?.read ?? 0,
      }).toEqual({
        filter,
        files: data.length,
        bytes: sumOf(data, (file) => statSync(file).size),
        deletes: opened.filter(isDelete).length,
        manifests: opened.filter(isManifest).length,
      });
      expect(steps[0].before).toEqual({ files: files.total, bytes: bytes.total });
      expect(steps.at(-1).after).toEqual({ files: files.read, bytes: bytes.read });
      expect(sumOf(mustRead, (group) => group.files)).toBe(files.read);
      counts.add(files.read);
    }
    expect(counts.size).toBeGreaterThan(4);
  });

  test("says that every row matches only where that is so", async () => {
    expect(reasonsOf(await explained(tables[format], "id >= 30"))).toEqual({ matches: 4 });
    expect(reasonsOf(await explained(tables[format], "id >= 35"))).toEqual({ matches: 2, overlap: 2 });
    expect(reasonsOf(await explained(tables[format], "id >= 40 AND region <> 'zz'"))).toEqual({ matches: 1 });
  });

  test("names the terms that cannot prune, and the columns with no statistics", async () => {
    const { terms, mustRead } = await explained(
      tables[format],
      "WHERE (year(ts) = 2026 AND id BETWEEN 30 AND 49) AND region LIKE '%u' AND id > score AND id < 1e9",
    );
    expect(terms).toEqual([
      { text: "year(ts) = 2026", obstacle: expect.stringContaining("applies year to ts") },
      { text: "id BETWEEN 30 AND 49" },
      { text: "region LIKE '%u'", obstacle: expect.stringContaining("starts with fixed text") },
      { text: "id > score", obstacle: expect.stringContaining("columns with each other") },
      { text: "id < 1e9", obstacle: expect.stringContaining("holds exactly") },
    ]);
    expect(mustRead).toMatchObject([{ reason: "cannot-prune", term: "year(ts) = 2026", files: 3 }]);
    expect((await explained(tables[format], "note = 'n1'")).mustRead).toMatchObject([
      { reason: "no-statistics" },
    ]);
  });

  test("explains an earlier version, an empty table and no filter, and refuses a bad filter", async () => {
    const table = tables[format];
    const first = format === "delta" ? "1" : (await table.snapshotIds())[0];
    const { files, versionId } = await explained(table, "", { kind: "version", id: first });
    expect([files.read, versionId]).toEqual([format === "delta" ? 2 : 1, first]);
    const empty = await newTable(`CREATE TABLE t (id INT) USING ${format}`);
    expect(await explained(empty, "id = 1")).toMatchObject({ files: { total: 0, read: 0 }, mustRead: [] });
    await expect(explained(table, "idd = 1")).rejects.toThrow(/idd/);
    await expect(explained(table, "id")).rejects.toThrow("not true or false");
  });
});

test("Iceberg: each step gives its term and the values that decided", async () => {
  const { steps, mustRead, deletes } = await explained(
    tables.iceberg,
    "ts >= '2026-03-04' AND region = 'us' AND id < 40",
  );
  const told = steps.map(({ ruledOut }) =>
    ruledOut.map(({ term, files, examples }) => [term, files, examples[0].evidence]),
  );
  expect(told).toEqual([
    [["ts >= '2026-03-04'", 2, "day(ts) is 2026-03-02"]],
    [["region = 'us'", 2, "region is 'eu'"]],
    [
      ["ts >= '2026-03-04'", 1, expect.stringMatching(/^ts is 2026-03-01T00:00:00.* to 2026-03-01T09:00:00/)],
      ["id < 40", 1, "id is 40 to 48"],
    ],
  ]);
  expect([mustRead.length, deletes.files]).toEqual([1, 1]);
  expect((await explained(tables.iceberg, "region = 'eu' AND id < 10")).mustRead).toMatchObject([
    { reason: "old-spec", examples: [{ evidence: "region is 'eu' to 'us'; its spec is unpartitioned" }] },
  ]);
});

test("Delta: a float's bounds cannot rule out NaN", async () => {
  const table = await newTable("CREATE TABLE t (x DOUBLE) USING delta; INSERT INTO t VALUES (1), (2)");
  expect(reasonsOf(await explained(table, "x > 5"))).toEqual({ "may-hold-nan": 1 });
  expect((await explained(table, "x = 5")).files.read).toBe(0);
});
