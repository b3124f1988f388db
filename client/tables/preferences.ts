import * as vscode from "vscode";

const MAX_FILTERS = 8;

/** What the workspace remembers of how each table is used: the key of its rows, and its recent filters. */
export class TablePreferences {
  private readonly changes = new vscode.EventEmitter<string>();
  /** Gives the table's location. */
  readonly onDidChange = this.changes.event;

  constructor(private readonly state: vscode.Memento) {}

  /** Undefined means that the table's identifier fields are used. */
  keyOf(table: string): readonly string[] | undefined {
    return this.state.get(`key:${table}`);
  }

  /** The latest first. */
  filtersOf(table: string): readonly string[] {
    return this.state.get(`filters:${table}`, []);
  }

  setKey(table: string, key: readonly string[]): Promise<void> {
    return this.save("key", table, key);
  }

  async addFilter(table: string, filter = ""): Promise<void> {
    const known = this.filtersOf(table);
    if (filter.trim() === "" || known[0] === filter) return;
    await this.save("filters", table, [...new Set([filter, ...known])].slice(0, MAX_FILTERS));
  }

  forgetFilter(table: string, filter: string): Promise<void> {
    return this.save(
      "filters",
      table,
      this.filtersOf(table).filter((known) => known !== filter),
    );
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

  private async save(name: "key" | "filters", table: string, list: readonly string[]): Promise<void> {
    await this.state.update(`${name}:${table}`, list.length === 0 ? undefined : list);
    this.changes.fire(table);
  }
}
