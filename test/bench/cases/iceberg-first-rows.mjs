import { tableOfFiles } from "../iceberg/many-files.mjs";
import { firstRowsOf } from "../rows/first-rows.mjs";

export { targets } from "../rows/first-rows.mjs";

export const title = "The first 200 rows of an Iceberg table of 100,000 files, and of one of 10";

export async function contenders() {
  return firstRowsOf(await tableOfFiles(100_000), await tableOfFiles(10));
}
