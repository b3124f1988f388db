// Workspaces of many tables, and the scripts that play the editor in them.
import { linkSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { generated, lakescope, run } from "../support/programs.mjs";

const [PACKAGES, FOLDERS, FILES] = [200, 100, 10];

export const editorScript = (script, ...args) => [
  process.execPath,
  path.join(import.meta.dirname, script),
  ...args,
];

/** A copy that takes no room. */
export function linkTree(from, to) {
  mkdirSync(to, { recursive: true });
  for (const entry of readdirSync(from, { withFileTypes: true }))
    (entry.isDirectory() ? linkTree : linkSync)(path.join(from, entry.name), path.join(to, entry.name));
}

/** 500 tables, half in each format, of 1,000 rows in 10 commits; and 200,000 other files in 20,000 folders. */
export async function crowdedWorkspace() {
  const formats = ["iceberg", "delta"];
  const models = await generated("workspace-models", (folder) => {
    const inserts = Array(10).fill("INSERT INTO t SELECT range, 'row ' || range FROM range(100)");
    for (const format of formats)
      run(
        lakescope(
          "sql",
          path.join(folder, format),
          `CREATE TABLE t (id BIGINT, name STRING) USING ${format}; ${inserts.join(";")}`,
        ),
      );
  });
  return generated("workspace", (folder) => {
    for (let index = 0; index < 500; index++)
      linkTree(
        path.join(models, formats[index % 2]),
        path.join(folder, "warehouse", `db${index % 25}`, `table${index}`),
      );
    for (let index = 0; index < PACKAGES * FOLDERS; index++) {
      const inner = path.join(folder, "src", `package${index % PACKAGES}`, `module${index}`);
      mkdirSync(inner, { recursive: true });
      for (let file = 0; file < FILES; file++) writeFileSync(path.join(inner, `file${file}.ts`), "");
    }
  });
}
