// Row changes in both modes, made by Lakescope alone and by turns with Spark.
import { expect, it } from "vitest";
import { KINDS } from "../../support/kinds";
import { COLUMNS, FIRST_ROWS, OUR_STEPS, STEPS } from "../support/row-changes";
import { linesOf, where } from "../support/values";
import { expectChecksum, expectRows } from "./support/agreement";

const kinds = KINDS.filter(({ format }) => format === "delta");
const filters = [where("id", "INT", ">", 3), where("amount", "INT", "<", 15)];
const FEED = "SELECT id, part, amount, _change_type, _commit_version FROM table_changes('t', 2, 4)";

export function rowChangeTests(lake) {
  const properties = [
    ["delta.enableChangeDataFeed", true],
    ["delta.checkpointInterval", 4],
  ];

  it.each(kinds)("$name: others read each kind of change, and its feed", async ({ create }) => {
    const table = await lake.ours(create(COLUMNS, "PARTITIONED BY (part)", properties), FIRST_ROWS);
    for (const [index, { statement, rows }] of [...STEPS, ...OUR_STEPS].entries()) {
      await table.run(statement);
      await expectRows(table, rows, { step: statement, filters: index === 2 ? filters : [] });
    }
    await expectChecksum(table);
    await expectRows(table.checkpointAlone(4), STEPS[2].rows, { step: "from the checkpoint alone" });

    const feed = await table.spark.records(FEED);
    expect(linesOf(await table.records(FEED))).toEqual(linesOf(feed));
    const merged = feed.filter((change) => change._commit_version === "4");
    expect(merged.map(({ id, _change_type: type }) => `${id} ${type}`).sort()).toEqual([
      "2 update_postimage",
      "2 update_preimage",
      "3 delete",
      "8 update_postimage",
      "8 update_preimage",
      "9 insert",
    ]);
  });

  it("Spark and Lakescope add to each other's deletion vectors, under column mapping", async () => {
    const script = kinds[1].create(COLUMNS, "PARTITIONED BY (part)", [["delta.columnMapping.mode", "name"]]);
    const table = await lake.ours(script, FIRST_ROWS);
    for (const [index, { statement, rows }] of STEPS.slice(0, 3).entries()) {
      await (index === 1 ? table.spark : table).run(statement);
      await expectRows(table, rows, { step: statement });
    }
    const cardinalities = table
      .actions(4, "add")
      .flatMap(({ deletionVector }) => deletionVector?.cardinality ?? []);
    expect(cardinalities).toContain(3);
    // Spark answers a count from the statistics alone.
    expect(await table.spark.records("SELECT count(*) AS n, min(id) AS least FROM t")).toEqual([
      { n: "6", least: 2 },
    ]);
  });
}
