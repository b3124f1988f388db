// OPTIMIZE: the same rows in fewer files, with deletion vectors applied.
import { printJson } from "../../codec/json";
import { groupBy, inBins, sumOf } from "../../collections";
import { bytesText, countText } from "../../display";
import { filePredicate } from "../../engine/paging";
import { readLiveRows } from "../../engine/relation";
import { type Session, openSession } from "../../engine/session";
import { withSqlNames } from "../../engine/sql-text";
import { writeRows } from "../../engine/write";
import { readParquetFooter } from "../../codec/parquet-footer";
import { TableError, invalid, present } from "../../errors";
import type { OperationOf } from "../../operation";
import { type Plan, type Work, unchangedPlan } from "../../plan";
import { type Destination, type NewFile, adoptFile, writeOptions } from "../commit/data-files";
import { targetFileBytes } from "../commit/settings";
import type { LogFile, TableMetadata } from "../log/actions";
import type { DeltaSource } from "../log/source";
import { partitionOf, recordCount } from "../log/values";
import { scanFileOf, stateOf } from "../scan/scan";
import { fileMightMatch } from "../scan/skipping";
import { countsResult, planOf } from "./plans";

/** As in Spark, a file is rewritten, whatever its size, once more than this share of its rows is deleted. */
const MOST_DELETED = 0.05;

function bytesOf(files: readonly { readonly sizeBytes: number }[]): number {
  return sumOf(files, ({ sizeBytes }) => sizeBytes);
}

function chooseBins(files: readonly LogFile[], metadata: TableMetadata): LogFile[][] {
  const target = targetFileBytes(metadata);
  const isSparse = (file: LogFile): boolean =>
    file.vector !== undefined && file.vector.cardinality > MOST_DELETED * (recordCount(file) ?? 0);
  const candidates = files.filter((file) => file.sizeBytes < target || isSparse(file));
  return [...groupBy(candidates, (file) => printJson(partitionOf(file, metadata))).values()]
    .flatMap((partition) => inBins(partition, target, ({ sizeBytes }) => sizeBytes))
    .filter((bin) => bin.length > 1 || bin.some(isSparse));
}

async function rewrite(
  session: Session,
  source: DeltaSource,
  bin: readonly LogFile[],
  destination: Destination,
): Promise<NewFile[]> {
  const { metadata } = destination;
  const scan = stateOf(source, source.snapshot);
  const rows = await readLiveRows(
    session,
    scan,
    bin.map((file) => scanFileOf(source, file, metadata)),
    withSqlNames(scan.fields),
  );
  let rowsIn = 0;
  for (const file of bin)
    rowsIn += recordCount(file) ?? (await readParquetFooter(source.storage, file.location)).rowCount;

  const first = present(bin[0], "a file");
  const added: NewFile[] = [];
  for await (const written of writeRows(
    session,
    rows.sql,
    { rowCount: rowsIn, sizeBytes: bytesOf(bin) },
    writeOptions(metadata, "moved"),
  )) {
    added.push(await adoptFile(destination, written, partitionOf(first, metadata), "moved"));
  }
  const [rowsDeleted, rowsOut] = [
    sumOf(bin, ({ vector }) => vector?.cardinality ?? 0),
    sumOf(added, ({ rowCount }) => rowCount),
  ];
  if (rowsOut === rowsIn - rowsDeleted) return added;
  throw new TableError({
    code: "corrupt",
    message: `OPTIMIZE wrote ${rowsOut} rows from files that the log says hold ${rowsIn}, of which ${rowsDeleted} are deleted.`,
    remedy: `Nothing was committed. Check the files around ${first.location} against the log.`,
  });
}

async function selectedFiles(
  source: DeltaSource,
  where: string | undefined,
  signal: AbortSignal,
): Promise<LogFile[]> {
  const { files, metadata } = source.snapshot;
  const predicate = await filePredicate(stateOf(source, source.snapshot), where, signal);
  return [...files.values()].filter((file) => fileMightMatch(file, predicate, metadata));
}

export async function planOptimize(
  source: DeltaSource,
  { where, options = [] }: OperationOf<"compact">,
  { signal }: Work,
): Promise<Plan> {
  if (options.length > 0)
    throw invalid(
      "OPTIMIZE takes no options.",
      "To change the size of files, set the property delta.targetFileSize.",
    );
  const { metadata, files: live } = source.snapshot;
  const bins = chooseBins(await selectedFiles(source, where, signal), metadata);
  const removed = bins.flat();
  if (bins.length === 0)
    return unchangedPlan(
      "There is nothing to compact: no partition has small files to merge.",
      countsResult({ numFilesAdded: 0, numFilesRemoved: 0 }),
    );

  const vectors = removed.filter(({ vector }) => vector !== undefined).length;
  const size = `${countText(removed.length, "file")} (${bytesText(bytesOf(removed))})`;
  const edit = {
    operation: "OPTIMIZE",
    parameters: {
      predicate: printJson(where === undefined ? [] : [where]),
      zOrderBy: "[]",
      clusterBy: "[]",
      auto: "false",
    },
    removed,
    isRearranging: true,
    summary: `Rewrite ${removed.length} of ${countText(live.size, "data file")} (${bytesText(bytesOf(removed))}) into ${bins.length}.`,
    details: [
      ...(vectors === 0 ? [] : [`Applies ${countText(vectors, "deletion vector")}.`]),
      "The rows do not change. Earlier versions keep the old files, so disk use grows until they are vacuumed.",
    ],
    result: countsResult({ numFilesAdded: null, numFilesRemoved: removed.length }),
  };
  return planOf(source, edit, {
    async prepare(files, work) {
      await using session = await openSession(work.signal);
      const added: NewFile[] = [];
      for (const [index, bin] of bins.entries()) {
        session.onProgress = (fraction) =>
          work.report({
            message: `Rewriting group ${index + 1} of ${bins.length}`,
            fraction: (index + fraction) / bins.length,
          });
        session.onProgress(0);
        added.push(...(await rewrite(session, source, bin, { root: source.root, metadata, files })));
      }
      const sizes = added.map(({ sizeBytes }) => sizeBytes).sort((left, right) => left - right);
      const quantile = (share: number): number =>
        sizes[Math.min(sizes.length - 1, Math.floor(sizes.length * share))] ?? 0;
      const spread = {
        minFileSize: quantile(0),
        p25FileSize: quantile(0.25),
        p50FileSize: quantile(0.5),
        p75FileSize: quantile(0.75),
        maxFileSize: quantile(1),
      };
      return {
        ...edit,
        added: added.map(({ action }) => action),
        metrics: {
          numAddedFiles: added.length,
          numAddedBytes: bytesOf(added),
          numRemovedFiles: removed.length,
          numRemovedBytes: bytesOf(removed),
          numDeletionVectorsRemoved: vectors,
          ...spread,
        },
        summary: `Rewrote ${size} into ${added.length} (${bytesText(bytesOf(added))}).`,
        result: countsResult({ numFilesAdded: added.length, numFilesRemoved: removed.length }),
      };
    },
  });
}

export declare function planPurge(
  source: DeltaSource,
  change: OperationOf<"rewrite-deletes">,
  work: Work,
): Promise<Plan>;
