// What Spark and PyIceberg get wrong on data that Spark wrote. The other suites spare them only these cases.
// When a newer engine fails one of these tests, remove the test and the exemptions that rest on it.
import { expect, it } from "vitest";
import { temporaryFolder } from "../../support/tables";
import { where } from "../support/values";
import { createOrders, insertOrders } from "./support/orders";

const [LOW_UUID, HIGH_UUID] = ["1", "f"].map((digit) => `${digit}0000000-1111-4222-8333-444444444444`);

export function limitTests(lake) {
  /** Lakescope only declares the table, since Spark cannot declare every type. Spark writes each row. */
  async function holding(type, clause, ...values) {
    const table = await lake.ours(`CREATE TABLE t (id INT, v ${type}) ${clause}`);
    await table.spark.run(...values.map((value, id) => `INSERT INTO t VALUES (${id}, ${value})`));
    return table;
  }

  it.each([
    ["an infinite float", "FLOAT", "", "float('inf')", where("v", "FLOAT", "=", "Infinity"), [0], []],
    [
      "a double partition beyond the range of floats",
      "DOUBLE",
      "PARTITIONED BY (v)",
      "1e300",
      where("v", "DOUBLE", "=", 1e300),
      [0],
      [],
    ],
    [
      "a uuid partition",
      "UUID",
      "PARTITIONED BY (v)",
      `'${LOW_UUID}'`,
      where("v", "UUID", "=", LOW_UUID),
      [0],
      [],
    ],
    [
      "a required member of a null struct",
      "STRUCT<n: INT NOT NULL>",
      "",
      "NULL",
      where(["v", "n"], "INT", "IS NOT NULL"),
      [],
      [0],
    ],
    [
      "a null list",
      "ARRAY<INT>",
      "",
      "NULL",
      where("v", "ARRAY<INT>", "IS NULL"),
      [0],
      expect.stringMatching(/Cannot explicitly project/),
    ],
  ])("PyIceberg misfilters %s", async (_, type, clause, value, filter, right, wrong) => {
    const table = await holding(type, clause, value);
    expect(await table.column(`SELECT id FROM t WHERE ${filter.sql}`)).toEqual(right);
    expect(await table.pyIceberg("matching_ids", { filters: [filter] })).toEqual([wrong]);
  });

  it("PyIceberg rounds the literal for a float that was widened", async () => {
    const table = await holding("FLOAT", "", "0.1");
    await table.spark.run("ALTER TABLE t ALTER COLUMN v TYPE DOUBLE");
    expect(await table.spark.records("SELECT id FROM t WHERE v > 0.1D")).toEqual([{ id: 0 }]);
    expect(await table.pyIceberg("matching_ids", { filters: [where("v", "DOUBLE", ">", 0.1)] })).toEqual([
      [],
    ]);
  });

  it.each(["ARRAY<STRUCT<n: INT>>", "MAP<INT, STRUCT<n: INT>>"])(
    "PyIceberg reads a null %s as empty",
    async (type) => {
      const table = await holding(type, "", "NULL");
      expect(await table.rows("SELECT * FROM t")).toEqual([[0, null]]);
      expect((await table.pyIceberg("read")).rows).toEqual([[0, []]]);
    },
  );

  it("PyIceberg misfilters a partition column that imported files lack", async () => {
    const folder = temporaryFolder();
    const table = await lake.sparks(
      "CREATE TABLE t (id INT, v STRING) USING iceberg PARTITIONED BY (v)",
      `INSERT OVERWRITE DIRECTORY '${folder}/v=a' USING parquet SELECT 0 AS id`,
      `CALL system.add_files('t', '\`parquet\`.\`${folder}\`')`,
    );
    // The imported file stays where it was, outside the table's location.
    table.allowedRules.push("location-hazard");
    expect(await table.column("SELECT id FROM t WHERE v = 'a'")).toEqual([0]);
    expect(await table.pyIceberg("matching_ids", { filters: [where("v", "STRING", "=", "a")] })).toEqual([
      [],
    ]);
  });

  it("PyIceberg reads neither Avro files nor equality deletes", async () => {
    const table = await lake.sparks(
      createOrders(2, "", { "write.format.default": "avro" }),
      insertOrders(0, 2),
    );
    await expect(table.pyIceberg("read")).rejects.toThrow(/Unsupported file format.*AVRO/);
    await table.java("delete_equal", { columns: ["id"], keys: [{ id: 0 }] });
    await expect(table.pyIceberg("read")).rejects.toThrow(/equality deletes/);
  });

  it.each([
    ["-0 from 0", "DOUBLE", "double('-0.0')", "v = 0", [0], []],
    ["uuids as if signed", "UUID", `'${HIGH_UUID}'`, `v < '${LOW_UUID}'`, [], [0]],
  ])("Spark orders partitions wrongly: %s", async (_, type, value, condition, right, wrong) => {
    const table = await holding(type, "PARTITIONED BY (v)", value);
    const query = `SELECT id FROM t WHERE ${condition}`;
    expect(await table.column(query)).toEqual(right);
    expect((await table.spark.records(query)).map(({ id }) => id)).toEqual(wrong);
  });

  it("Spark finds no uuid in a file that has uuids both below and above 80000000-…", async () => {
    const table = await holding("UUID", "", `'${LOW_UUID}'), (1, '${HIGH_UUID}'`);
    const query = `SELECT id FROM t WHERE v = '${LOW_UUID}'`;
    expect(await table.column("SELECT record_count FROM t.files")).toEqual(["2"]);
    expect(await table.column(query)).toEqual([0]);
    expect(await table.spark.records(query)).toEqual([]);
  });

  it("Spark drops a file's rows when a query leaves out the nested key of an equality delete", async () => {
    const table = await holding("STRUCT<n: INT>", "");
    await table.spark.run("INSERT INTO t VALUES (0, named_struct('n', 1)), (1, named_struct('n', 2))");
    await table.java("delete_equal", { columns: ["v.n"], keys: [{ v: { n: 1 } }] });
    expect(await table.rows("SELECT id FROM t")).toEqual([[1]]);
    expect(await table.spark.records("SELECT * FROM t")).toEqual([{ id: 1, v: { n: 2 } }]);
    expect(await table.spark.records("SELECT id FROM t")).toEqual([]);
  });

  it("Spark fills in a null struct whose member partitions the table", async () => {
    const table = await holding("STRUCT<n: INT>", "PARTITIONED BY (v.n)", "NULL");
    expect(await table.rows("SELECT v FROM t")).toEqual([[null]]);
    expect(await table.spark.records("SELECT v FROM t")).toEqual([{ v: { n: null } }]);
  });

  it("Spark has no time columns and no Brotli", async () => {
    const timed = await lake.ours("CREATE TABLE t (v TIME)");
    await expect(timed.spark.records("SELECT * FROM t")).rejects.toThrow(/does not support time/);
    const create = createOrders(2, "", { "write.parquet.compression-codec": "brotli" });
    await expect(lake.sparks(create, insertOrders(0, 1))).rejects.toThrow(/BrotliCodec/);
  });

  // Its manifests put a length before a fixed value, where Avro has none. The second value still parses, wrongly.
  it.each(["010203", "ffffff"])(
    "Spark writes the fixed partition %s so that only Spark reads it",
    async (hex) => {
      const table = await holding("FIXED(3)", "");
      await table.spark.run("ALTER TABLE t ADD PARTITION FIELD v", `INSERT INTO t VALUES (0, X'${hex}')`);
      table.allowedRules.push(hex === "010203" ? "manifest-unreadable" : "partition-summary-wrong");
      const filter = where("v", "FIXED(3)", "=", hex);
      expect(await table.spark.records("SELECT v FROM t")).toEqual([{ v: hex }]);
      expect(await table.pyIceberg("matching_ids", { filters: [filter] })).not.toEqual([[0]]);
      await expect(table.rows(`SELECT id FROM t WHERE ${filter.sql}`)).rejects.toThrow(/is damaged/);
      await expect(table.plan("INSERT INTO t VALUES (1, X'000000')")).rejects.toThrow("v is of a fixed type");
    },
  );
}
