// What must hold of a table's files before they are rewritten, and again when the rewrite commits.
import { ensureReadable } from "../../../model/scan";
import { fileName } from "../../../storage/location";
import { type ManifestEntry, fileKey, isDeletionVector } from "../../manifests/model";
import { allDeletes, possibleDeletes } from "../../scan/delete-index";
import { type LiveFiles, ensureKnownSpec, ensureNotMisplaced, keysOf } from "../../scan/live-files";
import type { CompactionOptions } from "./options";

export function ensureRewritable(live: LiveFiles, inputs: readonly ManifestEntry[]): void {
  for (const entry of inputs) {
    for (const { file } of [entry, ...allDeletes(live.index.deletesFor(entry))])
      if (!isDeletionVector(file)) ensureReadable({ location: file.path, format: file.format });
    ensureKnownSpec(live.source, entry.file.specId, entry.file.path);
    ensureNotMisplaced(live, entry);
  }
}

/**
 * Why the rewritten files would no longer hold the same rows as `inputs`. It compares the planned and current files,
 * so it needs no snapshot history, and it also detects a rollback.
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
    const deletes = possibleDeletes(current.index, entry);
    const added = deletes.filter(({ file }) => !applied.has(fileKey(file)));
    if (deletes.length - added.length < applied.size) return `Another commit removed deletes from ${name}.`;
    // If the new files take the planned sequence number, later equality deletes go on applying to them.
    const stillApplies = ({ file, sequenceNumber }: ManifestEntry): boolean =>
      keepsSequenceNumber && file.content === "equality-deletes" && sequenceNumber > planned.sequenceNumber;
    if (!added.every(stillApplies)) return `Another commit deleted rows from ${name}.`;
  }

  // Rows that change partition would escape a new delete in the old partition, or be hit by one in the new.
  const known = keysOf(planned.deletes);
  const isNewPartitionDelete = (entry: ManifestEntry): boolean =>
    entry.file.content === "equality-deletes" &&
    !known.has(fileKey(entry.file)) &&
    !current.index.isGlobal(entry);
  const changesSpec = inputs.some(({ file }) => file.specId !== outputSpecId);
  return changesSpec && current.deletes.some(isNewPartitionDelete)
    ? "Another commit deleted rows by key while they were changing partition."
    : undefined;
}
