import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { lastRows, runScript } from "../../support/scripts";
import { newTable, temporaryFolder } from "../../support/tables";

const INSTANTS = ["2024-11-03 05:30:00", "2024-11-03 06:30:00", "2024-03-10 23:45:00", "1800-01-01 00:00:00"];

test.each([
  ["iceberg", "hour(ts), day(n)", "SELECT partition, record_count, lower_bounds, upper_bounds FROM t.files"],
  ["delta", "ts", "SELECT partition FROM t.partitions"],
])(
  "%s stores the same in every zone",
  async (format, partitioning, files) => {
    const rows = INSTANTS.map(
      (time, id) => `(${id}, TIMESTAMP '${time}Z', TIMESTAMP_NTZ '${time}', TIMESTAMP '${time}Z')`,
    );
    const found = [];
    for (const zone of ["UTC", "America/New_York", "+05:45"]) {
      const table = await newTable(
        `CREATE TABLE t (id INT, ts TIMESTAMP, n TIMESTAMP_NTZ, u TIMESTAMP) USING ${format} PARTITIONED BY (${partitioning})`,
      );
      await runScript(
        table,
        `SET TIME ZONE '${zone}'; INSERT INTO t VALUES ${rows.join()}; UPDATE t SET id = 9 WHERE id <> 2; INSERT INTO t SELECT * FROM t; OPTIMIZE t; DELETE FROM t WHERE ts = TIMESTAMP '2024-03-10 23:45:00Z'`,
      );
      found.push([await table.rows("FROM t ORDER BY ALL"), await table.rows(`${files} ORDER BY ALL`)]);
    }
    expect(found[0][0]).toHaveLength(6);
    expect(found.slice(1)).toEqual([found[0], found[0]]);
  },
  60_000,
);

test("statements, files, results and views follow the zone", async () => {
  const table = await newTable("CREATE TABLE t (id INT, ts TIMESTAMP)");
  const file = path.join(temporaryFolder(), "a.csv");
  writeFileSync(file, "id,ts\n2,2024-11-03 01:30:00\n");
  const zone = "SET TIME ZONE 'America/New_York';";
  await runScript(
    table,
    `${zone} INSERT INTO t VALUES (1, '2024-01-01 00:00:00'); INSERT INTO t SELECT * FROM '${file}'`,
  );
  expect(await table.column("SELECT ts FROM t ORDER BY id")).toEqual([
    "2024-01-01T05:00:00.000000Z",
    "2024-11-03T05:30:00.000000Z",
  ]);
  expect(
    await lastRows(table, "SET TIME ZONE '+05:30'; SELECT ts FROM t WHERE ts = '2024-01-01 10:30:00'"),
  ).toEqual([["2024-01-01T10:30:00.000000+05:30"]]);
  const view = `${zone} CREATE TEMP VIEW v AS SELECT hour(ts)::INT h FROM t WHERE id = 1; SET TIME ZONE '+01:00';`;
  expect(await lastRows(table, `${view} SELECT h, hour(ts)::INT FROM v, t WHERE id = 1`)).toEqual([[0, 6]]);
  expect(await table.value("SELECT hour(ts)::INT FROM t WHERE id = 1")).toBe(5);
}, 60_000);

test("Delta's zoneless partition values are in the zone", async () => {
  const table = await newTable(
    "CREATE TABLE t (id INT, ts TIMESTAMP) USING delta PARTITIONED BY (ts); INSERT INTO t VALUES (1, '2024-01-01 09:00:00'), (2, '2024-01-01 09:00:00')",
  );
  const log = (version) =>
    path.join(table.location, "_delta_log", `${String(version).padStart(20, "0")}.json`);
  writeFileSync(log(1), readFileSync(log(1), "utf8").replace(/"ts":"[^"]*"/, '"ts":"2024-01-01 09:00:00"'));
  const zone = "SET TIME ZONE 'Asia/Seoul';";
  expect(await lastRows(table, `${zone} SHOW PARTITIONS t PARTITION (ts = '2024-01-01 09:00:00')`)).toEqual([
    ["2024-01-01T09:00:00.000000+09:00"],
  ]);
  await runScript(table, `${zone} DELETE FROM t WHERE id = 1 AND ts = TIMESTAMP '2024-01-01 00:00:00Z'`);
  expect(readFileSync(log(2), "utf8")).not.toContain('"ts":"2024-01-01T');
  expect(await lastRows(table, `${zone} SELECT * FROM t`)).toEqual([[2, "2024-01-01T09:00:00.000000+09:00"]]);
  expect(await table.rows("SELECT * FROM t")).toEqual([[2, "2024-01-01T09:00:00.000000Z"]]);
}, 60_000);
