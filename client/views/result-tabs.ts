import * as vscode from "vscode";
import type { StatementParams } from "../../server/protocol";
import { openChannel, tabIcon, type Channel } from "./channel";
import type { ResultScreen } from "./messages";

/** The tabs that show the results of queries. A tab is reused by the next result of the same title. */
export class ResultTabs implements vscode.Disposable {
  private readonly tabs = new Map<string, { panel: vscode.WebviewPanel; channel: Channel }>();

  constructor(private readonly extensionUri: vscode.Uri) {}

  show(title: string, result: Omit<ResultScreen, "kind" | "statement">, query: StatementParams): void {
    let tab = this.tabs.get(title);
    if (tab === undefined) {
      const panel = vscode.window.createWebviewPanel("lakescope.result", title, vscode.ViewColumn.Active, {
        retainContextWhenHidden: true,
      });
      panel.iconPath = tabIcon(this.extensionUri);
      panel.onDidDispose(() => this.tabs.delete(title));
      tab = { panel, channel: openChannel(panel, this.extensionUri, {}) };
      this.tabs.set(title, tab);
    }
    tab.panel.reveal();
    tab.channel.show({ ...result, statement: query.statement, kind: "result" });
  }

  dispose(): void {
    for (const { panel } of this.tabs.values()) panel.dispose();
  }
}
