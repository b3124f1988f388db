import path from "node:path";
import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { commitOf } from "../../../support/delta";
import { faultsOf } from "../../../support/faults";
import { newTable, tableAt, temporaryFolder, work } from "../../../support/tables";
import { comparisonsOf, previewOf } from "./support";

const compared = async (table, statement) => comparisonsOf(await previewOf(table, statement));
const refusalOf = (table, statement) =>
  table.plan(statement).then(
    () => undefined,
    (error) => error,
  );
const set = (key, value) => `ALTER TABLE t SET TBLPROPERTIES ('${key}' = '${value}')`;

describe.each([
  ["Iceberg", "USING iceberg"],
  ["Delta", "USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name')"],
])("%s", (_, using) => {
  const create = `CREATE TABLE t (id INT NOT NULL, home STRUCT<zip: INT>, note STRING) ${using}`;

  test("a schema change shows every column, and follows each by its id", async () => {
    const table = await newTable(create);
    expect((await compared(table, "ALTER TABLE t RENAME COLUMN home.zip TO code")).Columns).toEqual([
      "name | type | required",
      "= id | int | true",
      "= home | struct | false",
      "~ home.zip → home.code | int | false",
      "= note | string | false",
    ]);
    expect((await compared(table, "ALTER TABLE t DROP COLUMN home")).Columns.slice(1)).toEqual([
      "= id | int | true",
      "- home | struct | false",
      "- home.zip | int | false",
      "= note | string | false",
    ]);
    const added = await compared(table, "ALTER TABLE t ADD COLUMN n BIGINT COMMENT 'count' FIRST");
    expect(added.Columns.slice(0, 3)).toEqual([
      "name | type | required | comment",
      "+ n | long | false | count",
      "= id | int | true | null",
    ]);
    expect((await compared(table, "ALTER TABLE t ALTER COLUMN note AFTER id")).Columns).toEqual([
      "name | type | required | position",
      "= id | int | true | 1",
      "~ note | string | false | 3 → 2",
      "~ home | struct | false | 2 → 3",
      "= home.zip | int | false | 1",
    ]);
  });

  test("creating, replacing and evolving show the columns, and other changes do not", async () => {
    const created = await compared(tableAt(path.join(temporaryFolder(), "t")), create);
    expect(created.Columns.slice(1).map(([mark]) => mark)).toEqual(["+", "+", "+", "+"]);
    const table = await newTable(create);
    const replaced = await compared(table, `REPLACE TABLE t (id INT NOT NULL, extra DATE) ${using}`);
    expect(replaced.Columns).toEqual(
      expect.arrayContaining(["- note | string | false", "+ extra | date | false"]),
    );
    const evolved = await compared(
      table,
      "INSERT WITH SCHEMA EVOLUTION INTO t BY NAME SELECT 1 AS id, 'x' AS more",
    );
    expect(evolved.Columns.at(-1)).toBe("+ more | string | false");
    expect(await compared(table, "INSERT INTO t (id) VALUES (1)")).toEqual({});
    const properties = await compared(table, set("team", "sales"));
    expect(Object.keys(properties)).toEqual(["Properties"]);
    expect(properties.Properties).toContain("+ team | sales");
  });
});

test("Iceberg's refs, order, identifiers, defaults and version each have their comparison", async () => {
  const table = await newTable("CREATE TABLE t (id INT NOT NULL); INSERT INTO t VALUES (1)");
  const [id] = await table.snapshotIds();
  expect(
    (await compared(table, "ALTER TABLE t CREATE TAG one RETAIN 7 DAYS"))["Branches and tags"].slice(1),
  ).toEqual([`= main | branch | ${id} | null`, `+ one | tag | ${id} | 7 days`]);
  expect((await compared(table, "ALTER TABLE t WRITE ORDERED BY id DESC"))["Sort order"][1]).toBe(
    "+ id | descending | last",
  );
  expect((await compared(table, "ALTER TABLE t SET IDENTIFIER FIELDS id")).Columns[1]).toBe(
    "~ id | int | true | null → true",
  );
  expect(await compared(table, set("format-version", 3))).toEqual({
    Format: ["setting | value", "~ format version | 2 → 3"],
  });
  await table.run(set("format-version", 3));
  expect((await compared(table, "ALTER TABLE t ALTER COLUMN id SET DEFAULT 7")).Columns[1]).toBe(
    "~ id | int | true | null → 7",
  );
});

test("Delta's constraints, protocol and text lengths each have their comparison", async () => {
  const table = await newTable("CREATE TABLE t (id INT, code VARCHAR(2)) USING delta");
  const { Constraints, Protocol, ...rest } = await compared(
    table,
    "ALTER TABLE t ADD CONSTRAINT positive CHECK (id > 0)",
  );
  expect([Constraints[1], rest]).toEqual(["+ positive | id > 0", {}]);
  expect(Protocol).toEqual(
    expect.arrayContaining(["~ writer version | 2 → 3", "+ checkConstraints | needed to write"]),
  );
  expect((await compared(table, "ALTER TABLE t ALTER COLUMN code TYPE VARCHAR(5)")).Columns[2]).toBe(
    "~ code | varchar(2) → varchar(5) | false",
  );
});

describe("an upgrade", () => {
  const WIDEN = "ALTER TABLE t ALTER COLUMN n TYPE BIGINT";
  const SHUT_OUT = "delta-rs 1.7 cannot read or write to a table with typeWidening.";
  const TABLE = `CREATE TABLE t (id INT NOT NULL, n INT COMMENT 'count', day DATE, f FLOAT) USING delta PARTITIONED BY (day)
    TBLPROPERTIES ('team' = 'sales'); ALTER TABLE t ADD CONSTRAINT positive CHECK (id > 0);
    INSERT INTO t VALUES (1, 2, DATE '2026-03-01', 0.1), (2, NULL, NULL, NULL)`;

  test("names the engines that it shuts out, and only once", async () => {
    const table = await newTable(TABLE);
    const upgrade = await previewOf(table, set("delta.enableTypeWidening", true));
    expect(upgrade.warnings[0]).toBe(SHUT_OUT);
    expect(upgrade.details).toContain("No source says whether Trino can write to a table with typeWidening.");
    await table.run(set("delta.enableTypeWidening", true));
    expect((await previewOf(table, WIDEN)).warnings).toEqual([]);

    const iceberg = await newTable(`CREATE TABLE t (id INT); ${set("format-version", 3)}`);
    expect((await previewOf(iceberg, "ALTER TABLE t ADD COLUMN v VARIANT")).warnings).toEqual([
      "Flink 2.1 cannot read or write to a table with variant columns.",
      "PyIceberg 0.12 cannot read a table with variant columns.",
    ]);
  });

  test("is offered beside a rewrite, which keeps the protocol and all else", async () => {
    const table = await newTable(TABLE);
    const { message, remedy, offer, alternative } = await refusalOf(table, WIDEN);
    expect(message).toContain(SHUT_OUT);
    expect(remedy).toContain(`${WIDEN} WITH REWRITE.`);
    await using upgrade = await table.service.plan(table.location, offer.operations[0], work);
    expect(upgrade.preview.alternative).toEqual(alternative);

    await using plan = await table.service.plan(table.location, alternative.operations[0], work);
    expect(Object.keys(comparisonsOf(plan.preview))).toEqual(["Columns", "Partitions"]);
    expect((await plan.apply(work)).kind).toBe("committed");
    const [[before], { metaData, protocol }] = [commitOf(table, 1).metaData, commitOf(table, 3)];
    expect(protocol ?? []).toEqual([]);
    expect(metaData).toEqual([
      { ...before, schemaString: before.schemaString.replace('"n","type":"integer"', '"n","type":"long"') },
    ]);
    expect(await table.rows("SELECT id, n, day FROM t ORDER BY id")).toEqual([
      [1, "2", "2026-03-01"],
      [2, null, null],
    ]);
    expect(await table.rows("SELECT n FROM t VERSION AS OF 2 WHERE id = 1")).toEqual([[2]]);
  });

  test("a rewrite renames and widens partition columns too", async () => {
    const table = await newTable(TABLE);
    const rename = "ALTER TABLE t RENAME COLUMN day TO at WITH REWRITE";
    expect((await compared(table, rename)).Columns[3]).toBe("~ day → at | date | false | null");
    await table.run(`${rename}; ${set("delta.feature.timestampNtz", "supported")};
      ALTER TABLE t ALTER COLUMN at TYPE TIMESTAMP_NTZ WITH REWRITE; ALTER TABLE t ALTER COLUMN f TYPE DOUBLE WITH REWRITE;
      ALTER TABLE t DROP COLUMN n WITH REWRITE`);
    expect(await table.rows("FROM t ORDER BY id")).toEqual([
      [1, expect.stringMatching(/^2026-03-01T00:00:00/), Math.fround(0.1)],
      [2, null, null],
    ]);
    expect(await faultsOf(table)).toEqual([]);
  });

  test("a rewrite keeps deleted rows deleted, and is stale after an append", async () => {
    const table =
      await newTable(`CREATE TABLE t (id INT, n INT) USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = 'true');
      INSERT INTO t VALUES (1, 1), (2, 2); DELETE FROM t WHERE id = 1`);
    await using plan = await table.plan("ALTER TABLE t RENAME COLUMN n TO m WITH REWRITE");
    await table.run("INSERT INTO t VALUES (3, 3)");
    expect((await plan.apply(work)).kind).toBe("stale");
    await table.run("ALTER TABLE t RENAME COLUMN n TO m WITH REWRITE");
    expect(await table.column("SELECT m FROM t ORDER BY m")).toEqual([2, 3]);
  });

  test.each([
    ["the change feed would break", set("delta.enableChangeDataFeed", true), WIDEN],
    ["the table is append-only", set("delta.appendOnly", true), WIDEN],
    ["the name needs column mapping anyway", "", "ALTER TABLE t RENAME COLUMN n TO `a b`"],
    ["the type needs a feature anyway", "", "ALTER TABLE t ALTER COLUMN day TYPE TIMESTAMP_NTZ"],
  ])("no rewrite is offered when %s", async (_, setup, statement) => {
    const { offer, alternative, remedy } = await refusalOf(await newTable(`${TABLE}; ${setup}`), statement);
    expect([offer.title, alternative]).toEqual(["Upgrade the Table…", undefined]);
    expect(remedy).not.toContain("WITH REWRITE");
  });

  test("a rewrite is refused where it is needless or unsafe", async () => {
    const table = await newTable(TABLE);
    await expect(table.plan("ALTER TABLE t ALTER COLUMN n COMMENT 'x' WITH REWRITE")).rejects.toThrow(
      "Only a change",
    );
    await expect(table.plan("ALTER TABLE t ALTER COLUMN n TYPE SMALLINT WITH REWRITE")).rejects.toThrow(
      "cannot change",
    );
    await expect(table.plan("ALTER TABLE t RENAME COLUMN id TO k WITH REWRITE")).rejects.toThrow("uses id");
    await expect((await newTable("CREATE TABLE t (n INT)")).plan(`${WIDEN} WITH REWRITE`)).rejects.toThrow(
      "no rewrite",
    );
  });

  test("an upsert offers the merge that leaves the same rows", async () => {
    const table = await newTable(`CREATE TABLE t (id INT NOT NULL, \`the name\` STRING);
      ALTER TABLE t SET IDENTIFIER FIELDS id; INSERT INTO t VALUES (1, 'a'), (2, 'a')`);
    expect((await previewOf(table, "UPSERT INTO t (id) VALUES (2)")).alternative).toBeUndefined();
    const { alternative } = await previewOf(
      table,
      "UPSERT INTO t (`the name`, id) VALUES ('b', 2), (NULL, 3)",
    );
    await using plan = await table.service.plan(table.location, alternative.operations[0], work);
    await plan.apply(work);
    expect(await table.rows("FROM t ORDER BY id")).toEqual([
      [1, "a"],
      [2, "b"],
      [3, null],
    ]);
    expect((await (await table.open()).features(work)).map(({ id }) => id)).not.toContain("equality-deletes");
  });

  test("the merge takes a file's columns by name, as the upsert does", async () => {
    const table = await newTable(`CREATE TABLE t (id STRING NOT NULL, n STRING);
      ALTER TABLE t SET IDENTIFIER FIELDS id; INSERT INTO t VALUES ('01', 'a'), ('1', 'a')`);
    const file = `${table.location}.csv`;
    writeFileSync(file, "n,id\n7,01\n8,02\n");
    const { alternative, rows } = await previewOf(table, `UPSERT INTO t SELECT * FROM '${file}'`);
    await using merge = await table.service.plan(table.location, alternative.operations[0], work);
    expect(merge.preview.rows.rows).toEqual(rows.rows);
    expect(rows.rows.map(({ cells }) => cells.join())).toEqual(["01,7", "02,8"]);
  });

  test.each([
    ["a key is a number for text", "id STRING NOT NULL, n INT", "VALUES (1, 1)"],
    ["a key is rounded", "id DECIMAL(5, 1) NOT NULL, n INT", "VALUES (1.04, 1)"],
    ["a value is DEFAULT", "id INT NOT NULL, n INT", "VALUES (1, DEFAULT)"],
    ["members are taken by position", "id INT NOT NULL, s STRUCT<a: INT, b: INT>", "SELECT 1, struct(1, 2)"],
  ])("no merge is offered when %s", async (_, columns, source) => {
    const table = await newTable(`CREATE TABLE t (${columns}); ALTER TABLE t SET IDENTIFIER FIELDS id`);
    await using plan = await table.plan(`UPSERT INTO t ${source}`, { dialect: "spark" });
    expect(plan.preview.alternative).toBeUndefined();
  });
});
