// The editor's settings reach the server as the variables that the command line reads.
import * as vscode from "vscode";

const VARIABLES = {
  memoryLimit: "LAKESCOPE_MEMORY_LIMIT",
  threads: "LAKESCOPE_THREADS",
  s3CacheGb: "LAKESCOPE_CACHE_GB",
};

/** An empty setting is skipped, so the variable keeps the value that the editor was started with. */
export function settingsAsVariables(): Record<string, string> {
  const settings = vscode.workspace.getConfiguration("lakescope");
  return Object.fromEntries(
    Object.entries(VARIABLES).flatMap(([setting, variable]) => {
      const value = String(settings.get<string | number | null>(setting) ?? "");
      return value === "" ? [] : [[variable, value]];
    }),
  );
}

/** Asks first, because restarting the server would abort its running work. */
export function offerReloadOnChange(isInUse: () => boolean): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration(async (event) => {
    if (!event.affectsConfiguration("lakescope") || !isInUse()) return;
    const message = "Reload the window to apply the new Lakescope setting.";
    if ((await vscode.window.showInformationMessage(message, "Reload Window")) !== undefined)
      await vscode.commands.executeCommand("workbench.action.reloadWindow");
  });
}
