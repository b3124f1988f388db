import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import * as vscode from "vscode";
import {
  connectionsRequest,
  contentsRequest,
  editConnectionRequest,
  type ConnectionEntry,
  type Contents,
  type EditConnectionParams,
  type LeftBehind,
  type SecretStatus,
  type Secrets,
  type TableEntry,
} from "../../server/protocol";
import { notFound } from "../base/failure";
import type { Server } from "../base/server";
import { forgetSecrets, leftBehindSecrets, recordSecrets, saveSecrets } from "./stored-secrets";
import { mayHaveConnections } from "./detect-connections";
import { nameOf } from "./paths";

/** The connections of this window, and what has been listed in them. */
export class ConnectionList {
  private loading: Promise<readonly ConnectionEntry[]> | undefined;
  private readonly listings = new Map<string, Promise<Contents>>();
  /** Between the two writes of an edit, its settings and its secrets would seem not to match. */
  private readonly inTurn = pLimit(1);
  private announced: readonly string[] = [];
  private readonly secretsLeft = new vscode.EventEmitter<LeftBehind>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly relisted = new vscode.EventEmitter<void>();

  /** Fires when a connection has come or gone, or its settings or secrets have changed. */
  readonly onDidChange = this.changed.event;
  /** Fires when a connection's address has changed, and its secrets have not gone along. */
  readonly onDidLeaveSecrets = this.secretsLeft.event;
  readonly onDidRelist = this.relisted.event;

  constructor(
    private readonly server: Server,
    private readonly secrets: vscode.SecretStorage,
  ) {}

  /** Reads the settings only, and contacts no catalog. */
  entries(): Promise<readonly ConnectionEntry[]> {
    return (this.loading ??= this.load());
  }

  /** The connections that have no problem. Errors are ignored here, since the Tables view reports them. */
  async usable(): Promise<readonly ConnectionEntry[]> {
    return (await this.entries().catch(() => [])).filter(({ problem }) => problem === undefined);
  }

  async find(name: string): Promise<ConnectionEntry | undefined> {
    return entryNamed(await this.entries(), name);
  }

  async named(name: string): Promise<ConnectionEntry> {
    await this.reload();
    const entry = await this.find(name);
    if (entry !== undefined) return entry;
    throw notFound(
      `There is no connection named ${name}.`,
      "Give a name from the Tables view, or run Lakescope: Add Connection.",
    );
  }

  /** Whether any table could be reached on Spark. */
  async hasSpark(): Promise<boolean> {
    if (!vscode.workspace.isTrusted) return false;
    return Boolean(process.env.SPARK_REMOTE) || (await this.usable()).some(({ settings }) => settings?.spark);
  }

  /** The direct children of a connection or a namespace. Results are cached, and failures are not. */
  contents(address: string): Promise<Contents> {
    const known = this.listings.get(address);
    if (known !== undefined) return known;
    const listing = this.server.request(contentsRequest, { address });
    this.listings.set(address, listing);
    listing.catch(() => this.listings.delete(address));
    return listing;
  }

  relist(): void {
    this.listings.clear();
    this.relisted.fire();
  }

  /** Reads the settings again, unless nothing has asked for connections yet. */
  async reload(): Promise<void> {
    if (this.loading === undefined) return;
    const [before, after] = await Promise.allSettled([this.loading, (this.loading = this.load())]);
    if (!isDeepStrictEqual(before, after)) this.fireChange();
  }

  /** Without `changes`, it removes the connection. A secret that is given as empty is deleted. */
  async edit(params: EditConnectionParams, secrets: Secrets = {}): Promise<void> {
    const before = await this.find(params.name);
    await this.inTurn(async () => {
      const after = entryNamed(await this.server.request(editConnectionRequest, params), params.name);
      if (params.changes === undefined || after === undefined)
        await forgetSecrets(this.secrets, before, after);
      else await saveSecrets(this.secrets, before, after, secrets);
    });
    await (this.loading = this.load());
    this.fireChange();
  }

  leftBehindSecrets(status: SecretStatus, keeps: boolean): Promise<Secrets> {
    return leftBehindSecrets(this.secrets, status, keeps);
  }

  /** A workspace's folder that holds a table of a SQLite catalog is listed by its name in that catalog. */
  async asListed(table: TableEntry): Promise<TableEntry> {
    const location = (await this.usable()).map(({ folders }) => folders?.[table.location]).find(Boolean);
    return location === undefined ? table : { location, name: nameOf(location), format: table.format };
  }

  /** Each table once, as it is listed. */
  async distinct(tables: readonly TableEntry[]): Promise<TableEntry[]> {
    const listed = await Promise.all(tables.map((table) => this.asListed(table)));
    return [...new Map(listed.map((table) => [table.location, table])).values()];
  }

  /** Changes some settings of a connection, even one that is not in any lakescope.json yet. */
  async amend(name: string, changes: Readonly<Record<string, unknown>>, secrets?: Secrets): Promise<void> {
    const { origin, file, settings } = await this.named(name);
    // A connection from a workspace's file is amended there, so that other workspaces with the same name are
    // unaffected.
    const isOfWorkspace = file !== undefined && vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file));
    const all = origin === "found" ? { ...settings, ...changes } : changes;
    await this.edit({ name, scope: isOfWorkspace ? "workspace" : "user", changes: all }, secrets);
  }

  private fireChange(): void {
    this.listings.clear();
    this.changed.fire();
  }

  private load(): Promise<readonly ConnectionEntry[]> {
    return this.inTurn(async () => {
      const isWorthAsking =
        vscode.workspace.isTrusted && (this.server.hasStarted || (await mayHaveConnections()));
      const listed = isWorthAsking ? await this.server.request(connectionsRequest, {}) : [];
      const entries = await recordSecrets(this.secrets, listed);
      this.announce(entries.flatMap(({ secretStatus }) => secretStatus?.leftBehind ?? []));
      return entries;
    });
  }

  /** Each change of address is told once, since the Tables view may be out of sight. */
  private announce(all: readonly LeftBehind[]): void {
    for (const each of all) if (!this.announced.includes(each.message)) this.secretsLeft.fire(each);
    this.announced = all.map(({ message }) => message);
  }
}

function entryNamed(entries: readonly ConnectionEntry[], name: string): ConnectionEntry | undefined {
  return entries.find((entry) => entry.name.toLowerCase() === name.toLowerCase());
}
