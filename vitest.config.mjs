import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const MINUTE = 60_000;

function project(name, include, options = {}) {
  return {
    test: {
      name,
      include,
      env: { AWS_EC2_METADATA_DISABLED: "true" },
      testTimeout: 2 * MINUTE,
      hookTimeout: 2 * MINUTE,
      ...options,
    },
  };
}

// These repeat their checks over every kind of table, many seeds or every point of failure, which takes minutes.
const SWEEPS = ["test/acid/**/*.test.ts", "test/**/*.sweep.test.ts"];

// These start Spark or an editor, and two of those at once starve a small machine.
const heavy = { fileParallelism: false, testTimeout: 5 * MINUTE, hookTimeout: 5 * MINUTE };

export default defineConfig({
  test: {
    // By default one core is left idle, which is half of a small machine.
    maxWorkers: availableParallelism(),
    projects: [
      project("unit", ["test/{format,server,client,syntaxes,scripts,docs,release}/**/*.test.ts"], {
        exclude: SWEEPS,
      }),
      project("sweeps", SWEEPS),
      project("corpus", ["test/corpus/**/*.test.ts"]),
      project("interop", ["test/interop/**/*.test.ts"], heavy),
      project("services", ["test/services/**/*.test.ts"], heavy),
      project("editor", ["test/editor/**/*.test.ts"], heavy),
      project("install", ["test/install/**/*.test.ts"], heavy),
    ],
  },
});
