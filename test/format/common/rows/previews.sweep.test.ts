// The rows and figures in the preview of every change to rows are those that its commit then has.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { localStorage } from "../../../../format/storage/local/local";
import { checkScript } from "../../../../server/service/sql/check";
import { prepareScript } from "../../../../server/service/statements";
import { commit, countsOf, diff, headOf, rowTexts } from "../../../support/changes";
import { editedSchema, writeCommit, writerFeatures } from "../../../support/delta";
import { KINDS } from "../../../support/kinds";
import { newDuckDbTable, newTable, signal, tableAt, temporaryFolder, work } from "../../../support/tables";

const kindsLike = (pattern) => KINDS.filter(({ name }) => pattern.test(name));
const page = (plan, offset = 0, limit = 1000) => plan.readRows({ offset, limit }, signal);
const texts = async (plan, ...range) => rowTexts({ rows: await page(plan, ...range) });
const figure = ({ preview }, name) => preview.figures?.find((each) => each.name === name);
const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
const dataFiles = (table) =>
  table
    .files()
    .filter((file) => /^(?!_delta).*(?<!-deletes)\.parquet$/.test(file))
    .map((file) => path.join(table.location, file));

/** Applies the statement, and checks that the table's rows change by exactly those of its preview. */
async function previewed(table, statement) {
  const before = await table.rows("FROM t");
  await using plan = await table.plan(statement);
  const rows = await page(plan);
  const count = (kind) => rows.filter(({ change }) => change === kind).length;
  expect(countsOf(plan.preview.rows), statement).toEqual({
    inserted: count("inserted"),
    updated: count("updated"),
    deleted: count("deleted"),
  });
  expect([...(await page(plan, 0, 1)), ...(await page(plan, 1, 2)), ...(await page(plan, 3))]).toEqual(rows);
  expect((await plan.apply(work)).kind).toBe("committed");

  const after = await table.rows("FROM t");
  const gone = rows.flatMap((row) => (row.change === "inserted" ? [] : [row.before ?? row.cells]));
  const come = rows.flatMap((row) => (row.change === "deleted" ? [] : [row.cells]));
  expect(sorted([...after, ...gone]), statement).toEqual(sorted([...before, ...come]));
  const total = figure(plan, "Rows");
  if (total) expect([total.before, total.after], statement).toEqual([before.length, after.length]);
  return plan.preview;
}

describe.each(kindsLike(/v2 merge|v3 merge|Delta/))("$name", ({ create, format, name }) => {
  const filled = () =>
    newTable(`${create("(id INT NOT NULL, part STRING, amount INT)", "PARTITIONED BY (part)")};
      INSERT INTO t VALUES (1, 'a', 10), (2, 'a', 20), (3, 'b', 30), (4, 'b', NULL), (5, 'b', 50), (6, NULL, 60)`);
  const rollBack = (id) =>
    format === "delta" ? `RESTORE t TO VERSION AS OF ${id}` : `CALL system.rollback_to_snapshot('t', ${id})`;

  test("each statement previews the rows that it commits", async () => {
    const table = await filled();
    const start = await headOf(table);
    const steps = [
      ["INSERT INTO t VALUES (7, 'a', '70')", "Insert 1 row.", ["+7 a 70"]],
      ["DELETE FROM t WHERE id = 3", "Delete 1 row.", ["-3 b 30"]],
      ["UPDATE t SET amount = 0 WHERE id = 4", "Update 1 row.", ["~4 b null>0"]],
      [
        `MERGE INTO t USING (VALUES (1), (2), (8)) AS s(id) ON t.id = s.id WHEN MATCHED AND s.id = 1 THEN DELETE
         WHEN MATCHED THEN UPDATE SET part = 'c' WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)`,
        "Update 1 row, delete 1 row and insert 1 row.",
        ["~2 a>c 20", "-1 a 10", "+8 null null"],
      ],
      [
        "INSERT OVERWRITE t PARTITION (part) VALUES (9, 'b', 1), (10, 'b', 2)",
        "Replace the 2 rows of 1 partition with 2 rows.",
      ],
      [
        "INSERT INTO t REPLACE WHERE id > 9 VALUES (11, 'b', 3)",
        "Replace 1 row with 1 row.",
        ["-10 b 2", "+11 b 3"],
      ],
      ["DELETE FROM t WHERE id = 9", "Delete 1 row."],
      ["INSERT OVERWRITE t VALUES (12, 'a', 1), (13, 'a', 2)", "Replace the table's 5 rows with 2 rows."],
      [`CALL system.restore_rows('t', ${start}, 'id = 1')`, undefined, ["+1 a 10"]],
      ["DELETE FROM t WHERE id = 12", "Delete 1 row."],
      ["TRUNCATE TABLE t", "Delete 2 rows."],
      [rollBack(start)],
    ];
    for (const [statement, summary, rows] of steps) {
      const preview = await previewed(table, statement);
      if (summary) expect(preview.summary).toBe(summary);
      if (rows) expect(rowTexts(preview.rows)).toEqual(rows);
      // Position delete files do not say how many live rows they delete.
      if (name === "Delta copy-on-write") expect(figure({ preview }, "Rows"), statement).toBeDefined();
    }
  });

  test("a revert and a rollback show their rows as they change them", async () => {
    const table = await filled();
    const start = await headOf(table);
    const bad = await commit(table, "UPDATE t SET amount = -1 WHERE id = 1");
    const revert = await previewed(table, `CALL system.revert('t', ${bad}, key => 'id')`);
    expect(rowTexts(revert.rows)).toEqual(["~1 a -1>10"]);
    await table.run("DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (70, 'z', 700)");
    await table.run("UPDATE t SET amount = 31 WHERE id = 3");
    const { rows, details } = await previewed(table, rollBack(start));
    expect(rowTexts(rows)).toEqual(["~3 b 31>30", "-70 z 700", "+2 a 20"]);
    expect(details).toContainEqual(expect.stringMatching(/^Rows are paired as updates by (row )?id/));
  });

  test("a revert with no key shows its updates, and commits and counts them as deletes and inserts", async () => {
    const table = await filled();
    const bad = await commit(
      table,
      `MERGE INTO t USING (VALUES (1), (3), (7)) AS s(id) ON t.id = s.id
       WHEN MATCHED THEN UPDATE SET amount = -1 WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)`,
    );
    const revert = `CALL system.revert('t', ${bad})`;
    await using plan = await table.plan(revert);
    expect(plan.expected.rows).toEqual([["5", "0", "3", "2"]]);
    const { summary, rows, details } = await previewed(table, revert);
    expect(summary).toMatch(/: delete 3 rows and insert 2 rows\.$/);
    expect(rowTexts(rows).sort()).toEqual(["-7 null null", "~1 a -1>10", "~3 b -1>30"]);
    expect(rows.pairedBy).toBe(name.includes("v3") ? "row-id" : "unique-column");
    expect(details).toContainEqual(expect.stringMatching(/^Rows are paired as updates by (row )?id/));
  });

  test("a dynamic overwrite counts null and the text null as two partitions", async () => {
    const overwrite = "INSERT OVERWRITE t PARTITION (part) VALUES (7, NULL, 1), (8, 'null', 1)";
    const { summary } = await previewed(await filled(), overwrite);
    expect(summary).toBe("Replace the 1 row of 2 partitions with 2 rows.");
  });

  test("a TRUNCATE from the metadata conflicts as a DELETE of every row does", async () => {
    for (const other of [
      "DELETE FROM t WHERE id = 3",
      "UPDATE t SET amount = 0",
      "INSERT INTO t (id) VALUES (7)",
    ]) {
      const outcomes = [];
      for (const statement of ["TRUNCATE TABLE t", "DELETE FROM t WHERE true"]) {
        const table = await filled();
        await using plan = await table.plan(statement);
        await table.run(other);
        outcomes.push([(await plan.apply(work)).kind, await table.column("SELECT id FROM t ORDER BY id")]);
      }
      expect(outcomes[0], other).toEqual(outcomes[1]);
      if (!other.startsWith("INSERT")) expect(outcomes[0][0], other).toBe("stale");
    }
  });

  test("rows that cannot be read can still be removed", async () => {
    for (const statement of ["TRUNCATE TABLE t", "INSERT OVERWRITE t VALUES (7, 'a', 70)"]) {
      const table = await filled();
      for (const file of dataFiles(table)) rmSync(file);
      await using plan = await table.plan(statement);
      expect(plan.preview.rows.deleted).toBe(6);
      expect(plan.preview.warnings).toContainEqual(
        expect.stringMatching(/^The deleted rows cannot be shown/),
      );
      await expect(page(plan)).rejects.toMatchObject({ code: "not-found" });
      expect((await plan.apply(work)).kind).toBe("committed");
      expect(await table.column("SELECT id FROM t")).toEqual(statement.startsWith("INSERT") ? [7] : []);
    }
  });
});

describe.each(kindsLike(/v2 merge|Delta merge/))("$name", ({ create, format }) => {
  test("an UPDATE of a million rows holds a sample, pages anywhere, and counts as its commit does", async () => {
    const quarters = [0, 1, 2, 3].map(
      (at) =>
        `INSERT INTO t SELECT i, 'name ' || i, 0 FROM range(${at * 275_000}, ${(at + 1) * 275_000}) r(i)`,
    );
    const table = await newTable(`${create("(id INT, name STRING, n INT)")}; ${quarters.join("; ")}`);
    await using plan = await table.plan("UPDATE t SET n = id + 1 WHERE id % 11 <> 0");
    expect(countsOf(plan.preview.rows)).toEqual({ updated: 1_000_000, deleted: 0, inserted: 0 });
    expect(plan.preview.rows.rows).toHaveLength(10);
    expect(JSON.stringify(plan.preview).length).toBeLessThan(30_000);

    for (const offset of [999_998, 249_999, 0, 500_003]) {
      const ids = [offset, offset + 1].map((nth) => nth + Math.floor(nth / 10) + 1);
      expect(await texts(plan, offset, 2)).toEqual(ids.map((id) => `~${id} name ${id} 0>${id + 1}`));
    }
    expect(await page(plan, 1_000_000)).toEqual([]);
    expect((await plan.apply(work)).result.rows).toEqual([["1000000"]]);
    const committed = await diff(table, await headOf(table), { key: ["id"], limit: 0 });
    expect(countsOf(committed)).toEqual(countsOf(plan.preview.rows));
  }, 180_000);

  test("cancelling pages at any moment leaves the commit whole", async () => {
    const table = await newTable(
      `${create("(id INT, x DOUBLE)")}; INSERT INTO t SELECT range, 0 FROM range(300000)`,
    );
    if (format === "delta") await table.run("ALTER TABLE t ADD CONSTRAINT sane CHECK (x >= 0)");
    await using plan = await table.plan("UPDATE t SET x = 1 + random() WHERE id > 0");
    await expect(plan.readRows({ offset: 5, limit: 1 }, AbortSignal.abort())).rejects.toThrow();
    for (const ms of [1, 10, 40, 80])
      await plan.readRows({ offset: 200_000, limit: 500 }, AbortSignal.timeout(ms)).catch((error) => {
        expect(error.name).toBe("TimeoutError");
      });
    const [{ cells }] = await page(plan, 200_000, 1);
    await plan.readRows({ offset: 0, limit: 1 }, AbortSignal.abort()).catch(() => undefined);
    expect((await plan.apply(work)).kind).toBe("committed");
    expect(await table.rows("FROM t WHERE id = 200001")).toEqual([cells]);
    expect(await table.rows("SELECT count(*), count(*) FILTER (x >= 1) FROM t")).toEqual([
      ["300000", "299999"],
    ]);
  });

  test("the sample has every kind of change, however many there are of one", async () => {
    const table = await newTable(
      `${create("(id INT, n INT)")}; INSERT INTO t SELECT range, 0 FROM range(50)`,
    );
    await using plan =
      await table.plan(`MERGE INTO t USING (SELECT range AS id FROM range(51)) s ON t.id = s.id
      WHEN MATCHED AND s.id = 7 THEN DELETE WHEN MATCHED THEN UPDATE SET n = 1 WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)`);
    expect(rowTexts(plan.preview.rows).slice(-3)).toEqual(["~8 0>1", "-7 0", "+50 null"]);
    expect(await texts(plan, 48, 5)).toEqual(["~49 0>1", "-7 0", "+50 null"]);
  });

  test("cells are those of the table, of every type", async () => {
    const table = await newDuckDbTable(
      create(`(id BIGINT, f FLOAT, d DECIMAL(9, 2), day DATE, at TIMESTAMP, local TIMESTAMP_NTZ, b BINARY,
        s STRUCT<x: INT, y: ARRAY<BIGINT>>, m MAP<STRING, DOUBLE>)`),
    );
    await previewed(
      table,
      `INSERT INTO t VALUES (9007199254740993, 0.1, 14.2, '2026-03-01', '2026-03-01 10:00:00+09', '2026-03-01 10:00:00',
        unhex('00ff'), named_struct('x', 1, 'y', array(1, NULL)), map('k', 0.5))`,
    );
    const { rows } = await previewed(table, "UPDATE t SET s.x = 2, f = f");
    expect(rows.rows[0].changed).toEqual([7]);
    expect(rows.columns.map(({ name }) => name).join()).toBe("id,f,d,day,at,local,b,s,m");
  });

  test("a new column is shown, and a damaged page does not stop a delete", async () => {
    const table = await newTable(
      `${create("(id INT, text STRING)")}; INSERT INTO t SELECT range, md5(CAST(range AS STRING)) FROM range(5000)`,
    );
    await using evolving =
      await table.plan(`MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT 0 AS id, 5 AS extra) s
      ON t.id = s.id WHEN MATCHED THEN UPDATE SET *`);
    expect(evolving.preview.rows.columns.at(-1)).toEqual({ name: "extra", type: "int" });
    expect(await texts(evolving)).toEqual([expect.stringMatching(/^~0 \w{32} null>5$/)]);

    const [file] = dataFiles(table);
    const bytes = readFileSync(file);
    writeFileSync(file, bytes.fill(0xff, Math.floor(bytes.length / 2), Math.floor(bytes.length * 0.9)));
    await using plan = await table.plan("DELETE FROM t WHERE id = 4000");
    expect(plan.preview.warnings).toContainEqual(expect.stringMatching(/^The deleted rows cannot be shown/));
    expect((await plan.apply(work)).kind).toBe("committed");
    expect(await table.value("SELECT count(id) FROM t")).toBe("4999");
  });

  test("removing whole files opens only the first, and gives exact figures", async () => {
    const table = await newTable(`${create("(id INT)")}; INSERT INTO t FROM range(20)`);
    const first = dataFiles(table);
    await table.run("INSERT INTO t FROM range(20, 50)");
    for (const file of dataFiles(table)) if (!first.includes(file)) rmSync(file);
    await using plan = await table.plan("DELETE FROM t");
    expect(plan.preview.warnings).toEqual(["There is no WHERE, so this is every row."]);
    expect(await texts(plan, 18, 2)).toEqual(["-18", "-19"]);
    expect(plan.preview.figures).toEqual([
      { name: "Rows", before: 50, after: 0 },
      { name: "Data files", before: 2, after: 0 },
      { name: "Size", unit: "bytes", before: expect.any(Number), after: 0 },
    ]);
  });

  test("a table from a file shows its rows, and its replacement shows the old ones too", async () => {
    const folder = temporaryFolder();
    const [table, csv] = [tableAt(path.join(folder, "t")), path.join(folder, "in.csv")];
    writeFileSync(csv, `id,name\n${Array.from({ length: 120_000 }, (_, id) => `${id},n${id}\n`).join("")}`);
    await using created = await table.plan(`CREATE TABLE t USING ${format} AS SELECT * FROM '${csv}'`);
    expect(figure(created, "Rows")).toMatchObject({ before: 0, after: 120_000 });
    for (const id of [0, 5000, 119_999, 100_001])
      expect(await texts(created, id, 1)).toEqual([`+${id} n${id}`]);
    await created.apply(work);

    await using replaced = await table.plan("REPLACE TABLE t AS SELECT 'x' AS name, 'one' AS id");
    expect(replaced.preview.rows.columns.map(({ name }) => name)).toEqual(["name", "id", "id (before)"]);
    expect(await texts(replaced, 119_999)).toEqual(["-n119999 null 119999", "+x one null"]);
    expect(figure(replaced, "Rows")).toMatchObject({ before: 120_000, after: 1 });
    await using emptied = await table.plan("REPLACE TABLE t (id INT)");
    expect(countsOf(emptied.preview.rows)).toEqual({ deleted: 120_000, inserted: 0, updated: 0 });
  });
});

test("Delta's generated columns and empty partition values are shown as they are stored", async () => {
  const table = await newTable(
    "CREATE TABLE t (id INT, part STRING, twice INT) USING delta PARTITIONED BY (part)",
  );
  const generated = editedSchema(
    table,
    ([, , twice]) => (twice.metadata["delta.generationExpression"] = "id * 2"),
  );
  writeCommit(table, 1, writerFeatures("generatedColumns"), generated);
  const shown = async (statement) => rowTexts((await previewed(table, statement)).rows);
  expect(await shown("INSERT INTO t (id, part) VALUES (1, '')")).toEqual(["+1 null 2"]);
  expect(await shown("UPDATE t SET id = 4, part = ''")).toEqual(["~1>4 null 2>8"]);
});

test("a TRUNCATE records its rows in a change data feed", async () => {
  const table =
    await newTable(`CREATE TABLE t (id INT) USING delta TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
    INSERT INTO t VALUES (1), (2); TRUNCATE TABLE t`);
  expect(await table.rows("SELECT id, _change_type FROM table_changes('t', 2) ORDER BY id")).toEqual([
    [1, "delete"],
    [2, "delete"],
  ]);
});

test("an upsert shows Iceberg's defaults and the rows that it replaces, or says that it could not look", async () => {
  const table = await newTable(`CREATE TABLE t (id INT NOT NULL, n INT DEFAULT 7) USING iceberg
    TBLPROPERTIES ('format-version' = '3'); ALTER TABLE t SET IDENTIFIER FIELDS id; INSERT INTO t VALUES (1, 1), (2, 2)`);
  const { rows } = await previewed(table, "UPSERT INTO t (id) VALUES (2), (3)");
  expect(rowTexts(rows)).toEqual(["~2 2>7", "+3 7"]);
  expect((await previewed(table, "INSERT OVERWRITE t VALUES (1, 0)")).rows.deleted).toBe(3);

  for (const file of dataFiles(table)) rmSync(file);
  await using blind = await table.plan("UPSERT INTO t VALUES (1, 5)");
  expect(blind.preview.details).toContainEqual(expect.stringContaining("not looked up"));
  expect([await texts(blind), figure(blind, "Rows")]).toEqual([["+1 5"], undefined]);
  expect((await blind.apply(work)).kind).toBe("committed");
});

test("files that are added in place show their rows, by name and with their folder's partition", async () => {
  const source = await newTable(
    "CREATE TABLE t (n INT, id INT, part STRING) USING delta PARTITIONED BY (part); INSERT INTO t VALUES (10, 1, 'a')",
  );
  rmSync(path.join(source.location, "_delta_log"), { recursive: true });
  const table = await newTable(
    "CREATE TABLE t (id INT, part STRING, n INT) USING iceberg PARTITIONED BY (part)",
  );
  const { rows } = await previewed(table, `CALL system.add_files('t', '\`parquet\`.\`${source.location}\`')`);
  expect(rowTexts(rows)).toEqual(["+1 a 10"]);
});

test("a fast-forward and a cherry-pick show the rows that main gains and loses", async () => {
  const table = await newTable(`CREATE TABLE t (id INT) USING iceberg; INSERT INTO t VALUES (1), (2);
    ALTER TABLE t CREATE BRANCH b; DELETE FROM t.branch_b WHERE id = 1`);
  const forward = await previewed(table, "CALL system.fast_forward('t', 'main', 'b')");
  expect(rowTexts(forward.rows)).toEqual(["-1"]);
  await table.run("INSERT INTO t.branch_b VALUES (3); INSERT INTO t VALUES (4)");
  const id = await table.value("SELECT snapshot_id FROM t.refs WHERE name = 'b'");
  expect(rowTexts((await previewed(table, `CALL system.cherrypick_snapshot('t', ${id})`)).rows)).toEqual([
    "+3",
  ]);
});

test("a revert shows no update for rows that only swapped their values, since it leaves them alone", async () => {
  const table = await newTable(`CREATE TABLE t (n INT) USING iceberg TBLPROPERTIES ('format-version' = '3');
    INSERT INTO t VALUES (1), (2), (5)`);
  const bad = await commit(table, "UPDATE t SET n = 3 - n");
  expect(rowTexts((await previewed(table, `CALL system.revert('t', ${bad})`)).rows)).toEqual(["--2", "+5"]);
});

test("no data file is read for rows that nobody will see", async () => {
  const read = [];
  const storage = new Proxy(localStorage, {
    get: (target, method) =>
      typeof target[method] === "function"
        ? (...args) => (read.push(String(args[0])), target[method](...args))
        : target[method],
  });
  const table = await newTable(
    `CREATE TABLE t (id INT NOT NULL) USING iceberg; ALTER TABLE t SET IDENTIFIER FIELDS id; INSERT INTO t VALUES (1), (2);
    ALTER TABLE t CREATE BRANCH b; DELETE FROM t.branch_b WHERE id = 1`,
    storage,
  );
  async function readsRows(plan) {
    read.length = 0;
    await plan();
    return read.some((location) => location.endsWith(".parquet"));
  }
  const scope = { table: table.location };
  const forward = "CALL system.fast_forward('t', 'main', 'b')";
  expect(await readsRows(() => checkScript(table.service, { ...scope, script: forward }, work))).toBe(false);
  for (const script of [forward, "UPSERT INTO t VALUES (1)", "TRUNCATE TABLE t"])
    for (const isUnseen of [true, false]) {
      const [statement] = await prepareScript(table.service, scope, script, { isUnseen });
      const plan = async () => table.service.plans.discard((await statement.run(work)).planId);
      expect(await readsRows(plan), script).toBe(!isUnseen);
    }
  const [replace] = await prepareScript(table.service, scope, "REPLACE TABLE t (n INT)", { isUnseen: true });
  const { rows, planId } = await replace.run(work);
  await table.service.plans.discard(planId);
  expect(rows).toBeUndefined();
});
