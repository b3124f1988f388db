// Bundles everything into dist/. With --watch it keeps rebuilding.
import { copyFile, mkdir, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { context } from "esbuild";

const root = path.join(import.meta.dirname, "..");
const dist = path.join(root, "dist");
const watch = process.argv.includes("--watch");

const shared = { absWorkingDir: root, outdir: dist, bundle: true, sourcemap: true, logLevel: "warning" };

const node = {
  ...shared,
  entryPoints: { server: "server/main.ts", worker: "server/tables/worker.ts", cli: "server/cli/main.ts" },
  platform: "node",
  target: "node20",
  format: "cjs",
  // jsonc-parser's CommonJS build hides its imports from bundlers.
  mainFields: ["module", "main"],
  // DuckDB's native library cannot be bundled. Packaging adds the one for the target platform.
  external: ["vscode", "@duckdb/node-bindings-*"],
};

await rm(dist, { recursive: true, force: true });
await mkdir(dist);

// parquet-wasm loads its module from beside the code that imports it.
const parquetWasm = path.dirname(createRequire(import.meta.url).resolve("parquet-wasm/node"));
await copyFile(path.join(parquetWasm, "parquet_wasm_bg.wasm"), path.join(dist, "parquet_wasm_bg.wasm"));

for (const options of [node]) {
  const build = await context(options);
  await build.rebuild();
  await (watch ? build.watch() : build.dispose());
}
