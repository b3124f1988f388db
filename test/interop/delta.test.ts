// The suites share one file so that Spark starts once. Choose among them with `-t`.
import { describe } from "vitest";
import { expectRows } from "./delta/support/agreement";
import { cleanUpTests } from "./delta/clean-up.cases";
import { compactionTests } from "./delta/compaction.cases";
import { concurrencyTests } from "./delta/concurrency.cases";
import { creationTests } from "./delta/creation.cases";
import { edgeTests } from "./delta/edges.cases";
import { expressionTests } from "./delta/expressions.cases";
import { foreignTests } from "./delta/foreign.cases";
import { historyTests } from "./delta/history.cases";
import { useLake } from "./delta/support/lake";
import { limitTests } from "./delta/limits.cases";
import { paddedTextTests } from "./delta/padded-text.cases";
import { parquetTests } from "./delta/parquet.cases";
import { repairTests } from "./delta/repairs.cases";
import { rowChangeTests } from "./delta/row-changes.cases";
import { schemaTests } from "./delta/schema.cases";
import { symlinkManifestTests } from "./delta/symlink-manifests.cases";
import { typeTests } from "./delta/types.cases";
import { pathTests, showCreateTests } from "./support/names.cases";
import { undoTests } from "./support/undo";

const lake = useLake();

describe("types", () => typeTests(lake));
describe("history", () => historyTests(lake));
describe("schema", () => schemaTests(lake));
describe("row changes", () => rowChangeTests(lake));
describe("stored expressions", () => expressionTests(lake));
describe("creation", () => creationTests(lake));
describe("repairs", () => repairTests(lake));
describe("edges", () => edgeTests(lake));
describe("foreign tables", () => foreignTests(lake));
describe("Parquet", () => parquetTests(lake));
describe("CHAR", () => paddedTextTests(lake));
describe("concurrency", () => concurrencyTests(lake));
describe("compaction", () => compactionTests(lake));
describe("clean-up", () => cleanUpTests(lake));
describe("symlink manifests", () => symlinkManifestTests(lake));
describe("names", () => {
  pathTests(lake);
  showCreateTests(lake, "delta");
});
describe("undo", () => undoTests(lake, "delta", expectRows));
describe("limits of other engines", () => limitTests(lake));
