// A new table in a catalog, with or without its first rows.
import { randomUUID } from "node:crypto";
import type { JsonObject } from "../../codec/json";
import { TableError, invalid, unsupported } from "../../errors";
import type { OperationOf } from "../../operation";
import { type Plan, type Work, unchangedPlan } from "../../plan";
import { normalizeLocation } from "../../storage/location";
import { identifierText } from "../catalogs/service";
import type { Identifier, Place, Warehouse } from "../catalogs/warehouse";
import { ensureAddressable, firstDocument, planFirstVersion } from "./create";

/** A folder of its own: a renamed or dropped table may still have its files where the name leads. */
async function freePlace(warehouse: Warehouse, table: Identifier, draft: JsonObject): Promise<Place> {
  const usual = await warehouse.placeFor(table, draft);
  ensureAddressable(usual.location);
  if ((await usual.storage.list(normalizeLocation(usual.location))).length === 0) return usual;
  const location = `${usual.location.replace(/\/+$/, "")}-${randomUUID().slice(0, 8)}`;
  return warehouse.placeFor(table, { ...draft, location });
}

export async function planCreateIn(
  warehouse: Warehouse,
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
  if (create.source !== undefined)
    throw unsupported("CREATE TABLE AS SELECT needs a folder.", "Create the table, then insert.");
  work.signal.throwIfAborted();
  const draft = { ...firstDocument("/", create), location: undefined };
  // A catalog that cannot stage a table still creates an empty one, in a place that it does not tell beforehand.
  const place = await freePlace(warehouse, table, draft).catch((error: unknown) => {
    if (error instanceof TableError && error.code === "unsupported") return undefined;
    throw error;
  });
  return planFirstVersion(place?.document ?? draft, {
    where: `as ${name}`,
    details: [`Location: ${place?.location ?? "chosen by the catalog"}.`],
    publish: (document) => warehouse.createTable(table, document),
  });
}
