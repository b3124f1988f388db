// Runs statements on real tables in temporary folders, through the same service as the editor and the command line.
import { mkdtempSync, readFileSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { parseJson, printJson } from "../../format/base/json";
import { parseScript } from "../../format/sql/statements/statements";
import { localStorage } from "../../format/storage/local/local";
import { normalizeLocation } from "../../format/storage/location";
import { TableService } from "../../server/service/service";
import { prepareScript } from "../../server/service/statements";
import { temporaryFolders } from "./temporary-folders";

export const signal = new AbortController().signal;
export const work = { signal, report() {} };

export function temporaryFolder() {
  const folder = normalizeLocation(realpathSync.native(mkdtempSync(path.join(tmpdir(), "lakescope-test-"))));
  temporaryFolders.push(folder);
  return folder;
}

export function tableAt(location, storage = localStorage) {
  const service = new TableService(storage);
  const table = {
    location,
    service,
    open: () => service.open(location),
    plan: async (statement, scope) =>
      service.plan(location, parseScript(statement)[0].operation, scope ? { ...work, scope } : work),

    /** Applies each change, which must not be stale, and returns the last outcome. */
    async run(script, scope) {
      let outcome;
      for (const { text } of parseScript(script)) {
        await using plan = await table.plan(text, scope);
        outcome = await plan.apply(work);
        if ("reason" in outcome) throw new Error(`${text} was ${outcome.kind}: ${outcome.reason}`);
      }
      return outcome;
    },

    query: (query) => service.query(location, parseScript(query)[0].query, signal),
    rows: async (query) => (await table.query(query)).rows,
    column: async (query) => (await table.rows(query)).map(([value]) => value),
    value: async (query) => (await table.rows(query))[0][0],
    snapshotIds: () => table.column("SELECT snapshot_id FROM t.snapshots"),

    /** Every file under the table, relative to it. */
    files: () =>
      readdirSync(location, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => path.relative(location, path.join(entry.parentPath, entry.name)))
        .sort(),

    metadataFile: async () => new Map((await table.open()).facts).get("Metadata file"),
    metadata: async () => parseJson(readFileSync(await table.metadataFile(), "utf8")),

    /** Edits the current metadata file in place, as a careless tool or another writer's habits would have left it. */
    async editMetadata(edit) {
      const document = await table.metadata();
      edit(document);
      writeFileSync(await table.metadataFile(), printJson(document));
    },
  };
  return table;
}

/** For rows that are made with what only DuckDB means, such as its `hash`. */
export async function newDuckDbTable(script) {
  const table = tableAt(path.join(temporaryFolder(), "t"));
  await table.run(script, { dialect: "duckdb" });
  return table;
}

export async function newTable(script, storage = localStorage) {
  const table = tableAt(path.join(temporaryFolder(), "t"), storage);
  await table.run(script);
  return table;
}

/** Runs a script that changes no table, and returns the rows of its last statement. */
export async function lastRows({ service, location }, script) {
  let result;
  for (const statement of await prepareScript(service, { table: location }, script))
    result = await statement.run(work);
  return result.rows;
}
