// The first 200 rows of a table of 100,000 files and of one of 10, which begin alike, by each road to them.
import { createHash } from "node:crypto";
import { lakescope, node } from "../support/programs.mjs";

const ROADS = {
  grid: (table) => node("rows/first-page.ts", table),
  LIMIT: (table) => lakescope("sql", table, "SELECT * FROM t LIMIT 200", "--json"),
};

function answer(stdout) {
  const { rows } = JSON.parse(stdout);
  return { count: rows.length, cells: createHash("sha256").update(JSON.stringify(rows)).digest("hex") };
}

export function firstRowsOf(large, small) {
  return Object.entries(ROADS).flatMap(([road, commandFor]) => [
    { name: `Lakescope, ${road}, 100,000 files`, command: commandFor(large), answer },
    { name: `Lakescope, ${road}, 10 files`, command: commandFor(small), answer },
  ]);
}

export const targets = Object.keys(ROADS).map((road) => ({
  of: `Lakescope, ${road}, 100,000 files`,
  beside: `Lakescope, ${road}, 10 files`,
  atMost: 2,
}));
