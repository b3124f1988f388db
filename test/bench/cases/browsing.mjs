import path from "node:path";
import { logTable } from "../delta/log-table.mjs";
import { crowdedWorkspace, editorScript, linkTree } from "../editor/workspace.mjs";
import { generated } from "../support/programs.mjs";

export const title = "Browse table after table through one server: peak memory of its largest process";

const LARGE_TABLES = 40;

export async function contenders() {
  const small = path.join(await crowdedWorkspace(), "warehouse");
  const model = await logTable(100_000, 9);
  const large = await generated("large-tables", (folder) => {
    for (let index = 0; index < LARGE_TABLES; index++) linkTree(model, path.join(folder, `table${index}`));
  });
  return Object.entries({
    "200 visits to small tables": [small, "200"],
    "1,000 visits to small tables": [small, "1000"],
    "10 tables of 100,000 files": [large, "10", "--log-only"],
    "40 tables of 100,000 files": [large, String(LARGE_TABLES), "--log-only"],
  }).map(([name, args]) => ({
    name: `Lakescope, ${name}`,
    command: editorScript("browse.mjs", ...args),
    answer: JSON.parse,
  }));
}

export const targets = [
  { of: "Lakescope, 1,000 visits to small tables", peakBytes: 500e6 },
  { of: "Lakescope, 40 tables of 100,000 files", peakBytes: 1500e6 },
];
