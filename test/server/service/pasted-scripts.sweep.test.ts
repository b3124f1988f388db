// Where one statement's setting, view or table meets another statement.
import { describe, expect, test } from "vitest";
import { localStorage } from "../../../format/storage/local/local";
import { ensurePlaceAllowed } from "../../../server/service/places";
import { TableService } from "../../../server/service/service";
import { prepareScript } from "../../../server/service/statements";
import { USER_FILE, listener, surroundings } from "../../support/connections";
import { lastRows, runScript } from "../../support/scripts";
import { answer, startMock } from "../../support/spark-mock";
import { newTable, tableAt, temporaryFolder, work } from "../../support/tables";

const filled = (format) => newTable(`CREATE TABLE t (id INT) USING ${format}; INSERT INTO t VALUES (1)`);
const failureOf = (table, script) => runScript(table, script).catch((error) => error);

describe.each(["iceberg", "delta"])("a dry run on %s", (format) => {
  test("replaces the table that it created, in that format", async () => {
    const script = `CREATE TABLE t (a INT) USING ${format}; CREATE OR REPLACE TABLE t AS SELECT 1 AS b`;
    const [, replaced] = await runScript(tableAt(`${temporaryFolder()}/t`), script, { dryRun: true });
    expect(replaced).toMatchObject({ summary: expect.stringMatching(/^Replace/), table: { format } });
  });

  test("does not read the files that a replacement removes", async () => {
    const script = "CREATE OR REPLACE TABLE t AS SELECT 'x' AS id; SELECT * FROM t";
    expect(await lastRows(await filled(format), script, { dryRun: true })).toEqual([]);
  });
});

test("DROP TABLE IF EXISTS passes over an absent folder, and refuses a table's", async () => {
  const [service, scope] = [new TableService(localStorage), { folder: temporaryFolder() }];
  const [drop, create] = await prepareScript(
    service,
    scope,
    "DROP TABLE IF EXISTS a; CREATE TABLE a (id INT)",
  );
  expect(await drop.run(work)).toMatchObject({ changesTable: false });
  await service.plans.apply((await create.run(work)).planId, work);
  await expect(drop.run(work)).rejects.toThrow("is in no catalog");
  await expect(prepareScript(service, scope, "DROP TABLE IF EXISTS prd.sales.a")).rejects.toThrow("no table");
});

test.each(["LIKE", "SHALLOW CLONE"])("%s does not take the table that a view hides", async (clause) => {
  const script = `CREATE TEMP VIEW t AS SELECT 2 AS other; CREATE TABLE delta.\`${temporaryFolder()}\` ${clause} t`;
  await expect(runScript(await filled("delta"), script)).rejects.toThrow("is a temporary view");
});

test("a remedy names the table that the statement changed, and its offer carries the script's settings", async () => {
  const [table, other] = [await filled("delta"), await filled("delta")];
  const script = `SET dialect = 'spark'; SET TIME ZONE 'Asia/Seoul'; ALTER TABLE delta.\`${other.location}\` ALTER id TYPE BIGINT`;
  const { remedy, settings } = await failureOf(table, script);
  expect(settings).toEqual({ dialect: "spark", isDialectChosen: true, timeZone: "Asia/Seoul" });
  await runScript(table, `${/ALTER .*\)/.exec(remedy)[0]}; ${script}`);
  expect(await table.rows("SHOW TBLPROPERTIES t")).toEqual([]);
});

test("only a column that is close is suggested", async () => {
  const table = await filled("iceberg");
  expect((await failureOf(table, "SELECT idd FROM t")).remedy).toContain('Did you mean "id"');
  expect((await failureOf(table, "SELECT _deleted FROM t")).remedy).not.toContain("Did you mean");
});

test("SET shows the value at which Lakescope always is", async () => {
  expect((await lastRows(await filled("delta"), "SET spark.sql.ansi.enabled"))[0][1]).toBe("true");
});

test("a variant may have keys that differ only in case", async () => {
  const table = await newTable(`CREATE TABLE t (id INT, v VARIANT) TBLPROPERTIES ('format-version' = '3');
    INSERT INTO t SELECT 1, parse_json('{"id":1,"ID":2}')`);
  const [{ rows }] = await runScript(table, "UPDATE t SET id = 2");
  expect(rows.rows[0].cells).toEqual([2, { ID: 2, id: 1 }]);
  const changes = "CALL system.create_changelog_view('t', 'seen'); SELECT count(*) FROM seen";
  expect(await lastRows(table, changes)).toEqual([["3"]]);
});

test("Spark evaluates a change's time when Lakescope cannot", async () => {
  const [table, { service }] = [await filled("iceberg"), surroundings()];
  const onStatement = (call) => answer(call, { time_0: ["2020-01-02 03:04:05"] });
  const mock = await startMock({ table, onStatement });
  service.connections.refresh({ variables: { SPARK_REMOTE: mock.url } });
  const script = "SET dialect = 'spark'; CALL system.rollback_to_timestamp('t', xpath_string('<a/>', 'a'))";
  const [, call] = await prepareScript(service, { table: table.location }, script, { engine: "spark" });
  await expect(call.run(work)).rejects.toThrow("no snapshot that early");
  expect(mock.statements.join()).toContain("xpath_string");
});

test.each([
  ["s3://kept/orders", "kept is read-only"],
  ["orders", "is a relative path"],
  ["s3://open/orders", undefined],
])("a writable catalog's LOCATION or staging folder %s: %s", async (place, refusal) => {
  const { uri } = await listener();
  const s3 = { endpoint: uri };
  const { service } = surroundings({
    [USER_FILE]: {
      prod: { type: "rest", uri, writable: true, s3 },
      kept: { type: "s3", uri: "s3://kept", s3 },
      open: { type: "s3", uri: "s3://open", s3, writable: true },
    },
  });
  const route = await service.route("prod.sales.orders");
  const staging = ensurePlaceAllowed(service, route, { kind: "rewrite-table-path", stagingLocation: place });
  if (refusal === undefined) return expect(staging).resolves.toBeUndefined();
  await expect(staging).rejects.toThrow(refusal);
  const [create] = await prepareScript(
    service,
    {},
    `CREATE TABLE prod.sales.orders (id INT) LOCATION '${place}'`,
  );
  await expect(create.run(work)).rejects.toThrow(refusal);
});
