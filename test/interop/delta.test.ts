// The suites share one file so that Spark starts once. Choose among them with `-t`.
import { describe } from "vitest";
import { IS_BRIEF } from "../support/brief";
import { expectRows } from "./delta/agreement";
import { cleanUpTests } from "./delta/clean-up";
import { compactionTests } from "./delta/compaction";
import { concurrencyTests } from "./delta/concurrency";
import { edgeTests } from "./delta/edges";
import { expressionTests } from "./delta/expressions";
import { foreignTests } from "./delta/foreign";
import { historyTests } from "./delta/history";
import { useLake } from "./delta/lake";
import { limitTests } from "./delta/limits";
import { parquetTests } from "./delta/parquet";
import { repairTests } from "./delta/repairs";
import { rowChangeTests } from "./delta/row-changes";
import { schemaTests } from "./delta/schema";
import { symlinkManifestTests } from "./delta/symlink-manifests";
import { typeTests } from "./delta/types";
import { undoTests } from "./rig/undo";

const lake = useLake();

describe("types", () => typeTests(lake));
describe("history", () => historyTests(lake));
describe("schema", () => schemaTests(lake));
describe("row changes", () => rowChangeTests(lake));
describe("repairs", () => repairTests(lake));
describe("edges", () => edgeTests(lake));
describe("foreign tables", () => foreignTests(lake));
describe("Parquet", () => parquetTests(lake));
describe("expressions", () => expressionTests(lake));
describe("concurrency", () => concurrencyTests(lake));
describe("compaction", () => compactionTests(lake));
describe("clean-up", () => cleanUpTests(lake));
describe("symlink manifests", () => symlinkManifestTests(lake));
describe("undo", () => undoTests(lake, "delta", expectRows));
describe.skipIf(IS_BRIEF)("limits of other engines", () => limitTests(lake));
