// Which SQLite catalog holds a table that was opened by its folder.
import { listText } from "../../../format/display";
import { type Refusal, asTableError } from "../../../format/errors";
import { listVersionedFiles } from "../../../format/iceberg/catalogs/metadata-files";
import { joinLocation, normalizeLocation, parentLocation } from "../../../format/storage/location";
import { locateTable } from "../../../format/tables";
import type { Connection, Connections } from "./connections";
import { type Definition, sqliteFile } from "./definition";
import { catalogFilesAbove, distinctFiles, foundDefinition } from "./sqlite-files";

export interface Owner {
  readonly connection: Connection;
  readonly path: readonly string[];
  readonly root: string;
}

/** A refusal when a catalog holds it, or may, and cannot be used. */
export async function ownerOf(
  connections: Connections,
  location: string,
): Promise<Owner | Refusal | undefined> {
  const { storage } = connections.surroundings;
  const table = await locateTable(storage, location).catch(() => undefined);
  if (table?.format.name !== "iceberg" || (await storage.stat(location)) !== undefined) return undefined;
  const { root } = table;
  const folder = joinLocation(root, table.format.markerFolder);
  const hasCatalogNames = (await listVersionedFiles(storage, folder)).some(
    ({ naming }) => naming === "catalog",
  );

  try {
    const declared = (await connections.declared()).filter((each) => "settings" in each);
    const files = await distinctFiles([
      ...declared.flatMap(({ settings }) => sqliteFile(settings) ?? []),
      ...(await catalogFilesAbove(storage, root)),
      ...(await connections.catalogFiles()),
    ]);
    if (files.length === 0) return undefined;
    const { sqliteTables } = await import("../../../format/iceberg/catalogs/sqlite");
    const claims: { file: string; definition: Definition; path: string[] }[] = [];
    for (const file of files) {
      for (const { catalog, table: identifier, metadataFile } of await sqliteTables(file)) {
        const home = parentLocation(normalizeLocation(metadataFile));
        // A copy's catalog still names the original, and so has no claim on the copy.
        if (home !== folder && !(await storage.isSameFolder(home, folder))) continue;
        const own = declared.find(
          ({ name, settings }) =>
            settings.type === "sql" &&
            sqliteFile(settings) === file &&
            (settings.catalog ?? name) === catalog,
        );
        const path = [...identifier.namespace, identifier.name];
        claims.push({ file, definition: own ?? foundDefinition(file, catalog), path });
      }
    }
    const [claim, rival] = claims;
    if (claim === undefined) return undefined;
    if (rival === undefined)
      return { connection: await connections.connect(claim.definition), path: claim.path, root };
    const holders = claims.map(({ file, path }) => `${path.join(".")} in ${file}`);
    return {
      message: `${root} is listed more than once: as ${listText(holders)}.`,
      remedy: "Name the table by its connection, or move the catalog that is a copy out of the workspace.",
    };
  } catch (error) {
    // A catalog that cannot be read says nothing about a table that shows no sign of having one.
    if (!hasCatalogNames) return undefined;
    const { message, remedy } = asTableError(error);
    return { message: `${root} belongs to a catalog, which could not be looked for. ${message}`, remedy };
  }
}
