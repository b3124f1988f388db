import type * as vscode from "vscode";
import { healthRequest, type HealthFinding, type TableEntry } from "../../server/protocol";
import { failureOf, refused } from "../base/failure";
import type { Server } from "../base/server";
import { paced } from "../base/watching";
import type { ConnectionList } from "../tables/connection-list";
import type { TableList } from "../tables/list";
import { findingRows, tableItem, type HealthRow, type CheckResult } from "./health-items";
import { LiveTree } from "./live-tree";
import { isOutage } from "./problem-items";

/** This many tables are checked in the background. The rest wait until they are expanded. */
const CHECK_AHEAD = 30;

interface Check {
  /** The table's `filesRevision` when it was checked. */
  readonly filesRevision: string;
  readonly result: Promise<CheckResult>;
}

/** The Health view. While it is hidden or collapsed, it asks the server nothing. */
export class HealthView {
  private readonly rows = new LiveTree<HealthRow>("lakescope.health", {
    itemOf: (row) => (row.entry === undefined ? row.item : tableItem(row.entry, this.results.get(row.table))),
    childrenOf: (row) => this.childrenOf(row),
    // Only tables and their findings are ever revealed.
    parentOf: (row) => (row.entry === undefined ? this.roots.get(row.table) : undefined),
    showsOutage: ({ entry, table }) => entry !== undefined && isOutage(this.results.get(table)?.failure),
  });
  private readonly view = this.rows.view;
  private readonly roots = new Map<string, HealthRow>();
  private readonly checks = new Map<string, Check>();
  private readonly results = new Map<string, CheckResult>();

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly tables: TableList,
    private readonly connections: ConnectionList,
  ) {
    const recheck = paced(async (table: string) => {
      if (this.view.visible && this.checks.has(table)) await this.check(table);
    });
    context.subscriptions.push(
      this.rows,
      recheck,
      this.view.onDidChangeVisibility(() => this.checkAhead()),
      tables.onDidChangeList(() => this.rows.redraw()),
      connections.onDidChange(() => this.rows.redraw()),
      tables.onDidChangeVisited(() => this.rows.redraw()),
      tables.onDidChangeTable(recheck.add),
    );
  }

  async reveal(table: TableEntry): Promise<readonly HealthFinding[]> {
    if (this.tables.listed(table.location) === undefined) await this.tables.add([table]);
    const entry = await this.connections.asListed(table);
    const root = this.rootOf(entry);
    await this.view.reveal(root, { expand: true, focus: true });
    const result = await this.check(entry.location);
    // Revealing scrolls only as far as it must. After the last finding and then the table, as many show as fit.
    for (const row of [...findingRows(entry.location, result).slice(-1), root])
      // A commit may have replaced the findings meanwhile.
      await Promise.allSettled([this.view.reveal(row, { select: false })]);
    const { findings = [], failure } = result;
    if (failure !== undefined) throw refused(failure.code, failure);
    return findings;
  }

  private async childrenOf(row: HealthRow | undefined): Promise<HealthRow[]> {
    // The last findings stay until the next check has ended.
    if (row?.entry !== undefined)
      return findingRows(row.table, this.results.get(row.table) ?? (await this.check(row.table)));
    if (row !== undefined) return row.children;
    const entries = await this.entries();
    void this.checkAhead();
    return entries.map((entry) => this.rootOf(entry));
  }

  /** A failed search is ignored here, since the Tables view reports it. */
  private async entries(): Promise<readonly TableEntry[]> {
    return this.connections.distinct([
      ...(await this.tables.entries().catch(() => [])),
      ...this.tables.visited(),
    ]);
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
  private async check(table: string): Promise<CheckResult> {
    if (this.tables.status(table) === undefined) await this.tables.recheck([table]);
    const filesRevision = this.tables.filesRevision(table);
    const known = this.checks.get(table);
    if (known?.filesRevision === filesRevision) return known.result;
    const asked = this.server.request(healthRequest, { table });
    const check = { filesRevision, result: asked.catch((error: unknown) => ({ failure: failureOf(error) })) };
    this.checks.set(table, check);
    const result = await check.result;
    if (this.checks.get(table) === check) {
      this.results.set(table, result);
      // An outage may end while the table stays as it is, so its failure is not reused.
      if (isOutage(this.results.get(table)?.failure)) this.checks.set(table, { ...check, filesRevision: "" });
      this.rows.update(table);
    }
    return result;
  }
}
