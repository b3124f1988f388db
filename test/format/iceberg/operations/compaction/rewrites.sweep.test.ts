// The options of compaction, and the rewriting of position deletes and manifests.
import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { icebergLinter } from "../../../../../format/iceberg/rules/linter";
import { localStorage } from "../../../../../format/storage/local/local";
import {
  ALL,
  MERGE_ON_READ,
  REWRITE_MANIFESTS,
  lineageOf,
  liveEntries,
  rewriteData,
  rewriteDeletes,
  sortData,
} from "../../../../support/compaction";
import { dataFiles, deleteKeys, deletePositions } from "../../../../support/deletes";
import { newTable, work } from "../../../../support/tables";
import { upgradeTo } from "../../../../support/v3";

const PARTIAL = { ...ALL, "partial-progress.enabled": true };

const ids = (table) => table.column("SELECT id FROM t ORDER BY id");
const deleting = (...gone) => gone.map((id) => `DELETE FROM t WHERE id = ${id}`).join(";");
const deleteFiles = (table) =>
  table.rows("SELECT partition.part, file_format, record_count FROM t.delete_files ORDER BY ALL");

/** Three partitions. Each has a file of ids below 30, and the last two have one of higher ids. */
const threeParts = (version = 2, rest = "") =>
  newTable(`CREATE TABLE t (id INT, part INT) PARTITIONED BY (part)
    TBLPROPERTIES ('format-version' = '${version}' ${version > 1 ? `, ${MERGE_ON_READ}` : ""});
    INSERT INTO t SELECT range, range % 3 FROM range(30); INSERT INTO t VALUES (31, 1), (34, 1), (32, 2); ${rest}`);

async function expectSound(table) {
  const findings = await icebergLinter.checkTable(localStorage, table.location, "rows", work);
  expect(findings.filter(({ severity }) => severity !== "info")).toEqual([]);
}

/** Applies a plan after something else has committed. The rows must stay as that left them. */
async function race(table, statement, interfere) {
  await using plan = await table.plan(statement);
  await (typeof interfere === "string" ? table.run(interfere) : interfere());
  const [rows, files] = [await ids(table), table.files()];
  const outcome = await plan.apply(work);
  expect(await ids(table)).toEqual(rows);
  if (outcome.kind === "stale") expect(table.files()).toEqual(files);
  return outcome.reason ?? outcome.kind;
}

describe("compaction's options", () => {
  const partOf = (table, snapshotId) =>
    liveEntries(table).then((entries) =>
      entries.filter((entry) => String(entry.snapshotId) === snapshotId).map(({ file }) => file.partition[0]),
    );

  test("partial progress makes at most the commits allowed, in the order asked for", async () => {
    const table = await threeParts();
    const options = { ...PARTIAL, "partial-progress.max-commits": 2, "rewrite-job-order": "files-desc" };
    const outcome = await table.run(rewriteData(options));
    expect(outcome.unfinished).toBeUndefined();
    expect(outcome.result.rows).toEqual([[5, 3, expect.any(String), 0, 0]]);
    const [first, second, ...more] = (await table.snapshotIds()).slice(2);
    expect([(await partOf(table, first)).sort(), await partOf(table, second), more]).toEqual([
      [1, 2],
      [0],
      [],
    ]);
  });

  test("a group that fails costs only its own commit, until too many have failed", async () => {
    const table = await threeParts();
    const { path } = (await dataFiles(table)).find(({ partition }) => partition[0] === 0);
    rmSync(new URL(path));
    const options = { ...PARTIAL, "rewrite-job-order": "files-asc" };
    const files = table.files();
    await expect(
      table.run(rewriteData({ ...options, "partial-progress.max-failed-commits": 0 })),
    ).rejects.toThrow(path.slice(-20));
    expect(table.files()).toEqual(files);

    const outcome = await table.run(rewriteData(options));
    expect(outcome.result.rows).toEqual([[4, 2, expect.any(String), 1, 0]]);
    expect(outcome.unfinished.message).toContain("1 of 3 commits did not land");
  });

  test("cancelling after the first commit keeps it, and says so", async () => {
    const table = await threeParts();
    const [before, controller] = [await ids(table), new AbortController()];
    await using plan = await table.plan(rewriteData(PARTIAL));
    const report = ({ message }) => message === "Commit 2 of 3: Committing" && controller.abort();
    expect(await plan.apply({ signal: controller.signal, report })).toMatchObject({
      kind: "committed",
      unfinished: { message: "2 of 3 commits did not land. It was cancelled." },
    });
    expect(table.files().filter((file) => file.endsWith(".parquet"))).toHaveLength(6);
    expect(await ids(table)).toEqual(before);
  });

  test("each commit of a partial rewrite applies the deletes and row ids of its own time", async () => {
    const table = await threeParts(2, upgradeTo(3));
    expect(await race(table, rewriteData(PARTIAL), deleting(1))).toBe("committed");
    const upgraded = await threeParts(2, upgradeTo(3));
    expect((await upgraded.run(rewriteData(PARTIAL))).unfinished).toBeUndefined();
    expect(await upgraded.value("SELECT count(DISTINCT _row_id) FROM t")).toBe("33");
  });

  test("max-files-to-rewrite and delete-file-threshold choose files", async () => {
    const table = await threeParts(2, deleting(0, 3, 1));
    const counts = async (options) => (await table.run(rewriteData(options))).result.rows[0].slice(0, 2);
    expect(await counts({ "delete-file-threshold": 2 })).toEqual([1, 1]);
    expect(await deleteFiles(table)).toEqual([[1, "PARQUET", "1"]]);
    expect((await counts({ ...ALL, "max-files-to-rewrite": 3 }))[0]).toBe(3);
  });

  test("output-spec-id writes under another spec", async () => {
    const table = await threeParts(
      2,
      "ALTER TABLE t DROP PARTITION FIELD part; INSERT INTO t VALUES (40, 7)",
    );
    await table.run(rewriteData({ "output-spec-id": 0 }));
    expect(await table.rows("SELECT spec_id, count(*), max(partition.part) FROM t.files GROUP BY 1")).toEqual(
      [[0, "6", 7]],
    );
    await expectSound(table);
  });

  test("without the starting sequence number, files take the commit's, and an equality delete conflicts", async () => {
    const table = await threeParts();
    const statement = rewriteData({ ...ALL, "use-starting-sequence-number": false });
    expect(await race(table, statement, () => deleteKeys(table, 1, "2", { partition: [2] }))).toContain(
      "deleted rows",
    );
    await table.run(statement);
    expect((await liveEntries(table)).map(({ sequenceNumber }) => sequenceNumber)).toEqual([4n, 4n, 4n]);
    expect(await ids(table)).not.toContain(2);
  });

  test("remove-dangling-deletes drops them even when there is nothing to compact", async () => {
    const table = await threeParts();
    await deleteKeys(table, 1, "2", { partition: [9] });
    expect((await table.run(rewriteData())).kind).toBe("unchanged");
    const outcome = await table.run(rewriteData({ "remove-dangling-deletes": true }));
    expect(outcome.result.rows).toEqual([[0, 0, "0", 0, 1]]);
    expect(await deleteFiles(table)).toEqual([]);
  });
});

describe("position deletes", () => {
  test("five in a partition are merged, with the highest sequence number among them", async () => {
    const table = await threeParts(2, `${deleting(1, 4, 7, 10, 31, 0, 3)}; INSERT INTO t VALUES (1, 1)`);
    const before = await ids(table);
    const { result } = await table.run(rewriteDeletes());
    expect(result.rows).toEqual([[4, 1, expect.any(String), expect.any(String)]]);
    expect(await deleteFiles(table)).toEqual([
      [0, "PARQUET", "1"],
      [0, "PARQUET", "1"],
      [1, "PARQUET", "1"],
      [1, "PARQUET", "4"],
    ]);
    const merged = (await liveEntries(table)).find(({ file }) => file.recordCount === 4);
    expect([merged.sequenceNumber, merged.fileSequenceNumber]).toEqual([6n, 11n]);
    expect((await table.run(rewriteDeletes())).kind).toBe("unchanged");

    await table.run(`ALTER TABLE t SET TBLPROPERTIES ('write.delete.granularity' = 'partition');
      ${rewriteDeletes({ "min-input-files": 2 }, "where => 'part = 1'")}`);
    expect((await deleteFiles(table)).slice(2)).toEqual([[1, "PARQUET", "5"]]);
    expect(await ids(table)).toEqual(before);
    await expectSound(table);
  });

  test("repeated and dangling positions go, and equality deletes keep their numbers", async () => {
    const table = await threeParts();
    const file = (await dataFiles(table)).find(({ partition }) => partition[0] === 0);
    const gone = { ...file, path: `${file.path}.gone` };
    await deletePositions(table, [
      [file, 0],
      [file, 0],
      [gone, 1],
    ]);
    await deletePositions(table, [[gone, 2]], { referencedDataFile: gone.path });
    await deleteKeys(table, 1, "3", { partition: [0] });
    const before = await ids(table);

    expect((await table.run(rewriteDeletes())).result.rows[0].slice(0, 2)).toEqual([1, 0]);
    await table.run(rewriteDeletes(ALL));
    const deletes = (await liveEntries(table)).filter((entry) => entry.file.content !== "data");
    expect(
      deletes.map((entry) => [entry.file.content, entry.file.recordCount, entry.sequenceNumber]),
    ).toEqual([
      ["position-deletes", 1, 3n],
      ["equality-deletes", 1, 5n],
    ]);
    expect(await ids(table)).toEqual(before);
  });

  test("in v3 they become one vector for each data file, which holds even those left for later", async () => {
    const table = await threeParts(2, `${deleting(0, 3, 6, 1, 31)}; ${upgradeTo(3)}; ${deleting(2)}`);
    const before = await lineageOf(table);
    await table.run(rewriteDeletes({ "max-files-to-rewrite": 1 }));
    expect(await lineageOf(table)).toEqual(before);
    await table.run(rewriteDeletes());
    expect(await deleteFiles(table)).toEqual([
      [0, "PUFFIN", "3"],
      [1, "PUFFIN", "1"],
      [1, "PUFFIN", "1"],
      [2, "PUFFIN", "1"],
    ]);
    expect(await lineageOf(table)).toEqual(before);
    expect((await table.run(rewriteDeletes(ALL))).kind).toBe("unchanged");
    await expectSound(table);
  });

  test.each([
    [2, deleting(6), "committed"],
    [2, rewriteData(ALL), "removed"],
    [3, deleting(6), "removed|changed"],
    [3, deleting(1), "committed"],
  ])("in v%i, racing %s", async (version, other, expected) => {
    const table = await threeParts(2, `${deleting(0, 3)}; ${version === 3 ? upgradeTo(3) : ""}`);
    expect(await race(table, rewriteDeletes(ALL), other)).toMatch(new RegExp(expected));
  });

  test("a vector that hides a shared delete file meanwhile makes the rewrite stale", async () => {
    const table = await threeParts(
      2,
      `ALTER TABLE t SET TBLPROPERTIES ('write.delete.granularity' = 'partition');
       DELETE FROM t WHERE id IN (1, 31); ${upgradeTo(3)}`,
    );
    expect(await race(table, rewriteDeletes(), deleting(4))).toContain("or its deletes");
  });

  test("a rollback that brings a data file back keeps its deletes from being dropped", async () => {
    const table = await threeParts(
      2,
      `ALTER TABLE t SET TBLPROPERTIES ('write.delete.granularity' = 'partition', 'write.update.mode' = 'copy-on-write');
       DELETE FROM t WHERE id IN (1, 31); UPDATE t SET id = 35 WHERE id = 34`,
    );
    const rollBack = `CALL system.rollback_to_snapshot('t', ${(await table.snapshotIds()).at(-2)})`;
    expect(await race(table, rewriteDeletes(ALL), rollBack)).toContain("or its deletes");
  });
});

describe("manifests", () => {
  const described = async (table) =>
    (await liveEntries(table))
      .map((entry) => ({
        ...entry,
        status: undefined,
        file: { ...entry.file, metrics: entry.file.metrics() },
      }))
      .sort((left, right) => left.file.path.localeCompare(right.file.path));

  test.each([1, 2, 3])("v%i: every live entry stays as it was", async (version) => {
    const table = await threeParts(version, `${deleting(0, 1)}; UPDATE t SET id = 50 WHERE id = 2`);
    const before = [await described(table), await ids(table)];
    const count = (await table.rows("SELECT * FROM t.manifests")).length;
    const added = version === 1 ? 1 : 2;
    expect((await table.run(REWRITE_MANIFESTS)).result.rows).toEqual([[count, added]]);
    expect(await table.rows("SELECT * FROM t.manifests")).toHaveLength(added);
    expect([await described(table), await ids(table)]).toEqual(before);
    expect((await table.run(REWRITE_MANIFESTS)).kind).toBe("unchanged");
    await expectSound(table);
  });

  test("a small target splits them by partition, and only the spec asked for is touched", async () => {
    const table = await threeParts(
      2,
      `ALTER TABLE t SET TBLPROPERTIES ('commit.manifest.target-size-bytes' = '3000');
       ALTER TABLE t DROP PARTITION FIELD part; INSERT INTO t VALUES (40, 0)`,
    );
    await table.run("CALL system.rewrite_manifests(table => 't', spec_id => 0)");
    expect(
      await table.rows(`SELECT partition_spec_id, partition_summaries[1].lower_bound, partition_summaries[1].upper_bound,
        existing_data_files_count FROM t.manifests ORDER BY ALL`),
    ).toEqual([
      [0, "0", "1", 3],
      [0, "2", "2", 2],
      [1, null, null, 0],
    ]);
  });

  test.each([
    ["INSERT INTO t VALUES (40, 0)", "committed"],
    [deleting(0), "committed"],
    [rewriteData(ALL), "replaced"],
  ])("racing %s", async (other, expected) => {
    expect(await race(await threeParts(), REWRITE_MANIFESTS, other)).toContain(expected);
  });

  test("row ids given meanwhile make the rewrite stale", async () => {
    const table = await threeParts(2, upgradeTo(3));
    expect(await race(table, REWRITE_MANIFESTS, "INSERT INTO t VALUES (40, 0)")).toContain("row ids");
  });
});

test("v3 rows keep their ids and sequence numbers through each rewrite", async () => {
  const table = await threeParts(3, `${deleting(0)}; UPDATE t SET id = 50 WHERE id = 4`);
  const before = await lineageOf(table);
  for (const statement of [
    REWRITE_MANIFESTS,
    sortData("id DESC"),
    sortData("zorder(id, part)", { ...PARTIAL, "use-starting-sequence-number": false }),
    REWRITE_MANIFESTS,
    `ALTER TABLE t DROP PARTITION FIELD part; ${sortData("zorder(part, id)")}`,
  ]) {
    expect((await table.run(statement)).kind).toBe("committed");
    expect(await lineageOf(table), statement).toEqual(before);
  }
  await expectSound(table);
});
