import * as vscode from "vscode";
import {
  graphRequest,
  profileRequest,
  storageUsageRequest,
  rowCountRequest,
  rowsRequest,
  trendRequest,
} from "../../server/protocol";
import { FORMATS } from "../base/formats";
import { pickVersion } from "../prompts/version";
import type { Server } from "../base/server";
import type { TablePreferences } from "../tables/preferences";
import type { TableList } from "../tables/list";
import { refusalOf, refusalsOf } from "../tables/refusals";
import { findVersion } from "../tables/versions";
import { createTab, openChannel, tabIcon, type Channel, type Handlers } from "./channel";
import type { TableView } from "./messages";
import { historyHandlers, historyContext } from "./history-context";

const VIEW_TYPE = "lakescope.table";

interface Tab {
  readonly panel: vscode.WebviewPanel;
  readonly channel: Channel;
  view: TableView;
}

/** The tabs that show tables' rows, history and storage, one for each table. */
export class TableTabs {
  private readonly tabs = new Map<string, Tab>();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly tables: TableList,
    private readonly preferences: TablePreferences,
  ) {
    context.subscriptions.push(
      tables.onDidChangeTable((location) => this.draw(location)),
      preferences.onDidChange((location) => this.draw(location)),
      server.onDidChooseDialect(() => this.tabs.forEach((_, location) => this.draw(location))),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel, view: TableView | undefined) => this.restore(panel, view),
      }),
    );
  }

  /** The location of the table whose tab is the active editor. */
  get activeTable(): string | undefined {
    return [...this.tabs.values()].find(({ panel }) => panel.active)?.view.table;
  }

  /** The tab keeps its filter unless `view` has one. Switching to History or Storage also keeps its version. */
  show(name: string, view: TableView): void {
    const tab = this.tabs.get(view.table);
    if (tab === undefined) {
      this.adopt(createTab(VIEW_TYPE, name, this.context.extensionUri), view);
    } else {
      const at = (view.panel ?? "rows") === "rows" ? view.at : tab.view.at;
      tab.view = { ...view, at, filter: view.filter ?? tab.view.filter };
      tab.panel.reveal();
    }
    this.draw(view.table);
  }

  private async restore(panel: vscode.WebviewPanel, view: TableView | undefined): Promise<void> {
    if (view === undefined || this.tabs.has(view.table)) {
      panel.dispose();
      return;
    }
    panel.iconPath = tabIcon(this.context.extensionUri);
    this.adopt(panel, view);
    await this.tables.recheck([view.table]);
    const { summary } = this.tables.status(view.table) ?? {};
    if (summary !== undefined) this.tables.visit(summary);
    this.draw(view.table);
  }

  private adopt(panel: vscode.WebviewPanel, view: TableView): void {
    const channel = openChannel(panel, this.context.extensionUri, this.handlers(view.table));
    this.tabs.set(view.table, { panel, channel, view });
    panel.onDidChangeViewState(() => this.draw(view.table));
    panel.onDidDispose(() => this.tabs.delete(view.table));
  }

  private handlers(table: string): Handlers {
    const { server, preferences } = this;
    return {
      ...historyHandlers(server, preferences, table),
      rows: (params, token) => server.request(rowsRequest, { ...params, table }, token),
      count: async (params, token) => {
        const count = await server.request(rowCountRequest, { ...params, table }, token);
        // Only a filter that has worked is worth remembering.
        await preferences.addFilter(table, params.filter);
        return count;
      },
      graph: (page, token) => server.request(graphRequest, { ...page, table }, token),
      trend: (_none, token, report) => server.requestReporting(trendRequest, { table }, token, report),
      version: ({ id }) => findVersion(server, table, id),
      setFilter: ({ filter }) => this.update(table, { filter }),
      setPanel: ({ panel }) => this.update(table, { panel }),
      profile: (params, token, report) =>
        server.requestReporting(profileRequest, { ...params, table }, token, report),
      storageUsage: (_none, token) => server.request(storageUsageRequest, { table }, token),
      showCurrent: () => this.update(table, { at: undefined }),
      pickVersion: async () => {
        const summary = await this.tables.describe(table);
        this.update(table, { at: await pickVersion(server, summary, "View Rows") });
      },
      rollBack: async ({ id }) => {
        const { name } = FORMATS[(await this.tables.describe(table)).format].rollBack;
        const args = { table, at: { kind: "version", id } };
        const outcome = await vscode.commands.executeCommand<{ kind: string }>(`lakescope.${name}`, args);
        if (outcome.kind === "committed") this.update(table, { at: undefined });
      },
    };
  }

  private update(table: string, change: Partial<TableView>): void {
    const tab = this.tabs.get(table);
    if (tab !== undefined) tab.view = { ...tab.view, ...change };
    this.draw(table);
  }

  /** A hidden tab reads nothing: it catches up when it is shown again. */
  private draw(table: string): void {
    const tab = this.tabs.get(table);
    if (tab?.panel.visible !== true) return;
    const { summary } = this.tables.status(table) ?? {};
    const traits = summary && FORMATS[summary.format];
    tab.channel.show({
      ...tab.view,
      kind: "table",
      dialectChoice: this.server.dialectChoice,
      revision: summary?.revision ?? "",
      ...historyContext(summary, this.preferences.keyOf(table)),
      rollBackTitle: refusalOf(summary, "roll-back") === undefined ? traits?.rollBack.title : undefined,
      canTag: summary !== undefined && refusalOf(summary, "create-ref") === undefined,
      filesRevision: this.tables.filesRevision(table),
      storage: summary && { format: summary.format, refusals: refusalsOf(summary) },
    });
  }
}
