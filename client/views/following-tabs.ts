import * as vscode from "vscode";
import type { TableList } from "../tables/list";
import { nameOf } from "../tables/paths";
import { createTab, openChannel, tabIcon, type Channel, type Handlers } from "./channel";
import type { SavedView, Screen } from "./messages";

interface Tab<View> {
  readonly panel: vscode.WebviewPanel;
  readonly channel: Channel;
  view: View;
  tableName: string;
  tableId?: string;
}

/** Tabs that are each about a table. They follow its commits and its renames, and come back after a reload. */
export abstract class FollowingTabs<View extends SavedView> {
  private readonly tabs = new Set<Tab<View>>();

  protected constructor(
    private readonly viewType: string,
    private readonly context: vscode.ExtensionContext,
    protected readonly tables: TableList,
  ) {
    context.subscriptions.push(
      tables.onDidChangeTable((location) => this.draw(location)),
      tables.onDidRename(({ from, to }) => {
        for (const tab of this.tabsOf(from)) {
          const view = { ...tab.view, table: to };
          this.tabLike(view)?.panel.dispose();
          tab.view = view;
        }
        this.draw(to);
      }),
      vscode.window.registerWebviewPanelSerializer(viewType, {
        deserializeWebviewPanel: (panel, view: View | undefined) => this.restore(panel, view),
      }),
    );
  }

  /** The location of the table that the active editor is about. */
  get activeTable(): string | undefined {
    return [...this.tabs].find(({ panel }) => panel.active)?.view.table;
  }

  /** What follows the table's name in the tab's title. A table has one tab for each. */
  protected abstract subjectOf(view: View): string | undefined;
  protected abstract handlers(table: string): Handlers;
  protected abstract screenOf(view: View, tableName: string): Screen;
  /** The view with its filter's columns under the names that they have in its version. Undefined if it is the same. */
  protected abstract followColumns(view: View): Promise<View | undefined>;

  /** Brings a tab to the front. If it is open already, `merge` gives its new view from its old one. */
  protected open(tableName: string, view: View, merge: (old: View) => View): void {
    const tab = this.tabLike(view);
    if (tab === undefined) {
      const panel = createTab(this.viewType, this.titleOf(tableName, view), this.context.extensionUri);
      this.adopt(panel, view, tableName);
    } else {
      tab.view = merge(tab.view);
      tab.panel.reveal();
    }
    this.draw(view.table);
  }

  /** Changes the view of each of a table's tabs, or with no table, of every tab. */
  protected change(table: string | undefined, changed: (view: View) => View): void {
    for (const tab of this.tabsOf(table)) tab.view = changed(tab.view);
    this.draw(table);
  }

  protected draw(table?: string): void {
    for (const tab of this.tabsOf(table)) {
      const { summary, isGone } = this.tables.status(tab.view.table) ?? {};
      const tableId = summary?.id ?? tab.tableId;
      // A table that is made anew gives the same ids to other columns.
      if (tableId !== (tab.tableId ?? tableId)) tab.view = { ...tab.view, pinned: undefined };
      tab.tableId = tableId;
      const { panel, channel, view } = tab;
      const tableName = (tab.tableName = summary?.name ?? tab.tableName);
      panel.title = this.titleOf(tableName, view);
      // A hidden tab reads nothing: it catches up when it is shown again.
      if (!panel.visible) continue;
      void this.followColumns(view).then((followed) => {
        if (followed === undefined || tab.view !== view) return;
        tab.view = followed;
        this.draw(view.table);
      });
      channel.show(isGone === true ? { kind: "gone", tableName } : this.screenOf(view, tableName), view);
    }
  }

  private tabsOf(table: string | undefined): Tab<View>[] {
    return [...this.tabs].filter(({ view }) => table === undefined || view.table === table);
  }

  private tabLike(view: View): Tab<View> | undefined {
    return this.tabsOf(view.table).find((tab) => this.subjectOf(tab.view) === this.subjectOf(view));
  }

  private titleOf(tableName: string, view: View): string {
    const subject = this.subjectOf(view);
    return subject === undefined ? tableName : `${tableName}: ${subject}`;
  }

  private async restore(panel: vscode.WebviewPanel, saved: View | undefined): Promise<void> {
    // The editor restores a tab only when it is first shown, so its table may have been renamed since.
    const view = saved && { ...saved, table: this.tables.locationNow(saved.table) };
    if (view === undefined || this.tabLike(view) !== undefined) {
      panel.dispose();
      return;
    }
    panel.iconPath = tabIcon(this.context.extensionUri);
    this.adopt(panel, view, nameOf(view.table));
    // The list has the table's name. The Tables view reports a search that fails.
    await this.tables.entries().catch(() => undefined);
    await this.tables.recheck([view.table]);
    const { summary } = this.tables.status(view.table) ?? {};
    if (summary !== undefined) this.tables.visit(summary);
    this.draw(view.table);
  }

  private adopt(panel: vscode.WebviewPanel, view: View, tableName: string): void {
    const channel = openChannel(panel, this.context.extensionUri, () => this.handlers(tab.view.table));
    const tab: Tab<View> = { panel, channel, view, tableName };
    this.tabs.add(tab);
    panel.onDidChangeViewState(() => this.draw(tab.view.table));
    panel.onDidDispose(() => this.tabs.delete(tab));
  }
}
