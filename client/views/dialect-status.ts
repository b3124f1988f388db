// The status bar item that shows the dialect in force, wherever SQL or a filter is typed.
import path from "node:path";
import * as vscode from "vscode";
import { DIALECT_TITLES, type DialectInForce, SQL_LANGUAGE, dialectRequest } from "../../server/protocol";
import type { Server } from "../base/server";
import type { ConnectionList } from "../tables/connection-list";
import { FILE_EDITORS } from "./file-editor";
import type { TableTree } from "./tree";

const PAUSE_MS = 150;

function activeScript(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor?.document.languageId === SQL_LANGUAGE ? editor : undefined;
}

function isOwnTabActive(): boolean {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  if (input instanceof vscode.TabInputCustom) return FILE_EDITORS.includes(input.viewType);
  return input instanceof vscode.TabInputWebview && input.viewType.includes("lakescope.");
}

/** At the cursor, if a script is in front. */
export function dialectInForce(server: Server): Promise<DialectInForce> {
  const editor = activeScript();
  const uri = editor?.document.uri;
  return server.request(dialectRequest, {
    script: editor?.document.getText() ?? "",
    offset: editor?.document.offsetAt(editor.selection.active) ?? 0,
    folder: uri?.scheme === "file" ? path.dirname(uri.fsPath) : undefined,
  });
}

function tooltipOf({ dialect, isSetInScript }: DialectInForce, isChosen: boolean): string {
  if (dialect === undefined)
    return "No SQL dialect is chosen. Queries and filters are DuckDB's, and a change that Spark would read differently is refused.";
  const origin = isSetInScript
    ? "by a SET in this file"
    : isChosen
      ? "for this workspace"
      : "by lakescope.json";
  return `Queries, filters and changes are in ${DIALECT_TITLES[dialect]}'s SQL, chosen ${origin}.`;
}

export function registerDialectStatus(
  server: Server,
  connections: ConnectionList,
  tree: TableTree,
): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("lakescope.dialect", vscode.StatusBarAlignment.Right, 101);
  item.name = "Lakescope SQL Dialect";
  item.command = "lakescope.chooseDialect";
  let timer: NodeJS.Timeout | undefined;
  let turn = 0;

  async function draw(own: number): Promise<void> {
    // The commands of the Tables view ask for conditions too.
    const isWanted =
      activeScript() !== undefined || isOwnTabActive() || (tree.isVisible && server.hasStarted);
    // Running a statement reports a mistake in the settings.
    const found = isWanted
      ? await dialectInForce(server).catch(() => ({ ...server.dialectChoice, isSetInScript: false }))
      : undefined;
    if (own !== turn) return;
    if (found === undefined) {
      item.hide();
      return;
    }
    const title = found.dialect === undefined ? "None" : DIALECT_TITLES[found.dialect];
    item.text = `Dialect: ${title}${found.isSetInScript ? " (SET)" : ""}`;
    item.tooltip = tooltipOf(found, server.dialectChoice.isDialectChosen === true);
    item.show();
  }

  function schedule(): void {
    clearTimeout(timer);
    const own = ++turn;
    timer = setTimeout(() => void draw(own), PAUSE_MS);
  }

  schedule();
  return vscode.Disposable.from(
    item,
    { dispose: () => clearTimeout(timer) },
    server.onDidChooseDialect(schedule),
    connections.onDidChange(schedule),
    tree.onDidChangeVisibility(schedule),
    vscode.window.tabGroups.onDidChangeTabs(schedule),
    vscode.window.tabGroups.onDidChangeTabGroups(schedule),
    vscode.window.onDidChangeActiveTextEditor(schedule),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (textEditor === activeScript()) schedule();
    }),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document === activeScript()?.document) schedule();
    }),
  );
}
