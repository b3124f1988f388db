// Binds a compaction's sort order or Z-order to the table's schema.
import { invalid, unsupported } from "../../../base/errors";
import { inEditor } from "../../../base/remedy-actions";
import { orderableColumn, zOrderOf } from "../../../engine";
import type { RowOrder } from "../../../model/file-layout";
import type { OperationOf } from "../../../model/operation";
import { nameOf } from "../../../model/schema";
import { layoutOf } from "../../commit/data-files";
import type { Metadata, SortField } from "../../metadata/metadata";
import { activeFields, sortFieldsToJson, sortOrderText } from "../../metadata/partitioning";
import { bindSortFields } from "../schema/terms";

export interface CompactionOrder extends RowOrder {
  /** The id of the table's sort order that the new files follow, or 0 if there is none. */
  readonly sortOrderId: number;
  /** For the preview. */
  readonly sentence: string;
}

function orderKey(fields: readonly SortField[]): string {
  return JSON.stringify(sortFieldsToJson(fields));
}

function sortedBy(metadata: Metadata, fields: readonly SortField[]): CompactionOrder {
  const sortOrder = { id: 0, fields };
  const text = sortOrderText(metadata, sortOrder);
  const { sortBy } = layoutOf({ ...metadata, sortOrder });
  if (sortBy.length === 0)
    throw unsupported(`Lakescope cannot work out the sort order ${text}.`, "Give another one as sort_order.");
  const same = [metadata.sortOrder, ...metadata.sortOrders].find(
    (order) => orderKey(order.fields) === orderKey(fields),
  );
  // Engines order uuids differently, so files sorted by one must not claim a sort order.
  const hasUuid = sortBy.some(({ type }) => type.kind === "uuid");
  return { sortBy, sortOrderId: hasUuid ? 0 : (same?.id ?? 0), sentence: `Sorts the rows by ${text}.` };
}

function zOrderedBy(metadata: Metadata, paths: readonly (readonly string[])[]): CompactionOrder {
  const constant = activeFields(metadata.spec).filter(({ transform }) => transform.kind === "identity");
  const columns = paths
    .map((path) => orderableColumn(metadata.schema.fields, path))
    .filter(({ field }) => !constant.some(({ sourceId }) => sourceId === field.id));
  if (columns.length === 0) {
    throw invalid(
      "The Z-order has only partition columns, which have one value in each file already.",
      "Order by other columns.",
    );
  }
  return {
    ...zOrderOf(columns),
    sortOrderId: 0,
    sentence: `Z-orders the rows by ${columns.map(nameOf).join(", ")}.`,
  };
}

export function bindOrder(
  metadata: Metadata,
  order: NonNullable<OperationOf<"compact">["order"]>,
): CompactionOrder {
  if (order === "table") {
    if (metadata.sortOrder.fields.length > 0) return sortedBy(metadata, metadata.sortOrder.fields);
    throw invalid(
      "The table has no sort order.",
      "Give one, as in sort_order => 'id', or set one with ALTER TABLE t WRITE ORDERED BY.",
      inEditor("setSortOrder", "Choose the columns to sort by, or set the table's sort order."),
    );
  }
  if ("zorderBy" in order) return zOrderedBy(metadata, order.zorderBy);
  return sortedBy(metadata, bindSortFields(metadata.schema.fields, order.sortBy));
}
