// What Spark cannot judge: delete files in the changelog, changes by metadata columns, and refusals.
import { describe, expect, test } from "vitest";
import { localStorage } from "../../../../format/storage/local/local";
import { checkScript } from "../../../../server/service/sql/check";
import { lastRows, newTable, tableAt, work } from "../../../support/tables";

const CREATE = "CREATE TABLE t (id INT NOT NULL, v STRING)";
const view = (given = "") => `CALL system.create_changelog_view(table => 't'${given})`;

describe("metadata tables", () => {
  test("are checked in the editor without opening a manifest", async () => {
    const { location } = await newTable(`${CREATE}; INSERT INTO t VALUES (1, 'a')`);
    const read = [];
    const { service } = tableAt(location, {
      ...localStorage,
      read: (file) => (read.push(file), localStorage.read(file)),
    });
    const script = `SELECT data_file.record_count FROM t.all_entries; SELECT readable_metrics.id FROM t.files VERSION AS OF 'main';
      SELECT pos FROM t.position_deletes; SELECT _file FROM t; DELETE FROM t WHERE _pos = 0;
      ${view()}; SELECT _change_type FROM t_changes; SELECT nope FROM t.changes; FROM t.all_files VERSION AS OF 'main'`;
    const problems = await checkScript(service, { table: location, script }, work);
    expect(problems.map(({ message }) => message)).toEqual([
      expect.stringContaining("nope"),
      expect.stringContaining("cannot be read as of"),
    ]);
    expect(read.filter((file) => file.endsWith(".avro"))).toEqual([]);
  });

  test("t.files has Spark's last columns in * only as spark", async () => {
    const table = await newTable(`${CREATE}; INSERT INTO t VALUES (1, 'a')`);
    expect((await table.query("FROM t.files")).columns.at(-1).name).toBe("referenced_data_file");
    expect((await table.query("SELECT *, first_row_id FROM t.files")).columns).toHaveLength(18);
    expect((await lastRows(table, "SET dialect = 'spark'; SELECT * FROM t.files"))[0]).toHaveLength(21);
  });

  test("can be described, and a procedure reads one in a catalog that is not connected", async () => {
    const table = await newTable(`${CREATE}; INSERT INTO t VALUES (1, 'a'); INSERT INTO t VALUES (2, 'b')`);
    expect(await table.column("DESCRIBE t.ancestors")).toEqual(["snapshot_id", "timestamp"]);
    const [first] = await table.snapshotIds();
    const call = `CALL lake.system.ancestors_of('iceberg.\`${table.location}\`', ${first})`;
    expect(await lastRows(table, call)).toEqual([[first, expect.any(String)]]);
  });

  test("Delta's refuse a version, which they would ignore", async () => {
    const table = await newTable(`${CREATE} USING delta`);
    await expect(table.query("FROM t.files VERSION AS OF 0")).rejects.toThrow("cannot be read as of");
  });
});

describe("metadata columns", () => {
  test.each(["copy-on-write", "merge-on-read"])("choose the rows of a change, in %s", async (mode) => {
    const table = await newTable(`${CREATE} TBLPROPERTIES ('write.merge.mode' = '${mode}');
      INSERT INTO t VALUES (1, 'a'), (1, 'a'), (2, 'b'); INSERT INTO t VALUES (2, 'b'), (3, 'c');
      MERGE INTO t USING (SELECT _file, _pos, row_number() OVER (PARTITION BY id ORDER BY _pos) AS nth FROM t) AS d
        ON t._file = d._file AND t._pos = d._pos WHEN MATCHED AND nth > 1 THEN DELETE`);
    expect(await table.column("SELECT id FROM t ORDER BY id")).toEqual([1, 2, 3]);
    expect(await table.rows("SELECT DISTINCT _partition, _spec_id FROM t")).toEqual([[null, 0]]);
    expect(await table.column("SELECT count(*) FROM t JOIN t.files ON _file = file_path")).toEqual(["3"]);
  });

  test("give way to a column, an alias and a merge's source of the same name", async () => {
    const table = await newTable(
      "CREATE TABLE t (id INT, _file STRING); INSERT INTO t VALUES (1, 'mine'), (2, 'b')",
    );
    expect(
      await table.rows("SELECT _file, row_number() OVER (ORDER BY id) AS _pos FROM t QUALIFY _pos = 1"),
    ).toEqual([["mine", "1"]]);
    await table.run("MERGE INTO t USING (SELECT 2 AS _pos) s ON id = _pos WHEN MATCHED THEN DELETE");
    await table.run(
      "MERGE INTO t USING (SELECT 0 AS _pos) s ON t._pos = s._pos WHEN MATCHED THEN UPDATE SET id = 7",
    );
    expect(await table.rows("FROM t")).toEqual([[7, "mine"]]);
  });
});

describe("the changelog", () => {
  test("applies each equality delete to its own commit, and pairs by the identifier fields", async () => {
    const table =
      await newTable(`${CREATE}; ALTER TABLE t SET IDENTIFIER FIELDS id; INSERT INTO t VALUES (1, 'a'), (2, 'a');
      UPSERT INTO t VALUES (1, 'b'); UPSERT INTO t VALUES (1, 'c'), (2, 'a')`);
    const changes = (given, where = "") =>
      lastRows(table, `${view(given)}; SELECT v, _change_type, _change_ordinal FROM t_changes ${where}`);
    expect(await changes(", compute_updates => true")).toEqual([
      ["a", "INSERT", 0],
      ["a", "INSERT", 0],
      ["a", "UPDATE_BEFORE", 1],
      ["b", "UPDATE_AFTER", 1],
      ["b", "UPDATE_BEFORE", 2],
      ["c", "UPDATE_AFTER", 2],
    ]);
    expect(await changes(", compute_updates => true", "WHERE v = 'c'")).toEqual([["c", "UPDATE_AFTER", 2]]);
    expect(await changes(", net_changes => true", "WHERE id = 1")).toEqual([["c", "INSERT", 2]]);
    expect(await table.value("SELECT count(*) FROM t.changes")).toBe("8");
  });

  test("starts after a snapshot whose parent has expired, as its refusal says", async () => {
    const table = await newTable(
      `${CREATE}; INSERT INTO t VALUES (1, 'a'), (2, 'b'); DELETE FROM t WHERE id = 1; INSERT INTO t VALUES (3, 'c')`,
    );
    const [first, second] = await table.snapshotIds();
    await table.run(`CALL system.expire_snapshots('t', snapshot_ids => array(${first}))`);
    const option = `'start-snapshot-id' = '${second}'`;
    await expect(table.query("FROM t.changes")).rejects.toMatchObject({
      remedy: expect.stringContaining(option),
    });
    expect(await table.column(`SELECT id FROM t.changes WITH (${option})`)).toEqual([3]);
  });

  test.each([
    [", compute_updates => true", "no identifier fields"],
    [", identifier_columns => array('v')", "same identifier"],
    [", identifier_columns => array('nope')", "no column nope"],
    [", identifier_columns => array('id'), net_changes => true", "together with net changes"],
    [", options => map('start-snapshot-id', '5')", "not an ancestor"],
    [", options => map('start-timestamp', '2026-03-01')", "cannot be"],
    [", options => map('end-timestamp', '5', 'end-snapshot-id', '5')", "Both"],
    [", options => map('start', '5')", "no option start"],
  ])("refuses%s", async (given, message) => {
    const table = await newTable(
      `${CREATE}; INSERT INTO t VALUES (1, 'a'), (2, 'a'); UPDATE t SET id = id + 5`,
    );
    await expect(lastRows(table, `${view(given)}; FROM t_changes`)).rejects.toThrow(message);
  });
});
