// The commands that cases run, and the folder where their tables are kept between runs.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { buildSync } from "esbuild";
import { cli, dist, root } from "../../../scripts/project.mjs";

const bench = path.join(root, "test", "bench");
const tables = process.env.LAKESCOPE_BENCH_TABLES ?? path.join(tmpdir(), "lakescope-bench");

/** The built command line, as users run it. */
export function lakescope(...args) {
  return [process.execPath, cli, ...args];
}

/** A script under test/bench, run by the Python that has the peers. */
export function python(script, ...args) {
  return [process.env.LAKESCOPE_PYTHON ?? "python3", path.join(bench, script), ...args];
}

/** A script under test/bench that may import the source. It is bundled into dist/, where the WebAssembly is. */
export function node(script, ...args) {
  const outfile = path.join(dist, `bench-${path.parse(script).name}.cjs`);
  buildSync({
    entryPoints: [path.join(bench, script)],
    outfile,
    bundle: true,
    platform: "node",
    target: "node20",
    mainFields: ["module", "main"],
    external: ["@duckdb/node-bindings-*"],
    logLevel: "error",
  });
  return [process.execPath, outfile, ...args];
}

/** Runs a command to its end, and returns its standard output. */
export function run([program, ...args], env = {}) {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    env: { ...process.env, AWS_EC2_METADATA_DISABLED: "true", ...env },
  });
  if (status !== 0) throw new Error(`${[program, ...args].join(" ")} failed:\n${error?.message ?? stderr}`);
  return stdout;
}

/** The folder of that name, which `make` fills unless an earlier run has. */
export async function generated(name, make) {
  const folder = path.join(tables, name);
  if (!existsSync(`${folder}.done`)) {
    console.error(`Generating ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    await make(folder);
    writeFileSync(`${folder}.done`, "");
  }
  return folder;
}
