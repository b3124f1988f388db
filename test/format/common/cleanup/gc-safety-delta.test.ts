// No needed or foreign file is deleted, whatever else is in or around the table's folder.
import {
  cpSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { qualifiedLocation } from "../../../../format/storage/location";
import { commitOf, logPath, writeCommit, writerFeatures } from "../../../support/delta";
import { faultsOf } from "../../../support/faults";
import { tableAt, work } from "../../../support/tables";
import {
  DAY_MS,
  age,
  applyAfter,
  at,
  failing,
  goneAfter,
  plant,
  reusable,
  sizesOf,
} from "../../../support/cleanup";

const VACUUM = "VACUUM t";
const CLEAN_LOG = "CALL system.clean_log('t')";
const CHECKPOINT = "CALL system.checkpoint('t')";

function edit(table, version, pattern, replacement) {
  writeFileSync(
    logPath(table, version),
    readFileSync(logPath(table, version), "utf8").replace(pattern, replacement),
  );
}

// Versions 1 to 5 have the rows {1}, {2}, {3, 4, 5}, {4, 5} and {5}. The last two are made by deletion vectors.
const fresh = reusable(
  `CREATE TABLE t (id INT) USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
  INSERT INTO t VALUES (1); INSERT OVERWRITE t VALUES (2); INSERT OVERWRITE t VALUES (3), (4), (5);
  DELETE FROM t WHERE id = 3; DELETE FROM t WHERE id = 4`,
  (table) => {
    for (const [version, days] of [
      [2, 30],
      [3, 20],
      [4, 10],
      [5, 2],
    ])
      edit(table, version, /(?<="deletionTimestamp":)\d+/, String(Date.now() - days * DAY_MS));
  },
);

const addOf = (table, version) => commitOf(table, version).add[0];
const logName = (version, suffix = "json") =>
  path.relative("/t", logPath({ location: "/t" }, version, suffix));
const removedLongAgo = (table) => [1, 2].map((version) => addOf(table, version).path).sort();

function configure(table, version, settings) {
  const [metaData] = commitOf(table, 0).metaData;
  writeCommit(table, version, {
    metaData: { ...metaData, configuration: { ...metaData.configuration, ...settings } },
  });
}

describe("VACUUM", () => {
  test("keeps live files, recent tombstones and the vectors of both", async () => {
    const table = await fresh();
    const dry = await table.run("VACUUM t DRY RUN");
    const gone = await goneAfter(table, VACUUM);
    expect(gone).toEqual(removedLongAgo(table));
    expect(dry).toMatchObject({
      kind: "unchanged",
      result: { rows: gone.map((file) => [qualifiedLocation(at(table, file))]) },
    });
    expect(await table.column("FROM t UNION ALL FROM t VERSION AS OF 4 ORDER BY 1")).toEqual([4, 5, 5]);
    await expect(table.rows("FROM t VERSION AS OF 2")).rejects.toThrow("its files have been vacuumed");
    expect(await faultsOf(table)).toEqual([]);
  });

  test("takes a vector once its tombstone is old, and keeps the file that is live under another", async () => {
    const table = await fresh();
    configure(table, 6, { "delta.deletedFileRetentionDuration": "1 day" });
    expect((await goneAfter(table, VACUUM)).filter((file) => file.endsWith(".bin"))).toHaveLength(1);
    expect(await table.column("FROM t")).toEqual([5]);
  });

  test("takes old orphans, and no young, hidden, linked or neighbouring file", async () => {
    const table = await fresh();
    const taken = ["_change_data/old.parquet", "_delta_index/x", "a b%20é+.parquet", "p=1/x.parquet"];
    for (const file of [
      ...taken,
      "_SUCCESS",
      ".hidden/x",
      "_checkpoints/0",
      "metadata/x.avro",
      "_change_data/recent.parquet",
    ])
      plant(table, file);
    plant(table, "lakescope.json", 40, "{}");
    writeCommit(table, 6, {
      cdc: { path: "_change_data/recent.parquet", partitionValues: {}, size: 5, dataChange: false },
    });
    plant(table, "in-flight.parquet", 6.9);
    symlinkSync(path.dirname(plant(table, "../t_2/x.parquet")), at(table, "link"));
    expect(await goneAfter(table, VACUUM)).toEqual([...taken, ...removedLongAgo(table)].sort());
    expect(existsSync(at(table, "link/x.parquet"))).toBe(true);
  });

  test("finds files by escaped, absolute and untidy paths", async () => {
    const table = await fresh();
    const paths = {
      "p=a b%3A/1+é.parquet": "p=a%20b%253A/1+%C3%A9.parquet",
      "2.parquet": `file:${at(table, "2.parquet")}`,
      "3.parquet": `file://${at(table, "3.parquet")}`,
      "q/4.parquet": "./q//4.parquet",
      "5%20.parquet": "5%20.parquet",
    };
    for (const file of Object.keys(paths)) plant(table, file);
    writeCommit(
      table,
      6,
      ...Object.values(paths).map((recorded) => ({ add: { ...addOf(table, 1), path: recorded } })),
    );
    expect(await goneAfter(table, VACUUM)).toEqual(removedLongAgo(table));
  });

  test("dates a removal that has no time by its commit", async () => {
    const table = await fresh();
    edit(table, 3, /"deletionTimestamp":\d+,/, "");
    age(table, [logName(3)], 1);
    expect(await goneAfter(table, VACUUM)).toEqual([addOf(table, 1).path]);
  });

  test("honours a longer retention, though the checkpoint has forgotten the removal", async () => {
    const table = await fresh();
    await table.run(CHECKPOINT);
    expect(await goneAfter(table, "VACUUM t RETAIN 600 HOURS")).toEqual([addOf(table, 1).path]);
  });

  test("refuses a retention shorter than the table's", async () => {
    await expect((await fresh()).run("VACUUM t RETAIN 167 HOURS")).rejects.toThrow(
      "keeps removed files for 168 hours",
    );
  });

  test("the inventory's steps say what the preview says", async () => {
    const table = await fresh();
    configure(table, 6, { "delta.deletedFileRetentionDuration": "0 hours" });
    plant(table, "orphan", 25);
    const { retention } = await (await table.open()).inventory(work);
    expect(retention.map(({ versionsLost, filesFreed }) => [versionsLost, filesFreed])).toEqual([
      [1, 1],
      [1, 2],
      [2, 3],
      [3, 4],
    ]);
    for (const { cutoffMs, versionsLost, filesFreed, bytesFreed } of retention) {
      await using plan = await table.plan(
        `VACUUM t RETAIN ${Math.floor((Date.now() - cutoffMs) / 3_600_000) - 1} HOURS`,
      );
      const { listing, warnings } = plan.preview;
      expect(listing.rows).toHaveLength(filesFreed);
      expect(listing.rows.reduce((sum, [file]) => sum + sizesOf(table).get(file), 0)).toBe(bytesFreed);
      expect(warnings.join()).toMatch(new RegExp(`${versionsLost} versions? can then no longer`));
    }
  });

  test("spares what a RESTORE has brought back since the preview", async () => {
    const table = await fresh();
    const gone = await goneAfter(table, () =>
      applyAfter(table, VACUUM, () => table.run("RESTORE TABLE t TO VERSION AS OF 1")),
    );
    expect(gone).toEqual([addOf(table, 2).path]);
    expect(await table.column("FROM t")).toEqual([1]);
  });

  test("spares what a retention that was raised since the preview keeps", async () => {
    const table = await fresh();
    const raise = () => configure(table, 6, { "delta.deletedFileRetentionDuration": "25 days" });
    expect(await goneAfter(table, () => applyAfter(table, VACUUM, raise))).toEqual([addOf(table, 1).path]);
  });

  test("keeps a file that the commits list and a checkpoint leaves out", async () => {
    const table = await fresh();
    const file = addOf(table, 1).path;
    await table.run(CHECKPOINT);
    edit(table, 2, /\{"remove".*\n/, "");
    await using plan = await table.plan(VACUUM);
    expect(plan.preview.warnings).toContainEqual(
      expect.stringContaining(`1 file that the commits list and a checkpoint does not: ${file}.`),
    );
    expect(await goneAfter(table, () => plan.apply(work))).toEqual([addOf(table, 2).path]);

    // With that commit gone, nothing says that the file was never removed.
    rmSync(logPath(table, 2));
    expect(await goneAfter(table, VACUUM)).toEqual([file]);
  });

  test("keeps a file whose recent removal only a checkpoint records", async () => {
    const table = await fresh();
    const vector = table.files().filter((file) => file.startsWith("deletion_vector"));
    await table.run(`INSERT OVERWRITE t VALUES (6); ${CHECKPOINT}; INSERT INTO t VALUES (7); ${CHECKPOINT}`);
    const [removed, old] = [addOf(table, 3).path, removedLongAgo(table)];
    for (let version = 0; version < 7; version++) rmSync(logPath(table, version));
    expect(await goneAfter(table, VACUUM)).toEqual(old);
    expect(table.files()).toEqual(expect.arrayContaining([removed, ...vector]));
  });

  test("reports only the deletions that happened", async () => {
    const table = await fresh(failing("delete", (location) => location.endsWith("stuck")));
    plant(table, "stuck");
    expect(await table.run(VACUUM)).toMatchObject({
      summary: expect.stringContaining("Deleted 2 unused files"),
      unfinished: { message: expect.stringContaining("That leaves 1 file.") },
    });
    await expect(table.run(VACUUM)).rejects.toThrow("The disk failed");
  });

  test.each([
    [
      "an unknown writer feature",
      (table) => writeCommit(table, 6, writerFeatures("catalogManaged")),
      "catalogManaged",
    ],
    [
      "an unreadable retention",
      (table) => configure(table, 6, { "delta.deletedFileRetentionDuration": "1 month" }),
      "unclear how long",
    ],
    ["a nested Delta table", (table) => plant(table, `inner/${logName(0)}`), "another table"],
    ["a nested Iceberg table", (table) => plant(table, "inner/metadata/v1.metadata.json"), "another table"],
    ...["inner/_delta_log", "inner/metadata", "inner/.hoodie", "metadata"].map((log) => [
      `a table whose ${log} is a link`,
      (table) => {
        plant(table, "inner/data/x.parquet");
        symlinkSync(path.dirname(plant(table, "../elsewhere/log")), at(table, log));
      },
      "another table",
    ]),
    ["an Iceberg table in its folder", (table) => plant(table, "metadata/v1.metadata.json"), "another table"],
    ["a table around it", (table) => plant(table, `../${logName(0)}`), "is inside the table"],
    ["an empty commit", (table) => truncateSync(logPath(table, 1), 0), "is damaged"],
    ["a missing commit", (table) => rmSync(logPath(table, 3)), "is missing"],
    ["a commit that lost a line", (table) => edit(table, 5, /\{"add".*\n/, ""), "does not add up"],
    [
      "a linked log",
      (table) => {
        renameSync(at(table, "_delta_log"), at(table, "../log"));
        symlinkSync("../log", at(table, "_delta_log"));
      },
      "through the link",
    ],
    ...["other://host/t", "file:///original/t"].map((place) => [
      `its own files named under ${place}`,
      (table) => {
        plant(table, "x.parquet");
        writeCommit(table, 6, { add: { ...addOf(table, 1), path: `${place}/x.parquet` } });
      },
      "may be the same file",
    ]),
  ])("deletes nothing given %s, even one that comes after the preview", async (_, cause, message) => {
    const table = await fresh();
    await using plan = await table.plan(VACUUM);
    cause(table);
    const files = table.files();
    await expect(table.plan(VACUUM)).rejects.toThrow(message);
    await expect(plan.apply(work)).rejects.toThrow(message);
    expect(table.files()).toEqual(files);
  });

  test("stops if another table has taken this one's place", async () => {
    const table = await fresh();
    const replace = () =>
      writeCommit(table, 6, { metaData: { ...commitOf(table, 0).metaData[0], id: "other" } });
    expect((await applyAfter(table, VACUUM, replace)).kind).toBe("stale");
  });
});

test("a checkpoint is of the newest version when it is applied", async () => {
  const table = await fresh();
  const outcome = await applyAfter(table, CHECKPOINT, () => configure(table, 6, {}));
  expect(outcome).toMatchObject({ kind: "committed", result: { rows: [["6"]] } });
  expect(table.files()).toContain(logName(6, "checkpoint.parquet"));
  expect((await table.run(CHECKPOINT)).kind).toBe("unchanged");
});

describe("log clean-up", () => {
  // Versions 0 to 5, with checkpoints of 2 and 4.
  const logged =
    reusable(`CREATE TABLE t (id INT) USING delta TBLPROPERTIES ('delta.checkpointInterval' = '2');
    INSERT INTO t VALUES (1); INSERT INTO t VALUES (2); ALTER TABLE t SET TBLPROPERTIES ('a' = '1');
    INSERT INTO t VALUES (3); ALTER TABLE t SET TBLPROPERTIES ('a' = '2')`);
  const before = (table, version) =>
    table.files().filter((file) => /^_delta_log\/\d/.test(file) && file < logName(version, ""));
  const checkpoint = (table, version) => logPath(table, version, "checkpoint.parquet");

  test("keeps the newest old checkpoint, its commit and all later ones", async () => {
    const table = await logged();
    const expected = before(table, 4);
    expect((await table.run("CALL system.clean_log('t', dry_run => true)")).result.rows).toHaveLength(
      expected.length,
    );
    expect(await goneAfter(table, CLEAN_LOG)).toEqual(expected);
    expect(await table.column("FROM t VERSION AS OF 4 ORDER BY 1")).toEqual([1, 2, 3]);
    await expect(table.rows("FROM t VERSION AS OF 3")).rejects.toThrow("its log has been cleaned up");
    expect(await faultsOf(table)).toEqual([]);
    expect(await goneAfter(table, VACUUM)).toEqual([]);
  });

  test.each([
    ["is too young", (table) => age(table, [logName(4)], 29)],
    ["is cut short", (table) => truncateSync(checkpoint(table, 4), 100)],
    [
      "lacks a file",
      (table) => cpSync(checkpoint(table, 2), checkpoint(table, 4)) ?? rmSync(logPath(table, 5, "crc")),
    ],
  ])("falls back on an earlier checkpoint when the newest %s", async (_, cause) => {
    const table = await logged();
    cause(table);
    const expected = before(table, 2);
    expect(await goneAfter(table, CLEAN_LOG)).toEqual(expected);
  });

  test("deletes nothing without a checkpoint", async () => {
    expect((await (await fresh()).run(CLEAN_LOG)).kind).toBe("unchanged");
  });

  test("deletes oldest first, and stops at a failure", async () => {
    const table = await logged(
      failing("delete", (location) => location.endsWith(logName(2, "checkpoint.parquet"))),
    );
    const expected = before(table, 2);
    expect(
      await goneAfter(table, async () => expect((await table.run(CLEAN_LOG)).unfinished).toBeDefined()),
    ).toEqual(expected);
  });

  test("leaves no hint to a deleted checkpoint", async () => {
    const table = await logged();
    writeFileSync(at(table, "_delta_log/_last_checkpoint"), '{"version":2,"size":4}');
    expect(await goneAfter(table, CLEAN_LOG)).toContain("_delta_log/_last_checkpoint");
    expect(await faultsOf(table)).toEqual([]);
  });

  test("keeps the sidecars that are in use or young", async () => {
    const table = await logged();
    for (const [name, days] of [
      ["used", 40],
      ["young", 0.9],
      ["unused", 40],
    ])
      plant(table, `_delta_log/_sidecars/${name}.parquet`, days, readFileSync(checkpoint(table, 4)));
    const actions = [
      { checkpointMetadata: { version: 5 } },
      { sidecar: { path: "used.parquet", sizeInBytes: 1, modificationTime: 1 } },
    ];
    plant(
      table,
      logName(5, "checkpoint.0.json"),
      0,
      actions.map((action) => JSON.stringify(action)).join("\n"),
    );
    age(table, [logName(5)], 0);
    const gone = await goneAfter(table, CLEAN_LOG);
    expect(gone.filter((file) => file.includes("_sidecars"))).toEqual([
      "_delta_log/_sidecars/unused.parquet",
    ]);
  });

  test.each([
    ["checkpointProtection", (table) => writeCommit(table, 6, writerFeatures("checkpointProtection"))],
    ["enableExpiredLogCleanup", (table) => configure(table, 6, { "delta.enableExpiredLogCleanup": "false" })],
    ["logRetentionDuration", (table) => configure(table, 6, { "delta.logRetentionDuration": "long" })],
  ])("refuses because of %s", async (name, cause) => {
    const table = await logged();
    cause(table);
    await expect(table.run(CLEAN_LOG)).rejects.toThrow(name);
  });

  test("refuses a log that is a link to another table's", async () => {
    const table = await logged();
    const other = tableAt(path.dirname(plant(table, "../other/x")));
    symlinkSync(at(table, "_delta_log"), at(other, "_delta_log"));
    await expect(other.run(CLEAN_LOG)).rejects.toThrow("is a link");
  });
});
