// From an Operation to its Plan, for the local engine or for Spark, and the checks that it may be applied.
import { inNoCatalog, operationOn, planChange, planOperation } from "../../format";
import { bytesText } from "../../format/base/display";
import { TableError, asTableError, throwIfRefused, unsupported } from "../../format/base/errors";
import { identifierAt, planCatalogChange, renamedPath } from "../../format/catalogs/operations/changes";
import { sourceTableOf } from "../../format/common/create/source-table";
import { formatOfFolder } from "../../format/common/table-folder";
import type { Operation } from "../../format/model/operation";
import { isCatalogChange, isChange } from "../../format/model/operation-traits";
import { type Plan, unchangedPlan } from "../../format/model/plan";
import type { Preview } from "../../format/model/preview";
import { planWithNotes, withNotes } from "../../format/model/preview-notes";
import { ForeignFormatError } from "../../format/model/scan";
import type { Table } from "../../format/model/table";
import type { FormatName } from "../../format/model/version";
import type { Work } from "../../format/model/work";
import { TABLE_NAME } from "../../format/sql/table-names";
import { quoteIfNeeded } from "../../format/sql/tokens";
import { normalizeLocation, remoteScheme } from "../../format/storage/location";
import { FORMATS, locateTable } from "../../format/tables/formats";
import { factsOf } from "../connections/definition";
import { connectionRefusal, permanentRefusal } from "../connections/permission";
import type { Route } from "../connections/routes";
import type { Engine, PlanParams } from "../protocol";
import { ensurePlaceAllowed } from "./places";
import type { TableOpener } from "./opener";
import { endpointFor, requiredEndpoint, sparkAdvice, sparkTableOf } from "./spark";

export interface PlanOptions extends PlanParams {
  /** The table's name in the statement, if there was one. */
  readonly name?: readonly string[];
  /** For EXPLAIN. Unlike a change in a dry run, later statements do not see it. */
  readonly isHypothetical?: boolean;
  /** Whether the change is applied with no preview shown, so that a costly estimate would be wasted. */
  readonly isUnseen?: boolean;
  /** Why the operation by itself would mean something else in Spark. */
  readonly notForSpark?: TableError;
}

/** What an operation is planned against. */
export interface Target {
  readonly route: Route;
  /** The format that it has once the operation is done. */
  readonly format: FormatName;
  /** Absent when the table does not exist yet, or may be too damaged to open. */
  readonly table?: Table;
  /** Where its files are, or will be, if that is known. */
  readonly root?: string;
}

/** The root of a table that is not open. Only a local catalog needs it, to tell whether it is writable by default. */
async function rootIn({ entry, connection }: Route, operation: Operation): Promise<string | undefined> {
  const { kind } = operation;
  if (entry === undefined || connection === undefined || !factsOf(connection).isLocal) return undefined;
  if (kind === "repair") return (await entry.catalog.pointer?.(identifierAt(entry)).read())?.current;
  if (kind !== "create-table") return undefined;
  if (operation.location !== undefined) return normalizeLocation(operation.location);
  // If the name is not valid, planning gives the better error.
  return (await entry.catalog.stageTable(identifierAt(entry), {}).catch(() => undefined))?.location;
}

export async function resolveTarget(
  opener: TableOpener,
  given: string,
  operation: Operation,
): Promise<Target> {
  const route = await opener.route(given);
  const mayReplace = operation.kind === "create-table" && operation.orReplace === true;
  if (isChange(operation) || (mayReplace && (await opener.hasTable(route)))) {
    const table = await opener.openAt(route);
    return { route, table, format: table.format, root: table.root };
  }
  if (
    operation.kind === "convert-to-delta" ||
    (operation.kind === "create-table" && operation.format === "delta")
  )
    return { route, format: "delta" };
  if (operation.kind === "repair" && route.entry === undefined)
    return { route, format: (await locateTable(route.storage, route.location)).format.name };
  return { route, format: "iceberg", root: await rootIn(route, operation) };
}

/** True for a clean-up with its own dry-run option, such as `VACUUM t DRY RUN`. It needs no permission to write. */
export function onlyListsFiles(operation: Operation): boolean {
  return "dryRun" in operation && operation.dryRun === true;
}

/** Spark's scripts often start so. A folder's table cannot be dropped, but one that is absent need not be. */
function dropsIfExists(operation: Operation): boolean {
  return operation.kind === "drop-table" && operation.ifExists === true;
}

export function ensureWritable({ route, format, root }: Target, operation: Operation, engine?: Engine): void {
  if (isCatalogChange(operation) && route.entry === undefined && !dropsIfExists(operation))
    throw inNoCatalog(route.location);
  throwIfRefused(permanentRefusal(route, format));
  if (!onlyListsFiles(operation)) throwIfRefused(connectionRefusal(route, { format, root }, engine));
}

/** The bare plan, without Spark SQL or advice. Checking a script as it is typed needs no more. */
export async function planLocally(
  { route, table }: Omit<Target, "format">,
  operation: Operation,
  work: Work,
): Promise<Plan> {
  const { entry, storage, location, address } = route;
  const change = table && operationOn(table, operation);
  if (table && change && isChange(change)) return planChange(table, change, work);
  if (entry === undefined && dropsIfExists(operation) && !(await formatOfFolder(storage, location, FORMATS)))
    return unchangedPlan(`There is no table in ${location}.`);
  if (entry === undefined) return planOperation(storage, location, operation, work);
  if (isCatalogChange(operation)) return planCatalogChange(entry, storage, operation, work);
  if (operation.kind === "repair") {
    const { planRepairIn } = await import("../../format/catalogs/operations/repair");
    return planRepairIn(entry.catalog, identifierAt(entry), operation, work);
  }
  // The table was named by its local folder, which a catalog happens to hold.
  if (remoteScheme(address) === undefined) return planOperation(storage, location, operation, work);
  if (operation.kind === "create-table" && (operation.format ?? "iceberg") === "iceberg") {
    const { planCreateIn } = await import("../../format/catalogs/operations/create-table");
    return planWithNotes(work, (noted) => planCreateIn(entry.catalog, identifierAt(entry), operation, noted));
  }
  throw unsupported(
    `${entry.catalogName} is a catalog, in which Lakescope creates only Iceberg tables.`,
    "Make a Delta table in a folder, or under a connection to a bucket.",
  );
}

/** The local plan, with all that its preview shows. */
async function planToPreview(
  target: Target,
  operation: Operation,
  work: Work,
  { isUnseen }: PlanOptions,
): Promise<Plan> {
  const { withFullPreview } = await import("../../format/features/preview");
  const { storage, location } = target.route;
  const subject = { storage, location, table: target.table };
  const planning = { ...work, scope: { ...work.scope, isUnseen } };
  return withFullPreview(planLocally(target, operation, planning), operation, subject, planning);
}

async function printedForSpark(
  { route, format, table }: Target,
  operation: Operation,
  name: readonly string[],
  work: Work,
): Promise<Pick<Preview, "sparkSql" | "sparkRefusal">> {
  const { entry, connection } = route;
  try {
    const { sparkSql } = await import("../../format/spark/print/operations");
    const catalog = entry && (connection?.clients.spark?.catalog ?? entry.catalogName);
    const target = {
      format,
      table,
      location: table?.location ?? route.location,
      name: entry && catalog !== undefined ? [catalog, ...entry.path] : name,
    };
    const printed =
      entry && operation.kind === "rename-table"
        ? { ...operation, to: renamedPath(entry, operation.to) }
        : operation;
    const sql = await sparkSql(printed, target, work);
    if (catalog === undefined) return { sparkSql: sql };
    // A procedure reaches only the tables of the catalog that it is called in.
    return { sparkSql: sql.replace(/^CALL (?=system\.)/gm, () => `CALL ${quoteIfNeeded(catalog)}.`) };
  } catch (error) {
    // The plan is valid even if the change cannot be written as Spark SQL.
    const { message, remedy } = asTableError(error);
    return { sparkRefusal: `${message} ${remedy}` };
  }
}

function routeNotes({ route, table }: Target, { bytesRead = 0 }: Preview): string[] {
  const { entry, connection, address } = route;
  const isRemote = table !== undefined && remoteScheme(table.root) !== undefined;
  return [
    ...(isRemote && bytesRead > 0 ? [`Downloads up to ${bytesText(bytesRead)} to this machine.`] : []),
    ...(entry !== undefined && remoteScheme(address) === undefined
      ? [
          `Commits as ${entry.path.join(".")}, through the catalog of ${connection?.file ?? entry.catalogName}.`,
        ]
      : []),
  ];
}

/** The local plan, with its Spark SQL and the advice on whether to run it there. */
async function planWithAdvice(
  opener: TableOpener,
  target: Target,
  operation: Operation,
  work: Work,
  options: PlanOptions,
): Promise<Plan> {
  const { name = [TABLE_NAME], notForSpark } = options;
  const plan = await planToPreview(target, operation, work, options).catch((cause: unknown) => {
    if (!(cause instanceof ForeignFormatError)) throw cause;
    throw new TableError({ code: cause.code, message: cause.message, remedy: cause.remedy, isLimit: true });
  });
  const forSpark =
    notForSpark === undefined
      ? await printedForSpark(target, operation, name, work)
      : { sparkRefusal: notForSpark.message };
  const suitsSpark =
    forSpark.sparkSql !== undefined && target.table !== undefined && plan.preview.changesTable;
  const canRunOnSpark = suitsSpark && endpointFor(opener, target.route) !== undefined;
  const warnings = suitsSpark ? await sparkAdvice(opener, plan.preview, canRunOnSpark) : [];
  const preview = { ...plan.preview, ...forSpark, ...(canRunOnSpark && { canRunOnSpark }) };
  return withNotes({ ...plan, preview }, { details: routeNotes(target, preview), warnings });
}

async function planForSpark(
  opener: TableOpener,
  target: Target,
  operation: Operation,
  work: Work,
  options: PlanOptions,
): Promise<Plan> {
  const { route, table } = target;
  const endpoint = requiredEndpoint(opener, route);
  if (table === undefined)
    throw unsupported("Spark runs only changes to a table that exists.", "Run this one without Spark.");
  const { planOnSpark } = await import("../../format/spark");
  const estimate = (): Promise<Plan> => planToPreview(target, operation, work, options);
  const plan = await planOnSpark(endpoint, sparkTableOf(route, table), operation, estimate, work);
  return { ...plan, preview: { ...plan.preview, engine: "spark" } };
}

/** Without USING, a table that is made LIKE another has its format, which decides who may write it. */
async function settled(target: Target, operation: Operation, work: Work): Promise<[Target, Operation]> {
  if (target.table !== undefined) return [target, operationOn(target.table, operation)];
  if (operation.kind !== "create-table" || operation.format !== undefined) return [target, operation];
  const format = (await sourceTableOf(operation, work))?.format;
  return format === undefined
    ? [target, operation]
    : [
        { ...target, format },
        { ...operation, format },
      ];
}

/** A read-only connection still gets a preview. Applying the plan checks the connection's settings again. */
export async function planTarget(
  opener: TableOpener,
  resolved: Target,
  given: Operation,
  work: Work,
  options: PlanOptions,
): Promise<Plan> {
  const { engine, filters = [] } = options;
  const [target, operation] = await settled(resolved, given, work);
  const { route, format, table } = target;
  throwIfRefused(permanentRefusal(route, format));
  await ensurePlaceAllowed(opener, route, operation);
  let plan = await (engine === "spark"
    ? planForSpark(opener, target, operation, work, options)
    : planWithAdvice(opener, target, operation, work, options));
  if (table !== undefined && filters.length > 0 && plan.preview.changesTable) {
    try {
      const { estimateLines } = await import("../../format/features/what-if/preview");
      plan = withNotes(plan, await estimateLines(table, operation, filters, work));
    } catch (error) {
      await plan[Symbol.asyncDispose]();
      throw error;
    }
  }
  if (route.connection === undefined) return plan;
  return {
    ...plan,
    async apply(applying) {
      const now = await opener.route(route.address);
      if (now.connection?.clients !== route.connection?.clients)
        return { kind: "stale", reason: "The connection's settings have changed since the preview." };
      ensureWritable({ ...target, route: now }, operation, engine);
      await ensurePlaceAllowed(opener, now, operation);
      return plan.apply(applying);
    },
  };
}
