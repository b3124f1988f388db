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
export const ownTarget = `${isMusl ? "alpine" : process.platform}-${process.arch}`;

/** The package that holds DuckDB's native library, by each platform that has one. */
export const bindings = new Map(
  Object.keys(readJson("package-lock.json").packages).flatMap((folder) => {
    const [name, system, arch, musl] = /@duckdb\/node-bindings-(\w+)-(\w+)(-musl)?$/.exec(folder) ?? [];
    return name === undefined ? [] : [[`${musl === undefined ? system : "alpine"}-${arch}`, name]];
  }),
);

export function vsixFor(target) {
  return path.join(root, `${manifest.name}-${target}-${manifest.version}.vsix`);
}

export const vsix = vsixFor(ownTarget);
