// Which format a location holds, and opening the table there.
import { notFound } from "../base/errors";
import type { JsonObject } from "../base/json";
import { MARKERS, formatOfFolder } from "../common/table-folder";
import type { TableFormat } from "../common/table-format";
import { delta } from "../delta/table";
import { iceberg } from "../iceberg/table";
import type { Table } from "../model/table";
import type { FormatName } from "../model/version";
import { fileName, parentLocation } from "../storage/location";
import type { Storage } from "../storage/storage";

export const FORMATS: readonly TableFormat[] = MARKERS.map(({ name }) => formatNamed(name));

export function formatNamed(name: FormatName): TableFormat {
  return { delta, iceberg }[name];
}

/** The table in memory that a plan's `definitionAfter` describes. `before` is undefined for a new table. */
export function plannedTable(
  storage: Storage,
  location: string,
  definition: JsonObject,
  before?: Table,
): Table {
  // A table that is made LIKE another has no format until it is planned.
  return ("metaData" in definition ? delta : iceberg).withDefinition(storage, location, definition, before);
}

/** The table of a folder, a marker folder, or a file in one. It parses nothing, so the table may be damaged. */
export async function locateTable(
  storage: Storage,
  location: string,
): Promise<{ format: TableFormat; root: string }> {
  const folder = (await storage.stat(location)) === undefined ? location : parentLocation(location);
  const marked = FORMATS.filter(({ markerFolder }) => markerFolder === fileName(folder));
  const own = folder === location ? await formatOfFolder(storage, folder, FORMATS) : undefined;
  if (own !== undefined) return { format: own, root: folder };
  // A Delta table's Iceberg mirror opens only by one of its metadata files, and so is never changed.
  const formats = folder === location && marked.length > 0 ? FORMATS : marked;
  const outer = await formatOfFolder(storage, parentLocation(folder), formats);
  if (outer !== undefined) return { format: outer, root: parentLocation(folder) };
  const markers = FORMATS.map(({ markerFolder }) => `${markerFolder}/`).join(" or ");
  throw notFound(
    `There is no table at ${location}.`,
    `Give a table's folder, which holds ${markers}, or one metadata file.`,
  );
}

/** `location` is a table's folder, its marker folder, or one Iceberg metadata file. */
export async function openTable(storage: Storage, location: string, previous?: Table): Promise<Table> {
  if ((await storage.stat(location)) !== undefined) return iceberg.open(storage, location, previous);
  const { format, root } = await locateTable(storage, location);
  return format.open(storage, root, previous);
}
