// Everything that can be done with tables. The editor reaches it through the worker; the command line calls it.
import { getHeapStatistics } from "node:v8";
import { LRUCache } from "lru-cache";
import { agoText, instantText } from "../../format/base/display";
import { unsupported } from "../../format/base/errors";
import { identifierAt } from "../../format/catalogs/operations/changes";
import type { Depth } from "../../format/common/lint/table-rule";
import { type DataFile, openDataFile, sectionOf } from "../../format/features/files/open";
import { openThrough } from "../../format/iceberg/table";
import type { Operation } from "../../format/model/operation";
import { CHANGE_KINDS, isChange } from "../../format/model/operation-traits";
import type { PageRequest } from "../../format/model/outline";
import type { Plan, ResultSet } from "../../format/model/plan";
import { ForeignFormatError } from "../../format/model/scan";
import type { Table } from "../../format/model/table";
import type { Scope, Work } from "../../format/model/work";
import { remoteScheme } from "../../format/storage/location";
import type { Storage } from "../../format/storage/storage";
import { locateTable, openTable } from "../../format/tables/formats";
import type { Connections } from "../connections/connections";
import { dottedName } from "../connections/listing";
import type { Live } from "../connections/live";
import { refusalOn } from "../connections/permission";
import { type Route, folderRoute, routeTo } from "../connections/routes";
import {
  type Engine,
  type FileQuery,
  type FileRowsParams,
  type FileSummary,
  type Health,
  type Ledger,
  type RowCount,
  type RowsPage,
  type RowsParams,
  type RowsQuery,
  type TableFindings,
  type TableSummary,
  type VersionsPage,
  addressOf,
  pathOfAddress,
} from "../protocol";
import { tableName } from "./discovery";
import { type PlanOptions, type Subject, ensureUnlocked, planChange, rootIn } from "./planning";
import type { NamingScope } from "./scope";
import { endpointFor, requiredEndpoint, sparkTableOf } from "./spark";

const TABLES_KEPT = 32;
const FILES_KEPT = 8;

/** One table can take a gigabyte, so past this much memory only the last few are kept. */
const CROWDED_BYTES = 512 * 1024 ** 2;
const KEPT_WHEN_CROWDED = 2;

function isCrowded(): boolean {
  const { used_heap_size: heap, external_memory: buffers } = getHeapStatistics();
  return heap + buffers > CROWDED_BYTES;
}

export class TableService {
  readonly #opened = new LRUCache<string, { table: Table; live?: Live }>({ max: TABLES_KEPT });
  readonly #files = new LRUCache<string, DataFile>({ max: FILES_KEPT });

  /** Without connections, it knows only what `storage` reaches. */
  constructor(
    readonly storage: Storage,
    readonly connections?: Connections,
  ) {}

  async route(given: string): Promise<Route> {
    return this.connections === undefined
      ? folderRoute(this.storage, given)
      : routeTo(this.connections, given);
  }

  /** The table as it stands now. Its metadata is parsed again only if it has changed. */
  async open(given: string): Promise<Table> {
    return this.openAt(await this.route(given));
  }

  async openAt({ address, location, storage, entry, connection }: Route): Promise<Table> {
    const known = this.#opened.get(address);
    // A table keeps the storage that it was opened with, credentials and all.
    const previous = known?.live === connection?.live ? known?.table : undefined;
    const table =
      entry === undefined
        ? await openTable(storage, location, previous)
        : await openThrough(entry.warehouse.table(identifierAt(entry)), location, previous);
    this.#opened.set(address, { table, live: connection?.live });
    if (table !== previous && isCrowded()) while (this.#opened.size > KEPT_WHEN_CROWDED) this.#opened.pop();
    return table;
  }

  async describe(given: string): Promise<TableSummary> {
    const route = await this.route(given);
    const table = await this.openAt(route);
    const { format, revision, description, commitFolder } = table;
    const hasSpark = endpointFor(this, route) !== undefined;
    const refusals = Object.fromEntries(
      CHANGE_KINDS.map((kind) => [kind, refusalOn(route, table, kind, hasSpark)]).filter(
        ([, refusal]) => refusal,
      ),
    ) as TableSummary["refusals"];
    const path = pathOfAddress(route.address);
    return {
      location: path === undefined ? table.location : route.address,
      name: path === undefined ? tableName(table.location) : dottedName(path),
      format,
      revision,
      description,
      facts: table.facts,
      commitFolder,
      refusals,
      hasSpark,
    };
  }

  async versions(given: string, page: PageRequest, signal: AbortSignal): Promise<VersionsPage> {
    const table = await this.open(given);
    const { items, total } = await table.versions(page, signal);
    const timed = items.map((item) => ({
      ...item,
      when: instantText(item.timestampMs),
      ago: agoText(item.timestampMs),
    }));
    return { items: timed, total, refs: table.refs() };
  }

  async lint(given: string, depth: Depth, work: Work): Promise<TableFindings> {
    return (await import("./lint")).lintRoute(await this.route(given), depth, work);
  }

  async health(given: string, work: Work): Promise<Health> {
    return (await import("../../format/features/health/health")).healthOf(await this.open(given), work);
  }

  async ledger(given: string, work: Work): Promise<Ledger> {
    const table = await this.open(given);
    return (await import("../../format/features/health/ledger")).ledgerOf(table.storage, table, work);
  }

  /** One file as it stands now, outside any table. */
  async openFile(given: string): Promise<DataFile> {
    const isRemote = remoteScheme(given) !== undefined;
    const { storage, location } = isRemote ? await this.route(given) : folderRoute(this.storage, given);
    const file = await openDataFile(storage, location, this.#files.get(location));
    this.#files.set(location, file);
    if (isCrowded()) while (this.#files.size > KEPT_WHEN_CROWDED) this.#files.pop();
    return file;
  }

  async describeFile(given: string): Promise<FileSummary> {
    const { location, kind, revision, description, sections } = await this.openFile(given);
    const headings = sections.map(({ name, title, noun, note }) => ({ name, title, noun, note }));
    return { location, kind, revision, description, sections: headings };
  }

  async fileRows(params: FileRowsParams, signal: AbortSignal): Promise<RowsPage> {
    const file = await this.openFile(params.location);
    return { ...(await sectionOf(file, params.section).page(params, signal)), revision: file.revision };
  }

  async fileCount({ location, section, filter }: FileQuery, signal: AbortSignal): Promise<{ rows: number }> {
    return { rows: await sectionOf(await this.openFile(location), section).count(filter, signal) };
  }

  // The engine is imported where it is needed, because browsing and linting must not pay for loading it.

  async rows(params: RowsParams, signal: AbortSignal): Promise<RowsPage> {
    const table = await this.open(params.table);
    const state = await table.stateAt(params.at, signal);
    const { readPage } = await import("../../format/engine");
    const page = await readPage(state, params, signal).catch(async (cause: unknown) => {
      if (!(cause instanceof ForeignFormatError)) throw cause;
      return (await import("./spark-rows")).pageOnSpark(
        { service: this, table, state, cause, signal },
        params,
      );
    });
    return { ...page, revision: table.revision, versionId: state.versionId };
  }

  async rowCount(query: RowsQuery, signal: AbortSignal): Promise<RowCount> {
    const table = await this.open(query.table);
    const state = await table.stateAt(query.at, signal);
    const { countRows } = await import("../../format/engine");
    const count = await countRows(state, query.filter, signal).catch(async (cause: unknown) => {
      if (!(cause instanceof ForeignFormatError)) throw cause;
      const read = { service: this, table, state, cause, signal };
      return {
        rows: await (await import("./spark-rows")).countOnSpark(read, query),
        filesRead: state.fileCount ?? 0,
      };
    });
    return { ...count, filesTotal: state.fileCount };
  }

  /** `given` is the table that the query calls `t`, unless the scope has one. */
  async query(
    given: string | undefined,
    query: string,
    signal: AbortSignal,
    limit?: number,
    scope?: Scope,
  ): Promise<ResultSet & { truncated: boolean }> {
    const table = given === undefined ? undefined : await this.open(given);
    const { runQuery } = await import("../../format/engine");
    return runQuery(table, query, signal, limit, scope).catch((cause: unknown) => {
      if (!(cause instanceof ForeignFormatError)) throw cause;
      throw unsupported(
        cause.message,
        "Run the query on Spark: with --engine spark, or with Run on Spark in the editor.",
      );
    });
  }

  /** `query` is in Spark SQL. It runs on the Spark of the scope's table, or else of its catalog. */
  async queryOnSpark(
    { table: given, catalog }: NamingScope,
    query: string,
    work: Work,
    limit?: number,
  ): Promise<ResultSet & { truncated: boolean }> {
    const via = given ?? (catalog === undefined ? undefined : addressOf([catalog]));
    const route = via === undefined ? undefined : await this.route(via);
    const endpoint = requiredEndpoint(this, route);
    const target = route && given !== undefined ? sparkTableOf(route, await this.openAt(route)) : undefined;
    return (await import("../../format/spark/engine")).querySpark(endpoint, target, query, work, limit);
  }

  /** What an operation is to change, with the format that it then has. The table need not exist yet, or open. */
  async subjectOf(given: string, operation: Operation): Promise<Subject> {
    const route = await this.route(given);
    if (isChange(operation)) {
      const table = await this.openAt(route);
      return { route, table, format: table.format, root: table.root };
    }
    const root = await rootIn(route, operation);
    if (operation.kind === "convert-to-delta") return { route, format: "delta" };
    if (operation.kind === "create-table")
      return { route, format: operation.format === "delta" ? "delta" : "iceberg", root };
    const { storage, location, entry } = route;
    if (operation.kind !== "repair" || entry !== undefined) return { route, format: "iceberg", root };
    return { route, format: (await locateTable(storage, location)).format.name };
  }

  /** Refuses what could not be applied, before anything is spent on planning it. */
  async ensureWritable(given: string, operation: Operation, engine?: Engine): Promise<void> {
    if (this.connections !== undefined)
      ensureUnlocked(await this.subjectOf(given, operation), operation, engine);
  }

  plan(given: string, operation: Operation, work: Work, options: PlanOptions = {}): Promise<Plan> {
    return planChange(this, given, operation, work, options);
  }
}
