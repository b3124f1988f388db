import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parquetFile } from "../../../support/data-files";
import { faultsOf } from "../../../support/faults";
import { newTable, signal, tableAt, temporaryFolder, work } from "../../../support/tables";

const HIVE = {
  "p=a%2Fb c+d/n=1/000000_0":
    "SELECT 1 AS id, 'NaN'::DOUBLE AS d, '2026-03-01 10:00:00.123'::TIMESTAMP_MS AS at",
  "p=__HIVE_DEFAULT_PARTITION__/n=20/x.parquet": "SELECT 2 AS id, 1.5::DOUBLE AS d",
};
const TABLE =
  "CREATE TABLE t (id BIGINT NOT NULL, d DOUBLE, at TIMESTAMP_NTZ, p STRING, n INT) PARTITIONED BY (p, n)";
const ROWS = [
  [1, "NaN", "2026-03-01T10:00:00.123000", "a/b c+d", 1],
  [2, 1.5, null, null, 20],
];

async function folderOf(files, options = "", folder = temporaryFolder()) {
  for (const [name, query] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    await parquetFile(query, options, path.join(folder, name));
  }
  writeFileSync(path.join(folder, "_SUCCESS"), "");
  return folder;
}
const adding = (folder, rest = "") => `CALL system.add_files('t', '${folder}'${rest})`;

async function expectAdopted(table) {
  expect(await table.rows("SELECT * REPLACE (id::INT AS id) FROM t ORDER BY id")).toEqual(ROWS);
  for (const filter of ["id = 2", "n = 1"])
    expect(await table.service.rowCount({ table: table.location, filter }, signal)).toMatchObject({
      rows: 1,
      filesRead: 1,
    });
  expect(await table.column(`SELECT n FROM t WHERE d > 5 AND "at" > '2026-03-01 10:00:00'`)).toEqual([1]);
  expect(await faultsOf(table, ["error"])).toEqual([]);
}

test("add_files lists a Hive folder's files where they are, and only once", async () => {
  const [table, folder] = [await newTable(TABLE), await folderOf(HIVE)];
  await table.run(adding(folder, ", map('n', '1')"));
  await using plan = await table.plan(adding(folder, ", map('n', '20')"));
  await using rival = await table.plan(adding(folder, ", map('n', '20')"));
  expect(plan.preview.warnings).toEqual([
    expect.stringContaining("does not own"),
    "at is not in 1 file, and will read as null.",
  ]);
  expect([(await plan.apply(work)).kind, (await rival.apply(work)).kind]).toEqual(["committed", "stale"]);
  await expectAdopted(table);
  expect(table.files().filter((name) => !name.startsWith("metadata/"))).toEqual([]);

  const link = path.join(temporaryFolder(), "link");
  symlinkSync(folder, link);
  for (const again of [folder, link]) await expect(table.run(adding(again))).rejects.toThrow("twice");
  await table.run("ALTER TABLE t RENAME COLUMN id TO key");
  expect(await table.column("SELECT key FROM t ORDER BY 1")).toEqual(["1", "2"]);
});

test("a file's bounds give its partition, if they show only one", async () => {
  const table = await newTable("CREATE TABLE t (d DATE) PARTITIONED BY (month(d))");
  const days = (count) =>
    folderOf({ "x.parquet": `SELECT DATE '2026-03-01' + range::INT AS d FROM range(${count})` });
  await expect(table.run(adding(await days(32)))).rejects.toThrow("one partition");
  await table.run(adding(await days(31)));
  expect(await table.rows("SELECT partition.* FROM t.files")).toEqual([[674]]);
});

test.each([
  ["p=a/n=1/x", "SELECT 'a' AS id", "", "stores id as string"],
  ["p=a/n=1/x", "SELECT 1::UINTEGER AS id", "", "unsigned"],
  ["p=a/n=1/x", "SELECT NULL::INT AS id", "", "may hold nulls in id"],
  ["p=a/n=1/x", "SELECT 1 AS ID", "", "spells id as ID"],
  ["p=a/n=1/x", "SELECT 1 AS id, 2 AS more", "", "more, which the table lacks"],
  ["p=a/n=1/x", "SELECT 1 AS id", "FIELD_IDS {id: 2}", "field id"],
  ["p=a/n=1/x", "SELECT 1 AS id, 2 AS n", "", "folder's value"],
  ["p=a/n=x/x", "SELECT 1 AS id", "", "gives n the value x"],
  ["p=a/n=1/q=2/x", "SELECT 1 AS id", "", "would be lost"],
  ["p=100%ab/n=1/x", "SELECT 1 AS id", "", "not escaped UTF-8"],
  ["p=a/x", "SELECT 1 AS id", "", "one partition of n"],
])("add_files refuses %s holding %s", async (name, query, options, reason) => {
  const table = await newTable(TABLE);
  await expect(table.run(adding(await folderOf({ [name]: query }, options)))).rejects.toThrow(reason);
});

test("CONVERT TO DELTA writes only a log, and no bound that a footer cannot vouch for", async () => {
  const table = tableAt(await folderOf(HIVE));
  const files = table.files();
  await table.run("CONVERT TO DELTA t");
  expect(await table.rows('SELECT id, d, "at", p, n FROM t ORDER BY id')).toEqual(ROWS);
  expect(table.files().filter((name) => !name.startsWith("_delta_log/"))).toEqual(files);
  const log = readFileSync(path.join(table.location, "_delta_log/00000000000000000000.json"), "utf8");
  const added = log
    .trim()
    .split("\n")
    .flatMap((line) => JSON.parse(line).add ?? []);
  expect(added.map(({ stats }) => JSON.parse(stats).maxValues)).toEqual([
    { id: 2 },
    { id: 1, at: "2026-03-01T10:00:00.123" },
  ]);
  await expectAdopted(table);
  expect((await table.run("CONVERT TO DELTA t")).kind).toBe("unchanged");
});

test("a conversion keeps codes as text, maps awkward names, and notices a new file", async () => {
  const table = tableAt(await folderOf({ "zip=007/x": 'SELECT 1 AS "a b"' }));
  await using plan = await table.plan("CONVERT TO DELTA t");
  await folderOf({ "zip=8/x": 'SELECT 2 AS "a b"' }, "", table.location);
  expect((await plan.apply(work)).kind).toBe("stale");
  await table.run("CONVERT TO DELTA t");
  expect(await table.rows("SELECT * FROM t ORDER BY 1")).toEqual([
    [1, "007"],
    [2, "8"],
  ]);
});

test("a conversion refuses files that disagree, other files, and a table's own", async () => {
  const refuses = (folder, reason) =>
    expect(tableAt(folder).run("CONVERT TO DELTA t")).rejects.toThrow(reason);
  await refuses(
    await folderOf({ a: "SELECT 1 AS id", b: "SELECT 'x' AS id" }),
    "id (string), and a file before it has id (int)",
  );
  await refuses(await folderOf({ "p=1/a": "SELECT 1 AS id", z: "SELECT 2 AS id" }), "partitioned by p");
  await refuses(
    await folderOf({ a: "SELECT '2026-03-01'::TIMESTAMP_NS AS n" }),
    "a stores n as timestamp_ns",
  );
  const mixed = await folderOf({ a: "SELECT 1 AS id" });
  writeFileSync(path.join(mixed, "notes.txt"), "Not data.");
  await refuses(mixed, "notes.txt is not a Parquet file");
  await refuses(
    path.join((await newTable("CREATE TABLE t AS SELECT 1 AS id")).location, "data"),
    "belongs to the table",
  );
});
