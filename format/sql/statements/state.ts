// What a script's earlier statements have set, which its later ones see.
import type { ResultSet } from "../../model/plan";
import type { SqlSettings } from "../../model/work";

/** It follows from the script's text alone, so it is known before anything runs. */
export interface ScriptState extends SqlSettings {
  /** What the front end chose, and RESET returns to. */
  readonly defaults?: SqlSettings;
  /** The other settings that SET has been given, by Spark's names. */
  readonly settings?: ReadonlyMap<string, string>;
}

/** The effect of a statement that changes no table, but only how later statements are read. */
export interface StateChange {
  readonly next: ScriptState;
  /** A sentence that says what now holds. */
  readonly summary: string;
  /** For a statement that is run for what it shows, such as a bare SET. */
  readonly result?: ResultSet;
}

export function initialState({ dialect, timeZone }: SqlSettings = {}): ScriptState {
  return { dialect, timeZone, defaults: { dialect, timeZone } };
}
