import type { Field } from "../../format/model/schema";
import type { SortedColumn } from "../protocol";

/**
 * A grid's sort, for a version in which its columns may have other places or names. One that is not there is left out.
 * The name is tried before the id, since a Delta table without column mapping numbers its columns by position.
 */
export function sortedColumns(
  sort: readonly SortedColumn[] = [],
  fields: readonly Field[],
): (SortedColumn & { name: string })[] {
  return sort.flatMap(({ column, name, id, descending }) => {
    // The engine refuses a position that is out of range.
    if (name === undefined) return { column, name: fields[column]?.name ?? "", descending };
    const field = fields.find((each) => each.name === name) ?? fields.find((each) => each.id === id);
    return field === undefined
      ? []
      : { column: fields.indexOf(field), name: field.name, id: field.id, descending };
  });
}
