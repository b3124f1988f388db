// The servers of the catalog tests. Each starts once, and all of them at the same time.
import path from "node:path";
import { afterAll, beforeAll } from "vitest";
import { catalogOfType } from "../../../../format/catalogs/registry/catalogs";
import { localStorage } from "../../../../format/storage/local/local";
import { routedStorage } from "../../../../format/storage/registry/routed";
import { startPython } from "../../../interop/support/python";
import { temporaryFolder } from "../../../support/tables";
import { startGlue } from "../../support/glue";
import { startPostgres } from "../../support/postgres";
import { startRest } from "../../support/rest";

export const rigs = {};
const opened = [];

/** `stores` pairs each store's entry with its options. Without any, only this machine's disks are reached. */
export async function connect(options, stores = []) {
  const warehouse = await catalogOfType(options.type).open(
    options,
    routedStorage(localStorage, new Map(stores)),
  );
  opened.push(warehouse);
  return warehouse;
}

export function sqliteOptions(folder = temporaryFolder()) {
  return { type: "sql", uri: `sqlite:///${folder}/catalog.db`, name: "lake", warehouse: `${folder}/tables` };
}

export const OPTIONS = {
  REST: () => ({ type: "rest", uri: rigs.rest.uri }),
  SQLite: () => sqliteOptions(),
  PostgreSQL: () => ({ ...sqliteOptions(), uri: rigs.postgres.uri, password: rigs.postgres.password }),
  Glue: () => ({ ...rigs.glue.options, warehouse: temporaryFolder() }),
};

beforeAll(async () => {
  const folder = (rigs.folder = temporaryFolder());
  rigs.python = startPython(path.join(import.meta.dirname, "py_catalog.py"), folder);
  const starts = { rest: startRest, glue: startGlue, postgres: startPostgres };
  const starting = Object.entries(starts).map(async ([name, start]) => (rigs[name] = await start(folder)));
  await Promise.allSettled(starting);
  await Promise.all(starting);
});

afterAll(async () => {
  await Promise.all(opened.map((warehouse) => warehouse[Symbol.asyncDispose]()));
  await Promise.all(Object.values(rigs).map((rig) => rig.stop?.()));
});
