import * as vscode from "vscode";

const MOST_FILTERS = 8;

/** What the workspace remembers of how each table is used: the key of its rows, and its recent filters. */
export class Habits {
  private readonly changes = new vscode.EventEmitter<string>();
  /** Gives the table's location. */
  readonly onDidChange = this.changes.event;

  constructor(private readonly state: vscode.Memento) {}

  /** Undefined leaves it to the table's identifier fields. */
  keyOf(table: string): readonly string[] | undefined {
    return this.state.get(`key:${table}`);
  }

  /** The latest first. */
  filtersOf(table: string): readonly string[] {
    return this.state.get(`filters:${table}`, []);
  }

  setKey(table: string, key: readonly string[]): Promise<void> {
    return this.keep("key", table, key);
  }

  async noteFilter(table: string, filter = ""): Promise<void> {
    const known = this.filtersOf(table);
    if (filter.trim() === "" || known[0] === filter) return;
    await this.keep("filters", table, [...new Set([filter, ...known])].slice(0, MOST_FILTERS));
  }

  forgetFilter(table: string, filter: string): Promise<void> {
    return this.keep(
      "filters",
      table,
      this.filtersOf(table).filter((known) => known !== filter),
    );
  }

  private async keep(name: "key" | "filters", table: string, list: readonly string[]): Promise<void> {
    await this.state.update(`${name}:${table}`, list.length === 0 ? undefined : list);
    this.changes.fire(table);
  }
}
