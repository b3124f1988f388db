import { cpSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { TableError } from "../../format/base/errors";
import { localStorage } from "../../format/storage/local/local";
import { newTable, tableAt, temporaryFolder, work } from "./tables";

export const DAY_MS = 86_400_000;
export const EXPIRE = "CALL system.expire_snapshots('t', older_than => TIMESTAMP '2999-01-01 00:00:00')";
export const ORPHANS = "CALL system.remove_orphan_files('t')";

export const at = (table, file) => path.posix.join(table.location, file);
export const timestamp = (timeMs) => `TIMESTAMP '${new Date(timeMs).toISOString()}'`;

export function age(table, files, days) {
  const time = new Date(Date.now() - days * DAY_MS);
  for (const file of files) utimesSync(at(table, file), time, time);
}

/** Leaves a file that the table does not know. */
export function plant(table, file, days = 40, content = "stray") {
  mkdirSync(path.dirname(at(table, file)), { recursive: true });
  writeFileSync(at(table, file), content);
  age(table, [file], days);
  return at(table, file);
}

export const sizesOf = (table) =>
  new Map(table.files().map((file) => [file, statSync(at(table, file)).size]));
export const bytesOnDisk = (table) => [...sizesOf(table).values()].reduce((sum, size) => sum + size, 0);

/** The files that are gone once `change` has run. */
export async function goneAfter(table, change) {
  const before = table.files();
  await (typeof change === "string" ? table.run(change) : change());
  const after = new Set(table.files());
  return before.filter((file) => !after.has(file));
}

/** Plans the statement, lets `meanwhile` happen, and applies the plan. */
export async function applyAfter(table, statement, meanwhile) {
  await using plan = await table.plan(statement);
  await meanwhile();
  return await plan.apply(work);
}

/** Builds a table once, and gives it to each test as it was then, at the same location and with old files. */
export function reusable(script, finish?) {
  let built;
  async function build() {
    const table = await newTable(script);
    await finish?.(table);
    const saved = temporaryFolder();
    cpSync(table.location, saved, { recursive: true });
    return { location: table.location, saved };
  }
  return async (storage = localStorage) => {
    const { location, saved } = await (built ??= build());
    const parent = path.dirname(location);
    for (const name of readdirSync(parent)) rmSync(path.join(parent, name), { recursive: true });
    cpSync(saved, location, { recursive: true });
    const table = tableAt(location, storage);
    age(table, table.files(), 40);
    return table;
  };
}

export const diskFault = (location) =>
  new TableError({ code: "io", message: `The disk failed on ${location}.`, remedy: "Check the disk." });

/** Local storage on which one method fails for the locations that `hits`. */
export function failing(method, hits) {
  const storage = {
    ...localStorage,
    [method]: (location, ...rest) =>
      hits(location) ? Promise.reject(diskFault(location)) : localStorage[method](location, ...rest),
    async deleteAll(locations) {
      const failures = new Map();
      for (const location of locations)
        await storage.delete(location).catch((error) => failures.set(location, error));
      return failures;
    },
  };
  return storage;
}
