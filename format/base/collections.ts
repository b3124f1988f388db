export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group === undefined) groups.set(key, [item]);
    else group.push(item);
  }
  return groups;
}

/** The value that a cache holds for a key. If there is none, `create` makes it, and the cache keeps it. */
export function getOrCreate<Key, Value>(
  cache: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  create: (key: Key) => NoInfer<Value>,
): Value {
  let value = cache.get(key);
  if (value === undefined) cache.set(key, (value = create(key)));
  return value;
}

export function sumOf<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + amountOf(item), 0);
}

/** `Math.max` with a spread overflows the stack on long lists. */
export function maxOf(values: readonly number[], atLeast: number): number {
  return values.reduce((highest, value) => Math.max(highest, value), atLeast);
}

/** Packs items, in order, into bins of at most `capacity`. A larger item gets a bin to itself. */
export function binPack<Item>(
  items: readonly Item[],
  capacity: number,
  sizeOf: (item: Item) => number,
): Item[][] {
  const bins: Item[][] = [];
  let room = -Infinity;
  for (const item of items) {
    if (sizeOf(item) > room) {
      bins.push([]);
      room = capacity;
    }
    bins.at(-1)?.push(item);
    room -= sizeOf(item);
  }
  return bins;
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}
