// Times a diff of the last commit, or a query, in a process that has loaded the engine, as the editor's has.
import { diffOf } from "../../../format/features/history/diff";
import { withBurstReads } from "../../../format/storage/local/bursts";
import { localStorage } from "../../../format/storage/local/local";
import { TableService } from "../../../server/service/service";

async function main(table, commit, query) {
  const work = { signal: new AbortController().signal, report() {} };
  const service = new TableService(withBurstReads(localStorage));
  await service.query(table, "SELECT * FROM t LIMIT 1", work.signal);
  const started = performance.now();
  const at = { kind: "version", id: commit };
  const range = { from: at, to: at, includesFrom: true };
  const result = await (query === undefined
    ? diffOf(await service.open(table), range, { key: ["id"], limit: 1000 }, work)
    : service.query(table, query, work.signal));
  console.log(JSON.stringify({ ...result, seconds: (performance.now() - started) / 1000 }));
}

void main(...process.argv.slice(2));
