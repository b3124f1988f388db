// Keeps the list of connections in step with the files that define them.
import path from "node:path";
import * as vscode from "vscode";
import { SETTINGS_FILE } from "../../server/protocol";
import { batched, watchPattern } from "../base/watching";
import type { ConnectionList } from "./connection-list";
import { DATABASES, PYICEBERG_FILE } from "./detect-connections";

export function watchConnections(connections: ConnectionList): vscode.Disposable {
  const reload = batched(() => connections.reload());
  const note = ({ fsPath }: vscode.Uri): void => reload.add(fsPath);
  // Any program's database matches, and may be written all day.
  const databases = vscode.workspace.createFileSystemWatcher(DATABASES, false, true, false);
  databases.onDidCreate(note);
  databases.onDidDelete(note);
  return vscode.Disposable.from(
    reload,
    databases,
    watchPattern(`**/{${SETTINGS_FILE},${PYICEBERG_FILE}}`, note),
    // The user's own files lie outside the workspace.
    vscode.workspace.onDidSaveTextDocument(({ uri }) => {
      if ([SETTINGS_FILE, PYICEBERG_FILE].includes(path.basename(uri.fsPath))) note(uri);
    }),
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused) reload.add("");
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => reload.add("")),
  );
}
