import type { Located } from "../../../codec/json/node";
import { listText } from "../../../base/display";

export interface Identified<Id> {
  /** Undefined when it cannot be read. */
  readonly id: Located<Id> | undefined;
}

/** Items that the rest of the document refers to by id. */
export interface IdIndex<Id, Item> {
  readonly items: readonly Item[];
  /** The first item with each id. */
  readonly byId: ReadonlyMap<Id, Item>;
  /** The ids of the later items that share one. */
  readonly repeats: readonly Located<Id>[];
  /** False when an item or its id is unreadable, which another finding already reports. */
  readonly complete: boolean;
}

export function indexById<Id, Item extends Identified<Id>>(
  items: readonly (Item & Identified<Id>)[],
  { complete }: { complete: boolean },
): IdIndex<Id, Item> {
  const byId = new Map<Id, Item>();
  const repeats: Located<Id>[] = [];
  for (const item of items) {
    if (item.id === undefined) continue;
    if (byId.has(item.id.value)) repeats.push(item.id);
    else byId.set(item.id.value, item);
  }
  return { items, byId, repeats, complete: complete && items.every(({ id }) => id !== undefined) };
}

/** Whether the id certainly names nothing. */
export function lacksId<Id>(index: IdIndex<Id, unknown>, id: Id): boolean {
  return index.complete && !index.byId.has(id);
}

export function idsText(index: IdIndex<number, unknown>): string {
  return listText([...index.byId.keys()].map(String));
}

/** The item with the highest measure, among those that have one. */
export function highest<Item, Measure extends number | bigint>(
  items: Iterable<Item>,
  measure: (item: Item) => Measure | undefined,
): { item: Item; value: Measure } | undefined {
  let best: { item: Item; value: Measure } | undefined;
  for (const item of items) {
    const value = measure(item);
    if (value !== undefined && (best === undefined || value > best.value)) best = { item, value };
  }
  return best;
}
