import * as vscode from "vscode";
import type { StatementParams } from "../../server/protocol";
import { createTab, openChannel, type Channel } from "./channel";
import type { ReportScreen, ResultScreen, Screen } from "./messages";

/** The tabs that show the results of queries, and reports. A tab is reused by the next result of the same title. */
export class ResultTabs implements vscode.Disposable {
  private readonly tabs = new Map<
    string,
    { panel: vscode.WebviewPanel; channel: Channel; query?: StatementParams }
  >();

  constructor(private readonly extensionUri: vscode.Uri) {}

  show(title: string, result: Omit<ResultScreen, "kind" | "statement">, query: StatementParams): void {
    this.open(title, { ...result, statement: query.statement, kind: "result" }, query);
  }

  showReport(report: Omit<ReportScreen, "kind">): void {
    this.open(report.title, { ...report, kind: "report" });
  }

  dispose(): void {
    for (const { panel } of this.tabs.values()) panel.dispose();
  }

  private open(title: string, screen: Screen, query?: StatementParams): void {
    let tab = this.tabs.get(title);
    if (tab === undefined) {
      const panel = createTab("lakescope.result", title, this.extensionUri);
      panel.onDidDispose(() => this.tabs.delete(title));
      const exportResult = (): Thenable<unknown> =>
        vscode.commands.executeCommand("lakescope.exportRows", { rows: this.tabs.get(title)?.query });
      tab = { panel, channel: openChannel(panel, this.extensionUri, { exportResult }) };
      this.tabs.set(title, tab);
    }
    tab.query = query;
    tab.panel.reveal();
    tab.channel.show(screen);
  }
}
