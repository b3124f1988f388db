// The table as a full rewrite under another spec or order would leave it.
import { maxOf } from "../../../base/collections";
import { portableArgument } from "../../../sql/portable";
import { columnsSql, partitioningSql, sortOrderSql } from "../../../common/layout-sql";
import type { LayoutProposal, ProposedLayout } from "../../../model/layout-proposal";
import type { OperationOf } from "../../../model/operation";
import { layoutOf, metricsOf, tupleOf, writeOptions } from "../../commit/data-files";
import { type Metadata, type PartitionSpec, lineageFields } from "../../metadata/metadata";
import { partitionText, specText } from "../../metadata/partitioning";
import { prunersFor } from "../../scan/pruning";
import { specFields } from "../schema/partitioning";
import { bindOrder } from "./order";

type Order = OperationOf<"compact">["order"];

function specOf(metadata: Metadata, { partitionBy }: LayoutProposal): PartitionSpec {
  if (partitionBy === undefined) return metadata.spec;
  const ids = metadata.specs.map(({ id }) => id);
  const spec = { id: maxOf(ids, -1) + 1, fields: specFields(metadata, partitionBy) };
  return specText(metadata, spec) === specText(metadata, metadata.spec) ? metadata.spec : spec;
}

function orderOf(metadata: Metadata, { sortBy, zorderBy }: LayoutProposal): Order {
  if (zorderBy !== undefined) return { zorderBy };
  if (sortBy !== undefined) return sortBy.length === 0 ? undefined : { sortBy };
  return metadata.sortOrder.fields.length === 0 ? undefined : "table";
}

function statementsOf(
  { partitionBy, sortBy, zorderBy, targetFileBytes }: LayoutProposal,
  order: Order,
): string[] {
  const size = targetFileBytes === undefined ? "" : `, 'target-file-size-bytes', '${targetFileBytes}'`;
  const compaction = [
    "table => 't'",
    order && "strategy => 'sort'",
    zorderBy && `sort_order => ${portableArgument(`zorder(${columnsSql(zorderBy)})`)}`,
    `options => map('rewrite-all', 'true'${size})`,
  ];
  return [
    partitionBy && `ALTER TABLE t SET PARTITION SPEC (${partitioningSql(partitionBy)})`,
    sortBy &&
      `ALTER TABLE t WRITE ${sortBy.length === 0 ? "UNORDERED" : `ORDERED BY ${sortOrderSql(sortBy)}`}`,
    `CALL system.rewrite_data_files(${compaction.filter(Boolean).join(", ")})`,
  ].filter((statement) => statement !== undefined);
}

export function proposedLayoutOf(current: Metadata, proposal: LayoutProposal): ProposedLayout {
  const spec = specOf(current, proposal);
  const metadata = { ...current, spec, specs: [spec] };
  const order = orderOf(metadata, proposal);
  const { sortBy = [], isZOrder } = order === undefined ? {} : bindOrder(metadata, order);
  const writing = writeOptions(metadata, [...metadata.schema.fields, ...lineageFields(metadata)]);
  const prunerOf = prunersFor(metadata, metadata.schema.fields);
  return {
    layout: { partitionBy: layoutOf(metadata).partitionBy, sortBy, isZOrder },
    // Rows that move to another spec are ordered all at once.
    ranksByPartition: spec === current.spec,
    fields: writing.fields,
    targetBytes: proposal.targetFileBytes ?? writing.targetBytes,
    writing,
    statements: statementsOf(proposal, order),
    partitionName: (values) => partitionText(metadata, spec, tupleOf(metadata, values)),
    reads({ partition, statistics }, filter) {
      const { keepsPartition, keepsColumns } = prunerOf(filter);
      const written = {
        localPath: "",
        rowCount: 0,
        sizeBytes: 0,
        rowGroupOffsets: [],
        columnBytes: new Map(),
        statistics,
      };
      return (
        keepsPartition({ specId: spec.id, partition: tupleOf(metadata, partition) }) &&
        keepsColumns({ metrics: () => metricsOf(metadata, written) })
      );
    },
  };
}
