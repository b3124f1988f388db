// Format version 3: row lineage, upgrades, defaults and the new types.
import { expect, it } from "vitest";
import { upgradeTo, versioned } from "../../support/v3";
import { COMPACT_ALL, expectRows } from "./support/agreement";
import { ORDER_FILTERS, createOrders, insertOrders, orders } from "./support/orders";

const LINEAGE = "SELECT id, _row_id, _last_updated_sequence_number AS updated FROM t ORDER BY id";
const MERGE_ON_READ = { "write.delete.mode": "merge-on-read", "write.update.mode": "merge-on-read" };

/** The lineage of every row, which both engines must read alike, and in which no id may repeat. */
export async function agreedLineage(table) {
  const ours = await table.records(LINEAGE);
  expect(await table.spark.records(LINEAGE)).toEqual(ours);
  expect(new Set(ours.flatMap((row) => row._row_id ?? [])).size).toBe(ours.length);
  return ours;
}

export function v3Tests(lake) {
  it("keeps row lineage while each engine writes after the other", async () => {
    const table = await lake.ours(createOrders(3, "region", MERGE_ON_READ), insertOrders(0, 9));
    const first = await agreedLineage(table);
    await table.spark.run(
      insertOrders(9, 12),
      "DELETE FROM t WHERE id = 0",
      "UPDATE t SET amount = amount WHERE id = 1",
    );
    await table.run(insertOrders(12, 14));
    const before = await agreedLineage(table);
    expect(before.slice(0, 8)).toEqual([{ ...first[1], updated: "4" }, ...first.slice(2)]);
    expect(await table.column("SELECT file_format FROM t.delete_files")).toEqual(["PUFFIN", "PUFFIN"]);

    // The vector of the other partition is carried into a new manifest.
    await table.run(COMPACT_ALL.replace("options", "where => 'id = 3 AND region = ''north east''', options"));
    expect(await table.column("SELECT file_format FROM t.delete_files")).toEqual(["PUFFIN"]);
    expect(await agreedLineage(table)).toEqual(before);
    await table.run(`ALTER TABLE t DROP PARTITION FIELD region; ${COMPACT_ALL}`);
    expect(await table.rows("SELECT * FROM t.delete_files")).toEqual([]);
    await expectRows(table, orders(1, 14), { filters: ORDER_FILTERS });
    await table.spark.run(insertOrders(14, 15), COMPACT_ALL);
    expect((await agreedLineage(table)).slice(0, -1)).toEqual(before);
  });

  it.each([
    [1, 2],
    [1, 3],
    [2, 3],
  ])("upgrades Spark's v%i table to v%i", async (from, to) => {
    const table = await lake.sparks(createOrders(from, "region"), insertOrders(0, 4));
    await table.run(`${upgradeTo(to)}; ${insertOrders(4, 6)}`);
    await table.spark.run(insertOrders(6, 7));
    await expectRows(table, orders(0, 7));
    if (to === 3) await agreedLineage(table);
  });

  it("gives every reader the defaults of added columns", async () => {
    const defaults = {
      a: ["BIGINT NOT NULL DEFAULT -9007199254740993", "-9007199254740993"],
      b: ["STRING DEFAULT 'it''s'", "it's"],
      c: ["DOUBLE DEFAULT 1", 1],
      d: ["DECIMAL(5, 2) DEFAULT 1.5", "1.50"],
      e: ["DATE DEFAULT DATE '1969-12-31'", "1969-12-31"],
      f: ["TIMESTAMP DEFAULT '2026-03-01 09:00:00+09:00'", "2026-03-01T00:00:00.000000Z"],
      g: ["BOOLEAN DEFAULT TRUE", true],
      h: ["BINARY DEFAULT X'0AFF'", "0aff"],
    };
    const table = await lake.ours(
      `CREATE TABLE t (id INT) ${versioned(3)}; INSERT INTO t VALUES (1)`,
      `ALTER TABLE t ADD COLUMNS (${Object.entries(defaults).map(([name, [sql]]) => `${name} ${sql}`)})`,
      "ALTER TABLE t ALTER COLUMN b SET DEFAULT 'later'; INSERT INTO t (id) VALUES (2)",
    );
    await table.spark.run("INSERT INTO t (id) VALUES (3)");
    const row = Object.fromEntries(Object.entries(defaults).map(([name, [, cell]]) => [name, cell]));
    await expectRows(
      table,
      [1, 2, 3].map((id) => ({ id, ...row, b: id === 1 ? row.b : "later" })),
    );
  });

  it("does not take a JSON null inside a struct for NULL", async () => {
    const table = await lake.ours(`CREATE TABLE t (s STRUCT<v: VARIANT>, l ARRAY<VARIANT>) ${versioned(3)}`);
    await table.spark.run(
      "INSERT INTO t VALUES (named_struct('v', parse_json('null')), array(parse_json('1'), NULL))",
    );
    await expect(table.rows("SELECT is_variant_null(s.v) FROM t")).rejects.toThrow("JSON null in s");
    expect(await table.rows("SELECT is_variant_null(l[1]), l[2] IS NULL FROM t")).toEqual([[false, true]]);
  });

  it("writes variants whose keys Spark finds, and compacts Spark's", async () => {
    // Spark looks a key up by bisection only in an object this large.
    const wide = JSON.stringify(Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`k${99 - n}`, n])));
    const table = await lake.ours(
      `CREATE TABLE t (id INT, v VARIANT, u UNKNOWN) ${versioned(3)}`,
      `INSERT INTO t (id, v) SELECT 1, '${wide}'::JSON::VARIANT; INSERT INTO t (id) VALUES (2)`,
    );
    await table.spark.run(
      `INSERT INTO t VALUES (3, parse_json('{"a": [1.50, null, {}], "A": 12345678901234567890.5}'), NULL)`,
    );
    const query = `SELECT id, to_json(v) AS json, schema_of_variant(v) AS type, variant_get(v, '$.k98', 'int') AS found,
      u IS NULL AS unknown FROM t ORDER BY id`;
    const before = await table.spark.records(query);
    expect(before.map(({ json }) => json && Object.keys(JSON.parse(json)).length)).toEqual([40, null, 2]);
    expect(before[0]).toMatchObject({ found: 1, unknown: true });
    await table.run(COMPACT_ALL);
    expect(await table.spark.records(query)).toEqual(before);
    await expect(table.pyIceberg("read")).rejects.toThrow(/variant/);

    await table.spark.run("INSERT INTO t VALUES (4, parse_json('null'), NULL)");
    await expect(table.run(COMPACT_ALL)).rejects.toThrow("JSON null in v");

    await table.spark.run(
      `INSERT INTO t VALUES (5, parse_json('{"p":1.50,"n":null,"o":{"b":[1e3]}}'), NULL)`,
    );
    const paths = `SELECT id, v:p::string AS p, v:n IS NULL AS absent, v:o::string AS o FROM t WHERE v:p::int = 1`;
    expect(await table.spark.records(paths)).toEqual([
      { id: 5, p: "1.5", absent: false, o: '{"b":[1000.0]}' },
    ]);
    expect(await table.rows(paths)).toEqual([[5, "1.5", false, '{"b":[1000.0]}']]);
  });

  it("writes nanoseconds that Java and PyIceberg read", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT, a TIMESTAMP_NS, z TIMESTAMPTZ_NS) ${versioned(3)} PARTITIONED BY (hour(z))`,
      "INSERT INTO t VALUES (1, '1969-12-31 23:59:59.999999999', '2026-03-01 09:00:00.000000001+09')",
      COMPACT_ALL,
    );
    const [a, z] = ["1969-12-31T23:59:59.999999999", "2026-03-01T00:00:00.000000001Z"];
    await expect(table.spark.records("SELECT id FROM t")).rejects.toThrow(/timestamp_ns/i);
    await expectRows(table, [{ id: 1, a, z }], { except: ["Spark"] });

    await table.run(`ALTER TABLE t ADD PARTITION FIELD a; ${COMPACT_ALL}`);
    // Java takes an identity partition's value from the manifest, and leaves it as a count of nanoseconds.
    expect(await table.java("java_text")).toEqual([`Record(1, -1, ${z})`]);
    await expect(table.pyIceberg("read")).rejects.toThrow("timestamp-nanos");
  });

  it("writes geometry under Parquet's own label", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT, g GEOMETRY, h GEOMETRY('EPSG:3857')) ${versioned(3)}`,
      "INSERT INTO t VALUES (1, 'POINT (1 2)', 'POINT (1 2)')",
      COMPACT_ALL,
    );
    expect(await table.java("java_text")).toEqual([expect.stringMatching(/^Record\(1(, .*lim=21.*){2}\)$/)]);
    await expect(table.spark.records("SELECT st_asbinary(g) FROM t")).rejects.toThrow("GEOSPATIAL_DISABLED");
    await expect(table.pyIceberg("read")).rejects.toThrow("Could not parse geometry(EPSG:3857)");
    try {
      await table.spark.run("SET spark.sql.geospatial.enabled = true");
      const wkb = "0101000000000000000000f03f0000000000000040";
      expect(
        await table.spark.records(
          "SELECT st_asbinary(g) AS g, st_asbinary(h) AS h, st_srid(h) AS srid FROM t",
        ),
      ).toEqual([{ g: wkb, h: wkb, srid: 3857 }]);
    } finally {
      await table.spark.run("RESET spark.sql.geospatial.enabled");
    }
  });

  it("promotes a date only in an empty table, since Spark misses the rows of older files", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT, d DATE, u UNKNOWN) ${versioned(3)}`,
      "INSERT INTO t VALUES (1, '2026-03-01', NULL); ALTER TABLE t ALTER COLUMN u TYPE INT",
    );
    await expectRows(table, [{ id: 1, d: "2026-03-01", u: null }]);
    const promotion = "ALTER TABLE t ALTER COLUMN d TYPE TIMESTAMP_NTZ";
    await expect(table.run(promotion)).rejects.toThrow("would miss their rows");
    const [dated] = await table.snapshotIds();
    await table.run(`DELETE FROM t; ${promotion}; CALL system.rollback_to_snapshot('t', ${dated})`);
    const filtered = () => table.spark.records("SELECT id FROM t WHERE d > '2026-01-01'");
    expect(await filtered()).toEqual([]);
    await table.run(COMPACT_ALL);
    expect(await filtered()).toEqual([{ id: 1 }]);
    await expectRows(table, [{ id: 1, d: "2026-03-01T00:00:00.000000", u: null }]);
  });
}
