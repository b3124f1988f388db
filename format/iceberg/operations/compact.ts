// Binpack compaction: the same rows in fewer files, with deletes applied, under the current spec.
import { sumOf } from "../../collections";
import { bytesText, countText } from "../../display";
import { filePredicate } from "../../engine/paging";
import { readLiveRows } from "../../engine/relation";
import { type Session, openSession } from "../../engine/session";
import { withSqlNames } from "../../engine/sql-text";
import { stageRows } from "../../engine/staging";
import { ensureVariantsSurvive } from "../../engine/variants";
import { type WrittenFile, writePartition, writeRows } from "../../engine/write";
import { TableError, corrupt, present, unsupported } from "../../errors";
import type { OperationOf } from "../../operation";
import type { Plan, ResultSet, Work } from "../../plan";
import { ensureReadable } from "../../scan";
import type { NewFiles } from "../../storage/new-files";
import type { Intent } from "../commit/apply";
import { adoptDataFile, formatWarnings, layoutOf, tupleOf, writeOptions } from "../commit/data-files";
import { sameLayout } from "../commit/requirements";
import { newSnapshotId, previewUpdates, writeSnapshot } from "../commit/snapshot";
import { type ContentFile, type ManifestEntry, isDeletionVector } from "../manifests/model";
import { specWithId } from "../manifests/read";
import { lineageFields } from "../metadata/lineage";
import { specText } from "../metadata/partitioning";
import { transformText } from "../metadata/transforms";
import { resolveVersion } from "../metadata/versions";
import { allDeletes } from "../scan/delete-index";
import { prunerFor } from "../scan/pruning";
import { scanFileMaker, stateOf } from "../scan/scan";
import { type LiveFiles, conflictOf, readLiveFiles, spentDeletes } from "./compaction-checks";
import { type CompactionOptions, type FileGroup, chooseGroups, compactionOptions } from "./compaction-groups";
import { type Base, type Edit, planOf } from "./plans";

function bytesOf(entries: readonly ManifestEntry[]): number {
  return sumOf(entries, ({ file }) => file.sizeBytes);
}

/** The columns of Spark's procedure. A count that is not known before the rewrite is null. */
function resultOf(
  inputs: readonly ManifestEntry[],
  addedFiles: number | null,
  removedDeletes: number,
): ResultSet {
  const figures = [
    ["rewritten_data_files_count", "int", inputs.length],
    ["added_data_files_count", "int", addedFiles],
    ["rewritten_bytes_count", "long", String(bytesOf(inputs))],
    ["failed_data_files_count", "int", 0],
    ["removed_delete_files_count", "int", removedDeletes],
  ] as const;
  return {
    columns: figures.map(([name, type]) => ({ name, type })),
    rows: [figures.map(([, , value]) => value)],
  };
}

async function rewriteGroup(
  session: Session,
  live: LiveFiles,
  group: FileGroup,
  options: CompactionOptions,
  files: NewFiles,
): Promise<ContentFile[]> {
  const { source } = live;
  const { metadata } = source;
  const scan = stateOf(source, resolveVersion(metadata, undefined));
  const fields = [...scan.fields, ...lineageFields(metadata)];
  const inputs = group.entries.map(scanFileMaker(source, live.index));
  await ensureVariantsSurvive(session, scan, inputs, fields);
  const rows = await readLiveRows(session, scan, inputs, withSqlNames(fields));
  const writing = { ...writeOptions(metadata, fields), targetBytes: options.targetBytes };
  const rowsIn = sumOf(group.entries, ({ file }) => file.recordCount);

  const outputs: ContentFile[] = [];
  async function adopt(
    written: AsyncIterable<WrittenFile>,
    partition: ContentFile["partition"],
  ): Promise<void> {
    for await (const file of written)
      outputs.push(await adoptDataFile(source, files, file, { partition, sortOrderId: 0 }));
  }
  if (group.changesSpec) {
    const staged = await stageRows(session, rows.sql, fields, { ...layoutOf(metadata), sortBy: [] });
    for (const partition of staged)
      await adopt(writePartition(session, partition, writing), tupleOf(metadata, partition.values));
  } else {
    const written = writeRows(
      session,
      rows.sql,
      { rowCount: rowsIn, sizeBytes: bytesOf(group.entries) },
      writing,
    );
    await adopt(written, present(group.entries[0], "a file").file.partition);
  }

  const rowsDeleted = rows.deletedCountSql === undefined ? 0 : await session.count(rows.deletedCountSql);
  const rowsOut = sumOf(outputs, (file) => file.recordCount);
  if (rowsOut !== rowsIn - rowsDeleted) {
    throw new TableError({
      code: "corrupt",
      message: `Compaction wrote ${rowsOut} rows from files that the manifests say hold ${rowsIn}, of which ${rowsDeleted} are deleted.`,
      remedy: `Nothing was committed. Check the files around ${group.entries[0]?.file.path ?? ""} against their manifests.`,
    });
  }
  return outputs;
}

async function selectedFiles(
  live: LiveFiles,
  where: string | undefined,
  signal: AbortSignal,
): Promise<readonly ManifestEntry[]> {
  const scan = stateOf(live.source, resolveVersion(live.source.metadata, undefined));
  const pruner = prunerFor(live.source.metadata, scan.fields, await filePredicate(scan, where, signal));
  return live.data.filter(({ file }) => pruner.keepsPartition(file) && pruner.keepsColumns(file));
}

function ensureRewritable({ source, index, data }: LiveFiles, inputs: readonly ManifestEntry[]): void {
  if (new Set(data.map(({ file }) => file.path)).size < data.length)
    throw corrupt(source.metadataFile, "its current snapshot lists a data file twice");
  for (const entry of inputs) {
    for (const { file } of [entry, ...allDeletes(index.deletesFor(entry))])
      if (!isDeletionVector(file)) ensureReadable({ location: file.path, format: file.format });
    const opaque = specWithId(source, entry.file.specId).fields.find(
      ({ transform }) => transform.kind === "unknown",
    );
    if (opaque !== undefined) {
      throw unsupported(
        `${entry.file.path} is partitioned by ${transformText(opaque.transform)}, a transform that Lakescope does not know.`,
        "Compact the table with the engine that defined it.",
      );
    }
    const [misplaced] = index.misplacedFor(entry);
    if (misplaced !== undefined) {
      throw corrupt(
        misplaced.file.path,
        `it deletes from ${entry.file.path} but is in another partition, and engines disagree on whether it applies`,
      );
    }
  }
}

function describe(
  live: LiveFiles,
  groups: readonly FileGroup[],
  options: CompactionOptions,
  id: bigint,
): Edit {
  const { metadata } = live.source;
  const inputs = groups.flatMap(({ entries }) => entries);
  const spent = spentDeletes(live, inputs, [], options.removeDanglingDeletes ? "all" : "of-inputs");
  if (inputs.length === 0 && spent.length === 0) {
    return {
      updates: [],
      summary: "There is nothing to compact.",
      details: [
        `A partition is compacted when it has ${options.minInputFiles} files under ${bytesText(options.minBytes)}, a file with many deleted rows, or files of an earlier spec.`,
        "To rewrite more, set the option min-input-files or rewrite-all.",
      ],
      result: resultOf([], 0, 0),
    };
  }
  const moving = groups.filter(({ changesSpec }) => changesSpec).flatMap(({ entries }) => entries);
  const merging = groups.filter(({ changesSpec }) => !changesSpec);
  const expectedFiles = sumOf(merging, ({ entries }) => Math.ceil(bytesOf(entries) / options.targetBytes));
  const applied = new Set(inputs.flatMap((entry) => allDeletes(live.index.deletesFor(entry))));
  const details = [
    merging.length > 0 &&
      `Merges ${countText(inputs.length - moving.length, "file")} into about ${countText(expectedFiles, "file")}, aiming at ${bytesText(options.targetBytes)} each.`,
    moving.length > 0 &&
      `Moves the rows of ${countText(moving.length, "file")} to the current partitioning: ${specText(metadata, metadata.spec)}.`,
    applied.size + spent.length > 0 &&
      `Applies ${countText(applied.size, "delete file")}, and drops ${spent.length} that no data file will need.`,
    metadata.sortOrder.fields.length > 0 && "The new files are not sorted by the table's sort order.",
    "The rows do not change. Earlier snapshots keep the old files, so disk use grows until they expire.",
  ];
  return {
    updates: previewUpdates(metadata, id, {
      operation: "replace",
      "deleted-data-files": String(inputs.length),
      "removed-files-size": String(
        bytesOf(inputs) + sumOf(spent, (file) => file.contentSize ?? file.sizeBytes),
      ),
    }),
    summary: `Rewrite ${inputs.length} of ${countText(live.data.length, "data file")} (${bytesText(bytesOf(inputs))}).`,
    details: details.filter((detail) => detail !== false),
    warnings: formatWarnings(metadata),
    result: resultOf(inputs, null, spent.length),
  };
}

export async function planCompaction(
  base: Base,
  compact: OperationOf<"compact">,
  { signal, report }: Work,
): Promise<Plan> {
  const { metadata } = base.source;
  const options = compactionOptions(metadata, compact.options);
  report({ message: "Reading manifests" });
  const planned = await readLiveFiles(base.source, signal);
  const groups = chooseGroups(
    metadata,
    await selectedFiles(planned, compact.where, signal),
    planned.index,
    options,
  );
  const inputs = groups.flatMap(({ entries }) => entries);
  ensureRewritable(planned, inputs);
  const id = newSnapshotId(metadata);

  const intent: Intent = {
    requirements: sameLayout(metadata),
    async prepare(files, work) {
      await using session = await openSession(work.signal);
      const added: ContentFile[] = [];
      const total = bytesOf(inputs);
      let bytesDone = 0;
      for (const [index, group] of groups.entries()) {
        const message = `Rewriting group ${index + 1} of ${groups.length}`;
        const [before, size] = [bytesDone, bytesOf(group.entries)];
        session.onProgress = (fraction) =>
          work.report({ message, fraction: (before + fraction * size) / total });
        session.onProgress(0);
        added.push(...(await rewriteGroup(session, planned, group, options, files)));
        bytesDone += size;
      }
      const { sequenceNumber } = planned;
      const outputs = added.map((file): ManifestEntry => ({
        status: "added",
        snapshotId: id,
        sequenceNumber,
        file,
      }));
      const size = bytesText(sumOf(added, (file) => file.sizeBytes));
      const summary = `Rewrote ${countText(inputs.length, "file")} (${bytesText(bytesOf(inputs))}) into ${added.length} (${size}), as snapshot ${id}.`;

      return async (source, attemptFiles) => {
        const current = source === base.source ? planned : await readLiveFiles(source, work.signal);
        const reason = conflictOf(planned, current, inputs);
        if (reason !== undefined) return { kind: "stale", reason };
        const spent = spentDeletes(
          current,
          inputs,
          outputs,
          options.removeDanglingDeletes ? "all" : "of-inputs",
        );
        const change = {
          operation: "replace",
          added,
          addedSequenceNumber: sequenceNumber,
          removed: [...inputs.map(({ file }) => file), ...spent],
        } as const;
        const updates = await writeSnapshot(source, id, change, attemptFiles, work.signal);
        return { kind: "ready", updates, summary, result: resultOf(inputs, added.length, spent.length) };
      };
    },
  };
  return planOf(base, describe(planned, groups, options, id), intent);
}
