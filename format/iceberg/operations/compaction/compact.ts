// Compaction: the same rows in better files, with deletes applied, under one spec.
import { sumOf } from "../../../base/collections";
import { bytesText, countText } from "../../../base/display";
import { TableError, present } from "../../../base/errors";
import type { NewFiles } from "../../../common/commit/new-files";
import { ensureNoRefusal } from "../../../common/plans";
import {
  type Session,
  type WrittenFile,
  ensureNoVariantNulls,
  filePredicate,
  readLiveRows,
  stageRows,
  writeInOrder,
  writePartition,
} from "../../../engine";
import type { OperationOf } from "../../../model/operation";
import { type Plan, withPreview } from "../../../model/plan";
import type { ResultSet } from "../../../model/result";
import type { Work } from "../../../model/work";
import { withSqlNames } from "../../../sql/duckdb/sql-text";
import {
  storeDataFile,
  formatWarnings,
  layoutOf,
  soleDataFolder,
  tupleOf,
  writeOptions,
} from "../../commit/data-files";
import { type CommitBase, type Edit, procedureResult } from "../../commit/plans";
import { dataRefusal } from "../../commit/writability";
import { type ContentFile, type ManifestEntry, fileKey } from "../../manifests/model";
import { lineageFields } from "../../metadata/metadata";
import { type PartitionTuple, specText } from "../../metadata/partitioning";
import type { TableSource } from "../../metadata/source";
import { allDeletes, partitionKeyOf } from "../../scan/delete-index";
import {
  type LiveFiles,
  ensureListedOnce,
  readLiveFiles,
  requestedSpec,
  unneededDeletes,
} from "../../scan/live-files";
import { prunerFor } from "../../scan/pruning";
import { scanFileMaker, stateOf } from "../../scan/scan";
import { ensureColumnsMapped } from "../rows/unmapped-columns";
import { conflictOf, ensureRewritable } from "./checks";
import { type FileGroup, bytesOf, chooseGroups, totalBytes } from "./groups";
import { compactionLayout } from "./layout-preview";
import { findMisspelt, misspellingWarnings } from "./misspelt-deletes";
import { type CompactionOptions, compactionOptions } from "./options";
import { type CompactionOrder, bindOrder } from "./order";
import { type Rewrite, entriesOf, planRewrite } from "./rewrite-commits";

/** How the new files are written. */
interface Output {
  /** The table, with the output spec in place of its default spec. */
  readonly target: TableSource;
  readonly options: CompactionOptions;
  readonly order: CompactionOrder | undefined;
}

const isDataFile = ({ content }: ContentFile): boolean => content === "data";

function resultOf(removed: readonly ContentFile[], addedFiles: number | null, failedFiles = 0): ResultSet {
  const inputs = removed.filter(isDataFile);
  return procedureResult({
    rewritten_data_files_count: inputs.length,
    added_data_files_count: addedFiles,
    rewritten_bytes_count: totalBytes(inputs),
    failed_data_files_count: failedFiles,
    removed_delete_files_count: removed.length - inputs.length,
  });
}

async function rewriteGroup(
  session: Session,
  live: LiveFiles,
  group: FileGroup,
  { target, options, order }: Output,
  files: NewFiles,
): Promise<ContentFile[]> {
  ensureRewritable(live, group.entries);
  const { source } = live;
  const { metadata } = target;
  const scan = stateOf(source);
  const fields = [...scan.fields, ...lineageFields(source.metadata)];
  const inputs = group.entries.map(scanFileMaker(source, live.index));
  await ensureNoVariantNulls(session, scan, inputs, fields);
  const rows = await readLiveRows(session, scan, inputs, withSqlNames(fields));
  const writing = {
    ...writeOptions(metadata, fields),
    targetBytes: options.targetBytes,
    folder: soleDataFolder(target),
  };
  const rowsIn = sumOf(group.entries, ({ file }) => file.recordCount);

  const outputs: ContentFile[] = [];
  const sortOrderId = order?.sortOrderId ?? 0;
  async function store(written: AsyncIterable<WrittenFile>, partition: PartitionTuple): Promise<void> {
    for await (const file of written)
      outputs.push(await storeDataFile(target, files, file, { partition, sortOrderId }));
  }

  if (group.changesSpec) {
    const layout = { ...layoutOf(metadata), sortBy: [], ...order };
    for (const partition of await stageRows(session, rows.sql, fields, layout))
      await store(writePartition(session, partition, writing), tupleOf(metadata, partition.values));
  } else {
    const expected = { rowCount: rowsIn, sizeBytes: bytesOf(group.entries) };
    const { partition } = present(group.entries[0], "a file").file;
    await store(writeInOrder(session, rows.sql, expected, writing, order), partition);
  }

  const rowsDeleted =
    rows.deletedSql === undefined ? 0 : await session.count(`SELECT count(*) FROM (${rows.deletedSql})`);
  const rowsOut = sumOf(outputs, (file) => file.recordCount);
  if (rowsOut !== rowsIn - rowsDeleted) {
    throw new TableError({
      code: "corrupt",
      message: `Compaction wrote ${rowsOut} rows from files that the manifests say hold ${rowsIn}, of which ${rowsDeleted} are deleted.`,
      remedy: `They were not committed. Check the files around ${group.entries[0]?.file.path ?? ""} against their manifests.`,
    });
  }
  return outputs;
}

async function selectedFiles(
  live: LiveFiles,
  where: string | undefined,
  work: Pick<Work, "signal" | "scope">,
): Promise<readonly ManifestEntry[]> {
  const scan = stateOf(live.source);
  const pruner = prunerFor(live.source.metadata, scan.fields, await filePredicate(scan, where, work));
  return live.data.filter(({ file }) => pruner.keepsPartition(file) && pruner.keepsColumns(file));
}

/** Warns when the sorted files of a partition may still overlap others. */
function overlapWarnings(live: LiveFiles, groups: readonly FileGroup[], { options }: Output): string[] {
  const inputs = new Set(entriesOf(groups));
  const partitions = new Set([...inputs].map(partitionKeyOf));
  const isMoving = groups.some(({ changesSpec }) => changesSpec);
  const left = live.data.filter(
    (entry) => !inputs.has(entry) && (isMoving || partitions.has(partitionKeyOf(entry))),
  );
  return [
    left.length > 0 &&
      `The new files may overlap ${countText(left.length, "file")} that this leaves alone. To order whole partitions, set the option rewrite-all.`,
    groups.length > (isMoving ? 1 : partitions.size) &&
      `Each group of ${bytesText(options.maxGroupBytes)} is ordered by itself, so groups may overlap. To avoid that, raise max-file-group-size-bytes.`,
  ].filter((warning) => warning !== false);
}

function describe(
  live: LiveFiles,
  groups: readonly FileGroup[],
  removed: readonly ContentFile[],
  output: Output,
): Omit<Edit, "updates"> {
  const { target, options, order } = output;
  const { metadata } = target;
  if (removed.length === 0) {
    return {
      summary: "There is nothing to compact.",
      details: [
        `A partition is compacted when it has ${Math.max(2, options.minInputFiles)} files under ${bytesText(options.minBytes)}, a file with many deleted rows, or files of an earlier spec.`,
        "To rewrite more, set the option min-input-files or rewrite-all.",
      ],
      result: resultOf([], 0),
    };
  }
  const inputs = entriesOf(groups);
  const moving = entriesOf(groups.filter(({ changesSpec }) => changesSpec));
  const merging = groups.filter(({ changesSpec }) => !changesSpec);
  const expectedFiles = sumOf(merging, ({ entries }) => Math.ceil(bytesOf(entries) / options.targetBytes));
  const applied = new Set(inputs.flatMap((entry) => allDeletes(live.index.deletesFor(entry))));
  const dropped = removed.length - inputs.length;
  const isCurrent = metadata.spec.id === live.source.metadata.spec.id;
  const details = [
    merging.length > 0 &&
      `Merges ${countText(inputs.length - moving.length, "file")} into about ${countText(expectedFiles, "file")}, aiming at ${bytesText(options.targetBytes)} each.`,
    moving.length > 0 &&
      `Moves the rows of ${countText(moving.length, "file")} to ${isCurrent ? "the current partitioning" : `spec ${metadata.spec.id}`}: ${specText(metadata, metadata.spec)}.`,
    applied.size + dropped > 0 &&
      `Applies ${countText(applied.size, "delete file")}, and drops ${dropped} that no data file will need.`,
    order?.sentence ??
      (metadata.sortOrder.fields.length > 0 &&
        "The new files are not sorted by the table's sort order. The sort strategy sorts them."),
    "The rows do not change. Earlier snapshots keep the old files, so disk use grows until they expire.",
  ];
  return {
    summary: `Rewrite ${inputs.length} of ${countText(live.data.length, "data file")} (${bytesText(bytesOf(inputs))}).`,
    details: details.filter((detail) => detail !== false),
    warnings: [
      ...formatWarnings(metadata),
      ...(order === undefined ? [] : overlapWarnings(live, groups, output)),
    ],
    result: resultOf(removed, null),
  };
}

/** The keys of misspelt deletes that must stay, and a warning about those whose data files are rewritten. */
async function checkMisspeltDeletes(
  live: LiveFiles,
  inputs: readonly ManifestEntry[],
  { removeDanglingDeletes }: CompactionOptions,
  signal: AbortSignal,
): Promise<{ kept: ReadonlySet<string>; warnings: string[] }> {
  const [rewritten, partitions] = [new Set(inputs), new Set(inputs.map(partitionKeyOf))];
  const nearby = live.deletes.filter(
    (entry) => removeDanglingDeletes || partitions.has(partitionKeyOf(entry)),
  );
  const misspelt = [...(await findMisspelt(live, nearby, signal))];
  const kept = misspelt.filter(([, targets]) => targets.some((data) => !rewritten.has(data)));
  const moving = misspelt.filter(([, targets]) => targets.some((data) => rewritten.has(data)));
  return {
    kept: new Set(kept.map(([{ file }]) => fileKey(file))),
    warnings: misspellingWarnings(
      new Map(moving),
      "They stay in the new files. If they should be gone, delete them again.",
    ),
  };
}

function outputOf(source: TableSource, compact: OperationOf<"compact">): Output {
  const options = compactionOptions(source.metadata, compact);
  const metadata = { ...source.metadata, spec: requestedSpec(source.metadata, options.outputSpecId) };
  const target = { ...source, metadata };
  ensureNoRefusal("unsupported", dataRefusal(target));
  return { target, options, order: compact.order && bindOrder(metadata, compact.order) };
}

export async function planCompaction(
  base: CommitBase,
  compact: OperationOf<"compact">,
  { signal, report, scope }: Work,
): Promise<Plan> {
  const output = outputOf(base.source, compact);
  const { options } = output;
  report({ message: "Reading manifests" });
  const planned = await readLiveFiles(base.source, signal);
  const selected = await selectedFiles(planned, compact.where, { signal, scope });
  const groups = chooseGroups(base.source.metadata, selected, planned.index, options);
  ensureListedOnce(planned);
  ensureRewritable(planned, entriesOf(groups));
  const inputFiles = entriesOf(groups).map(scanFileMaker(base.source, planned.index));
  await ensureColumnsMapped(base.source, inputFiles, signal);
  const misspelt = await checkMisspeltDeletes(planned, entriesOf(groups), options, signal);

  const removedWith = (
    live: LiveFiles,
    inputs: readonly ManifestEntry[],
    outputs: readonly ManifestEntry[],
  ): ContentFile[] => [
    ...inputs.map(({ file }) => file),
    ...unneededDeletes(live, inputs, outputs, options.removeDanglingDeletes ? "all" : "of-inputs").filter(
      (file) => !misspelt.kept.has(fileKey(file)),
    ),
  ];
  const rewrite: Rewrite = {
    planned,
    groups,
    options,
    write: (session, live, group, files) => rewriteGroup(session, live, group, output, files),
    changeOn(live, current, rewritten) {
      const inputs = entriesOf(rewritten);
      const reason = conflictOf(live, current, inputs, options);
      if (reason !== undefined) return reason;
      const added = rewritten.flatMap((group) => group.added);
      // Files that inherit the commit's sequence number are newer than every delete.
      if (!options.keepsSequenceNumber) return { added, removed: removedWith(current, inputs, []) };
      const { sequenceNumber } = live;
      const outputs = added.map((file) => ({
        status: "added" as const,
        snapshotId: 0n,
        sequenceNumber,
        file,
      }));
      const removed = removedWith(current, inputs, outputs);
      return { added, removed, sequenceNumberOf: () => sequenceNumber };
    },
    summarize({ snapshots, added, removed, failedFiles }) {
      const inputs = removed.filter(isDataFile);
      return {
        summary:
          inputs.length === 0
            ? `Dropped ${countText(removed.length, "dangling delete file")}, as ${snapshots}.`
            : `Rewrote ${countText(inputs.length, "file")} (${bytesText(totalBytes(inputs))}) into ${added.length} (${bytesText(totalBytes(added))}), as ${snapshots}.`,
        result: resultOf(removed, added.length, failedFiles),
      };
    },
  };
  const removed = removedWith(planned, entriesOf(groups), []);
  const preview = describe(planned, groups, removed, output);
  const warnings = [...(preview.warnings ?? []), ...misspelt.warnings];
  const plan = planRewrite(base, rewrite, removed, { ...preview, warnings });
  if (removed.length === 0) return plan;
  const droppedDeletes = removed.length - entriesOf(groups).length;
  const result = { output: output.target.metadata, targetBytes: options.targetBytes, droppedDeletes };
  return withPreview(plan, await compactionLayout(planned, groups, result, { signal, report, scope }));
}
