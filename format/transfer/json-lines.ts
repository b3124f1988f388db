// JSON Lines, or one JSON array of objects. DuckDB's reader would take each fraction through a double.
import { type Json, type JsonObject, isArray, isObject, parseJson } from "../codec/json";
import { invalid, messageOf } from "../errors";
import type { TextRows } from "./text-rows";

function parsed(text: string, where: string): Json {
  try {
    return parseJson(text);
  } catch (error) {
    throw invalid(
      `${where} is not JSON: ${messageOf(error)}.`,
      "Write one whole object on each line, or one array of objects.",
    );
  }
}

function* valuesOf(name: string, text: string): Generator<readonly [string, Json]> {
  // An array, or one object that is spread over several lines.
  if (/^\s*(\[|\{\s*\n)/.test(text)) {
    const whole = parsed(text, name);
    for (const [index, item] of (isArray(whole) ? whole : [whole]).entries())
      yield [`item ${index + 1}`, item];
    return;
  }
  for (const [index, line] of text.split(/\r\n?|\n/).entries())
    if (line.trim() !== "") yield [`line ${index + 1}`, parsed(line, `${name}, line ${index + 1}`)];
}

function* objectsOf(name: string, text: string): Generator<readonly [string, JsonObject]> {
  for (const [place, value] of valuesOf(name, text)) {
    if (!isObject(value))
      throw invalid(`${name}, ${place} is not an object.`, 'Write each row as {"column": value, …}.');
    yield [place, value];
  }
}

export function memberOf(object: JsonObject, key: string): Json {
  return Object.hasOwn(object, key) ? (object[key] ?? null) : null;
}

export function readJsonLines(name: string, text: string): TextRows {
  const keys = new Set<string>();
  for (const [, object] of objectsOf(name, text)) for (const key of Object.keys(object)) keys.add(key);
  if (keys.size === 0) throw invalid(`${name} is empty.`, "Give a file with at least one row.");
  const columns = [...keys];
  return {
    name,
    columns,
    description: "JSON",
    warnings: [],
    *rows() {
      for (const [place, object] of objectsOf(name, text))
        yield { place, cells: columns.map((key) => (Object.hasOwn(object, key) ? object[key] : undefined)) };
    },
  };
}
