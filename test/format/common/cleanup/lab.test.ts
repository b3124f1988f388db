import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { qualifiedLocation } from "../../../../format/storage/location";
import { faultsOf, localPath } from "../../../support/faults";
import { newTable, work } from "../../../support/tables";
import { EXPIRE, bytesOnDisk, plant, sizesOf } from "../../../support/cleanup";

test("30 commits, a tag, compaction, expiry and orphan removal", async () => {
  const table = await newTable("CREATE TABLE t (id INT)");
  const paths = async () => (await table.column("SELECT file_path FROM t.files")).map(localPath);
  let tagged;
  for (let id = 1; id <= 30; id++) {
    await table.run(`INSERT INTO t VALUES (${id})`);
    if (id === 10) tagged = await table.run("ALTER TABLE t CREATE TAG tenth").then(paths);
  }
  const [small, rows, bytes] = [await paths(), await table.rows("FROM t ORDER BY id"), bytesOnDisk(table)];

  await table.run("CALL system.rewrite_data_files('t')");
  expect(await paths()).toHaveLength(1);
  expect(await table.rows("FROM t ORDER BY id")).toEqual(rows);
  expect(bytesOnDisk(table)).toBeGreaterThan(bytes);

  const before = sizesOf(table);
  await using plan = await table.plan(EXPIRE);
  expect(plan.preview.versionsLost.rows).toHaveLength(29);
  const outcome = await plan.apply(work);
  const after = sizesOf(table);
  const freed = [...before].reduce((sum, [file, size]) => sum + (after.has(file) ? 0 : size), 0);
  expect(plan.preview.details[0]).toContain(`It frees ${freed.toLocaleString("en-US")} bytes`);
  expect(outcome.result).toEqual(plan.expected);
  expect(outcome.result.rows[0][0]).toBe("20");
  expect(await table.snapshotIds()).toHaveLength(2);
  expect(small.filter((file) => existsSync(file)).sort()).toEqual(tagged.sort());
  expect(await table.rows("FROM t VERSION AS OF 'tenth' ORDER BY id")).toEqual(rows.slice(0, 10));
  expect(await table.rows("FROM t ORDER BY id")).toEqual(rows);

  const [old, fresh] = [plant(table, "data/old.parquet", 4), plant(table, "data/fresh.parquet", 0)];
  const files = table.files();
  const dry = await table.run("CALL system.remove_orphan_files('t', dry_run => true)");
  expect(dry).toMatchObject({ kind: "unchanged", result: { rows: [[qualifiedLocation(old)]] } });
  expect(table.files()).toEqual(files);
  expect((await table.run("CALL system.remove_orphan_files('t')")).result).toEqual(dry.result);
  expect(table.files()).toEqual(files.filter((file) => file !== "data/old.parquet"));

  const inventory = await (await table.open()).inventory(work);
  const among = (wanted) => inventory.files.filter(({ category }) => category === wanted);
  expect(among("live")).toHaveLength(1);
  expect(among("refs").map(({ heldBy }) => heldBy)).toEqual(Array(10).fill(["tenth"]));
  expect(among("orphans").map(({ location }) => location)).toEqual([fresh]);
  expect(await faultsOf(table)).toEqual([]);
});
