// Checks the order that OPTIMIZE is asked for against the table's columns, and binds it to their ids.
import { invalid } from "../../../base/errors";
import { inEditor } from "../../../base/remedy-actions";
import { orderableColumn, zOrderOf } from "../../../engine";
import type { RowOrder } from "../../../model/file-layout";
import type { OperationOf } from "../../../model/operation";
import { type ResolvedField, nameOf } from "../../../model/schema";
import { indexedFieldIds } from "../../commit/data-files";
import type { TableMetadata } from "../../log/actions";

function ensureSkippable(metadata: TableMetadata, placed: ResolvedField): void {
  const { id } = placed.field;
  if (metadata.partitionFields.some((field) => field.id === id)) {
    throw invalid(
      `${nameOf(placed)} is a partition column, so it has one value in each file already.`,
      "Order by other columns.",
    );
  }
  if (!indexedFieldIds(metadata).has(id)) {
    throw invalid(
      `The table keeps no statistics for ${nameOf(placed)}, so ordering by it would skip no files.`,
      "Add it to the property delta.dataSkippingStatsColumns, or without that, raise delta.dataSkippingNumIndexedCols.",
    );
  }
}

export function bindOrder(
  metadata: TableMetadata,
  order: NonNullable<OperationOf<"compact">["order"]>,
): RowOrder & { readonly names: readonly string[] } {
  if (order === "table")
    throw invalid(
      "A Delta table has no sort order.",
      "Name the columns: OPTIMIZE t ZORDER BY (…).",
      inEditor("zOrderFiles", "Choose the columns to order the files by."),
    );
  const paths = "zorderBy" in order ? order.zorderBy : order.sortBy.map(({ column }) => column);
  const columns = paths.map((path) => orderableColumn(metadata.fields, path));
  for (const column of columns) ensureSkippable(metadata, column);
  const names = columns.map(nameOf);
  if ("zorderBy" in order) return { ...zOrderOf(columns), names };

  const sortBy = order.sortBy.map(({ column, transform, descending = false, nullsFirst = !descending }) => {
    if (transform !== "identity")
      throw invalid(`A Delta table cannot be sorted by ${transform}().`, "Sort by the column itself.");
    const { id, type } = orderableColumn(metadata.fields, column).field;
    return { fieldId: id, type, descending, nullsFirst };
  });
  return { sortBy, names };
}
