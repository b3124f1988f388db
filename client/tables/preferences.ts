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

  private async save(name: "key" | "filters", table: string, list: readonly string[]): Promise<void> {
    await this.state.update(`${name}:${table}`, list.length === 0 ? undefined : list);
    this.changes.fire(table);
  }
}
