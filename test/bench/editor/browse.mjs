// browse.mjs FOLDER VISITS [--log-only]: visits the folder's tables in turn, through one server.
import { ok } from "node:assert";
import { readdirSync } from "node:fs";
import path from "node:path";
import { startServer } from "./client.mjs";

const [folder, visits, logOnly] = process.argv.slice(2);
const PAGE = { offset: 0, limit: 50 };
const { ask, open, stop } = await startServer();
const tables = await ask("discover", { folders: [folder] });

for (let visit = 0; visit < Number(visits); visit++) {
  const table = tables[visit % tables.length].location;
  const { commitFolder } = await ask("describe", { table });
  const { items: versions } = await ask("versions", { table, ...PAGE });
  for (const { key } of (await ask("children", { table, path: [], ...PAGE })).items)
    await ask("children", { table, path: [key], ...PAGE });
  if (logOnly !== undefined) continue;

  const at = { kind: "version", id: versions[visit % 7].id };
  ok((await ask("rows", { table, at, ...PAGE })).rows.length === PAGE.limit);
  await ask("health", { table });
  const commits = readdirSync(commitFolder).filter((name) => name.endsWith(".json"));
  const document = await open(path.join(commitFolder, commits[visit % commits.length]));
  await document.hovers[0]();
  await document.close();
}
await stop();
console.log(JSON.stringify({ isDone: true }));
