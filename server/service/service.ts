// Everything that can be done with tables. The editor reaches it through the table process; the command line calls it.
// Whatever needs the engine imports it on first use, because browsing and linting must not pay for loading DuckDB.
import { agoText, instantText } from "../../format/base/display";
import { unsupported } from "../../format/base/errors";
import { renamedPath } from "../../format/catalogs/operations/changes";
import type { Depth } from "../../format/common/lint/table-rule";
import { sectionOf } from "../../format/features/files/open";
import type { Operation } from "../../format/model/operation";
import { CHANGE_KINDS } from "../../format/model/operation-traits";
import type { PageRequest } from "../../format/model/outline";
import type { Plan } from "../../format/model/plan";
import type { ResultSet } from "../../format/model/result";
import { ForeignFormatError } from "../../format/model/scan";
import type { Scope, Work } from "../../format/model/work";
import type { Storage } from "../../format/storage/storage";
import type { Connections } from "../connections/connections";
import { refusalOn } from "../connections/permission";
import * as protocol from "../protocol";
import { tableName } from "../../format/tables/discovery";
import { TableOpener } from "./opener";
import { type PlanOptions, type Target, ensureWritable, planTarget, resolveTarget } from "./planning";
import { PlanStore } from "./plans";
import type { NamingScope } from "./scope";
import { sortedColumns } from "./sorted-columns";
import { endpointFor, requiredEndpoint, sparkTableOf } from "./spark";
import { withSparkOffer } from "./spark-offer";

type QueryResult = ResultSet & { truncated: boolean };

export class TableService extends TableOpener {
  constructor(
    storage: Storage,
    connections?: Connections,
    readonly plans = new PlanStore(),
  ) {
    super(storage, connections);
  }

  async describe(given: string): Promise<protocol.TableSummary> {
    const route = await this.route(given);
    const table = await this.openAt(route);
    const { id, format, revision, description, facts, commitFolder } = table;
    const hasSpark = endpointFor(this, route) !== undefined;
    const refusals = Object.fromEntries(
      CHANGE_KINDS.map((kind) => [kind, refusalOn(route, table, kind, hasSpark)]).filter(
        ([, refusal]) => refusal,
      ),
    ) as protocol.TableSummary["refusals"];
    const path = protocol.pathOfAddress(route.address);
    const location = path === undefined ? table.location : route.address;
    const name = path === undefined ? tableName(table.location) : path.join(".");
    return { location, name, id, format, revision, description, facts, commitFolder, refusals, hasSpark };
  }

  async versions(given: string, page: PageRequest, signal: AbortSignal): Promise<protocol.VersionsPage> {
    const table = await this.open(given);
    const { items, total } = await table.versions(page, signal);
    const timed = items.map((item) => ({
      ...item,
      when: instantText(item.timestampMs),
      ago: agoText(item.timestampMs),
    }));
    return { items: timed, total, refs: table.refs() };
  }

  async lint(given: string, depth: Depth, work: Work): Promise<protocol.TableFindings> {
    return (await import("./lint")).lintRoute(await this.route(given), depth, work);
  }

  async health(given: string, work: Work): Promise<protocol.Health> {
    return (await import("../../format/features/health/health")).healthOf(await this.open(given), work);
  }

  async storageUsage(given: string, work: Work): Promise<protocol.StorageUsage> {
    const { storageUsageOf } = await import("../../format/features/health/storage-usage");
    return storageUsageOf(await this.open(given), work);
  }

  async describeFile(given: string): Promise<protocol.FileSummary> {
    const { location, kind, revision, description, sections } = await this.openFile(given);
    const headings = sections.map(({ name, title, noun, note }) => ({ name, title, noun, note }));
    return { location, kind, revision, description, sections: headings };
  }

  async fileRows(params: protocol.FileRowsParams, signal: AbortSignal): Promise<protocol.RowsPage> {
    const file = await this.openFile(params.location);
    return { ...(await sectionOf(file, params.section).page(params, signal)), revision: file.revision };
  }

  async fileCount(
    { location, section, filter, dialect }: protocol.FileQuery,
    signal: AbortSignal,
  ): Promise<{ rows: number }> {
    return {
      rows: await sectionOf(await this.openFile(location), section).count(filter, signal, { dialect }),
    };
  }

  async rows(asked: protocol.RowsParams, signal: AbortSignal): Promise<protocol.RowsPage> {
    const table = await this.openForPage(asked);
    const state = await table.stateAt(asked.at, signal);
    const columnIds = state.fields.map((field) => table.columnId({ field, ancestors: [] }));
    const params = { ...asked, sort: sortedColumns(asked.sort, state.fields, columnIds) };
    const { readPage } = await import("../../format/engine");
    const page = await readPage(state, params, signal).catch(async (cause: unknown) => {
      if (!(cause instanceof ForeignFormatError)) throw cause;
      const { pageOnSpark } = await import("./spark-rows");
      return pageOnSpark({ opener: this, table, state, cause, signal }, params);
    });
    return { ...page, revision: table.revision, versionId: state.versionId, columnIds, sort: params.sort };
  }

  async rowCount(query: protocol.RowsQuery, signal: AbortSignal): Promise<protocol.RowCount> {
    const table = await this.openForPage(query);
    const state = await table.stateAt(query.at, signal);
    const { countRows } = await import("../../format/engine");
    const count = await countRows(state, query.filter, signal, { dialect: query.dialect }).catch(
      async (cause: unknown) => {
        if (!(cause instanceof ForeignFormatError)) throw cause;
        const { countOnSpark } = await import("./spark-rows");
        const rows = await countOnSpark({ opener: this, table, state, cause, signal }, query);
        return { rows, filesRead: state.fileCount ?? 0 };
      },
    );
    return { ...count, filesTotal: state.fileCount };
  }

  /** `given` is the table that the query calls `t`, unless the scope has one. */
  async query(
    given: string | undefined,
    query: string,
    signal: AbortSignal,
    limit?: number,
    scope?: Scope,
  ): Promise<QueryResult> {
    const table = given === undefined ? undefined : await this.open(given);
    const { runQuery } = await import("../../format/engine");
    return runQuery(table, query, signal, limit, scope).catch((cause: unknown) => {
      if (!(cause instanceof ForeignFormatError)) throw cause;
      throw unsupported(
        cause.message,
        "Give the table a Spark Connect endpoint, if it has none, and run the query with --engine spark or Run on Spark.",
      );
    });
  }

  /** `query` is in Spark SQL. It goes to the Spark endpoint of the scope's table, or else of the scope's catalog. */
  async queryOnSpark(
    { table: given, catalog, timeZone }: NamingScope,
    query: string,
    work: Work,
    limit?: number,
  ): Promise<QueryResult> {
    const via = given ?? (catalog === undefined ? undefined : protocol.addressOf([catalog]));
    const route = via === undefined ? undefined : await this.route(via);
    const endpoint = requiredEndpoint(this, route);
    const target = route && given !== undefined ? sparkTableOf(route, await this.openAt(route)) : undefined;
    return (await import("../../format/spark")).querySpark(
      endpoint,
      target,
      query,
      { ...work, scope: { timeZone } },
      limit,
    );
  }

  /** Throws if the table's connection or location does not allow the operation. */
  async ensureWritable(given: string, operation: Operation): Promise<void> {
    ensureWritable(await resolveTarget(this, given, operation), operation);
  }

  /** The caller must dispose of the plan. */
  async plan(given: string, operation: Operation, work: Work, options: PlanOptions = {}): Promise<Plan> {
    return planTarget(this, await resolveTarget(this, given, operation), operation, work, options);
  }

  /** Plans a change into `plans`. Unless it is a dry run, one that could not be applied is refused before planning. */
  async preview(
    target: Target,
    operation: Operation,
    work: Work,
    options: PlanOptions,
  ): Promise<protocol.PlannedChange> {
    if (options.dryRun !== true) ensureWritable(target, operation, options.engine);
    const plan = await planTarget(this, target, operation, work, options).catch(async (error: unknown) => {
      throw options.engine === "spark" ? error : await withSparkOffer(this, target, operation, work, error);
    });
    const planned = await this.plans.keep(plan);
    const { entry } = target.route;
    if (operation.kind !== "rename-table" || entry === undefined) return planned;
    return {
      ...planned,
      renamedTo: protocol.addressOf([entry.catalogName, ...renamedPath(entry, operation.to)]),
    };
  }
}
