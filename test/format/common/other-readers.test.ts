// Changes after which another engine would give wrong rows, or take rows that it must refuse.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { commitOf, editedSchema, writeCommit, writerFeatures } from "../../support/delta";
import { newTable } from "../../support/tables";

it("Iceberg is not partitioned by a fixed column itself", async () => {
  const refusal = "v is of a fixed type";
  await expect(newTable("CREATE TABLE t (id INT, v FIXED(3)) PARTITIONED BY (v)")).rejects.toThrow(refusal);
  const table = await newTable("CREATE TABLE t (id INT, v FIXED(3)) PARTITIONED BY (bucket(4, v))");
  await expect(table.run("ALTER TABLE t ADD PARTITION FIELD v")).rejects.toThrow(refusal);
  await table.editMetadata((document) =>
    Object.assign(document["partition-specs"][0].fields[0], { name: "v", transform: "identity" }),
  );
  const insert = "INSERT INTO t VALUES (1, X'040203')";
  await expect(table.run(insert)).rejects.toThrow(refusal);
  await table.run(`ALTER TABLE t REPLACE PARTITION FIELD v WITH bucket(16, v); ${insert}`);
  expect(await table.rows("FROM t")).toEqual([[1, "040203"]]);
});

it("a Delta table that UniForm mirrors is cleaned up, but its rows and files are not changed", async () => {
  const key = "delta.universalFormat.enabledFormats";
  const table = await newTable("CREATE TABLE t (id INT) USING delta; INSERT INTO t VALUES (1), (2)");
  writeCommit(table, 2, {
    metaData: { ...commitOf(table, 0).metaData[0], configuration: { [key]: "hudi" } },
  });
  mkdirSync(`${table.location}/.hoodie`);
  writeFileSync(`${table.location}/.hoodie/hoodie.properties`, "");
  await table.run("ALTER TABLE t SET TBLPROPERTIES ('a' = 'b'); CALL system.checkpoint('t'); VACUUM t");
  for (const statement of ["DELETE FROM t WHERE id = 1", "OPTIMIZE t", "ALTER TABLE t ADD COLUMN c INT"])
    await expect(table.plan(statement)).rejects.toThrow("also read as hudi");

  rmSync(`${table.location}/${commitOf(table, 1).add[0].path}`);
  await expect(table.plan("FSCK REPAIR TABLE t")).rejects.toThrow("also read as hudi");
  await table.run(
    `ALTER TABLE t UNSET TBLPROPERTIES ('${key}'); INSERT INTO t VALUES (3); FSCK REPAIR TABLE t`,
  );
  expect(await table.column("FROM t")).toEqual([3]);
});

it.each([
  ["2026-03-01", true],
  ["2026-03-02", false],
])("rows join a generated partition that has 20:00 UTC in %s: %s", async (day, isWritten) => {
  const table =
    await newTable(`CREATE TABLE t (e STRUCT<ts: TIMESTAMP>, day DATE) USING delta PARTITIONED BY (day);
    INSERT INTO t VALUES ({ts: '2026-03-01 20:00:00'}, '${day}')`);
  const generate = ([, column]) => (column.metadata["delta.generationExpression"] = "CAST(e.ts AS DATE)");
  writeCommit(table, 2, writerFeatures("generatedColumns"), editedSchema(table, generate));
  const insert = table.run("INSERT INTO t (e) VALUES ({ts: '2026-03-01 21:00:00'})");
  await (isWritten ? insert : expect(insert).rejects.toThrow("a time zone other than UTC"));
  expect(await table.value("SELECT count(*)::INT FROM t")).toBe(isWritten ? 2 : 1);
});

it("only the columns that a Delta table lists for statistics have their values in its log", async () => {
  const table =
    await newTable(`CREATE TABLE t (id INT, ssn STRING, a STRUCT<x: INT, y: INT>, \`b,c\` STRUCT<z: INT>)
    USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name')`);
  const [metaData] = commitOf(table, 0).metaData;
  metaData.configuration["delta.dataSkippingStatsColumns"] = "ID, a.y, `b,c`";
  writeCommit(table, 1, { metaData });
  await table.run("INSERT INTO t VALUES (1, 'secret', {x: 2, y: 3}, {z: 4})");
  const leaves = (json) => (typeof json === "object" ? Object.values(json).flatMap(leaves) : [json]);
  expect(leaves(JSON.parse(commitOf(table, 2).add[0].stats).minValues)).toEqual([1, 3, 4]);
});

describe("the length of text in Delta", () => {
  it("is kept and enforced, and can only grow", async () => {
    const table = await newTable("CREATE TABLE t (v VARCHAR(2), s STRING) USING delta");
    const insert = (text) => table.run(`INSERT INTO t (v) VALUES ('${text}')`);
    const retype = (change) => table.run(`ALTER TABLE t ALTER COLUMN ${change}`);
    await expect(insert("abc")).rejects.toThrow("The length of v");
    for (const change of ["v TYPE VARCHAR(1)", "v TYPE CHAR(5)", "s TYPE VARCHAR(5)"])
      await expect(retype(change)).rejects.toThrow("cannot change from");
    expect((await retype("v TYPE VARCHAR(2)")).kind).toBe("unchanged");
    await retype("v TYPE VARCHAR(3)");
    await insert("abc");
    await expect(insert("abcd")).rejects.toThrow("The length of v");
    await retype("v TYPE STRING");
    await insert("abcd");
    expect(await table.column("SELECT v FROM t ORDER BY v")).toEqual(["abc", "abcd"]);
  });

  it.each(["ARRAY<VARCHAR(2)>", "STRUCT<a: VARCHAR(2)>"])("is not dropped from %s", async (type) => {
    await expect(newTable(`CREATE TABLE t (v ${type}) USING delta`)).rejects.toThrow(
      "top-level CHAR or VARCHAR",
    );
  });

  it("is enforced inside a struct, where Spark records it on the column", async () => {
    const table = await newTable("CREATE TABLE t (s STRUCT<a: STRING, b: STRING>) USING delta");
    const declare = ([s]) => (s.metadata.__CHAR_VARCHAR_TYPE_STRING = "struct<a:string,b:varchar(2)>");
    writeCommit(table, 1, editedSchema(table, declare));
    await expect(table.run("INSERT INTO t VALUES ({a: 'a', b: 'abc'})")).rejects.toThrow("length of s.b");
    expect((await table.run("INSERT INTO t VALUES ({a: 'abc', b: 'ab'})")).kind).toBe("committed");
  });
});
