import { copyFileSync, cpSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { resolveVersion } from "../../../../format/delta/log/history";
import { readActions } from "../../../../format/delta/log/replay";
import { loadSource } from "../../../../format/delta/log/source";
import { TableError } from "../../../../format/base/errors";
import { localStorage } from "../../../../format/storage/local/local";
import { commitOf, logPath, writeCommit } from "../../../support/delta";
import { newTable, signal, tableAt, temporaryFolder, work } from "../../../support/tables";

const oneRow = (properties = "") =>
  newTable(`CREATE TABLE t (id INT) USING delta TBLPROPERTIES (${properties}); INSERT INTO t VALUES (1)`);

/** Opens the table afresh, as another process would. */
const ids = (table, clause = "") => tableAt(table.location).column(`SELECT id FROM t ${clause} ORDER BY id`);

describe("checkpoints", () => {
  async function checkpointed(properties = "") {
    const table = await oneRow(`'delta.checkpointInterval' = '4'${properties}`);
    writeCommit(table, 2, { txn: { appId: "stream", version: 7 } }, { futureAction: {} });
    await table.run("UPDATE t SET id = 2; INSERT INTO t VALUES (3); INSERT INTO t VALUES (4)");
    return table;
  }

  test("follow the interval, and alone hold the files, tombstones and transactions", async () => {
    const table = await checkpointed();
    expect(
      table
        .files()
        .filter((file) => file.includes("checkpoint"))
        .map((file) => path.basename(file)),
    ).toEqual(["00000000000000000004.checkpoint.parquet", "_last_checkpoint"]);
    const actions = await readActions(localStorage, logPath(table, 4, "checkpoint.parquet"));
    expect(actions.flatMap(Object.keys)).toEqual(["protocol", "metaData", "txn", "add", "add", "remove"]);

    for (const version of [0, 1, 2, 3]) rmSync(logPath(table, version));
    expect(await ids(table)).toEqual([2, 3, 4]);
    expect(await tableAt(table.location).rows("SELECT appId, version FROM t.transactions")).toEqual([
      ["stream", "7"],
    ]);
    await expect(ids(table, "VERSION AS OF 1")).rejects.toThrow("its log has been cleaned up");
  });

  test("can hold statistics as columns alone, which still skip files", async () => {
    const table = await checkpointed(", 'delta.checkpoint.writeStatsAsJson' = 'false'");
    const { add } = (await readActions(localStorage, logPath(table, 4, "checkpoint.parquet")))[3];
    expect([add.stats, add.stats_parsed]).toEqual([
      undefined,
      { numRecords: 1, minValues: { id: 2 }, maxValues: { id: 2 }, nullCount: { id: 0 } },
    ]);
    expect(
      await tableAt(table.location).service.rowCount({ table: table.location, filter: "id = 3" }, signal),
    ).toMatchObject({ rows: 1, filesRead: 1 });
  });

  test("a damaged or incomplete one is passed over while the commits remain", async () => {
    const table = await checkpointed();
    const checkpoint = logPath(table, 4, "checkpoint.parquet");
    copyFileSync(checkpoint, logPath(table, 5, "checkpoint.0000000001.0000000002.parquet"));
    writeFileSync(checkpoint, readFileSync(checkpoint).subarray(0, 100));
    expect(await ids(table)).toEqual([2, 3, 4]);
    rmSync(logPath(table, 0));
    await expect(ids(table)).rejects.toMatchObject({
      code: "corrupt",
      message: expect.stringContaining(checkpoint),
    });
  });
});

describe("damage is named, and never read as fewer rows", () => {
  test("a missing commit", async () => {
    const table = await oneRow();
    await table.run("INSERT INTO t VALUES (2)");
    rmSync(logPath(table, 1));
    await expect(ids(table)).rejects.toThrow("the commit for version 1 is missing");
  });

  test.each([0, -20])("a commit cut at %i", async (end) => {
    const table = await oneRow();
    writeFileSync(logPath(table, 1), readFileSync(logPath(table, 1)).subarray(0, end));
    await expect(ids(table)).rejects.toMatchObject({
      code: "corrupt",
      message: expect.stringContaining(logPath(table, 1)),
    });
  });

  test("a commit cut between two lines, which only its checksum shows", async () => {
    const table = await oneRow();
    writeFileSync(logPath(table, 1), `${readFileSync(logPath(table, 1), "utf8").split("\n")[0]}\n`);
    expect((await tableAt(table.location).open()).description).toBe("Delta, checksum mismatch");
    await expect(ids(table)).rejects.toThrow("does not add up");
    await expect(tableAt(table.location).run("INSERT INTO t VALUES (2)")).rejects.toThrow("does not add up");
  });

  test("a vacuumed version says so, to a query, a count and a restore", async () => {
    const table = await oneRow();
    await table.run("UPDATE t SET id = 2");
    rmSync(path.join(table.location, commitOf(table, 1).add[0].path));
    await expect(ids(table, "VERSION AS OF 1")).rejects.toThrow("vacuumed");
    await expect(
      table.service.rowCount({ table: table.location, at: { kind: "version", id: "1" } }, signal),
    ).rejects.toThrow("vacuumed");
    await expect(table.run("RESTORE t TO VERSION AS OF 1")).rejects.toThrow("vacuumed");
    expect(await ids(table)).toEqual([2]);
  });
});

test("a compacted log stands in for commits that are gone, unless it was not reconciled", async () => {
  const table = await oneRow();
  await table.run("UPDATE t SET id = 2; INSERT INTO t VALUES (3)");
  const [first, second] = [commitOf(table, 1), commitOf(table, 2)];
  const compact = (...actions) =>
    writeFileSync(
      logPath(table, 1, `${"2".padStart(20, "0")}.compacted.json`),
      actions.map((action) => JSON.stringify(action)).join("\n"),
    );
  const reconciled = [{ remove: second.remove[0] }, { add: second.add[0] }];
  compact(...reconciled, { add: first.add[0] });
  expect(await ids(table)).toEqual([2, 3]);
  rmSync(logPath(table, 2));
  await expect(ids(table)).rejects.toThrow("both adds and removes");
  compact(...reconciled);
  expect(await ids(table)).toEqual([2, 3]);
});

test("an unknown reader feature is refused by name", async () => {
  const table = await oneRow();
  writeCommit(table, 2, {
    protocol: {
      minReaderVersion: 3,
      minWriterVersion: 7,
      readerFeatures: ["catalogManaged"],
      writerFeatures: ["catalogManaged"],
    },
  });
  await expect(ids(table)).rejects.toMatchObject({
    code: "unsupported",
    message: expect.stringContaining("catalogManaged"),
  });
});

test("paths are decoded once, and an early inline vector applies whatever the order of the lines", async () => {
  const table = await newTable(
    "CREATE TABLE t (id INT) USING delta; INSERT INTO t SELECT range FROM range(6)",
  );
  const [add] = commitOf(table, 1).add;
  copyFileSync(path.join(table.location, add.path), path.join(table.location, "a+b %3A.parquet"));
  const moved = { ...add, path: "a+b%20%253A.parquet" };
  // The big-endian header, one bitmap's length, then a Roaring array container of positions 3 and 4.
  const bytes = Buffer.from(
    "6439d3d0" + "00000001" + "00000014" + "3a300000010000000000010010000000" + "03000400",
    "hex",
  );
  const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
  const words = Array.from({ length: bytes.length / 4 }, (_, index) => bytes.readUInt32BE(index * 4));
  const pathOrInlineDv = words
    .flatMap((word) => [4, 3, 2, 1, 0].map((power) => digits[Math.floor(word / 85 ** power) % 85]))
    .join("");
  writeCommit(table, 2, { remove: { path: `file://${table.location}/${add.path}` } }, { add: moved });
  writeCommit(
    table,
    3,
    {
      add: {
        ...moved,
        deletionVector: { storageType: "i", pathOrInlineDv, sizeInBytes: bytes.length, cardinality: 2 },
      },
    },
    { remove: moved },
  );
  expect(await ids(table)).toEqual([0, 1, 2, 5]);
  await table.run("DELETE FROM t WHERE id = 0");
  expect(commitOf(table, 4).remove[0]).toMatchObject({
    path: moved.path,
    deletionVector: { pathOrInlineDv },
  });
  expect(await ids(table)).toEqual([1, 2, 5]);
});

test("bounds that other writers cut or rounded still find their rows", async () => {
  const table =
    await newTable(`CREATE TABLE t (id INT, s STRING, ts TIMESTAMP, m DECIMAL(30, 2), d DOUBLE) USING delta;
    INSERT INTO t VALUES (1, 'abc😀', '2026-03-01 00:00:00.0009', 12345678901234567891.23, 'NaN')`);
  const rough = '{"s":"abc\ufffd","ts":"2026-03-01T09:00:00.000+09:00","m":1.2345678901234567E19,"d":1.0}';
  writeCommit(table, 2, {
    add: {
      ...commitOf(table, 1).add[0],
      stats: `{"numRecords":1,"minValues":${rough.replace("\ufffd", "")},"maxValues":${rough}}`,
    },
  });
  for (const filter of [
    "s = 'abc😀'",
    "ts > '2026-03-01 00:00:00.0005'",
    "m = 12345678901234567891.23",
    "d > 2",
  ]) {
    expect(await ids(table, `WHERE ${filter}`), filter).toEqual([1]);
  }
  for (const filter of ["s > 'abd'", "ts > '2026-03-01 00:00:01'", "m < 0", "d < 0"]) {
    expect((await table.service.rowCount({ table: table.location, filter }, signal)).filesRead, filter).toBe(
      0,
    );
  }
});

test("a version's time is its in-commit timestamp, or else its file's", async () => {
  const table = await oneRow();
  for (const version of [0, 1]) utimesSync(logPath(table, version), 0, new Date(`2020-01-0${version + 1}`));
  await table.run(
    "ALTER TABLE t SET TBLPROPERTIES ('delta.enableInCommitTimestamps' = 'true'); INSERT INTO t VALUES (2)",
  );
  utimesSync(logPath(table, 3), 0, new Date("2020-01-03"));
  const [enabling, next] = [2, 3].map((version) => commitOf(table, version).commitInfo[0].inCommitTimestamp);
  expect(commitOf(table, 2).metaData[0].configuration).toMatchObject({
    "delta.inCommitTimestampEnablementVersion": "2",
    "delta.inCommitTimestampEnablementTimestamp": String(enabling),
  });
  expect(await ids(table, "TIMESTAMP AS OF '2020-06-01'")).toEqual([1]);
  expect(await ids(table, `TIMESTAMP AS OF '${new Date(next).toISOString()}'`)).toEqual([1, 2]);
  // A copy gives every file a later time than any commit has.
  utimesSync(logPath(table, 1), 0, new Date("2999-01-01"));
  const source = await loadSource(localStorage, table.location);
  expect(
    await resolveVersion(
      source,
      { kind: "timestamp", timestamp: new Date(next).toISOString() },
      signal,
      "first",
    ),
  ).toBe(3);
  await expect(ids(table, "TIMESTAMP AS OF '2019-01-01'")).rejects.toThrow("no version as old as");
});

test("a copy is a table of its own, and a replaced table is not taken for the old one", async () => {
  const table = await oneRow();
  const copy = tableAt(path.join(temporaryFolder(), "copy"));
  cpSync(table.location, copy.location, { recursive: true });
  await copy.run("INSERT OVERWRITE t VALUES (2)");
  expect([await table.column("SELECT id FROM t"), await ids(copy)]).toEqual([[1], [2]]);

  rmSync(table.location, { recursive: true });
  await tableAt(table.location).run(
    "CREATE TABLE t (id INT) USING delta; INSERT INTO t VALUES (7); INSERT INTO t VALUES (8)",
  );
  expect(await table.column("SELECT id FROM t ORDER BY id")).toEqual([7, 8]);
});

describe("the commit", () => {
  const withCreate = (table, create) => tableAt(table.location, { ...localStorage, create });

  test("is tried again after losing a race", async () => {
    const table = await oneRow();
    const racing = withCreate(table, async (location, bytes) => {
      if (location === logPath(table, 2)) await table.run("INSERT INTO t VALUES (9)");
      return localStorage.create(location, bytes);
    });
    expect((await racing.run("INSERT INTO t VALUES (2)")).summary).toContain("as version 3");
    expect(await ids(table)).toEqual([1, 2, 9]);
  });

  test.each([
    ["json", "io", [1]],
    ["crc", "committed", [1, 2]],
    ["parquet", "committed", [1, 2]],
  ])("with a full disk for its %s file is %s", async (suffix, outcome, rows) => {
    const table = await oneRow("'delta.checkpointInterval' = '2'");
    const full = withCreate(table, (location, bytes) =>
      location.endsWith(suffix)
        ? Promise.reject(new TableError({ code: "io", message: "Full.", remedy: "" }))
        : localStorage.create(location, bytes),
    );
    expect(
      await full.run("INSERT INTO t VALUES (2)").then(
        ({ kind }) => kind,
        ({ code }) => code,
      ),
    ).toBe(outcome);
    expect(await ids(table)).toEqual(rows);
    expect(table.files().filter((file) => file.startsWith("part-"))).toHaveLength(rows.length);
  });

  test("that may still land is unknown, and keeps its files", async () => {
    const table = await oneRow();
    const pending = [];
    await using plan = await withCreate(
      table,
      (...args) => (pending.push(args), Promise.reject(new Error("timed out"))),
    ).plan("INSERT INTO t VALUES (2)");
    expect([(await plan.apply(work)).kind, pending.length]).toEqual(["unknown", 1]);
    await localStorage.create(...pending[0]);
    expect(await ids(table)).toEqual([1, 2]);
  });
});
