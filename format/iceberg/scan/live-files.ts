// What a compaction may commit on top of the newest snapshot.
import { corrupt, invalid, unsupported } from "../../base/errors";
import { ensureReadable } from "../../model/scan";
import { fileName } from "../../storage/location";
import { type ContentFile, type ManifestEntry, fileKey, isDeletionVector } from "../manifests/model";
import { readSnapshotEntries, specWithId } from "../manifests/read";
import type { Metadata, PartitionSpec } from "../metadata/metadata";
import { transformText } from "../metadata/transforms";
import { type DeleteIndex, allDeletes, indexDeletes } from "./delete-index";
import type { TableSource } from "../metadata/source";
import type { CompactionOptions } from "../operations/compaction/options";

/** Everything that is live in a table's current snapshot. */
export interface LiveFiles {
  readonly source: TableSource;
  readonly sequenceNumber: bigint;
  readonly data: readonly ManifestEntry[];
  readonly deletes: readonly ManifestEntry[];
  readonly index: DeleteIndex;
}

export async function readLiveFiles(source: TableSource, signal: AbortSignal): Promise<LiveFiles> {
  const snapshot = source.metadata.currentSnapshot;
  const entries = await readSnapshotEntries(source, snapshot, signal);
  const deletes = entries.filter(({ file }) => file.content !== "data");
  return {
    source,
    sequenceNumber: snapshot?.sequenceNumber ?? 0n,
    data: entries.filter(({ file }) => file.content === "data"),
    deletes,
    index: indexDeletes(source, deletes),
  };
}

/** For an id that a person gave. */
export function specNumbered({ specs }: Metadata, id: number): PartitionSpec {
  const spec = specs.find((candidate) => candidate.id === id);
  if (spec !== undefined) return spec;
  throw invalid(
    `The table has no partition spec ${id}.`,
    `It has ${specs.map((each) => each.id).join(", ")}.`,
  );
}

/** A manifest cannot be written without the type of each partition value. */
export function ensureKnownSpec(source: TableSource, specId: number, path: string): void {
  const opaque = specWithId(source, specId).fields.find(({ transform }) => transform.kind === "unknown");
  if (opaque === undefined) return;
  throw unsupported(
    `${path} is partitioned by ${transformText(opaque.transform)}, a transform that Lakescope does not know.`,
    "Compact the table with the engine that defined it.",
  );
}

export function ensureListedOnce({ source, data }: LiveFiles): void {
  if (new Set(data.map(({ file }) => file.path)).size < data.length)
    throw corrupt(source.metadataFile, "its current snapshot lists a data file twice");
}

export function ensureNotMisplaced({ index }: LiveFiles, data: ManifestEntry): void {
  const [misplaced] = index.misplacedFor(data);
  if (misplaced === undefined) return;
  throw corrupt(
    misplaced.file.path,
    `it deletes from ${data.file.path} but is in another partition, and engines disagree on whether it applies`,
  );
}

export function ensureRewritable(live: LiveFiles, inputs: readonly ManifestEntry[]): void {
  for (const entry of inputs) {
    for (const { file } of [entry, ...allDeletes(live.index.deletesFor(entry))])
      if (!isDeletionVector(file)) ensureReadable({ location: file.path, format: file.format });
    ensureKnownSpec(live.source, entry.file.specId, entry.file.path);
    ensureNotMisplaced(live, entry);
  }
}

function keysOf(entries: readonly ManifestEntry[]): Set<string> {
  return new Set(entries.map(({ file }) => fileKey(file)));
}

/**
 * Why the rewritten files would no longer hold the rows of `inputs`. It compares the two states themselves, so it
 * needs no history, and it also sees a rollback.
 */
export function conflictOf(
  planned: LiveFiles,
  current: LiveFiles,
  inputs: readonly ManifestEntry[],
  { keepsSequenceNumber, outputSpecId }: Pick<CompactionOptions, "keepsSequenceNumber" | "outputSpecId">,
): string | undefined {
  const live = new Map(current.data.map((entry) => [entry.file.path, entry]));
  for (const input of inputs) {
    const name = fileName(input.file.path);
    const entry = live.get(input.file.path);
    if (entry?.sequenceNumber !== input.sequenceNumber) return `Another commit removed ${name}.`;
    // The first commit after an upgrade gives the rows ids, which the new files would lack.
    if (entry.file.firstRowId !== input.file.firstRowId) return `Another commit gave row ids to ${name}.`;

    const applied = keysOf(allDeletes(planned.index.deletesFor(input)));
    const deletes = [...allDeletes(current.index.deletesFor(entry)), ...current.index.misplacedFor(entry)];
    const added = deletes.filter(({ file }) => !applied.has(fileKey(file)));
    if (deletes.length - added.length < applied.size) return `Another commit removed deletes from ${name}.`;
    // If the new files take the planned sequence number, later equality deletes go on applying to them.
    const carriesOver = ({ file, sequenceNumber }: ManifestEntry): boolean =>
      keepsSequenceNumber && file.content === "equality-deletes" && sequenceNumber > planned.sequenceNumber;
    if (!added.every(carriesOver)) return `Another commit deleted rows from ${name}.`;
  }

  // Unless the rows change partition: a delete in the old one would miss them, and one in the new would gain them.
  const known = keysOf(planned.deletes);
  const isNewAndLocal = (entry: ManifestEntry): boolean =>
    entry.file.content === "equality-deletes" &&
    !known.has(fileKey(entry.file)) &&
    !current.index.isGlobal(entry);
  const changesSpec = inputs.some(({ file }) => file.specId !== outputSpecId);
  return changesSpec && current.deletes.some(isNewAndLocal)
    ? "Another commit deleted rows by key while they were changing partition."
    : undefined;
}

/** Delete files that apply to no data file once `outputs` have replaced `inputs`. */
export function spentDeletes(
  current: LiveFiles,
  inputs: readonly ManifestEntry[],
  outputs: readonly ManifestEntry[],
  candidates: "of-inputs" | "all",
): ContentFile[] {
  const replaced = keysOf(inputs);
  const [used, needed] = [new Set<ManifestEntry>(), new Set<ManifestEntry>()];
  for (const entry of current.data) {
    const into = replaced.has(fileKey(entry.file)) ? used : needed;
    for (const deletes of [
      ...allDeletes(current.index.deletesFor(entry)),
      ...current.index.misplacedFor(entry),
    ])
      into.add(deletes);
  }
  // A position delete cannot name a file that did not exist when it was written.
  for (const entry of outputs)
    for (const deletes of current.index.deletesFor(entry).equalities) needed.add(deletes);
  return (candidates === "all" ? current.deletes : [...used])
    .filter((entry) => !needed.has(entry))
    .map(({ file }) => file);
}
