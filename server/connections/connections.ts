// Every connection that can be named, and those of them that are in use.
import { listText } from "../../format/base/display";
import { TableError, invalid, notFound } from "../../format/base/errors";
import { nearest } from "../../format/base/spelling";
import { normalizeLocation } from "../../format/storage/location";
import { canonicalAddress } from "../../format/storage/connection/address";
import type { Secrets } from "../../format/storage/connection/connection";
import { unsupportedStore } from "../../format/storage/registry/routed";
import { storeAt } from "../../format/storage/registry/stores";
import { holdsUrl } from "./claims";
import { type Clients, clientOptions, openClients } from "./clients";
import { declaredConnections } from "./declared";
import {
  type Definition,
  type ConnectionEnvironment,
  type Unusable,
  ensureNotHidden,
  storeAddresses,
  unusableError,
} from "./definition";
import { catalogFilesUnder, foundConnections } from "./sqlite-files";

const SEARCH_KEPT_MS = 30_000;

export interface Connection extends Definition {
  readonly clients: Clients;
}

const UNTRUSTED = new TableError({
  code: "read-only",
  message: "In an untrusted workspace, Lakescope uses no connection and reaches no network.",
  remedy: 'Run "Workspaces: Manage Workspace Trust" to trust it.',
});

/** The settings are read for each request, so that marking a connection read-only takes effect at once. */
export class Connections implements AsyncDisposable {
  /** Clients stay open after their settings change, since a commit may be under way on them. */
  readonly #clients = new Map<string, Clients>();
  #search?: { readonly at: number; readonly files: Promise<string[]> };

  constructor(public environment: ConnectionEnvironment) {}

  /** For when the workspace, or what it holds, may have changed. */
  refresh(changes: Partial<ConnectionEnvironment> = {}): void {
    this.environment = { ...this.environment, ...changes };
    this.#search = undefined;
  }

  ensureTrusted(): void {
    if (!this.environment.isTrusted) throw UNTRUSTED;
  }

  async declared(): Promise<(Definition | Unusable)[]> {
    return this.environment.isTrusted ? declaredConnections(this.environment) : [];
  }

  /** The SQLite catalogs in the workspace. */
  catalogFiles(): Promise<string[]> {
    const { storage, folders } = this.environment;
    if (this.#search === undefined || Date.now() - this.#search.at > SEARCH_KEPT_MS)
      this.#search = { at: Date.now(), files: catalogFilesUnder(storage, folders) };
    return this.#search.files;
  }

  /** The declared connections and the SQLite catalogs that were found. It contacts nothing. */
  async all(): Promise<(Definition | Unusable)[]> {
    if (!this.environment.isTrusted) return [];
    const declared = await this.declared();
    return [...declared, ...(await foundConnections(await this.catalogFiles(), declared))];
  }

  async find(name: string): Promise<Definition | Unusable | undefined> {
    const isIt = (each: { name: string }): boolean => each.name.toLowerCase() === name.toLowerCase();
    return (await this.declared()).find(isIt) ?? (await this.all()).find(isIt);
  }

  async named(name: string): Promise<Connection> {
    this.ensureTrusted();
    const found = await this.find(name);
    if (found !== undefined) return this.connect(found);
    const all = await this.all();
    ensureNotHidden(all, name);
    const names = all.map((each) => each.name);
    const guess = nearest(name, names);
    throw notFound(
      `There is no connection named ${name}.`,
      names.length === 0
        ? "Add one in the editor, or in lakescope.json: see docs/connections.md."
        : guess === undefined
          ? `The connections are ${listText(names)}.`
          : `Did you mean ${guess}?`,
    );
  }

  /** The connection with the longest prefix that holds a URL, or else one with the store's default settings. */
  async holding(url: string): Promise<Connection> {
    this.ensureTrusted();
    const type = storeAt(url)?.type;
    if (type === undefined) throw unsupportedStore(url);
    const declared = await this.declared();
    for (const each of declared)
      if ("problem" in each && holdsUrl(each.claims?.prefix, url)) throw unusableError(each, url);
    const holders = declared
      .flatMap((each) => {
        if ("problem" in each || each.settings.type !== type) return [];
        const prefix = normalizeLocation(each.settings.uri ?? "");
        return holdsUrl(prefix, url) ? [{ each, prefix }] : [];
      })
      .sort((left, right) => right.prefix.length - left.prefix.length);
    const [best, ...others] = holders;
    if (best === undefined) {
      const settings = { type, uri: url.split("/", 3).join("/") };
      return this.connect({ name: settings.uri, origin: "url", isFromWorkspace: false, settings });
    }
    const addresses = ({ settings }: Definition): string =>
      storeAddresses(settings).map(canonicalAddress).join();
    const rival = others.find(
      ({ each, prefix }) => prefix === best.prefix || addresses(each) !== addresses(best.each),
    );
    if (rival === undefined) return this.connect(best.each);
    throw invalid(
      `${url} could be reached through ${best.each.name} or ${rival.each.name}.`,
      `Name the table by its connection, as ${best.each.name}.folder.table.`,
    );
  }

  /** `given` are secrets that are not stored yet. */
  async connect(definition: Definition | Unusable, given?: Secrets): Promise<Connection> {
    this.ensureTrusted();
    if ("problem" in definition) throw unusableError(definition);
    const { name, origin, settings } = definition;
    const options = await clientOptions(this.environment, definition, given);
    // Marking a connection writable must not make its open previews stale.
    const key = JSON.stringify([name, origin, settings, options], (property, value: unknown) =>
      property === "writable" ? undefined : value,
    );
    const clients = this.#clients.get(key) ?? openClients(settings.type, options, this.environment.storage);
    this.#clients.set(key, clients);
    return { ...definition, clients };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const open = [...this.#clients.values()];
    this.#clients.clear();
    await Promise.allSettled(open.map(async (clients) => clients[Symbol.asyncDispose]()));
  }
}
