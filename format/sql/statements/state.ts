// What a script's earlier statements have set, which its later ones see.
import type { ResultSet } from "../../model/result";
import type { SqlSettings } from "../../model/work";

/** It follows from the script's text alone, so it is known before anything runs. */
export interface ScriptState extends SqlSettings {
  /** What the front end chose, and RESET returns to. */
  readonly defaults?: SqlSettings;
  /** What each USE has named, in order. Only the server can tell a catalog's name from a namespace's. */
  readonly uses?: readonly (readonly string[])[];
  /** The catalog in which a procedure that only reads was called. It holds only for that procedure's query. */
  readonly calledIn?: string;
  /** The other settings that SET has been given, by Spark's names. */
  readonly settings?: ReadonlyMap<string, string>;
  /** By name, in lower case. */
  readonly views?: ReadonlyMap<string, TemporaryView>;
}

export interface TemporaryView {
  readonly name: string;
  readonly query: string;
  /** New names for all the query's columns. */
  readonly columns?: readonly string[];
  /** Where it was defined. */
  readonly state: ScriptState;
}

/** The effect of a statement that changes no table, but only how later statements are read. */
export interface StateChange {
  readonly next: ScriptState;
  /** A sentence that says what now holds. */
  readonly summary: string;
  /** For a statement that is run for what it shows, such as a bare SET. */
  readonly result?: ResultSet;
  /** The name of the view that it defines. */
  readonly view?: string;
}

export function initialState({ dialect, timeZone }: SqlSettings = {}): ScriptState {
  return { dialect, timeZone, defaults: { dialect, timeZone } };
}
