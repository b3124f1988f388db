// What is Iceberg's own in changing rows: delete files, upserts, branches, isolation and row lineage.
import { describe, expect, test } from "vitest";
import { faultsOf } from "../../../../support/faults";
import { KINDS } from "../../../../support/kinds";
import { newTable, work } from "../../../../support/tables";

const creator = (name) => KINDS.find((kind) => kind.name === `Iceberg ${name}`).create;
const ids = (table, from = "t") => table.column(`SELECT id FROM ${from} ORDER BY id`);
const deleteFiles = (table) => table.rows("SELECT file_format, record_count FROM t.delete_files ORDER BY 2");

test("an upgraded table's vector takes in its file's position deletes, and then replaces itself", async () => {
  const table = await newTable(`${creator("v2 merge-on-read")("(id INT)")}; INSERT INTO t FROM range(5);
    DELETE FROM t WHERE id = 0; DELETE FROM t WHERE id = 1`);
  expect(await deleteFiles(table)).toEqual([
    ["PARQUET", "1"],
    ["PARQUET", "1"],
  ]);
  await table.run("ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3'); DELETE FROM t WHERE id = 2");
  expect(await deleteFiles(table)).toEqual([["PUFFIN", "3"]]);
  await table.run("DELETE FROM t WHERE id = 3");
  expect([await deleteFiles(table), await ids(table), await faultsOf(table)]).toEqual([
    [["PUFFIN", "4"]],
    [4],
    [],
  ]);
  await table.run("DELETE FROM t WHERE id = 4");
  expect(await table.rows("FROM t.files")).toEqual([]);
});

test("position deletes follow the granularity, and the spec of their data file", async () => {
  const table =
    await newTable(`${creator("v2 merge-on-read")("(id INT)", "", [["write.delete.granularity", "partition"]])};
    INSERT INTO t VALUES (1), (2); INSERT INTO t VALUES (3), (4);
    ALTER TABLE t ADD PARTITION FIELD bucket(1, id); INSERT INTO t VALUES (5), (6); DELETE FROM t WHERE id % 2 = 1`);
  expect(await table.rows("SELECT spec_id, record_count FROM t.delete_files ORDER BY 1")).toEqual([
    [0, "2"],
    [1, "1"],
  ]);
  expect([await ids(table), await faultsOf(table)]).toEqual([[2, 4, 6], []]);
});

test.each(["v3 copy-on-write", "v3 merge-on-read"])(
  "in %s a row keeps its id, and only an update renews its age",
  async (name) => {
    const table =
      await newTable(`${creator(name)("(id INT, n INT)")}; INSERT INTO t VALUES (1, 0), (2, 0), (3, 0), (4, 0);
    DELETE FROM t WHERE id = 1; UPDATE t SET n = _row_id WHERE id = 2;
    MERGE INTO t USING (VALUES (3), (5)) AS s(id) ON t.id = s.id
      WHEN MATCHED THEN UPDATE SET n = 9 WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)`);
    expect(
      await table.rows("SELECT id, n, _row_id, _last_updated_sequence_number FROM t ORDER BY id"),
    ).toEqual([
      [2, 1, "1", "3"],
      [3, 9, "2", "4"],
      [4, 0, "3", "1"],
      [5, null, expect.toSatisfy((id) => id > 3), "4"],
    ]);
  },
);

test("a change to a branch leaves main alone, and only that branch's commits conflict with it", async () => {
  const table = await newTable(`${creator("v2 merge-on-read")("(id INT)")}; INSERT INTO t VALUES (1), (2);
    ALTER TABLE t CREATE BRANCH fix; ALTER TABLE t CREATE TAG old`);
  await using plan = await table.plan("UPDATE t.branch_fix SET id = 9 WHERE id = 1");
  await table.run("DELETE FROM t WHERE id = 1");
  expect(await plan.apply(work)).toMatchObject({ kind: "committed" });
  expect([await ids(table), await ids(table, "t.branch_fix")]).toEqual([[2], [2, 9]]);

  await expect(table.plan("DELETE FROM t.branch_old")).rejects.toThrow(/is a tag/);
  await using late = await table.plan("DELETE FROM t.branch_fix");
  await table.run("ALTER TABLE t DROP BRANCH fix");
  expect(await late.apply(work)).toMatchObject({ kind: "stale" });
});

test.each([
  ["serializable", "stale", [1, 1, 2]],
  ["snapshot", "committed", [1, 2]],
])(
  "under %s isolation, a delete that races an insert of a matching row is %s",
  async (level, kind, expected) => {
    const table =
      await newTable(`${creator("v2 copy-on-write")("(id INT)", "", [["write.delete.isolation-level", level]])};
    INSERT INTO t VALUES (1), (2)`);
    await using plan = await table.plan("DELETE FROM t WHERE id = 1");
    await table.run("INSERT INTO t VALUES (1)");
    expect([(await plan.apply(work)).kind, await ids(table)]).toEqual([kind, expected]);
  },
);

test("a change is stale once its branch has been rolled back", async () => {
  const table = await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)");
  await using plan = await table.plan("DELETE FROM t WHERE id = 1");
  await table.run(`CALL system.rollback_to_snapshot('t', ${(await table.snapshotIds())[0]})`);
  expect(await plan.apply(work)).toMatchObject({ reason: expect.stringContaining("has been moved") });
});

test("a dynamic overwrite does not leave rows of an earlier partitioning behind", async () => {
  const table = await newTable(
    "CREATE TABLE t (id INT); INSERT INTO t VALUES (1); ALTER TABLE t ADD PARTITION FIELD id",
  );
  await expect(table.plan("INSERT OVERWRITE t PARTITION (id) VALUES (1)")).rejects.toThrow(/an earlier way/);
});

describe("an upsert", () => {
  const keyed = (partitioning) =>
    newTable(`CREATE TABLE t (id INT NOT NULL, part STRING) ${partitioning};
      ALTER TABLE t SET IDENTIFIER FIELDS id; INSERT INTO t VALUES (1, 'a'), (2, 'a')`);

  test.each([
    ["no partitions", "", 1],
    ["partitions by its key", "PARTITIONED BY (bucket(4, id))", 1],
    ["partitions that a row can move between", "PARTITIONED BY (part)", 2],
  ])("replaces rows by key in a table with %s", async (_, partitioning, specCount) => {
    const table = await keyed(partitioning);
    await using plan = await table.plan("UPSERT INTO t VALUES (2, 'b'), (3, 'b')");
    expect(plan.preview.warnings).toEqual([
      "PyIceberg 0.12 cannot read a table with equality delete files.",
      expect.stringContaining("MERGE INTO writes none"),
    ]);
    await plan.apply(work);
    await table.run("UPSERT INTO t VALUES (3, 'c')");
    expect(await table.rows("SELECT id, part FROM t ORDER BY 1")).toEqual([
      [1, "a"],
      [2, "b"],
      [3, "c"],
    ]);
    expect([(await table.metadata())["partition-specs"].length, await faultsOf(table)]).toEqual([
      specCount,
      [],
    ]);
  });

  test("needs identifier fields, and each key once", async () => {
    const table = await keyed("");
    await expect(table.plan("UPSERT INTO t VALUES (2, 'b'), (2, 'c')")).rejects.toThrow(/has the key 2/);
    await table.run("ALTER TABLE t DROP IDENTIFIER FIELDS id");
    await expect(table.plan("UPSERT INTO t VALUES (2, 'b')")).rejects.toThrow(/it has none/);
  });

  test("is refused by a key inside a struct, whose deletes Spark misapplies", async () => {
    const table = await newTable(`CREATE TABLE t (k STRUCT<id: INT NOT NULL> NOT NULL);
      ALTER TABLE t SET IDENTIFIER FIELDS k.id`);
    await expect(table.plan("UPSERT INTO t VALUES ({id: 2})")).rejects.toThrow("k.id is inside a struct");
  });
});
