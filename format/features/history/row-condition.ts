// From a row of the grid to a condition that finds it again. The user can edit it and run it, in any dialect.
import { collationOf } from "../../sql/duckdb/collations";
import { withSqlNames } from "../../sql/duckdb/sql-text";
import { portableValue } from "../../sql/portable";
import { quoteIfNeeded } from "../../sql/tokens";
import { invalid } from "../../base/errors";
import { type DataType, type Field, isRepeated, leafFields, pathOf } from "../../model/schema";
import type { Cell } from "../../model/value";

const UNCOMPARED: readonly DataType["kind"][] = ["variant", "geometry", "geography", "unknown"];

/** Compares the key's columns, or all columns if there is no key. Lists, maps and variants are left out. */
export function conditionFor(
  columns: readonly Field[],
  keyIds: readonly number[],
  row: readonly Cell[],
): string {
  if (row.length !== columns.length)
    throw invalid("The row does not have the table's columns, which may have changed.", "Refresh the rows.");
  const fields = withSqlNames(columns);
  const comparisons = leafFields(fields).flatMap((leaf) => {
    const { field, ancestors } = leaf;
    const isKey = keyIds.length === 0 || [...ancestors, field].some(({ id }) => keyIds.includes(id));
    if (!isKey || isRepeated(leaf) || UNCOMPARED.includes(field.type.kind)) return [];
    const path = pathOf(leaf);
    const cell = path
      .slice(1)
      .reduce<Cell | undefined>(
        (parent, name) => (parent as Readonly<Record<string, Cell>> | null | undefined)?.[name],
        row[fields.indexOf(ancestors[0] ?? field)],
      );
    const name = path.map(quoteIfNeeded).join(".");
    if (cell === undefined || cell === null) return `${name} IS NULL`;
    // A comparison by a collation is refused, and would find other rows too.
    const order = collationOf(field.type) === undefined ? "" : " COLLATE C";
    return typeof cell === "object" ? [] : `${name}${order} = ${portableValue(field.type, String(cell))}`;
  });
  if (comparisons.length > 0) return comparisons.join(" AND ");
  throw invalid("The row has no plain value by which to find it.", "Give a condition instead.");
}
