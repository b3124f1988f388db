import { rmSync } from "node:fs";
import path from "node:path";
import { generated, lakescope, node, run } from "../support/programs.mjs";
import { filesUnder } from "../rows/compaction.mjs";
import { COLUMNS, duckdbRows } from "../rows/tables.mjs";

const ROWS = 9_000_000;
const MEMORY_LIMIT_MIB = 512;
const PEER = "DuckDB read_csv";

export const title = "Import a 1 GB CSV file: 9M rows, 10 columns";

const declared = Object.entries(COLUMNS).map(([name, [type]]) => `${name} ${type}`);
const WAYS = ["iceberg", "delta"].flatMap((format) => [
  {
    name: `Lakescope, ${format}, INSERT`,
    setup: `CREATE TABLE t (${declared}) USING ${format}`,
    verb: "INSERT INTO t",
  },
  { name: `Lakescope, ${format}, inferring types`, verb: `CREATE TABLE t USING ${format} AS` },
]);

export const targets = WAYS.flatMap(({ name }) => [
  { of: name, beside: PEER, atMost: 2 },
  { of: name, peakBytes: MEMORY_LIMIT_MIB * 2 ** 20 + 500e6 },
]);

export async function contenders() {
  const folder = await generated("import-csv", (place) => {
    const values = Object.entries(COLUMNS).map(([name, [, value]]) => `${value} AS ${name}`);
    return duckdbRows(
      `SET TimeZone = 'UTC'; COPY (SELECT ${values} FROM range(${ROWS}) AS numbers(n)) TO '${place}/events.csv'`,
    );
  });
  const [csv, output] = [path.join(folder, "events.csv"), path.join(folder, "output")];
  const clear = () => rmSync(output, { recursive: true, force: true });
  async function answer() {
    const files = filesUnder(folder).filter((file) =>
      /^output(\/.*\.parquet)?$/.test(path.relative(folder, file)),
    );
    const totals = await duckdbRows(
      `SELECT count(*), sum(hash(id, epoch_us(event_ts), user_id, session, country, kind, amount::DOUBLE, quantity::BIGINT, score, url))
       FROM read_parquet([${files.map((file) => `'${file}'`)}])`,
    );
    clear();
    return totals;
  }
  const copy = `COPY (FROM read_csv('${csv}')) TO '${output}' (FORMAT parquet, COMPRESSION zstd)`;
  return [
    ...WAYS.map(({ name, setup, verb }) => ({
      name,
      before() {
        clear();
        if (setup !== undefined) run(lakescope("sql", output, setup));
      },
      command: lakescope("sql", output, `${verb} SELECT * FROM '${csv}'`),
      env: { LAKESCOPE_MEMORY_LIMIT: `${MEMORY_LIMIT_MIB}MB` },
      answer,
    })),
    { name: PEER, before: clear, command: node("rows/bare-duckdb.mjs", copy), answer, peer: true },
  ];
}
