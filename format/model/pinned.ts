// Keys and filters that outlive a rename, because each column that they name is pinned to its id.

export interface PinnedColumn {
  readonly name: string;
  /** From `Table.columnId`. Without it, the column is found by its name. */
  readonly id?: string;
  /** Whether the version that it was last looked for in lacks it. */
  readonly isMissing?: boolean;
}

/** A column's name in a filter's text, from `start` up to `end`. */
export interface Mention extends PinnedColumn {
  readonly start: number;
  readonly end: number;
}

export interface PinnedFilter {
  readonly text: string;
  /** In the order of the text. Absent until the filter has been read against a schema. */
  readonly columns?: readonly Mention[];
}
