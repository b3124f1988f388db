// Histories as other writers leave them, made by editing the metadata of tables that Lakescope wrote.
import { rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { blame, commit, countsOf, diff, rowTexts } from "../../../support/changes";
import { newTable } from "../../../support/tables";

const revert = (id, more = "") => `CALL system.revert('t', ${id}${more})`;
const idsOf = (table) => table.column("SELECT id FROM t ORDER BY id");
const twoRows = (rest = "") =>
  newTable(`CREATE TABLE t (id INT, name STRING) ${rest}; INSERT INTO t VALUES (1, 'a'), (2, 'b')`);
const orphan = (document) => delete document.snapshots.at(-1)["parent-snapshot-id"];

test("a snapshot whose expired parent was erased, as by PyIceberg, is not taken for the first", async () => {
  const expire = "CALL system.expire_snapshots('t', TIMESTAMP '2999-01-01 00:00:00')";
  const table = await twoRows();
  const append = await commit(table, `INSERT INTO t VALUES (3, 'c'); ${expire}`);
  await table.editMetadata(orphan);
  expect(rowTexts(await diff(table, append))).toEqual(["+3 c"]);
  expect(await blame(table, { where: "id = 1" })).toMatchObject({
    commits: [],
    warnings: [expect.stringContaining("cleaned up")],
  });
  await table.run(revert(append));
  expect(await idsOf(table)).toEqual([1, 2]);

  const rewrite = await commit(table, `DELETE FROM t WHERE id = 1; ${expire}`);
  await table.editMetadata(orphan);
  await expect(table.run(revert(rewrite))).rejects.toThrow(/has expired/);
});

test("a snapshot that replaced the table is not reverted into an empty one, and a first load is", async () => {
  const table = await twoRows();
  await table.run(revert((await table.snapshotIds())[0]));
  expect(await idsOf(table)).toEqual([]);

  const replaced = await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
  await replaced.run("DELETE FROM t; INSERT INTO t VALUES (5)");
  const fresh = (await replaced.snapshotIds()).at(-1);
  await replaced.editMetadata(orphan);
  expect((await diff(replaced, fresh)).warnings).toEqual([expect.stringContaining("REPLACE TABLE")]);
  await expect(replaced.run(revert(fresh))).rejects.toThrow(/bring none back/);
});

test("snapshots that were committed as one, as by PyIceberg's upsert, are reverted as one", async () => {
  const table = await twoRows();
  const [loaded] = await table.snapshotIds();
  const removal = await commit(table, "DELETE FROM t WHERE id = 1");
  const append = await commit(table, "INSERT INTO t VALUES (1, 'bad')");
  await table.editMetadata((document) => document["metadata-log"].pop());
  const later = await commit(table, "INSERT INTO t VALUES (3, 'c')");

  const together = expect.stringContaining(`${removal}, ${append} were committed as one`);
  expect((await blame(table, { where: "name = 'bad'" })).warnings).toEqual([together]);
  expect((await diff(table, append)).warnings).toContainEqual(
    expect.stringContaining(`compare ${loaded} with ${append}`),
  );
  expect((await diff(table, later)).warnings).not.toContainEqual(together);
  await expect(table.run(revert(append))).rejects.toMatchObject({
    offer: { operations: [{ kind: "revert", version: removal, through: append }] },
  });
  await using part = await table.plan(revert(append, `, through => ${append}`));
  expect(part.preview.warnings).toEqual([together]);
  await table.run(revert(removal, `, through => ${append}`));
  expect(await table.column("SELECT name FROM t ORDER BY id")).toEqual(["a", "b", "c"]);
});

test.each(["", "USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name')"])(
  "rows that come back without a dropped column say so: %s",
  async (rest) => {
    const table = await twoRows(rest);
    const full = await commit(table, "INSERT INTO t VALUES (3, 'c')");
    const removal = await commit(table, "DELETE FROM t WHERE id = 1");
    await table.run("ALTER TABLE t DROP COLUMN name");
    for (const statement of [revert(removal), `CALL system.restore_rows('t', ${full})`]) {
      await using plan = await table.plan(statement);
      expect(plan.preview.warnings).toEqual([expect.stringContaining("come back without name")]);
    }
  },
);

test("a RESTORE that brings a column back does not say that the rows stay the same", async () => {
  const table = await twoRows("USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name')");
  await table.run("ALTER TABLE t DROP COLUMN name");
  await using plan = await table.plan("RESTORE TABLE t TO VERSION AS OF 1");
  expect(plan.preview.details).not.toContain("The rows stay the same.");
  expect(plan.preview.warnings).toContainEqual(expect.stringContaining("get back their values of name"));
});

test("a commit that was cleaned out of the log says so, and a search of no commits is refused", async () => {
  const table = await twoRows("USING delta TBLPROPERTIES ('delta.checkpointInterval' = '2')");
  await table.run("INSERT INTO t VALUES (3, 'c')");
  for (const version of ["0", "1"])
    rmSync(path.join(table.location, `_delta_log/${version.padStart(20, "0")}.json`));
  await expect(table.run(revert(1))).rejects.toThrow("cleaned out of the log");
  await expect(blame(table, { where: "id = 3", limit: 0 })).rejects.toThrow("limit of 0");
});

test("a number that became text inside a variant is a change, and is reverted", async () => {
  const table = await newTable(
    `CREATE TABLE t (id INT, v VARIANT) TBLPROPERTIES ('format-version' = '3');
     INSERT INTO t VALUES (1, {a: [1]}::VARIANT), (2, {x: 'NaN'::DOUBLE, b: unhex('ff')}::VARIANT), (3, NULL)`,
  );
  const bad = await commit(table, "UPDATE t SET v = {a: ['1']}::VARIANT WHERE id = 1");
  expect(countsOf(await diff(table, bad, { key: ["id"] }))).toEqual({ inserted: 0, updated: 1, deleted: 0 });
  await table.run(revert(bad));
  expect(await table.value("SELECT v::JSON::VARCHAR FROM t WHERE id = 1")).toBe('{"a":[1]}');
});
