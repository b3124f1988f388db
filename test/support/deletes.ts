// Commits delete files as Spark and Flink do, since Lakescope itself only reads and compacts them.
import { randomUUID } from "node:crypto";
import { statSync, writeFileSync } from "node:fs";
import { openSession } from "../../format/engine/session/session";
import { folderOperations } from "../../format/iceberg/folder/table-operations";
import { newSnapshotId } from "../../format/iceberg/commit/snapshot-producer";
import { commitTime, moveMain } from "../../format/iceberg/commit/updates";
import { readManifestList, readSnapshotEntries } from "../../format/iceberg/manifests/read";
import { describeManifest, encodeManifest, encodeManifestList } from "../../format/iceberg/manifests/write";
import { recordedPath } from "../../format/iceberg/metadata/source";
import { localStorage } from "../../format/storage/local/local";
import { signal } from "./tables";

const NO_METRICS = Object.fromEntries(
  ["columnSizes", "valueCounts", "nullCounts", "nanCounts", "lowerBounds", "upperBounds"].map((key) => [
    key,
    new Map(),
  ]),
);

/** The live data files, oldest first. */
export async function dataFiles(table) {
  const source = await folderOperations(localStorage, table.location).load();
  const entries = await readSnapshotEntries(source, source.metadata.currentSnapshot, signal);
  return entries
    .map(({ file }) => file)
    .filter(({ content }) => content === "data")
    .reverse();
}

async function commitDeletes(table, query, fieldIds, description) {
  const catalog = folderOperations(localStorage, table.location);
  const source = await catalog.load();
  const { metadata } = source;
  const path = `${table.location}/data/${randomUUID()}-deletes.parquet`;
  await using session = await openSession(signal);
  const recordCount = await session.count(
    `COPY (${query}) TO '${path}' (FORMAT parquet, FIELD_IDS ${fieldIds})`,
  );

  const id = newSnapshotId(metadata);
  const sequenceNumber = metadata.lastSequenceNumber + 1n;
  const file = {
    path: recordedPath(source, path),
    format: "parquet",
    recordCount,
    sizeBytes: statSync(path).size,
    metrics: () => NO_METRICS,
    ...description,
  };
  const spec = metadata.specs.find((candidate) => candidate.id === file.specId);
  const entries = [{ status: "added", snapshotId: id, file }];
  const [manifestPath, listPath] = ["m0", "list"].map(
    (name) => `${table.location}/metadata/${id}-${name}.avro`,
  );
  const bytes = encodeManifest(metadata, spec, "deletes", entries);
  writeFileSync(manifestPath, bytes);
  const manifests = [
    describeManifest(metadata, spec, entries, {
      path: recordedPath(source, manifestPath),
      sizeBytes: bytes.length,
      content: "deletes",
      addedSnapshotId: id,
      sequenceNumber,
    }),
    ...(await readManifestList(source, metadata.currentSnapshot, signal)),
  ];
  writeFileSync(listPath, encodeManifestList(2, { id, sequenceNumber }, manifests));
  const snapshot = {
    "sequence-number": sequenceNumber,
    "snapshot-id": id,
    "parent-snapshot-id": metadata.currentSnapshot.id,
    "timestamp-ms": commitTime(metadata),
    summary: { operation: "delete" },
    "manifest-list": recordedPath(source, listPath),
    "schema-id": metadata.schema.id,
  };
  await catalog.commit(source, {
    requirements: [],
    updates: [{ action: "add-snapshot", snapshot }, moveMain(metadata, id)],
  });
}

/** `rows` are `[data file, position]`. The delete file goes in the first one's partition. */
export function deletePositions(table, rows, overrides = {}) {
  const values = rows.map(([file, position]) => `('${file.path}', ${position}::BIGINT)`);
  const { specId, partition } = rows[0][0];
  return commitDeletes(
    table,
    `FROM (VALUES ${values}) AS v(file_path, pos)`,
    "{file_path: 2147483546, pos: 2147483545}",
    {
      content: "position-deletes",
      specId,
      partition,
      ...overrides,
    },
  );
}

/** `values` is SQL for the keys to delete from the column with this id. */
export function deleteKeys(table, fieldId, values, { specId = 0, partition = [] } = {}) {
  return commitDeletes(table, `SELECT unnest([${values}]) AS key`, `{key: ${fieldId}}`, {
    content: "equality-deletes",
    equalityIds: [fieldId],
    specId,
    partition,
  });
}
