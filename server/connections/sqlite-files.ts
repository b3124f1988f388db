// SQLite catalogs that no settings name, such as PyIceberg leaves beside its warehouse.
import { realpath } from "node:fs/promises";
import { UNCANCELLABLE } from "../../format/base/concurrency";
import { asTableError } from "../../format/base/errors";
import { sqliteFile } from "../../format/catalogs/sql/database";
import type { ConnectionSettings } from "../../format/storage/connection/connection";
import { fileName, parentLocation } from "../../format/storage/location";
import type { Storage } from "../../format/storage/storage";
import { findTables } from "../../format/tables/discovery";
import type { Definition, Unusable } from "./definition";

/** A workspace may be a home folder, so the search is bounded. */
const MAX_FOLDERS = 400;

/** A catalog lies in its warehouse, which is two folders above a table, or beside it. */
const FOLDERS_ABOVE = 3;

/** SQLite keeps its schema on the first pages. */
const HEAD_BYTES = 64 * 1024;

export function sqliteFileOf({ type, uri }: ConnectionSettings): string | undefined {
  return type === "sql" ? sqliteFile(uri) : undefined;
}

export function databasesOf(connection: Definition | Unusable): readonly string[] {
  if ("problem" in connection) return connection.claims?.databases ?? [];
  return [sqliteFileOf(connection.settings) ?? []].flat();
}

/** Catalogs are recognised by their bytes, so that no other database is opened, and SQLite is not needed. */
export async function catalogFilesUnder(
  storage: Storage,
  folders: readonly string[],
  maxFolders = MAX_FOLDERS,
): Promise<string[]> {
  const isDatabase = (name: string): boolean => /\.(db|sqlite3?)$/i.test(name);
  const found = await findTables(storage, folders, UNCANCELLABLE, isDatabase, maxFolders).catch(
    () => undefined,
  );
  const files = found?.files ?? [];
  const heads = await Promise.all(
    files.map((file) => storage.readRange(file, 0, HEAD_BYTES).catch(() => undefined)),
  );
  return files
    .filter((_, at) => heads[at]?.indexOf("SQLite format 3") === 0 && heads[at].includes("iceberg_tables"))
    .sort();
}

/** `parent` holds a table's folder. */
export function catalogFilesAround(storage: Storage, parent: string): Promise<string[]> {
  const folders = new Set<string>();
  for (let count = 0, folder = parent; count < FOLDERS_ABOVE; count++, folder = parentLocation(folder))
    folders.add(folder);
  return catalogFilesUnder(storage, [...folders], folders.size);
}

/** The files that exist. One that has several paths is listed once, by the first. */
export async function distinctFiles(files: readonly string[]): Promise<string[]> {
  const real = await Promise.all(files.map((file) => realpath(file).catch(() => undefined)));
  return files.filter((_, at) => real[at] !== undefined && real.indexOf(real[at]) === at);
}

export function foundDefinition(file: string, catalog: string): Definition {
  const settings = { type: "sql", uri: `sqlite:///${file}`, catalog, warehouse: parentLocation(file) };
  return { name: catalog, origin: "found", file, isFromWorkspace: true, settings };
}

/** Each has its rows' `catalog_name`. If another connection has that name too, its folder and file go in front. */
export async function foundConnections(
  files: readonly string[],
  declared: readonly (Definition | Unusable)[],
): Promise<(Definition | Unusable)[]> {
  const named = declared.flatMap(databasesOf);
  const unnamed = (await distinctFiles([...named, ...files])).filter((file) => !named.includes(file));
  const stem = (file: string): string => fileName(file).replace(/\.\w+$/, "");
  const all = await Promise.all(
    unnamed.map(async (file): Promise<(Definition | Unusable)[]> => {
      try {
        const { sqliteCatalogNames } = await import("../../format/catalogs/sql/sqlite");
        return (await sqliteCatalogNames(file)).map((catalog) => foundDefinition(file, catalog));
      } catch (error) {
        return [{ name: stem(file), origin: "found", file, problem: asTableError(error) }];
      }
    }),
  );
  const names = [...declared, ...all.flat()].map(({ name }) => name.toLowerCase());
  return all.flat().map((each) => {
    const { name, file = "" } = each;
    if (names.filter((other) => other === name.toLowerCase()).length === 1) return each;
    return {
      ...each,
      name: [fileName(parentLocation(file)), stem(file), name].join("_").replace(/\W/g, "_"),
    };
  });
}
