// Tables of 10 million events in 10 columns. They all link to the same Parquet files.
import { linkSync, mkdirSync, readdirSync } from "node:fs";
import path from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { generated, lakescope, run } from "../support/programs.mjs";

const ROWS = 10_000_000;

/** Each column's type, and its value for the row `n`. */
export const COLUMNS = {
  id: ["BIGINT", "n"],
  event_ts: ["TIMESTAMP", "to_timestamp(1767225600 + n // 4)"],
  user_id: ["BIGINT", "(hash(n, 1) % 1000000)::BIGINT"],
  session: ["STRING", "hex(hash(n // 20))"],
  country: ["STRING", "['AR', 'BR', 'DE', 'FR', 'IN', 'JP', 'US', 'ZA'][(hash(n, 'c') % 8)::INT + 1]"],
  kind: ["STRING", "['click', 'order', 'search', 'view'][(hash(hash(n)) % 4)::INT + 1]"],
  amount: ["DECIMAL(10, 2)", "((hash(n + 7) % 100000) / 100)::DECIMAL(10, 2)"],
  quantity: ["INT", "(hash(n + 11) % 50)::INT"],
  score: ["DOUBLE", "hash(n + 13) / 2 ** 64"],
  url: ["STRING", "'/catalog/item/' || hash(n + 17) % 100000"],
};

export const COLUMN_NAMES = Object.keys(COLUMNS);

/** The rows that DuckDB alone gives, as text. */
export async function duckdbRows(sql) {
  const instance = await DuckDBInstance.create();
  try {
    return (await (await instance.connect()).runAndReadAll(sql)).getRows().map((row) => row.map(String));
  } finally {
    instance.closeSync();
  }
}

/** The folder of the Parquet files. */
export function dataFiles(fileCount) {
  return generated(`events-${fileCount}`, async (folder) => {
    const values = Object.entries(COLUMNS).map(([name, [, value]]) => `${value} AS ${name}`);
    const ids = COLUMN_NAMES.map((name, index) => `${name}: ${index + 1}`);
    const rows = ROWS / fileCount;
    const copies = Array.from(
      { length: fileCount },
      (_, file) =>
        `COPY (SELECT ${values} FROM range(${file * rows}, ${(file + 1) * rows}) AS numbers(n))
         TO '${folder}/part-${String(file).padStart(5, "0")}.parquet' (COMPRESSION zstd, FIELD_IDS {${ids}})`,
    );
    await duckdbRows(copies.join(";"));
  });
}

function link(from, to, copies) {
  mkdirSync(to, { recursive: true });
  for (let copy = 0; copy < copies; copy++)
    for (const name of readdirSync(from)) linkSync(path.join(from, name), path.join(to, `${copy}-${name}`));
}

/** `name` tells apart the tables of different cases, and `script` is run once on the new table. */
export async function eventTable(name, format, { fileCount = 1000, copies = 1, script } = {}) {
  const data = await dataFiles(fileCount);
  const warehouse = await generated(`${name}-${format}-${fileCount * copies}`, (folder) => {
    const table = path.join(folder, "db", "t");
    const sql = (statements) => run(lakescope("sql", table, statements));
    if (format === "iceberg") {
      sql(`CREATE TABLE t (${Object.entries(COLUMNS).map(([column, [type]]) => `${column} ${type}`)})`);
      link(data, `${table}-files`, copies);
      sql(`CALL system.add_files('t', '${table}-files')`);
    } else {
      link(data, table, copies);
      sql("CONVERT TO DELTA t");
    }
    if (script !== undefined) sql(script);
  });
  return path.join(warehouse, "db", "t");
}
