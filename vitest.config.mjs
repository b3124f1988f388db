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

// These start Spark or an editor, and two of those at once starve a small machine.
const heavy = { fileParallelism: false, testTimeout: 5 * MINUTE, hookTimeout: 5 * MINUTE };

export default defineConfig({
  test: {
    projects: [
      project("unit", ["test/{format,server,client,syntaxes,scripts,docs,release,acid}/**/*.test.ts"]),
      project("corpus", ["test/corpus/**/*.test.ts"]),
      project("interop", ["test/interop/**/*.test.ts"], heavy),
      project("services", ["test/services/**/*.test.ts"], heavy),
      project("editor", ["test/editor/**/*.test.ts"], heavy),
      project("install", ["test/install/**/*.test.ts"], heavy),
    ],
  },
});
