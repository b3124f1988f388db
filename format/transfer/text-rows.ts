// What a CSV or a JSON file holds, before any cell has been given a type.
import type { Json } from "../codec/json";

export interface TextRow {
  /** Where a person finds it, such as `row 5`. */
  readonly place: string;
  /** One for each column. Those of a CSV file are text or null. Undefined is a key that a JSON row lacks. */
  readonly cells: readonly (Json | undefined)[];
}

export interface TextRows {
  /** The file's own name, for messages. */
  readonly name: string;
  readonly columns: readonly string[];
  /** Absent for JSON, whose values say themselves whether they are numbers. */
  readonly delimiter?: string;
  /** How the file is laid out, in a few words. */
  readonly description: string;
  readonly warnings: readonly string[];
  /** Reads the rows anew each time, so that they are never all held at once. */
  rows(): Iterable<TextRow>;
}
