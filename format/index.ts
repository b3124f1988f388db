// The entry point: plans an Operation on a table or on a folder.
import { type TableError, unsupported } from "./base/errors";
import type { Operation } from "./model/operation";
import { type Change, isCatalogChange } from "./model/operation-traits";
import type { Plan } from "./model/plan";
import { planWithNotes } from "./model/preview-notes";
import { type Table, inSessionZone } from "./model/table";
import type { Work } from "./model/work";
import type { Storage } from "./storage/storage";
import { planConversion, planCreate } from "./tables/create";
import { locateTable, openTable } from "./tables/formats";

export function inNoCatalog(location: string): TableError {
  return unsupported(
    `${location} is in no catalog, and only a catalog has names to make, change or drop.`,
    "Name it by its connection, as connection.namespace.table. A folder is renamed or deleted like any other, and CREATE OR REPLACE TABLE starts its table afresh.",
  );
}

/** What an operation comes to on a table that exists: CREATE OR REPLACE replaces it, or only repartitions it. */
export function operationOn<Given extends Operation>(table: Table, given: Given): Given | Change {
  const operation: Operation = given;
  if (
    operation.kind !== "replace-table" &&
    !(operation.kind === "create-table" && operation.orReplace === true)
  )
    return given;
  const isDelta = table.format === "delta" && (operation.format ?? "delta") === "delta";
  return isDelta && operation.onlyRepartitions === true
    ? { kind: "repartition", fields: operation.partitioning ?? [] }
    : { ...operation, kind: "replace-table" };
}

/** Plans a change to an open table, wherever it was found. */
export function planChange(opened: Table, given: Change, work: Work): Promise<Plan> {
  const table = inSessionZone(opened, work.scope);
  const change = operationOn(table, given);
  return planWithNotes(work, async (noted) => {
    if (change.kind === "maintain")
      return (await import("./features/health/maintain")).planMaintenance(table, change, noted);
    const plan = await table.plan(change, noted);
    if (change.kind !== "roll-back") return plan;
    return (await import("./features/history/rollback-preview")).withRollbackLosses(plan, table, noted);
  });
}

/** Plans any operation on a folder, which may hold no table yet, or one too damaged to open. */
export async function planOperation(
  storage: Storage,
  location: string,
  operation: Operation,
  work: Work,
): Promise<Plan> {
  if (isCatalogChange(operation)) throw inNoCatalog(location);
  switch (operation.kind) {
    case "create-table":
      return planWithNotes(work, (noted) => planCreate(storage, location, operation, noted));
    case "convert-to-delta":
      return planConversion(storage, location, operation, work);
    case "repair": {
      const { format, root } = await locateTable(storage, location);
      return format.planRepair(storage, root, operation, work);
    }
    default:
      return planChange(await openTable(storage, location), operation, work);
  }
}
