// Data files that other engines wrote: every type, Avro, and files from before the table existed.
import { expect, it } from "vitest";
import { temporaryFolder } from "../../support/tables";
import {
  ICEBERG_PRIMITIVES,
  NESTED,
  PRIMITIVES,
  REQUIRED,
  pick,
  sampleFilters,
  sampleTable,
} from "../support/samples";
import { ADOPTED, IMPORTED, hiveFolder, importsInto } from "../support/transfer";
import { definitions, insertInto, where } from "../support/values";
import { COMPACT_ALL, expectRows, expectSameInspection, sparing } from "./support/agreement";
import { ORDER_FILTERS, createOrders, insertOrders, orders } from "./support/orders";

const OTHERS = ["Spark", "PyIceberg"];
const SHORT_LABELS = ["STRING", ["", "a b%20c=d/e+", "null", "서울"]];

export function foreignTests(lake) {
  it.each([
    ["Parquet", "'write.format.default' = 'parquet'"],
    ...["gzip", "snappy", "zstd", "uncompressed"].map((codec) => [
      `Avro with ${codec}`,
      `'write.format.default' = 'avro', 'write.avro.compression-codec' = '${codec}'`,
    ]),
  ])("reads, evolves and compacts every type in Spark's %s", async (format, properties) => {
    const { columns, rows } = sampleTable({
      ...PRIMITIVES,
      ...pick(ICEBERG_PRIMITIVES, "code", "token"),
      ...NESTED,
    });
    // Spark can write fixed and uuid columns, but it cannot declare them.
    const table = await lake.ours(
      `CREATE TABLE t (${definitions(columns)}) TBLPROPERTIES (${properties}, 'write.delete.mode' = 'merge-on-read')`,
    );
    await table.spark.run(insertInto(columns, rows), "DELETE FROM t WHERE id = 1");
    expect(await table.column("SELECT DISTINCT file_format FROM t.files")).toEqual([
      format.split(" ")[0].toUpperCase(),
    ]);
    const kept = rows.filter(({ id }) => id !== 1);
    await expectRows(table, kept, { except: ["PyIceberg"] });

    await table.run(
      `ALTER TABLE t ADD COLUMN point.z INT; ALTER TABLE t ALTER COLUMN small TYPE BIGINT; ALTER TABLE t DROP COLUMN flag; ${COMPACT_ALL}`,
    );
    const evolved = kept.map((row) => ({
      ...row,
      flag: undefined,
      small: row.small === null ? null : String(row.small),
      point: row.point && { ...row.point, z: null },
    }));
    await expectRows(table, evolved, { ofStructs: ["points"], step: "after compaction" });
  });

  it("prunes and compacts Spark's identity partitions of every type", async () => {
    const { columns, rows } = sampleTable({
      ...PRIMITIVES,
      label: SHORT_LABELS,
      bytes: ["BINARY", ["", "00", "80", "ff00"]],
    });
    const table = await lake.sparks(
      `CREATE TABLE t (${definitions(columns)}) USING iceberg PARTITIONED BY (${Object.keys(PRIMITIVES)})`,
      insertInto(columns, rows),
    );
    await expectRows(table, rows, { filters: sampleFilters(PRIMITIVES, 0), except: OTHERS });
    for (const name of ["files", "partitions"]) await expectSameInspection(table, name);
    await table.run(`${insertInto(columns, rows)}; ${COMPACT_ALL}`);
    await expectRows(table, [...rows, ...rows], { step: "after compaction" });
    expect(await table.spark.records("SELECT DISTINCT record_count, file_count FROM t.partitions")).toEqual([
      { record_count: "2", file_count: 1 },
    ]);
  });

  it("reads, evolves and compacts files that add_files brought in without field ids", async () => {
    const folder = temporaryFolder();
    const table = await lake.sparks(
      "CREATE TABLE t (id INT, seen TIMESTAMP, home STRUCT<city: STRING>, tags ARRAY<STRUCT<n: INT>>, region STRING) USING iceberg PARTITIONED BY (region)",
      ...[
        [1, "north"],
        [2, "south"],
      ].map(
        ([id, region]) =>
          `INSERT OVERWRITE DIRECTORY '${folder}/region=${region}' USING parquet SELECT ${id} AS id,
         TIMESTAMP '1969-12-31 23:59:59.99999${id}' AS seen, named_struct('city', 'c${id}') AS home, array(named_struct('n', ${id})) AS tags`,
      ),
      `CALL system.add_files('t', '\`parquet\`.\`${folder}\`')`,
    );
    // The imported files stay where they were, outside the table's location.
    table.allowedRules.push("location-hazard");
    const rows = [
      [1, "north"],
      [2, "south"],
    ].map(([id, region]) => ({
      id,
      seen: `1969-12-31T23:59:59.99999${id}Z`,
      home: { city: `c${id}` },
      tags: [{ n: id }],
      region,
    }));
    const filters = [
      ...sparing("PyIceberg", [where("region", "STRING", "=", "south")]),
      where("id", "INT", "<", 2),
    ];
    await expectRows(table, rows, { filters });

    await table.run(
      "ALTER TABLE t RENAME COLUMN home.city TO town; ALTER TABLE t RENAME COLUMN seen TO met; ALTER TABLE t ADD COLUMN note STRING",
    );
    const evolved = rows.map(({ id, seen, home, tags, region }) => ({
      id,
      met: seen,
      home: { town: home.city },
      tags,
      region,
      note: null,
    }));
    await expectRows(table, evolved, { filters, step: "after renaming" });
    await table.run(COMPACT_ALL);
    await expectRows(table, evolved, { filters, step: "after compaction" });
  });

  it("makes a table from a CSV, and merges in the columns of JSON Lines", async () => {
    await expectRows(await lake.ours(...importsInto("iceberg")), IMPORTED);
  });

  it("adds a Hive folder's files, which others then prune", async () => {
    const table = await lake.ours(
      "CREATE TABLE t (id INT, seen TIMESTAMP, price DECIMAL(9, 2), ratio DOUBLE, tags ARRAY<STRING>, city STRING) PARTITIONED BY (city)",
      `CALL system.add_files('t', '${await hiveFolder(temporaryFolder())}')`,
    );
    table.allowedRules.push("location-hazard");
    const filters = sparing("PyIceberg", ADOPTED.filters, ({ sql }) => sql.includes("city"));
    await expectRows(table, ADOPTED.rows, { filters });
  });

  it("reads every type from PyIceberg, and leaves its catalog's table alone", async () => {
    // PyIceberg fails to work out an upper bound for some of the usual labels.
    const samples = { ...PRIMITIVES, ...ICEBERG_PRIMITIVES, label: SHORT_LABELS };
    const { columns, rows } = sampleTable({ ...samples, ...NESTED, ...REQUIRED });
    const source = await lake.ours(`CREATE TABLE t (${definitions(columns)})`, insertInto(columns, rows));
    const partitioning = [
      ["flag", "identity"],
      ["instant", "day"],
      ["big", "bucket[4]"],
    ];
    const table = lake.open(
      await source.pyIceberg("write_copy", {
        warehouse: temporaryFolder(),
        partition_by: partitioning,
        drop_ids: [6],
      }),
    );
    // The copy holds what PyIceberg read, and it reads a null list of structs as an empty one.
    const kept = rows.filter(({ id }) => id !== 6).map((row) => ({ ...row, points: row.points ?? [] }));
    await expectRows(table, kept, { except: ["Spark"] });
    await expectRows(table, kept, { filters: sampleFilters(samples, 0), except: OTHERS });

    const before = table.files();
    await expect(table.run("ALTER TABLE t ADD COLUMN note STRING")).rejects.toThrow(/belongs to a catalog/);
    expect(table.files()).toEqual(before);
  });

  it("keeps the statistics and identifier fields that Spark recorded", async () => {
    const table = await lake.sparks(
      createOrders(2, "region"),
      insertOrders(0, 6),
      "CALL system.compute_table_stats('t')",
      "CALL system.compute_partition_stats('t')",
      "ALTER TABLE t SET IDENTIFIER FIELDS id",
    );
    const before = await table.metadata();
    await table.run(
      `ALTER TABLE t RENAME COLUMN id TO key; ALTER TABLE t RENAME COLUMN key TO id; ${insertOrders(6, 9)}; ${COMPACT_ALL}`,
    );
    const after = await table.metadata();
    for (const key of ["statistics", "partition-statistics"]) {
      expect(after[key]).toHaveLength(1);
      expect(after[key]).toEqual(before[key]);
    }
    expect(after.schemas.at(-1)["identifier-field-ids"]).toEqual([1]);
    await expectRows(table, orders(0, 9), { filters: ORDER_FILTERS });
  });
}
