// Whatever is due, one run of maintenance clears it.
import { statSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { dataFiles, deleteKeys } from "../../../support/deletes";
import { newTable, work } from "../../../support/tables";
import { reusable } from "../../../support/cleanup";
import {
  FORMATS,
  MERGE_ON_READ,
  appendCopies,
  create,
  fill,
  expectMaintained,
  mergeOnRead,
  repeated,
  rulesOf,
  singles,
} from "./support/tables";

describe.each(FORMATS)("maintenance of %s", (format) => {
  const key = format === "delta" ? "delta.targetFileSize" : "write.target-file-size-bytes";
  const noise = (count, city, from) =>
    `INSERT INTO t SELECT range::INT + ${from}, '${city}', md5((range + ${from})::TEXT) FROM range(${count});`;

  /** Ten files in the partition a and six in b, of 200 rows each, which is the target size. */
  const wellSized = reusable(
    `CREATE TABLE t (id INT, city STRING, noise STRING) USING ${format} PARTITIONED BY (city)
     TBLPROPERTIES (${MERGE_ON_READ[format]});
     ${repeated(10, (n) => noise(200, "a", n * 200))} ${repeated(6, (n) => noise(200, "b", 2000 + n * 200))}`,
    async (table) => {
      const files = table.files().filter((file) => file.includes("city="));
      const largest = Math.max(...files.map((file) => statSync(path.join(table.location, file)).size));
      await table.run(`ALTER TABLE t SET TBLPROPERTIES ('${key}' = '${Math.round(largest * 1.1)}')`);
    },
  );
  const deletesIn = async (table) => {
    const { partitions } = await (await table.open()).healthMetrics(work);
    return Object.fromEntries(partitions.map(({ name, deleteFiles }) => [name, deleteFiles]));
  };

  test("applies a single deleted row that health warns of", async () => {
    await expectMaintained(
      await newTable(`${mergeOnRead(format)}${fill(100)} DELETE FROM t WHERE id = 0`),
      "delete-files",
    );
  });

  test("applies the deletes of a partition that is over a limit, or that merging would take over it", async () => {
    const table = await wellSized();
    // The small files hide the deletes of a, until they are merged. The one commit that removes a file ends the trend.
    await table.run(
      `${repeated(6, (n) => noise(1, "a", 9000 + n))} DELETE FROM t WHERE id IN (0, 200, 400, 2000);
       ${noise(1, "c", 9999)} DELETE FROM t WHERE city = 'c'`,
    );
    expect(await rulesOf(table)).toEqual(["small-files"]);
    await expectMaintained(table);
    expect(await deletesIn(table)).toEqual({ "city=a": 0, "city=b": 1 });
  });

  test("ends a rise in deletes that is under the limits", async () => {
    const table = await wellSized();
    await table.run("DELETE FROM t WHERE id = 0");
    await expectMaintained(table, "files-to-open-rising");
  });

  test("merges the files that deletes have made small", async () => {
    const table = await wellSized();
    await table.run("DELETE FROM t WHERE id % 10 > 1");
    await expectMaintained(table, "deleted-rows");
  });
});

describe("maintenance of one format", () => {
  test("drops dangling deletes and deletes by key, and moves files to the current spec", async () => {
    const table = await newTable(
      `${create("iceberg")}${fill(30)} ALTER TABLE t ADD PARTITION FIELD city; ${singles(4)}${fill(30, "c")}`,
    );
    await deleteKeys(table, 1, "1", { specId: 1, partition: ["b"] });
    await deleteKeys(table, 1, "2", { specId: 1, partition: ["c"] });
    await expectMaintained(table, "dangling-deletes", "old-spec-files", "delete-files");
  });

  test.each([
    ["merges them all", 1000, 2],
    ["has nothing to merge", 1, 1],
  ])("leaves few manifests when the compaction %s", async (_, filesPerTarget, manifests) => {
    const table = await newTable(create("iceberg") + singles(1));
    const [{ sizeBytes }] = await dataFiles(table);
    await appendCopies(table, 101);
    await table.run(
      `ALTER TABLE t SET TBLPROPERTIES ('write.target-file-size-bytes' = '${sizeBytes * filesPerTarget}')`,
    );
    await expectMaintained(table, "many-manifests");
    expect(await table.rows("FROM t.manifests")).toHaveLength(manifests);
    expect(await table.snapshotIds()).toHaveLength(103);
  });

  test("rewrites the manifests that a compaction leaves, and expires what both commits let go", async () => {
    const table = await newTable(
      `${create("iceberg", "TBLPROPERTIES ('history.expire.max-snapshot-age-ms' = '1')")}
       INSERT INTO t SELECT range::INT, md5(range::TEXT) FROM range(200)`,
    );
    const [{ sizeBytes }] = await dataFiles(table);
    await appendCopies(table, 101);
    await table.run(
      `${singles(5)} ALTER TABLE t SET TBLPROPERTIES ('write.target-file-size-bytes' = '${sizeBytes}')`,
    );
    await expectMaintained(table, "many-manifests", "many-snapshots", "small-files");
    expect(await table.rows("FROM t.manifests")).toHaveLength(1);
    expect(await table.snapshotIds()).toHaveLength(2);
  });
});
