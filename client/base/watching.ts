// File watchers, and batching of their events.
import * as vscode from "vscode";

const BATCH_MS = 300;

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

/**
 * Batches a burst of events. Later events do not delay the batch, so a busy writer cannot starve it. After a batch,
 * it pauses for `pauseFactor` times as long as handling that batch took.
 */
export function batched(handle: (locations: readonly string[]) => Promise<void>, pauseFactor = 0): Batch {
  const waiting = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  const flush = async (): Promise<void> => {
    const locations = [...waiting];
    waiting.clear();
    const started = performance.now();
    await handle(locations);
    timer = undefined;
    if (waiting.size > 0) schedule(Math.max(BATCH_MS, pauseFactor * (performance.now() - started)));
  };
  const schedule = (delayMs = BATCH_MS): void => {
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
