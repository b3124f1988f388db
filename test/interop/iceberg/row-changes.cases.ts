// Row changes in each version and mode, made by Lakescope alone and by turns with Spark.
import { expect, it } from "vitest";
import { KINDS } from "../../support/kinds";
import { COLUMNS, FIRST_ROWS, OUR_STEPS, STEPS } from "../support/row-changes";
import { linesOf, where } from "../support/values";
import { COMPACT_ALL, expectRows } from "./support/agreement";

const LINEAGE = "SELECT id, _row_id, _last_updated_sequence_number FROM t";
const TOTALS = ["total-records", "total-data-files", "total-delete-files", "total-position-deletes"];
const kinds = KINDS.filter(({ format }) => format === "iceberg");
const filters = [where("id", "INT", ">", 3), where("part", "STRING", "IS NULL")];

/** Spark must give each row the id that we give it, and a row must keep the id that it had. */
async function expectLineage(table, rowIds) {
  const sparks = await table.spark.records(LINEAGE);
  expect(linesOf(await table.records(LINEAGE))).toEqual(linesOf(sparks));
  for (const { id, _row_id: rowId } of sparks) {
    expect([id, rowId]).toEqual([id, rowIds.get(id) ?? expect.any(String)]);
    rowIds.set(id, rowId);
  }
  expect(new Set(rowIds.values()).size).toBe(rowIds.size);
}

export function rowChangeTests(lake) {
  async function run(kind, steps, isSparks) {
    const table = await lake.ours(kind.create(COLUMNS, "PARTITIONED BY (part)"), FIRST_ROWS);
    const rowIds = new Map();
    if (kind.name.includes("v3")) await expectLineage(table, rowIds);
    for (const [index, { statement, rows }] of steps.entries()) {
      await (isSparks(index) ? table.spark : table).run(statement);
      await expectRows(table, rows, { step: statement, filters: index === 2 ? filters : [] });
      if (kind.name.includes("v3")) await expectLineage(table, rowIds);
    }
    return { table, rowIds };
  }

  it.each(kinds)("$name: others read each kind of change", async (kind) => {
    await run(kind, [...STEPS, ...OUR_STEPS], () => false);
  });

  it.each(
    kinds
      .filter(({ name }) => name.includes("merge-on-read"))
      .flatMap((kind) => [0, 1].map((turn) => ({ ...kind, turn }))),
  )("$name: Spark and Lakescope add to each other's deletes, from turn $turn", async (kind) => {
    const { table, rowIds } = await run(kind, STEPS.slice(0, 3), (index) => index % 2 === kind.turn);
    const { summary } = (await table.metadata()).snapshots.at(-1);
    const [counted] = await table.spark.records(
      `SELECT sum(IF(content = 0, record_count, 0)) AS a, count_if(content = 0) AS b, count_if(content > 0) AS c,
           sum(IF(content = 1, record_count, 0)) AS d FROM t.files`,
    );
    expect(TOTALS.map((key) => summary[key])).toEqual(Object.values(counted));
    expect(Number(summary["total-delete-files"])).toBeGreaterThan(0);

    await table.run(COMPACT_ALL);
    await expectRows(table, STEPS[2].rows, { step: "after compaction" });
    if (kind.name.includes("v3")) await expectLineage(table, rowIds);
  });

  it.each([
    [2, "bucket(2, id)"],
    [3, "part"],
  ])(
    "v%i: Spark reads an upsert into a table partitioned by %s, and PyIceberg after compaction",
    async (version, term) => {
      const table = await lake.ours(
        `CREATE TABLE t (id INT NOT NULL, part STRING) PARTITIONED BY (${term}) TBLPROPERTIES ('format-version' = '${version}')`,
        "ALTER TABLE t SET IDENTIFIER FIELDS id",
        "INSERT INTO t VALUES (1, 'a'), (2, 'a')",
        "UPSERT INTO t VALUES (2, 'b'), (3, 'b')",
      );
      const rows = ["a", "b", "b"].map((part, index) => ({ id: index + 1, part }));
      await expectRows(table, rows, { except: ["PyIceberg"] });
      // The preview warns of this.
      await expect(table.pyIceberg("read")).rejects.toThrow(/equality deletes/);
      await table.spark.run("DELETE FROM t WHERE id = 3");
      await table.run(COMPACT_ALL);
      await expectRows(table, rows.slice(0, 2), { step: "after compaction" });
    },
  );

  it("others read a change to a branch, and main as it was", async () => {
    const table = await lake.ours(
      kinds.at(-1).create(COLUMNS, "PARTITIONED BY (part)"),
      FIRST_ROWS,
      STEPS[0].statement,
      "ALTER TABLE t CREATE BRANCH fix",
      STEPS[1].statement.replace("t SET", "t.branch_fix SET"),
    );
    await expectRows(table, STEPS[0].rows);
    await expectRows(table, STEPS[1].rows, { at: { ref: "fix" } });
  });
}
