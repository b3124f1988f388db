// Parquet as others have written it. Spark says what the rows are.
import { expect, test } from "vitest";
import { rebasedInstant } from "../../../format/engine/read/legacy-calendar";
import { openSession } from "../../../format/engine/session/session";
import { ODD_FILES, oddTable } from "../../support/odd-parquet";
import { deltaOver } from "../../support/parquet-footers";
import { signal } from "../../support/tables";
import { FORMS, expectRewriteToKeep, writeForm } from "../support/parquet-forms";
import { linesOf } from "../support/values";

const NTZ = {
  minReaderVersion: 3,
  minWriterVersion: 7,
  readerFeatures: ["timestampNtz"],
  writerFeatures: ["timestampNtz"],
};
const vectorized = (is) => `SET spark.sql.parquet.enableVectorizedReader = ${is}`;

export function parquetTests(lake) {
  test.each(Object.entries(FORMS))("%s", async (_, form) => {
    const table = lake.unborn();
    const { names, columns, filters } = await writeForm(table.spark.call, table.location, form);
    deltaOver(table, names, columns, { protocol: NTZ });
    await table.spark.run(vectorized(form.isUnvectorized !== true));
    await expectRewriteToKeep(table, filters, "OPTIMIZE t", {
      beforeRewrite: () => table.spark.run(vectorized(true)),
    });
    expect(table.actions(2, "remove")).toHaveLength(2);
  });

  test.each(Object.entries(ODD_FILES))("%s", async (_, file) => {
    const table = await oddTable(lake.unborn(), file, 2);
    const rows = file.cells.flatMap((v, index) => Array(2).fill({ id: index + 1, v }));
    const sparks = async () => linesOf(await table.spark.records("SELECT * FROM t"));
    expect(await sparks()).toEqual(linesOf(rows));
    await table.run("DELETE FROM t WHERE id = 2; OPTIMIZE t");
    expect(await sparks()).toEqual(linesOf(rows.filter(({ id }) => id !== 2)));
  });

  test("in every zone, an early instant in the legacy calendar is Spark's, or is refused", async () => {
    const instants = ["0001-01-03", "0900-03-04", "1582-10-10", "1582-10-20", "1850-06-01", "1899-12-30"].map(
      (day) => `${Date.parse(day)}001`,
    );
    const sparks = await lake.unborn().spark.call("rebase_instants", { instants });
    await using session = await openSession(signal);
    const refused = [];
    for (const [zone, expected] of Object.entries(sparks)) {
      const rebased = rebasedInstant("make_timestamp(micros)", zone, "NULL");
      const ours = (
        await session.rows(`SELECT epoch_us(${rebased}) FROM unnest([${instants}]) AS given(micros)`)
      ).flat();
      if (ours.every((micros) => micros === null)) refused.push(zone);
      else expect.soft(ours.map(String), zone).toEqual(expected);
    }
    expect(Object.keys(sparks).length).toBeGreaterThan(500);
    expect(refused.length, refused.join()).toBeLessThan(40);
  });
}
