// Tables by path and by name, USE and SHOW, through the statement runner.
import { cpSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { localStorage } from "../../../format/storage/local/local";
import { parseStatements } from "../../../format/sql/statements/statements";
import { pathOfAddress } from "../../../server/protocol";
import { exportRows } from "../../../server/service/export";
import { scopeAt, scopeIn, withConnections } from "../../../server/service/scope";
import { targetLocation } from "../../../server/service/targets";
import { TableService } from "../../../server/service/service";
import { checkScript } from "../../../server/service/sql/check";
import { prepareScript } from "../../../server/service/statements";
import { USER_FILE, listener, surroundings } from "../../support/connections";
import { startMock } from "../../support/spark-mock";
import { newTable, temporaryFolder, work } from "../../support/tables";

const local = new TableService(localStorage);

/** Applies each change, and returns the last statement's result. */
async function run(scope, script, service = local) {
  let result;
  for (const statement of await prepareScript(service, scope, script)) {
    result = await statement.run(work);
    if (result.kind === "change") await service.plans.apply(result.planId, work);
  }
  return result;
}
const rows = async (...given: Parameters<typeof run>) => (await run(...given)).rows;

async function saveParquet(folder, name, statement) {
  mkdirSync(folder, { recursive: true });
  await exportRows(local, { file: `${folder}/${name}`, rows: { statement } }, work);
}

describe("paths", () => {
  const scope = { folder: temporaryFolder() };
  beforeAll(async () => {
    await run(
      scope,
      `CREATE TABLE delta.\`./d\` (id INT, v STRING) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
       CREATE TABLE iceberg.\`./i\` (id INT, v STRING);
       INSERT INTO delta.\`./d\` VALUES (1, 'a'), (2, 'b'); INSERT INTO iceberg.\`./i\` VALUES (2, 'B'), (3, 'C')`,
    );
    await saveParquet(`${scope.folder}/p/n=007/day=2026-03-01`, "a.parquet", "SELECT 1 AS id, 'x' AS v");
    await saveParquet(
      `${scope.folder}/p/n=8/day=__HIVE_DEFAULT_PARTITION__`,
      "a.parquet",
      "SELECT 2 AS ID, 5 AS extra",
    );
    await saveParquet(`${scope.folder}/odd/inner`, "a.parquet", "SELECT 1 AS id");
    await saveParquet(`${scope.folder}/timed/at=2026-03-01 10%3A00%3A00`, "a.parquet", "SELECT 1 AS id");
  });

  test("one Delta table is merged into another, which a subquery then reads", async () => {
    const script = `CREATE TABLE delta.\`./m\` AS SELECT * FROM iceberg.\`./i\`;
      MERGE INTO delta.\`./m\` m USING delta.\`${scope.folder}/d\` s ON m.id = s.id
        WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
      DELETE FROM delta.\`./m\` WHERE id IN (SELECT id FROM parquet.\`./p\` WHERE n = 7);
      SELECT * FROM spark_catalog.delta.\`./m\` ORDER BY id`;
    expect(await rows(scope, script)).toEqual([
      [2, "b"],
      [3, "C"],
    ]);
  });

  test.each([
    ["SELECT count(*) FROM delta.`./d` VERSION AS OF 0", [["0"]]],
    ["SELECT count(*) FROM delta.`./d@v0`", [["0"]]],
    ["SELECT count(*) FROM iceberg.`./i`.snapshots", [["1"]]],
    ["SELECT count(*) FROM table_changes('./d', 1)", [["2"]]],
    ["SELECT count(*) FROM table_changes('delta.`./d`', 1)", [["2"]]],
    ["SELECT count(*) FROM table_changes_by_path('d', 1)", [["2"]]],
    [
      "SELECT * FROM parquet.`./p` ORDER BY id",
      [
        [1, "x", 7, "2026-03-01"],
        [2, null, 8, null],
      ],
    ],
    ["SELECT * FROM parquet.`odd/inner/a.parquet`", [[1]]],
    ["SHOW COLUMNS FROM parquet.`./p`", [["id"], ["v"], ["n"], ["day"]]],
  ])("%s", async (query, expected) => expect(await rows(scope, query)).toEqual(expected));

  test("Delta's utility statements take a path in quotes, and procedures take a path's name", async () => {
    cpSync(`${scope.folder}/d`, `${scope.folder}/u`, { recursive: true });
    const history = await rows(
      scope,
      `INSERT INTO delta.\`./u\` VALUES (9, 'z'); OPTIMIZE 'u'; RESTORE './u' VERSION AS OF 1; VACUUM 'u' DRY RUN;
       GENERATE symlink_format_manifest FOR TABLE 'u'; CALL system.checkpoint(table => 'delta.\`./u\`');
       DESCRIBE HISTORY 'u' LIMIT 2`,
    );
    expect(history.map((row) => row[4])).toEqual(["RESTORE", "OPTIMIZE"]);
    await saveParquet(`${scope.folder}/c`, "a.parquet", "SELECT 4 AS id");
    expect(await rows(scope, "CONVERT TO DELTA parquet.`./c`; FROM delta.`./c`")).toEqual([[4]]);
  });

  test.each([
    ["SELECT * FROM delta.`./i`", /is an Iceberg table.* delta/, "Write iceberg.`./i`."],
    ["DELETE FROM iceberg.`./d`", /is a Delta table/, "Write delta.`./d`."],
    ["VACUUM './i'", /is an Iceberg table/, "Write iceberg.`./i`."],
    ["SELECT * FROM parquet.`./d`", /belongs to a table/, "Write delta.`./d`."],
    ["DROP TABLE delta.`./d`", /in no catalog/, "deleted like any other"],
    ["DELETE FROM parquet.`./p`", /plain files/, "delta."],
    ["CREATE TABLE delta.`./x` (a INT) USING iceberg", /named as delta/, "same format"],
    ["CONVERT TO DELTA iceberg.`./i`", /not supported/, "CREATE TABLE"],
    ["SELECT * FROM csv.`a.csv`", /csv.* not supported/, "in quotes"],
    ["SELECT * FROM parquet.`./odd`", /not directly in the folder/, "read_parquet"],
    ["SELECT * FROM parquet.`./timed`", /does not infer/, "read_parquet"],
    ["SELECT * FROM parquet.`./p` VERSION AS OF 1", /no versions/, "as it is now"],
    ["SELECT * FROM delta.d", /no table named/, "delta.`./d`"],
  ])("%s is refused", async (script, message, remedy) => {
    await expect(run(scope, script)).rejects.toMatchObject({
      message: expect.stringMatching(message),
      remedy: expect.stringContaining(remedy),
    });
  });

  test("the editor checks paths, and knows the tables that the script creates at them", async () => {
    const script = `SELECT nope FROM delta.\`./d\`; DELETE FROM delta.\`./i\`; SELECT x FROM parquet.\`./p\`;
      CREATE TABLE delta.\`./later\` (a INT); UPDATE delta.\`./later\` SET a = 1; SHOW PARTITIONS gone`;
    const problems = await checkScript(local, { ...scope, script }, work);
    expect(problems.map(({ span }) => script.slice(span.start, span.end))).toEqual([
      "nope",
      "delta.`./i`",
      "gone",
    ]);
  });

  test("a path is no way round the rules on who may write", async () => {
    await run(scope, "CREATE TABLE iceberg.`./first` (a INT)");
    renameSync(`${scope.folder}/first`, `${scope.folder}/moved`);
    await expect(run(scope, "INSERT INTO iceberg.`./moved` VALUES (1)")).rejects.toMatchObject({
      code: "read-only",
    });

    const { uri, heard } = await listener();
    const bucket = { type: "s3", uri: "s3://lake", s3: { endpoint: uri } };
    const { service } = surroundings({ [USER_FILE]: { bucket } });
    await expect(run({}, "CREATE TABLE delta.`s3://lake/new` (a INT)", service)).rejects.toThrow(
      "bucket is read-only",
    );
    expect(heard.filter(({ method }) => method === "PUT")).toEqual([]);
  });
});

describe("a folder of tables", () => {
  const folder = temporaryFolder();
  const within = async (script) => rows(await scopeAt(local, folder), script);
  beforeAll(async () => {
    await run({ folder }, "CREATE TABLE iceberg.`sales.db/orders` AS SELECT 1 AS id");
    await within(`CREATE TABLE default.top USING delta AS SELECT 2 AS id; CREATE TABLE hr.orders (id INT);
      INSERT INTO hr.orders VALUES (3); USE sales; CREATE TABLE solo (id INT); INSERT INTO solo VALUES (4)`);
  });

  test.each([
    ["FROM spark_catalog.sales.orders", [[1]]],
    ["FROM spark_catalog.default.top", [[2]]],
    ["USE sales; FROM orders", [[1]]],
    [`CREATE TABLE away LOCATION '${temporaryFolder()}' AS SELECT 5 AS id; FROM default.away`, [[5]]],
    ["USE sales; USE DATABASE hr; SELECT * FROM orders, sales.solo", [[3, 4]]],
    ["USE hr; SELECT count(*) FROM orders.snapshots", [["1"]]],
    ["USE hr; SHOW CURRENT NAMESPACE", [["spark_catalog", "hr"]]],
    ["CREATE TEMP VIEW v AS SELECT 1; SHOW TABLES 'v'", [["", "v", true]]],
    ["SHOW DATABASES", [["default"], ["hr"], ["sales"]]],
    ["SHOW TABLES IN default", [["default", "top", false]]],
    ["USE sales; SHOW TABLES LIKE 'SO*|x'", [["sales", "solo", false]]],
    ["SHOW COLUMNS IN orders IN hr", [["id"]]],
  ])("%s", async (script, expected) => expect(await within(script)).toEqual(expected));

  test("SHOW TABLES lists what exists when it runs", async () => {
    const folder = temporaryFolder();
    await run({ folder }, "CREATE TABLE a (id INT)");
    const script = "CREATE TABLE delta.`" + folder + "/b` (id INT); SHOW TABLES; CREATE TABLE c (id INT)";
    const [create, show] = await prepareScript(local, await scopeAt(local, folder), script);
    await local.plans.apply((await create.run(work)).planId, work);
    expect((await show.run(work)).rows.map(([, name]) => name)).toEqual(["a", "b"]);
  });

  test.each([
    ["DELETE FROM default.solo", /no table named default.solo/],
    ["USE hr; DELETE FROM solo", /no table named hr.solo/],
    ["DELETE FROM solo", /no table named solo/],
    ["CREATE TABLE again LIKE parquet.`./x`", /plain Parquet/],
    ["USE nowhere", /no catalog or namespace named nowhere/],
  ])("%s is refused", (script, message) => expect(within(script)).rejects.toThrow(message));
});

describe("with two catalogs", () => {
  async function connected() {
    const { uri } = await listener(({ url }) => {
      if (url.endsWith("/namespaces")) return [200, { namespaces: [["s"]] }];
      if (url.endsWith("/s/tables")) return [200, { identifiers: [{ namespace: ["s"], name: "x" }] }];
      return url.endsWith("/tables") ? [200, { identifiers: [] }] : undefined;
    });
    return surroundings({ [USER_FILE]: { one: { type: "rest", uri }, two: { type: "rest", uri } } }).service;
  }

  test.each([
    ["USE two.s; DELETE FROM x", "two.s.x"],
    ["USE CATALOG two; USE s; DELETE FROM x", "two.s.x"],
    ["USE two.s; DELETE FROM r.x", "two.r.x"],
    ["USE two.s; DELETE FROM one.r.x", "one.r.x"],
    ["USE two.s; DELETE FROM spark_catalog.r.x", "one.r.x"],
    ["USE two.s; CREATE NAMESPACE r", "two.r"],
    ["USE two.s; CALL system.rewrite_manifests('x')", "two.s.x"],
    ["USE two.s; CALL two.system.rewrite_manifests('x')", "two.s.x"],
    ["USE two.s; CALL one.system.rewrite_manifests('r.x')", "one.r.x"],
    ["USE two.s; CALL spark_catalog.system.rewrite_manifests('r.x')", "one.r.x"],
  ])("starting in the first, %s changes %s", async (script, name) => {
    const statements = parseStatements(script);
    const scope = await withConnections(await connected(), { catalog: "one" }, statements);
    const last = statements.at(-1);
    expect(pathOfAddress(targetLocation(scopeIn(scope, last.state), last)).join(".")).toBe(name);
  });

  test("SHOW lists what they hold, and USE checks it", async () => {
    const service = await connected();
    const within = (script) => rows({}, script, service);
    expect(await within("SET CATALOG one; SHOW NAMESPACES")).toEqual([["s"]]);
    expect(await within("USE two.s; SHOW TABLES")).toEqual([["s", "x", false]]);
    expect(await within("SHOW CATALOGS LIKE 't*'")).toEqual([["two"]]);
    await expect(within("USE one.nope")).rejects.toThrow("one has no namespace named nope");
    await expect(within("USE one; SHOW TABLES")).rejects.toMatchObject({
      remedy: expect.stringContaining("SHOW TABLES IN one.s"),
    });
  });
});

describe.each([
  [
    "iceberg",
    `(id BIGINT NOT NULL COMMENT 'it''s', \`a b\` STRUCT<x: INT NOT NULL COMMENT 'c:\\d'>, c STRING, u UUID, f FIXED(4))
     PARTITIONED BY (c) COMMENT 'hi' TBLPROPERTIES ('k' = 'v');
     ALTER TABLE t WRITE ORDERED BY \`a b\`.x DESC; ALTER TABLE t SET IDENTIFIER FIELDS id`,
  ],
  [
    "delta",
    `(id BIGINT NOT NULL COMMENT 'it''s', \`a b\` MAP<STRING, ARRAY<INT>>, c STRING, n VARCHAR(5)) USING delta
     PARTITIONED BY (c) COMMENT 'hi' TBLPROPERTIES ('k' = 'v', 'delta.columnMapping.mode' = 'name');
     ALTER TABLE t ADD CONSTRAINT positive CHECK (id > 0)`,
  ],
])("SHOW on %s", (_format, definition) => {
  let scope;
  beforeAll(async () => {
    const insert = "INSERT INTO t (id, c) VALUES (1, 'z'), (2, 'a/b'), (3, NULL), (4, 'z')";
    scope = { table: `${temporaryFolder()}/t` };
    await run({ ...scope, dialect: "duckdb" }, `CREATE TABLE t ${definition}; ${insert}`);
  });

  test("CREATE TABLE makes a table with the same definition", async () => {
    const [[text]] = await rows(scope, "SHOW CREATE TABLE t");
    const copy = { table: `${temporaryFolder()}/copy` };
    await run(copy, text);
    const choices = async ({ table }) => {
      const found = (await local.open(table)).choices();
      return { ...found, properties: new Map(found.properties) };
    };
    expect(await choices(copy)).toEqual(await choices(scope));
    expect(await rows(copy, "SHOW CREATE TABLE t")).toEqual([[text]]);
  });

  test.each([
    ["SHOW PARTITIONS t", [[null], ["a/b"], ["z"]]],
    ["SHOW PARTITIONS default.t PARTITION (c = 'z')", [["z"]]],
    ["SHOW TBLPROPERTIES t ('k')", [["k", "v"]]],
    ["SHOW TBLPROPERTIES t (no.such)", [["no.such", "Table t does not have property: no.such"]]],
    ["SHOW TABLES", [["default", "t", false]]],
  ])("%s", async (query, expected) => expect(await rows(scope, query)).toEqual(expected));
});

test.each([
  ["DELETE FROM t", true, true],
  ["DELETE FROM t", false, false],
  ["CALL system.revert('t', 1)", true, false],
])("%s with an endpoint (%s) is offered to Spark: %s", async (script, hasSpark, isOffered) => {
  const table = await newTable("CREATE TABLE t (id INT) USING delta; INSERT INTO t VALUES (1)");
  const protocol = { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ["somethingNew"] };
  writeFileSync(`${table.location}/_delta_log/${"2".padStart(20, "0")}.json`, JSON.stringify({ protocol }));
  const { service } = surroundings({});
  if (hasSpark) service.connections.refresh({ variables: { SPARK_REMOTE: (await startMock()).url } });
  const { remedy } = await run({ table: table.location }, script, service).catch((error) => error);
  expect(remedy.includes("--engine spark")).toBe(isOffered);
});
