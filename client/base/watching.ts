// Hearing of changes to files, a burst at a time.
import * as vscode from "vscode";

const SETTLE_MS = 300;

export function watchPattern(
  pattern: vscode.GlobPattern,
  listener: (uri: vscode.Uri) => void,
): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(pattern);
  watcher.onDidCreate(listener);
  watcher.onDidChange(listener);
  watcher.onDidDelete(listener);
  return watcher;
}

interface Batch {
  readonly add: (location: string) => void;
  readonly dispose: () => void;
}

/** Gathers a burst of events. Later events do not put the handling off, so a busy writer cannot starve it. */
export function batched(handle: (locations: readonly string[]) => Promise<void>, restFactor = 0): Batch {
  const waiting = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  const flush = async (): Promise<void> => {
    const locations = [...waiting];
    waiting.clear();
    const started = performance.now();
    await handle(locations);
    timer = undefined;
    if (waiting.size > 0) schedule(Math.max(SETTLE_MS, restFactor * (performance.now() - started)));
  };
  const schedule = (delayMs = SETTLE_MS): void => {
    timer ??= setTimeout(() => void flush(), delayMs);
  };
  return {
    add(location) {
      waiting.add(location);
      schedule();
    },
    dispose: () => clearTimeout(timer),
  };
}
