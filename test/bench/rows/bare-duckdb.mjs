// Runs one statement in DuckDB and nothing else, and prints its rows as the command line does.
import { DuckDBInstance } from "@duckdb/node-api";

async function main(sql) {
  const instance = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false" });
  const result = await (await instance.connect()).runAndReadAll(sql);
  console.log(JSON.stringify({ rows: result.getRowsJson() }));
}

void main(process.argv[2]);
