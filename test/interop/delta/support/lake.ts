// Delta tables that Lakescope, Spark and delta-rs all work on. Every statement calls its table `t`.
import { cpSync, existsSync, readFileSync, readdirSync, rmSync } from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { deltaLinter } from "../../../../format/delta/rules/linter";
import { localStorage } from "../../../../format/storage/local/local";
import { temporaryFolder, work } from "../../../support/tables";
import { startPython } from "../../support/python";
import { startSpark } from "../../support/spark";
import { sharedTable, tableMakers } from "../../support/tables";

const script = (name) => path.join(import.meta.dirname, name);
const logName = (version, kind) => `${String(version).padStart(20, "0")}.${kind}`;

const SPARK_CONFIG = {
  "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
  "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
  "spark.databricks.delta.snapshotPartitions": "1",
  "spark.sql.sources.parallelPartitionDiscovery.parallelism": "1",
  "spark.databricks.delta.retentionDurationCheck.enabled": "false",
  // Otherwise Spark passes a filter's dates through the Julian calendar, as limits.ts shows.
  "spark.sql.datetime.java8API.enabled": "true",
};

/** Info is let pass, unless it says that a check could not run. */
async function expectFindings(location, rules) {
  const findings = (await deltaLinter.checkTable(localStorage, location, "rows", work)).filter(
    ({ rule, severity }) => severity !== "info" || rule === "not-checked",
  );
  expect(
    [...new Set(findings.map(({ rule }) => rule))],
    findings.map(({ message }) => message).join("\n"),
  ).toEqual(rules);
}

/** Starts the engines once for the calling file. */
export function useLake() {
  let spark, deltaRs;

  beforeAll(async () => {
    deltaRs = startPython(script("delta_rs.py"), temporaryFolder());
    spark = await startSpark(temporaryFolder(), SPARK_CONFIG, script("spark_delta.py"));
  });
  afterAll(() => Promise.all([spark?.stop(), deltaRs?.stop()]));

  /** By location, the rules that a table made since the last test is meant to raise. */
  const unlinted = new Map();
  afterEach(async () => {
    const tables = [...unlinted].filter(([location]) => existsSync(path.join(location, "_delta_log")));
    unlinted.clear();
    for (const [location, rules] of tables) await expectFindings(location, rules);
  });

  function unborn() {
    const location = path.join(temporaryFolder(), "t");
    unlinted.set(location, []);
    const log = path.join(location, "_delta_log");
    const named = (sql) => sql.replaceAll(/(?<=[\s'])t(?=[\s']|$)/g, `delta.\`${location}\``);
    const logFiles = () => readdirSync(log).sort();
    return {
      ...sharedTable(location, spark, named),
      logFiles,
      /** Every table is linted after its test. This names the rules that are rightly raised on this one. */
      breaks: (...rules) => unlinted.set(location, rules),
      version: () =>
        Math.max(...logFiles().flatMap((name) => /^\d+(?=\.json$)/.exec(name)?.map(Number) ?? [])),
      actions: (version, kind) =>
        readFileSync(path.join(log, logName(version, "json")), "utf8")
          .trim()
          .split("\n")
          .flatMap((line) => JSON.parse(line)[kind] ?? []),
      scala: (name, given = {}) => spark.call(name, { location, ...given }),
      deltaRs: (name, given = {}) => deltaRs.call(name, { location, ...given }),

      /** A copy whose log has only the checkpoint of a version, and the commit that Spark wants beside it. */
      checkpointAlone(version) {
        const kept = [logName(version, "checkpoint.parquet"), logName(version, "json")];
        expect(logFiles()).toEqual(expect.arrayContaining(kept));
        const copy = unborn();
        cpSync(location, copy.location, { recursive: true });
        for (const name of logFiles().filter((other) => !kept.includes(other)))
          rmSync(path.join(copy.location, "_delta_log", name), { recursive: true });
        return copy;
      },
    };
  }

  return { unborn, ...tableMakers(unborn) };
}
