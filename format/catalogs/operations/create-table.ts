// A new table in a catalog, with or without its first rows.
import { randomUUID } from "node:crypto";
import { TableError, invalid, unsupported } from "../../base/errors";
import type { JsonObject } from "../../base/json";
import { locationIn } from "../../common/create/replacement";
import {
  type Destination,
  ensureAddressable,
  firstDocument,
  planFirstVersion,
} from "../../iceberg/operations/create/create";
import type { PendingTable } from "../../iceberg/operations/create/create-filled";
import { emptyDocument } from "../../iceberg/operations/create/like";
import type { OperationOf } from "../../model/operation";
import { type Plan, unchangedPlan } from "../../model/plan";
import type { Work } from "../../model/work";
import { normalizeLocation, qualifiedLocation } from "../../storage/location";
import { ensureFreeFolder } from "../../tables/create";
import {
  type Catalog,
  type Identifier,
  type StagedTable,
  icebergOperations,
  identifierText,
} from "../catalog";

function draftOf(create: OperationOf<"create-table">): JsonObject {
  return { ...firstDocument("/", create), location: undefined };
}

async function stageAt(
  catalog: Catalog,
  table: Identifier,
  draft: JsonObject,
  location: string,
): Promise<StagedTable> {
  ensureAddressable(location);
  const staged = await catalog.stageTable(table, { ...draft, location: qualifiedLocation(location) });
  if (normalizeLocation(staged.location) !== location)
    throw unsupported(
      `The catalog puts the table in ${staged.location}, whatever LOCATION says.`,
      "Leave out LOCATION.",
    );
  await ensureFreeFolder(staged.storage, location);
  return staged;
}

/** Undefined when the catalog cannot stage a table. It still creates an empty one, at a location that it chooses. */
async function stageInEmptyFolder(
  catalog: Catalog,
  table: Identifier,
  draft: JsonObject,
  wanted: string | undefined,
): Promise<StagedTable | undefined> {
  if (wanted !== undefined) return stageAt(catalog, table, draft, wanted);
  const usual = await catalog.stageTable(table, draft).catch((error: unknown) => {
    if (error instanceof TableError && error.code === "unsupported") return undefined;
    throw error;
  });
  if (usual === undefined) return undefined;
  ensureAddressable(usual.location);
  // A renamed or dropped table may still have its files at the default location for this name.
  if ((await usual.storage.list(normalizeLocation(usual.location))).length === 0) return usual;
  const location = `${usual.location.replace(/\/+$/, "")}-${randomUUID().slice(0, 8)}`;
  return catalog.stageTable(table, { ...draft, location });
}

function destinationOf(catalog: Catalog, table: Identifier, staged: StagedTable | undefined): Destination {
  return {
    where: `as ${identifierText(table)}`,
    details: [`Location: ${staged?.location ?? "chosen by the catalog"}.`],
    publish: (document) => catalog.createTable(table, document),
  };
}

export async function planCreateIn(
  catalog: Catalog,
  table: Identifier,
  create: OperationOf<"create-table">,
  work: Work,
): Promise<Plan> {
  const name = identifierText(table);
  if ((create.format ?? "iceberg") !== "iceberg")
    throw unsupported(
      "Lakescope creates only Iceberg tables in a catalog.",
      `Create a ${create.format ?? ""} table in a folder.`,
    );
  if (await catalog.hasTable(table)) {
    if (create.ifNotExists === true) return unchangedPlan(`There is already a table ${name}.`);
    throw invalid(
      `There is already a table ${name}.`,
      create.snapshotOf !== undefined
        ? "Choose another name."
        : "Choose another name, add IF NOT EXISTS, or write CREATE OR REPLACE TABLE.",
    );
  }
  work.signal.throwIfAborted();
  const { source, snapshotOf } = create;
  const location = create.location === undefined ? undefined : locationIn(work.scope ?? {}, create.location);
  async function pendingFor(definition: OperationOf<"create-table">): Promise<PendingTable> {
    const staged = await stageInEmptyFolder(catalog, table, draftOf(definition), location);
    if (staged === undefined)
      throw unsupported(
        "This catalog cannot create a table and its rows in one commit.",
        "Create the table, then insert the rows.",
      );
    return {
      ...staged,
      ...destinationOf(catalog, table, staged),
      root: normalizeLocation(staged.location),
      rival: async () =>
        (await catalog.hasTable(table)) ? (await icebergOperations(catalog, table)).load() : undefined,
    };
  }
  if (snapshotOf !== undefined)
    return (await import("../../iceberg/operations/create/snapshot")).planSnapshot(
      create,
      snapshotOf,
      work,
      pendingFor,
    );
  if (source === undefined) {
    const draft = { ...(await emptyDocument("/", create, work)), location: undefined };
    const staged = await stageInEmptyFolder(catalog, table, draft, location);
    return planFirstVersion(staged?.document ?? draft, destinationOf(catalog, table, staged));
  }

  const { planFromRows } = await import("../../common/import/create-filled");
  const { planFirstRows, withColumnsOf } = await import("../../iceberg/operations/create/create-filled");
  return planFromRows({ ...create, source }, work, async (session, rows) =>
    planFirstRows(await pendingFor(withColumnsOf(create, rows)), session, rows),
  );
}
