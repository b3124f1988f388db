// Creating a table in a folder, or converting a folder of Parquet files to one.
import { invalid, unsupported } from "../base/errors";
import { ensureLocatedAt } from "../common/create/replacement";
import { sourceTableOf } from "../common/create/source-table";
import { enclosingTable, formatOfFolder } from "../common/table-folder";
import { delta } from "../delta/table";
import { iceberg } from "../iceberg/table";
import type { OperationOf } from "../model/operation";
import { type Plan, unchangedPlan } from "../model/plan";
import type { Work } from "../model/work";
import { STAGING_PREFIX } from "../storage/local/local";
import { joinLocation, parentLocation } from "../storage/location";
import type { Storage } from "../storage/storage";
import { FORMATS } from "./formats";

async function ensureOutsideTables(storage: Storage, location: string): Promise<void> {
  const outer = await enclosingTable(storage, parentLocation(location));
  if (outer === undefined) return;
  throw invalid(
    `${location} is inside the table ${outer}, whose clean-up would delete it.`,
    "Choose a folder outside that table.",
  );
}

export async function planConversion(
  storage: Storage,
  location: string,
  convert: OperationOf<"convert-to-delta">,
  work: Work,
): Promise<Plan> {
  if ((await formatOfFolder(storage, location, FORMATS)) === delta)
    return unchangedPlan(`${location} is a Delta table already.`);
  const conversion = await import("../delta/operations/create/convert");
  return conversion.planConversion(storage, location, convert, work);
}

export async function planCreate(
  storage: Storage,
  location: string,
  create: OperationOf<"create-table">,
  work: Work,
): Promise<Plan> {
  const wanted = create.format ?? (await sourceTableOf(create, work))?.format ?? iceberg.name;
  const format = FORMATS.find(({ name }) => name === wanted);
  if (format === undefined) {
    throw unsupported(
      `Lakescope cannot create a ${create.format ?? ""} table.`,
      `Use ${FORMATS.map(({ name }) => `USING ${name}`).join(" or ")}.`,
    );
  }
  const existing = await formatOfFolder(storage, location, FORMATS);
  if (existing !== undefined) {
    const message = `There is already a table in ${location}.`;
    if (create.ifNotExists === true) return unchangedPlan(message);
    ensureLocatedAt(location, create, work);
    throw invalid(
      message,
      create.snapshotOf !== undefined
        ? "Choose another folder."
        : create.location === undefined
          ? "Choose another folder, add IF NOT EXISTS, or write CREATE OR REPLACE TABLE."
          : `It needs no registering: statements can name it ${existing.name}.\`${location}\`.`,
    );
  }
  ensureLocatedAt(location, create, work);
  await ensureFreeFolder(storage, location);
  const { source, snapshotOf } = create;
  if (snapshotOf !== undefined) {
    const { planSnapshot } = await import("../iceberg/operations/create/snapshot");
    const { pendingInFolder } = await import("../iceberg/operations/create/create-filled");
    return planSnapshot(create, snapshotOf, work, (definition) =>
      pendingInFolder(storage, location, definition),
    );
  }
  if (source === undefined) return format.planCreate(storage, location, create, work);
  const { planCreateFilled } = await import("../common/import/create-filled");
  return planCreateFilled(format, storage, location, { ...create, source }, work);
}

export async function ensureFreeFolder(storage: Storage, location: string): Promise<void> {
  await ensureOutsideTables(storage, location);
  // Clean-up deletes the files that a table does not list, so a new table must not share a folder with other files.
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
}
