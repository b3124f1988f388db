// Every connection that can be named, and those of them that are in use.
import { listText } from "../../format/base/display";
import { TableError, invalid, notFound } from "../../format/base/errors";
import { nearest } from "../../format/base/spelling";
import { normalizeLocation, relativeLocation } from "../../format/storage/location";
import { awsIdentity } from "../../format/storage/aws/credentials";
import { declaredConnections } from "./declared";
import type { Definition, Side, Surroundings, Unusable } from "./definition";
import type { Access, Live } from "./live";
import type { Secrets } from "./schema";
import { secretsOf } from "./secrets";
import { catalogFilesUnder, foundConnections } from "./sqlite-files";

const SEARCH_KEPT_MS = 30_000;

export interface Connection extends Definition {
  readonly live: Live;
}

const UNTRUSTED = new TableError({
  code: "read-only",
  message: "In an untrusted workspace, Lakescope uses no connection and reaches no network.",
  remedy: 'Run "Workspaces: Manage Workspace Trust" to trust it.',
});

/** The settings are read for each request, so that a connection made read-only is so at once. */
export class Connections implements AsyncDisposable {
  /** One that its settings have outgrown stays open, since a commit may be under way on it. */
  readonly #lives = new Map<string, Live>();
  #search?: { readonly at: number; readonly files: Promise<string[]> };

  constructor(public surroundings: Surroundings) {}

  /** For when the workspace, or what it holds, may have changed. */
  refresh(changes: Partial<Surroundings> = {}): void {
    this.surroundings = { ...this.surroundings, ...changes };
    this.#search = undefined;
  }

  ensureTrusted(): void {
    if (!this.surroundings.isTrusted) throw UNTRUSTED;
  }

  async declared(): Promise<(Definition | Unusable)[]> {
    return this.surroundings.isTrusted ? declaredConnections(this.surroundings) : [];
  }

  /** The SQLite catalogs in the workspace. */
  catalogFiles(): Promise<string[]> {
    const { storage, folders } = this.surroundings;
    if (this.#search === undefined || Date.now() - this.#search.at > SEARCH_KEPT_MS)
      this.#search = { at: Date.now(), files: catalogFilesUnder(storage, folders) };
    return this.#search.files;
  }

  /** It contacts nothing. */
  async all(): Promise<(Definition | Unusable)[]> {
    if (!this.surroundings.isTrusted) return [];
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
    const names = (await this.all()).map((each) => each.name);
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

  /** The S3 connection with the longest prefix that holds a URL, or else one that AWS's own settings make. */
  async holding(url: string): Promise<Connection> {
    this.ensureTrusted();
    const holders = (await this.declared())
      .flatMap((each) => {
        if ("problem" in each || each.settings.type !== "s3") return [];
        const prefix = normalizeLocation(each.settings.uri);
        return prefix === url || relativeLocation(prefix, url) !== undefined ? [{ each, prefix }] : [];
      })
      .sort((left, right) => right.prefix.length - left.prefix.length);
    const [best] = holders;
    if (best === undefined) {
      const settings = { type: "s3", uri: url.split("/", 3).join("/") } as const;
      return this.connect({ name: settings.uri, origin: "url", isSteered: false, settings });
    }
    const rival = holders
      .slice(1)
      .find(
        ({ each, prefix }) =>
          prefix === best.prefix || each.settings.s3?.endpoint !== best.each.settings.s3?.endpoint,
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
    if ("problem" in definition) {
      const { message, remedy } = definition.problem;
      throw invalid(`The connection ${definition.name} cannot be used. ${message}`, remedy);
    }
    const secrets = await secretsOf(this.surroundings, definition, given);
    const accessTo = async (side: Side): Promise<Access> => ({
      secrets: secrets[side],
      aws: await awsIdentity(this.surroundings, definition, side, secrets[side]),
    });
    const access = { catalog: await accessTo("catalog"), storage: await accessTo("storage") };
    const { goLive } = await import("./live");
    const { name, origin, settings } = definition;
    const key = JSON.stringify([name, origin, { ...settings, writable: undefined }, access]);
    const live = this.#lives.get(key) ?? goLive(definition, access, this.surroundings.storage);
    this.#lives.set(key, live);
    return { ...definition, live };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const lives = [...this.#lives.values()];
    this.#lives.clear();
    await Promise.allSettled(lives.map(async (live) => live[Symbol.asyncDispose]()));
  }
}
