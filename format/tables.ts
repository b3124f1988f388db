// The way in: which format a location holds, and opening or creating a table there.
import { delta } from "./delta/table";
import { invalid, notFound, unsupported } from "./errors";
import { iceberg } from "./iceberg/table";
import type { Operation, OperationOf } from "./operation";
import { type Plan, type Work, unchangedPlan } from "./plan";
import { fileName, joinLocation, parentLocation } from "./storage/location";
import type { Storage } from "./storage/storage";
import type { FormatName, Table, TableFormat } from "./table";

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

async function planCreate(
  storage: Storage,
  location: string,
  create: OperationOf<"create-table">,
): Promise<Plan> {
  if (create.source !== undefined) throw unsupported("Lakescope cannot create a table from a query.", "");
  const format = FORMATS.find(({ name }) => name === (create.format ?? iceberg.name));
  if (format === undefined) {
    throw unsupported(
      `Lakescope cannot create a ${create.format ?? ""} table.`,
      `Use ${FORMATS.map(({ name }) => `USING ${name}`).join(" or ")}.`,
    );
  }
  const plan = format.planCreate(storage, location, create);
  if ((await formatOfFolder(storage, location)) !== undefined) {
    if (create.ifNotExists === true) return unchangedPlan(`There is already a table in ${location}.`);
    throw invalid(`There is already a table in ${location}.`, "Choose another folder, or add IF NOT EXISTS.");
  }
  for (let outer = location; parentLocation(outer).length < outer.length;) {
    outer = parentLocation(outer);
    if ((await formatOfFolder(storage, outer).catch(() => undefined)) !== undefined) {
      throw invalid(
        `${location} is inside the table ${outer}, whose clean-up would delete it.`,
        "Choose a folder outside that table.",
      );
    }
  }
  // Cleaning a table up deletes what it does not list, so it must not move in with other files.
  const isOccupied = async (folder: string): Promise<boolean> => {
    for (const { name, kind } of (await storage.list(folder)).filter(
      (entry) => !entry.name.startsWith("."),
    )) {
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
  return plan;
}

export async function planOperation(
  storage: Storage,
  location: string,
  operation: Operation,
  work: Work,
  previous?: Table,
): Promise<Plan> {
  if (operation.kind === "create-table") return planCreate(storage, location, operation);
  if (operation.kind === "convert-to-delta")
    return (await import("./delta/operations/convert")).planConversion(storage, location, operation, work);
  if (operation.kind === "repair") {
    const { format, root } = await locateTable(storage, location);
    return format.planRepair(storage, root, operation, work);
  }
  return (await openTable(storage, location, previous)).plan(operation, work);
}
