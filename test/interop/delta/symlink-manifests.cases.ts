// Our symlink manifests must be those that Spark generates for the same version.
import { rmSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { GENERATE, MANIFESTS_ON, manifestsOf } from "../../support/symlink-manifests";

const folderOf = (table) => path.join(table.location, "_symlink_format_manifest");

/** It leaves Spark's manifests, and Hadoop's checksums of them, for the next commit to update. */
async function expectSparks(table, step) {
  const ours = manifestsOf(table);
  rmSync(folderOf(table), { recursive: true });
  await table.spark.run(GENERATE);
  expect(ours, step).toEqual(manifestsOf(table));
}

export function symlinkManifestTests(lake) {
  it("are Spark's after each kind of commit", async () => {
    const table = await lake.ours(
      `CREATE TABLE t (id INT, part STRING) USING delta TBLPROPERTIES (${MANIFESTS_ON})`,
    );
    await expectSparks(table, "CREATE TABLE");
    for (const statement of [
      "INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'b'), (4, NULL)",
      "REPLACE TABLE t PARTITIONED BY (part) AS SELECT * FROM t",
      "MERGE INTO t USING (VALUES (1, 'c'), (5, 'a')) s(id, part) ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
      "DELETE FROM t WHERE id = 3; INSERT INTO t VALUES (6, 'a'); OPTIMIZE t",
      "RESTORE TABLE t TO VERSION AS OF 2",
      "INSERT OVERWRITE t VALUES (7, 'a')",
    ]) {
      await table.run(statement);
      await expectSparks(table, statement);
    }
  });

  it("name partitions and files as Spark does, and Hadoop reads them past its old checksums", async () => {
    const table = await lake.sparks(
      `CREATE TABLE t (id INT, s STRING, ts TIMESTAMP, d DOUBLE) USING delta PARTITIONED BY (s, ts, d)
       TBLPROPERTIES (${MANIFESTS_ON})`,
      String.raw`INSERT INTO t VALUES (1, 'a b/c%41=#?:*[]{}^"\'\\~+', '2026-03-01 10:00:00', 1e10),
        (2, '', NULL, -0.5), (3, 'x', NULL, 1), (4, 'x', NULL, 1)`,
    );
    await table.run(
      `INSERT INTO t VALUES (5, '서울' || chr(9) || chr(127) || '<>|', '2026-03-01 10:00:00.5', 2);
       DELETE FROM t WHERE id IN (2, 3)`,
    );
    const [manifest] = Object.keys(manifestsOf(table)).filter((name) => name.includes("s=x"));
    const [{ value: file }] = await table.spark.records(
      `SELECT value FROM text.\`${table.location}/${manifest}\``,
    );
    expect(await table.spark.records(`SELECT id FROM parquet.\`${file}\``)).toEqual([{ id: 4 }]);
    await expectSparks(table, "after the commits");

    rmSync(folderOf(table), { recursive: true });
    await using plan = await table.plan(GENERATE);
    await table.run(GENERATE);
    const ours = manifestsOf(table);
    expect(Object.keys(ours)).toHaveLength(3);
    rmSync(folderOf(table), { recursive: true });
    await table.spark.run(plan.preview.sparkSql.replace(/;\s*$/, ""));
    expect(ours).toEqual(manifestsOf(table));
  });
}
