// Parquet as others have written it, which Spark's add_files has brought in. Spark says what the rows are.
import { test } from "vitest";
import { temporaryFolder } from "../../support/tables";
import { FORMS, expectRewriteToKeep, writeForm } from "../rig/parquet-forms";
import { definitions } from "../rig/values";

const COMPACT_ALL = "CALL system.rewrite_data_files(table => 't', options => map('rewrite-all', 'true'))";

export function parquetTests(lake) {
  test.each(Object.entries(FORMS))("%s", async (_, form) => {
    const [table, folder] = [lake.unborn(), temporaryFolder()];
    // Iceberg's Java reader fails on a map or a list that is the element of a two-level list.
    const leftOut = form.settings?.["spark.sql.parquet.writeLegacyFormat"] ? ["maps", "grid"] : [];
    const { columns, filters } = await writeForm(table.spark.call, folder, form, leftOut);
    // With no metrics, only the footers can mislead.
    await table.spark.run(
      `CREATE TABLE t (${definitions(columns)}) USING iceberg TBLPROPERTIES ('write.metadata.metrics.default' = 'none')`,
      `CALL system.add_files('t', '\`parquet\`.\`${folder}\`')`,
    );
    table.allowedRules.push("location-hazard");
    await expectRewriteToKeep(table, filters, COMPACT_ALL);
  });
}
