// What the casts of each family of types share.
import type { Environment, Typed } from "../values/typed";
import type { SparkType } from "../values/types";

export interface Conversion extends Environment {
  /** SQL for a value that cannot be converted: an error in CAST, and null in TRY_CAST. */
  readonly fail: string;
  /** Casts another value in the same way, such as an element or an intermediate result. */
  cast(value: Typed, to: SparkType): Typed;
}

/** Undefined if the pair of types is not its own. It may use `value.sql` many times. */
export type Caster = (value: Typed, to: SparkType, conversion: Conversion) => Typed | undefined;

/** Without the spaces and control characters around it, which Spark ignores when it converts text. */
export function trimmed(sql: string): string {
  return String.raw`regexp_replace(${sql}, '^[\x00-\x20\x7F]+|[\x00-\x20\x7F]+$', '', 'g')`;
}
