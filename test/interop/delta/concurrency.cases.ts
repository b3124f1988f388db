// Two writers that race for the same versions.
import { expect, it } from "vitest";
import { work } from "../../support/tables";
import { expectRows } from "./support/agreement";

const APPENDS = 30;

export function concurrencyTests(lake) {
  it("loses and doubles no row when delta-rs appends at the same time", async () => {
    const table = await lake.ours("CREATE TABLE t (id INT, writer STRING) USING delta");
    const rowsOf = (writer) => Array.from({ length: APPENDS }, (_, id) => ({ id, writer }));
    for (const { id } of rowsOf("ours")) {
      // Planning first leaves only the commits to race, and the wait moves ours across theirs.
      await using plan = await table.plan(`INSERT INTO t VALUES (${id}, 'ours')`);
      const [, outcome] = await Promise.all([
        table.deltaRs("append", { rows: [{ id, writer: "theirs" }] }),
        new Promise((resolve) => setTimeout(resolve, id)).then(() => plan.apply(work)),
      ]);
      expect(outcome.kind).toBe("committed");
    }
    expect(table.version()).toBe(2 * APPENDS);
    const overtaken = await table.value(
      "SELECT count(*) FROM t.history WHERE engineInfo = 'Lakescope' AND version > readVersion + 1",
    );
    expect(Number(overtaken)).toBeGreaterThan(0);
    await expectRows(table, [...rowsOf("ours"), ...rowsOf("theirs")]);
  });
}
