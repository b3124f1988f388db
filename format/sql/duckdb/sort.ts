import { invalid } from "../../base/errors";
import { ensureUncollated } from "./collations";
import type { Column } from "./column-origins";

export interface SortKey {
  readonly column: number;
  readonly descending: boolean;
}

/** The terms of an ORDER BY over the columns `c0, c1, …`. */
export function sortSql(sort: readonly SortKey[] | undefined, columns: readonly Column[]): string[] {
  return (sort ?? []).map(({ column, descending }) => {
    const sorted = columns[column];
    if (sorted === undefined)
      throw invalid(`There is no column ${column + 1} to sort by.`, "Clear the sort.");
    ensureUncollated([sorted]);
    return `c${column} ${descending ? "DESC" : "ASC"} NULLS LAST`;
  });
}
