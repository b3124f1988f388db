// The editor's settings reach the server as the variables that the command line reads.
import * as vscode from "vscode";

const VARIABLES = {
  memoryLimit: "LAKESCOPE_MEMORY_LIMIT",
  threads: "LAKESCOPE_THREADS",
  s3CacheGb: "LAKESCOPE_CACHE_GB",
};

/** A setting that is empty leaves its variable as the editor found it. */
export function settingsAsVariables(): Record<string, string> {
  const settings = vscode.workspace.getConfiguration("lakescope");
  return Object.fromEntries(
    Object.entries(VARIABLES).flatMap(([setting, variable]) => {
      const value = String(settings.get<string | number | null>(setting) ?? "");
      return value === "" ? [] : [[variable, value]];
    }),
  );
}

/** Restarting the server unasked would end whatever it is doing. */
export function offerReloadOnChange(isInUse: () => boolean): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration(async (event) => {
    if (!event.affectsConfiguration("lakescope") || !isInUse()) return;
    const message = "Lakescope takes up the new setting when the window is reloaded.";
    if ((await vscode.window.showInformationMessage(message, "Reload Window")) !== undefined)
      await vscode.commands.executeCommand("workbench.action.reloadWindow");
  });
}
