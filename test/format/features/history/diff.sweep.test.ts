import { rmSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { localStorage } from "../../../../format/storage/local/local";
import { commit, countsOf, diff, headOf, rowTexts } from "../../../support/changes";
import { KINDS } from "../../../support/kinds";
import { newTable, tableAt } from "../../../support/tables";

const kindNamed = (name) => KINDS.find((kind) => kind.name === name);
const SOME = ["Iceberg v2 copy-on-write", "Iceberg v2 merge-on-read", "Iceberg v3 merge-on-read"]
  .concat("Delta copy-on-write", "Delta merge-on-read")
  .map(kindNamed);
const MAPPED = [
  ["delta.columnMapping.mode", "name"],
  ["delta.enableTypeWidening", true],
];
const BOTH = [
  { format: "iceberg", create: (columns, rest = "") => `CREATE TABLE t ${columns} ${rest}` },
  {
    format: "delta",
    create: (columns, rest) => kindNamed("Delta copy-on-write").create(columns, rest, MAPPED),
  },
];

describe.each(SOME)("$name", (kind) => {
  test("cancels copied rows, counts duplicates, pairs by a key, and reads only the files that differ", async () => {
    const table = await newTable(
      `${kind.create("(id INT, name STRING)")}; INSERT INTO t VALUES (100, 'far')`,
    );
    const far = table.files().filter((name) => name.endsWith(".parquet"));
    const loaded = await commit(
      table,
      "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (2, 'b'), (3, NULL), (4, 'd')",
    );
    const updated = await commit(
      table,
      "UPDATE t SET name = CASE id WHEN 3 THEN 'c' ELSE name END WHERE id IN (3, 4)",
    );
    const deleted = await commit(table, "DELETE FROM t WHERE id = 2");

    const opened = [];
    const watched = tableAt(
      table.location,
      new Proxy(localStorage, {
        get: (target, name) =>
          typeof target[name] !== "function"
            ? target[name]
            : (location, ...rest) => (opened.push(String(location)), target[name](location, ...rest)),
      }),
    );
    expect(rowTexts(await diff(watched, updated, { key: [] }))).toEqual(["-3 null", "+3 c"]);
    expect(opened.filter((location) => location.endsWith(".parquet"))).not.toEqual([]);
    expect(opened.filter((location) => far.some((name) => location.endsWith(name)))).toEqual([]);

    expect(rowTexts(await diff(table, updated, { key: ["id"] }))).toEqual(["~3 null>c"]);
    expect(rowTexts(await diff(table, deleted))).toEqual(["-2 b", "-2 b"]);
    expect(rowTexts(await diff(table, [deleted, loaded], { key: ["ID"] }))).toEqual([
      "~3 c>null",
      "+2 b",
      "+2 b",
    ]);
    expect(rowTexts(await diff(table, [loaded, deleted], { where: "name = 'c'", key: ["id"] }))).toEqual([
      "~3 null>c",
    ]);
    expect(rowTexts(await diff(table, [loaded, deleted], { where: "name = 'c'", key: [] }))).toEqual([
      "+3 c",
    ]);
    const cut = await diff(table, loaded, { limit: 2 });
    expect([cut.inserted, rowTexts(cut)]).toEqual([5, ["+1 a", "+2 b"]]);
  });
});

describe.each(BOTH)("$format", ({ format, create }) => {
  test("aligns columns across renames, drops and widening, and tells how the definition changed", async () => {
    const table = await newTable(
      create("(id INT, gone STRING, place STRUCT<city: STRING>, part INT)", "PARTITIONED BY (part)"),
    );
    const first = await commit(table, "INSERT INTO t VALUES (1, 'x', {city: 'Oslo'}, 7), (2, 'y', NULL, 7)");
    const last = await commit(
      table,
      `ALTER TABLE t RENAME COLUMN place.city TO town; ALTER TABLE t DROP COLUMN gone; ALTER TABLE t ADD COLUMN gone INT;
       ALTER TABLE t RENAME COLUMN part TO shard; ALTER TABLE t ALTER COLUMN id TYPE BIGINT;
       ALTER TABLE t SET TBLPROPERTIES ('owner.team' = 'sales'); UPDATE t SET gone = 5 WHERE id = 1`,
    );
    const found = await diff(table, [first, last], { key: ["id"] });
    expect(rowTexts(found)).toEqual(['~1 {"town":"Oslo"} 7 null>5']);
    expect(found.definition).toEqual(
      expect.arrayContaining([
        { subject: "column", name: "id", before: "id int", after: "id long" },
        { subject: "column", name: "place.town", before: "city string", after: "town string" },
        { subject: "column", name: "gone", before: "gone string" },
        { subject: "column", name: "gone", after: "gone int" },
        { subject: "property", name: "owner.team", after: "sales" },
      ]),
    );
    expect(found.files).toMatchObject({ added: { dataFiles: 1 }, removed: { dataFiles: 1 }, read: 2 });
    expect(rowTexts(await diff(table, [last, first], { key: ["place.town"] }))).toEqual([
      '~1 {"town":"Oslo"} 7 5>null',
    ]);
  });

  test("tells apart what SQL takes for equal, and takes NaN for itself", async () => {
    const table = await newTable(
      create("(id INT, x DOUBLE, xs ARRAY<DOUBLE>, s STRUCT<a: INT>, m MAP<STRING, INT>)"),
    );
    await table.run(
      `INSERT INTO t SELECT i, CASE i WHEN 0 THEN 'NaN'::DOUBLE ELSE 0 END, [0::DOUBLE, 'NaN'::DOUBLE], NULL, MAP {'k': 1} FROM range(5) r(i)`,
    );
    for (const [id, assignment] of [
      "x = '-0.0'::DOUBLE",
      "xs = ['-0.0'::DOUBLE, 'NaN'::DOUBLE]",
      "s = {a: NULL}",
      "m = MAP {'k': NULL}",
    ].entries()) {
      const found = await diff(
        table,
        await commit(table, `UPDATE t SET ${assignment} WHERE id = ${id + 1}`),
        { key: ["id"] },
      );
      expect(
        found.rows.map(({ cells, changed }) => [cells[0], changed]),
        assignment,
      ).toEqual([[id + 1, [id + 1]]]);
    }
  });

  test("says what is wrong with a key, a condition or a version", async () => {
    const table = await newTable(`${create("(id INT, tags ARRAY<STRING>)")}; INSERT INTO t VALUES (1, [])`);
    const head = await headOf(table);
    await expect(diff(table, head, { key: ["idd"] })).rejects.toThrow(/idd/);
    await expect(diff(table, head, { key: ["tags.element"] })).rejects.toThrow(/cannot be a key/);
    await expect(diff(table, head, { where: "id" })).rejects.toThrow(/not true or false/);
    await expect(diff(table, 99)).rejects.toThrow(format === "delta" ? /no version 99/ : /no snapshot 99/);
  });
});

describe("iceberg alone", () => {
  test("equality deletes are paired by the identifier fields, and an unchanged upserted row cancels", async () => {
    const table = await newTable(
      "CREATE TABLE t (id INT NOT NULL, name STRING); ALTER TABLE t SET IDENTIFIER FIELDS id; INSERT INTO t VALUES (1, 'a'), (2, 'b')",
    );
    const first = await commit(table, "UPSERT INTO t VALUES (1, 'a'), (2, 'B'), (3, 'c')");
    const second = await commit(table, "UPSERT INTO t VALUES (2, 'BB')");
    expect(rowTexts(await diff(table, first))).toEqual(["~2 b>B", "+3 c"]);
    expect(rowTexts(await diff(table, second, { key: [] }))).toEqual(["-2 B", "+2 BB"]);
  });

  test("variants and geometries are compared", async () => {
    const table = await newTable(
      `CREATE TABLE t (id INT, v VARIANT, g GEOMETRY) TBLPROPERTIES ('format-version' = '3');
       INSERT INTO t SELECT i, 1::VARIANT, 'POINT (1 2)'::GEOMETRY FROM range(3) r(i)`,
    );
    for (const assignment of [
      "v = '1'::VARIANT WHERE id = 1",
      "v = {'on': '2026-03-01'}::VARIANT WHERE id = 0",
      "v = {'on': DATE '2026-03-01'}::VARIANT WHERE id = 0",
      "g = 'POINT (1 2.0000000000000004)'::GEOMETRY WHERE id = 2",
    ])
      expect(
        countsOf(await diff(table, await commit(table, `UPDATE t SET ${assignment}`), { key: ["id"] })),
      ).toEqual({
        inserted: 0,
        updated: 1,
        deleted: 0,
      });
  });

  test("after expiry an append is still known, and another commit says that it is not", async () => {
    const expire = `CALL system.expire_snapshots('t', TIMESTAMP '2999-01-01 00:00:00')`;
    const table = await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
    const append = await commit(table, `INSERT INTO t VALUES (2), (3); ${expire}`);
    expect(rowTexts(await diff(table, append))).toEqual(["+2", "+3"]);
    await expect(diff(table, await commit(table, `DELETE FROM t WHERE id = 2; ${expire}`))).rejects.toThrow(
      /has expired/,
    );
  });

  test("without the metadata file of the time, the partitioning comes from the manifests", async () => {
    const table = await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
    const last = await commit(table, "ALTER TABLE t ADD PARTITION FIELD id; INSERT INTO t VALUES (2)");
    const partitioning = { subject: "setting", name: "partitioning", before: "unpartitioned", after: "id" };
    expect(await diff(table, last)).toMatchObject({ definition: [partitioning], warnings: [] });
    rmSync(path.join(table.location, "metadata/v2.metadata.json"));
    expect(await diff(table, last)).toMatchObject({
      definition: [partitioning],
      warnings: [/no longer on record/].map((text) => expect.stringMatching(text)),
    });
  });
});

test("a Delta table's rows survive new partitioning and column mapping, and a vacuumed version says so", async () => {
  const table = await newTable(
    `CREATE TABLE t (id INT, city STRING) USING delta PARTITIONED BY (city) TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 0 hours');
     INSERT INTO t VALUES (1, 'Oslo'), (2, NULL)`,
  );
  const last = await commit(
    table,
    `REPLACE TABLE t PARTITIONED BY (id) AS SELECT * FROM t; ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
     ALTER TABLE t RENAME COLUMN city TO town`,
  );
  const found = await diff(table, [1, last]);
  expect(found).toMatchObject({ rows: [], files: { read: 4 } });
  expect(found.definition).toContainEqual({
    subject: "setting",
    name: "partitioning",
    before: "city",
    after: "id",
  });
  expect(await diff(table, 0)).toMatchObject({ from: undefined, to: "0", rows: [] });
  await table.run("VACUUM t");
  await expect(diff(table, [1, last])).rejects.toThrow(/vacuumed/);
});
