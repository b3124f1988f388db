import { beforeAll, describe, expect, test } from "vitest";
import { lintMetadata } from "../../../../../format/iceberg/rules";
import { printJson } from "../../../../../format/base/json";
import { newTable, signal } from "../../../../support/tables";

const names = (result) => result.columns.map(({ name }) => name);

async function expectClean(table) {
  expect(lintMetadata(printJson(await table.metadata()))).toEqual([]);
}

describe.each([1, 2])("format version %i", (version) => {
  const properties = `TBLPROPERTIES ('format-version' = '${version}')`;

  test("old files follow renames, drops, moves and widening at every depth", async () => {
    const table = await newTable(`
      CREATE TABLE t (a INT, b STRING, s STRUCT<x: INT, y: STRING>, l ARRAY<STRUCT<p: FLOAT, q: INT>>, m MAP<STRING, STRUCT<v: INT, w: INT>>) ${properties};
      INSERT INTO t VALUES (1, 'old', {'x': 2, 'y': 'why'}, [{'p': 0.5, 'q': 3}, NULL], MAP {'k': {'v': 4, 'w': 5}}), (2, NULL, NULL, NULL, NULL);
      ALTER TABLE t RENAME COLUMN a TO tmp; ALTER TABLE t RENAME COLUMN b TO a; ALTER TABLE t RENAME COLUMN tmp TO b;
      ALTER TABLE t ALTER COLUMN b TYPE BIGINT AFTER a;
      ALTER TABLE t DROP COLUMN s.x; ALTER TABLE t ADD COLUMN s.x STRING FIRST; ALTER TABLE t RENAME COLUMN s.y TO z;
      ALTER TABLE t ALTER COLUMN l.element.p TYPE DOUBLE; ALTER TABLE t ALTER COLUMN l.element.q FIRST; ALTER TABLE t ADD COLUMN l.r DATE;
      ALTER TABLE t DROP COLUMN m.value.v; ALTER TABLE t RENAME COLUMN m.value.w TO v;
      INSERT INTO t (b, s) VALUES (9007199254740993, named_struct('x', 'new'))`);
    const result = await table.query("SELECT * FROM t ORDER BY b");
    expect(names(result)).toEqual(["a", "b", "s", "l", "m"]);
    expect(result.rows).toEqual([
      ["old", "1", { x: null, z: "why" }, [{ q: 3, p: 0.5, r: null }, null], [{ key: "k", value: { v: 5 } }]],
      [null, "2", null, null, null],
      [null, "9007199254740993", { x: "new", z: null }, null, null],
    ]);
    await expectClean(table);
  });

  test("a dropped partition field keeps its place only in v1", async () => {
    const table = await newTable(`
      CREATE TABLE t (id INT, ts TIMESTAMP) PARTITIONED BY (days(ts), bucket(4, id)) ${properties};
      ALTER TABLE t DROP PARTITION FIELD ts_day; ALTER TABLE t ADD PARTITION FIELD day(ts)`);
    const metadata = await table.metadata();
    const spec = metadata["partition-specs"].find(
      (candidate) => candidate["spec-id"] === metadata["default-spec-id"],
    );
    expect(spec.fields.map((field) => `${field["field-id"]} ${field.name} ${field.transform}`)).toEqual(
      version === 1
        ? ["1000 ts_day_1000 void", "1001 id_bucket bucket[4]", "1002 ts_day day"]
        : ["1001 id_bucket bucket[4]", "1000 ts_day day"],
    );
    expect(metadata["partition-spec"]).toEqual(version === 1 ? spec.fields : undefined);
    await expectClean(table);
  });
});

test("a column that is dropped and added again does not get the old values, even with a low counter", async () => {
  const table = await newTable(
    "CREATE TABLE t (id INT, secret STRING); INSERT INTO t VALUES (1, 'x'); ALTER TABLE t DROP COLUMN secret",
  );
  await table.editMetadata((document) => (document["last-column-id"] = 1));
  await table.run("ALTER TABLE t ADD COLUMN secret STRING");
  expect(await table.rows("SELECT * FROM t")).toEqual([[1, null]]);
  await expectClean(table);
});

test("keys that Lakescope does not know survive a commit, digit for digit", async () => {
  const table = await newTable("CREATE TABLE t (id INT)");
  await table.editMetadata((document) => {
    document.future = { big: 2n ** 70n };
    document.schemas[0].hint = "kept";
    document.schemas[0].fields[0].tags = ["pii"];
  });
  await table.run("ALTER TABLE t RENAME COLUMN id TO key; INSERT INTO t VALUES (1)");
  expect(await table.metadata()).toMatchObject({
    future: { big: 2n ** 70n },
    schemas: [{ hint: "kept" }, { hint: "kept", fields: [{ name: "key", tags: ["pii"] }] }],
  });
});

test("the name mapping and per-column properties follow the schema", async () => {
  const table = await newTable(`
    CREATE TABLE t (a INT, b INT) TBLPROPERTIES (
      'schema.name-mapping.default' = '[{"field-id":1,"names":["a"]},{"field-id":2,"names":["b"]}]',
      'write.metadata.metrics.column.a' = 'full', 'write.metadata.metrics.column.b' = 'none');
    ALTER TABLE t RENAME COLUMN a TO c; ALTER TABLE t ADD COLUMN d ARRAY<INT>; ALTER TABLE t DROP COLUMN b`);
  const { "schema.name-mapping.default": mapping, ...others } = (await table.metadata()).properties;
  expect(JSON.parse(mapping)).toEqual([
    { "field-id": 1, names: ["a", "c"] },
    { "field-id": 2, names: ["b"] },
    { "field-id": 3, names: ["d"], fields: [{ "field-id": 4, names: ["element"] }] },
  ]);
  expect(others).toEqual({
    "write.parquet.compression-codec": "zstd",
    "write.metadata.metrics.column.c": "full",
  });
  for (const name of ["a", "b"])
    await expect(table.run(`ALTER TABLE t ADD COLUMN ${name} INT`)).rejects.toThrow("values would move");
});

test("a partition's source can be dropped once no branch or tag has files under it", async () => {
  const table = await newTable(`
    CREATE TABLE t (id INT, region STRING) PARTITIONED BY (region); INSERT INTO t VALUES (1, 'eu');
    ALTER TABLE t CREATE TAG before; ALTER TABLE t DROP PARTITION FIELD region; CALL system.rewrite_data_files('t')`);
  await expect(table.run("ALTER TABLE t DROP COLUMN region")).rejects.toThrow("still partitioned by region");
  await table.run(
    "ALTER TABLE t DROP TAG before; ALTER TABLE t DROP COLUMN region; INSERT INTO t VALUES (2)",
  );
  expect(await table.rows("SELECT * FROM t ORDER BY id")).toEqual([[1], [2]]);
  const [first] = await table.snapshotIds();
  await expect(table.run(`CALL system.rollback_to_snapshot('t', ${first})`)).rejects.toThrow(
    "has since been dropped",
  );
});

test("new files are sorted by the sort order, and say so", async () => {
  const table = await newTable(`
    CREATE TABLE t (a INT, b STRING); ALTER TABLE t WRITE ORDERED BY a DESC NULLS FIRST, truncate(1, b);
    INSERT INTO t VALUES (1, 'bz'), (2, 'x'), (NULL, 'n'), (1, 'az'), (1, 'aa')`);
  expect(await table.column("SELECT b FROM t")).toEqual(["n", "x", "az", "aa", "bz"]);
  expect(await table.column("SELECT sort_order_id FROM t.files")).toEqual([1]);
  await table.run("ALTER TABLE t WRITE UNORDERED");
  expect(await table.metadata()).toMatchObject({
    "default-sort-order-id": 0,
    properties: { "write.distribution-mode": "none" },
  });
});

describe("an illegal change is refused before anything is written", () => {
  let table, files;
  beforeAll(async () => {
    table = await newTable(`
      CREATE TABLE t (id BIGINT NOT NULL, ts TIMESTAMP, price DECIMAL(9, 2), d DOUBLE, s STRUCT<only: INT>, l ARRAY<INT>, m MAP<STRUCT<k: INT>, INT>, key INT NOT NULL)
      PARTITIONED BY (day(ts)); ALTER TABLE t WRITE ORDERED BY price; INSERT INTO t (id, key) VALUES (1, 1); ALTER TABLE t CREATE TAG v1`);
    await table.editMetadata((document) => (document.schemas[0]["identifier-field-ids"] = [8]));
    files = table.files();
  });

  test.each([
    ["ADD COLUMN ID INT", "already a column named id"],
    ["ADD COLUMN n INT NOT NULL", "cannot be NOT NULL"],
    ["ADD COLUMN n VARIANT", "needs Iceberg v3"],
    ["ADD COLUMN n STRUCT<a: INT, A: INT>", "already a column named a"],
    ["ADD COLUMN n DECIMAL(39, 0)", "not a possible type"],
    ["ADD COLUMN id.n INT", "cannot have fields"],
    ["ADD COLUMN m.key.n INT", "map's key"],
    ["ADD COLUMN n INT AFTER nope", "cannot go after nope"],
    ["ADD COLUMN `s.only` INT", "both be known as s.only"],
    ["SET TBLPROPERTIES ('write.metadata.metrics.column.nope' = 'full')", "names no column"],
    ["ADD COLUMN ts_day DATE", "name of a partition field"],
    ["RENAME COLUMN nope TO x", "no column nope"],
    ["RENAME COLUMN id TO TS", "already a column named ts"],
    ["RENAME COLUMN l.element TO x", "part of a collection"],
    ["DROP COLUMN ts", "partitioned by ts"],
    ["DROP COLUMN price", "sorted by price"],
    ["DROP COLUMN key", "identifies the table's rows"],
    ["DROP COLUMN s.only", "only one left"],
    ["ALTER COLUMN id TYPE INT", "cannot change from long to int"],
    ["ALTER COLUMN price TYPE DECIMAL(12, 3)", "cannot change"],
    ["ALTER COLUMN ts TYPE STRING", "cannot change"],
    ["ALTER COLUMN ts SET NOT NULL", "existing rows may hold nulls"],
    ["ALTER COLUMN key DROP NOT NULL", "must stay required"],
    ["ADD PARTITION FIELD day(ts)", "twice"],
    ["ADD PARTITION FIELD day(id)", "not possible on a long"],
    ["ADD PARTITION FIELD bucket(4, d)", "not possible on a double"],
    ["ADD PARTITION FIELD bucket(0, id)", "out of range"],
    ["ADD PARTITION FIELD l.element", "inside a list"],
    ["ADD PARTITION FIELD bucket(4, id) AS price", 'cannot be named "price"'],
    ["SET PARTITION SPEC (year(ts), hour(ts))", "divide the same column by time"],
    ["DROP PARTITION FIELD month(ts)", "not partitioned by month(ts)"],
    ["WRITE ORDERED BY s", "cannot be partitioned or sorted"],
    ["SET TBLPROPERTIES ('format-version' = '1')", "cannot be lowered"],
    ["SET TBLPROPERTIES ('write.target-file-size-bytes' = 'big')", "write.target-file-size-bytes"],
    ["UNSET TBLPROPERTIES ('nope')", "no property nope"],
    ["CREATE TAG v1", "already a tag named v1"],
    ["CREATE OR REPLACE BRANCH v1", "already a tag named v1"],
    ["CREATE BRANCH b AS OF VERSION 1", "no snapshot 1"],
    ["DROP BRANCH main", "cannot be dropped"],
    ["DROP BRANCH v1", "is a tag"],
  ])("%s", async (clause, reason) => {
    await expect(table.plan(`ALTER TABLE t ${clause}`)).rejects.toMatchObject({
      message: expect.stringContaining(reason),
      remedy: expect.stringMatching(/\.$/),
    });
    expect(table.files()).toEqual(files);
  });

  test("and pickers are not offered it", async () => {
    const choices = new Map(
      (await table.open()).choices().columns.map((column) => [column.path.join("."), column]),
    );
    expect([...choices].filter(([, { canDrop }]) => canDrop).map(([name]) => name)).toEqual([
      "id",
      "d",
      "s",
      "l",
      "m",
    ]);
    expect([...choices].filter(([, { canMakeOptional }]) => canMakeOptional).map(([name]) => name)).toEqual([
      "id",
    ]);
    expect(choices.get("d").transforms).toEqual(["identity"]);
    expect(choices.get("m.key.k").widerTypes).toEqual([]);
  });

  test.each([
    "ALTER COLUMN id TYPE BIGINT",
    "SET PARTITION SPEC (day(ts))",
    "CREATE TAG IF NOT EXISTS v1",
    "DROP COLUMN IF EXISTS nope",
  ])("%s commits nothing, as the table is already so", async (clause) => {
    expect((await table.run(`ALTER TABLE t ${clause}`)).kind).toBe("unchanged");
    expect(table.files()).toEqual(files);
  });
});

test("a preview shows the metadata that the commit then writes", async () => {
  const table = await newTable("CREATE TABLE t (a INT)");
  const files = table.files();
  await using plan = await table.plan("ALTER TABLE t ADD COLUMN b STRING COMMENT 'new'");
  expect(table.files()).toEqual(files);
  await plan.apply({ signal, report() {} });
  expect({ ...JSON.parse(plan.preview.diff.after), "last-updated-ms": 0 }).toEqual({
    ...(await table.metadata()),
    "last-updated-ms": 0,
  });
  expect(JSON.parse(plan.preview.diff.before).schemas).toHaveLength(1);
});
