import { createHash } from "node:crypto";
import { logTable } from "../delta/log-table.mjs";
import { lakescope, node } from "../rig/programs.mjs";

export const title = "The first 200 rows of a Delta table of 100,000 files, and of one of 10";

/** By default a checkpoint is written every ten commits, so this many follow one at most. */
const COMMITS = 9;

const ROADS = {
  grid: (table) => node("delta/first-page.ts", table),
  LIMIT: (table) => lakescope("sql", table, "SELECT * FROM t LIMIT 200", "--json"),
};

function answer(stdout) {
  const { rows } = JSON.parse(stdout);
  return { count: rows.length, cells: createHash("sha256").update(JSON.stringify(rows)).digest("hex") };
}

export async function contenders() {
  const tables = { "100,000": await logTable(100_000, COMMITS), 10: await logTable(10, 0) };
  return Object.entries(ROADS).flatMap(([road, commandFor]) =>
    Object.entries(tables).map(([files, table]) => ({
      name: `Lakescope, ${road}, ${files} files`,
      command: commandFor(table),
      answer,
    })),
  );
}

export const targets = Object.keys(ROADS).map((road) => ({
  of: `Lakescope, ${road}, 100,000 files`,
  beside: `Lakescope, ${road}, 10 files`,
  atMost: 2,
}));
