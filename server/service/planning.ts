// From an Operation and a route to a Plan: by which engine, and whether it may be applied.
import { inNoCatalog, planOperation, planChange as planTableChange } from "../../format";
import { bytesText } from "../../format/base/display";
import { type Refusal, TableError, asTableError, unsupported } from "../../format/base/errors";
import { identifierAt, planCatalogChange, renamedPath } from "../../format/catalogs/operations/changes";
import type { Operation } from "../../format/model/operation";
import { isCatalogChange, isChange } from "../../format/model/operation-traits";
import type { Plan, Preview } from "../../format/model/plan";
import { planWithNotes, withNotes } from "../../format/model/preview-notes";
import { ForeignFormatError } from "../../format/model/scan";
import type { Table } from "../../format/model/table";
import type { FormatName } from "../../format/model/version";
import type { Work } from "../../format/model/work";
import { TABLE_NAME } from "../../format/sql/dialect";
import { spelledName } from "../../format/sql/tokens";
import { remoteScheme } from "../../format/storage/location";
import { lastingRefusal, lockOf } from "../connections/permission";
import type { Route } from "../connections/routes";
import type { Engine } from "../protocol";
import type { TableService } from "./service";
import { endpointFor, requiredEndpoint, sparkAdvice, sparkTableOf } from "./spark";

export interface PlanOptions {
  /** The table's name in the statement, if there was one. */
  readonly name?: readonly string[];
  readonly engine?: Engine;
  /** Conditions that people query by. A preview of a new layout estimates what they would read. */
  readonly filters?: readonly string[];
}

/** What is to be changed. It has no table when that is yet to be made, or may not open. */
export interface Subject {
  readonly route: Route;
  readonly format: FormatName;
  readonly table?: Table;
  /** Where its files are, or will be, if that is known. */
  readonly root?: string;
}

/** For a table that is not open. Only a SQLite catalog's leave to write depends on it. */
export async function rootIn({ entry, connection }: Route, { kind }: Operation): Promise<string | undefined> {
  if (entry === undefined || connection?.settings.type !== "sql") return undefined;
  if (kind === "repair") return (await entry.warehouse.pointer?.(identifierAt(entry)).read())?.current;
  // Planning says better what is wrong with the name.
  return kind === "create-table"
    ? entry.warehouse.placeFor(identifierAt(entry), {}).then(
        ({ location }) => location,
        () => undefined,
      )
    : undefined;
}

function refuse(refusal: Refusal | undefined): void {
  if (refusal !== undefined) throw new TableError({ code: "read-only", ...refusal });
}

/** An operation that only lists what it would delete needs no leave. */
export function ensureUnlocked(
  { route, format, root }: Subject,
  operation: Operation,
  engine?: Engine,
): void {
  if (isCatalogChange(operation) && route.entry === undefined) throw inNoCatalog(route.location);
  refuse(lastingRefusal(route, format));
  if (!("dryRun" in operation && operation.dryRun === true)) refuse(lockOf(route, { format, root }, engine));
}

/** It also serves the checks of a script, and so adds nothing to the preview. */
export async function planHere(
  { route, table }: Omit<Subject, "format">,
  operation: Operation,
  work: Work,
): Promise<Plan> {
  const { entry, storage, location, address } = route;
  const isFolder = entry === undefined || remoteScheme(address) === undefined;
  if (isCatalogChange(operation)) {
    if (entry === undefined) throw inNoCatalog(location);
    return planCatalogChange({ ...entry, storage }, operation, work);
  }
  if (isChange(operation) && table) return planTableChange(table, operation, work);
  if (operation.kind === "repair" && entry !== undefined) {
    const { planRepairIn } = await import("../../format/catalogs/operations/repair");
    return planRepairIn(entry.warehouse, identifierAt(entry), operation, work);
  }
  if (isFolder) return planOperation(storage, location, operation, work);
  if (operation.kind === "create-table" && (operation.format ?? "iceberg") === "iceberg") {
    const { planCreateIn } = await import("../../format/catalogs/operations/create-table");
    return planWithNotes(work, (noted) =>
      planCreateIn(entry.warehouse, identifierAt(entry), operation, noted),
    );
  }
  throw unsupported(
    `${entry.catalog} is an Iceberg catalog.`,
    "Make a Delta table in a folder, or under an S3 connection.",
  );
}

async function printedForSpark(
  subject: Subject,
  operation: Operation,
  { name = [TABLE_NAME] }: PlanOptions,
  work: Work,
): Promise<Pick<Preview, "sparkSql" | "sparkRefusal">> {
  const { route, format, table } = subject;
  const { entry, connection } = route;
  try {
    const { sparkSql } = await import("../../format/spark/print");
    const catalog = entry && (connection?.live.spark?.catalog ?? entry.catalog);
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
    return { sparkSql: sql.replace(/^CALL (?=system\.)/gm, () => `CALL ${spelledName(catalog)}.`) };
  } catch (error) {
    // The plan is sound whether or not Spark can be told of it.
    const { message, remedy } = asTableError(error);
    return { sparkRefusal: `${message} ${remedy}` };
  }
}

function routeNotes({ route, table }: Subject, { bytesRead = 0 }: Preview): string[] {
  const { entry, connection, address } = route;
  const isRemote = table !== undefined && remoteScheme(table.root) !== undefined;
  return [
    ...(isRemote && bytesRead > 0 ? [`Downloads up to ${bytesText(bytesRead)} to this machine.`] : []),
    ...(entry !== undefined && remoteScheme(address) === undefined
      ? [`Commits as ${entry.path.join(".")}, through the catalog of ${connection?.file ?? entry.catalog}.`]
      : []),
  ];
}

/** A locked connection still gets its preview. Applying asks the settings again. */
export async function planChange(
  service: TableService,
  given: string,
  operation: Operation,
  work: Work,
  options: PlanOptions,
): Promise<Plan> {
  const subject = await service.subjectOf(given, operation);
  const { route, format, table } = subject;
  const { engine } = options;
  refuse(lastingRefusal(route, format));
  const planLocally = (): Promise<Plan> => planHere(subject, operation, work);

  let plan: Plan;
  if (engine === "spark") {
    const endpoint = requiredEndpoint(service, route);
    if (table === undefined)
      throw unsupported("Spark runs only changes to a table that exists.", "Run this one without Spark.");
    const { planOnSpark } = await import("../../format/spark/engine");
    plan = await planOnSpark(endpoint, sparkTableOf(route, table), operation, planLocally, work);
    plan = { ...plan, preview: { ...plan.preview, engine } };
  } else {
    plan = await planLocally().catch((cause: unknown) => {
      if (!(cause instanceof ForeignFormatError)) throw cause;
      throw new TableError({ code: cause.code, message: cause.message, remedy: cause.remedy, isLimit: true });
    });
    const forSpark = await printedForSpark(subject, operation, options, work);
    const suitsSpark = forSpark.sparkSql !== undefined && table !== undefined && plan.preview.changesTable;
    const canRunOnSpark = suitsSpark && endpointFor(service, route) !== undefined;
    const warnings = suitsSpark ? await sparkAdvice(service, plan.preview, canRunOnSpark) : [];
    plan = withNotes(plan, { details: routeNotes(subject, plan.preview), warnings });
    plan = { ...plan, preview: { ...plan.preview, ...forSpark, ...(canRunOnSpark && { canRunOnSpark }) } };
  }
  if (table !== undefined && options.filters?.length && plan.preview.changesTable) {
    const { estimateLines } = await import("../../format/features/what-if/preview");
    const estimated = plan;
    const notes = await estimateLines(table, operation, options.filters, work).catch(
      async (error: unknown) => {
        await estimated[Symbol.asyncDispose]();
        throw error;
      },
    );
    plan = withNotes(plan, notes);
  }
  if (route.connection === undefined) return plan;

  const planned = plan;
  return {
    ...planned,
    async apply(applying) {
      const now = await service.route(route.address);
      if (now.connection?.live !== route.connection?.live)
        return { kind: "stale", reason: "The connection's settings have changed since the preview." };
      ensureUnlocked({ ...subject, route: now }, operation, engine);
      return planned.apply(applying);
    },
  };
}
