import { statSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { newTable, work } from "../../../support/tables";
import { plant } from "../../../support/cleanup";

const inventoryOf = async (table) => (await table.open()).inventory(work);
const countsOf = ({ files }) =>
  files.reduce((counts, { category }) => ({ ...counts, [category]: (counts[category] ?? 0) + 1 }), {});

test("an Iceberg table's files each have one category", async () => {
  const table = await newTable(`CREATE TABLE t (id INT) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
    INSERT INTO t VALUES (1); ALTER TABLE t CREATE TAG first; ALTER TABLE t CREATE BRANCH side;
    INSERT INTO t VALUES (2); INSERT OVERWRITE t VALUES (3), (4); DELETE FROM t WHERE id = 3`);
  plant(table, "data/stray.parquet");
  const inventory = await inventoryOf(table);

  expect(countsOf(inventory)).toMatchObject({ live: 1, deletes: 1, refs: 1, history: 1, orphans: 1 });
  expect(inventory.files.find(({ category }) => category === "refs").heldBy).toEqual(["first", "side"]);
  expect(inventory.files.map(({ location, size }) => [location, size]).sort()).toEqual(
    table
      .files()
      .map((file) => [path.join(table.location, file), statSync(path.join(table.location, file)).size]),
  );
  expect(inventory.retention.map(({ versionsLost }) => versionsLost)).toEqual([1, 2]);
});

test("a Delta table's files each have one category", async () => {
  const table =
    await newTable(`CREATE TABLE t (id INT) USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
    INSERT INTO t VALUES (1); INSERT OVERWRITE t VALUES (3), (4); DELETE FROM t WHERE id = 3`);
  plant(table, "stray.parquet");
  const inventory = await inventoryOf(table);

  expect(countsOf(inventory)).toMatchObject({ live: 1, deletes: 1, history: 1, orphans: 1 });
  expect(inventory.files).toHaveLength(table.files().length);
  expect(inventory.retention).toMatchObject([
    { versionsLost: 0, filesFreed: 1 },
    { versionsLost: 1, filesFreed: 2 },
  ]);
});
