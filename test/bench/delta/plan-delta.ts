// Prints the files that a query with a condition would read, chosen as the grid and queries choose them.
import { collect } from "../../../format/base/collections";
import { prepareFilter } from "../../../format/engine/query/filter";
import { openSession } from "../../../format/engine/session/session";
import { withBurstReads } from "../../../format/storage/local/bursts";
import { localStorage } from "../../../format/storage/local/local";
import { TableService } from "../../../server/service/service";

async function plan(location, condition) {
  const started = performance.now();
  const { signal } = new AbortController();
  const state = await (
    await new TableService(withBurstReads(localStorage)).open(location)
  ).stateAt(undefined, signal);
  await using session = await openSession(signal);
  const { predicate } = await prepareFilter(session, state, condition);
  const files = (await collect(state.files(predicate, signal))).map((file) => file.location);
  console.log(JSON.stringify({ files, seconds: (performance.now() - started) / 1000 }));
}

void plan(process.argv[2], process.argv[3]);
