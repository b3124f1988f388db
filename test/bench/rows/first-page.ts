// Prints the first page of a table, asked for as the grid asks.
import { withBurstReads } from "../../../format/storage/local/bursts";
import { localStorage } from "../../../format/storage/local/local";
import { TableService } from "../../../server/service/service";

async function firstPage(table) {
  const service = new TableService(withBurstReads(localStorage));
  await service.describe(table);
  const { rows } = await service.rows({ table, offset: 0, limit: 200 }, new AbortController().signal);
  console.log(JSON.stringify({ rows }));
}

void firstPage(process.argv[2]);
