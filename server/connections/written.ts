// The connections in the text of one lakescope.json. Each is checked by itself, so that a fault in one hides no other.
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import { type Json, isObject } from "../../format/base/json";
import { type Refusal, asTableError } from "../../format/base/errors";
import { nearest } from "../../format/base/spelling";
import { catalogOfType } from "../../format/catalogs/registry/catalogs";
import type { ConnectionSettings } from "../../format/storage/connection/connection";
import { normalizeLocation } from "../../format/storage/location";
import { STORES } from "../../format/storage/registry/stores";
import { type Claims, databasesNamedIn, unreadableName } from "./claims";
import { checkConnection } from "./faults";
import { SETTING_KEYS, parseJsonc } from "./settings";

export type WrittenConnection = { readonly name: string; readonly line?: number; readonly claims: Claims } & (
  { readonly settings: ConnectionSettings } | { readonly problem: Refusal }
);

const entriesOf = (value: Json): [string, Json][] =>
  isObject(value) ? Object.entries(value).map(([key, inner]) => [key, inner ?? null]) : [];
const hasType = (value: Json): boolean => isObject(value) && "type" in value;

function claimsOf(file: string, given: Json): Claims {
  const { type, uri } = isObject(given) ? given : { type: undefined, uri: undefined };
  const databases = databasesNamedIn(file, JSON.stringify(given));
  if (typeof type === "string" && (type === "pyiceberg" || catalogOfType(type) !== undefined))
    return { databases };
  if (typeof uri !== "string") return { databases, prefix: "" };
  if (STORES.some((store) => store.uri.pattern.test(uri)))
    return { databases, prefix: normalizeLocation(uri) };
  return { databases, prefix: STORES.some((store) => store.type === type) ? "" : undefined };
}

/** Text that is not JSON has no certain meaning, so none of it is used. Its names are still worth finding. */
export function unreadableConnections(file: string, text: string, problem: Refusal): WrittenConnection[] {
  const root = parseTree(text);
  const parsed = (root && findNodeAtLocation(root, ["connections"]))?.children ?? [];
  const seen = text.matchAll(/"(?!connections"|sse")([\w-]+)"\s*:?\s*\{[^{}]*?"type"/g);
  const names = new Set([
    ...parsed.flatMap(({ children: [key, value] = [] }) =>
      value?.type === "object" ? String(key?.value) : [],
    ),
    ...[...seen].map(([, name = ""]) => name),
  ]);
  const claims = { databases: databasesNamedIn(file, text), prefix: "", isWholeFile: true };
  return (names.size > 0 ? [...names] : [unreadableName(file)]).map((name) => ({ name, problem, claims }));
}

export function writtenConnections(file: string, text: string): WrittenConnection[] {
  let json: Json;
  try {
    json = parseJsonc(file, text);
  } catch (error) {
    return unreadableConnections(file, text, asTableError(error));
  }
  const root = parseTree(text);
  function lineOf(path: readonly string[]): number {
    const node = root && findNodeAtLocation(root, [...path]);
    if (node === undefined) return path.length === 0 ? 1 : lineOf(path.slice(0, -1));
    return text.slice(0, node.offset).split("\n").length;
  }
  function faulty(
    name: string,
    given: Json,
    path: string[],
    cause: string,
    rest: Omit<Refusal, "message">,
  ): WrittenConnection {
    const line = lineOf(path);
    const problem = { ...rest, message: `${cause}, on line ${line} of ${file}.` };
    return { name, line, claims: claimsOf(file, given), problem };
  }

  return entriesOf(json).flatMap(([key, value]): WrittenConnection[] => {
    if (key === "connections") {
      if (!isObject(value)) {
        const remedy = 'Write it as {"prod": {"type": "rest", "uri": "https://host/api/catalog"}}.';
        const message = `"connections" is not an object, on line ${lineOf([key])} of ${file}.`;
        return unreadableConnections(file, text, { message, remedy });
      }
      return entriesOf(value).map(([name, given]) => {
        const checked = checkConnection(name, given);
        if ("settings" in checked)
          return { name, line: lineOf([key, name]), claims: claimsOf(file, given), ...checked };
        const { path, cause, ...rest } = checked;
        return faulty(name, given, [key, name, ...path], cause, rest);
      });
    }
    if (SETTING_KEYS.includes(key)) return [];
    // A misspelt "connections", or a misplaced brace, leaves connections under a key that is not known.
    const cause = `There is no setting "${key}"`;
    const isMisspelt = nearest(key, ["connections"]) !== undefined;
    const remedy = isMisspelt ? 'Did you mean "connections"?' : 'A connection belongs inside "connections".';
    const strays = hasType(value) ? [[key, value] as const] : entriesOf(value);
    return strays
      .filter(([, given]) => isMisspelt || hasType(given))
      .map(([name, given]) => faulty(name, given, [key], cause, { remedy }));
  });
}
