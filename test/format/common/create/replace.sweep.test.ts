import { describe, expect, it } from "vitest";
import { KINDS } from "../../../support/kinds";
import { newTable, work } from "../../../support/tables";

const ROWS = "INSERT INTO t VALUES (1, 'a', 10), (2, 'b', 20), (3, 'b', 30)";
const COLUMNS = "(id INT NOT NULL, part STRING, n INT)";

describe.each(KINDS)("$name", ({ create }) => {
  const filled = () =>
    newTable(`${create(COLUMNS, "PARTITIONED BY (part)")}; ${ROWS}; DELETE FROM t WHERE id = 3`);
  const versionOf = async (table) => (await (await table.open()).stateAt(undefined, work.signal)).versionId;

  it("replaces the table from its own rows in one commit, and keeps the earlier versions", async () => {
    const table = await filled();
    const [before, commits] = [await versionOf(table), await table.value("SELECT count(*) FROM t.history")];
    const statement = "CREATE OR REPLACE TABLE t PARTITIONED BY (k) AS SELECT id + id AS k, 1 AS part FROM t";
    await using plan = await table.plan(statement);
    expect(plan.preview.warnings.join("\n")).toMatch(
      /Removes every row.*\nDrops the columns id, n\.\nChanges part from string/,
    );
    expect(plan.preview.sparkSql).toMatch(/^CREATE OR REPLACE TABLE /);
    expect((await plan.apply(work)).kind).toBe("committed");
    expect(await table.rows("SELECT k, part::INT FROM t ORDER BY k")).toEqual([
      [2, 1],
      [4, 1],
    ]);
    expect(Number(await table.value("SELECT count(*) FROM t.history"))).toBe(Number(commits) + 1);
    expect(await table.rows(`FROM t VERSION AS OF ${before} WHERE part = 'b'`)).toEqual([[2, "b", 20]]);
    await table.run("INSERT INTO t VALUES (9, 9); DELETE FROM t WHERE k = 2; OPTIMIZE t");
    expect(await table.column("SELECT k FROM t ORDER BY k")).toEqual([4, 9]);
    expect(await table.rows("FROM t.partitions")).toHaveLength(2);
    await (await table.open()).inventory(work);
  });

  it("empties the table when it is given columns", async () => {
    const table = await filled();
    const before = await versionOf(table);
    await table.run("REPLACE TABLE t (part STRING, d DATE)");
    expect(await table.rows("FROM t")).toEqual([]);
    await table.run("INSERT INTO t VALUES ('z', NULL)");
    expect(await table.rows("FROM t")).toEqual([["z", null]]);
    expect(await table.column(`SELECT id FROM t VERSION AS OF ${before} ORDER BY id`)).toEqual([1, 2]);
  });

  it.each(["(part STRING, x INT)", "AS SELECT 'a' AS part, 1 AS x"])(
    "is stale after an append: %s",
    async (rest) => {
      const table = await filled();
      await using plan = await table.plan(`REPLACE TABLE t ${rest}`);
      await table.run("INSERT INTO t VALUES (4, 'c', 40)");
      const files = table.files();
      expect((await plan.apply(work)).kind).toBe("stale");
      expect(table.files()).toEqual(files);
    },
  );
});

it.each([
  ["iceberg", "'write.delete.isolation-level' = 'snapshot', 'write.delete.mode' = 'merge-on-read'"],
  ["delta", "'delta.enableDeletionVectors' = 'true'"],
])("in %s, a replacement and another change conflict under %s", async (format, properties) => {
  const clauses = `USING ${format} TBLPROPERTIES (${properties})`;
  const table = await newTable(`CREATE TABLE t (id INT) ${clauses}; INSERT INTO t VALUES (1), (2)`);
  const replace = `REPLACE TABLE t ${clauses} AS SELECT 1 AS id`;
  await using replacing = await table.plan(replace);
  await table.run("INSERT INTO t VALUES (3)");
  expect((await replacing.apply(work)).kind).toBe("stale");
  await using deleting = await table.plan("DELETE FROM t WHERE id = 1");
  await table.run(replace);
  expect((await deleting.apply(work)).kind).toBe("stale");
});

it("creates a table that does not exist only with OR REPLACE, and never changes a format", async () => {
  await expect(newTable("REPLACE TABLE t (id INT)")).rejects.toThrow("There is no table");
  const table = await newTable("CREATE OR REPLACE TABLE t USING delta AS (SELECT 1 AS id)");
  await table.run("CREATE OR REPLACE TABLE t AS SELECT 2 AS id");
  expect((await table.open()).format).toBe("delta");
  await expect(table.run("CREATE OR REPLACE TABLE t (id INT) USING iceberg")).rejects.toThrow(
    "cannot make it iceberg",
  );
});

it("keeps Iceberg's properties, tags and field ids, and drops its sort order and identifiers", async () => {
  const table = await newTable(
    `CREATE TABLE t (id INT NOT NULL, s STRUCT<a: INT, b: INT>) TBLPROPERTIES ('k' = 'v'); INSERT INTO t VALUES (1, NULL);
     ALTER TABLE t SET IDENTIFIER FIELDS id; ALTER TABLE t WRITE ORDERED BY id; ALTER TABLE t CREATE TAG old;
     REPLACE TABLE t (x INT, s STRUCT<b: INT, c: INT>) TBLPROPERTIES ('format-version' = '3')`,
  );
  const metadata = await table.metadata();
  const { fields, "identifier-field-ids": identifiers } = metadata.schemas.at(-1);
  expect([...fields, ...fields[1].type.fields].map(({ id }) => id)).toEqual([5, 2, 4, 6]);
  expect([identifiers, metadata["default-sort-order-id"], metadata["format-version"]]).toEqual([
    undefined,
    0,
    3,
  ]);
  expect([metadata.properties.k, Object.keys(metadata.refs)]).toEqual(["v", ["old"]]);
  expect(await table.column("SELECT id FROM t VERSION AS OF 'old'")).toEqual([1]);
});

it("refuses to drop a v1 table's partition source, and its remedy works", async () => {
  const table = await newTable(
    "CREATE TABLE t (id INT, p INT) PARTITIONED BY (p) TBLPROPERTIES ('format-version' = 1)",
  );
  await expect(table.run("REPLACE TABLE t (id INT)")).rejects.toThrow("cannot lose p");
  await table.run(
    "REPLACE TABLE t (id INT) TBLPROPERTIES ('format-version' = '2'); INSERT INTO t VALUES (1)",
  );
  expect(await table.rows("FROM t")).toEqual([[1]]);
});

it("says which of a Delta table's properties go, and only repartitioning keeps them", async () => {
  const table = await newTable(
    `CREATE TABLE t ${COLUMNS} USING delta TBLPROPERTIES ('k' = 'v'); ${ROWS}; ALTER TABLE t ADD CONSTRAINT c CHECK (n > 0);
     CREATE OR REPLACE TABLE t PARTITIONED BY (part) AS SELECT * FROM t`,
  );
  await using plan = await table.plan("REPLACE TABLE t AS SELECT * FROM t WHERE id > 1");
  expect(plan.preview.warnings).toContain("Drops these properties and constraints: k, delta.constraints.c.");
  await table.run("ALTER TABLE t SET TBLPROPERTIES ('delta.appendOnly' = 'true')");
  await expect(table.run("CREATE OR REPLACE TABLE t (id INT)")).rejects.toThrow("append-only");
});

it.each([
  ["(id INT) CLUSTER BY (id)", "CLUSTER BY is not supported"],
  ["(id INT) STORED AS PARQUET", "STORED AS is not supported"],
  ["(id BIGINT GENERATED ALWAYS AS IDENTITY)", "GENERATED is not supported"],
  ["(id INT, CONSTRAINT k PRIMARY KEY (id))", "CONSTRAINT is not supported"],
  ["DEEP CLONE a", "DEEP CLONE is not supported"],
  ["(id INT) USING delta USING iceberg", "given twice"],
  ["(id INT) LIKE a", "takes the columns"],
  ["PARTITIONED BY (p INT) AS SELECT 1 AS id, 2 AS p", "gives the partition columns their types"],
  ["SHALLOW CLONE a WHERE id = 1", "followed only by its version"],
  ["(id INT) LOCATION '/elsewhere'", "and LOCATION is /elsewhere"],
])("refuses CREATE TABLE t %s", async (rest, message) => {
  await expect(newTable(`CREATE TABLE t ${rest}`)).rejects.toThrow(message);
});

it("takes Hive's clauses in any order", async () => {
  const table = await newTable(
    "CREATE EXTERNAL TABLE t (id INT, check INT) COMMENT 'c' CLUSTERED BY (id) INTO 4 BUCKETS OPTIONS (k 'v') PARTITIONED BY (p STRING) USING iceberg",
  );
  const metadata = await table.metadata();
  expect(metadata.schemas[0].fields.map(({ name }) => name)).toEqual(["id", "check", "p"]);
  expect(metadata["partition-specs"][0].fields.map(({ transform }) => transform)).toEqual([
    "identity",
    "bucket[4]",
  ]);
  expect(metadata.properties).toMatchObject({ comment: "c", k: "v", "option.k": "v" });
});
