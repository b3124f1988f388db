// Plans a filtered scan as a query does, from the text of its condition, and prints the files that it would read.
import { collect } from "../../../format/base/collections";
import { filePredicate } from "../../../format/engine/query/filter";
import { iceberg } from "../../../format/iceberg/table";
import { localStorage } from "../../../format/storage/local/local";

async function main(location, condition) {
  const { signal } = new AbortController();
  const state = await (await iceberg.open(localStorage, location)).stateAt(undefined, signal);
  const files = await collect(state.files(await filePredicate(state, condition, { signal }), signal));
  console.log(files.map(({ recordedPath }) => recordedPath).join("\n"));
}

void main(...process.argv.slice(2));
