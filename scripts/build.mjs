// Bundles everything into dist/. With --watch it keeps rebuilding.
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { context } from "esbuild";
import { fromLibraryFiles, libraryBundles, libraryFiles, withoutTranslations } from "./libraries.mjs";
import { thirdPartyNotices } from "./notices.mjs";
import { dist, root } from "./project.mjs";

const watch = process.argv.includes("--watch");

const shared = {
  absWorkingDir: root,
  outdir: dist,
  bundle: true,
  sourcemap: true,
  metafile: true,
  logLevel: "warning",
  // Less text starts sooner. Names stay, and lines are short, so that a stack trace still says where it is.
  minifyWhitespace: true,
  lineLimit: 160,
  legalComments: "eof",
};

const node = {
  ...shared,
  platform: "node",
  target: "node20",
  format: "cjs",
  // jsonc-parser's CommonJS build hides its imports from bundlers.
  mainFields: ["module", "main"],
  // DuckDB's native library cannot be bundled. Packaging adds the one for the target platform.
  external: ["vscode", "@duckdb/node-bindings-*"],
};

const libraries = { ...node, ...libraryBundles };

const programs = {
  ...node,
  entryPoints: {
    server: "server/lsp/main.ts",
    worker: "server/lsp/worker/main.ts",
    cli: "server/cli/launch.ts",
    "cli-main": "server/cli/main.ts",
  },
  external: [...node.external, ...libraryFiles],
  plugins: [fromLibraryFiles, withoutTranslations],
};

const extension = { ...node, entryPoints: { extension: "client/extension.ts" } };

const webview = {
  ...shared,
  entryPoints: ["client/webview/main.tsx", "client/webview/main.css"],
  outdir: path.join(dist, "webview"),
  platform: "browser",
  // The Chromium of the oldest VS Code that package.json allows.
  target: "chrome122",
  loader: { ".ttf": "file" },
};

await mkdir(dist, { recursive: true });

// These load their WebAssembly from beside the code that imports them. The script restarts a decoder that has trapped.
for (const [library, module] of [
  ["parquet-wasm/node", "parquet_wasm.js"],
  ["parquet-wasm/node", "parquet_wasm_bg.wasm"],
  ["roaring-wasm", "index.wasm"],
]) {
  const folder = path.dirname(createRequire(import.meta.url).resolve(library));
  await copyFile(path.join(folder, module), path.join(dist, module));
}

/** Returns the files that went into it. */
async function bundle(options) {
  const build = await context(options);
  // esbuild has printed the errors, and a watch must outlive them.
  const result = await build.rebuild().catch(() => void (process.exitCode = 1));
  await (watch ? build.watch() : build.dispose());
  return Object.keys(result?.metafile.inputs ?? {});
}

const inputs = await Promise.all([programs, libraries, extension, webview].map(bundle));
await writeFile(path.join(dist, "ThirdPartyNotices.txt"), await thirdPartyNotices(inputs.flat()));
