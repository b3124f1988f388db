// Spark judges the translator: on every function's own examples, on chosen and random expressions, and on changes.
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { FUNCTIONS } from "../../format/sql/spark/functions";
import { BUILT_IN_NAMES } from "../../format/sql/spark/functions/built-in-names";
import { temporaryFolder } from "../support/tables";
import { changeTests } from "./sql/support/changes";
import { examplesIn, judgeExpressions, judgeQueries } from "./sql/support/judge";
import { randomExpressions } from "./sql/support/random-expressions";
import { startSpark } from "./support/spark";

const FAMILIES = Object.entries(import.meta.glob("./sql/*.cases.ts", { eager: true }));
const CALLS = FAMILIES.flatMap(([, { CALLS: own = [] }]) => own);

let folder, spark;

beforeAll(async () => {
  folder = temporaryFolder();
  const settings = {
    "spark.sql.extensions":
      "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
    "spark.sql.catalog.lake.type": "hadoop",
    "spark.sql.catalog.lake.warehouse": path.join(folder, "lake"),
    "spark.sql.catalog.lake.cache-enabled": "false",
    "spark.databricks.delta.snapshotPartitions": "1",
  };
  spark = await startSpark(folder, settings, path.join(import.meta.dirname, "sql", "support", "judge.py"));
});
afterAll(() => spark?.stop());

const having = (verdicts, kind) => verdicts.filter(({ verdict }) => verdict === kind);

test("every built-in function's own examples give Spark's answer, or are refused", async () => {
  const functions = (await spark.call("built_in_functions")).map(([name, text]) => [name, examplesIn(text)]);
  expect(
    functions
      .map(([name]) => name)
      .filter((name) => /^\w+$/.test(name))
      .sort(),
  ).toEqual([...BUILT_IN_NAMES].sort());

  // Some examples make the JVM read the machine's files or call its classes, and Lakescope refuses those functions anyway.
  const examples = [
    ...new Set(functions.flatMap(([name, queries]) => (/reflect|java_method/.test(name) ? [] : queries))),
  ];
  // These give a random value or the time, or break a tie in no promised way.
  const changing =
    /mode\(col, false\)|\b(rand|randn|random|uniform|randstr|uuid|shuffle|now|curdate|localtimestamp|current_(date|timestamp))\b|unix_timestamp\(\)/i;
  const verdicts = await judgeQueries(
    spark,
    examples.filter((query) => !changing.test(query)),
  );
  expect(having(verdicts, "differs")).toEqual([]);

  const agreed = new Set(
    having(verdicts, "agrees")
      .filter(({ isError }) => !isError)
      .map(({ text }) => text),
  );
  const running = functions.filter(
    ([name, queries]) => FUNCTIONS.has(name) && queries.some((query) => agreed.has(query)),
  );
  console.log(
    `${running.length} functions ran: ${agreed.size} examples agree, and ${having(verdicts, "refused").length} are refused.`,
  );
  expect(running.length).toBeGreaterThanOrEqual(250);
}, 900_000);

describe.each(FAMILIES)("%s", (_file, { EXPRESSIONS = [], QUERIES = [], ZONES = ["UTC"] }) => {
  test.each(ZONES)("gives Spark's answers in %s", async (zone) => {
    const verdicts = [
      ...(await judgeExpressions(spark, EXPRESSIONS, zone)),
      ...(await judgeQueries(spark, QUERIES, zone)),
    ];
    expect(verdicts.filter(({ verdict }) => verdict !== "agrees")).toEqual([]);
  });
});

test.each([
  [1, "UTC", CALLS.length],
  [2, "America/Los_Angeles", 200],
])(
  "random expressions of the seed %i, in %s, give Spark's answer or are refused",
  async (seed, zone, count) => {
    const verdicts = await judgeExpressions(spark, randomExpressions(CALLS, seed, count), zone);
    expect(having(verdicts, "differs")).toEqual([]);
    const valued = having(verdicts, "agrees").filter(({ isError }) => !isError);
    console.log(
      `Of ${count} expressions, ${valued.length} agree, and ${having(verdicts, "refused").length} are refused on some row.`,
    );
    expect(valued.length).toBeGreaterThan(count / 2);
  },
);

describe.each(["iceberg", "delta"])("changes to %s", (format) =>
  changeTests(() => ({ spark, folder }), format),
);
