import { rmSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DAY_MS, EXPIRE, ORPHANS, at, plant, sizesOf } from "../../../support/cleanup";
import {
  ALL,
  MERGE_ON_READ,
  REWRITE_MANIFESTS,
  rewriteData,
  rewriteDeletes,
} from "../../../support/compaction";
import { newTable, tableAt, work } from "../../../support/tables";
import { comparisonsOf, figuresOf, previewOf } from "./support";

const INSERTS = `${"INSERT INTO t VALUES (1, 'eu');".repeat(5)} INSERT INTO t VALUES (2, 'us'), (3, 'us')`;
const regions = (using, rest = "") =>
  newTable(
    `CREATE TABLE t (id INT, region STRING) USING ${using} PARTITIONED BY (region) ${rest}; ${INSERTS}`,
  );

/** Each partition's mark, name and number of files. */
const partitionsOf = (preview) =>
  comparisonsOf(preview)
    .Partitions.slice(1)
    .map((line) => line.split(" | ").slice(0, 2).join(" | "));

describe.each(["iceberg", "delta"])("%s", (format) => {
  test("a compaction shows its partitions, sizes and totals, which the commit bears out", async () => {
    const table = await regions(format);
    await using plan = await table.plan("OPTIMIZE t");
    expect(partitionsOf(plan.preview)).toEqual(["~ region=eu | 5 → 1", "= region=us | 1"]);
    expect(plan.preview.fileSizes).toEqual([
      { fromBytes: 0, before: 6, after: 2 },
      { fromBytes: 4096, before: 0, after: 0 },
    ]);
    expect(plan.preview.figures[0]).toEqual({ name: "Data files", before: 6, after: 2, isEstimate: true });
    await plan.apply(work);
    expect(await table.rows("FROM t.files")).toHaveLength(2);
  });

  test("a new partitioning is shown against today's", async () => {
    const statement =
      format === "delta"
        ? "REPLACE TABLE t PARTITIONED BY (id) AS SELECT * FROM t"
        : "ALTER TABLE t SET PARTITION SPEC (id)";
    const preview = await previewOf(await regions(format), statement);
    expect(partitionsOf(preview)).toEqual([
      "- region=eu | 5",
      "- region=us | 1",
      "+ id=1 | 1",
      "+ id=2 | 1",
      "+ id=3 | 1",
    ]);
    const titled = (title) => preview.comparisons.find((each) => each.title === title);
    expect(
      titled(format === "delta" ? "Partition columns" : "Partition fields").rows.map(({ change }) => change),
    ).toEqual(["deleted", "inserted"]);
    expect(titled("Partitions").note.includes("keep their layout until")).toBe(format === "iceberg");
  });
});

test("a compaction after a new partitioning shows where the rows move", async () => {
  const table = await regions("iceberg");
  await table.run("ALTER TABLE t SET PARTITION SPEC (bucket(1, id))");
  expect(partitionsOf(await previewOf(table, "OPTIMIZE t")).at(-1)).toMatch(/^\+ id_bucket\w*=0 \| 1$/);
});

test("an estimate that fails leaves today's partitions, and the change goes ahead", async () => {
  const table = await regions("iceberg");
  rmSync(
    at(
      table,
      table.files().find((file) => file.endsWith(".parquet")),
    ),
  );
  await using plan = await table.plan("ALTER TABLE t ADD PARTITION FIELD id");
  expect(partitionsOf(plan.preview)).toEqual(["= region=eu | 5", "= region=us | 1"]);
  expect(plan.preview.comparisons[0].note).toContain("could not be estimated");
  expect((await plan.apply(work)).kind).toBe("committed");
});

test("a table of very many files is not sampled", async () => {
  const table = await regions("iceberg");
  await table.editMetadata(({ snapshots }) => (snapshots.at(-1).summary["total-data-files"] = "20001"));
  const preview = await previewOf(tableAt(table.location), "ALTER TABLE t ADD PARTITION FIELD id");
  expect(Object.keys(comparisonsOf(preview))).toEqual(["Partition fields"]);
  expect(preview.details.at(-1)).toContain("20,001 files");
});

test("rewrites of deletes and of manifests count what they rewrite", async () => {
  const table = await regions("iceberg", `TBLPROPERTIES (${MERGE_ON_READ})`);
  const manifests = await previewOf(table, REWRITE_MANIFESTS);
  expect(figuresOf(manifests)).toEqual({ Manifests: [6, 1] });
  expect(comparisonsOf(manifests).Manifests[1]).toBe("+ new: region=eu to region=us | 6");
  await table.run(
    "INSERT INTO t VALUES (4, 'x'), (5, 'x'), (6, 'x'); DELETE FROM t WHERE id = 4; DELETE FROM t WHERE id = 5",
  );
  const deletes = (await table.rows("FROM t.delete_files")).length;
  expect(partitionsOf(await previewOf(table, rewriteDeletes(ALL)))[0]).toMatch(/region=x \| (2 → )?1$/);
  expect(figuresOf(await previewOf(table, rewriteData(ALL)))["Delete files"]).toEqual([deletes, 0]);
});

test("an expiry lists its snapshots and exactly the files that go", async () => {
  const table = await regions("iceberg");
  await table.run("OPTIMIZE t");
  expect((await previewOf(table, "CALL system.expire_snapshots('t')")).summary).toBe(
    "No snapshot can expire. The retention of 5 days (history.expire.max-snapshot-age-ms) protects 7 younger snapshots.",
  );
  const before = sizesOf(table);
  await using plan = await table.plan(EXPIRE);
  await plan.apply(work);
  const gone = [...before.keys()].filter((file) => !sizesOf(table).has(file));
  expect(plan.preview.listing.rows.map(([file]) => file).sort()).toEqual(gone.sort());
  expect(figuresOf(plan.preview)).toEqual({
    "Versions lost": 6,
    "Files deleted": gone.length,
    "Space freed": gone.reduce((sum, file) => sum + before.get(file), 0),
  });
});

test("orphans are listed in full, also by Maintain, and the young ones are counted", async () => {
  const table = await newTable("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
  plant(table, "data/young.parquet", 1);
  expect((await previewOf(table, ORPHANS)).summary).toMatch(
    /minimum age of 3 days.* protects 1 younger file \(5 B\)\.$/,
  );
  for (let count = 0; count < 1001; count++) plant(table, `data/${count}.parquet`);
  expect((await previewOf(table, ORPHANS)).listing.rows).toHaveLength(1001);
  await using plan = await table.service.plan(table.location, { kind: "maintain" }, work);
  expect(plan.preview.listing.rows).toHaveLength(1001);
  expect(plan.preview.listing.columns.map(({ name }) => name)).toEqual(["path", "bytes", "modified", "step"]);
  expect(figuresOf(plan.preview)).toEqual({ "Files deleted": 1001, "Space freed": 5005 });
});

test("a vacuum names its retention, and lists the versions whose files go", async () => {
  const table = await regions("delta");
  await table.run("OPTIMIZE t");
  expect((await previewOf(table, "VACUUM t")).summary).toMatch(
    /retention of 7 days \(delta.deletedFileRetentionDuration\) protects 5 younger files/,
  );
  const later = Date.now() + 8 * DAY_MS;
  const clock = vi.spyOn(Date, "now").mockReturnValue(later);
  onTestFinished(() => clock.mockRestore());
  await using plan = await table.plan("VACUUM t");
  const lost = plan.preview.versionsLost.rows.map(([version]) => version);
  expect(lost).toEqual(["6", "5", "4", "3", "2", "1"]);
  await plan.apply(work);
  for (const version of lost)
    await expect(table.rows(`FROM t VERSION AS OF ${version}`)).rejects.toThrow("vacuumed");
  expect(await table.rows("FROM t VERSION AS OF 7")).toHaveLength(7);
});
