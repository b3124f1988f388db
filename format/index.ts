// The way in: which format a location holds, and opening or creating a table there.
import { delta } from "./delta/table";
import { type TableError, invalid, notFound, unsupported } from "./base/errors";
import { iceberg } from "./iceberg/table";
import { isCatalogChange } from "./model/catalog-change";
import type { Operation, OperationOf } from "./model/operation";
import { type Plan, type Work, unchangedPlan } from "./model/plan";
import { STAGING_PREFIX } from "./storage/local/local";
import { fileName, joinLocation, parentLocation } from "./storage/location";
import type { Storage } from "./storage/storage";
import type { FormatName, Table, TableFormat } from "./model/table";
import { planWithNotes } from "./model/preview-notes";

/** Delta comes first, because a Delta table may keep an Iceberg mirror of itself that lags behind. */
export const FORMATS: readonly TableFormat[] = [delta, iceberg];

export function formatNamed(name: FormatName): TableFormat {
  return { delta, iceberg }[name];
}

/** Judges by file names alone. */
export async function formatOfFolder(
  storage: Storage,
  folder: string,
  formats = FORMATS,
): Promise<TableFormat | undefined> {
  for (const format of formats) {
    const entries = await storage.list(joinLocation(folder, format.markerFolder));
    if (entries.some(({ name }) => format.isCommitFile(name))) return format;
  }
  return undefined;
}

/** The table of a folder, a marker folder, or a file in one. It parses nothing, so the table may be damaged. */
export async function locateTable(
  storage: Storage,
  location: string,
): Promise<{ format: TableFormat; root: string }> {
  const folder = (await storage.stat(location)) === undefined ? location : parentLocation(location);
  const marked = FORMATS.filter(({ markerFolder }) => markerFolder === fileName(folder));
  const own = folder === location ? await formatOfFolder(storage, folder) : undefined;
  if (own !== undefined) return { format: own, root: folder };
  // The Iceberg mirror of a Delta table can be reached only by one of its files, never to change it.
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

/** The table whose folder this is, or lies in. */
export async function enclosingTable(storage: Storage, folder: string): Promise<string | undefined> {
  if ((await formatOfFolder(storage, folder).catch(() => undefined)) !== undefined) return folder;
  const outer = parentLocation(folder);
  return outer.length < folder.length ? enclosingTable(storage, outer) : undefined;
}

async function ensureOutsideTables(storage: Storage, location: string): Promise<void> {
  const outer = await enclosingTable(storage, parentLocation(location));
  if (outer === undefined) return;
  throw invalid(
    `${location} is inside the table ${outer}, whose clean-up would delete it.`,
    "Choose a folder outside that table.",
  );
}

async function planConversion(
  storage: Storage,
  location: string,
  convert: OperationOf<"convert-to-delta">,
  work: Work,
): Promise<Plan> {
  if ((await formatOfFolder(storage, location)) === delta)
    return unchangedPlan(`${location} is a Delta table already.`);
  return (await import("./delta/operations/create/convert")).planConversion(storage, location, convert, work);
}

async function planCreate(
  storage: Storage,
  location: string,
  create: OperationOf<"create-table">,
  work: Work,
): Promise<Plan> {
  const format = FORMATS.find(({ name }) => name === (create.format ?? iceberg.name));
  if (format === undefined) {
    throw unsupported(
      `Lakescope cannot create a ${create.format ?? ""} table.`,
      `Use ${FORMATS.map(({ name }) => `USING ${name}`).join(" or ")}.`,
    );
  }
  if ((await formatOfFolder(storage, location)) !== undefined) {
    if (create.ifNotExists === true) return unchangedPlan(`There is already a table in ${location}.`);
    throw invalid(`There is already a table in ${location}.`, "Choose another folder, or add IF NOT EXISTS.");
  }
  await ensureOutsideTables(storage, location);
  // Cleaning a table up deletes what it does not list, so it must not move in with other files.
  const isOccupied = async (folder: string): Promise<boolean> => {
    for (const { name, kind } of await storage.list(folder)) {
      // A staging folder is what the same statement leaves when it is killed.
      if (name.startsWith(".") || name.startsWith(STAGING_PREFIX)) continue;
      if (kind !== "folder" || (await isOccupied(joinLocation(folder, name)))) return true;
    }
    return false;
  };
  if ((await storage.stat(location)) !== undefined || (await isOccupied(location))) {
    throw invalid(
      `${location} is not an empty folder, and a table needs one of its own.`,
      "Choose a folder that is empty or does not exist yet.",
    );
  }
  const { source } = create;
  if (source === undefined) return format.planCreate(storage, location, create);
  return (await import("./common/import/create-filled")).planCreateFilled(
    format,
    storage,
    location,
    { ...create, source },
    work,
  );
}

export function inNoCatalog(location: string): TableError {
  return unsupported(
    `${location} is in no catalog, and only a catalog has names to make, change or drop.`,
    "Name it by its connection, as connection.namespace.table. A folder is renamed or deleted like any other.",
  );
}

async function planAny(
  storage: Storage,
  location: string,
  operation: Operation,
  work: Work,
  previous?: Table,
): Promise<Plan> {
  if (isCatalogChange(operation)) throw inNoCatalog(location);
  if (operation.kind === "create-table") return planCreate(storage, location, operation, work);
  if (operation.kind === "convert-to-delta") return planConversion(storage, location, operation, work);
  if (operation.kind === "repair") {
    const { format, root } = await locateTable(storage, location);
    return format.planRepair(storage, root, operation, work);
  }
  return (await openTable(storage, location, previous)).plan(operation, work);
}

export function planOperation(
  storage: Storage,
  location: string,
  operation: Operation,
  work: Work,
  previous?: Table,
): Promise<Plan> {
  return planWithNotes(work, (noted) => planAny(storage, location, operation, noted, previous));
}
