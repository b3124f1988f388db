// SET and RESET. Each reader starts after its keyword.
import { invalid } from "../../base/errors";
import type { Dialect } from "../../model/work";
import type { Cursor } from "../cursor";
import { DIALECT, TIME_ZONE, WAP_BRANCH, checkedSetting, defaultSetting, onlyTunes } from "./settings";
import type { ScriptState, StateChange } from "./state";
import { readTimeZone, timeZoneNamed } from "./time-zones";

function dialectNamed(name: string): Dialect {
  const dialect = name.toLowerCase();
  if (dialect === "spark" || dialect === "duckdb") return dialect;
  throw invalid(`${name} is not a dialect.`, "Write SET dialect = 'spark' or SET dialect = 'duckdb'.");
}

/** A key may hold hyphens, so it is every token up to the next space. */
function readKey(cursor: Cursor): string {
  let key = cursor.take("a setting's name", "word", "name", "string");
  while (cursor.peek()?.isSpaced === false && !cursor.sees("="))
    key += cursor.take("a setting's name", "word", "number", "symbol");
  return key.toLowerCase() === DIALECT ? DIALECT : key;
}

function settingsIn({
  dialect,
  timeZone = "UTC",
  settings = new Map(),
}: ScriptState): Map<string, string | null> {
  return new Map([[DIALECT, dialect ?? null], [TIME_ZONE, timeZone], ...settings]);
}

function showing(state: ScriptState, key?: string): StateChange {
  const all = settingsIn(state);
  const columns = ["key", "value"].map((name) => ({ name, type: "string" }));
  const rows = key === undefined ? [...all] : [[key, all.get(key) ?? defaultSetting(key) ?? null]];
  return { next: state, summary: "Nothing was set.", result: { columns, rows } };
}

function changed(next: ScriptState, key: string): StateChange {
  return {
    next,
    summary: `${key} is ${settingsIn(next).get(key) ?? "not set"} for the statements that follow.`,
  };
}

export function readSet(cursor: Cursor, state: ScriptState): StateChange {
  if (cursor.accept("TIME ZONE")) return changed({ ...state, timeZone: readTimeZone(cursor) }, TIME_ZONE);
  if (cursor.peek() === undefined || cursor.accept("- V")) return showing(state);
  const key = readKey(cursor);
  if (cursor.peek() === undefined) return showing(state, key);
  cursor.expect("=");
  // Spark keeps quotes in a value. It refuses them in the other settings, but takes any text for a branch.
  if (key === WAP_BRANCH && /^['"]/.test(cursor.peek()?.text ?? ""))
    throw invalid("Spark would take the quotes for part of the branch's name.", "Leave them out.");
  const value = cursor.take("a value", "word", "name", "string", "number");
  if (key === DIALECT) return changed({ ...state, dialect: dialectNamed(value) }, key);
  if (key === TIME_ZONE) return changed({ ...state, timeZone: timeZoneNamed(value) }, key);
  const next = { ...state, settings: new Map(state.settings).set(key, checkedSetting(key, value)) };
  return onlyTunes(key)
    ? { next, summary: `${key} only tunes Spark, and has no effect here.` }
    : changed(next, key);
}

export function readReset(cursor: Cursor, state: ScriptState): StateChange {
  const { dialect, timeZone } = state.defaults ?? {};
  // A bare RESET comes from a Spark script, whose later statements are still in Spark's dialect.
  if (cursor.peek() === undefined)
    return { next: { ...state, timeZone, settings: undefined }, summary: "Spark's settings are reset." };
  const key = readKey(cursor);
  if (key === DIALECT) return changed({ ...state, dialect }, key);
  if (key === TIME_ZONE) return changed({ ...state, timeZone }, key);
  const settings = new Map([...(state.settings ?? [])].filter(([name]) => name !== key));
  return changed({ ...state, settings }, key);
}
