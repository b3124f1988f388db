// What every change to an Iceberg table's rows shares: the branch as it was read, new data files, and the commit.
import { sumOf } from "../../../base/collections";
import { corrupt, present } from "../../../base/errors";
import type { JsonObject } from "../../../base/json";
import type { NewFiles } from "../../../common/commit/new-files";
import type { FileEffect, Totals } from "../../../common/rows/figures";
import type { RowPreview } from "../../../common/rows/preview";
import { type Evolution, NO_EVOLUTION } from "../../../common/rows/schema-evolution";
import { type Session, type StagedPartition, stageRows, writePartition } from "../../../engine";
import type { Plan } from "../../../model/plan";
import type { Predicate } from "../../../model/predicate";
import type { Scan, ScanFile } from "../../../model/scan";
import type { Field } from "../../../model/schema";
import type { Work } from "../../../model/work";
import { type ReadSet, rowConflict } from "../../commit/conflicts";
import { storeDataFile, formatWarnings, layoutOf, tupleOf, writeOptions } from "../../commit/data-files";
import { type CommitBase, planOf } from "../../commit/plans";
import { requirementsFor, sameLayout } from "../../commit/requirements";
import { headOf, newSnapshotId, previewUpdates, writeSnapshot } from "../../commit/snapshot-producer";
import type { SnapshotChange } from "../../commit/summary";
import type { Update } from "../../commit/updates";
import type { ContentFile, ManifestEntry } from "../../manifests/model";
import type { Metadata, PartitionSpec } from "../../metadata/metadata";
import type { TableSource } from "../../metadata/source";
import { type LiveFiles, ensureNotMisplaced, readLiveFiles, unneededDeletes } from "../../scan/live-files";
import { prunerFor } from "../../scan/pruning";
import { stateOf } from "../../scan/scan";
import { evolved } from "./evolved";

/** A branch as a change reads it. */
export interface Branch {
  readonly name: string | undefined;
  readonly live: LiveFiles;
  readonly scan: Scan;
  readonly entryOf: (file: ScanFile) => ManifestEntry;
}

function liveFilesOn(
  source: TableSource,
  branch: string | undefined,
  signal: AbortSignal,
): Promise<LiveFiles> {
  const metadata = { ...source.metadata, currentSnapshot: headOf(source.metadata, branch) };
  return readLiveFiles({ ...source, metadata }, signal);
}

export async function readBranch(source: TableSource, name: string | undefined, work: Work): Promise<Branch> {
  work.report({ message: "Reading manifests" });
  const live = await liveFilesOn(source, name, work.signal);
  const entries = new Map(live.data.map((entry) => [entry.file.path, entry]));
  if (entries.size < live.data.length)
    throw corrupt(source.metadataFile, "a snapshot lists a data file twice");
  const { currentSnapshot: snapshot, schema } = live.source.metadata;
  function entryOf({ recordedPath }: ScanFile): ManifestEntry {
    const entry = present(entries.get(recordedPath), recordedPath);
    ensureNotMisplaced(live, entry);
    return entry;
  }
  return { name, live, scan: stateOf(source, { snapshot, schema }), entryOf };
}

/** Whether a file may affect rows that match. A delete file's bounds are of keys or paths, so only its partition counts. */
export function mayAffect(metadata: Metadata, predicate: Predicate): NonNullable<ReadSet["mayConflict"]> {
  const { keepsPartition, keepsColumns } = prunerFor(metadata, metadata.schema.fields, predicate);
  return (file) => keepsPartition(file) && (file.content !== "data" || keepsColumns(file));
}

export interface StagedRows {
  readonly fields: readonly Field[];
  readonly partitions: readonly StagedPartition[];
  readonly rowCount: number;
}

/** `rows` has a column for each of `fields`, then `file` and `pos`. */
export async function stageDataRows(
  session: Session,
  metadata: Metadata,
  rows: string | undefined,
  fields: readonly Field[] = metadata.schema.fields,
  extent?: Parameters<typeof stageRows>[4],
): Promise<StagedRows> {
  const layout = layoutOf(metadata);
  const partitions = rows === undefined ? [] : await stageRows(session, rows, fields, layout, extent);
  return { fields, partitions, rowCount: sumOf(partitions, ({ rowCount }) => rowCount) };
}

export function fileEffect(
  metadata: Metadata,
  before: Totals,
  { partitions }: Pick<StagedRows, "partitions">,
  dropped: readonly ManifestEntry[] = [],
): FileEffect {
  const { targetBytes } = writeOptions(metadata);
  return { before, dropped: dropped.map(({ file }) => file), written: partitions, targetBytes };
}

/** `folder` is where files are written before they get their final names. */
export async function writeDataFiles(
  session: Session,
  source: TableSource,
  files: NewFiles,
  { fields, partitions, rowCount }: StagedRows,
  work: Work,
  folder?: string,
): Promise<ContentFile[]> {
  const { metadata } = source;
  session.signal = work.signal;
  const options = { ...writeOptions(metadata, fields), folder };
  const sortOrderId = layoutOf(metadata).sortBy.length === 0 ? 0 : metadata.sortOrder.id;
  const added: ContentFile[] = [];
  let done = 0;
  for (const staged of partitions) {
    work.report({ message: "Writing data files", fraction: done / rowCount });
    const placement = { partition: tupleOf(metadata, staged.values), sortOrderId };
    for await (const written of writePartition(session, staged, options)) {
      added.push(await storeDataFile(source, files, written, placement));
      done += written.rowCount;
    }
  }
  if (done !== rowCount) throw new Error(`${done} rows were written of ${rowCount}`);
  return added;
}

interface RowCommit extends RowPreview {
  readonly operation: SnapshotChange["operation"];
  readonly snapshotSummary?: JsonObject;
  readonly reads: ReadSet;
  readonly rows: StagedRows;
  /** The data files that leave the table. Each must be among `reads.touched`. */
  readonly dropped: readonly ManifestEntry[];
  /** A spec that the delete files are written under, and that the table does not list yet. */
  readonly newSpec?: PartitionSpec;
  /** A change of the schema in the same commit, with its updates and the table after them, as they were planned. */
  readonly evolving?: {
    readonly evolution: Evolution;
    readonly updates: readonly Update[];
    readonly source: TableSource;
  };
  /** Writes delete files, once, and says which earlier ones they replace. */
  readonly writeDeletes?: (
    files: NewFiles,
    work: Work,
  ) => Promise<{ added: ContentFile[]; replaced: ContentFile[] }>;
}

export function planRowCommit(base: CommitBase, session: Session, branch: Branch, commit: RowCommit): Plan {
  const before = base.source.metadata;
  const {
    source = base.source,
    evolution = NO_EVOLUTION,
    updates: schemaUpdates = [],
  } = commit.evolving ?? {};
  const { metadata } = source;
  const { operation, snapshotSummary, dropped, rows, result, newSpec } = commit;
  const specUpdates: Update[] = newSpec
    ? [{ action: "add-spec", spec: { "spec-id": newSpec.id, fields: [] } }]
    : [];
  const id = newSnapshotId(metadata);
  const edit = {
    ...commit,
    updates: [
      ...schemaUpdates,
      ...specUpdates,
      ...previewUpdates(metadata, id, { operation, ...snapshotSummary }, branch.name),
    ],
    warnings: [...commit.warnings, ...(rows.rowCount > 0 ? formatWarnings(metadata) : [])],
  };

  return planOf(base, edit, {
    requirements: [...sameLayout(before), ...requirementsFor(before, schemaUpdates)],
    async prepare(files, work) {
      const data = await writeDataFiles(session, source, files, rows, work);
      const deletes = (await commit.writeDeletes?.(files, work)) ?? { added: [], replaced: [] };

      return async (stored, attemptFiles) => {
        const { source: now, edit: schemaEdit } = await evolved(stored, evolution, work.signal);
        if (branch.name !== undefined && now.metadata.refs.get(branch.name)?.type !== "branch")
          return { kind: "stale", reason: `The branch ${branch.name} has been dropped.` };
        // Another upsert may have added the very same spec.
        const rivalSpec = now.metadata.specs.find((spec) => spec.id === newSpec?.id);
        if (rivalSpec !== undefined && rivalSpec.fields.length > 0)
          return { kind: "stale", reason: "Another commit added a partition spec." };
        let current = branch.live;
        if (headOf(now.metadata, branch.name)?.id !== current.source.metadata.currentSnapshot?.id) {
          current = await liveFilesOn(now, branch.name, work.signal);
          const reason = await rowConflict(branch.live, current, commit.reads, work.signal);
          if (reason !== undefined) return { kind: "stale", reason };
        }
        const danglingDeletes = unneededDeletes(current, dropped, [], "of-inputs");
        const change = {
          operation,
          branch: branch.name,
          summary: snapshotSummary,
          added: [...data, ...deletes.added],
          removed: [...dropped.map(({ file }) => file), ...danglingDeletes, ...deletes.replaced],
        };
        const specs = [...now.metadata.specs, ...(newSpec ? [newSpec] : [])];
        const target = { ...now, metadata: { ...now.metadata, specs } };
        const updates = [
          ...schemaEdit.updates,
          ...(rivalSpec === undefined ? specUpdates : []),
          ...(await writeSnapshot(target, id, change, attemptFiles, work.signal)),
        ];
        return { kind: "ready", updates, summary: `${commit.done}, as snapshot ${id}.`, result };
      };
    },
  });
}
