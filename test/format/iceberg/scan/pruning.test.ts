import { rmSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { openSession } from "../../../../format/engine/session/session";
import { metadataFrom } from "../../../../format/iceberg/metadata/metadata";
import { prunerFor } from "../../../../format/iceberg/scan/pruning";
import { localStorage } from "../../../../format/storage/local/local";
import { newTable, signal, tableAt } from "../../../support/tables";

let table;

beforeAll(async () => {
  const load = (from) =>
    `INSERT INTO t SELECT range, TIMESTAMP '2026-03-01' + to_hours(range), 'n' || range FROM range(${from}, ${from + 48})`;
  table = await newTable(`
    CREATE TABLE t (id BIGINT, ts TIMESTAMP, name STRING) PARTITIONED BY (day(ts)) TBLPROPERTIES ('write.metadata.metrics.column.ts' = 'none');
    ${load(0)}; ${load(48)};
    ALTER TABLE t REPLACE PARTITION FIELD day(ts) WITH bucket(4, name);
    ${load(96)}`);
});

test.each([
  ["", 144, 8],
  // The files of the later spec have no bounds on ts, so they stay.
  ["ts >= '2026-03-02' AND ts < '2026-03-03'", 24, 5],
  ["ts < DATE '2026-03-01'", 0, 4],
  ["id BETWEEN 30 AND 40", 11, 1],
  ["id >= 96 AND name = 'n100'", 1, 1],
  ["id IN (0, 50) OR id IS NULL", 2, 2],
  ["NOT (id >= 24)", 24, 1],
  ["id + 0 = 5", 1, 8],
])("the filter [%s] finds %i rows in %i files", async (filter, rows, filesRead) => {
  expect(await table.service.rowCount({ table: table.location, filter }, signal)).toEqual({
    rows,
    filesRead,
    filesTotal: 8,
  });
});

test("a manifest whose partition range cannot match is not opened", async () => {
  const read = [];
  const watched = tableAt(table.location, {
    ...localStorage,
    read: (location) => (read.push(location), localStorage.read(location)),
  });
  expect(await watched.value("SELECT count(*) FROM t WHERE ts >= '2026-03-04' AND ts < '2026-03-05'")).toBe(
    "24",
  );
  expect(read.filter((location) => /-m\d+\.avro$/.test(location))).toHaveLength(2);
});

test("a query does not need the files that its filter rules out, and says which file it misses", async () => {
  const copy = await newTable("CREATE TABLE t (id INT) PARTITIONED BY (id); INSERT INTO t VALUES (1), (2)");
  const gone = copy.files().find((file) => file.includes("id=1"));
  rmSync(path.join(copy.location, gone));
  expect(await copy.rows("SELECT * FROM t AS x WHERE x.id = 2")).toEqual([[2]]);
  await expect(copy.rows("SELECT * FROM t")).rejects.toMatchObject({
    code: "not-found",
    message: expect.stringContaining(gone),
  });
});

test.each([
  [
    "two uses with different filters",
    "SELECT (SELECT count(*) FROM t WHERE id < 10) + (SELECT count(*) FROM t WHERE id >= 140)",
    "14",
  ],
  [
    "one use with no filter",
    "SELECT count(*) FROM t WHERE id < (SELECT count(*) FROM t) AND id < 1000 AND id > 100",
    "43",
  ],
  [
    "a WITH clause that takes the table's name",
    "WITH t AS (SELECT id + 100 AS id FROM t) SELECT count(*) FROM t WHERE id = 100",
    "1",
  ],
  ["renamed columns", "SELECT count(*) FROM t AS x(name, ts, id) WHERE id = 'n3' AND name = 3", "1"],
  ["an outer join", "SELECT count(*) FROM range(200) LEFT JOIN t ON t.id = range WHERE t.id IS NULL", "56"],
])("pushdown respects %s", async (_, query, expected) => {
  expect(await table.value(query)).toBe(expected);
});

test("a number too low to truncate is refused, and found where another writer's overflow put it", async () => {
  const low = await newTable("CREATE TABLE t (id INT) PARTITIONED BY (truncate(10, id))");
  await expect(low.run("INSERT INTO t VALUES (-2147483648)")).rejects.toThrow(
    "-2147483648 is too low for truncate[10]",
  );

  const metadata = metadataFrom(await low.metadata());
  const pruner = prunerFor(metadata, metadata.schema.fields, { op: "<", fieldId: 1, value: 0 });
  expect(
    [2147483646, 2147483640, -10].map((value) => pruner.keepsPartition({ specId: 0, partition: [value] })),
  ).toEqual([true, false, true]);
});

test("in a file without field ids, an identity partition's value comes before the name mapping", async () => {
  const imported = await newTable(
    "CREATE TABLE t (id INT, region STRING) PARTITIONED BY (region); INSERT INTO t VALUES (1, 'eu')",
  );
  await using session = await openSession(signal);
  await session.run(
    `COPY (SELECT 1 AS id, NULL::VARCHAR AS region) TO '${path.join(imported.location, imported.files()[0])}'`,
  );
  expect(await imported.rows("SELECT * FROM t")).toEqual([[1, "eu"]]);
});
