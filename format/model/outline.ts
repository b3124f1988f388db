// A table's metadata as a tree. Each format builds its own nodes, and views draw them without knowing the format.

/** What a node stands for, so that commands can act on it. */
export type OutlineTarget =
  | {
      readonly kind:
        "schema" | "partitioning" | "sort-order" | "versions" | "refs" | "constraints" | "properties";
    }
  | { readonly kind: "column"; readonly path: readonly string[] }
  | { readonly kind: "partition-field" | "constraint"; readonly name: string }
  | { readonly kind: "version"; readonly id: string; readonly isCurrent: boolean }
  | { readonly kind: "branch" | "tag"; readonly name: string }
  | { readonly kind: "property"; readonly key: string; readonly value: string }
  | { readonly kind: "file"; readonly location: string };

/** A file of the table that can be shown as readable text. */
export interface DocumentRef {
  /** Tells the format how to decode the file. Opaque to everything else. */
  readonly kind: string;
  readonly location: string;
}

export interface TableDocument {
  readonly text: string;
  /** An editor language id. */
  readonly language: string;
}

export interface OutlineNode {
  /** Unique among its siblings and stable across commits. The keys from the root down address a node. */
  readonly key: string;
  readonly label: string;
  readonly description?: string;
  /** Exact values as `[name, value]`, for the tooltip. Plain text. */
  readonly facts?: readonly (readonly [string, string])[];
  /** What Copy puts on the clipboard. Defaults to the label. */
  readonly copyText?: string;
  /** A product icon's id. */
  readonly icon: string;
  readonly hasChildren?: boolean;
  readonly subject?: OutlineTarget;
  readonly document?: DocumentRef;
}

export interface PageRequest {
  readonly offset: number;
  readonly limit: number;
}

export interface Page<Item> {
  readonly items: readonly Item[];
  readonly total: number;
}

/** Builds only the items of the page asked for, since a list may have 100,000 entries. */
export function pageOf<Source, Item>(
  all: readonly Source[],
  { offset, limit }: PageRequest,
  build: (source: Source, index: number) => Item,
): Page<Item> {
  const items = all.slice(offset, offset + limit).map((source, index) => build(source, offset + index));
  return { items, total: all.length };
}

/** A node whose children are computed only when it is expanded. */
export interface LazyNode extends Omit<OutlineNode, "key" | "hasChildren"> {
  readonly children?: () => LazyChildren | Promise<LazyChildren>;
}

export interface LazyChildren {
  readonly page: (request: PageRequest) => Promise<Page<OutlineNode>>;
  readonly find: (key: string) => Promise<LazyNode | undefined>;
}

export function lazyChildren<Source>(
  sources: readonly Source[],
  keyOf: (source: Source, index: number) => string,
  build: (source: Source, index: number) => LazyNode | Promise<LazyNode>,
): LazyChildren {
  return {
    async page({ offset, limit }) {
      const items: OutlineNode[] = [];
      for (const [index, source] of sources.slice(offset, offset + limit).entries()) {
        const { children, ...node } = await build(source, offset + index);
        items.push({ ...node, key: keyOf(source, offset + index), hasChildren: children !== undefined });
      }
      return { items, total: sources.length };
    },
    async find(key) {
      const index = sources.findIndex((candidate, at) => keyOf(candidate, at) === key);
      return index < 0 ? undefined : build(sources[index] as Source, index);
    },
  };
}

export function fixedChildren(nodes: Readonly<Record<string, LazyNode>>): LazyChildren {
  return lazyChildren(
    Object.entries(nodes),
    ([key]) => key,
    ([, node]) => node,
  );
}

/** A page of the children of the node at `path`. It is empty if a later commit has removed that node. */
export async function childrenAt(
  root: LazyChildren,
  path: readonly string[],
  request: PageRequest,
): Promise<Page<OutlineNode>> {
  let level: LazyChildren | undefined = root;
  for (const key of path) level = await (await level?.find(key))?.children?.();
  return level?.page(request) ?? { items: [], total: 0 };
}

/** Leaves out the facts that have no value. */
export function factsOf(
  facts: Readonly<Record<string, string | number | bigint | boolean | undefined>>,
): [string, string][] {
  return Object.entries(facts).flatMap(([name, value]): [string, string][] =>
    value === undefined || value === "" ? [] : [[name, String(value)]],
  );
}

/** Joins the parts of a description, leaving out those that are absent. */
export function joinDescription(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
