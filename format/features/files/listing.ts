// Sections whose lines Lakescope decodes itself. The engine is loaded only to filter or sort them.
import { LRUCache } from "lru-cache";
import {
  type DataType,
  type Field,
  type Value,
  childrenOf,
  isFloating,
  optionalField,
  typeText,
} from "../../model/schema";
import { type Cell, isComposite, scalarText, shortestFloat } from "../../model/value";
import type { SqlSettings } from "../../model/work";
import type { SortKey } from "../../sql/duckdb/sort";
import type { Section, SectionLines } from "./data-file";

export type Line = readonly Value[];

export interface LineSource {
  /** A `variant` field holds booleans, numbers and text that are already cells, and compares as text. */
  readonly fields: readonly Field[];
  count(signal: AbortSignal): Promise<number>;
  /** Shorter than `limit` only at the end. */
  slice(offset: number, limit: number, signal: AbortSignal): Promise<readonly Line[]>;
}

const SEARCHES_KEPT = 2;

/** A value as JSON: see "Values in JSON" in docs/command-line.md. */
function cellOfValue(type: DataType, value: Value): Cell {
  if (value === null) return null;
  if (isComposite(value)) {
    if (type.kind === "list") return value.map((item) => cellOfValue(type.element.type, item));
    const members = (parts: Line): Cell =>
      Object.fromEntries(
        childrenOf(type).map((field, index) => [
          type.kind === "map" ? (index === 0 ? "key" : "value") : field.name,
          cellOfValue(field.type, parts[index] ?? null),
        ]),
      );
    return type.kind === "map" ? value.filter(isComposite).map(members) : members(value);
  }
  if (typeof value === "boolean") return value;
  if (typeof value !== "number" || type.kind === "date") return scalarText(type, value);
  if (isFloating(type) && !Number.isFinite(value)) return String(value);
  return type.kind === "float" ? shortestFloat(value) : value;
}

/** Reads the lines in file order, so that no part of the file is decoded twice. */
async function linesAt(source: LineSource, positions: Float64Array, signal: AbortSignal): Promise<Line[]> {
  const found = new Map<number, readonly Line[]>();
  for (const position of positions.toSorted()) found.set(position, await source.slice(position, 1, signal));
  return [...positions].flatMap((position) => found.get(position) ?? []);
}

export function linesOf(source: LineSource): SectionLines {
  const { fields } = source;
  const searches = new LRUCache<string, Float64Array>({ max: SEARCHES_KEPT });

  /** The positions that match, in order. They are cached, because each page of a scroll repeats the search. */
  async function search(
    filter: string,
    sort: readonly SortKey[],
    signal: AbortSignal,
    { dialect }: SqlSettings = {},
  ): Promise<Float64Array> {
    const key = JSON.stringify([filter, sort, dialect]);
    const { searchLines } = await import("../../engine");
    const positions = searches.get(key) ?? (await searchLines(source, { filter, sort, dialect }, signal));
    searches.set(key, positions);
    return positions;
  }

  return {
    count: async (filter = "", signal, settings) =>
      filter === "" ? source.count(signal) : (await search(filter, [], signal, settings)).length,

    async page({ offset, limit, filter = "", sort = [], dialect }, signal) {
      const lines = await (filter === "" && sort.length === 0
        ? source.slice(offset, limit, signal)
        : linesAt(
            source,
            (await search(filter, sort, signal, { dialect })).subarray(offset, offset + limit),
            signal,
          ));
      return {
        columns: fields.map(({ name, type }) => ({
          name,
          type: typeText(type.kind === "variant" ? STRING : type),
        })),
        rows: lines.map((line) => fields.map(({ type }, index) => cellOfValue(type, line[index] ?? null))),
      };
    },
  };
}

/** Builds a line only when it is asked for, since a footer may describe a million column chunks. */
export function listing<Item>(
  types: Readonly<Record<string, DataType>>,
  items: readonly Item[],
  lineOf: (item: Item) => Line | Promise<Line>,
): SectionLines {
  return linesOf({
    fields: Object.entries(types).map(([name, type]) => optionalField(name, type)),
    count: () => Promise.resolve(items.length),
    async slice(offset, limit, signal) {
      const lines: Line[] = [];
      for (const item of items.slice(offset, offset + limit)) {
        signal.throwIfAborted();
        lines.push(await lineOf(item));
      }
      return lines;
    },
  });
}

export const [BOOLEAN, INT, LONG, STRING] = [
  { kind: "boolean" },
  { kind: "int" },
  { kind: "long" },
  { kind: "string" },
] as const;

type Pair = readonly [key: string, value: string | undefined];

/** `facts` are what the format itself records, and `properties` the keys that the writer chose. */
export function metadataSection(facts: readonly Pair[], properties: Iterable<Pair>): Section {
  const lines = [
    ...facts.filter(([, value]) => value !== undefined).map((pair) => ["file", ...pair]),
    ...Array.from(properties, (pair) => ["property", ...pair]),
  ];
  return {
    name: "metadata",
    title: "Metadata",
    noun: "key",
    ...listing({ kind: STRING, key: STRING, value: STRING }, lines, (line) =>
      line.map((part) => part ?? null),
    ),
  };
}
