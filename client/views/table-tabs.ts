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
import type { Handlers } from "./channel";
import { FollowingTabs } from "./following-tabs";
import type { TableScreen, TableView } from "./messages";
import { historyHandlers, historyContext } from "./history-context";

/** The tabs that show tables' rows, history and storage, one for each table. */
export class TableTabs extends FollowingTabs<TableView> {
  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
    tables: TableList,
    private readonly preferences: TablePreferences,
  ) {
    super("lakescope.table", context, tables);
    context.subscriptions.push(
      preferences.onDidChange((location) => this.draw(location)),
      server.onDidChooseDialect(() => this.draw()),
    );
  }

  /** The tab keeps its filter unless `view` has one. Switching to History or Storage also keeps its version. */
  show(name: string, view: TableView): void {
    this.open(name, view, (old) => ({
      ...view,
      at: (view.panel ?? "rows") === "rows" ? view.at : old.at,
      filter: view.filter ?? old.filter,
      pinned: view.filter === undefined ? old.pinned : undefined,
    }));
  }

  protected subjectOf(): undefined {
    return undefined;
  }

  protected async followColumns(view: TableView): Promise<TableView | undefined> {
    const pinned = await this.preferences.followFilter(view.table, view.at, view.filter, view.pinned);
    return pinned && { ...view, filter: pinned.text, pinned };
  }

  protected handlers(table: string): Handlers {
    const { server, preferences } = this;
    return {
      ...historyHandlers(server, preferences, table),
      rows: (params, token) => server.request(rowsRequest, { ...params, table }, token),
      count: async (params, token) => {
        const count = await server.request(rowCountRequest, { ...params, table }, token);
        // Only a filter that has worked is worth remembering.
        await preferences.addFilter(table, params.filter, params.at);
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
    this.change(table, (view) => ({ ...view, ...change }));
  }

  protected screenOf(view: TableView): TableScreen {
    const { table } = view;
    const { summary } = this.tables.status(table) ?? {};
    const traits = summary && FORMATS[summary.format];
    return {
      ...view,
      kind: "table",
      dialectChoice: this.server.dialectChoice,
      revision: summary?.revision ?? "",
      ...historyContext(summary, this.preferences.keyOf(table)),
      rollBackTitle: refusalOf(summary, "roll-back") === undefined ? traits?.rollBack.title : undefined,
      canTag: summary !== undefined && refusalOf(summary, "create-ref") === undefined,
      filesRevision: this.tables.filesRevision(table),
      storage: summary && { format: summary.format, refusals: refusalsOf(summary) },
    };
  }
}
