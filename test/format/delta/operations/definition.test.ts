import { describe, expect, test } from "vitest";
import { FIRST_PROTOCOL, protocolToJson, withFeature } from "../../../../format/delta/log/protocol";
import { commitOf, editedSchema, writeCommit, writerFeatures } from "../../../support/delta";
import { runScript } from "../../../support/scripts";
import { newTable, work } from "../../../support/tables";

const TABLE =
  "CREATE TABLE t (id INT NOT NULL, name STRING, city STRING) USING delta PARTITIONED BY (city); INSERT INTO t VALUES (1, 'a', 'x')";

/** Follows a refusal's offer as the editor does, and returns the previews. */
async function acceptOffer(table, statement) {
  const files = table.files();
  const { offer, message } = await table.plan(statement).then(
    () => ({}),
    (error) => error,
  );
  expect(table.files()).toEqual(files);
  const previews = [];
  for (const operation of offer.operations) {
    await using plan = await table.service.plan(table.location, operation, work);
    expect((await plan.apply(work)).kind).toBe("committed");
    previews.push(plan.preview);
  }
  return { message, previews };
}

test("renaming offers column mapping, and says whom that shuts out", async () => {
  const table = await newTable(TABLE);
  const { message, previews } = await acceptOffer(table, "ALTER TABLE t RENAME COLUMN city TO town");
  expect(message).toContain("Readers that lack columnMapping will be shut out");
  expect(previews[0].warnings[0]).toContain("reader 2, writer 5");

  await table.run(
    "ALTER TABLE t DROP COLUMN name; ALTER TABLE t ADD COLUMN name STRING FIRST; INSERT INTO t VALUES ('b', 2, 'y')",
  );
  expect(await table.rows("SELECT name, id, town FROM t WHERE town >= 'x' ORDER BY id")).toEqual([
    [null, 1, "x"],
    ["b", 2, "y"],
  ]);
  expect(commitOf(table, 5).metaData[0]).toMatchObject({
    partitionColumns: ["town"],
    configuration: { "delta.columnMapping.maxColumnId": "4" },
  });
  expect(await table.rows("SELECT * FROM t VERSION AS OF 1")).toEqual([[1, "a", "x"]]);
});

test("widening offers its feature, and records the change", async () => {
  const table = await newTable(
    "CREATE TABLE t (f FLOAT, l ARRAY<SMALLINT>) USING delta; INSERT INTO t VALUES (0.1, [7])",
  );
  await acceptOffer(table, "ALTER TABLE t ALTER COLUMN f TYPE DOUBLE");
  await table.run("ALTER TABLE t ALTER COLUMN l.element TYPE DECIMAL(12, 2)");
  expect(await table.rows("SELECT * FROM t WHERE f > 0.1e0")).toEqual([[Math.fround(0.1), ["7.00"]]]);
  expect(JSON.parse(commitOf(table, 4).metaData[0].schemaString).fields[1].metadata).toEqual({
    "delta.typeChanges": [{ fromType: "short", toType: "decimal(12,2)", fieldPath: "element" }],
  });
});

test("partition evolution is refused, and offers a rewrite", async () => {
  const table = await newTable(TABLE);
  expect((await acceptOffer(table, "ALTER TABLE t SET PARTITION SPEC (name)")).message).toContain(
    "Delta has no partition evolution",
  );
  expect(commitOf(table, 2).add[0].partitionValues).toEqual({ name: "a" });
  expect(await table.rows("SELECT * FROM t")).toEqual([[1, "a", "x"]]);
  await table.run("REPLACE TABLE t AS SELECT * FROM t");
  expect(await table.rows("SELECT * FROM t")).toEqual([[1, "a", "x"]]);
});

test.each([
  [["checkConstraints"], { minReaderVersion: 1, minWriterVersion: 3 }],
  [["changeDataFeed", "columnMapping"], { minReaderVersion: 2, minWriterVersion: 5 }],
  [
    ["inCommitTimestamp"],
    {
      minReaderVersion: 1,
      minWriterVersion: 7,
      writerFeatures: ["appendOnly", "invariants", "inCommitTimestamp"],
    },
  ],
  [
    ["timestampNtz", "columnMapping"],
    {
      minReaderVersion: 3,
      minWriterVersion: 7,
      readerFeatures: ["timestampNtz", "columnMapping"],
      writerFeatures: ["appendOnly", "invariants", "timestampNtz", "columnMapping"],
    },
  ],
])("adding %j takes the smallest step", (features, expected) => {
  expect(protocolToJson(features.reduce(withFeature, FIRST_PROTOCOL))).toEqual(expected);
});

describe("rules on rows", () => {
  test("a constraint must hold for old rows and new ones, and null does not hold", async () => {
    const table = await newTable(TABLE);
    await expect(table.run("ALTER TABLE t ADD CONSTRAINT big CHECK (id > 1)")).rejects.toThrow(
      "does not hold for 1 row",
    );
    const quoted = `ALTER TABLE t ADD CONSTRAINT Short CHECK (length("name") < 3)`;
    await expect(table.run(quoted)).rejects.toThrow("two meanings");
    await runScript(table, `SET dialect = duckdb; ${quoted}`);
    expect(commitOf(table, 2).metaData[0].configuration).toEqual({
      "delta.constraints.short": "length(`name`) < 3",
    });
    for (const statement of [
      "INSERT INTO t VALUES (2, 'long', 'x')",
      "INSERT INTO t VALUES (2, NULL, 'x')",
      "UPDATE t SET name = 'long'",
    ]) {
      await expect(table.run(statement)).rejects.toThrow("The constraint short");
    }
    await expect(table.run("UPDATE t SET id = NULL")).rejects.toThrow("id is required");
    await expect(table.run("ALTER TABLE t DROP COLUMN name")).rejects.toThrow(
      "The constraint short uses name",
    );
    await table.run("ALTER TABLE t DROP CONSTRAINT short; INSERT INTO t VALUES (2, 'long', 'x')");
  });

  test("a stored expression means what it means to Spark, or stops the write", async () => {
    const table = await newTable(TABLE);
    const invariant = (expression) =>
      editedSchema(
        table,
        (fields) => (fields[1].metadata["delta.invariants"] = JSON.stringify({ expression: { expression } })),
      );
    writeCommit(table, 2, invariant('name != "city"'));
    await table.run("INSERT INTO t VALUES (2, 'same', 'same')");
    await expect(table.run("INSERT INTO t VALUES (3, 'city', 'x')")).rejects.toThrow("The invariant on name");
    writeCommit(table, 4, invariant("xpath_int(name, 'a') = 1"));
    await expect(table.run("INSERT INTO t VALUES (3, 'a', 'x')")).rejects.toThrow("the function xpath_int");
  });

  test("a generated column is worked out, checked when given, and follows an update", async () => {
    const table = await newTable(
      "CREATE TABLE t (ts TIMESTAMP, day DATE NOT NULL) USING delta PARTITIONED BY (day)",
    );
    writeCommit(
      table,
      1,
      writerFeatures("generatedColumns", "invariants"),
      editedSchema(
        table,
        (fields) => (fields[1].metadata["delta.generationExpression"] = "CAST(ts AS DATE)"),
      ),
    );
    await table.run(
      "INSERT INTO t (ts) VALUES ('2026-03-01 23:00:00'); UPDATE t SET ts = ts + INTERVAL 2 HOUR",
    );
    expect(await table.column("SELECT day FROM t")).toEqual(["2026-03-02"]);
    await expect(table.run("INSERT INTO t VALUES ('2026-03-01', '2026-03-05')")).rejects.toThrow(
      "The generated column day",
    );
    await expect(table.run("INSERT INTO t (ts) VALUES (NULL)")).rejects.toThrow("The generated column day");
    // A writer in another zone may have made it another day, which an update of something else leaves alone.
    const [add] = commitOf(table, 3).add;
    writeCommit(table, 4, { add: { ...add, partitionValues: { day: "2026-03-01" } } });
    await table.run("ALTER TABLE t ADD COLUMN note STRING; UPDATE t SET note = 'x'");
    expect(await table.rows("SELECT day, note FROM t")).toEqual([["2026-03-01", "x"]]);
    await expect(table.run("UPDATE t SET ts = ts")).rejects.toThrow("a time zone other than UTC");
  });

  test("an append-only table takes inserts and OPTIMIZE, and nothing that removes rows", async () => {
    const table = await newTable(
      `${TABLE}; ALTER TABLE t SET TBLPROPERTIES ('delta.appendOnly' = 'true'); INSERT INTO t VALUES (2, 'b', 'x'); OPTIMIZE t`,
    );
    for (const statement of [
      "DELETE FROM t",
      "UPDATE t SET id = 1",
      "INSERT OVERWRITE t SELECT * FROM t",
      "RESTORE t VERSION AS OF 1",
    ]) {
      await expect(table.run(statement)).rejects.toThrow("append-only");
    }
    expect(await table.rows("SELECT count(*) FROM t.files")).toEqual([["1"]]);
  });
});

test.each([
  ["rowTracking", () => [writerFeatures("rowTracking", "domainMetadata")]],
  ["writer version 8", () => [{ protocol: { minReaderVersion: 1, minWriterVersion: 8 } }]],
  [
    "identityColumns",
    (table) => [
      writerFeatures("identityColumns"),
      editedSchema(table, (fields) => (fields[0].metadata["delta.identity.start"] = 1)),
    ],
  ],
  [
    "allowColumnDefaults",
    (table) => [
      writerFeatures("allowColumnDefaults"),
      editedSchema(table, (fields) => (fields[1].metadata.CURRENT_DEFAULT = "'x'")),
    ],
  ],
])("%s is refused by name before anything is written, and the rows still read", async (name, actionsFor) => {
  const table = await newTable(TABLE);
  writeCommit(table, 2, ...actionsFor(table));
  const files = table.files();
  await expect(table.run("INSERT INTO t VALUES (2, 'b', 'y')")).rejects.toThrow(name);
  expect([table.files(), await table.rows("SELECT id FROM t")]).toEqual([files, [[1]]]);
});

test.each([
  ["ALTER TABLE t ADD COLUMN u UUID", "cannot write to a Delta table"],
  ["ALTER TABLE t ADD COLUMN `a b` INT", "needs column mapping"],
  ["ALTER TABLE t ADD COLUMN local TIMESTAMP_NTZ", "timestampNtz"],
  ["ALTER TABLE t ALTER COLUMN id TYPE STRING", "cannot change"],
  ["ALTER TABLE t DROP COLUMN city", "partitioned by city"],
  ["ALTER TABLE t ADD PARTITION FIELD bucket(4, id)", "only by a column's own value"],
  ["ALTER TABLE t SET TBLPROPERTIES ('delta.enableRowTracking' = 'true')", "delta.enableRowTracking"],
  ["ALTER TABLE t SET TBLPROPERTIES ('delta.checkpointInterval' = '0')", "cannot be 0"],
  ["ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'id')", "cannot become id"],
  ["ALTER TABLE t SET TBLPROPERTIES ('delta.deletedFileRetentionDuration' = '30 days')", "cannot be 30 days"],
  ["ALTER TABLE t ADD CONSTRAINT c CHECK (id)", "not true or false"],
  ["ALTER TABLE t ADD CONSTRAINT c CHECK (id > = 1)", "Expected an expression, but found ="],
  ["ALTER TABLE t ADD CONSTRAINT c CHECK (id > 1_000)", '"1_000" was not found'],
  ["ALTER TABLE t ADD CONSTRAINT c CHECK (size(name) > 1)", "The constraint c (size(name) > 1) is beyond"],
  [
    "ALTER TABLE t ADD CONSTRAINT c CHECK (city IS NOT NULL); INSERT INTO t VALUES (1, 'a', '')",
    "The constraint c",
  ],
  ["ALTER TABLE t CREATE TAG v1", "no branches or tags"],
])("%s is refused", async (statement, reason) => {
  const table = await newTable(
    "CREATE TABLE t (id INT, name STRING, city STRING) USING delta PARTITIONED BY (city)",
  );
  await expect(table.run(statement)).rejects.toThrow(reason);
});

test("the comment is the description, and a dropped feature stops a restore", async () => {
  const table = await newTable(
    "CREATE TABLE t (id INT) USING delta COMMENT 'old'; ALTER TABLE t SET TBLPROPERTIES ('comment' = 'new')",
  );
  const description = () => table.value("SELECT description FROM t.detail");
  expect(await description()).toBe("new");
  await table.run("ALTER TABLE t UNSET TBLPROPERTIES ('comment')");
  expect(await description()).toBeNull();
  await table.run("RESTORE t VERSION AS OF 0");
  expect(await description()).toBe("old");
  writeCommit(table, 4, writerFeatures("appendOnly"));
  await expect(table.run("RESTORE t VERSION AS OF 1")).rejects.toThrow("had the feature invariants");
});
