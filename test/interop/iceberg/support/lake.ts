// One warehouse that Lakescope, Spark and PyIceberg all work on. Every statement calls its table `t`.
import { readFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { lintMetadata } from "../../../../format/iceberg/rules";
import { icebergLinter } from "../../../../format/iceberg/rules/linter";
import { localStorage } from "../../../../format/storage/local/local";
import { temporaryFolder, work } from "../../../support/tables";
import { startPython } from "../../support/python";
import { startSpark } from "../../support/spark";
import { sharedTable, tableMakers } from "../../support/tables";

const script = (name) => path.join(import.meta.dirname, name);

function lintProblems(table) {
  const files = table.files().filter((file) => file.endsWith(".metadata.json"));
  expect(files).not.toEqual([]);
  return files
    .filter((file) => !table.brokenFiles.includes(file))
    .flatMap((file) => {
      const bytes = readFileSync(path.join(table.location, file));
      return lintMetadata((file.includes(".gz.") ? gunzipSync(bytes) : bytes).toString())
        .filter(({ severity, rule }) => severity !== "info" && !table.allowedRules.includes(rule))
        .map(({ rule, message }) => `${file}: ${rule}: ${message}`);
    });
}

/** A check that could not run is no pass. */
async function tableProblems(table) {
  return (await icebergLinter.checkTable(localStorage, table.location, "rows", work))
    .filter(({ severity, rule }) => severity !== "info" || rule === "not-checked")
    .filter(({ rule }) => !table.allowedRules.includes(rule))
    .map(({ rule, message }) => `${rule}: ${message}`);
}

/** Starts the engines once for the calling file. Lints every metadata file that each test leaves, and every row. */
export function useLake() {
  const touched = [];
  let warehouse, spark, pyIceberg;
  let tableCount = 0;

  beforeAll(async () => {
    warehouse = temporaryFolder();
    pyIceberg = startPython(script("py_iceberg.py"), warehouse);
    const config = {
      "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
      "spark.sql.defaultCatalog": "lake",
      "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
      "spark.sql.catalog.lake.type": "hadoop",
      "spark.sql.catalog.lake.warehouse": warehouse,
      // A cached table would hide the commits that others make.
      "spark.sql.catalog.lake.cache-enabled": "false",
      // Cached equality deletes on nested keys leak between queries, so answers would vary from run to run.
      "spark.sql.iceberg.executor-cache.delete-files.enabled": "false",
    };
    spark = await startSpark(temporaryFolder(), config, script("spark_iceberg.py"));
  });
  afterEach(async () => {
    const problems = [];
    for (const table of touched.splice(0))
      problems.push(...lintProblems(table), ...(await tableProblems(table)));
    expect(problems).toEqual([]);
  });
  afterAll(() => Promise.all([spark?.stop(), pyIceberg?.stop()]));

  function open(location, sparkName?) {
    const named = (sql) => sql.replaceAll(/(?<=[\s'])t(?=[\s'.]|$)/g, sparkName);
    const ours = sharedTable(location, spark, named);
    const [allowedRules, brokenFiles] = [[], []];
    touched.push({ ...ours, allowedRules, brokenFiles });
    return {
      ...ours,
      allowedRules,
      brokenFiles,
      java: (name, given = {}) => spark.call(name, { location, ...given }),
      pyIceberg: async (name, given = {}) =>
        pyIceberg.call(name, { file: await ours.metadataFile(), ...given }),
    };
  }

  function unborn() {
    const name = `table_${++tableCount}`;
    return open(path.join(warehouse, "db", name), `lake.db.${name}`);
  }

  return { open, unborn, ...tableMakers(unborn) };
}
