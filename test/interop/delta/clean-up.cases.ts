// VACUUM against Spark's on a twin, and other engines on a table whose log has been cleaned up.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { DAY_MS, age, goneAfter, plant } from "../../support/cleanup";
import { logPath } from "../../support/delta";
import { expectRows } from "./support/agreement";

const rows = (...ids) => ids.map((id) => ({ id, part: `a b:${id % 2}` }));
const values = (...ids) =>
  `VALUES ${rows(...ids)
    .map(({ id, part }) => `(${id}, '${part}')`)
    .join(", ")}`;

/** Makes the removals of these versions 40 days old. */
function backdate(table, versions) {
  for (const version of versions) {
    const file = logPath(table, version);
    const time = String(Date.now() - 40 * DAY_MS);
    writeFileSync(file, readFileSync(file, "utf8").replace(/(?<="deletionTimestamp":)\d+/g, time));
  }
}

/** Spark refuses a version whose commit is older than the retention, even if all its files are there. */
const allowTimeTravel = (table) => age(table, table.files(), 1);

export function cleanUpTests(lake) {
  it("vacuums the same files as Spark", async () => {
    const original = await lake.sparks(
      `CREATE TABLE t (id INT, part STRING) USING delta PARTITIONED BY (part)
        TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', 'delta.enableChangeDataFeed' = 'true')`,
      `INSERT INTO t ${values(1, 2)}`,
      `INSERT OVERWRITE t ${values(3, 4, 5, 7)}`,
      "UPDATE t SET id = 9 WHERE id = 3",
      "DELETE FROM t WHERE id = 5",
      `INSERT OVERWRITE t ${values(11)}`,
    );
    // Both are copies, since Spark remembers the original's log. Hadoop's checksums of the edited commits are left out.
    const [table, twin] = [lake.unborn(), lake.unborn()];
    for (const each of [table, twin]) {
      cpSync(original.location, each.location, {
        recursive: true,
        filter: (file) => !file.endsWith(".json.crc"),
      });
      backdate(each, [2, 3, 4]);
      for (const file of ["stray.parquet", "part=x/a%20b.parquet", "_hidden/x", ".x"]) plant(each, file);
      age(each, each.files(), 40);
      plant(each, "fresh.parquet", 6);
    }
    const bySpark = await goneAfter(twin, () => twin.spark.run("VACUUM t"));
    expect(await goneAfter(table, "VACUUM t QUARANTINE")).toEqual(bySpark);
    for (const pattern of [/^part=a b%3A1\/part-/, /^_change_data\//, /^deletion_vector_/, /^stray/])
      expect(bySpark).toContainEqual(expect.stringMatching(pattern));

    expect(await goneAfter(table, () => table.spark.run("VACUUM t"))).toEqual([]);
    await table.run("CALL system.restore_quarantine('t')");
    expect(await goneAfter(table, "VACUUM t")).toEqual(bySpark);
    allowTimeTravel(table);
    await expectRows(table, rows(4, 7, 9), { version: 4 });
    await expectRows(table, rows(11));
  });

  it.each(["classic", "v2"])(
    "cleans up a log with %s checkpoints, which others go on with",
    async (policy) => {
      const original = await lake.sparks(
        `CREATE TABLE t (id INT, part STRING) USING delta
        TBLPROPERTIES ('delta.checkpointInterval' = '2', 'delta.checkpointPolicy' = '${policy}')`,
        ...[1, 2, 3, 4, 5].map((id) => `INSERT INTO t ${values(id)}`),
      );
      const table = lake.unborn();
      cpSync(original.location, table.location, { recursive: true });
      age(table, table.files(), 40);
      const gone = await goneAfter(table, "CALL system.clean_log('t')");
      expect(gone.filter((file) => /_sidecars\/[^.]/.test(file))).toHaveLength(policy === "v2" ? 1 : 0);
      expect(
        table
          .logFiles()
          .filter((name) => /^\d+\.json$/.test(name))
          .map((name) => parseInt(name)),
      ).toEqual([4, 5]);
      allowTimeTravel(table);
      await expectRows(table, rows(1, 2, 3, 4), { version: 4 });
      age(table, table.files(), 40);

      await table.run("CALL system.checkpoint('t'); CALL system.clean_log('t')");
      expect(table.logFiles().filter((name) => /^\d+\.json$/.test(name))).toHaveLength(1);
      await table.spark.run(`INSERT INTO t ${values(6)}`);
      await expectRows(table, rows(1, 2, 3, 4, 5, 6));
    },
  );
}
