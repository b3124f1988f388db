// A DuckDB that only parses. It is kept, since starting one for each preview would take longer than the preview.
import { DuckDBInstance } from "@duckdb/node-api";
import type { JsonObject } from "../base/json";
import { parseQuery } from "../engine";

let instance: Promise<DuckDBInstance> | undefined;

export async function parseAlone(sql: string): Promise<JsonObject> {
  instance ??= DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    enable_external_access: "false",
    threads: "1",
  });
  const connection = await (await instance).connect();
  try {
    return await parseQuery({ rows: async (text) => (await connection.runAndReadAll(text)).getRows() }, sql);
  } finally {
    connection.closeSync();
  }
}
