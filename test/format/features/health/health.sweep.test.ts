import { readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { dataFiles, deleteKeys, deletePositions } from "../../../support/deletes";
import { newTable, work } from "../../../support/tables";
import {
  FORMATS,
  appendCopies,
  create,
  expectMaintained,
  fill,
  findingOf,
  findingsOf,
  mergeOnRead,
  repeated,
  rulesOf,
  singles,
} from "./support/tables";

/** Runs the finding's printed fix, which must clear it. */
async function expectCleared(table, rule, message) {
  const finding = await findingOf(table, rule);
  expect(finding?.message, rule).toMatch(message);
  await table.run(finding.fix);
  expect(await rulesOf(table)).not.toContain(rule);
}

/** For a fix that rewrites files, which must also keep every row. */
async function expectFixed(table, rule, message) {
  const rows = await table.rows("SELECT * FROM t ORDER BY ALL");
  await expectCleared(table, rule, message);
  expect(await table.rows("SELECT * FROM t ORDER BY ALL")).toEqual(rows);
}

function backdate(folder, days) {
  const then = new Date(Date.now() - days * 86_400_000);
  for (const name of readdirSync(folder)) utimesSync(path.join(folder, name), then, then);
}

describe.each(FORMATS)("%s", (format) => {
  test("files of a good size are neither small nor a trend", async () => {
    const key = format === "delta" ? "delta.targetFileSize" : "write.target-file-size-bytes";
    const table = await newTable(create(format, `TBLPROPERTIES ('${key}' = '300')`) + singles(6));
    expect(await rulesOf(table)).toEqual([]);
  });

  test("small files are counted by partition, and a partition's fix leaves the others alone", async () => {
    const rows = (n) => `INSERT INTO t VALUES (${n}, 'it''s'), (${n}, NULL)${n < 4 ? `, (${n}, 'few')` : ""}`;
    const table = await newTable(create(format, "PARTITIONED BY (city)") + repeated(5, rows));
    const { title, partitions } = await findingOf(table, "small-files");
    expect(title).toBe("10 small files");
    expect(partitions.map(({ partition }) => partition).sort()).toEqual(["city=it's", "city=null"]);
    await table.run(partitions[0].fix);
    expect((await findingOf(table, "small-files")).partitions).toEqual([partitions[1]]);
    await table.run(partitions[1].fix);
    expect(await rulesOf(table)).toEqual([]);
  });

  test("small commits are found at five files, and as a trend, with one fix for both", async () => {
    const table = await newTable(create(format));
    expect(await rulesOf(table)).toEqual([]);
    await table.run(singles(4));
    expect(await rulesOf(table)).toEqual([]);
    await table.run(singles(2));
    const [small, rising] = await findingsOf(table);
    expect(small).toMatchObject({
      rule: "small-files",
      message: expect.stringMatching(/^6 of 6 /),
      fix: rising.fix,
    });
    await expectFixed(table, "files-to-open-rising", /rose from [01] to 6 in [56] commits/);
    expect(await rulesOf(table)).toEqual([]);
  });

  test("deleted-rows starts above a tenth", async () => {
    const table = await newTable(`${mergeOnRead(format)}${fill(100)} DELETE FROM t WHERE id < 10`);
    expect(await rulesOf(table)).not.toContain("deleted-rows");
    await table.run("DELETE FROM t WHERE id = 10");
    await expectFixed(table, "deleted-rows", /^11 of 100 stored rows \(11%\)/);
  });

  test("delete-files starts above a fifth, and delete-files-rising at five rises", async () => {
    const table = await newTable(mergeOnRead(format) + repeated(5, (n) => fill(100, "a", n * 100)));
    await table.run("DELETE FROM t WHERE id = 0");
    expect(await rulesOf(table)).not.toContain("delete-files");
    await table.run(repeated(3, (n) => `DELETE FROM t WHERE id = ${n + 1}00`));
    expect((await findingOf(table, "delete-files")).message).toMatch(/^4 .* for 5 data files \(80%\)/);
    expect(await rulesOf(table)).not.toContain("delete-files-rising");
    await table.run("DELETE FROM t WHERE id = 400");
    await expectFixed(table, "delete-files-rising", /rose from 0 to 5 in 5 commits/);
    expect(await rulesOf(table)).toEqual([]);
  });

  test("the fix of delete-files applies a single deleted row", async () => {
    const table = await newTable(
      mergeOnRead(format, "PARTITIONED BY (city)") + fill(100) + fill(100, "b", 100),
    );
    await table.run("DELETE FROM t WHERE id IN (0, 100)");
    await table.run((await findingOf(table, "delete-files")).partitions[0].fix);
    await expectFixed(table, "delete-files", /^1 .* for 2 data files/);
  });

  test("copy-on-write does not suit many small changes", async () => {
    const update = (n) => `UPDATE t SET city = 'b' WHERE id = ${n}`;
    const table = await newTable(create(format) + fill(100) + repeated(4, update));
    expect(await rulesOf(table)).toEqual([]);
    await table.run(update(5));
    await expectCleared(table, "write-mode", /^5 of the last .* Merge-on-read/);
  });

  test("merge-on-read does not suit large ones", async () => {
    const remove = (n) => `DELETE FROM t WHERE id % 4 = ${n}`;
    const table = await newTable(mergeOnRead(format) + fill(100) + repeated(3, remove));
    await expectCleared(table, "write-mode", /^3 of the last .* 75 in all. Copy-on-write/);
  });
});

describe("iceberg alone", () => {
  test.each(["month", "hour"])("the fix for one %s reaches no other", async (unit) => {
    const rows = "INSERT INTO t VALUES (TIMESTAMP '2025-12-31 23:59:59'), (TIMESTAMP '2026-01-01 00:00:00')";
    const table = await newTable(
      `CREATE TABLE t (ts TIMESTAMP) PARTITIONED BY (${unit}(ts));${repeated(5, () => rows)}`,
    );
    for (const [index, { fix }] of (await findingOf(table, "small-files")).partitions.entries()) {
      await table.run(fix);
      expect(await dataFiles(table)).toHaveLength([6, 2][index]);
    }
    expect(await rulesOf(table)).toEqual([]);
  });

  test("deletes by key are an estimate", async () => {
    const table = await newTable(create("iceberg") + fill(10));
    await deleteKeys(table, 1, "1, 2, 99");
    await expectFixed(table, "deleted-rows", /^About 3 of 10/);
    expect(await rulesOf(table)).toEqual([]);
  });

  test("dangling deletes, of either kind, count as nothing else", async () => {
    const table = await newTable(create("iceberg", "PARTITIONED BY (city)") + fill(10));
    const [file] = await dataFiles(table);
    await deletePositions(table, [[{ ...file, path: "gone", partition: ["b"] }, 0]]);
    await deleteKeys(table, 1, "1", { partition: ["b"] });
    expect(await rulesOf(table)).toEqual(["dangling-deletes"]);
    await expectFixed(table, "dangling-deletes", /lists 2 delete files/);
  });

  test("files under an old spec", async () => {
    const table = await newTable(
      `${create("iceberg")}${fill(3)} ALTER TABLE t ADD PARTITION FIELD city; ${fill(3)}`,
    );
    await expectFixed(table, "old-spec-files", /1 of 2 data files/);
  });

  test("too many manifests, snapshots and metadata files", async () => {
    const properties =
      "'commit.manifest-merge.enabled' = 'false', 'write.metadata.previous-versions-max' = '1'";
    const table = await newTable(create("iceberg", `TBLPROPERTIES (${properties})`) + singles(1));
    await appendCopies(table, 101);
    expect(await rulesOf(table)).not.toContain("stale-metadata-files");
    await expectCleared(table, "many-manifests", /has 102 manifests, where about 1 would do/);
    await expectCleared(table, "many-snapshots", /keeps 102 snapshots .* keeps the newest 50/);
    expect(await table.snapshotIds()).toHaveLength(51);
    await expectCleared(table, "many-metadata-files", /has 105 metadata files/);
    backdate(path.join(table.location, "metadata"), 4);
    await expectCleared(table, "stale-metadata-files", /^10\d metadata files/);
  });

  test("a table that cannot be written says why its fix will not run", async () => {
    const table = await newTable(create("iceberg") + singles(5));
    expect((await findingOf(table, "small-files")).refusal).toBeUndefined();
    const { findings } = await table.service.health(await table.metadataFile(), work);
    expect(findings[0].refusal.message).toContain(".metadata.json");
  });
});

describe("delta alone", () => {
  const commits = (count) => repeated(count, (n) => `ALTER TABLE t SET TBLPROPERTIES ('n' = '${n}')`);

  test("small files are merged though large ones lie between them", async () => {
    const table = await newTable(
      create("delta") + repeated(5, (n) => fill(1, "a", n) + fill(2000).slice(0, -1)),
    );
    const sizes = table.files().filter((file) => /^[^_]*\.parquet$/.test(file));
    const largest = Math.max(...sizes.map((file) => statSync(path.join(table.location, file)).size));
    await table.run(`ALTER TABLE t SET TBLPROPERTIES ('delta.targetFileSize' = '${largest + 1}')`);
    await expectFixed(table, "small-files", /^5 of 10 data files/);
  });

  test("an overdue checkpoint", async () => {
    const table = await newTable(create("delta") + commits(11));
    expect(await rulesOf(table)).toEqual([]);
    for (const name of table.files())
      if (name.includes("checkpoint")) rmSync(path.join(table.location, name));
    await expectCleared(table, "checkpoint-overdue", /^11 commits .* every 10/);
  });

  test.each(["its fix", "maintenance"])(
    "a log that has outlived its retention is cleaned by %s",
    async (way) => {
      const table = await newTable(
        create("delta", "TBLPROPERTIES ('delta.checkpointInterval' = '101')") + commits(102),
      );
      expect(await rulesOf(table)).toEqual([]);
      backdate(path.join(table.location, "_delta_log"), 32);
      if (way === "maintenance") await expectMaintained(table, "stale-metadata-files");
      else await expectCleared(table, "stale-metadata-files", /^101 metadata files/);
    },
  );
});
