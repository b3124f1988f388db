// What DELETE, UPDATE, MERGE and INSERT OVERWRITE mean, which is the same in every format, version and mode.
import { describe, expect, test } from "vitest";
import { rowTexts } from "../../../support/changes";
import { editedSchema, writeCommit, writerFeatures } from "../../../support/delta";
import { faultsOf } from "../../../support/faults";
import { KINDS } from "../../../support/kinds";
import { newTable, work } from "../../../support/tables";

const ROWS = `INSERT INTO t VALUES (1, 'a', 10), (2, 'a', 20), (3, 'b', 30), (4, 'b', NULL);
  INSERT INTO t VALUES (5, 'a', 50), (6, NULL, 60)`;
const COLUMNS = "(id INT NOT NULL, part STRING, amount INT)";

const lines = (table, from = "t") =>
  table.column(`SELECT concat_ws(' ', id, part, amount) FROM ${from} ORDER BY id, amount`);

describe.each(KINDS)("$name", ({ create }) => {
  const filled = () => newTable(`${create(COLUMNS, "PARTITIONED BY (part)")}; ${ROWS}`);

  test("one change after another gives the right rows, and a sound table", async () => {
    const table = await filled();
    const steps = [
      // A row whose condition is null stays.
      ["DELETE FROM t WHERE amount < 15", ["2 a 20", "3 b 30", "4 b", "5 a 50", "6 60"]],
      [
        "UPDATE t AS x SET part = 'c', x.amount = x.amount + id WHERE x.id IN (3, 6)",
        ["2 a 20", "3 c 33", "4 b", "5 a 50", "6 c 66"],
      ],
      [
        `MERGE INTO t USING (VALUES (2, 'z', 1), (3, 'z', -1), (4, 'z', NULL), (7, 'd', 70), (8, 'd', 0)) AS s(id, part, amount)
         ON t.id = s.id
         WHEN MATCHED AND s.amount < 0 THEN DELETE
         WHEN MATCHED AND CASE WHEN s.amount > 0 THEN true END THEN UPDATE SET amount = t.amount + s.amount
         WHEN NOT MATCHED AND amount > 0 THEN INSERT *
         WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)
         WHEN NOT MATCHED BY SOURCE AND part = 'a' THEN UPDATE SET amount = 0`,
        ["2 a 21", "4 b", "5 a 0", "6 c 66", "7 d 70", "8"],
      ],
      [
        "DELETE FROM t WHERE amount = (SELECT max(amount) FROM t) OR NOT EXISTS (FROM t AS o WHERE o.id > t.id)",
        ["2 a 21", "4 b", "5 a 0", "6 c 66"],
      ],
      ["INSERT OVERWRITE t PARTITION (part = 'a') VALUES (9, 90)", ["4 b", "6 c 66", "9 a 90"]],
      [
        "INSERT OVERWRITE t PARTITION (part) VALUES (10, 'b', 1), (11, 'b', 2), (12, NULL, 3)",
        ["6 c 66", "9 a 90", "10 b 1", "11 b 2", "12 3"],
      ],
      ["INSERT INTO t REPLACE WHERE id > 10 VALUES (13, 'b', 4)", ["6 c 66", "9 a 90", "10 b 1", "13 b 4"]],
      ["INSERT OVERWRITE t SELECT id, 'e', amount FROM t WHERE id < 10", ["6 e 66", "9 e 90"]],
      ["TRUNCATE TABLE t", []],
    ];
    for (const [index, [statement, expected]] of steps.entries()) {
      await table.run(statement);
      expect(await lines(table), statement).toEqual(expected);
      if (index % 4 === 2) expect(await faultsOf(table), statement).toEqual([]);
    }
  });

  test("deletes from one file add up, and the mode decides whether it is rewritten", async () => {
    const table = await newTable(`${create("(id INT)")}; INSERT INTO t FROM range(100)`);
    const dataFiles = () => table.files().filter((file) => /^(?!_delta).*(?<!-deletes)\.parquet$/.test(file));
    await table.run(
      "DELETE FROM t WHERE id % 10 = 0; DELETE FROM t WHERE id > 49; DELETE FROM t WHERE id = 1",
    );
    expect(await table.rows("SELECT count(*), min(id), max(id) FROM t")).toEqual([["44", 2, 49]]);
    expect(dataFiles()).toHaveLength(/merge-on-read|enableDeletionVectors/.test(create("")) ? 1 : 4);
    expect(await faultsOf(table)).toEqual([]);
  });
});

describe.each(KINDS.filter(({ name }) => /v2 merge|Delta copy/.test(name)))("$name", ({ create }) => {
  const filled = () => newTable(`${create(COLUMNS, "PARTITIONED BY (part)")}; ${ROWS}`);
  const merge = (source, clauses) =>
    `MERGE INTO t USING (VALUES ${source}) AS s(id, amount) ON t.id = s.id ${clauses}`;

  test("the preview has the rows, a sample, the files and each mode's bytes, and writes nothing", async () => {
    const table = await filled();
    const before = table.files();
    await using plan = await table.plan("UPDATE t SET amount = amount + 1 WHERE id IN (1, 6)");
    expect(plan.preview.summary).toBe("Update 2 rows.");
    expect(rowTexts(plan.preview.rows)).toEqual(["~1 a 10>11", "~6 null 60>61"]);
    expect(plan.preview.details).toEqual(
      expect.arrayContaining([
        "Replaces 1 file in which every row matches.",
        expect.stringMatching(/^Copy-on-write.* about \d/),
        expect.stringMatching(/^Merge-on-read.* about \d/),
      ]),
    );
    expect(table.files()).toEqual(before);
  });

  test("an update of whole files says what it writes", async () => {
    await using plan = await (await filled()).plan("UPDATE t SET amount = 0 WHERE id = 6");
    expect(plan.preview.details).toContainEqual(expect.stringMatching(/^Either mode writes about [1-9]/));
  });

  test("what was previewed is what is committed, even under random()", async () => {
    const table = await newTable(
      `${create("(id INT, x DOUBLE)")}; INSERT INTO t SELECT range, 0 FROM range(2000)`,
    );
    await using plan = await table.plan("UPDATE t SET x = 1 + random() WHERE random() < 0.5");
    await plan.apply(work);
    expect(await table.rows("SELECT count(*) FILTER (x > 0), count(DISTINCT id), count(*) FROM t")).toEqual([
      [plan.expected.rows[0][0], "2000", "2000"],
    ]);
  });

  test.each([
    [
      merge("(1, 1), (1, 2)", "WHEN MATCHED THEN UPDATE SET amount = s.amount"),
      /Rows 1 and 2 of the source match the same row/,
    ],
    [merge("(1, 1)", "WHEN MATCHED THEN UPDATE SET *"), /the source has no part/],
    [
      merge("(1, 1)", "WHEN MATCHED THEN DELETE WHEN MATCHED THEN DELETE"),
      /leaves no row for those after it/,
    ],
    [merge("(9, 1)", "WHEN NOT MATCHED THEN INSERT (amount) VALUES (s.amount)"), /id is required/],
    [merge("(9, 1)", "WHEN NOT MATCHED THEN INSERT (id) VALUES (t.id)"), /"t"/],
    [merge("(1, 1)", "WHEN MATCHED THEN UPDATE SET amount = 0.5"), /amount is int, and cannot hold 0.5/],
    ["MERGE INTO t USING t ON true WHEN MATCHED THEN DELETE", /both called t/],
    ["MERGE INTO t USING t AS s ON s.id WHEN MATCHED THEN DELETE", /not true or false/],
    // These would add up to two rows, of which both are the second.
    ["UPDATE t SET amount = unnest(range(2 * id - 2)) WHERE id < 3", /must be one value/],
    ["UPDATE t SET amount = max(amount)", /must be one value/],
    ["UPDATE t SET amount = COLUMNS('^(id|amount)$')", /must be one value/],
    [merge("(9, 1)", "WHEN NOT MATCHED THEN INSERT (id) VALUES (row_number() OVER ())"), /must be one value/],
    ["DELETE FROM t WHRE", /Expected WHERE/],
    ["DELETE FROM t WHERE id", /not true or false/],
    ["INSERT OVERWRITE t PARTITION (id = 1) VALUES ('a', 1)", /not partitioned by id/],
    ["INSERT INTO t REPLACE WHERE id > 10 VALUES (1, 'a', 1)", /1 new row would lie outside/],
  ])("refuses %s", async (statement, message) => {
    await expect((await filled()).plan(statement)).rejects.toThrow(message);
  });

  test("a row that two source rows delete is deleted once, and an empty change commits nothing", async () => {
    const table = await filled();
    const { summary } = await table.run(merge("(1, 1), (1, 2)", "WHEN MATCHED THEN DELETE"));
    expect(summary).toMatch(/^Deleted 1 row/);
    for (const statement of [
      "DELETE FROM t WHERE id = 1",
      "INSERT OVERWRITE t PARTITION (part) FROM t WHERE false",
    ])
      expect(await table.run(statement)).toMatchObject({ kind: "unchanged" });
  });

  test("a merge conflicts only with commits that could hold its keys, and names them", async () => {
    const table = await filled();
    const statement = merge("(7, 1), (9, 1)", "WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)");
    await using first = await table.plan(statement);
    await using second = await table.plan(statement);
    await table.run("INSERT INTO t VALUES (100, 'a', 1)");
    expect(await first.apply(work)).toMatchObject({ kind: "committed" });
    const [{ id }] = (await (await table.open()).versions({ offset: 0, limit: 1 }, work.signal)).items;
    expect(await second.apply(work)).toMatchObject({
      reason: expect.stringMatching(`^(Snapshot|Version) ${id} .* added`),
    });
  });

  test("a number names one partition of text, and not all that convert to it", async () => {
    const table = await newTable(`${create(COLUMNS, "PARTITIONED BY (part)")};
      INSERT INTO t VALUES (1, '5', 1), (2, '05', 2); INSERT OVERWRITE t PARTITION (part = 5) VALUES (3, 3)`);
    expect(await lines(table)).toEqual(["2 05 2", "3 5 3"]);
  });

  test("keys that are equal under a collation are not pruned away", async () => {
    const table = await filled();
    await table.run(
      "MERGE INTO t USING (SELECT 'A' COLLATE NOCASE AS part) AS s ON t.part = s.part WHEN MATCHED THEN DELETE",
    );
    expect(await table.column("SELECT id FROM t ORDER BY id")).toEqual([3, 4, 6]);
  });
});

test("Delta does not overwrite an empty partition value, whose rows it would store in another partition", async () => {
  const table = await newTable(`CREATE TABLE t ${COLUMNS} USING delta PARTITIONED BY (part)`);
  await expect(table.plan("INSERT OVERWRITE t PARTITION (part = '') VALUES (1, 1)")).rejects.toThrow(
    /outside/,
  );
});

test.each(KINDS.filter(({ name }) => /v3 copy|Delta merge/.test(name)))(
  "in $name, NaN, -0 and null are keys and partitions like any other",
  async ({ create }) => {
    const table = await newTable(`${create("(id INT, p DOUBLE, x DOUBLE)", "PARTITIONED BY (p)")};
      INSERT INTO t VALUES (1, 'nan', 'nan'), (2, '-0.0', 1), (3, 0, '-0.0'), (4, 0, 'nan'), (5, NULL, NULL);
      UPDATE t SET id = id + 10 WHERE x > 5;
      MERGE INTO t USING (VALUES (0::DOUBLE), (NULL)) AS s(x) ON t.x IS NOT DISTINCT FROM s.x
        WHEN MATCHED THEN UPDATE SET id = id + 100;
      INSERT OVERWRITE t PARTITION (p) VALUES (20, 'nan', 1), (21, '-0.0', 1)`);
    expect(await table.column("SELECT concat_ws(' ', id, p, x) FROM t ORDER BY id")).toEqual([
      "14 0.0 nan",
      "20 nan 1.0",
      "21 -0.0 1.0",
      "103 0.0 -0.0",
      "105",
    ]);
  },
);

test("a Delta generated column follows its source through every change, and cannot be set against it", async () => {
  const table = await newTable("CREATE TABLE t (id INT, twice INT) USING delta PARTITIONED BY (twice)");
  const generated = editedSchema(
    table,
    ([, twice]) => (twice.metadata["delta.generationExpression"] = "id * 2"),
  );
  writeCommit(table, 1, writerFeatures("generatedColumns"), generated);
  await table.run(`INSERT INTO t (id) VALUES (1), (2); UPDATE t SET id = 5 WHERE id = 1;
    MERGE INTO t USING (VALUES (2), (3)) AS s(id) ON t.id = s.id
      WHEN MATCHED THEN UPDATE SET id = 7 WHEN NOT MATCHED THEN INSERT *`);
  expect(await table.column("SELECT concat_ws(' ', id, twice) FROM t ORDER BY id")).toEqual([
    "3 6",
    "5 10",
    "7 14",
  ]);
  await expect(table.plan("UPDATE t SET twice = 1")).rejects.toThrow(/twice/);
});
