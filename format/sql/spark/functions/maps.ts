// Functions of maps.
import { invalid } from "../../../base/errors";
import { cast } from "../casts/cast";
import { commonType } from "../values/coercion";
import {
  elementOf,
  ensureTyped,
  hasNull,
  keyOf,
  keysOf,
  mapOf,
  mapType,
  soughtType,
  storedKey,
  unlessNull,
  valueOf,
  valuesOf,
} from "../values/collections";
import { notSpark, untranslated } from "../values/errors";
import { eachElement, entryType, membersOf } from "../values/nested";
import { type Datum, type Typed, converted, literalOf, typed } from "../values/typed";
import { BOOLEAN, STRING, VOID, arrayOf, typeName } from "../values/types";
import type { Functions } from "./definition";

/** Plain characters, escaped punctuation, `\s` and classes of those, each perhaps repeated. */
const SIMPLE_PATTERN =
  /^(([^\\^$.|?*+()[\]{}]|\\[!-/:-@[-`{-~stn]|\[([^\\^[\]&-]|&(?!&)|\\[!-/:-@[-`{-~tn])+\])[*+?]?)+$/;

/** A delimiter is a regular expression. Only those that Java and JavaScript plainly read alike are taken. */
function delimiterOf(pattern: string): RegExp {
  const isSimple = SIMPLE_PATTERN.test(pattern) && !/[\ud800-\udfff]/.test(pattern);
  const spelled = pattern.replace(/\\./g, (escape) => (escape === "\\s" ? "[ \\t-\\r]" : escape));
  const delimiter = isSimple ? new RegExp(spelled) : undefined;
  if (delimiter === undefined || delimiter.test(""))
    throw untranslated(`str_to_map with the delimiter '${pattern}'`);
  return delimiter;
}

function textToMap(text: string, betweenPairs: string, inPair: string): Datum {
  const entries = new Map<string, string | null>();
  const separator = delimiterOf(inPair);
  for (const pair of text.split(delimiterOf(betweenPairs))) {
    const found = separator.exec(pair);
    const key = pair.slice(0, found?.index);
    if (entries.has(key))
      throw invalid(`str_to_map found the key '${key.slice(0, 80)}' twice.`, "A map's keys must be unique.");
    entries.set(key, found && pair.slice(found.index + found[0].length));
  }
  return [...entries];
}

export const MAPS: Functions = {
  map: {
    takes: "any...",
    coerce: (_, ...args) =>
      args.map((_arg, at) =>
        commonType(
          "map",
          args.filter((_other, index) => index % 2 === at % 2).map(({ type }) => type),
        ),
      ),
    translate(_, ...args) {
      if (args.length % 2 === 1) throw notSpark("map takes keys and values in pairs.");
      const keys = args.filter((_arg, at) => at % 2 === 0).map(storedKey);
      const values = args.filter((_arg, at) => at % 2 === 1).map(({ sql }) => sql);
      const isTwoLists = args.length === 2 && args.every(({ type }) => type.kind === "array");
      return converted(
        `map([${keys.join(", ")}], [${values.join(", ")}])`,
        mapType(args[0]?.type ?? VOID, args[1]?.type ?? VOID),
        isTwoLists ? { spark: "makes one entry of two arrays", duckdb: "pairs their elements" } : "same",
      );
    },
  },
  map_keys: { takes: "=map", translate: (_, map) => ({ ...keysOf(map), inDuckDb: "same" }) },
  map_values: { takes: "=map", translate: (_, map) => ({ ...valuesOf(map), inDuckDb: "same" }) },
  map_entries: {
    takes: "=map",
    translate: (_, map) =>
      converted(`map_entries(${map.sql})`, arrayOf(entryType(keyOf(map), valueOf(map))), "same"),
  },
  map_contains_key: {
    takes: "=map, any",
    coerce({ name }, map, key) {
      ensureTyped(name, map, key);
      return [undefined, soughtType(name, keyOf(map), key.type)];
    },
    translate: (call, map, key) =>
      typed(`list_contains(${cast(keysOf(map), arrayOf(key.type), call).sql}, ${key.sql})`, BOOLEAN),
  },
  map_from_arrays: { takes: "=array, =array", translate: (_, keys, values) => mapOf(keys, values) },
  map_from_entries: {
    takes: "=array",
    translate(_, entries) {
      const entry = elementOf(entries);
      if (entry.kind !== "struct" || entry.members.length !== 2)
        throw notSpark(`map_from_entries takes structs of two fields, and not ${typeName(entry)}.`);
      const side = (at: number): Typed =>
        eachElement(entries.sql, entry, (each) => membersOf(each)[at] ?? each);
      const { sql, type } = mapOf(side(0), side(1));
      return typed(`CASE WHEN NOT ${hasNull(entries.sql)} THEN ${sql} END`, type);
    },
  },
  map_concat: {
    takes: "=map...",
    coerce({ name }, ...maps) {
      ensureTyped(name, ...maps);
      const types = maps.map(({ type }) => type);
      return maps.map(() => commonType(name, types));
    },
    translate(_, ...maps) {
      const [first] = maps;
      if (first === undefined) return converted("map()", mapType(STRING, STRING));
      const joined = (side: (map: Typed) => Typed): Typed =>
        typed(`list_concat(${maps.map((map) => side(map).sql).join(", ")})`, side(first).type);
      return typed(unlessNull(maps, mapOf(joined(keysOf), joined(valuesOf)).sql), first.type);
    },
  },
  str_to_map: {
    takes: "string, string?, string?",
    translate: (call, text, betweenPairs = literalOf(","), inPair = literalOf(":")) =>
      call.native(
        { name: call.name, gives: mapType(STRING, STRING), compute: textToMap },
        text,
        betweenPairs,
        inPair,
      ),
  },
};
