/** Enough to hide a disk's latency, and far below the limit on open files. */
const AT_ONCE = 16;

/** Like `Promise.all` over a map, a few items at a time. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  signal: AbortSignal,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let first = 0; first < items.length; first += AT_ONCE) {
    signal.throwIfAborted();
    const running = items.slice(first, first + AT_ONCE).map((item) => work(item));
    // Nothing may still be writing when the caller starts to clean up after a failure.
    await Promise.allSettled(running);
    results.push(...(await Promise.all(running)));
  }
  return results;
}
