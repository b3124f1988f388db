import * as vscode from "vscode";
import { healthRequest, type HealthFinding, type TableEntry } from "../../server/protocol";
import { failureOf, refused } from "../base/failure";
import type { Server } from "../base/server";
import type { TableList } from "../tables/list";
import { findingRows, tableItem, type HealthRow, type Verdict } from "./health-items";

/** So many tables are checked unasked. The rest wait until they are expanded. */
const CHECK_AHEAD = 30;

interface Check {
  /** The table's `stamp` when it was checked. */
  readonly stamp: string;
  readonly verdict: Promise<Verdict>;
}

/** The Health view. While it is hidden or collapsed, it asks the server nothing. */
export class HealthView implements vscode.TreeDataProvider<HealthRow>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<HealthRow | undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly view = vscode.window.createTreeView("lakescope.health", { treeDataProvider: this });
  private readonly registrations: vscode.Disposable;
  private readonly roots = new Map<string, HealthRow>();
  private readonly checks = new Map<string, Check>();
  private readonly verdicts = new Map<string, Verdict>();

  constructor(
    private readonly server: Server,
    private readonly tables: TableList,
  ) {
    this.registrations = vscode.Disposable.from(
      this.view,
      this.view.onDidChangeVisibility(() => this.checkAhead()),
      tables.onDidChangeList(() => this.changed.fire(undefined)),
      tables.onDidChangeVisited(() => this.changed.fire(undefined)),
      tables.onDidChangeTable((table) => {
        if (this.view.visible && this.checks.has(table)) void this.check(table);
      }),
    );
  }

  async reveal(entry: TableEntry): Promise<readonly HealthFinding[]> {
    if (this.tables.listed(entry.location) === undefined) await this.tables.add([entry]);
    await this.view.reveal(this.rootOf(entry), { expand: true, focus: true });
    const { findings = [], failure } = await this.check(entry.location);
    if (failure !== undefined) throw refused(failure.code, failure);
    return findings;
  }

  getTreeItem(row: HealthRow): vscode.TreeItem {
    return row.entry === undefined ? row.item : tableItem(row.entry, this.verdicts.get(row.table));
  }

  /** Only tables are ever revealed, and they have no parent. */
  getParent(): undefined {
    return undefined;
  }

  async getChildren(row?: HealthRow): Promise<HealthRow[]> {
    if (row?.entry !== undefined) return findingRows(row.table, await this.check(row.table));
    if (row !== undefined) return row.children;
    const entries = await this.entries();
    void this.checkAhead();
    return entries.map((entry) => this.rootOf(entry));
  }

  dispose(): void {
    this.registrations.dispose();
  }

  /** The Tables view tells of a search that failed. */
  private async entries(): Promise<readonly TableEntry[]> {
    return [...(await this.tables.entries().catch(() => [])), ...this.tables.visited()];
  }

  private rootOf(entry: TableEntry): HealthRow {
    const known = this.roots.get(entry.location);
    const root = known?.entry?.name === entry.name ? known : { table: entry.location, entry };
    this.roots.set(entry.location, root);
    return root;
  }

  /** Also catches up with the tables that changed while the view was hidden. */
  private async checkAhead(): Promise<void> {
    const entries = this.view.visible ? await this.entries() : [];
    for (const [index, { location }] of entries.entries()) {
      if (this.view.visible && (index < CHECK_AHEAD || this.checks.has(location))) await this.check(location);
    }
  }

  /** Asks once for each state of the table, and redraws it when the answer comes. */
  private async check(table: string): Promise<Verdict> {
    if (this.tables.status(table) === undefined) await this.tables.recheck([table]);
    const stamp = this.tables.stamp(table);
    const known = this.checks.get(table);
    if (known?.stamp === stamp) return known.verdict;
    const asked = this.server.request(healthRequest, { table });
    const check = { stamp, verdict: asked.catch((error: unknown) => ({ failure: failureOf(error) })) };
    this.checks.set(table, check);
    const verdict = await check.verdict;
    if (this.checks.get(table) === check) {
      this.verdicts.set(table, verdict);
      const root = this.roots.get(table);
      if (root !== undefined) this.changed.fire(root);
    }
    return verdict;
  }
}
