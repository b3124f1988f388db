// The table as a full rewrite under other partition columns or another order would leave it.
import type { Json } from "../../../base/json";
import { portableArgument } from "../../../sql/portable";
import { columnsSql, partitioningSql, sortOrderSql } from "../../../common/layout-sql";
import type { ColumnStatistics } from "../../../model/file-layout";
import type { LayoutProposal, ProposedLayout } from "../../../model/layout-proposal";
import { type FieldRange, mightMatch, rangeOfValue } from "../../../model/pruning";
import { type ResolvedField, fieldById } from "../../../model/schema";
import { indexedFieldIds, writeOptions } from "../../commit/data-files";
import { partitionColumnsFor } from "../../constraints/definition";
import { type TableMetadata, metadataFrom } from "../../log/actions";
import type { Snapshot } from "../../log/replay";
import { physicalName } from "../../log/schema";
import { boundToJson, partitionName, partitionValueText } from "../../log/values";
import { columnRange } from "../../scan/skipping";
import { bindOrder } from "./order";

/** The range as it would be read back from the log, which truncates some bounds and has none for some types. */
function storedRange(
  metadata: TableMetadata,
  placed: ResolvedField,
  statistics: ColumnStatistics,
): FieldRange {
  const nested = (value: Json | undefined): Json | undefined =>
    [...placed.ancestors, placed.field].reduceRight<Json | undefined>(
      (inner, field) => ({ [physicalName(field, metadata.mapping)]: inner }),
      value,
    );
  const [minValues, maxValues] = (["lower", "upper"] as const).map((side) => {
    const bound = statistics.nanCount ? undefined : statistics[side];
    const isStorable = bound !== undefined && (typeof bound !== "number" || Number.isFinite(bound));
    return nested(isStorable ? boundToJson(placed.field.type, bound, side) : undefined);
  });
  const nullCount = nested(statistics.nullCount);
  return columnRange(
    { numRecords: statistics.valueCount, nullCount, minValues, maxValues },
    placed,
    metadata,
  );
}

function statementsOf(
  { partitionBy, sortBy = [], zorderBy, targetFileBytes }: LayoutProposal,
  repartitions: boolean,
): string[] {
  const columns = partitionBy?.length ? ` PARTITIONED BY (${partitioningSql(partitionBy)})` : "";
  return [
    targetFileBytes !== undefined &&
      `ALTER TABLE t SET TBLPROPERTIES ('delta.targetFileSize' = '${targetFileBytes}')`,
    repartitions && `REPLACE TABLE t${columns} AS SELECT * FROM t`,
    zorderBy !== undefined && `OPTIMIZE t ZORDER BY (${columnsSql(zorderBy)})`,
    sortBy.length > 0 &&
      `CALL system.rewrite_data_files(table => 't', sort_order => ${portableArgument(sortOrderSql(sortBy))})`,
    !repartitions && zorderBy === undefined && sortBy.length === 0 && "OPTIMIZE t",
  ].filter((statement) => statement !== false);
}

export function proposedLayoutOf(
  { metadata: current, protocol }: Snapshot,
  proposal: LayoutProposal,
): ProposedLayout {
  const { partitionBy, sortBy = [], zorderBy, targetFileBytes } = proposal;
  const before = current.partitionFields.map(({ name }) => name);
  const partitionColumns =
    partitionBy === undefined ? before : partitionColumnsFor(current.fields, partitionBy);
  const repartitions = JSON.stringify(partitionColumns) !== JSON.stringify(before);
  const metadata = repartitions ? metadataFrom({ ...current.native, partitionColumns }, protocol) : current;
  const asked = zorderBy === undefined ? sortBy.length > 0 && { sortBy } : { zorderBy };
  const order = asked === false ? undefined : bindOrder(metadata, asked);
  const writing = writeOptions(metadata, "moved");
  const indexed = indexedFieldIds(metadata);
  return {
    layout: {
      partitionBy: metadata.partitionFields.map(({ id, type }) => ({ fieldId: id, type })),
      sortBy: order?.sortBy ?? [],
      isZOrder: order?.isZOrder,
    },
    ranksByPartition: true,
    fields: metadata.fields,
    targetBytes: targetFileBytes ?? writing.targetBytes,
    writing,
    statements: statementsOf(proposal, repartitions),
    partitionName: (values) =>
      partitionName(
        metadata,
        metadata.partitionFields.map((field, index) => partitionValueText(field, values[index] ?? null)),
      ),
    reads: ({ partition, statistics }, filter) =>
      mightMatch(filter, (fieldId) => {
        const index = metadata.partitionFields.findIndex(({ id }) => id === fieldId);
        if (index >= 0) return rangeOfValue(partition[index] ?? null);
        const [placed, measured] = [fieldById(metadata.fields, fieldId), statistics.get(fieldId)];
        return placed && measured && indexed.has(fieldId)
          ? storedRange(metadata, placed, measured)
          : undefined;
      }),
  };
}
