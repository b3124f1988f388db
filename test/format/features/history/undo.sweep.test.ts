import { rmSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import {
  BAD_UPSERT_COLUMNS,
  GOOD_ROWS,
  badUpsert,
  blame,
  commit,
  countsOf,
  diff,
  rowTexts,
} from "../../../support/changes";
import { commitOf, writeCommit } from "../../../support/delta";
import { KINDS } from "../../../support/kinds";
import { newTable, signal, work } from "../../../support/tables";

const FORMATS = ["iceberg", "delta"];
const revert = (id, more = "") => `CALL system.revert(table => 't', version => ${id}${more})`;
const rowsOf = async (table) =>
  (await table.rows("SELECT * FROM t ORDER BY ALL")).map((row) => row.join(" "));
const people = (format, rest = "") =>
  newTable(
    `CREATE TABLE t (id INT, name STRING) USING ${format} ${rest}; INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')`,
  );

const SCENARIOS = [
  ...KINDS.filter(({ name }) => /v3 merge|Delta merge/.test(name)).map((kind) => ({
    ...kind,
    upsert: "merge",
  })),
  { ...KINDS[1], name: "Iceberg with equality deletes", upsert: "upsert" },
];

test.each(SCENARIOS)("$name: a bad upsert is blamed, shown and reverted after a compaction", async (kind) => {
  const identify = kind.upsert === "upsert" ? "; ALTER TABLE t SET IDENTIFIER FIELDS id" : "";
  const table = await newTable(kind.create(BAD_UPSERT_COLUMNS) + identify);
  const { bad, compaction } = await badUpsert(table, kind.format, kind.upsert);
  const [key, counts] = [identify ? undefined : ["id"], { inserted: 30, updated: 20, deleted: 0 }];

  const blamed = await blame(table, { where: "amount < 0", key });
  expect(blamed.commits.map((found) => [found.commit.id, countsOf(found)])).toEqual([[bad, counts]]);
  expect(blamed.searched).toMatchObject({ ruledOut: 7, read: 1 });
  expect(countsOf(await diff(table, bad, { key }))).toEqual(counts);
  expect(await diff(table, compaction)).toMatchObject({
    inserted: 0,
    deleted: 0,
    rows: [],
    files: { added: { dataFiles: 1 } },
  });

  const { summary } = await table.run(revert(bad, key ? ", key => 'id'" : ""));
  expect(summary).toMatch(new RegExp(`^Reverted \\w+ ${bad}: updated 20 rows and deleted 30 rows`));
  expect(await table.rows("SELECT * FROM t ORDER BY id")).toEqual(GOOD_ROWS.map((row) => row.map(String)));
});

describe.each(FORMATS)("%s", (format) => {
  test("blame tells a row's life from the grid, by its key or by all its values", async () => {
    const table = await newTable(
      `CREATE TABLE t (id BIGINT, "it's" STRING, x FLOAT, at TIMESTAMP, b BINARY, s STRUCT<d: DECIMAL(9, 2)>, l ARRAY<INT>) USING ${format}`,
    );
    const row = (id) => `(${id}, 'o''k', 1.1, '2026-03-01 10:00:00.000001', unhex('00ff'), {d: 1.50}, [1])`;
    const born = await commit(
      table,
      `INSERT INTO t VALUES ${row("9007199254740993")}, ${row("9007199254740992")}`,
    );
    const changed = await commit(table, "UPDATE t SET x = NULL WHERE id = 9007199254740993");
    await table.run("OPTIMIZE t");
    const { rows } = await table.service.rows(
      { table: table.location, offset: 0, limit: 2, sort: [{ column: 0, descending: true }] },
      signal,
    );
    const life = async (options) =>
      (await blame(table, options)).commits.map((found) => [found.commit.id, found.rows[0].change]);
    expect(await life({ row: rows[0] })).toEqual([[changed, "updated"]]);
    expect(await life({ row: rows[1] })).toEqual([[born, "inserted"]]);
    const died = await commit(table, "DELETE FROM t WHERE x IS NULL");
    expect(await life({ row: rows[0], key: ["id"] })).toEqual([
      [died, "deleted"],
      [changed, "updated"],
      [born, "inserted"],
    ]);
    expect(await life({ row: rows[0], key: ["id"], at: { kind: "version", id: born } })).toEqual([
      [born, "inserted"],
    ]);
    expect((await blame(table, { where: "id > 0", limit: 1 })).warnings).toEqual([
      expect.stringContaining(`did not look at ${changed}`),
    ]);
    await expect(blame(table, { where: " " })).rejects.toThrow("There is no condition.");
  });

  test("blame says which commits it could not search", async () => {
    const table = await people(format);
    const [first] = table.files().filter((name) => name.endsWith(".parquet"));
    await table.run("DELETE FROM t WHERE id = 1");
    const last = await commit(table, "INSERT INTO t VALUES (1, 'again')");
    rmSync(path.join(table.location, first));
    const { commits, warnings } = await blame(table, { where: "id = 1" });
    expect(commits.map((found) => found.commit.id)).toEqual([last]);
    expect(warnings).toEqual([expect.stringMatching(/^2 commits could not be searched/)]);
  });

  test("revert refuses when a later commit changed the same rows, shows them, and takes the run", async () => {
    const table = await people(format);
    const bad = await commit(table, "UPDATE t SET name = 'bad' WHERE id < 3");
    const later = await commit(table, "UPDATE t SET name = 'mended' WHERE id = 2");
    await table.run("INSERT INTO t VALUES (4, 'd')");
    const files = table.files();
    await expect(table.run(revert(bad, ", key => 'id'"))).rejects.toThrow(
      new RegExp(`later \\w+ ${later} .* changed 1 row .* updated \\{ id: 2, name: bad → mended \\}`),
    );
    await expect(table.run(revert(bad))).rejects.toThrow("deleted { id: 2, name: bad }");
    await expect(table.run(revert(later, `, through => ${bad}`))).rejects.toThrow(/is earlier than/);
    expect(table.files()).toEqual(files);
    const undone = await commit(table, revert(bad, `, through => ${later}`));
    expect(await rowsOf(table)).toEqual(["1 a", "2 b", "3 c", "4 d"]);
    await expect(table.run(revert(bad, `, through => ${later}`))).rejects.toThrow(undone);
    await table.run(revert(undone));
    expect(await rowsOf(table)).toEqual(["1 bad", "2 mended", "3 c", "4 d"]);
  });

  test("reverting a load that ran twice leaves one copy, and a deleted row does not come back beside its heir", async () => {
    const table = await people(format);
    const load = "INSERT INTO t VALUES (7, 'x'), (7, 'x'), (NULL, NULL)";
    const once = await commit(table, load);
    await table.run(`${load}; ${revert(once)}`);
    expect(await rowsOf(table)).toEqual(["1 a", "2 b", "3 c", "7 x", "7 x", " "]);

    const removal = await commit(table, "DELETE FROM t WHERE id = 1");
    await table.run("INSERT INTO t VALUES (1, 'heir')");
    await expect(table.run(revert(removal, ", key => 'id'"))).rejects.toThrow(
      "inserted { id: 1, name: heir }",
    );
    await using plan = await table.plan(revert(removal));
    expect(plan.preview.warnings).toEqual([expect.stringContaining("With no key")]);
  });

  test("a revert is stale if its rows change after the preview, and not if others do", async () => {
    const table = await people(format);
    const bad = await commit(table, "INSERT INTO t VALUES (8, 'x'), (9, 'y')");
    await using spoilt = await table.plan(revert(bad));
    await using sound = await table.plan(revert(bad));
    await table.run("INSERT INTO t VALUES (50, 'far')");
    expect((await sound.apply(work)).kind).toBe("committed");
    expect((await spoilt.apply(work)).kind).toBe("stale");
    expect(await rowsOf(table)).toEqual(["1 a", "2 b", "3 c", "50 far"]);
  });

  test("of two reverts of one delete only the first lands, however loose the table's isolation", async () => {
    const loose = "TBLPROPERTIES ('write.merge.isolation-level' = 'snapshot')";
    const table = await people(format, format === "iceberg" ? loose : "");
    if (format === "delta") {
      // Only another writer can set this level.
      const [metaData] = commitOf(table, 0).metaData;
      writeCommit(table, 2, {
        metaData: { ...metaData, configuration: { "delta.isolationLevel": "SnapshotIsolation" } },
      });
    }
    const removal = await commit(table, "DELETE FROM t WHERE id = 1");
    await using first = await table.plan(revert(removal));
    await using second = await table.plan(revert(removal));
    expect([(await first.apply(work)).kind, (await second.apply(work)).kind]).toEqual(["committed", "stale"]);
    expect(await rowsOf(table)).toEqual(["1 a", "2 b", "3 c"]);
  });

  test("deleted rows come back from an older version, once, and updated ones stay", async () => {
    const table = await people(format);
    const old = await commit(table, "INSERT INTO t VALUES (4, 'd')");
    await table.run(
      "DELETE FROM t WHERE id IN (1, 4); UPDATE t SET name = 'B' WHERE id = 2; ALTER TABLE t ADD COLUMN extra INT",
    );
    const restore = `CALL system.restore_rows('t', ${old}, where => 'name < ''d''', key => 'id')`;
    await table.run(restore);
    expect(await rowsOf(table)).toEqual(["1 a ", "2 B ", "3 c "]);
    expect((await table.run(restore)).kind).toBe("unchanged");
    await using keyless = await table.plan(`CALL system.restore_rows('t', ${old})`);
    expect(keyless.preview).toMatchObject({
      summary: expect.stringContaining("insert 2 rows"),
      warnings: [expect.stringContaining("With no key")],
    });
  });

  test("going back lists the commits and the rows that are lost, even if those cannot be read", async () => {
    const table = await people(format);
    const good = await commit(table, "INSERT INTO t VALUES (4, 'd')");
    const before = table.files();
    const later = [
      await commit(table, "DELETE FROM t WHERE id = 1"),
      await commit(table, "INSERT INTO t SELECT i, 'new' FROM range(10, 2010) r(i)"),
    ];
    const back =
      format === "delta"
        ? `RESTORE TABLE t TO VERSION AS OF ${good}`
        : `CALL system.rollback_to_snapshot('t', ${good})`;
    await using plan = await table.plan(back);
    expect(plan.preview.warnings).toContain(
      "The table loses 2,000 rows written since and brings back 1 row removed since.",
    );
    expect(rowTexts(plan.preview.rows)).toEqual(expect.arrayContaining(["+1 a", "-10 new"]));
    expect(plan.preview.listing.rows.map(([id]) => id)).toEqual(later.toReversed());

    for (const name of table.files())
      if (name.endsWith(".parquet") && !before.includes(name)) rmSync(path.join(table.location, name));
    await using blind = await table.plan(back);
    expect(blind.preview.warnings).toContainEqual(expect.stringContaining("cannot be listed"));
    expect((await blind.apply(work)).kind).toBe("committed");
    expect(await rowsOf(table)).toEqual(["1 a", "2 b", "3 c", "4 d"]);
  });
});

test("a snapshot that does not lead to the current one is not reverted, and a keyed revert keeps row ids", async () => {
  const table = await people("iceberg", "TBLPROPERTIES ('format-version' = '3')");
  const ids = await table.rows("SELECT id, _row_id FROM t ORDER BY id");
  const bad = await commit(table, "UPDATE t SET name = 'bad'");
  const mended = await commit(table, revert(bad, ", key => 'id'"));
  expect(await table.rows("SELECT id, _row_id FROM t ORDER BY id")).toEqual(ids);
  await table.run(`CALL system.rollback_to_snapshot('t', ${bad})`);
  await expect(table.run(revert(mended))).rejects.toThrow("cannot be traced back");
});

test("a Delta revert keeps to constraints and to append-only, and feeds its changes", async () => {
  const table = await people("delta", "TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')");
  const removal = await commit(table, "DELETE FROM t WHERE id = 1");
  const bad = await commit(table, "UPDATE t SET name = 'bad' WHERE id = 2");
  const mended = await commit(table, revert(bad, ", key => 'id'"));
  expect(await table.rows(`SELECT name, _change_type FROM table_changes('t', ${mended}) ORDER BY 1`)).toEqual(
    [
      ["b", "update_postimage"],
      ["bad", "update_preimage"],
    ],
  );
  expect(rowTexts(await diff(table, mended, { key: ["id"] }))).toEqual(["~2 bad>b"]);
  const constrained = await commit(table, "ALTER TABLE t ADD CONSTRAINT later CHECK (id > 1)");
  await expect(table.run(revert(removal))).rejects.toThrow(/does not hold for 1 row/);
  expect((await table.run(revert(constrained))).summary).toMatch(/changed no row/);
  await table.run(
    "ALTER TABLE t DROP CONSTRAINT later; ALTER TABLE t SET TBLPROPERTIES ('delta.appendOnly' = 'true')",
  );
  await expect(table.run(revert(mended))).rejects.toThrow(/append/);
  await table.run("CALL system.restore_rows('t', 1, 'id = 1')");
  expect(await rowsOf(table)).toEqual(["1 a", "2 b", "3 c"]);
});
