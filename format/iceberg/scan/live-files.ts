// The live files of the current snapshot, their row counts, and the checks that a rewrite makes on them.
import { corrupt, invalid, unsupported } from "../../base/errors";
import { sumOf } from "../../base/collections";
import type { FileAndRowCounts } from "../../model/health-metrics";
import { type ContentFile, type ManifestEntry, fileKey } from "../manifests/model";
import { readSnapshotEntries } from "../manifests/read";
import type { Metadata, PartitionSpec } from "../metadata/metadata";
import { type TableSource, specWithId } from "../metadata/source";
import { transformText } from "../metadata/transforms";
import { type DeleteIndex, allDeletes, indexDeletes, possibleDeletes } from "./delete-index";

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

/** Like `specWithId`, for an id that the user gave: an unknown one is a bad argument, not a damaged table. */
export function requestedSpec({ specs }: Metadata, id: number): PartitionSpec {
  const spec = specs.find((candidate) => candidate.id === id);
  if (spec !== undefined) return spec;
  const ids = specs.map((each) => each.id).join(", ");
  throw invalid(`The table has no partition spec ${id}.`, `It has ${ids}.`);
}

/** A manifest cannot be written without the type of each partition value. */
export function ensureKnownSpec(source: TableSource, specId: number, path: string): void {
  const unknown = specWithId(source, specId).fields.find(({ transform }) => transform.kind === "unknown");
  if (unknown === undefined) return;
  throw unsupported(
    `${path} is partitioned by ${transformText(unknown.transform)}, a transform that Lakescope does not know.`,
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

/** Delete files that apply to no data file once `outputs` have replaced `inputs`. */
export function unneededDeletes(
  current: LiveFiles,
  inputs: readonly ManifestEntry[],
  outputs: readonly ManifestEntry[],
  candidates: "of-inputs" | "all",
): ContentFile[] {
  const replaced = keysOf(inputs);
  const [used, needed] = [new Set<ManifestEntry>(), new Set<ManifestEntry>()];
  for (const entry of current.data) {
    const into = replaced.has(fileKey(entry.file)) ? used : needed;
    for (const deletes of possibleDeletes(current.index, entry)) into.add(deletes);
  }
  // A position delete cannot name a file that did not exist when it was written.
  for (const entry of outputs)
    for (const deletes of current.index.deletesFor(entry).equalities) needed.add(deletes);
  return (candidates === "all" ? current.deletes : [...used])
    .filter((entry) => !needed.has(entry))
    .map(({ file }) => file);
}

export function keysOf(entries: readonly ManifestEntry[]): Set<string> {
  return new Set(entries.map(({ file }) => fileKey(file)));
}

export function rowsIn(entries: readonly ManifestEntry[]): number {
  return sumOf(entries, ({ file }) => Math.max(0, file.recordCount));
}

/** Also returns the delete files that apply. `tableRows` is the number of rows in all of the table's data files. */
export function countFilesAndRows(
  data: readonly ManifestEntry[],
  index: DeleteIndex,
  tableRows: number,
): { counts: FileAndRowCounts; deletes: ReadonlySet<ManifestEntry> } {
  const deletes = new Set<ManifestEntry>();
  for (const entry of data) for (const each of allDeletes(index.deletesFor(entry))) deletes.add(each);
  const rows = rowsIn(data);
  // Nothing says which files a global equality delete hits, so its rows are spread in proportion to row counts.
  const shareOf = (entry: ManifestEntry): number =>
    entry.file.content === "equality-deletes" && index.isGlobal(entry) ? rows / Math.max(1, tableRows) : 1;
  const deleted = Math.round(sumOf([...deletes], (entry) => entry.file.recordCount * shareOf(entry)));
  const deletedRows = Math.min(rows, deleted);
  return { counts: { dataFiles: data.length, deleteFiles: deletes.size, rows, deletedRows }, deletes };
}
