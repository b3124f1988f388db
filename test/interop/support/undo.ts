// Reverts as other engines read them, and diffs of what Spark wrote.
import { expect, it } from "vitest";
import {
  BAD_UPSERT_COLUMNS,
  GOOD_ROWS,
  badUpsert,
  blame,
  countsOf,
  diff,
  headOf,
  rowTexts,
} from "../../support/changes";
import { KINDS } from "../../support/kinds";
import { COLUMNS, FIRST_ROWS, STEPS } from "./row-changes";

export function undoTests(lake, format, expectRows) {
  const kinds = KINDS.filter((kind) => kind.format === format);

  it.each(kinds)("$name: reverting a bad upsert leaves just the good loads", async (kind) => {
    const table = await lake.ours(kind.create(BAD_UPSERT_COLUMNS));
    const { bad } = await badUpsert(table, format);
    const { commits } = await blame(table, { where: "amount < 0", key: ["id"] });
    expect(commits.map((found) => [found.commit.id, countsOf(found)])).toEqual([
      [bad, { inserted: 30, updated: 20, deleted: 0 }],
    ]);
    await table.run(`CALL system.revert(table => 't', version => ${bad})`);
    await expectRows(
      table,
      GOOD_ROWS.map(([id, city, amount]) => ({ id: String(id), city, amount: String(amount) })),
    );
  });

  it("the row ids that Spark keeps pair its updates", async () => {
    const tracking =
      format === "delta"
        ? "'delta.enableRowTracking' = 'true', 'delta.columnMapping.mode' = 'id'"
        : "'format-version' = '3'";
    const table = await lake.sparks(
      `CREATE TABLE t (n INT) USING ${format} TBLPROPERTIES (${tracking})`,
      "INSERT INTO t VALUES (1), (2), (2), (9)",
      "UPDATE t SET n = n + 1 WHERE n < 9",
    );
    const found = await diff(table, await headOf(table));
    expect([found.pairedBy, rowTexts(found).sort()]).toEqual(["row-id", ["~1>2", "~2>3", "~2>3"]]);
  });

  it.each(kinds)(
    "$name: Spark's update is shown and reverted, and its deleted rows come back",
    async (kind) => {
      const table = await lake.ours(kind.create(COLUMNS, "PARTITIONED BY (part)"), FIRST_ROWS);
      const [first, rows] = [await headOf(table), await table.records("SELECT * FROM t")];
      await table.spark.run(STEPS[0].statement, STEPS[1].statement);
      const update = await headOf(table);
      expect(rowTexts(await diff(table, update, { key: ["id"] })).sort()).toEqual([
        "~2 a>c 20>21",
        "~6 b>c 60>61",
      ]);
      const { commits } = await blame(table, { where: "id = 7" });
      expect(commits.map(({ commit, deleted }) => [deleted, /spark/i.test(commit.engine)])).toEqual([
        [1, true],
        [0, false],
      ]);

      await table.run(`CALL system.revert('t', ${update}, key => 'id')`);
      await expectRows(table, STEPS[0].rows, { step: "after the revert" });
      await table.run(`CALL system.restore_rows('t', ${first})`);
      await expectRows(table, rows, { step: "with the rows back" });
    },
  );
}
