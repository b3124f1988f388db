import { defineConfig } from "vitest/config";

const MINUTE = 60_000;

/** Whole files that a brief run leaves out: see test/support/brief.ts. Other suites cover the same code in part. */
const LEFT_OUT_WHEN_BRIEF = [
  "test/interop/spark-sql.test.ts",
  "test/editor/{files,grid,language,maintenance,repairs,sql,transfer,workspace}.test.ts",
];

function project(name, include, options = {}) {
  return {
    test: {
      name,
      include,
      exclude: process.env.LAKESCOPE_BRIEF === "1" ? LEFT_OUT_WHEN_BRIEF : [],
      env: { AWS_EC2_METADATA_DISABLED: "true" },
      testTimeout: 2 * MINUTE,
      hookTimeout: 2 * MINUTE,
      ...options,
    },
  };
}

// These start Spark or an editor, and two of those at once starve a small machine.
const heavy = { fileParallelism: false, testTimeout: 5 * MINUTE, hookTimeout: 5 * MINUTE };

export default defineConfig({
  test: {
    projects: [
      project("unit", ["test/{format,server,client,syntaxes,docs,acid}/**/*.test.ts"]),
      project("corpus", ["test/corpus/**/*.test.ts"]),
      project("interop", ["test/interop/**/*.test.ts"], heavy),
      project("services", ["test/services/**/*.test.ts"], heavy),
      project("editor", ["test/editor/**/*.test.ts"], heavy),
      project("install", ["test/install/**/*.test.ts"], heavy),
    ],
  },
});
