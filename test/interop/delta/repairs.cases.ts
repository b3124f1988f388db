// After each repair, other engines read the right rows, and Spark can go on writing.
import { readFileSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { logPath } from "../../support/delta";
import { DELTA_FAULTS, DELTA_SCRIPT, faultsOf, repairOf } from "../../support/faults";
import { expectRows } from "./support/agreement";

const rowsOf = (ids) => ids.map((id) => ({ id, part: "aabcz"[id - 1] }));

export function repairTests(lake) {
  it.each(DELTA_FAULTS)("repairs $name", async ({ cause, ids, stays, needsAcceptLoss }) => {
    const table = await lake.ours(DELTA_SCRIPT);
    await cause(table);
    table.breaks(...stays);
    await table.run(repairOf({ needsAcceptLoss }));
    expect(await faultsOf(table)).toEqual(stays);
    await expectRows(table, rowsOf(ids));
    await table.spark.run("INSERT INTO t VALUES (5, 'z')");
    await expectRows(table, rowsOf([...ids, 5]), { step: "after Spark's write" });
  });

  it("repairs a misspelt type", async () => {
    const table = await lake.ours(`CREATE TABLE t (id INT, part STRING) USING delta;
      INSERT INTO t VALUES (1, 'a'); ALTER TABLE t ADD COLUMN extra STRING`);
    const file = logPath(table, 2);
    writeFileSync(file, readFileSync(file, "utf8").replace("string", "strng"));
    table.breaks(...(await faultsOf(table)));
    await table.run("FSCK REPAIR TABLE t");
    await table.spark.run("INSERT INTO t VALUES (5, 'z', NULL)");
    await expectRows(
      table,
      rowsOf([1, 5]).map((row) => ({ ...row, extra: null })),
    );
  });

  it("empties a table from its metadata", async () => {
    const table = await lake.ours(`${DELTA_SCRIPT}; TRUNCATE TABLE t`);
    await table.spark.run("INSERT INTO t VALUES (5, 'z')");
    await expectRows(table, rowsOf([5]));
  });
}
