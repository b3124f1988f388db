import { readFileSync, readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const MINUTE = 60_000;
const env = { AWS_EC2_METADATA_DISABLED: "true" };

function project(name, include, options = {}) {
  return {
    test: {
      name,
      include,
      env,
      setupFiles: ["test/support/setup.ts"],
      testTimeout: 2 * MINUTE,
      hookTimeout: 2 * MINUTE,
      ...options,
    },
  };
}

// These take minutes: they repeat their checks over every kind of table or file, many seeds or every point of failure.
const SWEEPS = ["test/acid/**/*.test.ts", "test/**/*.sweep.test.ts"];

const UNIT = "test/{format,server,client,syntaxes,scripts,docs}/**/*.test.ts";

// A file that mocks something, sets a variable or adds to a registry needs a process to itself.
const ISOLATED = readdirSync("test", { recursive: true })
  .map((name) => `test/${name.replaceAll("\\", "/")}`)
  .filter((file) => /^test\/(format|server|client)\/.*(?<!\.sweep)\.test\.ts$/.test(file))
  .filter((file) =>
    /\bvi\.|process\.(env|chdir|umask)|register(Store|Catalog)/.test(readFileSync(file, "utf8")),
  );

// There is a worker on each core. The sweeps keep DuckDB's threads, to find faults that depend on the order of rows.
const oneThread = { env: { ...env, LAKESCOPE_THREADS: "1" } };

// These start Spark or an editor, and two of those at once starve a small machine.
const heavy = { fileParallelism: false, testTimeout: 5 * MINUTE, hookTimeout: 5 * MINUTE };

export default defineConfig({
  test: {
    // By default one core is left idle, which is half of a small machine.
    maxWorkers: availableParallelism(),
    projects: [
      // Files share a process, since loading and warming up the source for each costs more than most of their tests.
      project("unit", [UNIT], { ...oneThread, exclude: [...SWEEPS, ...ISOLATED], isolate: false }),
      project("unit-isolated", ISOLATED, oneThread),
      project("sweeps", SWEEPS),
      project("corpus", ["test/corpus/**/*.test.ts"]),
      project("interop", ["test/interop/**/*.test.ts"], heavy),
      project("services", ["test/services/**/*.test.ts"], heavy),
      project("editor", ["test/editor/**/*.test.ts"], heavy),
      project("install", ["test/install/**/*.test.ts"], heavy),
    ],
  },
});
