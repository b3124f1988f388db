import { present } from "./errors";

/** Enough to hide a disk's or a network's latency, and far below the limit on open files. */
export const AT_ONCE = 16;

/** Like `Promise.all` over a map, a few items at a time. Of several failures, the earliest item's is thrown. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  signal: AbortSignal,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const failures = new Map<number, unknown>();
  const waiting = items.entries();
  async function worker(): Promise<void> {
    for (const [index, item] of waiting) {
      if (failures.size > 0) return;
      try {
        signal.throwIfAborted();
        results[index] = await work(item);
      } catch (error) {
        failures.set(index, error);
      }
    }
  }
  // Nothing may still be writing when the caller starts to clean up after a failure.
  await Promise.all(items.slice(0, AT_ONCE).map(worker));
  if (failures.size > 0) throw failures.get(Math.min(...failures.keys()));
  return results;
}

/** Yields results in order. Read-ahead grows as results are taken, so a caller that stops early wastes little. */
export async function* mapAhead<Item, Result>(
  items: readonly Item[],
  signal: AbortSignal,
  work: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const running: Promise<Result>[] = [];
  for (let taken = 0; taken < items.length; taken++) {
    signal.throwIfAborted();
    for (const item of items.slice(taken + running.length, taken + Math.min(taken + 1, AT_ONCE))) {
      const result = work(item);
      // A failure is thrown when its result is due. The caller may stop sooner, so mark it as handled.
      result.catch(() => undefined);
      running.push(result);
    }
    yield await present(running.shift(), "the next item");
  }
}

/** For work that is short, or that must not be left half done. */
export const UNCANCELLABLE = new AbortController().signal;
