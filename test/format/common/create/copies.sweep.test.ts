// LIKE, LOCATION and SHALLOW CLONE.
import { readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { age } from "../../../support/cleanup";
import { siblings } from "../../../support/sibling-tables";
import { tableAt, work } from "../../../support/tables";

const ROWS = "INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'b'); INSERT INTO t VALUES (4, 'a'), (5, 'b')";
const ids = (table) => table.column("SELECT id FROM t ORDER BY id");
const contents = (table) =>
  table.files().map((file) => [file, readFileSync(path.join(table.location, file), "hex")]);

async function deltaSource(properties = "'k' = 'v'") {
  const tables = siblings();
  await tables.a.run(
    `CREATE TABLE t (id INT, p STRING) USING delta PARTITIONED BY (p) TBLPROPERTIES (${properties}); ${ROWS}; DELETE FROM t WHERE id = 2`,
  );
  return tables;
}

it.each(["false", "true"])(
  "never touches the source's files from a clone, with vectors %s",
  async (vectors) => {
    const { a, b, run } = await deltaSource(
      `'delta.enableDeletionVectors' = '${vectors}', 'delta.columnMapping.mode' = 'name'`,
    );
    const before = contents(a);
    const { preview } = await run(
      "CREATE TABLE b SHALLOW CLONE a TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 0 seconds')",
    );
    expect(preview.warnings.join()).toContain("The files are shared");
    expect(await ids(b)).toEqual([1, 3, 4, 5]);
    await b.run(
      "INSERT INTO t VALUES (6, 'b'); DELETE FROM t WHERE id = 1; UPDATE t SET id = 7 WHERE id = 5; OPTIMIZE t",
    );
    for (const table of [a, b])
      age(
        table,
        table.files().filter((name) => !name.startsWith("_delta_log")),
        40,
      );
    const fileCount = b.files().length;
    await b.run("VACUUM t");
    expect(b.files().length).toBeLessThan(fileCount);
    expect(await ids(b)).toEqual([3, 4, 6, 7]);
    expect(contents(a)).toEqual(before);
    expect(await b.column("SELECT id FROM t VERSION AS OF 0 ORDER BY id")).toEqual([1, 3, 4, 5]);
  },
);

it("clones a version, leaves a table that exists, and replaces it", async () => {
  const { a, b, run } = await deltaSource("'delta.enableDeletionVectors' = 'true'");
  const { preview } = await run("CREATE OR REPLACE TABLE b SHALLOW CLONE a VERSION AS OF 1");
  expect(preview.sparkSql).toContain(`SHALLOW CLONE delta.\`${a.location}\` VERSION AS OF 1`);
  expect((await run("CREATE TABLE IF NOT EXISTS b SHALLOW CLONE a")).kind).toBe("unchanged");
  expect(await ids(b)).toEqual([1, 2, 3]);
  await run("CREATE OR REPLACE TABLE b SHALLOW CLONE a");
  expect(await ids(b)).toEqual([1, 3, 4, 5]);
  await expect(run("REPLACE TABLE a SHALLOW CLONE b")).rejects.toThrow("itself");
  await expect(run("REPLACE TABLE b SHALLOW CLONE b")).rejects.toThrow("itself");
});

it("commits no clone whose files have gone since the preview", async () => {
  const { a, plan } = await deltaSource();
  await using cloning = await plan("CREATE TABLE b SHALLOW CLONE a VERSION AS OF 1");
  rmSync(path.join(a.location, "p=a"), { recursive: true });
  await expect(cloning.apply(work)).rejects.toThrow("vacuumed");
});

it("makes a Delta table LIKE another, with its constraints", async () => {
  const { a, b, run } = await deltaSource();
  await a.run("ALTER TABLE t ADD CONSTRAINT positive CHECK (id > 0)");
  await expect(run("CREATE TABLE b LIKE a USING iceberg")).rejects.toThrow("needs a source that is iceberg");
  await run("CREATE TABLE b LIKE a");
  expect(await ids(b)).toEqual([]);
  await expect(b.run("INSERT INTO t VALUES (0, 'a')")).rejects.toThrow("positive");
  expect(await b.rows("SHOW TBLPROPERTIES t")).toEqual(await a.rows("SHOW TBLPROPERTIES t"));
});

it.each([1, 2])("makes an Iceberg v%i table LIKE another, in a folder of its own", async (version) => {
  const { a, b, run } = siblings();
  await a.run(
    `CREATE TABLE t (old INT, id INT NOT NULL, p STRING) PARTITIONED BY (p) TBLPROPERTIES ('format-version' = ${version}, 'write.data.path' = '${a.location}/rows');
     ALTER TABLE t DROP COLUMN old; ALTER TABLE t REPLACE PARTITION FIELD p WITH bucket(2, id); ALTER TABLE t WRITE ORDERED BY p`,
  );
  await expect(run("CREATE TABLE b SHALLOW CLONE a")).rejects.toThrow("needs a source that is delta");
  await run("CREATE TABLE b LIKE a");
  await b.run(ROWS);
  expect(await ids(b)).toEqual([1, 2, 3, 4, 5]);
  const metadata = await b.metadata();
  expect(metadata["partition-specs"][0].fields).toMatchObject([{ "field-id": 1000, transform: "bucket[2]" }]);
  expect(metadata["sort-orders"][0].fields).toMatchObject([{ "source-id": 3 }]);
  expect(metadata.properties).not.toHaveProperty(["write.data.path"]);
});

it("creates a table at its LOCATION, and leaves one that is there already", async () => {
  const { folder, run } = siblings();
  await run("CREATE TABLE c USING delta LOCATION 'deep/c' AS SELECT 1 AS id");
  await expect(run("CREATE TABLE d USING delta LOCATION 'deep/c'")).rejects.toThrow("already a table");
  await expect(run("CREATE OR REPLACE TABLE d (id INT) LOCATION 'deep/c'")).rejects.toThrow(
    "whether its rows should stay",
  );
  await expect(run("CREATE TABLE d (id INT) LOCATION 'deep/c/inner'")).rejects.toThrow("inside the table");
  expect(await ids(tableAt(path.join(folder, "deep/c")))).toEqual([1]);
});
