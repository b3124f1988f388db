// Which SQLite catalog holds a table that was opened by its folder.
import { realpath } from "node:fs/promises";
import { getOrCreate } from "../../format/base/collections";
import { listText } from "../../format/base/display";
import { type Refusal, asTableError, refusalOf } from "../../format/base/errors";
import { listVersionedFiles } from "../../format/iceberg/metadata/file-names";
import {
  joinLocation,
  normalizeLocation,
  parentLocation,
  relativeLocation,
} from "../../format/storage/location";
import { locateTable } from "../../format/tables/formats";
import { addressOf } from "../protocol";
import type { Connection, Connections } from "./connections";
import { type ConnectionEnvironment, type Definition, type Unusable, unusableError } from "./definition";
import {
  catalogFilesAround,
  databasesOf,
  distinctFiles,
  foundDefinition,
  sqliteFileOf,
} from "./sqlite-files";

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

const catalogNameOf = ({ name, settings }: Definition): unknown => settings.catalog ?? name;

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

/** The tables of a SQLite catalog that lie in the workspace: each one's address, by its folder. */
export async function workspaceTablesOf(
  { folders }: ConnectionEnvironment,
  definition: Definition,
): Promise<Record<string, string> | undefined> {
  const file = sqliteFileOf(definition.settings);
  if (file === undefined) return undefined;
  // If the catalog cannot be read, its tables are listed by their folders.
  const rows = (await rowsIn(file).catch(() => [])).filter(
    ({ catalog }) => catalog === catalogNameOf(definition),
  );
  const tables: Record<string, string> = {};
  for (const folder of folders) {
    const real = normalizeLocation(await realFolder(folder));
    for (const { metadataFolder, path } of rows) {
      const inner = relativeLocation(real, normalizeLocation(metadataFolder));
      if (inner !== undefined)
        tables[parentLocation(joinLocation(folder, inner))] = addressOf([definition.name, ...path]);
    }
  }
  return tables;
}

/**
 * The returned function gives a refusal when a catalog that cannot be used may hold the table. It reads each catalog once,
 * however many tables it is asked about, so make one for each request.
 */
export function ownerFinder(
  connections: Connections,
): (location: string) => Promise<Owner | Refusal | undefined> {
  const { storage, isTrusted } = connections.environment;
  let declaring: Promise<(Definition | Unusable)[]> | undefined;
  const declared = (): NonNullable<typeof declaring> => (declaring ??= connections.declared());
  const rowsByFile = new Map<string, Promise<CatalogRow[]>>();
  const rowsByFolder = new Map<string, Promise<CatalogRow[]>>();

  async function rowsNear(folder: string): Promise<CatalogRow[]> {
    const files = await distinctFiles([
      ...(await declared()).flatMap(databasesOf),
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
    const naming = (await declared()).filter((each) => databasesOf(each).includes(file));
    const own =
      naming.find((each) => "settings" in each && catalogNameOf(each) === catalog) ??
      naming.find((each) => "problem" in each);
    if (own !== undefined && "problem" in own) return refusalOf(unusableError(own, root));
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
