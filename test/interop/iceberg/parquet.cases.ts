// Parquet as others have written it, which Spark's add_files has brought in. Spark says what the rows are.
import { test } from "vitest";
import { temporaryFolder } from "../../support/tables";
import { FORMS, expectRewriteToKeep, writeForm } from "../support/parquet-forms";
import { definitions } from "../support/values";

const COMPACT_ALL = "CALL system.rewrite_data_files(table => 't', options => map('rewrite-all', 'true'))";

/** Iceberg's Java library fails on two-level lists and unsigned integers, so Spark's own reader judges those files. */
const isBeyondJava = (name) => /legacy format|unsigned/.test(name);

// Spark's own reader would rebase the times that Iceberg's does not, so neither can judge the form that has both.
const forms = Object.entries(FORMS).filter(([name]) => !name.includes("format and calendar"));

export function parquetTests(lake) {
  test.each(forms)("%s", async (name, form) => {
    const [table, folder] = [lake.unborn(), temporaryFolder()];
    // Its add_files refuses a map that is the element of a two-level list.
    const { columns, filters } = await writeForm(table.spark.call, folder, form, ["maps"]);
    // With no metrics, only the footers can mislead.
    await table.spark.run(
      `CREATE TABLE t (${definitions(columns)}) USING iceberg TBLPROPERTIES ('write.metadata.metrics.default' = 'none')`,
      `CALL system.add_files('t', '\`parquet\`.\`${folder}\`')`,
      `CREATE OR REPLACE TEMPORARY VIEW files (${definitions(columns)}) USING parquet OPTIONS (path '${folder}')`,
    );
    table.allowedRules.push("location-hazard");
    await expectRewriteToKeep(table, filters, COMPACT_ALL, { writtenAs: isBeyondJava(name) ? "files" : "t" });
  });
}
