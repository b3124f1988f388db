// hover.mjs TABLE WORK: hovers in a table's metadata while the table process does that work on the table.
import { ok, strictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { explainedKeys, hoverDuring, startServer } from "./client.mjs";

const [table, name] = process.argv.slice(2);
const { ask, open, stop } = await startServer();

const WORK = {
  idle: () => sleep(5000),
  lint: () => ask("lint", { table, deep: true }),
  async compaction() {
    const { planId } = await ask("plan", { table, operation: { kind: "compact" } });
    strictEqual((await ask("apply", { planId })).kind, "committed");
  },
};

const document = await open(new Map((await ask("describe", { table })).facts).get("Metadata file"));
// Opening a document starts a check of its table, which must not fall into the idle time.
await ask("lint", { table, deep: false });
const explained = await explainedKeys(document, 20);
const { seconds, samples } = await hoverDuring(document, WORK[name]());
await stop();
ok(samples >= 50, `${samples} hovers are too few for a percentile.`);
console.log(JSON.stringify({ seconds, samples, explained }));
