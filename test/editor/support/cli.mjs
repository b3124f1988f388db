// The command line as a second witness of what is on disk, and as another writer.
import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Inside desktop VS Code, the running program is Electron, which this makes act as Node. */
const env = { ...process.env, ELECTRON_RUN_AS_NODE: "1" };

export function commandLine(script, variables = {}, node = process.execPath) {
  const run = async (...args) =>
    (await promisify(execFile)(node, [script, ...args], { env: { ...env, ...variables } })).stdout;
  return {
    demo: (folder) => run("demo", folder),

    /** The rows of the last statement. The tests' tables are made with DuckDB's SQL. */
    async sql(table, statements) {
      const lines = (await run("sql", table, statements, "--json", "--dialect", "duckdb")).trim().split("\n");
      return JSON.parse(lines.at(-1)).rows;
    },
  };
}
