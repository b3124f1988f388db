import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import {
  connectionsRequest,
  contentsRequest,
  editConnectionRequest,
  type ConnectionEntry,
  type Contents,
  type EditConnectionParams,
  type Secrets,
} from "../../server/protocol";
import { notFound } from "../base/failure";
import type { Server } from "../base/server";
import { mayHaveConnections } from "./detect-connections";

/** The connections of this window, and what has been listed in them. */
export class ConnectionList {
  private loading: Promise<readonly ConnectionEntry[]> | undefined;
  private readonly listings = new Map<string, Promise<Contents>>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly relisted = new vscode.EventEmitter<void>();

  /** Fires when a connection has come or gone, or its settings or secrets have changed. */
  readonly onDidChange = this.changed.event;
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

  /**
   * Without `changes`, it removes the connection. A secret is deleted when it is given as empty, or when the address
   * that it was entered for has changed.
   */
  async edit(params: EditConnectionParams, secrets: Secrets = {}): Promise<void> {
    const before = (await this.find(params.name))?.secretKeys;
    const entries = await this.server.request(editConnectionRequest, params);
    const after = entryNamed(entries, params.name)?.secretKeys;
    for (const secret of Object.keys(before ?? after ?? {})) {
      const [old, key, value] = [before?.[secret], after?.[secret], secrets[secret]];
      if (old !== undefined && old !== key) await this.secrets.delete(old);
      if (key === undefined || value === undefined) continue;
      await (value === "" ? this.secrets.delete(key) : this.secrets.store(key, value));
    }
    this.loading = Promise.resolve(entries);
    this.fireChange();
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

  private async load(): Promise<readonly ConnectionEntry[]> {
    const isWorthAsking =
      vscode.workspace.isTrusted && (this.server.hasStarted || (await mayHaveConnections()));
    return isWorthAsking ? this.server.request(connectionsRequest, {}) : [];
  }
}

function entryNamed(entries: readonly ConnectionEntry[], name: string): ConnectionEntry | undefined {
  return entries.find((entry) => entry.name.toLowerCase() === name.toLowerCase());
}
