// Spark cleans a table up, the table is put back as it was, and Lakescope must delete the same files.
import { cpSync, rmSync } from "node:fs";
import { expect, it } from "vitest";
import { EXPIRE, ORPHANS, age, goneAfter, plant } from "../../support/cleanup";
import { temporaryFolder } from "../../support/tables";
import { expectRows } from "./support/agreement";

const rows = (...ids) => ids.map((id) => ({ id, part: id % 2 }));
const values = (...ids) => `VALUES ${ids.map((id) => `(${id}, ${id % 2})`).join(", ")}`;

/** Paths are recorded in full, so the twin takes the first table's place. */
async function expectTwins(table, statement) {
  const saved = temporaryFolder();
  cpSync(table.location, saved, { recursive: true, preserveTimestamps: true });
  let sparks, ours;
  const deleted = async (run) =>
    (await goneAfter(table, run)).filter((file) => !file.includes("version-hint"));
  const bySpark = await deleted(async () => (sparks = await table.spark.records(statement)));
  const kept = await table.snapshotIds();
  rmSync(table.location, { recursive: true });
  cpSync(saved, table.location, { recursive: true, preserveTimestamps: true });

  expect(await deleted(async () => (ours = (await table.run(statement)).result))).toEqual(bySpark);
  expect(await table.snapshotIds()).toEqual(kept);
  expect(ours.columns.map(({ name }) => name)).toEqual(Object.keys(sparks[0]));
  const texts = (cells) => cells.map((row) => row.join().replace(/^file:\/*/, "/")).sort();
  expect(texts(ours.rows)).toEqual(texts(sparks.map((row) => Object.values(row))));
  return bySpark;
}

export function cleanUpTests(lake) {
  it.each([2, 3])("expires and removes the same files as Spark, in v%i", async (version) => {
    const table = await lake.sparks(
      `CREATE TABLE t (id INT, part INT) USING iceberg PARTITIONED BY (part) TBLPROPERTIES ('format-version' = '${version}',
        'write.delete.mode' = 'merge-on-read', 'write.metadata.previous-versions-max' = '4')`,
      `INSERT INTO t ${values(1, 2)}`,
      "ALTER TABLE t CREATE TAG first",
      `INSERT OVERWRITE t ${values(3, 4, 5, 6)}`,
      "DELETE FROM t WHERE id = 3",
      "CALL system.compute_table_stats('t')",
      `INSERT OVERWRITE t ${values(7, 8)}`,
      `INSERT OVERWRITE t ${values(9, 11, 12)}`,
      "ALTER TABLE t CREATE BRANCH side WITH SNAPSHOT RETENTION 2 SNAPSHOTS",
      "DELETE FROM t WHERE id = 9",
      "CALL system.compute_table_stats('t')",
    );
    const expired = await expectTwins(table, EXPIRE);
    expect(expired.filter((file) => /^data.*\/\d[^/]*$/.test(file))).toHaveLength(3);
    expect(expired.filter((file) => file.endsWith(".stats"))).toHaveLength(1);

    for (const file of ["data/part=1/a b.parquet", "metadata/lost.avro", "_hidden/x", "data/.x"])
      plant(table, file);
    age(table, table.files(), 4);
    plant(table, "data/fresh.parquet", 2);
    expect(await expectTwins(table, ORPHANS)).toEqual(
      expect.arrayContaining(["data/part=1/a b.parquet", "metadata/lost.avro", "metadata/v1.metadata.json"]),
    );

    const expected = [rows(1, 2), rows(7, 8), rows(9, 11, 12), rows(11, 12)];
    const ids = await table.snapshotIds();
    expect(ids).toHaveLength(expected.length);
    for (const [index, id] of ids.entries()) await expectRows(table, expected[index], { at: { id } });
  });

  it("keeps a quarantine that Spark leaves alone, and deletes old metadata under Spark's feet", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT, part INT) TBLPROPERTIES ('format-version' = '1',
        'write.metadata.delete-after-commit.enabled' = 'true', 'write.metadata.previous-versions-max' = '1')`,
      `INSERT INTO t ${values(1)}`,
      `INSERT OVERWRITE t ${values(2)}`,
      EXPIRE,
    );
    expect(table.files().filter((file) => file.endsWith(".metadata.json"))).toHaveLength(2);
    plant(table, "data/stray.parquet");
    await table.run("CALL system.remove_orphan_files('t', quarantine => true)");
    age(table, table.files(), 40);
    expect(await goneAfter(table, () => table.spark.run(ORPHANS))).toEqual([]);
    await table.run("CALL system.restore_quarantine('t')");
    expect(table.files()).toContain("data/stray.parquet");
    await table.spark.run(`INSERT INTO t ${values(3)}`);
    await expectRows(table, rows(2, 3));
  });
}
