import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import {
  followColumnsRequest,
  type PinnedColumn,
  type PinnedFilter,
  type Pins,
  type VersionSelector,
} from "../../server/protocol";
import type { Server } from "../base/server";

const MAX_FILTERS = 8;

/**
 * What the workspace remembers of how each table is used: the key of its rows, and its recent filters. Both hold their
 * columns' ids. Version 0.1.0 stored bare text, which gets its ids the first time that it is followed.
 */
export class TablePreferences {
  private readonly changes = new vscode.EventEmitter<string>();
  /** Gives the table's location. */
  readonly onDidChange = this.changes.event;

  constructor(
    private readonly state: vscode.Memento,
    private readonly server: Pick<Server, "request">,
    /** The id of the table that is at a location now, if it has been read. */
    private readonly idOf: (table: string) => string | undefined,
  ) {}

  /** Undefined leaves the pairing of rows to the table, and an empty key pairs none. */
  keyOf(table: string): readonly PinnedColumn[] | undefined {
    const stored = this.state.get<readonly (string | PinnedColumn)[]>(`key:${table}`);
    const key = stored?.map((column) => (typeof column === "string" ? { name: column } : column));
    return this.isReplaced(table) ? key?.map(({ name }) => ({ name })) : key;
  }

  /** The latest first. */
  filtersOf(table: string): readonly PinnedFilter[] {
    const stored = this.state.get<readonly (string | PinnedFilter)[]>(`filters:${table}`, []);
    const filters = stored.map((filter) => (typeof filter === "string" ? { text: filter } : filter));
    return this.isReplaced(table) ? filters.map(({ text }) => ({ text })) : filters;
  }

  /** The key for an undo, by its current names. Choosing not to pair rows in a diff must not weaken an undo's checks. */
  async undoKeyOf(table: string): Promise<readonly string[] | undefined> {
    await this.follow(table);
    const key = this.keyOf(table) ?? [];
    return key.length === 0 || key.some(({ isMissing }) => isMissing)
      ? undefined
      : key.map(({ name }) => name);
  }

  async setKey(table: string, key: readonly PinnedColumn[] | undefined): Promise<void> {
    await this.save(table, { key: key && (await this.followed(table, { key, filters: [] })).key });
  }

  /** `at` is the version whose names the filter uses. */
  async addFilter(table: string, text = "", at?: VersionSelector): Promise<void> {
    if (text.trim() === "") return;
    const pins = await this.followed(table, { filters: [{ text }] }, at);
    const { filters } = at === undefined ? pins : await this.followed(table, pins);
    await this.save(table, { filters: [...filters, ...this.filtersOf(table)] });
  }

  /** Takes everything that is remembered about a table to its new location. */
  async move(from: string, to: string): Promise<void> {
    const moves = this.state.keys().flatMap((key) => {
      const name = key.slice(0, key.indexOf(":") + 1);
      if (key !== name + from) return [];
      return [this.state.update(name + to, this.state.get(key)), this.state.update(key, undefined)];
    });
    await Promise.all(moves);
    this.changes.fire(to);
  }

  forgetFilter(table: string, text: string): Promise<void> {
    return this.save(table, { filters: this.filtersOf(table).filter((known) => known.text !== text) });
  }

  /** Gives what is remembered the names that its columns have now. */
  async follow(table: string): Promise<void> {
    const pins = this.pinsOf(table);
    if (!pins.key?.length && pins.filters.length === 0) return;
    const followed = await this.followed(table, pins);
    // What the user changed meanwhile is newer.
    if (isDeepStrictEqual(pins, this.pinsOf(table))) await this.save(table, followed);
  }

  /** A tab's own filter, as it reads at `at`. Undefined if it is no different from `pinned`, the last answer. */
  async followFilter(
    table: string,
    at: VersionSelector | undefined,
    text = "",
    pinned?: PinnedFilter,
  ): Promise<PinnedFilter | undefined> {
    if (text === "") return undefined;
    const known = pinned?.text === text ? pinned : { text };
    const [followed] = (await this.followed(table, { filters: [known] }, at)).filters;
    return isDeepStrictEqual(followed, known) ? undefined : followed;
  }

  /** A table that is made anew in the same place gives the same ids to other columns, so only the names still hold. */
  private isReplaced(table: string): boolean {
    const [was, is] = [this.state.get<string>(`id:${table}`), this.idOf(table)];
    return was !== undefined && is !== undefined && was !== is;
  }

  private pinsOf(table: string): Pins {
    return { key: this.keyOf(table), filters: this.filtersOf(table) };
  }

  /** If the table cannot be read, the names stay. The request that uses them reports the failure. */
  private followed(table: string, pins: Pins, at?: VersionSelector): Promise<Pins> {
    return this.server.request(followColumnsRequest, { ...pins, table, at }).catch(() => pins);
  }

  private async save(table: string, change: Partial<Pins>): Promise<void> {
    const known = this.pinsOf(table);
    const { key, filters: all } = { ...known, ...change };
    const filters = all
      .filter(({ text }, at) => all.findIndex((other) => other.text === text) === at)
      .slice(0, MAX_FILTERS);
    if (isDeepStrictEqual({ key, filters }, known)) return;
    await Promise.all([
      this.state.update(`id:${table}`, this.idOf(table) ?? this.state.get(`id:${table}`)),
      this.state.update(`key:${table}`, key),
      this.state.update(`filters:${table}`, filters.length === 0 ? undefined : filters),
    ]);
    this.changes.fire(table);
  }
}
