import * as vscode from "vscode";
import type { Services } from "./commands/command";
import { runInTurn } from "./commands/operation";
import { contextValueOf } from "./menus";
import { registerCommands } from "./register-commands";
import { ConnectionList } from "./tables/connection-list";
import { Server } from "./base/server";
import { TablePreferences } from "./tables/preferences";
import { TableList } from "./tables/list";
import { watchTables, watchConnections } from "./tables/watch";
import { registerDialectStatus } from "./views/dialect-status";
import { Documents } from "./views/documents";
import { registerFileEditor } from "./views/file-editor";
import { HealthView } from "./views/health";
import { showFailure } from "./views/notices";
import { Previews } from "./views/previews";
import { QuestionTabs } from "./views/question-tabs";
import { ResultTabs } from "./views/result-tabs";
import { registerSparkLenses } from "./views/spark-lenses";
import { TableTabs } from "./views/table-tabs";
import { TableTree } from "./views/tree";

let running: Server | undefined;

/** Only registers things. Searching for tables and starting the server wait until something needs them. */
export function activate(context: vscode.ExtensionContext): void {
  const server: Server = (running = new Server(context, () => tables.entries()));
  const tables = new TableList(server, context.workspaceState);
  const connections = new ConnectionList(server, context.secrets);
  const preferences = new TablePreferences(
    context.workspaceState,
    server,
    (table) => tables.status(table)?.summary?.id,
  );
  // This comes before the tabs' own listeners, so that they find the table's key and filters under its new name.
  context.subscriptions.push(tables.onDidRename(({ from, to }) => preferences.move(from, to)));
  const views = {
    tree: new TableTree(context, server, tables, connections, contextValueOf),
    health: new HealthView(context, server, tables, connections),
    documents: new Documents(context, server),
    tabs: new TableTabs(context, server, tables, preferences),
    questions: new QuestionTabs(context, server, tables, preferences, (table, operations) =>
      runInTurn(services, table, operations),
    ),
    results: new ResultTabs(context.extensionUri),
    previews: new Previews(context, server),
  };
  const services: Services = { server, tables, connections, preferences, ...views };
  context.subscriptions.push(
    views.results,
    registerFileEditor(server, context.extensionUri),
    watchTables(tables),
    tables.onDidChangeList(() => server.tablesChanged()),
    tables.onDidChangeTable(() => server.tablesChanged()),
    watchConnections(connections),
    // What a table allows, and whether it can be reached at all, depends on its connection.
    connections.onDidChange(() => Promise.all([tables.recheck(), server.tablesChanged()])),
    // A SQLite database is only recognised as a catalog once it has a table.
    tables.onDidChangeList(() => connections.reload()),
    tables.onDidChangeCatalog(() => connections.relist()),
    // The folder of a table that a SQLite catalog has dropped is listed by itself again.
    tables.onDidChangeCatalog(() => connections.reload()),
    connections.onDidLeaveSecrets(showFailure),
    registerSparkLenses(server, connections),
    registerDialectStatus(server, connections, views.tree),
    tables.onDidChangeTable((location) => void preferences.follow(location)),
    registerCommands(services),
    vscode.workspace.onDidGrantWorkspaceTrust(async () => {
      await server.grantTrust();
      await Promise.all([tables.recheck(), connections.reload()]);
      views.tree.redraw();
    }),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
