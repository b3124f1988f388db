import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import * as vscode from "vscode";
import {
  describeRequest,
  discoverRequest,
  existsRequest,
  type TableEntry,
  type TableSummary,
} from "../../server/protocol";
import { failureOf, type Failure } from "../base/failure";
import { FORMATS } from "../base/formats";
import type { Server } from "../base/server";
import { isAddress, isSamePath } from "./paths";
import { type Rename, Renames, findRenamed, siblingsOf } from "./renames";

const OPENED_KEY = "openedTables";

/** Focusing the window reloads every table that was shown, and loading all at once could exhaust memory. */
const READ_AT_ONCE = 4;

/** What was last learned about a table. */
interface TableStatus {
  readonly summary?: TableSummary;
  readonly failure?: Failure;
  /** There is no table there, not even a damaged one. */
  readonly isGone?: boolean;
  readonly isTrusted?: boolean;
  /** Counts the times that files may have been added or deleted without a commit. */
  readonly fileChanges?: number;
}

/** The tables of this window: those in the workspace's folders, and those opened by hand. */
export class TableList {
  private discovery: Promise<readonly TableEntry[]> | undefined;
  private lastFound: readonly TableEntry[] = [];
  /** For each table that has been found in the workspace, the last search that found it. */
  private readonly searches = new Map<string, readonly TableEntry[]>();
  private readonly renames: Renames;
  private readonly statuses = new Map<string, TableStatus>();
  private readonly fileChanges = new Map<string, number>();
  private readonly visits = new Map<string, TableEntry>();
  private readonly visitsChanged = new vscode.EventEmitter<void>();
  private readonly catalogChanged = new vscode.EventEmitter<void>();
  private readonly listChanged = new vscode.EventEmitter<void>();
  private readonly tableChanged = new vscode.EventEmitter<string>();
  private readonly tableRenamed = new vscode.EventEmitter<Rename>();

  readonly onDidChangeList = this.listChanged.event;
  /** Gives the location of a table whose status is new. */
  readonly onDidChangeTable = this.tableChanged.event;
  readonly onDidRename = this.tableRenamed.event;
  readonly onDidChangeVisited = this.visitsChanged.event;
  /** Fires after a change that may have made, renamed or dropped something in a connection. */
  readonly onDidChangeCatalog = this.catalogChanged.event;

  constructor(
    private readonly server: Server,
    private readonly memento: vscode.Memento,
  ) {
    this.renames = new Renames(memento);
  }

  async entries(): Promise<readonly TableEntry[]> {
    const found = await (this.discovery ??= this.discover());
    const locations = new Set(found.map(({ location }) => location));
    return [...found, ...this.opened().filter(({ location }) => !locations.has(location))];
  }

  /** The tables that the last search of the workspace found. */
  found(): readonly TableEntry[] {
    return this.lastFound;
  }

  opened(): readonly TableEntry[] {
    return this.memento.get(OPENED_KEY, []);
  }

  /** The tables of connections that have been used in this window. A catalog may hold thousands more. */
  visited(): readonly TableEntry[] {
    return [...this.visits.values()];
  }

  visit({ location, name, format }: TableEntry): void {
    if (!isAddress(location) || this.visits.has(location)) return;
    this.visits.set(location, { location, name, format });
    this.visitsChanged.fire();
  }

  listed(location: string): TableEntry | undefined {
    return [...this.lastFound, ...this.opened()].find((table) => isSamePath(table.location, location));
  }

  /** Remembers, for this workspace, those of the tables that are not listed yet, here or by a connection. */
  async add(tables: readonly TableEntry[]): Promise<void> {
    await this.rediscover();
    const listed = new Set((await this.entries()).map(({ location }) => location));
    const added = tables
      .filter(({ location }) => !listed.has(location) && !isAddress(location))
      .map(({ location, name, format }) => ({ location, name, format }));
    await this.remember([...this.opened(), ...added]);
  }

  async remove(location: string): Promise<void> {
    this.statuses.delete(location);
    await this.remember(this.opened().filter((table) => table.location !== location));
  }

  status(location: string): TableStatus | undefined {
    return this.statuses.get(location);
  }

  /** Changes whenever cached results about a table's files are out of date. */
  filesRevision(location: string): string {
    const { summary, ...rest } = this.status(location) ?? {};
    return JSON.stringify([summary?.revision, rest]);
  }

  /** The locations of the tables that have been read, and so may be on display. */
  followed(): readonly string[] {
    return [...this.statuses.keys()];
  }

  /** Reads a table's current state, and notifies the views if it has changed. */
  async describe(location: string): Promise<TableSummary> {
    try {
      const described = await this.server.request(describeRequest, { table: location });
      // The listed name is unique among the tables, which the server cannot ensure from one table alone.
      const summary = { ...described, ...this.listed(described.location) };
      this.renames.forget(summary.location);
      this.record(summary.location, { summary, isTrusted: vscode.workspace.isTrusted });
      return summary;
    } catch (error) {
      const failure = failureOf(error);
      const isGone = failure.code === "not-found" && !(await this.exists(location));
      // If the search fails, the table is simply gone.
      if (isGone) await this.followRename(location).catch(() => undefined);
      this.record(location, { failure, isGone });
      if (failure.code === "not-found" && this.visits.delete(location)) this.visitsChanged.fire();
      throw error;
    }
  }

  /** Takes the table's tabs, and what is remembered about it, to its new location. */
  async rename({ from, to }: Rename): Promise<void> {
    if (from === to) return;
    await this.recheck([to]);
    const { summary } = this.status(to) ?? {};
    if (summary !== undefined && this.visits.has(from)) this.visit(summary);
    this.renames.add({ from, to });
    this.tableRenamed.fire({ from, to });
    if (isAddress(to)) this.catalogChanged.fire();
  }

  /** Where the table is that was last seen at `location`. */
  locationNow(location: string): string {
    return this.renames.locationNow(location);
  }

  /** As `describe`, but a failure is only recorded, for the views to show. */
  async recheck(locations = this.followed()): Promise<void> {
    await pLimit(READ_AT_ONCE).map(locations, (location) => this.describe(location).catch(() => undefined));
  }

  /** As `recheck`, but tells the views even if there is no new commit, since clean-up need not make one. */
  async recheckFiles(locations = this.followed()): Promise<void> {
    const isUnread = (location: string): boolean => isAddress(location) && !this.status(location)?.summary;
    const wasUnread = locations.some(isUnread);
    for (const location of locations)
      this.fileChanges.set(location, (this.fileChanges.get(location) ?? 0) + 1);
    await this.recheck(locations);
    if (wasUnread || locations.some(isUnread)) this.catalogChanged.fire();
  }

  /** Searches the workspace again, unless nothing has asked for its tables yet. */
  async rediscover(): Promise<void> {
    if (this.discovery === undefined) return;
    const [before, after] = await Promise.allSettled([this.discovery, (this.discovery = this.discover())]);
    if (!isDeepStrictEqual(before, after)) this.listChanged.fire();
  }

  private async discover(): Promise<readonly TableEntry[]> {
    // The editor's own search answers first, so that a workspace with no tables starts no server.
    const markers = Object.values(FORMATS).flatMap((format) => format.markers);
    const hits = await vscode.workspace.findFiles(`{${markers.join(",")}}`, null, 1);
    const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file");
    const params = { folders: folders.map(({ uri }) => uri.fsPath) };
    const found = hits.length === 0 ? [] : await this.server.request(discoverRequest, params);
    for (const { location } of found) this.searches.set(location, found);
    return (this.lastFound = found);
  }

  /** In doubt, it does. */
  private exists(table: string): Promise<boolean> {
    return this.server.request(existsRequest, { table }).catch(() => true);
  }

  /** Looks for a table that has just gone, in case another program has renamed it. */
  private async followRename(from: string): Promise<void> {
    const gone = this.status(from)?.summary;
    if (gone === undefined || this.locationNow(from) !== from) return;
    let candidates: readonly TableEntry[] = [];
    if (this.visits.has(from)) {
      const mayBeIt = ({ location }: TableEntry): boolean =>
        (this.status(location)?.summary ?? gone).id === gone.id;
      candidates = (await siblingsOf(this.server, from)).filter(mayBeIt);
    } else if (this.searches.has(from)) {
      await this.rediscover();
      // A table that was listed beside it can only be a copy.
      const beside = new Set(this.searches.get(from)?.map(({ location }) => location));
      candidates = this.lastFound.filter(({ location }) => !beside.has(location));
    }
    const to = await findRenamed(this.server, gone, candidates);
    if (to !== undefined) await this.rename({ from, to });
  }

  private async remember(tables: readonly TableEntry[]): Promise<void> {
    await this.memento.update(OPENED_KEY, tables);
    this.listChanged.fire();
  }

  private record(location: string, learned: TableStatus): void {
    const status = { ...learned, fileChanges: this.fileChanges.get(location) };
    const comparable = ({ summary, ...rest }: TableStatus = {}): unknown => [
      summary?.revision,
      summary?.refusals,
      summary?.hasSpark,
      rest,
    ];
    const hasChanged = !isDeepStrictEqual(comparable(this.statuses.get(location)), comparable(status));
    this.statuses.set(location, status);
    if (hasChanged) this.tableChanged.fire(location);
  }
}
