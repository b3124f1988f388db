// Another writer: appends to a Delta table five times a second, until it is ended. Each commit adds a copy of the file
// that the table's newest commit added.
import { copyFileSync, readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";

const [table] = process.argv.slice(2);
const log = path.join(table, "_delta_log");
const newest = readdirSync(log)
  .filter((name) => name.endsWith(".json"))
  .sort()
  .at(-1);
const actions = readFileSync(path.join(log, newest), "utf8").trim().split("\n");
const { add } = actions.map((line) => JSON.parse(line)).find((action) => "add" in action);
let version = parseInt(newest);

setInterval(() => {
  const file = `streamed-${++version}.parquet`;
  copyFileSync(path.join(table, add.path), path.join(table, file));
  const commit = [
    { commitInfo: { timestamp: Date.now(), operation: "STREAMING UPDATE" } },
    { add: { ...add, path: file } },
  ];
  const staged = path.join(log, ".staged");
  writeFileSync(staged, commit.map((action) => `${JSON.stringify(action)}\n`).join(""));
  renameSync(staged, path.join(log, `${String(version).padStart(20, "0")}.json`));
}, 200);
