// File watchers, and batching of their events.
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";

const BATCH_MS = 300;
const LONGEST_PAUSE_MS = 3000;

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

interface Batch<Key = string> {
  readonly add: (key: Key) => void;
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

/**
 * Handles each key by itself, one call at a time, `delayMs` after its first event. While its events keep coming, the
 * pause between calls doubles up to a few seconds, and is never shorter than a call took, within that limit.
 */
export function paced<Key>(handle: (key: Key) => Promise<void>, delayMs = 0): Batch<Key> {
  const [waiting, running] = [new Set<Key>(), new Set<Key>()];
  const run = async (key: Key): Promise<void> => {
    running.add(key);
    await sleep(delayMs);
    for (let pauseMs = BATCH_MS; waiting.delete(key); pauseMs *= 2) {
      const started = performance.now();
      await handle(key);
      await sleep(Math.min(Math.max(pauseMs, performance.now() - started), LONGEST_PAUSE_MS));
    }
  };
  return {
    add(key) {
      waiting.add(key);
      if (!running.has(key)) void run(key).finally(() => running.delete(key));
    },
    dispose: () => waiting.clear(),
  };
}
