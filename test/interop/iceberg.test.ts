// The suites share one file so that Spark starts once. Choose among them with `-t`.
import { describe } from "vitest";
import { IS_BRIEF } from "../support/brief";
import { expectRows } from "./iceberg/agreement";
import { branchTests } from "./iceberg/branches";
import { cleanUpTests } from "./iceberg/clean-up";
import { compactionTests } from "./iceberg/compaction";
import { deleteTests } from "./iceberg/deletes";
import { foreignTests } from "./iceberg/foreign";
import { historyTests } from "./iceberg/history";
import { useLake } from "./iceberg/lake";
import { layoutTests } from "./iceberg/layout";
import { limitTests } from "./iceberg/limits";
import { parquetTests } from "./iceberg/parquet";
import { adoptionTests, repairTests } from "./iceberg/repairs";
import { rowChangeTests } from "./iceberg/row-changes";
import { schemaTests } from "./iceberg/schema";
import { transformTests } from "./iceberg/transforms";
import { typeTests } from "./iceberg/types";
import { v3Tests } from "./iceberg/v3";
import { undoTests } from "./rig/undo";

const lake = useLake();

describe.each([1, 2])("format version %i", (version) => {
  const isSpared = IS_BRIEF && version === 1;
  describe.skipIf(isSpared)("types", () => typeTests(lake, version));
  describe.skipIf(isSpared)("transforms", () => transformTests(lake, version));
  describe("schema", () => schemaTests(lake, version));
  describe.skipIf(isSpared)("layout", () => layoutTests(lake, version));
  describe("history", () => historyTests(lake, version));
  describe.skipIf(isSpared)("repairs", () => repairTests(lake, version));
});
describe("deletes", () => deleteTests(lake));
describe("row changes", () => rowChangeTests(lake));
describe("format version 3", () => v3Tests(lake));
describe("branches", () => branchTests(lake));
describe("adoption", () => adoptionTests(lake));
describe("foreign files", () => foreignTests(lake));
describe("Parquet", () => parquetTests(lake));
describe("compaction", () => compactionTests(lake));
describe("clean-up", () => cleanUpTests(lake));
describe("undo", () => undoTests(lake, "iceberg", expectRows));
describe.skipIf(IS_BRIEF)("limits of other engines", () => limitTests(lake));
