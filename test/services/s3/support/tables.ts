import { planOperation } from "../../../../format";
import { collect } from "../../../../format/base/collections";
import { runQuery } from "../../../../format/engine/query/query";
import { parseScript } from "../../../../format/sql/statements/statements";
import { openTable } from "../../../../format/tables/formats";
import { signal, work } from "../../../support/tables";

export const matching =
  (method, pattern = /./) =>
  (request) =>
    request.method === method && pattern.test(request.url);

/** A fault that answers as S3 does. */
export const refusal = (status, code, more = "") => ({
  status,
  headers: { "content-type": "application/xml" },
  body: `<Error><Code>${code}</Code>${more}</Error>`,
});

export const filesUnder = async (storage, folder) =>
  (await collect(storage.walk(folder, signal)))
    .map(({ location }) => location.slice(folder.length + 1))
    .sort();

/** Below the connections, which decide who may write. So an Iceberg folder can stand in for a catalog here. */
export function tableOn(storage, location) {
  const table = {
    location,
    open: () => openTable(storage, location),
    plan: (statement) => planOperation(storage, location, parseScript(statement)[0].operation, work),
    async apply(statement) {
      await using plan = await table.plan(statement);
      return await plan.apply(work);
    },
    async run(script) {
      for (const { text } of parseScript(script)) {
        const outcome = await table.apply(text);
        if (outcome.kind !== "committed") throw new Error(`${text}: ${JSON.stringify(outcome)}`);
      }
      return table;
    },
    rows: async (query) => (await runQuery(await table.open(), query, signal)).rows,
    ids: async () => (await table.rows("SELECT id FROM t ORDER BY id")).flat(),
    files: () => filesUnder(storage, location),
  };
  return table;
}
