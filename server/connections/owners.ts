// Which SQLite catalog holds a table that was opened by its folder.
import { realpath } from "node:fs/promises";
import { getOrCreate } from "../../format/base/collections";
import { listText } from "../../format/base/display";
import { type Refusal, asTableError } from "../../format/base/errors";
import { listVersionedFiles } from "../../format/iceberg/metadata/file-names";
import { joinLocation, parentLocation } from "../../format/storage/location";
import { locateTable } from "../../format/tables/formats";
import type { Connection, Connections } from "./connections";
import type { Definition } from "./definition";
import { catalogFilesAround, distinctFiles, foundDefinition, sqliteFileOf } from "./sqlite-files";

export interface Owner {
  readonly connection: Connection;
  readonly path: readonly string[];
  readonly root: string;
}

interface CatalogRow {
  readonly file: string;
  readonly catalog: string;
  readonly path: readonly string[];
  /** The real path of the folder that holds its metadata. A copy's catalog still names the original. */
  readonly metadataFolder: string;
}

const realFolder = (folder: string): Promise<string> => realpath(folder).catch(() => folder);

async function rowsIn(file: string): Promise<CatalogRow[]> {
  const { sqliteTables } = await import("../../format/catalogs/sql/sqlite");
  return Promise.all(
    (await sqliteTables(file)).map(async ({ catalog, table, metadataFile }) => ({
      file,
      catalog,
      path: [...table.namespace, table.name],
      metadataFolder: await realFolder(parentLocation(metadataFile)),
    })),
  );
}

/**
 * The returned function gives a refusal when a catalog that cannot be used may hold the table. It reads each catalog once,
 * however many tables it is asked about, so make one for each request.
 */
export function ownerFinder(
  connections: Connections,
): (location: string) => Promise<Owner | Refusal | undefined> {
  const { storage, isTrusted } = connections.environment;
  let declaring: Promise<Definition[]> | undefined;
  const declared = (): Promise<Definition[]> =>
    (declaring ??= connections.declared().then((all) => all.filter((each) => "settings" in each)));
  const rowsByFile = new Map<string, Promise<CatalogRow[]>>();
  const rowsByFolder = new Map<string, Promise<CatalogRow[]>>();

  async function rowsNear(folder: string): Promise<CatalogRow[]> {
    const files = await distinctFiles([
      ...(await declared()).flatMap(({ settings }) => sqliteFileOf(settings) ?? []),
      ...(await catalogFilesAround(storage, folder)),
      ...(await connections.catalogFiles()),
    ]);
    return (await Promise.all(files.map((file) => getOrCreate(rowsByFile, file, rowsIn)))).flat();
  }

  async function ownerOf(root: string, folder: string): Promise<Owner | Refusal | undefined> {
    const real = await realFolder(folder);
    const near = await getOrCreate(rowsByFolder, parentLocation(root), rowsNear);
    const rows = near.filter((row) => row.metadataFolder === real);
    const [row, rival] = rows;
    if (row === undefined) return undefined;
    if (rival !== undefined) {
      const holders = rows.map(({ file, path }) => `${path.join(".")} in ${file}`);
      return {
        message: `${root} is listed more than once: as ${listText(holders)}.`,
        remedy: "Name the table by its connection, or move the catalog that is a copy out of the workspace.",
      };
    }
    const { file, catalog, path } = row;
    const own = (await declared()).find(
      ({ name, settings }) => sqliteFileOf(settings) === file && (settings.catalog ?? name) === catalog,
    );
    return { connection: await connections.connect(own ?? foundDefinition(file, catalog)), path, root };
  }

  return async (location) => {
    const table = isTrusted ? await locateTable(storage, location).catch(() => undefined) : undefined;
    if (table?.format.name !== "iceberg" || (await storage.stat(location)) !== undefined) return undefined;
    const { root } = table;
    const folder = joinLocation(root, table.format.markerFolder);
    try {
      return await ownerOf(root, folder);
    } catch (error) {
      // An unreadable catalog matters only if the table's metadata files are named as a catalog names them.
      if ((await listVersionedFiles(storage, folder)).every(({ naming }) => naming !== "catalog"))
        return undefined;
      const { message, remedy } = asTableError(error);
      return {
        message: `${root} belongs to a catalog, and the search for that catalog failed. ${message}`,
        remedy,
      };
    }
  };
}
