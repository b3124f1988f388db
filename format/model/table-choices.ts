// What a table lets the user choose, so that pickers offer only legal changes.
import type { SortFieldDefinition, Term } from "./operation";

/** A field, with the changes that are legal for it, so that pickers offer nothing else. */
export interface ColumnChoices {
  readonly path: readonly string[];
  readonly type: string;
  readonly required: boolean;
  readonly comment?: string;
  /** Whether fields can be added under it. */
  readonly isStruct: boolean;
  /** False for the element, key or value of a collection, which cannot be renamed, moved or commented. */
  readonly isNamed: boolean;
  readonly canDrop: boolean;
  readonly canMakeOptional: boolean;
  /** Types that it may be widened to, as SQL writes them. */
  readonly widerTypes: readonly string[];
  /** Transforms that it may be partitioned or sorted by. */
  readonly transforms: readonly Term["transform"][];
}

export interface TableChoices {
  /** Every field at every depth, parents first. */
  readonly columns: readonly ColumnChoices[];
  /** Types that a new column may have, as SQL writes them. */
  readonly columnTypes: readonly string[];
  /** `text` is the term as SQL writes it: `day(event_ts)`. */
  readonly partitioning: readonly { readonly name: string; readonly text: string; readonly term: Term }[];
  /** As SQL writes it, or empty. */
  readonly sortOrder: string;
  /** Absent from a format that has no sort order, and no identifier fields. */
  readonly sortFields?: readonly SortFieldDefinition[];
  readonly identifierFields?: readonly (readonly string[])[];
  /** CHECK constraints as `[name, condition]`. */
  readonly constraints: readonly (readonly [string, string])[];
  readonly properties: readonly (readonly [string, string])[];
  readonly knownProperties: readonly { readonly key: string; readonly description: string }[];
}
