import { editorScript } from "../editor/workspace.mjs";
import { undoing } from "../rows/compaction.mjs";
import { eventTable } from "../rows/tables.mjs";

export const title = "Hover, 95th percentile, while a table of 1,000 files and 10M rows is worked on";

const WORK = { idle: "idle", compaction: "during a compaction", lint: "during a deep lint" };

export async function contenders() {
  const table = await eventTable("hover", "iceberg");
  return Object.entries(WORK).map(([work, name]) => ({
    name: `Lakescope, ${name}`,
    command: editorScript("hover.mjs", table, work),
    before: undoing(table).undo,
    seconds: (stdout) => JSON.parse(stdout).seconds,
    answer: (stdout) => JSON.parse(stdout).explained || undefined,
  }));
}

export const targets = [WORK.compaction, WORK.lint].map((name) => ({
  of: `Lakescope, ${name}`,
  beside: "Lakescope, idle",
  atMost: 3,
}));
