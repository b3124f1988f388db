// Partition evolution, sort orders, and the properties that change what is written.
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { where } from "../support/values";
import { COMPACT_ALL, expectFiltered, expectRows, expectSameInspection } from "./support/agreement";
import { ORDER_FILTERS as filters, createOrders, insertOrders, orders, range } from "./support/orders";

/** Spark has these too. */
const SPEC_CHANGES = [
  "ADD PARTITION FIELD day(placed)",
  "ADD PARTITION FIELD bucket(4, id) AS shard",
  "REPLACE PARTITION FIELD day(placed) WITH hour(placed)",
  "DROP PARTITION FIELD region",
  "ADD PARTITION FIELD truncate(500, amount)",
  "ADD PARTITION FIELD region",
];

export function layoutTests(lake, version) {
  it("keeps files of every spec readable as the partitioning changes", async () => {
    const table = await lake.ours(createOrders(version, "region"), insertOrders(0, 4));
    let count = 4;
    for (const change of [
      ...SPEC_CHANGES,
      "SET PARTITION SPEC ()",
      "SET PARTITION SPEC (month(placed), truncate(1, region))",
    ]) {
      await table.run(`ALTER TABLE t ${change}; ${insertOrders(count, (count += 2))}`);
      await expectRows(table, orders(0, count), { filters, step: `after ${change}` });
    }
    for (const name of ["files", "manifests", "partitions"]) await expectSameInspection(table, name);

    await table.run("CALL system.rewrite_data_files(table => 't')");
    await table.spark.run(insertOrders(count, (count += 2)));
    await expectRows(table, orders(0, count), { filters, step: "after compaction" });
    expect(await table.spark.records("SELECT DISTINCT spec_id FROM t.files")).toEqual([
      { spec_id: (await table.metadata())["default-spec-id"] },
    ]);
  });

  it("records the specs and sort orders that Spark records for the same statements", async () => {
    const changes = [
      ...SPEC_CHANGES,
      "WRITE ORDERED BY region DESC, bucket(4, id) NULLS LAST",
      "WRITE UNORDERED",
    ];
    const statements = [
      createOrders(version, "region"),
      ...changes.map((change) => `ALTER TABLE t ${change}`),
    ];
    const tables = await Promise.all([lake.ours(...statements), lake.sparks(...statements)]);
    const [ours, sparks] = await Promise.all(tables.map((table) => table.metadata()));
    expect(ours["partition-specs"]).toHaveLength(SPEC_CHANGES.length + 1);
    for (const key of [
      "partition-specs",
      "default-spec-id",
      "last-partition-id",
      "sort-orders",
      "default-sort-order-id",
    ])
      expect.soft(ours[key], key).toEqual(sparks[key]);
  });

  it("widens and renames the sources of partition fields", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT, n INT, price DECIMAL(4, 1), home STRUCT<zip: INT>) PARTITIONED BY (n, bucket(8, n), truncate(10, price), home.zip)
       TBLPROPERTIES ('format-version' = '${version}')`,
      "INSERT INTO t VALUES (1, -5, -1.5, named_struct('zip', 7))",
      "ALTER TABLE t ALTER COLUMN n TYPE BIGINT",
      "ALTER TABLE t ALTER COLUMN price TYPE DECIMAL(20, 1)",
      "ALTER TABLE t RENAME COLUMN n TO m",
      "INSERT INTO t VALUES (2, 5000000000, 123456789012.5, named_struct('zip', NULL)), (3, -5, -1.5, named_struct('zip', 7))",
    );
    const same = { m: "-5", price: "-1.5", home: { zip: 7 } };
    const rows = [
      { id: 1, ...same },
      { id: 2, m: "5000000000", price: "123456789012.5", home: { zip: null } },
      { id: 3, ...same },
    ];
    const filters = [
      where("m", "BIGINT", "=", "-5"),
      where("price", "DECIMAL(20, 1)", "<", "0.0"),
      where(["home", "zip"], "INT", "=", 7),
    ];
    await expectRows(table, rows, { filters });
    await table.run(COMPACT_ALL);
    await expectRows(table, rows, { filters, step: "after compaction" });
    expect(await table.spark.records("SELECT file_count FROM t.partitions")).toEqual([
      { file_count: 1 },
      { file_count: 1 },
    ]);
  });

  it("drops the source of a partition field that no file uses any more, unless v1 still names it", async () => {
    const table = await lake.ours(
      createOrders(version, "region"),
      insertOrders(0, 4),
      "ALTER TABLE t DROP PARTITION FIELD region",
      COMPACT_ALL,
    );
    const dropped = table.run("ALTER TABLE t DROP COLUMN region");
    if (version === 1) return expect(dropped).rejects.toThrow(/once partitioned by region/);
    await dropped;
    // The earlier spec stays in the metadata, which is just what this rule is for.
    table.allowedRules.push("partition-source-dropped");
    await table.spark.run("INSERT INTO t SELECT id + 4, placed, amount + 400 FROM t");
    await expectRows(
      table,
      orders(0, 8).map(({ id, placed, amount }) => ({ id, placed, amount })),
      { filters: filters.slice(2) },
    );
  });

  it("writes rows in the sort order that the file claims", async () => {
    const order = "ALTER TABLE t WRITE ORDERED BY region DESC NULLS FIRST, amount DESC";
    const table = await lake.ours(createOrders(version), order, insertOrders(0, 6));
    await expectRows(table, orders(0, 6), { filters });
    const stored = await table.spark.records("SELECT id FROM t ORDER BY _pos");
    expect(stored.map(({ id }) => id)).toEqual([5, 2, 4, 1, 3, 0]);
    expect(await table.spark.records("SELECT sort_order_id FROM t.files")).toEqual([{ sort_order_id: 1 }]);
  });

  it("writes gzipped metadata, and plain again once the property is unset", async () => {
    const table = await lake.ours(
      createOrders(version, "", { "write.metadata.compression-codec": "gzip" }),
      insertOrders(0, 2),
    );
    await expectRows(table, orders(0, 2));
    await table.spark.run(insertOrders(2, 4));
    await table.run(insertOrders(4, 6));
    expect(readFileSync(await table.metadataFile()).toString("hex", 0, 2)).toBe("1f8b");
    await table.run(
      `ALTER TABLE t UNSET TBLPROPERTIES ('write.metadata.compression-codec'); ${insertOrders(6, 8)}`,
    );
    expect(await table.metadataFile()).toMatch(/v6\.metadata\.json$/);
    await expectRows(table, orders(0, 8), { filters });
  });

  it.each(["zstd", "gzip", "snappy", "lz4", "lz4_raw", "brotli", "uncompressed"])(
    "writes Parquet with %s",
    async (codec) => {
      const table = await lake.ours(
        createOrders(version, "", { "write.parquet.compression-codec": codec }),
        insertOrders(0, 6),
      );
      expect(await table.pyIceberg("parquet_codecs")).toEqual([codec.replace("_raw", "").toUpperCase()]);
      await expectRows(table, orders(0, 6), { except: codec === "brotli" ? ["Spark"] : [] });
    },
  );

  it.each([
    ["none", [null, null, null]],
    ["counts", ["2", null, null]],
    ["truncate(1)", ["2", "n", "석"]],
    ["full", ["2", "north east", "서울"]],
  ])("keeps the metrics that the mode %s asks for", async (mode, metrics) => {
    const properties = { "write.metadata.metrics.default": mode, "write.metadata.metrics.column.id": "full" };
    const statements = [createOrders(version, "", properties), insertOrders(0, 6)];
    const [ours, sparks] = await Promise.all([lake.ours(...statements), lake.sparks(...statements)]);
    await expectRows(ours, orders(0, 6), { filters });
    const figures = "value_counts, null_value_counts, lower_bounds, upper_bounds"
      .split(", ")
      .map((name) => `array_sort(map_entries(${name})) AS ${name}`);
    const query = `SELECT ${figures}, array(string(null_value_counts[2]), string(lower_bounds[2]), string(upper_bounds[2])) AS region FROM t.files`;
    const [file] = await ours.spark.records(query);
    expect(file.region).toEqual(metrics);
    expect([file]).toEqual(await sparks.spark.records(query));
  });

  it("splits many rows into files and row groups that Spark can read in parts", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT NOT NULL, word STRING, share DOUBLE) TBLPROPERTIES ('format-version' = '${version}',
       'write.target-file-size-bytes' = '300000', 'read.split.target-size' = '1000')`,
      "INSERT INTO t SELECT range, 'w' || range % 50, CASE WHEN range % 7 > 0 THEN range / 4 END FROM range(300000)",
    );
    const totals =
      "SELECT count(*) AS n, sum(id) AS ids, count(share) AS shares, count(DISTINCT word) AS words FROM t";
    const expected = [{ n: "300000", ids: "44999850000", shares: "257142", words: "50" }];
    const rows = range(0, 300_000).map((id) => ({ id, share: id % 7 > 0 ? id / 4 : null }));
    const filters = [where("id", "INT", ">=", 299_998), where("share", "DOUBLE", "=", 31_000.25)];
    expect(Number(await table.value("SELECT count(*) FROM t.files"))).toBeGreaterThan(1);
    expect(await table.spark.records(totals)).toEqual(expected);

    await table.run(`ALTER TABLE t UNSET TBLPROPERTIES ('write.target-file-size-bytes'); ${COMPACT_ALL}`);
    expect(await table.column("SELECT len(split_offsets) > 1 FROM t.files")).toEqual([true]);
    expect(await table.spark.records(totals)).toEqual(expected);
    await expectFiltered(table, rows, filters);
  });
}
