import { invalid } from "../errors";

export interface SortKey {
  readonly column: number;
  readonly descending: boolean;
}

/** The terms of an ORDER BY over the columns `c0, c1, …`. */
export function sortSql(sort: readonly SortKey[] | undefined, columnCount: number): string[] {
  return (sort ?? []).map(({ column, descending }) => {
    if (column >= columnCount)
      throw invalid(`There is no column ${column + 1} to sort by.`, "Clear the sort.");
    return `c${column} ${descending ? "DESC" : "ASC"} NULLS LAST`;
  });
}
