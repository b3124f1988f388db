// Rows as plain data, as a query or a finished change gives them.
import type { Cell } from "./value";

export interface ResultColumn {
  readonly name: string;
  /** As people read it, such as `decimal(9, 2)`. */
  readonly type: string;
}

export interface ResultSet {
  readonly columns: readonly ResultColumn[];
  readonly rows: readonly (readonly Cell[])[];
}

export const NO_RESULT: ResultSet = { columns: [], rows: [] };
