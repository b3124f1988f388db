// The suites share one file so that Spark starts once. Choose among them with `-t`.
import { describe } from "vitest";
import { expectRows } from "./iceberg/support/agreement";
import { branchTests } from "./iceberg/branches.cases";
import { changelogTests } from "./iceberg/changelog.cases";
import { cleanUpTests } from "./iceberg/clean-up.cases";
import { compactionTests } from "./iceberg/compaction.cases";
import { deleteTests } from "./iceberg/deletes.cases";
import { foreignTests } from "./iceberg/foreign.cases";
import { historyTests } from "./iceberg/history.cases";
import { useLake } from "./iceberg/support/lake";
import { layoutTests } from "./iceberg/layout.cases";
import { limitTests } from "./iceberg/limits.cases";
import { metadataTableTests } from "./iceberg/metadata-tables.cases";
import { parquetTests } from "./iceberg/parquet.cases";
import { adoptionTests, repairTests } from "./iceberg/repairs.cases";
import { rowChangeTests } from "./iceberg/row-changes.cases";
import { schemaTests } from "./iceberg/schema.cases";
import { tablePathTests } from "./iceberg/table-path.cases";
import { transformTests } from "./iceberg/transforms.cases";
import { typeTests } from "./iceberg/types.cases";
import { v3Tests } from "./iceberg/v3.cases";
import { undoTests } from "./support/undo";

const lake = useLake();

describe.each([1, 2])("format version %i", (version) => {
  describe("types", () => typeTests(lake, version));
  describe("transforms", () => transformTests(lake, version));
  describe("schema", () => schemaTests(lake, version));
  describe("layout", () => layoutTests(lake, version));
  describe("history", () => historyTests(lake, version));
  describe("repairs", () => repairTests(lake, version));
});
describe("deletes", () => deleteTests(lake));
describe("row changes", () => rowChangeTests(lake));
describe("format version 3", () => v3Tests(lake));
describe("branches", () => branchTests(lake));
describe("metadata tables", () => metadataTableTests(lake));
describe("changelog", () => changelogTests(lake));
describe("adoption", () => adoptionTests(lake));
describe("copies and snapshots", () => tablePathTests(lake));
describe("foreign files", () => foreignTests(lake));
describe("Parquet", () => parquetTests(lake));
describe("compaction", () => compactionTests(lake));
describe("clean-up", () => cleanUpTests(lake));
describe("undo", () => undoTests(lake, "iceberg", expectRows));
describe("limits of other engines", () => limitTests(lake));
