// OPTIMIZE and REORG: the same rows in new files, with deletion vectors applied.
import { binPack, sumOf } from "../../../base/collections";
import { mapConcurrently } from "../../../base/concurrency";
import { bytesText, countText } from "../../../base/display";
import { TableError, invalid, present } from "../../../base/errors";
import { printJson } from "../../../base/json";
import { readParquetFooter } from "../../../codec/parquet/footer";
import { type Session, filePredicate, readLiveRows, rewriteGroups, writeInOrder } from "../../../engine";
import type { RowOrder } from "../../../model/file-layout";
import type { OperationOf } from "../../../model/operation";
import { type Plan, unchangedPlan, withPreview } from "../../../model/plan";
import { NO_FIELD_ID, allFields } from "../../../model/schema";
import type { Work } from "../../../model/work";
import { withSqlNames } from "../../../sql/duckdb/sql-text";
import { type Destination, type NewFile, adoptFile, writeOptionsAt } from "../../commit/data-files";
import { countsResult } from "../../../common/plans";
import { type LayoutPreview, REWRITE_NOTE, cutInto, layoutPreview } from "../../../common/preview/layout";
import { areDeletesDue } from "../../../common/health/thresholds";
import { type Edit, planOf } from "../../commit/plans";
import { type LogFile, type TableMetadata, bytesOf } from "../../log/actions";
import { targetFileBytes } from "../../log/table-properties";
import type { Snapshot } from "../../log/replay";
import type { DeltaSource } from "../../log/source";
import { groupByPartition, partitionOf, recordCount } from "../../log/values";
import { CHANGE_TYPE } from "../../scan/changes";
import { columnIdentifier, scanFileOf, stateOf } from "../../scan/scan";
import { fileMightMatch } from "../../scan/skipping";
import { bindOrder } from "./order";
import { fileAndRowCounts } from "../../views/health-metrics";
import { sizedFiles } from "../../views/sized-files";

const NOTHING_REWRITTEN = countsResult({ numFilesAdded: 0, numFilesRemoved: 0 });

/** As in Spark, a file is rewritten, whatever its size, once more than this share of its rows is deleted. */
const MAX_DELETED_RATIO = 0.05;

/** The file's approximate size once its deleted rows are gone. */
function liveBytesOf(file: LogFile): number {
  if (file.vector === undefined) return file.sizeBytes;
  return file.sizeBytes * (1 - file.vector.cardinality / (recordCount(file) || Infinity));
}

/**
 * Sets of one partition's files that add up to at most the target size. They are filled smallest first, or a large
 * file between two small ones would keep them apart. Each keeps the order of the log.
 */
function packBins(files: readonly LogFile[], metadata: TableMetadata): LogFile[][] {
  return groupByPartition(files, metadata).flatMap((partition) => {
    const bySize = partition
      .map((file, index) => ({ file, index, bytes: liveBytesOf(file) }))
      .sort((left, right) => left.bytes - right.bytes);
    return binPack(bySize, targetFileBytes(metadata), ({ bytes }) => bytes).map((bin) =>
      bin.sort((left, right) => left.index - right.index).map(({ file }) => file),
    );
  });
}

/** What OPTIMIZE would rewrite when it is given no order. Each bin becomes one file. */
function chooseBins(
  files: readonly LogFile[],
  metadata: TableMetadata,
  applyDeletes?: OperationOf<"compact">["applyDeletes"],
): LogFile[][] {
  function binsWith(isDue: (file: LogFile) => boolean): LogFile[][] {
    const candidates = files.filter((file) => file.sizeBytes < targetFileBytes(metadata) || isDue(file));
    return packBins(candidates, metadata).filter((bin) => bin.length > 1 || bin.some(isDue));
  }
  const isSparse = (file: LogFile): boolean =>
    file.vector !== undefined && file.vector.cardinality > MAX_DELETED_RATIO * (recordCount(file) ?? 0);
  const bins = binsWith(isSparse);
  if (applyDeletes === undefined) return bins;

  // Merging changes a partition's share of deletes, so the share is measured on the files that would be left.
  const rewritten = new Set(bins.flat());
  const due = new Set(
    groupByPartition(files, metadata).flatMap((partition) => {
      const left = partition.filter((file) => !rewritten.has(file));
      return applyDeletes === "all" || areDeletesDue(fileAndRowCounts(left)) ? partition : [];
    }),
  );
  return binsWith((file) => isSparse(file) || (due.has(file) && file.vector !== undefined));
}

async function rewrite(
  session: Session,
  source: DeltaSource,
  bin: readonly LogFile[],
  destination: Destination,
  order: RowOrder | undefined,
): Promise<NewFile[]> {
  const { metadata } = destination;
  const scan = stateOf(source, source.snapshot);
  const files = bin.map((file) => scanFileOf(source, file, metadata));
  const rows = await readLiveRows(session, scan, files, withSqlNames(scan.fields));
  let rowsIn = 0;
  for (const file of bin)
    rowsIn += recordCount(file) ?? (await readParquetFooter(source.storage, file.location)).rowCount;

  const first = present(bin[0], "a file");
  const added: NewFile[] = [];
  const expected = { rowCount: rowsIn, sizeBytes: bytesOf(bin) };
  const options = writeOptionsAt(destination, "moved");
  for await (const written of writeInOrder(session, rows.sql, expected, options, order))
    added.push(await adoptFile(destination, written, partitionOf(first, metadata), "moved"));
  const rowsDeleted = sumOf(bin, ({ vector }) => vector?.cardinality ?? 0);
  const rowsOut = sumOf(added, ({ rowCount }) => rowCount);
  if (rowsOut === rowsIn - rowsDeleted) return added;
  throw new TableError({
    code: "corrupt",
    message: `Compaction wrote ${rowsOut} rows from files that the log says hold ${rowsIn}, of which ${rowsDeleted} are deleted.`,
    remedy: `Nothing was committed. Check the files around ${first.location} against the log.`,
  });
}

async function selectedFiles(
  source: DeltaSource,
  where: string | undefined,
  work: Pick<Work, "signal" | "scope">,
): Promise<LogFile[]> {
  const { files, metadata } = source.snapshot;
  const predicate = await filePredicate(stateOf(source, source.snapshot), where, work);
  return [...files.values()].filter((file) => fileMightMatch(file, predicate, metadata));
}

function layoutAfter(snapshot: Snapshot, bins: readonly (readonly LogFile[])[]): LayoutPreview {
  const [sized, removed] = [sizedFiles(snapshot), new Set(bins.flat())];
  const kept = [...sized].flatMap(([file, size]) => (removed.has(file) ? [] : [size]));
  const written = bins.map((bin) => {
    const { partition } = present(bin[0] && sized.get(bin[0]), "a file");
    return cutInto(partition, sumOf(bin, liveBytesOf), targetFileBytes(snapshot.metadata));
  });
  const layout = layoutPreview([...sized.values()], [...kept, ...written], { note: REWRITE_NOTE });
  const withVectors = [...sized.keys()].filter(({ vector }) => vector !== undefined);
  const left = withVectors.filter((file) => !removed.has(file));
  const vectors = { name: "Deletion vectors", before: withVectors.length, after: left.length };
  return { ...layout, figures: vectors.before === 0 ? layout.figures : [...layout.figures, vectors] };
}

/** `description` names the kind of rewrite, for the commit and the preview. */
function planRewrite(
  source: DeltaSource,
  bins: readonly (readonly LogFile[])[],
  description: Pick<Edit, "operation" | "parameters" | "details">,
  order?: RowOrder,
): Plan {
  const { metadata, files: live } = source.snapshot;
  const removed = bins.flat();
  const vectors = removed.filter(({ vector }) => vector !== undefined).length;
  const size = `${countText(removed.length, "file")} (${bytesText(bytesOf(removed))})`;
  const expectedFiles = sumOf(bins, (bin) => Math.ceil(sumOf(bin, liveBytesOf) / targetFileBytes(metadata)));
  const edit = {
    ...description,
    removed,
    isRearranging: true,
    summary: `Rewrite ${removed.length} of ${countText(live.size, "data file")} (${bytesText(bytesOf(removed))}) into ${expectedFiles > bins.length ? "about " : ""}${expectedFiles}.`,
    details: [
      ...(description.details ?? []),
      ...(vectors === 0 ? [] : [`Applies ${countText(vectors, "deletion vector")}.`]),
      "The rows do not change. Earlier versions keep the old files, so disk use grows until they are vacuumed.",
    ],
    result: countsResult({ numFilesAdded: null, numFilesRemoved: removed.length }),
  };
  const plan = planOf(source, edit, {
    async prepare(files, work) {
      const destination = { root: source.root, metadata, files };
      const written = await rewriteGroups(bins, bytesOf, work, (session, bin) =>
        rewrite(session, source, bin, destination, order),
      );
      const added = written.flat();
      const sizes = added.map(({ sizeBytes }) => sizeBytes).sort((left, right) => left - right);
      const quantile = (share: number): number =>
        sizes[Math.min(sizes.length - 1, Math.floor(sizes.length * share))] ?? 0;
      return {
        ...edit,
        added: added.map(({ action }) => action),
        metrics: {
          numAddedFiles: added.length,
          numAddedBytes: bytesOf(added),
          numRemovedFiles: removed.length,
          numRemovedBytes: bytesOf(removed),
          numDeletionVectorsRemoved: vectors,
          minFileSize: quantile(0),
          p25FileSize: quantile(0.25),
          p50FileSize: quantile(0.5),
          p75FileSize: quantile(0.75),
          maxFileSize: quantile(1),
        },
        summary: `Rewrote ${size} into ${added.length} (${bytesText(bytesOf(added))}).`,
        result: countsResult({ numFilesAdded: added.length, numFilesRemoved: removed.length }),
      };
    },
  });
  return withPreview(plan, { ...layoutAfter(source.snapshot, bins), bytesRead: bytesOf(removed) });
}

function ensureNoOptions(statement: string, options: readonly unknown[] = []): void {
  if (options.length === 0) return;
  throw invalid(
    `${statement} takes no options.`,
    "To change the size of files, set the property delta.targetFileSize.",
  );
}

function predicateText(where: string | undefined): string {
  return printJson(where === undefined ? [] : [where]);
}

export async function planOptimize(
  source: DeltaSource,
  { where, options, order: asked, applyDeletes }: OperationOf<"compact">,
  { signal, scope }: Work,
): Promise<Plan> {
  ensureNoOptions("OPTIMIZE", options);
  const { metadata } = source.snapshot;
  const order = asked && bindOrder(metadata, asked);
  const selected = await selectedFiles(source, where, { signal, scope });
  // As in Spark, ordering takes every file, since one that was left out would overlap all the others.
  const bins =
    order === undefined ? chooseBins(selected, metadata, applyDeletes) : groupByPartition(selected, metadata);
  if (bins.length === 0) {
    const reason =
      order === undefined ? "no partition has small files to merge" : "there are no files to order";
    return unchangedPlan(`There is nothing to compact: ${reason}.`, NOTHING_REWRITTEN);
  }
  const parameters = {
    predicate: predicateText(where),
    zOrderBy: printJson(order?.isZOrder === true ? order.names : []),
    clusterBy: "[]",
    auto: "false",
  };
  const details = order && [
    `${order.isZOrder === true ? "Z-orders" : "Sorts"} the rows by ${order.names.join(", ")}.`,
  ];
  return planRewrite(source, bins, { operation: "OPTIMIZE", parameters, details }, order);
}

/** Only under column mapping can a column be dropped while the files keep its values. */
async function hasDroppedColumns(source: DeltaSource, { location }: LogFile): Promise<boolean> {
  const { fields, mapping } = source.snapshot.metadata;
  if (mapping === "none") return false;
  const stored = (await readParquetFooter(source.storage, location)).fields;
  return allFields(columnIdentifier(fields, mapping)(stored, { location, format: "parquet" })).some(
    ({ field }) => field.id === NO_FIELD_ID && field.name !== CHANGE_TYPE.name,
  );
}

/** Rewrites the files that still hold what the table no longer shows: deleted rows, and dropped columns. */
export async function planPurge(
  source: DeltaSource,
  { where, options }: OperationOf<"rewrite-deletes">,
  { signal, scope }: Work,
): Promise<Plan> {
  ensureNoOptions("REORG", options);
  const selected = await selectedFiles(source, where, { signal, scope });
  const hasDropped = await mapConcurrently(selected, signal, (file) => hasDroppedColumns(source, file));
  const chosen = selected.filter(({ vector }, index) => vector !== undefined || hasDropped[index]);
  if (chosen.length === 0) {
    return unchangedPlan(
      "There is nothing to purge: no file has a deletion vector or a dropped column.",
      NOTHING_REWRITTEN,
    );
  }
  const count = hasDropped.filter(Boolean).length;
  return planRewrite(source, packBins(chosen, source.snapshot.metadata), {
    operation: "REORG",
    parameters: { predicate: predicateText(where), applyPurge: "true" },
    details: count === 0 ? [] : [`Leaves out the dropped columns of ${countText(count, "file")}.`],
  });
}
