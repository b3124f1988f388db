// Everything that can be done with tables. The editor reaches it through the worker; the command line calls it.
import { RecentMap } from "../../format/collections";
import { agoText, instantText } from "../../format/display";
import { asTableError } from "../../format/errors";
import { type DataFile, openDataFile, sectionOf } from "../../format/files/open";
import type { Operation } from "../../format/operation";
import type { PageRequest } from "../../format/outline";
import type { Plan, Preview, ResultSet, Scope, Work } from "../../format/plan";
import { TABLE_NAME } from "../../format/sql/dialect";
import { absoluteLocation } from "../../format/storage/location";
import type { Storage } from "../../format/storage/storage";
import { CHANGE_KINDS, type FormatName, type Table } from "../../format/table";
import type { Depth } from "../../format/table-rule";
import { locateTable, openTable, planOperation } from "../../format/tables";
import type {
  FileQuery,
  FileRowsParams,
  FileSummary,
  Health,
  Ledger,
  RowCount,
  RowsPage,
  RowsParams,
  RowsQuery,
  TableFindings,
  TableSummary,
  VersionsPage,
} from "../protocol";
import { tableName } from "./discovery";

const TABLES_KEPT = 32;
const FILES_KEPT = 8;

export class TableService {
  readonly #opened = new RecentMap<string, Table>(TABLES_KEPT);
  readonly #files = new RecentMap<string, DataFile>(FILES_KEPT);

  constructor(readonly storage: Storage) {}

  /** The table as it stands now. Its metadata is parsed again only if it has changed. */
  async open(given: string): Promise<Table> {
    const location = absoluteLocation(given);
    const table = await openTable(this.storage, location, this.#opened.get(location));
    this.#opened.set(location, table);
    return table;
  }

  async describe(given: string): Promise<TableSummary> {
    const table = await this.open(given);
    const { location, format, revision, description, facts, commitFolder } = table;
    const refusals = Object.fromEntries(
      CHANGE_KINDS.map((kind) => [kind, table.refusal(kind)]).filter(([, refusal]) => refusal),
    ) as TableSummary["refusals"];
    return {
      location,
      name: tableName(location),
      format,
      revision,
      description,
      facts,
      commitFolder,
      refusals,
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
    const { format, root } = await locateTable(this.storage, absoluteLocation(given));
    const { lintTable } = await import("./lint");
    const findings = await lintTable(this.storage, format.name, root, depth, work);
    return { root, format: format.name, findings };
  }

  async health(given: string, work: Work): Promise<Health> {
    return (await import("../../format/analysis/health")).healthOf(await this.open(given), work);
  }

  async ledger(given: string, work: Work): Promise<Ledger> {
    return (await import("../../format/analysis/ledger")).ledgerOf(
      this.storage,
      await this.open(given),
      work,
    );
  }

  /** One file as it stands now, outside any table. */
  async openFile(given: string): Promise<DataFile> {
    const location = absoluteLocation(given);
    const file = await openDataFile(this.storage, location, this.#files.get(location));
    this.#files.set(location, file);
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
    const { readPage } = await import("../../format/engine/paging");
    return {
      ...(await readPage(state, params, signal)),
      revision: table.revision,
      versionId: state.versionId,
    };
  }

  async rowCount({ table, at, filter }: RowsQuery, signal: AbortSignal): Promise<RowCount> {
    const state = await (await this.open(table)).stateAt(at, signal);
    const { countRows } = await import("../../format/engine/paging");
    return { ...(await countRows(state, filter, signal)), filesTotal: state.fileCount };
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
    const { runQuery } = await import("../../format/engine/query");
    return runQuery(table, query, signal, limit, scope);
  }

  /** The format that a table has once an operation is done. The table need not exist yet, or open. */
  async formatAfter(given: string, operation: Operation): Promise<FormatName> {
    if (operation.kind === "convert-to-delta") return "delta";
    if (operation.kind === "create-table") return operation.format === "delta" ? "delta" : "iceberg";
    const location = absoluteLocation(given);
    if ((await this.storage.stat(location)) !== undefined) return "iceberg";
    return (await locateTable(this.storage, location)).format.name;
  }

  /** `name` is the table's in the statement, if there was one. */
  async plan(given: string, operation: Operation, work: Work, name?: readonly string[]): Promise<Plan> {
    const location = absoluteLocation(given);
    const plan = await planOperation(this.storage, location, operation, work, this.#opened.get(location));
    let forSpark: Pick<Preview, "sparkSql" | "sparkRefusal">;
    try {
      const { sparkSql } = await import("../../format/spark/print");
      const isOpenable = !["create-table", "convert-to-delta", "repair"].includes(operation.kind);
      const table = isOpenable ? await this.open(location) : undefined;
      const format = table?.format ?? (await this.formatAfter(location, operation));
      const target = { format, location: table?.location ?? location, name: name ?? [TABLE_NAME], table };
      forSpark = { sparkSql: await sparkSql(operation, target, work) };
    } catch (error) {
      // The plan is sound whether or not Spark can be told of it.
      const { message, remedy } = asTableError(error);
      forSpark = { sparkRefusal: `${message} ${remedy}` };
    }
    return { ...plan, preview: { ...plan.preview, ...forSpark } };
  }
}
