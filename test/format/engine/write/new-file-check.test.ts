// A fault is planted in the statement that writes a file, since no input is known to cause one.
import { afterEach, describe, expect, test, vi } from "vitest";
import { DuckDBConnection } from "@duckdb/node-api";
import { newTable } from "../../../support/tables";

const COLUMNS = "id INT, at TIMESTAMP, items ARRAY<STRUCT<x: INT>>";
const ROW = "(1, TIMESTAMP '2026-01-01 00:00:00', array(named_struct('x', 1)))";

/** Has each COPY write `columns` of the rows that it was to write, and edits its options. */
function plant(columns, editOptions = (options) => options) {
  const { run } = DuckDBConnection.prototype;
  vi.spyOn(DuckDBConnection.prototype, "run").mockImplementation(function (sql, ...rest) {
    const [, rows, options] = /^COPY (.*) TO (.*)$/s.exec(sql) ?? [];
    return run.call(
      this,
      rows ? `COPY (SELECT ${columns} FROM ${rows}) TO ${editOptions(options)}` : sql,
      ...rest,
    );
  });
}

afterEach(() => vi.restoreAllMocks());

async function expectStopped(table, statement, words) {
  const before = table.files();
  await expect(table.run(statement)).rejects.toThrow(`A new data file ${words}, so it was not committed.`);
  expect(table.files()).toEqual(before);
}

describe.each(["iceberg", "delta"])("%s", (format) => {
  const filled = () =>
    newTable(
      `CREATE TABLE t (${COLUMNS}) USING ${format}; INSERT INTO t VALUES ${ROW}, ${ROW.replace("1", "2")}; INSERT INTO t VALUES ${ROW}`,
    );

  test.each([
    ["* REPLACE (id::BIGINT AS id)", "stores id as long, and the table's is int"],
    ["* REPLACE (id::SMALLINT AS id)", "stores id as short, and the table's is int"],
    ["* REPLACE (id::UINTEGER AS id)", "stores id as INT(32, unsigned), and the table's is int"],
    ['* REPLACE ("at"::TIMESTAMP AS "at")', "stores at as timestamp, and the table's is timestamptz"],
    [
      '* REPLACE ("at"::TIMESTAMP::TIMESTAMP_MS AS "at")',
      "stores at as TIMESTAMP(MILLIS, local), and the table's is timestamptz",
    ],
    ["* REPLACE ([{'x': 'a'}] AS items)", "stores items.element.x as string, and the table's is int"],
    ["*, 1 AS more", "has a column more, which the table lacks"],
  ])("a file of %s stops an insert", async (columns, words) => {
    const table = await filled();
    plant(columns);
    await expectStopped(table, `INSERT INTO t VALUES ${ROW}`, words);
  });

  test.each([
    "DELETE FROM t WHERE id = 2",
    "UPDATE t SET id = 3 WHERE id = 2",
    `INSERT OVERWRITE t VALUES ${ROW}`,
    format === "delta"
      ? "OPTIMIZE t"
      : "CALL system.rewrite_data_files(table => 't', options => map('rewrite-all', 'true'))",
  ])("a wrong type stops %s", async (statement) => {
    const table = await filled();
    plant("* REPLACE ([{'x': 'a'}] AS items)");
    await expectStopped(table, statement, "stores items.element.x as string, and the table's is int");
  });
});

test("a wrong field id stops an Iceberg commit, and a wrong name a Delta one", async () => {
  const [iceberg, delta] = [
    await newTable("CREATE TABLE t (id INT)"),
    await newTable("CREATE TABLE t (id INT) USING delta"),
  ];
  plant("*", (options) => options.replace("__duckdb_field_id: 1", "__duckdb_field_id: 7"));
  await expectStopped(iceberg, "INSERT INTO t VALUES (1)", "gives id the field id 7");
  vi.restoreAllMocks();
  plant("id AS other");
  await expectStopped(delta, "INSERT INTO t VALUES (1)", "calls id other");
});
