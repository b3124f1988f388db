// Merge-on-read: rows marked as deleted, in position delete files (v2) or deletion vectors (v3).
import { randomUUID } from "node:crypto";
import { groupBy, sumOf } from "../../../base/collections";
import { present } from "../../../base/errors";
import { DELETION_VECTOR_BLOB, writePuffin } from "../../../codec/puffin/puffin";
import type { NewFiles } from "../../../common/commit/new-files";
import {
  type Session,
  type TouchedFile,
  loadRows,
  deletionVectorsFor,
  writePositionDeletes,
} from "../../../engine";
import { ROW_POSITION } from "../../../model/scan";
import type { Work } from "../../../model/work";
import { joinLocation, partitionFolder } from "../../../storage/location";
import { NO_METRICS, storePositionDeletes } from "../../commit/data-files";
import { dataFolder } from "../../commit/writability";
import type { ContentFile } from "../../manifests/model";
import { partitionPairs } from "../../metadata/partitioning";
import { parquetCodec } from "../../metadata/settings";
import { type TableSource, recordedPath, specWithId } from "../../metadata/source";
import { partitionKeyOf } from "../../scan/delete-index";
import type { Branch } from "./row-plans";

interface DeletedRows {
  readonly session: Session;
  readonly branch: Branch;
  /** The data files that get deletes. */
  readonly dataFiles: readonly TouchedFile[];
  readonly positionsSql: string;
}

interface WrittenDeletes {
  readonly added: ContentFile[];
  readonly replaced: ContentFile[];
}

export function partitionFolderOf(
  source: TableSource,
  { specId, partition }: Pick<ContentFile, "specId" | "partition">,
): string {
  const pairs = partitionPairs(source.metadata, specWithId(source, specId), partition);
  return joinLocation(present(dataFolder(source), "the data folder"), ...pairs.map(partitionFolder));
}

/** A delete applies only within its own spec and partition, so it takes those of its data file. */
async function writePositions(
  { session, branch, dataFiles, positionsSql }: DeletedRows,
  files: NewFiles,
  work: Work,
): Promise<WrittenDeletes> {
  const { source } = branch.live;
  const isPerPartition =
    source.metadata.properties.get("write.delete.granularity")?.toLowerCase() === "partition";
  const groups = groupBy(dataFiles, ({ file, index }) =>
    isPerPartition ? partitionKeyOf(branch.entryOf(file)) : index,
  );
  const added: ContentFile[] = [];
  for (const group of groups.values()) {
    work.report({ message: "Writing delete files", fraction: added.length / groups.size });
    const paths = await loadRows(
      session,
      [{ type: { kind: "int" } }, { type: { kind: "string" } }],
      group.map(({ index, file }) => [index, file.recordedPath]),
    );
    const rows = `SELECT paths.c1 AS c0, gone.pos AS c1 FROM (${positionsSql}) AS gone JOIN ${paths} AS paths ON paths.c0 = gone.file`;
    const written = await writePositionDeletes(session, rows, parquetCodec(source.metadata));
    if (written.rowCount !== sumOf(group, ({ removedCount }) => removedCount))
      throw new Error("the deletes do not add up");
    const { file: data } = branch.entryOf(present(group[0], "a file").file);
    added.push({
      ...(await storePositionDeletes(source, files, written, partitionFolderOf(source, data))),
      specId: data.specId,
      partition: data.partition,
      referencedDataFile: group.length === 1 ? data.path : undefined,
    });
  }
  return { added, replaced: [] };
}

/** A file has at most one vector, so a new one replaces the old, and any delete file for that data file alone. */
async function writeVectors(
  { session, branch, dataFiles, positionsSql }: DeletedRows,
  files: NewFiles,
): Promise<WrittenDeletes> {
  const { source, index } = branch.live;
  const entries = dataFiles.map(({ file }) => branch.entryOf(file));
  const vectors = await deletionVectorsFor(session, branch.scan, dataFiles, positionsSql);
  const pairs = vectors.map((vector, at) => ({ ...vector, data: present(entries[at], "a file").file }));
  const { bytes, offsets } = writePuffin(
    pairs.map(({ framed, cardinality, data }) => ({
      type: DELETION_VECTOR_BLOB,
      fields: [ROW_POSITION.id],
      snapshotId: -1n,
      sequenceNumber: -1n,
      properties: new Map([
        ["referenced-data-file", data.path],
        ["cardinality", String(cardinality)],
      ]),
      bytes: framed,
    })),
  );
  const location = joinLocation(
    present(dataFolder(source), "the data folder"),
    `${randomUUID()}-deletes.puffin`,
  );
  await files.create(location, bytes);

  const added = pairs.map(({ framed, cardinality, data }, at): ContentFile => ({
    content: "position-deletes",
    path: recordedPath(source, location),
    format: "puffin",
    specId: data.specId,
    partition: data.partition,
    recordCount: cardinality,
    sizeBytes: bytes.length,
    metrics: () => NO_METRICS,
    referencedDataFile: data.path,
    contentOffset: offsets[at],
    contentSize: framed.length,
  }));
  const replaced = entries.flatMap((entry) => {
    const { vector, positions } = index.deletesFor(entry);
    return vector ? [vector] : positions.filter((deletes) => index.targetOf(deletes) === entry.file.path);
  });
  return { added, replaced: replaced.map(({ file }) => file) };
}

export function writeDeleteFiles(deleted: DeletedRows, files: NewFiles, work: Work): Promise<WrittenDeletes> {
  if (deleted.dataFiles.length === 0) return Promise.resolve({ added: [], replaced: [] });
  const { formatVersion } = deleted.branch.live.source.metadata;
  return formatVersion >= 3 ? writeVectors(deleted, files) : writePositions(deleted, files, work);
}
