import { strictEqual } from "node:assert";
import path from "node:path";
import { crowdedWorkspace, editorScript } from "../editor/workspace.mjs";

export const title = "Find 500 tables among 200,000 other files";

export async function contenders() {
  const workspace = await crowdedWorkspace();
  const file = path.join(workspace, "warehouse/db0/table0/metadata/v10.metadata.json");
  const measures = { searchSeconds: "the search", hoverSeconds: "hover meanwhile, 95th percentile" };
  return Object.entries(measures).map(([measure, name]) => ({
    name: `Lakescope, ${name}`,
    command: editorScript("discover.mjs", workspace, file),
    seconds: (stdout) => JSON.parse(stdout)[measure],
    answer(stdout) {
      const { tables } = JSON.parse(stdout);
      strictEqual(tables, 500);
      return tables;
    },
  }));
}

export const targets = [];
