// Metadata tables, metadata columns and the changelog, each compared with Spark's.
import { expect, it } from "vitest";
import { lastRows } from "../../support/tables";

const AT_A_VERSION = ["entries", "position_deletes", "manifests", "metadata_log_entries"];
const AT_EVERY_VERSION = ["all_entries", "all_files", "all_data_files", "all_delete_files", "all_manifests"];
const SPARK_TYPES = { long: "bigint", list: "array", timestamptz: "timestamp" };

const sparkType = (type) =>
  type.replaceAll(" ", "").replaceAll(/\b(long|list|timestamptz)\b(?!:)/g, (name) => SPARK_TYPES[name]);

/** Java's maps have no order. */
function sorted(rows) {
  const byKey = (_, value) =>
    Array.isArray(value) && value[0]?.key !== undefined ? value.toSorted((a, b) => a.key - b.key) : value;
  return rows.map((row) => JSON.stringify(row, byKey)).sort();
}

export async function expectSparksRows(table, query) {
  const rows = await table.records(query);
  expect(sorted(rows), query).toEqual(sorted(await table.spark.records(query)));
  return rows;
}

async function expectSparksTable(table, query) {
  const described = await table.spark.records(`DESCRIBE QUERY ${query}`);
  const { columns } = await table.query(query);
  expect(
    columns.map(({ name, type }) => [name, sparkType(type)]),
    query,
  ).toEqual(described.map((column) => [column.col_name, column.data_type]));
  expect(await expectSparksRows(table, query), query).not.toEqual([]);
}

const rows = (...ids) =>
  `INSERT INTO t VALUES ${ids.map((id) => `(${id}, '${"ab"[id % 2]}', named_struct('x', ${id}.5, 'on', DATE '2026-03-0${id}'), array(${id}))`).join(", ")}`;

export function metadataTableTests(lake) {
  it.each([2, 3])("equal Spark's, with deletes and an evolved partitioning, in v%i", async (version) => {
    const table = await lake.sparks(
      `CREATE TABLE t (id INT, kind STRING, at STRUCT<x: DOUBLE, on: DATE>, tags ARRAY<INT>)
       TBLPROPERTIES ('format-version' = '${version}', 'write.delete.mode' = 'merge-on-read')`,
      rows(1, 2, 3),
      "ALTER TABLE t ADD PARTITION FIELD kind",
      rows(4, 5, 6, 7),
      "DELETE FROM t WHERE id IN (1, 4)",
    );
    await table.java("delete_equal", { columns: ["id"], keys: [{ id: 2 }] });
    await table.run(
      `ALTER TABLE t CREATE TAG earlier; ALTER TABLE t REPLACE PARTITION FIELD kind WITH bucket(2, id); ${rows(8, 9)};
       DELETE FROM t WHERE _pos = 0 AND _partition.kind = 'b'; UPDATE t SET kind = 'z' || _spec_id WHERE id = 6`,
    );
    expect(await table.spark.records("SELECT id, kind FROM t WHERE id < 8 ORDER BY id")).toEqual([
      { id: 3, kind: "b" },
      { id: 6, kind: "z1" },
      { id: 7, kind: "b" },
    ]);
    // The versions differ only in how they store deletes.
    if (version === 2) {
      for (const name of ["entries", "position_deletes"])
        await expectSparksTable(table, `SELECT * FROM t.${name}`);
      return;
    }
    for (const name of [...AT_A_VERSION, ...AT_EVERY_VERSION])
      await expectSparksTable(table, `SELECT * FROM t.${name}`);
    for (const name of [...AT_A_VERSION, "partitions"])
      expect(await expectSparksRows(table, `SELECT * FROM t.${name} VERSION AS OF 'earlier'`)).not.toEqual(
        [],
      );
    const whole = "SELECT * FROM t.files VERSION AS OF 'earlier'";
    expect(sorted(await lastRows(table, `SET dialect = 'spark'; ${whole}`))).toEqual(
      sorted((await table.spark.records(whole)).map(Object.values)),
    );
    const hidden = "file_path, first_row_id, content_offset, content_size_in_bytes, readable_metrics";
    await expectSparksTable(table, `SELECT ${hidden} FROM t.files VERSION AS OF 'earlier'`);
    await expectSparksTable(
      table,
      `SELECT ${hidden} FROM t.delete_files TIMESTAMP AS OF '2999-01-01 00:00:00'`,
    );
    await expectSparksTable(table, "SELECT *, _file, _pos, _partition, _spec_id FROM t");
  });
}
