import * as vscode from "vscode";
import {
  blameRequest,
  enginesRequest,
  explainRequest,
  whatIfRequest,
  type TableSummary,
} from "../../server/protocol";
import type { Server } from "../base/server";
import type { TablePreferences } from "../tables/preferences";
import type { TableList } from "../tables/list";
import { createTab, openChannel, type Channel, type Handlers } from "./channel";
import type { Question } from "./messages";
import { historyHandlers, historyContext } from "./history-context";

const TITLES = { diff: "Diff", blame: "Blame", explain: "Explain", engines: "Engines" };
const BLAME_LIMIT = 100;

interface Tab {
  readonly panel: vscode.WebviewPanel;
  readonly channel: Channel;
  readonly table: TableSummary;
  readonly question: Question;
  readonly requestCount: number;
}

/** The tabs that answer a question about a table. Each is reused by the next question of its kind. */
export class QuestionTabs implements vscode.Disposable {
  private readonly tabs = new Map<string, Tab>();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly tables: TableList,
    private readonly preferences: TablePreferences,
  ) {
    const redraw = (location: string): void => {
      for (const tab of this.tabs.values()) if (tab.table.location === location) this.draw(tab);
    };
    context.subscriptions.push(
      this,
      preferences.onDidChange(redraw),
      tables.onDidChangeTable(redraw),
      server.onDidChooseDialect(() => this.askAgain()),
    );
  }

  /** The location of the table that the active editor is about. */
  get activeTable(): string | undefined {
    return [...this.tabs.values()].find(({ panel }) => panel.active)?.table.location;
  }

  show(table: TableSummary, question: Question, handlers: Handlers = {}): { kind: "shown"; table: string } {
    const id = `${question.kind}:${table.location}`;
    const title = `${table.name}: ${TITLES[question.kind]}`;
    const known = this.tabs.get(id);
    const { panel, channel } =
      known ?? this.open(id, title, { ...this.handlers(table.location), ...handlers });
    const tab = { panel, channel, table, question, requestCount: (known?.requestCount ?? 0) + 1 };
    this.tabs.set(id, tab);
    panel.reveal();
    this.draw(tab);
    return { kind: "shown", table: table.location };
  }

  dispose(): void {
    for (const { panel } of this.tabs.values()) panel.dispose();
  }

  /** The answer to a condition depends on the dialect. */
  private askAgain(): void {
    for (const [id, tab] of this.tabs) {
      const { question } = tab;
      const condition =
        "filter" in question ? question.filter : "where" in question ? question.where : undefined;
      if (!condition) continue;
      const asked = { ...tab, requestCount: tab.requestCount + 1 };
      this.tabs.set(id, asked);
      this.draw(asked);
    }
  }

  private open(id: string, title: string, handlers: Handlers): Pick<Tab, "panel" | "channel"> {
    const panel = createTab("lakescope.question", title, this.context.extensionUri);
    panel.onDidDispose(() => this.tabs.delete(id));
    return { panel, channel: openChannel(panel, this.context.extensionUri, handlers) };
  }

  private handlers(table: string): Handlers {
    const { server, preferences } = this;
    return {
      ...historyHandlers(server, preferences, table),
      blame: (question, token, report) => {
        const params = { ...question, table, key: preferences.keyOf(table), limit: BLAME_LIMIT };
        return server.requestReporting(blameRequest, params, token, report);
      },
      explain: async (params, token, report) => {
        const result = await server.requestReporting(explainRequest, { ...params, table }, token, report);
        await preferences.addFilter(table, params.filter);
        return result;
      },
      whatIf: (params, token, report) =>
        server.requestReporting(whatIfRequest, { ...params, table }, token, report),
      engines: (_none, token, report) => server.requestReporting(enginesRequest, { table }, token, report),
      forgetFilter: ({ filter }) => preferences.forgetFilter(table, filter),
    };
  }

  private draw({ channel, table, question, requestCount }: Tab): void {
    const { location, name } = table;
    channel.show({
      ...question,
      ...historyContext(this.tables.status(location)?.summary ?? table, this.preferences.keyOf(location)),
      tableName: name,
      requestCount,
      filters: this.preferences.filtersOf(location),
    });
  }
}
