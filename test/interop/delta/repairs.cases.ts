// After each repair, other engines read the right rows, and Spark can go on writing.
import { expect, it } from "vitest";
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
}
