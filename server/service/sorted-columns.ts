import type { Field } from "../../format/model/schema";
import type { RowsPage, SortedColumn } from "../protocol";

/** A grid's sort, for a version in which its columns may have other places or names. One that is not there is left out. */
export function sortedColumns(
  sort: readonly SortedColumn[] = [],
  fields: readonly Field[],
  columnIds: readonly string[],
): RowsPage["sort"] {
  return sort.flatMap(({ id, descending, column: given }) => {
    const column = id === undefined ? given : columnIds.indexOf(id);
    return column < 0 ? [] : { column, name: fields[column]?.name ?? "", id, descending };
  });
}
