// Where things are, for the scripts and the editor tests. It imports no package, so it works before an install.
import { readFileSync } from "node:fs";
import path from "node:path";

export const root = path.join(import.meta.dirname, "..");
export const dist = path.join(root, "dist");
export const cli = path.join(dist, "cli.js");

export function readJson(...segments) {
  return JSON.parse(readFileSync(path.join(root, ...segments), "utf8"));
}

export const manifest = readJson("package.json");

const isMusl = process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime;

/** This platform, as VS Code names it. */
export const target = `${isMusl ? "alpine" : process.platform}-${process.arch}`;

/** The package that holds DuckDB's native library for this platform. */
export const duckdbBinding = `@duckdb/node-bindings-${process.platform}-${process.arch}${isMusl ? "-musl" : ""}`;

export const vsix = path.join(root, `${manifest.name}-${target}-${manifest.version}.vsix`);
