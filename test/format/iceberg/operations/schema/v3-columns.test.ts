import { describe, expect, it } from "vitest";
import { printJson } from "../../../../../format/base/json";
import { readParquetFooter } from "../../../../../format/codec/parquet/footer";
import { localStorage } from "../../../../../format/storage/local/local";
import { newTable, work } from "../../../../support/tables";
import { COMPACT, versioned } from "../../../../support/v3";

const V3 = versioned(3);
const currentFields = async (table) => {
  const document = await table.metadata();
  return document.schemas.find((schema) => schema["schema-id"] === document["current-schema-id"]);
};
const dataFiles = (table) =>
  table
    .files()
    .filter((file) => file.endsWith(".parquet"))
    .map((file) => `${table.location}/${file}`);

describe("defaults", () => {
  it("fill old rows with the first default and new rows with the latest, through a compaction", async () => {
    const table = await newTable(`CREATE TABLE t (id INT, n INT DEFAULT -1) ${V3};
      INSERT INTO t (id) VALUES (1);
      ALTER TABLE t ADD COLUMN s STRING NOT NULL DEFAULT 'it''s' COMMENT 'new';
      INSERT INTO t (id) VALUES (2);
      ALTER TABLE t ALTER COLUMN s SET DEFAULT 'later';
      ALTER TABLE t ALTER COLUMN n DROP DEFAULT;
      INSERT INTO t (id) VALUES (3)`);
    const rows = [
      [1, -1, "it's"],
      [2, -1, "it's"],
      [3, null, "later"],
    ];
    expect(await table.rows("SELECT * FROM t ORDER BY id")).toEqual(rows);
    await table.run(`${COMPACT}; ALTER TABLE t ALTER COLUMN s DROP DEFAULT`);
    expect(await table.rows("SELECT * FROM t ORDER BY id")).toEqual(rows);
    await expect(table.run("INSERT INTO t (id) VALUES (4)")).rejects.toThrow("s is required");
  });

  it.each([
    ["BOOLEAN DEFAULT TRUE", "true"],
    ["BIGINT DEFAULT 9223372036854775807L", "9223372036854775807"],
    ["DOUBLE DEFAULT 1", "1.0"],
    ["FLOAT DEFAULT -0.1", "-0.1"],
    ["DECIMAL(5, 2) DEFAULT 1.5", '"1.50"'],
    ["TIMESTAMP DEFAULT TIMESTAMP '2026-03-01 09:00:00+09:00'", '"2026-03-01T00:00:00.000000+00:00"'],
    ["TIMESTAMP_NS DEFAULT '2026-03-01 00:00:00.000000001'", '"2026-03-01T00:00:00.000000001"'],
    ["FIXED(2) DEFAULT X'0aFF'", '"0aff"'],
  ])("are stored as the specification spells them: %s", async (definition, json) => {
    const table = await newTable(`CREATE TABLE t (id INT) ${V3}; ALTER TABLE t ADD COLUMN c ${definition}`);
    const [, field] = (await currentFields(table)).fields;
    expect([field["initial-default"], field["write-default"]].map((value) => printJson(value))).toEqual([
      json,
      json,
    ]);
  });

  it.each([
    ["INT DEFAULT 1.5", "cannot hold 1.5"],
    ["INT DEFAULT 2147483648", "cannot hold"],
    ["DOUBLE DEFAULT 'NaN'", "cannot hold"],
    ["DECIMAL(5, 2) DEFAULT 1.005", "cannot hold"],
    ["TIMESTAMP DEFAULT '2026-03-01 00:00:00.0000001'", "cannot hold"],
    ["TIMESTAMP_NTZ DEFAULT '2026-03-01 00:00:00+02:00'", "cannot hold"],
    ["TIMESTAMP_NS DEFAULT '2300-01-01'", "cannot hold"],
    ["BINARY DEFAULT 'ab'", "cannot hold"],
    ["TIMESTAMP DEFAULT now()", "Expected a constant"],
    ["INT NOT NULL DEFAULT NULL", "cannot be NULL"],
    ["INT NOT NULL", "cannot be NOT NULL"],
    ["VARIANT DEFAULT 1", "can only be NULL"],
    ["ARRAY<INT> DEFAULT 1", "can only be NULL"],
    ["STRUCT<u: UNKNOWN NOT NULL>", "always null"],
  ])("refuse %s", async (definition, reason) => {
    const table = await newTable(`CREATE TABLE t (id INT) ${V3}`);
    await expect(table.run(`ALTER TABLE t ADD COLUMN c ${definition}`)).rejects.toThrow(reason);
  });

  it.each([
    "ADD COLUMN n INT DEFAULT 1",
    "ALTER COLUMN d SET DEFAULT '2026-03-01'",
    "ADD COLUMN n VARIANT",
    "ALTER COLUMN d TYPE TIMESTAMP_NTZ",
  ])("below v3, %s offers the upgrade and then itself", async (change) => {
    const table = await newTable(`CREATE TABLE t (d DATE) ${versioned(2)}`);
    const { offer } = await table.plan(`ALTER TABLE t ${change}`).catch((error) => error);
    expect(offer.operations).toHaveLength(2);
    for (const operation of offer.operations) {
      await using plan = await table.service.plan(table.location, operation, work);
      expect((await plan.apply(work)).kind).toBe("committed");
    }
  });

  it("are refused for Delta, and for a new v2 table", async () => {
    const table = await newTable("CREATE TABLE t (id INT) USING delta");
    for (const change of [
      "ADD COLUMN n INT DEFAULT 1",
      "ALTER COLUMN id SET DEFAULT 1",
      "ALTER COLUMN id DROP DEFAULT",
    ])
      await expect(table.run(`ALTER TABLE t ${change}`)).rejects.toThrow("of a Delta table");
    await expect(newTable("CREATE TABLE t (id INT DEFAULT 1) USING delta")).rejects.toThrow(
      "of a Delta table",
    );
    await expect(newTable("CREATE TABLE t (id INT DEFAULT 1) USING iceberg")).rejects.toThrow(
      "needs Iceberg v3",
    );
  });
});

describe("the types of v3", () => {
  it("survive an insert and a compaction, and the columns after them keep their own bounds", async () => {
    const table =
      await newTable(`CREATE TABLE t (v VARIANT, u UNKNOWN, g GEOMETRY, s STRUCT<u: UNKNOWN, g: GEOMETRY('EPSG:3857')>,
        a TIMESTAMP_NS, z TIMESTAMPTZ_NS, id INT) ${V3} PARTITIONED BY (z);
      INSERT INTO t SELECT '{"b": [1, null], "a": "x"}'::JSON::VARIANT, NULL, 'POINT (0.1 2)', {u: NULL, g: 'POINT (3 4)'},
        '1969-12-31 23:59:59.999999999', '2026-03-01 09:00:00.000000001+09', 1;
      INSERT INTO t (id, z) VALUES (2, '2026-03-01 00:00:00.000000001')`);
    const query = "SELECT v, u, st_astext(g), s.u, st_astext(s.g), a, z FROM t ORDER BY id";
    const z = "2026-03-01T00:00:00.000000001Z";
    const rows = [
      [
        { a: "x", b: ["1", null] },
        null,
        "POINT (0.1 2)",
        null,
        "POINT (3 4)",
        "1969-12-31T23:59:59.999999999",
        z,
      ],
      [null, null, null, null, null, null, z],
    ];
    expect(await table.rows(query)).toEqual(rows);
    await table.run(COMPACT);
    expect(await table.rows(query)).toEqual(rows);
    expect(await table.column("SELECT id FROM t WHERE id = 1 AND a < '1970-01-01'")).toEqual([1]);
    for (const file of dataFiles(table)) {
      const { fields } = await readParquetFooter(localStorage, file);
      expect(fields.slice(0, 6).map(({ type }) => type.kind)).toEqual([
        "variant",
        "geometry",
        "struct",
        "timestamp_ns",
        "timestamptz_ns",
        "int",
      ]);
    }
  });

  it.each([
    ["c GEOGRAPHY('OGC:CRS84', karney)", "c (geography(OGC:CRS84, karney))"],
    ["c ARRAY<VARIANT>", "c.element (variant)"],
    ["c VARIANT, f FIXED(2)", "c (variant)"],
    ["c ARRAY<UNKNOWN>", "c (list<unknown>)"],
  ])("can be declared, and refuse rows by name: %s", async (columns, named) => {
    const table = await newTable(`CREATE TABLE t (id INT, ${columns}) ${V3}`);
    await expect(table.run("INSERT INTO t (id) VALUES (1)")).rejects.toThrow(
      `cannot write rows with ${named}`,
    );
  });

  it("refuse a compaction that would turn a JSON null into NULL", async () => {
    const table = await newTable(`CREATE TABLE t (v VARIANT) ${V3};
      INSERT INTO t SELECT variant_bytes_to_variant(unhex('01000000'))`);
    await expect(table.run(COMPACT)).rejects.toThrow("JSON null in v");
  });

  it("are promoted with their values, bounds and defaults", async () => {
    const table =
      await newTable(`CREATE TABLE t (d DATE, u UNKNOWN, w UNKNOWN) ${V3} PARTITIONED BY (month(d));
      INSERT INTO t (d) VALUES ('2026-03-02')`);
    const [dated] = await table.snapshotIds();
    const promotion = "ALTER TABLE t ALTER COLUMN d TYPE TIMESTAMP_NTZ";
    await expect(table.run(promotion)).rejects.toThrow("while the table has data files");
    // Going back leaves the table as another engine's promotion would.
    await table.run(`DELETE FROM t; ALTER TABLE t ADD COLUMN e DATE DEFAULT DATE '2026-01-01';
      ${promotion}; ALTER TABLE t ALTER COLUMN e TYPE TIMESTAMP_NS; CALL system.rollback_to_snapshot('t', ${dated});
      ALTER TABLE t ALTER COLUMN u TYPE STRING; ALTER TABLE t ALTER COLUMN w TYPE ARRAY<INT>;
      INSERT INTO t (d, u, w) VALUES ('2026-03-02 01:00', 'a', [1])`);
    const e = "2026-01-01T00:00:00.000000000";
    expect(await table.rows("SELECT * FROM t WHERE d >= '2026-03-02' ORDER BY d")).toEqual([
      ["2026-03-02T00:00:00.000000", null, null, e],
      ["2026-03-02T01:00:00.000000", "a", [1], e],
    ]);
    expect((await currentFields(table)).fields[2].type["element-id"]).toBe(5);
  });

  it("keep a date whose partition values would change", async () => {
    const table = await newTable(`CREATE TABLE t (d DATE) ${V3} PARTITIONED BY (bucket(4, d));
      ALTER TABLE t DROP PARTITION FIELD bucket(4, d)`);
    await expect(table.run("ALTER TABLE t ALTER COLUMN d TYPE TIMESTAMP_NTZ")).rejects.toThrow(
      "was partitioned by bucket(4, d)",
    );
    await expect(table.run("ALTER TABLE t ALTER COLUMN d TYPE TIMESTAMP")).rejects.toThrow(
      "cannot change from date to timestamptz.",
    );
  });
});

describe("identifier fields", () => {
  const create = () =>
    newTable(`CREATE TABLE t (a INT NOT NULL, k STRUCT<b: STRING NOT NULL> NOT NULL, o INT, f DOUBLE NOT NULL,
      s STRUCT<b: INT NOT NULL>, l ARRAY<INT NOT NULL> NOT NULL) USING iceberg`);

  it("are set, outlive other changes, protect their columns, and are dropped", async () => {
    const table = await create();
    await table.run("ALTER TABLE t SET IDENTIFIER FIELDS a, k.b; ALTER TABLE t RENAME COLUMN a TO id");
    expect((await currentFields(table))["identifier-field-ids"]).toEqual([1, 7]);
    expect((await table.run("ALTER TABLE t SET IDENTIFIER FIELDS k.b, id")).kind).toBe("unchanged");
    await expect(table.run("ALTER TABLE t DROP COLUMN id")).rejects.toThrow("identifies");
    await table.run("ALTER TABLE t DROP IDENTIFIER FIELDS; ALTER TABLE t DROP COLUMN id");
    expect((await currentFields(table))["identifier-field-ids"]).toBeUndefined();
  });

  it.each([
    ["o", "is optional"],
    ["f", "is double"],
    ["k", "is struct"],
    ["s.b", "optional struct s"],
    ["l.element", "inside a list"],
    ["x", "no column x"],
  ])("refuse %s", async (column, reason) => {
    await expect((await create()).run(`ALTER TABLE t SET IDENTIFIER FIELDS ${column}`)).rejects.toThrow(
      reason,
    );
  });
});
