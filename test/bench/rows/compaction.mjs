// What the compaction cases of both formats share.
import { existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { lakescope, node, python } from "../support/programs.mjs";
import { duckdbRows, eventTable } from "./tables.mjs";

const MEMORY_LIMIT_MIB = 1024;
const STATEMENTS = { iceberg: "CALL system.rewrite_data_files('t')", delta: "OPTIMIZE t" };

export const large = { peakBytes: MEMORY_LIMIT_MIB * 2 ** 20 + 500e6 };

export const targets = [
  { of: "Lakescope", beside: "DuckDB COPY", atMost: 1.25 },
  { of: "Lakescope", beside: "Spark", atMost: 1 },
  { of: "Lakescope", beside: "delta-rs" },
];

export function filesUnder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
}

/** The table's first state is noted beside it, so that even a run which was cut short can be undone. */
export function undoing(table) {
  const [note, hint] = [`${table}.json`, path.join(table, "metadata", "version-hint.text")];
  if (!existsSync(note)) {
    const version = existsSync(hint) ? readFileSync(hint, "utf8") : undefined;
    writeFileSync(note, JSON.stringify({ files: filesUnder(table), version }));
  }
  const { files, version } = JSON.parse(readFileSync(note, "utf8"));
  const original = new Set(files);
  const added = () => filesUnder(table).filter((file) => !original.has(file));
  function undo() {
    for (const file of added()) rmSync(file);
    if (version !== undefined) writeFileSync(hint, version);
  }
  return { added, undo };
}

export async function compactors(format, scale) {
  const table = await eventTable("compact", format, { copies: scale });
  const { added, undo } = undoing(table);
  /** The rows in the new files, for each copy of the data. */
  async function answer() {
    const written = added().filter((file) => file.endsWith(".parquet") && !file.includes("_delta_log"));
    const totals = await duckdbRows(
      `SELECT count(*) // ${scale}, sum(hash(id, quantity, url)) // ${scale} FROM read_parquet([${written.map((file) => `'${file}'`)}])`,
    );
    undo();
    return totals;
  }
  const shared = { before: undo, answer };
  const peer = { ...shared, peer: true, warmSeconds: (stdout) => JSON.parse(stdout).seconds };
  const data = format === "iceberg" ? `${table}-files` : table;
  const copy = `COPY (FROM read_parquet('${data}/*.parquet')) TO '${table}/copy.parquet' (COMPRESSION zstd)`;
  return [
    {
      ...shared,
      name: "Lakescope",
      command: lakescope("sql", table, STATEMENTS[format]),
      env: { LAKESCOPE_MEMORY_LIMIT: `${MEMORY_LIMIT_MIB}MB` },
    },
    { ...shared, name: "DuckDB COPY", command: node("rows/bare-duckdb.mjs", copy), peer: true },
    { ...peer, name: "Spark", command: python("rows/compact_spark.py", format, table) },
    ...(format === "delta"
      ? [{ ...peer, name: "delta-rs", command: python("rows/compact_delta_rs.py", table) }]
      : []),
  ];
}
