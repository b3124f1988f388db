// discover.mjs WORKSPACE FILE: searches a workspace for tables, while hovering in a metadata file.
import { explainedKeys, hoverDuring, startServer } from "./client.mjs";

const [workspace, file] = process.argv.slice(2);
const { ask, open, stop } = await startServer();
const document = await open(file);
await explainedKeys(document, 10);
const started = performance.now();
const { result, seconds } = await hoverDuring(document, ask("discover", { folders: [workspace] }));
const searchSeconds = (performance.now() - started) / 1000;
await stop();
console.log(JSON.stringify({ tables: result.length, searchSeconds, hoverSeconds: seconds }));
