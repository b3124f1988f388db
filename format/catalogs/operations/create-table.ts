// A new table in a catalog, with or without its first rows.
import { randomUUID } from "node:crypto";
import { TableError, invalid, unsupported } from "../../base/errors";
import type { JsonObject } from "../../base/json";
import {
  type Destination,
  ensureAddressable,
  firstDocument,
  planFirstVersion,
} from "../../iceberg/operations/create/create";
import type { OperationOf } from "../../model/operation";
import { type Plan, unchangedPlan } from "../../model/plan";
import type { Work } from "../../model/work";
import { normalizeLocation } from "../../storage/location";
import type { Identifier, TableLocation, Catalog } from "../catalog";
import { identifierText } from "../commits";

function draftOf(create: OperationOf<"create-table">): JsonObject {
  return { ...firstDocument("/", create), location: undefined };
}

/** Undefined when the catalog cannot stage a table. It still creates an empty one, in a place of its choosing. */
async function freePlace(
  warehouse: Catalog,
  table: Identifier,
  draft: JsonObject,
): Promise<TableLocation | undefined> {
  const usual = await warehouse.placeFor(table, draft).catch((error: unknown) => {
    if (error instanceof TableError && error.code === "unsupported") return undefined;
    throw error;
  });
  if (usual === undefined) return undefined;
  ensureAddressable(usual.location);
  // A renamed or dropped table may still have its files where the name leads.
  if ((await usual.storage.list(normalizeLocation(usual.location))).length === 0) return usual;
  const location = `${usual.location.replace(/\/+$/, "")}-${randomUUID().slice(0, 8)}`;
  return warehouse.placeFor(table, { ...draft, location });
}

function destinationOf(warehouse: Catalog, table: Identifier, place: TableLocation | undefined): Destination {
  return {
    where: `as ${identifierText(table)}`,
    details: [`Location: ${place?.location ?? "chosen by the catalog"}.`],
    publish: (document) => warehouse.createTable(table, document),
  };
}

export async function planCreateIn(
  warehouse: Catalog,
  table: Identifier,
  create: OperationOf<"create-table">,
  work: Work,
): Promise<Plan> {
  const name = identifierText(table);
  if ((create.format ?? "iceberg") !== "iceberg")
    throw unsupported(
      `This catalog holds only Iceberg tables.`,
      `Create a ${create.format ?? ""} table in a folder.`,
    );
  if (await warehouse.hasTable(table)) {
    if (create.ifNotExists === true) return unchangedPlan(`There is already a table ${name}.`);
    throw invalid(`There is already a table ${name}.`, "Choose another name, or add IF NOT EXISTS.");
  }
  work.signal.throwIfAborted();
  const { source } = create;
  if (source === undefined) {
    const draft = draftOf(create);
    const place = await freePlace(warehouse, table, draft);
    return planFirstVersion(place?.document ?? draft, destinationOf(warehouse, table, place));
  }

  const { planFromRows } = await import("../../common/import/create-filled");
  const { planFirstRows, withColumnsOf } = await import("../../iceberg/operations/create/create-filled");
  return planFromRows({ ...create, source }, work, async (session, rows) => {
    const place = await freePlace(warehouse, table, draftOf(withColumnsOf(create, rows)));
    if (place === undefined)
      throw unsupported(
        "This catalog cannot create a table and its rows in one commit.",
        "Create the table, then insert the rows.",
      );
    const unborn = {
      ...place,
      ...destinationOf(warehouse, table, place),
      root: normalizeLocation(place.location),
      rival: async () => ((await warehouse.hasTable(table)) ? warehouse.table(table).load() : undefined),
    };
    return planFirstRows(unborn, session, rows);
  });
}
